package steps

import (
	"fmt"
	"regexp"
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
	// survived counts, by its text, the passes that have left each note open.
	survived   map[string]int
	firstWords int
}

func newDraft(text string) draft {
	return draft{text: text, notes: marker.Notes(text), firstWords: words(text)}
}

func (d draft) next(text string) draft {
	next := draft{text: text, notes: marker.Notes(text), survived: map[string]int{}, firstWords: d.firstWords}
	for _, note := range d.notes {
		if strings.Contains(text, note.Text) {
			next.survived[note.Text] = d.survived[note.Text] + 1
		}
	}
	return next
}

// overdue tells the next role which notes it has to decide.
func (d draft) overdue() string {
	var notes []string
	for _, note := range d.notes {
		if d.survived[note.Text] >= mostPassesOpen {
			notes = append(notes, note.Text)
		}
	}
	if len(notes) == 0 {
		return ""
	}
	return prompt.Join("These notes have survived two passes and must be decided now. Choose, edit the text to match, and remove the marker.",
		prompt.Fence("notes to decide", prompt.Join(notes...)))
}

var heading = regexp.MustCompile(`(?m)^#{1,6} `)

// checkWhole refuses a summary, or a list of changes, in place of the document.
func (d draft) checkWhole(revised string) error {
	// Settling notes rightly shortens a document.
	before := words(d.text)
	for _, note := range d.notes {
		before -= words(note.Text)
	}
	shrunk := before >= fewestWords && float64(words(revised)) < leastShare*float64(before)
	flattened := len(heading.FindAllString(d.text, 2)) == 2 && !heading.MatchString(revised) && words(revised) < words(d.text)
	if shrunk || flattened {
		return fmt.Errorf("it is a summary of %d words, not the whole document of about %d", words(revised), words(d.text))
	}
	return nil
}

func (d draft) hasSwollen() bool { return words(d.text) > mostGrowth*max(d.firstWords, fewestWords) }

func words(text string) int { return len(strings.Fields(text)) }
