package schema

import (
	"fmt"
	"slices"
	"strings"
)

// StepRun says how often a step ran; zero means that it was skipped or never reached.
type StepRun struct {
	ID    string `json:"id"`
	Kind  string `json:"kind"`
	Title string `json:"title"`
	Runs  int    `json:"runs"`
	// HasFindings is set for a step that dealt in findings, not in prose alone.
	HasFindings bool `json:"has_findings,omitempty"`
}

// Turn is what one role said in prose: a reply, or the summary beside its findings.
type Turn struct {
	Step string `json:"step"`
	// Round counts a step's rounds of discussion from 1. It is 0 for a first, unprompted reply.
	Round  int          `json:"round"`
	Role   string       `json:"role"`
	Text   string       `json:"text"`
	Fields []FieldValue `json:"fields"`
}

// FollowUp is a question that was put to a run's roles after it had ended.
type FollowUp struct {
	Question string `json:"question"`
	Answers  []Turn `json:"answers"`
	// Seats says who answered, which need not be who played the role in the run.
	Seats []Seat `json:"seats,omitempty"`
}

// Draft is a document after one pass. Pass 0 is the document as it was given, and has no role.
type Draft struct {
	Step    string `json:"step"`
	Pass    int    `json:"pass"`
	Role    string `json:"role"`
	Text    string `json:"text"`
	Markers int    `json:"markers"`
	Words   int    `json:"words"`
}

// CallInfo describes one model call, without its prompt and reply.
type CallInfo struct {
	// Address names the call within its run, by step, pass, round, role, part and attempt.
	Address  string `json:"address"`
	Step     string `json:"step"`
	Role     string `json:"role"`
	Provider string `json:"provider"`
	Model    string `json:"model"`
	// StandsInFor is as in Seat.
	StandsInFor string `json:"stands_in_for,omitempty"`
	// Started is in RFC 3339 form, with fractions of a second.
	Started string  `json:"started"`
	Seconds float64 `json:"seconds"`
	Usage   Usage   `json:"usage"`
	// Error is why the call failed or its reply was rejected.
	Error string `json:"error"`
	// Reads says what a model did with prr's tools, one line for each use, such as "read main.go:1-40".
	// It is a pointer so that a CallInfo stays comparable, and is nil if there was no use.
	Reads *[]string `json:"reads,omitempty"`
}

// Question is something that a step asks the person.
type Question struct {
	Step string `json:"step"`
	Text string `json:"text"`
	// Choices is empty where any text is an answer.
	Choices []string `json:"choices"`
	Default string   `json:"default"`
	// Edit is the text that the choice "edit" opens.
	Edit string `json:"edit"`
}

// Check returns an error if answer is not one of the question's choices.
func (q Question) Check(answer string) error {
	if len(q.Choices) == 0 || slices.Contains(q.Choices, answer) {
		return nil
	}
	return fmt.Errorf("%q is no answer to %s (choose from: %s)", answer, q.Step, strings.Join(q.Choices, ", "))
}

// Workspace is where a model was allowed to write. Outside git it has only Dir and Scratch.
type Workspace struct {
	Dir    string `json:"dir"`
	Branch string `json:"branch"`
	// Base is the commit that the branch started from, and From the branch that was checked out.
	Base     string `json:"base"`
	From     string `json:"from"`
	Worktree bool   `json:"worktree"`
	// Scratch is a folder of prr's own records about work done in place. It is empty for a worktree.
	Scratch string `json:"scratch,omitempty"`
}
