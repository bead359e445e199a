// Package mockmodel is a loopback stand-in for model services, for tests. It speaks enough of OpenAI's
// Responses and Chat Completions, Anthropic's Messages and Gemini's generateContent for the makers' SDKs
// and CLIs to finish a turn; StartStrict also holds a client to one maker's rules.
// Every reply is scripted.
package mockmodel

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// Every reply reports these token counts, except that a strict server counts its input.
const (
	InputTokens  = 100
	OutputTokens = 20
)

const (
	callID  = "call_mock_1"
	maxBody = 64 << 20
)

// Request is one request for a model's turn.
type Request struct {
	Path, Model, Body string
	Header            http.Header
	// Text is every string in the body, decoded, one to a line. The prompt is in it whatever the format.
	Text string
	// Tools names the tools on offer at the top level.
	Tools []string
	// AfterTool says that the request carries the result of the mock's tool call.
	AfterTool bool

	// The rest is set by a strict server. Turn counts the model's earlier turns, and Results are the tools' so far.
	Turn    int
	Results []string
	// MayCall says that tools are offered and not forbidden.
	MayCall bool
	// Usage is what an answer is billed. Rejected is why the request got a 400, if it did.
	Usage    Usage
	Rejected string

	stream bool
}

// Reply is a scripted turn.
type Reply struct {
	Text string
	// Tool, if set, is called with Args until a request brings its result; then Text is sent.
	// Args is a JSON object, or free text for a custom tool of the Responses API.
	Tool, Args string
	// Truncated says that the limit on output cut Text off.
	Truncated bool
	// Status, if set, fails the request, with Body or else an error in the API's own form.
	Status           int
	Body, RetryAfter string
	// Hang keeps the request open until the client leaves.
	Hang bool

	// Calls are a strict server's calls of tools, in place of Tool and Args.
	Calls []Call
	// Pause, if set, keeps a strict server's stream waiting after its start until the channel closes.
	Pause <-chan struct{}
}

// Server is a running mock.
type Server struct {
	// URL is http://127.0.0.1:PORT. Any path prefix, such as /v1, may follow it.
	URL string

	answer   func(Request) Reply
	closing  chan struct{}
	mu       sync.Mutex
	requests []Request
	// maker is set for a strict server, and cached holds the digests of the prefixes in its cache.
	maker  Maker
	cached map[string]bool
	usage  Usage
}

// Start serves until the test ends. answer may be called from several goroutines at once.
func Start(t testing.TB, answer func(Request) Reply) *Server {
	s := &Server{answer: answer, closing: make(chan struct{})}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(func() {
		close(s.closing)
		server.Close()
	})
	s.URL = server.URL
	return s
}

// Always answers every request alike.
func Always(reply Reply) func(Request) Reply { return func(Request) Reply { return reply } }

// Requests returns the requests so far, in order.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	format := formatOf(r.URL.Path)
	s.mu.Lock()
	strict := s.maker != ""
	s.mu.Unlock()
	switch {
	case err != nil:
		http.Error(w, err.Error(), http.StatusBadRequest)
	case strict:
		s.serveStrict(w, r, parse(r, string(body)))
	case r.Header.Get("Upgrade") != "":
		// codex tries a WebSocket first; this status makes it use HTTP at once.
		http.Error(w, "no WebSocket support", http.StatusUpgradeRequired)
	case strings.HasSuffix(r.URL.Path, "/count_tokens"), strings.HasSuffix(r.URL.Path, ":countTokens"):
		writeJSON(w, http.StatusOK, object{"input_tokens": InputTokens, "totalTokens": InputTokens})
	case r.Method != http.MethodPost, format == nil:
		http.NotFound(w, r)
	default:
		req := parse(r, string(body))
		s.record(req)
		if reply := s.answer(req); !s.withholds(w, r, req, reply) {
			format(w, req, turn(req, reply))
		}
	}
}

func (s *Server) record(req Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, req)
}

// withholds serves a reply that hangs or fails, and reports whether it was one.
func (s *Server) withholds(w http.ResponseWriter, r *http.Request, req Request, reply Reply) bool {
	switch {
	case reply.Hang:
		select {
		case <-r.Context().Done():
		case <-s.closing:
		}
	case reply.Status != 0:
		fail(w, req, reply)
	}
	return reply.Hang || reply.Status != 0
}

// turn decides between a reply's tool call and its text.
func turn(req Request, reply Reply) Reply {
	if req.AfterTool {
		reply.Tool = ""
	}
	// claude takes an answer that has a schema as the arguments of this tool.
	const structured = "StructuredOutput"
	if reply.Tool == "" && !reply.Truncated && !req.AfterTool && slices.Contains(req.Tools, structured) && strings.HasPrefix(reply.Text, "{") && json.Valid([]byte(reply.Text)) {
		reply.Tool, reply.Args = structured, reply.Text
	}
	return reply
}

// toolResult matches the member by which each API marks a result. In a prompt, its quotation marks would be escaped.
var toolResult = regexp.MustCompile(`"(tool_use_id|tool_call_id)":\s*"` + callID + `|"type":\s*"(function|custom_tool)_call_output"|"functionResponse"`)

func parse(r *http.Request, body string) Request {
	root := gjson.Parse(body)
	_, inPath, _ := strings.Cut(r.URL.Path, "/models/")
	inPath, _, _ = strings.Cut(inPath, ":")
	req := Request{
		Path: r.URL.Path, Body: body, Header: r.Header, Model: cmp.Or(root.Get("model").Str, inPath),
		AfterTool: toolResult.MatchString(body),
		stream:    root.Get("stream").Bool() || strings.HasSuffix(r.URL.Path, ":streamGenerateContent"),
	}
	var text strings.Builder
	gather(root, &text)
	req.Text = text.String()
	for _, tool := range root.Get("tools").Array() {
		for _, declared := range tool.Get("functionDeclarations.#.name").Array() {
			req.Tools = append(req.Tools, declared.Str)
		}
		if name := cmp.Or(tool.Get("name").Str, tool.Get("function.name").Str, tool.Get("type").Str); name != "" {
			req.Tools = append(req.Tools, name)
		}
	}
	return req
}

func gather(value gjson.Result, text *strings.Builder) {
	switch value.Type {
	case gjson.String:
		text.WriteString(value.Str + "\n")
	case gjson.JSON:
		value.ForEach(func(_, member gjson.Result) bool {
			gather(member, text)
			return true
		})
	}
}
