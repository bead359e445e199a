package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// wordsPattern matches words joined by dots, dashes or underscores, each in one case or in camel case,
// with at most one short number after one of them.
var wordsPattern = sync.OnceValue(func() *regexp.Regexp {
	const word = `(?:[A-Z]{1,12}|[A-Z]?[a-z]{1,14}(?:[A-Z][a-z]{2,12})*)`
	const words = word + `(?:[._-]+` + word + `)*`
	return regexp.MustCompile(`^_*` + words + `(?:\d{1,4}(?:[._-]+` + words + `)?)?$`)
})

// identifierPattern matches names as code has them, with acronyms and up to two numbers: x509.ParsePKCS1PrivateKey.
var identifierPattern = sync.OnceValue(func() *regexp.Regexp {
	const words = `[a-z]*(?:(?:[A-Z]{2,6})?[A-Z][a-z]{2,}|[._][a-z]*)*(?:[A-Z]{1,6}|[A-Z][a-z])?`
	return regexp.MustCompile(`^` + words + `(?:\d{1,5}` + words + `){0,2}$`)
})

var passwordName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)pass(?:w|phrase|code|[^a-z])|pwd|secret|cred`) })

// isName reports whether a value that follows a word such as "key" may be the name of a thing, as
// Poly1305-AES is. People do make passwords of words, so a value that is called one is never a name.
func isName(c candidate) bool {
	return strings.ContainsAny(c.secret, "._-") && wordsPattern().MatchString(c.secret) && !passwordName().MatchString(c.match)
}

// runsOf returns the runs of letters and digits in a text.
func runsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// isNames reports whether a text is only names, numbers and signs.
func isNames(text string) bool {
	return !slices.ContainsFunc(runsOf(text), func(run string) bool {
		if run == strings.ToUpper(run) {
			run = strings.ToLower(run)
		}
		return !identifierPattern().MatchString(run)
	})
}
