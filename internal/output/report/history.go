package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

const (
	// maxIdle is the longest wait between calls that a timeline shows, so that a night's pause does not flatten it.
	maxIdle = 2 * time.Second
	// minBarPercent keeps an instant call visible.
	minBarPercent = 0.8
)

// pass is what one pass did to a document.
type pass struct {
	Caption string
	Lines   []diffLine
}

// diffLine has the Kind "added", "removed", "same" or "gap".
type diffLine struct{ Kind, Mark, Text string }

func passes(r *schema.Result) []pass {
	var all []pass
	latest := map[string]string{}
	for _, d := range r.Drafts {
		if d.Pass > 0 {
			all = append(all, pass{draftCaption(r, d), diffLines(latest[d.Step], d.Text)})
		}
		latest[d.Step] = d.Text
	}
	return all
}

func diffLines(before, after string) []diffLine {
	whole := func(text string) string { return suffixed(strings.TrimRight(plaintext.Printable(text), "\n"), "\n") }
	_, hunks, _ := strings.Cut(udiff.Unified("before", "after", whole(before), whole(after)), "@@\n")
	kinds := map[byte]string{'+': "added", '-': "removed", ' ': "same"}
	var lines []diffLine
	for line := range strings.Lines(hunks) {
		if kind, ok := kinds[line[0]]; ok {
			lines = append(lines, diffLine{kind, line[:1], strings.TrimSuffix(line[1:], "\n")})
		} else {
			lines = append(lines, diffLine{Kind: "gap", Text: "⋯"})
		}
	}
	return lines
}

// bar is one call on the timeline. Left and Width are percentages.
type bar struct {
	Who, Where, Time, Tokens, Cost, Error string
	Left, Width                           string
	Cached                                bool
	Reads                                 []string
}

func timeline(r *schema.Result) []bar {
	calls := slices.SortedStableFunc(slices.Values(r.Calls), func(a, b schema.CallInfo) int { return began(a).Compare(began(b)) })
	offsets, total := schedule(calls)
	bars := make([]bar, len(calls))
	for i, c := range calls {
		width := max(100*c.Seconds/total, minBarPercent)
		bars[i] = bar{
			Who: roleTitle(r, c.Role), Where: c.Step + " · " + join(":", c.Provider, c.Model), Error: plaintext.Line(c.Error, maxCauseChars),
			Time: plaintext.Seconds(c.Seconds), Cost: plaintext.Cost(c.Usage.Cost), Cached: c.Usage.Cached > 0, Reads: *cmp.Or(c.Reads, new([]string)),
			Left: fmt.Sprintf("%.2f%%", min(100*offsets[i]/total, 100-width)), Width: fmt.Sprintf("%.2f%%", width),
		}
		if tokens := c.Usage.InputTokens + c.Usage.OutputTokens; tokens > 0 {
			bars[i].Tokens = plaintext.Tokens(tokens)
		}
	}
	return bars
}

// schedule gives each call's start and the length of the whole, in seconds, less long waits. The length is never zero.
func schedule(calls []schema.CallInfo) (offsets []float64, total float64) {
	var busyUntil time.Time
	for i, c := range calls {
		var offset float64
		if i > 0 {
			offset = total + min(began(c).Sub(busyUntil), maxIdle).Seconds()
		}
		if end := offset + c.Seconds; i == 0 || end > total {
			total, busyUntil = end, began(c).Add(time.Duration(c.Seconds*float64(time.Second)))
		}
		offsets = append(offsets, offset)
	}
	return offsets, max(total, time.Millisecond.Seconds())
}

// began is the zero time for a call that has none.
func began(c schema.CallInfo) time.Time {
	started, _ := time.Parse(time.RFC3339Nano, c.Started)
	return started
}
