package lang

import (
	"fmt"
	"slices"
	"strings"

	"example.com/prr/internal/base/lazy"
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

var textOrContraction = lazy.Regexp(`[^']+|\b'(?:[stdm]|re|ve|ll)\b`)

// titleCase keeps from sprig's title the endings, as in doesn't, that it would take for words.
func titleCase(_ *meter, args []any) (any, error) {
	title := sprigFunctions()["title"].(func(string) string)
	return textOrContraction().ReplaceAllStringFunc(args[0].(string), func(piece string) string {
		if piece[0] == '\'' {
			return piece
		}
		return title(piece)
	}), nil
}

// wrapText breaks each line by itself. A line after the first keeps its indentation, and a long word stays whole.
func wrapText(_ *meter, args []any) (any, error) {
	width := max(1, args[0].(int))
	var out strings.Builder
	for line := range strings.Lines(args[1].(string)) {
		text := strings.TrimRight(line, "\r\n")
		rest, indent := []rune(text), 0
		if out.Len() > 0 {
			indent = len(text) - len(strings.TrimLeft(text, " "))
		}
		for len(rest) > width {
			if indent == 0 && rest[0] == ' ' {
				rest = rest[1:]
				continue
			}
			at := width
			for at > indent && rest[at] != ' ' {
				at--
			}
			if at <= indent {
				if at = indent + slices.Index(rest[indent:], ' '); at < indent {
					break
				}
			}
			out.WriteString(string(rest[:at]) + "\n")
			rest, indent = rest[at+1:], 0
		}
		out.WriteString(string(rest) + line[len(text):])
	}
	return out.String(), nil
}

// characters cuts a text between characters. Positions past either end stop there.
func (m *meter) characters(text string, from, to int) (string, error) {
	if to >= len(text) && from != 0 {
		head, err := m.characters(text, 0, from)
		return text[len(head):], err
	}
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
