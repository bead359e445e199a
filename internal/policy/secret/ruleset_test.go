package secret

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zricethezav/gitleaks/v8/config"
	"pgregory.net/rapid"
)

// This fails if an update of gitleaks changes the layout that the quick reading relies on.
func TestTheQuickReadingAgreesWithAFullParse(t *testing.T) {
	type full struct {
		ID       string
		Keywords []string
	}
	want := map[string][]string{}
	for _, r := range mustParse[struct{ Rules []full }](config.DefaultConfig + ownRules).Rules {
		if !slices.Contains(unusedRules, r.ID) && len(r.Keywords) > 0 {
			want[r.ID] = slices.Sorted(slices.Values(r.Keywords))
		}
	}
	set := rules()
	got := map[string][]string{}
	for _, k := range slices.Concat(set.groups...) {
		id := set.rules[k.rule].id
		got[id] = append(got[id], k.text)
		slices.Sort(got[id])
		assert.Equal(t, strings.ToLower(k.text), k.text)
	}
	assert.Equal(t, want, got)
	assert.Greater(t, len(got), 200)
	assert.Less(t, len(set.groups), 256, "byPair holds a byte")
	for _, r := range set.rules {
		assert.Regexp(t, "^"+placeholderPattern().String()+"$", placeholder(r.id, ""))
		for _, list := range append(r.definition().Allowlists, set.allowed()) {
			assert.False(t, list.allows(candidate{"\x00", "\x00"}), r.id)
		}
	}
}

// The tests of a place and the windows are only for speed: each rule must find what it would in the whole text.
func TestSearchingNearKeywordsMissesNothing(t *testing.T) {
	const samples = 12
	set := rules()
	padding := strings.Repeat("some words\n", 40)
	compared := 0
	for index, r := range set.rules {
		if r.definition().Regex == "" {
			continue
		}
		// Boundaries make a generator give up, and the padding supplies them.
		generator := rapid.StringMatching(strings.NewReplacer(`\b`, "", `\B`, "", "(?i)", "", `|$`, "", `|\z`, "", `^|`, "").Replace(r.definition().Regex))
		for seed := range samples {
			sample := generator.Example(seed)
			hasKeyword := false
			set.eachKeyword(sample, func(rule, _, _ int) { hasKeyword = hasKeyword || rule == index })
			if !hasKeyword || len(sample) != utf8.RuneCountInString(sample) {
				continue
			}
			text := padding + sample + "\n" + padding
			near := ruleMatches(text)
			for _, want := range r.find(text, len(padding)-1, len(text)-len(padding)+1, set.allowed) {
				require.Contains(t, near, want, "%q", sample)
				compared++
			}
		}
	}
	assert.Greater(t, compared, 1000)
}
