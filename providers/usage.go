package providers

import (
	"cmp"

	"example.com/prr/schema"
)

// usualBytesPerToken serves for estimates.
const usualBytesPerToken = 4

// writePremium is what the makers that charge for writing to their cache ask, over the price of input.
const writePremium = 1.25

// CostAt returns the dollars that the reply's tokens cost at a price.
func (r Reply) CostAt(price schema.Price) float64 {
	read, write := *cmp.Or(price.CacheRead, &price.Input), *cmp.Or(price.CacheWrite, new(price.Input*writePremium))
	uncached := max(r.InputTokens-r.CacheReadTokens-r.CacheWriteTokens, 0)
	return (price.Input*float64(uncached) + read*float64(r.CacheReadTokens) + write*float64(r.CacheWriteTokens) +
		price.Output*float64(r.OutputTokens)) / 1e6
}

// estimate fills in the tokens that a server has billed and not counted, from the bytes sent and received.
func (r *Reply) estimate(req Request, received int) {
	sent := len(req.Prompt)
	for _, turn := range req.Turns {
		sent += len(turn.Raw) + len(turn.Note)
		for _, result := range turn.Results {
			sent += len(result.Text)
		}
	}
	r.InputTokens = cmp.Or(r.InputTokens, sent/usualBytesPerToken)
	r.OutputTokens = max(r.OutputTokens, received/usualBytesPerToken)
	r.Estimated = true
}

// followedBy returns the next attempt's reply, with what this one used added to it.
func (r Reply) followedBy(next Reply) Reply {
	r.Cost, next.Cost = r.costBeside(next), next.costBeside(r)
	next.InputTokens += r.InputTokens
	next.OutputTokens += r.OutputTokens
	next.CacheReadTokens += r.CacheReadTokens
	next.CacheWriteTokens += r.CacheWriteTokens
	next.Estimated = next.Estimated || r.Estimated
	next.Log = r.Log + next.Log
	if r.Cost != nil && next.Cost != nil {
		next.Cost = new(*r.Cost + *next.Cost)
	} else if next.Cost = cmp.Or(next.Cost, r.Cost); next.Cost != nil && *next.Cost == 0 && next.tokens() > 0 {
		next.Cost = nil // one attempt used nothing, which does not make the other free
	}
	return next
}

// costBeside prices an attempt that was never told its cost like another that was.
func (r Reply) costBeside(other Reply) *float64 {
	if r.Cost != nil || other.Cost == nil || other.tokens() == 0 {
		return r.Cost
	}
	return new(*other.Cost * float64(r.tokens()) / float64(other.tokens()))
}

// reportedCost is zero if the provider gave no cost.
func (r Reply) reportedCost() float64 { return *cmp.Or(r.Cost, new(0.0)) }

func (r Reply) tokens() int { return r.InputTokens + r.OutputTokens }
