//go:build conformance

package conformance

import (
	"context"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/testkit/mockmodel"
	"example.com/prr/providers"
)

func requireFailure(t *testing.T, want providers.Failure, err error) {
	t.Helper()
	var failure *providers.Error
	require.ErrorAs(t, err, &failure)
	require.Equal(t, want, failure.Failure, err.Error())
	assert.NotEmpty(t, failure.Fix)
}

func TestCLIFailuresAreTyped(t *testing.T) {
	t.Parallel()
	// codex makes the most: 10 for each of prr's tries at a 500, where it would make 30 if left alone.
	const mostRequests = 30
	for want, c := range map[providers.Failure]struct {
		reply mockmodel.Reply
		clis  []string
	}{
		providers.NotLoggedIn: {mockmodel.Reply{Status: http.StatusUnauthorized}, allCLIs},
		providers.RateLimit:   {mockmodel.Reply{Status: http.StatusTooManyRequests}, watchedCLIs},
		providers.Unavailable: {mockmodel.Reply{Status: http.StatusInternalServerError}, watchedCLIs},
		providers.Empty:       {mockmodel.Reply{}, watchedCLIs},
		// The others give no sign of it.
		providers.CutOff: {mockmodel.Reply{Text: "The start of", Truncated: true}, []string{"codex", "claude", "copilot"}},
	} {
		t.Run(string(want), func(t *testing.T) {
			eachCLI(t, c.clis, func(t *testing.T, cli string) {
				r := NewRig(t, mockmodel.Always(c.reply))
				reply, err := complete(t.Context(), r, r.Config(cli), providers.Request{})
				t.Log(len(r.Mock.Requests()), "requests:", err)
				requireFailure(t, want, err)
				assert.Equal(t, c.reply.Text, reply.Text)
				assert.LessOrEqual(t, len(r.Mock.Requests()), mostRequests)
			})
		})
	}
}

func TestOpencodeIsNotLeftToRetry(t *testing.T) {
	t.Parallel()
	r := NewRig(t, mockmodel.Always(mockmodel.Reply{Status: http.StatusTooManyRequests}))
	_, err := complete(t.Context(), r, r.Config("opencode"), providers.Request{})
	requireFailure(t, providers.RateLimit, err)
}

// The runner's timeout is its context's end, which here comes once the model has been asked.
func TestCLIHangEndsWithTheContext(t *testing.T) {
	eachCLI(t, watchedCLIs, func(t *testing.T, cli string) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var r *Rig
		running := make(chan []string, 1)
		r = NewRig(t, func(mockmodel.Request) mockmodel.Reply {
			select {
			case running <- r.Processes():
			default:
			}
			cancel()
			return mockmodel.Reply{Hang: true}
		})
		_, err := complete(ctx, r, r.Config(cli), providers.Request{})
		require.ErrorIs(t, err, context.Canceled)
		assert.NotEmpty(t, <-running, "the check for processes sees none even while they run")
		assert.Empty(t, r.Processes())
	})
}

func TestCLIRecoversFromAPassingRateLimit(t *testing.T) {
	eachCLI(t, []string{"codex", "claude"}, func(t *testing.T, cli string) {
		var r *Rig
		r = NewRig(t, func(mockmodel.Request) mockmodel.Reply {
			if len(r.Mock.Requests()) <= 2 {
				return mockmodel.Reply{Status: http.StatusTooManyRequests}
			}
			return scripted
		})
		reply, _ := ask(r, cli, providers.Request{})
		assert.Contains(t, reply.Log, "trying again")
	})
}
