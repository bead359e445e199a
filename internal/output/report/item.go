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

var statusWords = map[schema.Status]string{schema.Survived: "survived challenge", schema.Single: "single source"}

var certaintyWords = map[string]string{"certain": "its author is certain", "likely": "its author thinks it likely", "unsure": "its author is unsure"}

var groundingDoubts = map[schema.Grounding]string{
	schema.QuoteMissing: "Unverified: the text that it cites was not found there.",
	schema.FileMissing:  "Unverified: the file that it cites was not found.",
	schema.FileInvented: "Unverified: the file that it cites does not exist.",
}

// item is a finding as a reader sees it.
type item struct {
	Number                              int
	Severity                            schema.Severity
	Status                              schema.Status
	Title, Place, Source, Doubt, Effort string
	Confidence, Category, Certainty     string
	Code                                []schema.CodeLine
	Detail, Fix                         safe
	// Proof says in a word or two whether it was reproduced, ProofNote in a sentence, and Evidence shows how.
	Proof               string
	ProofNote, Evidence safe
	// AlsoAt names the other places that may need the fix.
	AlsoAt safe
	// Remarks is what was said of it, and Agreement sums up in a line what they leave out.
	Remarks   []remark
	Agreement string
}

// outline is what a list says of a finding. It renders none of its long texts.
func outline(r *schema.Result, f schema.Finding) item {
	return item{
		Number: f.Number, Severity: f.Severity, Status: f.Status, Confidence: f.Confidence, Effort: f.Effort, Category: categoryOf(f),
		Title: cmp.Or(f.Title, "Untitled finding"), Place: place(f), Source: sourceOf(r, f), Doubt: groundingDoubts[f.Grounding], Proof: proofWords[f.Proof],
	}
}

func newItem(r *schema.Result, f schema.Finding, verbose bool) item {
	it := outline(r, f)
	it.Code, it.Detail, it.Fix = excerpt(f), block(f.Detail), labelled("Fix", f.Fix)
	it.ProofNote, it.Evidence = proofNote(f, verbose), paragraphs(evidence(f, verbose)...)
	if places := OtherPlaces(r, f); len(places) > 0 {
		it.AlsoAt = "Also reported at " + join(", ", each(places, span)...) + "."
	}
	if verbose || f.Certainty != "certain" && !f.Upheld {
		it.Certainty = certaintyWords[f.Certainty]
	}
	it.Remarks, it.Agreement = remarksOn(r, f, verbose)
	return it
}

// Standing says what kind of item it is, what became of it and what that is worth.
func (it item) Standing() string {
	return join(" · ", it.Category, statusWord(it.Status), it.Proof, suffixed(it.Confidence, " confidence"), it.Certainty, suffixed(it.Effort, " effort"))
}

func (it item) withoutRemarks() item {
	it.Remarks, it.Agreement = nil, ""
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

// OtherPlaces returns where else a finding was reported, since each place may need the fix too.
// Of an earlier review's places it names only the files, whose lines may have moved.
func OtherPlaces(r *schema.Result, f schema.Finding) (places []string) {
	files := []string{"", f.File}
	for _, w := range f.Duplicates {
		apart := w.Line < f.Line || w.Line > max(f.Line, f.EndLine) || w.Side != "" && (w.Side == "old") != (f.Side == "old")
		at := place(schema.Finding{File: w.File, Line: w.Line, Side: w.Side})
		if at != "" && (w.File != f.File || w.Line > 0 && apart) && !slices.Contains(places, at) {
			places, files = append(places, at), append(files, w.File)
		}
	}
	if r.Memory == nil {
		return places
	}
	if i := slices.IndexFunc(r.Memory.Findings, func(kept schema.Remembered) bool { return kept.ID == f.ID }); i >= 0 {
		for _, w := range r.Memory.Findings[i].Duplicates {
			if !slices.Contains(files, w.File) {
				places, files = append(places, w.File), append(files, w.File)
			}
		}
	}
	return places
}

// labelled puts a label on the same line as a short text, and above a longer one.
func labelled(label, text string) safe {
	text = strings.TrimSpace(text)
	switch {
	case text == "":
		return ""
	case !isPhrase(text):
		return paragraphs(bold(label+":"), block(text))
	}
	return join(" ", bold(label+":"), inline(text))
}

// worstFirst returns the findings that stand.
func worstFirst(r *schema.Result, verbose bool) []item {
	return each(byNumber(r.Findings), func(f schema.Finding) item { return newItem(r, f, verbose) })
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

// sourceOf names the step whose tool reported a finding, and the roles that raised it.
func sourceOf(r *schema.Result, f schema.Finding) string {
	tool := f.Tool
	for _, step := range r.Steps {
		if step.ID == f.Tool {
			tool = cmp.Or(step.Title, tool)
		}
	}
	return join(", ", tool, roleTitles(r, f.RaisedBy))
}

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

// categoryOf puts a model's category in plain words. A linter's rule keeps its spelling, since people search for it and switch it off by name.
func categoryOf(f schema.Finding) string {
	if f.Tool != "" {
		return f.Category
	}
	return strings.NewReplacer("_", " ", "-", " ").Replace(strings.ToLower(f.Category))
}
