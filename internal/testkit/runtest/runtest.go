// Package runtest runs recipes in tests, against a stand-in for models whose replies are scripted.
package runtest

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/prr/internal/recipe/library"
	"example.com/prr/providers"
	"example.com/prr/runner"
	"example.com/prr/schema"
	"example.com/prr/steps"
)

// Down is a reply that makes the call fail.
const Down = "<down>"

// Replies holds replies in call order under STEP/ROLE/FORM, STEP/ROLE or STEP. The last one repeats.
type Replies map[string][]string

// Model is a provider that remembers what it was asked. A call that it has nothing for finds nothing.
type Model struct {
	Replies Replies
	// Answer, if set, is asked first, and may leave the call to Replies by returning nothing.
	Answer    func(context.Context, providers.Request) (string, error)
	MaxPrompt int

	mu       sync.Mutex
	requests []providers.Request
	counts   map[string]int
}

// Complete answers one call.
func (m *Model) Complete(ctx context.Context, r providers.Request) (providers.Reply, error) {
	m.mu.Lock()
	m.requests = append(m.requests, r)
	m.mu.Unlock()
	if m.Answer != nil {
		if answer, err := m.Answer(ctx, r); answer != "" || err != nil {
			return providers.Reply{Text: answer}, err
		}
	}
	text := m.next(r)
	if text == Down {
		return providers.Reply{}, &providers.Error{Failure: providers.Unavailable}
	}
	return providers.Reply{Text: text}, nil
}

func (m *Model) next(r providers.Request) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.counts == nil {
		m.counts = map[string]int{}
	}
	for _, key := range keys(r) {
		if replies := m.Replies[key]; len(replies) > 0 {
			m.counts[key]++
			return replies[min(m.counts[key], len(replies))-1]
		}
	}
	if r.Schema == nil {
		return "Nothing to add."
	}
	return `{"findings": [], "responses": [], "tests": [], "summary": "", "text": ""}`
}

func keys(r providers.Request) []string {
	return []string{r.Step + "/" + r.Role + "/" + r.Form, r.Step + "/" + r.Role, r.Step}
}

// Requests returns the calls under a key of Replies, or all of them for "", in the order that they began.
func (m *Model) Requests(key string) []providers.Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(m.requests), func(r providers.Request) bool { return key != "" && !slices.Contains(keys(r), key) })
}

// Prompts returns the prompts of Requests.
func (m *Model) Prompts(key string) []string {
	var prompts []string
	for _, r := range m.Requests(key) {
		prompts = append(prompts, r.Prompt)
	}
	return prompts
}

// Specs offers the model as the only provider.
func (m *Model) Specs() []providers.Spec {
	return []providers.Spec{{
		Name: "stand-in", Provider: m, MaxPrompt: m.MaxPrompt, Definition: "stand-in",
		Access: []schema.Access{schema.AccessRead, schema.AccessWeb, schema.AccessWrite},
	}}
}

// Check checks a recipe, which is given less its version and name.
func Check(t testing.TB, recipe string, kinds ...runner.Kind) (*runner.Plan, error) {
	t.Helper()
	loaded, err := library.Parse("recipe.yaml", "version: 1\nname: test\n"+recipe)
	require.NoError(t, err)
	return runner.Check(loaded, append(steps.All(), kinds...))
}

// Run is one run of a recipe. Only Recipe is required.
type Run struct {
	Recipe  string
	Kinds   []runner.Kind
	Model   *Model
	Options runner.Options
	Session runner.Session
}

// Subject is what a run reviews unless it says otherwise.
const Subject = "Keep sessions in one Redis node."

// Plan returns the checked recipe, and the options with their defaults for a test.
func (r Run) Plan(t testing.TB) (*runner.Plan, runner.Options) {
	t.Helper()
	plan, err := Check(t, r.Recipe, r.Kinds...)
	require.NoError(t, err)
	o := r.Options
	if o.Subject.Kind == "" && o.Subject.Text == "" {
		o.Subject.Text = Subject
	}
	if o.Dir == "" {
		o.Dir = t.TempDir()
	}
	if r.Model == nil {
		r.Model = &Model{}
	}
	if o.Providers == nil {
		o.Providers = r.Model.Specs()
	}
	return plan, o
}

// Prepare returns the run, ready to start.
func (r Run) Prepare(t testing.TB) *runner.Prepared {
	t.Helper()
	plan, o := r.Plan(t)
	prepared, err := plan.Prepare(t.Context(), o)
	require.NoError(t, err)
	return prepared
}

// Result runs the recipe.
func (r Run) Result(t testing.TB) *schema.Result {
	t.Helper()
	return r.Prepare(t).Run(t.Context(), r.Session)
}

// Finished runs the recipe, and requires that it ran to its end.
func (r Run) Finished(t testing.TB) *schema.Result {
	t.Helper()
	result := r.Result(t)
	require.True(t, result.Outcome.Finished(), "%s: %s %v", result.Outcome, result.Reason, result.Losses)
	return result
}

// Raises returns a reply with findings, each given as "SEVERITY TITLE".
func Raises(findings ...string) string {
	items := []map[string]string{}
	for _, finding := range findings {
		severity, title, _ := strings.Cut(finding, " ")
		items = append(items, map[string]string{"severity": severity, "title": title})
	}
	return JSON(map[string]any{"findings": items})
}

// Responds returns a reply with stances, each given as "ID STANCE" or "ID duplicate OTHER".
func Responds(stances ...string) string {
	items := []map[string]string{}
	for _, stance := range stances {
		words := append(strings.Fields(stance), "")
		items = append(items, map[string]string{"id": words[0], "stance": words[1], "same_as": words[2], "reason": "why I " + words[1]})
	}
	return JSON(map[string]any{"summary": "A summary.", "responses": items})
}

// JSON encodes a plain value.
func JSON(value any) string {
	encoded, _ := json.Marshal(value) // plain values always encode
	return string(encoded)
}

// Statuses returns "ID STATUS" for each finding of a result, in the report's order.
func Statuses(result *schema.Result) []string {
	var statuses []string
	for _, f := range slices.Concat(result.Findings, result.Dropped) {
		statuses = append(statuses, fmt.Sprint(f.ID, " ", f.Status))
	}
	return statuses
}
