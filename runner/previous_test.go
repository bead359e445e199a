package runner_test

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/policy"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/patch"
	"example.com/prr/internal/review/memory"
	"example.com/prr/internal/testkit/gittest"
	"example.com/prr/internal/testkit/runtest"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

// pullRecipe stops when nothing is found, and its gate reads one step's findings.
const pullRecipe = `
roles: {ann: {access: none}, judge: {access: none}}
steps:
  - {id: opening, dispatch: {to: ann, reply: findings}}
  - {id: nothing, if: len(steps.opening.findings) == 0, stop: {message: Nothing.}}
  - {id: ruling, judge: {of: opening, by: judge}}
gate:
  - {fail-if: 'any(steps.ruling.findings, .rank >= high)', message: Blocked.}
`

// pull is a branch that is reviewed push by push, with scripted replies.
type pull struct {
	t testing.TB
	*gittest.Repo
	recipe string
	// fresh makes the commits of earlier reviews unknown, as in a new clone after a forced push.
	fresh  bool
	memory *schema.Memory
	model  *runtest.Model
}

func numberedLines(name string, count int) string {
	var b strings.Builder
	for i := 1; i <= count; i++ {
		fmt.Fprintf(&b, "%s_%d = compute(request, limit=%[2]d)\n", name, i)
	}
	return b.String()
}

func newPull(t testing.TB, fresh bool) *pull {
	p := &pull{t: t, Repo: gittest.New(t), recipe: pullRecipe, fresh: fresh}
	p.Write("old.py", numberedLines("old", 60))
	p.Commit("Base")
	p.Git("branch", "base")
	p.Write("a.py", numberedLines("a", 100))
	p.Write("b.py", numberedLines("b", 100))
	return p
}

func withAndWithoutCommits(t *testing.T, test func(*testing.T, *pull)) {
	for name, fresh := range map[string]bool{"git": false, "fresh clone": true} {
		t.Run(name, func(t *testing.T) {
			test(t, newPull(t, fresh))
		})
	}
}

func (p *pull) edit(file, from, to string) {
	require.Contains(p.t, p.Read(file), from)
	p.Write(file, strings.Replace(p.Read(file), from, to, 1))
}

func (p *pull) subject() schema.Subject {
	p.Git("add", "-A")
	p.Git("commit", "--allow-empty", "-m", "Push")
	s := schema.Subject{Kind: schema.SubjectDiff, Base: strings.TrimSpace(p.Git("rev-parse", "base")), Head: strings.TrimSpace(p.Git("rev-parse", "HEAD"))}
	repo, err := git.Open(p.t.Context(), p.Dir)
	require.NoError(p.t, err)
	diffs, err := repo.Diff(p.t.Context(), s.Base, s.Head, git.Scope{})
	require.NoError(p.t, err)
	for _, d := range diffs {
		s.Files = append(s.Files, schema.File{Path: d.Path, OldPath: d.OldPath, Change: string(d.Status), Text: patch.Proportion(d.Hunks, len(diffs))})
	}
	return s
}

// push commits and reviews. The memory goes through its packed form.
func (p *pull) push(replies runtest.Replies, o runner.Options) *schema.Result {
	p.t.Helper()
	p.model = &runtest.Model{Replies: replies}
	o.Subject, o.Dir, o.Previous = p.subject(), p.Dir, p.memory
	result := runtest.Run{Recipe: p.recipe, Model: p.model, Options: o}.Result(p.t)
	packed, err := memory.Pack(result.Memory, 60_000)
	require.NoError(p.t, err)
	p.memory, err = memory.Unpack(packed)
	require.NoError(p.t, err)
	if gone := strings.Repeat("1", 40); p.fresh {
		if p.memory.Head = gone; p.memory.Reviewed != nil {
			p.memory.Reviewed.Head = gone
		}
	}
	return result
}

func (p *pull) review(replies runtest.Replies) *schema.Result {
	p.t.Helper()
	return p.push(replies, runner.Options{})
}

