package ci

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/schema"
)

var formats = map[string]func(io.Writer, *schema.Result) error{
	"sarif":       func(w io.Writer, r *schema.Result) error { return SARIF(w, r, "1.2.3") },
	"rdjson":      RDJSON,
	"github":      Annotations,
	"codequality": CodeQuality,
}

func render(t *testing.T, format string, r *schema.Result) string {
	t.Helper()
	var out bytes.Buffer
	require.NoError(t, formats[format](&out, r))
	return out.String()
}

func sarifOf(t *testing.T, r *schema.Result) sarifRun {
	t.Helper()
	var log sarifLog
	require.NoError(t, json.Unmarshal([]byte(render(t, "sarif", r)), &log))
	return log.Runs[0]
}

func diagnosticsOf(t *testing.T, r *schema.Result) []rdDiagnostic {
	t.Helper()
	var result rdResult
	require.NoError(t, json.Unmarshal([]byte(render(t, "rdjson", r)), &result))
	return result.Diagnostics
}

func passed(findings ...schema.Finding) *schema.Result {
	return &schema.Result{Recipe: "merge", Outcome: schema.Passed, Findings: findings}
}

func TestNoFormatPrintsControlsInAName(t *testing.T) {
	r := passed(schema.Finding{Title: "T", Severity: schema.High, File: "a\u009b2J\u202e.go", Line: 1})
	for format := range formats {
		assert.NotRegexp(t, `[\x{9b}\x{202e}]`, render(t, format, r), format)
	}
}

func TestCodeQuality(t *testing.T) {
	twin := schema.Finding{Title: "Unchecked", Severity: schema.High, Category: "security", File: "a.go", Line: 3, Fingerprint: "same"}
	r := passed(twin, twin, schema.Finding{Title: "No tests", Severity: schema.Low})
	r.Outcome = schema.Incomplete
	var issues []qualityIssue
	require.NoError(t, json.Unmarshal([]byte(render(t, "codequality", r)), &issues))
	var got []string
	fingerprints := map[string]bool{}
	for _, issue := range issues {
		fingerprints[issue.Fingerprint] = true
		got = append(got, fmt.Sprintf("%s %s %s:%d %.9s", issue.Severity, issue.CheckName, issue.Location.Path, issue.Location.Lines.Begin, issue.Description))
	}
	assert.Equal(t, []string{
		"blocker prr/unfinished .:1 The revie", "critical prr/security a.go:3 Unchecked", "critical prr/security a.go:3 Unchecked", "minor prr/general .:1 No tests.",
	}, got)
	assert.Len(t, fingerprints, len(issues), "GitLab shows only one issue for each")
	assert.JSONEq(t, "[]", render(t, "codequality", passed()))
}

func TestPlaces(t *testing.T) {
	for _, c := range []struct {
		finding          schema.Finding
		uri              string
		region           sarifRegion
		lines            [2]int
		properties, says string
	}{
		{schema.Finding{File: "a.go", Line: 3, EndLine: 5}, "a.go", sarifRegion{3, 5}, [2]int{3, 5}, "file=a.go,line=3,endLine=5,", ""},
		{schema.Finding{File: "c:d/é #1,%?.go", Line: 2}, "c%3Ad/%C3%A9%20%231,%25%3F.go", sarifRegion{2, 2}, [2]int{2, 2}, "file=c%3Ad/é #1%2C%25?.go,line=2,", ""},
		{schema.Finding{File: "a.go", Line: 7, Side: "old"}, "a.go", sarifRegion{1, 1}, [2]int{}, "file=a.go,", "line 7 of a.go before the change"},
		{schema.Finding{File: "a.go", Line: 1, Side: "old"}, "a.go", sarifRegion{}, [2]int{}, "file=a.go,", "line 1 of a.go before the change"},
		{schema.Finding{File: "a.go"}, "a.go", sarifRegion{1, 1}, [2]int{}, "file=a.go,", "as a whole"},
		{schema.Finding{File: "../x", Line: 4}, ".", sarifRegion{1, 1}, [2]int{}, "", "../x, which was not found"},
		{schema.Finding{}, ".", sarifRegion{1, 1}, [2]int{}, "", "no one file"},
	} {
		r := passed(c.finding)
		result, diagnostic, command := sarifOf(t, r).Results[0], diagnosticsOf(t, r)[0], render(t, "github", r)
		assert.Equal(t, c.uri, result.Locations[0].Physical.Artifact.URI)
		assert.Equal(t, c.region, result.Locations[0].Physical.Region)
		assert.Equal(t, c.lines, [2]int{diagnostic.Location.Range.Start.Line, diagnostic.Location.Range.End.Line})
		assert.Contains(t, command, "::notice "+c.properties+"title=")
		for _, message := range []string{result.Message.Text, diagnostic.Message, command} {
			assert.Contains(t, message, c.says)
		}
	}
}

