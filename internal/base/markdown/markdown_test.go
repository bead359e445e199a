package markdown

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"example.com/prr/internal/base/plaintext"
)

func TestOrdinaryTextIsUnchanged(t *testing.T) {
	for _, line := range []string{
		"VERDICT: REVISE issues=2 critical=0", "a < b && c > d, x <= 3, <-done", "snake_case and __init__.py", "**bold** and *italic*",
		"call `f<T>(@x, #1)` or ``a ` b``", "mail ops@example.com", "see https://example.com/a?b=1&c=2", `C:\dir\file`, "items[0]: wrong",
		"[CONTESTED] use a queue", "std::vector", "a | b", "C# and R&D", "<https://example.com>",
	} {
		assert.Equal(t, line, Inline(line))
		assert.Equal(t, line, Block(line))
	}
	for _, text := range []string{
		"- one\n  - two\n\n1. three\n\n> quoted",
		"```html\n<b>@me</b> #1 ![a](b)\n\n# comment\n```",
		"1. Do this:\n   ```go\n   a := <-b\n   ```\n2. Then that.",
		"| a | b |\n| --- | :-: |\n| `x` | y |",
		"one\n\n---\n\ntwo",
		"````\n```\n````",
	} {
		assert.Equal(t, text, Block(text))
	}
}

func TestBlockChangesLittle(t *testing.T) {
	for give, want := range map[string]string{
		"## Gate":                       "##### Gate",
		"> ### Gate":                    "> ###### Gate",
		"Gate\n---":                     "Gate\n\n---",
		"Gate\n===":                     "Gate\n\\===",
		"List<T>":                       `List\<T>`,
		"[docs](https://example.com)":   "[docs] (https://example.com)",
		"handlers[i](x)":                `handlers[i]\(x)`,
		"fixes #12, @team":              "fixes #\u200b12, @\u200bteam",
		"```go\nopen":                   "```go\nopen\n```",
		"```suggestion\nx\n```":         "```text\nx\n```",
		"```\n  ::error::x ##[y]\n```":  "```\n  :\u200b:error::x ##\u200b[y]\n```",
		"a\r\n\x1b[31mb\x1b]0;title\a":  "a\nb",
		"a | b\n-|-\n`x || y` | z":      "a | b\n-|-\n`x \\|\\| y` | z",
		"https://example.com/`<b>`":     "https://example.com/ `<b>`",
		"> [!NOTE]":                     "> [\u200b!NOTE]",
		"https://github.com/a/b/pull/7": "https://github.com/a/b/pull/\u200b7",
	} {
		assert.Equal(t, want, Block(give))
	}
}

func TestCodeStaysCode(t *testing.T) {
	for _, c := range [][2]string{
		{"1. ```go\n   f[i](y)\n   ```\n2. Then <b>.", "1.\n   ```go\n   f[i](y)\n   ```\n2. Then \\<b>."},
		{"10. ```go\n    x()\n    ```", "10.\n    ```go\n    x()\n    ```"},
		{"So:\n- ```\n  <b>\n  ```", "So:\n\n-\n  ```\n  <b>\n  ```"},
		{"> ```go\n> f[i](y)\n>\n> ```\n> <b>", "> ```go\n> f[i](y)\n>\n> ```\n> \\<b>"},
		{"> ```\n> <b>\n<b>", "> ```\n> <b>\n> ```\n\\<b>"},
		{"1. a\n\t```go\n\t<b>\n\n\t\tc\n\t```", "1. a\n\n    ```go\n    <b>\n\n    \tc\n    ```"},
		{"So:\n\n    # check\n\n\tList<T> @x \\\n\n<b>", "So:\n\n```\n# check\n\nList<T> @x \\\n```\n\n\\<b>"},
		{"- a\n\n    prose <b>\n\n      code <b>", "- a\n\n    prose \\<b>\n\n  ```\n  code <b>\n  ```"},
		{"- a\n\nb\n\n    <b>", "- a\n\nb\n\n```\n<b>\n```"},
		{"`a || b` gives:\n| `a|b` |\n|---|", "`a || b` gives:\n| `a\\|b` |\n|---|"},
		{"```plantuml\nx\n```", "```text\nx\n```"},
	} {
		assert.Equal(t, c[1], Block(c[0]))
	}
}

func TestAddressesKeepTheirTargets(t *testing.T) {
	for _, address := range []string{
		"https://pkg.go.dev/golang.org/x/net@v0.20.0/http2", "https://www.npmjs.com/package/@types/node", "https://example.com/README.md#2-setup",
	} {
		assert.Equal(t, "See (<"+address+">).", Inline("See ("+address+")."))
		assert.Equal(t, "<"+address+">", Block("<"+address+">"))
	}
	assert.Equal(t, "https://example.com/walkthrough-2 2>&1", Inline("https://example.com/walkthrough-2 2>&1"))
	for _, live := range []string{"@_alice", "@.ops", "g/p!12", "&5", "_gh-1_", "https://gitlab.com/g/p/-/merge_requests/12", "https://github.com/a/b/pull/7#1"} {
		assert.NotContains(t, Inline(live), live)
	}
}

func TestNoDefinitionCanForm(t *testing.T) {
	assert.Equal(t, `- [ ] \[a]: /x`, Block("- [ ] [a]: /x"))
	assert.Equal(t, `[x] \[a]: /x`, Inline("[x] [a]: /x"))
	requireInert(t, "- "+Inline("[a]")+": "+Inline("https://example.com/p.png")+"\n\n"+Inline("![a]"))
}

