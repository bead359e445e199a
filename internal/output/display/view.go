package display

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"example.com/prr/internal/base/markdown"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

// The columns of the view, from the left.
const (
	nameColumn = iota
	providerColumn
	stateColumn
	timeColumn
	tokensColumn
	costColumn
	columns
)

const (
	gap = 2
	// A name or a provider is cut to these widths before, and after, columns are given up.
	longName, shortName         = 34, 16
	longProvider, shortProvider = 28, 10
	// maxDrafts is how many of a bounce's latest passes are shown.
	maxDrafts = 6
)

var spinner = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

// view draws one frame.
type view struct {
	width, height int
	color         bool
	now           time.Time
}

// row is a line of the view: cells in columns, or a note that runs across them.
type row struct {
	state  state
	indent string
	cells  [columns]string
	note   string
	// current rows are the last to go in a short window.
	current bool
}

func (v view) lines(b *board) []string {
	if v.width < 1 || v.height < 1 {
		return nil
	}
	var rows []row
	for _, s := range b.steps {
		rows = append(rows, v.stepRows(b, s)...)
	}
	rows, hidden := shorten(rows, v.height-1)
	widths := v.columnWidths(rows)
	var lines []string
	for _, r := range rows {
		lines = append(lines, v.draw(r, widths))
	}
	lines = append(lines, v.faint(v.totals(b, hidden)))
	for i, line := range lines {
		lines[i] = markdown.Defuse(ansi.Truncate(line, v.width, "…"))
	}
	return lines
}

func (v view) stepRows(b *board, s *step) []row {
	head := row{state: s.state, current: s.state == running}
	head.cells[nameColumn], head.cells[stateColumn] = cmp.Or(s.title, s.id), s.repeats()
	switch s.state {
	case skipped:
		head.cells[stateColumn] = "skipped"
	case running:
		head.cells[timeColumn] = plaintext.Seconds(v.now.Sub(s.began).Seconds())
	case done, failed:
		head.cells[timeColumn] = plaintext.Seconds(s.ended.Sub(s.began).Seconds())
		head.cells[tokensColumn], head.cells[costColumn] = s.spent.words()
	}
	rows := []row{head}
	for _, w := range s.workers {
		if head.current || w.failure != "" {
			rows = append(rows, v.workerRow(b, w, head.current))
		}
		if w.state() == running && w.held > 0 {
			rows = append(rows, row{indent: "    ", note: w.wait})
		} else if w.state() == running && w.lastRead != "" {
			rows = append(rows, row{indent: "    ", note: w.lastRead})
		}
		if w.failure != "" {
			rows = append(rows, row{indent: "    ", note: w.failure})
		}
	}
	for _, note := range draftNotes(b, s) {
		rows = append(rows, row{indent: "  ", note: note, current: head.current})
	}
	if s.failure != "" {
		rows = append(rows, row{indent: "  ", note: s.failure})
	}
	return rows
}

// draftNotes has a line for each pass of a running bounce, and one for all of a finished one.
func draftNotes(b *board, s *step) []string {
	drafts := s.drafts[max(0, len(s.drafts)-maxDrafts):]
	word := func(d schema.Draft) string { return b.passName(d.Pass, d.Role) + ": " + draftWords(d) }
	if s.state != running {
		word = func(d schema.Draft) string { return fmt.Sprint(d.Markers) }
	}
	var notes []string
	for _, d := range drafts {
		notes = append(notes, word(d))
	}
	if s.state != running && len(notes) > 0 {
		return []string{"open notes: " + strings.Join(notes, " → ")}
	}
	return notes
}

func (v view) workerRow(b *board, w *worker, current bool) row {
	r := row{state: w.state(), indent: "  ", current: current}
	r.cells[nameColumn], r.cells[providerColumn] = b.roleTitle(w.role), w.provider
	r.cells[stateColumn] = [...]string{waiting: "queued", running: "working", done: "done", failed: "failed"}[r.state]
	if w.queued > 1 {
		r.cells[stateColumn] += fmt.Sprintf(" %d/%d", w.done, w.queued)
	}
	if elapsed := w.elapsed(v.now); elapsed > 0 {
		r.cells[timeColumn] = plaintext.Seconds(elapsed.Seconds())
	}
	r.cells[tokensColumn], r.cells[costColumn] = w.spent.words()
	return r
}

