package forge_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/forge"
	"example.com/prr/internal/forge/gitlab"
	"example.com/prr/internal/review/memory"
	"example.com/prr/internal/testkit/githubtest"
	"example.com/prr/internal/testkit/gitlabtest"
	"example.com/prr/schema"
)

func listen(t *testing.T, site forge.Forge, authorMayWaive bool) *forge.Conversation {
	t.Helper()
	pull, err := site.Pull(t.Context())
	require.NoError(t, err)
	c, err := forge.Read(t.Context(), site, pull, "merge", authorMayWaive)
	require.NoError(t, err)
	return c
}

// remembered returns a result with a memory of its findings, which are F1, F2 and so on.
func remembered(findings ...schema.Finding) *schema.Result {
	r := result()
	r.Memory, r.Since = &schema.Memory{Version: schema.MemoryVersion, Raised: len(findings)}, &schema.Since{}
	for i, f := range findings {
		f.ID, f.Status = fmt.Sprint("F", i+1), schema.Single
		if r.Memory.Findings = append(r.Memory.Findings, memory.Remember(f)); f.History.Closed() {
			r.Dropped = append(r.Dropped, f)
		} else {
			r.Findings = append(r.Findings, f)
		}
	}
	return r
}

func converse(t *testing.T, site forge.Forge, r *schema.Result) forge.Summary {
	t.Helper()
	summary, err := listen(t, site, false).Post(t.Context(), r)
	require.NoError(t, err)
	return summary
}

func TestWhoMayWaive(t *testing.T) {
	for _, c := range []struct {
		who, text, editor string
		authorMay         bool
		refusal           string
	}{
		{"lead", "/prr ignore Only tests call it.", "", false, ""},
		{"lead", "> the finding\r\n\r\n/PRR  ignore\r\nOnly tests call it.\r\n", "lead", false, ""},
		{"lead", "/prr ignore Only tests call it.\n\n> Reply `/prr ignore REASON`.", "", false, ""},
		{"author", "/prr ignore Only tests call it.", "", true, ""},
		{"author", "/prr ignore Only tests call it.", "", false, "the author of a change cannot"},
		{"stranger", "/prr ignore Only tests call it.", "", true, "could not confirm that they may push"},
		{"lead", "/prr ignore\n> Only tests call it.", "", false, "needs a reason"},
		{"lead", "/prr ignore 3f2a9c1d removed the caller.", "", false, "start the reason with another word"},
		{"lead", "/prr ignore", "", false, "needs a reason"},
		{"lead", "/prr ignore Only tests call it.", "author", false, "someone else may have edited"},
	} {
		s, site := serve(t)
		s.Permissions = map[string]string{"lead": "write", "author": "admin"}
		converse(t, site, remembered(finding("Point", 11)))
		if s.Say(c.who, s.Inline[0].ID, c.text); c.editor != "" {
			s.Inline[1].Edit(c.editor, c.text)
		}
		heard := listen(t, site, c.authorMay)
		assert.Empty(t, heard.Disputes)
		if c.refusal == "" {
			assert.Equal(t, []schema.Waiver{{Finding: "F1", Who: c.who, Reason: "Only tests call it.", Comment: int64(s.Inline[1].ID)}}, heard.Waivers, c.text)
			continue
		}
		assert.Empty(t, heard.Waivers, c.refusal)
		converse(t, site, remembered(finding("Point", 11)))
		converse(t, site, remembered(finding("Point", 11)))
		require.Len(t, s.Inline, 3, "it is answered once")
		assert.Contains(t, s.Inline[2].Body, c.refusal)
		assert.Contains(t, s.Comments[0].Body, c.refusal)
	}
}

func TestAFindingWithNoThreadIsWaivedByName(t *testing.T) {
	s, site := serve(t)
	s.Permissions = map[string]string{"lead": "write"}
	converse(t, site, remembered(finding("Point", 11), finding("Outside", 99)))
	command := regexp.MustCompile(`/prr ignore \w+`).FindString(s.Comments[0].Body)
	s.Say("lead", 0, "/prr ignore everything")
	s.Say("lead", 0, "You could write\n"+command+" mistaken")
	s.Say("lead", 0, command+" Known.")
	assert.Equal(t, []schema.Waiver{{Finding: "F2", Who: "lead", Reason: "Known.", Comment: int64(s.Comments[3].ID)}}, listen(t, site, false).Waivers)
}

