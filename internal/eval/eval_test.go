package eval

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/eval/suite"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/review/ledger"
	"example.com/prr/internal/testkit/gittest"
	"example.com/prr/schema"
)

func TestSuiteMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"[]":                                "the suite has no cases",
		"[{name: a, clean: true}]":          "s.yaml:2:9: a case needs either commit, or both base and head",
		"[{name: a, base: b, clean: true}]": "both base and head",
		"[{name: a, commit: c, head: b, clean: true}]":                           "both base and head",
		"[{name: a, commit: c}]":                                                 `either bugs, or "clean: true"`,
		"[{name: a, commit: c, clean: true, bugs: [{what: x}]}]":                 `either bugs, or "clean: true"`,
		"[{name: a, commit: c, bugs: [{what: x, line: 3}]}]":                     "a bug with a line needs a file",
		"[{name: a, commit: c, bugs: [{what: x, lien: 3}]}]":                     `did you mean "line"`,
		"[{name: a, commit: c, clean: true, files: [../x]}]":                     "outside the repository",
		"[{name: a, base: b, head: c, clean: true, files: [x]}]":                 "write commit in place of base and head",
		"[{name: a, commit: c, clean: true}, {name: a, commit: d, clean: true}]": `another case is already named "a"`,
	} {
		_, err := suite.Parse("s.yaml", []byte("version: 1\ncases: "+text))
		assert.ErrorContains(t, err, want, text)
	}
}

func TestCommitThatLooksLikeANumberStaysAsTyped(t *testing.T) {
	for _, id := range []string{"0012345", "12e4567"} {
		file, err := suite.Parse("s.yaml", []byte("version: 1\ncases: [{name: a, clean: true, commit: "+id+"}]"))
		require.NoError(t, err)
		assert.Equal(t, id, file.Cases[0].Commit.Value)
	}
}

func TestMatchByPlace(t *testing.T) {
	a, b := schema.Name{Value: "a.go"}, schema.Name{Value: "b.go"}
	bugs := []suite.Bug{{File: b}, {File: a, Line: 10}, {File: a, Line: 14}, {File: b, Line: 50}}
	for _, c := range []struct {
		finding schema.Finding
		want    []int
	}{
		{schema.Finding{File: "a.go", Line: 5}, []int{2}},
		{schema.Finding{File: "a.go", Line: 4}, nil},
		{schema.Finding{File: "a.go", Line: 13}, []int{3}},
		{schema.Finding{File: "a.go", Line: 1, EndLine: 10}, []int{2}},
		{schema.Finding{File: "a.go"}, nil},
		{schema.Finding{File: "b.go", Line: 55}, []int{4}},
		{schema.Finding{File: "b.go", Line: 900}, []int{1}},
		{schema.Finding{File: "c.go", Line: 10}, nil},
	} {
		findings := findingsOf(&schema.Result{Findings: []schema.Finding{c.finding}}, nil)
		matchByPlace(findings, bugs)
		assert.Equal(t, c.want, append([]int(nil), findings[0].Bugs...), "%+v", c.finding)
	}
}

func TestBugsAtOnePlaceCanAllBeFound(t *testing.T) {
	bug := suite.Bug{File: schema.Name{Value: "a.go"}}
	sample := Sample{Findings: findingsOf(&schema.Result{Findings: []schema.Finding{{File: "a.go"}, {File: "a.go", Status: schema.Dismissed}, {File: "a.go"}}}, nil)}
	matchByPlace(sample.Findings, []suite.Bug{bug, bug})
	sample.count()
	assert.Equal(t, []int{1, 2}, sample.Found)
}

func TestAMergedFindingHasItsMembersPlaces(t *testing.T) {
	findings := findingsOf(&schema.Result{Findings: []schema.Finding{{File: "a.go", Duplicates: []schema.Wording{{File: "b.go", Line: 80}}}}}, nil)
	matchByPlace(findings, []suite.Bug{{File: schema.Name{Value: "b.go"}, Line: 80}})
	assert.Equal(t, []int{1}, findings[0].Bugs)
}

