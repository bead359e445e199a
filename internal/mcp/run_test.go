//go:build unix

package mcp

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/app"
	"example.com/prr/schema"
)

func review(more args) args {
	all := args{"recipe": "review", "paths": []string{"PLAN.md"}, "inputs": args{"rounds": 1}}
	for name, value := range more {
		all[name] = value
	}
	return all
}

func TestListRecipes(t *testing.T) {
	w := newWorld(t)
	w.Write(".prr/recipes/broken.yaml", "version: 1\nlabel: x\n")
	list, _ := decode[recipeList](w.connect(app.Caller{}), "list_recipes", nil)
	byName := map[string]recipeEntry{}
	for _, recipe := range list.Recipes {
		byName[recipe.Name] = recipe
	}
	assert.Equal(t, []string{"alpha", "beta"}, list.Providers)
	assert.Equal(t, "rounds", byName["review"].Inputs[0].Name)
	assert.EqualValues(t, 2, byName["review"].Inputs[0].Default)
	assert.Contains(t, byName["review"].Roles, "judge")
	assert.Empty(t, byName["review"].Off)
	assert.Contains(t, byName["dev-review"].Off, "adding --allow-writes")
	assert.Contains(t, byName["broken"].Off, "broken.yaml:2:1")
}

func TestAReviewWithProgressAndAFollowUp(t *testing.T) {
	w := newWorld(t)
	c := w.connect(app.Caller{})
	result := c.call("run_review", review(args{"fail_on": "high", "text": "Mind the failover.", "roles": args{"judge": "beta"}}))
	assert.Equal(t, schema.Failed, result.Outcome)
	assert.True(t, result.Whole)
	assert.False(t, result.failure, "a failed gate is a result")
	assert.Equal(t, finding{Number: 1, Severity: schema.High, Status: schema.Single, Title: "Scripted fault"}, result.Findings[0])
	assert.Contains(t, result.Report, "Scripted summary.")
	assert.Len(t, w.calls(), 3)
	assert.Contains(t, w.control.Read("prompt-ruling"), "Mind the failover.")
	assert.Equal(t, result, c.call("get_run", args{"run": "last"}))

	require.EventuallyWithT(t, func(t *assert.CollectT) {
		c.mu.Lock()
		defer c.mu.Unlock()
		require.True(t, slices.ContainsFunc(c.progress, func(p *sdk.ProgressNotificationParams) bool { return strings.HasPrefix(p.Message, "ruling: ") }))
		assert.Equal(t, "run "+result.Run, c.progress[0].Message)
		for i, p := range c.progress {
			assert.EqualValues(t, i+1, p.Progress)
		}
	}, longEnough, 10*time.Millisecond)

	answer := c.call("refine_run", args{"run": result.Run, "question": "Why high?", "ask": []string{"judge"}})
	assert.Equal(t, "follow_up/judge", w.calls()[3])
	assert.Contains(t, answer.Report, "Scripted answer.")
	assert.Equal(t, schema.Failed, answer.Outcome, "the outcome is still the review's")
	assert.Contains(t, c.call("get_run", args{"run": result.Run}).Report, "Why high?")
}

func TestSubjects(t *testing.T) {
	w := newWorld(t)
	c := w.connect(app.Caller{})
	sent := func(arguments args) string {
		arguments["recipe"], arguments["providers"] = "code", []string{"alpha"}
		require.True(t, c.call("run_review", arguments).Whole)
		return w.control.Read("prompt-" + strings.Split(w.calls()[len(w.calls())-1], "/")[0])
	}
	w.Write("a.go", "package committed\n")
	w.Commit("Second")
	w.Write("b.go", "package staged\n")
	w.Git("add", "b.go")
	assert.Contains(t, sent(args{"staged": true}), "package staged")
	assert.Contains(t, sent(args{"commit": "HEAD"}), "package committed")
	assert.Contains(t, sent(args{"base": "HEAD~1", "paths": []string{"a.go"}}), "package committed")
	assert.Contains(t, sent(args{"paths": []string{"."}}), "Keep sessions")
	assert.NotContains(t, sent(args{"text": w.outside()}), "scripted failure", "a text is never a path")
	sent(args{"text": "-"})
}

