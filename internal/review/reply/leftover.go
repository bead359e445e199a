package reply

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

// checkDefaults fails if a field is left to its default while text beside the answer seems to give it, as in "approved: no".
func (f Form) checkDefaults(members map[string]json.RawMessage, others []object, prose []string) error {
	beside := strings.Join(prose, "\n")
	for _, o := range others {
		beside += o.raw
	}
	given, _ := decodeAny(members["fields"]).(map[string]any)
	for _, field := range f.Fields {
		name := field.Name.Value
		if takesDefault(field, given[name]) && regexp.MustCompile(`(?i)\b`+regexp.QuoteMeta(name)+`\W{0,3}[:=]`).MatchString(beside) {
			return fmt.Errorf("it gives %s outside its answer; give one object with every field, and nothing else", name)
		}
	}
	return nil
}

func takesDefault(field schema.Field, value any) bool {
	return !isGiven(field, value) && (value != "" || field.Default != "")
}

// checkNothingLeft fails if the parts of a reply that were not read show a sign of a finding, a field or an error.
func (f Form) checkNothingLeft(reply Reply, answers, others []object, prose []string, prompt string) error {
	worst, ruledOn := schema.Low.Rank(), 0
	for _, finding := range reply.Findings {
		worst = max(worst, finding.Severity.Rank())
	}
	for _, response := range reply.Responses {
		if shown, isShown := f.Shown[response.ID]; isShown {
			worst = max(worst, response.Severity.Rank())
			// A ruling names the severity that it overturns. From a judge of prose, the same mark may be a new problem's.
			if f.Kind == Judge && !f.Sources {
				ruledOn = max(ruledOn, shown.Rank())
			}
		}
	}
	if len(reply.Findings)+len(reply.Responses)+len(reply.Tests) == 0 && (f.Kind != Fields || reply.Text == "") {
		if message := f.errorBeside(answers, others, prose); message != "" {
			return fmt.Errorf("it reports an error: %s", plaintext.Line(message, maxShown))
		}
	}
	var found string
	for _, o := range answers {
		found = cmp.Or(found, f.leftInAnswer(o, worst, ruledOn))
	}
	for _, o := range others {
		if o.isQuoted {
			// The subject's own JSON may use these keys for anything.
			if members := decodeMembers(o); isListing(members) && gravest(members, "") > worst {
				found = cmp.Or(found, o.raw)
			}
			continue
		}
		found = cmp.Or(found, f.leftInOther(o))
	}
	for _, text := range prose {
		found = cmp.Or(found, f.leftInProse(text, prompt))
	}
	if found = cmp.Or(found, f.misplacedField(answers, others)); found == "" {
		return nil
	}
	// The excerpt comes last, since a repair shows only the start of this.
	return fmt.Errorf("it has a finding or value outside its answer; give one object, with no other keys or text and no severity in a summary: %q",
		plaintext.Line(found, maxShown))
}

// raisesFindings is false for a form whose replies speak only of others' findings.
func (f Form) raisesFindings() bool { return slices.Contains(f.keys(), "findings") }

// leftInAnswer describes a member that says something which was not read. worst is the rank of the answer's
// gravest severity, and ruledOn that of the findings which it rules on.
func (f Form) leftInAnswer(o object, worst, ruledOn int) (found string) {
	for _, key := range slices.Sorted(maps.Keys(o.members)) {
		value := decodeAny(o.members[key])
		items, _ := value.([]any)
		fields, isObject := value.(map[string]any)
		switch text, err := readText(o.members[key]); {
		case (key == "summary" || key == "text") && err == nil:
			if f.raisesFindings() {
				found = cmp.Or(found, markAbove(text, max(worst, ruledOn)))
			}
		case key == "fields" && isObject:
			// A program may give one reply to every step, with fields and stances that this one did not ask for.
			maps.DeleteFunc(fields, func(name string, _ any) bool { return f.hasField(name) })
			if isListing(fields) || gravest(fields, schema.Critical) > worst || markIn(fields, worst) != "" {
				return "the key " + key
			}
		case !slices.Contains(f.keys(), key):
			stances := key == "responses" && items != nil && !slices.ContainsFunc(items, lacksStance)
			if !stances && (key == "stance" || saysSomething(value) || markIn(value, worst) != "") || gravest(map[string]any{key: value}, schema.Critical) > worst {
				return "the key " + key
			}
		default:
			for _, item := range items {
				own, _ := item.(map[string]any)
				if gravest(slices.Collect(maps.Values(own)), schema.Critical) > 0 {
					return "an object inside one of its " + key
				}
				if key == "responses" && f.raisesFindings() {
					found = cmp.Or(found, misplacedSeverity(own))
				}
			}
		}
	}
	return found
}

// misplacedSeverity returns a key of a response that may give a higher severity than the one that was read.
func misplacedSeverity(response map[string]any) string {
	rank, found := 0, ""
	for key, value := range response {
		if strings.EqualFold(key, "severity") {
			rank = severity(word(fmt.Sprint(value))).Rank()
		}
	}
	for _, key := range slices.Sorted(maps.Keys(response)) {
		name, level := strings.ToLower(key), severity(word(fmt.Sprint(response[key])))
		isOther := slices.Contains(responseKeys.own, name) || slices.Contains([]string{"confidence", "certainty", "effort"}, name)
		if (strings.Contains(name, "severity") || strings.Contains(name, "priority")) && !meansNothing(response[key]) {
			name = "severity"
		}
		if !isOther && max(level.Rank(), gravest(map[string]any{name: response[key]}, schema.Critical)) > rank {
			found = "the key " + key
		}
	}
	return found
}

