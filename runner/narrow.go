package runner

import (
	"slices"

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
		if s.keepsFindings {
			names = append(names, s.ID.Value)
		}
	}
	return lang.ListOf(findings.Elem.With("tool", schema.Type{Kind: schema.KindString, Enum: names}))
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
	return t.Elem != nil && slices.EqualFunc(t.Elem.Members, schema.TypeOf[schema.Finding]().Members, sameName)
}
