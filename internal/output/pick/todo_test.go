package pick

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"example.com/prr/schema"
)

func about(file string, line int, text string) schema.Finding {
	return schema.Finding{Title: "Look", File: file, Line: line, Side: "new", Code: []schema.CodeLine{{Number: line, Text: text, Cited: true}}}
}

// insert places the findings twice in a file of their own, and returns the file and the first placements.
func insert(t *testing.T, content string, findings ...schema.Finding) (string, []Placement) {
	t.Helper()
	dir := t.TempDir()
	path := filepath.Join(dir, findings[0].File)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
	var texts [2]string
	var placements [2][]Placement
	for i := range 2 {
		var err error
		placements[i], err = InsertTODOs(dir, findings)
		require.NoError(t, err)
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		texts[i] = string(data)
	}
	assert.Equal(t, texts[0], texts[1], "a second pass changes nothing")
	for i, again := range placements[1] {
		assert.Equal(t, placements[0][i].Line, again.Line)
		assert.Equal(t, again.Line > 0, again.Existed)
	}
	entries, _ := os.ReadDir(dir)
	assert.Len(t, entries, 1, "no draft is left")
	return texts[0], placements[0]
}

func TestPlaced(t *testing.T) {
	// In want, ~ stands for the comment's text.
	for _, c := range []struct {
		file       string
		line       int
		text, want string
	}{
		{"a.go", 2, "\tx()", "func f() {\n\t// ~\n\tx()\n}\n"},
		{"crlf.py", 2, "  x()", "if a:\r\n  # ~\r\n  x()"},
		{"bom.cs", 1, "x();", "\ufeff// ~\nx();\n"},
		{"latin.c", 2, "x();", "/* caf\xe9 */\n// ~\nx();\n"},
		{"moved.rs", 1, "let mean = sum / n;", "a\nb\n// ~\nlet mean = sum / n;\n"},
		{"run", 1, "#!/usr/bin/env bash", "#!/usr/bin/env bash\n# ~\nx\n"},
		{"old.py", 1, "#!/bin/python", "#!/bin/python\n# coding: utf-8\n# ~\nx\n"},
		{"a.xml", 1, `<?xml version="1.0"?>`, "<?xml version=\"1.0\"?>\n<!-- ~ -->\n<a/>\n"},
		{"a.php", 1, "<?php", "<?php\n// ~\nx();\n"},
		{"a.md", 2, "title: x", "---\ntitle: x\n---\n<!-- ~ -->\ntext\n"},
		{"a.css", 1, "a {}", "/* ~ */\na {}\n"},
		{"a.SQL", 1, "drop", "-- ~\ndrop\n"},
		{"Dockerfile", 3, " b", "# syntax=x\n# ~\nRUN a \\\n b\n"},
		{"Makefile", 2, "\tcc", "all:\n\t# ~\n\tcc\n"},
		{"tick.go", 3, "x", "a := '`' // `\nb := `\\`\n// ~\nx\nc := `\n`\n"},
		{"build", 2, "x()", "#!/usr/bin/env node\n// ~\nx()\n"},
		{"ci.yml", 4, "    --strict", "a:\n  # ~\n  run: >\n    pytest\n    --strict\n"},
		{"next.yml", 3, "b: 1", "a: |\n  x\n# ~\nb: 1\n"},
		{"a.ps1", 2, "-WhatIf", "# ~\nRemove-Item $dir `\n-WhatIf\n"},
		{"a.vb", 2, "b", "' ~\nx = a & _\nb\n"},
		{"lint.js", 2, "eval(x)", "// ~\n// eslint-disable-next-line no-eval\neval(x)\n"},
		{"table.md", 4, "|b|", "# T\n<!-- ~ -->\n|a|\n|-|\n|b|\n"},
		{"wrapped.md", 4, "two", "a\n\n<!-- ~ -->\none\ntwo\n"},
		{"hugo.md", 2, "a = 1", "+++\na = 1\n+++\n<!-- ~ -->\ntext\n"},
		{"coding.py", 1, "# Ours", "# Ours\n# -*- coding: latin-1 -*-\n# ~\nx\n"},
		{"a.zsh", 1, "#compdef a", "#compdef a\n# ~\nx\n"},
		{"regex.js", 2, "x()", "s.replace(/`/g, '')\n// ~\nx()\nq = `\n`\n"},
		{"life.rs", 2, "x()", "fn f<'a>(s: &str = \"it's\", c = '\"') {\n// ~\nx()\n}\n"},
		{"prose.sh", 5, "x", "cat <<EOF\nIt's\nEOF\necho 'a\\' # \"\n# ~\nx\n"},
		{"body.tsx", 2, "  x()", "function F() {\n  // ~\n  x()\n  return <a></a>\n}\n"},
		{"child.vue", 2, "<b/>", "<a v-if=\"n > 0\">It's {{ n }}\n<!-- ~ -->\n<b/>\n</a>\n"},
		{"after.sh", 4, "x", "cat <<EOF\na\nEOF\n# ~\nx\ncat <<EOF\nEOF\n"},
	} {
		t.Run(c.file, func(t *testing.T) {
			var before string
			for line := range strings.Lines(c.want) {
				if !strings.Contains(line, "~") {
					before += line
				} else if strings.HasPrefix(line, "\ufeff") {
					before += "\ufeff"
				}
			}
			got, placements := insert(t, before, about(c.file, c.line, c.text))
			assert.Equal(t, strings.Replace(c.want, "~", "TODO(prr): Look", 1), got, placements[0].Reason)
		})
	}
}

