package runner

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/review/seating"
	"example.com/prr/providers"
	"example.com/prr/schema"
)

// outages are the failures that lie with the provider, and not with what it was asked.
var outages = []providers.Failure{
	providers.NotInstalled, providers.NotLoggedIn, providers.Quota, providers.RateLimit, providers.Unavailable, providers.Timeout,
}

// player is a provider with one of its models. One model may be overloaded while another is not.
type player struct{ provider, model string }

func playerOf(seat seating.Seat) player { return player{seat.Provider, seat.Model} }

// everySeat returns each seat, followed by its stand-ins.
func (s *setup) everySeat() []*seating.Seat {
	var all []*seating.Seat
	for i := range s.seated {
		all = append(all, &s.seated[i])
		for n := range s.seated[i].StandIns {
			all = append(all, &s.seated[i].StandIns[n])
		}
	}
	return all
}

// outageOf says why a provider last failed, or is empty. A resumed run gives each another chance.
func (r *run) outageOf(seat seating.Seat) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.down[playerOf(seat)]
}

func (r *run) noteOutage(seat seating.Seat, why string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.down[playerOf(seat)] = cmp.Or(r.down[playerOf(seat)], why)
}

// candidates returns the role's own seat and its stand-ins, less those that have failed this call.
func (j *job) candidates() []seating.Seat {
	return slices.DeleteFunc(j.frame.run.seats[j.Role].Players(), func(seat seating.Seat) bool { return slices.Contains(j.failed, playerOf(seat)) })
}

// chooseSeat passes over the providers that have failed in this run, unless the cache has their answer or all have.
func (j *job) chooseSeat(ctx context.Context) {
	candidates := j.candidates()
	for _, seat := range candidates {
		j.take(seat)
		if len(candidates) == 1 || j.frame.run.outageOf(seat) == "" || j.fromCache(ctx, j.id, &schema.Exchange{}, false) {
			return
		}
	}
	j.take(candidates[0])
}

// downMeanwhile fails a call that has done no work yet, if its provider has failed another and a stand-in has not.
// Otherwise each call in the queue of a provider that hangs would wait out a timeout of its own.
func (j *job) downMeanwhile() error {
	r := j.frame.run
	isUp := func(seat seating.Seat) bool { return r.outageOf(seat) == "" }
	if isUp(j.seat) || len(j.turns) > 0 || !slices.ContainsFunc(j.candidates(), isUp) {
		return nil
	}
	return unsent{&providers.Error{Failure: providers.Unavailable, Detail: "it failed another call while this one waited"}}
}

// takeSeatOf returns to the seat that made a stored attempt, so that the same provider repairs it.
func (j *job) takeSeatOf(e schema.Exchange) {
	seats := slices.DeleteFunc(j.candidates(), func(seat seating.Seat) bool {
		return seat.Provider != e.Provider || (seat.StandsInFor == "") != (e.StandsInFor == "")
	})
	if len(seats) > 0 {
		j.take(seats[max(0, slices.IndexFunc(seats, func(seat seating.Seat) bool { return seat.Model == cmp.Or(e.StandInModel, e.Model) }))])
	}
}

func (j *job) take(seat seating.Seat) {
	if playerOf(seat) == playerOf(j.seat) {
		return
	}
	j.seat, j.turns, j.shared = seat, nil, nil
	if j.access != schema.AccessWrite {
		j.access = seat.Access
	}
}

// outage says why the job is not with the role's own provider. It is empty if it is.
func (j *job) outage() string {
	r := j.frame.run
	if own := r.seats[j.Role]; playerOf(own) != playerOf(j.seat) {
		return r.outageOf(own)
	}
	return ""
}

// workspaceTree identifies the files that a job with stand-ins may change. It is empty if that cannot be told.
func (j *job) workspaceTree(ctx context.Context) string {
	r := j.frame.run
	if j.access != schema.AccessWrite || len(r.seats[j.Role].StandIns) == 0 {
		return ""
	}
	state, err := git.Look(ctx, *r.result.Workspace)
	if err != nil || len(state.Unseen) > 0 {
		return ""
	}
	return state.Tree
}

