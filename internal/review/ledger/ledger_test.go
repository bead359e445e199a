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

// by returns one finding of medium severity for each author.
func by(authors ...string) []schema.Finding {
	var findings []schema.Finding
	for i, author := range authors {
		findings = append(findings, schema.Finding{ID: ID(i + 1), Title: fmt.Sprint("title ", i+1), Severity: schema.Medium, RaisedBy: []string{author}})
	}
	return findings
}

// start returns the view of a step that raised findings in a new log.
func start(findings []schema.Finding) *View {
	v := new(Log).View("first", "first")
	v.Raise(findings)
	return v
}

// join returns the view of a new step that takes others.
func join(views ...*View) *View {
	name := fmt.Sprint("step", views[0].log.Len())
	v := views[0].log.View(name, name)
	for _, other := range views {
		v.Join(other)
	}
	return v
}

func examine(of *View, lines ...string) *View {
	v := join(of)
	v.Examine(responses(lines...))
	return v
}

func rule(of *View, lines ...string) *View {
	v := join(of)
	v.Rule(responses(lines...))
	return v
}

// responses reads responses that are written as "ROLE STANCE ID" and then perhaps another id or a severity.
func responses(lines ...string) []Response {
	var all []Response
	for _, line := range lines {
		words := append(strings.Fields(line), "")
		r := Response{Remark: schema.Remark{Role: words[0], Stance: schema.Stance(words[1])}, ID: words[2], SameAs: words[3]}
		if severity := schema.Severity(words[3]); severity.Rank() > 0 {
			r.SameAs, r.Severity = "", severity
		}
		all = append(all, r)
	}
	return all
}

// facts are all that the status table asks about a finding.
type facts struct {
	invented, ignored, twoAuthors, accepted bool
	ruling, challenge                       schema.Stance
	concessions                             int
}

