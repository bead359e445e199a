package report

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"charm.land/lipgloss/v2"
	"github.com/yuin/goldmark/ast"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"example.com/prr/internal/base/markdown"
)

const (
	// filledLine is the length from which a line of prose was probably broken only to fit its author's margin.
	filledLine = 60
	// minNestedWidth is the room below which lists and quotations are no longer indented.
	minNestedWidth = 16
	columnGap      = 3
)

// typesetter lays out parsed Markdown.
type typesetter struct {
	pen
	source []byte
}

func (p pen) prose(md safe) []string {
	t := typesetter{p, []byte(md)}
	return stack(t.children(converter().Parser().Parse(text.NewReader(t.source)))...)
}

// title sets one raw line in bold, with its code spans.
func (p pen) title(line string) []string {
	t := typesetter{p, []byte(inline(line))}
	return p.wrap(t.pieces(converter().Parser().Parse(text.NewReader(t.source)), boldInk)...)
}

func (t typesetter) children(parent ast.Node) [][]string {
	var blocks [][]string
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		blocks = append(blocks, t.block(child))
	}
	return blocks
}

func (t typesetter) block(node ast.Node) []string {
	switch n := node.(type) {
	case *ast.Heading:
		if n.Level <= 3 {
			return t.wrap(t.pieces(n, subheadingInk)...)
		}
		return t.wrap(t.pieces(n, boldInk)...)
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		return t.code(n)
	case *ast.Blockquote:
		return t.nested(n, "│ ", "│ ", false)
	case *ast.List:
		return t.list(n)
	case *ast.ThematicBreak:
		return []string{t.paint(strings.Repeat("─", min(t.width, minNestedWidth)), faintInk)}
	case *tables.Table:
		return t.table(n)
	}
	return t.wrap(t.pieces(node, plainInk)...)
}

func (t typesetter) code(n ast.Node) []string {
	var lines []string
	for line := range strings.Lines(markdown.Rejoin(string(n.Lines().Value(t.source)))) {
		lines = append(lines, t.narrowed(2).fold(strings.TrimSuffix(line, "\n"), plainInk)...)
	}
	bar := t.paint("│", faintInk) + " "
	return hang(bar, bar, lines)
}

func (t typesetter) nested(n ast.Node, first, rest string, tight bool) []string {
	if t.width < minNestedWidth {
		return slices.Concat(t.children(n)...)
	}
	inner := typesetter{t.narrowed(lipgloss.Width(first)), t.source}
	blocks := inner.children(n)
	lines := stack(blocks...)
	if tight {
		lines = slices.Concat(blocks...)
	}
	return hang(t.paint(first, faintInk), t.paint(rest, faintInk), lines)
}

func (t typesetter) list(n *ast.List) []string {
	var entries [][]string
	for entry := n.FirstChild(); entry != nil; entry = entry.NextSibling() {
		mark := "• "
		if n.IsOrdered() {
			mark = fmt.Sprintf("%d. ", n.Start+len(entries))
		}
		lines := t.nested(entry, mark, strings.Repeat(" ", lipgloss.Width(mark)), n.IsTight)
		if len(lines) == 0 { // such as the answer "42."
			lines = t.wrap(piece{mark, plainInk})
		}
		entries = append(entries, lines)
	}
	if n.IsTight {
		return slices.Concat(entries...)
	}
	return stack(entries...)
}

// table sets columns where they fit, and otherwise each row as a record.
func (t typesetter) table(n *tables.Table) []string {
	var rows [][][]piece
	widths := make([]int, len(n.Alignments))
	for row, with := n.FirstChild(), faintInk; row != nil; row, with = row.NextSibling(), plainInk {
		cells := make([][]piece, len(widths))
		for i, cell := 0, row.FirstChild(); i < len(cells) && cell != nil; i, cell = i+1, cell.NextSibling() {
			cells[i] = t.pieces(cell, with)
			widths[i] = max(widths[i], lipgloss.Width(t.join(cells[i])))
		}
		rows = append(rows, cells)
	}
	total := -columnGap
	for _, width := range widths {
		total += width + columnGap
	}
	if total > t.width {
		return t.records(rows[0], rows[1:])
	}
	return each(rows, func(cells [][]piece) string {
		var line string
		for i, cell := range cells {
			painted := t.join(cell)
			line += painted + strings.Repeat(" ", widths[i]+columnGap-lipgloss.Width(painted))
		}
		return strings.TrimRight(line, " ")
	})
}

func (t typesetter) records(header [][]piece, rows [][][]piece) []string {
	if len(rows) == 0 {
		return slices.Concat(each(header, func(cell []piece) []string { return t.wrap(cell...) })...)
	}
	var lines []string
	for _, cells := range rows {
		for i, cell := range cells {
			entry := slices.Concat(header[i], []piece{{": ", faintInk}}, cell)
			if i == 0 {
				lines = append(lines, t.wrap(entry...)...)
			} else {
				lines = append(lines, hang("  ", "  ", t.narrowed(2).wrap(entry...))...)
			}
		}
	}
	return lines
}

func (t typesetter) pieces(parent ast.Node, with ink) []piece {
	var all []piece
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		inner := with
		switch n := child.(type) {
		case *ast.Text:
			all = append(all, piece{t.text(n), with})
		case *ast.CodeSpan:
			all = append(all, t.span(n)...)
			continue
		case *ast.Emphasis:
			inner.bold, inner.italic = with.bold || n.Level > 1, with.italic || n.Level == 1
		}
		all = append(all, t.pieces(child, inner)...)
	}
	return all
}

// span marks code by its hue or, where there is none, by its backticks.
func (t typesetter) span(n *ast.CodeSpan) []piece {
	if t.color {
		return t.pieces(n, codeInk)
	}
	return slices.Concat([]piece{{"`", codeInk}}, t.pieces(n, codeInk), []piece{{"`", codeInk}})
}

func (t typesetter) text(n *ast.Text) string {
	value := n.Value(t.source)
	if !n.IsRaw() {
		value = util.UnescapePunctuations(value)
	}
	// Tabs would throw out the columns of a table.
	plain := strings.ReplaceAll(markdown.Rejoin(string(value)), "\t", " ")
	switch {
	case n.SoftLineBreak() && t.runsOn(n.Segment.Stop):
		return plain + " "
	case n.SoftLineBreak() || n.HardLineBreak():
		return plain + "\n"
	}
	return plain
}

// runsOn reports whether the line that ends at offset is long, and its sentence goes on in the next.
func (t typesetter) runsOn(offset int) bool {
	start := bytes.LastIndexByte(t.source[:offset], '\n') + 1
	next, _ := utf8.DecodeRune(bytes.TrimLeft(t.source[offset:], " \t\n>"))
	return offset-start >= filledLine && !unicode.IsUpper(next) && next != '*'
}
