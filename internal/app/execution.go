package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"example.com/prr/internal/policy/secret"
	"example.com/prr/internal/replay/recipetest"
	"example.com/prr/internal/replay/script"
	"example.com/prr/internal/review/seating"
	"example.com/prr/internal/store"
	"example.com/prr/runner"
	"example.com/prr/schema"
	"example.com/prr/steps"
)

// execution is one go at a run: its start, a resume or a follow-up question.
type execution struct {
	project *Project
	// files is where the policy and the context are read.
	files    fs.FS
	origin   origin
	recipe   *Recipe
	config   *Config
	ui       UI
	prepared *runner.Prepared
	session  runner.Session
	script   *script.Script
	resumed  bool
	// isFollowUp is set for a question about a run, which has that run's id.
	isFollowUp bool
	// followUps were asked before the run was resumed.
	followUps []schema.FollowUp
	// stored and runs are nil in a run that is not saved.
	stored *store.Run
	runs   *store.Store
}

// newExecution has the runner prepare what an origin describes. earlier is nil for a new run.
// The execution's own origin has the context and the seats filled in, and its secrets hidden.
func (p *Project) newExecution(ctx context.Context, o origin, earlier *runner.Earlier, recipe *Recipe, config *Config, ui UI) (*execution, error) {
	s := o.Settings
	specs, err := config.specs(s.Choices)
	if err != nil {
		return nil, err
	}
	e := &execution{project: p, files: p.Files, origin: o, recipe: recipe, config: config, ui: ui}
	if earlier == nil {
		if e.files, err = p.contextFiles(ctx, recipe); err != nil {
			return nil, err
		}
	}
	watched := &watchedFiles{files: e.files}
	e.session = runner.Session{ID: store.NewID(), Live: ui.Live, Ask: e.ask, Edit: ui.Edit, InPlace: s.InPlace}
	options := runner.Options{
		Subject: o.Subject, Inputs: s.Inputs, Dir: o.Root, Providers: specs, Roles: config.pins(recipe.Recipe, s.Choices), Only: s.Only,
		Answers: s.Answers, Yes: s.Yes, FailOn: s.FailOn, MaxCost: s.MaxCost, Timeout: s.Timeout, AllowSecrets: s.AllowSecrets, Log: ui.Log,
		Policy: watched, PolicyInDir: p.policy.Ref == "", Started: o.Started, Warnings: o.Warnings, Earlier: earlier,
		Previous: o.Previous, Waivers: o.Waivers, Disputes: o.Disputes, Fallback: config.Fallback.Strings(),
	}
	if o.Replies != nil {
		if e.script, err = script.Parse(o.Replies.Name, []byte(o.Replies.Text)); err != nil {
			return nil, err
		}
		if err := e.script.Check(recipe.Recipe, steps.All()); err != nil {
			return nil, err
		}
		options.Script = e.script
	}
	e.prepared, err = recipe.Plan.Prepare(ctx, options)
	if unread := watched.check(p.policy.Ref); unread != nil {
		return nil, unread
	}
	if err != nil {
		return nil, e.explain(err)
	}
	return e, e.origin.fillFrom(e.prepared)
}

func (e *execution) ask(ctx context.Context, q schema.Question) (string, error) {
	if e.ui.Ask == nil || e.origin.Settings.Yes && q.Default != "" {
		return "", runner.ErrNoAnswer
	}
	return e.ui.Ask(ctx, q)
}

// run runs the recipe, and stores its result if the run is saved.
func (e *execution) run(ctx context.Context) *Review {
	o, options := &e.origin, e.prepared.Options()
	review := &Review{Stored: e.stored, origin: o, recording: &recipetest.Recording{
		Recipe: e.recipe.Recipe, Subject: o.Subject, Inputs: o.Settings.Inputs, FailOn: o.Settings.FailOn, Dir: o.Root, Policy: e.files,
		Brief: options.Earlier.Brief, HideSecrets: e.prepared.HideSecrets,
	}}
	if o.Settings.AllowSecrets { // that covers what is sent, not a file that will be committed
		review.recording.HideSecrets = secret.New(seating.Keys(options.Providers)).Value
	}
	e.session.Record = review.recording.Add
	e.session.Observe = func(event schema.Event) {
		if event.Exchange != nil && e.stored == nil {
			review.exchanges = append(review.exchanges, *event.Exchange)
		}
		if e.ui.Observe != nil {
			e.ui.Observe(event)
		}
	}
	result := e.prepared.Run(ctx, e.session)
	result.FollowUps = append(result.FollowUps, e.followUps...)
	if len(e.followUps) > 0 {
		result.Warnings = append(result.Warnings, "a follow-up from before the run was resumed may use other numbers for the findings")
	}
	review.Result, review.recording.Result = result, result
	if e.script != nil && result.Outcome.Finished() && len(result.Calls) > 0 && !e.resumed {
		for _, unused := range e.script.Unused() {
			result.Warnings = append(result.Warnings, unused.String())
		}
		e.prepared.HideSecrets(&result.Warnings)
	}
	switch {
	case e.stored != nil:
		e.finish(ctx, result)
	case result.Outcome.Finished():
	case e.isFollowUp:
		result.Warnings = append(result.Warnings, "a follow-up cannot be resumed; ask the question again")
	default:
		result.Warnings = append(result.Warnings, "this run was not saved, so it cannot be resumed")
	}
	return review
}

// explain adds what to do to the one error that every newcomer meets.
func (e *execution) explain(err error) error {
	if !errors.Is(err, seating.ErrNoProvider) {
		return err
	}
	var ways strings.Builder
	for _, spec := range e.config.Specs {
		fmt.Fprintf(&ways, "  %-11s %s\n", spec.Name, spec.Missing)
	}
	return fmt.Errorf("%w. Any one of these will do:\n%sTo see a whole review with no account, run: prr demo", err, &ways)
}