func TestMessages(t *testing.T) {
	const rule = "@typescript-eslint/no-unnecessary-type-assertion"
	for says, f := range map[string]schema.Finding{
		"a\n```\n\nFix: b":       {Detail: "```\na", Fix: "b"},
		"```go\na<b\n```":        {Fix: "```go\na<b\n```"},
		"line 12":                {Line: 12},
		"quotes was not found":   {Grounding: schema.QuoteMissing},
		"reported at b.go:9":     {File: "a.go", Duplicates: []schema.Wording{{File: "b.go", Line: 9}}},
		"line 4 of /x, which is": {File: "/x", Line: 4, Grounding: schema.Located},
	} {
		assert.Contains(t, diagnosticsOf(t, passed(f))[0].Message, says)
	}
	linted := sarifOf(t, passed(schema.Finding{Tool: "lint", Category: rule}))
	assert.Contains(t, linted.Results[0].RuleID, "assertion")
	assert.Contains(t, linted.Results[0].Message.Text, rule)
	assert.NotContains(t, linted.Tool.Driver.Rules[0].FullDescription.Text, "model")
}

func TestDifferentNoticesHaveDifferentFingerprints(t *testing.T) {
	var issues [2][]qualityIssue
	for i, reason := range []string{"a", "b"} {
		require.NoError(t, json.Unmarshal([]byte(render(t, "codequality", &schema.Result{Reason: reason})), &issues[i]))
	}
	assert.NotEqual(t, issues[0][0].Fingerprint, issues[1][0].Fingerprint)
}

func TestStateOfTheRun(t *testing.T) {
	for says, r := range map[string]*schema.Result{
		"did not finish (incomplete), so a lack of findings means nothing. no quorum": {Outcome: schema.Incomplete, Reason: "no quorum"},
		"did not finish (paused)":      {Outcome: schema.Paused},
		"did not finish (interrupted)": {Outcome: schema.Interrupted},
		"degraded. The role bugs (codex) was lost in step opening: timed out.": {
			Outcome: schema.Passed, Degraded: true, Losses: []schema.Loss{{Step: "opening", Role: "bugs", Provider: "codex", Message: "timed out"}}},
		"no model was called":                 {Outcome: schema.Passed, Scripted: true},
		"Nothing was reviewed":                {Outcome: schema.Passed, Subject: schema.SubjectInfo{Kind: schema.SubjectDiff}},
		"1 file went unreviewed: a (big)":     {Outcome: schema.Passed, Coverage: schema.Coverage{Skipped: []schema.Skip{{Path: "a", Reason: "big", Gap: true}}}},
		"No reviewer read 1 file: b (binary)": {Outcome: schema.Passed, Coverage: schema.Coverage{Skipped: []schema.Skip{{Path: "b", Reason: "binary"}}}},
		"The gate failed: Fix it":             {Outcome: schema.Failed, Gate: []schema.Verdict{{Level: "fail"}, {Level: "fail", Triggered: true, Message: "Fix it"}}},
		"The gate warns: big > 1":             {Outcome: schema.Passed, Gate: []schema.Verdict{{Level: "warn", Triggered: true, Condition: "big > 1"}}},
		"unchecked":                           {Outcome: schema.Passed, Reason: "unchecked"},
		"Nothing was reviewed: no model":      {Outcome: schema.Passed, Subject: schema.SubjectInfo{Kind: schema.SubjectText}},
		"`p/__init__.py`":                     {Outcome: schema.Passed, Coverage: schema.Coverage{Skipped: []schema.Skip{{Path: "p/__init__.py"}}}},
		"stopped here":                        {Outcome: schema.Failed, Reason: "stopped here"},
	} {
		invocation, diagnostics := sarifOf(t, r).Invocations[0], diagnosticsOf(t, r)
		assert.Equal(t, r.Outcome.Finished(), invocation.Successful, says)
		assert.Equal(t, !r.Outcome.Finished(), invocation.Notifications[0].Level == levelError, says)
		assert.Contains(t, invocation.Notifications[0].Message.Text, says)
		require.Len(t, diagnostics, 1, says)
		assert.Contains(t, diagnostics[0].Message, says)
		assert.Equal(t, r.Outcome != schema.Passed, diagnostics[0].Severity == "ERROR", says)
		assert.Contains(t, render(t, "github", r), says)
	}
}

