package host

import "example.com/prr/schema"

// EventKind says what happened.
type EventKind int

// The events of a run, with the fields that each sets.
const (
	// RunStarted sets Text (the recipe and the subject), Seats and Steps.
	RunStarted EventKind = iota
	// StepStarted, StepSkipped and StepEnded set Step. StepEnded has Text if the step failed.
	StepStarted
	StepSkipped
	StepEnded
	// CallQueued is sent once for each call that a step asks for, and CallSettled when that call
	// has its answer or has failed for good (Call.Error). Both set Step and Call.Role.
	CallQueued
	CallSettled
	// CallStarted and CallEnded bracket each attempt, and set Step and Call. An attempt that is
	// answered from the journal or the cache has only CallEnded.
	CallStarted
	CallEnded
	// CallPrinted sets Step, Call and Text: whole lines that the provider printed.
	CallPrinted
	// Drafted sets Step and Draft.
	Drafted
	// Warned sets Text.
	Warned
	// Said sets Step and Text: what the recipe has to show the person.
	Said
)

// Event is one piece of progress.
type Event struct {
	Kind  EventKind
	Step  string
	Text  string
	Seats []schema.Seat
	Steps []schema.StepRun
	Call  schema.CallInfo
	Draft schema.Draft
}

// ExchangePrefix starts the journal key of every Exchange.
const ExchangePrefix = "call/"

// Exchange is one model call in full, as the journal keeps it.
type Exchange struct {
	schema.CallInfo
	Prompt string `json:"prompt"`
	Reply  string `json:"reply"`
	Log    string `json:"log,omitempty"`
	// Failure is the provider's kind of failure, if it had one.
	Failure string `json:"failure,omitempty"`
}
