package lang

import (
	"fmt"
	"strconv"
	"strings"

	"example.com/prr/internal/base/lazy"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

const maxVerbs = 100

// verb is one %-directive of a format.
type verb struct {
	span
	// text is the directive without its [n], and arg the position of its value.
	text string
	arg  int
}

func (v verb) kind() schema.Kind {
	switch v.text[len(v.text)-1] {
	case 'd', 'b', 'o', 'x', 'X', 'c':
		return schema.KindInt
	case 'f', 'e', 'g':
		return schema.KindNumber
	case 't':
		return schema.KindBool
	}
	return schema.KindAny
}

// shapesNumber reports whether a %v has a precision or zeros, which mean something else for a text.
func (v verb) shapesNumber() bool {
	return strings.HasSuffix(v.text, "v") && (strings.Contains(v.text, ".") || strings.HasPrefix(v.text, "%0"))
}

var directive = lazy.Regexp(`(?s)%([-+# 0]*(\d*)(?:\.(\d*))?)(?:\[(\d+)\])?(.?)`)

// parseFormat reads a printf format that is given count values, and refuses what fmt would print as %!.
func parseFormat(format string, count int) ([]verb, error) {
	found := directive().FindAllStringSubmatchIndex(format, maxVerbs+1)
	if len(found) > maxVerbs {
		return nil, fmt.Errorf("a format may have at most %d directives", maxVerbs)
	}
	var verbs []verb
	next, needed := 0, 0
	for _, at := range found {
		group := func(i int) string { return format[max(0, at[2*i]):max(0, at[2*i+1])] }
		if group(0) == "%%" {
			continue
		}
		if letter := group(5); letter == "" || !strings.Contains("svqdboxXcfegt", letter) {
			return nil, fmt.Errorf("unknown directive %q; use %%s, %%q, %%d, %%f or %%v with a written width, or %%%% for a percent sign", group(0))
		}
		// Atoi gives 0 for no digits, and the greatest int for too many.
		width, _ := strconv.Atoi(group(2))
		precision, _ := strconv.Atoi(group(3))
		if err := checkWidth(max(width, precision)); err != nil {
			return nil, err
		}
		if position, _ := strconv.Atoi(group(4)); position > 0 {
			next = position - 1
		}
		verbs = append(verbs, verb{span{at[0], at[1]}, "%" + group(1) + group(5), next})
		next++
		needed = max(needed, next)
	}
	if needed != count {
		return nil, fmt.Errorf("the format takes %s, but is given %d", plaintext.Count(needed, "value"), count)
	}
	return verbs, nil
}

func printFormatted(m *meter, args []any) (any, error) {
	format, values := args[0].(string), args[1:]
	verbs, err := parseFormat(format, len(values))
	if err != nil {
		return nil, err
	}
	var out strings.Builder
	at := 0
	for _, v := range verbs {
		value, err := conform(values[v.arg], v.kind())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", v.text, err)
		}
		switch v.kind() {
		case schema.KindAny:
			if !isNumeric(of(kindOf(value))) || !v.shapesNumber() {
				value = display(value)
			}
		case schema.KindNumber:
			value, _ = toNumber(m, []any{value}) // it is a number already
		}
		out.WriteString(strings.ReplaceAll(format[at:v.start], "%%", "%"))
		fmt.Fprintf(&out, v.text, value)
		at = v.end
		if out.Len() > maxText {
			return nil, errTooMuchText
		}
	}
	return out.String() + strings.ReplaceAll(format[at:], "%%", "%"), nil
}
