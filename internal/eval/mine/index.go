package mine

import (
	"slices"
	"strings"

	"example.com/prr/internal/repo/git"
)

// index finds the commits of a log, which has the newest first.
type index struct {
	place map[string]int
	// byReference holds the commits that are no merges, by the start of their id and by the numbers of their pull requests.
	byReference map[string][]git.Logged
	// landed holds, for each commit, the one that brought it into the main line: itself, or a merge.
	landed map[string]git.Logged
}

func newIndex(log []git.Logged, w wording) index {
	x := index{map[string]int{}, map[string][]git.Logged{}, map[string]git.Logged{}}
	mainLine := log[0].ID
	for i, c := range log {
		x.place[c.ID] = i
		if c.ID == mainLine {
			if x.landed[c.ID] = c; len(c.Parents) > 0 {
				mainLine = c.Parents[0]
			}
		}
		landed := x.landed[c.ID]
		for _, parent := range c.Parents {
			if other, known := x.landed[parent]; !known || x.place[other.ID] < x.place[landed.ID] {
				x.landed[parent] = landed
			}
		}
		if len(c.Parents) <= 1 {
			for _, key := range slices.Compact([]string{c.ID[:shortID], w.numberOf(c), w.numberOf(landed)}) {
				x.byReference[key] = append(x.byReference[key], c)
			}
		}
	}
	return x
}

// find returns the commits older than a message's own that it refers to, by an id, the start of one or a pull request's number.
func (x index) find(from git.Logged, reference string) []git.Logged {
	key, prefix := "#"+reference, ""
	if isID(reference) {
		key, prefix = reference[:shortID], reference
	}
	return slices.DeleteFunc(slices.Clone(x.byReference[key]), func(c git.Logged) bool {
		return !strings.HasPrefix(c.ID, prefix) || x.place[c.ID] <= x.place[from.ID]
	})
}

func isID(reference string) bool { return len(reference) >= shortID }
