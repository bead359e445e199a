package ledger

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/schema"
)

func TestAProofOutlivesAMergeAndALaterFailure(t *testing.T) {
	var log Log
	v := log.View("step", "step")
	raised := v.Raise([]schema.Finding{{ID: log.NextID(), Severity: schema.High}, {ID: log.NextID(), Severity: schema.Low}})
	assert.Equal(t, schema.NoProof, raised[0].Proof)

	shown := schema.Reproduction{Output: "FAIL"}
	v.Prove([]string{"F2"}, schema.Reproduced, shown)
	v.Recognize(raised[1], raised[0])
	v.Prove([]string{"F1", "F2"}, schema.Unreproduced, schema.Reproduction{Reason: "it passes"})

	findings := log.Findings()
	require.Len(t, findings, 1)
	assert.Equal(t, schema.Reproduced, findings[0].Proof)
	assert.Equal(t, shown, findings[0].Reproduction)
	assert.Equal(t, schema.High, findings[0].Severity)
	assert.NoError(t, log.Verify(findings))
}

func TestAFindingThatIsRaisedAgainLosesTheTestThatNowPasses(t *testing.T) {
	var log Log
	v := log.View("step", "step")
	v.Carry([]schema.Finding{{ID: log.NextID(), Severity: schema.High, History: schema.HistoryFixed, Proof: schema.Reproduced}})
	fixed := log.Findings()[0]
	assert.Equal(t, schema.Reproduced, fixed.Proof)
	v.Recognize(v.Raise([]schema.Finding{{ID: log.NextID(), Severity: schema.High}})[0], fixed)
	assert.Equal(t, schema.NoProof, log.Findings()[0].Proof)
}

func TestWhichTestAMergedGroupKeeps(t *testing.T) {
	for name, c := range map[string]struct {
		history           schema.History
		failsAgain, isNew bool
		want              string
	}{
		"one that still fails":     {schema.HistoryCarried, true, true, "old"},
		"one that was not run":     {schema.HistoryCarried, false, true, "new"},
		"the only one":             {schema.HistoryCarried, false, false, "old"},
		"never a waived finding's": {schema.HistoryWaived, false, false, ""},
	} {
		var log Log
		v, old := log.View("step", "step"), schema.Reproduction{Output: "old"}
		v.Carry([]schema.Finding{{ID: log.NextID(), Severity: schema.Low, History: c.history, Proof: schema.Reproduced, Reproduction: old}})
		if c.failsAgain {
			v.Prove([]string{"F1"}, schema.Reproduced, old)
		}
		earlier, again := log.Findings()[0], v.Raise([]schema.Finding{{ID: log.NextID(), Severity: schema.High}})[0]
		if c.isNew {
			v.Prove([]string{"F2"}, schema.Reproduced, schema.Reproduction{Output: "new"})
		}
		v.Recognize(again, earlier)
		assert.Equal(t, c.want, log.Findings()[0].Reproduction.Output, name)
	}
}
