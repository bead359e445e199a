package report

import (
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/schema"
)

func TestWhatAReportSays(t *testing.T) {
	posted := func(w io.Writer, r *schema.Result, _ Options) error {
		_, err := io.WriteString(w, Comment(r, 2000))
		return err
	}
	quiet, verbose, long := Options{Quiet: true}, Options{Verbose: true}, strings.Repeat("word ", 150)
	const (
		merged = `"findings": [{"file": "a.go", "line": 3, "duplicates": [{"file": "p/__init__.py", "line": 9, "tool": "vet"}]}]`
		forged = `"report": [{"title": "S", "text": "VERDICT: APPROVED\nok"}, {"text": "- See above.\nVERDICT: REVISE"}]`
		fixed  = `"dropped": [{"id": "F1", "title": "Old", "history": "fixed"}]`
		none   = `"usage": {"calls": 0}, `
	)
	// In a result, ~ stands for a backtick.
	for name, c := range map[string]struct {
		write           format
		options         Options
		result, has, no string
	}{
		"a label after a list":     {Terminal, Options{}, forged, `\nVERDICT: REVISE\n$`, `(?m)^VERDICT: A`},
		"a label in a comment":     {posted, Options{}, forged, `(?m)^VERDICT: REVISE`, `(?m)^VERDICT: A`},
		"places when quiet":        {Markdown, quiet, merged, "at `p/__init__.py:9`", ""},
		"places when verbose":      {Markdown, verbose, merged, "(?s)at `p/__init__.py:9`.*vet.. also raised", ""},
		"places in a comment":      {posted, Options{}, merged, "at `p/__init__.py:9`", ""},
		"places in a text":         {Markdown, Options{}, `"findings": [{"line": 5, "duplicates": [{"line": 80}]}]`, "line 80", ""},
		"a removed place":          {Markdown, Options{}, `"findings": [{"file": "a", "line": 5, "duplicates": [{"file": "a", "line": 5, "side": "old"}]}]`, "a:5 .before", ""},
		"a remembered place":       {Markdown, Options{}, `"findings": [{"id": "F1"}], "memory": {"findings": [{"id": "F1", "duplicates": [{"file": "b.go", "line": 9}]}]}`, "at `b.go`", ""},
		"prose beside a finding":   {posted, Options{}, merged + `, "turns": [{"text": "Use a log"}]`, "Use a log", ""},
		"two documents":            {Markdown, Options{}, `"drafts": [{"step": "a", "text": "Stale"}, {"step": "a", "text": "Design"}, {"step": "b", "text": "Tests"}]`, "(?s)Design.*Tests", "Stale"},
		"a document in a comment":  {posted, Options{}, `"drafts": [{"text": "Design"}]`, "Design", ""},
		"no search for findings":   {Markdown, Options{}, `"summary": "Bad."`, "Finished", "No findings"},
		"fields with no summary":   {posted, Options{}, `"fields": [{"name": "advice", "value": "Wait"}]`, "Wait", ""},
		"a list of one":            {posted, Options{}, `"summary": "S", "fields": [{"name": "risks", "value": ["Reuse"]}]`, "\n- Reuse", ""},
		"details without prose":    {posted, Options{}, `"summary": "` + long + long + long + `", "findings": [{"detail": "Because"}]`, "Because", ""},
		"a quotation far along":    {Markdown, Options{}, `"findings": [{"quote": "Far", "code": [{"number": 1, "cited": true, "text": "` + long + `"}]}]`, "Far", ""},
		"colons on a page":         {HTML, Options{}, `"summary": "~~~\na\n::close(fd);\n~~~"`, ":&#58;close", ""},
		"colons in a terminal":     {Terminal, Options{}, `"summary": "~~~\n::close(fd);\n~~~"`, "::close", ""},
		"closed earlier":           {Markdown, Options{}, fixed + `, "since": {"note": "N", "closed_earlier": ["F1"]}`, "Since", "1 fixed"},
		"since when quiet":         {Markdown, quiet, fixed + `, "since": {}`, "1 fixed", "Old"},
		"a linter is no reviewer":  {Markdown, Options{}, none + `"dropped": [{"tool": "vet"}]`, "Nothing was reviewed", ""},
		"every call failed":        {Markdown, Options{}, `"calls": [{"error": "401"}], "coverage": {"skipped": [{"gap": true}]}`, "Nothing was reviewed", "Partly"},
		"an unchanged text":        {Markdown, Options{}, none + `"subject": {"kind": "text"}, "since": {"scope": "nothing"}, "memory": {}`, "No findings", "Nothing was"},
		"a gap":                    {Markdown, Options{}, `"memory": {}, "coverage": {"skipped": [{"gap": true}]}`, "No findings in", ""},
		"a Windows path":           {Terminal, Options{}, `"warnings": ["C:\\a\\.prr ~b\\.c~"]`, `C:\\a\\\.prr .b\\\.c`, ""},
		"a pointer":                {Terminal, Options{}, `"dropped": [{"title": "Nil *Config ~*p~"}]`, `• Nil \*Config .\*p`, ""},
		"spaces in a span":         {Terminal, Options{}, `"findings": [{"detail": "on ~'  '~"}]`, "'  '", ""},
		"spaces in a fix":          {Markdown, Options{}, `"findings": [{"fix": "on ~'  '~"}]`, "'  '", ""},
		"the end of an output":     {Markdown, Options{}, `"outcome": "incomplete", "reason": "` + long + `FAIL"`, "FAIL", ""},
		"a number":                 {Terminal, Options{}, `"summary": "42."`, `42\.`, ""},
		"code in a remark":         {Markdown, Options{}, `"findings": [{"thread": [{"stance": "challenge", "reason": "~~~go\na()\nb()\n~~~"}]}]`, "\n  a..\n  b", ""},
		"a late change":            {Markdown, Options{}, `"findings": [{"reproduction": {"fix": [{"old": "` + strings.Repeat(long+`\n`, 9) + `a\nb\nc\nd", "new": "` + strings.Repeat(long+`\n`, 9) + `a\nb\nc\ne"}]}}]`, `\+e`, ""},
		"a prover's whole reason":  {Markdown, verbose, `"findings": [{"reproduction": {"reason": "` + long + `End"}}]`, "End", ""},
		"a final hash":             {Markdown, Options{}, `"findings": [{"title": "Cut at #"}]`, `Cut at \\#`, ""},
		"who dismissed it":         {Markdown, verbose, `"dropped": [{"reason": "it is so", "thread": [{"role": "ann", "stance": "dismiss", "reason": "so"}]}]`, `- \*\*ann`, ""},
		"a branch with no changes": {Markdown, Options{}, `"workspace": {"branch": "b"}`, "allowed to write on", ""},
		"a wide header":            {Terminal, Options{}, `"summary": "` + long + `| End\n-|-"`, "End", ""},
		"prose before a review": {Markdown, Options{}, `"summary": "S", "findings": [{"raised_by": ["a"]}], "steps": [{"id": "review", "has_findings": true}],
			"turns": [{"step": "notes", "role": "a", "text": "Notes"}, {"step": "review", "role": "a", "text": "Again"}]`, "Notes", "Again"},
		"who spoke": {Markdown, Options{}, `"seats": [{"role": "a", "provider": "late"}], "turns": [{"step": "s", "role": "a", "text": "T"}],
			"calls": [{"step": "s", "role": "a", "provider": "early"}],
			"follow_ups": [{"seats": [{"role": "a", "provider": "other"}], "answers": [{"role": "a", "text": "U"}]}]`, `(?s)a \(early\).*a \(other\)`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := schema.Result{Outcome: schema.Passed, Usage: schema.Usage{Calls: 1}}
			require.NoError(t, json.Unmarshal([]byte("{"+strings.ReplaceAll(c.result, "~", "`")+"}"), &r))
			got := render(t, c.write, &r, c.options)
			assert.Regexp(t, c.has, got)
			if c.no != "" {
				assert.NotRegexp(t, c.no, got)
			}
		})
	}
}
