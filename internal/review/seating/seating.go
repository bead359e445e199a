// Package seating decides which provider plays each role.
package seating

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/prr/providers"
	"example.com/prr/schema"
)

// ErrNoProvider means that no provider at all is available.
var ErrNoProvider = errors.New("no model provider is available")

// Request lists the roles that need a provider, and what the user asked for.
type Request struct {
	Roles []schema.Role
	// Writers are the roles that must be able to write.
	Writers []string
	Specs   []providers.Spec
	// Pins gives a role its provider, as NAME or NAME:MODEL.
	Pins map[string]string
	// Only, if set, limits the other roles to these providers, each as NAME or NAME:MODEL.
	Only []string
	// Fallback names the stand-ins of the roles that name none, each as NAME or NAME:MODEL. Only limits them too.
	Fallback []string
	// Earlier holds the seats that a resumed run had. They are kept, unless Pins or Only say otherwise.
	Earlier []schema.Seat
}

type table struct {
	Request
	pool  []offer
	seats map[string]offer
	// absent gives, by role, the provider that a seat's own stands in for.
	absent map[string]string
	// chosen holds the providers whose model the user named.
	chosen map[*providers.Spec]bool
}

// Assign gives each role a provider, and returns the seats in role order. An optional role that no
// provider suits is left out.
func Assign(request Request) ([]Seat, error) {
	t := &table{Request: request, seats: map[string]offer{}, absent: map[string]string{}, chosen: map[*providers.Spec]bool{}}
	if err := errors.Join(t.fillPool(), t.seatPinned()); err != nil {
		return nil, err
	}
	waiting, err := t.seatAsBefore()
	if err != nil {
		return nil, err
	}
	// Preferences go first, so that a role that falls back never takes another's choice.
	slices.SortStableFunc(waiting, func(a, b schema.Role) int { return lateness(a) - lateness(b) })
	required := slices.DeleteFunc(slices.Clone(waiting), func(role schema.Role) bool { return role.Optional })
	for _, roles := range [][]schema.Role{required, waiting} {
		for _, role := range roles {
			t.seatPreferred(role)
		}
		for _, role := range t.Roles {
			if _, seated := t.seats[role.Name.Value]; !seated && t.isSeated(role) {
				t.seats[role.Name.Value] = t.standIns(role)[0]
			}
		}
		for _, role := range roles {
			t.seatPreferred(role)
			t.seatFallback(role)
			if err := t.seatBest(role); err != nil {
				return nil, err
			}
		}
	}
	return t.list(), nil
}

func lateness(role schema.Role) int {
	switch {
	case role.Optional:
		return 2
	case role.Unlike.Value != "":
		return 1
	}
	return 0
}

func (t *table) fillPool() error {
	for _, choice := range t.Only {
		o, err := findAvailable(t.Specs, choice)
		if err != nil {
			return err
		}
		t.pool = append(t.pool, o)
		t.chosen[o.spec] = t.chosen[o.spec] || o.spec.ModelChosen || o.model != o.spec.Model || strings.Contains(choice, ":")
	}
	for i, spec := range t.Specs {
		if len(t.Only) == 0 && spec.Missing == "" {
			t.pool = append(t.pool, offer{&t.Specs[i], spec.Model})
			t.chosen[&t.Specs[i]] = spec.ModelChosen
		}
	}
	return nil
}

func (t *table) seatPinned() error {
	for _, role := range t.Roles {
		choice, pinned := t.Pins[role.Name.Value]
		if !pinned || t.awaitStandIn(role, choice) {
			continue
		}
		o, err := findAvailable(t.Specs, choice)
		if err != nil {
			return fmt.Errorf("role %s: %w", role.Name.Value, err)
		}
		if lacking := t.lacks(o, role); lacking != "" {
			return fmt.Errorf("role %s needs %s access, which %s cannot safely give; choose another provider for it", role.Name.Value, lacking, o.spec.Name)
		}
		t.seats[role.Name.Value] = o
	}
	return nil
}

func (t *table) seatPreferred(role schema.Role) {
	for _, choice := range role.Prefer {
		preferred, found := t.inPool(choice.Value)
		if found && !t.isSeated(role) && t.suits(preferred, role) && !t.resembles(preferred, role) && !t.isNeededByOpposite(preferred, role) {
			t.seats[role.Name.Value] = preferred
		}
	}
}

