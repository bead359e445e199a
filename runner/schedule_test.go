package runner_test

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/providers"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

// service is an API with scripted replies, which takes a number of requests at once and refuses the rest.
type service struct {
	atOnce int
	takes  time.Duration
	// fails, if set, gives the status with which an admitted request fails at its end, or zero.
	fails func() int

	mu                     sync.Mutex
	active, served, turned int
	lastEnded              time.Time
}

func (s *service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.active >= s.atOnce {
		s.turned++
		http.Error(w, `{"error":{"message":"too many at once"}}`, http.StatusTooManyRequests)
		return
	}
	s.active++
	s.mu.Unlock()
	time.Sleep(s.takes)
	s.mu.Lock()
	s.active, s.served, s.lastEnded = s.active-1, s.served+1, time.Now()
	if s.fails != nil {
		if status := s.fails(); status != 0 {
			http.Error(w, `{"error":{"message":"scripted failure"}}`, status)
			return
		}
	}
	fmt.Fprint(w, `{"choices":[{"message":{"content":"Scripted."},"finish_reason":"stop"}],"usage":{"prompt_tokens":1000000,"completion_tokens":1}}`)
}

// ideal is how long its work would have taken with no place ever idle.
func (s *service) ideal() time.Duration {
	return time.Duration(s.served) * s.takes / time.Duration(s.atOnce)
}

func oneInTen(seed uint64, status int) func() int {
	random := rand.New(rand.NewPCG(seed, 0))
	return func() int {
		if random.IntN(10) == 0 {
			return status
		}
		return 0
	}
}

// inMemory serves each provider by its name, with no socket, so that a fake clock can drive it.
type inMemory map[string]http.Handler

func (m inMemory) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	m[strings.Split(r.URL.Path, "/")[1]].ServeHTTP(w, r)
	return w.Result(), r.Context().Err()
}

func withFakeClock(t *testing.T, services inMemory, test func(*testing.T)) {
	usual := http.DefaultTransport
	http.DefaultTransport = services
	defer func() { http.DefaultTransport = usual }()
	synctest.Test(t, test)
}

// apis returns prr's own client for each name, at a dollar a call.
func apis(t testing.TB, url string, parallel int, names ...string) []providers.Spec {
	var configs []schema.ProviderConfig
	for _, name := range names {
		configs = append(configs, schema.ProviderConfig{
			Name: schema.Name{Value: name}, Type: schema.Name{Value: "openai"}, BaseURL: url + "/" + name, Model: "m",
			Tools: new(false), Parallel: parallel, Price: &schema.Price{Input: 1},
		})
	}
	specs, err := providers.Catalog(configs)
	require.NoError(t, err)
	return specs[:len(names)]
}

// crowd returns a recipe whose one step calls a role for each provider named.
func crowd(names ...string) string {
	recipe := "steps: [{id: ask, dispatch: {to: all}}]\nroles:\n"
	for i, name := range names {
		recipe += fmt.Sprintf("  r%d: {group: all, prefer: %s}\n", i, name)
	}
	return recipe
}

func times(n int, name string) []string { return slices.Repeat([]string{name}, n) }

const unused = "http://127.0.0.1:1"

// twoHundredCalls has twenty roles review ten parts.
func twoHundredCalls(t testing.TB, url string) run {
	subject := schema.Subject{Kind: schema.SubjectText, Text: strings.Repeat(strings.Repeat("word ", 140)+"\n", 10)}
	return run{Recipe: crowd(times(20, "a")...) + "limits: {part-chars: 1000}", Options: runner.Options{Providers: apis(t, url, 0, "a"), Subject: subject}}
}

func TestTwoHundredCallsKeepALimitedServiceBusy(t *testing.T) {
	for seed, c := range []struct {
		takes  time.Duration
		status int
		// mostRefused is higher where stray rate limits keep the real one from being learned.
		mostRefused int
	}{{200 * time.Millisecond, 500, 30}, {time.Minute, 500, 30}, {200 * time.Millisecond, 429, 200}, {time.Minute, 429, 200}} {
		s := &service{atOnce: 2, takes: c.takes, fails: oneInTen(uint64(seed), c.status)}
		withFakeClock(t, inMemory{"a": s}, func(t *testing.T) {
			began := time.Now()
			result := twoHundredCalls(t, unused).Finished(t)
			ratio := float64(time.Since(began)) / float64(s.ideal())
			t.Logf("%v, failing with %d: %.2f times the ideal, %d refused", c.takes, c.status, ratio, s.turned)
			assert.Empty(t, result.Losses)
			assert.Len(t, result.Calls, 200)
			assert.Greater(t, s.served, 210)
			assert.LessOrEqual(t, ratio, 1.3)
			assert.Less(t, s.turned, c.mostRefused)
		})
	}
}

