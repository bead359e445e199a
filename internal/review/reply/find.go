package reply

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"example.com/prr/internal/base/lazy"
	prompts "example.com/prr/internal/base/prompt"
)

// content is a reply without its reasoning, and without the data that it echoes from the prompt.
type content struct {
	objects []object
	// prose is the text around the objects, and the text of the broken ones.
	prose []string
}

// landmark matches what matters outside JSON: an object's start, a code fence, a reasoning tag, or fenced data.
var landmark = lazy.Regexp(`\{\s*"|` + "```+" + `|</?` + reasoningNames + `>|<<<DATA [0-9a-f]{16}`)

// quotedBrace matches a brace that a sentence names, as opposed to an object in quotes.
var quotedBrace = lazy.Regexp(`\A"\{"(?:[\s.,;)]|\z)`)

const (
	// maxRescans bounds how often a reply is read again, as from inside a broken object.
	maxRescans = 8
	// maxObjects gives up on a reply that repeats itself, since each object is looked for in the prompt.
	maxObjects = 5000
)

var (
	errTangled = errors.New("it holds too many pieces of JSON; give one object")
	errUnclear = errors.New("it is not clear where its reasoning ends and its answer starts; give the one object, with no drafts and no tags")
)

// scan takes a reply apart. Text is left out as reasoning only where that is certain. Where it is
// not, and it matters, the error says so.
func (f Form) scan(text, prompt string) (content, error) {
	var (
		c      content
		inCode bool
		// sawTag is set once a reasoning tag has been passed.
		sawTag bool
		// The text before kept is in c, or is left out.
		kept int
		// mayBeDrafts counts the objects that come before a closing tag with no opening one.
		mayBeDrafts int
	)
	if before, after, found := prompts.CutEcho(text, prompt); found {
		text = before + "\n" + strings.ReplaceAll(after, prompt, "\n")
	}
	// A piece of the form's example, such as {"approved": false}, is no quotation: it may be what the model means.
	example := f.shape().example()
	flatPrompt, exampleMembers := flatten(strings.ReplaceAll(prompt, example, "")), decodeMembers(readObject(example))
	budget := maxRescans*len(text) + 1<<16
	for at := 0; ; {
		if budget <= 0 || len(c.objects) > maxObjects {
			return content{}, errTangled
		}
		span := landmark().FindStringIndex(text[at:])
		if span == nil {
			break
		}
		start, mark := at+span[0], text[at+span[0]:at+span[1]]
		at += span[1]
		skipTo := func(end int) { c.prose, kept, at = append(c.prose, text[kept:start]), end, end }
		switch {
		case mark[0] == '`':
			inCode = !inCode && opensCode(text, start, at)
		case mark[0] == '{' && start > 0 && quotedBrace().MatchString(text[start-1:]):
		case mark[0] == '{':
			o := readObject(text[start:])
			o.isQuoted = isQuoted(o, text[start+len(o.raw):], flatPrompt)
			budget -= len(o.raw)
			if !reflect.DeepEqual(decodeMembers(o), exampleMembers) {
				c.objects = append(c.objects, o)
			}
			if o.members != nil {
				skipTo(start + len(o.raw))
			}
		case strings.HasPrefix(mark, "<<<"):
			closing := "<<<END " + strings.TrimPrefix(mark, "<<<DATA ")
			end := strings.Index(text[at:], closing)
			if end >= 0 && strings.Contains(prompt, strings.ReplaceAll(text[start:at+end], "\r\n", "\n")) {
				skipTo(at + end + len(closing))
			} else {
				budget -= len(text) - at
			}
		case inCode || isMention(text, start, at):
		case mark[1] == '/':
			budget -= len(text) - at
			if !sawTag && endsUnopenedReasoning(text, start, at) && !strings.Contains(prompt, mark) {
				c, kept, mayBeDrafts = content{}, at, 0
			} else {
				mayBeDrafts = len(c.objects)
			}
			sawTag = true
		case startsLine(text, start):
			end := afterReasoning(text, at, mark)
			if end < 0 {
				return content{}, errUnclear
			}
			skipTo(end)
			sawTag = true
		default:
			// A tag inside a line may open reasoning that was cut off.
			budget -= len(text) - at
			if afterReasoning(text, at, mark) < 0 && strings.Contains(text[at:], "{") {
				return content{}, errUnclear
			}
			sawTag = true
		}
	}
	// What may be a draft does no harm if it is empty, is a quotation, or is given again. The answer must come after it.
	drafts, later := c.objects[:mayBeDrafts], c.objects[mayBeDrafts:]
	for i, draft := range drafts {
		repeated := slices.ContainsFunc(later, func(o object) bool { return o.raw == draft.raw })
		quotation := draft.isQuoted && slices.ContainsFunc(later, func(o object) bool { return f.isAnswer(o) && !o.isQuoted })
		if f.isAnswer(draft) && !repeated && !quotation && (!f.isBlank(draft) || !slices.ContainsFunc(later, f.isAnswer)) {
			return content{}, errUnclear
		}
		drafts[i].isDraft = f.isBlank(draft)
	}
	c.prose = append(c.prose, text[kept:])
	return c, nil
}

var languageLine = lazy.Regexp(`\A\w+\r?\n`)

// opensCode reports whether the backticks at text[start:end] open a code block that is closed further on.
func opensCode(text string, start, end int) bool {
	return (startsLine(text, start) || languageLine().MatchString(text[end:])) && strings.Contains(text[end:], "```")
}

// endsUnopenedReasoning reports whether the closing tag at text[start:end] ends reasoning whose opening
// tag the server dropped: the reply starts in words, the tag starts a line, and one object is all that follows.
func endsUnopenedReasoning(text string, start, end int) bool {
	first := strings.TrimLeft(text, " \t\r\n\uFEFF")
	if strings.IndexByte("{[`", first[0]) >= 0 || !startsLine(text, start) {
		return false
	}
	rest := unfence(strings.TrimSpace(text[end:]))
	return strings.HasPrefix(rest, "{") && readObject(rest).raw == rest
}
