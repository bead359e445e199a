package steps

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/prr/internal/base/marker"
	"example.com/prr/internal/base/prompt"
)

const (
	// A revision with under this share of the words is taken for a summary. Below fewestWords,
	// length tells nothing.
	leastShare  = 0.4
	fewestWords = 20
	mostGrowth  = 4
	// mostPassesOpen is how many passes a note may survive before it must be decided.
	mostPassesOpen = 2
)

// draft is a document between two passes.
type draft struct {
	text  string
	notes []marker.Note
	// survived counts, by its wording, the passes that have left each note open.
	survived   map[string]int
	firstWords int
}

func newDraft(text string) draft {
	return draft{text: text, notes: marker.Notes(text), firstWords: words(text)}
}

func (d draft) next(text string) draft {
	next := draft{text: text, notes: marker.Notes(text), survived: map[string]int{}, firstWords: d.firstWords}
	for _, note := range next.notes {
		// An answer is often added to a note's own line.
		if i := slices.IndexFunc(d.notes, func(old marker.Note) bool { return strings.HasPrefix(wording(note), wording(old)) }); i >= 0 {
			next.survived[wording(note)] = d.survived[wording(d.notes[i])] + 1
		}
	}
	return next
}

// wording tells a note from the others. A marker with no words after it is known by those around it.
func wording(note marker.Note) string {
	if words(note.Text) == 1 && strings.HasSuffix(note.Text, note.Kind+"]") {
		return note.Context
	}
	return note.Text
}

// overdue tells the next role which notes it has to decide.
func (d draft) overdue() string {
	var notes []string
	for _, note := range d.notes {
		if d.survived[wording(note)] >= mostPassesOpen {
			notes = append(notes, wording(note))
		}
	}
	if len(notes) == 0 {
		return ""
	}
	return prompt.Join("These notes have survived two passes and must be decided now. Choose, edit the text to match, and remove the marker.",
		prompt.Fence("notes to decide", prompt.Join(notes...)))
}

var (
	heading   = regexp.MustCompile(`(?m)^#{1,6} `)
	codeBlock = regexp.MustCompile("(?ms)^ *```.*?^ *```|^ *~~~.*?^ *~~~")
	// reasoned is a marker that holds its reason. What follows it is the document's own.
	reasoned = regexp.MustCompile(`^\[[^\]]*[ :][^\]]*\]`)
	// unspaced is a letter of a script that puts no spaces between words.
	unspaced = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]`)
)

// checkWhole refuses a summary, or a list of changes, in place of the document.
func (d draft) checkWhole(revised string) error {
	// Settling notes rightly shortens a document.
	before := words(d.text)
	for _, note := range d.notes {
		before -= words(cmp.Or(reasoned.FindString(note.Text), note.Text))
	}
	shrunk := words(d.text) >= fewestWords && float64(words(revised)) < leastShare*float64(before)
	flattened := len(heading.FindAllString(codeBlock.ReplaceAllString(d.text, ""), 2)) == 2 && !heading.MatchString(revised) && words(revised) < words(d.text)
	if shrunk || flattened {
		return fmt.Errorf("it is a summary of %d words, not the whole document of about %d", words(revised), words(d.text))
	}
	return nil
}

func (d draft) hasSwollen() bool { return words(d.text) > mostGrowth*max(d.firstWords, fewestWords) }

func words(text string) int { return len(strings.Fields(unspaced.ReplaceAllString(text, "$0 "))) }
