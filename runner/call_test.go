package runner_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/replay/script"
	"example.com/prr/internal/testkit/runtest"
	"example.com/prr/providers"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

func TestAReplyGetsOneRepair(t *testing.T) {
	m := &model{Replies: replies{"opening/ann": {"LGTM", raises("high A")}, "opening/bob": {"LGTM"}}}
	result := run{Model: m, Recipe: opening}.Finished(t)
	assert.Len(t, result.Findings, 1)
	assert.Equal(t, 4, result.Usage.Calls)
	require.Len(t, result.Losses, 1)
	assert.Equal(t, "bob", result.Losses[0].Role)
	prompts := m.Prompts("opening/ann")
	repair, extends := strings.CutPrefix(prompts[1], prompts[0])
	assert.True(t, extends)
	assert.Regexp(t, `(?s)no JSON object.*\nLGTM\n`, repair)
}

func TestOnlySomeFailuresAreWorthARepair(t *testing.T) {
	for failure, calls := range map[providers.Failure]int{providers.CutOff: 2, providers.Empty: 2, providers.Quota: 1, providers.Refused: 1} {
		m := &model{Answer: func(context.Context, providers.Request) (string, error) {
			return raises(), &providers.Error{Failure: failure}
		}}
		assert.Equal(t, schema.Incomplete, run{Model: m, Recipe: opening}.Result(t).Outcome, "text that comes with an error is no answer")
		assert.Len(t, m.Requests("opening/ann"), calls, failure)
	}
}

func TestAProviderThatMisbehavesOnlyLosesItsRole(t *testing.T) {
	for want, answer := range map[string]func() string{
		"internal error: boom": func() string { panic("boom") },
		"larger than 16 MiB":   func() string { return strings.Repeat("a", 16<<20+1) },
	} {
		m := &model{Answer: func(_ context.Context, r providers.Request) (string, error) {
			if r.Role == "bob" {
				return answer(), nil
			}
			return "", nil
		}}
		assert.Contains(t, run{Model: m, Recipe: opening}.Finished(t).Losses[0].Message, want)
	}
}

// slow takes an hour over each call of a role, or of all roles for "".
func slow(role string) *model {
	return &model{Replies: replies{"opening": {raises("low A")}}, Answer: func(ctx context.Context, r providers.Request) (string, error) {
		if role == "" || r.Role == role {
			select {
			case <-ctx.Done():
			case <-time.After(time.Hour):
			}
		}
		return "", ctx.Err()
	}}
}

func TestTimeLimits(t *testing.T) {
	ownTimeout := strings.Replace(opening, "persona: Second.", "timeout: 2m", 1)
	for name, c := range map[string]struct {
		run     run
		seconds float64
		outcome schema.Outcome
	}{
		"of any call":       {run{Recipe: opening}, 600, schema.Passed},
		"of a role's calls": {run{Recipe: ownTimeout}, 120, schema.Passed},
		"of the options":    {run{Recipe: ownTimeout, Options: runner.Options{Timeout: 3 * time.Minute}}, 180, schema.Passed},
		"of the run":        {run{Recipe: ruling + "limits: {time: 1m}"}, 60, schema.Incomplete},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c.run.Model = slow("bob")
				result := c.run.Result(t)
				assert.Equal(t, []any{c.outcome, c.seconds, 1}, []any{result.Outcome, result.Seconds, len(result.Findings)})
				assert.Equal(t, c.outcome == schema.Passed, result.Degraded)
			})
		})
	}
}

func TestCallsAtOnceAreLimited(t *testing.T) {
	for limit, hours := range map[string]float64{"1": 2, "2": 1} {
		synctest.Test(t, func(t *testing.T) {
			result := run{Model: slow(""), Recipe: opening + "limits: {parallel: " + limit + "}", Options: runner.Options{Timeout: 2 * time.Hour}}.Finished(t)
			assert.Equal(t, hours*time.Hour.Seconds(), result.Seconds)
		})
	}
}

func TestTheLimitOnCallsCountsRepairs(t *testing.T) {
	m := &model{Replies: replies{"opening/ann": {"LGTM", raises("low A")}}}
	result := run{Model: m, Recipe: ruling + "limits: {calls: 3}"}.Result(t)
	assert.Equal(t, schema.Incomplete, result.Outcome)
	assert.Contains(t, result.Reason, "limit of 3 calls")
	assert.Len(t, m.Requests(""), 3)
	assert.Len(t, result.Findings, 1)
}

func TestCost(t *testing.T) {
	assert.Nil(t, run{Recipe: ruling}.Finished(t).Usage.Cost, "unknown is not zero")

	plan, options := run{Recipe: ruling + "limits: {cost: 1}"}.Plan(t)
	_, err := plan.Run(t.Context(), options)
	require.ErrorContains(t, err, "needs a price")

	options.Providers[0].Price = func(string) *schema.Price { return &schema.Price{Output: 1e6} }
	options.MaxCost = 1000
	result, err := plan.Run(t.Context(), options)
	require.NoError(t, err)
	assert.Equal(t, schema.Passed, result.Outcome)

	options.MaxCost = *result.Usage.Cost / 2
	result, err = plan.Run(t.Context(), options)
	require.NoError(t, err)
	assert.Equal(t, schema.Incomplete, result.Outcome)
	assert.Equal(t, 2, result.Usage.Calls)
}

