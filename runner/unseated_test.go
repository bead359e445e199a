package runner_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/prr/runner"
	"example.com/prr/schema"
)

func TestARecheckIsNoReviewOfAText(t *testing.T) {
	const recipe = "roles: {ann: {}, web: {access: web, optional: true}}\nmemory: {by: ann}\nsteps: [{id: a, dispatch: {to: web, reply: findings}}, {id: b, judge: {of: a, by: ann}}]"
	first := run{Recipe: recipe, Model: &model{Replies: replies{"a": {raises("low A")}}}}.Finished(t)
	m := &model{}
	specs := m.Specs()
	specs[0].Access = []schema.Access{schema.AccessRead}
	options := runner.Options{Subject: schema.Subject{Text: "Another plan."}, Previous: first.Memory, Providers: specs, FailOn: schema.High}
	assert.Contains(t, run{Recipe: recipe, Model: m, Options: options}.Result(t).Reason, "a text went unreviewed")
}

func TestWhatALackingReviewerLeavesUnread(t *testing.T) {
	const (
		start  = "roles: {ann: {}, off: {if: false}, db: {paths: [db]}, web: {access: web, optional: true}}\nsteps:\n"
		first  = "  - {id: a, dispatch: {to: ann}}\n"
		edit   = `"diff --git a/a.go b/a.go\n--- a/a.go\n+++ b/a.go\n@@ -1 +1 @@\n-a\n+b\n"`
		other  = `"diff --git a/b.go b/b.go\n--- a/b.go\n+++ b/b.go\n@@ -1 +1 @@\n-a\n+b\n"`
		binary = `"diff --git a/a.dat b/a.dat\nindex 1111111..2222222 100644\nBinary files a/a.dat and b/a.dat differ\n"`
	)
	text := schema.Subject{Text: "A plan."}
	files := schema.Subject{Kind: schema.SubjectFiles, Files: []schema.File{{Path: "a.go", Text: "a\n"}, {Path: "a.dat", Text: "a\n"}}}
	to := func(role, subject string) string {
		return "  - {id: b, dispatch: {to: " + role + ", subject: " + subject + "}}\n"
	}
	for name, c := range map[string]struct {
		steps   string
		subject schema.Subject
		want    schema.Outcome
	}{
		"an edit of a file that was read": {first + to("web", edit), files, schema.Incomplete},
		"an edit that another has read":   {first + to("web", edit) + "  - {id: c, dispatch: {to: ann, subject: " + edit + "}}", files, schema.Passed},
		"a text after another call":       {to("ann", "none, prompt: Well.") + "  - {id: c, dispatch: {to: web}}", text, schema.Incomplete},
		"a text for an untouched area":    {to("ann", "none, prompt: Well.") + "  - {id: c, dispatch: {to: db}}", text, schema.Incomplete},
		"a text that passes an area by":   {first + "  - {id: c, dispatch: {to: db}}", text, schema.Passed},
		"a step's own text":               {first + to("web", "An aside."), text, schema.Incomplete},
		"a text that another has read":    {first + "  - {id: c, dispatch: {to: web}}", text, schema.Passed},
		"a file that is now binary":       {first + to("ann", binary) + "subject: {unread: any}", files, schema.Incomplete},
		"a judge of something else":       {strings.Replace(first, "ann", "ann, reply: findings", 1) + to("off", other) + "  - {id: c, judge: {of: a, by: web}}", files, schema.Passed},
		"no reviewer due and no judge":    {"  - {id: a, dispatch: {to: off}}\n  - {id: c, judge: {of: a, by: web}}", files, schema.Passed},
		"prose and no judge":              {first + "  - {id: c, judge: {of: a, by: web}}", files, schema.Incomplete},
		"a judge of a text":               {"  - {id: a, dispatch: {to: web}}\n  - {id: c, judge: {of: a, by: ann}}", text, schema.Incomplete},
		"a judge that is quoted files":    {"  - {id: a, dispatch: {to: web}}\n  - {id: c, judge: {of: a, by: ann, prompt: '{{ .subject.text }}'}}", files, schema.Incomplete},
		"a text within a step's own":      {to("ann", "'See: {{ .subject.text }}'") + "  - {id: c, dispatch: {to: web}}", schema.Subject{Text: "One.\nTwo."}, schema.Passed},
		"a quotation beside a diff":       {to("ann", other+`, prompt: '{{ data "all" .subject.text }}'`), files, schema.Passed},
	} {
		m := &model{}
		specs := m.Specs()
		specs[0].Access = []schema.Access{schema.AccessRead}
		result := run{Recipe: start + c.steps, Model: m, Options: runner.Options{Subject: c.subject, Providers: specs, FailOn: schema.High}}.Result(t)
		assert.Equal(t, c.want, result.Outcome, "%s: %s", name, result.Reason)
	}
}