// cites gives a reply with findings, each as "SEVERITY|FILE|LINE|QUOTE|TITLE".
func cites(findings ...string) []string {
	var items []map[string]string
	for _, finding := range findings {
		f := strings.Split(finding, "|")
		items = append(items, map[string]string{"severity": f[0], "file": f[1], "line": f[2], "quote": f[3], "title": f[4], "category": "security"})
	}
	return []string{runtest.JSON(map[string]any{"findings": items})}
}

func rechecks(id, stance, quote string) []string {
	return []string{runtest.JSON(map[string]any{"responses": []map[string]string{{"id": id, "stance": stance, "quote": quote, "reason": "Because."}}})}
}

func histories(result *schema.Result) (all []string) {
	for _, f := range slices.Concat(result.Findings, result.Dropped) {
		all = append(all, fmt.Sprintf("%s %s %s:%d", f.ID, cmp.Or(string(f.History), string(f.Status)), f.File, f.Line))
	}
	return all
}

const (
	lineA50  = "a_50 = compute(request, limit=50)"
	blockerA = "high|a.py|50|" + lineA50 + "|No bound"
	blockerB = "high|b.py|20|b_20 = compute(request, limit=20)|Leaks"
)

func TestFourPushes(t *testing.T) {
	withAndWithoutCommits(t, func(t *testing.T, p *pull) {
		p.edit("old.py", "limit=30)", "limit=0)")
		assert.Equal(t, schema.Failed, p.review(runtest.Replies{"opening": cites(blockerA, blockerB)}).Outcome)

		p.edit("a.py", lineA50, "a_50 = bounded(request)")
		p.edit("b.py", "b_1 =", "import os\nb_1 =")
		result := p.review(runtest.Replies{"recheck": rechecks("F1", "fixed", "50 +a_50 = bounded(request)")})
		assert.Equal(t, []string{"F2 carried b.py:21", "F1 fixed a.py:50"}, histories(result))
		assert.Equal(t, schema.Failed, result.Outcome, "the stop and the reviewer's silence hide nothing")
		assert.Equal(t, schema.ScopeChanges, result.Since.Scope)
		sent := p.model.Prompts("opening")[0]
		assert.Contains(t, sent, "50 +a_50 = bounded(request)")
		assert.Contains(t, sent, "b.py:21 Leaks")
		assert.NotContains(t, sent, "a_90 =")
		assert.NotContains(t, sent, "old_30 =")
		assert.Equal(t, "recheck", p.model.Requests("recheck/judge")[0].Form)

		dispute := runner.Options{Disputes: []schema.Reply{{Finding: "F2", Who: "author", Text: "It is closed by the caller."}}}
		result = p.push(runtest.Replies{"recheck": rechecks("F2", "stands", "")}, dispute)
		assert.Equal(t, []schema.Answer{{Finding: "F2", To: []string{"author"}, History: schema.HistoryCarried, Text: "Because."}}, result.Since.Answers)
		require.Len(t, p.model.Prompts(""), 1)
		assert.Regexp(t, `(?s)21 \| b_20 =.*<<<DATA \w+ a reply to F2>>>\nauthor wrote:\nIt is closed`, p.model.Prompts("")[0])

		p.edit("b.py", "b_25 =", "b_25  =")
		result = p.push(runtest.Replies{"opening": cites("high|b.py|21|b_20 = compute|Never closed"), "same_fault": {runtest.Responds("F3 duplicate F2")}}, dispute)
		assert.Equal(t, []string{"F2 carried b.py:21", "F1 fixed a.py:50"}, histories(result))
		assert.Empty(t, result.Since.Answers, "a reply is answered once")

		p.Git("checkout", "-q", "base")
		p.edit("old.py", "old_27 =", "import sys\nold_27 =")
		p.Commit("Upstream")
		p.Git("checkout", "-q", "-")
		p.Git("rebase", "base")
		result = p.review(nil)
		assert.Equal(t, []any{schema.Failed, schema.ScopeNothing, 0}, []any{result.Outcome, result.Since.Scope, len(result.Calls)})

		result = p.push(nil, runner.Options{Waivers: []schema.Waiver{{Finding: "F2", Who: "lead", Reason: "Short-lived."}}, Providers: p.model.Specs()[:0]})
		assert.Equal(t, []string{"F1 fixed a.py:50", "F2 waived b.py:21"}, histories(result))
		assert.Equal(t, []any{schema.Passed, "waived by lead: Short-lived.", 0}, []any{result.Outcome, result.Dropped[1].Why, len(result.Calls)})
	})
}

