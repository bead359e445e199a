package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/prr/schema"
)

var categoryOrder = []string{"security", "architecture", "performance", "testing", "operations", "developer experience", "data"}

var statusWords = map[schema.Status]string{schema.Survived: "survived challenge", schema.Single: "single source"}

var stanceWords = map[schema.Stance]string{
	schema.Accept: "accepted", schema.Challenge: "challenged", schema.Duplicate: "marked a duplicate",
	schema.Concede: "conceded", schema.Defend: "defended", schema.Yield: "yielded", schema.Maintain: "maintained the challenge",
	schema.Uphold: "upheld", schema.Dismiss: "dismissed", schema.Undecided: "left it undecided",
}

var groundingDoubts = map[schema.Grounding]string{
	schema.QuoteMissing: "Unverified: the text that it cites was not found there.",
	schema.FileMissing:  "Unverified: the file that it cites was not found.",
	schema.FileInvented: "Unverified: the file that it cites does not exist.",
}

// group is the items of one category.
type group struct {
	Title string
	Items []item
}

// item is a finding as a reader sees it.
type item struct {
	Number                              int
	Severity                            schema.Severity
	Status                              schema.Status
	Title, Place, Source, Doubt, Effort string
	Confidence                          string
	Code                                []schema.CodeLine
	Detail, Fix                         safe
	// Wordings has how the others who raised it put it.
	Wordings, Thread []remark
}

// remark is something that a role did or said about an item.
type remark struct {
	Who, Did string
	Stance   schema.Stance
	Text     safe
}

func newItem(r *schema.Result, f schema.Finding) item {
	it := item{
		Number: f.Number, Severity: f.Severity, Status: f.Status, Confidence: f.Confidence, Effort: f.Effort,
		Title: cmp.Or(f.Title, "Untitled finding"), Place: place(f), Source: roleTitles(r, f.RaisedBy),
		Doubt: groundingDoubts[f.Grounding], Code: excerpt(f), Detail: block(f.Detail), Fix: labelled("Fix", f.Fix),
	}
	for _, w := range f.Duplicates {
		text := join(" ", sentence(w.Title), w.Detail)
		if w.Fix != "" {
			text += " Fix: " + w.Fix
		}
		it.Wordings = append(it.Wordings, remark{Who: roleTitles(r, w.RaisedBy), Did: "also raised it", Text: inline(text)})
	}
	for _, said := range f.Thread {
		did := cmp.Or(stanceWords[said.Stance], string(said.Stance))
		it.Thread = append(it.Thread, remark{roleTitle(r, said.Role), did, said.Stance, inline(said.Reason)})
	}
	return it
}

// Standing says what became of the item and what that is worth.
func (it item) Standing() string {
	return join(" · ", statusWord(it.Status), suffixed(it.Confidence, " confidence"), suffixed(it.Effort, " effort"))
}

// Remarks is all that was said of the item.
func (it item) Remarks() []remark { return slices.Concat(it.Wordings, it.Thread) }

func (it item) withoutRemarks() item {
	it.Wordings, it.Thread = nil, nil
	return it
}

func statusWord(s schema.Status) string { return cmp.Or(statusWords[s], string(s)) }

func place(f schema.Finding) string {
	var lines string
	if f.Line > 0 {
		lines = strconv.Itoa(f.Line)
		if f.EndLine > f.Line {
			lines += "-" + strconv.Itoa(f.EndLine)
		}
		if f.Side == "old" {
			lines += " (before the change)"
		}
	}
	if f.File == "" && lines != "" {
		return "line " + lines
	}
	return join(":", f.File, lines)
}

// labelled puts a label on the same line as a short text, and above a longer one.
func labelled(label, text string) safe {
	text = strings.TrimSpace(text)
	switch {
	case text == "":
		return ""
	case strings.Contains(text, "\n"):
		return paragraphs(bold(label+":"), block(text))
	}
	return join(" ", bold(label+":"), inline(text))
}

func byCategory(r *schema.Result, present func(item) item) []group {
	items := map[string][]item{}
	var names []string
	for _, f := range byNumber(r.Findings) {
		name := cmp.Or(strings.TrimSpace(strings.NewReplacer("_", " ", "-", " ").Replace(strings.ToLower(f.Category))), "other")
		if items[name] == nil {
			names = append(names, name)
		}
		items[name] = append(items[name], present(newItem(r, f)))
	}
	slices.SortStableFunc(names, func(a, b string) int { return categoryRank(a) - categoryRank(b) })
	if slices.Equal(names, []string{"other"}) {
		return []group{{Items: items["other"]}}
	}
	return each(names, func(name string) group { return group{capital(name), items[name]} })
}

func categoryRank(name string) int {
	if i := slices.Index(categoryOrder, name); i >= 0 {
		return i
	}
	if name == "other" {
		return len(categoryOrder) + 1
	}
	return len(categoryOrder)
}

func byNumber(findings []schema.Finding) []schema.Finding {
	return slices.SortedStableFunc(slices.Values(findings), func(a, b schema.Finding) int { return a.Number - b.Number })
}

func seatOf(r *schema.Result, role string) schema.Seat {
	if i := slices.IndexFunc(r.Seats, func(s schema.Seat) bool { return s.Role == role }); i >= 0 {
		return r.Seats[i]
	}
	return schema.Seat{Role: role}
}

func roleTitle(r *schema.Result, role string) string { return cmp.Or(seatOf(r, role).Title, role) }

func roleTitles(r *schema.Result, roles []string) string {
	return strings.Join(each(roles, func(role string) string { return roleTitle(r, role) }), ", ")
}

func capital(text string) string {
	if text == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

func sentence(text string) string {
	text = strings.TrimSpace(text)
	if text == "" || strings.ContainsAny(text[len(text)-1:], ".?!:") {
		return text
	}
	return text + "."
}

func suffixed(text, suffix string) string {
	if text == "" {
		return ""
	}
	return text + suffix
}
