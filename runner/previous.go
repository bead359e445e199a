package runner

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/repo/snapshot"
	"example.com/prr/internal/review/ledger"
	"example.com/prr/internal/review/memory"
	"example.com/prr/schema"
)

// recallPrevious sets the previous review against the subject, and decides what reviewers get.
func (s *setup) recallPrevious(ctx context.Context) error {
	if s.raises {
		defer func() { s.shape = s.findShape() }() // what is recalled, and how much is reviewed again, can seat more roles
	}
	if s.Previous == nil {
		return nil
	}
	if !s.raises {
		return fmt.Errorf("recipe %s raises no findings, so it cannot build on a previous review", s.recipe.Name.Value)
	}
	if err := memory.Check(s.Previous); err != nil {
		return fmt.Errorf("the previous review cannot be used: %w", err)
	}
	if s.Earlier != nil && s.Earlier.Recall != nil {
		s.recalled = s.Earlier.Recall
		return nil
	}
	code := memory.Code{Dir: s.Dir, Subject: s.Subject, Files: screenedFiles{snapshot.Open(ctx, s.Dir, s.Subject), s.screen}, Screen: s.screen, Rules: s.recipe.Subject}
	s.recalled = memory.NewRecall(ctx, s.Previous, s.policyDigest(), code)
	s.shape = s.findShape()
	if reason := s.reasonToReviewAll(); reason != "" {
		s.recalled.ReviewAll(reason)
	}
	if s.recalled.Scope == schema.ScopeAll && len(s.openingSteps()) == len(s.recipe.Steps) {
		s.recalled.Note = "The recipe asks no reviewer, so its commands checked everything again."
	}
	s.screen.Value(s.recalled)
	return ctx.Err()
}

// policyDigest covers all but the subject's files that decides what a review finds.
func (s *setup) policyDigest() string {
	focus := s.Subject.Text
	if s.Subject.Kind == schema.SubjectText {
		focus = ""
	}
	deciding := []any{s.inputs, s.brief.AllDocuments(), s.brief.Ignores}
	for _, own := range s.brief.Roles { // a page may go to another role than before
		deciding = append(deciding, own.Role, own.Documents)
	}
	if pull := s.pullAsRead(); len(pull) > 0 {
		deciding = append(deciding, pull)
	}
	if s.brief.RulesDigest != "" {
		deciding = append(deciding, s.brief.RulesDigest)
	}
	policy, _ := json.Marshal(deciding) // they are stored as JSON too
	return memory.Digest(s.screen.Text(s.recipe.Resolved), string(policy), string(s.Subject.Kind), focus, strconv.FormatBool(s.Script != nil))
}

// unchanged reports whether the last complete review covered all of the subject.
func (s *setup) unchanged() bool { return s.recalled != nil && s.recalled.Scope == schema.ScopeNothing }

// noReviewers reports whether the run has nothing to give reviewers.
func (s *setup) noReviewers() bool { return s.nothingToReview() || s.unchanged() }

// forReviewers returns as much of the subject as reviewers get.
func (r *run) forReviewers() *schema.Subject {
	if r.recalled != nil && r.recalled.Scope == schema.ScopeChanges {
		return &r.recalled.Changes
	}
	return &r.Subject
}

// stepsToRun leaves out the steps that have nothing to do. An opening command still runs on an
// unchanged subject, since a rebase can change its result.
func (s *setup) stepsToRun() []schema.Step {
	switch {
	case s.nothingToReview():
		return nil
	case s.unchanged():
		return s.openingSteps()
	}
	return s.recipe.Steps
}

// openingSteps returns the steps before the first that can call a model.
func (p *Plan) openingSteps() []schema.Step {
	for i, step := range p.recipe.Steps {
		if p.byID[step.ID.Value].busy && !p.isCommand(step.ID.Value) {
			return p.recipe.Steps[:i]
		}
	}
	return p.recipe.Steps
}

func (p *Plan) needsNoModel(id string) bool {
	return slices.ContainsFunc(p.openingSteps(), func(step schema.Step) bool { return step.ID.Value == id })
}

func (p *Plan) isCommand(id string) bool {
	return slices.ContainsFunc(p.effects, func(e Effect) bool { return e.Step == id && e.Argv != nil && e.Confined == nil })
}

// opensWithRoles reports whether a run on an unchanged subject needs seats: for an expression, or to match a linter's finding with an ignore.
func (s *setup) opensWithRoles() bool {
	return slices.ContainsFunc(s.openingSteps(), func(step schema.Step) bool {
		return s.byID[step.ID.Value].seesRoles || s.isLinter(step.ID.Value) && len(s.brief.Ignores) > 0
	})
}

// runSteps runs the recipe's steps between the two things that no step can skip: the recheck of
// earlier findings, and matching new findings with them.
func (r *run) runSteps(ctx context.Context) error {
	r.folderAtStart = r.folderForLinters(ctx)
	// Earlier findings are carried first, so that a run that is refused does not forget them.
	if err := r.carry(ctx, r.checkConfinement(ctx)); err != nil {
		return err
	}
	ended := r.frame().Run(ctx, r.stepsToRun())
	if err := r.recognize(ctx, ended); err != nil {
		return err
	}
	return ended
}

// maxWaiverChars bounds the reason that a waived finding keeps.
const maxWaiverChars = 300

