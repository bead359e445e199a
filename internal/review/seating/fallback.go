package seating

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/prr/schema"
)

// fallbackOf returns the providers that a role's recipe, or else the config, names as its stand-ins.
func (r Request) fallbackOf(role schema.Role) []string {
	if role.Fallback != nil {
		return role.Fallback.Strings()
	}
	return r.Fallback
}

// standIns returns the named providers that can play a role. They keep their order, except that those
// of a family from which the role should differ go last.
func (t *table) standIns(role schema.Role) []offer {
	var offers []offer
	for _, choice := range t.fallbackOf(role) {
		o, found := t.inPool(choice)
		if found && t.lacks(o, role) == "" && o != t.seats[role.Name.Value] && !slices.Contains(offers, o) {
			offers = append(offers, o)
		}
	}
	alike := func(o offer) int {
		return min(1, t.count(func(other schema.Role, seat offer) bool {
			return other.Name.Value != role.Name.Value && meantApart(role, other) && seat.family() == o.family()
		}))
	}
	slices.SortStableFunc(offers, func(a, b offer) int { return alike(a) - alike(b) })
	return offers
}

// awaitStandIn holds the seat of a provider that is missing, and reports whether another can take it.
// That one is picked after the preferred seats, so that it can differ from them.
func (t *table) awaitStandIn(role schema.Role, choice string) bool {
	absent, err := find(t.Specs, choice)
	if err != nil || absent.spec.Missing == "" || len(t.standIns(role)) == 0 {
		return false
	}
	t.absent[role.Name.Value] = absent.spec.Name
	return true
}

// seatFallback uses a role's own fallback if one of its preferences is missing or unknown.
// The config's is left out here: it would draw every role of a recipe to one provider.
func (t *table) seatFallback(role schema.Role) {
	offers := slices.DeleteFunc(t.standIns(role), func(o offer) bool { return !t.suits(o, role) })
	for _, choice := range role.Prefer.Strings() {
		if _, err := findAvailable(t.Specs, choice); err != nil && role.Fallback != nil && len(offers) > 0 && !t.isSeated(role) {
			t.seats[role.Name.Value], t.absent[role.Name.Value] = offers[0], ProviderOf(t.Specs, choice)
		}
	}
}

// seatWithStandIns returns a role's seat, with those that may take it over.
func (t *table) seatWithStandIns(role schema.Role, o offer) Seat {
	seat := newSeat(role, o)
	seat.StandsInFor = t.absent[seat.Role]
	for _, other := range t.standIns(role) {
		standIn := newSeat(role, other)
		standIn.StandsInFor = cmp.Or(seat.StandsInFor, seat.Provider)
		seat.StandIns = append(seat.StandIns, standIn)
	}
	return seat
}

// fallbackWarnings says which seat has moved already, and which could not if it had to.
func fallbackWarnings(request Request, seat Seat) (warnings []string) {
	if seat.StandsInFor != "" {
		why := "it was not available when the run began"
		if absent, err := find(request.Specs, seat.StandsInFor); err == nil {
			why = cmp.Or(absent.spec.Missing, why)
		}
		return []string{StoodIn(seat.Role, seat.Provider, seat.StandsInFor, why)}
	}
	for _, choice := range request.fallbackOf(seat.Part) {
		if o, err := find(request.Specs, choice); err == nil && o.spec.Missing != "" && len(seat.StandIns) == 0 && len(request.Only) == 0 {
			warnings = append(warnings, fmt.Sprintf("the fallback %s could not stand in: %s", o.spec.Name, o.spec.Missing))
		}
	}
	return warnings
}

// StoodIn words the warning that a role has changed providers.
func StoodIn(role, provider, absent, why string) string {
	return fmt.Sprintf("%s stood in for %s as %s (%s: %s)", provider, absent, role, absent, why)
}
