package ledger

import (
	"slices"

	"example.com/prr/schema"
)

// state is what some of the log's entries add up to.
type state struct {
	// groups leads from the id of a finding to its group, which is the finding itself until it is merged.
	groups map[string]*schema.Finding
	// history holds the entries that apply to each finding, starting with the one that raised it.
	history map[string][]*entry
}

func (l *Log) fold(include func(*entry) bool) *state {
	s := &state{groups: map[string]*schema.Finding{}, history: map[string][]*entry{}}
	for _, e := range l.entries {
		if !include(e) {
			continue
		}
		if e.kind == raised {
			s.groups[e.ids[0]] = new(*e.finding)
		}
		var groups []*schema.Finding
		for _, id := range e.ids {
			if f := s.groups[id]; f != nil {
				s.history[id] = append(s.history[id], e)
				if !slices.Contains(groups, f) {
					groups = append(groups, f)
				}
			}
		}
		if e.kind == merged && len(groups) == 2 {
			s.merge(groups[0], groups[1])
		}
		for _, f := range groups {
			if e.kind == said {
				f.Thread = append(slices.Clip(f.Thread), e.remark)
				if e.remark.Stance == schema.Yield {
					s.settleChallenges(f, e.remark.Role)
				}
			} else if to := e.finding; e.kind == reworded && f.ID == to.ID {
				f.Title, f.Detail, f.Fix, f.Category, f.Effort = to.Title, to.Detail, to.Fix, to.Category, to.Effort
			}
		}
	}
	for id, f := range s.groups {
		if id == f.ID {
			s.setStatus(f)
		}
	}
	return s
}

// list returns each group once, by id.
func (s *state) list() []schema.Finding {
	findings := make([]schema.Finding, 0, len(s.groups))
	for id, f := range s.groups {
		if id == f.ID {
			findings = append(findings, *f)
		}
	}
	SortByID(findings)
	return findings
}

// latest returns the matching entries on a finding that no other matching entry overrules.
// There are several where steps ran side by side, or where one reply contradicts itself.
func (s *state) latest(id string, match func(*entry) bool) []*entry {
	var entries []*entry
	for _, e := range s.history[id] {
		if match(e) {
			entries = append(slices.DeleteFunc(entries, e.overrules), e)
		}
	}
	return entries
}

func (s *state) mayMerge(id, otherID string) bool {
	f, other := s.groups[id], s.groups[otherID]
	return f != nil && other != nil && f != other && Open(*f) && Open(*other)
}

// merge makes one group of two, under the lower id.
func (s *state) merge(lead, member *schema.Finding) {
	if compareIDs(lead.ID, member.ID) > 0 {
		lead, member = member, lead
	}
	for _, author := range member.RaisedBy {
		if !slices.Contains(lead.RaisedBy, author) {
			lead.RaisedBy = append(slices.Clip(lead.RaisedBy), author)
		}
	}
	// A carried finding has no code once its lines have been edited.
	edited := s.history[lead.ID][0].carried && len(lead.Code) == 0 && len(member.Code) > 0
	// Rules on in_diff must match a group whichever member has the lower id.
	outdone := lead.Grounding == schema.Located && (member.InDiff && !lead.InDiff || member.Line > 0 && lead.Line == 0)
	if (lead.Grounding != schema.Located || edited || outdone) && member.Grounding == schema.Located {
		was := *lead
		lead.File, lead.Line, lead.EndLine, lead.Side, lead.Quote = member.File, member.Line, member.EndLine, member.Side, member.Quote
		lead.InDiff, lead.Grounding, lead.Code, lead.Replacement = member.InDiff, member.Grounding, member.Code, member.Replacement
		// The fingerprint goes with the place. The group keeps the other too, which an ignore may name.
		lead.Fingerprint, member.Fingerprint = member.Fingerprint, lead.Fingerprint
		if !edited { // so that the group still names every member's place
			member.File, member.Line, member.EndLine, member.Side, member.Code = was.File, was.Line, was.EndLine, was.Side, was.Code
		}
	}
	lead.Thread = slices.Concat(lead.Thread, member.Thread)
	lead.Duplicates = slices.Concat(lead.Duplicates, member.Duplicates, []schema.Wording{{
		ID: member.ID, RaisedBy: s.history[member.ID][0].finding.RaisedBy, Title: member.Title, Detail: member.Detail, Fix: member.Fix,
		File: member.File, Line: member.Line, Fingerprint: member.Fingerprint, Tool: member.Tool,
		EndLine: member.EndLine, Side: member.Side, Code: member.Code,
	}})
	slices.SortFunc(lead.Duplicates, func(a, b schema.Wording) int { return compareIDs(a.ID, b.ID) })
	for _, id := range Members(*member) {
		if s.groups[id] != nil { // and not a duplicate that it was raised with
			s.groups[id] = lead
		}
	}
}

// Members returns the id of a finding, and those of the findings that were merged into it.
func Members(f schema.Finding) []string {
	ids := []string{f.ID}
	for _, wording := range f.Duplicates {
		ids = append(ids, wording.ID)
	}
	return ids
}