func TestMemoryThatCannotBeBelieved(t *testing.T) {
	for says, spoil := range map[string]func(*githubtest.Server){
		"holds no earlier review": func(s *githubtest.Server) { s.Comments = nil },
		"posted by stranger":      func(s *githubtest.Server) { s.Comments[0].User.Login = "stranger" },
		"may have edited":         func(s *githubtest.Server) { s.Comments[0].Edit("author", s.Comments[0].Body) },
		"is damaged":              func(s *githubtest.Server) { s.Comments[0].Body = strings.Replace(s.Comments[0].Body, " H4sI", " ", 1) },
	} {
		s, site := serve(t)
		first, second := finding("First", 11), finding("Second", 12)
		converse(t, site, remembered(first, second))
		require.NotNil(t, listen(t, site, false).Previous)
		spoil(s)
		post(t, site, result(first, second)) // which must not vouch for it
		assert.Contains(t, listen(t, site, false).Note, "so this is a full review", says)

		s, site = serve(t)
		converse(t, site, remembered(first, second))
		spoil(s)
		assert.Equal(t, []string{"First", "Second"}, titlesOf(t, listen(t, site, false).Previous), says)
		assert.Zero(t, converse(t, site, remembered(first, second)).Inline)
		assert.Regexp(t, says+".*, so this is a full review", s.Comments[len(s.Comments)-1].Body)
		assert.Empty(t, listen(t, site, false).Note)
	}
}

func TestAThreadFromOutsideTheMemoryIsTakenOver(t *testing.T) {
	s, site := serve(t)
	s.Permissions = map[string]string{"lead": "write"}
	first, second := finding("First", 11), finding("Second", 12)
	post(t, site, result(first, second))
	s.Say("lead", s.Inline[1].ID, "/prr ignore Said of the earlier wording.")
	second.Title = "Second, or another fault on its line"
	assert.Zero(t, converse(t, site, remembered(second)).Inline, "F1 is now the second finding, and has its thread")
	assert.Contains(t, s.Comments[0].Body, "not fully checked this time**\n\n- First")
	assert.Contains(t, s.Inline[1].Body, second.Title)
	require.Len(t, s.Inline, 4)
	assert.Contains(t, s.Inline[3].Body, "Earlier waivers no longer count")
	s.Say("author", s.Inline[1].ID, "No.")
	heard := listen(t, site, false)
	assert.Empty(t, heard.Waivers)
	assert.Equal(t, []schema.Reply{{Finding: "F1", Who: "author", Text: "No.", Comment: int64(s.Inline[4].ID)}}, heard.Disputes)
}

func TestMemoryThatIsTooLarge(t *testing.T) {
	s, site := serve(t)
	random, findings := rand.New(rand.NewPCG(1, 2)), make([]schema.Finding, 400)
	for i := range findings {
		findings[i] = finding(fmt.Sprint("Point ", i), 99)
		for range 18 {
			findings[i].Detail += fmt.Sprintf("%x", random.Uint64())
		}
	}
	converse(t, site, remembered(findings...))
	assert.Contains(t, s.Comments[0].Body, "the next review will be a full one")
	assert.Contains(t, listen(t, site, false).Note, "too large")
}

func TestOtherPostsLeaveTheMemoryAlone(t *testing.T) {
	s, site := serve(t)
	converse(t, site, remembered(finding("Point", 11)))
	assert.Zero(t, post(t, site, result()).Gone)
	slow := listen(t, site, false)
	assert.Equal(t, "Point", slow.Previous.Findings[0].Title)

	converse(t, site, remembered(finding("Point", 11), finding("Another", 12)))
	_, err := slow.Post(t.Context(), remembered(finding("Point", 11)))
	assert.ErrorIs(t, err, forge.ErrOvertaken)
	s.Head = elsewhere
	assert.True(t, converse(t, site, remembered()).Superseded)
	assert.Len(t, listen(t, site, false).Previous.Findings, 2)
}

