package reply

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

var dataFence = pattern(`(?s)\A<<<DATA [0-9a-f]{16}[^\n]*\n(.*)\n<<<END [0-9a-f]{16}>>>\z`)

func readProse(text, prompt string, kind Kind) (Reply, error) {
	text, err := withoutReasoning(strings.ReplaceAll(text, "\r\n", "\n"), prompt)
	if err != nil {
		return Reply{}, err
	}
	if kind == Document {
		text = dataFence().ReplaceAllString(text, "$1")
		// The fence that a document itself starts with is no wrapping.
		if bare, own := unfence(text), firstLine(prompt); firstLine(text) != own || firstLine(bare) == own {
			text = bare
		}
	}
	if text == "" {
		return Reply{}, errors.New("it is empty")
	}
	var members map[string]json.RawMessage
	ownMember := kind == Document && strings.Contains(prompt, `"error"`)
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
