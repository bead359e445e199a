package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Every reply in this file is scripted.

func TestALooseCommandLineStillRuns(t *testing.T) {
	s := newReviewed(t)
	require.NoError(t, os.Symlink(t.TempDir(), "out"))
	require.NoError(t, os.Symlink("linked", "indirect"))
	for _, row := range []struct {
		line string
		code int
		says string
	}{
		{"show last --get patch -o p.md", exitPassed, "--output writes nothing"},
		{"ignore last 1 --reason x --until=", exitPassed, "no end"},
		{"team.v2 docs -o docs/review.md", exitPassed, ""},
		{"team.v2 docs -o docs/review.md", exitPassed, "will be overwritten"},
		{"show last -o docs/review.md", exitPassed, "will be overwritten"},
		{"team.v2 docs/plan.md docs/review.md -o docs/review.md", exitUsage, "would be overwritten"},
		{"team.v2 docs -o out/review.md", exitPassed, ""},
		{"team.v2 docs -o indirect/review.md", exitUsage, "symbolic link"},
		{"team.v2 docs check I/O", exitPassed, "taken for a word"},
		{"team.v2 docs check I/O --fail-on critical", exitUsage, "no such file"},
		{"team.v2 Node.js is too slow", exitPassed, "taken for a word"},
		{"team.v2 HEAD requests are slow", exitPassed, "taken for a word"},
		{"team.v2 should we shard --fail-on critical", exitPassed, "no file or diff was read"},
		{"team.v2 HEAD security", exitUsage, "a revision"},
		{"team.v2 typo.md security", exitUsage, "no such file"},
		{"team.v2 docs --deep true", exitPassed, ""},
	} {
		_, stderr, code, _ := s.prr(t, strings.Fields(row.line)...)
		assert.Equal(t, row.code, code, "%s: %s", row.line, stderr)
		assert.Contains(t, stderr, row.says, row.line)
	}
	stdout, _, _, _ := s.prr(t, "show", "--verbose")
	assert.NotRegexp(t, `(?m)^\W*true$`, stdout, "a flag's value is no focus")
	assert.FileExists(t, "out/review.md")
	assert.NoFileExists(t, filepath.Join(s.work, "review.md"))
}
