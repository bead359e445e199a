package runner

import (
	"cmp"
	"slices"
	"sync"

	"example.com/prr/internal/recipe/lang"
	"example.com/prr/internal/review/ledger"
	"example.com/prr/schema"
)

// applyIgnores drops the findings that the ignore file matches, and drop-if too if that is asked for.
func (f *Frame) applyIgnores(findings []schema.Finding, unmerged func() map[string]*schema.Finding, withDropIf bool) ([]schema.Finding, error) {
	if len(f.run.brief.Ignores) == 0 && !withDropIf {
		return findings, nil
	}
	unmerged = sync.OnceValue(unmerged)
	for i, group := range findings {
		members := []schema.Finding{group}
		if len(group.Duplicates) > 0 {
			members = membersThatCount(group, unmerged())
		}
		reason, by, err := f.ignoring(group, members, withDropIf)
		if err != nil {
			return findings, err
		}
		if by != "" {
			findings[i] = ledger.Ignore(group, by, reason)
		}
	}
	return findings, nil
}

// membersThatCount returns the members of a group that keep it standing, or all those of a dropped one.
func membersThatCount(group schema.Finding, unmerged map[string]*schema.Finding) (members []schema.Finding) {
	for _, id := range ledger.Members(group) {
		if member := unmerged[id]; member != nil && (group.Status.Dropped() || !member.Status.Dropped()) {
			members = append(members, *member)
		}
	}
	return members
}

// ignoring says what ignores a group, if anything does. Each member must be matched on its own, or a merge could drop a finding.
func (f *Frame) ignoring(group schema.Finding, members []schema.Finding, withDropIf bool) (reason string, by schema.Ignorer, err error) {
	for _, member := range members {
		ignore, matches := f.run.ignoring(member)
		why := ignore.Reason
		if by = cmp.Or(by, schema.ByIgnoreFile); !matches {
			by = schema.ByDropIf
		}
		for _, rule := range f.run.framesOver(member) {
			if matches || err != nil || !withDropIf {
				break
			}
			why = "the recipe's drop-if matches it: " + rule.recipe().DropIf.Source
			matches = !slices.ContainsFunc(f.run.formsOf(member, group), func(form schema.Finding) bool {
				var drops bool
				drops, err = rule.dropIf(form)
				return !drops || err != nil
			})
		}
		if !matches {
			return "", "", err
		}
		reason = cmp.Or(reason, why)
	}
	return reason, by, nil
}

// formsOf returns all that drop-if must match to drop a member: the member, whatever spared it in an
// earlier review, and its group, since a rule may spare what several roles raised.
func (r *run) formsOf(member, group schema.Finding) []schema.Finding {
	forms := []schema.Finding{r.withPast(member)}
	if c := r.carried(member.ID); c != nil && c.SparedBy != nil {
		forms = append(forms, *c.SparedBy)
		forms[1].History = member.History
	}
	if len(group.Duplicates) > 0 {
		forms = append(forms, r.withPast(group))
	}
	return forms
}

// ownStep names a step in one invocation of its recipe.
type ownStep struct {
	in   *invocation
	name string
}

// keepUndropped notes the step's findings as they are without drop-if, which is how drop-if reads them.
func (f *Frame) keepUndropped(value map[string]any) {
	r := f.run
	findings, _ := f.applyIgnores(f.state.view.Findings(), f.state.view.Unmerged, false)
	if used := r.latestOf(f.Step()); used != nil {
		findings = r.findingsOf(used)
	}
	value["findings"] = f.listed(findings)
	f.showCarried()
	r.undropped[ownStep{f.in, f.name()}] = value["findings"]
}

// dropIf evaluates the recipe's drop-if. One that reads a step drops nothing until the run is past that step.
func (f *Frame) dropIf(finding schema.Finding) (bool, error) {
	cond, past := f.recipe().DropIf, f.run.past
	if f.in != nil && f.in.past != nil {
		past = f.in.past
	}
	if cond.Source == "" || slices.ContainsFunc(f.run.predicates[cond].Uses(), func(use lang.Use) bool {
		root, id := rootOf(use)
		return root == "steps" && id != "" && !past[f.in.stepID(id)]
	}) {
		return false, nil
	}
	for step, undropped := range f.run.undropped {
		if value := f.valueOf(step.name); step.in == f.in && value != nil {
			defer func(shown any) { value["findings"] = shown }(value["findings"])
			value["findings"] = undropped
		}
	}
	return f.Matches(cond, finding)
}

func (r *run) isInIgnoreFile(f schema.Finding) bool {
	_, covered := r.ignoring(f)
	return covered
}

// isSpared reports whether no drop-if matches a finding in this form.
func (r *run) isSpared(form schema.Finding) bool {
	return !slices.ContainsFunc(r.framesOver(form), func(rule *Frame) bool {
		drops, _ := rule.dropIf(form) // publish has reported any error
		return drops
	})
}
