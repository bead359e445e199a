package runner_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/repo/patch"
	"example.com/prr/internal/testkit/runtest"
	"example.com/prr/schema"
)

// upstream merges a new commit of the base that adds up.py.
func (p *pull) upstream(text string) {
	p.Git("checkout", "-q", "base")
	p.Write("up.py", text)
	p.Commit("Upstream")
	p.Git("checkout", "-q", "-")
	p.Git("merge", "-q", "--no-edit", "base")
}

func TestAFileThatHasLeftTheSubjectStaysUnread(t *testing.T) {
	for name, raise := range map[string]func(p *pull){
		"a removed line": func(p *pull) {
			p.edit("old.py", lineOld30+"\n", "")
			p.review(runtest.Replies{"opening": cites("high|old.py|30|-" + lineOld30 + "|Guard removed")})
		},
		"a line beyond the hunks": func(p *pull) {
			p.edit("old.py", "old_1 =", "new_1 =")
			p.review(runtest.Replies{"opening": cites("high|old.py|30|" + lineOld30 + "|No bound")})
			p.memory.Findings[0].InDiff = false
		},
		"an edited line": func(p *pull) {
			p.review(runtest.Replies{"opening": cites(blockerA)})
			p.edit("a.py", "a_50 =", "z_50 =")
			p.review(nil)
		},
		"an edited neighbour": func(p *pull) {
			p.review(runtest.Replies{"opening": cites(blockerA)})
			p.edit("a.py", "a_48 =", "z_48 =")
			p.review(nil)
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPull(t, false)
			raise(p)
			p.Git("branch", "-f", "base")
			for _, guard := range []string{"check(request)", "verify(request)"} {
				p.edit("b.py", "b_9 =", guard+"\nb_9 =")
				require.Equal(t, schema.Failed, p.review(fixedBy(guard)).Outcome, guard)
			}
		})
	}
	t.Run("a patch of other files", func(t *testing.T) {
		p := newPull(t, false)
		both := series("d.py", patch.Addition("pass\n"), patch.Addition("run(query_text)\n"))
		both.Files[1].Path = "c.py"
		p.reviewOf(both, runtest.Replies{"opening": cites("high|c.py|1|run(query_text)|Injection")})
		assert.Equal(t, schema.Failed, p.reviewOf(series("d.py", patch.Addition("pass\ncheck(work)\n")), fixedBy("check(work)")).Outcome)
	})
	t.Run("a change of mode", func(t *testing.T) {
		p := newPull(t, false)
		require.NoError(t, os.Chmod(p.Path("old.py"), 0o755))
		p.review(runtest.Replies{"opening": {`{"findings": [{"title": "T", "severity": "high", "file": "old.py"}]}`}})
		p.memory.Findings[0].InDiff = false
		p.edit("b.py", "b_9 =", "check(request)\nb_9 =")
		assert.Equal(t, schema.Failed, p.reviewOf(p.only("b.py"), fixedBy("check(request)")).Outcome)
	})
}

// Each case starts with F1 open on line 50 of a.py, and returns what the recheck quotes.
func TestFixesThatOnlyGitCanShow(t *testing.T) {
	const guard, distant = "check(request)", "a_90 = compute(request, limit=90)\n"
	for name, fix := range map[string]func(p *pull) string{
		"a new file, on a new base": func(p *pull) string {
			p.upstream("pass\n")
			p.Write("c.py", guard+"\n")
			return guard
		},
		"a distant deletion, on a new base": func(p *pull) string {
			p.upstream("pass\n")
			p.edit("a.py", distant, "")
			return distant
		},
		"a new file, while a file becomes a folder": func(p *pull) string {
			p.Git("rm", "-q", "b.py")
			p.Write("b.py/c.py", guard+"\n")
			return guard
		},
		"a renamed file, with no complete review": func(p *pull) string {
			p.memory.Reviewed = nil
			p.edit("a.py", "a_9 =", guard+"\na_9 =")
			p.Git("mv", "a.py", "c.py")
			return guard
		},
		"a reverted file, with no complete review": func(p *pull) string {
			p.memory.Reviewed = nil
			p.Git("rm", "-q", "b.py")
			return "b_9 = compute(request, limit=9)"
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPull(t, false)
			p.review(runtest.Replies{"opening": cites(blockerA)})
			assert.Equal(t, schema.Passed, p.review(fixedBy(fix(p))).Outcome)
		})
	}
}

func TestALineOfTheBaseProvesNoFix(t *testing.T) {
	const line = "b_9 = compute(request, limit=9)"
	for _, complete := range []bool{true, false} {
		p := newPull(t, false)
		p.review(runtest.Replies{"opening": cites(blockerA)})
		if p.memory.Reviewed.Files[1].Digest, p.memory.Reviewed.Files[1].Lines = "other", "AAA"; !complete {
			p.memory.Reviewed = nil
		}
		p.upstream(line + "\n")
		assert.Equal(t, schema.Failed, p.review(fixedBy(line)).Outcome, complete)
	}
}

