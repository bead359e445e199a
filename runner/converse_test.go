package runner_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/testkit/gittest"
	"example.com/prr/internal/testkit/mockmodel"
	"example.com/prr/providers"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

const (
	oneReader  = "roles: {ann: {}}\nlimits: {calls: 2}\nsteps: [{id: look, dispatch: {to: ann, reply: findings}}]"
	oneWriter  = "roles: {ann: {}}\nsteps: [{id: fix, execute: {by: ann}}]"
	outsideBug = `{"findings": [{"title": "Share divides by the new zero", "severity": "high", "file": "share.go", "quote": "total / Seats()"}]}`
)

var readShare = []mockmodel.Call{{Name: "read_file", Args: `{"path":"share.go"}`}}

// overHTTP is a run whose only provider is a strict server, in a repository whose last commit breaks share.go.
func overHTTP(t *testing.T, maker mockmodel.Maker, api string, answer func(mockmodel.Request) mockmodel.Reply) (run, *mockmodel.Server, *gittest.Repo) {
	repo := gittest.New(t)
	repo.Write("seats.go", "func Seats() int { return 4 }\n")
	repo.Write("share.go", "func Share(total int) int {\n\treturn total / Seats()\n}\n")
	repo.Write("long.txt", strings.Repeat("a line of some length\n", 5000))
	base := repo.Commit("First")
	repo.Write("seats.go", "func Seats() int { return 0 }\n")
	head := repo.Commit("No seats")
	changed := run{Recipe: oneReader, Options: runner.Options{Subject: schema.Subject{Text: repo.Git("diff", base, head) + "\n"}}}.Prepare(t).Options()
	changed.Subject.Base, changed.Subject.Head = base, head

	mock := mockmodel.StartStrict(t, maker, answer)
	t.Setenv("LAB_KEY", "a-made-up-key-0123456789")
	t.Setenv("PATH", gitOnlyPath(t))
	specs, err := providers.Catalog([]schema.ProviderConfig{{
		Name: schema.Name{Value: "lab"}, Type: schema.Name{Value: string(maker)}, API: api, BaseURL: mock.URL + "/v1", Model: "scripted", APIKeyEnv: "LAB_KEY",
		Price: &schema.Price{Output: 1e6 / mockmodel.OutputTokens}, // a dollar for each turn
	}})
	require.NoError(t, err)
	specs = slices.DeleteFunc(specs, func(spec providers.Spec) bool { return spec.Name != "lab" })
	return run{Recipe: oneReader, Options: runner.Options{Dir: repo.Dir, Subject: changed.Subject, Providers: specs}}, mock, repo
}

// gitOnlyPath returns a folder in which no real provider can be found.
func gitOnlyPath(t *testing.T) string {
	program, err := exec.LookPath("git")
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.Symlink(program, filepath.Join(dir, "git")))
	return dir
}

func turnsAsked(t *testing.T, mock *mockmodel.Server) (turns []int) {
	for _, request := range mock.Requests() {
		assert.Empty(t, request.Rejected)
		turns = append(turns, request.Turn)
	}
	return turns
}

func readsOften(n int) func(mockmodel.Request) mockmodel.Reply {
	return mockmodel.Script(outsideBug, slices.Repeat([][]mockmodel.Call{readShare}, n)...)
}

// followsTheCaller is a scripted reviewer that takes each step from the last result.
func followsTheCaller(req mockmodel.Request) mockmodel.Reply {
	switch {
	case req.Turn == 0:
		return mockmodel.Reply{Calls: []mockmodel.Call{{Name: "search", Args: `{"pattern":"/ Seats\\("}`}, {Name: "read_file", Args: `{"path":"gone"}`}}}
	case req.Turn == 1 && strings.Contains(req.Results[0], "share.go:2:"):
		return mockmodel.Reply{Calls: readShare}
	case strings.Contains(req.Results[len(req.Results)-1], "2\t\treturn total / Seats()"):
		return mockmodel.Reply{Text: outsideBug}
	}
	return mockmodel.Reply{Text: `{"findings": []}`}
}

