package runner_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/policy"
	"example.com/prr/internal/review/memory"
	"example.com/prr/internal/testkit/runtest"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

func oneOf(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

func TestARerunKeepsTheVerdictOnAMergedGroup(t *testing.T) {
	const debate = `
roles: {ann: {access: none}, bob: {access: none}, cyd: {access: none}}
steps:
  - {id: opening, dispatch: {to: [ann, bob, cyd], reply: findings}}
  - {id: exam, cross-exam: {of: opening}}
`
	var diff string
	for _, file := range []string{"a.go", "b.go"} {
		diff += "--- a/" + file + "\n+++ b/" + file + "\n@@ -1 +1 @@\n-old\n+code of " + file + "\n"
	}
	dropIfs := []string{
		`false`, `.status == "contested"`, `.certainty == "unsure"`, `len(.raised_by) == 1`, `.rank < high`, `.file == "a.go"`,
		`.file == "b.go" || any(.duplicates, .file == "b.go")`, `any(.thread, .stance == "challenge")`, `.file == "b.go" && len(.raised_by) < 3`,
	}
	for seed := range uint64(20 * len(dropIfs)) {
		random := rand.New(rand.NewPCG(seed, 1))
		said := replies{"exam/cyd/challenge": {responds(oneOf(random, "F1 challenge", "F2 challenge", "F1 accept"), "F2 duplicate F1")}}
		for _, author := range [][2]string{{"ann", "a.go"}, {"bob", "b.go"}} {
			said["opening/"+author[0]] = []string{runtest.JSON(map[string]any{"findings": []map[string]string{{
				"title": "Fault in " + author[1], "file": author[1], "quote": "code of " + author[1], "severity": oneOf(random, "high", "high", "low"),
				"certainty": oneOf(random, "certain", "unsure"), "category": oneOf(random, "security", "performance"),
			}}})}
		}
		r := run{Recipe: debate, Model: &model{Replies: said}, Options: runner.Options{Subject: schema.Subject{Text: diff}, Earlier: &runner.Earlier{}}}
		if group := r.Finished(t).Findings[0]; random.IntN(2) == 0 {
			require.Len(t, group.Duplicates, 1)
			r.Options.Earlier.Brief.Ignores = []policy.Ignore{{Fingerprint: group.Fingerprint, Title: group.Title, File: group.File, Severity: schema.High, Reason: "Known."}}
		}
		r.Recipe += "drop-if: '" + dropIfs[int(seed)%len(dropIfs)] + "'\n" + failIf(oneOf(random,
			`any(findings, .rank >= high)`, `any(findings, .file == "a.go" || any(.duplicates, .file == "a.go"))`, `any(findings, .category == "security")`))
		r.Model = &model{Replies: said}
		first := r.Finished(t)
		for again, last := 1, first; again <= 3; again++ {
			packed, err := memory.Pack(last.Memory, 60_000)
			require.NoError(t, err)
			r.Options.Previous, err = memory.Unpack(packed)
			require.NoError(t, err)
			if r.Model = (&model{}); again == 2 {
				r.Options.Previous.Reviewed = nil // so that everything is reviewed again
			}
			last = r.Finished(t)
			if !assert.Equal(t, first.Outcome, last.Outcome, "seed %d, rerun %d, %d ignores: %s", seed, again, len(r.Options.Earlier.Brief.Ignores), r.Recipe[len(debate):]) {
				break
			}
		}
	}
}

const lintsA50 = `{id: lint, command: {argv: [echo, '{"diagnostics": [{"message": "No bound", "severity": "ERROR", "location": {"path": "a.py", "range": {"start": {"line": 50}}}}]}'], findings: rdjson}}`

func TestARerunKeepsWhatPeersMadeOfALintersFinding(t *testing.T) {
	p := newPull(t, false)
	p.recipe = cast + "  - " + lintsA50 + `
  - {id: opening, dispatch: {to: panel, reply: findings}}
  - {id: exam, cross-exam: {of: opening}}
drop-if: .status == "contested"
` + failIf("len(findings) > 0")
	require.Equal(t, schema.Passed, p.review(replies{"exam/ann/challenge": {responds("F1 challenge")}}).Outcome)
	assert.Equal(t, schema.Passed, p.review(nil).Outcome)
}

func TestAReplyDoesNotReopenWhatLeftTheChange(t *testing.T) {
	p := newPull(t, false)
	p.recipe = oneRole + "  - {if: changed('a.py'), " + lintsA50[1:] + "\n" + oneReview + failIf("len(findings) > 0")
	require.Equal(t, schema.Failed, p.review(nil).Outcome)
	p.Git("rm", "a.py")
	reply := runner.Options{Disputes: []schema.Reply{{Finding: "F1", Who: "kim", Text: "Reverted."}}}
	assert.Equal(t, schema.Passed, p.push(replies{"recheck": rechecks("F1", "stands", "")}, reply).Outcome)
}

func TestDropIfReadsAStepsFindingsAsTheyAreWithoutIt(t *testing.T) {
	for rule, standing := range map[string]int{
		`len(steps.opening.findings) == 0`:                             2,
		`.rank == low && len(steps.opening.findings) > 1`:              1,
		`none(steps.opening.findings, .rank >= high)`:                  2,
		`.rank == low && any(steps.opening.findings, .rank == low)`:    1,
		`.rank >= high && none(steps.opening.findings, .rank >= high)`: 2,
	} {
		for _, later := range []string{"", "  - {id: later, let: {values: {n: '1'}}}\n"} {
			m := &model{Replies: replies{"opening": {raises("high A", "low B")}}}
			result := run{Model: m, Recipe: oneRole + oneReview + later + "drop-if: " + rule + "\noutputs: {n: len(steps.opening.findings)}"}.Finished(t)
			assert.Len(t, result.Findings, standing, rule+later)
			assert.EqualValues(t, standing, result.Outputs["n"], rule+later)
		}
	}
}

func TestDropIfDoesNotCountWhatTheIgnoreFileCovers(t *testing.T) {
	said := replies{"opening": {raises("high A", "medium B")}}
	r := run{Model: &model{Replies: said}, Recipe: oneRole + oneReview + "drop-if: .rank < high && any(findings, .rank >= high)"}
	ignore := policy.Ignore{Fingerprint: r.Finished(t).Findings[0].Fingerprint, Severity: schema.High, Reason: "Known."}
	r.Model, r.Options.Earlier = &model{Replies: said}, &runner.Earlier{Brief: policy.Brief{Ignores: []policy.Ignore{ignore}}}
	assert.Equal(t, []string{"F2 single", "F1 ignored"}, statuses(r.Finished(t)))
}

func TestARuleOnAllOutputsCanPass(t *testing.T) {
	recipe := oneRole + oneReview + "outputs: {blocked: 'any(findings, .rank >= high)'}\n" + failIf(`toJSON(outputs) contains "true"`)
	assert.Equal(t, schema.Passed, run{Recipe: recipe}.Result(t).Outcome)
}

func TestProseAboutASecondSubjectIsNotUngrounded(t *testing.T) {
	m := &model{Replies: replies{"ruling": {`{"summary": "S.", "responses": [], "findings": [{"title": "A", "severity": "high", "file": "db/migrate.go"}]}`}}}
	result := run{Model: m, Options: olderCommit(t), Recipe: cast + `
  - {id: code, dispatch: {to: ann}}
  - {id: plan, dispatch: {to: bob, subject: Add db/migrate.go}}
  - {id: exam, cross-exam: {of: [code, plan]}}
  - {id: ruling, judge: {of: exam, by: chair}}`}.Finished(t)
	assert.Equal(t, []string{"F1 single"}, statuses(result))
}

func TestWhichFindingsOutlastAPass(t *testing.T) {
	const first = "{id: first, dispatch: {to: panel, reply: findings}}"
	adds := `{"summary": "S.", "responses": [], "findings": [{"title": "Kept", "severity": "high"}]}`
	for name, c := range map[string]struct {
		passes       int
		steps, after string
		said         replies
	}{
		"a review that knows itself and another": {
			3, first + ", {id: more, dispatch: {to: chair, reply: findings, known: [first, more]}}", "",
			replies{"first/ann": {raises("high Gone"), raises()}, "more": {raises("high Kept"), raises()}},
		},
		"a lost role's, when a known review runs again": {
			3, first + ", {id: more, if: loop.pass < 3, dispatch: {to: panel, reply: findings, known: first, quorum: 1}}", "",
			replies{"more/bob": {raises("high Kept"), down}},
		},
		"a judge's, when only a linter runs again": {
			2, "{if: loop.first, " + first[1:] + `, {id: lint, command: {argv: [echo, '{"diagnostics": []}'], findings: rdjson}}, {id: ruling, judge: {of: [first, lint], by: chair}}`, "",
			replies{"ruling": {adds, responds()}},
		},
		"not one that a skipped review only knew": {
			2, first + ", {id: more, if: loop.first, dispatch: {to: chair, reply: findings, known: first}}", "  - {id: ruling, judge: {of: [first, more], by: chair}}",
			replies{"first/ann": {raises("high Gone"), raises()}, "more": {raises("high Kept")}},
		},
	} {
		recipe := cast + fmt.Sprintf("  - {id: passes, repeat: {max: %d, steps: [%s]}}\n", c.passes, c.steps) + c.after
		result := run{Model: &model{Replies: c.said}, Recipe: recipe, Options: olderCommit(t)}.Finished(t)
		var titles []string
		for _, f := range slices.Concat(result.Findings, result.Dropped) {
			titles = append(titles, f.Title)
		}
		assert.Equal(t, []string{"Kept"}, titles, name)
	}
}
