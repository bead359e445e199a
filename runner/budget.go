package runner

import (
	"cmp"
	"errors"
	"fmt"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/providers"
	"example.com/prr/schema"
)

// bytesPerToken estimates tokens for a priced provider that counts none.
const bytesPerToken = 4

func (r *run) costLimit() float64 { return cmp.Or(r.MaxCost, r.recipe.Limits.Cost) }

// warnIfOverCallLimit warns of a run that needs more calls than its limit allows. It is not refused,
// because cached replies do not count and a resumed run gets as many calls again.
func (r *run) warnIfOverCallLimit() {
	if r.Earlier != nil || r.noReviewers() {
		return // the journal may hold any number of the calls
	}
	// Estimating changes a run's state, so it gets a run of its own.
	trial := r.newRun(Session{}, sandbox{})
	estimate, _ := guard(func() (Estimate, error) { return trial.estimate(), nil }) // the step reports its own fault
	if limit := r.recipe.Limits.Calls; estimate.Fewest > limit {
		r.result.Warnings = append(r.result.Warnings, fmt.Sprintf(
			"this run cannot fit its limit of %s: it needs at least %d, less any cached replies; raise limits.calls, or review less",
			plaintext.Count(limit, "call"), estimate.Fewest))
	}
}

// admit counts a call that is about to be sent, or refuses it. The count of calls starts
// again on resume, so that resuming gets further; cost is counted for the whole run.
func (r *run) admit() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.checkSpending(); err != nil {
		return err
	}
	if r.sent >= r.recipe.Limits.Calls {
		return r.resumable("the run reached its limit of "+plaintext.Count(r.sent, "call"), "resuming it allows as many again")
	}
	r.sent++
	return nil
}

// unadmit gives back the place of a call that was not sent after all.
func (r *run) unadmit() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sent--
}

// admitTurn is admit for one turn of a call with tools. However many turns it has, the call counts once.
func (r *run) admitTurn() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.checkSpending()
}

// checkSpending says why nothing more may be paid for. The caller holds the lock.
func (r *run) checkSpending() error {
	switch limit := r.costLimit(); {
	case r.unwritten != nil:
		return r.unwritten // the reply would be paid for and lost
	case limit > 0 && r.spent >= limit:
		return r.resumable(fmt.Sprintf("the run has spent %s of its limit of %s", plaintext.Cost(&r.spent), plaintext.Cost(&limit)), "resume it with a higher --max-cost")
	case r.session.Admit != nil:
		return r.session.Admit()
	}
	return nil
}

// resumable returns an error that resuming can get past. Only a run that is saved gets the advice.
func (r *run) resumable(what, advice string) error {
	if r.result.Unsaved {
		return errors.New(what)
	}
	return errors.New(what + "; " + advice)
}

func (r *run) spend(dollars float64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.spent += dollars
}

// reportPaid tells the session what a request has just cost.
func (r *run) reportPaid(usage schema.Usage) {
	if r.session.Paid != nil && usage.Cost != nil {
		r.session.Paid(*usage.Cost)
	}
}

func (j *job) usage(promptBytes int, reply providers.Reply) schema.Usage {
	usage := schema.Usage{
		Calls: 1, InputTokens: reply.InputTokens, OutputTokens: reply.OutputTokens, Cost: reply.Cost,
		CacheReadTokens: reply.CacheReadTokens, CacheWriteTokens: reply.CacheWriteTokens, Estimated: reply.Estimated,
	}
	if price := j.price(reply.Model); price != nil && usage.Cost == nil {
		if reply.InputTokens+reply.OutputTokens == 0 && reply.Text != "" {
			reply.InputTokens, reply.OutputTokens = promptBytes/bytesPerToken, len(reply.Text)/bytesPerToken
			usage.Estimated = true
		}
		usage.Cost = new(reply.CostAt(*price))
	}
	return usage
}

// price is that of the model that answered, which need not be the one asked for, or else the seat's.
func (j *job) price(model string) *schema.Price {
	if model == "" || j.seat.Spec.Price == nil {
		return j.seat.Price()
	}
	return cmp.Or(j.seat.Spec.Price(model), j.seat.Price())
}

// total adds up calls. The cost is known only if that of every call that was sent is.
func total(calls []schema.CallInfo) schema.Usage {
	var sum schema.Usage
	cost, known := 0.0, true
	for _, call := range calls {
		sum.Calls += call.Usage.Calls
		sum.Cached += call.Usage.Cached
		sum.InputTokens += call.Usage.InputTokens
		sum.CacheReadTokens += call.Usage.CacheReadTokens
		sum.CacheWriteTokens += call.Usage.CacheWriteTokens
		sum.Estimated = sum.Estimated || call.Usage.Estimated
		sum.OutputTokens += call.Usage.OutputTokens
		if call.Usage.Cost != nil {
			cost += *call.Usage.Cost
		} else if call.Usage.Calls > 0 {
			known = false
		}
	}
	if known && sum.Calls > 0 {
		sum.Cost = &cost
	}
	return sum
}
