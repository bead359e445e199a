package marker

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// maxTallyBytes is the longest line that is read as a tally or a legend entry.
const maxTallyBytes = 200

// A missed note ends a review early and a false one only costs a pass, so each rule here is narrow.
type mentionRules struct {
	// These see the text on one side of any marker.
	legendBefore, linkAfter *regexp.Regexp
	// These see the text on one side of a marker that has no reason inside it.
	namedBefore, namedAfter, definedAfter, determinerBefore, proseAfter *regexp.Regexp

	placeholder *regexp.Regexp
	// aboutMarkers holds the words of tallies and legends: true for those that alone make a line one.
	aboutMarkers map[string]bool
}

var rules = sync.OnceValue(func() mentionRules {
	const marker = `\[(?:CONTESTED|CLARIFY)\]`
	words := map[string]bool{}
	for word := range strings.FieldsSeq(`contested clarify a an and are been between by for has have in is left new now of open or
		pass the this to was were with still that point points needs reviewers reviewer needing two alternative readings`) {
		words[word] = false
	}
	for word := range strings.FieldsSeq(`count counts marker markers tags total remain remains remaining none zero words
		disagreement disagreements ambiguity ambiguities clarification`) {
		words[word] = true
	}
	return mentionRules{
		legendBefore: regexp.MustCompile(`(?i)^[\s>*_(-]*(?:marker )?(?:legend|notation)[*_]*:`),
		linkAfter:    regexp.MustCompile(`^(?:\[[a-z0-9][\w -]*\]|: +<?(?:https?://|#|\./)\S+$)`),
		namedBefore: regexp.MustCompile(`(?:(?i:\b(?:mark(?:s|ed)?|tag(?:s|ged)?|flag(?:s|ged)?|label(?:s|l?ed)?)\b[^.!?]* (?:with|as)|\b(?:marked|tagged|labell?ed))|` +
			marker + `[*_]* ?(?:and|or|nor|/))[ *_]*$`),
		namedAfter: regexp.MustCompile(`^[*_]* ?(?:=|(?:and|or|nor|/)[ *_]*` + marker +
			`|(?:markers?|notes|tags|items|annotations|indicates|denotes|flags an?|is used|to (?:mark|flag)|for (?:an? )?(?:disagreement|dispute|ambiguit|open question)\w*)\b)`),
		// "Means" and "marks" are nouns too, as in "means of payment".
		definedAfter:     regexp.MustCompile(`^[*_]* (?:means|marks) (\w+)`),
		determinerBefore: regexp.MustCompile(`(?i)\b(?:the|an|no|any|each|every|both|remaining|unresolved|resolved)[ *_]+$`),
		proseAfter:       regexp.MustCompile(`^[*_]*(?:[.,;)]| [a-z])`),
		placeholder:      regexp.MustCompile(`^(?:<[^>]*>|\.\.\.|…|\d+)$`),
		aboutMarkers:     words,
	}
})

// isMention reports whether a marker is being talked about rather than used.
func isMention(text string, m mark) bool {
	r := rules()
	start, end := lineStart(text, m.start), lineEnd(text, m.end)
	before, after := text[start:m.start], text[m.end:end]
	switch {
	case r.legendBefore.MatchString(before), strings.Count(before, "~~")%2 == 1 && strings.Contains(after, "~~"):
		return true
	case m.reason != "":
		return r.placeholder.MatchString(m.reason)
	}
	return r.linkAfter.MatchString(after) || inQuotes(before, after) || r.isTally(text[start:end]) ||
		r.namedAfter.MatchString(after) || r.isDefinition(after) || r.namedBefore.MatchString(before) ||
		r.proseAfter.MatchString(after) && r.determinerBefore.MatchString(before)
}

func (r mentionRules) isDefinition(after string) bool {
	match := r.definedAfter.FindStringSubmatch(after)
	return match != nil && !strings.HasSuffix(strings.TrimSpace(after), "?") &&
		!slices.Contains(strings.Fields("of for to in on are were should must"), match[1])
}

func inQuotes(before, after string) bool {
	for _, pair := range [...][2]string{{`"`, `"`}, {`'`, `'`}, {"“", "”"}, {"<code>", "</code>"}} {
		if strings.HasSuffix(before, pair[0]) && strings.HasPrefix(after, pair[1]) {
			return true
		}
	}
	return false
}

// isTally reports whether a line only counts or defines markers, as "[CLARIFY]: 2 remaining" does.
func (r mentionRules) isTally(line string) bool {
	if len(line) > maxTallyBytes || strings.Contains(line, "?") {
		return false
	}
	line = strings.ToLower(strings.TrimSpace(line))
	if number, item, ok := strings.Cut(line, " "); ok && len(number) > 1 && strings.Trim(number, "0123456789.)") == "" && strings.ContainsAny(number, ".)") {
		line = item // the number of a list item counts nothing
	}
	tally := false
	for word := range strings.FieldsFuncSeq(line, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }) {
		decides, known := r.aboutMarkers[word]
		number := strings.Trim(word, "0123456789") == ""
		if !known && !number {
			return false
		}
		tally = tally || decides || number
	}
	return tally
}
