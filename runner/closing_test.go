package runner_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/policy"
	"example.com/prr/internal/testkit/runtest"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

func (p *pull) ignore(f schema.Finding, commit string) {
	p.t.Setenv("XDG_STATE_HOME", p.t.TempDir())
	_, err := policy.AddIgnore(p.Dir, &schema.Result{}, f, commit, "Known.", "")
	require.NoError(p.t, err)
}

func fixedBy(quote string) runtest.Replies {
	return runtest.Replies{"recheck": rechecks("F1", "fixed", quote)}
}

var merges = []string{`{"summary": "One.", "responses": [{"id": "F2", "stance": "duplicate", "same_as": "F1"}]}`}

func TestAGroupIsRememberedByAMemberThatCounts(t *testing.T) {
	for _, dropIf := range []string{"", `drop-if: .title == "No bound"` + "\n"} {
		p := newPull(t, false)
		if p.recipe += dropIf; dropIf == "" {
			p.ignore(p.review(runtest.Replies{"opening": cites(blockerA)}).Findings[0], "")
			p.memory = nil
		}
		require.Equal(t, []string{"F1 single a.py:50"}, histories(p.review(runtest.Replies{"opening": cites(blockerA, blockerB), "ruling": merges})))
		result := p.review(nil)
		assert.Equal(t, []any{schema.Failed, []string{"F1 carried b.py:20"}}, []any{result.Outcome, histories(result)})
	}
}

func TestWhatWasSaidOfAClosedFindingDoesNotWait(t *testing.T) {
	p := newPull(t, false)
	p.review(runtest.Replies{"opening": cites(blockerA)})
	o := runner.Options{Waivers: []schema.Waiver{{Finding: "F1", Who: "ann"}}}
	p.push(nil, o)
	o.Waivers = append(o.Waivers, schema.Waiver{Finding: "F1", Who: "bob"}, schema.Waiver{Finding: "F3", Who: "bob"})
	o.Disputes = []schema.Reply{{Finding: "F1", Text: "Minor."}}
	p.edit("a.py", "a_51", "z_51")
	p.push(runtest.Replies{"opening": cites(strings.Replace(blockerA, "high", "critical", 1), blockerB)}, o)
	open := []string{"F1 carried a.py:50", "F3 carried b.py:20"}
	reopened := p.memory
	assert.Equal(t, open, histories(p.push(nil, runner.Options{Waivers: o.Waivers})))
	p.memory = reopened
	assert.Equal(t, open, histories(p.push(runtest.Replies{"recheck": rechecks("F1", "withdrawn", "")}, runner.Options{Disputes: o.Disputes})))
}

func TestAWaiverDoesNotSpreadThroughAMerge(t *testing.T) {
	p := newPull(t, false)
	p.review(runtest.Replies{"opening": cites(blockerA)})
	p.edit("b.py", "b_21", "z_21")
	ruling := strings.NewReplacer("F2", "F3", "F1", "F2").Replace(merges[0])
	replies := runtest.Replies{"opening": cites(blockerA, blockerB), "ruling": {ruling}}
	assert.Equal(t, schema.Failed, p.push(replies, runner.Options{Waivers: []schema.Waiver{{Finding: "F1"}}}).Outcome)
}

func TestAReviewOfOtherFilesClosesNothing(t *testing.T) {
	for _, kind := range []schema.SubjectKind{schema.SubjectDiff, schema.SubjectFiles} {
		p := newPull(t, false)
		review := func(replies runtest.Replies, paths ...string) schema.Outcome {
			s := p.subject()
			s.Files = slices.DeleteFunc(s.Files, func(f schema.File) bool { return !slices.Contains(paths, f.Path) })
			if kind == schema.SubjectFiles {
				s = schema.Subject{Kind: kind}
				for _, path := range paths {
					s.Files = append(s.Files, schema.File{Path: path, Text: p.Read(path)})
				}
			}
			o := runner.Options{Subject: s, Dir: p.Dir, Previous: p.memory}
			result := runtest.Run{Recipe: p.recipe, Model: &runtest.Model{Replies: replies}, Options: o}.Finished(t)
			p.memory = result.Memory
			return result.Outcome
		}
		review(runtest.Replies{"opening": cites(blockerA)}, "a.py")
		first := p.memory
		p.edit("b.py", "b_9 =", "check(a_50)\nb_9 =")
		assert.Equal(t, schema.Failed, review(fixedBy("check(a_50)"), "b.py"), kind)
		p.memory = first
		review(nil, "b.py")
		assert.Equal(t, schema.Failed, review(fixedBy("a_49 = compute(request, limit=49)"), "a.py", "b.py"), kind)
	}
}