func TestOnlyAProvenFixCloses(t *testing.T) {
	withAndWithoutCommits(t, func(t *testing.T, p *pull) {
		p.review(runtest.Replies{"opening": cites(blockerA)})
		first := p.memory
		p.edit("a.py", "a_52 = compute(request, limit=52)", "check(a_50)")
		for _, c := range []struct {
			reply []string
			want  schema.History
		}{
			{rechecks("F1", "fixed", "check(a_50)"), schema.HistoryFixed},
			{rechecks("F1", "fixed", "a_51 = compute(request, limit=51)\n+check(a_50)"), schema.HistoryFixed},
			{rechecks("F1", "fixed", "invented()\ncheck(a_50)"), schema.HistoryCarried},
			{rechecks("F1", "fixed", lineA50), schema.HistoryCarried},
			{rechecks("F1", "fixed", "a"), schema.HistoryCarried},
			{rechecks("F1", "fixed", ""), schema.HistoryCarried},
			{rechecks("F1", "withdrawn", "check(a_50)"), schema.HistoryCarried},
			{rechecks("F9", "fixed", "check(a_50)"), schema.HistoryCarried},
			{[]string{runtest.Down}, schema.HistoryCarried},
		} {
			p.memory = first
			assert.Equal(t, []string{"F1 " + string(c.want) + " a.py:50"}, histories(p.review(runtest.Replies{"recheck": c.reply})), c.reply)
		}
		assert.Equal(t, first.Reviewed.Files, p.memory.Reviewed.Files, "after a failed recheck, the next one sees the same changes")
	})
}

func TestADeletedLineProvesAFixUntilItComesBack(t *testing.T) {
	withAndWithoutCommits(t, func(t *testing.T, p *pull) {
		p.review(runtest.Replies{"opening": cites(blockerA)})
		p.edit("a.py", lineA50+"\n", "")
		assert.Equal(t, schema.Passed, p.review(runtest.Replies{"recheck": rechecks("F1", "fixed", lineA50)}).Outcome)
		assert.Contains(t, p.model.Prompts("opening")[0], "a_51 =")
		p.Write("a.py", "import os\n"+numberedLines("a", 100))
		assert.Equal(t, []string{"F1 carried a.py:51"}, histories(p.review(nil)))
	})
}

func TestAFindingFollowsItsOwnOccurrence(t *testing.T) {
	withAndWithoutCommits(t, func(t *testing.T, p *pull) {
		p.review(runtest.Replies{"opening": cites(blockerA)})
		p.edit("a.py", "a_10 =", lineA50+"\na_10 =")
		result := p.review(runtest.Replies{"opening": cites("high|a.py|10|"+lineA50+"|No bound", "high|a.py|51|"+lineA50+"|Another bug")})
		assert.Equal(t, []string{"F1 carried a.py:51", "F2 new a.py:10", "F3 new a.py:51"}, histories(result))
		p.Git("mv", "a.py", "c.py")
		assert.Equal(t, []string{"F1 carried c.py:51", "F2 carried c.py:10", "F3 carried c.py:51"}, histories(p.review(nil)))
	})
}

