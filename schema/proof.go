package schema

// ProofState says whether prr has seen a finding's fault happen. Code works it out; no model sets it.
type ProofState string

// The states of proof.
const (
	// Reproduced is a finding with a test that failed, and then passed with a fix.
	Reproduced ProofState = "reproduced"
	// Unreproduced is a finding for which a model was asked, and gave no such test. It may still be true.
	Unreproduced ProofState = "unreproduced"
	// NoProof is a finding that was not tried.
	NoProof ProofState = "none"
)

// Reproduction is what came of trying to show a finding's fault. Unless that succeeded, it has only Reason.
type Reproduction struct {
	Tests   []TestFile `json:"tests" screen:"alone" doc:"The files of the test that fails."`
	Fix     []FixEdit  `json:"fix" doc:"The edits with which it passes."`
	Command []string   `json:"command" doc:"The command that ran it."`
	Output  string     `json:"output" doc:"What the command printed when the test failed."`
	Failing []string   `json:"failing" screen:"alone" doc:"The names of the tests that failed, and of the new ones that this kept from running."`
	Missing []string   `json:"missing,omitempty" screen:"alone" doc:"The names that the failure said do not exist, if that is the bug."`
	Reason  string     `json:"reason" doc:"Why the finding was not reproduced, or not tried."`
}

// TestFile is a whole file of a test.
type TestFile struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

// FixEdit puts New in place of Old, which its file holds exactly once.
type FixEdit struct {
	Path string `json:"path"`
	Old  string `json:"old"`
	New  string `json:"new"`
}
