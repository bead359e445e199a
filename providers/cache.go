package providers

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode/utf8"
)

// cacheMarks is the way in which a request says what a service should cache.
type cacheMarks int

const (
	noMarks cacheMarks = iota
	// cacheControl is Anthropic's way. Nothing is cached without it.
	cacheControl
	// breakpoints is OpenAI's way from GPT-5.6. Left alone, it charges for caching each whole prompt.
	breakpoints
)

// marksFor goes by the model and not the host, since gateways pass the marks on.
func marksFor(f format, model string) cacheMarks {
	switch maker := makerOf(model); {
	case f == messagesFormat, f == chatFormat && maker == "anthropic":
		return cacheControl
	case f.isOpenAI() && maker == "openai" && versionOf(model) >= 5.6:
		return breakpoints
	}
	return noMarks
}

// minShared is Spec.MinShared for an API. DeepSeek is left out because it stores a shared start only
// after a second request, and other makers because they document no minimum.
func (a *api) minShared(model string) int {
	if a.format == ollamaFormat || a.format == perplexityFormat {
		return 0
	}
	tokens := 0
	switch maker := makerOf(model); {
	case maker == "anthropic" && versionOf(model) >= 5.5:
		tokens = 512
	case maker == "openai" && versionOf(model) > 0:
		tokens = 1024
	case maker == "anthropic", strings.Contains(model, "gemini"):
		tokens = 4096
	}
	return tokens * usualBytesPerToken
}

// promptPart is a piece of the prompt. marked says that the service should cache up to its end.
type promptPart struct {
	text   string
	marked bool
}

// promptParts gives the shared text a part of its own, since a mark can stand only at a part's end.
func (o *outgoing) promptParts() []promptPart {
	end := min(max(o.Shared, 0), len(o.Prompt))
	for end > 0 && end < len(o.Prompt) && !utf8.RuneStart(o.Prompt[end]) {
		end--
	}
	shared, rest := o.Prompt[:end], o.Prompt[end:]
	switch { // services refuse a blank part
	case o.marks == noMarks, strings.TrimSpace(shared) == "":
		return []promptPart{{o.Prompt, o.marksTurn(-1)}}
	case strings.TrimSpace(rest) == "":
		return []promptPart{{o.Prompt, o.marksShared()}}
	}
	return []promptPart{{shared, o.marksShared()}, {rest, o.marksTurn(-1)}}
}

// marksShared is false where a mark would be paid for and never read: forbidding tools loses Anthropic's cache.
func (o *outgoing) marksShared() bool {
	return o.marks == breakpoints || len(o.Tools) == 0 || !o.Final
}

// marksTurn reports whether to mark the end of what answered turn i, or of the prompt if i is -1. The last
// mark is for the next turn to read. The one before finds the previous turn's, however many blocks lie between.
func (o *outgoing) marksTurn(i int) bool {
	return o.marks == cacheControl && o.mayCallTools() && i >= len(o.history)-2
}

// cacheMode leaves OpenAI's mark on the latest message only where a later turn can read it.
func (o *outgoing) cacheMode() string {
	if len(o.Tools) > 0 {
		return "implicit"
	}
	return "explicit"
}

// cacheKey sends requests that start alike to the same machine at OpenAI.
func (o *outgoing) cacheKey() string {
	digest := sha256.Sum256([]byte(o.promptParts()[0].text))
	return fmt.Sprintf("%x", digest[:16])
}
