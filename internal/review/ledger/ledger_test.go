package ledger

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/schema"
)

func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// raised returns one finding of medium severity for each author.
func raised(authors ...string) []schema.Finding {
	var findings []schema.Finding
	for i, author := range authors {
		findings = append(findings, schema.Finding{ID: ID(i + 1), Title: fmt.Sprint("title ", i+1), Severity: schema.Medium, RaisedBy: []string{author}})
	}
	return Union(findings)
}

// said reads responses that are written as "ROLE STANCE ID" and then perhaps another id or a severity.
func said(lines ...string) []Response {
	var responses []Response
	for _, line := range lines {
		words := append(strings.Fields(line), "")
		r := Response{Remark: schema.Remark{Role: words[0], Stance: schema.Stance(words[1])}, ID: words[2], SameAs: words[3]}
		if severity := schema.Severity(words[3]); severity.Rank() > 0 {
			r.SameAs, r.Severity = "", severity
		}
		responses = append(responses, r)
	}
	return responses
}

// facts are all that the status table asks about a finding.
type facts struct {
	invented, ignored, twoAuthors, accepted bool
	ruling, challenge                       schema.Stance
	concessions                             int
}

func (c facts) finding() schema.Finding {
	f := schema.Finding{ID: "F1", Severity: schema.High, RaisedBy: []string{"a"}}
	add := func(when bool, role string, stance schema.Stance) {
		if when {
			f.Thread = append(f.Thread, schema.Remark{Role: role, Stance: stance})
		}
	}
	if c.invented {
		f.Grounding = schema.FileInvented
	}
	if c.twoAuthors {
		f.RaisedBy = []string{"a", "b"}
	}
	add(c.accepted, "c", schema.Accept)
	add(c.challenge != "", "d", schema.Challenge)
	add(c.concessions > 0, "a", schema.Concede)
	add(c.concessions > 1 && c.twoAuthors, "b", schema.Concede)
	add(c.challenge != "" && c.challenge != schema.Challenge, "d", c.challenge)
	add(c.ruling != "", "judge", c.ruling)
	if f = settle(f); c.ignored {
		f = Ignore(f, "a policy")
	}
	return f
}

// row returns the first row of the table that matches.
func (c facts) row() string {
	upheld := c.ruling == schema.Uphold
	for _, row := range []struct {
		matches bool
		gives   string
	}{
		{c.invented, "ungrounded dropped"},
		{c.ignored, "ignored dropped"},
		{c.ruling == schema.Dismiss, "dismissed dropped"},
		{(c.concessions == 2 || c.concessions == 1 && !c.twoAuthors) && !upheld, "withdrawn dropped"},
		{c.challenge != "" && c.challenge != schema.Yield && !upheld, "contested low"},
		{c.challenge != "", "survived high"},
		{c.twoAuthors || c.accepted, "consensus high"},
	} {
		if row.matches {
			return row.gives
		}
	}
	return "single medium"
}

func TestTheStatusTableInFull(t *testing.T) {
	reached := map[schema.Status]bool{}
	for bits := range 16 {
		for _, ruling := range []schema.Stance{"", schema.Uphold, schema.Dismiss, schema.Undecided} {
			for _, challenge := range []schema.Stance{"", schema.Challenge, schema.Maintain, schema.Yield} {
				for concessions := range 3 {
					c := facts{bits&1 > 0, bits&2 > 0, bits&4 > 0, bits&8 > 0, ruling, challenge, concessions}
					f := c.finding()
					require.Equal(t, c.row(), fmt.Sprint(f.Status, " ", f.Confidence), "%+v", c)
					assert.Equal(t, f.Status.Dropped(), f.Reason != "", "%+v", c)
					assert.Equal(t, ruling == schema.Uphold, f.Upheld)
					reached[f.Status] = true
				}
			}
		}
	}
	assert.Len(t, reached, 8)
}

func TestStancesWithoutStandingChangeNothing(t *testing.T) {
	findings := raised("a", "b", "c")
	for _, line := range []string{
		"a accept F1", "a challenge F1", "b accept F9", "a concede F1", "b yield F1", "b dismiss F1", "b uphold F1",
		"a duplicate F1 F2", "a duplicate F2 F3", "a duplicate F2 F9", "a duplicate F2",
	} {
		assert.Equal(t, findings, Examine(findings, said(line)), line)
	}
	for _, line := range []string{"j dismiss F9", "j duplicate F1 F1", "j duplicate F1 F9", "j challenge F1"} {
		assert.Equal(t, findings, Rule(findings, said(line)), line)
	}
	challenged := Examine(findings, said("b challenge F1"))
	assert.Equal(t, challenged, Examine(challenged, said("b concede F1", "c yield F1", "a yield F1")))
	assert.Equal(t, schema.Contested, Rule(challenged, said("j undecided F1"))[0].Status)
}

