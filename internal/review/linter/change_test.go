package linter

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/schema"
)

// asLines puts each word on a line.
func asLines(words string) string { return strings.ReplaceAll(words, " ", "\n") + "\n" }

func hunksOf(before, after string) string {
	return udiff.Unified("a", "a", asLines(before), asLines(after))
}

func TestKeep(t *testing.T) {
	s := schema.Subject{
		Kind: schema.SubjectDiff, Skipped: []schema.Skip{{Path: "lib.jar", Reason: "binary"}, {Path: "libs/x", Reason: "submodule"}},
		Files: []schema.File{
			{Path: "dir/a", Change: "modified", Text: hunksOf("a c", "a b c")}, {Path: "new/b", OldPath: "old/b", Change: "renamed"},
			{Path: "cut", Change: "modified", Text: hunksOf("a b c d e f g", "a b d e F g")},
			{Path: "copy", OldPath: "z", Change: "copied"}, {Path: "c.ts", OldPath: "c.js", Change: "renamed"},
			{Path: "run", Change: "modified, mode 100644 to 100755"}, {Path: "crlf", Change: "modified, line endings or encoding changed"},
		},
	}
	at := func(file string, line int) schema.Finding {
		return schema.Finding{File: file, Line: line, EndLine: line}
	}
	for name, c := range map[string]struct {
		change  Change
		extent  Extent
		finding schema.Finding
		// want is the line at which it is kept, or -1.
		want int
	}{
		"added line":           {Change{}, ChangedLines, at("dir/a", 2), 2},
		"old line":             {Change{}, ChangedLines, at("dir/a", 1), -1},
		"range":                {Change{}, ChangedLines, schema.Finding{File: "dir/a", Line: 1, EndLine: 3}, 1},
		"old line, files":      {Change{}, ChangedFiles, at("dir/a", 1), 1},
		"other file":           {Change{}, ChangedFiles, at("z", 1), -1},
		"other file, all":      {Change{}, Everywhere, at("z", 1), 1},
		"another version":      {Change{Differing: []string{"dir/a"}}, ChangedLines, at("dir/a", 1), 1},
		"other file's version": {Change{Differing: []string{"z"}}, ChangedLines, at("z", 1), -1},
		"merge":                {Change{Moves: map[string]string{"dir/a": hunksOf("y z a b c", "a b c")}}, ChangedLines, at("dir/a", 4), 2},
		"the base's own line":  {Change{Moves: map[string]string{"dir/a": hunksOf("y z a b c", "a b c")}}, ChangedLines, at("dir/a", 2), -1},
		"parse error":          {Change{}, ChangedLines, schema.Finding{File: "dir/a", Line: 1, Title: "Parsing error: x"}, 1},
		"syntax as a rule":     {Change{}, ChangedLines, schema.Finding{File: "dir/a", Line: 1, Category: "CssSyntaxError"}, 1},
		"syntax in the title":  {Change{}, ChangedLines, schema.Finding{File: "dir/a", Line: 1, Title: "F: Lint/Syntax: x"}, 1},
		"a word before syntax": {Change{}, ChangedLines, schema.Finding{File: "dir/a", Line: 1, Title: "PHP syntax error: x"}, 1},
		"in a submodule":       {Change{}, ChangedLines, at("libs/x/a", 1), 1},
		"a rule about syntax":  {Change{}, ChangedLines, schema.Finding{File: "dir/a", Line: 1, Category: "no-restricted-syntax"}, -1},
		"above a removal":      {Change{}, ChangedLines, at("cut", 2), 2},
		"below a removal":      {Change{}, ChangedLines, at("cut", 3), 3},
		"above a replacement":  {Change{}, ChangedLines, at("cut", 4), -1},
		"below a replacement":  {Change{}, ChangedLines, at("cut", 6), -1},
		"renamed":              {Change{}, ChangedLines, at("new/b", 1), -1},
		"copied":               {Change{}, ChangedLines, at("copy", 1), 1},
		"another extension":    {Change{}, ChangedLines, at("c.ts", 1), 1},
		"another mode":         {Change{}, ChangedLines, at("run", 1), 1},
		"other line endings":   {Change{}, ChangedLines, at("crlf", 1), 1},
		"folder that it left":  {Change{}, ChangedLines, at("old", 0), 0},
		"binary":               {Change{}, ChangedLines, at("lib.jar", 0), 0},
	} {
		c.change.Subject = s
		got := -1
		if kept, _ := c.change.Keep([]schema.Finding{c.finding, c.finding}, c.extent); len(kept) == 1 {
			got = kept[0].Line
		}
		assert.Equal(t, c.want, got, name)
	}
	kept, _ := new(Change).Keep([]schema.Finding{{Severity: schema.Low}, {Severity: schema.High}, {Detail: "other"}}, ChangedLines)
	require.Len(t, kept, 2)
	assert.Equal(t, schema.High, kept[0].Severity)
}

func TestLacking(t *testing.T) {
	hide := strings.NewReplacer("key1", "[secret:1]", "key2", "[secret:2]").Replace
	for name, c := range map[string]struct{ before, after, without string }{
		"addition":            {"a c", "a b c", "a c"},
		"moved":               {"a c", "a b c", "z a b c"},
		"removal at the end":  {"a b c", "a b", "a b c"},
		"removal of a double": {"a a", "a", "a a"},
		"secret":              {"a", "a key1", "a key2"},
		"line ends":           {"a", "\ufeffa\r b\r", "a"},
	} {
		dir := t.TempDir()
		s := schema.Subject{Kind: schema.SubjectDiff, Files: []schema.File{{Path: "a", Text: hide(hunksOf(c.before, c.after))}}}
		for text, want := range map[string][]string{c.after: nil, c.without: {"a"}} {
			require.NoError(t, os.WriteFile(filepath.Join(dir, "a"), []byte(asLines(text)), 0o600))
			got, err := Lacking(dir, s, hide)
			require.NoError(t, err)
			assert.Equal(t, want, got, "%s: %s", name, text)
		}
	}
}

func TestRenumbered(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"plain": "a\r\n", "next-line": "a\u0085b\n", "utf-16": "\xff\xfea\x00\r\x00\n\x00"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	require.NoError(t, os.Symlink("plain", filepath.Join(dir, "link")))
	assert.Equal(t, []string{"next-line", "link"}, Renumbered(dir, []string{"plain", "next-line", "utf-16", "link"}))
	assert.Len(t, Renumbered(dir, []string{"unreadable\xff"}), 1)
}

func TestALargeNamedFileIsNotLacking(t *testing.T) {
	dir, text := t.TempDir(), strings.Repeat(strings.Repeat("a", 1<<20)+"\n", 9)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "a"), []byte(text), 0o600))
	got, err := Lacking(dir, schema.Subject{Files: []schema.File{{Path: "a", Text: text}}}, strings.Clone)
	require.NoError(t, err)
	assert.Empty(t, got)
}
