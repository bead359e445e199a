package steps_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/testkit/runtest"
	"example.com/prr/providers"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

// rules returns a judge's reply with rulings, each given as "ID STANCE [OTHER] [SEVERITY]".
func rules(rulings ...string) string {
	items := []map[string]string{}
	for _, ruling := range rulings {
		words := strings.Fields(ruling)
		item := map[string]string{"id": words[0], "stance": words[1]}
		for _, word := range words[2:] {
			item[map[bool]string{true: "same_as", false: "severity"}[word[0] == 'F']] = word
		}
		items = append(items, item)
	}
	return runtest.JSON(map[string]any{"summary": "S", "responses": items})
}

// outline gives each finding as "ID[+MERGED] SEVERITY STATUS".
func outline(result *schema.Result) string {
	var lines []string
	for _, f := range slices.Concat(result.Findings, result.Dropped) {
		for _, wording := range f.Duplicates {
			f.ID += "+" + wording.ID
		}
		lines = append(lines, fmt.Sprint(f.ID, " ", f.Severity, " ", f.Status))
	}
	return strings.Join(lines, ", ")
}

func judges(id, of string) string {
	return fmt.Sprintf("  - {id: %s, judge: {of: %s, by: chair}}\n", id, of)
}

func loop(steps ...string) string {
	return "  - {id: loop, repeat: {max: 2, steps: [" + strings.Join(steps, ", ") + "]}}\n"
}

const (
	review      = "{id: review, dispatch: {to: ann, reply: findings}}"
	judgeReview = "{id: a, judge: {of: review, by: chair}}"
	judgeAdds   = `{"summary": "S", "findings": [{"title": "Added", "severity": "high"}]}`
	peerAdds    = `{"responses": [{"id": "F1", "stance": "accept"}], "findings": [{"title": "Added", "severity": "high"}]}`
	judgeDraws  = `{"summary": "S", "findings": [{"title": "Drawn", "severity": "high", "sources": ["Reviewer B"]}]}`
	prose       = "{id: review, dispatch: {to: [ann, bob], quorum: 1}}"
	check       = "{id: check, let: {values: {code: 0}}}"
)

