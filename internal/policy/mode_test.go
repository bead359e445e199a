//go:build unix

package policy

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/schema"
)

func TestAddIgnoreKeepsAModeThatTheUmaskWouldTrim(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o022))
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	dir := t.TempDir()
	file := filepath.Join(dir, IgnoreFile)
	require.NoError(t, addIgnore(dir, schema.Finding{Fingerprint: "a", Severity: schema.Low}, "", "Known.", ""))
	require.NoError(t, os.Chmod(file, 0o664))

	require.NoError(t, addIgnore(dir, schema.Finding{Fingerprint: "b", Severity: schema.Low}, "", "Known.", ""))
	info, err := os.Stat(file)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o664), info.Mode())
}