// leftInOther describes an object of the model's own beside the answer. A program may log objects around
// its reply, so only those count that look like findings, or that cannot be read.
func (f Form) leftInOther(o object) string {
	members, low := decodeMembers(o), schema.Low.Rank()
	unreadable := o.cutOff || o.members == nil && strings.Contains(o.raw, ":")
	// Capitals are a log's way, and a log names no place in the subject.
	hasPlace := members["file"] != nil || members["path"] != nil
	if level := members["severity"]; (level == "WARN" || level == "WARNING") && !hasPlace && members["line"] == nil {
		delete(members, "severity")
	}
	hasLevel := slices.ContainsFunc(slices.Collect(maps.Values(members)), func(v any) bool { return severity(word(fmt.Sprint(v))).Rank() > schema.Medium.Rank() })
	if unreadable || isListing(members) || members["file"] != nil && hasLevel || gravest(members, schema.Critical) > low || f.raisesFindings() && markIn(members, low) != "" {
		return o.raw
	}
	return ""
}

// leftInProse describes a severity in text. Any that is serious counts: only the model knows whether it restates the answer.
func (f Form) leftInProse(text, prompt string) string {
	for _, m := range severityMember().FindAllStringSubmatch(text, maxObjects) {
		if severity(word(m[1])).Rank() > schema.Low.Rank() || !strings.Contains(prompt, m[0]) {
			return m[0]
		}
	}
	if !f.raisesFindings() {
		return ""
	}
	return markAbove(text, schema.Low.Rank())
}

// misplacedField returns a key that was not read and may be meant for a field: it has a field's name, or some field was not given.
func (f Form) misplacedField(answers, others []object) string {
	given, unread := map[string]any{}, map[string]any{}
	for _, o := range answers {
		members := decodeMembers(o)
		fields, _ := members["fields"].(map[string]any)
		maps.Copy(given, fields)
		maps.DeleteFunc(members, func(key string, _ any) bool {
			return slices.Contains([]string{"text", "summary", "findings", "responses", "fields"}, key) && !f.hasField(key) || slices.Contains(f.keys(), key)
		})
		maps.Copy(unread, members)
	}
	for _, o := range others {
		if !o.isQuoted {
			maps.Copy(unread, decodeMembers(o))
		}
	}
	for key, value := range given {
		if !f.hasField(key) {
			unread[key] = value
		}
	}
	for _, key := range slices.Sorted(maps.Keys(unread)) {
		for _, field := range f.Fields {
			value := given[field.Name.Value]
			misplaced := takesDefault(field, value) || strings.EqualFold(key, field.Name.Value) && fmt.Sprint(value) != fmt.Sprint(unread[key])
			if misplaced && !slices.Contains([]string{"", "<nil>", "[]", "map[]"}, fmt.Sprint(unread[key])) {
				return "the key " + key
			}
		}
	}
	return ""
}

func (f Form) hasField(name string) bool {
	return slices.ContainsFunc(f.Fields, func(field schema.Field) bool { return field.Name.Value == name })
}

func decodeMembers(o object) map[string]any {
	members := map[string]any{}
	for key, raw := range o.members {
		members[key] = decodeAny(raw)
	}
	return members
}

// saysSomething reports whether a value is more than a word, a number, or a record of those such as a program's count of tokens.
func saysSomething(value any) bool {
	switch value := value.(type) {
	case string:
		// Scripts that put no spaces between words have no case either.
		caseless := strings.ContainsFunc(value, func(r rune) bool { return unicode.Is(unicode.Lo, r) })
		return len(strings.Fields(value)) > 1 || caseless && utf8.RuneCountInString(value) > 2
	case []any:
		return len(value) > 0
	case map[string]any:
		for key, member := range value {
			namesFinding := slices.Contains([]string{"title", "file", "line", "stance"}, strings.ToLower(key)) || severity(word(key)) != ""
			if namesFinding || saysSomething(member) {
				return true
			}
		}
	}
	return false
}

func lacksStance(item any) bool {
	members, _ := item.(map[string]any)
	return members["stance"] == nil
}

// isListing reports whether an object has a title, a stance or a list, at any depth.
func isListing(value any) bool {
	members, _ := value.(map[string]any)
	for key, member := range members {
		if items, _ := member.([]any); len(items) > 0 || strings.EqualFold(key, "title") || strings.EqualFold(key, "stance") || isListing(member) {
			return true
		}
	}
	return false
}

// gravest returns the rank of the gravest severity at any depth, or 0. One that cannot be read counts as unreadable does.
func gravest(value any, unreadable schema.Severity) (rank int) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			rank = max(rank, gravest(item, unreadable))
		}
	case map[string]any:
		for key, member := range value {
			level := word(fmt.Sprint(member))
			if (strings.EqualFold(key, "severity") || strings.EqualFold(key, "priority")) && !slices.Contains([]string{"", "<nil>", "none", "unchanged", "debug", "trace", "notice"}, level.plain()) {
				rank = max(rank, cmp.Or(severity(level), unreadable).Rank())
			}
			if name := strings.ToLower(key); strings.Contains(name, "severity") || strings.Contains(name, "priority") {
				rank = max(rank, severity(level).Rank())
			}
			rank = max(rank, gravest(member, unreadable))
		}
	}
	return rank
}
