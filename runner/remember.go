package runner

import (
	"cmp"
	"slices"
	"strings"

	"example.com/prr/internal/review/memory"
	"example.com/prr/schema"
)

// memory returns what a later review needs to know, once the result has its outcome. stop is nil unless one ended the steps.
func (r *run) memory(stop *Stop) *schema.Memory {
	if !r.raises {
		return nil
	}
	m := &schema.Memory{Version: schema.MemoryVersion, Head: r.Subject.Head, Raised: r.ledger.Count(), Answered: r.answered}
	raisedMore, fixedMore, unmerged := false, false, r.ledger.Unmerged()
	for _, f := range r.ledger.Findings() {
		stands := slices.ContainsFunc(r.result.Findings, func(standing schema.Finding) bool { return standing.ID == f.ID })
		if c := r.carried(f.ID); stands || c != nil {
			m.Findings = append(m.Findings, r.remembered(f, stands, unmerged))
			raisedMore = raisedMore || c == nil || c.Head != "" || len(f.Duplicates) > 0
			fixedMore = fixedMore || c != nil && c.History != schema.HistoryFixed && f.History == schema.HistoryFixed && !r.settledByLinter(*c)
		} else if f.Status == schema.Dismissed {
			m.Findings = append(m.Findings, r.dismissedOfLinters(f, unmerged)...)
		} else if f.Tool != "" && !f.Status.Dropped() && (len(f.Thread)+len(f.Duplicates) > 0 || f.Severity != r.lintedAs(f.ID).Severity) {
			// It may be ignored only for what models made of it, and will be reported again in a run that calls none.
			m.Findings = append(m.Findings, r.remembered(f, false, unmerged))
		}
	}
	unread := slices.ContainsFunc(r.Subject.Files, func(f schema.File) bool { return !r.shown.files[f.Path] })
	asked := r.noReviewers() || r.reviewCalls() > 0
	switch {
	case r.result.Outcome.Finished() && !r.result.Degraded && !unread && asked && !r.hasHoleInSteps():
		m.Reviewed = memory.Describe(r.Subject, r.policyDigest())
		m.Reviewed.Raised, m.Reviewed.Settings = m.Raised, r.shape.settings
		if stop != nil && r.reviewCalls() > 0 && !r.past[r.shape.lastReview] { // it kept a reviewer from the subject
			m.Reviewed.Settings = ""
		}
		for i := range m.Findings {
			m.Findings[i].Late = false
		}
	case r.Previous != nil && r.Previous.Reviewed != nil:
		if m.Reviewed = new(*r.Previous.Reviewed); raisedMore {
			m.Reviewed.Later = r.recalled.Later
		}
		if fixedMore { // the record is from before the fix, so undoing that would look like no change
			m.Reviewed.Policy = ""
		}
	default:
		return m
	}
	// A verdict that memory cannot carry must be reached again, from the whole subject.
	if stop != nil && stop.Fail && r.reviewCalls() > 0 {
		m.Reviewed.Policy = ""
	}
	return m
}

// hasHoleInSteps reports whether the review has a hole that a later run would not see unless it ran the steps again.
func (r *run) hasHoleInSteps() bool {
	return r.lintedOther.Load() || r.checkProseIsWeighed() != nil || r.leftTextUnread() || slices.ContainsFunc(r.result.Coverage.Skipped, func(skip schema.Skip) bool {
		return skip.Gap && !slices.ContainsFunc(r.Subject.Skipped, func(own schema.Skip) bool { return own.Path == skip.Path })
	})
}

// remembered returns what memory keeps of a group: the group as rules saw it, and what kept it from being ignored.
func (r *run) remembered(group schema.Finding, stands bool, unmerged map[string]*schema.Finding) schema.Remembered {
	f := group
	if stands {
		f = r.byMemberThatCounts(group, unmerged)
	}
	kept := memory.Remember(f)
	kept.Linted = r.lintedAs(f.ID)
	kept.ID, kept.History, kept.Why = group.ID, cmp.Or(group.History, schema.HistoryNew), group.Why
	if len(r.recipe.Used) > 0 {
		kept.Steps = r.stepsOf(group)
	}
	whole := forRules(r.withPast(schema.Finding{ID: group.ID, Thread: group.Thread, Duplicates: f.Duplicates}))
	kept.Thread, kept.Duplicates = whole.Thread, whole.Duplicates
	if ignore, ok := r.ignoring(f); ok && !stands {
		kept.Ignore = ignore.Key()
	}
	kept.OtherTests = r.otherTests(group, kept.Reproduction, unmerged)
	if first := r.carried(group.ID); first != nil {
		kept.Late, kept.SparedBy = first.Late || first.Head != "" || len(group.Duplicates) > 0, first.SparedBy
	}
	if stands && len(group.Duplicates) > 0 && (f.ID != group.ID || f.Fingerprint != group.Fingerprint || !r.isSpared(r.withPast(f))) {
		kept.SparedBy = r.sparedBy(group, unmerged)
	}
	c := r.carried(f.ID)
	if c == nil {
		return kept
	}
	if group.Status.Dropped() {
		kept.Status = c.Status // it has that again if it is reopened
	}
	kept.Left = c.Left
	if len(f.Code) == 0 {
		kept.Code, kept.Edited = c.Code, c.Edited
	}
	// Once it has been raised again, no earlier change has fixed it.
	if len(group.Duplicates) == 0 && (!kept.History.Closed() || kept.History == schema.HistoryFixed) {
		kept.Edits = c.Edits
	}
	if kept.History == schema.HistoryFixed {
		kept.Proof = cmp.Or(r.proofs[f.ID], c.Proof)
	}
	return kept
}

