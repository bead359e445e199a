package memory

import (
	_ "embed" // for the wording
	"fmt"
	"slices"
	"strings"
	"sync"

	"example.com/prr/internal/base/lazy"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/base/prompt"
	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/schema"
)

// The names under which the two questions appear among a run's calls, and in scripted replies.
const (
	RecheckStep   = "recheck"
	SameFaultStep = "same_fault"
)

//go:embed wording.yaml
var wordingFile []byte

// Wording returns the built-in questions.
var Wording = sync.OnceValue(func() (rules schema.MemoryRules) {
	_ = yamlfile.Decode("wording.yaml", wordingFile, &rules) // a test checks the file
	return rules
})

const (
	maxName, maxDetail, maxReply = 100, 1500, 4000
	// maxQuoted bounds the quotation that opens a reply, to leave room for the writer's own words.
	maxQuoted = 500
	// MaxReplies is how many of the latest replies to one finding are shown.
	MaxReplies = 10
	// maxKnownBytes bounds the list of findings.
	maxKnownBytes = 16 << 10
)

func headline(f schema.Finding) string {
	place := f.File
	if f.Line > 0 {
		place += fmt.Sprintf(":%d", f.Line)
	}
	if f.Side == "old" {
		place += " (before the change)"
	}
	return plaintext.Line(fmt.Sprintf("[%s] %s %s", f.Severity, place, f.Title), maxDetail)
}

// Context returns what reviewers are told of the previous review, given the findings after the recheck.
func (r *Recall) Context(findings []schema.Finding) string {
	var known []string
	for _, f := range findings {
		if f.History != schema.HistoryFixed {
			known = append(known, "- "+headline(f))
		}
	}
	var parts []string
	if r.Scope == schema.ScopeChanges {
		parts = append(parts, "Most of this subject has been reviewed already. You are shown only the parts that have changed since.")
	}
	if len(known) > 0 {
		parts = append(parts, "An earlier review raised these points, and they are on record. Do not raise them again, in any words. "+
			"A different fault in the same lines is new, and so is the same mistake in another place. Raise a point again if it has become more severe than is shown.",
			prompt.Fence("already raised", prompt.Fit(strings.Join(known, "\n"), maxKnownBytes)))
	}
	return prompt.Join(parts...)
}

// describe writes a finding for a model, with the lines that it cited.
func describe(f schema.Finding) string {
	detail, _ := prompt.Cut(f.Detail, maxDetail, prompt.Head)
	text := f.ID + " " + headline(f) + "\n" + detail
	cited := slices.DeleteFunc(slices.Clone(f.Code), func(l schema.CodeLine) bool { return !l.Cited })
	if len(cited) == 0 && f.Quote != "" {
		cited = []schema.CodeLine{{Text: plaintext.Line(f.Quote, maxLine)}}
	}
	for i, line := range cited {
		if i == 0 {
			text += "\nIt was raised about:"
		}
		text += "\n  " + line.Text
	}
	return text
}

var leadingQuotation = lazy.Regexp(`\A(?:\s*>.*\n)*`)

// Question writes an open finding and the replies to it, for the recheck.
func (c Carried) Question(replies []schema.Reply) string {
	text := describe(restore(c.Remembered))
	if c.Edited {
		text += "\nThose lines have been edited or removed since."
	}
	if len(c.Edits) > 0 {
		text += "\nChanged near it since:\n" + strings.Join(c.Edits, "\n")
	}
	if c.Nearby != "" && c.Side != "old" && (c.Edited || len(c.Edits)+len(replies) > 0) {
		text += "\nThe code there now:\n" + c.Nearby
	}
	parts := []string{prompt.Fence("open finding "+c.ID, text)}
	for _, reply := range replies[max(len(replies)-MaxReplies, 0):] {
		said := reply.Text
		if quoted := leadingQuotation().FindString(said); len(quoted) > maxQuoted {
			said = plaintext.Line(quoted, maxQuoted) + "\n" + said[len(quoted):]
		}
		said, _ = prompt.Cut(said, maxReply, prompt.Head)
		parts = append(parts, prompt.Fence("a reply to "+c.ID, plaintext.Line(reply.Who, maxName)+" wrote:\n"+said))
	}
	return prompt.Join(parts...)
}

// Pair is a new finding and the known ones at its place.
type Pair struct {
	New   schema.Finding
	Known []schema.Finding
}

// Question writes the findings for a model to compare.
func (p Pair) Question() string {
	parts := []string{prompt.Fence("new finding "+p.New.ID, describe(p.New))}
	for _, known := range p.Known {
		parts = append(parts, prompt.Fence("known finding "+known.ID+", at the place of "+p.New.ID, describe(known)))
	}
	return prompt.Join(parts...)
}

// ReplyKey names a reply, so that it is answered once.
func ReplyKey(r schema.Reply) string { return Digest(r.Finding, r.Who, commentKey(r.Comment, r.Text)) }

// WaiverKey names a waiver, so that it is used once.
func WaiverKey(w schema.Waiver) string {
	return Digest("waiver", w.Finding, w.Who, commentKey(w.Comment, w.Reason))
}

// commentKey goes by the id if there is one, since a comment can be edited, and its words said again.
func commentKey(id int64, text string) string {
	if id == 0 {
		return text
	}
	return fmt.Sprint("comment ", id)
}
