package display

import (
	"fmt"
	"slices"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

// maxLineChars cuts a long error, which the report gives in full.
const maxLineChars = 300

// progress words an event that the board has applied, for a log.
func (b *board) progress(e schema.Event) []string {
	var what string
	switch e.Kind {
	case schema.RunStarted:
		lines := []string{oneLine(e.Text)}
		for _, seat := range e.Seats {
			lines = append(lines, "  "+oneLine(b.roleTitle(seat.Role)+": "+providerName(seat.Provider, seat.Model)))
		}
		return lines
	case schema.StepStarted:
		what = join(", ", "started", b.step(e.Step).repeats())
	case schema.StepSkipped:
		what = "skipped"
	case schema.StepEnded:
		if e.Text != "" {
			what = "failed: " + e.Text
		}
	case schema.CallEnded:
		what = b.attempt(e)
	case schema.ToolUsed:
		what = b.roleTitle(e.Call.Role) + " " + e.Text
	case schema.CallWaiting:
		if b.worker(b.step(e.Step), e.Call.Role).waitIsNew {
			what = b.roleTitle(e.Call.Role) + " " + e.Text
		}
	case schema.CallDone:
		what = b.callOutcome(e)
	case schema.Drafted:
		what = b.passName(e.Draft.Pass, e.Draft.Role) + ": " + draftWords(e.Draft)
	}
	if what == "" {
		return nil
	}
	return []string{oneLine(e.Step + ": " + what)}
}

func (b *board) attempt(e schema.Event) string {
	who := b.roleTitle(e.Call.Role)
	switch {
	case e.Call.Error != "":
		return who + ": " + e.Call.Error
	case e.Call.Usage.Cached > 0:
		return who + " answered from the cache"
	}
	var spent spending
	spent.add(e.Call.Usage)
	tokens, cost := spent.words()
	return who + " answered (" + join(", ", plaintext.Seconds(e.Call.Seconds), tokens, cost) + ")"
}

func (b *board) callOutcome(e schema.Event) string {
	who, w := b.roleTitle(e.Call.Role), b.worker(b.step(e.Step), e.Call.Role)
	switch {
	case e.Call.Error != "" && e.Call.Error == w.lastError:
		return who + " failed"
	case e.Call.Error != "":
		return who + " failed: " + e.Call.Error
	case w.done < w.queued:
		return fmt.Sprintf("%s has done %d of %d parts", who, w.done, w.queued)
	}
	return ""
}

func (b *board) passName(pass int, role string) string {
	if pass == 0 {
		return "as given"
	}
	return fmt.Sprintf("pass %d, %s", pass, b.roleTitle(role))
}

func (s *step) repeats() string {
	if s.runs < 2 {
		return ""
	}
	return fmt.Sprintf("pass %d", s.runs)
}

func oneLine(text string) string { return plaintext.Line(text, maxLineChars) }

func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
