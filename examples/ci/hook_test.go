//go:build unix

package ci_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The hook runs under real git. In prr's place is a script that notes its arguments and exits as told.
func TestPrePush(t *testing.T) {
	home := t.TempDir()
	work, bin, log := filepath.Join(home, "work"), filepath.Join(home, "bin"), filepath.Join(home, "calls")
	gitPath, err := exec.LookPath("git")
	require.NoError(t, err)
	hook, err := os.ReadFile("pre-push")
	require.NoError(t, err)
	require.NoError(t, os.MkdirAll(work, 0o755))
	require.NoError(t, os.MkdirAll(bin, 0o755))
	require.NoError(t, os.Symlink(gitPath, filepath.Join(bin, "git")))
	require.NoError(t, os.WriteFile(filepath.Join(bin, "pre-push"), hook, 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(bin, "prr"), []byte("#!/bin/sh\necho \"$*\" >>\"$HOME/calls\"\nexit $EXIT\n"), 0o755))

	git := func(exit string, args ...string) (string, error) {
		cmd := exec.Command(gitPath, append([]string{"-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "core.hooksPath=" + bin}, args...)...)
		cmd.Dir, cmd.Env = work, []string{"HOME=" + home, "PATH=" + bin, "GIT_CONFIG_NOSYSTEM=1", "EXIT=" + exit}
		out, err := cmd.CombinedOutput()
		return strings.TrimSpace(string(out)), err
	}
	must := func(args ...string) string {
		out, err := git("0", args...)
		require.NoError(t, err, out)
		return out
	}
	calls := func() string {
		data, _ := os.ReadFile(log)
		require.NoError(t, os.RemoveAll(log))
		return string(data)
	}
	must("init", "--bare", "../remote")
	must("init", "-b", "topic")
	must("commit", "--allow-empty", "-m", "one")
	must("push", "../remote", "topic")
	assert.Equal(t, "run merge --fail-on high --quiet --yes --branch\n", calls(), "a new branch")

	pushed := must("rev-parse", "HEAD")
	must("commit", "--allow-empty", "-m", "two")
	for _, exit := range []string{"1", "2", "3"} {
		_, err = git(exit, "push", "../remote", "topic")
		require.Error(t, err, "exit %s stops the push", exit)
		assert.Equal(t, "run merge --fail-on high --quiet --yes --base "+pushed+"\n", calls())
	}

	out, err := git("0", "push", "../remote", pushed+":refs/heads/other")
	require.Error(t, err)
	assert.Contains(t, out, "prr reviews HEAD")

	must("tag", "v1")
	must("push", "../remote", "v1", ":topic")
	assert.Empty(t, calls(), "tags and deletions are not reviewed")
}