func TestFindingsOfAnIncompleteReview(t *testing.T) {
	withAndWithoutCommits(t, func(t *testing.T, p *pull) {
		p.review(nil)
		p.edit("a.py", lineA50, "query = build(request)\nrun(query)")
		p.review(runtest.Replies{"opening": cites("high|a.py|51|run(query)|Injection"), "ruling": {runtest.Down}})
		incomplete := p.memory
		assert.Equal(t, schema.Failed, p.review(fixedBy("query = build(request)")).Outcome, "a line older than the finding")
		p.edit("b.py", "b_10 =", "z_10 =")
		assert.Equal(t, schema.Failed, p.review(fixedBy("query = build(request)")).Outcome, "on a later push too")
		p.memory = incomplete
		p.Write("a.py", numberedLines("a", 100))
		p.Write("b.py", numberedLines("b", 100))
		assert.Equal(t, schema.Passed, p.review(fixedBy("run(query)")).Outcome, "back to what was reviewed")
	})
}

// As when a job is stopped after it starts a thread, and the finding is recovered into the memory before.
func TestAFindingThatIsNewerThanItsMemory(t *testing.T) {
	withAndWithoutCommits(t, func(t *testing.T, p *pull) {
		p.review(nil)
		older := *p.memory
		p.edit("a.py", lineA50, "query = build(request)\nrun(query)")
		p.review(runtest.Replies{"opening": cites("high|a.py|51|run(query)|Injection")})
		older.Findings, older.Raised = p.memory.Findings, p.memory.Raised
		older.Findings[0].Head = p.memory.Head
		p.memory = &older
		assert.Equal(t, schema.Failed, p.review(fixedBy("query = build(request)")).Outcome, "a line older than the finding")
		p.memory = &older
		p.edit("a.py", "run(query)", "run(escape(query))")
		assert.Equal(t, schema.Passed, p.review(fixedBy("run(escape(query))")).Outcome)
	})
}

func TestAFindingDoesNotJumpToACopy(t *testing.T) {
	const query = "rows, err = db.query(text)"
	withAndWithoutCommits(t, func(t *testing.T, p *pull) {
		for _, line := range []string{"a_20 =", "a_70 ="} {
			p.edit("a.py", line, query+"\nif err is not None:\n"+line)
		}
		p.review(runtest.Replies{"opening": cites("high|a.py|20|" + query + "|Injection")})
		p.edit("a.py", query, "rows, err = db.query(text, args)")
		assert.Equal(t, []string{"F1 fixed a.py:20"}, histories(p.review(fixedBy("rows, err = db.query(text, args)"))))
		assert.Equal(t, []string{"F1 fixed a.py:20"}, histories(p.review(nil)))
	})
}

func TestGitTellsIdenticalBlocksApart(t *testing.T) {
	p := newPull(t, false)
	for _, line := range []string{"a_20 =", "a_70 ="} {
		p.edit("a.py", line, "connect()\nbegin()\ndb.execute(query_text)\ncommit()\nclose()\n"+line)
	}
	p.review(runtest.Replies{"opening": cites("high|a.py|22|db.execute(query_text)|Injection")})
	p.edit("a.py", "db.execute(query_text)", "db.execute(SAFE, args)")
	p.review(fixedBy("db.execute(SAFE, args)"))
	assert.Equal(t, []string{"F1 fixed a.py:22"}, histories(p.review(nil)))
}

func TestAGuardFixesAFindingWhileItIsThere(t *testing.T) {
	withAndWithoutCommits(t, func(t *testing.T, p *pull) {
		p.review(runtest.Replies{"opening": cites(blockerA)})
		p.edit("a.py", "a_46 =", "check(request)\na_46 =")
		guarded := p.memory
		assert.Equal(t, schema.Failed, p.review(nil).Outcome)
		p.edit("b.py", "b_10 =", "z_10 =")
		assert.Equal(t, schema.Passed, p.review(fixedBy("check(request)")).Outcome, "a fix that was missed once")
		assert.Contains(t, p.model.Prompts("recheck")[0], "+check(request)")

		p.memory = guarded
		require.Equal(t, schema.Passed, p.review(fixedBy("check(request)")).Outcome)
		assert.Equal(t, schema.Passed, p.review(nil).Outcome)
		p.edit("a.py", "check(request)\n", "")
		assert.Equal(t, []string{"F1 carried a.py:50"}, histories(p.review(nil)))
	})
}

func TestFixesAfterAForcedPush(t *testing.T) {
	p := newPull(t, true)
	p.edit("a.py", "a_90 =", "lock.acquire()\na_90 =")
	p.review(runtest.Replies{"opening": cites(blockerA)})
	first := p.memory
	const before = "a_49 = compute(request, limit=49)\n"
	p.edit("a.py", before, "")
	assert.Equal(t, schema.Passed, p.review(fixedBy(before)).Outcome)
	p.memory = first
	p.edit("a.py", lineA50, before+"lock.acquire()\n"+lineA50)
	assert.Equal(t, schema.Passed, p.review(fixedBy("lock.acquire()")).Outcome)
}

