package ledger

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/prr/schema"
)

// repeated carries F1, and returns the view of a step that raised it again as F2.
func repeated(earlier, again schema.Finding) *View {
	log := new(Log)
	earlier.ID, again.ID = "F1", "F2"
	log.View("carry", "carry").Carry([]schema.Finding{earlier})
	earlier = log.Findings()[0]
	v := log.View("again", "again")
	v.Recognize(v.Raise([]schema.Finding{again})[0], earlier)
	return v
}

func TestAnExcuseDoesNotCoverARepeatThatAJudgeFindsWorse(t *testing.T) {
	for ruling, want := range map[string]schema.Status{"judge uphold F2 high": schema.Withdrawn, "judge uphold F2 critical": schema.Single} {
		v := repeated(schema.Finding{Severity: schema.High, History: schema.HistoryWithdrawn, Status: schema.Single}, schema.Finding{Severity: schema.High, Tool: "lint"})
		assert.Equal(t, want, rule(v, ruling).log.Findings()[0].Status, ruling)
	}
}

func TestADismissedRepeatDoesNotRaiseACarriedFinding(t *testing.T) {
	v := repeated(schema.Finding{Severity: schema.Low, History: schema.HistoryCarried, Status: schema.Single}, schema.Finding{Severity: schema.High, Tool: "lint"})
	findings := rule(v, "judge dismiss F2").log.Findings()
	assert.Equal(t, schema.Low, findings[0].Severity)
	assert.NoError(t, v.log.Verify(findings))
}

func TestAReopenedFindingHasItsStatusAgain(t *testing.T) {
	earlier := schema.Finding{Severity: schema.High, History: schema.HistoryFixed, Status: schema.Survived, Upheld: true}
	v := repeated(earlier, schema.Finding{Severity: schema.High, RaisedBy: []string{"a"}})
	assert.Equal(t, schema.Survived, examine(v, "b challenge F2").log.Findings()[0].Status)
}

func TestAWordingKeepsItsOwnAuthors(t *testing.T) {
	v := rule(start(by("a", "b", "c")), "judge duplicate F3 F2", "judge duplicate F2 F1")
	assert.Equal(t, []string{"b"}, v.Findings()[0].Duplicates[0].RaisedBy)
}

func TestMergingAFindingThatWasRaisedWithDuplicates(t *testing.T) {
	findings := by("a", "b")
	findings[1].Duplicates = []schema.Wording{{ID: "X"}}
	assert.Equal(t, schema.Dismissed, rule(start(findings), "judge duplicate F2 F1", "judge dismiss F1").Findings()[0].Status)
}