func TestAThreadFollowsItsFinding(t *testing.T) {
	for _, mayResolve := range []bool{true, false} {
		s, site := serve(t)
		s.MayResolve = mayResolve
		open, fixed := finding("Point", 11), finding("Point", 11)
		fixed.History, fixed.Why = schema.HistoryFixed, "It is guarded now."
		converse(t, site, remembered(open))
		_, original, _ := strings.Cut(s.Inline[0].Body, "-->")
		for range 2 {
			assert.Empty(t, converse(t, site, remembered(fixed)).Warnings)
			assert.Equal(t, 1, strings.Count(s.Inline[0].Body, "**Fixed.** It is guarded now."))
			assert.Equal(t, mayResolve, s.Inline[0].Resolved)
		}
		converse(t, site, remembered(open))
		assert.True(t, strings.HasSuffix(s.Inline[0].Body, "-->"+original))
		assert.False(t, s.Inline[0].Resolved)
	}
}

func TestOnlyAnExactReplacementIsSuggested(t *testing.T) {
	for _, c := range []struct {
		first, last int
		text        string
		offered     bool
	}{
		{11, 12, "\tn := max(len(xs), 1)\n\t// @see a < b", true},
		{13, 20, "the range leaves the hunk", false},
		{11, 11, "```\n/approve", false},
		{11, 11, "/usr/bin/true", false},
		{11, 11, `key := "[secret:1]"`, false},
		{11, 11, strings.Repeat("long\n", 30), false},
	} {
		s, site := serve(t)
		f := finding("Point", c.first)
		f.EndLine, f.Replacement = c.last, c.text
		post(t, site, result(f))
		assert.Equal(t, c.offered, strings.Contains(s.Inline[0].Body, "```suggestion"), c.text)
		assert.Equal(t, c.offered, strings.Contains(s.Inline[0].Body, "\n```suggestion\n"+c.text+"\n```"), c.text)
	}
}

func TestGitLab(t *testing.T) {
	s := gitlabtest.New(t, head, gitlabtest.File{Path: "a.go", OldPath: "was.go", Renamed: true, Diff: patch + "\n"})
	for range 120 {
		s.Say("someone", nil, "Earlier talk.")
	}
	target, err := gitlab.FindTarget(forge.Options{APIURL: s.URL, Repo: gitlabtest.Project, PR: gitlabtest.Number}, func(name string) string {
		return map[string]string{"GITLAB_TOKEN": gitlabtest.Token}[name]
	})
	require.NoError(t, err)
	site, err := gitlab.New(target)
	require.NoError(t, err)

	added, unchanged, removed := finding("/close", 11), finding("Unchanged", 41), finding("Removed", 11)
	added.EndLine, added.Replacement, added.Detail = 12, "x := 1", "/approve\n\n```\n/merge\n```\n\n- a\n  /label ~ok\r/lock"
	removed.Side, removed.Quote = "old", "if n == 0"
	r := remembered(added, unchanged, removed)
	r.Summary = "/merge"
	assert.Equal(t, 3, converse(t, site, r).Inline)
	threads := s.Discussions[120:]
	assert.Contains(t, threads[0].Notes[0].Body, "```suggestion:-1+0\nx := 1\n```")
	for i, want := range [][2]int{{0, 12}, {40, 41}, {11, 0}} {
		assert.Equal(t, want, [2]int{threads[i].Notes[0].Position.OldLine, threads[i].Notes[0].Position.Line})
	}
	assert.Equal(t, 3, converse(t, site, r).Existing)
	assert.Empty(t, s.Actions)

	s.Members["reporter"], s.Members["lead"] = 20, gitlabtest.Developer
	s.Say("author", threads[1], "changed this line in version 2 of the diff").System = true
	var last int64
	for _, who := range []string{"stranger", "reporter", "lead"} {
		last = int64(s.Say(who, threads[1], "/prr ignore Known.").ID)
	}
	heard := listen(t, site, false)
	assert.Equal(t, []schema.Waiver{{Finding: "F2", Who: "lead", Reason: "Known.", Comment: last}}, heard.Waivers)
	assert.Empty(t, heard.Disputes)

	s.Intercept = func(w http.ResponseWriter, _ *http.Request) bool {
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(http.StatusTooManyRequests)
		return true
	}
	_, err = site.Account(t.Context())
	assert.ErrorAs(t, err, new(*forge.RateLimitError))

	s.Intercept, s.ReadOnly = nil, true
	_, err = heard.Post(t.Context(), r)
	assert.ErrorContains(t, err, "group/sub/app!7: GitLab answered 403 {error: insufficient_scope}: the token needs the scope api")
}

