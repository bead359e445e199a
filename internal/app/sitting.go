package app

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"example.com/prr/internal/host"
	"example.com/prr/internal/policy/secret"
	"example.com/prr/internal/replay/recipetest"
	"example.com/prr/internal/replay/script"
	"example.com/prr/internal/review/seating"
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