// renamed is a provider that answers as another model than it was asked for.
type renamed string

func (r renamed) Complete(context.Context, providers.Request) (providers.Reply, error) {
	return providers.Reply{Text: "An answer.", Model: string(r), OutputTokens: 1e6}, nil
}

func TestTheModelThatAnsweredPricesTheCall(t *testing.T) {
	prices := map[string]*schema.Price{"asked": {Output: 1}, "dearer": {Output: 5}}
	for answered, cost := range map[renamed]float64{"dearer": 5, "unpriced": 1, "": 1} {
		spec := providers.Spec{Name: "p", Provider: answered, Model: "asked", Price: func(model string) *schema.Price { return prices[model] }}
		result := run{Recipe: "roles: {r: {}}\nsteps: [{id: s, dispatch: {to: r}}]", Options: runner.Options{Providers: []providers.Spec{spec}}}.Finished(t)
		assert.Equal(t, &cost, result.Usage.Cost, answered)
	}
}

func TestSecretsAreNeitherSentNorKept(t *testing.T) {
	token := "ghp_" + "wJ4kQ9zR7tLm2XvB8nC5dF1gH6sY3pA0eU7i"
	subject := schema.Subject{Kind: schema.SubjectFiles, Files: []schema.File{{Path: "a.env", Text: "TOKEN=" + token}}}
	for _, allow := range []bool{false, true} {
		m := &model{Replies: replies{"opening": {raises("high Leaks " + token)}}}
		result := run{Model: m, Recipe: ruling, Options: runner.Options{Subject: subject, AllowSecrets: allow}}.Finished(t)
		assert.Equal(t, allow, strings.Contains(strings.Join(m.Prompts(""), ""), token))
		assert.Equal(t, allow, strings.Contains(runtest.JSON(result), token))
		assert.Equal(t, allow, !strings.Contains(strings.Join(result.Warnings, ""), "1 secret replaced"))
	}
}

func TestASecretIsHiddenBeforeAnIgnoresReasonIsCut(t *testing.T) {
	reason := strings.Repeat("word ", 96) + "ghp_" + "wJ4kQ9zR7tLm2XvB8nC5dF1gH6sY3pA0eU7i"
	policy := fstest.MapFS{".prr/ignore.yaml": {Data: []byte("ignores: [{fingerprint: a, severity: low, reason: " + reason + "}]")}}
	m := &model{Replies: replies{"opening": {raises()}}}
	run{Model: m, Recipe: ruling, Options: runner.Options{Policy: policy}}.Finished(t)
	assert.Contains(t, m.Prompts("opening")[0], "word word")
	assert.NotContains(t, m.Prompts("opening")[0], "wJ4kQ9")
}

func TestTheCache(t *testing.T) {
	dir := t.TempDir()
	h := runner.Session{Cache: &cache{}}
	const recipe = `
roles: {blind: {group: all, access: none}, reader: {group: all}, surfer: {group: all, access: web}, flaky: {group: all, access: none}}
steps: [{id: a, dispatch: {to: all}}]`
	asked := func(subject string) (roles []string) {
		m := &model{Replies: replies{"a/flaky": {down}}}
		run{Model: m, Recipe: recipe, Session: h, Options: runner.Options{Dir: dir, Subject: schema.Subject{Text: subject}}}.Finished(t)
		for _, r := range m.Requests("") {
			roles = append(roles, r.Role)
		}
		return roles
	}
	assert.Len(t, asked("a plan"), 4)
	assert.ElementsMatch(t, []string{"surfer", "flaky"}, asked("a plan"))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "new.go"), nil, 0o600))
	assert.ElementsMatch(t, []string{"surfer", "flaky", "reader"}, asked("a plan"))
	assert.Len(t, asked("another plan"), 4)
}

func TestOutsideATestAMissingScriptedReplyIsAnError(t *testing.T) {
	for file, want := range map[string]string{
		"{opening/ann: {findings: []}}": "call 1 of opening/bob",
		"{opening/ann: {findings: []}, opening/bob: LGTM, ruling/chair: {summary: S}}":           "",
		"{opening/ann: {findings: []}, opening/bob: {error: empty}, ruling/chair: {summary: S}}": "",
	} {
		replies, err := script.Parse("r.yaml", []byte(file))
		require.NoError(t, err)
		m := &model{}
		result := run{Model: m, Recipe: ruling, Options: runner.Options{Script: replies}}.Result(t)
		assert.Contains(t, result.Reason, want)
		assert.Equal(t, want == "", result.Outcome.Finished() && result.Degraded)
		assert.True(t, result.Scripted)
		assert.Empty(t, m.Requests(""))
	}
}