func TestBadArgumentsSendNothing(t *testing.T) {
	w := newWorld(t)
	c := w.connect(app.Caller{})
	for want, arguments := range map[string]args{
		`did you mean "review"`: review(args{"recipe": "reviews"}),
		"from 1 to 4":           review(args{"inputs": args{"rounds": 9}}),
		"not a list":            review(args{"inputs": args{"rounds": []int{1, 2}}}),
		"must be a string":      review(args{"inputs": args{"rounds": args{}}}),
		`did you mean "judge"`:  review(args{"roles": args{"jugde": "alpha"}, "wait_seconds": 0}),
		"give only one":         review(args{"staged": true, "commit": "HEAD"}),
		"no such file":          review(args{"paths": []string{"missing"}}),
		"no such commit":        review(args{"base": "--output=x"}),
		"subject is empty":      {"recipe": "review", "text": " "},
		"wait_seconds":          review(args{"wait_seconds": -1}),
		"additional properties": review(args{"trust": true}),
	} {
		assert.Contains(t, c.refusal("run_review", arguments), want)
	}
	assert.Contains(t, c.refusal("get_run", args{"run": "../x"}), "run")
	assert.Empty(t, w.calls())
}

func TestWhatDidNotHappenNeverReadsAsClean(t *testing.T) {
	w := newWorld(t)
	c := w.connect(app.Caller{})
	empty := c.call("run_review", args{"recipe": "review", "staged": true})
	assert.False(t, empty.Whole)
	assert.Nil(t, empty.Findings)
	assert.Contains(t, empty.Report, "Nothing was reviewed")

	w.control.Write("broken-beta", "")
	degraded := c.call("run_review", review(args{"roles": args{"judge": "alpha"}}))
	assert.True(t, degraded.Degraded)
	assert.False(t, degraded.Whole)
	assert.Contains(t, degraded.Next, "NOT a whole review")

	unanswered := c.call("refine_run", args{"run": "last", "question": "Why?", "providers": []string{"beta"}})
	assert.True(t, unanswered.failure)
	assert.Contains(t, unanswered.Next, "NOT answered")

	incomplete := c.call("run_review", review(args{"providers": []string{"beta"}}))
	assert.Equal(t, schema.Incomplete, incomplete.Outcome)
	assert.True(t, incomplete.failure)
	assert.Nil(t, incomplete.Findings)
	require.NoError(t, os.Remove(w.control.Path("broken-beta")))
	assert.True(t, c.call("resume_run", args{"run": incomplete.Run}).Whole)
}

func TestALongReviewIsCollectedLater(t *testing.T) {
	w := newWorld(t)
	c, other := w.connect(app.Caller{}), w.connect(app.Caller{})
	w.hold("ruling")
	started := c.call("run_review", review(args{"wait_seconds": 0}))
	assert.Equal(t, outcomeRunning, started.Outcome)
	assert.False(t, started.Whole)
	gone, run := w.held(), args{"run": started.Run}

	impatient, cancel := context.WithTimeout(t.Context(), 2*pollInterval)
	defer cancel()
	_, err := c.try(impatient, "get_run", run)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	assert.Contains(t, c.refusal("resume_run", run), "still running")
	assert.Contains(t, other.refusal("stop_run", run), "another prr process")
	assert.Equal(t, outcomeRunning, other.call("get_run", args{"run": started.Run, "wait_seconds": 0.2}).Outcome)
	assert.Contains(t, c.call("get_run", args{"run": "last", "wait_seconds": 0}).Progress, "ruling: started")
	assert.False(t, gone(), "giving up on get_run leaves the run going")

	w.release("ruling")
	assert.True(t, other.call("get_run", run).Whole)
	assert.True(t, c.call("get_run", run).Whole)

	w.hold("follow_up")
	assert.Equal(t, outcomeRunning, c.call("refine_run", args{"run": started.Run, "question": "Why?", "wait_seconds": 0}).Outcome)
	w.release("follow_up")
	assert.Contains(t, c.call("get_run", run).Next, "has the answers")
}

