// Package display shows a run's progress: as plain lines, or at a terminal as a view that repaints.
// It only writes. It reads no input and catches no signal.
package display

import (
	"io"
	"strings"
	"sync"
	"time"

	"example.com/prr/internal/base/markdown"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

// frameInterval is how often the live view is repainted.
const frameInterval = 125 * time.Millisecond

// Options choose what is shown.
type Options struct {
	// Terminal asks for the live view. Color applies only to that.
	Terminal, Color bool
	// Quiet leaves out progress, but not warnings.
	Quiet bool
	// Live adds what providers print.
	Live bool
}

// Display listens to a run. It is safe for concurrent use.
type Display interface {
	Observe(schema.Event)
	// Pause lends the terminal to ask, and holds back all output until that returns.
	Pause(ask func())
	// Close removes the live view. Later events are shown as plain lines.
	Close()
}

type display struct {
	options Options

	mu     sync.Mutex
	screen screen
	board  board
	// held has the lines that wait for a pause to end.
	held   []string
	pauses int
	closed bool
	// timer is set from the run's first event until Close.
	timer *time.Timer
}

// New returns a display that writes to w.
func New(w io.Writer, o Options) Display {
	return &display{options: o, screen: screen{w: w}}
}

func (d *display) Observe(e schema.Event) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.board.apply(e, time.Now())
	for _, line := range d.lines(e) {
		d.held = append(d.held, markdown.Defuse(plaintext.Printable(line)))
	}
	if d.animated() && d.timer == nil && e.Kind != schema.Warned {
		d.screen.prepare()
		d.timer = time.AfterFunc(frameInterval, d.tick)
	}
	d.flush()
}

func (d *display) Pause(ask func()) {
	d.changePauses(1)
	defer d.changePauses(-1)
	ask()
}

func (d *display) Close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.closed = true
	if d.timer != nil {
		d.timer.Stop()
	}
	d.screen.clear()
}

func (d *display) animated() bool { return d.options.Terminal && !d.options.Quiet && !d.closed }

// lines is what an event leaves in the scrollback.
func (d *display) lines(e schema.Event) []string {
	switch {
	case e.Kind == schema.Warned:
		return prefixed("warning: ", e.Text)
	case e.Kind == schema.CallPrinted && d.options.Live:
		return prefixed(e.Call.Role+" | ", e.Text)
	case d.options.Quiet:
		return nil
	case e.Kind == schema.Said:
		return prefixed(e.Step+" | ", e.Text)
	case !d.animated():
		return d.board.progress(e)
	}
	return nil
}

func prefixed(prefix, text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, prefix+strings.TrimRight(line, "\r\n"))
	}
	return lines
}

func (d *display) changePauses(by int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.pauses += by
	d.screen.clear()
	d.flush()
}

func (d *display) flush() {
	if d.pauses > 0 || len(d.held) == 0 {
		return
	}
	wasShown := d.screen.shown
	d.screen.print(d.held)
	d.held = nil
	if wasShown {
		d.paint()
	}
}

func (d *display) tick() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return
	}
	if d.pauses == 0 {
		d.paint()
	}
	d.timer.Reset(frameInterval)
}

func (d *display) paint() {
	width, height := d.screen.room()
	d.screen.paint(view{width: width, height: height, color: d.options.Color, now: time.Now()}.lines(&d.board))
}