func (c facts) finding() schema.Finding {
	f := schema.Finding{ID: "F1", Severity: schema.High, RaisedBy: []string{"a"}}
	if c.invented {
		f.Grounding = schema.FileInvented
	}
	if c.twoAuthors {
		f.RaisedBy = []string{"a", "b"}
	}
	v := start([]schema.Finding{f})
	add := func(when bool, role string, stance schema.Stance) {
		if when {
			v.write(entry{kind: said, ids: []string{"F1"}, remark: schema.Remark{Role: role, Stance: stance}})
		}
	}
	add(c.accepted, "c", schema.Accept)
	add(c.challenge != "", "d", schema.Challenge)
	add(c.concessions > 0, "a", schema.Concede)
	add(c.concessions > 1 && c.twoAuthors, "b", schema.Concede)
	add(c.challenge != "" && c.challenge != schema.Challenge, "d", c.challenge)
	add(c.ruling != "", "judge", c.ruling)
	if f = v.Findings()[0]; c.ignored {
		f = Ignore(f, schema.ByDropIf, "a policy")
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

func TestStancesThatARoleMayNotTakeChangeNothing(t *testing.T) {
	v := start(by("a", "b", "c"))
	for _, line := range []string{
		"a accept F1", "a challenge F1", "b accept F9", "a concede F1", "b yield F1", "b dismiss F1", "b uphold F1",
		"a duplicate F1 F2", "a duplicate F2 F9", "a duplicate F2",
	} {
		assert.Equal(t, v.Findings(), examine(v, line).Findings(), line)
	}
	for _, line := range []string{"j dismiss F9", "j duplicate F1 F1", "j duplicate F1 F9", "j challenge F1"} {
		assert.Equal(t, v.Findings(), rule(v, line).Findings(), line)
	}
	challenged := examine(v, "b challenge F1")
	assert.Equal(t, challenged.Findings(), examine(challenged, "b concede F1", "c yield F1", "a yield F1").Findings())
	assert.Equal(t, schema.Contested, rule(challenged, "j undecided F1").Findings()[0].Status)
}

func TestAChallengeStandsUntilItsChallengerYields(t *testing.T) {
	v := examine(start(by("a")), "b challenge F1", "c challenge F1")
	v = examine(examine(v, "a defend F1"), "b yield F1")
	assert.Equal(t, []string{"c"}, Challengers(v.Findings()[0]))
	assert.Equal(t, schema.Contested, v.Findings()[0].Status)
	assert.Equal(t, schema.Survived, examine(v, "c yield F1").Findings()[0].Status)
}

func TestDuplicatesPoolUnderTheLowestID(t *testing.T) {
	findings := by("a", "b", "c", "c", "c", "c", "c", "c", "c", "d")
	findings[9].Severity, findings[9].Grounding, findings[9].File = schema.Critical, schema.Located, "a.go"
	findings[0].Fingerprint, findings[9].Fingerprint = "of a title", "of a line"
	v := examine(start(findings), "d duplicate F2 F10", "a duplicate F10 F1", "c challenge F1", "c challenge F2")
	require.Len(t, v.Findings(), 8)
	group := v.Findings()[0]
	assert.ElementsMatch(t, []string{"a", "b", "d"}, group.RaisedBy)
	assert.Equal(t, []string{"F1", "F2", "F10"}, Members(group))
	assert.Equal(t, "title 10", group.Duplicates[1].Title)
	assert.Equal(t, schema.Critical, group.Severity)
	assert.Equal(t, "a.go", group.File)
	assert.Equal(t, "of a line", group.Fingerprint)
	assert.Equal(t, "of a title", group.Duplicates[0].Fingerprint)
	assert.Equal(t, schema.Contested, group.Status)

	assert.Equal(t, schema.Survived, examine(v, "c yield F1").Findings()[0].Status, "one yield answers for the group")
	assert.Equal(t, schema.Contested, examine(v, "a concede F1", "b concede F1").Findings()[0].Status)
	assert.Equal(t, schema.Withdrawn, examine(v, "a concede F1", "b concede F1", "d concede F1").Findings()[0].Status)
	assert.Equal(t, schema.Low, rule(v, "j uphold F1 low").Findings()[0].Severity)
}

func TestEqualWordingIsNoProofOfADuplicate(t *testing.T) {
	findings := by("a", "b")
	findings[1].Title = findings[0].Title
	assert.Len(t, start(findings).Findings(), 2)
}

func TestAJudgeThatContradictsItselfDropsNothing(t *testing.T) {
	findings := rule(start(by("a", "b")), "j uphold F2", "j dismiss F1", "j duplicate F2 F1").Findings()
	require.Len(t, findings, 1)
	assert.Equal(t, schema.Consensus, findings[0].Status)
}

func TestARealFindingCannotBeMergedIntoADroppedOne(t *testing.T) {
	findings := by("a", "a", "b")
	findings[0].Grounding = schema.FileInvented
	v := rule(start(findings), "j dismiss F2")
	assert.Len(t, examine(v, "a duplicate F3 F1").Findings(), 3)
	assert.Len(t, rule(v, "j duplicate F3 F2").Findings(), 3)
}

func TestAJoinKeepsWhatEitherBranchLearned(t *testing.T) {
	v := start(by("a", "b", "c"))
	joined := join(rule(v, "j duplicate F3 F1"), examine(rule(v, "k duplicate F3 F2"), "d challenge F1")).Findings()
	require.Len(t, joined, 1)
	assert.Equal(t, []string{"F1", "F2", "F3"}, ids(joined))
	assert.Equal(t, schema.Contested, joined[0].Status)
}

func TestVerifyFindsWhatWasLostOrLoweredWithNoReason(t *testing.T) {
	v := rule(start(by("a", "b", "c")), "j dismiss F2", "j uphold F3 low")
	require.NoError(t, v.log.Verify(v.Findings()))
	assert.ErrorContains(t, v.log.Verify(v.Findings()[1:]), "F1 (title 1)")
	for _, spoil := range []func(*schema.Finding){
		func(f *schema.Finding) { f.Status = schema.Dismissed },
		func(f *schema.Finding) { f.Status = schema.Withdrawn },
		func(f *schema.Finding) { f.Rank = schema.Low.Rank() },
	} {
		findings := v.Findings()
		spoil(&findings[0])
		assert.ErrorContains(t, v.log.Verify(findings), "F1 (title 1)")
	}
}

func TestOrder(t *testing.T) {
	findings := by("a", "a", "a", "a", "b")
	findings[2].Severity, findings[3].Severity = schema.High, schema.Critical
	standing, dropped := Order(rule(start(findings), "j duplicate F5 F2", "j dismiss F4").Findings())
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

func TestAnUnknownSeverityLowersNothing(t *testing.T) {
	v := start(by("a"))
	v.Rule([]Response{{Remark: schema.Remark{Role: "j", Stance: schema.Uphold}, ID: "F1", Severity: "grave"}})
	assert.Equal(t, schema.Medium, v.Findings()[0].Severity)
}

func TestARoleThatGivesWayAndHoldsOutHoldsOut(t *testing.T) {
	v := examine(start(by("a", "a")), "b challenge F1", "c challenge F1", "b challenge F2")
	findings := examine(v, "a concede F1", "a defend F1", "a concede F2").Findings()
	assert.Equal(t, schema.Contested, findings[0].Status)
	assert.Equal(t, schema.Withdrawn, findings[1].Status)
	closed := examine(examine(v, "a defend F1"), "b yield F1", "b maintain F1", "c yield F1")
	assert.Equal(t, []string{"b"}, Challengers(closed.Findings()[0]))
}

func TestAnUndecidedJudgeCanRaiseASeverityButNotLowerIt(t *testing.T) {
	findings := rule(start(by("a", "b")), "j undecided F1 critical", "j undecided F2 low").Findings()
	assert.Equal(t, schema.Critical, findings[0].Severity)
	assert.Equal(t, schema.Medium, findings[1].Severity)
}

func TestAGroupTakesThePlaceThatIsInTheDiff(t *testing.T) {
	for _, line := range []int{0, 90} {
		for inDiff := range 2 {
			findings := by("a", "b")
			for i := range findings {
				findings[i].Grounding, findings[i].File, findings[i].Line = schema.Located, "caller.go", line
			}
			findings[inDiff].File, findings[inDiff].Line, findings[inDiff].InDiff = "changed.go", 7, true
			group := rule(start(findings), "j duplicate F2 F1").Findings()[0]
			assert.Equal(t, []any{"changed.go", 7, true}, []any{group.File, group.Line, group.InDiff})
			assert.Equal(t, []any{"caller.go", line}, []any{group.Duplicates[0].File, group.Duplicates[0].Line})
		}
	}
}

// pass returns the view of one pass of a step in a loop.
func pass(of *View, address string) *View {
	v := of.log.View("looped", address)
	v.Join(of)
	return v
}

func TestWhatJudgesThatDidNotSeeEachOtherLeave(t *testing.T) {
	for _, c := range []struct {
		one, other string
		laterPass  bool
		want       schema.Severity
	}{
		{"j uphold F1, j duplicate F2 F1", "k uphold F2 low", false, schema.High},
		{"j undecided F2 high", "k uphold F2 low", false, schema.High},
		{"j uphold F1 critical", "j undecided F1 high", true, schema.Critical},
		{"j uphold F2 low", "j undecided F2 medium", true, schema.Medium},
		{"j uphold F2 critical", "j uphold F2 low", true, schema.Low},
		{"j dismiss F2", "j undecided F2", true, schema.High},
		{"j dismiss F2", "k undecided F2", false, schema.Low},
		{"j undecided F2", "j dismiss F2", true, schema.Low},
	} {
		findings := by("a", "b")
		findings[0].Severity, findings[1].Severity = schema.Low, schema.High
		v := start(findings)
		for i, reply := range []string{c.one, c.other} {
			judge := join(v)
			if c.laterPass {
				judge = pass(v, fmt.Sprint(i))
			}
			judge.Rule(responses(strings.Split(reply, ", ")...))
		}
		standing, _ := Order(v.log.Findings())
		assert.Equal(t, c.want, standing[0].Severity, c)
	}
}

func TestTheSeverityOfADuplicate(t *testing.T) {
	for _, c := range []struct {
		ruling, sameAs string
		given, want    schema.Severity
	}{
		{"j undecided F1", "F1", schema.Low, schema.High},
		{"j uphold F1", "F1", schema.Low, schema.Medium},
		{"j uphold F1", "", schema.Critical, schema.Critical},
		{"j uphold F1", "", schema.Low, schema.High},
	} {
		findings := by("a", "b")
		findings[1].Severity = schema.High
		v, reply := start(findings), responses(c.ruling, "j duplicate F2 "+c.sameAs)
		reply[1].Severity = c.given
		v.Rule(reply)
		standing, _ := Order(v.Findings())
		assert.Equal(t, c.want, standing[0].Severity, c)
	}
}

func TestAYieldAnswersAChallengeOfAnEarlierPass(t *testing.T) {
	v := start(by("a"))
	pass(v, "1").Examine(responses("b challenge F1"))
	second := pass(v, "2")
	second.Examine(responses("b challenge F1"))
	second.Examine(responses("b yield F1"))
	assert.Equal(t, schema.Survived, v.log.Findings()[0].Status)
}

func TestADuplicateCountsAfterAnotherStance(t *testing.T) {
	assert.Equal(t, []string{"c"}, Challengers(examine(start(by("a", "b")), "c duplicate F2 F1", "c challenge F2").Findings()[0]))
	assert.Len(t, examine(start(by("a", "b")), "c accept F2", "c duplicate F2 F1").Findings(), 1)
}

func TestAnIgnoredGroupIsOpenWhileAMemberStands(t *testing.T) {
	v := start(by("a", "b"))
	group := join(rule(v, "j dismiss F1"), rule(v, "k duplicate F2 F1"))
	assert.True(t, Open(Ignore(group.Findings()[0], schema.ByDropIf, "a policy")))
	assert.False(t, Open(Ignore(rule(group, "j dismiss F1").Findings()[0], schema.ByDropIf, "a policy")))
}

func TestAGroupNamesEveryMembersPlace(t *testing.T) {
	findings := by("a", "b")
	findings[0].Grounding, findings[0].File, findings[0].Fingerprint = schema.QuoteMissing, "changed.go", "first"
	findings[1].Grounding, findings[1].File, findings[1].Line = schema.Located, "caller.go", 9
	group := rule(start(findings), "j duplicate F2 F1").Findings()[0]
	other := group.Duplicates[0]
	assert.Equal(t, []any{"caller.go", "changed.go", 0, "first"}, []any{group.File, other.File, other.Line, other.Fingerprint})
}

func TestAClosedFinding(t *testing.T) {
	findings := by("a", "b")
	findings[0].Upheld, findings[0].History = true, schema.HistoryWaived
	v := new(Log).View("first", "first")
	v.Carry(findings[:1])
	earlier := v.Findings()[0]
	v.Recognize(v.Raise(findings[1:])[0], earlier)
	assert.True(t, v.Findings()[0].Upheld, "for when it opens again")
	assert.Equal(t, schema.Ignored, v.Unmerged()["F2"].Status, "the waiver covers its repeat")
}