func TestAReviewerOfEachFormatFindsABugOutsideTheDiff(t *testing.T) {
	for _, maker := range append(mockmodel.Makers(), "responses") {
		t.Run(string(maker), func(t *testing.T) {
			api := ""
			if maker == "responses" {
				maker, api = mockmodel.OpenAI, "responses"
			}
			r, mock, repo := overHTTP(t, maker, api, followsTheCaller)
			repo.Write("share.go", "other work\n")
			result := r.Finished(t)
			require.Len(t, result.Findings, 1)
			assert.Equal(t, "share.go:2", fmt.Sprint(result.Findings[0].File, ":", result.Findings[0].Line))
			assert.Equal(t, []int{0, 1, 2}, turnsAsked(t, mock))
			assert.NotContains(t, mock.Requests()[0].Text, "total / Seats()")
			assert.Equal(t, []string{`searched for / Seats\(`, "read share.go:1-3"}, *result.Calls[0].Reads)
			assert.Equal(t, 1, result.Usage.Calls)
			assert.InDelta(t, 3, *result.Usage.Cost, 1e-6)
		})
	}
}

func TestALimitEndsInADemandForTheAnswer(t *testing.T) {
	readLong := slices.Repeat([]mockmodel.Call{{Name: "read_file", Args: `{"path":"long.txt"}`}}, 5)
	for name, c := range map[string]struct {
		calls            []mockmodel.Call
		maxPrompt, turns int
	}{"turns": {readShare, 0, 20}, "bytes": {readLong, 0, 2}, "window": {readLong, 40_000, 1}} {
		t.Run(name, func(t *testing.T) {
			r, mock, _ := overHTTP(t, mockmodel.Anthropic, "", mockmodel.Script(outsideBug, slices.Repeat([][]mockmodel.Call{c.calls}, 50)...))
			r.Options.Providers[0].MaxPrompt = c.maxPrompt
			assert.Len(t, r.Finished(t).Findings, 1)
			require.Len(t, turnsAsked(t, mock), c.turns+1)
			last := mock.Requests()[c.turns]
			assert.False(t, last.MayCall)
			assert.Less(t, len(strings.Join(last.Results, "")), cmp.Or(c.maxPrompt, 260<<10))
		})
	}
}

func TestAnOverfullContextEndsInADemandForTheAnswer(t *testing.T) {
	r, mock, _ := overHTTP(t, mockmodel.Anthropic, "", func(req mockmodel.Request) mockmodel.Reply {
		if len(req.Body) > 30_000 {
			return mockmodel.Reply{Status: http.StatusRequestEntityTooLarge}
		}
		return mockmodel.Script(outsideBug, readShare, []mockmodel.Call{{Name: "read_file", Args: `{"path":"long.txt"}`}})(req)
	})
	assert.Len(t, r.Finished(t).Findings, 1)
	assert.Equal(t, []int{0, 1, 2, 2}, turnsAsked(t, mock))
}

func TestAStoppedConversationRepeatsAtMostOneTurn(t *testing.T) {
	for _, how := range []string{"interrupt", "failure", "cost"} {
		t.Run(how, func(t *testing.T) {
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			var struck atomic.Bool
			r, mock, _ := overHTTP(t, mockmodel.Anthropic, "", func(req mockmodel.Request) mockmodel.Reply {
				switch {
				case how == "cost" || req.Turn != 8 || struck.Swap(true):
					return readsOften(10)(req)
				case how == "failure":
					return mockmodel.Reply{Status: http.StatusTooManyRequests, RetryAfter: "3600"}
				}
				interrupt()
				return mockmodel.Reply{Hang: true}
			})
			want := []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 8, 9, 10}
			if how == "cost" {
				r.Options.MaxCost, want = 7.5, slices.Compact(want)
			}
			r.Session.Journal = &journal{}
			first := r.Prepare(t).Run(ctx, r.Session)
			require.False(t, first.Outcome.Finished())
			assert.InDelta(t, 8, *first.Usage.Cost, 0.01)

			r.Options.MaxCost = 10.5 // which a turn that was counted twice would pass
			result := r.Finished(t)
			assert.Len(t, result.Findings, 1)
			assert.Equal(t, want, turnsAsked(t, mock))
			assert.InDelta(t, 11, *result.Usage.Cost, 0.01)
			assert.Len(t, *result.Calls[len(result.Calls)-1].Reads, 10)
		})
	}
}