func TestOnlyAnExplicitActRemovesOrLowersAFinding(t *testing.T) {
	one, two := opening+judges("a", "opening"), opening+judges("a", "opening")+judges("b", "opening")
	twoPanels := loop("{id: first, dispatch: {to: [ann, bob], reply: findings, quorum: 1}}", "{id: second, dispatch: {to: cyd, reply: findings}}",
		"{id: exam, cross-exam: {of: [first, second]}}")
	addsThenLost := func(bob ...string) replies {
		return replies{"first/bob": bob, "first/ann": {raises("low A"), raises()}, "second": {raises("low B"), raises()}, "exam/bob": {peerAdds, rules()}}
	}
	for name, c := range map[string]struct {
		recipe  string
		replies replies
		want    string
	}{
		"judges side by side: dismiss, uphold": {two, replies{"a": {rules("F1 dismiss")}, "b": {rules("F1 uphold")}}, "F1 critical single, F2 low single"},
		"judges side by side: uphold, dismiss": {two, replies{"a": {rules("F1 uphold")}, "b": {rules("F1 dismiss")}}, "F1 critical single, F2 low single"},
		"judges side by side: one is silent":   {two, replies{"a": {rules("F1 dismiss")}}, "F2 low single, F1 critical dismissed"},
		"judges side by side: one lowers":      {two, replies{"a": {rules("F1 uphold")}, "b": {rules("F1 uphold low")}}, "F1 critical single, F2 low single"},
		"judges side by side: dismiss, merge":  {two, replies{"a": {rules("F2 dismiss")}, "b": {rules("F2 duplicate F1")}}, "F1+F2 critical single"},
		"a conceded finding is merged": {
			ruling, replies{"exam/bob": {responds("F2 challenge")}, "exam/ann": {responds("F2 concede")}, "ruling": {rules("F2 duplicate F1")}},
			"F1+F2 critical contested",
		},
		"a duplicate is low":                  {one, replies{"a": {rules("F1 uphold", "F2 duplicate F1 low")}}, "F1+F2 critical single"},
		"a duplicate is critical":             {one, replies{"a": {rules("F1 uphold low", "F2 duplicate F1 critical")}}, "F1+F2 critical single"},
		"a severity names another member":     {one, replies{"a": {rules("F2 uphold low", "F1 duplicate F2")}}, "F1+F2 critical single"},
		"a severity names the worst member":   {one, replies{"a": {rules("F1 uphold medium", "F2 duplicate F1")}}, "F1+F2 medium single"},
		"a judge merges and dismisses":        {one, replies{"a": {rules("F1 dismiss", "F2 duplicate F1")}}, "F1+F2 critical dismissed"},
		"a lowering beside a peer's accept":   {exam + judges("a", "opening"), replies{"exam/bob": {responds("F1 accept")}, "a": {rules("F1 uphold low")}}, "F1 low consensus, F2 low single"},
		"a duplicate of an id that is merged": {one + judges("b", "a"), replies{"opening/bob": {raises("low C")}, "a": {rules("F2 duplicate F1")}, "b": {rules("F3 duplicate F2")}}, "F1+F2+F3 critical consensus"},
		"a branch is joined twice": {
			exam + judges("a", "exam") + judges("b", "exam") + judges("x", "[a, b]") + judges("y", "[x, b]"),
			replies{"exam/bob": {responds("F1 accept")}, "a": {rules("F1 undecided")}, "b": {rules("F1 uphold")}, "x": {rules("F1 dismiss")}},
			"F2 low single, F1 critical dismissed",
		},
		"a judge is skipped in a later pass": {
			opening + loop("{id: a, if: loop.first, judge: {of: opening, by: chair}}", review), nil, "F1 critical single, F2 low single",
		},
		"a judge changes its mind in a later pass": {
			opening + loop("{id: a, judge: {of: opening, by: chair}}"), replies{"a": {rules("F1 uphold"), rules("F1 dismiss")}}, "F2 low single, F1 critical dismissed",
		},
		"a review is skipped in a later pass": {
			cast + loop("{id: once, if: loop.first, dispatch: {to: bob, reply: findings}}", review), replies{"once": {raises("high A")}}, "F1 high single",
		},
		"a role is lost in a later pass": {
			cast + loop("{id: review, dispatch: {to: panel, reply: findings, quorum: 1}}"),
			replies{"review/ann": {raises("high A"), down}, "review/bob": {raises("high B"), raises()}}, "F1 high single",
		},
		"a later pass reviews again": {
			cast + loop(review, "{id: a, if: loop.first, judge: {of: review, by: chair}}"), replies{"review": {raises("high A"), raises("low B")}, "a": {judgeAdds}}, "F3 low single",
		},
		"a judge takes its own earlier findings": {
			cast + loop(review, "{id: a, judge: {of: [a, review], by: chair}}"), replies{"review": {raises("high A"), raises("low B")}}, "F1 high single, F2 low single",
		},
		"another step reviews after a judge that takes itself": {
			cast + loop("{id: a, judge: {of: a, by: chair}}") + "  - " + review, replies{"a": {rules(), judgeAdds}}, "F1 high single",
		},
		"a role that wrote prose is lost in a later pass": {
			cast + loop(prose, judgeReview), replies{"review/bob": {"A fault.", down}, "a": {judgeDraws, rules()}}, "F1 high single",
		},
		"a role is lost, and the judge had named no source": {
			cast + loop(prose, judgeReview), replies{"review/bob": {"A fault.", down}, "a": {judgeAdds, rules()}}, "F1 high single",
		},
		"all who wrote prose review again":          {cast + loop(prose, judgeReview), replies{"a": {judgeDraws, rules()}}, ""},
		"a role is lost in the first of two panels": {cast + twoPanels, addsThenLost(raises(), down), "F3 high single"},
		"a lost role reviews again": {
			cast + strings.Replace(twoPanels, "max: 2", "max: 3", 1), addsThenLost(raises(), down, raises()), "",
		},
		"a judge rules again on the same review": {
			opening + loop("{id: a, judge: {of: opening, by: chair}}"), replies{"a": {judgeAdds, rules()}}, "F1 critical single, F3 high single, F2 low single",
		},
		"a call merges with what only another was shown": {
			opening + "  - {id: a, judge: {of: opening, by: chair, each: .rank >= low}}",
			replies{"a": {rules("F1 duplicate F2", "F2 dismiss")}}, "F1 critical single, F2 low dismissed",
		},
		"two findings are duplicates of each other": {
			one, replies{"opening/ann": {raises("low A", "low B")}, "a": {rules("F1 duplicate F2", "F2 duplicate F1 critical")}}, "F1+F2 critical single",
		},
		"drop-if matches one member":  {one + `drop-if: .title == "A"`, replies{"a": {rules("F2 duplicate F1")}}, "F1+F2 critical single"},
		"drop-if matches each member": {one + `drop-if: .title in ["A", "B"]`, replies{"a": {rules("F2 duplicate F1")}}, "F1+F2 critical ignored"},
		"drop-if matches each member, and not the group": {
			one + `drop-if: .status == "single"`, replies{"opening/bob": {raises("low C")}, "a": {rules("F3 duplicate F1")}}, "F1+F3 critical consensus, F2 low ignored",
		},
		"drop-if matches the challenge to another member": {
			exam + judges("a", "exam") + `drop-if: .status == "contested"`,
			replies{"exam/bob/challenge": {responds("F2 challenge")}, "a": {rules("F2 duplicate F1")}}, "F1+F2 critical contested",
		},
		"drop-if matches the only member that stands": {
			ruling + `drop-if: .title == "A"`,
			replies{"exam/bob": {responds("F2 challenge")}, "exam/ann": {responds("F2 concede")}, "ruling": {rules("F2 duplicate F1")}}, "F1+F2 critical ignored",
		},
		"drop-if reads a step that a stop left out of a loop": {
			opening + loop("{id: early, if: loop.first, stop: {}}", check) + "drop-if: steps.check.code == 0", nil, "F1 critical single, F2 low single",
		},
		"drop-if reads a step that only an earlier pass reached": {
			cast + loop(review, "{id: early, if: loop.last, stop: {}}", check) + "drop-if: steps.check.code == 0", replies{"review": {raises("high A")}}, "F2 high single",
		},
		"a member of a group is reviewed again": {
			opening + loop(review, "{id: a, judge: {of: [opening, review], by: chair}}"),
			replies{"review": {raises("high C"), raises()}, "a": {rules("F3 duplicate F2", "F2 uphold"), rules()}}, "F1 critical single, F2 low single",
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := &model{Replies: replies{"opening/ann": {raises("critical A", "low B")}}}
			for key, texts := range c.replies {
				m.Replies[key] = texts
			}
			assert.Equal(t, c.want, outline(run{Model: m, Recipe: c.recipe}.Finished(t)))
		})
	}
}

