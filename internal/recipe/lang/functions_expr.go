package lang

import (
	"github.com/expr-lang/expr/builtin"

	"example.com/prr/schema"
)

// exprFunctions is the allow-list of expr's builtins. Those that could run away, split a character or
// give an unstable order are implemented here.
func exprFunctions() []function {
	return []function{
		{"all", "LIST CONDITION", picks, givesBool, nil, "Whether every item meets the condition."},
		{"any", "LIST CONDITION", picks, givesBool, nil, "Whether some item meets the condition."},
		{"none", "LIST CONDITION", picks, givesBool, nil, "Whether no item meets the condition."},
		{"one", "LIST CONDITION", picks, givesBool, nil, "Whether exactly one item meets the condition."},
		{"count", "LIST CONDITION?", picks, givesInt, nil, "How many items meet the condition."},
		{"filter", "LIST CONDITION", picks, givesFirst, nil, "The items that meet the condition."},
		{"find", "LIST CONDITION", picks, givesItem, nil, "The first item that meets the condition, or nil."},
		{"findLast", "LIST CONDITION", picks, givesItem, nil, "The last item that meets the condition, or nil."},
		{"findIndex", "LIST CONDITION", picks, givesInt, nil, "The position, from 0, of the first item that meets the condition, or nil."},
		{"findLastIndex", "LIST CONDITION", picks, givesInt, nil, "The position of the last item that meets the condition, or nil."},
		{"map", "LIST EACH", picks, givesMapped, nil, "The value of EACH for every item."},
		{"sum", "LIST EACH?", picks, givesSum, nil, "The sum of the items, or of EACH."},
		{"sortBy", "LIST EACH ORDER?", picks, givesFirst, nil, `The items in the order of EACH, "asc" or "desc". Equal ones keep their order.`},
		{"sort", "LIST ORDER?", builds, givesFirst, sortItems, `Numbers or strings in order, "asc" or "desc".`},
		{"len", "VALUE", picks, givesInt, length, "The number of items or characters."},
		{"first", "LIST", picks, givesItem, firstItem, "The first item, or nil."},
		{"last", "LIST", picks, givesItem, lastItem, "The last item, or nil."},
		{"take", "LIST N", picks, givesFirst, fromExpr("take"), "The first N items."},
		{"reverse", "LIST", builds, givesFirst, fromExpr("reverse"), "The items, last first."},
		{"uniq", "LIST", builds, givesFirst, unique, "The items without repeats."},
		{"concat", "LIST...", builds, givesEither, concatenate, "The items of all the lists."},
		{"flatten", "LIST", builds, givesFlat, fromExpr("flatten"), "The items of a list of lists."},
		{"keys", "OBJECT", picks, givesTexts, sortedKeys, "The names of the fields, sorted."},
		{"values", "OBJECT", picks, givesValues, sortedValues, "The values of the fields, in the order of their names."},
		{"max", "VALUE...", reads, givesExtreme, fromExpr("max"), "The greatest of some numbers or lists of numbers. Of none it is nil, which a comparison such as >= takes as 0."},
		{"min", "VALUE...", reads, givesExtreme, fromExpr("min"), "The least of some numbers or lists of numbers. Of none it is nil, as with max."},
		{"mean", "LIST", reads, givesNumber, fromExpr("mean"), "The average of the numbers; 0 if there are none."},
		{"median", "LIST", builds, givesNumber, fromExpr("median"), "The middle of the numbers; 0 if there are none."},
		{"abs", "NUMBER", picks, givesFirst, fromExpr("abs"), "The number without its sign."},
		{"ceil", "NUMBER", reads, givesInt, whole(fromExpr("ceil")), "The number rounded up."},
		{"floor", "NUMBER", reads, givesInt, whole(fromExpr("floor")), "The number rounded down."},
		{"round", "NUMBER", reads, givesInt, whole(fromExpr("round")), "The nearest whole number."},
		{"int", "VALUE", reads, givesInt, toInt, "A number, or a string that holds one, less its fraction."},
		{"float", "VALUE", reads, givesNumber, toNumber, "A number, or a string that holds one, as a number."},
		{"string", "VALUE", builds, givesText, printValues(""), "The value as a template would print it."},
		{"toJSON", "VALUE", builds, givesText, writeJSON("  "), "The value as indented JSON."},
		{"lower", "TEXT", builds, givesText, fromExpr("lower"), "The text in lower case."},
		{"upper", "TEXT", builds, givesText, fromExpr("upper"), "The text in upper case."},
		{"trim", "TEXT CHARS?", reads, givesText, trimChars, "The text without white space, or these characters, at its ends."},
		{"trimPrefix", "TEXT PREFIX", reads, givesText, fromExpr("trimPrefix"), "The text without this start."},
		{"trimSuffix", "TEXT SUFFIX", reads, givesText, fromExpr("trimSuffix"), "The text without this end."},
		{"hasPrefix", "TEXT PREFIX", reads, givesBool, fromExpr("hasPrefix"), "Whether the text starts so."},
		{"hasSuffix", "TEXT SUFFIX", reads, givesBool, fromExpr("hasSuffix"), "Whether the text ends so."},
		{"replace", "TEXT OLD NEW", builds, givesText, replaceText, "The text with every OLD replaced."},
		{"split", "TEXT SEPARATOR", reads, givesTexts, splitText, "The pieces between separators."},
		{"join", "LIST SEPARATOR?", builds, givesText, joinItems, "The items as one text."},
	}
}

func givesMapped(args []operand) schema.Type { return ListOf(args[1].typ) }

func givesSum(args []operand) schema.Type {
	return unify(of(schema.KindInt), eachValue(len(args) > 1, args).typ)
}

func givesFlat(args []operand) schema.Type { return ListOf(innermost(args[0].typ)) }

func givesExtreme(args []operand) schema.Type {
	t := of(schema.KindInt)
	for _, arg := range args {
		if item := innermost(arg.typ); item.Kind != schema.KindAny {
			t = unify(t, item)
		}
	}
	if !isNumeric(t) {
		return of(kindBad)
	}
	return t
}

func innermost(t schema.Type) schema.Type {
	for t.Kind == schema.KindList {
		t = elem(t)
	}
	return t
}

// fromExpr runs one of expr's builtins, whichever of its three forms it has.
func fromExpr(name string) runFunc {
	return func(_ *meter, args []any) (any, error) {
		f := builtin.Builtins[builtin.Index[name]]
		switch {
		case f.Fast != nil:
			return f.Fast(args[0]), nil
		case f.Safe != nil:
			result, _, err := f.Safe(maxText, args...)
			return result, err
		}
		return f.Func(args...)
	}
}
