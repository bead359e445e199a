package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"example.com/prr/internal/git"
	"example.com/prr/internal/host"
	"example.com/prr/internal/recipetest"
	"example.com/prr/internal/script"
	"example.com/prr/internal/seating"
	"example.com/prr/internal/secret"
	"example.com/prr/internal/store"
	"example.com/prr/runner"
	"example.com/prr/schema"
	"example.com/prr/steps"
)

// sitting is one go at a run: its start, or a resumption.
type sitting struct {
	project *Project
	origin  origin
	recipe  *Recipe
	config  *Config
	front   Front
	options runner.Options
	host    host.Host
	script  *script.Script
	journal journal
	// recording gathers what --record needs.
	recording recipetest.Recording
	resumed   bool
	// stored is nil in a run that is not saved.
	stored *store.Run
	runs   *store.Store
}

// ErrNotSaved marks a failure to write prr's own files.
var ErrNotSaved = errors.New("the run could not be saved")

func (p *Project) newSitting(o origin, recipe *Recipe, config *Config, screen *secret.Screen, front Front) (*sitting, error) {
	specs, err := config.specs(o.Terms.Choices)
	if err != nil {
		return nil, err
	}
	t := o.Terms
	s := &sitting{project: p, origin: o, recipe: recipe, config: config, front: front, journal: &memoryJournal{}}
	s.options = runner.Options{
		Subject: o.Subject, Inputs: t.Inputs, Dir: o.Root, Providers: specs, Roles: config.pins(recipe.Recipe, t.Choices), Only: t.Only,
		Answers: t.Answers, Yes: t.Yes, FailOn: t.FailOn, MaxCost: t.MaxCost, Timeout: t.Timeout, AllowSecrets: t.AllowSecrets, Log: front.Log,
	}
	s.host = host.Host{
		ID: store.NewID(), Started: o.Started, Journal: s.journal, Unsaved: true, Screen: screen, Brief: &o.Brief, Warnings: o.Warnings, InPlace: t.InPlace,
		Observe: front.Observe, Live: front.Live, Ask: s.ask, Edit: front.Edit, Answered: s.recording.Hear,
	}
	s.recording = recipetest.Recording{
		Recipe: recipe.Recipe, Subject: o.Subject, Inputs: t.Inputs, FailOn: t.FailOn, Dir: o.Root, Policy: p.Files, Screen: screen,
	}
	if o.Replies == nil {
		return s, nil
	}
	if s.script, err = script.Parse(o.Replies.Name, []byte(o.Replies.Text)); err != nil {
		return nil, err
	}
	s.host.Script = s.script
	return s, s.script.Check(recipe.Recipe, steps.All())
}

func (s *sitting) ask(ctx context.Context, q schema.Question) (string, error) {
	if s.front.Ask == nil || s.options.Yes && q.Default != "" {
		return "", host.ErrNoAnswer
	}
	return s.front.Ask(ctx, q)
}

// store saves the run's origin, and gives the runner the journal.
func (s *sitting) store(h *host.Host) error {
	s.origin.Terms.Seats = h.Seats
	first, err := s.create()
	if err == nil {
		err = s.attach(h)
	}
	if err != nil {
		return fmt.Errorf("%w: %w; --no-save runs without saving", ErrNotSaved, err)
	}
	if s.front.Started != nil {
		s.front.Started(s.stored.ID, first)
	}
	return nil
}

func (s *sitting) create() (first bool, err error) {
	if s.runs, err = s.project.Store(); err != nil {
		return false, err
	}
	earlier, _ := s.runs.History(1) // only for a hint; Create reports a broken store
	start, err := json.Marshal(s.origin)
	if err == nil {
		s.stored, err = s.runs.Create(start, store.Summary{Recipe: s.recipe.Name.Value, Title: s.origin.Subject.Title})
	}
	return len(earlier) == 0, err
}

func (s *sitting) attach(h *host.Host) error {
	stored, err := s.stored.Journal()
	if err != nil {
		return err
	}
	s.journal, h.Journal, h.ID, h.WorktreeDir = stored, stored, s.stored.ID, s.runs.WorktreeDir(s.stored.ID)
	h.Unsaved, h.Claim = false, func() bool { return s.runs.Claim(s.stored, s.origin.Root) }
	h.Working = func(w schema.Workspace) error {
		return s.stored.Update(func(summary *store.Summary) { summary.Workspace = &w })
	}
	return nil
}

func (s *sitting) preview(ctx context.Context) (*runner.Preview, error) {
	preview, err := s.recipe.Plan.Preview(host.NewContext(ctx, s.host), s.options)
	return preview, s.explain(err)
}

func (s *sitting) run(ctx context.Context) (*Review, error) {
	result, err := s.recipe.Plan.Run(host.NewContext(ctx, s.host), s.options)
	if s.stored != nil {
		defer s.stored.Close()
	}
	if err != nil {
		return nil, s.explain(err)
	}
	if s.script != nil && result.Outcome.Finished() && len(result.Calls) > 0 && !s.resumed {
		for _, unused := range s.script.Unused() {
			result.Warnings = append(result.Warnings, unused.String())
		}
	}
	s.recording.Result = result
	review := &Review{Result: result, Stored: s.stored, journal: s.journal, origin: &s.origin, recording: &s.recording}
	if s.stored == nil {
		if !result.Outcome.Finished() {
			result.Warnings = append(result.Warnings, "this run was not saved, so it cannot be resumed")
		}
		return review, nil
	}
	s.finish(ctx, result)
	return review, nil
}

// finish stores the result. If it cannot, the person still gets it, and the exit code says so.
func (s *sitting) finish(ctx context.Context, result *schema.Result) {
	if err := s.stored.Finish(result); err != nil {
		if result.Outcome.Finished() {
			result.Outcome, result.Reason = schema.Incomplete, fmt.Sprintf("%v: %v", ErrNotSaved, err)
			result.Outputs, result.Report = map[string]any{}, nil
		}
		return
	}
	keep := store.DefaultKeep
	if s.config.KeepRuns != nil {
		keep = *s.config.KeepRuns
	}
	if err := s.runs.Retain(keep, Unmerged(ctx)); err != nil && s.front.Log != nil {
		s.front.Log.Warn("old runs could not be removed", "error", err)
	}
}

// Unmerged returns a test of whether a workspace holds work that is nowhere else. In doubt it says yes.
func Unmerged(ctx context.Context) func(schema.Workspace) bool {
	return func(w schema.Workspace) bool {
		unmerged, err := git.Unmerged(ctx, w)
		return unmerged || err != nil
	}
}

// explain adds what to do to the one error that every newcomer meets.
func (s *sitting) explain(err error) error {
	if !errors.Is(err, seating.ErrNoProvider) {
		return err
	}
	var ways strings.Builder
	for _, spec := range s.config.Specs {
		fmt.Fprintf(&ways, "  %-11s %s\n", spec.Name, spec.Missing)
	}
	return fmt.Errorf("%w. Any one of these will do:\n%sTo see a whole review with no account, run: prr demo", err, &ways)
}