func TestAStoppedRunLeavesNoProcessAndLosesNoCall(t *testing.T) {
	for name, stop := range map[string]func(c *client, cancelCall func()){
		"the call is cancelled": func(_ *client, cancelCall func()) { cancelCall() },
		"stop_run":              func(c *client, _ func()) { assert.False(c.t, c.call("stop_run", args{"run": "last"}).failure) },
		"the server is signalled": func(c *client, _ func()) {
			c.signal()
			assert.NoError(c.t, c.served())
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			c := w.connect(app.Caller{})
			w.hold("ruling")
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			go func() { _, _ = c.try(ctx, "run_review", review(nil)) }()
			gone := w.held()
			stop(c, cancel)
			requireResumable(w, gone)
		})
	}
	t.Run("the client leaves", func(t *testing.T) {
		w := newWorld(t)
		c := w.connect(app.Caller{})
		w.hold("ruling")
		c.call("run_review", review(args{"wait_seconds": 0}))
		gone := w.held()
		require.NoError(t, c.Close())
		require.NoError(t, c.served())
		assert.True(t, gone())
		requireResumable(w, gone)
	})
}

func requireResumable(w *world, gone func() bool) {
	next := w.connect(app.Caller{})
	stopped := next.call("get_run", args{"run": "last"})
	assert.Equal(w.t, schema.Interrupted, stopped.Outcome)
	assert.True(w.t, stopped.failure)
	assert.True(w.t, gone())
	w.release("ruling")
	require.NoError(w.t, os.RemoveAll(w.control.Path(".cache")))
	assert.True(w.t, next.call("resume_run", args{"run": stopped.Run}).Whole)
	assert.Equal(w.t, []string{"ruling/judge", "ruling/judge"}, w.calls()[2:], "only the call that was cut short is made again")
}

func TestRunsAtOnceAreLimited(t *testing.T) {
	w := newWorld(t)
	c := w.connect(app.Caller{})
	w.hold("opening")
	for i := range maxJobs {
		c.call("run_review", review(args{"text": fmt.Sprint(i), "wait_seconds": 0}))
	}
	assert.Contains(t, c.refusal("run_review", review(nil)), "4 runs at once")
	c.call("stop_run", args{"run": "last"})
	assert.Equal(t, outcomeRunning, c.call("run_review", review(args{"wait_seconds": 0})).Outcome)
}

func TestAnsweringAPausedRun(t *testing.T) {
	w := newWorld(t)
	w.Write("asks.yaml", `version: 1
name: asks
inputs: {tags: {type: list, default: [old]}}
steps:
  - {id: name, ask: {question: "What is it called?"}}
  - {id: approve, ask: {question: "Go on?", choices: [go, edit], default: go, edit: First draft}}
outputs: {name: steps.name.text, text: steps.approve.text, tags: inputs.tags}
`)
	c := w.connect(app.Caller{})
	paused := c.call("run_review", args{"recipe": "asks.yaml", "text": "A plan.", "inputs": args{"tags": []string{}}})
	assert.Equal(t, schema.Paused, paused.Outcome)
	assert.False(t, paused.Whole)
	paused = c.call("resume_run", args{"run": paused.Run, "edited": "Otter", "step": "name"})
	assert.Contains(t, c.refusal("resume_run", args{"run": "last", "answer": "go", "step": "name"}), "waiting at the step approve")
	assert.Equal(t, "First draft", paused.Question.Edit)
	assert.Contains(t, c.refusal("resume_run", args{"run": "last", "answer": "no"}), "choose from: go, edit")
	assert.Contains(t, c.refusal("resume_run", args{"run": "last", "answer": "edit"}), "go together")
	done := c.call("resume_run", args{"run": "last", "answer": "edit", "edited": "Second draft"})
	assert.Equal(t, args{"name": "Otter", "text": "Second draft", "tags": []any{}}, done.Outputs)
	assert.Contains(t, done.text(), "Second draft")
	assert.Contains(t, c.refusal("resume_run", args{"run": "last", "answer": "go"}), "no question")
}

