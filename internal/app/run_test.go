//go:build unix

package app_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/app"
	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/store"
	"example.com/prr/internal/testkit/gittest"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

// fakeToken has the form of a secret.
const fakeToken = "ghp_" + "Zq8xK2mP9vL4nR7tW1yB5cD3fG6hJ0sA2eUi"

// fixture is a folder with a plan and a context page, whose user has one scripted provider.
type fixture struct {
	*app.Project
	t          *testing.T
	work, home *gittest.Repo
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, work: gittest.Folder(t), home: gittest.Folder(t)}
	require.NoError(t, os.Mkdir(f.home.Path("bin"), 0o700))
	for _, name := range []string{"git", "sh", "cat"} {
		program, err := exec.LookPath(name)
		require.NoError(t, err)
		f.home.Link("bin/"+name, program)
	}
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); !strings.HasPrefix(name, "GIT_") && name != "TMPDIR" {
			t.Setenv(name, "")
		}
	}
	t.Setenv("PATH", f.home.Path("bin"))
	t.Setenv("HOME", f.home.Dir)
	f.home.Write(".config/prr/config.yaml", fmt.Sprintf("providers: {alpha: {type: command, command: [sh, %q, %q]}}", disk.Real("testdata/model.sh"), f.home.Dir))
	f.work.Write("PLAN.md", "Keep sessions in one node.\ntoken = "+fakeToken+"\n")
	f.work.Write(".prr/architecture.md", "We run in one region.\n")
	var err error
	f.Project, err = app.Open(t.Context(), f.work.Dir)
	require.NoError(t, err)
	return f
}

// request asks for a run that makes three calls, asks a question and makes one more.
func (f *fixture) request(answers ...string) app.Request {
	recipe, err := f.Load(disk.Real("testdata/pausing.yaml"))
	require.NoError(f.t, err)
	config, err := f.Config()
	require.NoError(f.t, err)
	return app.Request{Recipe: recipe, Config: config, Target: app.Target{Words: []string{"PLAN.md"}}, Settings: answering(answers...)}
}

func answering(answers ...string) app.Settings {
	return app.Settings{Answers: map[string][]string{"go": answers}}
}

func (f *fixture) start(request app.Request) *app.Review {
	review, err := f.Start(f.t.Context(), request, app.UI{})
	require.NoError(f.t, err)
	return review
}

// newCalls returns the calls that were made since it was last called.
func (f *fixture) newCalls() []string {
	log, _ := os.ReadFile(f.home.Path("calls")) // missing before the first
	f.home.Write("calls", "")
	return strings.Fields(string(log))
}

func TestAPausedRunResumesFromWhatItStored(t *testing.T) {
	f := newFixture(t)
	paused := f.start(f.request())
	require.Equal(t, schema.Paused, paused.Result.Outcome)
	assert.ElementsMatch(t, []string{"opening/ann", "opening/bob", "ruling/ann"}, f.newCalls())
	stored, err := paused.Stored.Start()
	require.NoError(t, err)
	assert.NotContains(t, string(stored), fakeToken)

	f.work.Write("PLAN.md", "Another plan.\n")
	f.work.Write(".prr/architecture.md", "Another page.\n")
	_, err = f.Resume(t.Context(), "last", answering("maybe"), app.UI{})
	require.ErrorContains(t, err, "maybe")
	for _, calls := range [][]string{{"last/bob"}, {}} {
		resumed, err := f.Resume(t.Context(), "last", answering("go"), app.UI{})
		require.NoError(t, err)
		assert.Equal(t, calls, f.newCalls())
		assert.Equal(t, schema.Passed, resumed.Result.Outcome)
		assert.Equal(t, paused.Result.ID, resumed.Result.ID)
		assert.Equal(t, paused.Result.Findings, resumed.Result.Findings)
	}
	assert.Regexp(t, `(?s)one region.*one node.*\[secret:github-pat`, f.home.Read("prompt-last"))
}

func TestAnAnswerThatWouldGoUnusedIsRefused(t *testing.T) {
	f := newFixture(t)
	f.work.Write("two.yaml", "{version: 1, name: two, steps: [{id: go, ask: {question: First}}, {id: then, ask: {question: Second}}]}")
	request := f.request("one")
	var err error
	request.Recipe, err = f.Load(f.work.Path("two.yaml"))
	require.NoError(t, err)
	require.Equal(t, schema.Paused, f.start(request).Result.Outcome)
	_, err = f.Resume(t.Context(), "last", app.Settings{Answers: map[string][]string{"go": {"other"}, "then": {"two"}}}, app.UI{})
	assert.ErrorContains(t, err, `already answered with "one"`)
}

func TestARunThatIsDeclinedLeavesNothing(t *testing.T) {
	f := newFixture(t)
	var shown *runner.Preview
	_, err := f.Start(t.Context(), f.request(), app.UI{Confirm: func(p *runner.Preview) (bool, error) { shown = p; return false, nil }})
	require.ErrorIs(t, err, app.ErrDeclined)
	assert.Empty(t, f.newCalls())
	_, err = f.Find("last")
	require.ErrorIs(t, err, store.ErrNotFound)

	exchanges, err := f.start(f.request()).Exchanges()
	require.NoError(t, err)
	assert.Equal(t, exchanges[0].Prompt, shown.Prompts[0].Text, "what was shown is what is sent")
}

