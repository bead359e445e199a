package mockmodel

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
)

// Maker is a service that a strict server stands in for. Its value is the name of prr's preset.
type Maker string

// The makers. OpenAI serves Responses and Chat Completions; Gemini is its Chat Completions endpoint.
const (
	OpenAI     Maker = "openai"
	Anthropic  Maker = "anthropic"
	Gemini     Maker = "gemini-api"
	DeepSeek   Maker = "deepseek"
	Kimi       Maker = "kimi-api"
	GLM        Maker = "glm"
	OpenRouter Maker = "openrouter"
	Ollama     Maker = "ollama"
)

// Makers lists them all.
func Makers() []Maker {
	return []Maker{OpenAI, Anthropic, Gemini, DeepSeek, Kimi, GLM, OpenRouter, Ollama}
}

// Call is a scripted call of a tool. Args is a JSON object.
type Call struct{ Name, Args string }

// StartStrict is Start for one maker's API, as its documentation and its users describe it. Its model thinks
// in every turn. It answers 400, without asking answer, if thinking or a signature does not come back, a call
// is unanswered, or signed history has changed. It counts four bytes as a token, and bills caching.
func StartStrict(t testing.TB, maker Maker, answer func(Request) Reply) *Server {
	s := Start(t, answer)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.maker, s.cached = maker, map[string]bool{}
	return s
}

// Script makes the calls of each turn in order, and then answers, as it does whenever it may not call.
func Script(answer string, turns ...[]Call) func(Request) Reply {
	return func(req Request) Reply {
		if req.MayCall && req.Turn < len(turns) {
			return Reply{Calls: turns[req.Turn]}
		}
		return Reply{Text: answer}
	}
}

func (s *Server) serveStrict(w http.ResponseWriter, r *http.Request, req Request) {
	api, ok := s.maker.apiAt(req.Path)
	if !ok {
		http.NotFound(w, r)
		return
	}
	c := api.parse(s.maker, req.Body)
	req.Turn, req.MayCall = c.turns(len(c.blocks)), len(req.Tools) > 0 && !c.forbidsTools
	for _, b := range c.blocks {
		if b.role == "tool" {
			req.Results = append(req.Results, b.text)
		}
	}
	if err := cmp.Or(c.invalid, c.checkAnswers(), c.checkThinking()); err != nil {
		req.Rejected = err.Error()
		s.record(req)
		writeJSON(w, http.StatusBadRequest, object{"type": "error", "error": object{"type": "invalid_request_error", "message": req.Rejected}})
		return
	}
	usage, writes := s.lookUp(c)
	req.Usage = usage
	s.record(req)
	reply := s.answer(req)
	if s.withholds(w, r, req, reply) {
		return
	}
	s.charge(usage, writes)
	out := &turnWriter{w: w, Reply: reply, req: req, maker: s.maker, thinking: thinkingOf(req.Turn), signature: c.signature(len(c.blocks))}
	out.started = func() {
		if reply.Pause != nil {
			_ = http.NewResponseController(w).Flush() // fails only if the client has left
			select {
			case <-reply.Pause:
			case <-r.Context().Done():
			case <-s.closing:
			}
		}
	}
	api.write(out)
}

// strictAPI is one wire format.
type strictAPI struct {
	parse func(Maker, string) *conversation
	write func(*turnWriter)
}

func (m Maker) apiAt(path string) (strictAPI, bool) {
	switch {
	case m == Anthropic:
		return strictAPI{parseMessages, (*turnWriter).messages}, strings.HasSuffix(path, "/v1/messages")
	case m == Ollama:
		return strictAPI{parseChat, (*turnWriter).ollama}, path == "/api/chat"
	case m == OpenAI && strings.HasSuffix(path, "/responses"):
		return strictAPI{parseResponses, (*turnWriter).responses}, true
	}
	return strictAPI{parseChat, (*turnWriter).chat}, strings.HasSuffix(path, "/chat/completions")
}

// conversation is a request, whatever its format.
type conversation struct {
	maker Maker
	// tools and settings come before the messages in the cache's prefix. Signatures cover tools too.
	tools, settings string
	blocks          []block
	forbidsTools    bool
	// implicit says that the service marks the end of the messages by itself, as OpenAI does.
	implicit bool
	// thinks and signs say what the service wants back with each turn.
	thinks, signs bool
	// invalid is the first thing that the format itself does not allow.
	invalid error
}

// block is a part of a user's message, a tool's result, or a whole turn of the assistant.
type block struct {
	role, text string
	// answers is the call that a result is for, and calls are those of a turn.
	answers             string
	calls               []string
	thinking, signature string
	marked, failed      bool
}

func (c *conversation) require(fine bool, rule string) {
	if !fine && c.invalid == nil {
		c.invalid = errors.New(rule)
	}
}

// turns counts the assistant's turns among the first n blocks.
func (c *conversation) turns(n int) (turns int) {
	for _, b := range c.blocks[:n] {
		if b.role == "assistant" {
			turns++
		}
	}
	return turns
}

func thinkingOf(turn int) string { return fmt.Sprintf("Scripted thinking <%d> & more.", turn) }

// signature is that of a turn which follows the first n blocks. Claude's covers all that came before.
func (c *conversation) signature(n int) string {
	if c.maker == Anthropic || c.maker == OpenRouter {
		return c.digest(c.tools, n)
	}
	return c.digest(fmt.Sprint(c.turns(n)), 0)
}

// digest leaves out the cache's marks, which may move.
func (c *conversation) digest(start string, n int) string {
	hash := sha256.New()
	fmt.Fprint(hash, start)
	for _, b := range c.blocks[:n] {
		b.marked = false
		fmt.Fprintf(hash, "%#v", b)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

func (c *conversation) checkAnswers() error {
	var open []string
	for _, b := range c.blocks {
		switch i := slices.Index(open, b.answers); {
		case b.role == "tool" && i < 0:
			return fmt.Errorf("the result for %q answers no call", b.answers)
		case b.role == "tool":
			open = slices.Delete(open, i, i+1)
		case len(open) > 0:
			return fmt.Errorf("the call %q has no result", open[0])
		default:
			open = slices.Clone(b.calls)
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("the call %q has no result", open[0])
	}
	if len(c.blocks) == 0 || c.blocks[len(c.blocks)-1].role == "assistant" {
		return errors.New("the conversation must end with a user's message or a result")
	}
	return nil
}

func (c *conversation) checkThinking() error {
	for i, b := range c.blocks {
		switch {
		case b.role != "assistant":
		case c.thinks && b.thinking != thinkingOf(c.turns(i)):
			return errors.New("a turn's thinking must be passed back unchanged")
		case !c.signs, c.maker == Gemini && len(b.calls) == 0:
		case b.signature == "":
			return errors.New("a turn is missing its signature")
		case b.signature != c.signature(i):
			return errors.New("invalid signature: the conversation before it has changed")
		}
	}
	return nil
}
