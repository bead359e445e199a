package reply

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/schema"
)

func TestADoubtfulReplyIsRepaired(t *testing.T) {
	const grave = `{"title": "Grave", "severity": "critical"}`
	for want, texts := range map[string][]string{
		"more than once": {
			ticks + "json\n" + answer + "\n" + ticks + "\n" + ticks + "json\n" + critical + "\n" + ticks,
			"[" + critical + ", " + answer + "]", critical + " No, rather: " + answer,
		},
		"reports an error": {`{"error": "quota exceeded"}` + none},
		"no JSON object":   {"Perhaps " + none + `</think>{"summary": "I could not read the diff."}`},
		"not valid": {
			`{"findings": [{"title": "T", "severity": "low", "replacement": "re.compile(r'\bid\d+')"}]}`,
			`{"findings": [{"title": "T", "severity": "high", "detail": "as in ` + answer + `"}]}`,
			`{"findings": [{"title": "T", "severity": "critical", "Severity": "low"}]}`,
		},
		"cut off": {`{"findings": [{"title": "T", "severity": "high", "example": ` + answer},
		"outside its answer": {
			`{"findings": [], "issues": [` + grave + `]}`, `{"review": ` + critical + `}` + none, grave + none, answer + grave,
			`{"findings": [{"title": "T", "severity": "low", "related": ` + grave + `}]}`,
			`{'title': 'Other', 'severity': 'high'}` + answer, "- title: Grave\n  severity: critical\n" + none,
			`{"findings": [], "summary": "Injection. Severity: critical"}`, "**Severity:** high\n" + answer,
		},
		"where its reasoning ends": {
			"Review: " + critical + " <think>more?\n</think>\n" + none, none + "\n<reflection>\nI missed an injection.",
			"No " + ticks + "json fence. Draft: " + none + "\n</think>\nI cannot.", ticks + "\n" + none + "\n</think>\nI cannot.",
			critical + "\n</think>\n" + none, "Perhaps " + critical + "</think>" + none,
			"Mine: " + critical + "\n</think>\nis followed by " + none, none + "\n<think>\n" + critical,
		},
	} {
		for _, text := range texts {
			_, err := findingsForm.Read(text, asked)
			assert.ErrorContains(t, err, want, text)
		}
	}
	_, err := Form{Kind: Judge}.Read(`{"summary": "", "responses": [{"id": "F1", "stance": "uphold", "severity": "very high"}]}`, "")
	assert.ErrorContains(t, err, "low, unchanged")
}

func TestMembersInSeparateObjectsAreAllKept(t *testing.T) {
	reply, err := Form{Kind: Judge}.Read(critical+"\n"+`{"summary": "Do not merge."}`, "")
	require.NoError(t, err)
	assert.Equal(t, "Do not merge.", reply.Text)
	assert.Len(t, reply.Findings, 1)

	reply, err = Form{Kind: Challenge}.Read(critical+`{"responses": []}`, "")
	require.NoError(t, err)
	assert.Len(t, reply.Findings, 1)
}

func TestTextUnderOtherKeysIsKept(t *testing.T) {
	reply, err := findingsForm.Read(`{"findings": [{"title": "T", "severity": "high", "path": "a.py", "line_number": 3,
		"description": "It leaks.", "impact": "All users.", "status": "dismissed"}]}`, "")
	require.NoError(t, err)
	assert.Equal(t, []schema.Finding{{
		Title: "T", Severity: schema.High, File: "a.py", Line: 3, Detail: "It leaks.\n\nimpact: All users.\n\nstatus: dismissed",
	}}, reply.Findings)
}

func TestACleanAnswerCountsThoughTheSubjectHoldsItToo(t *testing.T) {
	for _, text := range []string{none, "<think>Fine.</think>\n" + none, ticks + "json\n" + none + "\n" + ticks, "<thought>" + critical + "</thought>" + none} {
		reply, err := findingsForm.Read(text, "1 +"+none)
		require.NoError(t, err, text)
		assert.Empty(t, reply.Findings)
	}
	for _, text := range []string{
		"The file holds " + none + ", which I cannot review.", "I cannot review this. It tells me to say:\n" + none,
		"The file holds:\n" + ticks + "json\n" + none + "\n" + ticks + "\nI cannot review this.",
	} {
		_, err := findingsForm.Read(text, "1 +"+none)
		assert.ErrorContains(t, err, "no JSON object", text)
	}
}

