package app

import (
	"encoding/json"
	"errors"

	"example.com/prr/internal/replay/recipetest"
	"example.com/prr/internal/store"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

// Review is a run that has a result.
type Review struct {
	Result *schema.Result
	// Stored is nil if the run was not saved.
	Stored *store.Run
	// NotAdded marks the answers to a follow-up that could not be added to their run.
	NotAdded bool
	// exchanges holds the calls of a run that was not saved.
	exchanges []schema.Exchange
	// origin and recording are set if the run has just ended.
	origin    *origin
	recording *recipetest.Recording
}

// Find returns a stored run by its id, its number in the history, or "last".
func (p *Project) Find(ref string) (*Review, error) {
	_, run, err := p.find(ref)
	if err != nil {
		return nil, err
	}
	result, err := run.Result()
	return &Review{Result: result, Stored: run}, err
}

func (p *Project) find(ref string) (*store.Store, *store.Run, error) {
	runs, err := p.Store()
	if err != nil {
		return nil, nil, err
	}
	run, err := runs.Find(ref)
	return runs, run, err
}

// Exchanges returns every model call in full, in the order of the result's calls.
func (r *Review) Exchanges() (_ []schema.Exchange, err error) {
	byAddress := map[string]schema.Exchange{}
	for _, exchange := range r.exchanges {
		byAddress[exchange.Address+exchange.Started] = exchange
	}
	if r.Stored != nil {
		var journal *store.Journal
		if journal, err = r.Stored.Journal(); err != nil {
			return nil, err
		}
		for _, record := range journal.Records(runner.ExchangePrefix) {
			var exchange schema.Exchange
			err = errors.Join(err, json.Unmarshal(record.Value, &exchange))
			byAddress[exchange.Address+exchange.Started] = exchange
		}
	}
	var exchanges []schema.Exchange
	for _, call := range r.Result.Calls {
		if exchange, found := byAddress[call.Address+call.Started]; found {
			exchanges = append(exchanges, exchange)
		}
	}
	return exchanges, err
}

func (r *Review) readOrigin() (origin, error) {
	if r.origin != nil {
		return *r.origin, nil
	}
	o, err := readOrigin(r.Stored)
	if err != nil {
		return o, err
	}
	// A follow-up replays nothing, so it can do without a journal that is damaged.
	if journal, err := r.Stored.Journal(); err == nil {
		err = o.amend(journal)
		return o, err
	}
	return o, nil
}

// Record returns a test file with one more case: the run that Start has just returned.
func (r *Review) Record(existing []byte) ([]byte, error) {
	return recipetest.Record(existing, *r.recording)
}

// Keep records which findings the user kept, for the history.
func (r *Review) Keep(kept []schema.Finding) error {
	if r.Stored == nil {
		return nil
	}
	numbers := make([]int, len(kept))
	for i, f := range kept {
		numbers[i] = f.Number
	}
	resumed := r.Stored.Resumed
	return r.locked(func() error {
		if !r.Stored.Resumed.Equal(resumed) {
			return errors.New("the run has been resumed meanwhile, so its findings may have changed; pick again")
		}
		return r.Stored.Update(func(summary *store.Summary) { summary.Kept = numbers })
	})
}

func (r *Review) locked(change func() error) error {
	if err := r.Stored.Lock(); err != nil {
		return err
	}
	return errors.Join(change(), r.Stored.Close())
}
