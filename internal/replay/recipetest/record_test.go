package recipetest

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/replay/script"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/internal/testkit/gittest"
	"example.com/prr/providers"
	"example.com/prr/runner"
	"example.com/prr/schema"
	"example.com/prr/steps"
)

type model func(providers.Request) (string, error)

func (m model) Complete(_ context.Context, r providers.Request) (providers.Reply, error) {
	text, err := m(r)
	return providers.Reply{Text: text}, err
}

func (m model) spec() []providers.Spec {
	return []providers.Spec{{Name: "stand-in", Provider: m, Access: []schema.Access{schema.AccessWrite}}}
}

// finds has the attacker raise these findings, and everyone else say nothing.
func finds(findings string) model {
	return func(r providers.Request) (string, error) {
		if r.Form == "findings" && r.Role == "attacker" {
			return `{"findings": [` + findings + `]}`, nil
		}
		return `{"findings": [], "responses": [], "summary": "Done."}`, nil
	}
}

func live(t *testing.T, recipe string, o runner.Options) Recording {
	t.Helper()
	r := Recording{Recipe: recipeOf(t, recipe), Subject: o.Subject, Inputs: o.Inputs, FailOn: o.FailOn, Dir: o.Dir, Policy: o.Policy}
	plan, err := runner.Check(r.Recipe, steps.All())
	require.NoError(t, err)
	prepared, err := plan.Prepare(t.Context(), o)
	require.NoError(t, err)
	r.Brief = prepared.Options().Earlier.Brief
	r.Result = prepared.Run(t.Context(), runner.Session{Record: r.Add})
	return r
}

// recorded returns the file, once it has passed and given the live run's findings in every detail.
func recorded(t *testing.T, r Recording) string {
	t.Helper()
	data, err := Record(nil, r)
	require.NoError(t, err)
	s, err := load("t.yaml", data, r.Recipe)
	require.NoError(t, err)
	require.Empty(t, s.problems)
	report, result := s.try(t.Context(), s.trials[0])
	assert.Empty(t, report.Failures)
	assert.Equal(t, r.Result.Findings, result.Findings)
	assert.Equal(t, r.Result.Dropped, result.Dropped)
	assert.NotContains(t, string(data), r.Dir)
	return string(data)
}

func text(words string) schema.Subject {
	return schema.Subject{Kind: schema.SubjectText, Title: "a plan", Text: words}
}

func TestRecordKeepsRepairsAndFailures(t *testing.T) {
	var tries atomic.Int32
	m := model(func(r providers.Request) (string, error) {
		switch {
		case r.Role == "skeptic":
			return "", &providers.Error{Failure: providers.RateLimit}
		case r.Role == "judge":
			return `{"summary": "Real.", "responses": [{"id": "F1", "stance": "uphold"}]}`, nil
		case tries.Add(1) == 1:
			return `{"error": "quota"}`, nil
		}
		return "Here:\n```json\n{\"findings\": [{\"title\": \"No failover\", \"severity\": \"high\", \"quote\": \"one node\"}]}\n```", nil
	})
	r := live(t, panel, runner.Options{
		Subject: text("Use one node."), Dir: t.TempDir(), Providers: m.spec(), Inputs: map[string][]string{"rounds": {"2"}, "tags": {""}},
	})
	file := recorded(t, r)
	assert.Equal(t, `version: 1
cases:
  # Recorded from a live run. The replies were written by models (stand-in).
  - name: recorded a plan
    inputs:
      rounds: 2
      tags: []
    title: a plan
    subject: Use one node.
    replies:
      opening/attacker:
        - '{"error": "quota"}'
        - |-
          Here:
          `+"```json"+`
          {"findings": [{"title": "No failover", "severity": "high", "quote": "one node"}]}
          `+"```"+`
      opening/skeptic:
        error: rate_limit
      ruling/judge:
        responses:
          - id: F1
            stance: uphold
        summary: Real.
    assert:
      - result.outcome == "passed"
      - result.degraded == true
      - len(findings) == 1
      - any(findings, .id == "F1" && .status == "single" && .severity == "high" && .line == 1)
      - len(result.dropped) == 0
`, file)

	replies, err := script.Parse("t.yaml", []byte(file))
	require.NoError(t, err)
	plan, err := runner.Check(r.Recipe, steps.All())
	require.NoError(t, err)
	again, err := plan.Run(t.Context(), runner.Options{Script: replies, Subject: r.Subject, Dir: r.Dir})
	require.NoError(t, err)
	assert.Equal(t, r.Result.Findings, again.Findings, "the file serves --replies too")
}