func TestAGroupIsIgnoredOnlyIfEachMemberIs(t *testing.T) {
	reviewed := func(ignores string) *schema.Result {
		m := &model{Replies: replies{"opening/ann": {raises("high A", "high B")}, "a": {rules("F2 duplicate F1")}}}
		policy := fstest.MapFS{".prr/ignore.yaml": {Data: []byte("ignores: [" + ignores + "]")}}
		return run{Model: m, Recipe: opening + judges("a", "opening"), Options: runner.Options{Policy: policy}}.Finished(t)
	}
	group := reviewed("").Findings[0]
	entry := func(fingerprint, severity string) string {
		return fmt.Sprintf("{fingerprint: %q, severity: %s, reason: Known.},", fingerprint, severity)
	}
	lead, member := entry(group.Fingerprint, "high"), group.Duplicates[0].Fingerprint
	assert.Equal(t, "F1+F2 high single", outline(reviewed(lead)))
	assert.Equal(t, "F1+F2 high single", outline(reviewed(entry(member, "high"))))
	assert.Equal(t, "F1+F2 high single", outline(reviewed(lead+entry(member, "medium"))))
	assert.Equal(t, "F1+F2 high ignored", outline(reviewed(lead+entry(member, "high"))))
}

func TestAJudgeThatIsSkippedKeepsItsLastFields(t *testing.T) {
	m := &model{Replies: replies{"a": {`{"summary": "S", "fields": {"n": 7}}`}}}
	recipe := cast + loop(review, "{id: a, if: loop.first, judge: {of: review, by: chair, fields: {n: {type: int}}}}") + "outputs: {n: steps.a.fields.n}"
	assert.EqualValues(t, 7, run{Model: m, Recipe: recipe}.Finished(t).Outputs["n"])
}

