package runner

import (
	"maps"
	"slices"
	"strings"

	"example.com/prr/schema"
)

// paidPrefix starts the journal key of a payment that no exchange holds.
const paidPrefix = "paid/"

// payment is what a paid key and an exchange have in common.
type payment struct {
	Usage schema.Usage `json:"usage"`
}

func (r *run) notePaid(e schema.Exchange, usage schema.Usage) {
	_ = r.remember(paidPrefix+e.Address+"#"+e.Started, payment{usage}) // the next request reports a journal that cannot be written
}

// countEarlier counts as spent all that the journal says was paid, since a resumed run may never come to some of those calls.
func (r *run) countEarlier() {
	r.paidEarlier = map[string]schema.Usage{}
	for key := range r.history.place {
		var paid payment
		if (strings.HasPrefix(key, ExchangePrefix) || strings.HasPrefix(key, paidPrefix)) && r.recall(key, &paid) {
			if r.paidEarlier[key] = paid.Usage; paid.Usage.Cost != nil {
				r.spend(*paid.Usage.Cost)
			}
		}
	}
}

// claimEarlier reports whether countEarlier has counted an exchange, which is among the run's calls from now on.
func (r *run) claimEarlier(key string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	_, counted := r.paidEarlier[key]
	delete(r.paidEarlier, key)
	return counted
}

// usage adds up the run's calls, and the tokens and cost of the earlier ones that it has not used.
func (r *run) usage() schema.Usage {
	calls := slices.Clone(r.result.Calls)
	for _, key := range slices.Sorted(maps.Keys(r.paidEarlier)) {
		calls = append(calls, schema.CallInfo{Usage: r.paidEarlier[key]})
	}
	sum, own := total(calls), total(r.result.Calls)
	sum.Calls, sum.Cached = own.Calls, own.Cached
	return sum
}