func TestRecordADiffWithTheFilesThatItNeeds(t *testing.T) {
	repo := gittest.New(t)
	long := "first line\n" + strings.Repeat("filler\n", 20)
	repo.Write("a.go", long+"old tail\n")
	repo.Write("other.go", "not in the diff\n")
	repo.Write("uncited.go", "never read\n")
	repo.Write("docs/design.md", "One region only.\n")
	repo.Write(".prr/context/go.md", "---\nname: Go rules\ntriggers: {paths: .go}\n---\nNo globals.\n")
	repo.Write(".prr/context/sql.md", "---\ntriggers: {paths: .sql}\n---\nnever read either\n")
	repo.Commit("start")
	repo.Write("a.go", long+"new tail\n")
	repo.Write("logo.png", "\x89PNG\x00\x00")
	opened, err := git.Open(t.Context(), repo.Dir)
	require.NoError(t, err)
	s, _, err := subject.Resolve(t.Context(), subject.Request{Dir: repo.Dir, Repo: opened, Rules: schema.SubjectRules{Default: []string{"working"}}})
	require.NoError(t, err)
	s.Text = "Look at the tail, and at nothing but the tail."

	r := live(t, panel+"context: docs/design.md\n", runner.Options{Subject: s, Dir: opened.Root, FailOn: schema.High, Providers: finds(fmt.Sprintf(`
		{"title": "A", "severity": "high", "file": "a.go", "quote": "old tail"},
		{"title": "B", "severity": "high", "file": "a.go", "quote": "first line"},
		{"title": "C", "severity": "low", "file": %q, "quote": "not in the diff"},
		{"title": "D", "severity": "low", "file": "invented.go"}`, opened.Root+"/other.go")).spec()})
	require.Len(t, r.Result.Findings, 3)
	require.Equal(t, schema.Failed, r.Result.Outcome)
	file := recorded(t, r)
	assert.Contains(t, file, "One region only.")
	assert.Contains(t, file, "No globals.")
	assert.Contains(t, file, "logo.png")
	assert.NotContains(t, file, "never read")
}

func TestRecordFilesThatAProviderHadSplit(t *testing.T) {
	s := schema.Subject{Kind: schema.SubjectFiles, Title: "3 files"}
	for _, name := range []string{"a.go", "b.go", "c.go"} {
		s.Files = append(s.Files, schema.File{Path: name, Text: strings.Repeat("\ta line of "+name+" \n", 400)})
	}
	specs := finds(`{"title": "A", "severity": "high", "file": "b.go", "line": 7}`).spec()
	specs[0].MaxPrompt = 24_000
	r := live(t, panel, runner.Options{Subject: s, Dir: t.TempDir(), Providers: specs})
	require.Greater(t, len(r.Result.Findings), 1, "one for each part")
	assert.Contains(t, recorded(t, r), "attacker: 24000")
}

func TestRecordQuestionsCommandsAndEdits(t *testing.T) {
	repo := gittest.New(t)
	repo.Write("a.txt", "a\n")
	repo.Commit("start")
	m := model(func(r providers.Request) (string, error) {
		if r.Form == "execute" {
			repo.At(r.Dir).Write("a.txt", "b\n")
		}
		return `{"text": "prose that looks like JSON"}`, nil
	})
	r := live(t, strings.Replace(effects, "no-such-program", "git, nonsense", 1)+"gate: [{fail-if: steps.build.changed || steps.vet.exit_code == 0, message: m}]", runner.Options{
		Subject: text("Do it."), Dir: repo.Dir, Providers: m.spec(), Answers: map[string][]string{"go": {"quit"}, "why": {"because"}},
	})
	require.Equal(t, schema.Passed, r.Result.Outcome, r.Result.Reason)
	file := recorded(t, r)
	for _, want := range []string{"choice: quit", "text: because", "exit_code: 1", "changed: true", "changed: false", "+b", `draft/writer: '{"text"`} {
		assert.Contains(t, file, want)
	}
}

func TestRecordAddsToAFile(t *testing.T) {
	r := live(t, panel, runner.Options{Subject: text("Use one node."), Dir: t.TempDir(), Providers: finds("").spec()})
	data := []byte("# Mine.\r\ncases:\r\n- name: by hand # kept\r\n")
	for range 2 {
		var err error
		data, err = Record(data, r)
		require.NoError(t, err)
	}
	report, _ := runFile(t, panel, string(data))
	assert.True(t, report.Passed())
	require.Len(t, report.Cases, 3)
	assert.Equal(t, "recorded a plan (2)", report.Cases[2].Name)
	assert.Contains(t, string(data), "# Mine.\n")
	assert.Contains(t, string(data), "# kept\n")
	assert.Equal(t, 2, strings.Count(string(data), "# Recorded from a live run."))
}

func TestRecordHidesSecrets(t *testing.T) {
	token := "ghp_" + "wJ4kQ9zR7tLm2XvB8nC5dF1gH6sY3pA0eU7i"
	r := live(t, panel, runner.Options{Subject: text("token = " + token), Dir: t.TempDir(), Providers: finds("").spec(), AllowSecrets: true})
	assert.NotContains(t, recorded(t, r), token)
}

func TestRecordRefuses(t *testing.T) {
	r := live(t, panel, runner.Options{Subject: text("Use one node."), Dir: t.TempDir(), Providers: finds("").spec()})
	for existing, want := range map[string]string{panel: "not a test file", "cases: [": "the test file", "cases: 3": "not a list", "- a": "key: value"} {
		_, err := Record([]byte(existing), r)
		assert.ErrorContains(t, err, want)
	}

	huge := r
	huge.Subject = text(strings.Repeat("word ", 300_000))
	_, err := Record(nil, huge)
	assert.ErrorContains(t, err, "1 MiB")

	r.Result.Outcome = schema.Failed
	_, err = Record(nil, r)
	assert.ErrorContains(t, err, "does not replay")

	r.Result.Outcome = schema.Paused
	_, err = Record(nil, r)
	assert.ErrorContains(t, err, "the run is paused")
}
