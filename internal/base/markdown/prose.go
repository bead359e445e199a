package markdown

import (
	"strings"

	"example.com/prr/internal/base/lazy"
)

// maxSpanTicks is the longest run of backticks that opens a code span here. Parsers give up at
// different lengths, and it bounds the searches for a closing run.
const maxSpanTicks = 8

var (
	tagStart  = lazy.Regexp(`^<(?:[A-Za-z/!?]|[^\s<>]*@|$)`)
	entity    = lazy.Regexp(`^&#?\w+;`)
	mention   = lazy.Regexp(`((?:^|[^A-Za-z0-9])@)([\\_.]*[A-Za-z0-9])`)
	linkedAt  = lazy.Regexp(`(?:@|://|www\.)\S*@\S*`)
	reference = lazy.Regexp(`(?i)([#!]|(?:^|[^>])&|(?:^|[^a-z0-9])gh\\?-)(\d)`)
	issuePath = lazy.Regexp(`(?i)(/(?:issues|pull|discussions|merge\\?_requests|work\\?_items|epics)\\?/)(\d)`)
	// wholeAddress is a word that is an address of ordinary characters, with any punctuation around it.
	wholeAddress = lazy.Regexp(`^([(*"']*)<?(https?://[\w.:-]+/[\w.~/@#%?=&+:,!-]*[A-Za-z0-9/])>?([)*"'.,;:!?]*)$`)
	alert        = lazy.Regexp(`(?i)(\[\\?)(!(?:note|tip|important|warning|caution))`)
)

// proseWriter escapes one line. Every backtick that it leaves bare belongs to a span on that line,
// so no parser can disagree with it about what is code.
type proseWriter struct {
	done, plain strings.Builder
	// inAddress is set from the start of a bare web address to the next space.
	inAddress bool
	// unclosed notes the lengths of run that have no partner in the rest of the line.
	unclosed [maxSpanTicks + 1]bool
	inTable  bool
}

func prose(line string, inTable bool) string {
	w := proseWriter{inTable: inTable}
	for line != "" {
		line = line[w.next(line):]
	}
	w.flush()
	return w.done.String()
}

// next writes the start of rest, and returns how many bytes that took.
func (w *proseWriter) next(rest string) int {
	switch c := rest[0]; {
	case c == '`':
		return w.backticks(rest)
	case c == '\\' && len(rest) == 1:
		w.markup(`\\`)
	case c == '\\' && strings.IndexByte("\\`<&[]", rest[1]) >= 0:
		w.markup(rest[:2])
		return 2
	case c == '<' && !isAddress(rest[1:]) && tagStart().MatchString(rest), c == '&' && entity().MatchString(rest):
		w.markup(`\` + rest[:1])
	case strings.HasPrefix(rest, "]("):
		w.unlink(rest[2:])
		return 2
	default:
		w.inAddress = c != ' ' && (w.inAddress || strings.HasPrefix(rest, "://") || strings.HasPrefix(rest, "www."))
		w.plain.WriteByte(c)
	}
	return 1
}

// unlink parts a link's label from its target, so that the reader sees where it leads.
func (w *proseWriter) unlink(target string) {
	if w.inAddress || isAddress(target) {
		w.plain.WriteString("] (")
	} else {
		w.plain.WriteString(`]\(`)
	}
	w.inAddress = false
}

// markup writes an escape or a span. A bare address would swallow its first character, so it is ended first.
func (w *proseWriter) markup(text string) {
	if w.inAddress {
		w.plain.WriteByte(' ')
		w.inAddress = false
	}
	w.plain.WriteString(text)
}

func (w *proseWriter) backticks(rest string) int {
	n := leadingRun(rest, '`')
	end := w.spanEnd(rest, n)
	if end == 0 {
		w.markup(strings.Repeat("\\`", n))
		return n
	}
	w.markup("")
	w.flush()
	if w.inTable {
		// A table is cut into cells before its spans are found.
		w.done.WriteString(escapePipes(rest[:end]))
	} else {
		w.done.WriteString(rest[:end])
	}
	return end
}

// spanEnd returns the end of the span that n backticks open, or 0.
func (w *proseWriter) spanEnd(rest string, n int) int {
	if n > maxSpanTicks || w.unclosed[n] {
		return 0
	}
	for i := n; i < len(rest); i++ {
		run := leadingRun(rest[i:], '`')
		i += run
		if run == n {
			return i
		}
	}
	w.unclosed[n] = true
	return 0
}

func (w *proseWriter) flush() {
	words := []string{w.plain.String()}
	if strings.Contains(words[0], "://") {
		words = strings.Split(words[0], " ")
	}
	for i, word := range words {
		if words[i] = splitReferences(word); words[i] == word {
			continue
		}
		// A split would change where an address leads. In angle brackets it is all one link, and needs none.
		if match := wholeAddress().FindStringSubmatch(word); match != nil && !issuePath().MatchString(word) {
			words[i] = match[1] + "<" + match[2] + ">" + match[3]
		}
	}
	w.done.WriteString(strings.Join(words, " "))
	w.plain.Reset()
}

func splitReferences(text string) string {
	const split = "${1}" + zeroWidth + "${2}"
	if strings.Contains(text, "@") {
		// An address can end just before an at sign, which then starts a mention.
		text = linkedAt().ReplaceAllStringFunc(text, func(word string) string { return strings.ReplaceAll(word, "@", "@"+zeroWidth) })
		text = mention().ReplaceAllString(text, split)
	}
	if strings.Contains(text, "!") {
		text = alert().ReplaceAllString(text, split)
	}
	if strings.ContainsAny(text, "0123456789") {
		text = issuePath().ReplaceAllString(reference().ReplaceAllString(text, split), split)
	}
	return text
}

func isAddress(text string) bool {
	return strings.HasPrefix(text, "https://") || strings.HasPrefix(text, "http://")
}
