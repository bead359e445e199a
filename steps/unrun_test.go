package steps_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.com/prr/internal/testkit/runtest"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

const (
	reviews  = "  - {id: look, dispatch: {to: reader, reply: findings}}\n"
	reader   = "roles: {reader: {}}\n"
	blockers = "count(findings, .rank >= high)"
)

func onlyVendored() schema.Subject {
	return schema.Subject{Kind: schema.SubjectDiff, Skipped: []schema.Skip{{Path: "vendor/a.go", Reason: "excluded"}}}
}

// blockingRecipe draws a recipe that fails on a high finding in one of many ways, and returns the id of the step that reviews.
// It may skip that step once a finding stands.
func blockingRecipe(t *rapid.T, depth int) (recipe, step string) {
	head, steps, step := reader, reviews, "look"
	counts := []string{blockers, "count(steps.look.findings, .rank >= high)"}
	skip := ""
	if rapid.Bool().Draw(t, "stops") {
		skip = "  - {id: halt, if: len(findings) > 0, stop: {}}\n"
	}
	if depth > 0 {
		inner, innerStep := blockingRecipe(t, depth-1)
		use := using("a", inner, "")
		if cond := rapid.SampledFrom([]string{"", "len(findings) == 0", "steps.plan.on"}).Draw(t, "if"); cond != "" {
			use = withIf(use, cond)
		}
		return "steps:\n  - {id: plan, let: {values: {on: 1 < 2}}}\n" + skip + use, "a." + innerStep
	}
	count := rapid.SampledFrom(counts).Draw(t, "count")
	// A stop leaves the later steps of its own recipe empty, so only rules that need none of them follow one.
	return head + "steps:\n" + rapid.SampledFrom([]string{
		skip + steps + failingIf(count+" > 0"),
		skip + steps + "outputs: {n: '" + count + "'}" + failingIf("outputs.n > 0"),
		skip + steps + "outputs: {ok: '" + count + " > 0 ? nil : true'}" + failingIf("outputs.ok == nil"),
		steps + failingIf(count+" > 0 && steps.look.ran"),
		steps + failingIf(count+" > 0 && roles.reader.seated"),
		steps + "  - {id: tally, let: {values: {n: '" + count + "'}}}" + failingIf("steps.tally.n > 0"),
		steps + "  - {id: refuse, if: '" + count + " > 0', stop: {fail: true}}",
		steps + using("b", "inputs: {n: {type: int}}\nsteps: [{id: s, say: {text: Hi.}}]"+failingIf("inputs.n > 0"), "inputs: {n: '"+count+"'}"),
	}).Draw(t, "verdict"), step
}

func TestABlockingFindingNeverPassesWhateverIsSkipped(t *testing.T) {
	subjects := []schema.Subject{{Text: runtest.Subject}, {Text: "Another plan."}, {Kind: schema.SubjectDiff}, onlyVendored()}
	rapid.Check(t, func(rt *rapid.T) {
		recipe, step := blockingRecipe(rt, rapid.IntRange(0, 2).Draw(rt, "depth"))
		role := strings.ReplaceAll(strings.TrimSuffix(step, "look"), ".", "_") + "reader"
		result := run{Recipe: recipe, Model: &model{Replies: replies{step + "/" + role: {raises("high one")}}}}.Result(t)
		require.Equal(rt, schema.Failed, result.Outcome, "%s\n%s", recipe, result.Reason)
		for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(subjects)-1), 1, 4).Draw(rt, "subjects") {
			result = run{Recipe: recipe, Options: runner.Options{Previous: result.Memory, Subject: subjects[i]}}.Result(t)
			require.Len(rt, result.Findings, 1)
			require.Contains(rt, []schema.Outcome{schema.Failed, schema.Incomplete}, result.Outcome, recipe)
		}
	})
}

func TestWhatIsKnownWithoutTheStepsDecidesAGate(t *testing.T) {
	const (
		noNote = "outputs: {note: 'find(subject.files, # == \"NEWS\")'}"
		halt   = "  - {id: halt, stop: {}}\n"
	)
	plain, vendored := reader+"steps:\n"+reviews, failingIf(`changed("vendor/**")`)
	for name, c := range map[string]struct {
		recipe string
		want   schema.Outcome
	}{
		"a nil output":      {plain + noNote + failingIf("outputs.note == nil"), schema.Failed},
		"a used nil output": {"steps:\n" + using("a", plain+noNote+failingIf("outputs.note == nil"), ""), schema.Failed},
		"a used output":     {"steps:\n" + using("a", plain+`outputs: {v: changed("vendor/**")}`, "") + failingIf("steps.a.outputs.v"), schema.Failed},
		"no findings":       {plain + failingIf("len(findings) == 0"), schema.Passed},
		"a wrong input": {"inputs: {n: {type: int, default: 9}}\nsteps:\n" +
			using("a", "inputs: {most: {type: int, max: 5}}\n"+plain+failingIf("len(subject.files) > inputs.most"), "inputs: {most: inputs.n}"), schema.Passed},
	} {
		assert.Equal(t, c.want, run{Recipe: c.recipe, Options: runner.Options{Subject: onlyVendored()}}.Result(t).Outcome, name)
	}
	options := files(1, 3)
	options.Subject.Skipped = onlyVendored().Skipped
	for steps, want := range map[string]schema.Outcome{
		"  - {id: plan, let: {values: {on: 1 < 2}}}\n" + halt + withIf(using("a", plain+vendored, ""), "steps.plan.on"): schema.Failed,
		"  - {id: plan, let: {values: {on: 1 > 2}}}\n" + halt + withIf(using("a", plain+vendored, ""), "steps.plan.on"): schema.Passed,
	} {
		assert.Equal(t, want, run{Recipe: "steps:\n" + steps, Options: options}.Result(t).Outcome, steps)
	}
}

