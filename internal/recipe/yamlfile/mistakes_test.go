package yamlfile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/schema"
)

// mistakes holds files with one mistake each, its place, and part of what is said of it.
var mistakes = []struct{ text, place, message string }{
	{"titel: x", "1:1", `unknown key "titel"; did you mean "title"?`},
	{"title: a\non: true\ntitle: b", "3:1", `duplicate key "title"; it is already set on line 1`},
	{"title: a\n---\ntitle: b", "2:1", "a second YAML document"},
	{"- title: a", "1:1", `must hold "key: value" lines, not a list`},
	{"version: 2\nnew-key: 1\nif: !x", "1:10", "upgrade prr"},
	{"version: 0", "1:10", "at least 1"},
	{"count: 2.7", "1:8", `"count" must be a whole number, not 2.7`},
	{`count: "2"`, "1:8", `not the text "2"`},
	{"count: 10", "1:8", "at most 9, not 10"},
	{"rounds: 2.7", "1:9", "a whole number or an expression, not 2.7"},
	{"rounds: 5", "1:9", "at most 4"},
	{"ratio: .nan", "1:8", "must be a number"},
	{"extra: [.inf]", "1:9", "must be a number"},
	{"on: yes", "1:5", "true or false"},
	{"wait: 30", "1:7", "needs a unit, as in 30s, 30m or 30h"},
	{"wait: 1 day", "1:7", "a duration such as"},
	{"wait: -5s", "1:7", "longer than zero"},
	{"keep: haed", "1:7", `unknown keep "haed"; did you mean "head"?`},
	{"subject: {default: [staged, workimg]}", "1:29", `did you mean "working"?`},
	{"subject: {default: staged}", "1:20", "a list of strings in [ ]"},
	{"argv: [echo, null]", "1:14", "not null"},
	{"roles: [a]", "1:8", "a mapping"},
	{"gate:\n  - fail-if: x", "2:5", `an item of "gate" needs "message"`},
	{"steps:\n  - stop: {}", "2:5", `a step needs "id"`},
	{"steps: [stop]", "1:9", "must be a step"},
	{"subject: {<<: 3}", "1:15", "<< merges a mapping"},
	{"[a]: b", "1:1", "a key must be a word"},
	{"prompt: {file: a.md}", "1:9", "only in a recipe"},
	{"prompt: {fiel: a.md}", "1:10", `did you mean "file"?`},

	// Valid YAML that is not what was meant.
	{"if:", "1:1", "must be a condition, not empty"},
	{`if: ""`, "1:5", "must be a condition, not empty"},
	{"if: !done", "1:5", quoteBang},
	{"if: ! done", "1:5", quoteBang},
	{"if: !!done", "1:5", quoteBang},
	{"if: !a and b", "1:5", quoteBang},
	{"if: &c ! done", "1:8", quoteBang},
	{"if: &c # shared\n  ! done", "2:3", quoteBang},
	{"title: a\r\r\nif: ! done", "2:5", quoteBang},
	{"subject: {attach: true, unread:text}", "1:25", "a space after the colon: write unread: text"},
	{"if: any(xs, #.a > 1)", "1:5", quoteComment},
	{"if: any(xs, # > 1)", "1:5", quoteComment},
	{"if: a && #.b", "1:5", quoteComment},
	{"if: a and # > 1", "1:5", quoteComment},
	{`if: mentions("a #b")`, "1:5", quoteComment},
	{"if: a &&\n  any(xs, #.a)", "1:5", quoteComment},
	{"if: #.rank > 1", "1:5", quoteComment},
	{"prompt: See issue #12", "1:9", quoteComment},
	{`prompt: See {{ print " # " }}`, "1:9", quoteComment},
	{"prompt: {{ .x }}", "1:9", quoteBraces},
	{"argv: [echo, {{ .x }}]", "1:14", quoteBraces},
	{"prompt: [CONTESTED]", "1:9", "quote this value"},
	{"assert:\n  - a ? b : c", "2:5", "quote this value"},
	{"assert: [any(xs, .a)]", "1:10", quoteComma},
	{"gate: [{fail-if: any(xs, .a > 1), message: m}]", "1:18", quoteComma},
	{"gate: [{message: Stop, look, listen}]", "1:18", quoteComma},

	// Syntax errors.
	{"title: a\nif: a ? b : c", "2:5", `quote this value: YAML reads ": "`},
	{"prompt: Note: be brief", "1:9", `quote this value: YAML reads ": "`},
	{"prompt: Do this:\ntitle: a", "1:9", `quote this value: YAML reads ": "`},
	{"title: a\nprompt: {{ .x }} and more\non: true", "2:9", quoteBraces},
	{`if: !changed("a")`, "1:5", quoteBang},
	{"if: !a && b", "1:5", quoteBang},
	{"if: !a || b", "1:5", quoteBang},
	{`if: "a" in xs`, "1:5", "quote this value as a whole"},
	{"title: 'it's'", "1:8", "quote this value as a whole"},
	{"prompt: [CONTESTED] is a note", "1:9", "quote this value"},
	{"prompt: `code` first", "1:9", "quote this value"},
	{"to:\n  - **/*.go", "2:5", `a leading "*"`},
	{"to: [a, *.go]", "1:9", `a leading "*"`},
	{"gate: [{fail-if: !done}]", "1:18", quoteBang},
	{"gate: [{fail-if: a ? b : c}]", "1:18", "quote this value"},
	{"gate: [{message: Is it safe?}]", "1:18", "quote this value"},
	{"gate: [{message: Fix {{ .x }}}]", "1:18", "quote this value"},
	{"gate: [{fail-if: any(xs, #.a)}]", "1:18", quoteComment},
	{"argv: [echo, a{{ .x }}]", "1:14", "quote this value"},
	{"title: a\nto: *panel", "2:5", "unknown anchor"},
	{"roles:\n  a:\n\ttitle: x", "3:1", "indented with a tab"},
	{"```yaml\nname: a\n```", "1:1", "Markdown code fence"},
	{"name:\u00a0a\nprompt: b", "1:6", "no-break space"},
	{"prompt: |\n\tone", "2:1", "indented with a tab"},
	{"roles:\n  a:\n    title: x\n   effort: y\non: true", "4:4", "indentation"},
	{"title: a\n  on: true", "2:3", "indentation"},
	{"steps:\n  - id: a\n  stop: {}", "3:3", "indentation"},
	{"title: a\non:true\ncount: 2", "2:1", "a space after the colon"},
	{"on: true\ntitle: \"open\ncount: 2", "2:8", "never closed"},
	{"on: true\ntitle: \"open\ncount: 2\nprompt: \"x\"", "2:8", "never closed"},
	{"on: true\nsubject: {attach: true\ncount: 2", "2:10", `"{" is not closed`},
	{"to: [a, b\ncount: 2", "1:5", `"[" is not closed`},
	{`title: "a\d"`, "1:10", "backslash"},
	{"on: true\ntitle: a\x1b[1m", "2:9", "control character"},

	{"prompt: \"Look for\n  \\d in patterns\"", "2:3", "backslash"},
	{"steps:\n  - id: a\n    say: {text: x}\n   - dispatch:\n       to: panel", "4:4", "indentation"},
	{"roles:\n  a:\n    title: 'x'\n   to: [a, b] # enough?", "4:4", "indentation"},
	{"roles: {a: {title: A},\n  b: {title: B}\nsteps: []", "2:6", "here or above"},
	{"x-a: &a a\nto: [*typo, *a]", "2:6", "unknown anchor"},
	{"wait: -1", "1:7", "a duration such as"},
	{"prompt: {file: a.md, literal: true}", "1:9", "only in a recipe"},

	// Limits.
	{"x-a: &a [*a]", "1:10", "inside its own anchor"},
	{"x-a: &a {<<: *a}", "1:14", "inside its own anchor"},
	{"extra: " + strings.Repeat("[", 101) + strings.Repeat("]", 101), "1:107", "nested more than 100 deep"},
}

