package steps_test

import (
	"context"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.com/prr/providers"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

// whimsical replies at random, but always alike to one prompt. The order in which its calls end depends on pace.
func whimsical(seed, pace uint64, raised *atomic.Int32) *model {
	return &model{Answer: func(_ context.Context, r providers.Request) (string, error) {
		hash := fnv.New64()
		hash.Write([]byte(r.Prompt))
		random := rand.New(rand.NewPCG(seed, hash.Sum64()))
		time.Sleep(time.Duration(rand.New(rand.NewPCG(pace, hash.Sum64())).IntN(1000)))
		switch random.IntN(25) {
		case 0:
			return "", &providers.Error{Failure: providers.Timeout}
		case 1:
			return "Looks good.", nil
		}
		if r.Form == "findings" {
			var findings []string
			for range random.IntN(3) {
				findings = append(findings, fmt.Sprint([]string{"low", "high"}[random.IntN(2)], " point ", random.Int()))
				raised.Add(1)
			}
			return raises(findings...), nil
		}
		choices := map[string][]string{
			"challenge": {"accept", "challenge", "duplicate"}, "defend": {"concede", "defend"},
			"close": {"yield", "maintain"}, "judge": {"uphold", "dismiss", "undecided", "duplicate"},
		}[r.Form]
		var stances []string
		for range 8 {
			stances = append(stances, fmt.Sprintf("F%d %s F%d", 1+random.IntN(7), choices[random.IntN(len(choices))], 1+random.IntN(7)))
		}
		return responds(stances...), nil
	}}
}

// whimsicalRun has a fake clock, on which calls end exactly in the order of their delays.
func whimsicalRun(t *testing.T, recipe string, seed, pace uint64) (result *schema.Result, raised int) {
	var count atomic.Int32
	synctest.Test(t, func(t *testing.T) {
		options := files(2, 40)
		options.AllowSecrets = true
		result = run{
			Model: whimsical(seed, pace, &count), Options: options, Session: runner.Session{ID: "run"},
			Recipe: recipe + "limits: {part-chars: 1200}",
		}.Result(t)
	})
	result.Seconds = 0
	for i := range result.Calls {
		result.Calls[i].Started, result.Calls[i].Seconds = "", 0
	}
	return result, int(count.Load())
}

func TestNothingIsLostWhicheverCallEndsFirst(t *testing.T) {
	alone := ruling + "  - {id: recheck, judge: {of: [ruling, opening], by: chair, each: .rank >= high}}\n"
	used := "steps:\n" + using("one", alone, "") + using("two", alone, "") + "  - {id: last, judge: {of: [one, two], by: one_chair}}\n"
	seen := map[schema.Status]bool{}
	rapid.Check(t, func(r *rapid.T) {
		seed, pace := rapid.Uint64().Draw(r, "seed"), rapid.Uint64().Draw(r, "pace")
		recipe := rapid.SampledFrom([]string{alone, used}).Draw(r, "recipe")
		result, raised := whimsicalRun(t, recipe, seed, pace)
		other, _ := whimsicalRun(t, recipe, seed, pace+1)
		require.Equal(r, result, other)

		var want, got []string
		for n := range raised {
			want = append(want, fmt.Sprint("F", n+1))
		}
		for _, f := range slices.Concat(result.Findings, result.Dropped) {
			got, seen[f.Status] = append(got, f.ID), true
			for _, wording := range f.Duplicates {
				got = append(got, wording.ID)
			}
		}
		require.ElementsMatch(r, want, got)
	})
	require.Len(t, seen, 6, "every status that models can bring about")
}
