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
	if tokens := next.InputTokens + next.OutputTokens; r.Estimated && r.Cost == nil && next.Cost != nil && tokens > 0 {
		// An attempt that broke off was never told its cost.
		r.Cost = new(*next.Cost * float64(r.InputTokens+r.OutputTokens) / float64(tokens))
	}
	next.InputTokens += r.InputTokens
	next.OutputTokens += r.OutputTokens
	next.CacheReadTokens += r.CacheReadTokens
	next.CacheWriteTokens += r.CacheWriteTokens
	next.Estimated = next.Estimated || r.Estimated
	next.Log = r.Log + next.Log
	if r.Cost != nil && next.Cost != nil {
		next.Cost = new(*r.Cost + *next.Cost)
	}
	next.Cost = cmp.Or(next.Cost, r.Cost)
	return next
}
