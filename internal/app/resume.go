package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"example.com/prr/internal/store"
	"example.com/prr/schema"
)

// The journal's records of what resuming has changed: a run's settings, the rest of its origin, and the roles to ask again.
const settingsKey, amendmentKey, retryKey = "terms", "amendment", "retry"

// followUpsKey is the journal's copy of a result's follow-ups, which resuming cannot work out again.
const followUpsKey = "follow-ups"

// Resume goes on with a stored run, from its own recipe and subject. Of changes, it takes the
// answers, the choices of provider, Yes, MaxCost and Timeout. A run that has finished is returned
// as it is, unless a role that it lost is given a provider.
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
	case last.Outcome.Finished() && !slices.ContainsFunc(last.Losses, func(loss schema.Loss) bool { return changes.Roles[loss.Role] != "" }):
		for _, role := range slices.Sorted(maps.Keys(changes.Roles)) {
			last.Warnings = append(last.Warnings, fmt.Sprintf("the run has finished and lost no call of the role %q, so that role was not moved", role))
		}
		return &Review{Result: last, Stored: run}, nil
	}
	e, err := p.reopen(ctx, run, last, changes, ui)
	if err != nil {
		return nil, err
	}
	e.answerWith(changes.Answers)
	e.runs, e.stored, e.resumed = runs, run, true
	e.useCache()
	if err := cmp.Or(e.holdToPull(ctx), e.attach()); err != nil {
		return nil, err
	}
	if err = cmp.Or(e.keepRetries(last, changes.Roles), e.keepChanges(), e.keepFollowUps(last)); err == nil {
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

func (e *execution) put(key string, value any) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return e.session.Journal.Put(key, encoded)
}

func (e *execution) keepChanges() error {
	o := e.origin
	return cmp.Or(e.put(amendmentKey, amendment{o.Policy.ConfigFile, o.Configs, o.Trusted, o.TrustedAt}), e.put(settingsKey, o.Settings))
}

// keepRetries asks again the roles that were given a provider, now or by a resume that was cut short.
func (e *execution) keepRetries(last *schema.Result, roles map[string]string) error {
	if encoded, found := e.session.Journal.Get(retryKey); found && (last == nil || !last.Outcome.Finished() && last.Question == nil) {
		if err := json.Unmarshal(encoded, &e.session.Retry); err != nil {
			return err
		}
	}
	e.session.Retry = slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(e.session.Retry, maps.Keys(roles)))))
	return e.put(retryKey, e.session.Retry)
}

// keepFollowUps carries follow-ups over to the next result. last is nil if the run was killed.
func (e *execution) keepFollowUps(last *schema.Result) error {
	if last != nil && len(last.FollowUps) > 0 {
		e.followUps = last.FollowUps
		return e.put(followUpsKey, e.followUps)
	}
	if encoded, found := e.session.Journal.Get(followUpsKey); found {
		return json.Unmarshal(encoded, &e.followUps)
	}
	return nil
}

func (p *Project) reopen(ctx context.Context, run *store.Run, last *schema.Result, changes Settings, ui UI) (*execution, error) {
	o, err := readOrigin(run)
	if err != nil {
		return nil, err
	}
	journal, err := run.Journal()
	if err == nil {
		err = o.amend(journal)
	}
	if err != nil {
		return nil, err
	}
	recipe, err := o.recipe()
	if err != nil {
		return nil, err
	}
	earlier := answeredIn(journal)
	if err := cmp.Or(recipe.Plan.CheckAnswers(changes.Answers), refuseChangedAnswers(run.ID, recipe.Plan, earlier, changes.Answers, last)); err != nil {
		return nil, err
	}
	if last != nil && last.Question != nil && len(changes.Answers[last.Question.Step]) > 0 {
		if err := last.Question.Check(changes.Answers[last.Question.Step][0]); err != nil {
			return nil, err
		}
	}
	ownWords := len(changes.Answers) > 0 && last != nil && last.Question != nil && (len(last.Question.Choices) == 0 || ui.Edit != nil)
	if ownWords || len(changes.Roles)+len(changes.Only) > 0 {
		if err := p.checkSubjectForCaller(ctx, o); err != nil {
			return nil, err
		}
	}
	o.Settings.dropUnusedAnswers(earlier, changes.Answers)
	return p.prepareAgain(ctx, o, recipe, changes, ui)
}

// update takes the settings of a later command, whose --provider outranks the roles that an earlier one chose.
func (s *Settings) update(changes Settings, config *Config) {
	roles := map[string]string{}
	for role, choice := range s.Roles {
		if choice, allowed := config.within(changes.Only, choice); allowed {
			roles[role] = choice
		}
	}
	s.Roles, s.Models = overlay(roles, changes.Roles), overlay(s.Models, changes.Models)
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
