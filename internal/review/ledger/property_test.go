package ledger

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.com/prr/schema"
)

var (
	anyRole     = rapid.SampledFrom([]string{"a", "b", "c"})
	anySeverity = rapid.SampledFrom([]schema.Severity{schema.Low, schema.Medium, schema.High, schema.Critical})
	anyID       = rapid.Map(rapid.IntRange(1, 5), ID)
	anyStance   = rapid.SampledFrom([]schema.Stance{
		schema.Duplicate, schema.Challenge, schema.Yield, schema.Accept, schema.Concede, schema.Defend,
		schema.Maintain, schema.Uphold, schema.Dismiss, schema.Undecided, "nonsense",
	})
	anyResponse = rapid.Custom(func(t *rapid.T) Response {
		return Response{
			Remark: schema.Remark{Role: anyRole.Draw(t, "role"), Stance: anyStance.Draw(t, "stance")},
			ID:     anyID.Draw(t, "id"), SameAs: anyID.Draw(t, "same as"), Severity: anySeverity.Draw(t, "severity"),
		}
	})
)

func anyStart(t *rapid.T) *View {
	findings := by(rapid.SliceOfN(anyRole, 2, 5).Draw(t, "authors")...)
	for i := range findings {
		findings[i].Severity = anySeverity.Draw(t, "severity")
	}
	return start(findings)
}

// anyHistory returns the view after each of some rounds, starting with the one given.
func anyHistory(t *rapid.T, first *View) []*View {
	history := []*View{first}
	for range rapid.IntRange(1, 4).Draw(t, "rounds") {
		before := history[len(history)-1]
		v, snapshot := join(before), asJSON(t, before.Findings())
		record := v.Examine
		if rapid.Bool().Draw(t, "judged") {
			record = func(responses []Response) { v.Rule(responses) }
		}
		record(rapid.SliceOfN(anyResponse, 3, 20).Draw(t, "responses"))
		history = append(history, v)
		require.Equal(t, snapshot, asJSON(t, before.Findings()), "a round never changes what an earlier step had")
	}
	return history
}

func asJSON(t *rapid.T, findings []schema.Finding) string {
	encoded, err := json.Marshal(findings)
	require.NoError(t, err)
	return string(encoded)
}

func TestNoFindingIsEverLost(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		first := anyStart(t)
		one, other := anyHistory(t, first), anyHistory(t, first)
		for _, v := range append(one, join(one[len(one)-1], other[len(other)-1])) {
			findings := v.Findings()
			require.NoError(t, v.log.Verify(findings))
			standing, dropped := Order(findings)
			require.ElementsMatch(t, ids(first.Findings()), ids(slices.Concat(standing, dropped)))
			for _, f := range findings {
				require.Equal(t, f.Severity.Rank(), f.Rank)
				require.Equal(t, f.Status.Dropped(), f.Reason != "")
				for _, wording := range f.Duplicates {
					require.Less(t, f.ID, wording.ID)
					require.Subset(t, f.RaisedBy, wording.RaisedBy)
				}
			}
		}
	})
}

func TestAnEarlierStateAddsNothingToALaterOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		history := anyHistory(t, anyStart(t))
		latest := history[len(history)-1]
		for _, earlier := range history {
			require.Equal(t, asJSON(t, latest.Findings()), asJSON(t, join(earlier, latest).Findings()))
			require.Equal(t, asJSON(t, latest.Findings()), asJSON(t, join(latest, earlier).Findings()))
		}
	})
}
