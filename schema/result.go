package schema

// ResultVersion is the version of the JSON form of Result.
const ResultVersion = 1

// Outcome is how a run ended.
type Outcome string

// The outcomes. Only Passed and Failed mean that the review ran to its end.
const (
	Passed      Outcome = "passed"
	Failed      Outcome = "failed"
	Incomplete  Outcome = "incomplete"
	Paused      Outcome = "paused"
	Interrupted Outcome = "interrupted"
)

// Finished reports whether the review ran to its end.
func (o Outcome) Finished() bool { return o == Passed || o == Failed }

// Result is all that a run found and did. Every report is a function of it.
type Result struct {
	Version  int     `json:"version" doc:"The version of this format."`
	ID       string  `json:"id" doc:"The run's id."`
	Recipe   string  `json:"recipe" doc:"The recipe's name."`
	Outcome  Outcome `json:"outcome" enum:"passed,failed,incomplete,paused,interrupted" doc:"How the run ended."`
	Degraded bool    `json:"degraded" doc:"Whether a role was lost on the way."`
	Reason   string  `json:"reason" doc:"Why the run ended early, or is incomplete."`
	Scripted bool    `json:"scripted" doc:"Whether replies came from a file, with no model called."`
	Unsaved  bool    `json:"unsaved" doc:"Whether prr kept no record of the run, so that it cannot be shown or resumed."`
	Losses   []Loss  `json:"losses" doc:"The roles that were lost, and why."`

	Subject  SubjectInfo     `json:"subject" doc:"What was under review."`
	Summary  string          `json:"summary" doc:"The judge's summary."`
	Fields   []FieldValue    `json:"fields" doc:"The typed fields that came with the summary."`
	Findings []Finding       `json:"findings" doc:"The findings that stand, worst first."`
	Dropped  []Finding       `json:"dropped" doc:"The findings that do not count, each with its reason."`
	Outputs  map[string]any  `json:"outputs" doc:"The recipe's outputs; empty unless the run finished."`
	Gate     []Verdict       `json:"gate" doc:"Each gate rule, and whether it held; empty unless the steps finished."`
	Report   []Passage       `json:"report" doc:"The recipe's own report, if it has one and the run finished."`
	Coverage Coverage        `json:"coverage" doc:"Which files were reviewed, and which were not."`
	Seats    []Seat          `json:"seats" doc:"Who played each role."`
	Usage    Usage           `json:"usage" doc:"What the run used."`
	Warnings []string        `json:"warnings" doc:"What else the reader should know."`
	Since    *Since          `json:"since" doc:"How the run built on a previous review; null if there was none."`
	Memory   *Memory         `json:"memory" doc:"What a later review needs to know of this one; null if the recipe raises no findings."`
	Members  []RaisedFinding `json:"members,omitempty" doc:"What prr ignore needs to know of merged and ignored findings; absent if there are none."`

	Steps     []StepRun  `json:"steps" doc:"Each step, and how often it ran."`
	Turns     []Turn     `json:"turns" doc:"What each role said in prose, in order."`
	FollowUps []FollowUp `json:"follow_ups" doc:"Questions asked after the run, with their answers."`
	Drafts    []Draft    `json:"drafts" doc:"Each version of a document that was passed between roles."`
	Calls     []CallInfo `json:"calls" doc:"Each model call."`
	Question  *Question  `json:"question" doc:"What a paused run is waiting for; otherwise null."`
	Workspace *Workspace `json:"workspace" doc:"Where a model was allowed to write; otherwise null."`
	Started   string     `json:"started" doc:"When the run began, in RFC 3339 form."`
	Seconds   float64    `json:"seconds" doc:"How long it took."`
}

// SubjectInfo describes a subject without its content.
type SubjectInfo struct {
	Kind    SubjectKind `json:"kind" enum:"text,files,diff"`
	Title   string      `json:"title"`
	Added   int         `json:"added"`
	Removed int         `json:"removed"`
	Base    string      `json:"base"`
	Head    string      `json:"head"`
}

// Loss is a role that failed in a step.
type Loss struct {
	Step     string `json:"step"`
	Role     string `json:"role"`
	Provider string `json:"provider"`
	Message  string `json:"message"`
}

// FieldValue is a typed field as a model filled it in.
type FieldValue struct {
	Name  string `json:"name"`
	Title string `json:"title"`
	// Value is a string, a number, a bool or a list of strings.
	Value any `json:"value"`
}

// Verdict is the result of one gate rule.
type Verdict struct {
	Level     string `json:"level" enum:"fail,warn"`
	Condition string `json:"condition"`
	Triggered bool   `json:"triggered"`
	// Message is empty unless the rule was triggered.
	Message string `json:"message"`
}

// Passage is one section of a recipe's own report: Markdown, or findings by id.
type Passage struct {
	Title    string   `json:"title"`
	Text     string   `json:"text"`
	Findings []string `json:"findings"`
}

// Seat is a role and the provider that plays it.
type Seat struct {
	Role     string `json:"role"`
	Title    string `json:"title"`
	Group    string `json:"group"`
	Provider string `json:"provider"`
	// Model is empty where the provider chooses.
	Model  string `json:"model"`
	Family string `json:"family"`
	// Access is what the provider gives, which may be less than the role asked for.
	Access Access `json:"access" enum:"none,read,web"`
	// StandsInFor is set if Provider is a fallback, and names the provider that could not play the role.
	StandsInFor string `json:"stands_in_for,omitempty"`
}

// Usage is what a run or a call used.
type Usage struct {
	// Calls counts those that were sent, and Cached those answered from the cache.
	Calls        int `json:"calls"`
	Cached       int `json:"cached"`
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
	// CacheReadTokens and CacheWriteTokens are the parts of InputTokens that came from, and went to, a service's cache.
	CacheReadTokens  int `json:"cache_read_tokens,omitempty"`
	CacheWriteTokens int `json:"cache_write_tokens,omitempty"`
	// Cost is in dollars, and nil if any part of it is unknown.
	Cost *float64 `json:"cost"`
	// Estimated says that some of the tokens, or of the cost, were guessed from bytes.
	Estimated bool `json:"estimated,omitempty"`
}
