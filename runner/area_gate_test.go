package runner_test

import (
	"cmp"
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/testkit/gittest"
	"example.com/prr/internal/testkit/runtest"
	"example.com/prr/providers"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

func TestWhatAGateOverAreasRestsOn(t *testing.T) {
	const (
		judges             = "  all: {}\n  payer: {paths: [pay]}\n  webber: {paths: [web]}\nsteps:\n"
		byArea             = "  - {id: one, judge: {of: views, by: payer}}\n  - {id: two, judge: {of: views, by: webber}}\n"
		asksAll, asksPanel = "  - {id: views, dispatch: {to: all}}\n", "  - {id: views, dispatch: {to: panel}}\n"
		both               = "pay/a.go web/b.js"
	)
	loop := func(more string) string {
		return "steps: [{id: looks, repeat: {max: 2, steps: [{id: look, dispatch: {to: panel, reply: findings, known: look, min-added: 1, " + more + "}}]}}]\n"
	}
	for name, c := range map[string]struct {
		recipe, files string
		replies       runtest.Replies
		want          schema.Outcome
		reason        string
	}{
		"a judge that is quoted the subject": {
			recipe: "  judge: {}" + areaOpening + `  - {id: ruling, judge: {of: opening, by: judge, prompt: "{{ .subject.text }}"}}`,
			files:  "pay/a.go ci.yml", want: schema.Incomplete, reason: "ci.yml",
		},
		"prose that no judge may hear":  {recipe: judges + asksAll + byArea, files: both, want: schema.Incomplete, reason: "no judge was shown what all said"},
		"prose whose judge has no work": {recipe: judges + asksPanel + "  - {id: one, judge: {of: views, by: payer}}", files: "web/b.js", want: schema.Incomplete, reason: "what web said"},
		"prose whose judge is skipped":  {recipe: judges + asksPanel + "  - {id: one, if: 'false', judge: {of: views, by: payer}}", files: "web/b.js", want: schema.Incomplete, reason: "what web said"},
		"prose about a quoted subject": {
			recipe: judges + "  - {id: views, dispatch: {to: all, subject: none, prompt: '{{ .subject.text }}'}}\n" + byArea,
			files:  both, want: schema.Incomplete, reason: "what all said",
		},
		"a text for an untouched area": {
			recipe: areaOpening + "  - {id: more, dispatch: {to: web, subject: A plan.}}", files: "pay/a.go", want: schema.Incomplete, reason: "a text went unreviewed",
		},
		"a text that another area reads": {
			recipe: areaOpening + "  - {id: more, dispatch: {to: web, subject: A plan.}}\n  - {id: last, dispatch: {to: pay, subject: A plan.}}", files: "pay/a.go",
		},
		"a diff for a role that is off": {
			recipe: "  all: {group: panel}\n  off: {if: 'false'}" + areaOpening + `  - {id: more, dispatch: {to: off, subject: "--- a/c.go\n+++ b/c.go\n@@ -1 +1 @@\n-a\n+b\n"}}`,
			files:  "pay/a.go",
		},
		"prose about one area":      {recipe: judges + asksAll + byArea, files: "pay/a.go"},
		"prose from each area":      {recipe: judges + asksPanel + byArea, files: both},
		"prose and a general judge": {recipe: judges + asksAll + byArea + "  - {id: last, judge: {of: two, by: all}}", files: both},
		"known findings, with nobody to ask": {
			recipe: areaOpening + "  - {id: second, dispatch: {to: web, reply: findings, known: opening}}\ngate: [{fail-if: len(steps.second.findings) > 0, message: Found.}]",
			files:  "pay/a.go", replies: runtest.Replies{"opening": raisesIn("pay/a.go", "Fault")}, want: schema.Failed,
		},
		"a field of a pass that asked nobody": {
			recipe: loop("fields: {block: {type: bool}}") + "gate: [{fail-if: steps.look.fields.block, message: Blocked.}]",
			files:  "pay/a.go", replies: runtest.Replies{"look": {`{"findings": [], "fields": {"block": true}}`}}, want: schema.Failed,
		},
		"a pass in which nobody answered": {
			recipe: loop("quorum: 1"), files: both, want: schema.Incomplete, reason: "no quorum",
			replies: runtest.Replies{"look/pay": {raisesIn("pay/a.go", "Fault")[0], runtest.Down}},
		},
		"a pass that asks one of two": {recipe: loop("quorum: 2"), files: both, replies: runtest.Replies{"look/pay": raisesIn("pay/a.go", "Fault")}},
		"a role that its if leaves out of a quorum": {
			recipe: "  auth: {group: panel, if: 'changed(\"auth/**\")'}\nsteps: [{id: opening, dispatch: {to: panel, quorum: 2}}]", files: "pay/a.go",
		},
		"an area whose role has no seat": {
			recipe: "  db: {group: panel, paths: [db], if: 'false'}" + areaOpening, files: "pay/a.go db/1.sql", want: schema.Incomplete, reason: "db, which has no seat",
		},
		"one place in two areas is added once": {
			recipe: "  all: {group: panel}" + areaOpening + "gate: [{fail-if: steps.opening.added != 1, message: Miscounted.}]",
			files:  "pay/a.go", replies: runtest.Replies{"opening": raisesIn("pay/a.go", "Fault")},
		},
	} {
		t.Run(name, func(t *testing.T) {
			result := areaRun(areaRoles+c.recipe, c.replies, strings.Fields(c.files)...).Result(t)
			assert.Equal(t, cmp.Or(c.want, schema.Passed), result.Outcome, result.Reason)
			assert.Contains(t, result.Reason, c.reason)
		})
	}
}

func TestAJudgeHandsOnTheProseThatItMayNotHear(t *testing.T) {
	r := areaRun(areaRoles+`
steps:
  - {id: views, dispatch: {to: panel}}
  - {id: one, judge: {of: views, by: pay}}
  - {id: two, judge: {of: one, by: web}}`, runtest.Replies{"views/web": {"WEB view"}}, "pay/a.go", "web/b.js")
	assert.Equal(t, schema.Passed, r.Result(t).Outcome)
	assert.Regexp(t, "(?s)WEB view.*Give each distinct point", r.Model.Prompts("two")[0])
}

func TestATextBetweenTheAreasNeedsAReaderThatIsWanted(t *testing.T) {
	plan, options := areaRun(areaRoles+"  auth: {group: panel, if: 'changed(\"auth/**\")'}"+areaOpening, nil).Plan(t)
	options.Subject.Text = "A plan."
	_, err := plan.Prepare(t.Context(), options)
	require.ErrorContains(t, err, "no role would read this text")
}

func TestARoleIsToldOfSkippedFilesThatItIsNotShown(t *testing.T) {
	r := areaRun("subject: {exclude: [go.sum]}"+areaRoles+areaOpening, nil, "pay/a.go", "go.sum")
	r.Finished(t)
	assert.Contains(t, sentTo(r, "pay"), "only the files of your own area")
}

func TestResumingTriesALostAreaAgain(t *testing.T) {
	for _, shown := range []string{"", `subject: none, prompt: "{{ .subject.text }}"`, `subject: '{{ replace "code" "text" .subject.text }}'`} {
		recipe := areaRoles + areaOpening + "  - {id: look, dispatch: {to: panel, quorum: 1, " + shown + "}}"
		if !strings.Contains(shown, "replace") {
			recipe = strings.Replace(recipe, areaOpening, "\nsteps:\n", 1)
		}
		session := runner.Session{Journal: &journal{}}
		first, again := areaRun(recipe, runtest.Replies{"look/pay": {runtest.Down}}, "pay/a.go", "web/b.js"), areaRun(recipe, nil, "pay/a.go", "web/b.js")
		first.Session, again.Session = session, session
		assert.Equal(t, schema.Incomplete, first.Result(t).Outcome, shown)
		assert.Equal(t, schema.Passed, again.Result(t).Outcome, shown)
	}
}

func TestAreasReviewAModelsEdit(t *testing.T) {
	const steps = `  writer: {}
steps:
  - {id: opening, dispatch: {to: [panel, writer]}}
  - {id: fix, execute: {by: writer}}
  - {id: check, dispatch: {to: panel, quorum: 1, reply: findings, subject: "{{ .steps.fix.diff }}"}}
`
	for name, c := range map[string]struct {
		reviewed, edited, gap, more string
		replies                     runtest.Replies
	}{
		"both areas":                     {reviewed: "pay/a.go web/b.js", edited: "pay/a.go web/b.js"},
		"a new file in no area":          {reviewed: "pay/a.go", edited: "pay/a.go ci.yml", gap: "ci.yml"},
		"only a file in no area":         {reviewed: "pay/a.go ci.yml", edited: "ci.yml", gap: "ci.yml"},
		"an area that had no seat":       {reviewed: "pay/a.go", edited: "pay/a.go web/b.js", gap: "web/b.js"},
		"an area that is lost":           {reviewed: "pay/a.go web/b.js", edited: "pay/a.go web/b.js", gap: "pay/a.go", replies: runtest.Replies{"check/pay": {runtest.Down}}},
		"another step reads what's left": {reviewed: "pay/a.go", edited: "pay/a.go ci.yml", more: `  - {id: rest, dispatch: {to: writer, subject: "{{ .steps.fix.diff }}"}}`},
	} {
		t.Run(name, func(t *testing.T) {
			repo := gittest.New(t)
			repo.Write("README", "a\n")
			repo.Commit("Start")
			r := areaRun(areaRoles+steps+c.more, c.replies, strings.Fields(c.reviewed)...)
			r.Options.Dir, r.Session.WorktreeDir = repo.Dir, t.TempDir()+"/tree"
			r.Model.Answer = func(_ context.Context, request providers.Request) (string, error) {
				for _, file := range strings.Fields(c.edited) {
					if request.Access == schema.AccessWrite {
						repo.At(request.Dir).Write(file, "edit of "+file+"\n")
					}
				}
				return "", nil
			}
			result := r.Result(t)
			if prompts := r.Model.Prompts("check/pay"); strings.Contains(c.edited, "pay/") {
				assert.Equal(t, 1, strings.Count(prompts[0], "only the files of your own area"))
				assert.Equal(t, 1, strings.Count(prompts[0], "+edit of "))
			}
			if c.gap == "" {
				assert.Equal(t, schema.Passed, result.Outcome, result.Reason)
				assert.Empty(t, result.Coverage.Skipped)
				return
			}
			assert.Equal(t, schema.Incomplete, result.Outcome)
			require.Len(t, result.Coverage.Skipped, 1)
			assert.Equal(t, c.gap, result.Coverage.Skipped[0].Path)
			assert.NotContains(t, result.Coverage.Reviewed, c.gap)
		})
	}
}

func TestAWriterWithPathsIsShownItsAreaAndCoversNothing(t *testing.T) {
	repo := gittest.New(t)
	repo.Write("README", "a\n")
	repo.Commit("Start")
	r := areaRun(areaRoles+"  writer: {paths: [db]}"+areaOpening+`  - {id: fix, execute: {by: writer, prompt: "{{ .subject.text }}"}}`, nil, "pay/a.go", "db/1.sql")
	r.Options.Dir, r.Session.WorktreeDir = repo.Dir, t.TempDir()+"/tree"
	assert.Contains(t, r.Result(t).Reason, "db/1.sql")
	assert.Contains(t, sentTo(r, "writer"), "code of db/1.sql")
	assert.NotRegexp(t, "PAY|pay/", sentTo(r, "writer"))
}

func TestALintersFindingsGoToTheirAreas(t *testing.T) {
	const steps = `  judge: {}
steps:
  - {id: lint, command: {argv: [printf, 'pay/a.go:1:1: PAY lint\nweb/b.js:1:1: WEB lint\n'], findings: lines, severity: high}}
  - {id: opening, dispatch: {to: panel, reply: findings}}
  - {id: second, dispatch: {to: db, reply: findings}}
  - {id: ruling, judge: {of: opening, by: web}}
gate: [{fail-if: len(steps.second.findings) == 2, message: Kept.}]`
	repo := gittest.New(t)
	repo.Write("pay/a.go", "code of pay/a.go\n")
	repo.Write("web/b.js", "code of web/b.js\n")
	repo.Commit("Start")
	r := areaRun(areaRoles+"  db: {paths: [db]}\n"+steps, runtest.Replies{"ruling": {runtest.Responds("F1 dismiss", "F2 dismiss")}}, "pay/a.go", "web/b.js")
	r.Options.Dir = repo.Dir
	result := r.Finished(t)
	assert.Contains(t, sentTo(r, "pay"), "PAY lint")
	assert.NotContains(t, sentTo(r, "pay"), "WEB lint")
	assert.Contains(t, r.Model.Prompts("ruling")[0], "WEB lint")
	assert.NotContains(t, sentTo(r, "web"), "PAY lint")
	require.Len(t, result.Findings, 1, "a judge dismisses only in its own area")
	assert.Equal(t, "pay/a.go", result.Findings[0].File)
	assert.Equal(t, schema.Failed, result.Outcome, "a step that asks nobody keeps them too")
}

func TestThePartsOfAFileAddUpOverSteps(t *testing.T) {
	const ask = "dispatch: {to: panel, quorum: 1, part-chars: 8000}}\n"
	r := areaRun(areaRoles+"steps:\n  - {id: one, "+ask+"  - {id: two, "+ask, nil, "pay/a.go", "web/b.js")
	r.Options.Subject = schema.Subject{Files: []schema.File{{Path: "pay/a.go", Text: numberedLines("a", 250)}, {Path: "web/b.js", Text: "b\n"}}}
	r.Model.Answer = func(_ context.Context, request providers.Request) (string, error) {
		if request.Role == "pay" && strings.Contains(request.Prompt, "a_1 = ") == (request.Step == "two") {
			return "", &providers.Error{Failure: providers.Unavailable}
		}
		return "", nil
	}
	result := r.Result(t)
	assert.Equal(t, schema.Passed, result.Outcome, result.Reason)
}
