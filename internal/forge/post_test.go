package forge_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/forge"
	"example.com/prr/internal/forge/github"
	"example.com/prr/internal/testkit/githubtest"
	"example.com/prr/schema"
)

var head, elsewhere = strings.Repeat("a", 40), strings.Repeat("b", 40)

const patch = `@@ -10,4 +10,5 @@ func mean() {
 sum := total(xs)
-if n == 0 { return 0 }
-log(n)
+n := len(xs)
+result := sum / float64(n)
+log(result)
 return result
@@ -40,2 +41,2 @@
 prepare(everything)
-finish(old)
\ No newline at end of file
+finish(new)
\ No newline at end of file`

func serve(t *testing.T) (*githubtest.Server, forge.Forge) {
	s := githubtest.New(t, head, githubtest.File{Name: "a.go", OldName: "was.go", Status: "renamed", Patch: patch}, githubtest.File{Name: "large.go"})
	target, err := github.New(forge.Target{APIURL: s.URL, Repo: githubtest.Repo, Number: githubtest.Number, Token: githubtest.Token})
	require.NoError(t, err)
	return s, target
}

func finding(title string, line int) schema.Finding {
	return schema.Finding{Title: title, Fingerprint: title, Severity: schema.High, File: "a.go", Line: line, Side: "new", InDiff: true}
}

func result(findings ...schema.Finding) *schema.Result {
	for i := range findings {
		findings[i].Number = i + 1
	}
	return &schema.Result{
		Recipe: "merge", Outcome: schema.Passed, Subject: schema.SubjectInfo{Kind: schema.SubjectDiff, Head: head}, Findings: findings,
		Coverage: schema.Coverage{Reviewed: []string{"a.go", "large.go"}},
	}
}

func post(t *testing.T, target forge.Forge, r *schema.Result) forge.Summary {
	t.Helper()
	summary, err := forge.Post(t.Context(), target, r, nil)
	require.NoError(t, err)
	return summary
}

func TestPositions(t *testing.T) {
	for name, c := range map[string]struct {
		file, side     string
		first, last    int
		quote, version string
		want           string
	}{
		"added":                     {"a.go", "new", 12, 12, "", head, "0 RIGHT12"},
		"context":                   {"a.go", "new", 10, 0, "", head, "0 RIGHT10"},
		"range":                     {"a.go", "new", 11, 13, "", head, "RIGHT11 RIGHT13"},
		"range over two hunks":      {"a.go", "new", 13, 42, "", head, "RIGHT13 RIGHT14"},
		"range from above the hunk": {"a.go", "new", 2, 11, "", head, "RIGHT10 RIGHT11"},
		"last line, with no ending": {"a.go", "new", 42, 0, "", head, "0 RIGHT42"},
		"deleted":                   {"a.go", "old", 11, 0, "if n == 0", head, "0 LEFT11"},
		"deleted, by its old name":  {"was.go", "old", 10, 13, "sum := total", head, "LEFT11 LEFT12"},
		"context by its old number": {"a.go", "old", 40, 0, "prepare(", head, "0 RIGHT41"},
		"deleted from another base": {"a.go", "old", 11, 0, "something else", head, ""},
		"between hunks":             {"a.go", "new", 20, 25, "", head, ""},
		"no patch":                  {"large.go", "new", 1, 0, "", head, ""},
		"another file":              {"b.go", "new", 12, 0, "", head, ""},
		"no line":                   {"a.go", "new", 0, 0, "", head, ""},
		"shifted by the merge":      {"a.go", "new", 14, 15, "result := sum / float64(n)", elsewhere, "RIGHT12 RIGHT13"},
		"only in the merge":         {"a.go", "new", 12, 0, "from the base branch", elsewhere, ""},
		"staged, and since pushed":  {"a.go", "new", 11, 0, "len(xs)", "index", "0 RIGHT11"},
		"not pushed":                {"a.go", "new", 11, 0, "cap(xs)", "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			s, target := serve(t)
			s.Commits[elsewhere] = []string{"base", head}
			r := result(schema.Finding{Title: "The point", File: c.file, Side: c.side, Line: c.first, EndLine: c.last, Quote: c.quote, InDiff: true})
			r.Subject.Head, r.Subject.Base = c.version, "base"
			assert.Equal(t, len(c.version) < len(head), len(post(t, target, r).Warnings) > 0, "only what is no commit gets a warning")
			var got string
			for _, comment := range s.Inline {
				got += fmt.Sprintf("%s%d %s%d", comment.StartSide, comment.StartLine, comment.Side, comment.Line)
				assert.Contains(t, comment.Body, "The point")
			}
			assert.Equal(t, c.want, got)
			assert.Equal(t, c.want == "", strings.Contains(s.Comments[0].Body, "**Not shown inline**\n\n- The point"))
		})
	}
}

