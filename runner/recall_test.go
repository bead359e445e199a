package runner_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/testkit/runtest"
	"example.com/prr/schema"
)

// Each case starts with F1 open on line 50 of a.py, and a file in an excluded folder.
func TestMemorySendsNoExcludedText(t *testing.T) {
	const private = "private_value = 1\n"
	for name, change := range map[string]func(p *pull){
		"the file deleted":   func(p *pull) { p.Git("rm", "-q", "secrets/c.py") },
		"the file moved out": func(p *pull) { p.Git("rm", "-q", "secrets/c.py"); p.Write("c.py", numberedLines("c", 50)) },
		"a finding moved in": func(p *pull) {
			p.edit("a.py", "a_49 =", private+"a_49 =")
			p.Git("mv", "a.py", "secrets/a.py")
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPull(t, false)
			p.recipe += "subject: {exclude: [secrets/]}\n"
			subject := func() schema.Subject {
				s := p.subject()
				s.Files = slices.DeleteFunc(s.Files, func(f schema.File) bool {
					if strings.HasPrefix(f.Path, "secrets/") {
						s.Skipped = append(s.Skipped, schema.Skip{Path: f.Path, Reason: "excluded by secrets/"})
					}
					return strings.HasPrefix(f.Path, "secrets/")
				})
				return s
			}
			p.Write("secrets/c.py", private+numberedLines("c", 50))
			p.reviewOf(subject(), runtest.Replies{"opening": cites(blockerA)})
			p.memory.Reviewed = nil
			change(p)
			p.edit("b.py", "b_9 =", "z_9 =")
			result := p.reviewOf(subject(), nil)
			require.NotEmpty(t, p.model.Prompts("recheck"))
			assert.NotContains(t, runtest.JSON([]any{p.model.Prompts("recheck"), p.model.Prompts("opening"), result.Findings}), "private_value")
		})
	}
}

func TestFalseProofs(t *testing.T) {
	t.Run("the faulty removal, made again", func(t *testing.T) {
		p := newPull(t, false)
		whole := p.Read("old.py")
		p.edit("old.py", lineOld30+"\n", "")
		p.review(runtest.Replies{"opening": cites("high|old.py|30|-" + lineOld30 + "|Guard removed")})
		p.Write("old.py", whole)
		require.Equal(t, schema.Passed, p.review(fixedBy(lineOld30)).Outcome)
		p.edit("old.py", lineOld30+"\n", "")
		assert.Equal(t, schema.Failed, p.review(fixedBy(lineOld30)).Outcome)
	})
	t.Run("a rename that becomes a copy", func(t *testing.T) {
		withAndWithoutCommits(t, func(t *testing.T, p *pull) {
			whole := p.Read("old.py")
			p.edit("old.py", "old_29 =", "new_29 =")
			p.Git("mv", "old.py", "new.py")
			p.review(runtest.Replies{"opening": cites("high|new.py|30|" + lineOld30 + "|No bound")})
			p.Write("old.py", whole)
			assert.Equal(t, schema.Failed, p.review(fixedBy("old_5 = compute(request, limit=5)")).Outcome)
		})
	})
	t.Run("a line that the next patch removes", func(t *testing.T) {
		const fault = "@@ -70,1 +70,2 @@\n start(work)\n+run(query_text)\n"
		const guard, revert = "@@ -80,1 +80,2 @@\n stop(work)\n+check(work)\n", "@@ -80,2 +80,1 @@\n stop(work)\n-check(work)\n"
		p := newPull(t, false)
		p.reviewOf(series("c.py", fault), runtest.Replies{"opening": cites("high|c.py|71|run(query_text)|Injection")})
		assert.Equal(t, schema.Failed, p.reviewOf(series("c.py", fault, guard, revert), fixedBy("check(work)")).Outcome)
	})
	t.Run("a line that the next patch removes under a new name", func(t *testing.T) {
		const fault = "@@ -70,1 +70,2 @@\n start(work)\n+run(query_text)\n"
		for text, want := range map[string]schema.Outcome{"": schema.Passed, "@@ -80,2 +80,1 @@\n stop(work)\n-check(work)\n": schema.Failed} {
			p := newPull(t, false)
			s := series("c.py", fault)
			s.Files = append(s.Files, series("d.py", "@@ -1,1 +1,2 @@\n begin(work)\n+log(work)\n").Files...)
			p.reviewOf(s, runtest.Replies{"opening": cites("high|c.py|71|run(query_text)|Injection")})
			s.Files = append(s.Files, series("d.py", "@@ -80,1 +80,2 @@\n stop(work)\n+check(work)\n").Files[0],
				schema.File{Path: "e.py", OldPath: "d.py", Change: "renamed", Text: text})
			assert.Equal(t, want, p.reviewOf(s, fixedBy("check(work)")).Outcome)
		}
	})
	t.Run("an old line that is part of a new one", func(t *testing.T) {
		const old = "b_10 = compute(request, limit=10)"
		p := newPull(t, false)
		p.review(runtest.Replies{"opening": cites(blockerA)})
		p.edit("b.py", "b_9 =", "other_"+old+"\nb_9 =")
		assert.Equal(t, schema.Failed, p.review(fixedBy(old)).Outcome)
	})
}

