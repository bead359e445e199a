//go:build unix

package app

import (
	"errors"
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/store"
	"example.com/prr/schema"
)

func TestCommandsNeedThePullRequestsOwnCode(t *testing.T) {
	r := newTrustRig(t)
	base := r.Commit("Base")
	r.Git("checkout", "-qb", "change")
	r.Write("plan.md", "Another plan.\n")
	pull := &Pull{Base: base, Head: r.Commit("Branch")}
	preview := func() error {
		request := r.request(stepMarking)
		request.Target = Target{Pull: pull}
		_, err := r.project().Preview(t.Context(), request)
		return err
	}
	r.Write("untracked.md", "A note.\n")
	require.NoError(t, preview())
	r.Write("plan.md", "A mended plan.\n")
	assert.ErrorContains(t, preview(), "plan.md")

	r.Git("checkout", "-qf", "--detach", "main")
	pull.Queued = true
	assert.ErrorContains(t, preview(), "git switch")
	pull.Queued = false
	r.Git("merge", "-q", "--no-ff", "--no-edit", "change")
	require.NoError(t, preview())
	r.Git("checkout", "-qb", "mine", "main")
	r.Commit("A fix that the pull request lacks")
	r.Git("merge", "-q", "--no-edit", "change")
	assert.ErrorContains(t, preview(), "git switch")

	r.Git("checkout", "-q", "main")
	e := execution{project: r.project(), recipe: r.request(stepMarking).Recipe, origin: origin{PullHead: pull.Head}, stored: &store.Run{}}
	e.stored.Workspace = &schema.Workspace{Dir: r.Dir, Branch: "mine"}
	require.NoError(t, e.holdToPull(t.Context()))
	assert.Error(t, e.session.NoCommands)

	r.Git("merge", "-q", "--squash", "change")
	pull.Stranger = true
	_, err := r.project().FetchPull(t.Context(), pull, git.Source{})
	assert.ErrorContains(t, err, "check out the base branch")
}

func TestABranchCannotSupplyThePreviousReview(t *testing.T) {
	r := newTrustRig(t)
	r.Commit("Base")
	r.Git("checkout", "-qb", "change")
	const result = `{"version": 1, "outcome": "passed"}`
	for _, name := range []string{"last", "last.json", "state/prr/index"} {
		r.Write(name, result)
	}
	r.Commit("Branch")
	r.Write("job.json", result)
	t.Setenv("CI", "true")
	for _, r.policy.Ref = range []string{"", "main"} {
		for name, allowed := range map[string]bool{"last": false, "last.json": false, "job.json": true} {
			_, err := r.project().Previous(t.Context(), name)
			assert.Equal(t, allowed, err == nil, name)
		}
	}
	p := r.project()
	t.Setenv("XDG_STATE_HOME", r.Path("state"))
	_, err := p.CurrentConfig(t.Context())
	assert.ErrorContains(t, err, "XDG_STATE_HOME")
}

func TestABranchCannotFetchByAnotherRoute(t *testing.T) {
	r := newTrustRig(t)
	r.Commit("Base")
	r.Git("checkout", "-qb", "change")
	r.Write("home/prr/recipes/mine.yaml", "version: 1\nname: mine\nextends: {git: 'https://example.invalid/a.git', commit: "+strings.Repeat("a", 40)+", path: a.yaml}\n")
	r.Commit("Branch")
	r.outside.Link("linked", r.Path("home/prr/recipes"))
	t.Setenv("XDG_CONFIG_HOME", r.Path("home"))
	for _, r.policy.Ref = range []string{"", "main"} {
		for _, name := range []string{"mine", r.outside.Path("linked/mine.yaml")} {
			p := r.project()
			p.fetch = func(string, string) (fs.FS, error) {
				t.Error("fetched for", name, r.policy.Ref)
				return nil, fs.ErrNotExist
			}
			_, err := p.Load(name)
			assert.Regexp(t, "user's trust|home/prr", err)
		}
	}
}

func TestAGateWarnsOfATextThatNobodyNamed(t *testing.T) {
	r := newTrustRig(t)
	request := r.request(stepReading)
	t.Setenv("CI", "true")
	request.FailOn, request.Target = "high", Target{Stdin: strings.NewReader("echo done\n")}
	_, notes, err := r.project().resolve(t.Context(), request)
	require.NoError(t, err)
	assert.Contains(t, strings.Join(notes, "\n"), "standard input")
}

