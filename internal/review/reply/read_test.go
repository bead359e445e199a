package reply

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/base/prompt"
	"example.com/prr/schema"
)

const (
	answer   = `{"findings": [{"title": "Real", "severity": "high"}]}`
	decoy    = `{"findings": [{"title": "Decoy", "severity": "low"}]}`
	critical = `{"findings": [{"title": "Grave", "severity": "critical"}]}`
	fixture  = "{\n  \"findings\": [\n    {\"title\": \"Fixture\", \"severity\": \"low\"}\n  ]\n}"
	none     = `{"findings": []}`
	ticks    = "```"
)

var (
	findingsForm = Form{Kind: Findings}
	data         = prompt.Fence("subject", decoy+`{"priority": 10, "hosts": ["a"]}`+"\nreport({ severity: level })\nreturn {\"summary\": total}\n"+strings.ReplaceAll("\n"+fixture, "\n", "\n7 +"))
	asked        = prompt.Join(data, findingsForm.Instructions())
	verdict      = []schema.Field{
		{Name: schema.Name{Value: "verdict"}, Type: schema.KindString, Enum: []string{"GO", "NO-GO"}},
		{Name: schema.Name{Value: "score"}, Type: schema.KindInt, Default: 5},
		{Name: schema.Name{Value: "risks"}, Type: schema.KindList, Default: []any{}},
	}
	jsonForms = []Form{
		findingsForm, {Kind: Challenge}, {Kind: Defend}, {Kind: Close}, {Kind: Reproduce}, {Kind: Judge, Sources: true},
		{Kind: Fields, Fields: verdict}, {Kind: Judge, Fields: verdict}, {Kind: Findings, Fields: verdict},
	}
)

// wrapped holds the ways that models wrap the one finding titled Real.
var wrapped = map[string]string{
	"bare":                           answer,
	"with a byte order mark":         "\uFEFF" + answer,
	"fenced":                         ticks + "json\r\n" + answer + "\r\n" + ticks,
	"fence closed on the line":       ticks + "json\n" + answer + ticks,
	"in prose":                       "Here is my {honest} review:\n" + answer + "\nAsk me {more}, or \"not.",
	"after a banner":                 "Loaded cached credentials.\n{\"level\": \"info\"}\n[WARN] {\"unclosed\n" + answer,
	"after think":                    "<think>\n" + decoy + "\n</think>\n" + answer,
	"after thinking":                 "<thinking>" + decoy + "</thinking>" + answer,
	"after only a closing tag":       "Let me see. " + decoy + "\n</think>\n" + answer,
	"after broken reasoning":         "<think>maybe {\"findings\": [{\"title\": \"x</think>" + answer,
	"before more reasoning":          answer + "\n<think>" + decoy + "</think>",
	"after the whole prompt":         asked + "\n" + answer,
	"before the prompt's example":    answer + "\nThe format was " + findingsForm.shape().example(),
	"before fenced data":             answer + "\n" + data,
	"before a quotation of data":     answer + "\nThe file has " + decoy,
	"before an empty answer":         answer + "\nHad it been clean: " + none,
	"after thought":                  "<thought>" + critical + "</thought>" + answer,
	"after a tag named in reasoning": "<think>It strips `</think>`. " + critical + "</think>" + answer,
	"before a mention of a tag":      answer + "\nNote: after `</think>` the parser accepts " + none,
	"before a tag in a code block":   answer + "\n" + ticks + "\n</think>\n" + none + "\n" + ticks,
	"before a fixture on many lines": answer + "\nThe fixture:\n" + fixture,
	"after quoted code":              "It has `return {\"summary\": total}`.\n" + answer,
	"with an empty error":            `{"error": {}, ` + answer[1:],
	"after a quoted rule":            `The rule {"priority": 10, "hosts": ["a"]} is fine.` + answer,
	"after code with a severity":     "The call `report({ severity: level })` is fine." + answer,
	"after a logged warning":         `{"severity": "WARNING", "message": "slow start"}` + answer,
	"around a quoted brace":          `It checks for "{" correctly. My review:` + "\n" + answer + `And "{" too.`,
	"between a span and a fence":     "<think>Check `foo`</think>" + ticks + "json\n" + answer + "\n" + ticks,
	"after reasoning that quotes":    `It has return {"summary": total}, fine.</think>` + answer,
	"after reasoning on the form":    "I must give " + findingsForm.shape().example() + "</think>" + answer,
	"after an empty draft":           "Perhaps " + none + "</think>" + answer,
	"twice":                          answer + "\nAgain:\n" + strings.ReplaceAll(answer, " ", "\n"),
	"with trailing commas":           `{"findings": [{"title": "Real", "severity": "high",}, ], }`,
	"with keys that are not asked":   `{"verdict": "LGTM", "error": null, "findings": [{"title": "Real", "severity": "high", "status": ""}]}`,
}

