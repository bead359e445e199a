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

var firstIndent = lazy.Regexp(`\A(?:\s*\n)?([ \t]*)`)

func readProse(text, prompt string, kind Kind) (Reply, error) {
	// Further on, or as a Document, the prompt's text may be the answer's own.
	if before, after, found := prompts.CutEcho(text, prompt); found && kind == Text && strings.TrimSpace(before) == "" && restOfLine(after) == "" {
		text = after
	}
	whole := strings.ReplaceAll(text, "\r\n", "\n")
	text, err := withoutReasoning(whole, prompt)
	if err != nil {
		return Reply{}, err
	}
	if kind == Document {
		text = dataFence().ReplaceAllString(text, "$1")
		// The fence that a document itself starts with is no wrapping.
		if bare, own := unfence(text), firstLine(prompt); firstLine(text) != own || firstLine(bare) == own {
			text = dataFence().ReplaceAllString(bare, "$1")
		}
		if indent := firstIndent().FindStringSubmatch(prompt)[1]; text != "" && strings.Contains("\n"+whole, "\n"+indent+text) {
			text = indent + text
		}
	}
	if text == "" {
		return Reply{}, errors.New("it is empty")
	}
	var members map[string]json.RawMessage
	ownMember := kind == Document && strings.HasPrefix(firstLine(prompt), "{") && strings.Contains(strings.ToLower(prompt), `"error"`)
	if !ownMember && json.Unmarshal([]byte(text), &members) == nil && errorMessage(members) != "" {
		return Reply{}, fmt.Errorf("it reports an error: %s", errorMessage(members))
	}
	return Reply{Text: text}, nil
}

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
