//go:build conformance

package conformance

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/review/reply"
	"example.com/prr/internal/testkit/mockmodel"
)

const (
	task        = "Greet the user"
	decision    = "It says hello."
	settledPlan = "Add greet.sh, which says hello."
	openPlan    = "Add greet.sh. [CLARIFY] Does it say hello, or hi?"
	misspelt    = `{"title":"The greeting is misspelt","severity":"high","certainty":"certain","replacement":"","detail":"It prints helo.","fix":"Print hello.",
		"category":"correctness","effort":"low","file":"greet.sh","line":1,"end_line":0,"quote":"echo helo"}`
)

// team scripts the models of dev-review. In the default seats, claude plans and verifies, and codex reviews and writes.
type team struct {
	// plan stands until the owner decides.
	plan string
	// greeting is what the executor first has greet.sh say. With none, it writes nothing.
	greeting string
}

func (m team) answer(request mockmodel.Request) mockmodel.Reply {
	has := func(words string) bool { return strings.Contains(request.Text, words) }
	faulty := has("+echo helo")
	switch {
	case has(personaOf("dev-review", "executor")):
		return m.execute(has("The greeting is misspelt"))
	case has(stancesOf(reply.Judge)):
		verdict := map[bool]string{true: "REVISE", false: "APPROVED"}[faulty]
		return mockmodel.Reply{Text: fmt.Sprintf(`{"summary":"Checked.","responses":[],"findings":[],"fields":{"verdict":%q,"confidence":90,"scope_creep":[]}}`, verdict)}
	case has(personaOf("dev-review", "verifier")) && faulty:
		return mockmodel.Reply{Text: `{"findings":[` + misspelt + `],"summary":"One fault."}`}
	case has(personaOf("dev-review", "verifier")):
		return mockmodel.Reply{Text: `{"findings":[],"summary":"All done."}`}
	case has(decision):
		return mockmodel.Reply{Text: settledPlan}
	}
	return mockmodel.Reply{Text: m.plan}
}

func (m team) execute(fixing bool) mockmodel.Reply {
	if fixing {
		m.greeting = "hello"
	}
	if m.greeting == "" {
		return mockmodel.Reply{Text: "I would add greet.sh."}
	}
	reply := inShell("echo 'echo " + m.greeting + "' >greet.sh")
	reply.Text = "Added greet.sh."
	return reply
}

// assertVerifiedChange checks that the last run's branch differs from main by a right greet.sh, and nothing else.
func assertVerifiedChange(r *Rig, report string) {
	r.t.Helper()
	assert.Contains(r.t, report, "VERDICT: APPROVED")
	assert.NotContains(r.t, report, "Degraded")
	branch := strings.TrimSpace(prr(r, 0, "show", "last", "--get", "branch"))
	assert.Equal(r.t, "A\tgreet.sh\n", r.Git("diff", "--name-status", "main", branch))
	assert.Equal(r.t, "echo hello\n", r.Git("show", branch+":greet.sh"))
	assert.Equal(r.t, "1\n", r.Git("rev-list", "--count", "main"))
}

func TestDevReviewFromTaskToVerifiedChange(t *testing.T) {
	t.Parallel()
	r := NewRig(t, team{settledPlan, "hello"}.answer)
	report := prr(r, 0, "dev-review", "--verify", task)
	assertVerifiedChange(r, report)
	assert.Contains(t, report, "written by claude, refined with codex in 1 pass")
	assert.Empty(t, r.Git("status", "--porcelain", "--ignored"))
}

func TestDevReviewWaitsForArbitration(t *testing.T) {
	t.Parallel()
	r := NewRig(t, team{openPlan, "hello"}.answer)
	assert.Contains(t, prr(r, 4, "dev-review", "--verify", task), "Does it say hello, or hi?")
	assert.NoFileExists(t, r.Repo+"/greet.sh")
	report := prr(r, 0, "resume", "last", "--answer", "arbitrate=decide", "--answer", "side="+decision)
	assertVerifiedChange(r, report)
	assert.Contains(t, report, "in 7 passes; no open notes")
}

func TestDevReviewFailsWithNoChange(t *testing.T) {
	t.Parallel()
	r := NewRig(t, team{}.answer)
	report := prr(r, 1, "dev-review", "--skip-plan", "--verify", "--answer", "no_change=retry", "--yes", settledPlan)
	assert.Contains(t, report, "the executor made no change")
	assert.NotContains(t, report, "APPROVED")
	assert.Equal(t, 2, lastResult(r).Usage.Calls)
}

func TestDevReviewFixesAfterRevise(t *testing.T) {
	t.Parallel()
	r := NewRig(t, team{greeting: "helo"}.answer)
	assert.Contains(t, prr(r, 4, "dev-review", "--skip-plan", "--verify", settledPlan), "The greeting is misspelt")
	report := prr(r, 0, "resume", "last", "--answer", "revise=fix")
	assertVerifiedChange(r, report)
	assert.Contains(t, report, "sent back 1 time")
}

func TestDevReviewLeavesADirtyTreeAlone(t *testing.T) {
	t.Parallel()
	r := NewRig(t, team{greeting: "hello"}.answer)
	r.Write("repo/src/property_utils.py", "# edited\n")
	r.Write("repo/notes.txt", "untracked\n")
	before := r.Git("status", "--porcelain", "--branch") + r.Git("diff")
	assertVerifiedChange(r, prr(r, 0, "dev-review", "--skip-plan", "--verify", settledPlan))
	assert.Equal(t, before, r.Git("status", "--porcelain", "--branch")+r.Git("diff"))
}

func TestDevReviewOutsideGit(t *testing.T) {
	t.Parallel()
	r := NewRig(t, team{greeting: "hello"}.answer)
	require.NoError(t, os.RemoveAll(r.Repo+"/.git"))
	report := prr(r, 0, "dev-review", "--skip-plan", "--verify", settledPlan)
	assert.Contains(t, report, "changed in place")
	assert.Contains(t, report, "VERDICT: APPROVED")
	written, err := os.ReadFile(r.Repo + "/greet.sh")
	require.NoError(t, err)
	assert.Equal(t, "echo hello\n", string(written))
	assert.NoDirExists(t, r.Repo+"/.git")
}

func TestDevReviewWithAnExecutorThatHasNoShell(t *testing.T) {
	eachCLI(t, []string{"claude", "gemini"}, func(t *testing.T, cli string) {
		var r *Rig
		r = NewRig(t, func(request mockmodel.Request) mockmodel.Reply {
			reply := team{greeting: "hello"}.answer(request)
			if reply.Tool != "" {
				reply.Tool, reply.Args = writing(cli, "").Tool, fmt.Sprintf(`{"file_path":%q,"content":"echo hello\n"}`, r.Repo+"/greet.sh")
			}
			return reply
		})
		assertVerifiedChange(r, prr(r, 0, "dev-review", "--skip-plan", "--verify", "--executor", cli, settledPlan))
	})
}
