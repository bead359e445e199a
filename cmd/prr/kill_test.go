//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"example.com/prr/runner"
	"example.com/prr/schema"
)

// TestKilledAtEachRecord kills prr after each record of its journal, and in the writing of each,
// and resumes to the result of an unbroken run.
//
// The kill is real: git and the providers are scripts that send SIGKILL once the journal is long
// enough. Records that prr adds before it next starts a program are then cut off again.
func TestKilledAtEachRecord(t *testing.T) {
	tools := ownPath(t)
	for _, args := range [][]string{
		{"review", "PLAN.md", "--rounds", "4"},
		{"dev-review", "--fixes", "1", "Greet the user"},
	} {
		args = append(args, "--fresh", "--format", "json")
		whole := newScene(t, tools)
		want, code := whole.prr(0, args...)
		require.Zero(t, code, want)
		calls, tree := whole.takeCalls(), whole.git("log", "--format=%T", "HEAD")
		for n := range len(whole.records()) + 1 {
			t.Run(fmt.Sprintf("%s/%d", args[0], n), func(t *testing.T) {
				t.Parallel()
				s := newScene(t, tools)
				resumeAndCheck := func(when string) {
					done := s.finishedCalls()
					assert.Equal(t, whole.timeless(want), s.timeless(s.resume()), when)
					assert.ElementsMatch(t, calls, append(done, s.takeCalls()...), "each call is made once: %s", when)
					assert.Equal(t, tree, s.git("log", "--format=%T", "HEAD"), when)
					assert.Empty(t, s.git("status", "--porcelain"), when)
				}
				s.killAt(n, args)
				restore := s.backUp()
				resumeAndCheck("killed after the record")
				if n > 0 {
					restore()
					s.tearLastRecord()
					resumeAndCheck("killed in the writing of the record")
				}
			})
		}
	}
}

// scene is a repository and a home of their own, from testdata/kill.txtar.
type scene struct {
	t           *testing.T
	work, tools string
}

func newScene(t *testing.T, tools string) *scene {
	work, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	archive, err := txtar.ParseFile("testdata/kill.txtar")
	require.NoError(t, err)
	files, err := txtar.FS(archive)
	require.NoError(t, err)
	require.NoError(t, os.CopyFS(work, files))
	require.NoError(t, os.Chmod(filepath.Join(work, "deadly/git"), 0o700))
	s := &scene{t, work, tools}
	s.git("init", "-q", "--template=")
	s.git("add", "-A")
	s.git("commit", "-qm", "First")
	return s
}

func (s *scene) command(program string, args ...string) *exec.Cmd {
	testdata, err := filepath.Abs("testdata")
	require.NoError(s.t, err)
	cmd := exec.Command(program, args...)
	cmd.Dir = filepath.Join(s.work, "project")
	cmd.Env = []string{
		"WORK=" + s.work, "HOME=" + s.work, "TMPDIR=" + s.work, "PATH=" + s.tools, "TOOLS=" + s.tools, "TESTDATA=" + testdata,
		"GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_DATE=2026-01-01T00:00:00Z", "GIT_COMMITTER_DATE=2026-01-01T00:00:00Z",
	}
	return cmd
}

func (s *scene) git(args ...string) string {
	out, err := s.command("git", args...).CombinedOutput()
	require.NoError(s.t, err, "%s", out)
	return string(out)
}

// prr returns the standard output and the exit code. A fuse above zero is one more than the records to allow.
func (s *scene) prr(fuse int, args ...string) (string, int) {
	cmd := s.command("prr", args...)
	if fuse > 0 {
		cmd.Env = append(cmd.Env, fmt.Sprint("KILL_AT=", fuse-1), "PATH="+filepath.Join(s.work, "deadly")+":"+s.tools)
	}
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	require.NotNil(s.t, cmd.ProcessState, err)
	s.t.Log(stderr.String())
	return string(out), cmd.ProcessState.ExitCode()
}

