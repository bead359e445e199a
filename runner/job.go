package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/prr/internal/base/prompt"
	"example.com/prr/internal/review/seating"
	"example.com/prr/providers"
	"example.com/prr/schema"
)

// job is a Call on its way, through the journal, the cache and the provider, to an Answer.
type job struct {
	Call
	frame   *Frame
	seat    seating.Seat
	access  schema.Access
	persona string
	part    int
	address string
	// id tells this call from others that the journal has at its address.
	id string
	// shared is nil unless the start of its prompt is worth caching.
	shared *sharedStart
	slots  *slots
	// failed holds the providers whose outage this call has met. seat is the one that it is with now.
	failed []player

	// keyWhenAsked is the cache key at the time of the latest attempt.
	keyWhenAsked string
	// filesWhenAsked identifies what the model could read at that time.
	filesWhenAsked func() string
	attempts       []schema.CallInfo
	// turns are those of the latest attempt with tools, and paid is the dollars that it has already counted as spent.
	turns []providers.Turn
	paid  float64
	// reads holds, for each of turns, the summary of each result that the model was given.
	reads [][]string
	// deciding holds the attempts that decided the answer, without the failures from before a resume.
	deciding []schema.Exchange
	answer   Answer
	fatal    error
}

// unusable is the failure of a reply that came, and did not fit.
const unusable = "unusable"

// resolve gets an answer. On resume a failed call is retried, unless later steps already ran without its answer.
func (j *job) resolve(ctx context.Context) (Answer, error) {
	id, tree := j.id, j.workspaceTree(ctx)
	for {
		j.deciding = nil
		j.chooseSeat(ctx)
		exchange, replayed, err := j.attempt(ctx, id, j.prompt(), false)
		j.deciding = []schema.Exchange{exchange}
		if err == nil && j.repairable(exchange) {
			exchange, replayed, err = j.attempt(ctx, id, prompt.Repair(j.prompt(), exchange.Reply, exchange.Error), true)
			j.deciding = append(j.deciding, exchange)
		}
		switch {
		case exchange.Error == "" && exchange.Reply != "":
			return Answer{Text: exchange.Reply}, err
		case err != nil:
			return Answer{}, err
		case replayed && !j.failureStands(exchange, id), !replayed && j.failsOver(ctx, exchange, tree):
		default:
			if replayed && exchange.Failure != unusable {
				j.frame.run.nextReply(j.frame.Step(), j.Role) // a failure that stands has used its place in a script
			}
			return Answer{Err: failureIn(exchange)}, nil
		}
	}
}

func failureIn(e schema.Exchange) error {
	if e.Outage != "" {
		return fmt.Errorf("%s (it stood in for %s: %s)", e.Error, e.StandsInFor, e.Outage)
	}
	return errors.New(e.Error)
}

func (j *job) repairable(e schema.Exchange) bool {
	return j.access != schema.AccessWrite && (e.Failure == unusable || e.Failure == string(providers.CutOff) || e.Failure == string(providers.Empty))
}

func (j *job) failureStands(e schema.Exchange, id string) bool {
	r := j.frame.run
	var movedOn bool
	triedAgain := r.recall(j.nextKey(id), &schema.Exchange{})
	marked := r.recall(j.movedOnKey(), &movedOn) || r.recall(movedOnPrefix+j.frame.address, &movedOn) // the first releases marked the whole step
	return marked && !triedAgain && e.Provider == j.seat.Provider && !slices.Contains(r.session.Retry, j.Role)
}

const movedOnPrefix = "settled/"

// movedOnKey marks a failed call that the run went on without. It names the call, since a resumed step may ask other things.
func (j *job) movedOnKey() string { return movedOnPrefix + j.address + "#" + j.id }

func (j *job) nextAddress() string { return fmt.Sprintf("%s/%d", j.address, len(j.attempts)+1) }

func (j *job) nextKey(id string) string { return ExchangePrefix + j.nextAddress() + "#" + id }

// attempt gets one reply, and reports whether it came from the journal.
func (j *job) attempt(ctx context.Context, id, text string, repair bool) (e schema.Exchange, replayed bool, err error) {
	r, key := j.frame.run, j.nextKey(id)
	replayed = r.recall(key, &e)
	if replayed {
		j.takeSeatOf(e)
		if e.Error == "" {
			j.checkReply(&e) // Accept is how the step gets at what the reply says
		}
		if e.Error == "" || e.Failure == unusable || !repair && j.repairable(e) {
			r.nextReply(j.frame.Step(), j.Role)
		}
	} else {
		fetch := func() (err error) {
			e, err = j.fetch(ctx, id, text, repair)
			return err
		}
		switch {
		case j.access == schema.AccessWrite:
			err = j.writeOnce(ctx, key, fetch)
		case j.access != schema.AccessNone && r.offBranch != nil:
			err = r.offBranch
		default:
			err = fetch()
		}
		if err != nil {
			return schema.Exchange{}, false, err
		}
		err = r.remember(key, e)
		j.toCache(ctx, id, e)
		if e.Usage.Cost == nil && j.paid > 0 {
			r.notePaid(e, schema.Usage{Cost: new(j.paid)}) // the turns whose cost is known
		}
	}
	if counted := r.claimEarlier(key); !counted && e.Usage.Cost != nil {
		r.spend(*e.Usage.Cost - j.paid)
	}
	j.paid = 0
	j.attempts = append(j.attempts, e.CallInfo)
	r.emit(schema.Event{Kind: schema.CallEnded, Step: e.Step, Call: e.CallInfo, Exchange: new(e)})
	return e, replayed, err
}

func (j *job) fetch(ctx context.Context, id, text string, repair bool) (schema.Exchange, error) {
	e := schema.Exchange{Prompt: text, Outage: j.outage(), CallInfo: schema.CallInfo{
		Address: j.nextAddress(), Step: j.frame.Step(), Role: j.Role, Provider: j.seat.Provider, Model: j.seat.Model, StandsInFor: j.seat.StandsInFor,
	}}
	if j.seat.StandsInFor != "" {
		e.StandInModel = j.seat.Model
	}
	if j.fromCache(ctx, id, &e, repair) {
		return e, nil
	}
	if err := j.send(ctx, &e, repair); err != nil {
		return e, err
	}
	if e.Error == "" {
		j.checkReply(&e)
	}
	return e, nil
}

// checkReply marks a reply that cannot be used.
func (j *job) checkReply(e *schema.Exchange) {
	if err := j.accept(e.Reply); err != nil {
		e.Failure, e.Error = unusable, "unusable reply: "+err.Error()
	}
}
