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

func anyFindings(t *rapid.T) []schema.Finding {
	findings := raised(rapid.SliceOfN(anyRole, 2, 5).Draw(t, "authors")...)
	for i := range findings {
		findings[i].Severity = anySeverity.Draw(t, "severity")
	}
	return Union(findings)
}

// anyHistory returns the findings after each of some rounds, starting with those given.
func anyHistory(t *rapid.T, start []schema.Finding) [][]schema.Finding {
	history := [][]schema.Finding{start}
	for range rapid.IntRange(1, 4).Draw(t, "rounds") {
		play, before := Examine, history[len(history)-1]
		if rapid.Bool().Draw(t, "judged") {
			play = Rule
		}
		snapshot := asJSON(t, before)
		history = append(history, play(before, rapid.SliceOfN(anyResponse, 3, 20).Draw(t, "responses")))
		require.Equal(t, snapshot, asJSON(t, before), "a round never edits its input")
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
		start := anyFindings(t)
		one, other := anyHistory(t, start), anyHistory(t, start)
		for _, findings := range slices.Concat(one, [][]schema.Finding{Union(one[len(one)-1], other[len(other)-1])}) {
			standing, dropped := Order(findings)
			require.ElementsMatch(t, ids(start), ids(slices.Concat(standing, dropped)))
			for _, f := range findings {
				require.Equal(t, f, settle(f))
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
		history := anyHistory(t, anyFindings(t))
		latest := history[len(history)-1]
		for _, earlier := range history {
			require.Equal(t, asJSON(t, latest), asJSON(t, Union(earlier, latest)))
			require.Equal(t, asJSON(t, latest), asJSON(t, Union(latest, earlier)))
		}
	})
}
