//go:build conformance

package conformance

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/output/report/ci"
	"example.com/prr/schema"
)

// runChecker runs one of the programs that .ci/checkers installs, with nothing from this environment.
func runChecker(t *testing.T, dir string, stdin []byte, name string, args ...string) (string, error) {
	t.Helper()
	path, err := exec.LookPath(name)
	require.NoError(t, err, "run .ci/checkers, and add .tools/bin to PATH")
	cmd := exec.CommandContext(t.Context(), path, args...)
	cmd.Dir, cmd.Stdin = dir, bytes.NewReader(stdin)
	cmd.Env = []string{"HOME=" + t.TempDir(), "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1"}
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// formatSample is a scripted result with a finding at every sort of place.
func formatSample(outcome schema.Outcome) *schema.Result {
	r := &schema.Result{ID: "sample", Recipe: "merge", Outcome: outcome, Scripted: true, Findings: []schema.Finding{
		{Title: "Range", Severity: schema.Critical, Category: "security", File: "src/a.go", Line: 3, EndLine: 5, Detail: "Uses {0}, `m[k](1)` and func() {}."},
		{Title: "Name", Severity: schema.Medium, Category: "data loss", File: "c:d/é #1 100%.go", Line: 2},
		{Title: "Removed", Severity: schema.High, File: "src/a.go", Line: 4, Side: "old"},
		{Title: "Nowhere", Severity: schema.Low},
	}}
	for i := range r.Findings {
		r.Findings[i].Number, r.Findings[i].Fingerprint, r.Findings[i].Status = i+1, fmt.Sprintf("%016x", i), schema.Single
	}
	r.Dropped = []schema.Finding{{Title: "Dropped", File: "src/a.go", Line: 4}}
	return r
}

func formatted(t *testing.T, format string, r *schema.Result) []byte {
	t.Helper()
	var out bytes.Buffer
	if format == "sarif" {
		require.NoError(t, ci.SARIF(&out, r, "1.0.0"))
	} else {
		require.NoError(t, ci.RDJSON(&out, r))
	}
	return out.Bytes()
}

// reviewdogReports returns what reviewdog makes of a result, as "SEVERITY PATH:START-END TITLE".
func reviewdogReports(t *testing.T, format string, r *schema.Result, args ...string) []string {
	t.Helper()
	out, err := runChecker(t, t.TempDir(), formatted(t, format, r), "reviewdog", append(args, "-f="+format, "-reporter=rdjson")...)
	require.NoError(t, err, out)
	var result struct {
		Diagnostics []struct {
			Message, Severity string
			Location          struct {
				Path  string
				Range struct{ Start, End struct{ Line int } }
			}
		}
	}
	require.NoError(t, json.Unmarshal([]byte(out), &result), out)
	var reports []string
	for _, d := range result.Diagnostics {
		title, _, _ := strings.Cut(d.Message, "\n")
		lines := d.Location.Range
		reports = append(reports, fmt.Sprintf("%s %s:%d-%d %s", d.Severity, d.Location.Path, lines.Start.Line, max(lines.Start.Line, lines.End.Line), title))
	}
	return reports
}

func TestReviewdogReadsEveryPlace(t *testing.T) {
	for format, want := range map[string][]string{
		"sarif": {"ERROR src/a.go:3-5 Range", "WARNING c:d/é #1 100%.go:2-2 Name", "ERROR src/a.go:1-1 Removed", "INFO :1-1 Nowhere"},
		"rdjson": {"WARNING :0-0 The replies were scripted: no model was called.",
			"ERROR src/a.go:3-5 Range", "WARNING c:d/é #1 100%.go:2-2 Name", "ERROR src/a.go:0-0 Removed", "INFO :0-0 Nowhere"},
	} {
		assert.Equal(t, want, reviewdogReports(t, format, formatSample(schema.Failed), "-filter-mode=nofilter"), format)
	}
}

func TestReviewdogKeepsOldLinesOffTheDiff(t *testing.T) {
	cat, err := exec.LookPath("cat")
	require.NoError(t, err)
	diff := filepath.Join(t.TempDir(), "change.diff")
	require.NoError(t, os.WriteFile(diff, []byte("diff --git a/src/a.go b/src/a.go\n--- a/src/a.go\n+++ b/src/a.go\n@@ -3,3 +3,3 @@\n a\n-b\n+c\n d\n"), 0o600))
	for _, format := range []string{"sarif", "rdjson"} {
		assert.Equal(t, []string{"ERROR src/a.go:3-5 Range"}, reviewdogReports(t, format, formatSample(schema.Failed), "-diff="+cat+" "+diff), format)
	}
}

func TestReviewdogFailsAnUnfinishedRun(t *testing.T) {
	for _, outcome := range []schema.Outcome{schema.Passed, schema.Incomplete} {
		out, err := runChecker(t, t.TempDir(), formatted(t, "rdjson", &schema.Result{Outcome: outcome}), "reviewdog", "-f=rdjson", "-filter-mode=nofilter", "-fail-level=error")
		assert.Equal(t, outcome.Finished(), err == nil, out)
		assert.Equal(t, outcome.Finished(), !strings.Contains(out, "did not finish"), out)
	}
}

func TestMultitoolValidatesSARIF(t *testing.T) {
	// The tool exits 0 whatever it finds, so its report decides.
	errorsIn := func(logs map[string][]byte) []string {
		dir := t.TempDir()
		args := []string{"validate", "--rule-kind", "Sarif;Gh", "--level", "Error;Warning", "--output", "report.json"}
		for name, log := range logs {
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), log, 0o600))
			args = append(args, name)
		}
		out, err := runChecker(t, dir, nil, "sarif-multitool", args...)
		require.NoError(t, err, out)
		t.Log(out)
		var found []string
		for line := range strings.Lines(out) {
			if strings.Contains(line, "error ") {
				found = append(found, line)
			}
		}
		return found
	}
	failed := formatted(t, "sarif", formatSample(schema.Failed))
	assert.Empty(t, errorsIn(map[string][]byte{
		"failed.sarif":     failed,
		"incomplete.sarif": formatted(t, "sarif", formatSample(schema.Incomplete)),
		"clean.sarif":      formatted(t, "sarif", &schema.Result{Recipe: "merge", Outcome: schema.Passed}),
	}))
	assert.NotEmpty(t, errorsIn(map[string][]byte{"broken.sarif": bytes.Replace(failed, []byte(`"endLine": 5`), []byte(`"endLine": 2`), 1)}))
}

func TestActionlintPassesTheWorkflow(t *testing.T) {
	out, err := runChecker(t, "../examples/ci", nil, "actionlint", "review.yml", "replies.yml")
	assert.NoError(t, err, out)
}
