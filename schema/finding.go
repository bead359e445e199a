package schema

// Severity is how much harm a finding describes.
type Severity string

// The severities, worst first.
const (
	Critical Severity = "critical"
	High     Severity = "high"
	Medium   Severity = "medium"
	Low      Severity = "low"
)

// Rank orders severities, from 1 for Low to 4 for Critical. Any other word has rank 0.
func (s Severity) Rank() int {
	switch s {
	case Critical:
		return 4
	case High:
		return 3
	case Medium:
		return 2
	case Low:
		return 1
	}
	return 0
}

// Status is what became of a finding. Code works it out; no model sets it.
type Status string

// The statuses. The first five are those of dropped findings.
const (
	Ungrounded Status = "ungrounded"
	Ignored    Status = "ignored"
	Dismissed  Status = "dismissed"
	Withdrawn  Status = "withdrawn"
	Fixed      Status = "fixed"
	Contested  Status = "contested"
	Survived   Status = "survived"
	Consensus  Status = "consensus"
	Single     Status = "single"
)

// Dropped reports whether a finding with this status counts for nothing.
func (s Status) Dropped() bool {
	return s == Ungrounded || s == Ignored || s == Dismissed || s == Withdrawn || s == Fixed
}

// Ignorer is what made a finding Ignored.
type Ignorer string

// The parts of a policy that can ignore a finding.
const (
	ByIgnoreFile Ignorer = "ignore-file"
	ByDropIf     Ignorer = "drop-if"
)

// Stance is a role's position on a finding.
type Stance string

// The stances of peers, authors, challengers and judges.
const (
	Accept    Stance = "accept"
	Challenge Stance = "challenge"
	Duplicate Stance = "duplicate"
	Concede   Stance = "concede"
	Defend    Stance = "defend"
	Yield     Stance = "yield"
	Maintain  Stance = "maintain"
	Uphold    Stance = "uphold"
	Dismiss   Stance = "dismiss"
	Undecided Stance = "undecided"
)

// Grounding is what checking a finding's location against the subject showed.
type Grounding string

// The results of grounding.
const (
	// Unlocated is a finding that names no place.
	Unlocated Grounding = "none"
	// Located is a finding whose place exists.
	Located Grounding = "found"
	// QuoteMissing is a finding that quotes or points at a line that is not there.
	QuoteMissing Grounding = "quote_missing"
	// FileMissing is a finding whose file is not there, but may be yet to be written or out of sight.
	FileMissing Grounding = "file_missing"
	// FileInvented is a finding about a diff that cites a file that does not exist.
	FileInvented Grounding = "file_invented"
)

