package report

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

// maxCommentTitleChars keeps one long title from crowding other findings out of a comment.
const maxCommentTitleChars = 200

// Comment returns a summary in Markdown of at most maxBytes, for a pull request or a job's page.
// It gives up detail before findings and findings before notices, and says what it left out.
func Comment(r *schema.Result, maxBytes int) string { return comment(r, commentAside(r), maxBytes) }

func comment(r *schema.Result, aside safe, maxBytes int) string {
	p := packet{Notices: notices(r), Title: title(r), Verdict: verdictOf(r)}
	head := paragraphs(append(each(p.Notices, notice.markdown), heading("##", p.Title), p.Verdict.markdown())...)
	findings := worstFirst(r, false)
	brief, entries := each(findings, commentLine), each(findings, commentEntry)
	var proved []safe
	for i, it := range findings {
		proved = append(proved, entries[i], it.Evidence)
	}
	prose := commentProse(r)
	compose := func(prose, list, aside safe, missing ...string) string {
		return string(paragraphs(hideLabels(head), prose, hideLabels(paragraphs(commentFindings(list), aside)), commentFoot(r, missing)))
	}
	lost := func(part safe, name string) string {
		if part == "" {
			return ""
		}
		return name
	}
	details := lost(join("", brief...), "the findings' details")
	summary, notes := lost(prose, "the summary"), lost(aside, "coverage, warnings and dropped findings")
	for _, text := range []string{
		compose(prose, paragraphs(proved...), aside),
		compose(prose, paragraphs(entries...), aside, "the tests and the tested fixes"),
		compose(prose, bullets(brief...), aside, details),
		compose("", paragraphs(proved...), aside, summary),
		compose("", paragraphs(entries...), aside, summary, "the tests and the tested fixes"),
		compose("", bullets(brief...), aside, summary, details),
		compose("", bullets(brief...), safe(Unread(r)), summary, details, lost(aside, "warnings and dropped findings")),
		compose("", bullets(brief...), "", summary, details, notes),
	} {
		if len(text) <= maxBytes {
			return text
		}
	}
	firstFew := func(n int) string {
		rest := fmt.Sprintf("%d of %s", len(brief)-n, plaintext.Count(len(brief), "finding"))
		return compose("", bullets(brief[:n]...), "", rest, summary, details, notes)
	}
	if n := sort.Search(len(brief), func(n int) bool { return len(firstFew(n)) > maxBytes }); n > 0 {
		return firstFew(n - 1)
	}
	return lastResort(p, maxBytes)
}

// PullComment is Comment without what only whoever runs prr can act on: the warnings, and the run's id.
// It counts the findings that were closed on the pull request, and leaves listing them to its caller.
func PullComment(r *schema.Result, maxBytes int) string {
	public := *r
	public.ID, public.Unsaved, public.Warnings = "", true, nil
	listed := public
	listed.Dropped = slices.DeleteFunc(slices.Clone(r.Dropped), func(f schema.Finding) bool { return f.History.Closed() })
	return comment(&public, commentAside(&listed), maxBytes)
}

// lastResort is prr's own words only, so that it can be cut anywhere.
func lastResort(p packet, maxBytes int) string {
	leads := each(p.Notices, func(n notice) string { return strings.TrimRight(n.Lead, ":.") + "." })
	text := join(" ", append(leads, p.Verdict.Word, p.Verdict.Text, "The rest was left out for size.")...)
	return strings.ToValidUTF8(text[:max(0, min(len(text), maxBytes))], "")
}

func commentFindings(list safe) safe {
	if list == "" {
		return ""
	}
	return paragraphs("### Findings", list)
}

func commentLine(it item) safe {
	it.Title = plaintext.Line(it.Title, maxCommentTitleChars)
	unverified, _, _ := strings.Cut(it.Doubt, ":")
	about := join(", ", string(it.Severity), statusWord(it.Status), it.Proof, strings.ToLower(unverified))
	return join(" · ", bold(numbered(it)), inline(about), span(it.Place))
}

func commentEntry(it item) safe {
	return paragraphs(commentLine(it), it.Detail, it.Fix, it.ProofNote, it.AlsoAt)
}

// commentProse hides every label but the one that ends a recipe's own report.
func commentProse(r *schema.Result) safe {
	var parts []safe
	sections := filled(passages(r, false))
	label := takeLabel(sections)
	if len(r.Report) == 0 {
		parts = append(parts, block(r.Summary))
		for _, field := range r.Fields {
			parts = append(parts, labelled(fieldTitle(field), fieldText(field.Value)))
		}
		if r.Summary == "" {
			sections = append(turnSections(r, false), lastDrafts(r)...)
		}
	}
	for i, s := range sections {
		if s.Text != "" || label != "" && i == len(sections)-1 {
			parts = append(parts, heading("###", s.Title), s.Text)
		}
	}
	return paragraphs(hideLabels(paragraphs(parts...)), label)
}

func commentAside(r *schema.Result) safe {
	var parts []safe
	for _, s := range filled([]section{
		{Title: "Dropped findings", Text: dropped(r, true, false)},
		{Title: "Coverage", Text: coverage(r)},
		{Title: "Warnings", Text: bullets(each(r.Warnings, message)...)},
	}) {
		parts = append(parts, heading("###", s.Title), s.Text)
	}
	return paragraphs(parts...)
}

func commentFoot(r *schema.Result, missing []string) safe {
	if list := join("; ", missing...); list != "" {
		return paragraphs(safe("*Left out for size: "+list+".*"), usage(r))
	}
	return usage(r)
}
