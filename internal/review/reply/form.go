// Package reply tells models how to answer, and reads what they answer.
package reply

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"example.com/prr/internal/recipe/field"
	"example.com/prr/schema"
)

// Kind names a form of reply. Command providers see it as PRR_REPLY.
type Kind string

// The forms of reply. Text and Document are prose; the others are JSON.
const (
	Text      Kind = "text"
	Document  Kind = "document"
	Fields    Kind = "fields"
	Findings  Kind = "findings"
	Challenge Kind = "challenge"
	Defend    Kind = "defend"
	Close     Kind = "close"
	Judge     Kind = "judge"
	Recheck   Kind = "recheck"
	Same      Kind = "same"
	Reproduce Kind = "reproduce"
)

// The stances of a recheck that close a finding.
const (
	Fixed     schema.Stance = "fixed"
	Withdrawn schema.Stance = "withdrawn"
)

// Form is the reply that one call asks for.
type Form struct {
	Kind   Kind
	Fields []schema.Field
	// Sources asks that each finding name who raised it.
	Sources bool
	// Shown holds the severity of each finding that the call asks about, by id.
	Shown map[string]schema.Severity
}

// keys lists the members of a JSON form. The first is required.
func (f Form) keys() []string {
	keys := map[Kind][]string{
		Fields:    {"text"},
		Findings:  {"findings", "summary"},
		Challenge: {"responses", "findings"},
		Defend:    {"responses"},
		Close:     {"responses"},
		Recheck:   {"responses"},
		Same:      {"responses"},
		Judge:     {"summary", "responses", "findings"},
		Reproduce: {"tests", "fix", "reason"},
	}[f.Kind]
	if len(f.Fields) > 0 {
		keys = append(keys, "fields")
	}
	return keys
}

func (f Form) stances() []string {
	return map[Kind][]string{
		Challenge: {"accept", "challenge", "duplicate", "undecided"},
		Defend:    {"concede", "defend"},
		Close:     {"yield", "maintain"},
		Recheck:   {"fixed", "stands", "withdrawn"},
		Same:      {"duplicate", "distinct"},
		Judge:     {"uphold", "dismiss", "undecided", "duplicate"},
	}[f.Kind]
}

func (f Form) isJSON() bool { return f.Kind != Text && f.Kind != Document }

var (
	severities  = field.Severities()
	certainties = []string{"certain", "likely", "unsure"}
	efforts     = []string{"low", "medium", "high"}
	categories  = []string{"correctness", "security", "architecture", "performance", "testing", "operations", "developer experience", "data"}
)

func (f Form) shape() shape {
	object := shape{kind: "object"}
	for _, key := range f.keys() {
		switch key {
		case "text":
			object.members = append(object.members, text("text", "your answer, in Markdown"))
		case "summary":
			object.members = append(object.members, text("summary", "your overall view, in a short paragraph"))
		case "findings":
			object.members = append(object.members, list("findings", f.findingShape()))
		case "responses":
			object.members = append(object.members, list("responses", f.responseShape()))
		case "tests":
			object.members = append(object.members, testsShape())
		case "fix":
			object.members = append(object.members, fixShape())
		case "reason":
			object.members = append(object.members, text("reason", "if you decline, why; else empty"))
		case "fields":
			object.members = append(object.members, fieldsShape(f.Fields))
		}
	}
	return object
}

func (f Form) findingShape() shape {
	finding := shape{kind: "object", members: []shape{
		text("title", "the problem in one line"),
		choice("severity", severities),
		text("detail", "the concrete failure: what triggers it and what follows"),
		choice("certainty", certainties),
		text("fix", "the smallest change that prevents it"),
		text("category", strings.Join(categories, "|")),
		choice("effort", efforts),
		text("file", "the path as shown, or empty"),
		{name: "line", kind: "integer"},
		{name: "end_line", kind: "integer"},
		text("quote", "the line or sentence at fault, copied exactly, or empty"),
		text("replacement", "if a few lines put in place of exactly line to end_line are the whole fix, those lines with their indentation; else empty"),
	}}
	if f.Sources {
		finding.members = append(finding.members, list("sources", text("", "each reviewer who raised it unprompted, such as Reviewer A")))
	}
	return finding
}