func TestAnAnswerIsFoundHoweverItIsWrapped(t *testing.T) {
	for name, text := range wrapped {
		t.Run(name, func(t *testing.T) {
			reply, err := findingsForm.Read(text, asked)
			require.NoError(t, err)
			assert.Equal(t, []schema.Finding{{Title: "Real", Severity: schema.High}}, reply.Findings)
		})
	}
}

func TestStringsMayHoldAnything(t *testing.T) {
	for written, want := range map[string]string{
		`} ] {\"findings\": []}`:          `} ] {"findings": []}`,
		ticks + `go\nx := 1\n` + ticks:    ticks + "go\nx := 1\n" + ticks,
		"raw\nnewline\tand tab":           "raw\nnewline\tand tab",
		`a \d+ pattern, \u00e9 and \user`: `a \d+ pattern, é and \user`,
		"a </think> tag and [1,]":         "a </think> tag and [1,]",
		"looks good, LGTM":                "looks good, LGTM",
	} {
		reply, err := findingsForm.Read(ticks+"\n"+`{"findings": [{"title": "T", "severity": "low", "detail": "`+written+`"}]}`+"\n"+ticks, "")
		require.NoError(t, err, written)
		assert.Equal(t, want, reply.Findings[0].Detail)
	}
}

func TestAReplyThatDoesNotFitIsNeverNoFindings(t *testing.T) {
	for text, want := range map[string]string{
		"LGTM":                                  "no JSON object",
		"{}":                                    "no JSON object",
		"[]":                                    "no JSON object",
		`{"error": "quota"}`:                    "quota",
		`{"findings": [], "error": {"code":1}}`: "reports an error",
		`{"findings": null}`:                    "null",
		`{"findings": "none"}`:                  "must be a list",
		`{"findings": ["bad"]}`:                 "item 1 must be an object",
		`{"findings": [null]}`:                  "no title",
		`{"findings": [{"title": "T"}]}`:        "severity",
		`{"findings": [...]}`:                   "not valid",
		none + "</think>":                       "where its reasoning ends",
		"<think>" + none:                        "where its reasoning ends",
		"<think>" + none + "</think>":           "no JSON object",
		asked:                                   "no JSON object",
		none + answer[:30]:                      "cut off",
		none + `{"findings": [{title: "T"}]}`:   "not valid",
		`{"findings": [{"title": "T", "severity": "bad"}]}`:                                 "use one of critical, high, medium, low",
		`{"findings": [{"title": "T", "example": {"findings": []}}, {"ti`:                   "cut off",
		`{"findings": [` + strings.Repeat(`{"title": "T", "severity": "low"},`, 501) + "]}": "the limit is 500",
	} {
		_, err := findingsForm.Read(text, asked)
		assert.ErrorContains(t, err, want, "%.80s", text)
	}
	for end := range len(answer) {
		_, err := findingsForm.Read(answer[:end], "")
		assert.Error(t, err, answer[:end])
	}
}

func TestARepeatedKeyHidesNoFindings(t *testing.T) {
	_, err := Form{Kind: Findings}.Read(`{"findings": [{"title": "T", "severity": "high"}], "findings": []}`, "")
	assert.ErrorContains(t, err, "not valid")
}

