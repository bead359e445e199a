package runner_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/repo/patch"
	"example.com/prr/internal/testkit/runtest"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

const lineOld30 = "old_30 = compute(request, limit=30)"

func (p *pull) reviewOf(s schema.Subject, replies runtest.Replies) *schema.Result {
	p.model = &runtest.Model{Replies: replies}
	result := runtest.Run{Recipe: p.recipe, Model: p.model, Options: runner.Options{Subject: s, Dir: p.Dir, Previous: p.memory}}.Result(p.t)
	if p.memory = result.Memory; p.fresh {
		p.memory.Head, p.memory.Reviewed.Head = strings.Repeat("1", 40), strings.Repeat("1", 40)
	}
	return result
}

func (p *pull) only(path string) schema.Subject {
	s := p.subject()
	s.Files = slices.DeleteFunc(s.Files, func(f schema.File) bool { return f.Path != path })
	return s
}

// onBase commits a file to the base, before the branch has commits of its own.
func (p *pull) onBase(path, text string) {
	p.Write(path, text)
	p.Git("add", path)
	p.Git("commit", "-m", "More")
	p.Git("branch", "-f", "base")
}

func series(path string, patches ...string) schema.Subject {
	s := schema.Subject{Kind: schema.SubjectDiff}
	for _, text := range patches {
		s.Files = append(s.Files, schema.File{Path: path, Change: "modified", Text: text})
	}
	return s
}

