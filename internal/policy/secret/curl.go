package secret

import (
	"encoding/base64"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
)

const curlUserID = "curl-auth-user"

// curlLead matches the start of gitleaks' patterns for curl, which reach over all the options before the
// one with the secret. It is cut, so that each option of a command is judged by itself.
var curlLead = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\\bcurl\\b.*?\{1,5\}\)`) })

func isCurl(kind string) bool { return strings.HasPrefix(kind, "curl-") }

// commandEnd returns how far the options of a command may reach.
func commandEnd(text string, from int) int {
	const maxLines, maxBytes = 12, 64 << 10
	rest := text[from:min(len(text), from+maxBytes)]
	end := from + len(rest)
	for range maxLines {
		_, rest, _ = strings.Cut(rest, "\n")
	}
	return end - len(rest)
}

// curlPassword returns the secret part of the argument in curl -u USER:PASSWORD, or "" if that is a name.
// Many services take a key as the user, with a fixed word for a password.
func curlPassword(argument string) string {
	user, password, _ := strings.Cut(argument, ":")
	user, password = strings.Trim(user, `"'`), strings.Trim(password, `"'`)
	isWords := wordsPattern().MatchString(password)
	switch {
	case isWords && password == user:
		return ""
	case password == "", looksRandom(user) && (isStandIn(password) || isWords && !strings.ContainsAny(password, digits)):
		password = user
	}
	if isStandIn(password) {
		return ""
	}
	return password
}

func looksRandom(value string) bool {
	const least = 12
	return len(value) >= least && valueBytes.skip(value, 0, len(value)) == len(value) && !wordsPattern().MatchString(value)
}

// unknownPart returns what somebody would have to guess of a secret. A login's user is no secret, even in base64.
func unknownPart(kind, value string) string {
	if !isCurl(kind) {
		return value
	}
	if decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(value, "=")); err == nil && utf8.Valid(decoded) {
		value = string(decoded)
	}
	return curlPassword(value)
}
