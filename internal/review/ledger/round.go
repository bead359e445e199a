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
	// Quote is the changed line by which a recheck proves a fix.
	Quote string
	// Severity, from a judge, replaces the finding's own. From a peer it is only noted in the thread.
	Severity schema.Severity
}

// remarkOn returns the response as an entry of a finding's thread.
func (r Response) remarkOn(f schema.Finding) schema.Remark {
	remark := r.Remark
	if r.Severity != f.Severity {
		remark.Severity = r.Severity
	}
	return remark
}

// Examine records one round between peers. All responses were written at once, so each is
// checked against the findings as they were before the round. A stance that the role may not
// take, such as accepting its own finding, changes nothing.
func (v *View) Examine(responses []Response) {
	s := v.fold()
	answered, matched := map[[2]string]bool{}, map[[2]string]bool{}
	var remarks, merges []entry
	for _, r := range responses {
		f := s.groups[r.ID]
		if f == nil || !s.allows(*f, r) || s.takenBack(r, responses) {
			continue
		}
		key, taken := [2]string{r.Role, f.ID}, answered
		if r.Stance == schema.Duplicate { // it conflicts with no other stance
			merges = append(merges, entry{kind: merged, ids: []string{r.ID, r.SameAs}})
			taken = matched
		}
		if !answered[key] && !taken[key] {
			taken[key] = true
			remarks = append(remarks, entry{kind: said, ids: Members(*f), remark: r.remarkOn(*f)})
		}
	}
	v.write(append(remarks, merges...)...)
}

// takenBack reports whether a role gives way on a finding and also holds out on it, as one may
// that answers each of several challenges. Holding out wins.
func (s *state) takenBack(r Response, round []Response) bool {
	holdsOut, givesWay := map[schema.Stance]schema.Stance{schema.Concede: schema.Defend, schema.Yield: schema.Maintain}[r.Stance]
	return givesWay && slices.ContainsFunc(round, func(other Response) bool {
		return other.Role == r.Role && other.Stance == holdsOut && s.groups[other.ID] == s.groups[r.ID]
	})
}

func (s *state) allows(f schema.Finding, r Response) bool {
	own := slices.Contains(f.RaisedBy, r.Role)
	switch r.Stance {
	case schema.Accept, schema.Challenge, schema.Undecided:
		return !own
	case schema.Duplicate:
		return !own && s.mayMerge(r.ID, r.SameAs)
	case schema.Concede, schema.Defend:
		return own && len(Challengers(f)) > 0
	case schema.Yield, schema.Maintain:
		return openChallenges(f, r.Role) > 0
	default:
		return false
	}
}

// Rule records the replies of a judge's calls, which were written at once. A ruling applies to the group that
// its own reply's merges make. A severity applies only to the finding that it names, as the judge was shown it.
func (v *View) Rule(replies ...[]Response) {
	shown := v.fold()
	var entries []entry
	for _, responses := range replies {
		entries = append(entries, v.rulings(shown, responses)...)
	}
	v.write(entries...)
}

func (v *View) rulings(shown *state, responses []Response) []entry {
	s := shown // with this reply's merges
	var entries []entry
	var rulings []Response
	for _, r := range responses {
		switch {
		case shown.groups[r.ID] == nil:
			continue
		case r.Stance == schema.Duplicate && shown.mayMerge(r.ID, r.SameAs):
			if s == shown {
				s = v.fold()
			}
			if s.mayMerge(r.ID, r.SameAs) {
				s.merge(s.groups[r.ID], s.groups[r.SameAs])
			}
			entries = append(entries, entry{kind: merged, ids: []string{r.ID, r.SameAs}})
		case r.Stance == schema.Duplicate && r.Severity.Rank() >= shown.groups[r.ID].Rank:
			r.Stance = schema.Undecided // it cannot merge, but its severity counts
		case r.Stance != schema.Uphold && r.Stance != schema.Dismiss && r.Stance != schema.Undecided:
			continue
		}
		if r.Severity.Rank() == 0 {
			r.Severity = "" // an unknown one would rank below every gate
		}
		rulings = append(rulings, r)
	}
	entries = append(entries, ratings(shown, s, rulings)...)
	// In the thread, the ruling that prevails comes last.
	weight := map[schema.Stance]int{schema.Undecided: 1, schema.Dismiss: 2, schema.Uphold: 3}
	slices.SortStableFunc(rulings, func(a, b Response) int {
		return cmp.Or(weight[a.Stance]-weight[b.Stance], a.Severity.Rank()-b.Severity.Rank())
	})
	for _, r := range rulings {
		entries = append(entries, entry{kind: said, ids: Members(*s.groups[r.ID]), remark: r.remarkOn(*shown.groups[r.ID])})
	}
	return entries
}

// ratings returns the severities that one reply sets. after is shown with the reply's merges.
func ratings(shown, after *state, rulings []Response) (entries []entry) {
	upheld, doubted, given := map[*schema.Finding]bool{}, map[*schema.Finding]bool{}, map[string]bool{}
	for _, r := range rulings {
		group := after.groups[r.ID]
		upheld[group], doubted[group] = upheld[group] || r.Stance == schema.Uphold, doubted[group] || r.Stance == schema.Undecided
	}
	for _, r := range rulings {
		if r.Severity == "" || r.Stance == schema.Dismiss {
			continue
		}
		// Doubt never lowers a finding, but a judge in doubt may still see that it would be worse.
		group, ids := after.groups[r.ID], Members(*shown.groups[r.ID])
		atLeast := r.Stance == schema.Undecided || doubted[group] && !upheld[group]
		entries = append(entries, entry{kind: rated, ids: ids, severity: r.Severity, atLeast: atLeast})
		for _, id := range ids {
			given[id] = given[id] || !atLeast
		}
	}
	// Upholding with no severity confirms the present one, against a judge beside it that lowers it.
	for _, r := range rulings {
		for _, id := range Members(*after.groups[r.ID]) {
			named := slices.Contains(Members(*shown.groups[r.ID]), id)
			if r.Stance == schema.Uphold && (!given[id] || named && r.Severity == "") {
				entries = append(entries, entry{kind: rated, ids: []string{id}, severity: shown.severity(id)})
			}
		}
	}
	return entries
}