func (s *scene) stored(name string) string {
	runs, _ := filepath.Glob(filepath.Join(s.work, ".local/state/prr/repos/*/runs/*"))
	require.Len(s.t, runs, 1)
	return filepath.Join(runs[0], name)
}

func (s *scene) read(path string) []byte {
	data, err := os.ReadFile(path)
	require.NoError(s.t, err)
	return data
}

func (s *scene) records() [][]byte {
	return slices.Collect(bytes.Lines(s.read(s.stored("journal.jsonl"))))
}

// takeCalls returns STEP/ROLE for each call since it was last asked.
func (s *scene) takeCalls() (calls []string) {
	name := filepath.Join(s.work, "calls")
	log, _ := os.ReadFile(name) // missing if there was no call
	for line := range strings.Lines(string(log)) {
		calls = append(calls, strings.Fields(line)[0])
	}
	require.NoError(s.t, os.RemoveAll(name))
	return calls
}

// killAt leaves a run that died with n records.
func (s *scene) killAt(n int, args []string) {
	if out, code := s.prr(n+1, args...); code != -1 {
		// No program follows the last records.
		require.Zero(s.t, code, out)
		require.NotContains(s.t, string(bytes.Join(s.records()[n:], nil)), `"key":"call/`)
		summary := bytes.Replace(s.read(s.stored("summary.json")), []byte(`"outcome":"passed"`), []byte(`"outcome":""`), 1)
		require.NoError(s.t, os.WriteFile(s.stored("summary.json"), summary, 0o600))
		require.NoError(s.t, os.Remove(s.stored("result.json")))
	}
	s.takeCalls()
	s.setRecords(s.records()[:n])
}

func (s *scene) setRecords(records [][]byte) {
	require.NoError(s.t, os.WriteFile(s.stored("journal.jsonl"), bytes.Join(records, nil), 0o600))
}

func (s *scene) tearLastRecord() {
	records := s.records()
	last := len(records) - 1
	records[last] = records[last][:len(records[last])/2]
	s.setRecords(records)
}

// backUp lets one killed run be resumed twice. The copy goes back to the same path, which the run has stored.
func (s *scene) backUp() (restore func()) {
	backup := filepath.Join(s.t.TempDir(), "backup")
	require.NoError(s.t, os.CopyFS(backup, os.DirFS(s.work)))
	return func() {
		require.NoError(s.t, os.RemoveAll(s.work))
		require.NoError(s.t, os.Rename(backup, s.work))
	}
}

// finishedCalls returns STEP/ROLE for each call in the journal.
func (s *scene) finishedCalls() (done []string) {
	for _, line := range s.records() {
		var record struct {
			Key   string
			Value schema.CallInfo
		}
		if json.Unmarshal(line, &record) == nil && strings.HasPrefix(record.Key, runner.ExchangePrefix) {
			done = append(done, record.Value.Step+"/"+record.Value.Role)
		}
	}
	return done
}

// resume goes on to the end. If the executor was at work, prr has to ask first.
func (s *scene) resume() string {
	var underWay bool
	for _, line := range s.records() {
		if json.Valid(line) {
			underWay = bytes.Contains(line, []byte(`"key":"begun/`))
		}
	}
	args := []string{"resume", "--yes", "--format", "json"}
	if underWay {
		out, code := s.prr(0, args...)
		require.Equal(s.t, 4, code, out)
		require.Empty(s.t, s.takeCalls())
		args = append(args, "--answer", "execute=rerun")
	}
	out, code := s.prr(0, args...)
	require.Zero(s.t, code, out)
	return out
}

var clock = regexp.MustCompile(`"(started|seconds)": .*`)

// timeless takes out of a result what differs between any two runs.
func (s *scene) timeless(result string) string {
	run := s.stored("")
	repository := filepath.Base(filepath.Dir(filepath.Dir(run)))
	return clock.ReplaceAllString(strings.NewReplacer(filepath.Base(run), "ID", repository, "REPOSITORY", s.work, "WORK").Replace(result), "")
}
