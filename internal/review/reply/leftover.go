package reply

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

// namedSeverity finds a severity in what is not valid JSON: Markdown, YAML, or an object in another language.
var namedSeverity = regexp.MustCompile(`(?i)([{,]\s*\\?["']?)?\bseverity\\?["'*]*\s*[:=][\s\\"'*]*(\w+)`)

// leftovers looks for findings in the parts of a reply that were not read as its answer. It knows them by their severity.
type leftovers struct {
	reply Reply
	// worst is the rank of the answer's most serious finding or ruling, and at least that of low.
	worst int
	// found describes the first finding that the answer lacks.
	found string
}

// checkNothingLeft fails if a reply holds a finding that its answer does not.
func (f Form) checkNothingLeft(reply Reply, answers, others []object, prose []string, prompt string) error {
	if f.Kind == Fields {
		return nil
	}
	l := leftovers{reply: reply, worst: schema.Low.Rank()}
	for _, finding := range reply.Findings {
		l.worst = max(l.worst, finding.Severity.Rank())
	}
	for _, response := range reply.Responses {
		l.worst = max(l.worst, response.Severity.Rank())
	}
	for _, o := range answers {
		rest := decodeMembers(o)
		for _, key := range f.keys() {
			items, _ := rest[key].([]any)
			for _, item := range items {
				l.inside(item, false)
			}
			if text, isText := rest[key].(string); isText && f.Kind == Findings {
				l.inText(text, prompt, true)
			}
			delete(rest, key)
		}
		l.inValue(rest, false)
	}
	for _, o := range others {
		l.inValue(decodeMembers(o), isQuoted(o, prompt))
	}
	for _, text := range prose {
		// Some programs print the prompt before the reply.
		l.inText(strings.ReplaceAll(text, severityGuide, ""), prompt, f.Kind == Findings)
	}
	if l.found == "" {
		return nil
	}
	return fmt.Errorf("it seems to have a finding outside its answer, near %q; put all that you mean in one object of the shape asked for, and write nothing else",
		plaintext.Line(l.found, maxShown))
}

func decodeMembers(o object) map[string]any {
	members := map[string]any{}
	for key, raw := range o.members {
		members[key] = decodeAny(raw)
	}
	return members
}

// note records a severity that was met. One that belongs to a finding of its own always counts. Any
// other may restate the answer, and counts only if the answer has nothing as serious.
func (l *leftovers) note(level schema.Severity, ownFinding bool, near string) {
	if l.found == "" && level != "" && (ownFinding || level.Rank() > l.worst) {
		l.found = near
	}
}

func (l *leftovers) inValue(value any, quoted bool) {
	if members, isObject := value.(map[string]any); isObject {
		texts := map[string]string{}
		for key, member := range members {
			texts[strings.ToLower(key)], _ = member.(string)
		}
		level, title := severity(word(texts["severity"])), plaintext.Line(texts["title"], maxTitle)
		kept := slices.ContainsFunc(l.reply.Findings, func(f schema.Finding) bool { return f.Title == title })
		l.note(level, title != "" && !kept && !quoted, strings.TrimSpace(texts["severity"]+" "+title))
	}
	l.inside(value, quoted)
}

func (l *leftovers) inside(value any, quoted bool) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			l.inValue(item, quoted)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			l.inValue(value[key], quoted)
		}
	}
}

// inText looks at members of objects and, if inWords is set, at sentences too. A reply about others' findings names their severities freely.
func (l *leftovers) inText(text, prompt string, inWords bool) {
	for _, m := range namedSeverity.FindAllStringSubmatch(text, maxObjects) {
		if isMember := m[1] != ""; isMember || inWords {
			l.note(severity(word(m[2])), strings.ContainsAny(m[1], `{"'`) && !strings.Contains(prompt, m[0]), m[0])
		}
	}
}
