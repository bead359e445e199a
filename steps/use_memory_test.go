package steps_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/prr/internal/testkit/runtest"
	"example.com/prr/schema"
)

func failingIf(cond string) string { return "\ngate: [{fail-if: '" + cond + "', message: m}]\n" }

func TestARepeatNeverLiftsAUsedGateWrongly(t *testing.T) {
	const judged = "  - {id: ruling, judge: {of: a, by: chair}}\nroles: {chair: {}}"
	blocking := using("a", pack+failingIf("any(findings, .rank >= high)"), "")
	lowered := runtest.JSON(map[string]any{"summary": "s", "responses": []map[string]string{{"id": "F2", "stance": "uphold", "severity": "medium", "reason": "r"}}})
	for name, c := range map[string]struct {
		steps, first, again, ruling string
		closed                      schema.History
		want                        schema.Outcome
	}{
		"it reopens a worse one": {blocking, raises("high one"), raises("medium one"), "", schema.HistoryFixed, schema.Failed},
		"a judge lowers it":      {blocking + judged, raises("medium one"), raises("critical one"), lowered, schema.HistoryWaived, schema.Failed},
		"a judge merges another": {using("a", pack+failingIf("len(findings) > 1"), "") + judged,
			raises("high one"), raises("high one", "high two"), responds("F3 duplicate F2"), "", schema.Failed},
		"it becomes the worst": {using("a", pack+failingIf("findings[0].rank >= high"), ""),
			raises("medium one", "low two"), raises("critical two"), "", "", schema.Failed},
		"an output leaves it out": {using("a", pack, "") + failingIf("steps.a.outputs.mine > 0"),
			raises("high one"), raises("high one"), "", schema.HistoryWaived, schema.Passed},
	} {
		recipe := "steps:\n" + c.steps
		options := after(run{Model: &model{Replies: replies{"a.look": {c.first}}}, Recipe: recipe}.Finished(t))
		if c.closed != "" {
			options.Previous.Findings[0].History = c.closed
		}
		m := &model{Replies: replies{"a.look": {c.again}, "ruling": {c.ruling}}}
		assert.Equal(t, c.want, run{Model: m, Recipe: recipe, Options: options}.Finished(t).Outcome, name)
	}
}

func TestAStopHidesNothingThatIsKnownFromAUsedGate(t *testing.T) {
	const (
		stop  = "  - {id: halt, if: len(findings) > 0, stop: {}}\n"
		given = `  - {id: d, command: {argv: [echo, "diff --git a/b.go b/b.go\n--- a/b.go\n+++ b/b.go\n@@ -1 +1 @@\n-a\n+b"]}}` + "\n"
	)
	counting := "steps:\n" + using("b", pack, "") + "outputs: {all: steps.b.outputs.all}"
	for name, steps := range map[string]string{
		"an output":       stop + using("a", pack, "") + failingIf("steps.a.outputs.mine > 0"),
		"a nested output": stop + using("a", strings.Replace(counting, "{mine:", "{all: len(findings), mine:", 1), "") + failingIf("steps.a.outputs.all > 0"),
		"a subject":       given + stop + using("a", pack+failingIf(`changed("b.go") && len(findings) > 0`), "subject: '{{ .steps.d.stdout }}'"),
	} {
		options := after(run{Model: raisingOne(), Recipe: "steps:\n" + steps}.Finished(t))
		assert.Equal(t, schema.Failed, run{Recipe: "steps:\n" + steps, Options: options}.Finished(t).Outcome, name)
	}
	const halt, checked = "  - {id: halt, stop: {}}\n", "inputs: {ok: {type: bool}}" + pack
	for steps, want := range map[string]schema.Outcome{
		given + halt + using("a", checked+failingIf("!inputs.ok"), "inputs: {ok: steps.d.exit_code == 1}"): schema.Failed,
		halt + given + using("a", checked+failingIf("!inputs.ok"), "inputs: {ok: steps.d.exit_code == 1}"): schema.Passed,
		halt + using("a", pack+failingIf("len(findings) == 0"), ""):                                        schema.Passed,
	} {
		assert.Equal(t, want, run{Recipe: "steps:\n" + steps}.Finished(t).Outcome, steps)
	}
}

func TestAnUnrunUsedGateCountsCarriedProofs(t *testing.T) {
	used := "roles: {reader: {}}\nsteps:\n  - {id: look, dispatch: {to: reader, reply: findings}}\n" +
		"  - {id: proof, if: 'false', reproduce: {of: look, by: reader, tests: ['*_test.go'], argv: [go, test]}}" + failingIf("steps.proof.reproduced > 0")
	options := after(run{Model: raisingOne(), Recipe: "steps:\n" + using("a", pack, "")}.Finished(t))
	options.Previous.Findings[0].ProofState = schema.Reproduced
	recipe := "steps:\n  - {id: halt, if: len(findings) > 0, stop: {}}\n" + using("a", used, "")
	assert.Equal(t, schema.Failed, run{Recipe: recipe, Options: options}.Finished(t).Outcome)
}

func TestAUsedGateOnFindingsThatNoStepRaisesDrawsAWarning(t *testing.T) {
	prose := strings.Replace(pack, ", reply: findings", "", 1)
	for _, steps := range []string{using("a", prose+failingIf("len(findings) > 0"), ""), using("a", prose, "") + failingIf("steps.a.outputs.mine > 0")} {
		assert.Contains(t, fmt.Sprint(run{Recipe: "steps:\n" + steps}.Finished(t).Warnings), "no step raises any", steps)
	}
}

func TestARuleSeesTheToolOfEachMember(t *testing.T) {
	recipe := "roles: {chair: {}}\nsteps:\n  - " + lintStep + "\n  - {id: vet, command: {argv: [echo, 'f0.go:2: worse'], findings: lines}}\n" +
		"  - {id: look, dispatch: {to: chair, reply: findings}}\n  - {id: ruling, judge: {of: [lint, vet, look], by: chair}}" + failingIf(`any(findings, any(.duplicates, .tool == "vet"))`)
	used := "steps:\n" + using("a", recipe, "")
	for step, recipe := range map[string]string{"ruling": recipe, "a.ruling": used} {
		m := &model{Replies: replies{step: {responds("F2 duplicate F1")}}}
		assert.Equal(t, schema.Failed, run{Model: m, Recipe: recipe, Options: onDisk(t, 3)}.Finished(t).Outcome, step)
	}
}
