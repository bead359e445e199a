package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/prr/internal/app"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/internal/store"
	"example.com/prr/schema"
)

func (s *server) addTools(protocol *sdk.Server) error {
	reads := &sdk.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: new(false)}
	runs := &sdk.ToolAnnotations{DestructiveHint: new(s.allow != app.Caller{})}
	return errors.Join(
		addTool(s, protocol, &sdk.Tool{
			Name: "list_recipes", Title: "List the review recipes", Annotations: reads,
			Description: "List the recipes that run_review takes, each with when to use it, its inputs and its roles, and the providers that are available.",
		}, s.listRecipes),
		addTool(s, protocol, &sdk.Tool{
			Name: "run_review", Title: "Run a review", Annotations: runs,
			Description: "Have other models review a text, files or a git diff. It sends the subject to their providers, and may cost money. " +
				"Give text, paths, or one of staged, base and commit; with none, the recipe takes the current changes. " +
				`If the review outlasts the wait, the outcome is "running" and it goes on: collect it with get_run. Cancelling this call stops it.`,
		}, withQuestion(s, s.runReview)),
		addTool(s, protocol, &sdk.Tool{
			Name: "get_run", Title: "Fetch a review", Annotations: reads,
			Description: "Fetch a run's result and report, waiting a while if it is still going. Cancelling this call leaves the run going.",
		}, withQuestion(s, s.getRun)),
		addTool(s, protocol, &sdk.Tool{
			Name: "resume_run", Title: "Answer or resume a review", Annotations: runs,
			Description: "Answer the question of a paused run, or go on with one that is interrupted or incomplete. No finished model call is repeated. " +
				"For a degraded run, give the lost role another provider. It waits as run_review does.",
		}, withQuestion(s, s.resumeRun)),
		addTool(s, protocol, &sdk.Tool{
			Name: "refine_run", Title: "Ask a follow-up question", Annotations: &sdk.ToolAnnotations{DestructiveHint: new(false)},
			Description: "Put a question to a run's roles without running the review again. The findings do not change. It waits as run_review does.",
		}, withQuestion(s, s.refineRun)),
		addTool(s, protocol, &sdk.Tool{
			Name: "stop_run", Title: "Stop a review",
			Annotations: &sdk.ToolAnnotations{DestructiveHint: new(false), IdempotentHint: true, OpenWorldHint: new(false)},
			Description: "Stop a run that this server is working on. resume_run can go on with it later; a follow-up question has to be asked again.",
		}, withQuestion(s, s.stopRun)),
	)
}

// withQuestion identifies the question in a tool's result, and takes out a text to edit that is private.
func withQuestion[In any](s *server, handle handler[In, runResult]) handler[In, runResult] {
	return func(ctx context.Context, call *sdk.CallToolRequest, in In) (runResult, error) {
		result, err := handle(ctx, call, in)
		if err != nil || result.Question == nil {
			return result, err
		}
		run, lost := s.find(ctx, runRef{result.Run})
		if lost == nil {
			result.QuestionID, lost = app.QuestionID(run, result.Question)
		}
		if lost != nil || !s.project.MayQuote(ctx, run) {
			result.Question.Edit = ""
		}
		return result, nil
	}
}

type runRef struct {
	Run string `json:"run" jsonschema:"The run's id, or last for the latest."`
}

type casting struct {
	Roles     map[string]string `json:"roles,omitempty" jsonschema:"Gives a role its provider, as PROVIDER or PROVIDER:MODEL. Others are seated by the recipe."`
	Providers []string          `json:"providers,omitempty" jsonschema:"Use only these providers."`
}

func (c casting) choices() app.Choices { return app.Choices{Roles: c.Roles, Only: c.Providers} }

type runInput struct {
	Recipe string          `json:"recipe" jsonschema:"A name from list_recipes, or the path of a recipe in the repository."`
	Text   string          `json:"text,omitempty" jsonschema:"The plan, question or diff to review. Reviewers see nothing of your conversation. Beside paths or a git option, what to focus on."`
	Paths  []string        `json:"paths,omitempty" jsonschema:"Files or folders in the repository. Beside a git option, they narrow the diff."`
	Staged bool            `json:"staged,omitempty" jsonschema:"Review the staged changes."`
	Base   string          `json:"base,omitempty" jsonschema:"Review the commits since the merge base with this ref, such as main."`
	Commit string          `json:"commit,omitempty" jsonschema:"Review this one commit."`
	Inputs map[string]any  `json:"inputs,omitempty" jsonschema:"The recipe's inputs, by name."`
	FailOn schema.Severity `json:"fail_on,omitempty" jsonschema:"Make the outcome failed if a finding is this bad or worse."`
	casting
	waitOption
}

