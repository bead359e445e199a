package runner

import (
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
	for _, f := range r.ledger.Findings() {
		kept, c := memory.Remember(f), r.carried(f.ID)
		if c != nil && len(f.Code) == 0 {
			kept.Code, kept.Edited = c.Code, c.Edited
		}
		if ignore, ok := r.ignoring(f); ok {
			kept.Ignore = memory.IgnoreKey(ignore)
		}
		if c != nil || slices.ContainsFunc(r.result.Findings, func(standing schema.Finding) bool { return standing.ID == f.ID }) {
			m.Findings = append(m.Findings, kept)
		}
	}
	unread := slices.ContainsFunc(r.Subject.Files, func(f schema.File) bool { return !r.shown.files[f.Path] })
	asked := r.noReviewers() || r.reviewCalls() > 0
	switch {
	case r.result.Outcome.Finished() && !r.result.Degraded && !unread && asked:
		m.Reviewed = memory.Describe(r.Subject, r.policyDigest())
	case r.Previous != nil && r.Previous.Reviewed != nil:
		m.Reviewed = new(*r.Previous.Reviewed)
	default:
		return m
	}
	// A verdict that memory cannot carry must be reached again, from the whole subject.
	if stop != nil && stop.Fail && r.reviewCalls() > 0 || slices.ContainsFunc(r.recipe.Gate, r.failedOnReplies) {
		m.Reviewed.Policy = ""
	}
	return m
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
