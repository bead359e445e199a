package recipes_test

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/testkit/runtest"
	"example.com/prr/providers"
	"example.com/prr/recipes"
	"example.com/prr/runner"
	"example.com/prr/schema"
	"example.com/prr/steps"
)

// newFiles is a subject of files whose lines have 37 bytes each, as a diff that adds them or whole.
func newFiles(kind schema.SubjectKind, count, lines int) schema.Subject {
	s := schema.Subject{Kind: kind, Title: "change"}
	for i := range count {
		text, mark := "", ""
		if kind == schema.SubjectDiff {
			text, mark = fmt.Sprintf("@@ -0,0 +1,%d @@\n", lines), "+"
		}
		for line := range lines {
			text += fmt.Sprintf("%stotal = total + file%d_value_%04d + 1\n", mark, i, line+1)
		}
		s.Files = append(s.Files, schema.File{Path: fmt.Sprintf("f%d.py", i), Text: text})
	}
	return s
}

var shownFile = regexp.MustCompile(`=== (f\d+\.py)`)

// finder is a scripted reader that finds so many bugs in the first file of each prompt, each on a line of its own.
func finder(each int) *runtest.Model {
	return &runtest.Model{Answer: func(_ context.Context, r providers.Request) (string, error) {
		if r.Form != "findings" {
			return "", nil
		}
		findings, known := []map[string]string{}, strings.Count(r.Prompt, "A scripted bug")
		for i := range each {
			findings = append(findings, map[string]string{
				"title": fmt.Sprint("A scripted bug ", known+i), "severity": "medium", "detail": strings.Repeat("It fails. ", 40),
				"file": shownFile.FindStringSubmatch(r.Prompt)[1], "line": strconv.Itoa(1 + 7*(known+i)),
			})
		}
		return runtest.JSON(map[string]any{"findings": findings}), nil
	}}
}

func review(t *testing.T, name string, s schema.Subject, m *runtest.Model) (result *schema.Result, promptBytes int) {
	t.Helper()
	recipe, err := recipes.Load(name)
	require.NoError(t, err)
	plan, err := runner.Check(recipe, steps.All())
	require.NoError(t, err)
	result, err = plan.Run(t.Context(), runner.Options{Dir: t.TempDir(), Subject: s, Providers: m.Specs()})
	require.NoError(t, err)
	require.Equal(t, schema.Passed, result.Outcome, result.Reason)
	return result, len(strings.Join(m.Prompts(""), ""))
}

func TestHuntCostsWhatTheChangeIsWorth(t *testing.T) {
	for _, c := range []struct{ files, lines, each, calls, findings int }{
		{1, 140, 0, 2, 0},
		{1, 140, 5, 3, 10},
		{5, 220, 0, 4, 0},
		{5, 220, 2, 5, 8},
		{5, 220, 6, 7, 36},
	} {
		for _, kind := range []schema.SubjectKind{schema.SubjectDiff, schema.SubjectFiles} {
			m := finder(c.each)
			result, sent := review(t, "hunt", newFiles(kind, c.files, c.lines), m)
			assert.Len(t, result.Calls, c.calls, c)
			assert.Len(t, result.Findings, c.findings, c)
			assert.Len(t, result.Coverage.Reviewed, c.files, c)
			if c.files > 1 {
				assert.Less(t, sent, 7*37*c.files*c.lines, "fewer bytes than seven copies of the subject")
				assert.NotContains(t, strings.Join(m.Prompts("ruling"), ""), "file1_value", "the judge sees only what is cited")
			}
			t.Log(kind, c, sent)
		}
	}
}
