package lang

import (
	"slices"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/recipe/field"
	"example.com/prr/schema"
)

var rankNames = field.Severities()

func rankOf(name string) int { return schema.Severity(name).Rank() }

// equality reports two operands that can never be equal.
func (c *checker) equality(a, b operand) {
	switch {
	case isOpen(a.typ) || isOpen(b.typ):
	case a.typ.Kind == kindNil || b.typ.Kind == kindNil:
		if c.quote(a.span) == "nil" && b.neverNil || c.quote(b.span) == "nil" && a.neverNil {
			c.warn(a.to(b.span), `a field is never nil: one with no value is "", 0, false or an empty list, and a step has ran`)
		}
	case isNumeric(a.typ) && isNumeric(b.typ):
	case a.typ.Kind != b.typ.Kind:
		c.mismatch(a, b)
	case a.typ.Kind == schema.KindList:
		for _, item := range a.items {
			c.equality(b.item(), item)
		}
		for _, item := range b.items {
			c.equality(a.item(), item)
		}
	case a.literal != nil && b.literal == nil:
		c.enumMember(b, a)
	case a.literal == nil:
		c.enumMember(a, b)
	}
}

func (c *checker) enumMember(enum, value operand) {
	allowed := func(word string) bool { return slices.Contains(enum.typ.Enum, word) }
	if len(enum.typ.Enum) == 0 || len(value.typ.Enum) == 0 || slices.ContainsFunc(value.typ.Enum, allowed) {
		c.warnOfStrays(enum, value)
		return
	}
	word, written := value.literal.(string)
	switch {
	case !written:
		c.fail(enum.to(value.span), "%s and %s have no value in common", c.quote(enum.span), c.quote(value.span))
	case word == "" && enum.use != nil && enum.use.Path[0] == "steps":
		// The result of a step that has not run is empty, whatever its enum. Its lists have no items.
		if c.typeAt(enum.use.Path).Kind != schema.KindString {
			enum.use = nil
			c.doubt(func() { c.enumMember(enum, value) })
		}
	case schema.Status(word).Dropped() && allowed(string(schema.Consensus)):
		c.fail(value.span, "%s is never %q here, since such a finding no longer stands; look for it in dropped", c.quote(enum.span), word)
	default:
		choices := slices.DeleteFunc(slices.Clone(enum.typ.Enum), func(choice string) bool { return choice == "" })
		c.fail(value.span, "%s: %s", c.quote(enum.span), plaintext.Unknown("value", word, choices))
	}
}

func (c *checker) mismatch(a, b operand) {
	for _, pair := range [][2]operand{{a, b}, {b, a}} {
		other, word := pair[0], pair[1]
		name, quoted := word.literal.(string)
		if quoted && rankOf(name) > 0 && isNumeric(other.typ) {
			c.fail(word.span, "%s is a number; write the rank %s without quotes", c.quote(other.span), name)
			return
		}
		name = c.quote(word.span)
		if rankOf(name) > 0 && other.typ.Kind == schema.KindString {
			c.fail(word.span, "%s is a string, but %s is a rank; write %q, or compare ranks, as in %s", c.quote(other.span), name, name, c.rankExample())
			return
		}
	}
	c.fail(a.to(b.span), "cannot compare %s (%s) with %s (%s)", c.quote(a.span), describe(a.typ), c.quote(b.span), describe(b.typ))
}

// ordering reports operands of <, >, <= or >= that are not numbers.
func (c *checker) ordering(operator span, a, b operand) {
	if a.typ.Kind == kindBad || b.typ.Kind == kindBad {
		return
	}
	for _, o := range []operand{a, b} {
		if o.typ.Kind == schema.KindString && (o.literal == nil || a.typ.Kind == b.typ.Kind) {
			c.orderedStrings(operator)
			return
		}
	}
	for _, o := range []operand{a, b} {
		switch {
		case o.typ.Kind == schema.KindString:
			c.mismatch(a, b)
			return
		case o.typ.Kind == schema.KindList:
			c.fail(o.span, "only numbers can be ordered, but %s is a list; %s", c.quote(o.span), c.listAdvice(c.quote(o.span), "len"))
		case !isNumeric(o.typ):
			c.fail(o.span, "only numbers can be ordered, but %s is %s", c.quote(o.span), describe(o.typ))
		}
	}
}

func (c *checker) orderedStrings(at span) {
	c.fail(at, `strings cannot be ordered: by the alphabet, "critical" is less than "high"; compare numbers, as in %s`, c.rankExample())
}

func (c *checker) rankExample() string {
	if c.template {
		return "ge .rank high"
	}
	return ".rank >= high"
}

// membership checks that a list could hold a value.
func (c *checker) membership(value, list operand) {
	if list.items == nil {
		c.equality(list.item(), value)
	}
	mayEqual := func(item operand) bool { return len(c.tryCheck(func() { c.equality(value, item) })) == 0 }
	if value.literal != nil && slices.ContainsFunc(list.items, mayEqual) {
		return
	}
	for _, item := range list.items {
		c.equality(value, item)
	}
}
