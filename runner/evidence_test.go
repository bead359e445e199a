package runner_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/testkit/runtest"
	"example.com/prr/schema"
)

const lineA10 = "a_10 = compute(request, limit=10)"

func TestWeakEvidenceClosesNothing(t *testing.T) {
	raise := runtest.Replies{"opening": cites(blockerA)}
	// Each case returns the quotation that the last recheck gives.
	for name, pushes := range map[string]func(*pull) string{
		"a deleted guard that has a copy": func(p *pull) string {
			p.edit("a.py", "a_90 =", "check(request)\na_90 =")
			p.review(raise)
			p.edit("a.py", "a_47 =", "check(request)\na_47 =")
			p.review(nil)
			p.edit("a.py", "check(request)\na_47 =", "a_47 =")
			p.review(nil)
			return "check(request)"
		},
		"a cited line that was never removed": func(p *pull) string {
			p.edit("old.py", lineOld30+"\n", "")
			p.review(runtest.Replies{"opening": {`{"findings": [{"title": "T", "severity": "high", "file": "old.py", "line": 30, "end_line": 32, "quote": "-` + lineOld30 + `"}]}`}})
			return "old_31 = compute(request, limit=31)"
		},
		"another kind of subject": func(p *pull) string {
			p.reviewOf(schema.Subject{Kind: schema.SubjectFiles, Files: []schema.File{{Path: "a.py", Text: p.Read("a.py")}}}, raise)
			return lineA10
		},
		"a wider base": func(p *pull) string {
			p.Git("branch", "-f", "base", p.subject().Head)
			p.edit("a.py", "a_51 =", "z_51 =")
			p.review(raise)
			p.Git("branch", "-f", "base", "base~1")
			return lineA10
		},
		"a file that the base took earlier": func(p *pull) string {
			p.review(raise)
			p.Git("branch", "-f", "base")
			p.edit("b.py", "b_8 =", "z_8 =")
			p.review(nil)
			p.edit("b.py", "b_9 =", "check(request)\nb_9 =")
			return "check(request)"
		},
		"a line older than a recovered finding": func(p *pull) string {
			p.review(raise)
			p.edit("a.py", "a_10 =", "check(request)\na_10 =")
			p.memory.Findings[0].Head = p.subject().Head
			p.edit("b.py", "b_8 =", "z_8 =")
			p.review(runtest.Replies{"opening": {runtest.Down}})
			return "check(request)"
		},
		"a file that was untracked": func(p *pull) string {
			p.review(nil)
			s := p.subject()
			p.Write("n.py", "build(request)\nrun(query)\n")
			s.Head, s.Files = git.Working, append(s.Files, schema.File{Path: "n.py", Change: s.Files[0].Change, Text: "@@ -0,0 +1,2 @@\n+build(request)\n+run(query)\n"})
			p.reviewOf(s, runtest.Replies{"opening": cites("high|n.py|2|run(query)|Injection"), "ruling": {runtest.Down}})
			return "build(request)"
		},
		"a file that an incomplete review left out": func(p *pull) string {
			p.review(nil)
			p.edit("a.py", "a_10 =", "z_10 =")
			p.edit("b.py", "b_9 =", "check(request)\nb_9 =")
			p.reviewOf(p.only("a.py"), runtest.Replies{"opening": cites(blockerA), "ruling": {runtest.Down}})
			return "check(request)"
		},
		"a cited line that was indented below a new one": func(p *pull) string {
			p.review(runtest.Replies{"opening": {`{"findings": [{"title": "T", "severity": "high", "file": "a.py", "line": 49, "end_line": 51}]}`}})
			p.edit("a.py", lineA50+"\n", "try:\n  "+lineA50+"\n  ")
			return lineA50
		},
		"a line that moved up into its place": func(p *pull) string {
			p.review(raise)
			p.Write("a.py", strings.Join(slices.Delete(strings.Split(p.Read("a.py"), "\n"), 49, 52), "\n"))
			return "a_53 = compute(request, limit=53)"
		},
		"a removal that is undone under a new name": func(p *pull) string {
			const early = "return early(now)\n"
			p.edit("a.py", "a_60 =", early+"a_60 =")
			p.edit("a.py", "a_90 =", early+"a_90 =")
			p.review(raise)
			p.edit("a.py", early+"a_60 =", "a_60 =")
			require.Equal(p.t, schema.Passed, p.review(fixedBy(early)).Outcome)
			p.edit("a.py", early+"a_90 =", "a_90 =")
			p.edit("a.py", "a_60 =", early+"a_60 =")
			p.Git("mv", "a.py", "moved.py")
			return ""
		},
		"a line that is back, without the commit": func(p *pull) string {
			p.fresh = true
			p.review(raise)
			for _, name := range []string{"a_48", "a_49", "a_50", "a_51", "a_52"} {
				p.edit("a.py", name+" = compute(", name+" = safely(")
			}
			require.Equal(p.t, schema.Passed, p.review(fixedBy(lineA50)).Outcome)
			p.edit("a.py", "a_50 = safely(", "a_50 = compute(")
			return ""
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPull(t, false)
			quote := pushes(p)
			p.edit("b.py", "b_70 =", "z_70 =")
			assert.Equal(t, schema.Failed, p.review(fixedBy(quote)).Outcome)
		})
	}
}