// Finding is one point raised in a review. The tag doc of each field describes it.
type Finding struct {
	ID          string     `json:"id" doc:"F1, F2 and so on, in the order raised."`
	Number      int        `json:"number" doc:"Its place in the report."`
	Title       string     `json:"title" doc:"The point in one line."`
	Detail      string     `json:"detail" doc:"The failure that it causes."`
	Fix         string     `json:"fix" doc:"What to do about it."`
	Severity    Severity   `json:"severity" enum:"critical,high,medium,low" doc:"How much harm it describes."`
	Rank        int        `json:"rank" doc:"The severity as a number, to compare with critical, high, medium and low."`
	Certainty   string     `json:"certainty" enum:"certain,likely,unsure," doc:"How sure its first author was; empty if not said."`
	Category    string     `json:"category" doc:"Its subject area, such as security or testing."`
	Effort      string     `json:"effort" enum:"low,medium,high," doc:"How much work the fix is; empty if not said."`
	File        string     `json:"file" doc:"The file that it is about, if any."`
	Line        int        `json:"line" doc:"The first line, or 0."`
	EndLine     int        `json:"end_line" doc:"The last line, or 0."`
	Side        string     `json:"side" enum:"new,old" doc:"The side of a diff that the lines count."`
	Quote       string     `json:"quote" doc:"The text that it is about."`
	InDiff      bool       `json:"in_diff" doc:"Whether its lines are in the change."`
	Grounding   Grounding  `json:"grounding" enum:"none,found,quote_missing,file_missing,file_invented" doc:"What checking its location showed."`
	Code        []CodeLine `json:"code" doc:"The lines at and around its location."`
	RaisedBy    []string   `json:"raised_by" doc:"The roles that raised it unprompted."`
	Tool        string     `json:"tool" doc:"The id of the command step that reported it, or empty."`
	Upheld      bool       `json:"upheld" doc:"Whether a judge upheld it."`
	Status      Status     `json:"status" enum:"ungrounded,ignored,dismissed,withdrawn,fixed,contested,survived,consensus,single" doc:"What became of it."`
	Confidence  string     `json:"confidence" enum:"high,medium,low,dropped" doc:"What its status is worth."`
	Reason      string     `json:"reason" doc:"Why it was dropped."`
	Fingerprint string     `json:"fingerprint" doc:"An identity that outlives rewording and moved lines."`
	Thread      []Remark   `json:"thread" doc:"What each role said of it, in order."`
	Duplicates  []Wording  `json:"duplicates" doc:"The findings that were merged into it."`
	Replacement string     `json:"replacement" doc:"The text to put in place of exactly its lines, or empty."`
	History     History    `json:"history" enum:"new,carried,fixed,waived,withdrawn," doc:"What became of it since the previous review; empty if there was none."`
	Why         string     `json:"why" doc:"The reason for its history."`

	IgnoredBy Ignorer `json:"ignored_by" enum:"ignore-file,drop-if," doc:"What ignores it; empty if nothing does, or if a judge dismissed it too."`

	Proof        ProofState   `json:"proof" enum:"reproduced,unreproduced,none" doc:"Whether a test that prr ran has shown it; none if that was not tried."`
	Reproduction Reproduction `json:"reproduction" doc:"The test, its failing output and the tested fix, or else the reason that there are none."`
}

// Remark is one entry in a finding's thread.
type Remark struct {
	Role   string `json:"role"`
	Stance Stance `json:"stance" enum:"accept,challenge,duplicate,concede,defend,yield,maintain,uphold,dismiss,undecided"`
	Reason string `json:"reason"`
	// Severity is the one that the role gave the finding, if that differed from the one it had.
	Severity Severity `json:"severity" enum:"critical,high,medium,low,"`
}

// Wording is how a finding was put before it was merged into another.
type Wording struct {
	ID          string   `json:"id"`
	RaisedBy    []string `json:"raised_by"`
	Title       string   `json:"title"`
	Detail      string   `json:"detail"`
	Fix         string   `json:"fix"`
	File        string   `json:"file"`
	Line        int      `json:"line"`
	Fingerprint string   `json:"fingerprint"`
	Tool        string   `json:"tool,omitempty"`
	// Side is as in Finding.
	Side string `json:"side,omitempty"`
	// EndLine and Code are too, but last only for the run, to show later steps its place.
	EndLine int        `json:"-"`
	Code    []CodeLine `json:"-"`
}

// RaisedFinding is a finding as it was raised, before any merge.
type RaisedFinding struct {
	ID          string     `json:"id"`
	Title       string     `json:"title"`
	Detail      string     `json:"detail"`
	Fingerprint string     `json:"fingerprint"`
	File        string     `json:"file"`
	Line        int        `json:"line"`
	Side        string     `json:"side"`
	Code        []CodeLine `json:"code,omitempty"`
	// Entries holds the keys of the ignore file's entries that are about it.
	Entries []string `json:"entries,omitempty"`
}

// CodeLine is one line of the text that a finding is about.
type CodeLine struct {
	Number int    `json:"number"`
	Text   string `json:"text"`
	// Cited is false for the lines around those that the finding names.
	Cited bool `json:"cited"`
}
