package display

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/schema"
)

func call(kind schema.EventKind, step, role, failure string) schema.Event {
	e := schema.Event{Kind: kind, Step: step, Call: schema.CallInfo{Role: role, Error: failure}}
	e.Call.Usage.Calls = 1
	if kind == schema.CallEnded && failure == "" {
		e.Call.Seconds, e.Call.Usage = 2, schema.Usage{Calls: 1, InputTokens: 3000, OutputTokens: 200, Cost: new(0.04)}
	}
	return e
}

// midway is a scripted run, up to the middle of its third step.
func midway() []schema.Event {
	return []schema.Event{
		{
			Kind: schema.RunStarted, Text: "sample: PLAN.md",
			Seats: []schema.Seat{{Role: "a", Title: "Red team analyst", Provider: "alpha", Model: "large"}, {Role: "b", Provider: "beta"}},
			Steps: []schema.StepRun{{ID: "opening"}, {ID: "exam"}, {ID: "polish", Title: "Polish the plan"}, {ID: "ruling"}},
		},
		{Kind: schema.StepStarted, Step: "opening"},
		call(schema.CallQueued, "opening", "b", ""), call(schema.CallStarted, "opening", "b", ""),
		call(schema.CallEnded, "opening", "b", "timed out"), call(schema.CallDone, "opening", "b", "timed out"),
		{Kind: schema.StepEnded, Step: "opening"},
		{Kind: schema.StepSkipped, Step: "exam"},
		{Kind: schema.Warned, Text: "a secret was hidden"},
		{Kind: schema.StepStarted, Step: "polish"},
		call(schema.CallQueued, "polish", "a", ""), call(schema.CallQueued, "polish", "a", ""), call(schema.CallStarted, "polish", "a", ""),
		{Kind: schema.CallPrinted, Step: "polish", Call: schema.CallInfo{Role: "a"}, Text: "thinking\r\n\x1b[2J##[error]x\n"},
		call(schema.CallEnded, "polish", "a", ""), call(schema.CallDone, "polish", "a", ""),
		{Kind: schema.Drafted, Step: "polish", Draft: schema.Draft{Pass: 1, Role: "a", Markers: 3, Words: 412}},
		call(schema.CallStarted, "polish", "a", ""),
	}
}

func printed(o Options, events ...schema.Event) string {
	var out strings.Builder
	d := New(&out, o)
	for _, e := range events {
		d.Observe(e)
	}
	d.Close()
	return out.String()
}

func TestPlainLines(t *testing.T) {
	assert.Equal(t, `sample: PLAN.md
  Red team analyst: alpha:large
  b: beta
opening: started
opening: b: timed out
opening: b failed
exam: skipped
warning: a secret was hidden
polish: started
polish: Red team analyst answered (2.0s, 3.2k tokens, $0.04)
polish: Red team analyst has done 1 of 2 parts
polish: pass 1, Red team analyst: 3 open notes, 412 words
`, printed(Options{}, midway()...))
}

func TestQuietKeepsWarnings(t *testing.T) {
	for _, terminal := range []bool{false, true} {
		assert.Equal(t, "warning: a secret was hidden\n", printed(Options{Quiet: true, Terminal: terminal}, midway()...))
	}
}

func TestPrintedTextStaysText(t *testing.T) {
	assert.Contains(t, printed(Options{Live: true}, midway()...), "\na | thinking\na | ##\u200b[error]x\n")
	assert.Equal(t, ":\u200b:error::x\nwarning: a\nwarning: ::error::b\n",
		printed(Options{}, schema.Event{Kind: schema.RunStarted, Text: "\x1b[1m::error::x"}, schema.Event{Kind: schema.Warned, Text: "a\n::error::b"}))
}

func frame(width, height int, color bool) []string {
	var b board
	now := time.Unix(0, 0)
	for _, e := range midway() {
		b.apply(e, now)
		now = now.Add(time.Second)
	}
	return view{width, height, color, now}.lines(&b)
}

func TestView(t *testing.T) {
	assert.Equal(t, []string{
		"✓ opening                                       5.0s               cost unknown",
		"  ✗ b                 beta         failed       1.0s               cost unknown",
		"    timed out",
		"- exam                             skipped",
		"⠼ Polish the plan                               9.0s",
		"  ⠼ Red team analyst  alpha:large  working 1/2  3.0s  3.2k tokens         $0.04",
		"  pass 1, Red team analyst: 3 open notes, 412 words",
		"· ruling",
		"18s · 2 calls · cost unknown · 3.2k tokens · sample: PLAN.md",
	}, frame(79, 22, false))
}

func TestCancelledCallStopsWorking(t *testing.T) {
	var w worker
	for i, kind := range []schema.EventKind{schema.CallQueued, schema.CallStarted, schema.CallDone} {
		w.apply(call(kind, "opening", "a", "cancelled"), time.Unix(int64(i), 0))
	}
	assert.Equal(t, failed, w.state())
	assert.Equal(t, time.Second, w.elapsed(time.Unix(60, 0)))
}

func TestOnlyWhatBeganIsCounted(t *testing.T) {
	var b board
	now := time.Unix(9, 0)
	b.apply(call(schema.CallStarted, "opening", "a", ""), now)
	b.apply(schema.Event{Kind: schema.CallEnded, Step: "opening", Call: schema.CallInfo{Role: "a", Address: "another part"}}, now)
	b.apply(schema.Event{Kind: schema.StepEnded, Step: "set", Text: "failed"}, now)
	assert.Equal(t, spending{}, b.spent)
	assert.Equal(t, running, b.steps[0].workers[0].state())
	assert.Equal(t, now, b.steps[1].began)
}

func TestViewFitsAnyWindow(t *testing.T) {
	for width := 1; width < 100; width += 3 {
		for height := 1; height < 11; height++ {
			lines := frame(width, height, true)
			require.LessOrEqual(t, len(lines), height)
			require.LessOrEqual(t, lipgloss.Width(strings.Join(lines, "\n")), width)
			if width >= 40 && height >= 3 {
				require.Regexp(t, "Red team.*working 1/2", ansi.Strip(strings.Join(lines, "\n")))
			}
		}
	}
}

// The bubble's clock is not real, and it fails a test that leaves a goroutine behind.
func TestPauseAndCloseLeaveTheTerminalAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		d := New(&out, Options{Terminal: true})
		afterFrames := func() string {
			time.Sleep(3 * frameInterval)
			synctest.Wait()
			defer out.Reset()
			return out.String()
		}
		for _, e := range midway() {
			d.Observe(e)
		}
		assert.Contains(t, afterFrames(), "working 1/2")
		d.Pause(func() {
			d.Observe(schema.Event{Kind: schema.Warned, Text: "held"})
			assert.Equal(t, eraseView, afterFrames())
		})
		assert.Regexp(t, "(?s)^warning: held\n.*working 1/2", afterFrames())
		d.Close()
		d.Close()
		assert.Equal(t, eraseView, afterFrames())
	})
}