func TestADroppedPatchProvesNothing(t *testing.T) {
	const first, second = "@@ -1,1 +1,2 @@\n import os\n+begin(work)\n", "@@ -70,1 +70,3 @@\n start(work)\n+build(request)\n+run(query_text)\n"
	p := newPull(t, false)
	p.reviewOf(series("c.py", first, second), runtest.Replies{"opening": cites("high|c.py|72|run(query_text)|Injection")})
	assert.Equal(t, schema.Failed, p.reviewOf(series("c.py", second), fixedBy("build(request)")).Outcome)
}

func TestARenameThatBecomesACopyIsReviewed(t *testing.T) {
	p := newPull(t, false)
	p.Git("mv", "old.py", "new.py")
	p.review(nil)
	p.Write("old.py", p.Read("new.py"))
	p.edit("new.py", "old_5 =", "z_5 =")
	assert.Equal(t, schema.ScopeAll, p.review(nil).Since.Scope)
}

func TestEmptyingAFileCanFixIt(t *testing.T) {
	p := newPull(t, false)
	p.review(runtest.Replies{"opening": cites(blockerA)})
	p.Write("a.py", "")
	assert.Equal(t, schema.Passed, p.review(fixedBy(lineA50)).Outcome)
}

func TestDeletingTheFileOfALateFindingCanFixIt(t *testing.T) {
	p := newPull(t, true)
	p.review(nil)
	p.Write("n.py", "run(query)\n")
	p.review(runtest.Replies{"opening": cites("high|n.py|1|run(query)|Injection"), "ruling": {runtest.Down}})
	p.Git("rm", "-q", "n.py")
	assert.Equal(t, schema.Passed, p.review(fixedBy("run(query)")).Outcome)
}

func TestAnIgnoreOfATwinCoversOnePlace(t *testing.T) {
	p := newPull(t, false)
	for _, line := range []string{"a_20 =", "a_70 ="} {
		p.edit("a.py", line, "one()\ntwo()\nrun(query)\nthree()\nfour()\n"+line)
	}
	found := p.review(runtest.Replies{"opening": cites("high|a.py|22|run(query)|Injection", "high|a.py|77|run(query)|Injection")}).Findings
	head := p.memory.Head
	p.ignore(found[0], head)
	p.ignore(found[1], head)
	require.Equal(t, schema.Passed, p.review(nil).Outcome)
	p.Git("rm", "-rq", ".prr")
	p.ignore(found[0], head)
	assert.Equal(t, schema.Failed, p.review(nil).Outcome)
}

func TestChangesFromGitAreScreened(t *testing.T) {
	t.Run("a cut heading", func(t *testing.T) {
		const token = "ghp_" + "q8Zr2LmX9vTb4KdW7pYc" + "H3nF6sJ1aEuG5oRw"
		p := newPull(t, false)
		p.Write("c.py", `CLIENTS = Registry("production", "eu-west", "`+token+"\", [\n"+strings.ReplaceAll(numberedLines(" c", 200), "=", ":"))
		p.review(nil)
		p.edit("c.py", "c_180 ", "z_180 ")
		p.review(nil)
		assert.NotContains(t, strings.Join(p.model.Prompts("opening"), ""), token[:24])
	})
	t.Run("a removed key", func(t *testing.T) {
		const body = "MIIEowIBAAKCAQEAq8Zr2LmX9vTb4KdW" + "7pYcH3nF6sJ1aEuG5oRwB0xVi+Dk/NtM"
		const key = "-----BEGIN RSA PRIVATE" + " KEY-----\n" + body + "\n" + body + "\n-----END RSA PRIVATE KEY-----\n"
		p := newPull(t, false)
		p.edit("a.py", "a_52 =", key+"a_52 =")
		p.review(runtest.Replies{"opening": cites(blockerA)})
		p.edit("a.py", key, "")
		p.memory.Reviewed.Base = strings.Repeat("1", 40)
		p.review(nil)
		assert.NotContains(t, strings.Join(p.model.Prompts("recheck"), "")+runtest.JSON(p.memory), body)
	})
}

func TestAReviewerThatAStopSkippedGetsEverything(t *testing.T) {
	p := newPull(t, false)
	p.recipe = `
roles: {ann: {access: none}}
steps:
  - {id: opening, dispatch: {to: ann, reply: findings}}
  - {id: enough, if: 'any(findings, .rank >= high)', stop: {message: Enough.}}
  - {id: deep, dispatch: {to: ann, reply: findings}}
gate:
  - {fail-if: 'any(findings, .rank >= high)', message: Blocked.}
`
	p.review(runtest.Replies{"opening": cites(blockerA)})
	p.edit("a.py", lineA50, "safely(request)")
	assert.Equal(t, schema.ScopeAll, p.review(fixedBy("safely(request)")).Since.Scope)
}
