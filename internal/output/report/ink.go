package report

import (
	"image/color"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

// ink is how a piece of terminal text looks. Hues are the terminal's own sixteen, which suit its theme.
type ink struct {
	hue                 color.Color
	bold, faint, italic bool
}

var (
	plainInk = ink{}
	boldInk  = ink{bold: true}
	faintInk = ink{faint: true}
)

// piece is text in one ink.
type piece struct {
	text string
	ink  ink
}

// pen lays text out for a terminal, as lines no wider than it is.
type pen struct {
	width int
	color bool
}

// narrowed is a pen for what follows a margin. It keeps room for one wide character.
func (p pen) narrowed(margin int) pen {
	p.width = max(p.width-margin, 2)
	return p
}

func (p pen) paint(text string, with ink) string {
	if !p.color || with == plainInk || text == "" {
		return text
	}
	style := lipgloss.NewStyle().Bold(with.bold).Faint(with.faint).Italic(with.italic)
	if with.hue != nil {
		style = style.Foreground(with.hue)
	}
	return style.Render(text)
}

// wrap breaks lines at spaces and line feeds, and inside a word only if it fits no line. The
// libraries also break at hyphens, which would split flags and paths.
func (p pen) wrap(pieces ...piece) []string {
	w := wrapper{pen: p}
	for _, next := range pieces {
		if next.ink == codeInk && (next.text == " " || strings.Contains(next.text, "  ")) { // its spaces matter
			w.word = append(w.word, next)
			continue
		}
		for text := next.text; text != ""; {
			end := strings.IndexAny(text, " \t\n")
			if end < 0 {
				w.word = append(w.word, piece{text, next.ink})
				break
			}
			w.word = append(w.word, piece{text[:end], next.ink})
			w.endWord()
			if text[end] == '\n' {
				w.endLine()
			}
			text = text[end+1:]
		}
	}
	w.endWord()
	if len(w.line) > 0 {
		w.endLine()
	}
	return w.lines
}

type wrapper struct {
	pen
	lines      []string
	line, word []piece
	used       int
}

func (w *wrapper) endWord() {
	width := 0
	for _, part := range w.word {
		width += lipgloss.Width(part.text)
	}
	switch {
	case width == 0 || w.used == 0:
	case w.used+1+width > w.width:
		w.endLine()
	case w.line[len(w.line)-1].ink == w.word[0].ink:
		w.add(piece{" ", w.word[0].ink})
	default:
		w.add(piece{" ", plainInk})
	}
	for _, part := range w.word {
		if w.used+lipgloss.Width(part.text) <= w.width {
			w.add(part)
			continue
		}
		for fragment := range strings.SplitSeq(ansi.Hardwrap(part.text, w.width, true), "\n") {
			if w.used > 0 {
				w.endLine()
			}
			w.add(piece{fragment, part.ink})
		}
	}
	w.word = w.word[:0]
}

func (w *wrapper) add(next piece) {
	w.used += lipgloss.Width(next.text)
	if last := len(w.line) - 1; last >= 0 && w.line[last].ink == next.ink {
		w.line[last].text += next.text
	} else if next.text != "" {
		w.line = append(w.line, next)
	}
}

func (w *wrapper) endLine() {
	w.lines = append(w.lines, w.join(w.line))
	w.line, w.used = w.line[:0], 0
}

// join paints pieces as they are.
func (p pen) join(pieces []piece) string {
	return strings.Join(each(pieces, func(part piece) string { return p.paint(part.text, part.ink) }), "")
}

// fold breaks a line of code at a space where it can, keeping its indentation.
func (p pen) fold(line string, with ink) []string {
	parts := strings.Split(ansi.Wrap(strings.ReplaceAll(line, "\t", "    "), p.width, ""), "\n")
	return each(parts, func(part string) string { return p.paint(part, with) })
}

// hang puts first before the first line, and rest before each of the others.
func hang(first, rest string, lines []string) []string {
	hung := make([]string, len(lines))
	for i, line := range lines {
		hung[i], first = strings.TrimRight(first+line, " "), rest
	}
	return hung
}

// stack puts a blank line between the blocks that are not empty.
func stack(blocks ...[]string) []string {
	var lines []string
	for _, block := range blocks {
		if len(lines) > 0 && len(block) > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, block...)
	}
	return lines
}
