package forge

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/prr/schema"
)

func FuzzPatch(f *testing.F) {
	f.Add("@@ -10,2 +10,2 @@\n a\n-b\n+c", 11, 42, true)
	f.Fuzz(func(t *testing.T, patch string, from, to int, old bool) {
		s := parseSide(patch, old)
		if first, last := s.clip(from, to); first > 0 {
			assert.Equal(t, s.hunk[first], s.hunk[last])
			assert.True(t, from <= first && first <= last && last <= to)
		}
	})
}

func FuzzMarker(f *testing.F) {
	f.Add("merge", "a title -->")
	f.Fuzz(func(t *testing.T, recipe, text string) {
		_, marked := readMarker(markerStart(summaryKind, recipe)+text, summaryKind, recipe)
		assert.True(t, marked)
		want := []entry{newEntry(schema.Finding{Title: text})}
		line := marker{Findings: want}.line(summaryKind, recipe)
		got, _ := readMarker(line, summaryKind, recipe)
		assert.Equal(t, want, got.Findings)
		assert.Equal(t, 1, strings.Count(line, ">"))
	})
}
