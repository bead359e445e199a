// Package gittest makes real scratch repositories for tests, away from the user's own settings.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Repo is a scratch folder, which New makes a repository.
type Repo struct {
	// Dir is absolute, with no symbolic link in it.
	Dir string
	t   testing.TB
}

// Folder returns an empty folder outside any repository. For the rest of the test, the process has
// a scratch home and none of git's variables, so the test cannot be parallel.
func Folder(t testing.TB) *Repo {
	t.Helper()
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "GIT_") || name == "EMAIL" {
			t.Setenv(name, "") // so that it is restored
			require.NoError(t, os.Unsetenv(name))
		}
	}
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", filepath.Join(home, ".config"))
	t.Setenv("XDG_STATE_HOME", filepath.Join(home, ".local", "state"))
	t.Setenv("XDG_CACHE_HOME", filepath.Join(home, ".cache"))
	t.Setenv("USERPROFILE", home)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_ATTR_NOSYSTEM", "1")
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(dir))
	return &Repo{Dir: dir, t: t}
}

// New returns a repository with no commit, on the branch main.
func New(t testing.TB) *Repo {
	t.Helper()
	r := Folder(t)
	r.Git("init", "--quiet", "--initial-branch=main", "--template=")
	return r
}

// At returns another folder, such as a worktree or a subfolder, given as a path from this one or an absolute one.
func (r *Repo) At(dir string) *Repo { return &Repo{Dir: r.Path(dir), t: r.t} }

// Path returns a file's absolute path.
func (r *Repo) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(r.Dir, filepath.FromSlash(name))
}

// Try runs git, as an author that the code under test does not know of, and returns its output whole.
func (r *Repo) Try(args ...string) (string, error) {
	cmd := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "gc.auto=0"}, args...)...)
	cmd.Dir = r.Dir
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// Git runs git, fails the test if git fails, and returns the output less its last line feed.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	out, err := r.Try(args...)
	require.NoError(r.t, err, "git %s: %s", strings.Join(args, " "), out)
	return strings.TrimSuffix(out, "\n")
}

// Write writes a file, with any folders that it needs.
func (r *Repo) Write(name, content string) {
	r.t.Helper()
	require.NoError(r.t, os.MkdirAll(filepath.Dir(r.Path(name)), 0o755))
	require.NoError(r.t, os.WriteFile(r.Path(name), []byte(content), 0o644))
}

// Read returns a file's content.
func (r *Repo) Read(name string) string {
	r.t.Helper()
	data, err := os.ReadFile(r.Path(name))
	require.NoError(r.t, err)
	return string(data)
}

// Link makes a symbolic link, or skips the test where the system cannot.
func (r *Repo) Link(name, target string) {
	r.t.Helper()
	require.NoError(r.t, os.MkdirAll(filepath.Dir(r.Path(name)), 0o755))
	err := os.Symlink(target, r.Path(name))
	if err != nil && runtime.GOOS == "windows" {
		r.t.Skip("no symbolic links here:", err)
	}
	require.NoError(r.t, err)
}

// Commit commits everything, and returns the commit's id.
func (r *Repo) Commit(message string) string {
	r.t.Helper()
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message", message)
	return r.Git("rev-parse", "HEAD")
}

// ShallowClone returns a clone that has only the last commit of one branch, as CI systems make.
func (r *Repo) ShallowClone(branch string) *Repo {
	r.t.Helper()
	clone := Folder(r.t)
	clone.Git("clone", "--quiet", "--depth=1", "--branch", branch, "file://"+filepath.ToSlash(r.Dir), ".")
	return clone
}