// Each case starts with F1 open on line 50 of a.py, and ends with the outcome that it returns.
func TestWhatClosesAFindingAndWhatOpensItAgain(t *testing.T) {
	const guard = "check(request)"
	fix := func(p *pull, quote string) {
		require.Equal(p.t, schema.Passed, p.review(fixedBy(quote)).Outcome)
		require.Equal(p.t, schema.Passed, p.review(nil).Outcome)
	}
	long := guard + strings.Repeat(" # and so on", 60)
	for name, c := range map[string]struct {
		want schema.Outcome
		then func(p *pull) runtest.Replies
	}{
		"its line indented": {schema.Failed, func(p *pull) runtest.Replies {
			p.edit("a.py", lineA50, "\t"+lineA50)
			return fixedBy(lineA50)
		}},
		"its line in a comment": {schema.Failed, func(p *pull) runtest.Replies {
			p.edit("b.py", "b_9 =", "# TODO: "+lineA50+"\nb_9 =")
			return fixedBy(lineA50)
		}},
		"an old line, after a review of other files": {schema.Failed, func(p *pull) runtest.Replies {
			p.reviewOf(p.only("b.py"), nil)
			return fixedBy("a_49 = compute(request, limit=49)")
		}},
		"a neighbour's text added to another file": {schema.Failed, func(p *pull) runtest.Replies {
			p.edit("b.py", "b_9 =", "a_47 = compute(request, limit=47)\nb_9 =")
			p.review(nil)
			p.edit("b.py", "b_90 =", "z_90 =")
			return fixedBy("a_47 = compute(request, limit=47)")
		}},
		"a fix that was raised again": {schema.Failed, func(p *pull) runtest.Replies {
			p.edit("a.py", "a_49 =", guard+"\na_49 =")
			p.review(runtest.Replies{"recheck": rechecks("F1", "fixed", guard), "opening": cites(strings.Replace(blockerA, "|50|", "|51|", 1)), "ruling": {runtest.Down}})
			return fixedBy(guard)
		}},
		"the guard of an edited line deleted": {schema.Failed, func(p *pull) runtest.Replies {
			p.edit("a.py", lineA50, guard+"\nrenamed = compute(request, limit=50)")
			fix(p, guard)
			p.edit("a.py", guard+"\n", "")
			return nil
		}},
		"a long guard deleted": {schema.Failed, func(p *pull) runtest.Replies {
			p.edit("a.py", "a_49 =", long+"\na_49 =")
			fix(p, guard)
			p.edit("a.py", long+"\n", "")
			return nil
		}},
		"an uncommented guard deleted": {schema.Failed, func(p *pull) runtest.Replies {
			p.edit("a.py", "a_20 =", "# "+guard+"\na_20 =")
			p.review(nil)
			p.edit("a.py", "# "+guard, guard)
			fix(p, guard)
			p.edit("a.py", guard+"\n", "")
			return nil
		}},
		"a guard deleted that has gained a copy": {schema.Failed, func(p *pull) runtest.Replies {
			p.edit("a.py", "a_49 =", guard+"\na_49 =")
			fix(p, guard)
			p.edit("a.py", "a_90 =", guard+"\na_90 =")
			p.review(nil)
			p.edit("a.py", guard+"\na_49 =", "a_49 =")
			return nil
		}},
		"a copy of the guard deleted": {schema.Passed, func(p *pull) runtest.Replies {
			p.edit("a.py", "a_49 =", guard+"\na_49 =")
			p.edit("a.py", "a_90 =", guard+"\na_90 =")
			fix(p, guard)
			p.edit("a.py", guard+"\na_90 =", "a_90 =")
			return nil
		}},
		"a guard deleted below its copy": {schema.Failed, func(p *pull) runtest.Replies {
			p.edit("a.py", "a_9 =", guard+"\na_9 =")
			p.edit("a.py", "a_49 =", guard+"\na_49 =")
			fix(p, guard)
			p.edit("a.py", guard+"\na_49 =", "a_49 =")
			return nil
		}},
		"a guard disabled whose body has a copy": {schema.Failed, func(p *pull) runtest.Replies {
			p.edit("a.py", "a_9 =", "\treturn None\na_9 =")
			p.review(nil)
			p.edit("a.py", "a_49 =", "if user is None:\n\treturn None\na_49 =")
			fix(p, "if user is None:\n\treturn None")
			p.edit("a.py", "if user is None:", "if False:")
			return nil
		}},
		"the body deleted of a guard that was missed once": {schema.Failed, func(p *pull) runtest.Replies {
			p.edit("a.py", "a_49 =", guard+"\n{\n\tabort(now)\n}\na_49 =")
			p.review(nil)
			p.edit("b.py", "b_9 =", "z_9 =")
			fix(p, guard)
			p.edit("a.py", "\tabort(now)\n", "")
			return nil
		}},
		"a distant guard deleted whose old copy is close by": {schema.Failed, func(p *pull) runtest.Replies {
			p.edit("a.py", "a_30 =", guard+"\na_30 =")
			p.edit("a.py", "a_49 =", guard+"\na_49 =")
			p.memory = nil
			p.review(runtest.Replies{"opening": cites(strings.Replace(blockerA, "|50|", "|52|", 1))})
			p.edit("a.py", "a_9 =", guard+"\na_9 =")
			fix(p, guard)
			p.edit("a.py", guard+"\na_9 =", "a_9 =")
			return nil
		}},
		"its file emptied": {schema.Passed, func(p *pull) runtest.Replies {
			p.Write("a.py", "")
			return fixedBy(lineA50)
		}},
		"a guard moved below it": {schema.Failed, func(p *pull) runtest.Replies {
			p.edit("a.py", "a_49 =", guard+"\na_49 =")
			fix(p, guard)
			p.edit("a.py", guard+"\n", "")
			p.edit("a.py", "a_51 =", guard+"\na_51 =")
			return nil
		}},
		"a guard indented": {schema.Failed, func(p *pull) runtest.Replies {
			p.edit("a.py", "a_49 =", guard+"\na_49 =")
			fix(p, guard)
			p.edit("a.py", guard, "\t"+guard)
			return nil
		}},
		"a guard's body deleted": {schema.Failed, func(p *pull) runtest.Replies {
			p.edit("a.py", "a_49 =", guard+"\n\tabort(now)\na_49 =")
			fix(p, guard)
			p.edit("a.py", "\tabort(now)\n", "")
			return nil
		}},
		"a guard moved below an edited line": {schema.Failed, func(p *pull) runtest.Replies {
			const block = "first(step)\nsecond(step)\n" + guard + "\nthird(step)\nlast(step)\n"
			p.edit("a.py", lineA50, block+"renamed = 50")
			fix(p, guard)
			p.edit("a.py", block+"renamed = 50\n", "renamed = 50\n"+block)
			return nil
		}},
		"the guard's file emptied": {schema.Failed, func(p *pull) runtest.Replies {
			p.edit("b.py", "b_9 =", guard+"\nb_9 =")
			fix(p, guard)
			p.Write("b.py", "")
			return nil
		}},
		"a guarded file renamed": {schema.Passed, func(p *pull) runtest.Replies {
			p.edit("a.py", "a_49 =", guard+"\na_49 =")
			fix(p, guard)
			p.Git("mv", "a.py", "c.py")
			return nil
		}},
		"an empty file filled": {schema.Passed, func(p *pull) runtest.Replies {
			p.Write("limits.py", "")
			p.review(nil)
			p.Write("limits.py", guard+"\n")
			return fixedBy(guard)
		}},
		"its line deleted, which has a copy": {schema.Passed, func(p *pull) runtest.Replies {
			p.edit("a.py", "a_90 =", lineA50+"\na_90 =")
			p.review(nil)
			p.edit("a.py", lineA50+"\n", "")
			return fixedBy(lineA50)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			withAndWithoutCommits(t, func(t *testing.T, p *pull) {
				p.review(runtest.Replies{"opening": cites(blockerA)})
				assert.Equal(t, c.want, p.review(c.then(p)).Outcome)
			})
		})
	}
}

