package seating

import (
	"cmp"
	"fmt"

	"example.com/prr/providers"
	"example.com/prr/schema"
)

// Seat is a role with the provider that plays it.
type Seat struct {
	schema.Seat
	Part schema.Role
	Spec *providers.Spec
	// StandIns are the seats that may take this one's place when its provider fails, best first.
	StandIns []Seat
}

// Players returns a new list of the seat and its stand-ins.
func (s Seat) Players() []Seat { return append([]Seat{s}, s.StandIns...) }

// CheckPrice returns an error if a cost limit could not count the seat's calls.
func (s Seat) CheckPrice() error {
	if s.Spec == nil || s.Spec.ReportsCost || s.Price() != nil {
		return nil
	}
	return fmt.Errorf("a cost limit needs a price for every seat, and %s (role %s) has none; "+
		"set providers.%[1]s.price in the config, as {input: DOLLARS, output: DOLLARS} per million tokens", s.Provider, s.Role)
}

func newSeat(role schema.Role, o offer) Seat {
	access := role.Access
	if !o.gives(access) {
		access = schema.AccessNone
	}
	return Seat{Part: role, Spec: o.spec, Seat: schema.Seat{
		Role: role.Name.Value, Title: cmp.Or(role.Title, role.Name.Value), Group: role.Group.Value,
		Provider: o.spec.Name, Model: o.model, Family: o.family(), Access: access,
	}}
}

// Effort returns how hard the model should think, or "" to leave that to the provider.
func (s Seat) Effort() string { return cmp.Or(s.Part.Effort, s.Spec.Effort) }

// Price returns what the seat's model costs, or nil if that is unknown.
func (s Seat) Price() *schema.Price {
	if s.Spec.Price == nil {
		return nil
	}
	return s.Spec.Price(s.Model)
}

// Scripted seats roles for a run in which no model is called. An optional role is seated only if
// the script has replies for it, so that a test can run the recipe with or without it.
func Scripted(roles []schema.Role, hasLines func(role string) bool, maxPrompt map[string]int) []Seat {
	var seats []Seat
	for _, role := range roles {
		if !role.Optional || hasLines(role.Name.Value) {
			seats = append(seats, newSeat(role, offer{spec: &providers.Spec{Name: "scripted", MaxPrompt: maxPrompt[role.Name.Value]}}))
		}
	}
	return seats
}