func TestARuleOnCarriedFindingsWithNothingToReview(t *testing.T) {
	const proof = "  - {id: proof, if: 'false', reproduce: {of: look, by: reader, tests: ['*_test.go'], argv: [go, test]}}"
	plain := reader + "steps:\n" + reviews
	for recipe, want := range map[string]schema.Outcome{
		plain + proof + failingIf("steps.proof.reproduced > 0"):                            schema.Failed,
		"steps:\n" + using("a", pack, "") + failingIf("steps.a.outputs.mine > 0"):          schema.Failed,
		plain + failingIf("any(findings, .rank > high)"):                                   schema.Passed,
		"steps:\n" + using("a", plain+failingIf("any(findings, .rank > high)"), ""):        schema.Passed,
		plain + failingIf(`steps.look.text == "No."`):                                      schema.Incomplete,
		"steps:\n" + using("a", plain+failingIf("!steps.look.ran"), ""):                    schema.Incomplete,
		"steps:\n" + using("a", plain+failingIf("!steps.look.ran"), "allow-failure: true"): schema.Passed,
	} {
		m := raisingOne()
		m.Replies["look"] = []string{raises("high one")}
		previous := run{Model: m, Recipe: recipe}.Finished(t).Memory
		previous.Findings[0].ProofState = schema.Reproduced
		assert.Equal(t, want, run{Recipe: recipe, Options: runner.Options{Previous: previous, Subject: onlyVendored()}}.Result(t).Outcome, recipe)
	}
}

func TestAUsedGateCountsARepeatAsItsFinding(t *testing.T) {
	const refuse = "  - {id: refuse, if: '%s', stop: {fail: true}}\n"
	plain := reader + "steps:\n" + reviews
	for name, c := range map[string]struct {
		steps, again string
		closed       schema.History
	}{
		"its own stop":   {using("a", plain+fmt.Sprintf(refuse, "len(findings) > 0"), ""), raises("high one"), schema.HistoryWaived},
		"a stop on it":   {using("a", strictPack, "") + fmt.Sprintf(refuse, "steps.a.failed"), raises("high one"), schema.HistoryWaived},
		"reopened":       {using("a", plain+failingIf("len(dropped) > 0"), ""), raises("high one"), schema.HistoryFixed},
		"reopened twice": {using("a", plain+failingIf("len(findings) > 1"), ""), raises("high one", "high one"), schema.HistoryFixed},
		"a later loss": {using("a", plain+failingIf("run.degraded"), "") +
			"  - {id: more, dispatch: {to: [ann, bob], quorum: 1}}\nroles: {ann: {}, bob: {}}", raises("high one"), schema.HistoryNew},
	} {
		options := after(run{Model: raisingOne(), Recipe: "steps:\n" + c.steps}.Finished(t))
		options.Previous.Findings[0].History = c.closed
		m := &model{Replies: replies{"a.look": {c.again}, "more/bob": {down}}}
		assert.Equal(t, schema.Passed, run{Model: m, Recipe: "steps:\n" + c.steps, Options: options}.Result(t).Outcome, name)
	}
}

func TestAVerdictInMidRunLeavesARepeatToLaterSteps(t *testing.T) {
	const (
		refuse = "  - {id: refuse, if: 'any(findings, .rank >= medium)', stop: {fail: true}}\n"
		judged = "  - {id: ruling, judge: {of: a, by: chair}}\nroles: {chair: {}}"
	)
	raised := runtest.JSON(map[string]any{"summary": "s", "responses": []map[string]string{{"id": "F2", "stance": "uphold", "severity": "high", "reason": "r"}}})
	review := func(recipe, first string, closed schema.History) schema.Outcome {
		options := after(run{Model: &model{Replies: replies{"a.look": {raises(first)}}}, Recipe: recipe}.Finished(t))
		options.Previous.Findings[0].History = closed
		m := &model{Replies: replies{"a.look": {raises("medium one")}, "ruling": {raised}}}
		return run{Model: m, Recipe: recipe, Options: options}.Finished(t).Outcome
	}
	start, high := "steps:\n"+using("a", pack, ""), failingIf(blockers+" > 0")
	assert.Equal(t, schema.Failed, review(start+refuse+judged+high, "medium one", schema.HistoryWaived), "a judge raises what was waived")
	assert.Equal(t, schema.Failed, review(start+strings.Replace(refuse, "medium", "high", 1), "high one", schema.HistoryFixed), "it reopens a worse one")
	assert.Equal(t, schema.Passed, review("steps:\n"+using("a", pack+high, "")+judged, "medium one", schema.HistoryNew), "the used gate has passed")
}
