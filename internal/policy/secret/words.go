package secret

import (
	"regexp"
	"strings"
	"sync"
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

// isName reports whether a value that follows a word such as "key" is the name of a thing, as
// Poly1305-AES is. People do make passwords of words, so a value that is called one is never a name.
func isName(c candidate) bool {
	return strings.ContainsAny(c.secret, "._-") && wordsPattern().MatchString(c.secret) && !passwordName().MatchString(c.match)
}

// isCall reports whether a value that was a secret elsewhere is here a function that code calls.
// Otherwise a made-up password could hide any call from the reviewers.
func isCall(text string, sp span) bool {
	if sp.kind == literalKind {
		return false
	}
	end := identifierBytes.skip(text, sp.end, namePrefixLength)
	if !strings.HasPrefix(text[end:], "(") {
		return false
	}
	name := text[identifierBytes.skipBack(text, sp.start, namePrefixLength):end]
	return wordsPattern().MatchString(text[sp.start:sp.end]) || identifierPattern().MatchString(asDots.Replace(name))
}

var asDots = strings.NewReplacer("::", ".", "->", ".")

var identifierBytes = setOf(letters + digits + "_.")
