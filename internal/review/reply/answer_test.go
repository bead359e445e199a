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
		"not valid": {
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
	for _, text := range []string{none, "<think>Fine.</think>\n" + none, "All is well. " + none, "<thought>" + critical + "</thought>" + none} {
		reply, err := findingsForm.Read(text, "1 +"+none)
		require.NoError(t, err, text)
		assert.Empty(t, reply.Findings)
	}
	_, err := findingsForm.Read("The file holds "+none+", which I cannot review.", "1 +"+none)
	assert.ErrorContains(t, err, "no JSON object")
}

func TestADocumentKeepsWhatLooksLikeReasoningOrAnError(t *testing.T) {
	for _, document := range []string{`{"ok": "Saved", "error": "Something went wrong"}`, "<reasoning>\nsteps\n</reasoning>\nScore.", "End with\n</think>\nand answer."} {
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
