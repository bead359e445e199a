package providers

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// The test runs itself again in a mount namespace of its own, where it can make a real disk that is full.
func TestScratchAvoidsAFullCacheDisk(t *testing.T) {
	const inNamespace = "PRR_TEST_IN_NAMESPACE"
	if os.Getenv(inNamespace) == "" {
		child := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
		child.Env = []string{inNamespace + "=1", "TMPDIR=" + t.TempDir()}
		child.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		}
		output, err := child.CombinedOutput()
		if child.ProcessState == nil || bytes.Contains(output, []byte("--- SKIP")) {
			t.Skipf("this system allows no mount namespace: %v %s", err, output)
		}
		require.NoError(t, err, "%s", output)
		return
	}
	cache := t.TempDir()
	t.Setenv("XDG_CACHE_HOME", cache)
	if err := syscall.Mount("none", cache, "tmpfs", 0, "size=4k"); err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { require.NoError(t, syscall.Unmount(cache, 0)) })
	require.ErrorIs(t, os.WriteFile(filepath.Join(cache, "filler"), make([]byte, 1<<20), 0o600), syscall.ENOSPC)

	scratch, err := newScratch("", false)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(scratch.dir, "schema.json"), []byte("{}"), 0o600))
}