func TestFindingGitLab(t *testing.T) {
	const pipeline = "CI_API_V4_URL=https://git.example.com/api/v4 CI_MERGE_REQUEST_PROJECT_ID=42 CI_PROJECT_ID=9 CI_MERGE_REQUEST_IID=7 CI_COMMIT_SHA=merged "
	for _, c := range []struct{ remote, env, want string }{
		{"git@gitlab.com:group/sub/app.git", "GITLAB_TOKEN=x", "https://gitlab.com/api/v4 group/sub/app#7"},
		{"https://git.example.com/group/app", "GITLAB_TOKEN=x GITLAB_HOST=git.example.com", "https://git.example.com/api/v4 group/app#7"},
		{"", pipeline + "GITLAB_TOKEN=x CI_MERGE_REQUEST_SOURCE_BRANCH_SHA=head", "https://git.example.com/api/v4 42#7 {head false false"},
		{"", pipeline + "GITLAB_TOKEN=x CI_MERGE_REQUEST_EVENT_TYPE=merge_train", "{merged true false"},
		{"", "CI_API_V4_URL=https://git.example.com/api/v4 CI_PROJECT_ID=9 GITLAB_TOKEN=x", "9#7 { false true"},
		{"git@gitlab.com:me/.dotfiles", "GITLAB_TOKEN=x CI=true", "me/.dotfiles#7 { false true"},
		{"git@gitlab.com:me/..", "GITLAB_TOKEN=x", "GROUP/NAME"},
		{"https://example.com/lab/group/app", "GITLAB_TOKEN=x GITLAB_HOST=example.com/lab", "https://example.com/lab/api/v4 group/app#7"},
		{"git@example.com:lab/app", "GITLAB_TOKEN=x GITLAB_HOST=example.com/lab", " lab/app#7"},
		{"git@www.example.com:group/app", "GITLAB_TOKEN=x GITLAB_HOST=www.example.com", " group/app#7"},
		{"", "CI_API_V4_URL=https://git.example.com CI_PROJECT_ID=9 GITLAB_TOKEN=x CI_COMMIT_BRANCH=topic CI_COMMIT_SHA=old", "{old false true topic"},
		{"", pipeline + "GITLAB_TOKEN=x CI_MERGE_REQUEST_PROJECT_PATH=Group/app --repo=group/app", "{merged false false"},
		{"", pipeline + "GITLAB_TOKEN=x --api-url=https://gitlab.com/api/v4", "cannot tell which project"},
		{"", pipeline + "GITLAB_TOKEN=x GH_TOKEN=x --api-url=https://api.github.com", "GitHub"},
		{"", "GITLAB_TOKEN=x GH_TOKEN=x --api-url=https://gitlab.com --repo=g/p", "https://gitlab.com/api/v4 g/p#7"},
		{"", "GITLAB_HOST=git.example.com GH_TOKEN=x --repo=o/r", "GitHub"},
		{"", pipeline + "CI_JOB_TOKEN=x", "set GITLAB_TOKEN"},
		{"", pipeline + "GITHUB_TOKEN=x", "GitHub"},
		{"git@github.com:o/r", "GITLAB_TOKEN=x GITLAB_HOST=git.example.com", "GitHub"},
		{"git@gitlab.com:group/app", "GITLAB_TOKEN=x GITLAB_HOST=git.example.com", "not on git.example.com"},
		{"git@git.example.com:group/app", "GITLAB_TOKEN=x GITLAB_HOST=http://git.example.com", "unencrypted"},
	} {
		values := map[string]string{}
		for pair := range strings.FieldsSeq(c.env) {
			name, value, _ := strings.Cut(pair, "=")
			values[name] = value
		}
		options := forge.Options{PR: 7, Remote: c.remote, Repo: values["--repo"], APIURL: values["--api-url"]}
		got, getenv := "GitHub", func(name string) string { return values[name] }
		if gitlab.Meant(options, getenv) {
			target, err := gitlab.FindTarget(options, getenv)
			got = fmt.Sprintln(target.APIURL, target, target.Job, err)
		}
		assert.Contains(t, got, c.want)
	}
}