func TestALintersJudgeIsTheReviewerOfARecipeWithNoOther(t *testing.T) {
	const steps = "\nsteps:\n  - {id: a, command: {argv: [echo, '{\"diagnostics\": []}'], findings: rdjson}}\n  - {id: b, judge: {of: a, by: ann}}"
	for role, want := range map[string]schema.Outcome{"{}": schema.Passed, "{paths: [a.py]}": schema.Incomplete, "{access: web, optional: true}": schema.Incomplete} {
		p, m := newPull(t, false), &model{}
		specs := m.Specs()
		specs[0].Access = []schema.Access{schema.AccessRead}
		options := runner.Options{Subject: p.subject(), Dir: p.Dir, Providers: specs, FailOn: schema.High}
		result := run{Recipe: "roles: {ann: " + role + "}" + steps, Model: m, Options: options}.Result(t)
		assert.Equal(t, want, result.Outcome, "%s: %s", role, result.Reason)
	}
}

func TestAVerdictThatNobodyGaveCannotPass(t *testing.T) {
	const (
		start  = "roles: {ann: {}, web: {access: web, optional: true}}\nsteps:\n" + oneReview
		vote   = "{id: vote, dispatch: {to: web, fields: {veto: {type: bool}}}}"
		ruling = "{id: ruling, if: loop.first, judge: {of: look, by: web, fields: {veto: {type: bool}}}}"
	)
	voted := start + stepList(vote)
	named := voted + stepList("{id: n, let: {values: {a: steps.vote.fields.veto, b: values.a, c: len(findings)}}}")
	used := start + stepList("{id: u, use: {recipe: {version: 1, name: u, roles: {web: {access: web, optional: true}}, steps: ["+vote+"], "+
		"outputs: {veto: steps.vote.fields.veto, n: len(findings)}}}}")
	given := voted + stepList("{id: u, use: {inputs: {veto: steps.vote.fields.veto}, recipe: {version: 1, name: u, inputs: {veto: {type: bool}}, "+
		"steps: [{id: n, let: {values: {a: 1}}}], gate: [{fail-if: inputs.veto, message: m}]}}}")
	looped := start + stepList("{id: all, repeat: {max: 2, steps: [{id: look, dispatch: {to: ann, reply: findings}}, "+ruling+"]}}")
	optional := start + stepList("{id: more, dispatch: {to: web, reply: findings}}")
	undecided := voted + stepList("{id: u, use: {allow-failure: true, recipe: {version: 1, name: u, roles: {web: {access: web, optional: true}}, steps: ["+vote+"], "+
		"gate: [{fail-if: steps.vote.fields.veto, message: m}]}}}")
	shortened := func(text string) string {
		return voted + stepList("{id: short, truncate: {text: '"+text+"', max-chars: 200}}") + failIf(`steps.short.text contains "NO"`)
	}
	until := func(cond string) string {
		return start + stepList("{id: all, repeat: {max: 2, until: '"+cond+"', steps: ["+vote+"]}}") + failIf("!steps.all.converged")
	}
	examined := func(of string) string {
		return optional + stepList("{id: exam, cross-exam: {of: "+of+"}}") + failIf(`any(steps.exam.replies, .text contains "NO")`)
	}
	twoVotes := func(text string) string {
		return strings.Replace(voted, "roles: {", "roles: {db: {access: web, optional: true}, ", 1) + stepList("{id: sql, dispatch: {to: db}}",
			"{id: n, let: {values: {a: steps.vote.text}}}", "{id: short, truncate: {text: '"+text+"', max-chars: 200}}") + failIf(`steps.short.text contains "NO"`)
	}
	const guardedSQL = "{{ if .roles.db.seated }}{{ .steps.sql.text }}{{ end }}"
	for want, recipes := range map[schema.Outcome][]string{
		schema.Incomplete: {
			twoVotes(guardedSQL + "{{ .steps.vote.text }}"),
			twoVotes(guardedSQL + "{{ .steps.n.a }}"),
			voted + stepList(`{id: check, command: {argv: [echo, {list: '["a" + steps.vote.text]'}], allow-failure: true}}`) + failIf("steps.check.exit_code != 0"),
			voted + stepList("{id: last, if: steps.vote.fields.veto, stop: {fail: steps.vote.fields.veto}}"),
			optional + failIf(`any([steps.opening, steps.more], .text contains "NO") || steps.opening.text contains "NO"`),
			undecided + stepList("{id: n, let: {values: {bad: steps.u.failed}}}") + failIf("steps.n.bad"),
			undecided + failIf("steps.u.failed && steps.vote.fields.veto"),
			start + stepList("{id: debate, bounce-until: {document: A plan., between: web}}") + failIf("steps.debate.markers > 0"),
			shortened("{{ .steps.vote.text }}"),
			until("!steps.vote.fields.veto"),
			examined("more"),
			optional + failIf(`any([steps.opening, steps.more], .text contains "NO")`),
			voted + stepList("{id: last, stop: {fail: steps.vote.fields.veto}}"),
			voted + stepList("{id: last, if: steps.vote.fields.veto, stop: {fail: true}}") + failIf("len(findings) > 0"),
			voted + failIf("any(steps.vote.replies, .fields.veto)"),
			voted + failIf("any([steps.vote], .fields.veto)"),
			voted + failIf(`steps.vote.text contains "NO"`),
			voted + "outputs: {veto: steps.vote.fields.veto}\n" + failIf("any(values(outputs), # == true)"),
			named + failIf("steps.n.b"),
			used + failIf("steps.u.outputs.veto"),
			given + failIf("steps.u.failed"),
			looped + failIf("steps.ruling.fields.veto"),
		},
		schema.Passed: {
			voted + failIf("roles.web.seated && any(steps.vote.replies, .fields.veto)"),
			voted + "outputs: {n: len(findings)}\n" + failIf("any(values(outputs), # > 0)"),
			named + failIf("steps.n.c > 0"),
			twoVotes(guardedSQL),
			twoVotes(guardedSQL + "{{ if .roles.web.seated }}{{ .steps.n.a }}{{ end }}"),
			voted + stepList("{id: last, if: steps.vote.fields.veto, stop: {fail: roles.web.seated}}"),
			optional + failIf(`any([steps.opening, steps.more], len(.findings) > 0) || steps.opening.text contains "NO"`),
			undecided + failIf("len(steps.u.findings) > 0"),
			shortened("{{ if .roles.web.seated }}{{ .steps.vote.text }}{{ end }}"),
			until("!roles.web.seated || !steps.vote.fields.veto"),
			until("loop.last || steps.vote.fields.veto"),
			examined("[opening, more]"),
			voted + stepList("{id: last, stop: {fail: roles.web.seated && steps.vote.fields.veto, message: '{{ .steps.vote.text }}'}}"),
			voted + stepList("{id: sum, dispatch: {to: ann, prompt: '{{ .steps.vote.text }}'}}") + failIf(`steps.sum.text contains "NO"`),
			voted + stepList("{id: short, if: '!steps.vote.fields.veto', truncate: {text: Fine., max-chars: 200}}") + failIf(`steps.short.text == ""`),
			used + failIf("steps.u.outputs.n > 0"),
			optional + failIf("steps.more.added > 0 || any([steps.opening, steps.more], len(.findings) > 0)"),
		},
	} {
		for _, recipe := range recipes {
			m := &model{}
			specs := m.Specs()
			specs[0].Access = []schema.Access{schema.AccessRead}
			result := run{Recipe: recipe, Model: m, Options: runner.Options{Providers: specs}}.Result(t)
			assert.Equal(t, want, result.Outcome, "%s%s", recipe, result.Reason)
			assert.Equal(t, want == schema.Incomplete, strings.Contains(result.Reason, "no provider suits"), "%s%s", recipe, result.Reason)
		}
	}
}