func TestEachMistakeIsNamedOnce(t *testing.T) {
	for _, c := range mistakes {
		problems := Decode("f.yaml", []byte(c.text), new(sample))
		if assert.Len(t, problems, 1, c.text) {
			assert.Equal(t, "f.yaml:"+c.place, problems[0].Pos.String(), "%s\n%s", c.text, problems)
			assert.Contains(t, problems[0].Message, c.message, c.text)
		}
	}
}

func TestCommentsAndQuotesAreNoMistake(t *testing.T) {
	for _, text := range []string{
		"if: any(xs, .a > 1) # only the serious ones",
		"if: a > 1 #terse",
		"if: steps.check.in # a member, not the operator",
		`if: mentions("it's (") # brackets in a string`,
		"if: '!done'",
		"if: a != b",
		`if: "any(xs, #.a)"`,
		"prompt: Be brief. # or not",
		"prompt: C# and F#",
		"title: !!str 12",
		"title: Red #terse",
		"prompt: Be brief.\n#1 is next",
		"roles: {a: null, b}",
		"x-a: &a {attach: true}\nsubject:\n  !!merge <<: *a",
		"roles: {a: {title: A, group: }, b: }",
		"roles: {a: {title: A, \"group\": }}",
		"roles: {a, b}",
		"argv: [echo, (, )]",
		"subject: #...\n  attach: true",
	} {
		assert.Empty(t, Decode("f.yaml", []byte(text), new(sample)), text)
	}
}

