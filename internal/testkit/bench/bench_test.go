//go:build unix

package bench

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/prr/internal/store"
)

const (
	smallDiff = changedPerFile
	// slots is the default of limits.parallel.
	slots = 8
)

func Benchmark(b *testing.B) {
	r := newRig(b)
	b.Run("CriticalPath", r.criticalPath)
	b.Run("LargeRepository", r.largeRepository)
	b.Run("SmallDiff", r.smallDiff)
	b.Run("LargeDiff", r.largeDiff)
	b.Run("History", r.history)
	b.Run("Schedule", r.schedule)
	b.Run("Search", r.search)
	b.Run("InputBill", r.inputBill)
	b.Run("Checkout", r.checkout)
}

func (r *rig) criticalPath(b *testing.B) { r.project(b, smallDiff).againstIdeal(3, 1.02) }

func (r *rig) largeRepository(b *testing.B) {
	r.projectAmong(b, smallDiff, 10_000).againstIdeal(3, 1.02)
}

func (r *rig) schedule(b *testing.B) { r.project(b, 20_000).againstIdeal(1, 1.1) }

// againstIdeal compares a review by providers that take a second with the least time that its calls need.
func (p *project) againstIdeal(rounds int, target float64) {
	b := p.b
	p.review()
	p.env = append(p.env, "DELAY=1")
	got := interleave(b, rounds, func() sample { return p.review() })[0]
	require.Positive(b, got.calls["exam"])
	var ideal time.Duration
	for _, calls := range got.calls {
		ideal += time.Duration((calls+slots-1)/slots) * time.Second
	}
	b.Logf("calls: %v", got.calls)
	compareTimes(b, "time", got.wall, ideal, target)
}

func (r *rig) smallDiff(b *testing.B) {
	p := r.project(b, smallDiff)
	prr := func() sample { return p.review("--rounds", "1") }
	script := func() sample { return p.run("sh", filepath.Join(r.testdata, "review.sh")) }
	// On a busy machine prr looks at the repository once more, which the script need not match.
	ours, theirs := p.gitVerbs(func() { prr() }), p.gitVerbs(func() { script() })
	require.NotEmpty(b, theirs)
	require.LessOrEqual(b, len(theirs), len(ours))
	require.Equal(b, slices.Compact(ours), slices.Compact(theirs), "testdata/review.sh must make the git calls that prr makes")
	got := interleave(b, 51, prr, script)
	require.Equal(b, got[0].calls, got[1].calls)
	compareTimes(b, "time", got[0].wall, got[1].wall, 2.5)
}

func (r *rig) largeDiff(b *testing.B) {
	large, small := r.project(b, largestDiff), r.project(b, largestDiff/10)
	got := interleave(b, 5, func() sample { return large.review() }, func() sample { return small.review() })
	b.Logf("calls: %v against %v", got[0].calls, got[1].calls)
	compareTimes(b, "time", got[0].wall, got[1].wall, 12)
	report(b, "prompts", float64(got[0].promptBytes)/float64(got[1].promptBytes), 12, fmt.Sprintf("%d against %d bytes", got[0].promptBytes, got[1].promptBytes))
	report(b, "peak-MB", got[0].peak/1e6, 150, "the highest of all runs")
}

func (r *rig) history(b *testing.B) {
	long, short := r.withRuns(b, 5000), r.withRuns(b, 50)
	command := func(p *project, args ...string) func() sample {
		return func() sample { return p.run("prr", args...) }
	}
	got := interleave(b, 51, command(long, "history"), command(short, "history"), command(long, "show", "last"), command(short, "show", "last"))
	require.Contains(b, got[0].stdout, "staged changes")
	require.Contains(b, got[2].stdout, "Scripted finding")
	compareTimes(b, "history", got[0].wall, got[1].wall, 2)
	compareTimes(b, "show", got[2].wall, got[3].wall, 2)
}

// withRuns returns a project with so many stored runs. The first and last are real, and the rest copies of the first.
func (r *rig) withRuns(b *testing.B, count int) *project {
	p := r.project(b, smallDiff)
	p.review()
	b.Setenv("XDG_STATE_HOME", filepath.Join(p.home, ".local/state"))
	runs, err := store.Open(p.Path(".git"), p.Dir)
	require.NoError(b, err)
	first, err := runs.Find("last")
	require.NoError(b, err)
	start, err := first.Start()
	require.NoError(b, err)
	result, err := first.Result()
	require.NoError(b, err)
	for range count - 2 {
		run, err := runs.Create(start, first.Summary)
		require.NoError(b, err)
		require.NoError(b, run.Finish(result))
		require.NoError(b, run.Close())
	}
	p.review()
	all, err := runs.History(0)
	require.NoError(b, err)
	require.Len(b, all, count)
	return p
}

// interleave runs the sides in turn, so that a busy moment slows them all. For each it returns
// the run of median time, with the highest peak of any.
func interleave(b *testing.B, rounds int, sides ...func() sample) []sample {
	samples := make([][]sample, len(sides))
	for b.Loop() {
		for range rounds {
			for i, side := range sides {
				samples[i] = append(samples[i], side())
			}
		}
	}
	b.ReportMetric(0, "ns/op") // leaves it out
	medians := make([]sample, len(sides))
	for i, runs := range samples {
		slices.SortFunc(runs, func(a, b sample) int { return int(a.wall - b.wall) })
		medians[i] = runs[len(runs)/2]
		for _, run := range runs {
			medians[i].peak = max(medians[i].peak, run.peak)
		}
	}
	return medians
}

func compareTimes(b *testing.B, name string, got, base time.Duration, target float64) {
	const precision = 100 * time.Microsecond
	report(b, name, float64(got)/float64(base), target, fmt.Sprintf("%v against %v", got.Round(precision), base.Round(precision)))
}

// report does not fail a missed target, since a busy machine can miss one.
func report(b *testing.B, name string, figure, target float64, detail string) {
	verdict := "met"
	if figure > target {
		verdict = "MISSED"
	}
	b.ReportMetric(figure, name)
	b.Logf("%s: %.3f, at most %g: %s (%s)", name, figure, target, verdict, detail)
}