// isNeededByOpposite reports whether the role that this one is unlike still waits and can take no other family, while this one can.
func (t *table) isNeededByOpposite(o offer, role schema.Role) bool {
	hasChoice := func(r schema.Role) bool {
		return slices.ContainsFunc(t.pool, func(other offer) bool { return other.family() != o.family() && t.lacks(other, r) == "" })
	}
	return hasChoice(role) && slices.ContainsFunc(t.Roles, func(r schema.Role) bool {
		return r.Name.Value == role.Unlike.Value && !r.Optional && !t.isSeated(r) && !hasChoice(r)
	})
}

// inPool finds a provider that a recipe or config names, if it is available and allowed.
func (t *table) inPool(choice string) (offer, bool) {
	named, err := find(t.Specs, choice)
	i := slices.IndexFunc(t.pool, func(o offer) bool { return err == nil && o.spec == named.spec })
	switch {
	case i < 0:
		return offer{}, false
	case t.chosen[named.spec] && !slices.Contains(t.pool, named):
		return t.pool[i], true // a model that the user chose outranks the recipe's
	}
	return named, true
}

func (t *table) seatBest(role schema.Role) error {
	if t.isSeated(role) {
		return nil
	}
	suited := slices.DeleteFunc(slices.Clone(t.pool), func(o offer) bool { return !t.suits(o, role) })
	switch {
	case len(suited) > 0:
		t.seats[role.Name.Value] = slices.MinFunc(suited, func(a, b offer) int { return slices.Compare(t.crowding(a, role), t.crowding(b, role)) })
	case len(t.pool) == 0 && (!role.Optional || len(t.seats) == 0):
		return ErrNoProvider
	case !role.Optional:
		return fmt.Errorf("role %s needs a provider with %s access, and none is available; prr doctor shows what each can do",
			role.Name.Value, t.lacks(t.pool[0], role))
	}
	return nil
}

// isSeated is also true of a role whose stand-in is yet to be picked.
func (t *table) isSeated(role schema.Role) bool {
	_, seated := t.seats[role.Name.Value]
	return seated || t.absent[role.Name.Value] != ""
}

func (t *table) suits(o offer, role schema.Role) bool {
	inGroup := t.count(func(other schema.Role, seat offer) bool {
		return sameGroup(role, other) && seat.spec == o.spec && seat.family() == o.family()
	})
	return t.lacks(o, role) == "" && (!role.Optional || inGroup == 0)
}

// lacks returns the access that a role requires and an offer cannot give. Read access is never required.
func (t *table) lacks(o offer, role schema.Role) schema.Access {
	switch {
	case role.Access == schema.AccessWeb && !o.gives(schema.AccessWeb):
		return schema.AccessWeb
	case slices.Contains(t.Writers, role.Name.Value) && !o.gives(schema.AccessWrite):
		return schema.AccessWrite
	}
	return ""
}

// resembles reports whether an offer's model family is one that the role's "unlike" key asks to avoid.
func (t *table) resembles(o offer, role schema.Role) bool {
	return t.count(func(other schema.Role, seat offer) bool {
		unlike := role.Unlike.Value == other.Name.Value || other.Unlike.Value == role.Name.Value
		return unlike && seat.family() == o.family()
	}) > 0
}

// crowding ranks an offer for a role, so that roles spread over providers. The lowest rank is best.
func (t *table) crowding(o offer, role schema.Role) []int {
	resembles := 0
	if t.resembles(o, role) {
		resembles = 1
	}
	return []int{
		resembles,
		t.count(func(other schema.Role, seat offer) bool { return sameGroup(role, other) && seat.family() == o.family() }),
		t.count(func(_ schema.Role, seat offer) bool { return seat == o }),
	}
}

func (t *table) count(match func(schema.Role, offer) bool) int {
	n := 0
	for _, role := range t.Roles {
		if seat, seated := t.seats[role.Name.Value]; seated && match(role, seat) {
			n++
		}
	}
	return n
}

// sameGroup leaves out roles that have no path in common, since neither is a second opinion on the other.
func sameGroup(a, b schema.Role) bool {
	shareFiles := len(a.Paths) == 0 || len(b.Paths) == 0 ||
		slices.ContainsFunc(a.Paths.Strings(), func(glob string) bool { return slices.Contains(b.Paths.Strings(), glob) })
	return a.Group.Value != "" && a.Group.Value == b.Group.Value && shareFiles
}

func meantApart(a, b schema.Role) bool {
	return sameGroup(a, b) || a.Unlike.Value == b.Name.Value || b.Unlike.Value == a.Name.Value
}

func (t *table) list() []Seat {
	var seats []Seat
	for _, role := range t.Roles {
		if o, seated := t.seats[role.Name.Value]; seated {
			seats = append(seats, t.seatWithStandIns(role, o))
		}
	}
	return seats
}
