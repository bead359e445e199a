package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/host"
	"example.com/prr/internal/policy/secret"
	"example.com/prr/internal/store"
	"example.com/prr/schema"
)

// termsKey is the journal's record of a run's terms, once resuming has changed them.
const termsKey = "terms"

// Resume goes on with a stored run, from its own recipe and subject. Of changes, it takes the
// answers, the choices of provider, Yes, MaxCost and Timeout. A run that has finished is returned
// as it is, unless a role is given to another provider.
func (p *Project) Resume(ctx context.Context, ref string, changes Terms, front Front) (*Review, error) {
	runs, run, err := p.find(ref)
	if err != nil {
		return nil, err
	}
	if err := run.Lock(); err != nil {
		return nil, err
	}
	defer run.Close()
	last, err := run.Result()
	switch {
	case errors.Is(err, store.ErrNoResult):
	case err != nil:
		return nil, err
	case last.Outcome.Finished() && (!last.Degraded || len(changes.Roles) == 0):
		if run.Outcome != last.Outcome { // it was killed between its result and its summary
			_ = run.Finish(last) // only history is the worse for a failure
		}
		return &Review{Result: last, Stored: run}, nil
	}
	s, err := p.reopen(ctx, run, changes, front)
	if err != nil {
		return nil, err
	}
	if err := s.answerWith(changes.Answers, last); err != nil {
		return nil, err
	}
	s.runs, s.stored, s.resumed = runs, run, true
	s.host.Seats, s.host.Retry = s.origin.Terms.Seats, slices.Collect(maps.Keys(changes.Roles))
	s.useCache()
	s.host.Begin = func(h *host.Host) error {
		s.origin.Terms.Seats = h.Seats
		terms, err := json.Marshal(s.origin.Terms)
		if err := cmp.Or(err, s.attach(h)); err != nil {
			return err
		}
		if front.Started != nil {
			front.Started(run.ID, false)
		}
		if err := s.journal.Put(termsKey, terms); err != nil {
			return fmt.Errorf("%w: %w", ErrNotSaved, err)
		}
		return nil
	}
	return s.run(ctx)
}

func (p *Project) reopen(ctx context.Context, run *store.Run, changes Terms, front Front) (*sitting, error) {
	o, err := readOrigin(run)
	if err != nil {
		return nil, err
	}
	journal, err := run.Journal()
	if err != nil {
		return nil, err
	}
	if terms, changed := journal.Get(termsKey); changed {
		if err := json.Unmarshal(terms, &o.Terms); err != nil {
			return nil, err
		}
	}
	o.Terms.update(changes)
	recipe, err := o.recipe()
	if err != nil {
		return nil, err
	}
	return p.sittingFor(ctx, o, recipe, front)
}

// sittingFor sets up a sitting in the folder and under the policy that a run started with.
func (p *Project) sittingFor(ctx context.Context, o origin, recipe *Recipe, front Front) (*sitting, error) {
	if err := p.Permit(recipe); err != nil {
		return nil, err
	}
	then, config, err := p.setting(ctx, o, front)
	if err != nil {
		return nil, err
	}
	var screen *secret.Screen
	if !o.Terms.AllowSecrets {
		screen = secret.New(host.Keys(config.Specs))
	}
	return then.newSitting(o, recipe, config, screen, front)
}

func (p *Project) setting(ctx context.Context, o origin, front Front) (*Project, *Config, error) {
	then, err := Open(ctx, o.Root)
	if err != nil {
		return nil, nil, fmt.Errorf("the run was started in %s: %w", o.Root, err)
	}
	o.Policy.Trust, o.Policy.ConfigFile = p.policy.Trust, cmp.Or(p.policy.ConfigFile, o.Policy.ConfigFile)
	if then, err = then.UsePolicy(ctx, o.Policy, Target{}); err != nil {
		return nil, nil, err
	}
	config, err := then.Config()
	if err != nil {
		return nil, nil, err
	}
	// What the person trusted for one run is not lent to a caller.
	if powers := then.powers(config); o.Replies == nil && (powers.digest() != o.TrustedConfig || o.Policy.Ref != "" || p.caller != nil) {
		err = then.authorize(powers, front.Trust)
	}
	return then, config, err
}

func (t *Terms) update(changes Terms) {
	t.Roles, t.Models = overlay(t.Roles, changes.Roles), overlay(t.Models, changes.Models)
	if len(changes.Only) > 0 {
		t.Only = changes.Only
	}
	t.Yes = t.Yes || changes.Yes
	t.MaxCost, t.Timeout = cmp.Or(changes.MaxCost, t.MaxCost), cmp.Or(changes.Timeout, t.Timeout)
}

func overlay(lower, higher map[string]string) map[string]string {
	both := map[string]string{}
	maps.Copy(both, lower)
	maps.Copy(both, higher)
	return both
}

// answerWith has each answer serve one question that the journal does not hold.
func (s *sitting) answerWith(answers map[string][]string, last *schema.Result) error {
	if err := checkAnswers(answers, last); err != nil {
		return err
	}
	left := maps.Clone(answers)
	s.host.Ask = func(ctx context.Context, q schema.Question) (string, error) {
		given := left[q.Step]
		if len(given) == 0 {
			return s.ask(ctx, q)
		}
		left[q.Step] = given[1:]
		return given[0], nil
	}
	return nil
}

func checkAnswers(answers map[string][]string, last *schema.Result) error {
	if last == nil {
		return nil
	}
	var ids []string
	for _, step := range last.Steps {
		ids = append(ids, step.ID)
	}
	for _, id := range slices.Sorted(maps.Keys(answers)) {
		if !slices.Contains(ids, id) {
			return errors.New(plaintext.Unknown("step", id, ids))
		}
	}
	if q := last.Question; q != nil && len(answers[q.Step]) > 0 {
		return q.Check(answers[q.Step][0])
	}
	return nil
}
