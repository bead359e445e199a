package runner_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/testkit/mockmodel"
	"example.com/prr/runner"
)

var insertLine = []mockmodel.Call{{Name: "edit_file", Args: `{"path":"seats.go","old_text":"func","new_text":"// Added.\nfunc"}`}}

// fullDisk is a journal that refuses some keys.
type fullDisk struct {
	journal
	refuses func(key string) bool
}

func (d *fullDisk) Put(key string, value json.RawMessage) error {
	if d.refuses != nil && d.refuses(key) {
		return errors.New("no space left")
	}
	return d.journal.Put(key, value)
}

func TestAnEditWhoseResultWasLostIsNotMadeAgain(t *testing.T) {
	r, _, repo := overHTTP(t, mockmodel.Anthropic, "", mockmodel.Script("Done.", insertLine))
	disk := &fullDisk{refuses: func(key string) bool { return strings.HasPrefix(key, "turn/") && strings.HasSuffix(key, "/1/1") }}
	r.Recipe, r.Session = oneWriter, runner.Session{ID: "one", Journal: disk, WorktreeDir: t.TempDir()}
	require.False(t, r.Result(t).Outcome.Finished())
	disk.refuses = nil
	r.Finished(t)
	assert.Equal(t, "// Added.\nfunc Seats() int { return 0 }", repo.Git("show", "prr/one:seats.go"))
}

func TestAnAnswerOutlivesAFullDisk(t *testing.T) {
	r, _, _ := overHTTP(t, mockmodel.Anthropic, "", readsOften(0))
	r.Session.Journal = &fullDisk{refuses: func(key string) bool { return strings.HasPrefix(key, runner.ExchangePrefix) }}
	result := r.Result(t)
	assert.False(t, result.Outcome.Finished())
	assert.Len(t, result.Findings, 1)
}

func TestTheUsersEditsAfterAFailedCommitStayOut(t *testing.T) {
	r, _, repo := overHTTP(t, mockmodel.Anthropic, "", mockmodel.Script("Done.", insertLine))
	r.Recipe, r.Session = oneWriter, runner.Session{ID: "one", Journal: &journal{}, WorktreeDir: t.TempDir()}
	repo.Write(".git/index.lock", "")
	require.False(t, r.Result(t).Outcome.Finished())
	require.NoError(t, os.Remove(repo.Path(".git/index.lock")))
	repo.Write("notes.txt", "mine\n")
	r.Finished(t)
	assert.Equal(t, "?? notes.txt", repo.Git("status", "--porcelain"))
}

func TestAnUnsavedRunLeavesTheCallersFolder(t *testing.T) {
	r, _, _ := overHTTP(t, mockmodel.Anthropic, "", mockmodel.Script("Done.", insertLine))
	r.Recipe, r.Session.WorktreeDir = oneWriter, t.TempDir()
	theirs := filepath.Join(r.Session.WorktreeDir, "theirs")
	require.NoError(t, os.WriteFile(theirs, nil, 0o600))
	r.Finished(t)
	left, _ := filepath.Glob(filepath.Join(r.Session.WorktreeDir, "*"))
	assert.Equal(t, []string{theirs}, left)
}

func TestRejectedTurnsAreNotSentAgain(t *testing.T) {
	var struck atomic.Bool
	r, mock, _ := overHTTP(t, mockmodel.Anthropic, "", func(req mockmodel.Request) mockmodel.Reply {
		if req.Turn == 1 && !struck.Swap(true) {
			return mockmodel.Reply{Status: http.StatusBadRequest, Body: `{"error": "scripted dislike"}`}
		}
		return mockmodel.Script("Done.", readShare)(req)
	})
	r.Recipe, r.Session = oneWriter, runner.Session{ID: "one", Journal: &journal{}, WorktreeDir: t.TempDir()}
	require.False(t, r.Result(t).Outcome.Finished())
	r.Finished(t)
	assert.Equal(t, []int{0, 1, 0, 1}, turnsAsked(t, mock))
}

func TestARepairMayReadIfTheModelHadNoChanceTo(t *testing.T) {
	var struck atomic.Bool
	r, _, _ := overHTTP(t, mockmodel.Ollama, "", func(req mockmodel.Request) mockmodel.Reply {
		if !struck.Swap(true) {
			return mockmodel.Reply{Text: " "}
		}
		return readsOften(1)(req)
	})
	calls := r.Finished(t).Calls
	assert.NotNil(t, calls[len(calls)-1].Reads)
}

func TestARepairedAnswerWithoutToolsIsNotCached(t *testing.T) {
	r, _, _ := overHTTP(t, mockmodel.Ollama, "", func(req mockmodel.Request) mockmodel.Reply {
		if len(req.Tools) == 0 && !strings.Contains(req.Text, "could not be used") {
			return mockmodel.Reply{Text: "It divides by zero."}
		}
		return refusesTools(req)
	})
	r.Session.Cache = &replyCache{}
	for range 2 {
		assert.Contains(t, strings.Join(r.Finished(t).Warnings, "\n"), "lab refused a request with tools")
	}
}

// listed is a journal that lists its keys.
type listed struct {
	journal
	keys []string
}

func (l *listed) Keys() []string { return l.keys }

func (l *listed) Put(key string, value json.RawMessage) error {
	l.keys = append(l.keys, key)
	return l.journal.Put(key, value)
}

func TestCallsThatAreNotReplayedStillCost(t *testing.T) {
	r, _, _ := overHTTP(t, mockmodel.Anthropic, "", readsOften(0))
	stored := &listed{}
	r.Session.Journal = stored
	r.Finished(t)
	r.Options.Earlier = &runner.Earlier{}
	require.NoError(t, stored.Put(runner.ExchangePrefix+"later/1/ann/1/1#old", json.RawMessage(`{"usage": {"calls": 1, "cost": 6}}`)))
	assert.InDelta(t, 7, *r.Finished(t).Usage.Cost, 1e-6)
}
