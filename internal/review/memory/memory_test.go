package memory

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/internal/repo/patch"
	"example.com/prr/internal/review/ledger"
	"example.com/prr/schema"
)

func TestTheWordingIsValid(t *testing.T) {
	require.NoError(t, yamlfile.Decode("wording.yaml", wordingFile, &schema.MemoryRules{}).Err())
	assert.Contains(t, Wording().Recheck.Source, "withdrawn")
	assert.Contains(t, Wording().SameFault.Source, "distinct")
}

func added(lines []string) schema.Subject {
	file := schema.File{Path: "a", Change: "added", Text: patch.Addition(strings.Join(lines, "\n") + "\n")}
	return schema.Subject{Kind: schema.SubjectDiff, Files: []schema.File{file}}
}

func TestDigestsMissNoEdit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var lines []string
		for i := range 20 + random.IntN(100) {
			lines = append(lines, fmt.Sprintf("line %d;", i))
		}
		then := Describe(added(lines), "policy").Files[0]
		at, want, news := random.IntN(len(lines)-17), "edit;", []Change{{File: "a", Text: "edit;"}}
		switch random.IntN(3) {
		case 0:
			lines[at] = want
		case 1:
			lines = slices.Insert(lines, at, want)
		default:
			lines = slices.Delete(lines, at, at+1+random.IntN(16))
			want, news = lines[at], nil
		}
		now := contents(added(lines))[0]
		shown := now.trimmed(then).Text
		require.Contains(t, shown, "+"+want)
		require.LessOrEqual(t, strings.Count(shown, "\n"), 2*(margin+blockRows)+1)
		got := now.newLines([]schema.ReviewedFile{then})
		for i := range got {
			got[i].Line = 0
		}
		require.Equal(t, news, got)
	}
}

func TestPackShedsDetailButNoOpenFinding(t *testing.T) {
	var lines []string
	for i := range 15_000 {
		lines = append(lines, fmt.Sprint("line ", i))
	}
	m := &schema.Memory{Version: schema.MemoryVersion, Raised: 100, Reviewed: Describe(added(lines), "policy")}
	for i := range m.Raised {
		m.Findings = append(m.Findings, Remember(schema.Finding{ID: ledger.ID(i + 1), Title: Digest(lines[i]), Severity: schema.High, Status: schema.Single}))
	}
	for limit, keepsBlocks := range map[int]bool{100_000: true, 20_000: false} {
		text, err := Pack(m, limit)
		require.NoError(t, err)
		assert.LessOrEqual(t, len(text), limit)
		back, err := Unpack(text)
		require.NoError(t, err)
		assert.Equal(t, m.Findings, back.Findings)
		assert.Equal(t, keepsBlocks, back.Reviewed.Files[0].Blocks != "")
		_, err = Unpack(text[:len(text)-8])
		assert.ErrorContains(t, err, "damaged")
	}
	_, err := Pack(m, 1000)
	assert.ErrorContains(t, err, "100 findings does not fit")
	assert.NotEmpty(t, m.Reviewed.Files[0].Blocks, "the memory itself must not change")

	m.Findings[1].ID = "F1"
	assert.ErrorContains(t, Check(m), "damaged")
	m.Version++
	assert.ErrorContains(t, Check(m), "newer prr")
}

func TestPackShedsFirstWhatNoLaterReviewNeeds(t *testing.T) {
	var lines []string
	for i := range 5000 {
		lines = append(lines, Digest(fmt.Sprint(i)))
	}
	s := added(lines)
	s.Files = append(s.Files, added(lines[:10]).Files[0])
	s.Files[1].Path = "open"
	fix := []schema.FixEdit{{New: strings.Join(lines, "")}}
	open := Remember(schema.Finding{ID: "F1", File: "open", Severity: schema.High, Status: schema.Single, Proof: schema.Reproduced, Reproduction: schema.Reproduction{Fix: fix}})
	text, err := Pack(&schema.Memory{Version: schema.MemoryVersion, Raised: 1, Findings: []schema.Remembered{open}, Reviewed: Describe(s, "policy")}, 5000)
	require.NoError(t, err)
	back, err := Unpack(text)
	require.NoError(t, err)
	require.NotNil(t, back.Reviewed)
	assert.NotEmpty(t, back.Reviewed.Files[1].Lines)
}

func TestAResultWithNoMemoryKeepsItsDuplicates(t *testing.T) {
	duplicates := []schema.Wording{{File: "auth.go"}}
	assert.Equal(t, duplicates, Of(&schema.Result{Findings: []schema.Finding{{Duplicates: duplicates}}}).Findings[0].Duplicates)
}

func TestReviewersMayRaiseWhatHasBecomeWorse(t *testing.T) {
	assert.Contains(t, new(Recall).Context([]schema.Finding{{History: schema.HistoryWaived}}), "more severe")
}

func TestALineOfTheBaseGoesThroughEveryPatch(t *testing.T) {
	files := []schema.File{{Path: "a", Text: "@@ -1,1 +1,2 @@\n+new\n one\n"}, {Path: "a", Text: "@@ -90,1 +90,1 @@\n-old\n+new\n"}}
	line, _ := Code{Subject: schema.Subject{Files: files}}.onNewSide("a", 50)
	assert.Equal(t, 51, line)
}

func TestPackKeepsTheEditsOfAnOpenFinding(t *testing.T) {
	open := Remember(schema.Finding{ID: "F1", Severity: schema.High, Status: schema.Single})
	open.Edits = []string{"+check()"}
	for i := range 500 {
		open.Detail += Digest(fmt.Sprint(i))
	}
	text, err := Pack(&schema.Memory{Version: schema.MemoryVersion, Raised: 1, Findings: []schema.Remembered{open}}, 2000)
	require.NoError(t, err)
	back, err := Unpack(text)
	require.NoError(t, err)
	assert.Equal(t, open.Edits, back.Findings[0].Edits)
}

func TestNoSubjectLacksTheTopFolder(t *testing.T) {
	assert.False(t, Code{Subject: schema.Subject{Kind: schema.SubjectFiles, Files: []schema.File{{Path: "a"}}}}.lacks("."))
}

func TestAFixOutlastsTheKindOfItsSecret(t *testing.T) {
	const line = "check([secret:token:0123abcd])"
	proof := schema.Proof{File: "a", Text: line, Copies: 1, Line: 1, Code: []schema.CodeLine{{Number: 1, Text: line, Cited: true}}}
	assert.NotNil(t, Code{Subject: added([]string{strings.Replace(line, "token", "password", 1)})}.followProof(proof, Carried{}, nil))
}