func TestASecretFoundInOnePlaceIsHiddenInTheOthers(t *testing.T) {
	const password = "Zq8vN2" + "xLp4Tw"
	const url, bare = "postgres://u:" + password + "@h/db", "it is " + password + " now"
	for found, texts := range map[string][3]string{"context": {url, bare, bare}, "subject": {bare, url, bare}, "input": {bare, bare, url}} {
		m := &model{}
		prepared := run{Model: m, Recipe: opening + "inputs: {note: {type: string, default: none}}", Options: runner.Options{
			Policy:  fstest.MapFS{".prr/architecture.md": {Data: []byte(texts[0])}},
			Subject: schema.Subject{Text: texts[1]}, Inputs: map[string][]string{"note": {texts[2]}},
		}}.Prepare(t)
		prepared.Run(t.Context(), runner.Session{})
		stored := prepared.Options()
		require.Len(t, stored.Earlier.Brief.Documents, 1)
		assert.NotContains(t, fmt.Sprint(m.Prompts(""), stored.Subject, stored.Inputs, stored.Earlier.Brief), password, found)
	}
}

func TestAPassThatIsCutShortReplacesNothing(t *testing.T) {
	m := &model{Replies: replies{"review": {raises("critical A")}, "a": {rules("F1 uphold")}}}
	result := run{Model: m, Recipe: cast + loop(review, judgeReview) + "limits: {calls: 2}"}.Result(t)
	assert.Equal(t, schema.Incomplete, result.Outcome)
	assert.Equal(t, "F1 critical single", outline(result))
}

func TestAJudgeThatTakesItselfSeesEachPass(t *testing.T) {
	m := &model{Replies: replies{"review": {"The first fault.", "The second fault."}}}
	run{Model: m, Recipe: cast + loop("{id: review, dispatch: {to: ann, subject: 'Draft {{ .loop.pass }}'}}", "{id: a, judge: {of: [a, review], by: chair}}")}.Finished(t)
	assert.Regexp(t, `(?s)Draft 2.*The first fault.*The second fault`, m.Prompts("a")[1])
}

func TestDropIfWaitsForTheStepsThatItReads(t *testing.T) {
	for value, want := range map[string]string{"0": "F1 critical ignored", "1": "F1 critical single"} {
		m := &model{Replies: replies{"opening/ann": {raises("critical A")}}}
		result := run{Model: m, Recipe: opening + `
  - {id: early, if: len(findings) == 0, stop: {}}
  - {id: check, let: {values: {code: ` + value + `}}}
drop-if: steps.check.code == 0`}.Finished(t)
		assert.Equal(t, want, outline(result))
	}
}

func TestAJudgesSummaryCallListsNoIgnoredFinding(t *testing.T) {
	m := &model{Replies: replies{"opening/ann": {raises("critical Grave", "low Slight")}, "a": {`{"summary": "S", "fields": {"n": 1}}`}}}
	run{Model: m, Recipe: opening + "  - {id: a, judge: {of: opening, by: chair, each: .rank >= low, fields: {n: {type: int}}}}\ndrop-if: .rank == low"}.Finished(t)
	require.Len(t, m.Prompts("a"), 3)
	assert.Regexp(t, `the findings that stand>>>\nF1 \[critical\] Grave: single\n<<<`, m.Prompts("a")[2])
}

func TestASectionShowsTheGroupOfAMergedFinding(t *testing.T) {
	m := &model{Replies: replies{"opening/ann": {raises("low A", "critical B", "high C")}, "a": {rules("F2 duplicate F1", "F3 duplicate F1")}}}
	result := run{Model: m, Recipe: opening + judges("a", "opening") + "report: [{title: Blockers, findings: 'filter(steps.opening.findings, .rank >= high)'}]"}.Finished(t)
	assert.Equal(t, []string{"F1"}, result.Report[0].Findings)
}

func TestACrossExamKeepsTheQuorumOfEachStep(t *testing.T) {
	const recipe = cast + `
  - {id: security, dispatch: {to: [ann, bob], reply: findings, quorum: all}}
  - {id: style, dispatch: {to: [cyd, chair], reply: findings}}
  - {id: exam, cross-exam: {of: [security, style]}}`
	for lost, want := range map[string]string{"ann bob": "of the 2 that step security needs", "ann": "no quorum", "cyd": "states no quorum"} {
		m := &model{Replies: replies{"security": {raises("low A")}}}
		for role := range strings.FieldsSeq(lost) {
			m.Replies["exam/"+role] = []string{down}
		}
		result := run{Model: m, Recipe: recipe, Options: runner.Options{FailOn: schema.High}}.Result(t)
		assert.Equal(t, schema.Incomplete, result.Outcome, lost)
		assert.Contains(t, result.Reason, want)
	}
}

