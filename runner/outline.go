package runner

import (
	"errors"
	"slices"

	"example.com/prr/internal/recipe/lang"
	"example.com/prr/internal/review/seating"
	"example.com/prr/schema"
)

// Outline is what can be said of a run before its subject is known.
type Outline struct {
	// Seats holds every role that may take part. If Unseated is set, they have no providers.
	Seats []schema.Seat
	// Unseated is why the providers cannot fill the seats, if they cannot.
	Unseated error
	// FewestCalls and MostCalls are as in a Preview, for any subject that fits in one part.
	FewestCalls, MostCalls int
	// Inputs holds the inputs that were given or have a default. The others may have any value.
	Inputs   map[string]any
	Warnings []string
}

// Casts reports whether a step names a role. Only those roles are seated.
func (p *Plan) Casts(role string) bool { return p.cast[role] }

// Outline seats the roles and bounds the calls. Of the options, it takes the inputs and the choice of providers.
func (p *Plan) Outline(o Options) (*Outline, error) {
	o = Options{
		Subject: schema.Subject{Kind: schema.SubjectText, Text: "unknown"}, AllowSecrets: true,
		Inputs: o.Inputs, Providers: o.Providers, Roles: o.Roles, Only: o.Only, Fallback: o.Fallback,
	}
	inputs, unknown, err := p.knownInputs(o.Inputs)
	if err := errors.Join(err, p.checkOptions(o)); err != nil {
		return nil, err
	}
	s, err := p.newSetup(o)
	if err != nil {
		return nil, err
	}
	s.subjectText = o.Subject.Text
	r := s.newRun(Session{}, sandbox{})
	r.vars["inputs"] = lang.Fill(p.inputsType(), inputs)
	open := map[string][]string{"inputs": unknown}
	r.unknown = func(root, member string) bool {
		return root == "subject" || slices.Contains(open[root], member) || member == "" && len(open[root]) > 0
	}
	seats, unseated := r.possibleSeats()
	mayBeAbsent := func(role schema.Role) bool {
		return r.frameOf(role.Step).undecided(schema.Expr(role.If)) || len(role.Paths) > 0 || role.Optional && unseated != nil
	}
	sure := slices.DeleteFunc(slices.Clone(seats), func(seat seating.Seat) bool { return mayBeAbsent(seat.Part) })
	// An optional role may get the provider of one that is absent.
	others, _ := seating.Assign(r.seatRequest(slices.DeleteFunc(r.possibleRoles(), mayBeAbsent)))
	for _, seat := range others {
		if !hasSeat(seats, seat.Role) {
			seats = append(seats, seat)
		}
	}
	for _, seat := range seats {
		if unseated != nil || !hasSeat(sure, seat.Role) {
			open["roles"] = append(open["roles"], seat.Role)
		}
	}
	outline := &Outline{Unseated: unseated, Inputs: inputs, Warnings: r.notes}
	for _, seat := range seats {
		outline.Seats = append(outline.Seats, seat.Seat)
	}
	_, outline.MostCalls = r.callsWith(seats)
	outline.FewestCalls, _ = r.callsWith(sure)
	return outline, nil
}

func (p *Plan) inputsType() schema.Type {
	t, _ := p.scope.Member("inputs")
	return t
}

// knownInputs is readInputs, except that a required input may be left out. It names those that are.
func (p *Plan) knownInputs(given map[string][]string) (values map[string]any, unknown []string, err error) {
	recipe := *p.recipe
	recipe.Inputs = slices.DeleteFunc(slices.Clone(recipe.Inputs), func(input schema.Field) bool {
		absent := input.Default == nil && len(given[input.Name.Value]) == 0
		if absent {
			unknown = append(unknown, input.Name.Value)
		}
		return absent
	})
	values, err = (&Plan{recipe: &recipe}).readInputs(given)
	return values, unknown, err
}

func hasSeat(seats []seating.Seat, role string) bool {
	return slices.ContainsFunc(seats, func(seat seating.Seat) bool { return seat.Role == role })
}

// possibleRoles returns each role that is not sure to be left out.
func (r *run) possibleRoles() (roles []schema.Role) {
	for _, role := range r.recipe.Roles {
		wanted, err := r.wants(role)
		if r.cast[role.Name.Value] && (wanted || err != nil || r.frameOf(role.Step).undecided(schema.Expr(role.If))) {
			roles = append(roles, role)
		}
	}
	return roles
}

// possibleSeats seats them, with no provider if it must.
func (r *run) possibleSeats() (seats []seating.Seat, unseated error) {
	roles := r.possibleRoles()
	seats, unseated = r.assign(roles)
	if unseated == nil {
		return seats, nil
	}
	seats = seating.Scripted(roles, func(string) bool { return true }, nil)
	for i, seat := range seats {
		seats[i].Provider, seats[i].Model, seats[i].Family, seats[i].Access = "", "", "", seat.Part.Access
	}
	return seats, unseated
}

func (r *run) callsWith(seats []seating.Seat) (fewest, most int) {
	clear(r.seats)
	r.useSeats(seats)
	return r.estimateCalls()
}
