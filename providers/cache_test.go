package providers

import (
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/testkit/mockmodel"
	"example.com/prr/schema"
)

var sharedText = strings.Repeat("A line of the change.\n", 1000)

func sibling(persona string) Request {
	return Request{Prompt: sharedText + persona, Shared: len(sharedText), Schema: testSchema}
}

func TestASiblingReadsTheCacheOnceTheFirstCallHasStarted(t *testing.T) {
	isolate(t)
	for _, c := range cachingCases {
		t.Run(c.String(), func(t *testing.T) {
			arrived, respond, finish, started := make(chan struct{}), make(chan struct{}), make(chan struct{}), make(chan struct{})
			mock, spec := c.start(t, func(req mockmodel.Request) mockmodel.Reply {
				if strings.Contains(req.Text, "The first") {
					close(arrived)
					<-respond
					return mockmodel.Reply{Text: "scripted", Pause: finish}
				}
				if strings.Contains(req.Text, "Too early") {
					return mockmodel.Reply{Status: 401}
				}
				return scripted
			})
			var first Reply
			var running sync.WaitGroup
			running.Go(func() {
				req := sibling("The first.")
				req.Started = func() { close(started) }
				first, _ = spec.Provider.Complete(t.Context(), req)
			})
			<-arrived
			_, err := spec.Provider.Complete(t.Context(), sibling("Too early."))
			requireFailure(t, NotLoggedIn, err)
			assert.Zero(t, mock.Requests()[1].Usage.CacheRead)
			close(respond)
			<-started
			second := complete(t, spec, sibling("The second."))
			close(finish)
			running.Wait()

			assert.InDelta(t, len(sharedText)/4, first.CacheWriteTokens, 60)
			assert.Equal(t, []int{0, first.CacheWriteTokens, 0}, []int{first.CacheReadTokens, second.CacheReadTokens, second.CacheWriteTokens})
			price := schema.Price{Input: 1e6, CacheRead: new(1e5)}
			assert.InDelta(t, mock.Usage().Billed(), first.CostAt(price)+second.CostAt(price), 1e-6)
		})
	}
}

func TestWhatMissesTheCache(t *testing.T) {
	isolate(t)
	for _, c := range cachingCases {
		_, spec := c.start(t, mockmodel.Always(scripted))
		complete(t, spec, sibling("One."))
		otherSchema, withTools, unshared, short := sibling("Two."), sibling("Two."), sibling("Two."), sibling("Two.")
		otherSchema.Schema, withTools.Tools, unshared.Shared, short.Shared = []byte(`{"type":"object"}`), testTools, 0, spec.MinShared("")-400
		for _, req := range []Request{otherSchema, withTools} {
			assert.Zero(t, complete(t, spec, req).CacheReadTokens, c)
		}
		for _, req := range []Request{unshared, short} {
			reply := complete(t, spec, req)
			assert.Zero(t, reply.CacheReadTokens+reply.CacheWriteTokens, "%s is paid for a write that nothing will read", c)
		}
		short.Shared = spec.MinShared("")
		assert.Positive(t, complete(t, spec, short).CacheWriteTokens, c)
	}
}

func TestEachTurnReadsTheOneBeforeFromTheCache(t *testing.T) {
	isolate(t)
	var many []mockmodel.Call
	for range 25 {
		many = append(many, mockmodel.Call{Name: "read_file", Args: `{"path":"a.go"}`})
	}
	for _, c := range cachingCases {
		_, spec := c.start(t, mockmodel.Script("done", many, many[:1], many, many))
		req, before := sibling("Review."), 0
		req.Tools = testTools
		for range 5 {
			reply := complete(t, spec, req)
			require.Equal(t, before, reply.CacheReadTokens, c)
			req, before = answered(t, req, reply, ""), reply.InputTokens
		}
	}
}

func TestAPromptArrivesWholeWhereverSharedEnds(t *testing.T) {
	for shared := -1; shared < 12; shared++ {
		var whole string
		for _, part := range (&outgoing{Request: Request{Prompt: " aé€b\n", Shared: shared}, marks: cacheControl}).promptParts() {
			assert.NotEmpty(t, strings.TrimSpace(part.text))
			whole += strings.ToValidUTF8(part.text, "?")
		}
		assert.Equal(t, " aé€b\n", whole)
	}
}

func TestWhereHoldingSiblingsBackSaves(t *testing.T) {
	isolate(t)
	for name, want := range map[string]int{"anthropic": 2048, "openrouter": 2048, "openai": 4096, "gemini-api": 16384, "deepseek": 0, "ollama": 0} {
		assert.Equal(t, want, configure(t, name, schema.ProviderConfig{}).MinShared(""), name)
	}
	assert.Equal(t, 16384, configure(t, "anthropic", schema.ProviderConfig{}).MinShared("claude-haiku-4-5"))
	assert.Zero(t, configure(t, "openai", schema.ProviderConfig{}).MinShared("gpt-oss-120b"))
}

func TestCachedTokensArePriced(t *testing.T) {
	isolate(t)
	for _, c := range []struct {
		name, usage string
		want        float64
	}{
		{"gpt-6.2-sol", `"prompt_tokens_details":{"cache_write_tokens":1000000}`, 2.50},
		{"gpt-6.2-sol", `"prompt_tokens_details":{"cached_tokens":500000}`, 1.05},
		{"deepseek-v4-pro", `"prompt_cache_hit_tokens":1000000`, 0.044},
		{"kimi-k3", `"cached_tokens":1000000`, 3},
	} {
		url, _ := canned(t, "application/json", `{"choices":[{"message":{"content":"x"}}],"usage":{"prompt_tokens":1000000,`+c.usage+`}}`)
		reply, err := at(t, "openai", url, schema.ProviderConfig{}).Complete(t.Context(), Request{})
		require.NoError(t, err)
		assert.InDelta(t, c.want, reply.CostAt(listPrices[c.name]), 1e-9, c.usage)
	}
}