// meter is a journal that counts how often a text is stored.
type meter struct {
	journal
	text  string
	count int
}

func (m *meter) Put(key string, value json.RawMessage) error {
	m.count += strings.Count(string(value), m.text)
	return m.journal.Put(key, value)
}

func TestTheJournalHoldsEachResultOnce(t *testing.T) {
	r, _, _ := overHTTP(t, mockmodel.DeepSeek, "", readsOften(10))
	m := &meter{text: `1\tfunc Share`}
	r.Session.Journal = m
	r.Finished(t)
	assert.Equal(t, 10, m.count)
}

func TestARepairKeepsWhatWasRead(t *testing.T) {
	r, mock, _ := overHTTP(t, mockmodel.Anthropic, "", func(req mockmodel.Request) mockmodel.Reply {
		if strings.Contains(req.Text, "could not be used") {
			return mockmodel.Reply{Text: outsideBug}
		}
		return mockmodel.Script("It divides by zero.", readShare, readShare)(req)
	})
	assert.Len(t, r.Finished(t).Findings, 1)
	assert.Equal(t, []int{0, 1, 2, 2}, turnsAsked(t, mock))
	assert.False(t, mock.Requests()[3].MayCall)
}

func refusesTools(req mockmodel.Request) mockmodel.Reply {
	if len(req.Tools) > 0 {
		return mockmodel.Reply{Status: http.StatusBadRequest, Body: `{"error": "scripted does not support tools"}`}
	}
	return mockmodel.Reply{Text: outsideBug}
}

func TestAServerThatRejectsToolsStillReviewsButCannotEdit(t *testing.T) {
	r, _, _ := overHTTP(t, mockmodel.Ollama, "", refusesTools)
	r.Session.Cache = &replyCache{}
	for range 2 {
		result := r.Finished(t)
		assert.Len(t, result.Findings, 1)
		assert.Contains(t, strings.Join(result.Warnings, "\n"), "lab refused a request with tools")
	}
	r.Recipe, r.Session.WorktreeDir = oneWriter, t.TempDir()
	assert.Contains(t, r.Result(t).Reason, "give the role to one that takes them")
}

type replyCache struct{ journal }

func (c *replyCache) Put(key string, value json.RawMessage) { _ = c.journal.Put(key, value) }

func TestACachedAnswerLastsAsLongAsWhatCouldBeRead(t *testing.T) {
	r, _, repo := overHTTP(t, mockmodel.GLM, "", readsOften(1))
	r.Session.Cache = &replyCache{}
	cachedAt := func(head string) bool {
		r.Options.Subject.Head = head
		result := r.Finished(t)
		assert.Equal(t, []string{"read share.go:1-3"}, *result.Calls[0].Reads)
		return result.Usage.Cached == 1
	}
	commit := r.Options.Subject.Head
	cached := func() []bool { return []bool{cachedAt(commit), cachedAt("index"), cachedAt("")} }
	assert.Equal(t, []bool{false, false, false}, cached())
	assert.Equal(t, []bool{true, true, true}, cached())
	repo.Write("long.txt", "short\n")
	assert.Equal(t, []bool{true, true, false}, cached())
	repo.Git("add", "long.txt")
	assert.Equal(t, []bool{true, false}, cached()[:2])
}