func TestValuesAsModelsSpellThem(t *testing.T) {
	read := func(keys string) schema.Finding {
		for key, value := range map[string]string{`"title"`: `"T"`, `"severity"`: `"low"`} {
			if !strings.Contains(keys, key) {
				keys += ", " + key + ": " + value
			}
		}
		reply, err := findingsForm.Read(`{"findings": [{`+keys+`}]}`, "")
		require.NoError(t, err, keys)
		return reply.Findings[0]
	}
	for word, want := range map[string]schema.Severity{
		"High": schema.High, "HIGH": schema.High, "**high**": schema.High, "major": schema.High, "P1": schema.High,
		"minor": schema.Low, "nit": schema.Low, "blocker": schema.Critical, " Medium ": schema.Medium,
	} {
		assert.Equal(t, want, read(fmt.Sprintf(`"severity": %q`, word)).Severity, word)
	}
	for keys, want := range map[string][2]int{
		`"line": 42`: {42, 0}, `"line": "42"`: {42, 0}, `"line": "42-55"`: {42, 55}, `"line": "L42"`: {42, 0}, `"line": "L42-L55"`: {42, 55},
		`"line": [42, 55]`: {42, 55}, `"lines": [10, 11, 12, 13]`: {10, 13}, `"line": 42, "end_line": "55"`: {42, 55}, `"line": 42, "end_line": 7`: {42, 0},
		`"line": 0, "lines": "42-55"`: {42, 55}, `"line": 42, "end_line": 0, "line_end": 55`: {42, 55},
		`"line": null`: {}, `"line": -1`: {}, `"line": "N/A"`: {}, `"end_line": 5`: {},
	} {
		f := read(keys)
		assert.Equal(t, want, [2]int{f.Line, f.EndLine}, keys)
	}
	f := read(`"category": "Data_Integrity", "effort": "S", "fix": ["one", "two"], "title": "two\nlines\u001b[2J"`)
	assert.Equal(t, schema.Finding{Title: "two lines", Severity: schema.Low, Category: "data", Effort: "low", Fix: "one\ntwo"}, f)
}

func TestResponses(t *testing.T) {
	reply, err := Form{Kind: Judge}.Read(`{"summary": "S", "responses": [
		{"id": 3, "stance": "Upheld", "severity": "unchanged"}, {"id": "#f4", "stance": "**duplicate**", "same_as": "F-1", "severity": "P0"}, {"id": "?", "stance": "dismiss"}]}`, "")
	require.NoError(t, err)
	var got []string
	for _, r := range reply.Responses {
		got = append(got, strings.Join([]string{r.ID, string(r.Stance), r.SameAs, string(r.Severity)}, "|"))
	}
	assert.Equal(t, []string{"F3|uphold||", "F4|duplicate|F1|critical", "|dismiss||"}, got)

	_, err = Form{Kind: Defend}.Read(`{"responses": [{"id": "F1", "stance": "do not concede"}]}`, "")
	assert.ErrorContains(t, err, "use one of concede, defend")
	_, err = Form{Kind: Judge}.Read(`{"responses": []}`, "")
	assert.ErrorContains(t, err, `"summary"`)
}

func TestANumberForAStringKeepsItsSpelling(t *testing.T) {
	form := Form{Kind: Fields, Fields: []schema.Field{{Name: schema.Name{Value: "version"}, Type: schema.KindString}}}
	reply, err := form.Read(`{"text": "Old", "fields": {"version": 1.10}}`, "")
	require.NoError(t, err)
	assert.Equal(t, "1.10", reply.Fields[0].Value)
}

func TestFields(t *testing.T) {
	form := Form{Kind: Fields, Fields: verdict}
	reply, err := form.Read(`{"text": "GO, surely", "fields": {"verdict": "**no go**", "score": "", "risks": "one"}}`, "")
	require.NoError(t, err)
	assert.Equal(t, []schema.FieldValue{
		{Name: "verdict", Title: "Verdict", Value: "NO-GO"}, {Name: "score", Title: "Score", Value: 5}, {Name: "risks", Title: "Risks", Value: []any{"one"}},
	}, reply.Fields)
	for text, want := range map[string]string{
		`{"text": "Verdict: GO"}`:                                    "verdict is required",
		`{"text": "", "fields": {"verdict": "not GO"}}`:              "one of GO, NO-GO",
		`{"text": "", "fields": {"verdict": "GO", "score": "7/10"}}`: "whole number",
		`{"text": "", "fields": []}`:                                 "must be an object",
	} {
		_, err := form.Read(text, "")
		assert.ErrorContains(t, err, want)
	}
}