func TestAClosedFindingStaysClosedUnlessItIsWorse(t *testing.T) {
	p := newPull(t, false)
	p.review(runtest.Replies{"opening": cites(blockerA, blockerB)})
	o := runner.Options{Waivers: []schema.Waiver{{Finding: "F1", Who: "lead"}}, Disputes: []schema.Reply{{Finding: "F2", Text: "Wrong."}}}
	result := p.push(runtest.Replies{"recheck": rechecks("F2", "withdrawn", "")}, o)
	assert.Equal(t, schema.HistoryWithdrawn, result.Since.Answers[0].History)

	p.recipe += "description: Another policy.\n"
	result = p.push(runtest.Replies{"opening": cites(blockerA, blockerB)}, o)
	assert.Equal(t, []string{"F1 waived a.py:50", "F2 withdrawn b.py:20"}, histories(result))
	assert.Equal(t, []any{schema.Passed, schema.ScopeAll}, []any{result.Outcome, result.Since.Scope})
	assert.Contains(t, p.model.Prompts("opening")[0], "a_90 =")

	p.edit("a.py", "a_51", "z_51")
	p.push(runtest.Replies{"opening": cites(strings.Replace(blockerA, "high", "critical", 1))}, o)
	result = p.push(nil, o)
	assert.Equal(t, []any{schema.Failed, schema.Critical}, []any{result.Outcome, result.Findings[0].Severity}, "the old waiver is not used again")
}

func TestReviewersGetAllThatNoCompleteReviewCovered(t *testing.T) {
	withAndWithoutCommits(t, func(t *testing.T, p *pull) {
		p.edit("old.py", "old_10 =", "check()\nold_10 =")
		p.review(nil)
		p.edit("a.py", "a_10 =", "unseen =")
		assert.Equal(t, schema.Incomplete, p.review(runtest.Replies{"opening": {runtest.Down}}).Outcome)
		p.edit("b.py", "b_10 =", "later =")
		p.review(nil)
		assert.Regexp(t, `(?s)unseen =.*later =`, p.model.Prompts("opening")[0])

		p.edit("old.py", "check()\n", "")
		p.edit("old.py", "old_40 =", "check()\nold_40 =")
		p.review(nil)
		assert.Contains(t, p.model.Prompts("opening")[0], "40 +check()", "moving a line is a change")

		p.edit("old.py", "check()\n", "")
		result := p.review(nil)
		assert.Equal(t, map[bool]schema.Scope{false: schema.ScopeChanges, true: schema.ScopeAll}[p.fresh], result.Since.Scope, "so is undoing a file")
	})
}

func TestTheLineAtFaultProvesNoFix(t *testing.T) {
	p := newPull(t, false)
	p.review(nil)
	p.edit("a.py", lineA50, "run(query)")
	assert.Equal(t, schema.Incomplete, p.review(runtest.Replies{"opening": cites("high|a.py|50|run(query)|Injection"), "ruling": {runtest.Down}}).Outcome)
	assert.Equal(t, schema.Failed, p.review(runtest.Replies{"recheck": rechecks("F1", "fixed", "run(query)")}).Outcome)
}

func TestARestoredLineFixesItsRemoval(t *testing.T) {
	withAndWithoutCommits(t, func(t *testing.T, p *pull) {
		const guard = "old_30 = compute(request, limit=30)"
		p.edit("old.py", guard+"\n", "")
		p.edit("old.py", "old_5 =", "new_5 =")
		p.review(runtest.Replies{"opening": cites("high|old.py|30|-" + guard + "|Guard removed")})
		fixed := runtest.Replies{"recheck": rechecks("F1", "fixed", guard)}
		p.edit("a.py", "a_10 =", "z_10 =")
		assert.Equal(t, []string{"F1 carried old.py:30"}, histories(p.review(fixed)))
		p.edit("old.py", "old_31 =", guard+"\nold_31 =")
		assert.Equal(t, schema.Passed, p.review(fixed).Outcome)
	})
}

