package runner

import (
	"cmp"
	"slices"
	"strings"

	"example.com/prr/internal/recipe/lang"
	"example.com/prr/internal/review/memory"
	"example.com/prr/schema"
)

// memory returns what a later review needs to know, once the result has its outcome. stop is nil unless one ended the steps.
func (r *run) memory(stop *Stop) *schema.Memory {
	if !r.raises {
		return nil
	}
	m := &schema.Memory{Version: schema.MemoryVersion, Head: r.Subject.Head, Raised: r.ledger.Count(), Answered: r.answered}
	raisedMore, unmerged := false, r.ledger.Unmerged()
	for _, f := range r.ledger.Findings() {
		stands := slices.ContainsFunc(r.result.Findings, func(standing schema.Finding) bool { return standing.ID == f.ID })
		if c := r.carried(f.ID); stands || c != nil {
			m.Findings, raisedMore = append(m.Findings, r.remembered(f, stands, unmerged)), raisedMore || c == nil
		} else if f.Tool != "" && f.Status == schema.Dismissed {
			// The linter will report it again, in a run that may call no judge.
			kept := memory.Remember(f)
			kept.History, kept.Why = schema.HistoryWithdrawn, f.Reason
			m.Findings = append(m.Findings, kept)
		}
	}
	unread := slices.ContainsFunc(r.Subject.Files, func(f schema.File) bool { return !r.shown.files[f.Path] })
	asked := r.noReviewers() || r.reviewCalls() > 0
	switch {
	case r.result.Outcome.Finished() && !r.result.Degraded && !unread && asked:
		m.Reviewed = memory.Describe(r.Subject, r.policyDigest())
		m.Reviewed.Raised = m.Raised
	case r.Previous != nil && r.Previous.Reviewed != nil:
		if m.Reviewed = new(*r.Previous.Reviewed); raisedMore {
			m.Reviewed.Later = r.recalled.Later()
		}
	default:
		return m
	}
	// A verdict that memory cannot carry must be reached again, from the whole subject.
	if stop != nil && stop.Fail && r.reviewCalls() > 0 || slices.ContainsFunc(r.recipe.Gate, r.failedOnReplies) {
		m.Reviewed.Policy = ""
	}
	return m
}

// remembered returns what memory keeps of a group. That is its first finding, unless it stands only
// because of another: the first would be ignored on its own, and the other lost.
func (r *run) remembered(group schema.Finding, stands bool, unmerged map[string]*schema.Finding) schema.Remembered {
	counts := func(f schema.Finding) bool {
		f.Duplicates = nil
		_, ignored, _ := r.frame().ignoring(f, []schema.Finding{f}) // publish has reported any error
		return !ignored
	}
	f := group
	if stands && len(group.Duplicates) > 0 && !counts(group) {
		members := membersThatCount(group, unmerged)
		if i := slices.IndexFunc(members, counts); i >= 0 {
			f = members[i]
			f.Severity, f.Status, f.RaisedBy, f.Upheld = group.Severity, group.Status, group.RaisedBy, group.Upheld
		}
	}
	kept := memory.Remember(f)
	kept.ID, kept.History, kept.Why = group.ID, cmp.Or(group.History, schema.HistoryNew), group.Why
	if ignore, ok := r.ignoring(f); ok && !stands {
		kept.Ignore = memory.IgnoreKey(ignore)
	}
	c := r.carried(f.ID)
	if c == nil {
		return kept
	}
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

func (r *run) failedOnReplies(rule schema.Rule) bool {
	return r.restsOnReplies(schema.Expr(rule.FailIf)) && slices.ContainsFunc(r.result.Gate, func(v schema.Verdict) bool {
		return v.Triggered && v.Condition == rule.FailIf.Source
	})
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

// outlives reports whether a use of a step has a value in a run that asks no reviewer.
func (p *Plan) outlives(use lang.Use) bool {
	_, id := rootOf(use)
	return p.needsNoModel(id) || len(use.Path) > 2 && use.Path[2] == "findings" && p.byID[id] != nil && p.byID[id].keepsFindings
}

// restsOnReplies reports whether an expression reads something that models said and memory does not keep.
func (p *Plan) restsOnReplies(source schema.Expr) bool {
	compiled := p.exprs[source]
	return compiled != nil && slices.ContainsFunc(compiled.Uses(), func(use lang.Use) bool {
		root, member := rootOf(use)
		return root == "steps" && !p.outlives(use) || root == "roles" || root == "outputs" && slices.ContainsFunc(p.recipe.Outputs, func(o schema.Output) bool {
			return o.Value != source && (member == "" || o.Name.Value == member && p.restsOnReplies(o.Value))
		})
	})
}
