package linter

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"example.com/prr/internal/repo/patch"
)

// align returns the hunks that lead from one text to another. The diff library gives up on long
// runs of edits, so it gets only the stretches between lines that each text has once.
func align(from, to string) []patch.Hunk {
	a, b := slices.Collect(strings.Lines(from)), slices.Collect(strings.Lines(to))
	hunks, start := []patch.Hunk{}, pair{}
	for _, end := range append(landmarks(a, b), pair{len(a), len(b)}) {
		stretch := udiff.Unified("a", "b", strings.Join(a[start.a:end.a], ""), strings.Join(b[start.b:end.b], ""))
		for _, hunk := range patch.Hunks(stretch) {
			for i := range hunk.Lines {
				hunk.Lines[i].Old += start.a
				hunk.Lines[i].New += start.b
			}
			hunks = append(hunks, hunk)
		}
		start = end
	}
	return hunks
}

// pair holds the index of one line in each text.
type pair struct{ a, b int }

// landmarks returns the longest run of lines that are in both texts once, and in the same order.
func landmarks(a, b []string) []pair {
	once := func(lines []string) map[string]int {
		at := map[string]int{}
		for i, line := range lines {
			if _, again := at[line]; again {
				i = -1
			}
			at[line] = i
		}
		return at
	}
	inA, inB := once(a), once(b)
	// ends[n] ends the best run of n+1 pairs so far.
	var ends []pair
	previous := map[pair]pair{}
	for i, line := range a {
		j, shared := inB[line]
		if !shared || j < 0 || inA[line] < 0 {
			continue
		}
		n, _ := slices.BinarySearchFunc(ends, j, func(p pair, j int) int { return p.b - j })
		if n > 0 {
			previous[pair{i, j}] = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, pair{})
		}
		ends[n] = pair{i, j}
	}
	for n := len(ends) - 1; n > 0; n-- {
		ends[n-1] = previous[ends[n]]
	}
	return ends
}
