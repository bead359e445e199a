package schema

// EventKind says what happened in a run. More kinds may be added.
type EventKind int

// The events of a run, with the fields that each sets.
const (
	// RunStarted sets Text (the recipe and the subject), Seats and Steps.
	RunStarted EventKind = iota
	// StepStarted, StepSkipped and StepEnded set Step. StepEnded has Text if the step failed.
	// They are sent only for steps that call models, run a command or loop, but any step that fails sends StepEnded.
	StepStarted
	StepSkipped
	StepEnded
	// CallQueued is sent once for each call that a step asks for, and CallDone when that call
	// has its answer or has failed for good (Call.Error). Both set Step and Call.Role.
	CallQueued
	CallDone
	// CallStarted and CallEnded surround each attempt, and set Step and Call. CallEnded also sets
	// Exchange. An attempt that is answered from the journal or the cache has only CallEnded.
	CallStarted
	CallEnded
	// CallPrinted sets Step, Call and Text: whole lines that the provider printed.
	CallPrinted
	// Drafted sets Step and Draft.
	Drafted
	// Warned sets Text.
	Warned
	// Said sets Step and Text: what the recipe has to show the user.
	Said
	// ToolUsed sets Step, Call and Text: one entry of the call's Reads.
	ToolUsed
	// CallWaiting sets Step, Call and Text: what the call is waiting for. Text is empty when the wait ends.
	CallWaiting
)

// Event is one piece of a run's progress.
type Event struct {
	Kind     EventKind
	Step     string
	Text     string
	Seats    []Seat
	Steps    []StepRun
	Call     CallInfo
	Exchange *Exchange
	Draft    Draft
}

// Exchange is one model call in full.
type Exchange struct {
	CallInfo
	Prompt string `json:"prompt"`
	Reply  string `json:"reply"`
	Log    string `json:"log,omitempty"`
	// Failure is the provider's kind of failure, if it had one.
	Failure string `json:"failure,omitempty"`
	// Outage says why the provider in StandsInFor was passed over, if that happened during the run.
	Outage string `json:"outage,omitempty"`
	// StandInModel is the model that a stand-in was asked for. Model is the service's name for the one that answered.
	StandInModel string `json:"stand_in_model,omitempty"`
	// Warning says how the call fell short of what its seat promised.
	Warning string `json:"warning,omitempty"`
}
