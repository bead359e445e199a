package ci

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/output/report"
	"example.com/prr/schema"
)

// notice is something to say about the run as a whole.
type notice struct {
	level level
	kind  string
	text  string
}

// notices lists what a reader must know before the findings, the gravest first.
func notices(r *schema.Result) []notice {
	var list []notice
	add := func(l level, kind, text string) {
		list = append(list, notice{l, kind, plaintext.Line(text, maxDetailChars)})
	}
	if !r.Outcome.Finished() {
		add(levelError, "unfinished", fmt.Sprintf("The review did not finish (%s), so a lack of findings means nothing. %s", r.Outcome, r.Reason))
	}
	if r.Degraded {
		add(levelWarning, "degraded", "The review is degraded. "+losses(r.Losses))
	}
	if r.Scripted {
		add(levelWarning, "scripted", "The replies were scripted: no model was called.")
	}
	if skipped := unread(r.Coverage, true); len(skipped) > 0 {
		add(levelWarning, "unreviewed", plaintext.Count(len(skipped), "file")+" went unreviewed: "+strings.Join(skipped, "; "))
	}
	if skipped := unread(r.Coverage, false); len(skipped) > 0 {
		add(levelNote, "unread", "No reviewer read "+plaintext.Count(len(skipped), "file")+": "+strings.Join(skipped, "; "))
	}
	if len(r.Coverage.Masked) > 0 {
		add(levelNote, "masked", "Reviewers saw a placeholder at "+masks(r.Coverage))
	}
	if r.Outcome.Finished() && r.Subject.Kind == schema.SubjectText && report.NothingReviewed(r) {
		add(levelNote, "empty", "Nothing was reviewed: no model answered.")
	}
	if r.Outcome.Finished() && r.Subject.Kind == schema.SubjectDiff && len(r.Coverage.Reviewed)+len(r.Findings) == 0 {
		add(levelNote, "empty", "Nothing was reviewed: the diff is empty, or all of it was skipped.")
	}
	if r.Outcome == schema.Passed && r.Reason != "" {
		add(levelNote, "stopped", r.Reason)
	}
	if r.Outcome == schema.Failed && r.Reason != "" {
		add(levelError, "failed", r.Reason)
	}
	for _, rule := range r.Gate {
		switch message := cmp.Or(rule.Message, rule.Condition); {
		case rule.Triggered && rule.Level == "fail":
			add(levelError, "gate", "The gate failed: "+message)
		case rule.Triggered:
			add(levelWarning, "gate", "The gate warns: "+message)
		}
	}
	if len(r.Warnings) > 0 {
		add(levelNote, "warning", strings.Join(r.Warnings, "; "))
	}
	return list
}

func losses(list []schema.Loss) string {
	sentences := make([]string, len(list))
	for i, loss := range list {
		sentences[i] = fmt.Sprintf("The role %s (%s) was lost in step %s: %s.", loss.Role, loss.Provider, loss.Step,
			strings.TrimSuffix(plaintext.Line(loss.Message, maxTitleChars), "."))
	}
	return strings.Join(sentences, " ")
}

// unread lists the gaps, or the other skipped files. A long list is cut, so the rarest reasons come
// first: one binary must not be lost behind a thousand excluded files.
func unread(coverage schema.Coverage, gaps bool) []string {
	skipped := slices.DeleteFunc(slices.Clone(coverage.Skipped), func(skip schema.Skip) bool { return skip.Gap != gaps })
	counts := map[string]int{}
	for _, skip := range skipped {
		counts[skip.Reason]++
	}
	slices.SortStableFunc(skipped, func(a, b schema.Skip) int { return counts[a.Reason] - counts[b.Reason] })
	list := make([]string, len(skipped))
	for i, skip := range skipped {
		list[i] = fmt.Sprintf("%s (%s)", pathText(skip.Path), skip.Reason)
	}
	return list
}

func masks(coverage schema.Coverage) string {
	list := make([]string, len(coverage.Masked))
	for i, mask := range coverage.Masked {
		list[i] = fmt.Sprintf("%s (%s)", pathText(mask.Place()), mask.Kind.Reason())
	}
	return strings.Join(list, "; ")
}
