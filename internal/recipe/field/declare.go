package field

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strings"
	"unicode/utf8"

	"example.com/prr/schema"
)

// Check returns what is wrong with a field's declaration.
func Check(f schema.Field) schema.Problems {
	problem := func(pos schema.Pos, format string, args ...any) schema.Problems {
		return schema.Problems{{Pos: pos, Message: f.Name.Value + ": " + fmt.Sprintf(format, args...)}}
	}
	textual := f.Type == schema.KindString || f.Type == schema.KindList
	if _, err := regexp.Compile(f.Pattern.Value); err != nil {
		return problem(f.Pattern.Pos, "pattern is not a regular expression: %v", err)
	}
	switch {
	case f.Pattern.Value != "" && !textual:
		return problem(f.Pattern.Pos, "only a string or a list can have a pattern")
	case f.Type == schema.KindBool && (f.Min != nil || f.Max != nil || len(f.Enum) > 0):
		return problem(f.Name.Pos, "a bool cannot have min, max or enum")
	case f.Min != nil && f.Max != nil && *f.Min > *f.Max:
		return problem(f.Name.Pos, "min %v is greater than max %v", *f.Min, *f.Max)
	}
	for _, choice := range f.Enum {
		if _, err := Read(f, choice); err != nil && !textual {
			return problem(f.Name.Pos, "each value of enum must be of type %s and within its bounds; %q is not", f.Type, choice)
		}
	}
	if _, err := Default(f); f.Default != nil && err != nil {
		return problem(f.Name.Pos, "the default %v", err)
	}
	for _, choice := range f.Enum {
		if _, err := readString(f, choice); err != nil {
			doubt := problem(f.Pattern.Pos, "pattern does not match %q, so that value of enum can never be given", choice)
			doubt[0].Warning = true
			return doubt
		}
	}
	return nil
}

// Default returns the value of a field that was not given.
func Default(f schema.Field) (any, error) {
	if f.Default == nil {
		return nil, fmt.Errorf("is required: give %s", Describe(f))
	}
	return Read(f, f.Default)
}

// Least returns the emptiest value that a field allows. With a pattern, it is only a best guess.
func Least(f schema.Field) any {
	if value, err := Default(f); err == nil {
		return value
	}
	least, word := 0.0, filler
	if f.Min != nil {
		least = *f.Min
	} else if f.Max != nil {
		least = min(0, math.Floor(*f.Max))
	}
	if len(f.Enum) > 0 {
		word = f.Enum[0]
	} else if f.Pattern.Value != "" {
		word = sample(f.Pattern.Value, 1)
	}
	count := min(max(0, int(math.Ceil(least))), maxFilled)
	switch {
	case f.Type == schema.KindList:
		items := make([]any, count)
		for i := range items {
			items[i] = word
		}
		return items
	case len(f.Enum) > 0:
		return word
	case f.Type == schema.KindBool:
		return false
	case f.Type == schema.KindString:
		text := sample(f.Pattern.Value, count)
		return text + strings.Repeat(filler, max(0, count-utf8.RuneCountInString(text)))
	case f.Type == schema.KindNumber:
		return least
	}
	return math.Ceil(least)
}

// maxFilled bounds what Least builds for a field with a huge minimum.
const maxFilled = 10_000

// filler stands for any character.
const filler = "-"

// Object returns the type that expressions see for a set of fields.
func Object(fields []schema.Field) schema.Type {
	object := schema.Type{Kind: schema.KindObject}
	for _, f := range fields {
		t := schema.Type{Kind: cmp.Or(f.Type, schema.KindString)}
		switch {
		case t.Kind == schema.KindList:
			t.Elem = &schema.Type{Kind: schema.KindString, Enum: f.Enum}
		case t.Kind == schema.KindString && len(f.Enum) > 0:
			// A field of a step that has not run is empty.
			t.Enum = append([]string{""}, f.Enum...)
		}
		object.Members = append(object.Members, schema.Member{Name: f.Name.Value, Type: t, Doc: f.Description})
	}
	return object
}

// Title returns a field's heading in a report.
func Title(f schema.Field) string {
	words := strings.ReplaceAll(f.Name.Value, "_", " ")
	_, size := utf8.DecodeRuneInString(words)
	return cmp.Or(f.Title, strings.ToUpper(words[:size])+words[size:])
}

// Describe says in words which values a field allows, such as "a whole number from 1 to 4".
func Describe(f schema.Field) string {
	choices := "one of " + strings.Join(f.Enum, ", ")
	var words string
	switch {
	case f.Type == schema.KindList && len(f.Enum) > 0:
		words = "a list" + bounds(f, " items") + ", each " + choices
	case f.Type == schema.KindList:
		words = "a list of strings" + bounds(f, " items")
	case len(f.Enum) > 0:
		words = choices
	case f.Type == schema.KindBool:
		words = "true or false"
	case f.Type == schema.KindInt:
		words = "a whole number" + bounds(f, "")
	case f.Type == schema.KindNumber:
		words = "a number" + bounds(f, "")
	case f.Min != nil && *f.Min == 1 && f.Max == nil:
		words = "a non-empty string"
	default:
		words = "a string" + bounds(f, " characters")
	}
	if f.Pattern.Value != "" {
		words += " matching " + f.Pattern.Value
	}
	return words
}

func bounds(f schema.Field, unit string) string {
	switch {
	case f.Min != nil && f.Max != nil && unit == "":
		return fmt.Sprintf(" from %v to %v", *f.Min, *f.Max)
	case f.Min != nil && f.Max != nil:
		return fmt.Sprintf(" of %v to %v%s", *f.Min, *f.Max, unit)
	case f.Min != nil:
		return fmt.Sprintf(" of at least %v%s", *f.Min, unit)
	case f.Max != nil:
		return fmt.Sprintf(" of at most %v%s", *f.Max, unit)
	}
	return ""
}