// carry enters the previous review's findings, waives and rechecks them, and tells reviewers of them.
// If the run is refused, it asks and runs nothing, and returns that error.
func (r *run) carry(ctx context.Context, refused error) error {
	if r.recalled == nil {
		if len(r.Waivers)+len(r.Disputes) > 0 {
			r.frame().Warn("waivers and replies were not used, since there is no previous review")
		}
		return refused
	}
	r.result.Since = &schema.Since{Scope: r.recalled.Scope, Note: r.recalled.Note}
	for _, f := range r.Previous.Findings {
		if f.History.Closed() {
			r.result.Since.ClosedEarlier = append(r.result.Since.ClosedEarlier, f.ID)
		}
	}
	r.answered = slices.Clone(r.Previous.Answered)
	if r.recalled.Scope != schema.ScopeAll {
		changed := textsByPath(r.recalled.Changes)
		for _, file := range r.Subject.Files {
			if changed[file.Path] == nil {
				r.shown.add(file.Path, true)
			}
		}
	}
	f := r.memoryFrame(memory.RecheckStep)
	var findings []schema.Finding
	for _, c := range r.recalled.Findings {
		findings = append(findings, c.Finding())
	}
	r.ledger.Continue(r.Previous.Raised)
	f.state.view.Carry(findings)
	f.settleUndone(ctx)
	for _, w := range r.newWaivers() {
		r.answered = append(r.answered, memory.WaiverKey(w))
		switch c := r.carried(w.Finding); {
		case c == nil:
			f.Warn("%s waived %s, which is no finding of the previous review", w.Who, w.Finding)
		case !c.History.Closed():
			f.state.view.Decide(c.ID, schema.HistoryWaived, strings.TrimSuffix("waived by "+w.Who+": "+plaintext.Line(w.Reason, maxWaiverChars), ": "))
		}
	}
	// Like a waiver, a reply to a finding that is not open must not wait until it has become worse.
	open := r.toRecheck()
	for _, said := range r.Disputes {
		if !slices.ContainsFunc(open, func(c memory.Carried) bool { return c.ID == said.Finding }) {
			r.answered = appendNew(r.answered, []string{memory.ReplyKey(said)})
		}
	}
	err := refused
	if err == nil {
		err = f.matchCarriedIgnores(ctx, findings)
	}
	if r.restoreIgnores(); err == nil {
		err = r.askAboutIgnores(ctx)
	}
	if err == nil {
		err = f.retest(ctx)
	}
	if err == nil {
		err = f.recheck(ctx)
	}
	r.tellOfPrevious()
	if published := f.publish(); err == nil {
		return published
	}
	return err
}

// newWaivers leaves out those that have been used, so that none covers a finding that has since become worse.
func (s *setup) newWaivers() []schema.Waiver {
	return slices.DeleteFunc(slices.Clone(s.Waivers), func(w schema.Waiver) bool { return slices.Contains(s.Previous.Answered, memory.WaiverKey(w)) })
}

// carried returns the previous review's finding of this id, or nil.
func (s *setup) carried(id string) *memory.Carried {
	if s.recalled != nil {
		if i := slices.IndexFunc(s.recalled.Findings, func(c memory.Carried) bool { return c.ID == id }); i >= 0 {
			return &s.recalled.Findings[i]
		}
	}
	return nil
}

// asStored returns a carried finding as the previous review left it.
func (s *setup) asStored(id string) schema.Remembered {
	if i := slices.IndexFunc(s.Previous.Findings, func(f schema.Remembered) bool { return f.ID == id }); i >= 0 {
		return s.Previous.Findings[i]
	}
	return schema.Remembered{}
}

func (s *setup) hasNewWaiver(id string) bool {
	return slices.ContainsFunc(s.newWaivers(), func(w schema.Waiver) bool { return w.Finding == id })
}

// showCarried adds the carried findings to those of each step, so that no expression that reads a step's misses them.
func (f *Frame) showCarried() {
	r := f.run
	if r.recalled == nil {
		return
	}
	// A used recipe's reviewers also list what the linters before it raised.
	hasLinted := func(tool string) bool { return r.isLinter(tool) && r.runs[tool] > 0 }
	isShown := func(finding schema.Finding) bool {
		return r.isCarriedFor(f.in, finding) || r.carried(finding.ID) != nil && slices.ContainsFunc(r.toolsOf(finding), hasLinted)
	}
	standing, _ := ledger.Order(r.findings)
	carried := slices.DeleteFunc(standing, func(finding schema.Finding) bool { return !isShown(finding) })
	ledger.SortByID(carried)
	carriedValues, _ := f.in.value(r.withPasts(carried)).([]any)
	inCarriedGroup := map[string]bool{}
	for _, group := range r.findings {
		for _, id := range ledger.Members(group) {
			inCarriedGroup[id] = isShown(group)
		}
	}
	steps, _ := f.vars()["steps"].(map[string]any)
	for _, s := range f.plan().steps {
		value, isObject := steps[s.ID.Value].(map[string]any)
		if !s.keepsFindings || !isObject {
			continue
		}
		own, _ := value["findings"].([]any)
		own = slices.DeleteFunc(slices.Clone(own), func(item any) bool {
			finding, _ := item.(map[string]any)
			id, _ := finding["id"].(string)
			return inCarriedGroup[id]
		})
		all := slices.Clip(carriedValues)
		if id := f.in.stepID(s.ID.Value); r.isLinter(id) {
			all, _ = f.in.value(r.withPasts(r.withCarriedOf(id, nil))).([]any)
		} else if s.used != nil {
			ofOthers := func(finding schema.Finding) bool { return !r.mayBeFrom(&invocation{step: id}, finding) }
			all, _ = f.in.value(slices.DeleteFunc(slices.Clone(carried), ofOthers)).([]any)
		}
		s.setFindings(value, append(all, own...))
	}
}