func TestSecondRun(t *testing.T) {
	s, target := serve(t)
	first := post(t, target, result(finding("Kept", 11), finding("Fixed", 12), finding("Merged", 13), finding("Outside", 99)))
	assert.Equal(t, forge.Summary{URL: s.Comments[0].URL, Inline: 3, Unplaced: 1, New: 4}, first)

	reworded, leader := finding("Kept", 12), finding("Leader", 13)
	reworded.Title, leader.Duplicates = "In other words", []schema.Wording{{Fingerprint: "Merged"}}
	r := result(reworded, leader, finding("Fresh", 14), finding("Outside", 99))
	second := post(t, target, r)
	assert.Equal(t, "Updated the summary (1 new, 1 gone) and added 1 inline comment; 2 already there, 1 only in the summary. "+first.URL, second.String())
	assert.Contains(t, s.Comments[0].Body, "**New**\n\n- Fresh\n\n**Gone: no longer raised**\n\n- Fixed")

	assert.Equal(t, forge.Summary{URL: first.URL, Updated: true, Existing: 3, Unplaced: 1}, post(t, target, r))
	assert.Len(t, s.Comments, 1)
	assert.Len(t, s.Inline, 4)

	r.Recipe = "merge-security"
	assert.False(t, post(t, target, r).Updated)
	assert.Len(t, s.Comments, 2)
}

func TestAThreadSaysThatItsReviewDidNotFinish(t *testing.T) {
	for outcome, says := range map[schema.Outcome]bool{schema.Incomplete: true, schema.Passed: false, schema.Failed: false} {
		s, target := serve(t)
		r := result(finding("Raised", 11))
		r.Outcome = outcome
		post(t, target, r)
		require.Len(t, s.Inline, 1)
		assert.Equal(t, says, strings.Contains(s.Inline[0].Body, "did not finish"), outcome)
	}
}

func TestOnlyAThoroughRunCallsAFindingGone(t *testing.T) {
	s, target := serve(t)
	post(t, target, result(finding("Earlier", 11)))
	for _, spoil := range []func(*schema.Result){
		func(r *schema.Result) { r.Outcome = schema.Incomplete },
		func(r *schema.Result) { r.Degraded = true },
		func(r *schema.Result) { r.Coverage.Skipped = []schema.Skip{{Path: "a.go", Gap: true}} },
		func(r *schema.Result) {
			r.Coverage = schema.Coverage{Skipped: []schema.Skip{{Path: "a.go"}, {Path: "large.go"}}}
		}, // a stop step
		func(r *schema.Result) {
			r.Coverage = schema.Coverage{Reviewed: []string{"large.go"}, Skipped: []schema.Skip{{Path: "a.go"}}}
		},
		func(r *schema.Result) { r.Coverage.Reviewed = []string{"large.go"} },                   // a path
		func(r *schema.Result) { r.Subject.Base, s.Own = elsewhere, []string{elsewhere, head} }, // --commit HEAD
		func(r *schema.Result) { r.Subject.Head = "index" },
	} {
		r := result()
		spoil(r)
		assert.Zero(t, post(t, target, r).Gone)
		assert.Contains(t, s.Comments[0].Body, "not fully checked this time**\n\n- Earlier")
	}
	assert.Equal(t, 1, post(t, target, result()).Gone)
}