// byMemberThatCounts gives a standing group the words and place of another member, if its own would be ignored.
// A later review rechecks only that one fault, and matches the ignore file with only that one place.
func (r *run) byMemberThatCounts(group schema.Finding, unmerged map[string]*schema.Finding) schema.Finding {
	members := membersThatCount(group, unmerged)
	covered := r.isInIgnoreFile(group) || slices.ContainsFunc(members, func(member schema.Finding) bool {
		return member.Fingerprint == group.Fingerprint && r.isInIgnoreFile(member) // the group took its place
	})
	if len(group.Duplicates) == 0 || !covered && r.isSpared(r.withPast(group)) {
		return group
	}
	members = slices.DeleteFunc(members, r.isInIgnoreFile)
	i := max(0, slices.IndexFunc(members, func(member schema.Finding) bool { return r.isSpared(r.withPast(member)) }))
	if len(members) == 0 || !covered && members[i].ID == group.ID {
		return group
	}
	f := members[i]
	f.Severity, f.Status, f.RaisedBy, f.Upheld = group.Severity, group.Status, group.RaisedBy, group.Upheld
	if f.Tool == "" { // a linter knows its finding by the category
		f.Category, f.Certainty, f.Effort = group.Category, group.Certainty, group.Effort
	}
	f.Proof, f.Reproduction = group.Proof, group.Reproduction
	f.Duplicates = append(slices.Clip(group.Duplicates), schema.Wording{ID: group.ID, RaisedBy: group.RaisedBy, File: group.File, Line: group.Line, Tool: group.Tool})
	if j := slices.IndexFunc(f.Duplicates, func(w schema.Wording) bool { return w.ID == f.ID && w.File == f.File }); j >= 0 {
		f.Duplicates = slices.Delete(f.Duplicates, j, j+1)
	}
	return f
}

// sparedBy returns the form in which drop-if fails to match a standing group, or nil if there is no drop-if.
func (r *run) sparedBy(group schema.Finding, unmerged map[string]*schema.Finding) *schema.Finding {
	for _, member := range membersThatCount(group, unmerged) {
		forms := r.formsOf(member, group)
		if i := slices.IndexFunc(forms, r.isSpared); r.drops && i >= 0 && !r.isInIgnoreFile(member) {
			return new(forRules(forms[i]))
		}
	}
	return nil
}

// forRules leaves out of a finding the long texts that memory has no room for.
func forRules(f schema.Finding) schema.Finding {
	thread, duplicates := f.Thread, f.Duplicates
	f.Thread, f.Duplicates, f.Code, f.Replacement, f.Reproduction = nil, nil, nil, "", schema.Reproduction{}
	for _, remark := range thread {
		remark.Reason = ""
		f.Thread = append(f.Thread, remark)
	}
	for _, w := range duplicates {
		f.Duplicates = append(f.Duplicates, schema.Wording{ID: w.ID, RaisedBy: w.RaisedBy, File: w.File, Line: w.Line, Tool: w.Tool})
	}
	return f
}

// withPast gives a carried finding the thread and duplicates of earlier reviews, so that a rule on them still holds.
func (r *run) withPast(f schema.Finding) schema.Finding {
	if c := r.carried(f.ID); c != nil {
		f.Thread, f.Duplicates = slices.Concat(c.Thread, f.Thread), slices.Concat(c.Duplicates, f.Duplicates)
	}
	return f
}

// withPasts is withPast for a list, which it changes.
func (r *run) withPasts(findings []schema.Finding) []schema.Finding {
	for i, f := range findings {
		findings[i] = r.withPast(f)
	}
	return findings
}

// reviewCalls counts the calls that the recipe's own steps have made.
func (r *run) reviewCalls() (count int) {
	for _, call := range r.result.Calls {
		if !strings.HasPrefix(call.Address, memoryAddress) {
			count++
		}
	}
	return count
}
