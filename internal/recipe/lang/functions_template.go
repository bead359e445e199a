package lang

import (
	"reflect"
	"sync"

	"github.com/Masterminds/sprig/v3"
	"github.com/expr-lang/expr/vm/runtime"

	"example.com/prr/schema"
)

// templateFunctions is the allow-list of text/template's builtins and of sprig. Those that could run away,
// split a character, hide an error or give an unstable order are implemented here.
func templateFunctions() []function {
	return []function{
		{"and", "VALUE...", picks, givesEither, nil, "The first empty value, or the last."},
		{"or", "VALUE...", picks, givesEither, nil, "The first value that is not empty, or the last."},
		{"not", "VALUE", picks, givesBool, nil, "Whether the value is empty or false."},
		{"eq", "VALUE VALUE...", reads, givesBool, equalsAny, "Whether the first value equals any other."},
		{"ne", "VALUE VALUE", reads, givesBool, differs, "Whether the values differ."},
		{"lt", "VALUE VALUE", reads, givesBool, ordered(runtime.Less), "Whether the first number is less."},
		{"le", "VALUE VALUE", reads, givesBool, ordered(runtime.LessOrEqual), "Whether the first number is less or equal."},
		{"gt", "VALUE VALUE", reads, givesBool, ordered(runtime.More), "Whether the first number is greater."},
		{"ge", "VALUE VALUE", reads, givesBool, ordered(runtime.MoreOrEqual), "Whether the first number is greater or equal."},
		{"default", "FALLBACK VALUE", picks, givesEither, fromSprig("default"), "The value, or the fallback if it is empty."},
		{"empty", "VALUE", picks, givesBool, fromSprig("empty"), "Whether the value is empty, zero or false."},
		{"coalesce", "VALUE...", picks, givesEither, coalesce, "The first value that is not empty."},
		{"ternary", "VALUE FALLBACK CONDITION", picks, givesChoice, fromSprig("ternary"), "The value if the condition holds, or else the fallback."},
		{"fail", "MESSAGE", reads, givesText, fromSprig("fail"), "Ends the run with an error."},

		{"print", "VALUE*", builds, givesText, printValues(""), "The values, one after another."},
		{"println", "VALUE*", builds, givesText, printLine, "The values with spaces between them, and a line feed."},
		{"printf", "FORMAT VALUE*", builds, givesText, printFormatted, "The values in a Go format, such as %s, %d or %.1f."},
		{"cat", "VALUE*", builds, givesText, printValues(" "), "The values with spaces between them."},
		{"toString", "VALUE", builds, givesText, printValues(""), "The value as it would be printed."},
		{"toJson", "VALUE", builds, givesText, writeJSON(""), "The value as JSON on one line."},
		{"toPrettyJson", "VALUE", builds, givesText, writeJSON("  "), "The value as indented JSON."},
		{"quote", "VALUE", builds, givesText, onText(fromSprig("quote")), "The value in double quotes, with escapes."},
		{"squote", "VALUE", builds, givesText, onText(fromSprig("squote")), "The value in single quotes, without escapes."},
		{"lower", "TEXT", builds, givesText, fromSprig("lower"), "The text in lower case."},
		{"upper", "TEXT", builds, givesText, fromSprig("upper"), "The text in upper case."},
		{"title", "TEXT", builds, givesText, titleCase, "The text with each word capitalised."},
		{"snakecase", "TEXT", builds, givesText, fromSprig("snakecase"), "The text in snake_case."},
		{"kebabcase", "TEXT", builds, givesText, fromSprig("kebabcase"), "The text in kebab-case."},
		{"trim", "TEXT", reads, givesText, fromSprig("trim"), "The text without white space at its ends."},
		{"trimAll", "CHARS TEXT", reads, givesText, lastFirst(trimChars), "The text without these characters at its ends."},
		{"trimPrefix", "PREFIX TEXT", reads, givesText, fromSprig("trimPrefix"), "The text without this start."},
		{"trimSuffix", "SUFFIX TEXT", reads, givesText, fromSprig("trimSuffix"), "The text without this end."},
		{"contains", "PART TEXT", reads, givesBool, fromSprig("contains"), "Whether the text holds the part."},
		{"hasPrefix", "PREFIX TEXT", reads, givesBool, fromSprig("hasPrefix"), "Whether the text starts so."},
		{"hasSuffix", "SUFFIX TEXT", reads, givesBool, fromSprig("hasSuffix"), "Whether the text ends so."},
		{"replace", "OLD NEW TEXT", builds, givesText, lastFirst(replaceText), "The text with every OLD replaced."},
		{"trunc", "N TEXT", picks, givesText, truncate, "The first N characters, or the last if N is negative."},
		{"abbrev", "N TEXT", picks, givesText, abbreviate, `At most N characters, ending in "..." if the text was cut and N is over 3.`},
		{"substr", "FROM TO TEXT", picks, givesText, substring, "The characters from FROM up to TO; a negative TO means the end."},
		{"indent", "WIDTH TEXT", builds, givesText, indented(fromSprig("indent")), "The text with each line indented."},
		{"nindent", "WIDTH TEXT", builds, givesText, indented(fromSprig("nindent")), "A line feed, then the text with each line indented."},
		{"wrap", "WIDTH TEXT", builds, givesText, wrapText, "The text with each line that is longer than WIDTH characters broken at spaces."},
		{"plural", "ONE MANY N", picks, givesText, fromSprig("plural"), "ONE if N is 1, or else MANY."},
		{"splitList", "SEPARATOR TEXT", reads, givesTexts, lastFirst(splitText), "The pieces between separators."},
		{"join", "SEPARATOR LIST", builds, givesText, lastFirst(joinItems), "The items as one text."},
		{"base", "PATH", reads, givesText, fromSprig("base"), "The last part of a path."},
		{"dir", "PATH", builds, givesText, fromSprig("dir"), "A path without its last part."},
		{"ext", "PATH", reads, givesText, fromSprig("ext"), "A path's extension, with its dot."},
		{"sha256sum", "TEXT", reads, givesText, fromSprig("sha256sum"), "The SHA-256 hash of the text, in hexadecimal."},
		{"regexMatch", "REGEXP TEXT", reads, givesBool, matchPattern, "Whether the text has a match."},
		{"regexFind", "REGEXP TEXT", reads, givesText, findPattern, "The first match, or an empty text."},
		{"regexFindAll", "REGEXP TEXT N", reads, givesTexts, findAllPattern, "The first N matches; all if N is -1."},
		{"regexReplaceAll", "REGEXP TEXT NEW", builds, givesText, replacePattern, "The text with every match replaced; ${1} in NEW is the first group."},

		{"int", "VALUE", reads, givesInt, toInt, "A number, or a string that holds one, less its fraction."},
		{"float64", "VALUE", reads, givesNumber, toNumber, "A number, or a string that holds one, as a number."},
		{"add", "N...", picks, givesInt, fromSprig("add"), "The sum of whole numbers."},
		{"add1", "N", picks, givesInt, fromSprig("add1"), "The next whole number."},
		{"sub", "N N", picks, givesInt, fromSprig("sub"), "The first whole number less the second."},
		{"mul", "N...", picks, givesInt, fromSprig("mul"), "The product of whole numbers."},
		{"div", "N N", picks, givesInt, dividing(fromSprig("div")), "The first whole number divided by the second, less the fraction."},
		{"mod", "N N", picks, givesInt, dividing(fromSprig("mod")), "The remainder of that division."},
		{"max", "N...", picks, givesInt, fromSprig("max"), "The greatest whole number."},
		{"min", "N...", picks, givesInt, fromSprig("min"), "The least whole number."},
		{"addf", "NUMBER...", reads, givesNumber, fromSprig("addf"), "The sum of numbers."},
		{"subf", "NUMBER NUMBER", reads, givesNumber, fromSprig("subf"), "The first number less the second."},
		{"mulf", "NUMBER NUMBER", reads, givesNumber, fromSprig("mulf"), "The product of two numbers."},
		{"divf", "NUMBER NUMBER", reads, givesNumber, dividing(fromSprig("divf")), "The first number divided by the second."},
		{"ceil", "NUMBER", reads, givesInt, whole(fromSprig("ceil")), "The number rounded up."},
		{"floor", "NUMBER", reads, givesInt, whole(fromSprig("floor")), "The number rounded down."},
		{"round", "NUMBER N", reads, givesNumber, roundTo, "The number rounded to N decimal places."},

		{"len", "VALUE", picks, givesInt, length, "The number of items or characters."},
		{"index", "VALUE VALUE...", picks, nil, selectPath, "An item by its position from 0, or from the end if it is negative, or a field by its name."},
		{"slice", "VALUE FROM? TO?", picks, givesPart, slicePart, "The items or characters from FROM up to TO."},
		{"list", "VALUE*", picks, givesList, makeList, "A list of the values."},
		{"dict", "VALUE*", picks, nil, makeObject, "An object, from names and values in turn."},
		{"first", "LIST", picks, givesItem, firstItem, "The first item, or nothing."},
		{"last", "LIST", picks, givesItem, lastItem, "The last item, or nothing."},
		{"rest", "LIST", builds, givesFirst, fromSprig("rest"), "All items but the first."},
		{"initial", "LIST", builds, givesFirst, fromSprig("initial"), "All items but the last."},
		{"reverse", "LIST", builds, givesFirst, fromSprig("reverse"), "The items, last first."},
		{"compact", "LIST", builds, givesFirst, fromSprig("compact"), "The items that are not empty."},
		{"uniq", "LIST", builds, givesFirst, unique, "The items without repeats."},
		{"sortAlpha", "LIST", builds, givesTexts, fromSprig("sortAlpha"), "The items as strings, sorted."},
		{"append", "LIST VALUE", picks, givesLonger, appendItem, "The list with one more item at its end."},
		{"prepend", "LIST VALUE", picks, givesLonger, prependItem, "The list with one more item at its start."},
		{"concat", "LIST...", builds, givesEither, concatenate, "The items of all the lists."},
		{"has", "VALUE LIST", reads, givesBool, hasItem, "Whether the list holds the value."},
		{"without", "LIST VALUE...", builds, givesFirst, withoutItems, "The list less these values."},
		{"keys", "OBJECT", picks, givesTexts, sortedKeys, "The names of the fields, sorted."},
		{"values", "OBJECT", picks, givesValues, sortedValues, "The values of the fields, in the order of their names."},
		{"hasKey", "OBJECT NAME", picks, givesBool, fromSprig("hasKey"), "Whether the object has a field of that name."},
	}
}