func TestFilesAndTextsHaveMemoryToo(t *testing.T) {
	for _, subjectOf := range []func(string) schema.Subject{
		func(text string) schema.Subject { return schema.Subject{Kind: schema.SubjectText, Text: text} },
		func(text string) schema.Subject {
			return schema.Subject{Kind: schema.SubjectFiles, Files: []schema.File{{Path: "plan.md", Text: text}}}
		},
	} {
		var previous *schema.Memory
		review := func(text string, replies runtest.Replies) *schema.Result {
			o := runner.Options{Subject: subjectOf(text), Previous: previous}
			result := runtest.Run{Recipe: pullRecipe, Model: &runtest.Model{Replies: replies}, Options: o}.Finished(t)
			previous = result.Memory
			return result
		}
		const plan = "# Sessions\nKeep them in one node.\n"
		review(plan, runtest.Replies{"opening": cites("high||2|Keep them in one node.|No failover")})
		assert.Empty(t, review(plan, nil).Calls)
		result := review("Draft\n"+plan, runtest.Replies{"recheck": rechecks("F1", "fixed", "# Sessions")})
		assert.Equal(t, []any{schema.Failed, 3}, []any{result.Outcome, result.Findings[0].Line})
		assert.Equal(t, schema.Passed, review("Draft\n"+plan+"Add a replica.\n", runtest.Replies{"recheck": rechecks("F1", "fixed", "Add a replica.")}).Outcome)
	}
}

func TestAnEmptiedChangeStillCountsItsFindings(t *testing.T) {
	p := newPull(t, false)
	p.review(runtest.Replies{"opening": cites(blockerA)})
	p.Git("rm", "-q", "a.py", "b.py")
	first := p.memory
	assert.Equal(t, schema.Failed, p.review(nil).Outcome)
	p.memory = first
	assert.Equal(t, schema.Passed, p.review(runtest.Replies{"recheck": rechecks("F1", "fixed", lineA50)}).Outcome)
}

func TestAVerdictThatIsNoFindingIsReachedAgain(t *testing.T) {
	p := newPull(t, false)
	p.recipe = `
roles: {ann: {}}
steps: [{id: opening, dispatch: {to: ann, reply: findings}}]
outputs: {said: steps.opening.text}
gate: [{fail-if: 'outputs.said == "No."', message: Refused.}]
memory: {recheck: "Is it mended?"}
`
	refusal := runtest.Replies{"opening": {`{"summary": "No.", "findings": [{"title": "Vague", "severity": "low"}]}`}}
	p.review(refusal)
	p.edit("a.py", "a_10 =", "z_10 =")
	result := p.review(refusal)
	assert.Equal(t, []any{schema.Failed, schema.ScopeAll}, []any{result.Outcome, result.Since.Scope})
	assert.Contains(t, p.model.Prompts("recheck/ann")[0], "Is it mended?")
}

func TestAnIgnoreCoversOneFaultInOnePlace(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	for _, hasCommit := range []bool{true, false} {
		p := newPull(t, false)
		result := p.review(runtest.Replies{"opening": cites(blockerA)})
		p.ignore(result.Findings[0], map[bool]string{true: result.Subject.Head}[hasCommit])
		p.edit("a.py", "a_10 =", lineA50+"\na_10 =")
		same, distinct := runtest.Responds("F1 duplicate F2"), runtest.Responds("F1 distinct")
		for _, c := range []struct {
			finding, answer string
			want            schema.Outcome
			asked           int
		}{
			{"high|a.py|51|limit=50|No bound", distinct, schema.Passed, 0},
			{"high|a.py|51|limit=50|Unbounded", same, schema.Passed, 1},
			{"high|a.py|51|" + lineA50 + "|Another bug", distinct, schema.Failed, 1},
			{"high|a.py|51|" + lineA50 + "|Another bug", runtest.Down, schema.Failed, 1},
			{"high|a.py|10|" + lineA50 + "|No bound", same, schema.Failed, 0},
			{"critical|a.py|51|" + lineA50 + "|No bound", same, schema.Failed, 0},
		} {
			p.memory = nil
			result := p.review(runtest.Replies{"opening": cites(c.finding), "same_fault": {c.answer}})
			assert.Equal(t, []any{c.want, c.asked}, []any{result.Outcome, len(p.model.Prompts("same_fault"))}, c)
		}
	}
}

