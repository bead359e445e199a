package lang

import (
	"slices"

	"example.com/prr/schema"
)

// Two kinds exist only while checking.
const (
	// kindBad is the type of something already reported, which fits anywhere so that one mistake gives one message.
	kindBad schema.Kind = ""
	// kindNil is the type of nil and of an empty list's items, which gives way to any other.
	kindNil schema.Kind = "nil"
)

func of(kind schema.Kind) schema.Type { return schema.Type{Kind: kind} }

// ListOf returns the type of a list of such items.
func ListOf(item schema.Type) schema.Type { return schema.Type{Kind: schema.KindList, Elem: &item} }

func elem(t schema.Type) schema.Type {
	switch {
	case t.Elem != nil:
		return *t.Elem
	case t.Kind == kindBad:
		return t
	}
	return of(schema.KindAny)
}

func isNumeric(t schema.Type) bool { return t.Kind == schema.KindInt || t.Kind == schema.KindNumber }

// isOpen reports whether the type is too vague to check, so that any use of it is accepted.
func isOpen(t schema.Type) bool { return t.Kind == kindBad || t.Kind == schema.KindAny }

func fits(t schema.Type, want schema.Kind) bool {
	return t.Kind == want || isOpen(t) || want == schema.KindAny || want == schema.KindNumber && isNumeric(t)
}

// holdsText reports whether a value of the type can hold free, and so untrusted, text.
func holdsText(t schema.Type) bool {
	if t.Kind == schema.KindList {
		return holdsText(elem(t))
	}
	return !isNumeric(t) && t.Kind != schema.KindBool && len(t.Enum) == 0
}

// unify returns the narrowest type that holds the values of both.
func unify(a, b schema.Type) schema.Type {
	switch {
	case a.Kind == kindBad || b.Kind == kindNil:
		return a
	case b.Kind == kindBad || a.Kind == kindNil:
		return b
	case a.Kind != b.Kind && isNumeric(a) && isNumeric(b):
		return of(schema.KindNumber)
	case a.Kind != b.Kind:
		return of(schema.KindAny)
	case a.Kind == schema.KindList:
		return ListOf(unify(elem(a), elem(b)))
	case a.Kind == schema.KindObject:
		return sharedMembers(a, b)
	case len(a.Enum) == 0 || len(b.Enum) == 0 || len(a.Enum)+len(b.Enum) > maxWritten:
		return of(a.Kind)
	}
	a.Enum = slices.Clip(a.Enum)
	for _, value := range b.Enum {
		if !slices.Contains(a.Enum, value) {
			a.Enum = append(a.Enum, value)
		}
	}
	return a
}

func sharedMembers(a, b schema.Type) schema.Type {
	if len(a.Members) > 0 && len(a.Members) == len(b.Members) && &a.Members[0] == &b.Members[0] {
		return a
	}
	shared := of(schema.KindObject)
	for _, m := range a.Members {
		if other, ok := b.Member(m.Name); ok {
			m.Type = unify(m.Type, other)
			shared.Members = append(shared.Members, m)
		}
	}
	return shared
}

// anyMember returns the type of a member that is chosen at run time.
func anyMember(object schema.Type) schema.Type {
	t := of(kindNil)
	for _, m := range object.Members {
		t = unify(t, m.Type)
	}
	return t
}

// withoutEnums widens a type whose strings may yet take other values.
func withoutEnums(t schema.Type) schema.Type {
	if t.Kind == schema.KindList {
		return ListOf(withoutEnums(elem(t)))
	}
	t.Enum, t.Members = nil, slices.Clone(t.Members)
	for i, m := range t.Members {
		if len(m.Type.Enum) == 1 { // a written string
			t.Members[i].Type.Enum = nil
		}
	}
	return t
}

// published replaces kindBad and kindNil, which only the checker knows, with kinds that callers can use.
func published(t schema.Type) schema.Type {
	switch t.Kind {
	case kindBad, kindNil:
		return of(schema.KindAny)
	case schema.KindList:
		return ListOf(published(elem(t)))
	}
	return t
}

func memberNames(t schema.Type) []string {
	names := make([]string, len(t.Members))
	for i, m := range t.Members {
		names[i] = m.Name
	}
	return names
}

func describe(t schema.Type) string {
	switch t.Kind {
	case schema.KindInt:
		return "a whole number"
	case schema.KindBool:
		return "true or false"
	case schema.KindObject:
		return "an object"
	case schema.KindAny:
		return "an untyped value"
	case kindNil:
		return "nil"
	}
	return "a " + string(t.Kind)
}
