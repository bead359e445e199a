package reply

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

const seriousWords = `(critical|blocker|high|major|medium|moderate|p[012])`

var (
	// severityMember finds a severity in an object that is broken, or in another language.
	severityMember = regexp.MustCompile(`(?i)(?:\{\s*\\?["']?|,\s*\\?["'])severity\\?["']?\s*[:=][\s\\"']*(\w+)`)
	// namedSeverity finds "Severity: high" in Markdown or YAML.
	namedSeverity = regexp.MustCompile(`(?i)\b(?:severity|priority)\\?["'*]*\s*[:=][\s\\"'*]*(?:very )?` + seriousWords + `\b`)
	// severityTag finds "[HIGH] ..." or "**High**: ..." at the start of a line, and the word after it.
	severityTag = regexp.MustCompile(`(?im)^[^\pL\n]*` + seriousWords + `(?:[\]):]|\*\*)[^\pL\d\n]*(\pL+)`)
)

// checkNothingLeft fails if the parts of a reply that were not read may hold a finding or a field.
func (f Form) checkNothingLeft(reply Reply, answers, others []object, prose []string, prompt string) error {
	worst := schema.Low.Rank()
	for _, finding := range reply.Findings {
		worst = max(worst, finding.Severity.Rank())
	}
	for _, response := range reply.Responses {
		worst = max(worst, response.Severity.Rank())
	}
	var found string
	for _, o := range answers {
		found = cmp.Or(found, f.leftInAnswer(decodeMembers(o), worst))
	}
	for _, o := range others {
		members := decodeMembers(o)
		// A program may log objects around its reply, so only those that look like findings count.
		if rank := gravest(members); rank > worst || !isQuoted(o, prompt) && (rank > schema.Low.Rank() || isListing(members)) {
			found = cmp.Or(found, o.raw)
		}
	}
	for _, text := range prose {
		found = cmp.Or(found, f.leftInProse(text, prompt))
	}
	if found = cmp.Or(found, f.misplacedField(answers, others, prompt)); found == "" {
		return nil
	}
	return fmt.Errorf("it seems to have a finding or a value outside its answer, near %q; put all that you mean in one object of the shape asked for, with no other keys, and write nothing else",
		plaintext.Line(found, maxShown))
}

// leftInAnswer describes a member that says something which was not read. worst is the rank of the answer's gravest severity.
func (f Form) leftInAnswer(members map[string]any, worst int) string {
	for _, key := range slices.Sorted(maps.Keys(members)) {
		value := members[key]
		switch text, isText := value.(string); {
		case (key == "summary" || key == "text") && isText:
			// A summary may restate the answer, and a ruling names the severities that it overturns.
			for _, m := range namedSeverity.FindAllStringSubmatch(text, maxObjects) {
				if f.Kind == Findings && severity(word(m[1])).Rank() > worst {
					return m[0]
				}
			}
		case !slices.Contains(f.keys(), key):
			// A program may give one reply to every step, with stances and fields that this one did not ask for.
			items, _ := value.([]any)
			unasked := key == "fields" && !isListing(value) || key == "responses" && items != nil && !slices.ContainsFunc(items, lacksStance)
			if saysSomething(value) && !unasked || gravest(map[string]any{key: value}) > worst {
				return key
			}
		default:
			items, _ := value.([]any)
			for _, item := range items {
				own, _ := item.(map[string]any)
				if gravest(slices.Collect(maps.Values(own))) > 0 {
					return "an object inside one of its " + key
				}
			}
		}
	}
	return ""
}

// leftInProse describes a severity in text. Any that is serious counts: only the model knows whether it restates the answer.
func (f Form) leftInProse(text, prompt string) string {
	for paragraph := range strings.SplitSeq(strings.ReplaceAll(text, "\r\n", "\n"), "\n\n") {
		var found string
		for _, m := range severityMember.FindAllStringSubmatch(paragraph, maxObjects) {
			if severity(word(m[1])) != schema.Low || !strings.Contains(prompt, m[0]) {
				found = m[0]
			}
		}
		// A reply that can raise no finding speaks only of others'.
		if slices.Contains(f.keys(), "findings") {
			found = cmp.Or(found, namedSeverity.FindString(paragraph))
			for _, m := range severityTag.FindAllStringSubmatch(paragraph, maxObjects) {
				if !strings.EqualFold(m[2], "none") {
					found = m[0]
				}
			}
		}
		// Some programs print the prompt before the reply.
		if found != "" && !strings.Contains(prompt, strings.TrimSpace(paragraph)) {
			return found
		}
	}
	return ""
}

// misplacedField returns a key that was not read and may be meant for a field: it has a field's name, or some field was not given.
func (f Form) misplacedField(answers, others []object, prompt string) string {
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
		if !isQuoted(o, prompt) {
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
			value, isGiven := given[field.Name.Value]
			misplaced := !isGiven || strings.EqualFold(key, field.Name.Value) && fmt.Sprint(value) != fmt.Sprint(unread[key])
			if misplaced && !slices.Contains([]string{"", "<nil>", "[]", "map[]"}, fmt.Sprint(unread[key])) {
				return key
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

// saysSomething reports whether a value is more than a word or a number.
func saysSomething(value any) bool {
	switch value := value.(type) {
	case string:
		return len(strings.Fields(value)) > 1
	case []any:
		return len(value) > 0
	case map[string]any:
		return len(value) > 0
	}
	return false
}

func lacksStance(item any) bool {
	members, _ := item.(map[string]any)
	return members["stance"] == nil
}

// isListing reports whether an object has a title or a list, at any depth.
func isListing(value any) bool {
	members, _ := value.(map[string]any)
	for key, member := range members {
		if items, _ := member.([]any); len(items) > 0 || strings.EqualFold(key, "title") || isListing(member) {
			return true
		}
	}
	return false
}

// gravest returns the rank of the gravest severity at any depth, or 0. One that cannot be read counts as critical.
func gravest(value any) (rank int) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			rank = max(rank, gravest(item))
		}
	case map[string]any:
		for key, member := range value {
			level := word(fmt.Sprint(member))
			if (strings.EqualFold(key, "severity") || strings.EqualFold(key, "priority")) && !slices.Contains([]string{"", "<nil>", "none", "unchanged"}, level.plain()) {
				rank = max(rank, cmp.Or(severity(level), schema.Critical).Rank())
			}
			rank = max(rank, gravest(member))
		}
	}
	return rank
}
