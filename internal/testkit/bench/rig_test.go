//go:build unix

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/prr/internal/testkit/gittest"
)

// rig is the real binary, with a PATH on which it can find no real provider.
type rig struct {
	bin, testdata string
	source        []sourceFile
}

func newRig(b *testing.B) *rig {
	testdata, err := filepath.Abs("testdata")
	require.NoError(b, err)
	r := &rig{bin: b.TempDir(), testdata: testdata, source: goSource(b)}
	build := exec.Command("go", "build", "-o", r.bin, "example.com/prr/cmd/prr")
	build.Env = append(os.Environ(), "CGO_ENABLED=0") // as releases are built
	out, err := build.CombinedOutput()
	require.NoError(b, err, "%s", out)
	for _, name := range []string{"git", "sh", "awk", "sleep"} {
		program, err := exec.LookPath(name)
		require.NoError(b, err)
		require.NoError(b, os.Symlink(program, filepath.Join(r.bin, name)))
	}
	return r
}

// project is a repository with a staged change, and a home of its own.
type project struct {
	*rig
	*gittest.Repo
	b    *testing.B
	home string
	env  []string
}

// config keeps every run, so that a history can be long.
const config = `keep-runs: 100000
providers:
  alpha: {type: command, command: [sh, %[1]q]}
  beta: {type: command, command: [sh, %[1]q]}
  gamma: {type: command, command: [sh, %[1]q]}
`

func (r *rig) project(b *testing.B, changedLines int) *project {
	return r.projectAmong(b, changedLines, 0)
}

// projectAmong also has so many files that the change does not touch.
func (r *rig) projectAmong(b *testing.B, changedLines, otherFiles int) *project {
	p := &project{rig: r, Repo: gittest.New(b), b: b, home: b.TempDir()}
	p.env = []string{"PATH=" + r.bin, "HOME=" + p.home, "GIT_CONFIG_NOSYSTEM=1", "TESTDATA=" + r.testdata, "CALLS=" + p.callLog()}
	p.At(p.home).Write(".config/prr/config.yaml", fmt.Sprintf(config, filepath.Join(r.testdata, "model.sh")))
	r.fill(b, p.Repo, otherFiles)
	p.stageChange(changedLines)
	return p
}

// fill writes files of real code. They are dated back, since git reads again any file that is as new as its index.
func (r *rig) fill(b *testing.B, repo *gittest.Repo, files int) {
	earlier := time.Now().Add(-time.Hour)
	for i := range files {
		name := fmt.Sprintf("pkg%d/file%d.go", i/50, i)
		repo.Write(name, fmt.Sprintf("// File %d.\n%s", i, r.source[i%len(r.source)].text))
		require.NoError(b, os.Chtimes(repo.Path(name), earlier, earlier))
	}
}

func (p *project) callLog() string { return filepath.Join(p.home, "calls") }

// sample is one run of a program.
type sample struct {
	wall time.Duration
	// peak is the most bytes that were resident at once, in the program or in any one of its children.
	peak   float64
	stdout string
	// calls counts the provider calls of each stage, and promptBytes all that they were sent.
	calls       map[string]int
	promptBytes int
}

func (p *project) run(program string, args ...string) sample {
	var stdout, stderr strings.Builder
	cmd := exec.Command(filepath.Join(p.bin, program), args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = p.Dir, p.env, &stdout, &stderr
	began := time.Now()
	err := cmd.Run()
	s := sample{wall: time.Since(began), stdout: stdout.String(), calls: map[string]int{}}
	require.NoError(p.b, err, "%s", &stderr)
	if s.peak = float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss); runtime.GOOS != "darwin" {
		s.peak *= 1024
	}
	for _, line := range p.takeLines(p.callLog()) {
		stage, size := "", 0
		_, err := fmt.Sscan(line, &stage, &size)
		require.NoError(p.b, err)
		s.calls[stage]++
		s.promptBytes += size
	}
	return s
}

// takeLines reads a log and removes it.
func (p *project) takeLines(name string) []string {
	log, _ := os.ReadFile(name) // missing if nothing was logged
	require.NoError(p.b, os.RemoveAll(name))
	return slices.Collect(strings.Lines(string(log)))
}

// review reviews the staged change with an empty cache, and sees to it that the review was a whole one.
func (p *project) review(flags ...string) sample {
	require.NoError(p.b, os.RemoveAll(filepath.Join(p.home, ".cache/prr/replies")))
	s := p.run("prr", append([]string{"review", "--staged"}, flags...)...)
	require.Contains(p.b, s.stdout, "Scripted finding")
	require.NotContains(p.b, strings.ToLower(s.stdout), "degraded")
	require.Positive(p.b, s.calls["ruling"])
	return s
}

// gitVerbs returns, sorted, the git commands that work runs.
func (p *project) gitVerbs(work func()) []string {
	log := filepath.Join(p.home, "trace")
	p.At(p.home).Write(".gitconfig", fmt.Sprintf("[trace2]\nnormalTarget = %q\nnormalBrief = true\n", log))
	work()
	require.NoError(p.b, os.Remove(filepath.Join(p.home, ".gitconfig")))
	var verbs []string
	for _, line := range p.takeLines(log) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == "cmd_name" {
			verbs = append(verbs, words[1])
		}
	}
	slices.Sort(verbs)
	return verbs
}