// The finding is forgotten before the undoing, as if prr had failed to reopen it.
func TestTheUndoingOfAFixReachesReviewers(t *testing.T) {
	const guard = "check(request)"
	for _, c := range []struct {
		name, file, before, movedTo string
		incomplete, newBase         bool
	}{
		{name: "deleted from a new file", file: "b.py", before: "b_80 ="},
		{name: "moved within a new file", file: "b.py", before: "b_80 =", movedTo: "b_20 ="},
		{name: "its file reverted", file: "old.py", before: "old_40 ="},
		{name: "moved within an old file", file: "old.py", before: "old_40 =", movedTo: "old_10 ="},
		{name: "deleted on a new base", file: "b.py", before: "b_80 =", newBase: true},
		{name: "its file reverted on a new base", file: "old.py", before: "old_40 =", newBase: true},
		{name: "accepted in an incomplete review", file: "b.py", before: "b_80 =", incomplete: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			withAndWithoutCommits(t, func(t *testing.T, p *pull) {
				p.edit("old.py", "old_1 =", "new_1 =")
				p.review(runtest.Replies{"opening": cites(blockerA)})
				if c.file == "old.py" { // the guard is then its only change
					p.edit("old.py", "new_1 =", "old_1 =")
				}
				p.edit(c.file, c.before, guard+"\n"+c.before)
				replies := fixedBy(guard)
				if c.incomplete {
					replies["opening"] = []string{runtest.Down}
				}
				p.review(replies)
				require.Equal(t, schema.HistoryFixed, p.memory.Findings[0].History)
				p.memory.Findings = nil
				if c.newBase {
					p.upstream("pass\n")
				}
				if p.edit(c.file, guard+"\n", ""); c.movedTo != "" {
					p.edit(c.file, c.movedTo, guard+"\n"+c.movedTo)
				}
				result := p.review(nil)
				sent := strings.Join(p.model.Prompts("opening"), "")
				switch {
				case result.Since.Scope == schema.ScopeAll:
					assert.Contains(t, sent, lineA50)
				case c.movedTo != "":
					assert.Contains(t, sent, "+"+guard)
				default:
					assert.Contains(t, sent, c.before)
				}
			})
		})
	}
}

func TestAnOldNameThatGitPairsWithAThirdFileIsShown(t *testing.T) {
	p := newPull(t, false)
	whole := p.Read("old.py")
	p.Write("copy.py", whole)
	p.review(nil)
	p.edit("copy.py", "old_5 =", "new_5 =")
	p.Git("mv", "old.py", "z.py")
	p.Write("z.py", whole+numberedLines("z", 20))
	p.review(nil)
	assert.Contains(t, strings.Join(p.model.Prompts("opening"), ""), "old.py")
}

func TestAnIndentedFindingLosesItsReplacement(t *testing.T) {
	p := newPull(t, false)
	p.review(runtest.Replies{"opening": cites(blockerA)})
	p.memory.Findings[0].Replacement = "a_50 = 0"
	p.edit("a.py", "a_9 =", "z_9 =")
	require.NotEmpty(t, p.review(nil).Findings[0].Replacement)
	p.edit("a.py", lineA50, "\t"+lineA50)
	assert.Empty(t, p.review(nil).Findings[0].Replacement)
}

func TestAFixIsProvedInAFileThatWasRenamedIntoAnExcludedFolder(t *testing.T) {
	const added = "debug = enable(everything)"
	p := newPull(t, false)
	p.recipe += "subject: {exclude: [vendor/]}\n"
	p.edit("old.py", "old_5 =", added+"\nold_5 =")
	p.Write("vendor/keep", "")
	p.Git("mv", "old.py", "vendor/old.py")
	p.review(runtest.Replies{"opening": cites(blockerA)})
	p.edit("vendor/old.py", added+"\n", "")
	assert.Equal(t, schema.Passed, p.review(fixedBy(added)).Outcome)
}

func TestAGroupOfLintersClosesWhenTheWholeChangeIsUndone(t *testing.T) {
	p := newPull(t, false)
	const lint = "command: {argv: [sh, -c, 'grep -sHn TODO old.py || true'], findings: lines}}"
	p.recipe = oneRole + stepList("{id: one, "+lint, "{id: two, "+strings.Replace(lint, "TODO", "FIXME", 1)) + oneReview + failIf("len(findings) > 0")
	whole := p.Read("old.py")
	p.Write("old.py", whole+"# TODO\n")
	require.Equal(t, schema.Failed, p.review(nil).Outcome)
	p.memory.Findings[0].Duplicates = []schema.Wording{{Tool: "two", File: "old.py", Line: 20, Title: "FIXME"}}
	p.Write("old.py", whole)
	p.Git("rm", "-q", "a.py", "b.py")
	assert.NotEqual(t, schema.Failed, p.review(nil).Outcome)
}
