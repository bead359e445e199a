package mcp

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"example.com/prr/internal/app"
	"example.com/prr/internal/base/prompt"
	"example.com/prr/internal/output/report"
	"example.com/prr/schema"
)

const (
	// maxReportChars keeps a report within what clients take from one call.
	maxReportChars = 40_000
	// shownLines is how many lines of progress come with a run that is still going.
	shownLines = 5

	outcomeRunning schema.Outcome = "running"
)

// runResult is where a run stands.
type runResult struct {
	Run        string           `json:"run" jsonschema:"The run's id."`
	Outcome    schema.Outcome   `json:"outcome" jsonschema:"running, paused, interrupted, incomplete, failed (a gate rule failed) or passed (none did; there may still be findings)."`
	Whole      bool             `json:"whole" jsonschema:"True only if the review finished, lost no role and read its subject."`
	Degraded   bool             `json:"degraded" jsonschema:"Whether a role was lost on the way."`
	Next       string           `json:"next" jsonschema:"What this result means, and what to do now."`
	Question   *schema.Question `json:"question,omitempty" jsonschema:"What a paused run is waiting for."`
	QuestionID string           `json:"question_id,omitempty" jsonschema:"Identifies that question, for resume_run."`
	Findings   []finding        `json:"findings,omitzero" jsonschema:"The findings that stand, worst first. The report has each in full."`
	Outputs    map[string]any   `json:"outputs,omitempty" jsonschema:"The recipe's outputs."`
	Progress   []string         `json:"progress,omitempty" jsonschema:"The latest of a run that is still going."`
	Report     string           `json:"report,omitempty" jsonschema:"The report, or the answers to a follow-up question, in Markdown."`

	// failure marks what was asked for and did not happen.
	failure bool
	// unsaved marks a result that could not be stored, and missed one that tells of an earlier, unanswered question.
	unsaved, missed bool
	// answer is the result of a follow-up question.
	answer *schema.Result
}

type finding struct {
	Number   int             `json:"number"`
	Severity schema.Severity `json:"severity"`
	Status   schema.Status   `json:"status" jsonschema:"consensus, survived (a challenge), single or contested."`
	Title    string          `json:"title"`
	File     string          `json:"file,omitempty"`
	Line     int             `json:"line,omitempty"`
}

func (r runResult) isError() bool { return r.failure }

// heldOnlyHere reports whether a result tells what the store cannot.
func (r runResult) heldOnlyHere() bool { return r.unsaved || r.missed }

func (r *runResult) noteMissed(missed bool) {
	if r.missed = missed; missed {
		r.Next += " An earlier question to refine_run was NOT answered."
	}
}

func (r runResult) text() string {
	parts := []string{fmt.Sprintf("Run %s. %s", r.Run, r.Next), strings.Join(r.Progress, "\n"), r.Report}
	if len(r.Outputs) > 0 {
		encoded, _ := json.Marshal(r.Outputs) // they are JSON values
		parts = append(parts, "The recipe's outputs:", string(encoded))
	}
	if r.Question != nil {
		parts = append(parts, "The question's step: "+r.Question.Step, "Its question_id: "+r.QuestionID)
	}
	if r.Question != nil && r.answer != nil { // a follow-up's report does not have it
		parts = append(parts, r.Question.Text, strings.Join(r.Question.Choices, " | "))
	}
	if r.Question != nil && r.Question.Edit != "" {
		parts = append(parts, "The text to edit:", r.Question.Edit)
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}

func running(run string, progress []string) runResult {
	return runResult{Run: run, Outcome: outcomeRunning, Progress: progress, Next: "Still running, so there is no result yet. Call get_run to wait for it."}
}

func killed(run string) runResult {
	return runResult{Run: run, Outcome: schema.Interrupted, Next: advice(&schema.Result{Outcome: schema.Interrupted}), failure: true}
}

// describe takes the results of starting, resuming or finding a run.
func describe(review *app.Review, err error) (runResult, error) {
	if err != nil {
		return runResult{}, err
	}
	described := standing(review.Result)
	described.Report, err = markdown(review.Result)
	return described, err
}

// describeEnded is describe for a run that this server has just worked on.
func describeEnded(review *app.Review, err error) (runResult, error) {
	described, err := describe(review, err)
	if err == nil {
		_, unread := review.Stored.Result()
		described.unsaved = unread != nil
	}
	return described, err
}

// describeFollowUp keeps the review's own outcome, so that a question answered never reads as a review passed.
func describeFollowUp(review runResult, answer *schema.Result) (described runResult, err error) {
	described = review
	described.answer = answer
	lead := "The report has the answers."
	described.failure = !answer.Outcome.Finished()
	switch {
	case described.failure:
		lead = "The question was NOT answered. To try again, call refine_run."
	case answer.Degraded:
		lead = "Only some of the roles answered; the report says which did not."
	}
	described.Next = lead + " The question did not change the review: " + described.Next + " get_run has the review's own report."
	described.Report, err = markdown(answer)
	return described, err
}

func standing(r *schema.Result) runResult {
	described := runResult{
		Run: r.ID, Outcome: r.Outcome, Whole: report.Whole(r) && askedModels(r), Degraded: r.Degraded, Next: advice(r), Outputs: r.Outputs,
		failure: !r.Outcome.Finished() && r.Outcome != schema.Paused,
	}
	if r.Question != nil {
		described.Question = new(*r.Question)
		described.Question.Choices = append([]string{}, r.Question.Choices...)
	}
	if described.Whole {
		described.Findings = []finding{} // only a whole review can say that there are none
	}
	for _, f := range r.Findings {
		described.Findings = append(described.Findings, finding{f.Number, f.Severity, f.Status, f.Title, f.File, f.Line})
	}
	return described
}

func askedModels(r *schema.Result) bool { return r.Usage.Calls+r.Usage.Cached+len(r.Calls) > 0 }

func advice(r *schema.Result) string {
	switch {
	case r.Outcome == schema.Paused:
		return "Paused, with no verdict. The question is meant for the user: ask them, and pass their answer to resume_run."
	case r.Outcome == schema.Interrupted:
		return "Interrupted: the review did NOT finish. resume_run goes on with it."
	case !r.Outcome.Finished():
		return "Incomplete: the review did NOT finish. The report says why; once that is mended, call resume_run."
	case r.Degraded:
		return "Degraded: a role was lost, so this is NOT a whole review. Tell the user, or call resume_run with another provider for that role, in roles."
	case !report.Whole(r):
		return "This is NOT a whole review; the top of the report says why."
	case !askedModels(r):
		return "No model was asked, so this is NOT a whole review."
	case r.Outcome == schema.Failed:
		return "Finished, and failed; the report says on what."
	}
	return "Finished. Weigh what the report says; refine_run puts a question to the reviewers."
}

func markdown(r *schema.Result) (string, error) {
	var whole strings.Builder
	if err := report.Markdown(&whole, r, report.Options{}); err != nil {
		return "", err
	}
	text, cut := prompt.Cut(whole.String(), maxReportChars, prompt.Head)
	if cut {
		text = prompt.Join(text, report.Unread(r), "For all of it, run: prr show "+r.ID)
	}
	return text, nil
}
