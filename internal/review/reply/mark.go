package reply

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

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
		regexp.MustCompile(`(?i)(?:severity|priority)[^\pL\d\s]*\s*[:：=|–—-][^\pL\d]*` + seriousWord + `(?:$|[^\pL\d])`),
		// It is alone at the start of a line, a sentence or a cell, or in brackets: "High: ...", "... [HIGH]".
		regexp.MustCompile(`(?im)(?:^[^\pL\n]*|(?:[.!?;|] |[^\w\n][\[(]|【)[^\pL\d\n]*)` + seriousWord + `[^\pL\d\n.,/-]*?(?:[\])】:：|–—]|\*\*|__| - |$)`),
	}
})

var (
	// emptyCategory is what follows the mark in "Critical: none".
	emptyCategory = regexp.MustCompile(`(?i)\A[^\pL\d]*(?:0|none|n/a|no issues|no findings)(?: found)?[*_ ]*(?:[.,;)|]*(?:\r?\n|\z)|[.,;)|]+ )`)
	// severityMember finds a severity in an object that is broken, or in another language.
	severityMember = regexp.MustCompile(`(?i)(?:\{\s*\\?["']?|,\s*\\?["'])severity\\?["']?\s*[:=][\s\\"']*(\w+)`)
)

// markAbove returns the first mark in a text whose severity is above a rank, or "".
func markAbove(text string, rank int) string {
	for i, pattern := range marks() {
		for _, m := range pattern.FindAllStringSubmatchIndex(text, -1) {
			isHeading, after := i > 0, text[m[1]:min(len(text), m[1]+maxShown)]
			if severity(word(text[m[2]:m[3]])).Rank() > rank && (!isHeading || !emptyCategory.MatchString(after)) {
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
			found = cmp.Or(found, markIn(value[key], rank))
		}
	}
	return found
}