func TestAChallengeStandsUntilItsChallengerYields(t *testing.T) {
	findings := Examine(raised("a"), said("b challenge F1", "c challenge F1"))
	findings = Examine(Examine(findings, said("a defend F1")), said("b yield F1"))
	assert.Equal(t, []string{"c"}, Challengers(findings[0]))
	assert.Equal(t, schema.Contested, findings[0].Status)
	assert.Equal(t, schema.Survived, Examine(findings, said("c yield F1"))[0].Status)
}

func TestDuplicatesPoolUnderTheLowestID(t *testing.T) {
	findings := raised("a", "b", "c", "c", "c", "c", "c", "c", "c", "d")
	findings[9].Severity, findings[9].Grounding, findings[9].File = schema.Critical, schema.Located, "a.go"
	findings = Examine(findings, said("d duplicate F2 F10", "a duplicate F10 F1", "c challenge F1", "c challenge F2"))
	require.Len(t, findings, 8)
	group := findings[0]
	assert.ElementsMatch(t, []string{"a", "b", "d"}, group.RaisedBy)
	assert.Equal(t, []string{"F1", "F2", "F10"}, ids(findings[:1]))
	assert.Equal(t, "title 10", group.Duplicates[1].Title)
	assert.Equal(t, schema.Critical, group.Severity)
	assert.Equal(t, "a.go", group.File)
	assert.Equal(t, schema.Contested, group.Status)

	assert.Equal(t, schema.Survived, Examine(findings, said("c yield F1"))[0].Status, "one yield answers for the group")
	assert.Equal(t, schema.Contested, Examine(findings, said("a concede F1", "b concede F1"))[0].Status)
	assert.Equal(t, schema.Withdrawn, Examine(findings, said("a concede F1", "b concede F1", "d concede F1"))[0].Status)
	assert.Equal(t, schema.Low, Rule(findings, said("j uphold F1 low"))[0].Severity)
}

func TestEqualWordingIsNoProofOfADuplicate(t *testing.T) {
	findings := raised("a", "b")
	findings[1].Title = findings[0].Title
	assert.Len(t, Union(findings), 2)
}

func TestAJudgeThatContradictsItselfDropsNothing(t *testing.T) {
	findings := Rule(raised("a", "b"), said("j uphold F2", "j dismiss F1", "j duplicate F2 F1"))
	require.Len(t, findings, 1)
	assert.Equal(t, schema.Consensus, findings[0].Status)
}

func TestARealFindingCannotBeMergedIntoADroppedOne(t *testing.T) {
	findings := raised("a", "a", "b")
	findings[0].Grounding = schema.FileInvented
	findings = Rule(findings, said("j dismiss F2"))
	assert.Len(t, Examine(findings, said("a duplicate F3 F1")), 3)
	assert.Len(t, Rule(findings, said("j duplicate F3 F2")), 3)
}

func TestUnionKeepsWhatEitherBranchLearned(t *testing.T) {
	start := raised("a", "b", "c")
	one := Rule(start, said("j duplicate F3 F1"))
	other := Examine(Rule(start, said("k duplicate F3 F2")), said("d challenge F1"))
	joined := Union(one, other)
	require.Len(t, joined, 1)
	assert.Equal(t, []string{"F1", "F2", "F3"}, ids(joined))
	assert.Equal(t, schema.Contested, joined[0].Status)
}

func TestOrder(t *testing.T) {
	findings := raised("a", "a", "a", "a", "b")
	findings[2].Severity, findings[3].Severity = schema.High, schema.Critical
	standing, dropped := Order(Rule(findings, said("j duplicate F5 F2", "j dismiss F4")))
	var order []string
	for _, f := range slices.Concat(standing, dropped) {
		order = append(order, fmt.Sprint(f.Number, ":", f.ID))
	}
	assert.Equal(t, []string{"1:F3", "2:F2", "3:F1", "4:F4"}, order)
	assert.Len(t, dropped, 1)
}

// ids returns the id of each finding and of each that was merged into it.
func ids(findings []schema.Finding) []string {
	var all []string
	for _, f := range findings {
		all = append(all, f.ID)
		for _, wording := range f.Duplicates {
			all = append(all, wording.ID)
		}
	}
	return all
}
