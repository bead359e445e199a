package eval

import (
	"slices"
	"time"

	"example.com/prr/internal/review/ledger"
	"example.com/prr/schema"
)

// Sample is one review of one case by one arm.
type Sample struct {
	Arm    string `json:"arm"`
	Case   string `json:"case"`
	Repeat int    `json:"repeat"`
	// Unfinished is why the sample counts in no figure, or empty.
	Unfinished string `json:"unfinished"`
	// Known counts the case's bugs, and Found numbers those that a standing finding matches, from 1.
	Known int   `json:"known"`
	Found []int `json:"found"`
	// Extra counts the standing findings that match no bug.
	Extra int `json:"extra"`
	// Blocked says that the gate failed.
	Blocked  bool      `json:"blocked"`
	Findings []Finding `json:"findings"`
	Usage

	calls, matching []call
	warnings        []string
}

// Finding is a finding of a sample, standing or dropped.
type Finding struct {
	Title    string          `json:"title"`
	Detail   string          `json:"detail"`
	Severity schema.Severity `json:"severity"`
	Status   schema.Status   `json:"status"`
	File     string          `json:"file"`
	Line     int             `json:"line"`
	EndLine  int             `json:"end_line"`
	// Bugs numbers the known bugs that it matches, from 1.
	Bugs []int `json:"bugs"`
	// Roles and Steps raised it, or a finding that was merged into it.
	Roles []string `json:"roles"`
	Steps []string `json:"steps"`
	// DroppedBy are the roles that dismissed or withdrew it, and DroppedIn the last such step.
	DroppedBy []string `json:"dropped_by"`
	DroppedIn string   `json:"dropped_in"`

	// places and linted also cover the findings that were merged into it.
	places []place
	linted bool
}

type place struct {
	file          string
	line, endLine int
	// old says that the lines are numbered as before the change.
	old bool
}

// IsExtra reports whether the finding stands, and matches no known bug.
func (f Finding) IsExtra() bool { return !f.Status.Dropped() && len(f.Bugs) == 0 }

// Usage is what some calls used. A call that failed with no reply, and used nothing, is left out.
type Usage struct {
	Calls        int `json:"calls"`
	PromptBytes  int `json:"prompt_bytes"`
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
	// Cost is in dollars, and nil if any part of it is unknown.
	Cost *float64 `json:"cost"`
	// Seconds is how long the reviews waited for at least one model.
	Seconds float64 `json:"seconds"`
	// Estimated says that some of the tokens or of the cost were guessed from bytes.
	Estimated bool `json:"estimated"`
	// uncounted says that some call reported no tokens.
	uncounted bool
}

type call struct {
	schema.CallInfo
	promptBytes int
}

func (u *Usage) add(more Usage) {
	u.Calls += more.Calls
	u.PromptBytes += more.PromptBytes
	u.InputTokens += more.InputTokens
	u.OutputTokens += more.OutputTokens
	u.Seconds += more.Seconds
	u.Estimated, u.uncounted = u.Estimated || more.Estimated, u.uncounted || more.uncounted
	u.Cost = addCost(u.Cost, more.Cost, 1)
}

// usageOf adds up the calls of one run. It takes the time from the calls, since a run that is
// answered from its journal takes none.
func usageOf(calls []call) Usage {
	began := func(c call) time.Time {
		started, _ := time.Parse(time.RFC3339Nano, c.Started) // prr wrote it
		return started
	}
	total := Usage{Cost: new(0.0)}
	var busyUntil time.Time
	for _, c := range slices.SortedFunc(slices.Values(calls), func(a, b call) int { return began(a).Compare(began(b)) }) {
		waited := 0.0
		if end := began(c).Add(time.Duration(c.Seconds * float64(time.Second))); end.After(busyUntil) {
			waited, busyUntil = min(c.Seconds, end.Sub(busyUntil).Seconds()), end
		}
		total.add(Usage{1, c.promptBytes, c.Usage.InputTokens, c.Usage.OutputTokens, c.Usage.Cost, waited, c.Usage.Estimated, c.Usage.InputTokens == 0})
	}
	return total
}

func findingsOf(result *schema.Result, acts []ledger.Act) []Finding {
	findings := []Finding{}
	for _, f := range slices.Concat(result.Findings, result.Dropped) {
		finding := Finding{
			Title: f.Title, Detail: f.Detail, Severity: f.Severity, Status: f.Status, File: f.File, Line: f.Line, EndLine: f.EndLine,
			Bugs: []int{}, Roles: append([]string{}, f.RaisedBy...), Steps: []string{}, DroppedBy: []string{},
			places: []place{{f.File, f.Line, f.EndLine, f.Side == "old"}}, linted: f.Tool != "",
		}
		for _, duplicate := range f.Duplicates {
			finding.places = append(finding.places, place{duplicate.File, duplicate.Line, duplicate.EndLine, duplicate.Side == "old"})
			finding.linted = finding.linted || duplicate.Tool != ""
			for _, role := range duplicate.RaisedBy {
				finding.Roles = appendNew(finding.Roles, role)
			}
		}
		dismissed := f.Status == schema.Dismissed || f.Status == schema.Ignored && f.IgnoredBy == "" // ignored as well
		members := ledger.Members(f)
		for _, act := range acts {
			switch {
			case !slices.ContainsFunc(act.IDs, func(id string) bool { return slices.Contains(members, id) }):
			case act.Remark == nil:
				finding.Steps = appendNew(finding.Steps, act.Step)
			case dismissed && act.Remark.Stance == schema.Dismiss, f.Status == schema.Withdrawn && act.Remark.Stance == schema.Concede:
				finding.DroppedBy, finding.DroppedIn = appendNew(finding.DroppedBy, act.Remark.Role), act.Step
			}
		}
		findings = append(findings, finding)
	}
	return findings
}

// count fills in Found and Extra, once the findings are matched.
func (s *Sample) count() {
	for _, f := range s.Findings {
		if f.IsExtra() {
			s.Extra++
		} else if !f.Status.Dropped() {
			s.Found = append(s.Found, f.Bugs...)
		}
	}
	slices.Sort(s.Found)
	s.Found = slices.Compact(s.Found)
}