func TestARepeatedCallDoesNotAnswerTheNextPass(t *testing.T) {
	w := newWorld(t)
	w.Write("loop.yaml", `version: 1
name: loop
steps:
  - id: rounds
    repeat: {max: 3, until: steps.more.choice == "stop", steps: [{id: more, ask: {question: "Again?", choices: [again, stop]}}]}
`)
	c := w.connect(app.Caller{})
	first := c.call("run_review", args{"recipe": "loop.yaml", "text": "A plan."})
	answer := args{"run": "last", "answer": "again", "question_id": first.QuestionID}
	second := c.call("resume_run", answer)
	assert.Contains(t, c.refusal("resume_run", answer), "another question")
	assert.Equal(t, schema.Passed, c.call("resume_run", args{"run": "last", "answer": "stop", "question_id": second.QuestionID}).Outcome)
}

func TestAListOfNumbersAndAnUntrustedRecipeAreListed(t *testing.T) {
	w := newWorld(t)
	w.Write(".prr/recipes/touches.yaml", touches+"inputs: {ports: {type: list, default: [80, 443]}}\n")
	list, _ := decode[recipeList](w.connect(app.Caller{Commands: true}), "list_recipes", nil)
	assert.Equal(t, []any{"80", "443"}, list.Recipes[0].Inputs[0].Default)
	assert.Contains(t, list.Recipes[0].Off, "not trusted")
}

func TestAnUnansweredQuestionIsTold(t *testing.T) {
	w := newWorld(t)
	c := w.connect(app.Caller{})
	c.call("run_review", review(nil))
	w.hold("follow_up")
	c.call("refine_run", args{"run": "last", "question": "Why?", "wait_seconds": 0})
	assert.Contains(t, c.call("stop_run", args{"run": "last"}).Next, "NOT answered")

	js := newJobs(t.Context())
	defer js.close()
	finish := func(result runResult, err error) *job {
		j, refused := js.start(task{run: "a", followUp: true, work: func(context.Context, app.UI) (runResult, error) { return result, err }})
		require.NoError(t, refused)
		<-j.done
		return j
	}
	failed := finish(runResult{failure: true}, nil)
	js.forget(finish(runResult{}, os.ErrInvalid))
	assert.Same(t, failed, js.find("a"))
	assert.Contains(t, finish(runResult{}, nil).result.Next, "earlier question")
}

func TestAFollowUpHasTheRecipesLimits(t *testing.T) {
	w := newWorld(t)
	w.Write("brief.yaml", "version: 1\nname: brief\nextends: review\nlimits: {time: 1s}\n")
	c := w.connect(app.Caller{})
	c.call("run_review", review(args{"recipe": "brief.yaml"}))
	w.hold("follow_up")
	assert.Contains(t, c.call("refine_run", args{"run": "last", "question": "Why?"}).Report, "limit of 1s")
}

func TestACollectedFollowUpHasTheReviewAsItIsNow(t *testing.T) {
	w := newWorld(t)
	c, other := w.connect(app.Caller{}), w.connect(app.Caller{})
	w.control.Write("broken-beta", "")
	require.Equal(t, schema.Incomplete, c.call("run_review", review(args{"providers": []string{"beta"}})).Outcome)
	require.NoError(t, os.Remove(w.control.Path("broken-beta")))
	w.hold("follow_up")
	c.call("refine_run", args{"run": "last", "question": "Why?", "wait_seconds": 0})
	w.release("follow_up")
	require.Eventually(t, func() bool {
		return strings.Contains(other.call("get_run", args{"run": "last"}).Report, "Why?")
	}, longEnough, pollInterval)
	other.call("resume_run", args{"run": "last"})
	assert.True(t, c.call("get_run", args{"run": "last"}).Whole)
}

func TestALintersFindingsAloneAreNoWholeReview(t *testing.T) {
	assert.False(t, standing(&schema.Result{Outcome: schema.Passed, Findings: []schema.Finding{{Title: "Unused"}}}).Whole)
}

func TestAResultThatWasNotSavedIsKept(t *testing.T) {
	js := newJobs(t.Context())
	defer js.close()
	j, err := js.start(task{run: "a", work: func(context.Context, app.UI) (runResult, error) { return runResult{unsaved: true}, nil }})
	require.NoError(t, err)
	<-j.done
	assert.Same(t, j, js.find("a"))
}
