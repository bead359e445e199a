//go:build unix

package proc

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const patience = 30 * time.Second

func shell(script string) Command {
	return Command{Argv: []string{"sh", "-c", script}, Env: []string{"PATH=/usr/bin:/bin"}}
}

// writerFunc lets a test act when the child prints.
type writerFunc func([]byte)

func (f writerFunc) Write(data []byte) (int, error) { f(data); return len(data), nil }

func requireEnds(t *testing.T, printed string) {
	t.Helper()
	pid, err := strconv.Atoi(strings.TrimSpace(printed))
	require.NoError(t, err)
	require.Eventually(t, func() bool {
		stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
		return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z ")
	}, patience, 10*time.Millisecond, "process %d is still running", pid)
}

func TestRunCarriesStreamsFolderEnvironmentAndExitCode(t *testing.T) {
	var live, liveErrors strings.Builder
	c := shell(`cat; cat here; echo "$WORD" >&2; exit 7`)
	c.Dir, c.Stdin, c.Env, c.Live, c.LiveStderr = t.TempDir(), "in ", append(c.Env, "WORD=err"), &live, &liveErrors
	require.NoError(t, os.WriteFile(filepath.Join(c.Dir, "here"), []byte("file"), 0o600))
	result, err := Run(t.Context(), c)
	require.NoError(t, err)
	assert.Equal(t, Result{Stdout: "in file", Stderr: "err\n", ExitCode: 7}, result)
	assert.Len(t, live.String(), len("in fileerr\n"))
	assert.Equal(t, "err\n", liveErrors.String())
}

func TestUnreadInputIsNoError(t *testing.T) {
	c := shell("echo done")
	c.Stdin = strings.Repeat("x", 1<<20)
	result, err := Run(t.Context(), c)
	require.NoError(t, err)
	assert.Equal(t, "done\n", result.Stdout)
}

func TestASignalIsAFailingExitCode(t *testing.T) {
	result, err := Run(t.Context(), shell("kill -9 $$"))
	require.NoError(t, err)
	assert.Equal(t, 137, result.ExitCode)
}

func TestEndlessOutputIsStopped(t *testing.T) {
	_, err := Run(t.Context(), shell("yes"))
	assert.ErrorIs(t, err, ErrTooMuchOutput)
}

func TestASpoolCarriesOutputAsItComes(t *testing.T) {
	c := shell("test -f /dev/stdout && echo first; until test -e seen; do sleep 0.1; done; echo last")
	c.Dir = t.TempDir()
	c.Spool = filepath.Join(c.Dir, "spool")
	c.Live = writerFunc(func([]byte) { assert.NoError(t, os.WriteFile(filepath.Join(c.Dir, "seen"), nil, 0o600)) })
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	result, err := Run(ctx, c)
	require.NoError(t, err)
	assert.Equal(t, "first\nlast\n", result.Stdout)

	c = shell("yes")
	c.Spool = filepath.Join(t.TempDir(), "spool")
	_, err = Run(ctx, c)
	assert.ErrorIs(t, err, ErrTooMuchOutput)
}

func TestCancellingEndsEveryDescendant(t *testing.T) {
	scripts := map[string]string{
		"grandchild":      `sleep 600 & echo $!; wait`,
		"ignores SIGTERM": `trap '' TERM; sleep 600 & echo $!; wait`,
	}
	if _, err := exec.LookPath("setsid"); err == nil && runtime.GOOS == "linux" {
		scripts["own session"] = `setsid sh -c 'echo $$; exec sleep 600' & wait`
	}
	for name, script := range scripts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			c := shell(script)
			c.Live = writerFunc(func([]byte) { cancel() })
			result, err := Run(ctx, c)
			require.ErrorIs(t, err, context.Canceled)
			requireEnds(t, result.Stdout)
		})
	}
}

func TestAGrandchildHoldingThePipeDoesNotOutlastTheCommand(t *testing.T) {
	t.Parallel()
	result, err := Run(t.Context(), shell("sleep 600 & echo $!"))
	require.NoError(t, err)
	assert.Zero(t, result.ExitCode)
	requireEnds(t, result.Stdout)
}

func TestChildrenEndWhenTheParentIsKilled(t *testing.T) {
	if os.Getenv("BE_THE_PARENT") != "" {
		c := shell("read -r _; sleep 600 & sleep 1; echo $!; wait")
		c.Live = os.Stdout
		_, err := Run(t.Context(), c)
		t.Fatal("the command ended:", err)
	}
	t.Parallel()
	parent := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = []string{"BE_THE_PARENT=1", "PATH=/usr/bin:/bin"}
	var printed string
	parent.Stdout = writerFunc(func(data []byte) {
		printed += string(data)
		assert.NoError(t, parent.Process.Kill())
	})
	require.Error(t, parent.Run())
	requireEnds(t, printed)
}

func TestRelativePathEntriesSupplyNoProgram(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "tool"), []byte("#!/bin/sh\necho ran"), 0o700))
	t.Chdir(dir)
	t.Setenv("PATH", ".::")
	_, err := Run(t.Context(), Command{Argv: []string{"tool"}})
	require.ErrorIs(t, err, exec.ErrNotFound)

	t.Chdir("/")
	result, err := Run(t.Context(), Command{Argv: []string{"./tool"}, Dir: dir})
	require.NoError(t, err)
	assert.Equal(t, "ran\n", result.Stdout)
}