func TestAFixIsKeptWhole(t *testing.T) {
	t.Run("a restored block", func(t *testing.T) {
		const last = "old_32 = compute(request, limit=32)\n"
		p := newPull(t, true)
		whole := p.Read("old.py")
		p.edit("old.py", lineOld30+"\nold_31 = compute(request, limit=31)\n"+last, "")
		p.review(runtest.Replies{"opening": {`{"findings": [{"title": "T", "severity": "high", "file": "old.py", "line": 30, "end_line": 32, "quote": "-` + lineOld30 + `"}]}`}})
		p.Write("old.py", whole)
		require.Equal(t, schema.Passed, p.review(fixedBy(lineOld30)).Outcome)
		p.edit("old.py", last, "")
		assert.Equal(t, schema.Failed, p.review(nil).Outcome)
	})
}

func TestACitedLineIsNotTakenForRemoved(t *testing.T) {
	t.Run("a link", func(t *testing.T) {
		p := newPull(t, false)
		require.NoError(t, os.Symlink("missing/settings", p.Path("conf")))
		subject := func() schema.Subject {
			s := p.subject()
			s.Files[2].Change += ", symbolic link"
			return s
		}
		p.reviewOf(subject(), runtest.Replies{"opening": cites("high|conf|1|missing/settings|Dangles")})
		p.edit("b.py", "b_9 =", "z_9 =")
		assert.Equal(t, []string{"F1 carried conf:1"}, histories(p.reviewOf(subject(), fixedBy("missing/settings"))))
	})
	t.Run("a move to an untracked name", func(t *testing.T) {
		p := newPull(t, false)
		s := p.subject()
		p.reviewOf(s, runtest.Replies{"opening": cites(blockerA)})
		require.NoError(t, os.Rename(p.Path("a.py"), p.Path("c.py")))
		s.Head, s.Files = "", []schema.File{{Path: "c.py", Change: "added", Text: patch.Addition(p.Read("c.py"))}}
		assert.Equal(t, []string{"F1 carried c.py:50"}, histories(p.reviewOf(s, fixedBy(lineA50))))
	})
	t.Run("a rename undone", func(t *testing.T) {
		p := newPull(t, true)
		p.edit("old.py", "old_29 =", "new_29 =")
		p.Git("mv", "old.py", "new.py")
		p.review(runtest.Replies{"opening": cites("high|new.py|30|" + lineOld30 + "|No bound")})
		p.Git("mv", "new.py", "old.py")
		assert.Equal(t, []string{"F1 carried old.py:30"}, histories(p.review(nil)))
	})
}

func TestFixesWithoutGit(t *testing.T) {
	t.Run("no base commit", func(t *testing.T) {
		p := newPull(t, false)
		subject := func() schema.Subject {
			s := p.subject()
			s.Base = ""
			return s
		}
		p.fresh = true
		p.reviewOf(subject(), runtest.Replies{"opening": cites(blockerA)})
		p.edit("a.py", lineA50+"\n", "")
		assert.Equal(t, schema.Passed, p.reviewOf(subject(), fixedBy(lineA50)).Outcome)
	})
	t.Run("a further patch", func(t *testing.T) {
		const fault, guard = "@@ -70,1 +70,2 @@\n start(work)\n+run(query_text)\n", "@@ -70,1 +70,2 @@\n+check(work)\n start(work)\n"
		p := newPull(t, false)
		p.reviewOf(series("c.py", fault), runtest.Replies{"opening": cites("high|c.py|71|run(query_text)|Injection")})
		assert.Equal(t, schema.Passed, p.reviewOf(series("c.py", fault, guard), fixedBy("check(work)")).Outcome)
	})
}

func TestTheLinesThatAnIgnoreCovers(t *testing.T) {
	t.Run("fewer than it cited", func(t *testing.T) {
		withAndWithoutCommits(t, func(t *testing.T, p *pull) {
			result := p.review(runtest.Replies{"opening": {`{"findings": [{"title": "No bound", "severity": "high", "file": "a.py", "line": 42, "end_line": 47}]}`}})
			p.ignore(result.Findings[0], map[bool]string{false: result.Subject.Head}[p.fresh])
			p.memory = nil
			p.edit("a.py", strings.TrimPrefix(numberedLines("a", 47), numberedLines("a", 44)), "")
			assert.Equal(t, schema.Failed, p.review(runtest.Replies{"opening": cites(strings.Replace(blockerA, "|50|", "|47|", 1))}).Outcome)
		})
	})
	t.Run("beyond a patch's hunks", func(t *testing.T) {
		p := newPull(t, false)
		s, raised := series("a.py", "@@ -1,0 +1,1 @@\n+a_1 = compute(request, limit=1)\n"), runtest.Replies{"opening": cites(blockerA)}
		p.ignore(p.reviewOf(s, raised).Findings[0], "")
		p.memory = nil
		assert.Equal(t, schema.Passed, p.reviewOf(s, raised).Outcome)
	})
}