func TestContributions(t *testing.T) {
	sample := Sample{Known: 3, Findings: []Finding{
		{Bugs: []int{1}, Roles: []string{"ann"}},
		{Bugs: []int{1, 2}, Roles: []string{"bob"}},
		{Roles: []string{"ann"}},
		{Roles: []string{"ann", "bob"}},
		{Bugs: []int{2, 3}, Roles: []string{"ann"}, Status: schema.Dismissed, DroppedBy: []string{"judge"}},
		{Roles: []string{"bob"}, Status: schema.Withdrawn, DroppedBy: []string{"bob"}},
		{Roles: []string{"bob"}, Status: schema.Ungrounded},
	}}
	sample.count()
	assert.Equal(t, []int{1, 2}, sample.Found)
	assert.ElementsMatch(t, []Contribution{{Name: "ann", Extra: 1}, {Name: "bob", Found: 1, ExtraRemoved: 1}, {Name: "judge", FoundRemoved: 1}},
		contributions([]Sample{sample}, byRole))
}

func TestGateFigures(t *testing.T) {
	var arm Arm
	arm.measure(byCase{{{Blocked: true}, {}}, {{Known: 1, Blocked: true}, {Known: 1, Blocked: true}}, {{}}, nil})
	assert.Equal(t, []int{5, 3, 1, 2, 1}, []int{arm.Reviews, arm.Clean, arm.CleanBlocked, arm.Repeated, arm.Flipped})
}

func TestCallsSideBySideTakeTheirTimeOnce(t *testing.T) {
	at := func(second string, seconds float64) call {
		return call{CallInfo: schema.CallInfo{Started: "2000-01-01T00:00:" + second + "Z", Seconds: seconds}}
	}
	assert.InDelta(t, 17, usageOf([]call{at("40", 5), at("00", 10), at("01", 2), at("04", 8)}).Seconds, 1e-9)
}

func TestCheckOutFromAPartialClone(t *testing.T) {
	origin := gittest.New(t)
	origin.Git("config", "uploadpack.allowFilter", "true")
	origin.Write("a.txt", "old\n")
	old := origin.Commit("Old")
	origin.Write("a.txt", "new\n")
	origin.Commit("New")
	clone := gittest.Folder(t)
	clone.Git("clone", "--quiet", "--filter=blob:none", "file://"+filepath.ToSlash(origin.Dir), ".")
	repo, err := git.Open(t.Context(), clone.Dir)
	require.NoError(t, err)
	isolated, err := repo.Isolate(t.Context(), t.TempDir(), []git.Version{{Commit: old, Message: "Old"}}, "")
	require.NoError(t, err)
	assert.Equal(t, "old\n", clone.At(isolated.Root).Read("a.txt"))
}

func TestWhoDroppedAndRaisedAFinding(t *testing.T) {
	dismissal := func(role string) ledger.Act {
		return ledger.Act{Step: "ruling", IDs: []string{"F1"}, Remark: &schema.Remark{Role: role, Stance: schema.Dismiss}}
	}
	for _, status := range []schema.Status{schema.Dismissed, schema.Ignored} {
		findings := findingsOf(&schema.Result{Dropped: []schema.Finding{{ID: "F1", Status: status}}}, []ledger.Act{dismissal("ann"), dismissal("bob")})
		assert.Equal(t, []Contribution{{Name: "ann", ExtraRemoved: 1}, {Name: "bob", ExtraRemoved: 1}}, contributions([]Sample{{Findings: findings}}, byRole))
	}
	shared := findingsOf(&schema.Result{Findings: []schema.Finding{{RaisedBy: []string{"ann"}, Duplicates: []schema.Wording{{Tool: "vet"}}}}}, nil)
	assert.Empty(t, contributions([]Sample{{Findings: shared}}, byRole))
}

func TestTokensThatArePartlyUnknownAreNoFigure(t *testing.T) {
	var arm Arm
	arm.measure(byCase{{{Usage: usageOf([]call{{}, {CallInfo: schema.CallInfo{Usage: schema.Usage{InputTokens: 9}}}})}}})
	assert.Nil(t, arm.PerReview.Tokens)
}
