package secret

import (
	"regexp"
	"strings"
	"sync"
)

const urlKind = "url-password"

var urlWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:` + template + `|[^\s"\x60])*`) })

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
		password := rest[:max(0, strings.LastIndexByte(rest, '@'))]
		// The colon may be in the path, or follow a drive or git's host.
		isPath := strings.Contains(user, "/") && !strings.Contains(user, "{") ||
			strings.Contains(password, "/") && (len(user) == 1 && password[0] == '/' || strings.HasPrefix(user, "git@"))
		isImageTag := strings.HasPrefix(rest[len(password):], "@sha256:")
		if !isImageTag && !isPath && !isStandIn(password) {
			start := from + len(user) + len(":")
			spans = append(spans, span{start: start, end: start + len(password), kind: urlKind, onlyHere: repeatsName(user, password)})
		}
	}
}
