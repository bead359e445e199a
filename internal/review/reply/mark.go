package reply

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/prr/internal/base/lazy"
	"example.com/prr/schema"
)

// A mark is a word for a severity that is no part of a sentence, whatever decorates it.
var marks = sync.OnceValue(func() []*regexp.Regexp {
	// seriousWord is any word for a severity above low, less the two that logs and lint settings are full of.
	seriousWord := `(?:very )?(` + strings.Join(slices.DeleteFunc(
		slices.Concat(severityWords[schema.Critical], severityWords[schema.High], severityWords[schema.Medium]),
		func(w string) bool { return w == "error" || w == "warning" }), "|") + `)`

	return []*regexp.Regexp{
		// It has a label: "Severity: high".
		regexp.MustCompile(`(?i)(?:severity|priority)(?: level| rating)?[^\pL\d\s]*\s*[:：=|–—-][^\pL\d]*` + seriousWord + `(?:$|[^\pL\d])`),
		// It is alone at the start of a line, a sentence or a cell, or in brackets: "High: ...", "... [HIGH]".
		regexp.MustCompile(`(?im)(?:^[^\pL\n]*|(?:[.!?;,] |\||[^\w\n][\[(]|【)[^\pL\d\n]*)` + seriousWord +
			`(?:[ _-](?:severity|priority|issues?|findings?))*[^\pL\d\n.,/-]*?(?:[\])】:：|–—]|\*\*|__| - |$)`),
	}
})

var (
	// emptyCategory is what follows the mark in "Critical: none".
	emptyCategory = lazy.Regexp(`(?i)\A[^\pL\d]*(?:no[.*_ ]*(?:\r?\n|\z)|(?:0|none|nothing|n/a|(?:0|no)(?: critical| high| medium| major)? (?:issues|findings))` +
		`(?: found| identified| noted| detected)?[*_ ]*(?:[.,;)|]*(?:\r?\n|\z)|[.,;)|]+ ))`)
	// severityMember finds a severity in an object that is broken, or in another language.
	severityMember = lazy.Regexp(`(?i)(?:\{\s*\\?["']?|,\s*\\?["'])severity\\?["']?\s*[:=][\s\\"']*(\w+)`)
)

// markAbove returns the first mark in a text whose severity is above a rank, or "".
func markAbove(text string, rank int) string {
	for i, mark := range marks() {
		for _, m := range mark.FindAllStringSubmatchIndex(text, -1) {
			empty := emptyCategory().FindString(text[m[1]:min(len(text), m[1]+maxShown)])
			// In a table, only a row with no other cells is a category.
			hasMoreCells := text[m[1]-1] == '|' && (m[0] > 0 && text[m[0]-1] != '\n' || strings.HasSuffix(empty, " "))
			if severity(word(text[m[2]:m[3]])).Rank() > rank && (i == 0 || empty == "" || hasMoreCells) {
				return text[m[0]:m[1]]
			}
		}
	}
	return ""
}

// markIn returns the first mark above a rank in the strings of a value, at any depth.
func markIn(value any, rank int) (found string) {
	switch value := value.(type) {
	case string:
		// One word takes its meaning from its key, as in "effort": "high".
		if severity(word(value)) == "" {
			return markAbove(value, rank)
		}
	case []any:
		for _, item := range value {
			found = cmp.Or(found, markIn(item, rank))
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if text, ok := value[key].(string); ok && saysSomething(text) {
				found = cmp.Or(found, markAbove(key+": "+text, rank))
			}
			found = cmp.Or(found, markIn(value[key], rank))
		}
	}
	return found
}