// failsOver notes an outage, and reports whether another provider is to get the call. Half-done edits are
// not handed on, so the workspace must still have the tree that it had before.
func (j *job) failsOver(ctx context.Context, e schema.Exchange, before string) bool {
	r := j.frame.run
	if !slices.Contains(outages, providers.Failure(e.Failure)) {
		return false
	}
	r.noteOutage(j.seat, e.Error)
	j.failed = append(j.failed, playerOf(j.seat))
	return len(j.candidates()) > 0 && (j.access != schema.AccessWrite || before != "" && before == j.workspaceTree(ctx))
}

// reportStandIn puts whoever answered a call in the result's seats, and a stand-in in its warnings too.
func (j *job) reportStandIn() {
	r := j.frame.run
	if len(j.deciding) == 0 || j.answer.Err != nil {
		return
	}
	e, own := j.deciding[0], r.seats[j.Role]
	if e.Outage == "" {
		if j.part == 1 { // a stand-in for any part keeps the seat for this step
			j.frame.moveSeat(own)
		}
		return
	}
	failed := e.StandsInFor
	if own.StandsInFor == failed && own.Provider != e.Provider { // the role began with a stand-in
		failed = own.Provider
	}
	r.warnOnce(seating.StoodIn(j.Role, e.Provider, failed, e.Outage))
	if j.seat.Provider != e.Provider { // the config no longer names it
		return
	}
	for _, warning := range seating.Shortfalls(r.writers, []seating.Seat{j.seat}) { // another may follow it in this step
		r.warnOnce(warning)
	}
	j.frame.moveSeat(j.seat)
}

// moveSeat shows a role's new seat in the result, and to each recipe that is running.
func (f *Frame) moveSeat(seat seating.Seat) {
	r := f.run
	i := r.seatIndex(seat.Role)
	if r.result.Seats[i] == seat.Seat {
		return
	}
	r.result.Seats = slices.Clone(r.result.Seats) // observers hold the first list
	r.result.Seats[i] = seat.Seat
	r.set("roles", seat.Role, r.seatValue(seat.Role))
	for in := f.in; in != nil; in = in.parent {
		if name, isOwn := strings.CutPrefix(seat.Role, in.roleName("")); isOwn {
			setMember(in.vars, "roles", name, r.seatValue(seat.Role))
		}
	}
}

// warnOfNewSeats says where stand-ins fall short of what the recipe asks for.
func (r *run) warnOfNewSeats() {
	seats, moved := slices.Clone(r.seated), false
	for i, seat := range seats {
		for _, standIn := range seat.StandIns {
			if slices.Contains(r.result.Seats, standIn.Seat) {
				seats[i], moved = standIn, true
			}
		}
	}
	if moved {
		for _, warning := range seating.Shortfalls(r.writers, seats) {
			r.warnOnce(warning)
		}
	}
}

func (r *run) warnOnce(warning string) {
	if !slices.Contains(r.result.Warnings, warning) {
		r.result.Warnings = append(r.result.Warnings, warning)
		r.emit(schema.Event{Kind: schema.Warned, Text: warning})
	}
}

// previewFallback adds who else may be sent the subject, and what prr cannot promise of them.
func (r *run) previewFallback(out *Preview) {
	for _, seat := range r.seated {
		for _, standIn := range seat.StandIns {
			out.Fallback = append(out.Fallback, standIn.Seat)
			for _, warning := range seating.Shortfalls(r.writers, []seating.Seat{standIn}) {
				if !slices.Contains(r.result.Warnings, warning) && !slices.Contains(out.Warnings, warning) {
					out.Warnings = append(out.Warnings, warning)
				}
			}
		}
	}
}
