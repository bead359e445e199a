package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"example.com/prr/internal/base/lazy"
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

var passwordName = lazy.Regexp(`(?i)pass(?:w|phrase|code|[^a-z])|pwd|secret|cred`)

// isName reports whether a value that follows a word such as "key" may be the name of a thing, as
// Poly1305-AES is. People do make passwords of words, so a value that is called one is never a name.
func isName(c candidate) bool {
	return strings.ContainsAny(c.secret, "._-") && wordsPattern().MatchString(c.secret) && !passwordName().MatchString(c.match)
}

// piecesOf splits a name into its words and numbers: parse, PKCS, 1, RSA and Key.
func piecesOf(run string) (pieces []string) {
	start, runes := 0, []rune(run)
	for i := 1; i < len(runes); i++ {
		startsWord := unicode.IsUpper(runes[i]) && (unicode.IsLower(runes[i-1]) || i+1 < len(runes) && unicode.IsLower(runes[i+1]))
		if startsWord || unicode.IsDigit(runes[i]) != unicode.IsDigit(runes[i-1]) {
			pieces, start = append(pieces, string(runes[start:i])), i
		}
	}
	return append(pieces, string(runes[start:]))
}

// unspoken matches small letters that words seldom have in a row.
var unspoken = sync.OnceValue(func() *regexp.Regexp {
	const consonant = `[b-df-hj-np-tv-xz]`
	return regexp.MustCompile(`[jqvz]` + consonant + `|` + consonant + `[qxz]|q[aeioy]|` + consonant + `{4}`)
})

// meaningless reports whether a value is too jumbled to be words, names or syntax, so that a steady placeholder
// says as much.
func meaningless(value string) bool { return jumblesIn(value) >= fewestJumbles }

const fewestJumbles = 3

// jumblesIn counts the letters that cannot be spoken, and the places where two scraps touch, as in mQ2z.
// Each long word of a name makes up for one of them.
func jumblesIn(value string) int {
	const shortestWord, longWord = 3, 5
	jumbles := 0
	for _, run := range runsOf(value) {
		afterScrap := false
		for _, written := range piecesOf(run) {
			piece := strings.ToLower(written)
			odd := len(unspoken().FindAllStringIndex(piece, fewestJumbles))
			isScrap := odd > 0 || len(piece) < shortestWord || !strings.ContainsAny(piece, "aeiouy")
			if isScrap && afterScrap {
				odd++
			}
			if !isScrap && len(piece) >= longWord && piece != written { // random text seldom has one with a capital
				odd--
			}
			jumbles, afterScrap = jumbles+odd, isScrap
		}
	}
	return jumbles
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
