package linter

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/aymanbagabas/go-udiff"
	"github.com/stretchr/testify/assert"

	"example.com/prr/internal/repo/snapshot"
	"example.com/prr/schema"
)

// asLines puts each word on a line. An underscore stands for a space.
func asLines(words string) string {
	return strings.NewReplacer(" ", "\n", "_", " ").Replace(words) + "\n"
}

// changeThrough returns the patches that take the file dir/a through some versions.
func changeThrough(head, working string, versions ...string) *Change {
	files := func(words string) snapshot.Snapshot {
		if words == "" {
			return snapshot.FromFS(fstest.MapFS{})
		}
		return snapshot.FromFS(fstest.MapFS{"dir/a": {Data: []byte(asLines(words))}})
	}
	hide := strings.NewReplacer("key1", "[secret:key:00000001]", "key2", "[secret:key:00000002]").Replace
	c := &Change{
		Subject:  schema.Subject{Kind: schema.SubjectDiff, Head: head},
		Reviewed: snapshot.Versions{Before: files(versions[0]), After: files(versions[len(versions)-1])}, Working: files(working), Hide: hide,
	}
	for i, after := range versions[1:] {
		c.Subject.Files = append(c.Subject.Files, schema.File{Path: "dir/a", Text: hide(udiff.Unified("a", "a", asLines(versions[i]), asLines(after)))})
	}
	return c
}

func TestAFolderThatLacksTheChangeIsNoticed(t *testing.T) {
	for name, c := range map[string]struct {
		head          string
		versions      []string
		with, without string
	}{
		"removal beside another edit": {"new", []string{"a b c", "a c"}, "a c z", "a b c z"},
		"missing file":                {"new", []string{"a b c", "a c"}, "a c", ""},
		"removal":                     {"", []string{"a b c", "a c"}, "a c", "a b c"},
		"removal at the end":          {"", []string{"a b c", "a b"}, "a b", "a b c"},
		"removal at the start":        {"", []string{"a b c", "b c"}, "b c", "a b c"},
		"indentation":                 {"", []string{"a b", "a _b"}, "a\r _b\r", "a b"},
		"offset":                      {"", []string{"a c", "a b c"}, "z a b c", "z a c"},
		"secret":                      {"", []string{"a t=key1", "a t=key2"}, "a t=key2", "a t=key1"},
		"series":                      {"", []string{"a", "a b", "a c d"}, "a c d", "a b"},
	} {
		unseen, _ := changeThrough(c.head, c.with, c.versions...).Differences([]string{"dir/a"})
		assert.Empty(t, unseen, name)
		unseen, _ = changeThrough(c.head, c.without, c.versions...).Differences([]string{"dir/a"})
		assert.NotEmpty(t, unseen, name)
	}
}

func TestWhatCountsAsOfTheChange(t *testing.T) {
	at := func(file string, line, end int, severity schema.Severity) schema.Finding {
		return schema.Finding{File: file, Line: line, EndLine: end, Severity: severity}
	}
	c := changeThrough("new", "A b c d", "a b d", "a b c d")
	c.Subject.Skipped = []schema.Skip{{Path: "lib.jar", Reason: "binary"}, {Path: "gen", Reason: "excluded by gen"}}
	kept, outside := c.Keep([]schema.Finding{
		at("dir/a", 2, 2, schema.Critical), at("dir/a", 1, 4, schema.Low), at("dir/a", 2, 3, schema.High),
		at("dir", 0, 0, schema.Low), at("lib.jar", 0, 0, schema.Low), at("gen", 0, 0, schema.Low),
	}, ChangedLines)
	assert.Equal(t, []string{"dir/a:2-3 high |", "dir:0-0 low |", "lib.jar:0-0 low |"}, brief(kept))
	assert.Len(t, outside, 2)
	kept, _ = c.Keep([]schema.Finding{at("dir/a", 1, 4, schema.Low)}, ChangedLines)
	assert.Equal(t, []string{"dir/a:2-4 low |"}, brief(kept))

	kept, _ = changeThrough("", "y z a b c", "a c", "a b c").Keep([]schema.Finding{at("dir/a", 2, 2, schema.High), at("dir/a", 4, 4, schema.Low)}, ChangedLines)
	assert.Equal(t, []string{"dir/a:2-2 low |"}, brief(kept))
}
