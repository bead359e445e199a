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
