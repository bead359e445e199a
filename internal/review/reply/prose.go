package reply

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"example.com/prr/internal/base/lazy"
	prompts "example.com/prr/internal/base/prompt"
)

var dataFence = lazy.Regexp(`(?s)\A<<<DATA [0-9a-f]{16}[^\n]*\n(.*)\n<<<END [0-9a-f]{16}>>>\z`)

func readProse(text, prompt string, kind Kind) (Reply, error) {
	if before, after, found := prompts.CutEcho(text, prompt); found && kind == Text && startsLine(text, len(before)) && restOfLine(after) == "" {
		// An answer must follow an echo. If text comes before it, the prompt's text may be the answer's own, and is kept.
		if reply, err := readProse(after, prompt, kind); err != nil || strings.TrimSpace(before) == "" {
			return reply, err
		}
	}
	whole := strings.ReplaceAll(text, "\r\n", "\n")
	text, err := withoutReasoning(whole, prompt)
	if err != nil {
		return Reply{}, err
	}
	if kind == Document {
		text = dataFence().ReplaceAllString(text, "$1")
		// The fence that a document itself starts with is no wrapping.
		bare, own := unfence(text), firstLine(prompt)
		losesOwn := hasFence(own) && !hasFence(bare) || firstLine(text) == own && firstLine(bare) != own
		if !losesOwn {
			text = dataFence().ReplaceAllString(bare, "$1")
		}
		// The first line keeps its indentation. One space alone is how some models start any reply.
		if at := strings.LastIndex(whole, text); at > 0 && text != "" && startsLine(whole, at) {
			if indent := strings.Trim(whole[strings.LastIndexByte(whole[:at], '\n')+1:at], "\uFEFF"); indent != " " || strings.HasPrefix(strings.TrimLeft(prompt, "\r\n"), " ") {
				text = indent + text
			}
		}
	}
	if text == "" {
		return Reply{}, errors.New("it is empty")
	}
	ownMember := kind == Document && (strings.HasPrefix(firstLine(prompt), "{") || json.Valid([]byte(prompt))) && strings.Contains(strings.ToLower(prompt), `"error"`)
	if message := serviceError(text, prompt); message != "" && !ownMember {
		return Reply{}, fmt.Errorf("it reports an error: %s", message)
	}
	return Reply{Text: text}, nil
}

var fenceLine = lazy.Regexp("(?m)^(?:```|~~~)")

func hasFence(text string) bool { return fenceLine().MatchString(text) }

// unfence removes a code fence that encloses the whole of a text.
func unfence(text string) string {
	opening, body, _ := strings.Cut(text, "\n")
	language := strings.TrimLeft(opening, "`~")
	fence := strings.TrimSuffix(opening, language)
	body, closed := strings.CutSuffix(body, fence)
	if len(fence) < len("```") || !closed {
		return text
	}
	// A document can begin with one code block and end with another.
	// The next fence then closes the first, and so names no language.
	language = strings.ToLower(strings.TrimSpace(language))
	_, next, nested := strings.Cut(body, "\n"+fence)
	next, _, _ = strings.Cut(next, "\n")
	if language != "markdown" && language != "md" && nested && strings.Trim(next, "`~ \t") == "" {
		return text
	}
	return strings.TrimSpace(body)
}
