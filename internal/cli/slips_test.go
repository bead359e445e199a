package cli

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/app"
	"example.com/prr/internal/store"
)

// Every reply in this file is scripted.

// newReviewed returns a repository whose last run reviewed docs/plan.md, and raised one finding.
func newReviewed(t *testing.T) session {
	s := newSession(t)
	s.unpack(t, "slips.txtar")
	require.NoError(t, os.Symlink(filepath.Join(s.work, "victim"), "link.md"))
	require.NoError(t, os.Symlink(s.work, "linked"))
	writeFile(t, filepath.Join(s.work, "replies/one"), `{"findings": [{"title": "One node", "severity": "high", "file": "docs/plan.md", "line": 1, "body": "It may fail."}]}`)
	s.commitAll(t)
	_, stderr, code, _ := s.prr(t, "run", "team.v2", "docs/plan.md", "-o", "first.json")
	require.Equal(t, exitPassed, code, stderr)
	return s
}

func TestASlipIsRefusedBeforeAnythingIsSentOrWritten(t *testing.T) {
	s := newReviewed(t)
	for line, says := range map[string]string{
		"run team.v2 text --title --trust":           "--NAME=VALUE",
		"run team.v2 text --title --policy-ref=HEAD": "--NAME=VALUE",
		"run team.v2 --deep false text":              "--deep=false",
		"run team.v2 --deep No text":                 "--deep=false",
		"review --allow-secrets false text":          "--allow-secrets=false",
		"review --trust 0 text":                      "--trust=false",
		"run team.v2 --pr 5 --title -check":          "--NAME=VALUE",
		"review text -o linked/../r.md":              "symbolic link",
		"review text -o link.md":                     "symbolic link",
		"review text --record linked/r.test.yaml":    "symbolic link",
		"schema --output linked":                     "symbolic link",
		"review docs -o docs/plan.md":                "under review",
		"show last -o docs/plan.md":                  "under review",
		"resume last -o docs/plan.md":                "under review",
		"refine last Why? -o docs/plan.md":           "under review",
		"review text --record broken.yaml":           "--record",
		"review text -o " + strings.Repeat("n", 300): "cannot write",
		"review text --max-cost inf":                 "above 0",
		"security-gate docs":                         "unknown command",
		" docs":                                      "unknown command",
		"--verbose show last":                        "before its flags",
		"alpha text --provider beta":                 "leave out --provider",
		"post --repo= --pr 1":                        "it is empty",
		"post --api-url= --pr 1":                     "it is empty",
		"completion pwsh":                            "pwsh",
	} {
		_, stderr, code, called := s.prr(t, strings.Split(line, " ")...)
		assert.Equal(t, exitUsage, code, "%.50s", line)
		assert.True(t, strings.Contains(stderr, says), "%.50s: %.200s", line, stderr)
		assert.False(t, called, "%.50s", line)
	}
	assert.Equal(t, "Keep one node.\n", readFile(t, "docs/plan.md"))
	assert.NoFileExists(t, filepath.Join(s.work, "victim"))
}

func TestWhatACommandPrints(t *testing.T) {
	s := newReviewed(t)
	t.Setenv("GITHUB_ACTIONS", "true")
	for _, row := range []struct{ line, has, lacks string }{
		{"show last --get patch", "a\r\nb", "\x1b"},
		{"team.v2 text --dry-run", "one/reader", "##["},
		{"team.v2 --help", "--deep", "##["},
		{"list", "team.v2", "##["},
		{"list --format json", "team.v2", "hunter2secret"},
		{"explain team.v2 --title a&&b", "a&&b", "u0026"},
		{"run blog text --post=draft --previous --dry-run", "Dry run", "prr:"},
		{"我们应该按租户分片吗？ --dry-run", "Dry run", "prr:"},
		{"doctor effects", "trust", "##["},
		{"trust", "Trusted", "hunter2secret"},

		{"__complete eval s.yaml --recipe diff,te", "diff,team.v2", "alpha"},
		{"__complete eval s", ":0", ":4"},
		{"__complete eval s.yaml --format ", "html", "sarif"},
		{"__complete eval s.yaml --recipe team.v2 --set ", "title=", "post"},
		{"__complete diff --previous ", "last", ":4"},
		{"__complete pick last --role ", "executor=", "reader"},
		{"__complete refine last Why? --role ", "reader", "reader="},
		{"__complete diff --role judge=alpha --ro", "--role", "prr:"},
		{"__complete diff --config team.yaml --provider ", "inhouse", "prr:"},
		{"__complete --ver", "--version", "prr:"},
	} {
		stdout, stderr, _, _ := s.prr(t, strings.Split(row.line, " ")...)
		assert.True(t, strings.Contains(stdout+stderr, row.has) && !strings.Contains(stdout+stderr, row.lacks), "%s: %.600s", row.line, stdout+stderr)
	}
	s.prr(t, "show", "-o", "md=review.out")
	assert.FileExists(t, "review.out")
}

