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
		"blank line":                  {"new", []string{"a z", "a b _ z"}, "y a b _ z", "a b z"},
		"copy elsewhere":              {"", []string{"a b c d", "a b c x"}, "a b c x", "a b c d a b c x"},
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

	kept, _ = changeThrough("new", "a x b", "a", "a b").Keep([]schema.Finding{at("dir/a", 1, 2, schema.Low)}, ChangedLines)
	assert.Empty(t, kept, "a range that ends on another edit")
	kept, _ = c.Keep([]schema.Finding{{Title: "long", Detail: "one"}, {Title: "long", Detail: "two"}}, ChangedLines)
	assert.Len(t, kept, 2)
}

func TestFindingsThatMustNotBeLeftOut(t *testing.T) {
	renamed := changeThrough("", "a b", "a", "a b")
	renamed.Subject.Files = append(renamed.Subject.Files, schema.File{Path: "new/b", OldPath: "dir/a", Change: "renamed"})
	renamed.Working = nil
	moved := &Change{Subject: schema.Subject{Kind: schema.SubjectDiff, Files: renamed.Subject.Files[1:]}}
	binary := &Change{Subject: schema.Subject{Kind: schema.SubjectFiles, Skipped: []schema.Skip{{Path: "lib.jar", Reason: "binary"}}}}
	for name, c := range map[string]struct {
		change  *Change
		extent  Extent
		finding schema.Finding
	}{
		"above a moved hunk":   {changeThrough("", "y a b c d e f", "a b c d e", "a b c d e f"), ChangedFiles, schema.Finding{File: "dir/a", Line: 3}},
		"parse error":          {changeThrough("", "a b", "a", "a b"), ChangedLines, schema.Finding{File: "dir/a", Line: 1, Title: "Parsing error: x"}},
		"edited, then renamed": {renamed, ChangedLines, schema.Finding{File: "new/b", Line: 2}},
		"folder that it left":  {moved, ChangedLines, schema.Finding{File: "dir"}},
		"binary among files":   {binary, ChangedLines, schema.Finding{File: "lib.jar"}},
	} {
		kept, _ := c.change.Keep([]schema.Finding{c.finding}, c.extent)
		assert.Len(t, kept, 1, name)
	}
}