func TestNotPlaced(t *testing.T) {
	const unsafe = "could change what the file means"
	old := about("old.go", 1, "x")
	old.Side = "old"
	for _, c := range []struct {
		finding         schema.Finding
		content, reason string
	}{
		{old, "x\n", "removed"},
		{about("whole.go", 0, ""), "x\n", "names no line"},
		{about("a.json", 1, "{}"), "{}\n", "no comment syntax"},
		{about("fixed.go", 1, "x"), "y\n", "has changed"},
		{about("empty.go", 1, "x"), "", "has changed"},
		{about("binary.c", 1, "x"), "x\n\x00", "not text"},
		{about("raw.go", 2, "x"), "q := `\nx\n`\n", unsafe},
		{about("cgo.go", 2, `import "C"`), "// #include <a.h>\nimport \"C\"\n", unsafe},
		{about("doc.py", 2, "x"), "q = \"\"\"\nx\n\"\"\"\n", unsafe},
		{about("mixed.py", 3, "x"), "a = '\"\"\"'\nq = \"\"\"\nx\n\"\"\"\n", unsafe},
		{about("fence.md", 2, "x"), "```\nx\n```\n", unsafe},
		{about("here.sh", 2, "x"), "cat <<'EOF'\nx\nEOF\n", unsafe},
		{about("tag.html", 2, "id=x>"), "<a\nid=x>\n", unsafe},
		{about("script.html", 2, "x"), "<script>\nx\n</script>\n", unsafe},
		{about("inside.css", 2, "x"), "/*\nx\n*/\n", unsafe},
		{about("page.php", 2, "x"), "<?php a() ?>\nx\n", unsafe},
		{about("plain.php", 2, "x"), "<html\nx\n", unsafe},
		{about("view.tsx", 2, "<b/>"), "<a>\n<b/>\n</a>\n", unsafe},
		{about("Jenkinsfile", 2, "x"), "sh '''\nx\n'''\n", unsafe},
		{about("query.php", 3, "x"), "<?php\n$q = \"a\nx\n\";\n", unsafe},
		{about("awk.sh", 2, "x"), "awk '\nx\n'\n", unsafe},
		{about("verbatim.cs", 2, "x"), "q = @\"\nx\n\";\n", unsafe},
		{about("text.tsx", 3, "  {x}"), "<p>\n  Hello\n  {x}\n</p>\n", unsafe},
		{about("tag.vue", 3, "x"), "<a\nv-if=\"n > 0\"\nx\n>\n", unsafe},
		{about("call.php", 3, "x"), "<?php\nf(<<<SQL\nx\nSQL);\n", unsafe},
		{about("raw.cpp", 2, "x"), "q = R\"sql(\nx\n)sql\";\n", unsafe},
		{about("raw.lua", 2, "x"), "q = [=[\nx\n]=]\n", unsafe},
		{about("raw.rs", 2, "x"), "q = r#\"#!/bin/sh\nx\n\"#;\n", unsafe},
		{about("a.jsonnet", 2, "x"), "q: |||\nx\n|||\n", unsafe},
		{about("a.nix", 2, "x"), "q = ''\nx\n'';\n", unsafe},
		{about("nested.js", 2, "x"), "q = `${a.map(({b}) => css`\nx\n`)}`\n", unsafe},
		{about("raw.kt", 3, "x"), "a = \"\"\"C:\\\"\"\"\nq = \"\"\"\nx\n\"\"\"\n", unsafe},
		{about("args.php", 3, "x"), "<?php\nf(<<<SQL\nx\nSQL, [$id]);\n", unsafe},
		{about("append.rb", 2, "x"), "all << clean(<<~SQL)\nx\nSQL\n", unsafe},
		{about("slash.sh", 2, "x"), "cat <<\\END-OF\nx\nEND-OF\n", unsafe},
		{about("indented.md", 3, "    x"), "a\n\n    x\n", unsafe},
		{about("nested.md", 3, "x"), "````\n```\nx\n```\n````\n", unsafe},
		{about("braces.vue", 3, "x"), "<p>\n{{\nx\n}}\n</p>\n", unsafe},
		{about("group.go", 3, `"C"`), "import (\n// #include <a.h>\n\"C\"\n)\n", unsafe},
		{about("only.sh", 1, "#!/bin/sh"), "#!/bin/sh", unsafe},
	} {
		t.Run(c.finding.File, func(t *testing.T) {
			got, placements := insert(t, c.content, c.finding)
			assert.Equal(t, c.content, got)
			assert.Zero(t, placements[0].Line)
			assert.Contains(t, placements[0].Reason, c.reason)
		})
	}
}