func TestIgnoringAgainAfterANearbyEditReplacesTheEntry(t *testing.T) {
	p := newPull(t, false)
	p.ignore(p.review(runtest.Replies{"opening": cites(blockerA)}).Findings[0], "")
	p.edit("a.py", "a_49 =", "added = 1\nz_49 =")
	p.memory = nil
	result := p.review(runtest.Replies{"opening": cites("high|a.py|51|limit=50|No bound")})
	require.Len(t, result.Dropped, 1)
	warnings, err := policy.AddIgnore(p.Dir, result, result.Dropped[0], "", "For now.", "2999-01-31")
	require.NoError(t, err)
	assert.Empty(t, warnings)
	assert.NotContains(t, p.Read(policy.IgnoreFile), "Known.")
}

func TestAnIgnoreWithNoPlace(t *testing.T) {
	p := newPull(t, false)
	fingerprint := p.review(runtest.Replies{"opening": cites(blockerA)}).Findings[0].Fingerprint
	p.Write(policy.IgnoreFile, "version: 1\nignores:\n  - {fingerprint: '"+fingerprint+"', title: No bound, file: a.py, severity: high, reason: Known.}\n")
	outcome := func(finding, answer string) schema.Outcome {
		p.memory = nil
		return p.review(runtest.Replies{"opening": cites(finding), "same_fault": {answer}}).Outcome
	}
	reworded := "high|a.py|50|" + lineA50 + "|Other words"
	assert.Equal(t, schema.Passed, outcome(blockerA, runtest.Responds("F1 distinct")))
	assert.Equal(t, schema.Passed, outcome(reworded, runtest.Responds()))
	assert.Equal(t, schema.Failed, outcome(reworded, runtest.Responds("F1 distinct")))
	assert.Equal(t, schema.Failed, p.review(nil).Outcome, "the model's word holds on the next push")
	p.edit("a.py", "a_90 =", lineA50+"\na_90 =")
	assert.Equal(t, schema.Failed, outcome("high|a.py|90|"+lineA50+"|Injection", runtest.Responds()))
}

func TestAReplacementNeedsItsExactLines(t *testing.T) {
	p := newPull(t, false)
	finding := func(line int) map[string]any {
		return map[string]any{"title": "T", "severity": "low", "file": "a.py", "line": line, "quote": lineA50, "replacement": "    a_50 = 0\n"}
	}
	result := p.review(runtest.Replies{"opening": {runtest.JSON(map[string]any{"findings": []any{finding(50), finding(48)}})}})
	assert.Equal(t, []string{"    a_50 = 0", ""}, []string{result.Findings[0].Replacement, result.Findings[1].Replacement})
}

// pushShare returns the prompt bytes of a one-line push to an 800-line change, as a share of the
// first review's. The recipe is diff, and the first review leaves two findings open.
func pushShare(t testing.TB, fresh bool) float64 {
	p := newPull(t, fresh)
	text, err := os.ReadFile("../recipes/diff.yaml")
	require.NoError(t, err)
	p.recipe = strings.TrimPrefix(string(text), "version: 1\nname: diff\n")
	p.Write("a.py", numberedLines("a", 400))
	p.Write("b.py", numberedLines("b", 400))
	sent := func() float64 { return float64(len(strings.Join(p.model.Prompts(""), ""))) }
	p.review(runtest.Replies{"opening/inspector": cites(blockerA, blockerB)})
	first := sent()
	p.edit("a.py", lineA50, "a_50 = bounded(request)")
	result := p.review(runtest.Replies{"recheck": rechecks("F1", "fixed", "a_50 = bounded(request)")})
	require.Equal(t, []string{"F2 carried b.py:20", "F1 fixed a.py:50"}, histories(result))
	return sent() / first
}

func TestAOneLinePushIsCheap(t *testing.T) {
	assert.LessOrEqual(t, pushShare(t, false), 0.15)
	assert.LessOrEqual(t, pushShare(t, true), 0.15)
}

func BenchmarkOneLinePush(b *testing.B) {
	for b.Loop() {
		b.ReportMetric(100*pushShare(b, false), "%prompt-bytes")
		b.ReportMetric(100*pushShare(b, true), "%prompt-bytes-fresh-clone")
	}
}