func (s *server) runReview(ctx context.Context, call *sdk.CallToolRequest, in runInput) (runResult, error) {
	config, err := s.project.CurrentConfig(ctx)
	if err != nil {
		return runResult{}, err
	}
	recipe, err := s.project.LoadForCaller(ctx, in.Recipe)
	if err != nil {
		return runResult{}, err
	}
	inputs, err := typedInputs(recipe.Inputs, in.Inputs)
	if err != nil {
		return runResult{}, err
	}
	request := app.Request{
		Recipe: recipe, Config: config, Target: app.Target{Staged: in.Staged, Base: in.Base, Commit: in.Commit},
		Settings: app.Settings{Choices: in.choices(), Inputs: inputs, FailOn: in.FailOn},
	}
	if in.Text != "" || len(in.Paths) > 0 {
		request.Target.Given = &subject.Given{Text: in.Text, Paths: in.Paths}
	}
	return s.launch(ctx, call, in.waitOption, task{work: func(ctx context.Context, ui app.UI) (runResult, error) {
		return describeEnded(s.project.Start(ctx, request, ui))
	}})
}

type getInput struct {
	runRef
	waitOption
}

func (s *server) getRun(ctx context.Context, call *sdk.CallToolRequest, in getInput) (runResult, error) {
	run, j, err := s.findWithJob(ctx, in.runRef)
	if err != nil {
		return runResult{}, err
	}
	if j == nil || j.ended() && run != nil && run.Live() {
		return s.awaitStored(ctx, in.waitOption, run)
	}
	return s.refreshed(s.await(ctx, call, in.waitOption, j))
}

// refreshed brings a job's result up to date, since another process may have resumed the run after it ended.
func (s *server) refreshed(result runResult, err error) (runResult, error) {
	if err != nil || result.answer == nil && !result.heldOnlyHere() {
		return result, err
	}
	var current runResult
	switch review, unread := s.project.Find(result.Run); {
	case unread == nil:
		current, err = describe(review, nil)
	case !errors.Is(unread, store.ErrNoResult), result.unsaved && result.answer == nil:
		return result, nil // the job holds the only result
	case review.Stored.Live():
		current = running(result.Run, nil)
	default:
		current = killed(result.Run)
	}
	if err == nil && result.answer != nil {
		current, err = describeFollowUp(current, result.answer)
	}
	current.noteMissed(result.missed)
	return current, err
}

type resumeInput struct {
	runRef
	Answer     string `json:"answer,omitempty" jsonschema:"The answer to a paused run's question: one of its choices, if it has any."`
	Step       string `json:"step,omitempty" jsonschema:"The step of the question that is answered."`
	QuestionID string `json:"question_id,omitempty" jsonschema:"The question_id of the question that is answered. Give it, so that a repeated call cannot answer the next question."`
	Edited     string `json:"edited,omitempty" jsonschema:"With the answer edit, the whole new version of the question's edit text."`
	casting
	waitOption
}

func (s *server) resumeRun(ctx context.Context, call *sdk.CallToolRequest, in resumeInput) (runResult, error) {
	run, err := s.find(ctx, in.runRef)
	if err != nil {
		return runResult{}, err
	}
	settings := app.Settings{Choices: in.choices()}
	if settings.Answers, err = in.answers(run); err != nil {
		return runResult{}, err
	}
	return s.launch(ctx, call, in.waitOption, task{run: run.ID, work: func(ctx context.Context, ui app.UI) (runResult, error) {
		if in.Edited != "" {
			ui.Edit = func(context.Context, string) (string, error) { return in.Edited, nil }
		}
		result, err := describeEnded(s.project.Resume(ctx, run.ID, settings, ui))
		if result.Degraded && result.Outcome.Finished() && len(in.Providers) > 0 && len(in.Roles) == 0 {
			result.Next = "The argument providers does not retry a lost role. " + result.Next
		}
		return result, err
	}})
}