// BenchmarkSchedule is the test above on a real clock and a loopback server.
func BenchmarkSchedule(b *testing.B) {
	for b.Loop() {
		s := &service{atOnce: 2, takes: 100 * time.Millisecond, fails: oneInTen(1, http.StatusInternalServerError)}
		server := httptest.NewServer(s)
		prepared := twoHundredCalls(b, server.URL).Prepare(b)
		began := time.Now()
		result := prepared.Run(b.Context(), runner.Session{})
		b.ReportMetric(float64(time.Since(began))/float64(s.ideal()), "x-ideal")
		server.Close()
		require.Empty(b, result.Losses)
	}
}

func TestAQueueUsesUpNeitherTheTimeoutNorOthersSlots(t *testing.T) {
	slow, quick := &service{atOnce: 1, takes: 9 * time.Minute}, &service{atOnce: 99, takes: time.Second}
	withFakeClock(t, inMemory{"slow": slow, "quick": quick}, func(t *testing.T) {
		began, waits := time.Now(), map[string]bool{}
		result := run{
			Recipe:  crowd(append(times(12, "slow"), times(14, "quick")...)...),
			Options: runner.Options{Providers: apis(t, unused, 0, "slow", "quick")},
			Session: runner.Session{Observe: func(e schema.Event) { waits[e.Text] = waits[e.Text] || e.Kind == schema.CallWaiting }},
		}.Finished(t)
		assert.Empty(t, result.Losses)
		assert.Equal(t, 12*9*time.Minute, time.Since(began))
		assert.Equal(t, 2*time.Second, quick.lastEnded.Sub(began), "seven at a time, beside the slow one")
		assert.True(t, waits["waits its turn: slow takes 1 call at once"])
	})
}

func TestParallelIsKeptAndACostLimitStopsThoseThatWait(t *testing.T) {
	s := &service{atOnce: 2, takes: time.Second}
	withFakeClock(t, inMemory{"a": s}, func(t *testing.T) {
		result := run{Recipe: crowd(times(20, "a")...), Options: runner.Options{Providers: apis(t, unused, 2, "a"), MaxCost: 3}}.Result(t)
		assert.Contains(t, result.Reason, "of its limit of $3")
		assert.Zero(t, s.turned)
		assert.LessOrEqual(t, s.served, 6)
	})
}

func TestARateLimitIsWaitedOutUpToTheTimeoutAndThenLeft(t *testing.T) {
	never, other := &service{}, &service{atOnce: 9}
	withFakeClock(t, inMemory{"a": never, "b": other}, func(t *testing.T) {
		began := time.Now()
		result := run{Recipe: crowd(times(30, "a")...), Options: runner.Options{Providers: apis(t, unused, 0, "a", "b"), Fallback: []string{"b"}}}.Finished(t)
		assert.Empty(t, result.Losses)
		assert.InDelta(t, 9.6, time.Since(began).Minutes(), 0.4)
		assert.Less(t, never.turned, 8*30)
		assert.Equal(t, 30, other.served)
	})
}

func TestARateLimitThatNeverEndsIsWaitedOutOnce(t *testing.T) {
	withFakeClock(t, inMemory{"a": &service{}}, func(t *testing.T) {
		began := time.Now()
		result := run{Recipe: crowd(times(24, "a")...), Options: runner.Options{Providers: apis(t, unused, 0, "a")}}.Result(t)
		assert.Len(t, result.Losses, 24)
		assert.InDelta(t, 10, time.Since(began).Minutes(), 1)
	})
}

func TestCallsLeaveTheQueueOfAProviderThatIsDown(t *testing.T) {
	hangs := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	withFakeClock(t, inMemory{"a": hangs, "b": &service{atOnce: 9}}, func(t *testing.T) {
		began := time.Now()
		result := run{Recipe: crowd(times(8, "a")...), Options: runner.Options{Providers: apis(t, unused, 1, "a", "b"), Fallback: []string{"b"}}}.Finished(t)
		assert.Empty(t, result.Losses)
		assert.Less(t, time.Since(began), 40*time.Minute, "a call may start while the first one's timeout is being noted")
	})
}

// waitsEachTurn is a provider that waits an hour before each turn, and calls a tool in the first two.
type waitsEachTurn struct{ forced bool }

func (p *waitsEachTurn) Complete(_ context.Context, r providers.Request) (providers.Reply, error) {
	resume := r.Waiting("scripted")
	time.Sleep(time.Hour)
	if p.forced = r.Final; r.Final || len(r.Turns) == 2 {
		return providers.Reply{Text: `{"findings": []}`}, resume()
	}
	return providers.Reply{ToolUse: &providers.ToolUse{Raw: []byte("{}"), Calls: []providers.ToolCall{{ID: "1", Name: "unknown", Arguments: "{}"}}}}, resume()
}

func TestWaitingDoesNotCutAReviewWithToolsShort(t *testing.T) {
	review, _, _ := overHTTP(t, "openai", "", readsOften(0))
	p := &waitsEachTurn{}
	review.Options.Providers[0].Provider = p
	synctest.Test(t, func(t *testing.T) { review.Finished(t) })
	assert.False(t, p.forced)
}
