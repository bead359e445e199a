package schema

// MemoryVersion is the version of the JSON form of Memory.
const MemoryVersion = 1

// History is what became of a finding since the previous review.
type History string

// The histories. The last three are those of closed findings.
const (
	HistoryNew       History = "new"
	HistoryCarried   History = "carried"
	HistoryFixed     History = "fixed"
	HistoryWaived    History = "waived"
	HistoryWithdrawn History = "withdrawn"
)

// Closed reports whether a finding with this history no longer counts.
func (h History) Closed() bool {
	return h == HistoryFixed || h == HistoryWaived || h == HistoryWithdrawn
}

// Memory is what a later review needs to know of this one and of those before it.
type Memory struct {
	Version int `json:"version"`
	// Head is the version of the code in which the findings have their places, as in Subject.
	Head string `json:"head" screen:"alone"`
	// Raised counts the ids that have been used.
	Raised   int          `json:"raised"`
	Findings []Remembered `json:"findings"`
	// Reviewed is nil until a review has been complete.
	Reviewed *Reviewed `json:"reviewed"`
	// Answered holds a digest of each reply that has had its answer, and of each waiver that has been used.
	Answered []string `json:"answered"`
}

// Remembered is a finding, open or closed, as Memory keeps it. Its fields are those of Finding.
type Remembered struct {
	ID          string     `json:"id"`
	History     History    `json:"history" enum:"new,carried,fixed,waived,withdrawn"`
	Why         string     `json:"why"`
	Title       string     `json:"title"`
	Detail      string     `json:"detail"`
	Fix         string     `json:"fix"`
	Severity    Severity   `json:"severity" enum:"critical,high,medium,low"`
	Certainty   string     `json:"certainty"`
	Category    string     `json:"category"`
	Effort      string     `json:"effort"`
	Status      Status     `json:"status"`
	Upheld      bool       `json:"upheld"`
	RaisedBy    []string   `json:"raised_by"`
	Tool        string     `json:"tool,omitempty"`
	Fingerprint string     `json:"fingerprint"`
	File        string     `json:"file"`
	Line        int        `json:"line"`
	EndLine     int        `json:"end_line"`
	Side        string     `json:"side"`
	Quote       string     `json:"quote"`
	InDiff      bool       `json:"in_diff"`
	Grounding   Grounding  `json:"grounding"`
	Code        []CodeLine `json:"code"`
	// Replacement is kept until the cited lines are edited.
	Replacement string `json:"replacement,omitempty"`
	// Thread and Duplicates are kept for rules to read, without their reasons and wordings.
	Thread     []Remark  `json:"thread,omitempty"`
	Duplicates []Wording `json:"duplicates,omitempty"`
	// SparedBy is the member of its group, or the group itself, that drop-if did not match. To drop the finding, drop-if must match this too.
	SparedBy *Finding `json:"spared_by,omitempty"`
	// Steps names the steps that raised it or a duplicate, if the recipe uses others.
	Steps []string `json:"steps,omitempty"`
	// Head is set if its place is in a version other than the memory's. Only changes since then can fix it.
	Head string `json:"head,omitempty" screen:"alone"`
	// Linted is zero unless a linter raised it.
	Linted Linted `json:"linted,omitzero"`
	// Edited says that the cited lines of Code are no longer in the file.
	Edited bool `json:"edited"`
	// Ignore names the entry of the ignore file that covered it, if any.
	Ignore string `json:"ignore"`
	// Edits holds the lines near it that were added (+) or removed (-) since it was raised.
	Edits []string `json:"edits,omitempty"`
	// Late says that it was raised again after the last complete review.
	Late bool `json:"late,omitempty"`
	// Left says that its file has left the subject with no sign that its change was undone, as when the base takes it.
	Left bool `json:"left,omitempty"`
	// Proof is set if the recheck found it fixed.
	Proof *Proof `json:"proof,omitempty"`
	// ProofState is Finding.Proof, and empty for none. Reproduction is nil unless it says something.
	ProofState   ProofState    `json:"proof_state,omitempty" enum:"reproduced,unreproduced"`
	Reproduction *Reproduction `json:"reproduction,omitempty"`
	// OtherTests holds the tests of findings that were merged into it. They must pass too.
	OtherTests []Reproduction `json:"other_tests,omitempty"`
}