func TestAStepThatGoesWithoutASubjectSaysSo(t *testing.T) {
	result := run{Recipe: opening + "  - {id: plan, dispatch: {to: ann, subject: A plan.}}\n" + judges("a", "[plan, opening]")}.Finished(t)
	assert.Contains(t, strings.Join(result.Warnings, "\n"), "step a went without the subject of step opening")

	m := &model{Replies: replies{"opening/ann": {raises("high Nowhere"), raises()}}}
	result = run{Model: m, Options: files(2, 60), Recipe: opening + judges("a", "opening") + "limits: {part-chars: 1000}"}.Finished(t)
	assert.Contains(t, strings.Join(result.Warnings, "\n"), "step a weighed findings without the subject")
}

func TestAJudgeIsToldOfEachChallengeThatHadNoDefence(t *testing.T) {
	m := &model{Replies: replies{
		"opening/ann": {raises("high A")}, "exam/bob/challenge": {responds("F1 challenge")}, "exam/ann": {responds("F1 defend")},
		"exam/bob/close": {responds("F1 yield")}, "again/cyd": {responds("F1 challenge")},
	}}
	run{Model: m, Recipe: exam + "  - {id: again, cross-exam: {of: exam}}\n" + judges("a", "again")}.Finished(t)
	assert.Contains(t, m.Prompts("a")[0], "no chance to defend")
}

func TestAMergeDoesNotCountAsADefence(t *testing.T) {
	m := &model{Replies: replies{
		"opening/ann": {raises("high A", "high B")}, "exam/bob/challenge": {responds("F1 challenge")}, "exam/ann": {responds("F1 defend")},
		"again/cyd": {responds("F2 challenge")}, "a": {responds("F2 duplicate F1")},
	}}
	run{Model: m, Recipe: exam + "  - {id: again, cross-exam: {of: exam}}\n" + judges("a", "again") + judges("b", "a")}.Finished(t)
	assert.Contains(t, m.Prompts("b")[0], "no chance to defend")
}

func TestARoleIsShownTheIDOfEachOfItsFindings(t *testing.T) {
	for _, title := range []string{"a point of some length", strings.Repeat("word ", 38)} {
		m := &model{MaxPrompt: 12_000, Replies: replies{"opening/ann": {raises(slices.Repeat([]string{"low " + title}, 20)...)}, "opening/bob": {raises("low B")}}}
		run{Model: m, Recipe: strings.Replace(exam, "rounds: 3", "max-chars: 500", 1)}.Finished(t)
		for n := range 20 {
			assert.Contains(t, m.Prompts("exam/ann")[0], fmt.Sprintf("\nF%d [low]", n+1))
		}
	}
}

func TestACrossExamBelowItsQuorumSaysSo(t *testing.T) {
	m := &model{Answer: failsOn(map[string]string{"ann": "f0 line 1\n", "bob": "f1 line 1\n"})}
	result := run{Model: m, Options: files(2, 60), Recipe: strings.Replace(exam, "to: panel", "to: panel, quorum: 2", 1) + "limits: {part-chars: 1000}"}.Finished(t)
	assert.Contains(t, result.Warnings, "step exam went on with 1 role, of the 2 needed")
}

// failsOn fails a role's calls whose prompt holds a text.
func failsOn(texts map[string]string) func(context.Context, providers.Request) (string, error) {
	return func(_ context.Context, r providers.Request) (string, error) {
		if text, ok := texts[r.Role]; ok && strings.Contains(r.Prompt, text) {
			return "", &providers.Error{Failure: providers.Unavailable}
		}
		return "", nil
	}
}

func TestALoneRolesCrossExamIsCounted(t *testing.T) {
	for of, want := range map[string]int{"a": 3, "review": 2} {
		plan, options := run{Recipe: cast + "  - " + review + "\n  - " + judgeReview + "\n  - {id: exam, cross-exam: {of: " + of + "}}"}.Plan(t)
		preview, err := plan.Preview(t.Context(), options)
		require.NoError(t, err)
		assert.Equal(t, want, preview.MostCalls, of)
	}
}

func TestACrossExamOfALetIsRefused(t *testing.T) {
	_, err := runtest.Check(t, opening+"  - {id: kept, let: {values: {findings: findings}}}\n  - {id: exam, cross-exam: {of: kept}}")
	assert.ErrorContains(t, err, "nobody to cross-examine")
}
