package runner

import (
	"cmp"
	"fmt"

	"example.com/prr/internal/figure"
	"example.com/prr/internal/plaintext"
	"example.com/prr/providers"
	"example.com/prr/schema"
)

// bytesPerToken estimates tokens for a priced provider that counts none.
const bytesPerToken = 4

func (r *run) costLimit() float64 { return cmp.Or(r.MaxCost, r.recipe.Limits.Cost) }

// admit counts a call that is about to be sent, or refuses it. Calls are counted for this
// sitting, so that resuming gets further; cost is counted for the whole run.
func (r *run) admit() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch limit := r.costLimit(); {
	case limit > 0 && r.spent >= limit:
		return fmt.Errorf("the run has spent %s of its limit of %s; resume it with a higher --max-cost", figure.Cost(&r.spent), figure.Cost(&limit))
	case r.sent >= r.recipe.Limits.Calls:
		return fmt.Errorf("the run reached its limit of %s; resuming it allows as many again", plaintext.Count(r.sent, "call"))
	}
	r.sent++
	return nil
}

func (r *run) spend(usage schema.Usage) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if usage.Cost != nil {
		r.spent += *usage.Cost
	}
}

func (j *job) usage(prompt string, reply providers.Reply) schema.Usage {
	usage := schema.Usage{Calls: 1, InputTokens: reply.InputTokens, OutputTokens: reply.OutputTokens, Cost: reply.Cost}
	if price := j.seat.Price(); price != nil && usage.Cost == nil {
		input, output := reply.InputTokens, reply.OutputTokens
		if input+output == 0 && reply.Text != "" {
			input, output = len(prompt)/bytesPerToken, len(reply.Text)/bytesPerToken
		}
		usage.Cost = new(dollars(*price, input, output))
	}
	return usage
}

func dollars(price schema.Price, inputTokens, outputTokens int) float64 {
	return (price.Input*float64(inputTokens) + price.Output*float64(outputTokens)) / 1e6
}

// total adds up calls. The cost is known only if that of every call that was sent is.
func total(calls []schema.CallInfo) schema.Usage {
	var sum schema.Usage
	cost, known := 0.0, true
	for _, call := range calls {
		sum.Calls += call.Usage.Calls
		sum.Cached += call.Usage.Cached
		sum.InputTokens += call.Usage.InputTokens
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
