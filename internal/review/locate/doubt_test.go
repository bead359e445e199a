package locate_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/prr/schema"
)

// diffOf takes pairs of a path and its hunks.
func diffOf(namesAndHunks ...string) schema.Subject {
	s := wholeFiles(namesAndHunks...)
	s.Kind = schema.SubjectDiff
	return s
}

func adding(line string) string { return "@@ -0,0 +1 @@\n+" + line + "\n" }

func TestAForgottenFileIsNotInvented(t *testing.T) {
	for file, words := range map[string]string{
		"src/Button.module.css": "import styles from './Button.module.css'",
		".envrc":                "source .envrc",
		"src/tokens/index.ts":   "import { verify } from './tokens'",
		"tokens/store.go":       `import "example.com/app/tokens"`,
		"app/ratelimit.py":      "Add the check in app/RateLimit.py",
	} {
		inText, inDescription := diffOf("a.js", adding("x")), diffOf("a.js", adding("x"))
		inText.Text, inDescription.Description = words, words
		for _, s := range []schema.Subject{diffOf("a.js", adding(words)), inText, inDescription} {
			assert.Equal(t, schema.FileMissing, locateOne(s, nil, cite(file, 0, "")).Grounding, file)
			assert.Equal(t, schema.FileInvented, locateOne(s, nil, cite("token.go", 0, "")).Grounding, "part of a word")
		}
	}
	s := diffOf("a.js", adding("x"))
	s.Description = "Adds the backfill."
	assert.Equal(t, schema.FileMissing, locateOne(s, nil, cite("0042.sql", 0, "Adds the backfill")).Grounding)
	assert.Equal(t, schema.Unlocated, locateOne(s, nil, cite("", 0, "Adds the backfill")).Grounding)
}

func TestAPlaceInDoubt(t *testing.T) {
	const check = "if err != nil {"
	twins := diffOf("pkg/a/util.go", adding("return nil, err"), "pkg/b/util.go", adding("return nil, err"))
	two := diffOf("a.go", adding("one()"), "pkg/b.go", adding("two()"))
	oneChange := diffOf("a.go", "@@ -30 +30 @@\n-old\n+step 30\n")
	folder := map[string]string{
		"a.go": lines(map[int]string{10: check, 50: check, 52: "return errClosed"}), "test/x": "x", "pkg/c.go": "c", "pkg/B.go": "", "web/a.go": "web()\n",
	}
	series := diffOf("s.go", "@@ -9,0 +10,2 @@\n+bad()\n+brief()\n", "s.go", "@@ -0,0 +1,2 @@\n+x\n+y\n@@ -11 +12,0 @@\n-brief()\n")
	plan := wholeFiles("net/client.go", "retry(forever)\n")
	plan.Kind, plan.Text = schema.SubjectText, "Is it safe?"
	for name, c := range map[string]struct {
		subject schema.Subject
		finding schema.Finding
		want    string
	}{
		"elision over a change":   {oneChange, cite("a.go", 50, check+"\n...\nreturn errClosed"), "found a.go:50-52 new"},
		"quoted late in a range":  {oneChange, schema.Finding{File: "a.go", Line: 30, EndLine: 40, Quote: "step 38"}, "found a.go:30-30 new in diff"},
		"no file, outside a hunk": {oneChange, cite("", 0, "step 70"), "found a.go:70-70 new"},
		"second of a list":        {two, cite("a.go, b.go", 0, "two()"), "found pkg/b.go:1-1 new in diff"},
		"a word that is a folder": {two, cite("test for pkg/b.go", 1, ""), "found pkg/b.go:1-1 new in diff"},
		"a folder":                {two, cite("pkg/", 0, "two()"), "found pkg/b.go:1-1 new in diff"},
		"a disk without case":     {two, cite("pkg/B.go", 0, "two()"), "found pkg/b.go:1-1 new in diff"},
		"a count":                 {two, cite("a.go (1 place)", 0, ""), "found a.go:0-0 new"},
		"a line before words":     {two, cite("a.go:1 and others", 0, ""), "found a.go:1-1 new in diff"},
		"a checkout":              {two, cite("/tmp/prr-tree-1/files/web/a.go", 1, ""), "found web/a.go:1-1 new"},
		"a sandbox":               {two, cite("/box/web/a.go", 1, ""), "file_missing /box/web/a.go:0-0 new"},
		"a remark":                {two, cite("a.go", 1, "(whole file)"), "found a.go:1-1 new in diff"},
		"a sentence for a remark": {two, cite("a.go", 1, "No specific line."), "found a.go:1-1 new in diff"},
		"a dash":                  {wholeFiles("d.go", "x\n// a — b\n"), cite("d.go", 1, "—"), "found d.go:1-1 new"},
		"a tie":                   {twins, cite("util.go", 1, "return nil, err"), "file_missing util.go:0-0 new"},
		"a folder named b":        {twins, cite("b/util.go", 1, ""), "found pkg/b/util.go:1-1 new in diff"},
		"an attached file":        {plan, cite("the client", 0, "retry(forever)"), "found net/client.go:1-1 new"},
		"moved by a later patch":  {series, cite("s.go", 10, "bad()"), "found s.go:12-12 new in diff"},
		"gone in a later patch":   {series, cite("s.go", 11, "+brief()"), "found s.go:11-11 old in diff"},
		"a mark that could be code": {
			diffOf("c.yml", "@@ -12,2 +12 @@\n - name: web\n-x\n@@ -40 +38,0 @@\n-  name: web\n"), cite("c.yml", 40, "-  name: web"), "found c.yml:40-40 old in diff",
		},
		"an unchanged item": {
			diffOf("c.yml", "@@ -1 +1,3 @@\n+  - a\n   - b\n+  - c\n"), cite("c.yml", 1, "+  - a\n   - b\n+  - c"), "found c.yml:1-3 new in diff",
		},
		"elision over two hunks": {
			diffOf("e.go", "@@ -9,0 +10 @@\n+one()\n@@ -298,0 +300 @@\n+two()\n"), cite("e.go", 10, "one()\n...\ntwo()"), "found e.go:10-10 new in diff",
		},
		"elision into a word": {
			wholeFiles("e.go", "open()\nreturn errClosed\nreturn err\n"), cite("e.go", 1, "open()\n...\nreturn err"), "found e.go:1-3 new",
		},
		"base64": {
			diffOf("e.go", adding(`data = "`+strings.Repeat("aB3d", 5000)+`"`)),
			cite("e.go", 1, `1 +data = "[20000 characters of base64 left out, hash 0a1b2c3d]"`), "found e.go:1-1 new in diff",
		},
		"later numbers": {diffOf("e.go", "@@ -0,0 +1,2 @@\n+one()\n+two()\n"), cite("e.go", 1, "one()\n2 +two()"), "found e.go:1-2 new in diff"},
		"file headers":  {two, cite("a.go", 0, "--- a/a.go\n+++ b/a.go\n@@ -1 +1 @@\n-old\n+one()"), "found a.go:1-1 new in diff"},
	} {
		assert.Equal(t, c.want, summary(locateOne(c.subject, folder, c.finding)), name)
	}
}

func TestAReplacementNeedsItsQuotationFound(t *testing.T) {
	for quote, want := range map[string]string{"step 11": "new()", "N/A": "", "...": "", "(whole file)": ""} {
		f := schema.Finding{File: "a.go", Line: 10, EndLine: 12, Quote: quote, Replacement: "new()"}
		assert.Equal(t, want, locateOne(wholeFiles("a.go", lines(nil)), nil, f).Replacement, quote)
	}
}