func TestWhatGitRemembersNearAFinding(t *testing.T) {
	p := newPull(t, false)
	p.review(runtest.Replies{"opening": cites(blockerA)})
	const deleted = "a_45 = compute(request, limit=45)\n"
	p.edit("a.py", deleted, "check(request)\n")
	p.reviewOf(p.only("b.py"), nil)
	missed := p.memory
	for _, quote := range []string{deleted, "check(request)"} {
		p.memory = missed
		assert.Equal(t, schema.Passed, p.review(fixedBy(quote)).Outcome, quote)
	}
}

func TestALineThatComesBackAmongNewNeighbours(t *testing.T) {
	p := newPull(t, false)
	p.review(runtest.Replies{"opening": cites(blockerA)})
	p.edit("a.py", "a_1 =", "import os\na_1 =")
	for _, name := range []string{"a_48", "a_49", "a_50", "a_51", "a_52"} {
		p.edit("a.py", name+" = compute(", name+" = safely(")
	}
	require.Equal(t, schema.Passed, p.review(fixedBy(lineA50)).Outcome)
	p.edit("a.py", "a_50 = safely(", "a_50 = compute(")
	assert.Equal(t, []string{"F1 carried a.py:51"}, histories(p.review(nil)))
}

func TestAReopenedFindingIsAsItWas(t *testing.T) {
	p := newPull(t, true)
	p.review(runtest.Replies{"opening": {`{"findings": [{"title": "T", "severity": "high", "file": "a.py", "line": 50, "end_line": 55}]}`}})
	p.memory.Findings[0].Status = schema.Consensus
	p.Write("a.py", "pass\n")
	require.Equal(t, schema.Passed, p.review(fixedBy(lineA50)).Outcome)
	p.Write("a.py", numberedLines("a", 100))
	f := p.review(nil).Findings[0]
	assert.Equal(t, []any{schema.Consensus, 50, 55}, []any{f.Status, f.Line, f.EndLine})
}

func TestFindingsAboutRemovedLines(t *testing.T) {
	removal := runtest.Replies{"opening": cites("high|old.py|30|-" + lineOld30 + "|Guard removed")}
	withAndWithoutCommits(t, func(t *testing.T, p *pull) {
		p.edit("old.py", lineOld30+"\n", "")
		p.edit("old.py", "old_50 =", lineOld30+"\nold_50 =")
		p.review(removal)
		p.edit("a.py", "a_10 =", "z_10 =")
		assert.Equal(t, schema.Failed, p.review(fixedBy(lineOld30)).Outcome, "it was only moved")
		p.edit("old.py", "old_31 =", "check(request)\nold_31 =")
		p.review(nil)
		p.edit("a.py", "a_11 =", "z_11 =")
		assert.Equal(t, schema.Passed, p.review(fixedBy("check(request)")).Outcome, "a fix that was missed once")
	})
	p := newPull(t, false)
	p.Git("rm", "-q", "old.py")
	p.review(removal)
	p.edit("b.py", "b_9 =", "check(request)\nb_9 =")
	assert.Equal(t, schema.Failed, p.reviewOf(p.only("b.py"), fixedBy("check(request)")).Outcome, "a review of other files")
}

func TestAFileThatTheBaseHasTakenIsLeftOut(t *testing.T) {
	p := newPull(t, false)
	p.review(runtest.Replies{"opening": cites(blockerA)})
	p.Git("branch", "-f", "base")
	p.edit("b.py", "b_9 =", "check(request)\nb_9 =")
	assert.Equal(t, schema.Failed, p.review(fixedBy("check(request)")).Outcome)
}

func TestAFindingFollowsASecondRename(t *testing.T) {
	p := newPull(t, true)
	p.Git("mv", "old.py", "first.py")
	p.review(runtest.Replies{"opening": cites("high|first.py|30|" + lineOld30 + "|No bound")})
	p.Git("mv", "first.py", "second.py")
	assert.Equal(t, []string{"F1 carried second.py:30"}, histories(p.review(fixedBy(lineOld30))))
}