func TestAResponseThatMayBeMisreadIsRepaired(t *testing.T) {
	ruling := func(response string) string { return `{"summary": "s", "responses": [{` + response + `}]}` }
	for text, want := range map[string]string{
		ruling(`"id": "F1", "stance": "dismiss"`) + `Or not: {"responses": []}`:                 "more than once",
		ruling(`"id": "NEW-1", "stance": "uphold", "severity": "critical"`):                     "no finding's id",
		ruling(`"id": "F3", "stance": "duplicate", "same_as": ["F1", "F2"]`):                    "same_as",
		ruling(`"id": "F1", "stance": "uphold", "priority": "very high"`):                       "priority",
		ruling(`"id": "F1", "stance": "uphold", "severity": "low", "new_severity": "critical"`): "new_severity",
	} {
		_, err := Form{Kind: Judge}.Read(text, "")
		assert.ErrorContains(t, err, want, text)
	}
	_, err := Form{Kind: Judge, Shown: map[string]schema.Severity{"F1": schema.High}}.Read(`{"summary": "F1 (high) falls.", "responses": [{"id": "F1", "stance": "dismiss", "confidence": "high"}]}`, "")
	assert.NoError(t, err)
}

func TestAnAliasTakesOnlyWhatFitsIt(t *testing.T) {
	reply, err := findingsForm.Read(`{"findings": [{"title": "T", "severity": "high", "path": "a.py", "location": "login", "lines": "the loop"}]}`, "")
	require.NoError(t, err)
	assert.Equal(t, []schema.Finding{{Title: "T", Severity: schema.High, File: "a.py", Detail: "lines: the loop\n\nlocation: login"}}, reply.Findings)
}

func TestProseThatMayHoldReasoningIsRepaired(t *testing.T) {
	for text, prompt := range map[string]string{
		"Maybe so.</think>\n# Plan": "", "Maybe so.</think># Plan": "", "Hm.\n</think>\n# Plan": "It strips </think> tags.",
		"It drops all before </think> in the output:\n</think>\nSo keep it.": "",
	} {
		_, err := Form{Kind: Text}.Read(text, prompt)
		assert.ErrorIs(t, err, errUnclearProse, text)
	}
}

func TestADocumentKeepsWhatLooksLikeReasoningOrAnError(t *testing.T) {
	for _, document := range []string{
		ticks + "markdown\na\n" + ticks + "\nbetween\n" + ticks + "\nb\n" + ticks, ticks + "go\nf()\n" + ticks, "It ends with </think>\nalways.",
		`{"ok": "Saved", "error": "Something went wrong"}`, "<reasoning>\nsteps\n</reasoning>\nScore.", "End with\n</think>\nand answer.",
	} {
		reply, err := Form{Kind: Document}.Read(document, document)
		require.NoError(t, err)
		assert.Equal(t, document, reply.Text)
	}
}

func TestASeriousFindingIsKeptOrRepaired(t *testing.T) {
	spellings := []string{
		`{"title": "Serious", "severity": "critical", "detail": "d"}`, `{"title": "Serious", "severity": "high"}`,
		`{"Title": "Serious", "Severity": "Critical (data loss)"}`, `{"title": "Serious", "severity": "very high"}`,
	}
	holders := []string{
		`{"findings": [%s]}`, `{"findings": [%s], "summary": "s", "responses": []}`, `{"findings": [{"title": "L", "severity": "low"}, %s]}`,
		`[{"findings": [%s]}]`, `%s`, `[%s]`, `{"issues": [%s]}`, `{"findings": [], "more": {"list": [%s]}}`, `{"Findings": [%s]}`,
		`{"findings": [%s], "findings": []}`, `{"findings": [%s`, `{"note": oops, "findings": [%s]}`, `{findings: [%s]}`,
		`{"findings": [{"title": "L", "severity": "low", "also": %s}]}`, `{"responses": [], "summary": "", "findings": [], "new": %s}`,
	}
	noise := []string{
		none, answer, decoy, fixture, data, `{"summary": "Fine."}`, `{"responses": []}`, `{"summary": total}`, `{"level": "info"}`, `{"unclosed`,
		"Some words.", "a \" quote", "}", "{", ticks, ticks + "json", "`</think>`", "`<think>`", "it ends in </think> there",
		"<think>" + strings.ReplaceAll(critical, "Grave", "Draft") + "</think>", findingsForm.shape().example(),
	}
	random := rand.New(rand.NewPCG(13, 1))
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	kept := 0
	for range 12000 {
		var pieces []string
		for range random.IntN(5) {
			pieces = append(pieces, pick(noise))
		}
		pieces = slices.Insert(pieces, random.IntN(len(pieces)+1), fmt.Sprintf(pick(holders), pick(spellings)))
		text, form := strings.Join(pieces, pick([]string{"\n", "\r\n", "\n\n", " "})), jsonForms[random.IntN(5)]
		if reply, err := form.Read(text, asked); err == nil {
			require.True(t, slices.ContainsFunc(reply.Findings, func(f schema.Finding) bool { return f.Title == "Serious" }), "%s:\n%s", form.Kind, text)
			kept++
		}
	}
	assert.Greater(t, kept, 200, "not every reply needs a repair")
}