// Linted is what a linter itself last said of a finding.
type Linted struct {
	// Severity is the linter's own, whatever a judge made of it.
	Severity Severity `json:"severity" enum:"critical,high,medium,low"`
	// Base is that of the change that was reviewed, if that touched the finding's file or those in Given.
	Base string `json:"base,omitempty" screen:"alone"`
	// LeftOut counts the linter's other findings in that file that were not of the change.
	LeftOut int `json:"left_out,omitempty"`
	// Line is the one that the linter named, if prr could not read it.
	Line int `json:"line,omitempty"`
	// Given lists the files that the linter was given, if the finding is about their folder or about no file.
	Given []string `json:"given,omitempty"`
}

// Proof is the changed line that fixed a finding. The finding opens again if that change is undone.
type Proof struct {
	File    string `json:"file"`
	Text    string `json:"text"`
	Removed bool   `json:"removed"`
	// Copies is how many such lines the file had at the last review.
	Copies int `json:"copies"`
	// Line and Code give the place of an added line, and of those added with it, if that is known. Order is -1 if it is above the finding, and 1 if below.
	Line  int        `json:"line,omitempty"`
	Code  []CodeLine `json:"code,omitempty"`
	Order int        `json:"order,omitempty"`
	// Guessed says that any of the copies may be the fix, so none of them may go.
	Guessed bool `json:"guessed,omitempty"`
}

// Reviewed describes what the last complete review covered, without its content.
type Reviewed struct {
	// Policy is a digest of the recipe, its inputs, the context and the ignores. It is empty
	// if the review failed for a reason that Memory does not hold, and so has to be made again.
	Policy string         `json:"policy"`
	Kind   SubjectKind    `json:"kind,omitempty"`
	Base   string         `json:"base" screen:"alone"`
	Head   string         `json:"head" screen:"alone"`
	Files  []ReviewedFile `json:"files"`
	// Raised counts the ids that had been used by then. Later holds digests of the lines that had changed
	// when an incomplete review last raised more. Being older than those findings, they fix none of them.
	Raised int    `json:"raised,omitempty"`
	Later  string `json:"later,omitempty"`
	// Settings is a digest of who took part, and of what the recipe's conditions made of the subject.
	Settings string `json:"settings,omitempty"`
}

// ReviewedFile holds digests of what was reviewed in one file. The words of a text have no path.
type ReviewedFile struct {
	Path    string `json:"path"`
	OldPath string `json:"old_path,omitempty"`
	// Digest covers the lines, and Places where in the file they were.
	Digest string `json:"digest"`
	Places string `json:"places"`
	// Blocks and Lines tell which lines have changed since. Without them the file is reviewed whole, and only git can show a fix in it.
	Blocks string `json:"blocks"`
	Lines  string `json:"lines"`
}

// Waiver closes a finding of the previous review on someone's word. Whoever passes it on has checked their right to.
type Waiver struct {
	Finding string `json:"finding"`
	Who     string `json:"who"`
	Reason  string `json:"reason"`
	// Comment is the id of the comment that holds it, if there is one. Each comment counts once, whatever its words.
	Comment int64 `json:"comment,omitempty"`
}

// Reply is what someone wrote in answer to a finding of the previous review.
type Reply struct {
	Finding string `json:"finding"`
	Who     string `json:"who"`
	Text    string `json:"text"`
	// Comment is as in Waiver.
	Comment int64 `json:"comment,omitempty"`
}

// Answer is the recheck's answer to the new replies to one finding.
type Answer struct {
	Finding string `json:"finding"`
	// To lists those who wrote the replies.
	To []string `json:"to"`
	// History is carried if the finding stands, and otherwise says how it was closed.
	History History `json:"history" enum:"carried,fixed,withdrawn"`
	Text    string  `json:"text"`
}

// Scope is how much of the subject a review with a previous one gave its reviewers.
type Scope string

// The scopes.
const (
	ScopeAll     Scope = "all"
	ScopeChanges Scope = "changes"
	ScopeNothing Scope = "nothing"
)

// Since says how a review built on the previous one.
type Since struct {
	Scope Scope `json:"scope" enum:"all,changes,nothing"`
	// Note says so in a sentence, with the reason.
	Note    string   `json:"note"`
	Answers []Answer `json:"answers"`
	// ClosedEarlier has the ids of the findings that the previous review already held as closed.
	ClosedEarlier []string `json:"closed_earlier,omitempty"`
}

// MemoryRules says how a recipe treats the findings of a previous review, and ignored ones.
type MemoryRules struct {
	By        Names `yaml:"by" doc:"The role that answers both questions; of several, the first that is seated. By default, the recipe's last seated role."`
	Recheck   Text  `yaml:"recheck" doc:"What to ask about open findings, after the changes, the findings and people's replies. It replaces the built-in wording."`
	SameFault Text  `yaml:"same-fault" doc:"What to ask about a new finding at the place of a known one. It replaces the built-in wording."`
}