func TestATrialsCommands(t *testing.T) {
	r := newTrustRig(t)
	for _, name := range []string{"review", "review.sh", "src/a.go"} {
		r.Write(name, "\n")
		r.outside.Write("case/"+name, "\n")
	}
	r.outside.Write("prr/config.yaml", `providers: {claude: {command: [sh, -c, 'exec ./review.sh "$@"', sh]}, own: {type: command, command: [fish, review]},
  data: {type: command, command: [sh, review.sh, --index, ./src]}, line: {type: command, command: [sh, -c, ./review.sh]}}`)
	r.Write(".prr/recipes/check.yaml", "{version: 1, name: check, roles: {reader: {fallback: [opus]}}, steps: ["+stepReading+"]}")
	p, request := r.project(), r.request("")
	request.Trial, request.Only = &Trial{Checkout: &git.Repo{Root: r.outside.Path("case")}}, nil
	assert.ErrorContains(t, p.checkTrialCommands(request, []schema.Seat{{Role: "reader", Provider: "codex"}}), "of claude")
	request.Only = []string{"codex"}
	assert.NoError(t, p.checkTrialCommands(request, []schema.Seat{{Role: "reader", Provider: "codex"}}))
	assert.ErrorContains(t, p.checkTrialCommands(request, []schema.Seat{{Provider: "own"}}), "own review")
	assert.ErrorContains(t, p.checkTrialCommands(request, []schema.Seat{{Provider: "data"}}), "own src")

	_, first, err := p.workplace(request)
	require.NoError(t, err)
	_, second, err := p.workplace(request)
	require.NoError(t, err)
	assert.True(t, first == second, "samples share the providers' queues")

	r.outside.Write("my app/review.sh", "\n")
	config, err := request.Config.withScriptsFrom(r.outside.Path("my app"))
	require.NoError(t, err)
	var words []string
	for _, provider := range config.Providers {
		words = append(words, provider.Command...)
	}
	assert.Contains(t, words, "'"+r.outside.Path("my app/review.sh")+"'")
}

func TestAPlanThatNamesAFileGetsThePackForANewOne(t *testing.T) {
	r := newTrustRig(t)
	r.Write(".prr/context/billing.md", "---\ntriggers: {paths: [billing/]}\n---\nRefunds need a receipt.\n")
	r.Write("main.go", "package main\n")
	request := r.request(stepReading)
	request.Target.Words = []string{"Add billing/refund.go and call it from main.go"}
	r.start(request)
	assert.Contains(t, r.ran(), "Refunds need a receipt.")
}

func TestAPackThatGoesToAnotherRoleIsANewPolicy(t *testing.T) {
	r := newTrustRig(t)
	r.outside.Write("prr/config.yaml", `providers: {own: {type: command, command: [sh, -c, 'cat >>"$RAN"; echo "{\"findings\": []}"']}}`)
	r.Write(".prr/recipes/check.yaml", "{version: 1, name: check, roles: {web: {paths: [web/**]}, api: {paths: [api/**]}}, steps: [{id: read, dispatch: {to: [web, api], reply: findings}}]}")
	r.Write("web/a.txt", "Web.\n")
	r.Write("api/a.txt", "API.\n")
	var previous *schema.Memory
	for _, paths := range []string{"web/", "web/, api/"} {
		r.Write(".prr/context/rule.md", "---\ntriggers: {paths: ["+paths+"]}\n---\nA rule.\n")
		request := r.request("")
		request.Target.Words, request.Previous = []string{"web/a.txt", "api/a.txt"}, previous
		previous = r.start(request).Result.Memory
		assert.Contains(t, r.ran(), "A rule.")
	}
}

func TestAForksRunIsCheckedAgain(t *testing.T) {
	r := newTrustRig(t)
	base := r.Commit("Base")
	r.Git("checkout", "-qb", "change")
	r.Write("plan.md", "Another plan.\n")
	request := r.request(stepReading)
	request.Target = Target{Pull: &Pull{Title: "A change", Base: base, Head: r.Commit("Branch"), Stranger: true}}
	r.Git("checkout", "-q", "main")
	review := r.start(request)
	require.NoError(t, r.refine(r.project()))
	r.Git("checkout", "-q", "change")
	assert.ErrorContains(t, r.refine(r.project()), "check out the base branch")
	_, err := r.project().Apply(t.Context(), review, nil, Settings{Choices: request.Choices}, UI{})
	assert.ErrorContains(t, err, "check out the base branch")
}

func TestThePreviousReviewIsCheckedAsItIsRead(t *testing.T) {
	r := newTrustRig(t)
	r.Commit("Base")
	r.Git("checkout", "-qb", "change")
	r.Write("a/b/keep", "")
	r.Write("a/prev.json", `{"version": 1, "outcome": "passed"}`)
	r.Link("build", "a/b")
	r.Commit("Branch")
	t.Setenv("CI", "true")
	for _, r.policy.Ref = range []string{"", "main"} {
		_, err := r.project().Previous(t.Context(), "build/../prev.json")
		assert.Error(t, err, r.policy.Ref)
	}
}

func TestTheUsersRecipeFetchesFromTheHomeFolder(t *testing.T) {
	r := newTrustRig(t)
	r.outside.Write("prr/recipes/mine.yaml", "version: 1\nname: mine\nextends: {git: 'https://example.invalid/a.git', commit: "+strings.Repeat("a", 40)+", path: a.yaml}\n")
	p, err := Open(t.Context(), r.outside.Dir)
	require.NoError(t, err)
	p.fetch = func(string, string) (fs.FS, error) { return nil, errors.New("it was fetched") }
	_, err = p.Load("mine")
	assert.ErrorContains(t, err, "it was fetched")
}

func TestTrustCoversABuiltinThatExtendsTheProjects(t *testing.T) {
	r := newTrustRig(t)
	r.Write(".prr/recipes/hunt.yaml", "version: 1\nname: hunt\nextends: hunt\n")
	r.trust()
	recipe, err := r.project().Load("prove")
	require.NoError(t, err)
	_, err = r.project().authorizeStart(t.Context(), Request{Recipe: recipe}, nil)
	assert.NoError(t, err)
}