func TestAnIgnoreLapsesWhenItsCodeIsRewritten(t *testing.T) {
	p := newPull(t, true)
	p.ignore(p.review(runtest.Replies{"opening": cites(blockerA)}).Findings[0], "")
	require.Equal(t, schema.Passed, p.review(nil).Outcome)
	p.Write("a.py", numberedLines("z", 100))
	assert.Equal(t, schema.Failed, p.review(nil).Outcome)
}

func TestARuleOnAMergedFindingFailsAgain(t *testing.T) {
	p := newPull(t, false)
	p.recipe = strings.Replace(p.recipe, "any(steps.ruling.findings, .rank >= high)", "len(steps.opening.findings) >= 2", 1)
	require.Equal(t, schema.Failed, p.review(runtest.Replies{"opening": cites(blockerA, blockerB), "ruling": merges}).Outcome)
	assert.Equal(t, schema.ScopeAll, p.review(nil).Since.Scope)
}

func TestMemoryOfPatches(t *testing.T) {
	const first, second = "@@ -1,1 +1,2 @@\n import os\n+begin(work)\n", "@@ -70,1 +70,2 @@\n start(work)\n+run(query_text)\n"
	edited := strings.Replace(first, "begin", "open", 1)
	p := newPull(t, false)
	p.reviewOf(series("a.py", first, second), runtest.Replies{"opening": cites("high|a.py|71|run(query_text)|Injection")})
	both := p.memory
	assert.Equal(t, []string{"F1 carried a.py:71"}, histories(p.reviewOf(series("a.py", edited, second), fixedBy("run(query_text)"))))
	p.memory = both
	assert.Equal(t, schema.ScopeAll, p.reviewOf(series("a.py", first), nil).Since.Scope, "a patch was dropped")

	p.memory = nil
	p.Write("a.py", "import os\nbegin(work)\n"+numberedLines("a", 100))
	require.Equal(t, []string{"F1 single a.py:52"}, histories(p.reviewOf(series("a.py", first), runtest.Replies{"opening": cites(blockerA)})))
	assert.Equal(t, []string{"F1 carried a.py:52"}, histories(p.reviewOf(series("a.py", edited), fixedBy(lineA50))), "beyond the hunks")
}

func TestNoChangeGoesUnshown(t *testing.T) {
	sent := func(p *pull) string { return strings.Join(p.model.Prompts("opening"), "") }
	t.Run("an untracked file", func(t *testing.T) {
		p := newPull(t, false)
		p.review(nil)
		s := p.only("a.py")
		p.Git("reset", "-q", "base")
		p.edit("a.py", "a_10 =", "unseen =")
		s.Head, s.Files[0].Text = "", patch.Addition(p.Read("a.py"))
		p.reviewOf(s, nil)
		assert.Contains(t, sent(p), "+unseen =")
	})
	t.Run("a rename undone", func(t *testing.T) {
		p := newPull(t, false)
		p.Git("mv", "old.py", "new.py")
		p.review(nil)
		p.Git("mv", "new.py", "old.py")
		assert.Equal(t, schema.ScopeAll, p.review(nil).Since.Scope)
	})
	t.Run("a rename undone, and its edit kept", func(t *testing.T) {
		p := newPull(t, false)
		p.edit("old.py", "old_5 =", "new_5 =")
		p.Git("mv", "old.py", "new.py")
		p.review(nil)
		p.Git("mv", "new.py", "old.py")
		assert.Equal(t, schema.ScopeAll, p.review(nil).Since.Scope)
	})
	t.Run("the last line feed", func(t *testing.T) {
		withAndWithoutCommits(t, func(t *testing.T, p *pull) {
			p.review(nil)
			p.edit("a.py", "a_1 =", "z_1 =")
			p.edit("a.py", "limit=100)\n", "limit=100)")
			p.review(nil)
			assert.Contains(t, sent(p), "+a_100 =")
			p.edit("a.py", "limit=100)", "limit=100)\n")
			p.review(nil)
			assert.Contains(t, sent(p), "+a_100 =")
		})
	})
	t.Run("a mode changed with an edit", func(t *testing.T) {
		p := newPull(t, false)
		require.NoError(t, os.Chmod(p.Path("a.py"), 0o755))
		p.review(nil)
		p.edit("a.py", "a_1 =", "z_1 =")
		require.NoError(t, os.Chmod(p.Path("a.py"), 0o644))
		p.review(nil)
		assert.Contains(t, sent(p), "100755 to 100644")
	})
	t.Run("a copy that becomes a rename", func(t *testing.T) {
		p := newPull(t, false)
		p.Write("new.py", p.Read("old.py"))
		p.review(nil)
		p.Git("rm", "-q", "old.py")
		p.edit("new.py", "old_5 =", "new_5 =")
		p.review(nil)
		assert.Contains(t, sent(p), "old.py")
	})
	t.Run("a hunk undone", func(t *testing.T) {
		p := newPull(t, true)
		p.onBase("c.py", numberedLines("c", 400))
		p.edit("c.py", "c_10 =", numberedLines("early", 40)+"c_10 =")
		p.edit("c.py", "c_200 =", "check()\nc_200 =")
		p.review(nil)
		p.edit("c.py", "check()\n", "")
		p.review(nil)
		assert.Contains(t, sent(p), "+early_1 =")
	})
	t.Run("a line in another function", func(t *testing.T) {
		const moved = "@@ -5,2 +5,3 @@ def delete():\n \tbegin()\n+\tcheck()\n \tcommit()\n"
		p := newPull(t, false)
		p.reviewOf(series("c.py", moved), nil)
		p.reviewOf(series("c.py", strings.Replace(moved, "delete", "create", 1)), nil)
		assert.Contains(t, sent(p), "check()")
	})
}