func (f Form) responseShape() shape {
	response := shape{kind: "object", members: []shape{text("id", "the finding's id"), choice("stance", f.stances())}}
	if slices.Contains(f.stances(), "duplicate") {
		response.members = append(response.members, text("same_as", "for a duplicate, the other finding's id; else empty"))
	}
	if f.Kind == Judge || f.Kind == Challenge {
		response.members = append(response.members, choice("severity", append(slices.Clone(severities), "unchanged")))
	}
	response.members = append(response.members, text("reason", "your evidence, in a sentence or two"))
	if f.Kind == Recheck {
		response.members = append(response.members, text("quote", "for fixed, an added or removed line that fixes it, copied exactly; else empty"))
	}
	return response
}

func fieldsShape(fields []schema.Field) shape {
	object := shape{name: "fields", kind: "object"}
	for _, f := range fields {
		member := shape{name: f.Name.Value, kind: "string", hint: "...", enum: f.Enum}
		if mayBeEmpty(f) {
			member.enum = nil // a strict provider would have to choose one
		}
		switch f.Type {
		case schema.KindList:
			member = list(f.Name.Value, member)
		case schema.KindInt:
			member = shape{name: f.Name.Value, kind: "integer"}
		case schema.KindNumber:
			member = shape{name: f.Name.Value, kind: "number"}
		case schema.KindBool:
			member = shape{name: f.Name.Value, kind: "boolean"}
		default:
		}
		object.members = append(object.members, member)
	}
	return object
}

func mayBeEmpty(f schema.Field) bool { return len(f.Enum) > 0 && f.Default == "" }

// Schema returns the form as a JSON Schema that strict modes accept, or nil for prose.
func (f Form) Schema() json.RawMessage {
	if !f.isJSON() {
		return nil
	}
	return json.RawMessage(f.shape().schema())
}

const severityGuide = "Severity is the harm done if the finding is true, however sure you are of it. " +
	"Critical is lost data, a breach or an outage in ordinary use. " +
	"High is a wrong result, a crash, a hang, lost work or a safeguard that fails, in a case that real use will meet, even if seldom. " +
	"Medium is a failure that is plain to see and easy to get past, or that needs a far-fetched case. " +
	"Low does no harm beyond confusion or waste. " +
	"Certainty is how sure you are: certain if you traced or saw the failure, likely if one step is assumed, unsure otherwise. " +
	"Effort is the work to fix it."

// Instructions returns the closing part of a prompt, which says how to reply.
func (f Form) Instructions() string {
	switch f.Kind {
	case Text:
		return ""
	case Document:
		return "Reply with the whole document and nothing else: no preface, no list of changes, no fence around it."
	default:
	}
	lines := []string{"Reply with one JSON object of this shape, and nothing else:", f.shape().example()}
	if slices.Contains(f.keys(), "findings") {
		lines = append(lines,
			"Leave findings empty if you have none to add. Use 0 for a line that you cannot name; for a removed line, give its old number. "+
				"If the fault is something left out, cite the line where it belongs, even in a file that you were not shown.",
			severityGuide)
	}
	if f.Kind == Reproduce {
		lines = append(lines, reproduceGuide)
	}
	for _, declared := range f.Fields {
		values := field.Describe(declared)
		if mayBeEmpty(declared) {
			values += ", or empty"
		}
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("fields.%s is %s. %s", declared.Name.Value, values, declared.Description)))
	}
	return strings.Join(lines, "\n")
}

// Blank returns the emptiest reply that fits the form.
func (f Form) Blank() string {
	if !f.isJSON() {
		return "(no reply)"
	}
	fields := map[string]any{}
	for _, declared := range f.Fields {
		fields[declared.Name.Value] = field.Least(declared)
	}
	blank := map[string]any{"fields": fields, f.keys()[0]: ""}
	if key := f.keys()[0]; key == "findings" || key == "responses" || key == "tests" {
		blank[key] = []any{}
	}
	encoded, _ := json.Marshal(blank) // plain values always encode
	return string(encoded)
}
