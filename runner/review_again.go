package runner

import (
	"slices"

	"example.com/prr/schema"
)

// An earlier review stands for unchanged lines only in a plain recipe: one whose reviews are settled before
// it starts, and whose verdict follows from findings. shape.go lists what is plain. All else is reviewed in full.

// shape is what a recipe allows a later review to leave out. Each reason is empty if it does not apply.
type shape struct {
	// notPlain says why every review is of everything.
	notPlain string
	// followsFindings says why that is so while there are findings, and needsSteps why it is so if nothing has changed.
	followsFindings, needsSteps string
	// settings is a digest of all that was settled beforehand. A review stands only for one with the same.
	settings string
	// lastReview is the id of the last step that reviews, if any does.
	lastReview string
}

// reasonToReviewAll says why the last review cannot stand for lines that have not changed since, or is empty if it can.
func (s *setup) reasonToReviewAll() string {
	hasLinter := slices.ContainsFunc(s.effects, func(e Effect) bool { return e.Findings != "" })
	switch {
	case s.recalled.Scope == schema.ScopeAll:
	case s.shape.notPlain != "":
		return s.shape.notPlain
	case s.shape.settings != s.Previous.Reviewed.Settings:
		return "other roles or steps may be due than took part in the last review"
	case s.shape.followsFindings != "" && (len(s.Previous.Findings) > 0 || hasLinter):
		return s.shape.followsFindings
	case s.unchanged():
		return s.shape.needsSteps
	}
	return ""
}