func TestSeveralInOneFile(t *testing.T) {
	other := about("a.go", 3, "x")
	other.Title, other.Fix = "Slow.", "Cache it."
	got, placements := insert(t, "x\ny\nx\n", about("a.go", 3, "x"), about("a.go", 1, "x"), other)
	assert.Equal(t, "// TODO(prr): Look\nx\ny\n// TODO(prr): Look\n// TODO(prr): Slow. Fix: Cache it.\nx\n", got)
	assert.Equal(t, []int{4, 1, 5}, []int{placements[0].Line, placements[1].Line, placements[2].Line})
}

func TestAReviewMayHaveSeenEarlierComments(t *testing.T) {
	const old = "// TODO(prr): Old\n"
	_, placements := insert(t, old+old+"x\ny\nx\n", about("a.go", 5, "x"))
	assert.Equal(t, 5, placements[0].Line)
}

func TestDraftsNameALineOfAText(t *testing.T) {
	r, kept := &schema.Result{}, []schema.Finding{{Line: 12}}
	assert.Contains(t, Issues(r, kept), "Where: line 12")
	assert.Contains(t, Checklist(r, kept), "Where: line 12")
}

func TestEncodingIsKept(t *testing.T) {
	f := about("a.ps1", 2, "é")
	f.Title = "Café"
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		before, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String("a\r\né\r\n")
		want, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String("a\r\n# TODO(prr): Café\r\né\r\n")
		got, _ := insert(t, before, f)
		assert.Equal(t, want, got)
	}
	f.Code[0].Text = "\ufffd"
	got, _ := insert(t, "a\n\xe9\n", f)
	assert.Equal(t, "a\n# TODO(prr): Caf?\n\xe9\n", got)
}

func TestModeAndConfinement(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs modes and symbolic links")
	}
	outside := t.TempDir()
	dir := filepath.Join(outside, "repo")
	require.NoError(t, os.MkdirAll(filepath.Join(dir, ".git"), 0o755))
	for _, name := range []string{"a.sh", "repo/a.sh", "repo/.git/a.sh"} {
		require.NoError(t, os.WriteFile(filepath.Join(outside, name), []byte("x\n"), 0o700))
	}
	require.NoError(t, os.Symlink("../a.sh", filepath.Join(dir, "link.sh")))
	require.NoError(t, os.Symlink("..", filepath.Join(dir, "up")))
	for _, name := range []string{"a.sh", "../a.sh", filepath.Join(outside, "a.sh"), "link.sh", "up/a.sh", ".git/a.sh", "gone.sh"} {
		placements, err := InsertTODOs(dir, []schema.Finding{about(name, 1, "x")})
		require.NoError(t, err)
		assert.Equal(t, name == "a.sh", placements[0].Reason == "", name)
	}
	data, _ := os.ReadFile(filepath.Join(outside, "a.sh"))
	assert.Equal(t, "x\n", string(data))
	info, err := os.Stat(filepath.Join(dir, "a.sh"))
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o700), info.Mode())
}

func FuzzTextStaysInItsComment(f *testing.F) {
	for _, text := range []string{
		"a */ b /* c", "*\"/", "--> x --!> ---", "?> <?php", "ends \\", `\u000a evil()`, "a\u2028b\u2029c\u0085d\re\nf", "??/", "(* *) ]]> ]=]",
		"`$(rm)` ${x} {{x}} <% x %> </script>", "coding: utf-7", "-*- mode: x -*-", "é>", "<é", strings.Repeat("*/", 300),
	} {
		f.Add(text, text)
	}
	f.Fuzz(func(t *testing.T, title, fix string) {
		for _, s := range syntaxes {
			comment := s.todo(schema.Finding{Title: title, Fix: fix}, false)
			assert.True(t, isTODO(comment))
			text := strings.TrimSuffix(strings.TrimPrefix(comment, s.comment.open), s.comment.close)
			for _, mark := range strings.Fields("*/ /* -- ?> <? </ %> (* *) ]] ?? \\ ` $ ' \" { coding: -*-") {
				assert.NotContains(t, text, mark)
			}
			assert.False(t, strings.ContainsAny(text, "\n\r\u2028\u2029\u0085\x00\x1b\u202e"), text)
		}
	})
}
