package steps

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/base/prompt"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

// anonymizer writes a record for a model to read, without saying who is who.
type anonymizer struct {
	roles []string
	// reader is the role that is called "you", if any.
	reader string
	// weighed holds the turns to label as dealt with.
	weighed []schema.Turn
}

// maxShownText keeps one wordy finding from crowding out the subject.
// Where a provider takes little, each text is cut further, down to leastShownText.
const maxShownText, leastShownText = 4000, 30

const maxShownPath = 500

func newAnonymizer(record runner.Record) anonymizer {
	var a anonymizer
	for _, turn := range record.Turns {
		if turn.Role != "" && !slices.Contains(a.roles, turn.Role) {
			a.roles = append(a.roles, turn.Role)
		}
	}
	return a
}

func (a anonymizer) readBy(role string) anonymizer {
	a.reader = role
	return a
}

func (a anonymizer) label(role string) string {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	switch i := slices.Index(a.roles, role); {
	case role == a.reader:
		return "you"
	case i < 0:
		return "another reviewer"
	case i < len(letters):
		return "Reviewer " + letters[i:i+1]
	default:
		return fmt.Sprint("Reviewer ", i+1)
	}
}

func (a anonymizer) labels(roles []string) string {
	labels := make([]string, len(roles))
	for i, role := range roles {
		labels[i] = a.label(role)
	}
	return strings.Join(labels, ", ")
}

// rolesNamed returns the roles that a model meant by "Reviewer A", "A" or their names.
func (a anonymizer) rolesNamed(names []string) []string {
	return slices.DeleteFunc(slices.Clone(a.roles), func(role string) bool {
		return !slices.ContainsFunc(names, func(name string) bool {
			return name == role || strings.EqualFold(name, a.label(role)) || strings.EqualFold("Reviewer "+name, a.label(role))
		})
	})
}

// headline is a finding in one line.
func headline(f schema.Finding) string {
	return placed(fmt.Sprintf("%s [%s] %s", f.ID, f.Severity, f.Title), f)
}

// placed adds a finding's place to a line.
func placed(line string, f schema.Finding) string {
	f.File = plaintext.Line(f.File, maxShownPath) // a model may have written it
	switch {
	case f.Line > 0 && f.Side == "old":
		return fmt.Sprintf("%s (%s, removed line %d)", line, f.File, f.Line)
	case f.Line > 0:
		return fmt.Sprintf("%s (%s)", line, strings.TrimSpace(fmt.Sprintf("%s line %d", f.File, f.Line)))
	case f.File != "":
		return fmt.Sprintf("%s (%s)", line, f.File)
	}
	return line
}

// finding is a finding with all that has been said of it, in room bytes if cutting its texts can do that.
func (a anonymizer) finding(f schema.Finding, room int) string {
	text := a.findingCutTo(f, maxShownText)
	for most := maxShownText / 2; len(text) > room && most >= leastShownText; most /= 2 {
		text = a.findingCutTo(f, most)
	}
	return text
}

func (a anonymizer) findingCutTo(f schema.Finding, most int) string {
	lines := []string{headline(f), "Raised by: " + cmp.Or(a.labels(f.RaisedBy), "a check in code, not a reviewer")}
	add := func(label, text string) {
		text, _ = prompt.Cut(text, most, prompt.Head)
		if text != "" {
			// Indented, a text cannot pass for the next finding or for another's remark.
			lines = append(lines, label+": "+strings.ReplaceAll(text, "\n", "\n    "))
		}
	}
	if f.Tool != "" {
		add("Reported by the team's own linter", strings.TrimSuffix(f.Tool+", rule "+f.Category, ", rule "))
	}
	add("Its author's certainty", f.Certainty)
	add("Quotes", f.Quote)
	add("Checked by prr", map[schema.Grounding]string{
		schema.QuoteMissing: "what it quotes or points at is not in the subject",
		schema.FileMissing:  "the file does not exist, or not yet",
	}[f.Grounding])
	add("Detail", f.Detail)
	add("Fix", f.Fix)
	for _, wording := range f.Duplicates {
		title := wording.Title
		if isElsewhere(wording, f) {
			title = placed(title, asFinding(wording, f))
		}
		by := cmp.Or(a.labels(wording.RaisedBy), "a check in code")
		if wording.Tool != "" {
			by = "the team's own linter"
		}
		add("Also put by "+by+" as", strings.TrimSuffix(title+": "+wording.Detail, ": "))
	}
	for _, remark := range f.Thread {
		stance := string(remark.Stance)
		if remark.Severity != "" {
			stance += ", rating it " + string(remark.Severity)
		}
		add("Stance of "+a.label(remark.Role), strings.TrimSuffix(stance+": "+remark.Reason, ": "))
	}
	return strings.Join(lines, "\n")
}

func fenceAll(label string, findings []schema.Finding, describe func(schema.Finding) string) string {
	if len(findings) == 0 {
		return ""
	}
	texts := make([]string, len(findings))
	for i, f := range findings {
		texts[i] = describe(f)
	}
	return prompt.Fence(label, prompt.Join(texts...))
}

// turns fences each turn, cut to most characters and so that all of them fit in room bytes.
// It also returns those that were cut for want of room.
func (a anonymizer) turns(f *runner.Frame, turns []schema.Turn, most, room int) (text string, shortened []schema.Turn) {
	texts := make([]string, len(turns))
	for i, turn := range turns {
		texts[i], _ = prompt.Cut(turn.Text, most, prompt.Head)
		for _, v := range turn.Fields {
			format := "\n%s: %v"
			if _, isList := v.Value.([]any); isList {
				format = "\n%s: %q"
			}
			field, _ := prompt.Cut(fmt.Sprintf(format, v.Name, v.Value), most, prompt.Head)
			texts[i] += field
		}
	}
	share := fairShare(texts, room)
	for i, turn := range turns {
		if len(texts[i]) > share {
			texts[i], shortened = prompt.Fit(texts[i], share), append(shortened, turn)
			f.Warn("step %s was shown shortened replies, since its provider takes no more", f.Step())
		}
		if texts[i] != "" {
			label := a.speaker(turn)
			if turn.Role != "" && hasTurn(a.weighed, turn) {
				label += ", and weighed before: do not repeat what was found in it"
			}
			texts[i] = prompt.Fence(label, texts[i])
		}
	}
	return prompt.Join(texts...), shortened
}

// fairShare returns the length to cut texts to, so that they fit in room. The short ones leave theirs to the long.
func fairShare(texts []string, room int) int {
	for i, text := range slices.SortedFunc(slices.Values(texts), func(a, b string) int { return len(a) - len(b) }) {
		if text == "" {
			continue
		}
		if share := room/(len(texts)-i) - fenceRoom; len(text) > share {
			return max(share, 0)
		}
		room -= len(text) + fenceRoom
	}
	return math.MaxInt
}

// fenceRoom allows for a turn's fence, its label and the note of a cut.
const fenceRoom = 200

func (a anonymizer) speaker(turn schema.Turn) string {
	switch {
	case turn.Role == "":
		return "the result of step " + turn.Step
	case turn.Round > 0:
		return fmt.Sprintf("said by %s in round %d", a.label(turn.Role), turn.Round)
	}
	return fmt.Sprintf("said by %s at first", a.label(turn.Role))
}
