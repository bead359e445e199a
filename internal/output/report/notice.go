package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

// tone says how a line should strike the reader. Its values are also classes in the page's style sheet.
type tone string

const (
	good    tone = "good"
	neutral tone = "neutral"
	caution tone = "caution"
	bad     tone = "bad"
)

// maxCauseChars keeps a provider's error from burying the report that it heads.
const maxCauseChars = 600

// maxRunCauseChars has room for all that the runner keeps of a failed command's output, whose end matters most.
const maxRunCauseChars = 2000

const scriptedLabel = "scripted replies; no model was called"

// notice is something to know before trusting the rest.
type notice struct {
	Tone tone
	// Lead and Text are its first sentences, and More is what follows them.
	Lead, Text string
	More       safe
}

// Headline is the notice's first paragraph.
func (n notice) Headline() safe { return join(" ", bold(n.Lead), inline(n.Text)) }

func notices(r *schema.Result) []notice {
	var all []notice
	if !r.Outcome.Finished() {
		all = append(all, unfinished(r))
	}
	if r.Degraded || len(r.Losses) > 0 {
		all = append(all, degraded(r))
	}
	if r.Scripted {
		all = append(all, notice{Tone: neutral, Lead: "Scripted:", Text: scriptedLabel + "."})
	}
	if NothingReviewed(r) {
		all = append(all, notice{Tone: caution, Lead: "Nothing was reviewed."})
	} else if n := count(r.Coverage.Skipped, func(s schema.Skip) bool { return s.Gap }); n > 0 {
		all = append(all, notice{Tone: caution, Lead: "Partly reviewed:", Text: plaintext.Count(n, "file") + " went unread."})
	}
	return all
}

// Whole reports whether a review of all of the subject took place, with nothing to say before its verdict.
func Whole(r *schema.Result) bool { return len(notices(r)) == 0 }

// NothingReviewed reports whether no model answered, in this run or in a review that it builds on.
func NothingReviewed(r *schema.Result) bool {
	answered := r.Usage.Calls + r.Usage.Cached
	if len(r.Calls) > 0 {
		answered = count(r.Calls, func(call schema.CallInfo) bool { return call.Error == "" })
	}
	raised := count(slices.Concat(r.Findings, r.Dropped), func(f schema.Finding) bool { return f.Tool == "" })
	earlier := r.Since != nil && (len(r.Coverage.Reviewed) > 0 || r.Subject.Kind == schema.SubjectText && r.Since.Scope == schema.ScopeNothing)
	return answered+raised+len(r.Turns) == 0 && r.Summary == "" && !earlier
}

func unfinished(r *schema.Result) notice {
	cause := message(plaintext.Line(r.Reason, maxRunCauseChars))
	switch r.Outcome {
	case schema.Paused:
		return notice{caution, "Paused:", "the run is waiting for an answer.", cmp.Or(question(r), cause)}
	case schema.Interrupted:
		return notice{bad, "Interrupted:", "the review did not finish.", wayOn(r)}
	}
	if len(r.Losses) > 0 {
		cause = paragraphs(cause, wayOn(r))
	}
	return notice{bad, "Incomplete:", "the review did not finish.", cause}
}

// wayOn says how to resume a run, if it can be.
func wayOn(r *schema.Result) safe {
	if r.Unsaved {
		return ""
	}
	way := "To go on: " + span("prr resume "+r.ID)
	if len(r.Losses) > 0 {
		way += ", with " + span("--role "+r.Losses[len(r.Losses)-1].Role+"=PROVIDER") + " to try another provider"
	}
	return way
}