func TestDoubtfulYAMLLoadsWithAWarning(t *testing.T) {
	for _, text := range []string{
		"prompt: #1 priority is auth",
		"title: Red #1",
		"extra: Look at issue #12",
		"prompt: It fixes issue\n  #12 and adds a test.",
		"prompt: Answer under ## Findings",
		"subject:\n  <<: {attach: true}\n  <<: {attach: false}",
	} {
		problems := Decode("f.yaml", []byte(text), new(sample))
		assert.Len(t, problems, 1, text)
		assert.NoError(t, problems.Err(), text)
	}
}

func TestAllMistakesComeAtOnce(t *testing.T) {
	problems := Decode("f.yaml", []byte("wait: 5\nif: !x\ncuont: 1\nkeep: both"), new(sample))
	require.Len(t, problems, 4)
	for i, p := range problems {
		assert.Equal(t, i+1, p.Line)
	}
}

func TestRefusals(t *testing.T) {
	bomb := "x-0: &a0 [a, a, a, a, a, a, a, a, a]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("x-%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	for message, text := range map[string]string{
		"the file is empty; it needs version, name, steps": "# nothing yet\n",
		"larger than the limit of 1 MiB":                   strings.Repeat("#", MaxBytes+1),
		"more than 100,000 values":                         bomb,
		"more than 8 MiB of text":                          "x-a: &a " + strings.Repeat("a", 1<<19) + "\nx-b: [" + strings.Repeat("*a, ", 20) + "]",
		"nested more than 100 deep":                        strings.Repeat("[", 1<<19),
		"UTF-16 with no byte order mark":                   "a\x00:\x00",
	} {
		problems := Decode("f.yaml", []byte(text), new(schema.Recipe))
		require.Len(t, problems, 1, message)
		assert.Contains(t, problems[0].Message, message)
	}
}

func TestTheListOfMistakesEnds(t *testing.T) {
	var text strings.Builder
	for i := range 2 * maxProblems {
		fmt.Fprintf(&text, "key%d: 1\n", i)
	}
	problems := Decode("f.yaml", []byte(text.String()), new(sample))
	require.Len(t, problems, maxProblems+1)
	assert.Contains(t, problems[maxProblems].Message, "the rest are not listed")
}

func BenchmarkAliasesOfAPaddedValue(b *testing.B) {
	text := []byte("x-a: &a a" + strings.Repeat(" ", 800_000) + "#\nx-b: [" + strings.Repeat("*a,", 40_000) + "]")
	for b.Loop() {
		require.Empty(b, Decode("f.yaml", text, new(sample)))
	}
}
