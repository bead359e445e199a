// Package ledger keeps the books on findings. Models propose stances; the pure
// functions here decide what those stances change.
package ledger

import (
	"slices"

	"example.com/prr/schema"
)

// statusOf works out what became of a finding from its grounding and its thread.
// It never gives schema.Ignored: that is a policy's doing, through Ignore.
func statusOf(f schema.Finding) schema.Status {
	ruling := lastRuling(f).Stance
	switch {
	case f.Grounding == schema.FileInvented:
		return schema.Ungrounded
	case ruling == schema.Dismiss:
		return schema.Dismissed
	case ruling != schema.Uphold && conceded(f):
		return schema.Withdrawn
	case ruling != schema.Uphold && len(Challengers(f)) > 0:
		return schema.Contested
	case has(f, schema.Challenge):
		return schema.Survived
	case len(f.RaisedBy) > 1 || has(f, schema.Accept):
		return schema.Consensus
	}
	return schema.Single
}

// settle fills in every field of a finding that follows from the others.
func settle(f schema.Finding) schema.Finding {
	f.Rank = f.Severity.Rank()
	f.Upheld = lastRuling(f).Stance == schema.Uphold
	f.Status = statusOf(f)
	f.Confidence = confidence(f.Status)
	f.Reason = dropReason(f)
	return f
}

// Ignore drops a settled finding on a policy's word. An ungrounded one stays ungrounded.
func Ignore(f schema.Finding, reason string) schema.Finding {
	if f.Status != schema.Ungrounded {
		f.Status, f.Confidence, f.Reason = schema.Ignored, confidence(schema.Ignored), reason
	}
	return f
}

// Open reports whether models may still argue over a finding. An ignored one is open,
// since what they say can take it out of the policy's reach.
func Open(f schema.Finding) bool {
	status := statusOf(f)
	return status != schema.Ungrounded && status != schema.Dismissed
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
	return slices.ContainsFunc(f.RaisedBy, func(author string) bool { return lastAnswer(f, author).Stance == schema.Defend })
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
			open--
		}
	}
	return open
}

func conceded(f schema.Finding) bool {
	holdsOut := func(author string) bool { return lastAnswer(f, author).Stance != schema.Concede }
	return len(f.RaisedBy) > 0 && !slices.ContainsFunc(f.RaisedBy, holdsOut)
}

func has(f schema.Finding, stance schema.Stance) bool {
	return slices.ContainsFunc(f.Thread, func(r schema.Remark) bool { return r.Stance == stance })
}

func lastRuling(f schema.Finding) schema.Remark {
	return last(f, func(r schema.Remark) bool { return r.Stance == schema.Uphold || r.Stance == schema.Dismiss })
}

func lastAnswer(f schema.Finding, author string) schema.Remark {
	return last(f, func(r schema.Remark) bool {
		return r.Role == author && (r.Stance == schema.Concede || r.Stance == schema.Defend)
	})
}

func last(f schema.Finding, match func(schema.Remark) bool) schema.Remark {
	for _, remark := range slices.Backward(f.Thread) {
		if match(remark) {
			return remark
		}
	}
	return schema.Remark{}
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

func dropReason(f schema.Finding) string {
	switch f.Status {
	case schema.Ungrounded:
		return "it cites " + f.File + ", which does not exist"
	case schema.Dismissed:
		return because("the judge dismissed it", lastRuling(f))
	case schema.Withdrawn:
		return because("its author conceded", lastAnswer(f, f.RaisedBy[0]))
	default:
		return ""
	}
}

func because(event string, remark schema.Remark) string {
	if remark.Reason == "" {
		return event
	}
	return event + ": " + remark.Reason
}
