package lang

import (
	"slices"
	"strconv"
	"strings"

	"example.com/prr/schema"
)

// tryCheck returns the mistakes that a check finds, without reporting them.
func (c *checker) tryCheck(check func()) []Mistake {
	reported := c.mistakes
	c.mistakes = nil
	check()
	found := c.mistakes
	c.mistakes = reported
	return found
}

// doubt reports as warnings the mistakes that a check finds.
func (c *checker) doubt(check func()) {
	for _, m := range c.tryCheck(check) {
		if len(c.warnings) < maxMistakes && !slices.Contains(c.warnings, m) {
			c.warnings = append(c.warnings, m)
		}
	}
}

// warn reports what is likely to be a mistake, in a source that can run all the same.
func (c *checker) warn(at span, format string, args ...any) {
	c.doubt(func() { c.fail(at, format, args...) })
}

// warnOfStrays warns of two enums that each have a word that the other lacks, as when one is a written list with a misspelling.
func (c *checker) warnOfStrays(a, b operand) {
	strays := func(own, other operand) string {
		var words []string
		for _, word := range own.typ.Enum {
			if word != "" && !slices.Contains(other.typ.Enum, word) {
				words = append(words, strconv.Quote(word))
			}
		}
		return strings.Join(words, ", ")
	}
	if onlyA, onlyB := strays(a, b), strays(b, a); onlyA != "" && onlyB != "" {
		c.warn(a.to(b.span), "only %s has %s, and only %s has %s; check the spelling", c.quote(a.span), onlyA, c.quote(b.span), onlyB)
	}
}

// fieldName checks a value that is to name one of an object's fields.
func (c *checker) fieldName(name, object operand) {
	if c.need(name, schema.KindString, "a field's name") {
		names := operand{span: object.span, typ: schema.Type{Kind: schema.KindString, Enum: memberNames(object.typ)}}
		c.doubt(func() { c.enumMember(names, name) })
	}
}

// warnOfNoNumber warns of a value that int and float can never convert.
func (c *checker) warnOfNoNumber(o operand) {
	converts := func(word string) bool { _, err := toNumber(nil, []any{word}); return err == nil }
	if !fits(o.typ, schema.KindNumber) && (o.typ.Kind != schema.KindString || len(o.typ.Enum) > 0 && !slices.ContainsFunc(o.typ.Enum, converts)) {
		c.warn(o.span, "this fails when it runs: %s must be a number or a string that holds one", c.quote(o.span))
	}
}
