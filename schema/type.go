package schema

import (
	"encoding"
	"reflect"
	"slices"
	"strings"
)

// Kind is the broad class of a Type.
type Kind string

// The kinds of value that expressions and templates know.
const (
	KindString Kind = "string"
	KindInt    Kind = "int"
	KindNumber Kind = "number"
	KindBool   Kind = "bool"
	KindList   Kind = "list"
	KindObject Kind = "object"
	// KindAny is a value of unknown shape, from which nothing may be selected.
	KindAny Kind = "any"
)

// Type describes a value that expressions and templates can see.
type Type struct {
	Kind Kind
	// Enum, if set, holds every value that a string can have.
	Enum []string
	// Elem is the type of a list's items.
	Elem *Type
	// Members are an object's fields, in order.
	Members []Member
}

// Member is one field of an object.
type Member struct {
	Name string
	Type Type
	Doc  string
}

// Member returns the type of the named field of an object.
func (t Type) Member(name string) (Type, bool) {
	for _, m := range t.Members {
		if m.Name == name {
			return m.Type, true
		}
	}
	return Type{}, false
}

// With returns a copy of an object type in which the named field has the given type.
func (t Type) With(name string, member Type) Type {
	t.Kind = KindObject
	t.Members = slices.Clone(t.Members)
	for i := range t.Members {
		if t.Members[i].Name == name {
			t.Members[i].Type = member
			return t
		}
	}
	t.Members = append(t.Members, Member{Name: name, Type: member})
	return t
}

// TypeOf describes the Go type T as its JSON form, using the tags json, enum and doc.
// Where a type holds itself, the inner one is of KindAny.
func TypeOf[T any]() Type {
	return typeOf(reflect.TypeFor[T](), nil)
}

// typeOf is given the types that t lies within.
func typeOf(t reflect.Type, within []reflect.Type) Type {
	if slices.Contains(within, t) {
		return Type{Kind: KindAny}
	}
	within = append(within, t)
	switch zero, kind := reflect.Zero(t), t.Kind(); {
	case kind == reflect.String, kind == reflect.Struct && t.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		return Type{Kind: KindString}
	case kind == reflect.Bool:
		return Type{Kind: KindBool}
	case zero.CanInt(), zero.CanUint():
		return Type{Kind: KindInt}
	case zero.CanFloat():
		return Type{Kind: KindNumber}
	case kind == reflect.Pointer:
		return typeOf(t.Elem(), within)
	case kind == reflect.Slice, kind == reflect.Array:
		return Type{Kind: KindList, Elem: new(typeOf(t.Elem(), within))}
	case kind == reflect.Struct:
		return objectOf(t, within)
	default:
		return Type{Kind: KindAny}
	}
}

func objectOf(t reflect.Type, within []reflect.Type) Type {
	object := Type{Kind: KindObject}
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		member := Member{Name: name, Type: typeOf(field.Type, within), Doc: field.Tag.Get("doc")}
		if enum := field.Tag.Get("enum"); enum != "" {
			item := &member.Type
			for item.Elem != nil {
				item = item.Elem
			}
			item.Enum = strings.Split(enum, ",")
		}
		object.Members = append(object.Members, member)
	}
	return object
}