// shorten drops rows to fit: past ones from the top, coming ones from the bottom, and then current ones.
func shorten(rows []row, room int) (kept []row, hidden int) {
	hidden = max(0, len(rows)-room)
	for len(rows) > room {
		drop := slices.IndexFunc(rows, func(r row) bool { return !r.current && (r.state != waiting || r.note != "") })
		for i := len(rows) - 1; drop < 0 && i >= 0; i-- {
			if !rows[i].current {
				drop = i
			}
		}
		if drop < 0 {
			drop = max(0, slices.IndexFunc(rows, func(r row) bool { return r.state != running }))
		}
		rows = slices.Delete(rows, drop, drop+1)
	}
	return rows, hidden
}

// columnWidths fits the columns to the window. One of width 0 is left out.
func (v view) columnWidths(rows []row) [columns]int {
	var widths [columns]int
	for _, r := range rows {
		for i, cell := range r.cells {
			width := lipgloss.Width(oneLine(cell))
			if i == nameColumn {
				width += len(r.indent) + len("* ")
			}
			widths[i] = max(widths[i], width)
		}
	}
	widths[nameColumn], widths[providerColumn] = min(widths[nameColumn], longName), min(widths[providerColumn], longProvider)
	for _, cut := range []struct{ column, to int }{
		{providerColumn, shortProvider}, {tokensColumn, 0}, {nameColumn, shortName}, {costColumn, 0}, {providerColumn, 0}, {stateColumn, 0},
	} {
		excess := -gap - v.width
		for _, width := range widths {
			excess += width + min(width, 1)*gap
		}
		switch {
		case excess <= 0:
			return widths
		case cut.to == 0:
			widths[cut.column] = 0
		case widths[cut.column] > cut.to:
			widths[cut.column] = max(cut.to, widths[cut.column]-excess)
		}
	}
	return widths
}

func (v view) draw(r row, widths [columns]int) string {
	if r.note != "" {
		return r.indent + v.faint(oneLine(r.note))
	}
	name := fit(r.cells[nameColumn], widths[nameColumn]-len(r.indent)-len("* "), lipgloss.Left)
	var rest string
	for i := providerColumn; i < columns; i++ {
		side := lipgloss.Left
		if i >= timeColumn {
			side = lipgloss.Right
		}
		if widths[i] > 0 {
			rest += strings.Repeat(" ", gap) + fit(r.cells[i], widths[i], side)
		}
	}
	style := lipgloss.NewStyle().Bold(r.state == running && r.indent == "").Faint(r.state == waiting || r.state == skipped)
	return strings.TrimRight(r.indent+v.mark(r.state)+" "+v.render(style, name)+v.faint(strings.TrimRight(rest, " ")), " ")
}

func fit(text string, width int, side lipgloss.Position) string {
	return lipgloss.PlaceHorizontal(width, side, ansi.Truncate(oneLine(text), width, "…"))
}

func (v view) mark(s state) string {
	style := lipgloss.NewStyle()
	switch s {
	case running:
		frame := v.now.UnixMilli() / frameInterval.Milliseconds() % int64(len(spinner))
		return v.render(style.Foreground(lipgloss.Cyan), string(spinner[frame]))
	case done:
		return v.render(style.Foreground(lipgloss.Green), "✓")
	case failed:
		return v.render(style.Foreground(lipgloss.Red), "✗")
	case skipped:
		return v.faint("-")
	}
	return v.faint("·")
}

func (v view) totals(b *board, hidden int) string {
	var cached, more string
	tokens, cost := b.spent.words()
	if b.spent.cached > 0 {
		cached = fmt.Sprintf("%d cached", b.spent.cached)
	}
	if b.spent.calls == 0 {
		cost = ""
	}
	if hidden > 0 {
		more = plaintext.Count(hidden, "more row")
	}
	return join(" · ", plaintext.Seconds(v.now.Sub(b.started).Seconds()), plaintext.Count(b.spent.calls, "call"), cost, tokens, cached, more, oneLine(b.title))
}

func (v view) faint(text string) string { return v.render(lipgloss.NewStyle().Faint(true), text) }

func (v view) render(style lipgloss.Style, text string) string {
	if !v.color || text == "" {
		return text
	}
	return style.Render(text)
}
