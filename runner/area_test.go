package runner_test

import (
	"context"
	"encoding/json"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/testkit/runtest"
	"example.com/prr/providers"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

const areaRoles = `
roles:
  pay: {group: panel, paths: [pay], context: [rules/pay.md], persona: "Yours: {{ join \" \" .subject.files }}"}
  web: {group: panel, paths: ["./web/", "**/*.css"], context: [rules/web.md]}
`

// steadyAreaRoles lists no files in a persona, so that a new file does not have everything reviewed again.
var steadyAreaRoles = strings.Replace(areaRoles, `{{ join \" \" .subject.files }}`, "money", 1)

const areaOpening = `
steps:
  - {id: opening, dispatch: {to: panel, reply: findings}}
`

// areaRun reviews a change that gives each file the one line "code of FILE". All that belongs to an area has its name in capitals, or its folder.
func areaRun(recipe string, replies runtest.Replies, files ...string) runtest.Run {
	var diff string
	for _, file := range files {
		diff += "--- a/" + file + "\n+++ b/" + file + "\n@@ -1 +1 @@\n-old\n+code of " + file + "\n"
	}
	policy := fstest.MapFS{}
	for name, text := range map[string]string{
		"rules/pay.md": "PAY context", "rules/web.md": "WEB context",
		"AGENTS.md": "shared house rules", "pay/AGENTS.md": "PAY house rules", "web/AGENTS.md": "WEB house rules",
		".prr/architecture.md": "shared architecture", ".prr/context/pay.md": "---\ntriggers: {paths: [pay/]}\n---\nPAY pack",
		".prr/ignore.yaml": "ignores: [{fingerprint: abcdef012345, file: pay/old.go, severity: low, reason: PAY decision}]",
	} {
		policy[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return runtest.Run{
		Recipe: recipe, Model: &runtest.Model{Replies: replies},
		Options: runner.Options{Subject: schema.Subject{Text: diff}, Policy: policy, FailOn: schema.Critical},
	}
}

func raisesIn(file, title string) []string {
	return []string{runtest.JSON(map[string]any{"findings": []map[string]string{{"title": title, "severity": "high", "file": file}}})}
}

func sentTo(r runtest.Run, role string) (sent string) {
	for _, request := range r.Model.Requests("") {
		if request.Role == role {
			sent += request.Prompt
		}
	}
	return sent
}

func TestNoStepShowsARoleAnotherArea(t *testing.T) {
	r := areaRun(areaRoles+`  all: {group: panel}
steps:
  - {id: opening, dispatch: {to: panel, reply: findings, prompt: "{{ len .subject.files }} to read"}}
  - {id: again, dispatch: {to: panel, reply: findings, known: opening}}
  - {id: exam, cross-exam: {of: again, prompts: ["{{ .subject.text }}"]}}
  - {id: ruling, judge: {of: exam, by: web, each: "true", fields: {note: {default: ""}}}}
  - {id: views, dispatch: {to: panel, subject: "{{ .subject.text }} "}}
  - {id: talk, cross-exam: {of: views}}
  - {id: minutes, judge: {of: talk, by: web}}
  - {id: rest, judge: {of: minutes, by: all}}
  - {id: notes, bounce-until: {document: Notes., between: [pay, web], until: "false", max: 2}}
`, runtest.Replies{
		"opening/pay": raisesIn("pay/a.go", "PAY fault"), "again/pay": {runtest.Raises("high PAY fault with no place")},
		"opening/all": raisesIn("web/b.js", "WEB fault"), "views/pay": {"PAY view"}, "views/web": {"WEB view"}, "views/all": {"PAY and WEB"},
		"notes": {"Notes."},
	}, "pay/a.go", "web/b.js")
	result := r.Finished(t)

	for _, own := range []string{"code of pay/a.go", "PAY context", "PAY pack", "PAY house rules", "PAY decision", "Yours: pay/a.go\n", "1 to read", "shared house", "shared arch"} {
		assert.Contains(t, sentTo(r, "pay"), own)
	}
	assert.NotRegexp(t, "WEB|web/", sentTo(r, "pay"))
	assert.NotRegexp(t, "PAY|pay/", sentTo(r, "web"))
	for _, step := range []string{"again", "exam", "ruling"} {
		assert.Contains(t, r.Model.Prompts(step + "/web")[0], "WEB fault", step)
	}
	assert.Empty(t, r.Model.Prompts("exam/pay"), "nobody else raised anything in its area")
	for _, shared := range []string{"code of pay/a.go", "code of web/b.js", "PAY pack", "PAY fault with no place", "PAY view", "WEB view"} {
		assert.Contains(t, sentTo(r, "all"), shared)
	}
	assert.NotRegexp(t, "PAY context|WEB context", sentTo(r, "all"))
	assert.Len(t, result.Findings, 3, "what the judge was not shown still stands")
}

func TestARoleDefendsWhatItRaisedOutsideItsArea(t *testing.T) {
	r := areaRun(areaRoles+areaOpening+"  - {id: exam, cross-exam: {of: opening, rounds: 2}}", runtest.Replies{
		"opening/pay": raisesIn("web/b.js", "The caller breaks"), "exam/web": {runtest.Responds("F1 challenge")}, "exam/pay": {runtest.Responds("F1 concede")},
	}, "pay/a.go", "web/b.js")
	assert.Equal(t, []string{"F1 withdrawn"}, runtest.Statuses(r.Finished(t)))
}

func TestAreasAreReviewedSideBySide(t *testing.T) {
	r := areaRun(areaRoles+areaOpening, nil, "pay/a.go", "web/b.js")
	var both sync.WaitGroup
	both.Add(2)
	r.Model.Answer = func(context.Context, providers.Request) (string, error) {
		both.Done()
		both.Wait()
		return "", nil
	}
	result := r.Finished(t)
	assert.Equal(t, []string{"pay/a.go", "web/b.js"}, result.Coverage.Reviewed)
	assert.Empty(t, result.Warnings, "one family may play two areas")
}

func TestCoverageAndQuorumOfAreas(t *testing.T) {
	quorum := func(n string) string { return strings.Replace(areaOpening, "to: panel", "to: panel, quorum: "+n, 1) }
	payIsDown := runtest.Replies{"opening/pay": {runtest.Down}}
	const outside, unanswered = "in no seated role's area", "no reviewer answered for all of it"
	for name, c := range map[string]struct {
		recipe, files string
		replies       runtest.Replies
		gaps          map[string]string
		reason        string
	}{
		"one area":                     {recipe: areaOpening, files: "site/a.css"},
		"a file outside":               {recipe: areaOpening, files: "pay/a.go payroll/b.go", gaps: map[string]string{"payroll/b.go": outside}, reason: "unreviewed"},
		"only files outside":           {recipe: areaOpening, files: "ci.yml", gaps: map[string]string{"ci.yml": outside}, reason: "unreviewed"},
		"a skipped step is no excuse":  {recipe: "steps: [{id: opening, if: roles.pay.seated, dispatch: {to: pay}}]", files: "ci.yml", gaps: map[string]string{"ci.yml": outside}, reason: "unreviewed"},
		"a judge covers nothing":       {recipe: "  judge: {}" + areaOpening + "  - {id: ruling, judge: {of: opening, by: judge}}", files: "ci.yml", gaps: map[string]string{"ci.yml": outside}, reason: "unreviewed"},
		"a folder named like a glob":   {recipe: `  app: {group: panel, paths: ["app/[id]"]}` + areaOpening, files: "app/[id]/page.js"},
		"a role with no paths":         {recipe: "  all: {group: panel}" + areaOpening, files: "pay/a.go ci.yml"},
		"an area quoted in the prompt": {recipe: `steps: [{id: opening, dispatch: {to: panel, subject: none, prompt: "{{ .subject.text }}"}}]`, files: "pay/a.go web/b.js"},
		"a lost area":                  {recipe: quorum("1"), files: "pay/a.go web/b.js", replies: payIsDown, gaps: map[string]string{"pay/a.go": unanswered}, reason: "unreviewed"},
		"a lost area that overlaps":    {recipe: quorum("1"), files: "pay/a.css", replies: payIsDown},
		"an untouched area is excused": {recipe: quorum("2"), files: "pay/a.go"},
		"all is those with work":       {recipe: quorum("all"), files: "web/b.js"},
		"two areas are two roles":      {recipe: quorum("2"), files: "pay/a.go web/b.js"},
		"a lost area is not excused":   {recipe: quorum("2"), files: "pay/a.go web/b.js", replies: payIsDown, gaps: map[string]string{"pay/a.go": unanswered}, reason: "no quorum"},
	} {
		t.Run(name, func(t *testing.T) {
			result := areaRun(areaRoles+c.recipe, c.replies, strings.Fields(c.files)...).Result(t)
			assert.Equal(t, c.reason == "", result.Outcome == schema.Passed, result.Reason)
			assert.Contains(t, result.Reason, c.reason)
			require.Len(t, result.Coverage.Skipped, len(c.gaps))
			for _, skip := range result.Coverage.Skipped {
				assert.Equal(t, schema.Skip{Path: skip.Path, Reason: c.gaps[skip.Path], Gap: true}, skip)
			}
		})
	}
}

func TestARoleWithOnlyContextOfItsOwnReviewsEverything(t *testing.T) {
	r := areaRun("roles: {one: {group: panel, context: rules/web.md}, two: {group: panel}}"+areaOpening, nil, "pay/a.go", "ci.yml")
	assert.Len(t, r.Finished(t).Coverage.Reviewed, 2)
	for _, text := range []string{"WEB context", "PAY pack", "PAY house rules", "code of ci.yml"} {
		assert.Contains(t, sentTo(r, "one"), text)
	}
	assert.NotContains(t, sentTo(r, "two"), "WEB context")
}

func TestAreasAreSplitAndLookedAtAgainApart(t *testing.T) {
	r := areaRun(areaRoles+`
steps:
  - id: looks
    repeat:
      max: 2
      steps: [{id: look, dispatch: {to: panel, reply: findings, known: look, min-added: 1, part-chars: 200}}]
`, runtest.Replies{"look/web": {raisesIn("web/c.js", "WEB fault")[0], runtest.Raises()}}, "pay/a.go", "pay/b.go", "pay/c.go", "web/c.js")
	preview, err := r.Prepare(t).Preview(t.Context())
	require.NoError(t, err)
	result := r.Finished(t)

	parts := len(preview.Prompts) - 1
	assert.Greater(t, parts, 1)
	assert.Equal(t, 2*(parts+1), preview.MostCalls)
	assert.Len(t, r.Model.Prompts("look/pay"), parts, "its first look added nothing")
	assert.Len(t, r.Model.Prompts("look/web"), 2)
	assert.Len(t, result.Coverage.Reviewed, 4)
}

func TestPreviewAndOutlineOfAreas(t *testing.T) {
	r := areaRun(areaRoles+areaOpening, nil, "pay/a.go", "ci.yml")
	preview, err := r.Prepare(t).Preview(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []int{1, 1}, []int{preview.FewestCalls, preview.MostCalls})
	assert.Equal(t, []schema.Skip{{Path: "ci.yml", Reason: "in no seated role's area", Gap: true}}, preview.Skipped)
	r.Result(t)
	assert.Equal(t, r.Model.Prompts(""), []string{preview.Prompts[0].Text})

	plan, options := r.Plan(t)
	outline, err := plan.Outline(options)
	require.NoError(t, err)
	assert.Equal(t, []int{0, 2}, []int{outline.FewestCalls, outline.MostCalls})
}

func TestASecondReviewKeepsAreasApart(t *testing.T) {
	first := areaRun(steadyAreaRoles+areaOpening, runtest.Replies{
		"opening/pay": raisesIn("pay/a.go", "PAY fault"), "opening/web": raisesIn("web/b.js", "WEB fault"),
	}, "pay/a.go", "web/b.js")
	second := areaRun(steadyAreaRoles+areaOpening, nil, "pay/a.go", "web/b.js", "web/c.js")
	second.Options.Previous = first.Finished(t).Memory
	result := second.Finished(t)

	assert.Equal(t, schema.ScopeChanges, result.Since.Scope)
	assert.Empty(t, sentTo(second, "pay"), "nothing changed in its area")
	assert.Contains(t, second.Model.Prompts("opening/web")[0], "WEB fault")
	assert.Contains(t, second.Model.Prompts("recheck/web")[0], "code of web/c.js")
	assert.NotRegexp(t, "PAY|pay/", sentTo(second, "web"))
	assert.Len(t, result.Findings, 2)
	assert.Len(t, result.Coverage.Reviewed, 3)

	third := areaRun(steadyAreaRoles+areaOpening, nil, "pay/a.go", "web/b.js", "web/c.js")
	third.Options.Previous = result.Memory
	third.Options.Policy.(fstest.MapFS)["rules/pay.md"].Data = []byte("stricter rules")
	assert.Equal(t, schema.ScopeAll, third.Finished(t).Since.Scope, "a role's context is part of the policy")
}

func TestARolesContextIsScreenedAndKeptForResuming(t *testing.T) {
	key := "ghp_" + "Zx81kQp0Lm4Tn7Vb2Rw9Yc5Hd3Jf6Gs8Ua1E"
	r := areaRun(areaRoles+areaOpening, nil, "pay/a.go")
	r.Options.Policy.(fstest.MapFS)["rules/pay.md"].Data = []byte("PAY context " + key)
	options := r.Prepare(t).Options()
	stored := runtest.JSON(options.Earlier)
	assert.NotContains(t, stored, key)

	r.Options, r.Options.Policy, r.Options.Earlier = options, fstest.MapFS{}, nil
	require.NoError(t, json.Unmarshal([]byte(stored), &r.Options.Earlier))
	r.Finished(t)
	assert.Contains(t, sentTo(r, "pay"), "PAY context")
	assert.Contains(t, sentTo(r, "pay"), "PAY house rules")
}

func TestWhatStopsAnAreasRunFromStarting(t *testing.T) {
	prepare := func(r runtest.Run) error {
		delete(r.Options.Policy.(fstest.MapFS), "rules/web.md")
		plan, options := r.Plan(t)
		_, err := plan.Prepare(t.Context(), options)
		return err
	}
	require.NoError(t, prepare(areaRun(areaRoles+areaOpening, nil, "pay/a.go")))
	require.ErrorContains(t, prepare(areaRun(areaRoles+areaOpening, nil, "web/b.js")), "there is no file rules/web.md")
	require.ErrorContains(t, prepare(areaRun(areaRoles+areaOpening, nil)), "no role would read this text")
}
