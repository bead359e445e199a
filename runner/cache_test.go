package runner_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/testkit/gittest"
	"example.com/prr/providers"
	"example.com/prr/runner"
)

func TestAReplyIsNotKeptIfFilesChangedWhileTheModelRead(t *testing.T) {
	repo := gittest.New(t)
	repo.Write("PLAN.md", "One node.\n")
	repo.Commit("First")
	meanwhile := filepath.Join(repo.Dir, "meanwhile.txt")
	synctest.Test(t, func(t *testing.T) {
		m := &model{Answer: func(context.Context, providers.Request) (string, error) {
			err := os.WriteFile(meanwhile, []byte("Written during the review.\n"), 0o600)
			time.Sleep(time.Second) // on the test's own clock
			return "", err
		}}
		review := run{
			Recipe: cast + "  - {id: opening, dispatch: {to: ann}}", Model: m,
			Options: runner.Options{Dir: repo.Dir}, Session: runner.Session{Cache: &cache{}},
		}
		review.Finished(t)
		require.NoError(t, os.Remove(meanwhile))
		m.Answer = nil
		assert.Zero(t, review.Finished(t).Usage.Cached)
		assert.Equal(t, 1, review.Finished(t).Usage.Cached, "with no change, the reply is kept")
		assert.Len(t, m.Requests(""), 2)
	})
}

func TestASandboxLeavesNothingInTheCache(t *testing.T) {
	review := run{Recipe: oneRole + oneReview, Options: runner.Options{Sandbox: true}, Session: runner.Session{Cache: &cache{}}}
	review.Finished(t)
	review.Options.Sandbox = false
	assert.Zero(t, review.Finished(t).Usage.Cached)
}
