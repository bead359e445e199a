package ledger

import (
	"cmp"
	"slices"

	"example.com/prr/schema"
)

// Response is one role's stance on one finding.
type Response struct {
	schema.Remark
	ID string
	// SameAs is the other finding, for schema.Duplicate.
	SameAs string
	// Severity, from a judge, replaces the finding's own.
	Severity schema.Severity
}

// Examine records one round between peers. All responses were written at once, so each is
// weighed against the findings as they stood before the round. Those that a role has no
// standing to make change nothing.
func Examine(findings []schema.Finding, responses []Response) []schema.Finding {
	before, after := newBook(findings), newBook(findings)
	answered := map[[2]string]bool{}
	var duplicates []Response
	for _, r := range responses {
		f := before.find(r.ID)
		if f == nil || answered[[2]string{r.Role, r.ID}] || !admissible(*f, r, before) {
			continue
		}
		answered[[2]string{r.Role, r.ID}] = true
		after.remark(r.ID, r.Remark)
		switch r.Stance {
		case schema.Duplicate:
			duplicates = append(duplicates, r)
		case schema.Yield:
			for range openChallenges(*f, r.Role) - 1 {
				after.remark(r.ID, schema.Remark{Role: r.Role, Stance: schema.Yield})
			}
		default:
		}
	}
	for _, r := range duplicates {
		after.merge(r.ID, r.SameAs)
	}
	return after.list()
}

func admissible(f schema.Finding, r Response, b *book) bool {
	own := slices.Contains(f.RaisedBy, r.Role)
	switch r.Stance {
	case schema.Accept, schema.Challenge:
		return !own
	case schema.Duplicate:
		other := b.find(r.SameAs)
		return !own && other != nil && Open(*other) && slices.Contains(other.RaisedBy, r.Role)
	case schema.Concede, schema.Defend:
		return own && len(Challengers(f)) > 0
	case schema.Yield, schema.Maintain:
		return openChallenges(f, r.Role) > 0
	default:
		return false
	}
}

// Rule records a judge's responses: merges first, then rulings on the groups.
// Where the judge contradicts itself on a group, the graver word holds.
func Rule(findings []schema.Finding, responses []Response) []schema.Finding {
	b := newBook(findings)
	var rulings []Response
	for _, r := range responses {
		f, other := b.find(r.ID), b.find(r.SameAs)
		switch {
		case f == nil:
		case r.Stance == schema.Uphold || r.Stance == schema.Dismiss || r.Stance == schema.Undecided:
			rulings = append(rulings, r)
		case r.Stance == schema.Duplicate && other != nil && other != f && Open(*other):
			b.merge(r.ID, r.SameAs)
			rulings = append(rulings, r)
		}
	}
	weight := map[schema.Stance]int{schema.Undecided: 1, schema.Dismiss: 2, schema.Uphold: 3}
	slices.SortStableFunc(rulings, func(a, b Response) int {
		return cmp.Or(weight[a.Stance]-weight[b.Stance], a.Severity.Rank()-b.Severity.Rank())
	})
	for _, r := range rulings {
		b.remark(r.ID, r.Remark)
		if r.Severity != "" && (r.Stance == schema.Uphold || r.Stance == schema.Duplicate) {
			b.find(r.ID).Severity = r.Severity
		}
	}
	return b.list()
}