func TestARunThatCannotStartHandsOnItsMemory(t *testing.T) {
	s := newReviewed(t)
	t.Setenv("XDG_STATE_HOME", filepath.Join(s.work, ".gitconfig")) // a file, so nothing can be saved
	memory := filepath.Join(s.work, "memory.json")
	writeFile(t, memory, readFile(t, "first.json"))
	_, stderr, code, _ := s.prr(t, "run", "team.v2", "docs/plan.md", "--previous", memory, "-o", memory)
	assert.Equal(t, exitIncomplete, code, stderr)
	assert.Contains(t, readFile(t, memory), "One node")
}

func TestIgnoringAllLeavesOutDroppedFindings(t *testing.T) {
	s := newReviewed(t)
	s.prr(t, "ignore", "last", "1", "--reason", "For now.", "--until", "2999-01-31")
	s.prr(t, "run", "team.v2", "docs/plan.md")
	s.prr(t, "ignore", "last", "all", "--reason", "Legacy.")
	assert.Contains(t, readFile(t, ".prr/ignore.yaml"), "2999-01-31")
}

func TestRecordingReplacesATestFileWhole(t *testing.T) {
	s := newReviewed(t)
	writeFile(t, "r.test.yaml", "version: 1\n")
	require.NoError(t, os.Link("r.test.yaml", "before"))
	s.prr(t, "run", "team.v2", "docs/plan.md", "--record", "r.test.yaml")
	assert.Contains(t, readFile(t, "r.test.yaml"), "cases:")
	assert.Equal(t, "version: 1\n", readFile(t, "before"), "the old file is never cut short")
}

func TestEditsOutliveAnEditorThatFails(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	t.Setenv("EDITOR", `f() { echo Reworked >"$1"; false; }; f`)
	_, stderr := withStreams(t, "", func() {
		_, err := edit(t.Context(), "A plan.")
		require.Error(t, err)
	})
	kept, _ := filepath.Glob(filepath.Join(dir, "*"))
	require.Len(t, kept, 1)
	assert.Contains(t, stderr, kept[0])
	assert.Equal(t, "Reworked\n", readFile(t, kept[0]))
}

func TestAnInterruptedPruneRemovesNothingMore(t *testing.T) {
	s := newReviewed(t)
	project, err := app.Open(t.Context(), ".")
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorContains(t, prune(ctx, project, store.PruneOptions{}, 0), "stopped after 0 runs")
	_, stderr, code, _ := s.prr(t, "show")
	assert.Equal(t, exitPassed, code, stderr)
}

func TestATODOThatCannotBeWrittenIsAFailure(t *testing.T) {
	s := newReviewed(t)
	name := strings.Repeat("n", 250) + ".go" // its draft's name is too long, even for root
	writeFile(t, name, "package n\n\nvar n = 1\n")
	writeFile(t, filepath.Join(s.work, "replies/one"), `{"findings": [{"title": "Global", "severity": "low", "file": "`+name+`", "line": 3}]}`)
	s.prr(t, "run", "team.v2", name)
	stdout, _, code, _ := s.prr(t, "pick", "--all", "--as", "todos")
	assert.Equal(t, exitIncomplete, code, stdout)
}

func TestAStoredRunKeepsItsPatchFile(t *testing.T) {
	s := newReviewed(t)
	writeFile(t, "change.patch", "--- a/a.go\n+++ b/a.go\n@@ -1 +1 @@\n-a\n+b\n")
	_, stderr, code, _ := s.prr(t, "run", "team.v2", "change.patch")
	require.Equal(t, exitPassed, code, stderr)
	_, stderr, _, _ = s.prr(t, "show", "last", "-o", "markdown=change.patch")
	assert.Contains(t, stderr, "would be overwritten")
}
