package reply

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/prr/internal/base/lazy"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/review/ledger"
	"example.com/prr/schema"
)

const (
	maxTitle    = 300
	maxCategory = 40
)

// word is text that a model may also have sent as a number, as null or as a list of lines.
type word string

func (w *word) UnmarshalJSON(data []byte) error {
	var lines words
	err := json.Unmarshal(data, &lines)
	*w = word(strings.TrimSpace(strings.Join(lines, "\n")))
	return err
}

// plain returns the word in lower case, less the emphasis that models put around it.
func (w word) plain() string { return strings.ToLower(strings.Trim(string(w), "*_`[]().: ")) }

// words is a list of texts that a model may also have sent as one.
type words []string

func (ws *words) UnmarshalJSON(data []byte) error {
	var value any
	if err := json.Unmarshal(data, &value); err != nil {
		return err
	}
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	for _, item := range items {
		switch item := item.(type) {
		case nil:
		case string:
			*ws = append(*ws, item)
		case float64:
			*ws = append(*ws, strconv.FormatFloat(item, 'f', -1, 64))
		default:
			return errors.New("not text")
		}
	}
	return nil
}

type wireFinding struct {
	Title, Severity, Certainty, Detail, Fix, Category, Effort, File, Line, Quote word
	EndLine                                                                      word `json:"end_line"`
	Sources                                                                      words
	// Replacement is not a word, since its indentation counts.
	Replacement words
}

func readFinding(w wireFinding) (schema.Finding, error) {
	f := schema.Finding{
		Title:     plaintext.Line(string(w.Title), maxTitle),
		Severity:  severity(w.Severity),
		Certainty: certainty(w.Certainty),
		Detail:    string(w.Detail),
		Fix:       string(w.Fix),
		Category:  category(w.Category),
		Effort:    effort(w.Effort),
		File:      string(w.File),
		Quote:     string(w.Quote),
		RaisedBy:  w.Sources,
	}
	if lines := strings.Join(w.Replacement, "\n"); strings.TrimSpace(lines) != "" {
		f.Replacement = strings.TrimRight(lines, "\r\n")
	}
	if whole := plaintext.Line(string(w.Title), len(w.Title)); whole != f.Title {
		f.Detail = strings.TrimSpace(whole + "\n\n" + f.Detail)
	}
	f.Line, f.EndLine = lineRange(w.Line)
	if end, _ := lineRange(w.EndLine); end >= f.Line && f.Line > 0 {
		f.EndLine = end
	}
	switch {
	case f.Title == "":
		return f, errors.New("has no title")
	case f.Severity == "":
		return f, notOneOf("severity", w.Severity, severities)
	}
	return f, nil
}

type wireResponse struct {
	ID, Stance, Severity, Reason, Quote word
	SameAs                              word `json:"same_as"`
}

func (f Form) readResponse(w wireResponse) (ledger.Response, error) {
	stance := w.Stance.plain()
	stance = cmp.Or(map[string]string{
		"accepted": "accept", "agree": "accept", "challenged": "challenge", "disagree": "challenge",
		"conceded": "concede", "defended": "defend", "yielded": "yield", "maintained": "maintain",
		"upheld": "uphold", "dismissed": "dismiss",
	}[stance], stance)
	stance = cmp.Or(map[Kind]map[string]string{
		Recheck: {"open": "stands", "stand": "stands", "unfixed": "stands", "uphold": "stands", "maintain": "stands", "withdraw": "withdrawn", "resolved": "fixed"},
		Same:    {"same": "duplicate", "different": "distinct"},
	}[f.Kind][stance], stance)
	// Not every form offers "undecided", but anyone may be so: it changes no status.
	if !slices.Contains(f.stances(), stance) && schema.Stance(stance) != schema.Undecided {
		return ledger.Response{}, notOneOf("stance", w.Stance, f.stances())
	}
	// A judge's severity that cannot be read may be a higher one.
	if f.Kind == Judge && severity(w.Severity) == "" && !slices.Contains([]string{"", "unchanged", "same", "none", "n/a"}, w.Severity.plain()) {
		return ledger.Response{}, notOneOf("severity", w.Severity, append(slices.Clone(severities), "unchanged"))
	}
	r := ledger.Response{
		Remark: schema.Remark{Stance: schema.Stance(stance), Reason: string(w.Reason)},
		ID:     findingID(w.ID), SameAs: findingID(w.SameAs), Quote: string(w.Quote), Severity: severity(w.Severity),
	}
	switch {
	case r.ID == "" && r.Severity != "":
		return r, errors.New("has a severity but no finding's id; a new problem goes in findings")
	case r.Stance == schema.Duplicate && r.SameAs == "" && w.SameAs != "":
		return r, errors.New("is a duplicate, so same_as must be the id of one finding")
	}
	return r, nil
}

func notOneOf(key string, value word, choices []string) error {
	return fmt.Errorf("has the %s %q; use one of %s", key, plaintext.Line(string(value), maxCategory), strings.Join(choices, ", "))
}

func findingID(w word) string {
	n, err := strconv.Atoi(strings.TrimLeft(w.plain(), "#f-"))
	if err != nil {
		return ""
	}
	return ledger.ID(n)
}

var severityWords = map[schema.Severity][]string{
	schema.Critical: {"critical", "blocker", "blocking", "fatal", "p0"},
	schema.High:     {"high", "major", "serious", "severe", "important", "error", "p1"},
	schema.Medium:   {"medium", "moderate", "med", "warning", "p2"},
	schema.Low:      {"low", "minor", "nit", "nitpick", "trivial", "info", "informational", "note", "suggestion", "p3", "p4"},
}

func severity(w word) schema.Severity {
	plain := w.plain()
	for level, spellings := range severityWords {
		if slices.Contains(spellings, plain) {
			return level
		}
	}
	return ""
}

func certainty(w word) string {
	switch w.plain() {
	case "certain", "sure", "confirmed", "high":
		return "certain"
	case "likely", "probable", "medium":
		return "likely"
	case "unsure", "uncertain", "possible", "low":
		return "unsure"
	}
	return ""
}

func effort(w word) string {
	switch w.plain() {
	case "low", "small", "trivial", "easy", "s", "xs":
		return "low"
	case "medium", "moderate", "m":
		return "medium"
	case "high", "large", "hard", "l", "xl":
		return "high"
	}
	return ""
}

// category folds the spellings of one category, since a fingerprint hashes it.
func category(w word) string {
	name := plaintext.Line(strings.NewReplacer("_", " ", "-", " ").Replace(w.plain()), maxCategory)
	return cmp.Or(map[string]string{
		"perf": "performance", "ops": "operations", "operational": "operations", "test": "testing", "tests": "testing",
		"dx": "developer experience", "devex": "developer experience", "data integrity": "data",
	}[name], name)
}

var lineNumbers = lazy.Regexp(`(?i)^(?:lines?\s*|l)?(\d{1,9})(?:\s*(?:-|–|\.\.|to|\n)\s*l?(\d{1,9}))*`)

// lineRange reads 42, "42-55", "L42" and the like. Anything else is no line.
func lineRange(w word) (first, last int) {
	match := lineNumbers().FindStringSubmatch(string(w))
	if match == nil {
		return 0, 0
	}
	first, _ = strconv.Atoi(match[1])
	last, _ = strconv.Atoi(match[2])
	if last < first {
		last = 0
	}
	return first, last
}
