package ledger

import (
	"slices"

	"example.com/prr/schema"
)

// setStatus fills in the fields of a group that follow from its members' entries. A group is as
// severe as its worst member, and stands while any member does, so a merge loses nothing.
func (s *state) setStatus(f *schema.Finding) {
	stands, dismissed := false, false
	f.Severity, f.Upheld, f.Reason, f.IgnoredBy = s.severity(f.ID), false, "", ""
	for _, id := range Members(*f) {
		if s.history[id] == nil {
			continue // a duplicate that the finding was raised with
		}
		ruling := s.ruling(id)
		f.Upheld, dismissed = f.Upheld || ruling == schema.Uphold, dismissed || ruling == schema.Dismiss
		stands = stands || !s.closed(id) && (ruling == schema.Uphold || ruling == "" && !s.conceded(id))
		// A linter's repeat joins a carried finding before any judge has seen it.
		rejected := ruling == schema.Dismiss && s.history[id][0].finding.Tool != "" && s.history[f.ID][0].carried && !s.closed(f.ID)
		if severity := s.severity(id); !rejected && severity.Rank() > f.Severity.Rank() {
			f.Severity = severity
		}
	}
	switch {
	case f.Grounding == schema.FileInvented:
		f.Status, f.Reason = schema.Ungrounded, "it cites "+f.File+", which does not exist"
	case !stands && dismissed:
		f.Status, f.Reason = schema.Dismissed, because("the judge dismissed it", last(*f, "", schema.Dismiss))
	case !stands && s.closed(f.ID):
		f.Status, f.Reason = closedStatus[s.decision(f.ID).history], s.decision(f.ID).why
	case !stands:
		f.Status, f.Reason = schema.Withdrawn, because("its author conceded", last(*f, f.RaisedBy[0], schema.Concede))
	case !f.Upheld && len(Challengers(*f)) > 0:
		f.Status = schema.Contested
	case has(*f, schema.Challenge):
		f.Status = schema.Survived
	case len(f.RaisedBy) > 1 || has(*f, schema.Accept):
		f.Status = schema.Consensus
	default:
		f.Status = schema.Single
	}
	s.setHistory(f, stands)
	s.setProof(f, stands)
	f.Rank, f.Confidence = f.Severity.Rank(), confidence(f.Status)
}

// ruling returns Uphold, Dismiss or "". Of judges that did not see each other, the one that upholds wins.
// A judge takes back its dismissal by leaving the finding undecided in a later pass.
func (s *state) ruling(id string) (stance schema.Stance) {
	for _, e := range s.latest(id, func(e *entry) bool { return matches(e.remark, "", schema.Uphold, schema.Dismiss) }) {
		if e.remark.Stance == schema.Uphold {
			return schema.Uphold
		}
		if !slices.ContainsFunc(s.history[id], func(later *entry) bool { return later.remark.Stance == schema.Undecided && later.isLaterPass(e) }) {
			stance = schema.Dismiss
		}
	}
	return stance
}

// conceded reports whether every author has given a finding up. Where a defence is also among the latest, it wins.
func (s *state) conceded(id string) bool {
	authors := s.history[id][0].finding.RaisedBy
	holdsOut := func(author string) bool {
		answers := s.latest(id, func(e *entry) bool { return matches(e.remark, author, schema.Defend, schema.Concede) })
		return len(answers) == 0 || slices.ContainsFunc(answers, func(e *entry) bool { return e.remark.Stance == schema.Defend })
	}
	return len(authors) > 0 && !slices.ContainsFunc(authors, holdsOut)
}

// severity returns the worst of the latest severities given to a finding, or else the one it was raised with.
func (s *state) severity(id string) (worst schema.Severity) {
	ratings := s.latest(id, func(e *entry) bool { return e.kind == rated })
	if s.history[id] != nil && !slices.ContainsFunc(ratings, func(e *entry) bool { return !e.atLeast }) {
		worst = s.history[id][0].finding.Severity
	}
	for _, e := range ratings {
		if e.severity.Rank() > worst.Rank() {
			worst = e.severity
		}
	}
	return worst
}

// Ignore drops a finding because an ignore or drop-if matches it. One that is ungrounded or closed stays so.
func Ignore(f schema.Finding, by schema.Ignorer, reason string) schema.Finding {
	if f.Status != schema.Ungrounded && !f.History.Closed() {
		if f.Status != schema.Dismissed {
			f.IgnoredBy = by
		}
		f.Status, f.Confidence, f.Reason = schema.Ignored, confidence(schema.Ignored), reason
	}
	return f
}

// Open reports whether models may still argue over a finding. An ignored one is open unless it
// was dismissed too, since a new severity or status can end the match that made it ignored.
func Open(f schema.Finding) bool {
	if f.Status == schema.Ignored {
		return f.IgnoredBy != "" || f.History.Closed()
	}
	return f.Status != schema.Ungrounded && f.Status != schema.Dismissed
}

// Challengers returns the roles whose challenge stands.
func Challengers(f schema.Finding) []string {
	var roles []string
	for _, remark := range f.Thread {
		if remark.Stance == schema.Challenge && !slices.Contains(roles, remark.Role) && openChallenges(f, remark.Role) > 0 {
			roles = append(roles, remark.Role)
		}
	}
	return roles
}

// Defended reports whether an author's last word on a finding was to defend it.
func Defended(f schema.Finding) bool {
	return slices.ContainsFunc(f.RaisedBy, func(author string) bool {
		return last(f, author, schema.Concede, schema.Defend).Stance == schema.Defend
	})
}

// settleChallenges lets one yield answer for each of a role's challenges to a group that it overrules.
// It repeats the yield, so that the thread alone tells which challenges stand.
func (s *state) settleChallenges(f *schema.Finding, role string) {
	standing := map[*entry]bool{}
	for _, id := range Members(*f) {
		for _, e := range s.latest(id, func(e *entry) bool { return matches(e.remark, role, schema.Challenge, schema.Yield) }) {
			if e.remark.Stance == schema.Challenge {
				standing[e] = true
			}
		}
	}
	for range openChallenges(*f, role) - len(standing) {
		f.Thread = append(f.Thread, schema.Remark{Role: role, Stance: schema.Yield})
	}
}

// openChallenges counts, since a role may have challenged several members of one group.
func openChallenges(f schema.Finding, role string) int {
	open := 0
	for _, remark := range f.Thread {
		switch {
		case remark.Role != role:
		case remark.Stance == schema.Challenge:
			open++
		case remark.Stance == schema.Yield:
			open = max(open-1, 0)
		}
	}
	return open
}

func has(f schema.Finding, stance schema.Stance) bool { return last(f, "", stance).Stance != "" }

// last returns the last remark in a finding's thread that matches, or the zero remark.
func last(f schema.Finding, role string, stances ...schema.Stance) schema.Remark {
	for _, remark := range slices.Backward(f.Thread) {
		if matches(remark, role, stances...) {
			return remark
		}
	}
	return schema.Remark{}
}

func matches(remark schema.Remark, role string, stances ...schema.Stance) bool {
	return (role == "" || remark.Role == role) && slices.Contains(stances, remark.Stance)
}

func confidence(status schema.Status) string {
	switch status {
	case schema.Contested:
		return "low"
	case schema.Single:
		return "medium"
	case schema.Survived, schema.Consensus:
		return "high"
	default:
		return "dropped"
	}
}

func because(event string, remark schema.Remark) string {
	if remark.Reason == "" {
		return event
	}
	return event + ": " + remark.Reason
}