func TestOnlyOurOwnCommentsCount(t *testing.T) {
	for _, login := range []string{githubtest.Bot, "reviewer[bot]", "octocat"} {
		s, target := serve(t)
		s.Login = login
		r := result(finding("Point", 11))
		post(t, target, r)
		quoting := githubtest.Comment{ID: 1, User: githubtest.User{Login: login}, Body: "> " + s.Comments[0].Body}
		s.Comments[0].User.Login, s.Inline[0].User.Login = "stranger[bot]", "stranger"
		s.Comments = append(s.Comments, quoting)
		assert.False(t, post(t, target, r).Updated, login)
		assert.True(t, post(t, target, r).Updated, login)
		assert.Len(t, s.Comments, 3)
		assert.Len(t, s.Inline, 2)
	}
}

func TestPaging(t *testing.T) {
	s, target := serve(t)
	s.Files = append(slices.Repeat([]githubtest.File{{Name: "large.go"}}, 250), s.Files...)
	s.Comments, s.Inline = make([]githubtest.Comment, 250), make([]githubtest.Comment, 250)
	r := result(finding("Point", 11))
	assert.Equal(t, 1, post(t, target, r).Inline)
	assert.Equal(t, forge.Summary{URL: s.Comments[250].URL, Updated: true, Existing: 1}, post(t, target, r))
}

func TestMovedHead(t *testing.T) {
	s, target := serve(t)
	stale := result(finding("Point", 11))
	stale.Subject.Head = elsewhere
	for range 2 {
		summary := post(t, target, stale)
		assert.Contains(t, summary.Warnings[0], "of commit bbbbbbb, but the pull request is at aaaaaaa")
		assert.Contains(t, s.Comments[0].Body, summary.Warnings[0])
		assert.Empty(t, s.Inline)
		s.Commits[elsewhere] = []string{"base", "an older head"}
	}
	post(t, target, result())
	current := s.Comments[0].Body
	assert.True(t, post(t, target, stale).Superseded)
	assert.Equal(t, current, s.Comments[0].Body)
}

func TestSizeLimits(t *testing.T) {
	s, target := serve(t)
	findings := make([]schema.Finding, 900)
	for i := range findings {
		findings[i] = finding(fmt.Sprintf("%d %s", i, strings.Repeat("語", 90)), 11)
	}
	findings[0].Detail = strings.Repeat("long ", 30_000)
	summary := post(t, target, result(findings[:400]...))
	assert.Equal(t, forge.Summary{URL: summary.URL, Inline: 50, Unplaced: 400 - 50, New: 400}, summary)
	assert.Equal(t, forge.Summary{URL: summary.URL, Updated: true, Existing: 50, Unplaced: 900 - 50, New: 500}, post(t, target, result(findings...)))
	assert.Zero(t, post(t, target, result(findings...)).New, "what was forgotten is not called new")
	assert.LessOrEqual(t, len(s.Comments[0].Body), 65_536)
}

func TestModelTextStaysText(t *testing.T) {
	s, target := serve(t)
	const text = "@octo <img src=x> fixes #1 --> \x1b[0m\n```suggestion\nx\n```"
	inline := finding(text, 11)
	inline.Detail, inline.Fix = text, text
	for _, r := range []*schema.Result{result(inline, finding(text+"2", 99)), result()} {
		post(t, target, r)
		for _, body := range []string{s.Comments[0].Body, s.Inline[0].Body} {
			assert.NotRegexp(t, "@octo|[^\\\\]<img|#1|\x1b|(?m)^ *```suggestion", body)
		}
	}
}
