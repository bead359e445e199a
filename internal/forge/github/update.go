package github

import (
	"fmt"
	"slices"
	"strings"

	gh "github.com/google/go-github/v93/github"

	"example.com/prr/internal/base/markdown"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/output/report"
	"example.com/prr/schema"
)

const (
	// maxBodyBytes keeps a comment within GitHub's 65,536 characters.
	maxBodyBytes = 65_536
	// maxInlineChars bounds each long text of a finding in its inline comment.
	maxInlineChars = 3000
)

// update is what a result changes on a pull request.
type update struct {
	pull     *pull
	result   *schema.Result
	current  []entry
	comments []*gh.DraftReviewComment
	// unplaced are the findings with no inline comment.
	unplaced    []schema.Finding
	fresh, gone []entry
	// unseen are the last post's findings that this run did not raise, and cannot vouch for.
	unseen   []entry
	warnings []string
}

func plan(p *pull, r *schema.Result) *update {
	u := &update{pull: p, result: r, current: entries(r.Findings)}
	inline := 0
	for i, f := range r.Findings {
		if u.current[i].among(p.commented) {
			inline++
			continue
		}
		var comment *gh.DraftReviewComment
		if inline < maxInline {
			comment = position(f, p.files, p.relation == sameCommit)
		}
		if comment == nil {
			u.unplaced = append(u.unplaced, f)
			continue
		}
		inline++
		comment.Body = new(inlineBody(r, f, u.current[i]))
		u.comments = append(u.comments, comment)
	}
	if !p.last.Partial {
		u.fresh = without(u.current, p.last.Findings)
	}
	if missing := without(p.last.Findings, u.current); u.thorough() {
		u.gone = missing
	} else {
		u.unseen = missing
	}
	if p.relation == otherCommit {
		u.warnings = append(u.warnings, fmt.Sprintf("This review is of commit %.7s, but the pull request is at %.7s, so it adds no inline comments. Run it again.",
			r.Subject.Head, p.GetHead().GetSHA()))
	}
	return u
}

// thorough reports whether the run's silence about a finding means anything.
func (u *update) thorough() bool {
	r := u.result
	return r.Outcome.Finished() && !r.Degraded && u.pull.relation != otherCommit &&
		!slices.ContainsFunc(r.Coverage.Skipped, func(skip schema.Skip) bool { return skip.Gap })
}

// withoutComments moves to the summary the findings whose inline comments GitHub refused.
func (u *update) withoutComments(cause error) {
	u.comments, u.unplaced = nil, nil
	for i, f := range u.result.Findings {
		if !u.current[i].among(u.pull.commented) {
			u.unplaced = append(u.unplaced, f)
		}
	}
	u.warnings = append(u.warnings, fmt.Sprintf("The inline comments failed (%v). Post again to add them.", cause))
}

func (u *update) summary() Summary {
	return Summary{
		Updated:  u.pull.summaryID != 0,
		Inline:   len(u.comments),
		Existing: len(u.current) - len(u.comments) - len(u.unplaced),
		Unplaced: len(u.unplaced),
		New:      len(u.fresh),
		Gone:     len(u.gone),
		Warnings: u.warnings,
	}
}

// body is the summary comment: the report, with what is particular to the pull request around it.
func (u *update) body() string {
	m := memory{Findings: slices.Concat(u.current, u.unseen)}
	if u.pull.relation == sameCommit || u.pull.relation == mergeOfHead {
		m.Head = u.pull.GetHead().GetSHA()
	}
	top := m.marker(summaryKind, u.result.Recipe)
	for _, warning := range u.warnings {
		top += "> " + markdown.Inline(warning) + "\n\n"
	}
	bottom := titled("Not shown inline", entries(u.unplaced)) + u.changes()
	return top + strings.TrimSpace(report.Comment(u.result, maxBodyBytes-len(top)-len(bottom))) + bottom
}

func (u *update) changes() string {
	if u.pull.summaryID == 0 {
		return ""
	}
	text := fmt.Sprintf("\n\n### Since the last review\n\n%d new, %d gone.", len(u.fresh), len(u.gone))
	if u.pull.last.Partial {
		text = "\n\n### Since the last review\n\nIts list of findings was not kept whole, so there may be more changes than these."
	}
	return text + titled("New", u.fresh) + titled("Gone: no longer raised", u.gone) +
		titled("Raised earlier, and not fully checked this time", u.unseen)
}

// titled lists findings by title under a label. It is empty if there are none.
func titled(label string, list []entry) string {
	if len(list) == 0 {
		return ""
	}
	text, listed := "\n\n**"+label+"**\n", 0
	for _, e := range list {
		if e.Title != "" && listed < maxListed {
			text += "\n- " + markdown.Inline(e.Title)
			listed++
		}
	}
	if listed < len(list) {
		text += fmt.Sprintf("\n- and %d more", len(list)-listed)
	}
	return text
}

func inlineBody(r *schema.Result, f schema.Finding, e entry) string {
	marker := memory{Findings: []entry{{Keys: e.Keys}}}.marker(findingKind, r.Recipe)
	if body := marker + report.Finding(r, f); len(body) <= maxBodyBytes {
		return body
	}
	short := schema.Finding{
		Number: f.Number, Severity: f.Severity, Status: f.Status, Confidence: f.Confidence, RaisedBy: f.RaisedBy,
		Title: e.Title, Detail: plaintext.Line(f.Detail, maxInlineChars), Fix: plaintext.Line(f.Fix, maxInlineChars),
	}
	return marker + report.Finding(r, short) + "\n\nThis finding is shortened. The run's report has all of it."
}
