package seating

import (
	"fmt"
	"slices"

	"example.com/prr/schema"
)

// seatAsBefore keeps a resumed run's seats, and returns the roles that may still get one. Otherwise
// moving one role would move others, perhaps onto the very provider that failed.
func (t *table) seatAsBefore() (waiting []schema.Role, err error) {
	for _, role := range t.Roles {
		i := slices.IndexFunc(t.Earlier, func(seat schema.Seat) bool { return seat.Role == role.Name.Value })
		if i < 0 && role.Optional && len(t.Earlier) > 0 {
			continue
		}
		role.Optional = role.Optional && i < 0 // its stored answers count only if it has a seat
		waiting = append(waiting, role)
		if i < 0 || t.isSeated(role) {
			continue
		}
		seat := t.Earlier[i]
		if o, found := t.offerOf(seat, role); found && t.lacks(o, role) == "" {
			t.seats[seat.Role], t.absent[seat.Role] = o, seat.StandsInFor
		} else if !t.awaitStandIn(role, seat.Provider) && len(t.Only) == 0 {
			return nil, fmt.Errorf("role %s was played by %s, which cannot play it now; see prr doctor, or choose another with --role %[1]s=PROVIDER",
				seat.Role, seat.Provider)
		}
	}
	return waiting, nil
}

// offerOf finds a seat's provider in the pool. The model is the seat's, unless the config has since named another.
func (t *table) offerOf(seat schema.Seat, role schema.Role) (offer, bool) {
	offers := slices.DeleteFunc(slices.Clone(t.pool), func(o offer) bool { return o.spec.Name != seat.Provider })
	if len(offers) == 0 {
		return offer{}, false
	}
	for _, choice := range slices.Concat(role.Prefer.Strings(), t.fallbackOf(role)) {
		if o, err := find(t.Specs, choice); err == nil && o.spec.Name == seat.Provider && !t.chosen[o.spec] {
			offers = append(offers, o)
		}
	}
	return offers[max(0, slices.IndexFunc(offers, func(o offer) bool { return o.model == seat.Model }))], true
}
