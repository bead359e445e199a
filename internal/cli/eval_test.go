package cli

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/eval"
	"example.com/prr/internal/testkit/mockmodel"
)

const (
	soloRecipe = "version: 1\nname: solo\nroles: {reader: {}}\nsteps: [{id: opening, dispatch: {to: reader, reply: findings, prompt: %s}}]\n"
	noFindings = `{"findings": []}`
)

var readStore = mockmodel.Reply{Calls: []mockmodel.Call{{Name: "read_file", Args: `{"path":"store.go"}`}}}

// newEvalSession has a recipe, and a suite whose one case is the repository's only commit.
func newEvalSession(t *testing.T) session {
	s := newSession(t)
	writeFile(t, "store.go", "package store\n")
	writeFile(t, "tools/review.sh", "echo '"+noFindings+"'\n")
	s.commitAll(t)
	writeFile(t, "solo.yaml", fmt.Sprintf(soloRecipe, "Look."))
	writeFile(t, "suite.yaml", "version: 1\ncases: [{name: a, commit: main, clean: true}]\n")
	return s
}

func (s session) useProvider(t *testing.T, settings string) {
	writeFile(t, filepath.Join(s.work, ".config/prr/config.yaml"), "providers:\n  lab: "+settings+"\n")
}

// useServer makes a scripted server the only provider, at a dollar for each turn.
func (s session) useServer(t *testing.T, answer func(mockmodel.Request) mockmodel.Reply) *mockmodel.Server {
	mock := mockmodel.StartStrict(t, "openai", answer)
	t.Setenv("LAB_KEY", "a-made-up-key-0123456789")
	s.useProvider(t, fmt.Sprintf("{type: openai, base-url: %q, model: scripted, api-key-env: LAB_KEY, price: {input: 0, output: %f}}",
		mock.URL+"/v1", 1e6/mockmodel.OutputTokens))
	return mock
}

func (s session) eval(t *testing.T, wantCode int, flags ...string) (report eval.Report) {
	stdout, stderr, code, _ := s.prr(t, append([]string{"eval", "suite.yaml", "--recipe", "./solo.yaml", "--format", "json"}, flags...)...)
	require.Equal(t, wantCode, code, stderr)
	require.NoError(t, json.Unmarshal([]byte(stdout), &report))
	return report
}

func TestEvalCountsTheTurnsOfAnAttemptThatFailed(t *testing.T) {
	s := newEvalSession(t)
	var failed atomic.Bool
	mock := s.useServer(t, func(r mockmodel.Request) mockmodel.Reply {
		if r.Turn < 3 {
			return readStore
		} else if !failed.Swap(true) {
			return mockmodel.Reply{}
		}
		return mockmodel.Reply{Text: noFindings}
	})
	report := s.eval(t, 0)
	assert.InDelta(t, len(mock.Requests()), *report.Arms[0].Cost, 0.01)
}

func TestEvalsCostLimitSeesEachTurnOnce(t *testing.T) {
	s := newEvalSession(t)
	mock := s.useServer(t, func(r mockmodel.Request) mockmodel.Reply {
		if r.Turn < 3 {
			return readStore
		}
		return mockmodel.Reply{Text: noFindings}
	})
	s.eval(t, exitIncomplete, "--max-cost", "1.5")
	assert.Len(t, mock.Requests(), 2)
	assert.InDelta(t, 4, *s.eval(t, 0, "--max-cost", "1.5").Arms[0].Cost, 0.01, "stored turns are in the score, and not in the limit")
}

func TestEvalReportsWarningsOfItsRuns(t *testing.T) {
	s := newEvalSession(t)
	s.useServer(t, func(r mockmodel.Request) mockmodel.Reply {
		if r.MayCall {
			return mockmodel.Reply{Status: http.StatusBadRequest, Body: `{"error": {"message": "this model does not support tools"}}`}
		}
		return mockmodel.Reply{Text: noFindings}
	})
	for range 2 {
		warnings := s.eval(t, 0, "--repeat", "2").Warnings
		require.Len(t, warnings, 1)
		assert.Contains(t, warnings[0], "solo: lab refused a request with tools")
	}
}

func TestEvalNeedsTrustToRunAScriptOfTheCase(t *testing.T) {
	s := newEvalSession(t)
	for _, command := range []string{`[sh, -m, tools.review]`, `[sh, -c, ":", --require=./tools/review.sh]`, `[sh, -c, "sh tools/review.sh --fast"]`} {
		s.useProvider(t, "{type: command, command: "+command+"}")
		_, stderr, code, _ := s.prr(t, "eval", "suite.yaml", "--recipe", "./solo.yaml")
		assert.Equal(t, 2, code, command)
		assert.Contains(t, stderr, "pass --trust", command)
	}
	s.eval(t, 0, "--trust")
	s.useProvider(t, "{type: command, command: [sh, tools/review.sh, tools]}")
	s.eval(t, 0)
}

func TestEvalAsksAgainForWhatWasEdited(t *testing.T) {
	s := newEvalSession(t)
	writeFile(t, filepath.Join(s.work, "replies/opening"), `{"findings": [{"title": "Scripted", "severity": "low", "file": "store.go"}]}`)
	writeFile(t, filepath.Join(s.work, "replies/match"), `{"text": "Scripted.", "fields": {"matches": ["R1=B1"]}}`)
	const suite = "version: 1\ncases: [{name: a, commit: main, files: [store.go], bugs: [{what: %s}]}]\n"
	writeFile(t, "suite.yaml", fmt.Sprintf(suite, "It leaks."))
	assert.Equal(t, 2, s.eval(t, 0).Sent)
	assert.Equal(t, 0, s.eval(t, 0).Sent)
	writeFile(t, "solo.yaml", fmt.Sprintf(soloRecipe, "Look hard."))
	assert.Equal(t, 1, s.eval(t, 0).Sent, "the review")
	writeFile(t, "suite.yaml", fmt.Sprintf(suite, "It hangs."))
	assert.Equal(t, 1, s.eval(t, 0).Sent, "the match")
}
