package steps_test

import (
	"context"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/prr/internal/testkit/runtest"
	"example.com/prr/providers"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

func pick[T any](random *rand.Rand, items ...T) T { return items[random.IntN(len(items))] }

// randomRecipe returns reviews, cross-exams and judges that take any earlier steps, some in loops and some skipped.
func randomRecipe(random *rand.Rand) string {
	var ids []string
	step := func(inLoop bool) string {
		id, cond := fmt.Sprint("s", len(ids)), pick(random, "true", "true", "true", "true", "false")
		if inLoop {
			cond = pick(random, cond, cond, "loop.first", "loop.last")
		}
		kind := "dispatch: {reply: findings, quorum: 1, to: " + pick(random, "ann", "[ann, bob]") + "}"
		if len(ids) > 0 && random.IntN(4) > 0 {
			of := pick(random, ids...)
			if inLoop {
				of += pick(random, "", "", "", ", "+id)
			}
			of = "of: [" + of + pick(random, "", ", "+pick(random, ids...)) + "]"
			kind = pick(random, "cross-exam: {rounds: 3, "+of, "judge: {by: chair, "+of, "judge: {by: chair, "+of, "judge: {by: chair, each: .rank >= high, "+of) + "}"
		}
		ids = append(ids, id)
		return fmt.Sprintf("{id: %s, if: %s, %s}", id, cond, kind)
	}
	recipe := cast
	for n := range 2 + random.IntN(4) {
		if random.IntN(3) > 0 {
			recipe += "  - " + step(false) + "\n"
		} else {
			recipe += fmt.Sprintf("  - {id: loop%d, repeat: {max: %d, steps: [%s, %s, %s]}}\n", n, 2+random.IntN(2), step(true), step(true), step(true))
		}
	}
	return recipe + fmt.Sprintf("limits: {calls: %d}", pick(random, 500, 500, 500, 3+random.IntN(9)))
}

// act is something that a reply said of a finding. call is the reply's place among all replies.
type act struct {
	call             int
	step, role, form string
	stance           string
	severity         schema.Severity
	sawUphold        bool
}

// witness replies at random, and notes what it said of each finding. It knows a finding only by
// its title, and a group only from the prompt, so that it shares nothing with the ledger.
type witness struct {
	seed    uint64
	mu      sync.Mutex
	asked   map[string]int
	replies []act
	// acts holds, by title, the raising of a finding and then each stance that named it.
	acts map[string][]act
}

var (
	shownFinding = regexp.MustCompile(`(?m)^(F\d+) \[.*\nRaised by.*(\n(Also put|Stance of).*)*`)
	shownTitle   = regexp.MustCompile(`point-[\w-]+`)
	severities   = []schema.Severity{schema.Low, schema.Medium, schema.High, schema.Critical}
	stancesOf    = map[string][]string{
		"challenge": {"accept", "challenge", "challenge", "duplicate"}, "defend": {"concede", "concede", "defend"},
		"close": {"yield", "maintain"}, "judge": {"uphold", "uphold", "dismiss", "undecided", "duplicate"},
	}
)

func (w *witness) answer(_ context.Context, r providers.Request) (string, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	// The calls of a step race, so each draws on its own prompt.
	key := r.Step + r.Role + r.Prompt
	w.asked[key]++
	hash := fnv.New64()
	fmt.Fprint(hash, key, w.asked[key])
	random := rand.New(rand.NewPCG(w.seed, hash.Sum64()))
	if r.Role != "chair" && random.IntN(15) == 0 {
		return "", &providers.Error{Failure: providers.Unavailable}
	}
	reply := act{call: len(w.replies), step: r.Step, role: r.Role, form: r.Form}
	w.replies = append(w.replies, reply)

	findings, responses := []map[string]any{}, []map[string]any{}
	for range map[string]int{"findings": random.IntN(4), "judge": random.IntN(5) / 4, "challenge": random.IntN(5) / 4}[r.Form] {
		title, raising := fmt.Sprintf("point-%x", random.Uint64()), reply
		raising.severity = pick(random, severities...)
		w.acts[title] = []act{raising}
		findings = append(findings, map[string]any{"title": title, "severity": raising.severity})
	}
	shown := shownFinding.FindAllStringSubmatch(r.Prompt, -1)
	// same numbers the groups that this reply's own duplicates make.
	said, same := make([]act, len(shown)), make([]int, len(shown))
	for i := range same {
		same[i] = i
	}
	for i, match := range shown {
		other := random.IntN(len(shown))
		said[i] = reply
		said[i].stance, said[i].severity = pick(random, stancesOf[r.Form]...), pick(random, "", "", pick(random, severities...))
		responses = append(responses, map[string]any{"id": match[1], "stance": said[i].stance, "same_as": shown[other][1], "severity": said[i].severity})
		if from, to := same[i], same[other]; said[i].stance == "duplicate" && r.Form == "judge" {
			for j := range same {
				if same[j] == from {
					same[j] = to
				}
			}
		}
	}
	for i, match := range shown {
		for j, a := range said {
			if same[i] != same[j] {
				continue
			}
			if a.sawUphold = strings.Contains(match[0], ": uphold"); i != j {
				a.severity = ""
			}
			for _, title := range shownTitle.FindAllString(match[0], -1) {
				w.acts[title] = append(w.acts[title], a)
			}
		}
	}
	return runtest.JSON(map[string]any{"summary": "S", "findings": findings, "responses": responses}), nil
}

// check holds what became of one finding against what was said of it, and names the case.
func (w *witness) check(t *testing.T, acts []act, now *schema.Finding) string {
	raising, later := acts[0], acts[1:]
	some := func(match func(act) bool) bool { return slices.ContainsFunc(later, match) }
	if now == nil {
		require.True(t, slices.ContainsFunc(w.replies[raising.call+1:], func(again act) bool {
			if raising.form == "findings" {
				return again.step == raising.step && again.role == raising.role
			}
			// What a judge or a peer added goes when the judge rules anew, or with the review that it added to.
			return again.step == raising.step || slices.ContainsFunc(w.replies[:raising.call], func(a act) bool { return a.step == again.step })
		}), "it is gone, and nobody reviewed again")
		return "replaced"
	}
	dismissed := some(func(a act) bool { return a.stance == "dismiss" })
	if now.Status.Dropped() {
		require.True(t, dismissed || some(func(a act) bool { return a.stance == "concede" && a.role == raising.role }), "it was dropped with no act")
		for _, uphold := range slices.Backward(later) {
			if uphold.stance == "uphold" {
				require.True(t, some(func(a act) bool {
					return a.stance == "dismiss" && a.call > uphold.call && (a.sawUphold || a.step == uphold.step)
				}), "it was upheld, and no judge who knew that dismissed it")
				break
			}
		}
		return string(now.Status)
	}
	takenBack := some(func(a act) bool {
		return a.stance == "dismiss" && some(func(b act) bool {
			return b.step == a.step && b.call > a.call && (b.stance == "undecided" || b.stance == "duplicate" && b.severity != "")
		})
	})
	require.False(t, dismissed && !takenBack && len(now.Duplicates) == 0 && !some(func(a act) bool { return a.stance == "uphold" }), "a dismissal was lost")
	if now.Rank < raising.severity.Rank() {
		require.True(t, some(func(a act) bool { return a.form == "judge" && a.severity != "" && a.severity.Rank() <= now.Rank }), "it was lowered with no act")
		return "lowered"
	}
	return map[bool]string{true: "merged", false: "stands"}[len(now.Duplicates) > 0]
}

func TestTheRuleHoldsForRandomRecipesAndReplies(t *testing.T) {
	cases := map[string]int{}
	for seed := range uint64(150) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			recipe, w := randomRecipe(rand.New(rand.NewPCG(seed, 0))), &witness{seed: seed, asked: map[string]int{}, acts: map[string][]act{}}
			result := run{Recipe: recipe, Model: &model{Answer: w.answer}, Options: runner.Options{AllowSecrets: true, Dir: "."}}.Result(t)
			t.Log(recipe, "\n", outline(result))
			require.NotContains(t, result.Reason, "internal error")
			require.NotContains(t, fmt.Sprint(result.Losses), "JSON", "every reply can be read")
			cases[string(result.Outcome)]++
			byTitle := map[string]*schema.Finding{}
			for _, f := range slices.Concat(result.Findings, result.Dropped) {
				for _, wording := range append(slices.Clip(f.Duplicates), schema.Wording{Title: f.Title}) {
					require.Nil(t, byTitle[wording.Title], "it is reported twice")
					byTitle[wording.Title] = &f
				}
			}
			for title, acts := range w.acts {
				t.Log(title, acts)
				cases[w.check(t, acts, byTitle[title])]++
			}
		})
	}
	for _, name := range strings.Fields("passed incomplete stands merged lowered dismissed withdrawn replaced") {
		require.Positive(t, cases[name], name)
	}
}
