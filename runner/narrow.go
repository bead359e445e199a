package runner

import (
	"slices"
	"sync"

	"example.com/prr/internal/recipe/lang"
	"example.com/prr/schema"
)

// The types here admit only the roles and statuses that a value can hold in this recipe, so that
// a condition that could never be true is refused and does not quietly pass a gate.

// findingsType is the type of a list of findings that are all dropped, or that all stand.
func (p *Plan) findingsType(dropped bool) schema.Type {
	finding := schema.TypeOf[schema.Finding]()
	status, _ := finding.Member("status")
	status.Enum = slices.DeleteFunc(status.Enum, func(s string) bool { return schema.Status(s).Dropped() != dropped })
	role := p.roleType()
	roles := lang.ListOf(role)
	finding = finding.With("status", status).With("raised_by", roles)
	finding = withItemMember(finding, "thread", "role", role)
	return lang.ListOf(withItemMember(finding, "duplicates", "raised_by", roles))
}

// setResult gives a step its result type, narrowing the members that Step.Result reserves.
func (p *Plan) setResult(s *planned, result schema.Type) {
	findings, _ := result.Member("findings")
	if s.keepsFindings = isFindingList(findings); s.keepsFindings {
		result = result.With("findings", p.findingsType(false))
	}
	s.result = withItemMember(result, "replies", "role", p.roleType()).With("ran", schema.Type{Kind: schema.KindBool})
}

// withTools narrows the tool of a list of findings. It needs every step to have been read.
func (p *Plan) withTools(findings schema.Type) schema.Type {
	names := []string{""}
	for _, s := range p.steps {
		if s.mayLint() {
			names = append(names, s.ID.Value)
		}
	}
	return lang.ListOf(findings.Elem.With("tool", schema.Type{Kind: schema.KindString, Enum: names}))
}

// mayLint reports whether a step's findings can be a tool's, and not those of roles or of other steps.
func (s *planned) mayLint() bool {
	_, replies := s.result.Member("replies")
	_, fields := s.result.Member("fields")
	return s.keepsFindings && s.used == nil && !replies && !fields && !s.isTester()
}

// warnOfImpossible warns of a comparison with a word that a value's type admits, but that it never holds here.
func (c *Checker) warnOfImpossible(source schema.Expr, want schema.Kind) {
	scope := withStandingOnly(c.scope)
	if steps, found := scope.Member("steps"); found {
		for _, member := range steps.Members {
			result := withStandingOnly(member.Type)
			if roles := c.plan.repliers(member.Name, map[string]bool{}); len(roles) > 0 {
				result = withItemMember(result, "replies", "role", schema.Type{Kind: schema.KindString, Enum: roles})
			}
			steps = steps.With(member.Name, result)
		}
		scope = scope.With("steps", steps)
	}
	_, mistakes := lang.CompileExpr(source.Source, scope, want)
	c.warnOf(source, mistakes)
}

// withStandingOnly takes out of an object's findings the words that only dropped ones hold.
func withStandingOnly(object schema.Type) schema.Type {
	findings, _ := object.Member("findings")
	if !isFindingList(findings) {
		return object
	}
	for name, isDropped := range map[string]func(string) bool{
		"history":    func(word string) bool { return schema.History(word).Closed() },
		"ignored_by": func(word string) bool { return word != "" },
		"confidence": func(word string) bool { return word == "dropped" },
		"grounding":  func(word string) bool { return word == string(schema.FileInvented) },
	} {
		t, _ := findings.Elem.Member(name)
		t.Enum = slices.DeleteFunc(slices.Clone(t.Enum), isDropped)
		object = withItemMember(object, "findings", name, t)
	}
	return object
}

// repliers returns the roles whose replies a step can hold, or all if that is not known.
func (p *Plan) repliers(id string, seen map[string]bool) (roles []string) {
	s := p.byID[id]
	switch {
	case s == nil || seen[id]:
		return nil
	case s.reads:
		return s.readers
	case len(s.of) == 0:
		return p.roleNames(false)
	}
	seen[id] = true
	for _, taken := range s.of {
		roles = appendNew(roles, p.repliers(taken, seen))
	}
	return roles
}

func (p *Plan) roleType() schema.Type {
	return schema.Type{Kind: schema.KindString, Enum: p.roleNames(false)}
}

// withItemMember retypes a member of the items of an object's list, if there is such a member.
func withItemMember(object schema.Type, list, member string, t schema.Type) schema.Type {
	items, _ := object.Member(list)
	if items.Elem == nil {
		return object
	}
	if _, found := items.Elem.Member(member); !found {
		return object
	}
	return object.With(list, lang.ListOf(items.Elem.With(member, t)))
}

// isFindingList reports whether a type is that of []schema.Finding, narrowed or not.
func isFindingList(t schema.Type) bool {
	sameName := func(a, b schema.Member) bool { return a.Name == b.Name }
	return t.Elem != nil && slices.EqualFunc(t.Elem.Members, findingMembers(), sameName)
}

var findingMembers = sync.OnceValue(func() []schema.Member { return schema.TypeOf[schema.Finding]().Members })
