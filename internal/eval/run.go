package eval

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"example.com/prr/internal/app"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/review/ledger"
	"example.com/prr/internal/store"
	"example.com/prr/schema"
)

// Progress is how far an evaluation has come.
type Progress struct {
	// Done counts the samples that have ended.
	Done, Total int
	// Sent counts the calls that this command has started, Waiting those that have not ended, and Spent their known cost.
	Sent, Waiting int
	Spent         float64
	// Ended is the sample that has just ended, if that is the news.
	Ended *Sample
}

// session is the state that the samples of one Run share.
type session struct {
	*Plan
	mu       sync.Mutex
	progress Progress
	observe  func(Progress)
}

// Run takes every sample, and scores them. observe is called with one Progress at a time.
func (p *Plan) Run(ctx context.Context, observe func(Progress)) *Report {
	s := &session{Plan: p, observe: observe, progress: Progress{Total: len(p.jobs)}}
	samples := make([]Sample, len(p.jobs))
	// All go at once, so that an evaluation that is stopped and continued has no old replies among its new ones.
	kept := make([]error, len(p.jobs))
	for i, j := range p.jobs {
		if p.options.Fresh {
			if kept[i] = s.discard(j.key); p.matcher != nil {
				kept[i] = cmp.Or(kept[i], s.discard(p.matcher.key(j)))
			}
		}
	}
	var group errgroup.Group
	group.SetLimit(p.options.Parallel)
	for i, j := range p.jobs {
		group.Go(func() error {
			sample := &samples[i]
			*sample = Sample{Arm: j.arm.name, Case: j.c.Name.Value, Repeat: j.repeat, Known: len(j.c.Bugs), Found: []int{}, Findings: []Finding{}}
			err := kept[i]
			if err == nil {
				err = s.take(ctx, j, sample)
			}
			if err != nil {
				sample.Unfinished = err.Error()
			}
			if ctx.Err() == nil {
				s.update(func(p *Progress) { p.Done, p.Ended = p.Done+1, sample })
			}
			return nil
		})
	}
	_ = group.Wait() // each sample keeps its own error
	report := p.score(samples)
	report.Sent = s.progress.Sent
	return report
}

func (s *session) update(change func(*Progress)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.progress.Ended = nil
	change(&s.progress)
	s.observe(s.progress)
}

func (s *session) admit() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if limit := s.options.MaxCost; limit > 0 && s.progress.Spent >= limit {
		return fmt.Errorf("the limit of %s is spent", plaintext.Cost(&limit))
	}
	return nil
}

func (s *session) paid(dollars float64) { s.update(func(p *Progress) { p.Spent += dollars }) }

// take reviews a case, and matches the findings to its bugs.
func (s *session) take(ctx context.Context, j job, sample *Sample) error {
	var acts []ledger.Act
	request := s.request(j.arm, j.c)
	request.Trial.Acts = func(all []ledger.Act) { acts = all }
	result, calls, err := s.start(ctx, request, j.key)
	sample.Usage, sample.calls = usageOf(calls), calls
	if err != nil {
		return err
	}
	sample.warnings = result.Warnings
	sample.Blocked, sample.Findings = result.Outcome == schema.Failed, findingsOf(result, acts)
	sortByPlace(sample.Findings)
	switch {
	case len(sample.Findings) == 0 || len(j.c.Bugs) == 0:
	case s.options.ByPlace:
		if err := j.c.toNewSide(ctx, sample.Findings); err != nil {
			return err
		}
		matchByPlace(sample.Findings, j.c.Bugs)
	default:
		if err := s.matchByModel(ctx, j, sample); err != nil {
			return fmt.Errorf("its findings were not matched: %w", err)
		}
	}
	sample.count()
	return nil
}

func (s *session) matchByModel(ctx context.Context, j job, sample *Sample) error {
	key := s.matcher.key(j)
	result, calls, err := s.start(ctx, s.matchRequest(j.c, sample.Findings), key)
	sample.matching = calls
	if err != nil {
		return err
	}
	pairs, _ := result.Outputs["matches"].(string)
	if err = applyMatches(pairs, sample.Findings, len(j.c.Bugs)); err != nil {
		// The reply is discarded, so that the next evaluation asks again.
		err = errors.Join(err, s.discard(key))
	}
	return err
}

func (s *session) discard(key string) error {
	journal, err := s.store.OpenSample(key, true)
	if err != nil {
		return err
	}
	return journal.Close()
}

// callsOnly is a journal without the commands and the matches of ignores, since each evaluation
// has a new checkout and reads the ignore file again.
type callsOnly struct{ *store.Sample }

func (j callsOnly) Get(key string) (json.RawMessage, bool) {
	if kind, _, _ := strings.Cut(key, "/"); kind == "exec" || kind == "begun" || kind == "ignores" {
		return nil, false
	}
	return j.Sample.Get(key)
}

// start runs a request on a journal of its own, which answers the calls that were finished before.
// A run that did not finish, or that lost a role, is an error.
func (s *session) start(ctx context.Context, request app.Request, key string) (*schema.Result, []call, error) {
	if ctx.Err() != nil {
		return nil, nil, errors.New(string(schema.Interrupted))
	}
	journal, err := s.store.OpenSample(key, false)
	if err != nil {
		return nil, nil, err
	}
	defer journal.Close()
	request.Trial.Journal, request.Trial.Admit, request.Trial.Paid = callsOnly{journal}, s.admit, s.paid

	var calls []call
	sent := map[string]bool{}
	review, err := s.project.Start(ctx, request, app.UI{Observe: func(e schema.Event) {
		if e.Kind == schema.CallStarted {
			sent[e.Call.Address] = true
			s.update(func(p *Progress) { p.Sent, p.Waiting = p.Sent+1, p.Waiting+1 })
		}
		if e.Kind != schema.CallEnded {
			return
		}
		// An outage is no part of what a recipe costs, but an attempt that was paid for is.
		if used := e.Call.Usage; e.Exchange.Reply != "" || e.Call.Error == "" || used.InputTokens+used.OutputTokens > 0 || used.Cost != nil && *used.Cost > 0 {
			calls = append(calls, call{e.Call, len(e.Exchange.Prompt)})
		}
		if sent[e.Call.Address] {
			delete(sent, e.Call.Address)
			s.update(func(p *Progress) { p.Waiting-- })
		}
	}})
	s.update(func(p *Progress) { p.Waiting -= len(sent) }) // those that were cut short
	if err != nil {
		return nil, calls, err
	}
	result := review.Result
	// Calls end in any order, and the result has them in the recipe's.
	order := map[string]int{}
	for i, c := range result.Calls {
		order[c.Address] = i
	}
	slices.SortFunc(calls, func(a, b call) int { return order[a.Address] - order[b.Address] })
	switch {
	case len(result.Losses) > 0:
		return nil, calls, fmt.Errorf("the role %s was lost: %s", result.Losses[0].Role, result.Losses[0].Message)
	case !result.Outcome.Finished():
		if limit, _, found := strings.Cut(result.Reason, "; resum"); found { // a sample cannot be resumed
			return nil, calls, errors.New(limit + "; raise the recipe's limits")
		}
		return nil, calls, errors.New(cmp.Or(result.Reason, string(result.Outcome)))
	}
	return result, calls, nil
}