func TestWhatAReviewerOfATextCanRead(t *testing.T) {
	r, mock, repo := overHTTP(t, mockmodel.Kimi, "", readsOften(1))
	repo.Write("share.go", "other work\n")
	r.Options.Subject = schema.Subject{}
	r.Finished(t)
	assert.Contains(t, mock.Requests()[1].Results[0], "total / Seats()")

	r.Options.Dir = t.TempDir()
	assert.Equal(t, schema.AccessNone, r.Finished(t).Seats[0].Access)
	assert.Empty(t, mock.Requests()[2].Tools)
}

func TestAResumedEditIsNotMadeTwice(t *testing.T) {
	var struck atomic.Bool
	addLine := []mockmodel.Call{{Name: "edit_file", Args: `{"path":"seats.go","old_text":"func","new_text":"// Added.\nfunc"}`}}
	r, mock, repo := overHTTP(t, mockmodel.Anthropic, "", func(req mockmodel.Request) mockmodel.Reply {
		if req.Turn > 0 && (req.Turn == 1 && !struck.Swap(true) || req.Turn == 2 && struck.Swap(false)) {
			return mockmodel.Reply{Status: http.StatusUnauthorized}
		}
		return mockmodel.Script("Done.", addLine, readShare)(req)
	})
	r.Recipe, r.Session = oneWriter, runner.Session{ID: "one", Journal: &journal{}, WorktreeDir: t.TempDir()}
	for range 2 {
		require.False(t, r.Result(t).Outcome.Finished())
	}
	r.Finished(t)
	assert.Equal(t, []int{0, 1, 1, 2, 2}, turnsAsked(t, mock))
	assert.Equal(t, "// Added.\nfunc Seats() int { return 0 }", repo.Git("show", "prr/one:seats.go"))
}

func TestALateRefusalKeepsWhatWasRead(t *testing.T) {
	r, mock, _ := overHTTP(t, mockmodel.Anthropic, "", func(req mockmodel.Request) mockmodel.Reply {
		if strings.Contains(req.Body, "a line of some length") {
			return mockmodel.Reply{Status: http.StatusBadRequest, Body: `{"error": "scripted dislike"}`}
		}
		return mockmodel.Script(outsideBug, readShare, []mockmodel.Call{{Name: "read_file", Args: `{"path":"long.txt"}`}})(req)
	})
	result := r.Finished(t)
	assert.Equal(t, []string{"read share.go:1-3"}, *result.Calls[0].Reads)
	requests := mock.Requests()
	assert.Contains(t, requests[len(requests)-1].Body, "total / Seats()")
	assert.Regexp(t, `\Alab refused .*scripted dislike[^\n]*\z`, strings.Join(result.Warnings, "\n"))

	r.Recipe, r.Session.WorktreeDir = oneWriter, t.TempDir()
	assert.NotContains(t, r.Result(t).Reason, "one that takes them")
}

func TestAReviewerIsToldThatASuppliedDiffMayNotBeInTheFiles(t *testing.T) {
	r, mock, _ := overHTTP(t, mockmodel.Kimi, "", readsOften(0))
	r.Finished(t)
	r.Options.Subject.Base, r.Options.Subject.Head = "", ""
	r.Finished(t)
	assert.NotContains(t, mock.Requests()[0].Body, "may not be applied")
	assert.Contains(t, mock.Requests()[1].Body, "may not be applied")
}

func TestThePreviewSaysThatAWriterReads(t *testing.T) {
	r, _, _ := overHTTP(t, mockmodel.Kimi, "", readsOften(0))
	r.Recipe, r.Options.Dir, r.Options.Subject = oneWriter, t.TempDir(), schema.Subject{}
	preview, err := r.Prepare(t).Preview(t.Context())
	require.NoError(t, err)
	assert.Contains(t, preview.Reading, "lab can ask for any file in the folder that it edits")
}

func TestNoRunWritesInPlaceWhereAnotherDoes(t *testing.T) {
	session := runner.Session{InPlace: true, Claim: func() bool { return false }}
	assert.Contains(t, run{Recipe: oneWriter, Session: session}.Result(t).Reason, "another run is changing files")
}