func TestCleanRunWithDroppedFindings(t *testing.T) {
	r := passed()
	r.Dropped = []schema.Finding{{Title: "Dismissed", File: "a.go", Line: 1}}
	assert.Contains(t, render(t, "sarif", r), `"results": []`)
	assert.Contains(t, render(t, "rdjson", r), `"diagnostics": []`)
	assert.Empty(t, render(t, "github", r))
}

func TestAnnotationsPutNoticesFirst(t *testing.T) {
	r := passed(schema.Finding{Number: 1, Title: "100% wrong", Severity: schema.Critical, Status: schema.Single, Category: "Data loss", File: "a.go", Line: 3, Fix: "Stop."})
	r.Degraded = true
	assert.Equal(t, "::warning title=prr%3A degraded::The review is degraded.\n"+
		"::error file=a.go,line=3,title=prr%3A data-loss (critical)::100%25 wrong%0A%0AFix: Stop.%0A%0AFinding 1: critical severity, single.\n", render(t, "github", r))
}

func TestAlertOutlivesRewordingAndSeverity(t *testing.T) {
	f := schema.Finding{Title: "One", Severity: schema.High, Category: "security", File: "a.go", Line: 3, Fingerprint: "abc"}
	later := f
	later.Title, later.Severity, later.Line = "Two", schema.Medium, 30
	first, second := sarifOf(t, passed(f)).Results[0], sarifOf(t, passed(schema.Finding{Fingerprint: "x"}, later))
	assert.Equal(t, first.Fingerprints, second.Results[1].Fingerprints)
	assert.Equal(t, first.RuleID, second.Tool.Driver.Rules[second.Results[1].RuleIndex].ID)
	assert.Equal(t, []level{levelError, levelWarning}, []level{first.Level, second.Results[1].Level})

	twins := sarifOf(t, passed(f, later)).Results
	assert.NotEqual(t, twins[0].Fingerprints, twins[1].Fingerprints)
}

func TestResultLimit(t *testing.T) {
	run := sarifOf(t, passed(make([]schema.Finding, maxResults+1)...))
	assert.Len(t, run.Results, maxResults)
	assert.Contains(t, run.Invocations[0].Notifications[0].Message.Text, fmt.Sprintf("of %d findings", maxResults+1))
}

func TestModelTextStaysText(t *testing.T) {
	const text = "\x1b[31m @octo <img src=x> ![a](b) `[c](1)` {0} fixes #1\r\n::add-mask::x\n##[group]y %0A"
	r := passed(schema.Finding{Title: text, Detail: text + strings.Repeat("x", 9000), Fix: text, Category: text, File: "::a\n.go", Line: 1})
	r.Outcome, r.Reason = schema.Incomplete, text
	run, diagnostics := sarifOf(t, r), diagnosticsOf(t, r)
	for _, message := range []string{run.Results[0].Message.Text, run.Invocations[0].Notifications[0].Message.Text, diagnostics[0].Message, diagnostics[1].Message} {
		assert.NotRegexp(t, `\x1b|@octo|[^\\]<img|\[a\]\(b|#1|(?m)^::|##\[`, message)
		assert.Less(t, len(message), 4096)
	}
	assert.NotRegexp(t, `\]\(|[^{]\{0`, run.Results[0].Message.Text)
	assert.Regexp(t, `^prr/[a-z0-9-]+$`, run.Results[0].RuleID)
	assert.NotRegexp(t, `\x1b|\n|^::|##\[`, diagnostics[1].OriginalOutput)

	commands := render(t, "github", r)
	assert.Equal(t, 2, strings.Count(commands, "\n"))
	assert.NotRegexp(t, `\x1b|\r|%0A::|##\[`, commands)
	assert.Contains(t, commands, "%250A")
}

func TestProblems(t *testing.T) {
	var out bytes.Buffer
	require.NoError(t, Problems(&out, schema.Problems{
		{Pos: schema.Pos{File: "a,b.yaml", Line: 4, Column: 7}, Length: 6, Message: "no such\nstep"},
		{Pos: schema.Pos{File: "c.yaml"}, Warning: true, Message: "unused"},
	}))
	assert.Equal(t, "::error file=a%2Cb.yaml,line=4,col=7,endColumn=12,title=prr lint::no such%0Astep\n::warning file=c.yaml,title=prr lint::unused\n", out.String())
}