func TestOnlyAWholeLabelIsTheTemplates(t *testing.T) {
	assert.Equal(t, "VERDICT\u200b: OK", SplitLastLabel("VERDICT: OK", "JUDGE_VERDICT:\n{{ .text }}"))
	assert.Equal(t, "VERDICT: OK", SplitLastLabel("VERDICT: OK", "{{ end }}VERDICT: {{ .text }}"))
}

func TestBlockBoundsNestingAndColumns(t *testing.T) {
	deep := strings.Repeat("> ", maxNesting)
	assert.Equal(t, deep+"##### x", Block(deep+"# x"))
	assert.Equal(t, deep+`\> # x`, Block(deep+"> # x"))
	assert.Equal(t, deep+`1\. # x`, Block(deep+"1. # x"))
	wide := strings.Repeat("|-", maxColumns)
	assert.Equal(t, `|\-`+wide, Block("|-"+wide))
}

func TestCodeAndSpanCannotBeClosed(t *testing.T) {
	assert.Equal(t, "````go\n```\n````", Code("```\n", "go"))
	assert.Equal(t, "```text\nx\n```", Code("x", "go\n<b>"))
	assert.Equal(t, "`` a`b ``", Span("a`b"))
}

var hostile = []string{
	"<script>alert(1)</script>", "<img src=x onerror=alert(1)>", "<!-- hide", "<div\nid=x>", "![a](https://example.com/p.png)", "[a](javascript:alert(1))",
	"[a]: https://example.com\n\n![a]", "[a\nb]: /x\n\n[a b]", "[^1]: note", "<javascript:alert(1)>", "<1`@a.b> <b>`", "@octocat @a/team _@b_ \\@c &commat;d &#64;e",
	"Closes #1, GH-2, GH\\-3, a/b#4, \\#5", "::error::x\n \u00a0::stop-commands::y", "`##[error]x`", "# A\nB\n=\n- ## C\n> D\n> -", "```\nopen", "~~~\nopen", "- ```\n  x\n<b>",
	"- a\n  ```\n<b>\n  ```", "a\n    ```\n    <b>\n    ```", "`a\n<b>`", "| a |\n|---|\n| `|<b>` |", "http://a.b/\\<b>", "\\`<b>`", "a\\", "http://a.b@c x@y.z@d", "\t```\n<b>", "```\n\t```\n<b>",
	"\x1b[2J\u009b2J\u202e\r::error::x", "1.\n\n    ```\n    <b>", "-\n  ```\n  <b>", "\\<b> \\\\<b> \\[a](b) [a\\](b)",
	"> ```\n> \t```\n> <b>\n<b>", "- a\n\t```\n\t<b>\n <b>", "a\n10. ```\n<b>", "- a\n\n      ```\n      <b>", "1. a\n\n        <b>\n  <b>", "https://a.b/@c#1 (https://a.b/@c)@d",
}

var (
	command   = regexp.MustCompile(`(?m)^[\s\pZ]*::|##\[`)
	notifying = regexp.MustCompile(`(?i)(^|[^a-z0-9])@[a-z0-9]|#\d|(^|[^a-z0-9])gh-\d|/(issues|pull)/\d`)
	github    = goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote))
)

// FuzzInert sets each function's output where a report would, and parses the whole as GitHub would.
func FuzzInert(f *testing.F) {
	for _, seed := range hostile {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, give string) {
		block := Block(give)
		for _, document := range []string{
			block, "- before\n\n" + block,
			"> " + strings.ReplaceAll(block, "\n", "\n> "),
			"- item\n\n  " + strings.ReplaceAll(block, "\n", "\n  "),
			Inline(give), "- " + Inline(give) + " " + Span(give), Code(give, give),
			"| a |\n| --- |\n| " + Cell(give) + " |",
		} {
			requireInert(t, document)
		}
		require.NotContains(t, Inline(give), "\n")
	})
}

func requireInert(t *testing.T, document string) {
	require.Equal(t, plaintext.Printable(document), document)
	require.NotRegexp(t, command, document)
	source := []byte(document + "\n\n## End\n")
	root := github.Parser().Parse(text.NewReader(source))
	require.Equal(t, ast.KindHeading, root.LastChild().Kind(), "%q swallowed what follows it", document)
	var shown strings.Builder
	require.NoError(t, ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering && node.Kind() == ast.KindText {
			return ast.WalkContinue, nil
		}
		switch n := node.(type) {
		case *ast.HTMLBlock, *ast.RawHTML, *ast.Image, *ast.Link:
			t.Fatalf("%q has a %s", document, n.Kind())
		case *ast.AutoLink:
			if n.AutoLinkType == ast.AutoLinkURL {
				require.Regexp(t, `^(https?|ftp)://`, string(n.URL(source)))
			}
		case *ast.Heading:
			require.True(t, n.Level > 4 || node == root.LastChild(), "%q has a heading", document)
		case *ast.CodeSpan:
			shown.WriteString(" ")
			return ast.WalkSkipChildren, nil
		case *ast.Text:
			shown.Write(n.Value(source))
			if !n.SoftLineBreak() && !n.HardLineBreak() {
				return ast.WalkContinue, nil
			}
		}
		shown.WriteString(" ")
		return ast.WalkContinue, nil
	}))
	require.NotRegexp(t, notifying, string(util.UnescapePunctuations([]byte(shown.String()))), "in %q", document)
	require.NotRegexp(t, `(^|[^\\])&(commat|num|#\w+);`, shown.String(), "in %q", document)
}

func BenchmarkBlock(b *testing.B) {
	text := strings.Repeat("The `Get` call at a < b can fail, see #12.\n\n", 1000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Block(text)
	}
}