func question(r *schema.Result) safe {
	q := r.Question
	if q == nil {
		return ""
	}
	answer, choices := "TEXT", safe("")
	if len(q.Choices) > 0 {
		answer, choices = "CHOICE", "Choices: "+join(", ", each(each(q.Choices, plaintext.ShellWord), span)...)
	}
	if q.Default != "" {
		choices = join(". ", choices, "Default: "+span(q.Default))
	}
	if r.Unsaved {
		return paragraphs(block(q.Text), choices, "Run it again with "+span(fmt.Sprintf("--answer %s=%s", q.Step, answer)))
	}
	return paragraphs(block(q.Text), choices, span(fmt.Sprintf("prr resume %s --answer %s=%s", r.ID, q.Step, answer)))
}

func degraded(r *schema.Result) notice {
	var roles []string
	var lines []safe
	for _, loss := range r.Losses {
		who := roleTitle(r, loss.Role)
		if !slices.Contains(roles, who) {
			roles = append(roles, who)
		}
		where := join(", ", loss.Provider, "step "+loss.Step)
		lines = append(lines, message(fmt.Sprintf("%s (%s): %s", who, where, plaintext.Line(loss.Message, maxCauseChars))))
	}
	return notice{caution, "Degraded:", "this run lost " + cmp.Or(strings.Join(roles, ", "), "a role") + ".", bullets(lines...)}
}

// verdict is how the run ended, and why.
type verdict struct {
	Tone       tone
	Word, Text string
	// Rules lists the gate rules that were triggered.
	Rules safe
}

func verdictOf(r *schema.Result) verdict {
	v := verdict{Tone: neutral, Word: "Finished.", Text: tally(r)}
	gated := slices.ContainsFunc(r.Gate, func(g schema.Verdict) bool { return g.Level == "fail" })
	switch {
	case !r.Outcome.Finished():
		v.Tone, v.Word = caution, "No verdict."
	case r.Outcome == schema.Failed:
		v.Tone, v.Word = bad, "Failed."
	case gated && (r.Degraded || NothingReviewed(r)):
		v.Word = "Passed."
	case gated:
		v.Tone, v.Word = good, "Passed."
	}
	var rules []safe
	for _, g := range r.Gate {
		if g.Triggered {
			label := map[string]string{"fail": "Gate failed:", "warn": "Gate warning:"}[g.Level]
			rules = append(rules, join(" ", bold(label), inline(g.Message), span(g.Condition)))
		}
	}
	v.Rules = bullets(rules...)
	if r.Outcome.Finished() {
		v.Rules = paragraphs(block(r.Reason), v.Rules)
	}
	return v
}

// tally counts the findings. It says that there are none only where a whole review looked for some.
func tally(r *schema.Result) string {
	if n := len(r.Findings); n > 0 {
		total := plaintext.Count(n, "finding")
		if !r.Outcome.Finished() {
			total += " so far"
		}
		return total + ": " + severityCounts(r.Findings) + "."
	}
	// The first release stored no memory. There, a dispatch that left no prose asked for findings.
	sought := r.Memory != nil || len(r.Turns) == 0 && slices.ContainsFunc(r.Steps, func(s schema.StepRun) bool { return s.Kind == "dispatch" && s.Runs > 0 })
	conversation := (!sought || r.Summary == "" && len(r.Turns) > 0) && len(r.Gate)+len(r.Dropped) == 0
	switch {
	case !r.Outcome.Finished() || NothingReviewed(r) || conversation:
		return ""
	case r.Degraded:
		return "The roles that answered left no finding standing."
	case len(r.Dropped) > 0:
		return fmt.Sprintf("No findings stand; %d dropped.", len(r.Dropped))
	case slices.ContainsFunc(r.Coverage.Skipped, func(s schema.Skip) bool { return s.Gap }):
		return "No findings in what was read."
	}
	return "No findings."
}

func count[T any](all []T, matches func(T) bool) int {
	n := 0
	for _, one := range all {
		if matches(one) {
			n++
		}
	}
	return n
}

func each[T, U any](all []T, convert func(T) U) []U {
	converted := make([]U, len(all))
	for i, one := range all {
		converted[i] = convert(one)
	}
	return converted
}
