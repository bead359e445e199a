package recipes_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"example.com/prr/internal/base/confine"
	"example.com/prr/internal/output/report"
	"example.com/prr/internal/testkit/gittest"
	"example.com/prr/internal/testkit/runtest"
	"example.com/prr/providers"
	"example.com/prr/recipes"
	"example.com/prr/runner"
	"example.com/prr/schema"
	"example.com/prr/steps"
)

var seeds = flag.Uint64("seeds", 12, "how many seeds to try on each recipe")

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// TestFaultsNeverLookClean runs every built-in recipe against providers that fail at random.
func TestFaultsNeverLookClean(t *testing.T) {
	gittest.Folder(t)
	for _, name := range builtinNames(t) {
		t.Run(name, func(t *testing.T) {
			recipe, err := recipes.Load(name)
			require.NoError(t, err)
			holed := 0
			// Faults follow from the prompts' words, so a recipe of one call may need more seeds to meet one.
			for seed := uint64(0); seed < *seeds || holed == 0 && seed < 100; seed++ {
				t.Run(fmt.Sprint(seed), func(t *testing.T) {
					recipe.Limits.PartChars = []int{120_000, 120_000, 8_000}[seed%3]
					plan, err := runner.Check(recipe, steps.All())
					require.NoError(t, err)
					if !report.Whole(trial{t, recipe, plan, seed}.try()) {
						holed++
					}
				})
			}
			assert.Positive(t, holed, "no fault took effect")
		})
	}
}

func builtinNames(t *testing.T) (names []string) {
	t.Helper()
	files, err := fs.Glob(recipes.Builtin(), "*.yaml")
	require.NoError(t, err)
	for _, file := range files {
		if file == "prove.yaml" && confine.Check(t.Context(), confine.Policy{}, t.TempDir()) != nil {
			t.Log("prove is left out, since it needs bubblewrap")
		} else if !strings.HasSuffix(file, ".test.yaml") {
			names = append(names, strings.TrimSuffix(file, ".yaml"))
		}
	}
	return names
}

// trial is one recipe with one seed, which also decides whether the run is gated and its subject split.
type trial struct {
	*testing.T
	recipe *schema.Recipe
	plan   *runner.Plan
	seed   uint64
}

func (t trial) gated() bool { return t.seed%4 >= 2 }

// try runs with faults, checks what came of it, and resumes without them.
func (t trial) try() *schema.Result {
	unbroken := newModel(t.seed, 0, nil)
	want := t.run(t.Context(), unbroken, t.TempDir(), runner.Session{})
	require.False(t, want.Degraded, want.Losses)
	require.NotEqual(t, schema.Incomplete, want.Outcome, want.Reason)

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	faulty, dir := newModel(t.seed, 3, interrupt), t.TempDir()
	h := runner.Session{Journal: &journal{}, WorktreeDir: t.TempDir()}
	got := t.run(ctx, faulty, dir, h)
	if got.Degraded || got.Outcome == schema.Incomplete || got.Outcome == schema.Interrupted {
		t.checkHoled(got)
	} else {
		assert.Equal(t, substance(want), substance(got), "a run that admits no loss has lost nothing")
	}

	healthy := newModel(t.seed, 0, nil)
	for _, loss := range got.Losses {
		h.Retry = append(h.Retry, loss.Role)
	}
	assert.Equal(t, substance(want), substance(t.run(t.Context(), healthy, dir, h)), "resuming makes up for the faults")
	for prompt, again := range healthy.answered {
		// A loop may ask the same thing on each pass, and an unbroken run asks for no repair.
		assert.LessOrEqual(t, faulty.answered[prompt]+again, max(1, unbroken.answered[prompt]), "a finished call was repeated: %.40s", prompt)
	}
	return got
}

// allClear matches each way in which a report, or an output, says that all is well.
var allClear = regexp.MustCompile(`(?m)^VERDICT: (APPROVED|issues=0)|^STATUS: (validated|resolved)|No findings|[Nn]o finding stands|found nothing|"(APPROVED|GO|validated)"`)