func TestARunThatIsNotSavedStillShowsItsCalls(t *testing.T) {
	f := newFixture(t)
	request := f.request()
	request.NoSave = true
	review := f.start(request)
	assert.True(t, review.Result.Unsaved)
	assert.Contains(t, review.Result.Warnings, "this run was not saved, so it cannot be resumed")
	exchanges, err := review.Exchanges()
	require.NoError(t, err)
	require.Len(t, exchanges, 3)
	assert.Equal(t, f.home.Read("prompt-ruling"), exchanges[2].Prompt)
	_, err = f.Find("last")
	assert.ErrorIs(t, err, store.ErrNotFound)
}

func TestAnEditBehindALinkIsNotAnsweredFromTheCache(t *testing.T) {
	f, linked := newFixture(t), t.TempDir()
	f.work.Link("src", linked)
	for _, step := range []struct {
		edit  bool
		calls int
	}{{false, 3}, {false, 0}, {true, 3}} {
		if step.edit {
			f.work.Write("src/a.py", "print(1)\n")
		}
		f.start(f.request())
		assert.Len(t, f.newCalls(), step.calls)
	}
}

func TestAFollowUpIsAddedToTheStoredRun(t *testing.T) {
	f := newFixture(t)
	review := f.start(f.request("go"))
	f.newCalls()
	_, err := f.Refine(t.Context(), review, "Why?", []string{"bobb"}, app.Settings{}, app.UI{})
	require.ErrorContains(t, err, `"bob"`)
	_, err = f.Refine(t.Context(), review, "Is "+fakeToken+" safe?", []string{"bob"}, app.Settings{}, app.UI{})
	require.NoError(t, err)
	assert.Equal(t, []string{"follow_up/bob"}, f.newCalls())
	assert.Regexp(t, `(?s)one region.*No failover.*Is \[secret:`, f.home.Read("prompt-follow_up"))

	stored, err := f.Find("last")
	require.NoError(t, err)
	require.Len(t, stored.Result.FollowUps, 1)
	assert.NotContains(t, stored.Result.FollowUps[0].Question, fakeToken)
	assert.Contains(t, stored.Result.FollowUps[0].Answers[0].Text, "Scripted answer.")
}

func TestResumingKeepsTheFollowUps(t *testing.T) {
	for _, killed := range []bool{false, true} {
		f := newFixture(t)
		paused := f.start(f.request())
		_, err := f.Refine(t.Context(), paused, "Why?", []string{"bob"}, app.Settings{}, app.UI{})
		require.NoError(t, err)
		if killed {
			again, err := f.Resume(t.Context(), "last", app.Settings{}, app.UI{})
			require.NoError(t, err)
			require.NoError(t, again.Stored.Lock())
			require.NoError(t, again.Stored.Reopen())
			require.NoError(t, again.Stored.Close())
		}
		_, err = f.Resume(t.Context(), paused.Result.ID, answering("go"), app.UI{})
		require.NoError(t, err)
		stored, err := f.Find("last")
		require.NoError(t, err)
		require.True(t, stored.Result.Outcome.Finished())
		require.Len(t, stored.Result.FollowUps, 1)
		assert.Equal(t, "Why?", stored.Result.FollowUps[0].Question)
	}
}

// testdata/released holds a finished run and a later, paused one, as the first release stored them
// for this fixture, with ROOT for its folder. They stand for the runs on users' disks: never make them again.
func TestRunsOfTheFirstReleaseOpenAndResume(t *testing.T) {
	f := newFixture(t)
	state, err := disk.StateDir()
	require.NoError(t, err)
	files, err := filepath.Glob("testdata/released/runs/*/*")
	require.NoError(t, err)
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		name := filepath.Join(state, "repos", store.FolderName(f.Root), strings.TrimPrefix(file, "testdata/released/"))
		f.home.Write(name, strings.ReplaceAll(string(data), "ROOT", f.Root))
	}

	finished, err := f.Resume(t.Context(), "2", app.Settings{}, app.UI{})
	require.NoError(t, err)
	assert.Equal(t, schema.Passed, finished.Result.Outcome)
	exchanges, err := finished.Exchanges()
	require.NoError(t, err)
	assert.Len(t, exchanges, 4)

	resumed, err := f.Resume(t.Context(), "1", answering("go"), app.UI{})
	require.NoError(t, err)
	assert.Equal(t, schema.Passed, resumed.Result.Outcome)
	assert.Equal(t, []string{"last/bob"}, f.newCalls())
	require.Len(t, resumed.Result.Findings, 2)
	assert.Equal(t, finished.Result.Findings[0].Title, resumed.Result.Findings[0].Title)
}

func TestPicksFromBeforeAResumeAreRefused(t *testing.T) {
	f := newFixture(t)
	paused := f.start(f.request())
	resumed, err := f.Resume(t.Context(), "last", answering("go"), app.UI{})
	require.NoError(t, err)
	assert.ErrorContains(t, paused.Keep(nil), "pick again")
	assert.NoError(t, resumed.Keep(nil))
}
