package subject_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/prr/internal/repo/subject"
	"example.com/prr/schema"
)

func TestExcerptShowsWhatEachKindOfPlaceCites(t *testing.T) {
	s := schema.Subject{Kind: schema.SubjectDiff, Files: []schema.File{
		{Path: "new.c", OldPath: "old.c", Change: "renamed", Text: "@@ -10,5 +50,4 @@\n one\n two\n-three\n four\n five\n"},
		{Path: "long.c", Text: "@@ -0,0 +1,1 @@\n+" + strings.Repeat("x", 9000) + "\n"},
	}}
	for want, f := range map[string]schema.Finding{
		"@@\n50  one\n51  two\n<<<END":                 {File: "new.c", Line: 50},
		"@@\n51  two\n12 -three\n52  four\n<<<END":     {File: "old.c", Line: 12, Side: "old"},
		"50  one\n51  two\n12 -three\n52  four\n53  f": {File: "new.c"},
		"far.c (outside the subject) ===\n7 | call();": {File: "far.c", Line: 7, Code: []schema.CodeLine{{Number: 7, Text: "call();"}}},
		"49 | quoted();": {File: "new.c", Line: 49, EndLine: 50, Code: []schema.CodeLine{{Number: 49, Text: "quoted();"}}},
		"[truncated":     {File: "long.c", Line: 1},
	} {
		text, fits := subject.Excerpt(s, []schema.Finding{f}, 1, 4000)
		assert.Equal(t, f.File != "long.c", fits)
		assert.Contains(t, text, want)
		assert.Less(t, len(text), 4100)
	}
}

func TestExcerptReachesTheLineAfterALongRemoval(t *testing.T) {
	s := schema.Subject{Kind: schema.SubjectDiff, Files: []schema.File{
		{Path: "a.c", Text: "@@ -1,900 +1,1 @@\n" + strings.Repeat("-old();\n", 900) + "+fresh();\n"},
	}}
	text, _ := subject.Excerpt(s, []schema.Finding{{File: "a.c", Line: 1}}, 4, 4000)
	assert.Contains(t, text, "+fresh();")
	assert.Contains(t, text, "-old();")
}
