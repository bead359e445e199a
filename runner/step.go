// Package runner checks recipes and runs them. It knows no step kind and no mode: kinds are
// handed to Check, and providers to Run.
//
// Load a recipe with package recipes, [Check] it with the kinds of package steps and any of your
// own, then call [Plan.Run]. To follow progress or answer questions, call [Plan.Prepare] and then
// [Prepared.Run] with a [Session]. A kind of your own implements [Step]. A provider of your own
// implements the Provider interface of package providers, and goes in [Options].
package runner

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"example.com/prr/schema"
)

// Kind is a kind of step.
type Kind struct {
	// Name is the kind's key in a recipe, and Doc says what it does.
	Name, Doc string
	// New returns a pointer to an empty struct, tagged as package schema describes.
	// A step's keys are read into it.
	New func() Step
}

// Step is one step of a recipe, with its keys read. One value serves every run of its Plan, so
// Check may leave in it what Run needs, and Run must not change it.
type Step interface {
	// Result returns the type of Output.Value, from the step's own keys only; schema.TypeOf gives
	// that of a struct. The runner adds the member "ran". A kind declares that it keeps findings
	// with a member "findings" of type []schema.Finding, which the runner fills with those that stand.
	// The "role" of each of "replies" must be one of the recipe's.
	Result() schema.Type
	// Check hands every expression, text, role and child step to the Checker, and declares its effects.
	Check(*Checker)
	// Run does the work. Apart from what it does through the Frame it must be deterministic, since
	// resuming is running again. Whatever it returns with an error is still kept.
	Run(context.Context, *Frame) (Output, error)
}

// Parent is a Step that holds other steps.
type Parent interface {
	// Children returns them in order. Check hands them to Checker.Steps, and Run to Frame.Run.
	Children() []schema.Step
}

// Relay is a Step that, when it is skipped, hands on what it was given.
type Relay interface {
	// Skip is called in place of Run when the step's "if" is false, also in a preview. It must have no effect.
	Skip(*Frame) Output
}

// Estimator is a Step that can tell how many model calls it will make. Any other step counts as making none.
type Estimator interface {
	// Estimate has a Frame that does nothing. The Record is what later steps would be given.
	Estimate(*Frame) (Estimate, *Record)
}

// Estimate counts model calls, less repairs.
type Estimate struct {
	Fewest, Most int
	// Once counts those of Fewest that are certain only in the first pass of a loop.
	Once int
	// Unbounded says that only the recipe's limit on calls bounds Most.
	Unbounded bool
	// Stops says that later steps may never run.
	Stops bool
}

// Output is what a step gives.
type Output struct {
	// Value is what expressions see as steps.ID: a struct with JSON tags. The runner fills in
	// a member "findings" from Record, and zero values for members that are missing.
	Value any
	// Record, if set, is what a later step gets when it takes this one.
	Record *Record
	// Turns is what roles said in this step, for the report.
	Turns []schema.Turn
	// Summary, if set, becomes the summary of the run.
	Summary *schema.Turn
}

// Record is the state of a review, as one step hands it to another that takes it as its "of".
// A step that only raises findings sets Subject, Structured and Findings.
type Record struct {
	// Subject is what was under review, or nil if nothing was shown.
	Subject *schema.Subject
	// Roles are the reviewers that are still taking part.
	Roles []string
	// Quorum is how many of them must stay. Zero means that the recipe did not say.
	Quorum int
	// Turns is all that was said in prose, in order.
	Turns []schema.Turn
	// Structured says that the step looked for findings, not prose, even if it found none.
	Structured bool
	// Prose says that Turns holds views from which no findings have been drawn yet.
	Prose bool
	// Weighed holds the turns from which a judge has drawn findings.
	Weighed []schema.Turn
	// Judge is the role that ruled in this step, if any.
	Judge string
	// Findings includes those that are dropped. A step may append to a finding's Thread or Duplicates,
	// or change its Severity or its texts. Leaving a finding out does not remove it from the run.
	Findings []schema.Finding
	// Heard holds the ids of the findings whose authors were asked to defend them.
	Heard []string
	// Added counts, under the text of each part of the subject, the new findings of the step's last look at it.
	Added map[string]int
}

// Stop is the error with which a step skips all remaining steps. Outputs, gate and report still run.
type Stop struct {
	Message string
	// Fail makes the run fail.
	Fail bool
}

// Error says that the run was stopped, and why.
func (s *Stop) Error() string { return "stopped: " + s.Message }

// Effect is something that a step does besides asking models for their views. It has Argv or Writers.
type Effect struct {
	Step string `json:"step"`
	// Argv is a command that the step runs, as the recipe has it.
	Argv []string `json:"argv,omitempty"`
	// Dir, Env and Stdin are as in Command. Findings is the format in which the command's output is read, if it is.
	Dir      string   `json:"dir,omitempty"`
	Env      []string `json:"env,omitempty"`
	Stdin    string   `json:"stdin,omitempty"`
	Findings string   `json:"findings,omitempty"`
	// Writers are the roles that it lets change files.
	Writers []string `json:"writers,omitempty"`
	// Confined is set if Argv runs tests that a model wrote, away from the working folder.
	Confined *Confinement `json:"confined,omitempty"`
}

// String describes the effect for the user who has to trust it.
func (e Effect) String() string {
	if e.Argv == nil {
		return fmt.Sprintf("step %s lets %s change files", e.Step, list(e.Writers))
	}
	text := fmt.Sprintf("step %s runs %s", e.Step, quoteWords(e.Argv...))
	if e.Confined != nil {
		text += e.Confined.describe()
	}
	if e.Dir != "" {
		text += ", in " + quoteWords(e.Dir)
	}
	if len(e.Env) > 0 {
		text += ", with " + quoteWords(e.Env...)
	}
	if e.Stdin != "" {
		text += ", with the input " + quoteWords(e.Stdin)
	}
	if e.Findings != "" {
		text += ", and reads its findings as " + e.Findings
	}
	return text
}

func quoteWords(words ...string) string {
	words = slices.Clone(words)
	for i, word := range words {
		if word == "" || strings.ContainsFunc(word, func(r rune) bool { return r == ' ' || r == '"' || !unicode.IsPrint(r) }) {
			words[i] = strconv.Quote(word)
		}
	}
	return strings.Join(words, " ")
}
