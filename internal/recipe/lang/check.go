package lang

import (
	"fmt"
	"slices"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

// Limits on one source.
const (
	maxNodes    = 10_000
	maxMistakes = 50
	// maxLoopDepth is how deep predicates, or ranges, may nest.
	maxLoopDepth = 3
	// maxCounted is the most passes that a loop over written numbers may make.
	maxCounted = 10_000
	// maxTypeNodes bounds the types of written objects, which can double with each variable.
	maxTypeNodes = 200_000
	// maxWritten is the most items of a list, or values of an inferred enum, that are checked one by one.
	maxWritten = 100
	maxQuoted  = 60
)

// operand is what the checker knows of one part of a source. The zero type is kindBad.
type operand struct {
	span
	typ schema.Type
	// literal is its value if it is a written string or whole number, and items its items if it is a written list.
	literal any
	items   []operand
	// use is its place in the scope, if it is a plain path. A bound use was given a name, so a path from it is a new use.
	use   *Use
	bound bool
	// neverNil marks a field, which is empty where it has no value.
	neverNil bool
	// from holds the uses whose text it may carry.
	from []*Use
}

// checker holds what checking expressions and checking templates share.
type checker struct {
	source   string
	scope    schema.Type
	template bool

	mistakes, warnings []Mistake
	uses               []*Use
	nodes, typeNodes   int
}

// fail reports a mistake, and returns an operand that causes no more of them.
func (c *checker) fail(at span, format string, args ...any) operand {
	start := max(0, min(at.start, len(c.source)))
	mistake := Mistake{Offset: start, Length: max(0, min(at.end, len(c.source))-start), Message: fmt.Sprintf(format, args...)}
	if len(c.mistakes) < maxMistakes && !slices.Contains(c.mistakes, mistake) {
		c.mistakes = append(c.mistakes, mistake)
	}
	return operand{span: at}
}

// admit counts a node, and reports whether the source is still small enough to check.
func (c *checker) admit() bool {
	c.nodes++
	if c.nodes == maxNodes+1 {
		c.fail(span{0, 1}, "this is too large: it has more than %d parts", maxNodes)
	}
	return c.nodes <= maxNodes
}

func (c *checker) sortedMistakes() []Mistake {
	slices.SortStableFunc(c.mistakes, func(a, b Mistake) int { return a.Offset - b.Offset })
	return c.mistakes
}

func (c *checker) allUses() []Use {
	var uses []Use
	for _, use := range c.uses {
		if len(use.Path) > 0 || use.Unfenced || use.inData {
			uses = append(uses, *use)
		}
	}
	return uses
}

// quote returns a piece of the source for a message.
func (c *checker) quote(at span) string {
	end := max(0, min(at.end, len(c.source), at.start+maxQuoted*4))
	return plaintext.Line(c.source[max(0, min(at.start, end)):end], maxQuoted)
}

// root returns the scope itself, from which every path starts.
func (c *checker) root() operand {
	use := &Use{}
	c.uses = append(c.uses, use)
	return operand{typ: c.scope, use: use, bound: true, from: []*Use{use}}
}

func literal(at span, value any) operand {
	o := operand{span: at, typ: of(kindOf(value)), literal: value}
	if text, ok := value.(string); ok {
		o.typ.Enum = []string{text}
	}
	return o
}

// written returns what is remembered of a written list's items: one level of a short list, so that
// comparing two lists stays cheap however they were built.
func written(items []operand) []operand {
	if len(items) > maxWritten {
		return nil
	}
	items = slices.Clone(items)
	for i := range items {
		items[i].items = nil
	}
	return items
}

// named returns an operand as it is seen through a variable at another place.
func (o operand) named(at span) operand {
	o.span, o.bound = at, true
	return o
}

// item returns an item of a list.
func (o operand) item() operand {
	return operand{span: o.span, typ: elem(o.typ), use: o.use, bound: o.bound, from: o.from}
}

// member selects a field, whose name is written at the given place.
func (c *checker) member(owner operand, name string, at span) operand {
	t, ok := owner.typ.Member(name)
	if !ok {
		c.noMember(owner, name, at)
		return operand{span: owner.to(at)}
	}
	// A step with no type is one whose kind has been reported.
	if t.Kind == kindBad && memberNoun(owner) != "step" {
		t.Kind = schema.KindAny
	}
	o := operand{span: owner.to(at), typ: t, use: owner.use, from: owner.from, neverNil: !mayHoldNil(owner)}
	if o.use == nil {
		return o
	}
	if owner.bound {
		o.use = &Use{Path: slices.Clone(owner.use.Path)}
		o.from = []*Use{o.use}
		c.uses = append(c.uses, o.use)
	}
	o.use.Path = append(o.use.Path, name)
	o.use.Offset, o.use.Length = o.start, o.end-o.start
	return o
}

// mayHoldNil reports whether an object's fields may be the values of expressions, as outputs and those of a let step are.
func mayHoldNil(owner operand) bool {
	return owner.use != nil && (slices.Contains(owner.use.Path, "outputs") || len(owner.use.Path) == 2 && owner.use.Path[0] == "steps")
}

// typeAt returns the type of a path in the scope; kindBad if it names nothing, or leads through a list.
func (c *checker) typeAt(path []string) schema.Type {
	t := c.scope
	for _, name := range path {
		t, _ = t.Member(name)
	}
	return t
}

func (c *checker) noMember(owner operand, name string, at span) {
	subject := c.quote(owner.span)
	if subject == "" || subject == "." {
		subject = "the current item"
	}
	switch owner.typ.Kind {
	case kindBad:
	case schema.KindObject:
		c.fail(at, "%s", plaintext.Unknown(memberNoun(owner), name, memberNames(owner.typ)))
	case schema.KindAny:
		c.fail(at, "cannot select %q from %s: it is untyped, so its fields cannot be checked", name, subject)
	case schema.KindList:
		c.fail(at, "cannot select %q from %s: it is a list; %s", name, subject, c.listAdvice(subject, name))
	default:
		c.fail(at, "cannot select %q from %s: it is %s, which has no fields", name, subject, describe(owner.typ))
	}
}

func (c *checker) listAdvice(list, name string) string {
	counts := slices.Contains([]string{"len", "length", "size", "count"}, strings.ToLower(name))
	switch {
	case counts && c.template:
		return "write len " + list
	case counts:
		return fmt.Sprintf("write len(%s)", list)
	case c.template:
		return "use range to reach its items"
	}
	return fmt.Sprintf("reach its items as in map(%s, .%s)", list, name)
}

func memberNoun(owner operand) string {
	if owner.use != nil && len(owner.use.Path) == 1 {
		switch name := owner.use.Path[0]; name {
		case "steps", "roles", "inputs", "outputs":
			return strings.TrimSuffix(name, "s")
		}
	}
	return "field"
}

// index selects by a key or a position.
func (c *checker) index(owner, key operand) operand {
	if name, ok := key.literal.(string); ok {
		return c.member(owner, name, key.span)
	}
	at := owner.to(key.span)
	switch owner.typ.Kind {
	case kindBad:
		return operand{span: at}
	case schema.KindList:
		c.need(key, schema.KindInt, "a position in a list")
		item := owner.item()
		item.span = at
		return item
	case schema.KindObject:
		c.fieldName(key, owner)
		return operand{span: at, typ: anyMember(owner.typ), from: owner.from}
	case schema.KindAny:
		return c.fail(at, "cannot select from %s: it is untyped, so its fields cannot be checked", c.quote(owner.span))
	}
	return c.fail(at, "cannot select from %s: it is %s", c.quote(owner.span), describe(owner.typ))
}

// need reports an operand that is not of the kind that its purpose takes.
func (c *checker) need(o operand, want schema.Kind, purpose string) bool {
	if fits(o.typ, want) {
		return true
	}
	c.fail(o.span, "%s must be %s, but %s is %s%s", purpose, describe(of(want)), c.quote(o.span), describe(o.typ), c.conversion(o, want))
	return false
}

// conversion says how to get the kind wanted from an operand, where there is a usual way.
func (c *checker) conversion(o operand, want schema.Kind) string {
	written := c.quote(o.span)
	switch got := o.typ.Kind; {
	case c.template:
	case want == schema.KindBool && got == schema.KindList:
		return fmt.Sprintf("; write len(%s) > 0", written)
	case want == schema.KindBool && isNumeric(o.typ):
		return fmt.Sprintf("; compare it, as in %s > 0", written)
	case want == schema.KindBool && got == schema.KindString && o.literal == nil:
		return fmt.Sprintf(`; compare it, as in %s != ""`, written)
	case want == schema.KindInt && got == schema.KindNumber:
		return "; round it with int(), floor() or ceil()"
	case want == schema.KindString && isNumeric(o.typ):
		return "; convert it with string()"
	}
	return ""
}

// object types a written object.
func (c *checker) object(at span, keys, values []operand) operand {
	o := operand{span: at, typ: of(schema.KindObject), from: sources(values)}
	for i, key := range keys {
		name, ok := key.literal.(string)
		if !ok {
			return c.fail(key.span, "the name of an object's field must be written out")
		}
		if _, taken := o.typ.Member(name); taken {
			return c.fail(key.span, "the field %q is given twice", name)
		}
		o.typ.Members = append(o.typ.Members, schema.Member{Name: name, Type: published(values[i].typ)})
	}
	if !c.admitType(o.typ) {
		return c.fail(at, "this object is too large")
	}
	return o
}

func (c *checker) admitType(t schema.Type) bool {
	c.typeNodes++
	return c.typeNodes <= maxTypeNodes && (t.Elem == nil || c.admitType(*t.Elem)) &&
		!slices.ContainsFunc(t.Members, func(m schema.Member) bool { return !c.admitType(m.Type) })
}

// sources returns the uses whose text any of the operands may carry.
func sources(operands []operand) []*Use {
	var from []*Use
	seen := map[*Use]bool{}
	for _, o := range operands {
		if !holdsText(o.typ) {
			continue
		}
		for _, use := range o.from {
			if !seen[use] {
				seen[use] = true
				from = append(from, use)
			}
		}
	}
	return from
}
