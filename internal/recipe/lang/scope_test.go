package lang

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/schema"
)

type testReply struct {
	Role string `json:"role"`
	Text string `json:"text"`
}

type testStep struct {
	Ran      bool             `json:"ran"`
	Text     string           `json:"text"`
	Replies  []testReply      `json:"replies"`
	Findings []schema.Finding `json:"findings"`
	Fields   struct {
		Verdict string  `json:"verdict" enum:"APPROVED,REVISE"`
		Score   float64 `json:"score"`
	} `json:"fields"`
}

type testVars struct {
	Inputs struct {
		Rounds   int    `json:"rounds"`
		PlanOnly bool   `json:"plan_only"`
		Name     string `json:"name"`
		Huge     int    `json:"huge"`
	} `json:"inputs"`
	Roles struct {
		Judge struct {
			Seated bool `json:"seated"`
		} `json:"judge"`
	} `json:"roles"`
	Subject struct {
		Kind  string   `json:"kind" enum:"text,files,diff"`
		Text  string   `json:"text"`
		Files []string `json:"files"`
		Added int      `json:"added"`
	} `json:"subject"`
	Steps struct {
		Review    testStep `json:"review"`
		CrossExam testStep `json:"cross_exam"`
	} `json:"steps"`
	Findings []schema.Finding `json:"findings"`
	Outputs  struct{}         `json:"outputs"`
	Loose    any              `json:"loose"`
}

var scope = schema.TypeOf[testVars]()

func sampleVars() testVars {
	var v testVars
	v.Inputs.Rounds, v.Inputs.Name, v.Inputs.Huge = 3, "héllo wörld", 20_000_000
	v.Subject.Kind, v.Subject.Added = "diff", 12
	v.Subject.Text = "Rotate the OAuth token.\nCafé déjà-vu, C++ and 数据库迁移."
	v.Subject.Files = []string{"auth/deep/login.go", "README.md"}
	v.Findings = []schema.Finding{
		{ID: "F1", Title: "No failover", Severity: schema.High, Rank: 3, Status: schema.Consensus, RaisedBy: []string{"a", "b"}},
		{ID: "F2", Title: "Typo", Severity: schema.Low, Rank: 1, Status: schema.Single, RaisedBy: []string{"b"}},
	}
	v.Steps.Review = testStep{Ran: true, Text: "{{ .inputs.name }} <b>", Findings: v.Findings, Replies: []testReply{{"a", "yes"}}}
	v.Steps.Review.Fields.Verdict, v.Steps.Review.Fields.Score = "REVISE", 2.5
	return v
}

func envOf(v testVars) Env { return Env{Vars: Value(v).(map[string]any)} }

func eval(t *testing.T, source string, env Env) (any, error) {
	t.Helper()
	e, mistakes := CompileExpr(source, scope, schema.KindAny)
	require.Empty(t, mistakes, source)
	return e.Eval(env)
}

func render(t *testing.T, source string, env Env) (string, error) {
	t.Helper()
	template, mistakes := CompileTemplate(source, scope)
	require.Empty(t, mistakes, source)
	return template.Render(env)
}

// assertMistakes compiles each source, less the « and » that enclose its one mistake.
func assertMistakes(t *testing.T, compile func(string) []Mistake, cases map[string]string) {
	t.Helper()
	for marked, message := range cases {
		before, rest, _ := strings.Cut(marked, "«")
		fault, after, _ := strings.Cut(rest, "»")
		source := before + fault + after
		mistakes := compile(source)
		if assert.Len(t, mistakes, 1, marked) {
			m := mistakes[0]
			assert.Equal(t, marked, source[:m.Offset]+"«"+source[m.Offset:m.Offset+m.Length]+"»"+source[m.Offset+m.Length:], m.Message)
			assert.Contains(t, m.Message, message, marked)
		}
	}
}