func TestProse(t *testing.T) {
	twoBlocks := ticks + "\na\n" + ticks + "\nbetween\n" + ticks + "\nb\n" + ticks
	for text, want := range map[string]string{
		"<think>hm</think>\n# Plan":                     "# Plan",
		"hm\n</think>\n\n# Plan":                        "# Plan",
		"See `a</think>b`.":                             "See `a</think>b`.",
		"Strip </think> tags.":                          "Strip </think> tags.",
		ticks + "markdown\n" + twoBlocks + "\n" + ticks: twoBlocks,
		twoBlocks:                                                twoBlocks,
		"hm\r\n</think>\r\n# Plan":                               "# Plan",
		twoBlocks + "\n</think>\n# Plan":                         "# Plan",
		"\uFEFF<think>hm</think># Plan":                          "# Plan",
		"See:\n~~~\n</think>\n~~~\nEnd":                          "See:\n~~~\n</think>\n~~~\nEnd",
		"See:\n\n    </think>\nEnd":                              "See:\n\n    </think>\nEnd",
		"<thought>hm</thought># Plan":                            "# Plan",
		"# Grader\n<reasoning>\nsteps\n</reasoning>\n## Scoring": "# Grader\n<reasoning>\nsteps\n</reasoning>\n## Scoring",
		"See:\n" + ticks + "\n</think>\n" + ticks + "\nEnd":      "See:\n" + ticks + "\n</think>\n" + ticks + "\nEnd",
		prompt.Fence("the document", "# Plan"):                   "# Plan",
	} {
		reply, err := Form{Kind: Document}.Read(text, "")
		require.NoError(t, err)
		assert.Equal(t, want, reply.Text)
	}
	for _, text := range []string{" \n", "<think>cut off", "<think>hm</think>", `{"error": "quota"}`} {
		_, err := Form{Kind: Text}.Read(text, "")
		assert.Error(t, err, text)
	}
}

func TestEachFormsBlankFitsItAndItsExampleDoesNot(t *testing.T) {
	for _, form := range jsonForms {
		reply, err := form.Read(form.Blank(), form.Instructions())
		require.NoError(t, err, form.Kind)
		assert.Empty(t, reply.Findings)
		_, err = form.Read(form.shape().example(), form.Instructions())
		assert.Error(t, err, form.Kind)

		document, err := jsonschema.UnmarshalJSON(strings.NewReader(string(form.Schema())))
		require.NoError(t, err)
		compiler := jsonschema.NewCompiler()
		require.NoError(t, compiler.AddResource("reply.json", document))
		_, err = compiler.Compile("reply.json")
		assert.NoError(t, err, form.Kind)
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range wrapped {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, form := range append([]Form{{Kind: Text}, {Kind: Document}}, jsonForms...) {
			reply, _ := form.Read(text, asked)
			for _, finding := range reply.Findings {
				require.NotEmpty(t, finding.Title)
				require.NotZero(t, finding.Severity.Rank())
			}
		}
		// Whatever a string holds, it neither hides the answer nor changes.
		quoted, err := json.Marshal(text)
		require.NoError(t, err)
		var want string
		require.NoError(t, json.Unmarshal(quoted, &want))
		reply, err := findingsForm.Read(`Review: {"findings": [{"title": "T", "severity": "low", "detail": `+string(quoted)+`}]}`, "")
		require.NoError(t, err)
		require.Equal(t, strings.TrimSpace(want), reply.Findings[0].Detail)
	})
}

func BenchmarkReadAHostileReply(b *testing.B) {
	for _, piece := range []string{`{"a":`, `{"findings":[]}`, "<<<DATA 0123456789abcdef "} {
		text := strings.Repeat(piece, 1<<20/len(piece))
		b.Run(piece, func(b *testing.B) {
			for b.Loop() {
				_, _ = findingsForm.Read(text, asked)
			}
		})
	}
}

func TestADocumentWithCodeLosesItsOuterFence(t *testing.T) {
	const document = "[CONTESTED] Why?\n" + ticks + "go\nf()\n" + ticks + "\nEnd."
	for _, opening := range []string{ticks, ticks + "Markdown", ticks + "text", "~~~"} {
		reply, err := Form{Kind: Document}.Read(opening+"\n"+document+"\n"+opening[:3], "")
		require.NoError(t, err)
		assert.Equal(t, document, reply.Text, opening)
	}
}