func givesChoice(args []operand) schema.Type { return givesEither(args[:2]) }

var sprigFunctions = sync.OnceValue(sprig.GenericFuncMap)

// fromSprig runs one of sprig's functions. The entry in the table must declare the same parameters.
func fromSprig(name string) runFunc {
	return func(_ *meter, args []any) (any, error) {
		in := make([]reflect.Value, len(args))
		for i := range args {
			in[i] = reflect.ValueOf(args[i])
			if args[i] == nil {
				in[i] = reflect.Zero(reflect.TypeFor[any]())
			}
		}
		out := reflect.ValueOf(sprigFunctions()[name]).Call(in)
		if err, failed := out[len(out)-1].Interface().(error); failed {
			return nil, err
		}
		switch result := out[0].Interface().(type) {
		case int64, []string:
			return Value(result), nil
		case []any:
			if result == nil { // JSON would write null
				result = []any{}
			}
			return result, nil
		default:
			return result, nil
		}
	}
}

// coalesce gives an empty text or list where sprig's gives nil, so that the result has the type that was checked.
func coalesce(m *meter, args []any) (any, error) {
	value, err := fromSprig("coalesce")(m, args)
	if last := args[len(args)-1]; value == nil && display(last) == "" {
		return last, err
	}
	return value, err
}

// lastFirst adapts a function to a pipeline, which gives the main argument last.
func lastFirst(run runFunc) runFunc {
	return func(m *meter, args []any) (any, error) {
		last := len(args) - 1
		return run(m, append([]any{args[last]}, args[:last]...))
	}
}

func onText(run runFunc) runFunc {
	return func(m *meter, args []any) (any, error) { return run(m, []any{display(args[0])}) }
}
