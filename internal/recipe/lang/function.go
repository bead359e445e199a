package lang

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"example.com/prr/schema"
)

// Function describes a function that recipes can call.
type Function struct {
	Name, Signature, Doc string
	InExpr, InTemplate   bool
}

// Functions lists prr's own functions, then those of expressions, then those of templates.
// A name that both languages have, each in its own way, is listed twice.
func Functions() []Function {
	var all []Function
	add := func(table []function, inExpr, inTemplate bool) {
		for _, f := range table {
			all = append(all, Function{f.name, f.signature(!inExpr), f.doc, inExpr, inTemplate})
		}
	}
	add(reviewFunctions(), true, true)
	add(exprFunctions(), true, false)
	add(templateFunctions(), false, true)
	return all
}

// effort says how the meter charges for a call.
type effort int

const (
	// picks returns a part of its arguments, or charges for itself.
	picks effort = iota
	// reads may look at all of its arguments.
	reads
	// builds makes a value about as large as its arguments, or checks for room itself.
	builds
)

type (
	resultFunc func(args []operand) schema.Type
	runFunc    func(m *meter, args []any) (any, error)
)

// function is one entry of an allow-list.
type function struct {
	name string
	// params are words that paramKind knows. A word may end in "?" (optional), "..." (one or more) or "*" (any number).
	params string
	effort effort
	result resultFunc
	// run is nil where the language itself does the work.
	run runFunc
	doc string
}

var (
	exprTable     = sync.OnceValue(func() map[string]*function { return byName(reviewFunctions(), exprFunctions()) })
	templateTable = sync.OnceValue(func() map[string]*function { return byName(reviewFunctions(), templateFunctions()) })
)

func byName(tables ...[]function) map[string]*function {
	named := map[string]*function{}
	for _, table := range tables {
		for i := range table {
			named[table[i].name] = &table[i]
		}
	}
	return named
}

func functionNames(table map[string]*function) []string { return slices.Sorted(maps.Keys(table)) }

func paramKind(word string) schema.Kind {
	switch word {
	case "VALUE", "FALLBACK", "EACH":
		return schema.KindAny
	case "N", "FROM", "TO", "WIDTH":
		return schema.KindInt
	case "NUMBER":
		return schema.KindNumber
	case "CONDITION":
		return schema.KindBool
	case "LIST":
		return schema.KindList
	case "OBJECT":
		return schema.KindObject
	}
	return schema.KindString
}

// param returns the word for the argument at a position.
func (f *function) param(position int) string {
	var word string
	for word = range strings.FieldsSeq(f.params) {
		position--
		if position < 0 {
			break
		}
	}
	return strings.TrimRight(word, "?.*")
}

func (f *function) takes(count int) bool {
	words := len(strings.Fields(f.params))
	least := words - strings.Count(f.params, "?") - strings.Count(f.params, "*")
	return count >= least && (count <= words || strings.ContainsAny(f.params, ".*"))
}

func (f *function) signature(template bool) string {
	words := strings.Fields(f.params)
	for i, word := range words {
		if strings.ContainsAny(word, "?*") {
			words[i] = "[" + strings.ReplaceAll(strings.TrimSuffix(word, "?"), "*", "...") + "]"
		}
	}
	if template {
		return strings.TrimSpace(f.name + " " + strings.Join(words, " "))
	}
	return f.name + "(" + strings.Join(words, ", ") + ")"
}

// callError is a failure inside a function, which the libraries wrap in words of their own.
type callError struct{ error }

func (e callError) Unwrap() error { return e.error }

// call runs a function under the meter.
func (m *meter) call(f *function, args []any) (any, error) {
	result, err := m.metered(f, args)
	switch {
	case err == nil:
		return result, nil
	case f.name == "":
		return nil, callError{err}
	}
	return nil, callError{fmt.Errorf("%s: %w", f.name, err)}
}

func (m *meter) metered(f *function, args []any) (result any, err error) {
	size := 0
	for i, arg := range args {
		if args[i], err = conform(arg, paramKind(f.param(i))); err != nil {
			return nil, err
		}
		if f.effort != picks {
			if err = m.weighAt(arg, 0, &size); err != nil {
				return nil, err
			}
		}
	}
	if f.effort != builds {
		return f.run(m, args)
	}
	if size > maxText {
		return nil, errTooMuchText
	}
	if result, err = f.run(m, args); err != nil {
		return nil, err
	}
	return result, m.built(result)
}

func givesText([]operand) schema.Type        { return of(schema.KindString) }
func givesInt([]operand) schema.Type         { return of(schema.KindInt) }
func givesNumber([]operand) schema.Type      { return of(schema.KindNumber) }
func givesBool([]operand) schema.Type        { return of(schema.KindBool) }
func givesTexts([]operand) schema.Type       { return ListOf(of(schema.KindString)) }
func givesFirst(args []operand) schema.Type  { return args[0].typ }
func givesItem(args []operand) schema.Type   { return elem(args[0].typ) }
func givesList(args []operand) schema.Type   { return ListOf(givesEither(args)) }
func givesValues(args []operand) schema.Type { return ListOf(anyMember(args[0].typ)) }

// givesPart is the type of a piece of a list or a text.
func givesPart(args []operand) schema.Type {
	if args[0].typ.Kind == schema.KindString {
		return of(schema.KindString)
	}
	return args[0].typ
}

func givesEither(args []operand) schema.Type {
	t := of(kindNil)
	for _, arg := range args {
		t = unify(t, arg.typ)
	}
	return t
}

func givesLonger(args []operand) schema.Type { return ListOf(unify(elem(args[0].typ), args[1].typ)) }
