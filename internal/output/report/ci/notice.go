package ci

import (
	"cmp"
	"fmt"
	"strings"

	"example.com/prr/internal/base/plaintext"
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
	if skipped := gaps(r.Coverage); len(skipped) > 0 {
		add(levelWarning, "unreviewed", plaintext.Count(len(skipped), "file")+" went unreviewed: "+strings.Join(skipped, "; "))
	}
	if r.Outcome.Finished() && r.Subject.Kind == schema.SubjectDiff && len(r.Coverage.Reviewed)+len(r.Findings) == 0 {
		add(levelNote, "empty", "Nothing was reviewed: the diff is empty, or all of it was skipped.")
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

func gaps(coverage schema.Coverage) []string {
	var list []string
	for _, skip := range coverage.Skipped {
		if skip.Gap {
			list = append(list, fmt.Sprintf("%s (%s)", skip.Path, skip.Reason))
		}
	}
	return list
}
