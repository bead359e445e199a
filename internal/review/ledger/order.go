package ledger

import (
	"cmp"
	"slices"
	"strconv"

	"example.com/prr/schema"
)

// ID returns the id of a run's nth finding.
func ID(n int) string { return "F" + strconv.Itoa(n) }

// Between reports whether an id was given out after the first ones, and no later than the last.
func Between(id string, first, last int) bool {
	return compareIDs(id, ID(first)) > 0 && compareIDs(id, ID(last)) <= 0
}

func compareIDs(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) }

// Order numbers findings for a report: those that stand, by severity and then by number
// of authors, and after them those that were dropped.
func Order(findings []schema.Finding) (standing, dropped []schema.Finding) {
	sorted := slices.SortedFunc(slices.Values(findings), func(a, b schema.Finding) int {
		return cmp.Or(b.Rank-a.Rank, len(b.RaisedBy)-len(a.RaisedBy), compareIDs(a.ID, b.ID))
	})
	for _, f := range sorted {
		if f.Status.Dropped() {
			dropped = append(dropped, f)
		} else {
			f.Number = len(standing) + 1
			standing = append(standing, f)
		}
	}
	for i := range dropped {
		dropped[i].Number = len(standing) + i + 1
	}
	return standing, dropped
}

// SortByID puts findings in the order in which they were raised.
func SortByID(findings []schema.Finding) {
	slices.SortFunc(findings, func(a, b schema.Finding) int { return compareIDs(a.ID, b.ID) })
}