func TestARemovedLineOfARenamedFileKeepsItsPlace(t *testing.T) {
	p := newPull(t, false)
	const guard = "old_30 = compute(request, limit=30)"
	p.Git("mv", "old.py", "new.py")
	p.edit("new.py", guard+"\n", "")
	p.review(runtest.Replies{"opening": cites("high|new.py|30|-" + guard + "|Guard removed")})
	assert.Equal(t, []string{"F1 carried new.py:30"}, histories(p.review(nil)))
}

func TestBeingRaisedAgainDoesNotLowerAFinding(t *testing.T) {
	p := newPull(t, false)
	p.review(runtest.Replies{"opening": cites(blockerA)})
	p.memory.Findings[0].Status = schema.Contested
	p.edit("a.py", "a_51", "z_51")
	assert.Equal(t, schema.Single, p.review(runtest.Replies{"opening": cites(blockerA)}).Findings[0].Status)
}

func TestWhatAnIgnoreFollows(t *testing.T) {
	raise := func(p *pull, findings ...string) *schema.Result {
		p.memory = nil
		return p.review(runtest.Replies{"opening": cites(findings...), "ruling": merges})
	}
	t.Run("a rename", func(t *testing.T) {
		p := newPull(t, false)
		result := raise(p, blockerA)
		p.ignore(result.Findings[0], result.Subject.Head)
		moved := strings.Replace(blockerA, "a.py", "c.py", 1)
		p.Write("c.py", p.Read("a.py"))
		assert.Equal(t, schema.Failed, raise(p, moved).Outcome, "a copy")
		p.Git("rm", "-q", "a.py")
		assert.Equal(t, schema.Passed, raise(p, moved).Outcome)
	})
	t.Run("another category", func(t *testing.T) {
		p := newPull(t, false)
		reply := `{"findings": [{"title": "No tests", "severity": "high", "file": "a.py", "category": "testing"}]}`
		p.ignore(p.review(runtest.Replies{"opening": {reply}}).Findings[0], "")
		p.memory = nil
		assert.Equal(t, schema.Passed, p.review(runtest.Replies{"opening": {strings.Replace(reply, "testing", "security", 1)}}).Outcome)
	})
	t.Run("no copy of a duplicate's line", func(t *testing.T) {
		p := newPull(t, false)
		p.ignore(raise(p, blockerA, blockerB).Findings[0], "")
		p.edit("b.py", "b_90 =", "b_20 = compute(request, limit=20)\nb_90 =")
		assert.Equal(t, schema.Passed, raise(p, blockerB).Outcome)
		assert.Equal(t, schema.Failed, raise(p, strings.Replace(blockerB, "|20|", "|90|", 1)).Outcome)
	})
	t.Run("no edit", func(t *testing.T) {
		p := newPull(t, false)
		p.ignore(raise(p, blockerA).Findings[0], "")
		require.Equal(t, schema.Passed, p.review(nil).Outcome)
		p.edit("a.py", lineA50, "a_50 = compute(request)")
		assert.Equal(t, schema.Failed, p.review(nil).Outcome)
	})
}

func TestRepliesAndWaiversAreCutOnlyOnceScreened(t *testing.T) {
	p := newPull(t, false)
	p.review(runtest.Replies{"opening": cites(blockerA, blockerB)})
	const address = "postgres://app:Xk29fLq7" + "§pW4zR8mN3vB6tY1cD5h@db.internal/x"
	key := "> -----BEGIN RSA PRIVATE" + " KEY-----\n> " + strings.Repeat("MIIEowIBAAKCAQEAx7Gq2LmZ9vTk4RbW", 2) + "\n> Qz8Lw3Kd9Tb2\n> -----END RSA PRIVATE KEY-----\n"
	result := p.push(runtest.Replies{"recheck": rechecks("F1", "stands", "")}, runner.Options{
		Waivers: []schema.Waiver{{Finding: "F2", Who: "ann", Reason: strings.Repeat("a\n", 135) + address + strings.Repeat(" b", 500)}},
		Disputes: []schema.Reply{
			{Finding: "F1", Text: "> " + strings.Repeat("a ", 234) + address + strings.Repeat("\n> more", 900) + "\nIt is guarded."},
			{Finding: "F1", Text: key + "Only a sample."},
		},
	})
	sent, why := p.model.Prompts("recheck")[0], result.Dropped[0].Why
	assert.Regexp(t, "(?s)It is guarded.*Only a sample", sent)
	assert.Regexp(t, "^waived by ann: a a .{295}…$", why)
	assert.NotRegexp(t, "Xk29|Qz8Lw3", sent+why)
}
