package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/prr/internal/base/lazy"
)

const urlKind = "url-password"

// urlStandIns are what else documentation writes for the password of a URL.
var urlStandIns = []string{"passwd", "pw", "secret"}

var urlWord = lazy.Regexp(`^(?:` + template + `|[^\s"\x60])*`)

// afterHost matches what follows a colon in a URL that has no password, but a later @.
var afterHost = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + strings.Join([]string{
		`(?:\d{2,5}|%.|\$[A-Z_]+|\$?port|PORT)[/?#]`, // a port, and then a path
		`\d{2,5}(?:;\w+=|,[\w.-]+:\d+\b|</)`,         // a port, and then settings, more hosts or a tag
		`\$[A-Z_]+@[\w.-]+/`,                         // a variable, and then the host and a path
	}, "|") + `)`)
})

// urlPasswords finds what lies between the first colon after :// and the last @ of that word.
func urlPasswords(text string) []span {
	var spans []span
	for from := 0; ; {
		i := strings.Index(text[from:], "://")
		if i < 0 {
			return spans
		}
		from += i + len("://")
		rest, _, _ := strings.Cut(text[from:], "://")
		rest, _, _ = strings.Cut(rest, "\n")
		rest, _, _ = strings.Cut(rest, "','") // the next string of a list
		if !strings.Contains(rest, "@") {
			continue
		}
		user, rest, _ := splitLogin(urlWord().FindString(rest))
		rest, _, _ = strings.Cut(rest, `\n`)
		rest, _, _ = strings.Cut(rest, "@sha256:") // an image's digest
		password := rest[:max(0, strings.LastIndexByte(rest, '@'))]
		// The colon may be in the path, or follow a drive or git's host.
		isPath := strings.Contains(templatePattern().ReplaceAllString(user, ""), "/") ||
			strings.Contains(password, "/") && (len(user) == 1 && password[0] == '/' || strings.HasPrefix(user, "git@"))
		// The user is the key if the password is none. That ends at the first @, as a later one may start a version.
		first, _, hasHost := strings.Cut(rest, "@")
		if !isPath && hasHost && (strings.Trim(first, "xX") == "" || slices.Contains(fixedPasswords, first)) && looksRandom(user) {
			spans = append(spans, span{start: from, end: from + len(user), kind: urlKind})
		}
		if !isPath && !isStandIn(password) && !slices.Contains(urlStandIns, strings.ToLower(password)) && !afterHost().MatchString(password) {
			// The URL may have ended at an escaped line break, though CORP\nancy is a user.
			host, _, isBroken := strings.Cut(user, `\n`)
			onlyHere := slices.Contains(fixedPasswords, password) || repeatsName(user, password) || isBroken && strings.Contains(host, ".")
			start := from + len(user) + len(":")
			spans = append(spans, span{start: start, end: start + len(password), kind: urlKind, onlyHere: onlyHere, user: user})
		}
	}
}