func TestARemovedLineThatComesBack(t *testing.T) {
	t.Run("one of several cited", func(t *testing.T) {
		p := newPull(t, false)
		p.review(runtest.Replies{"opening": {`{"findings": [{"title": "T", "severity": "high", "file": "a.py", "line": 49, "end_line": 51}]}`}})
		p.edit("a.py", "limit=49)\n"+lineA50, "limit=0)")
		require.Equal(t, schema.Passed, p.review(fixedBy(lineA50)).Outcome)
		p.edit("a.py", "a_51 =", lineA50+"\na_51 =")
		assert.Equal(t, schema.Failed, p.review(nil).Outcome)
	})
	t.Run("while a copy goes", func(t *testing.T) {
		const early = "return early(now)\n"
		p := newPull(t, false)
		p.edit("a.py", "a_60 =", early+"a_60 =")
		p.edit("a.py", "a_90 =", early+"a_90 =")
		p.review(runtest.Replies{"opening": cites(blockerA)})
		p.edit("a.py", early+"a_60 =", "a_60 =")
		require.Equal(t, schema.Passed, p.review(fixedBy(early)).Outcome)
		p.edit("a.py", early+"a_90 =", "a_90 =")
		p.edit("a.py", "a_60 =", early+"a_60 =")
		assert.Equal(t, schema.Failed, p.review(nil).Outcome)
	})
}

func TestAFixIsUndoneWithoutGit(t *testing.T) {
	const fault, guard = "@@ -70,1 +70,2 @@\n start(work)\n+run(query_text)\n", "@@ -80,1 +80,2 @@\n stop(work)\n+check(work)\n"
	const revert, removal = "@@ -80,2 +80,1 @@\n stop(work)\n-check(work)\n", "@@ -90,2 +91,1 @@\n stop(work)\n-check(work)\n"
	files := func(other ...schema.File) schema.Subject {
		return schema.Subject{Kind: schema.SubjectFiles, Files: append(other, schema.File{Path: "c.py", Text: numberedLines("c", 70) + "run(query_text)\n"})}
	}
	for name, versions := range map[string][3]schema.Subject{
		"by a later patch":  {series("c.py", fault), series("c.py", fault+guard), series("c.py", fault+guard, revert)},
		"by a dropped hunk": {series("c.py", fault), series("c.py", fault+removal), series("c.py", fault)},
		"by a deleted file": {files(schema.File{Path: "d.py", Text: "pass\n"}), files(schema.File{Path: "d.py", Text: "pass\ncheck(work)\n"}), files()},
	} {
		p := newPull(t, false)
		p.reviewOf(versions[0], runtest.Replies{"opening": cites("high|c.py|71|run(query_text)|Injection")})
		require.Equal(t, schema.Passed, p.reviewOf(versions[1], fixedBy("check(work)")).Outcome, name)
		assert.Equal(t, schema.Failed, p.reviewOf(versions[2], nil).Outcome, name)
	}
}