func (t trial) checkHoled(got *schema.Result) {
	var markdown strings.Builder
	require.NoError(t, report.Markdown(&markdown, got, report.Options{}))
	opening := strings.Join(strings.SplitN(markdown.String(), "\n", 5)[:4], "\n")
	assert.Regexp(t, `\*\*(Degraded|Incomplete|Interrupted|Paused):`, opening, "the hole is said first")
	if !got.Outcome.Finished() {
		assert.Empty(t, got.Outputs)
		assert.Empty(t, got.Report)
	}
	assert.False(t, t.gated() && got.Outcome == schema.Passed, "a gate fails closed")
	// A verdict on a change stands even if the plan for it lost a pass.
	if !got.Outcome.Finished() || slices.ContainsFunc(got.Losses, func(l schema.Loss) bool { return !strings.HasSuffix(l.Step, "bounce") }) {
		assert.Empty(t, allClear.FindAllString(markdown.String()+runtest.JSON(got.Outputs), -1), markdown.String())
	}
}

// substance is what a review concluded, however many tries it took.
func substance(r *schema.Result) string {
	delete(r.Outputs, "dir")
	encoded, _ := json.MarshalIndent([]any{r.Outcome, r.Degraded, r.Summary, r.Fields, r.Findings, r.Dropped, r.Outputs, r.Gate, r.Coverage, r.Turns}, "", " ")
	return string(encoded)
}

// trialInputs make recipes take more of their steps.
var trialInputs = map[string]string{"rounds": "3", "verify": "true", "test": "true"}

func (t trial) run(ctx context.Context, m *model, dir string, h runner.Session) *schema.Result {
	o := runner.Options{Dir: dir, Yes: true, Inputs: map[string][]string{}, Subject: schema.Subject{Kind: schema.SubjectFiles}}
	for _, name := range []string{"a.md", "b.md"} {
		o.Subject.Files = append(o.Subject.Files, schema.File{Path: name, Text: strings.Repeat("Keep sessions in one Redis node.\n", 150)})
	}
	for _, input := range t.recipe.Inputs {
		if value, wanted := trialInputs[input.Name.Value]; wanted {
			o.Inputs[input.Name.Value] = []string{value}
		}
	}
	if t.gated() {
		o.FailOn = schema.Critical
	}
	for _, name := range []string{"one", "two", "three"} {
		spec := providers.Spec{Name: name, Provider: editor{m}, Access: []schema.Access{schema.AccessRead, schema.AccessWeb, schema.AccessWrite}}
		o.Providers = append(o.Providers, spec)
	}
	if h.WorktreeDir == "" {
		h.WorktreeDir = t.TempDir()
	}
	h.ID, h.Ask = "id", func(_ context.Context, q schema.Question) (string, error) {
		if slices.Contains(q.Choices, "rerun") {
			return "rerun", nil
		}
		return "", runner.ErrNoAnswer
	}
	prepared, err := t.plan.Prepare(ctx, o)
	require.NoError(t, err)
	return prepared.Run(ctx, h)
}

// editor changes a file whenever it may, whether or not its call then fails.
type editor struct{ *model }

func (e editor) Complete(ctx context.Context, r providers.Request) (providers.Reply, error) {
	if r.Access == schema.AccessWrite {
		if err := os.WriteFile(filepath.Join(r.Dir, "new.txt"), []byte("A change.\n"), 0o600); err != nil {
			return providers.Reply{}, err
		}
	}
	return e.model.Complete(ctx, r)
}

type journal struct{ records sync.Map }

func (j *journal) Get(key string) (json.RawMessage, bool) {
	value, found := j.records.Load(key)
	stored, _ := value.(json.RawMessage)
	return stored, found
}

func (j *journal) Put(key string, value json.RawMessage) error {
	j.records.Store(key, value)
	return nil
}
