package lang

import (
	"fmt"
	"strings"

	"example.com/prr/internal/base/plaintext"
)

// maxWidth is the most columns of padding, or digits of precision.
const maxWidth = 1000

func checkWidth(width int) error {
	if width < 0 || width > maxWidth {
		return fmt.Errorf("a width must be from 0 to %d", maxWidth)
	}
	return nil
}

func printValues(separator string) runFunc {
	return func(_ *meter, args []any) (any, error) { return strings.Join(displayAll(args), separator), nil }
}

func printLine(_ *meter, args []any) (any, error) {
	return strings.Join(displayAll(args), " ") + "\n", nil
}

func writeJSON(indent string) runFunc {
	return func(_ *meter, args []any) (any, error) { return toJSON(args[0], indent), nil }
}

func trimChars(m *meter, args []any) (any, error) {
	text := args[0].(string)
	if len(args) == 1 {
		return strings.TrimSpace(text), nil
	}
	chars := args[1].(string)
	if err := m.spend(len(text), len(chars)/bytesReadPerStep); err != nil {
		return nil, err
	}
	return strings.Trim(text, chars), nil
}

func replaceText(_ *meter, args []any) (any, error) {
	text, old, replacement := args[0].(string), args[1].(string), args[2].(string)
	if err := roomFor(len(text), strings.Count(text, old), len(replacement)-len(old)); err != nil {
		return nil, err
	}
	return strings.ReplaceAll(text, old, replacement), nil
}

func splitText(m *meter, args []any) (any, error) {
	text, separator := args[0].(string), args[1].(string)
	if err := m.spend(strings.Count(text, separator)+1, stepsPerItemBuilt); err != nil {
		return nil, err
	}
	return Value(strings.Split(text, separator)), nil
}

func joinItems(_ *meter, args []any) (any, error) {
	items, separator := args[0].([]any), ""
	if len(args) > 1 {
		separator = args[1].(string)
	}
	if err := roomFor(0, len(items)-1, len(separator)); err != nil {
		return nil, err
	}
	return strings.Join(displayAll(items), separator), nil
}

func indented(run runFunc) runFunc {
	return func(m *meter, args []any) (any, error) {
		width, text := args[0].(int), args[1].(string)
		if err := checkWidth(width); err != nil {
			return nil, err
		}
		if err := roomFor(len(text), strings.Count(text, "\n")+1, width); err != nil {
			return nil, err
		}
		return run(m, args)
	}
}

// characters cuts a text between characters. Positions past either end stop there.
func (m *meter) characters(text string, from, to int) (string, error) {
	walked := func(position int) int { return min(len(text), max(position, -position)) }
	if err := m.spend((walked(from)+walked(to))/bytesParsedPerStep, 1); err != nil {
		return "", err
	}
	start := plaintext.ByteOffset(text, from)
	return text[start:max(start, plaintext.ByteOffset(text, to))], nil
}

func truncate(m *meter, args []any) (any, error) {
	n, text := args[0].(int), args[1].(string)
	if n < 0 {
		return m.characters(text, n, len(text))
	}
	return m.characters(text, 0, n)
}

func abbreviate(m *meter, args []any) (any, error) {
	const ellipsis = "..."
	n, text := max(0, args[0].(int)), args[1].(string)
	head, err := m.characters(text, 0, n)
	if err != nil || len(head) == len(text) || n <= len(ellipsis) {
		return head, err
	}
	return head[:plaintext.ByteOffset(head, -len(ellipsis))] + ellipsis, m.built(head)
}

func substring(m *meter, args []any) (any, error) {
	from, to, text := args[0].(int), args[1].(int), args[2].(string)
	if to < 0 {
		to = len(text)
	}
	return m.characters(text, max(0, from), to)
}