// answers addresses the answer to the step that is waiting for it.
func (in resumeInput) answers(run *store.Run) (map[string][]string, error) {
	if in.Answer == "" && in.Edited == "" {
		return nil, nil
	}
	last, err := run.Result()
	switch {
	case err != nil:
		return nil, err
	case last.Question == nil:
		return nil, fmt.Errorf("run %s is %s, and has no question to answer", run.ID, last.Outcome)
	case in.Step != "" && in.Step != last.Question.Step:
		return nil, fmt.Errorf("run %s is waiting at the step %s, not %s; get_run has its question", run.ID, last.Question.Step, in.Step)
	case len(last.Question.Choices) == 0 && in.Edited != "" && (in.Answer == "" || in.Answer == "edit"):
		in.Answer = in.Edited // any text answers such a question
	case in.Edited != "" && in.Answer != "edit", len(last.Question.Choices) > 0 && in.Answer == "edit" && in.Edited == "":
		return nil, errors.New(`the answer "edit" and the argument edited go together`)
	}
	waiting, err := app.QuestionID(run, last.Question)
	if err == nil && in.QuestionID != "" && in.QuestionID != waiting {
		err = fmt.Errorf("run %s is waiting at another question than %s; get_run has it", run.ID, in.QuestionID)
	}
	return map[string][]string{last.Question.Step: {in.Answer}}, err
}

type refineInput struct {
	runRef
	Question string   `json:"question" jsonschema:"What to ask. It may refer to findings by number."`
	Ask      []string `json:"ask,omitempty" jsonschema:"The roles to ask. By default, all that took part."`
	casting
	waitOption
}

func (s *server) refineRun(ctx context.Context, call *sdk.CallToolRequest, in refineInput) (runResult, error) {
	run, err := s.find(ctx, in.runRef)
	if err != nil {
		return runResult{}, err
	}
	review, err := s.project.Find(run.ID)
	if err != nil {
		return runResult{}, err
	}
	return s.launch(ctx, call, in.waitOption, task{run: review.Stored.ID, followUp: true, work: func(ctx context.Context, ui app.UI) (runResult, error) {
		answer, err := s.project.Refine(ctx, review, in.Question, in.Ask, app.Settings{Choices: in.choices()}, ui)
		if err != nil {
			return runResult{}, err
		}
		result, err := describeFollowUp(standing(review.Result), answer.Result)
		result.unsaved = answer.NotAdded
		return result, err
	}})
}

func (s *server) stopRun(ctx context.Context, _ *sdk.CallToolRequest, in runRef) (runResult, error) {
	run, j, err := s.findWithJob(ctx, in)
	if err != nil {
		return runResult{}, err
	}
	if j != nil {
		j.stop()
		s.jobs.forget(j)
		if j.followUp || j.result.heldOnlyHere() || run == nil {
			stopped, err := s.refreshed(j.result, j.err)
			if stopped.failure = false; run != nil && run.Live() {
				stopped.Next += " Another prr process is working on the review, and this server cannot stop that."
			}
			return stopped, err
		}
	}
	if run.Live() {
		return runResult{}, fmt.Errorf("run %s belongs to another prr process, so this server cannot stop it", run.ID)
	}
	stopped, err := s.awaitStored(ctx, waitOption{}, run)
	stopped.failure = false
	return stopped, err
}

// findWithJob also returns the run's job, if it has one. The run is nil if its job has outlasted it.
func (s *server) findWithJob(ctx context.Context, ref runRef) (*store.Run, *job, error) {
	run, err := s.find(ctx, ref)
	if err == nil {
		return run, s.jobs.find(run.ID), nil
	}
	if j := s.jobs.find(ref.Run); j != nil && ref.Run != "" && errors.Is(err, store.ErrNotFound) {
		return nil, j, nil
	}
	return nil, nil, err
}

func (s *server) find(ctx context.Context, ref runRef) (*store.Run, error) {
	runs, err := s.project.CurrentStore(ctx)
	if err != nil {
		return nil, err
	}
	return runs.Find(cmp.Or(ref.Run, "last"))
}
