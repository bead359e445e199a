package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/store"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

// settingsKey is the journal's record of a run's settings, once resuming has changed them.
const settingsKey = "terms"

// followUpsKey is the journal's copy of a result's follow-ups, which resuming cannot work out again.
const followUpsKey = "follow-ups"

// Resume goes on with a stored run, from its own recipe and subject. Of changes, it takes the
// answers, the choices of provider, Yes, MaxCost and Timeout. A run that has finished is returned
// as it is, unless a role is given to another provider.
func (p *Project) Resume(ctx context.Context, ref string, changes Settings, ui UI) (*Review, error) {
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
		return &Review{Result: last, Stored: run}, nil
	}
	e, err := p.reopen(ctx, run, changes, ui)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(refuseChangedAnswers(run, changes.Answers, last), checkAnswers(changes.Answers, last)); err != nil {
		return nil, err
	}
	e.answerWith(changes.Answers)
	e.runs, e.stored, e.resumed = runs, run, true
	e.session.Retry = slices.Collect(maps.Keys(changes.Roles))
	e.useCache()
	settings, err := json.Marshal(e.origin.Settings)
	if err := cmp.Or(err, e.attach()); err != nil {
		return nil, err
	}
	if err = cmp.Or(e.session.Journal.Put(settingsKey, settings), e.keepFollowUps(last)); err == nil {
		err = run.Reopen()
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotSaved, err)
	}
	if ui.Started != nil {
		ui.Started(run.ID, false)
	}
	return e.run(ctx), nil
}

// keepFollowUps carries follow-ups over to the next result. last is nil if the run was killed.
func (e *execution) keepFollowUps(last *schema.Result) error {
	if last != nil && len(last.FollowUps) > 0 {
		e.followUps = last.FollowUps
		encoded, err := json.Marshal(e.followUps)
		if err != nil {
			return err
		}
		return e.session.Journal.Put(followUpsKey, encoded)
	}
	if encoded, found := e.session.Journal.Get(followUpsKey); found {
		return json.Unmarshal(encoded, &e.followUps)
	}
	return nil
}

func (p *Project) reopen(ctx context.Context, run *store.Run, changes Settings, ui UI) (*execution, error) {
	o, err := readOrigin(run)
	if err != nil {
		return nil, err
	}
	journal, err := run.Journal()
	if err != nil {
		return nil, err
	}
	if settings, changed := journal.Get(settingsKey); changed {
		if err := json.Unmarshal(settings, &o.Settings); err != nil {
			return nil, err
		}
	}
	o.Settings.update(changes)
	recipe, err := o.recipe()
	if err != nil {
		return nil, err
	}
	return p.prepareAgain(ctx, o, recipe, ui)
}

// prepareAgain prepares a stored run in the folder and under the policy that a run started with.
func (p *Project) prepareAgain(ctx context.Context, o origin, recipe *Recipe, ui UI) (*execution, error) {
	if err := p.Permit(recipe); err != nil {
		return nil, err
	}
	then, config, err := p.originalProject(ctx, o, recipe, ui)
	if err != nil {
		return nil, err
	}
	return then.newExecution(ctx, o, &runner.Earlier{Brief: o.Brief, Seats: o.Settings.Seats, Recall: o.Recall}, recipe, config, ui)
}

func (p *Project) originalProject(ctx context.Context, o origin, recipe *Recipe, ui UI) (*Project, *Config, error) {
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
	return then, config, then.authorizeStored(ctx, o, config, recipe, p.caller != nil, ui.Trust)
}

func (s *Settings) update(changes Settings) {
	s.Roles, s.Models = overlay(s.Roles, changes.Roles), overlay(s.Models, changes.Models)
	if len(changes.Only) > 0 {
		s.Only = changes.Only
	}
	s.Yes = s.Yes || changes.Yes
	s.MaxCost, s.Timeout = cmp.Or(changes.MaxCost, s.MaxCost), cmp.Or(changes.Timeout, s.Timeout)
}

func overlay(lower, higher map[string]string) map[string]string {
	both := map[string]string{}
	maps.Copy(both, lower)
	maps.Copy(both, higher)
	return both
}

// answerWith has each answer serve one question that the journal does not hold.
func (e *execution) answerWith(answers map[string][]string) {
	left := maps.Clone(answers)
	e.session.Ask = func(ctx context.Context, q schema.Question) (string, error) {
		given := left[q.Step]
		if len(given) == 0 {
			return e.ask(ctx, q)
		}
		left[q.Step] = given[1:]
		return given[0], nil
	}
}

// refuseChangedAnswers refuses a different answer to a step that was answered before the run
// stopped. The journal would replay the earlier answer, and the new one would go unused.
func refuseChangedAnswers(run *store.Run, answers map[string][]string, last *schema.Result) error {
	journal, err := run.Journal()
	if err != nil {
		return err
	}
	waiting := last != nil && last.Question != nil
	earlier := map[string]runner.Decision{}
	for _, record := range journal.Records("ask/") { // a key ends in STEP/NUMBER#HASH
		loop, step := path.Split(strings.TrimPrefix(path.Dir(record.Key), "ask/"))
		if waiting && (loop != "" || step == last.Question.Step) {
			continue // it may ask again
		}
		var decision runner.Decision
		if json.Unmarshal(record.Value, &decision) == nil {
			earlier[step] = decision
		}
	}
	for _, step := range slices.Sorted(maps.Keys(answers)) {
		if decision, found := earlier[step]; found && !slices.Contains(answers[step], decision.Choice) {
			return fmt.Errorf("step %s was already answered with %q, and is not waiting for another answer; to go on with that one: prr resume %s",
				step, decision.Choice, run.ID)
		}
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
