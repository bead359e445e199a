package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// userInfo matches USER:PASSWORD@, where a template may supply the user. People leave signs in a password
// unescaped, so it may hold all but those that end a URL in a text.
var userInfo = sync.OnceValue(func() *regexp.Regexp {
	const plain, template = `\w.~%!$&*+;=@^`, `#?\{+[^{}]*\}+|\([\w ]*\)|<[\w-]*>`
	const never = `\s"<>\\\x60`
	return regexp.MustCompile(`^((?:[` + plain + `-]|` + template + `)*):([^@` + never + `]*(?:@[^/?` + never + `]*)?)@`)
})

// notPassword matches what else stands between a colon and an @.
var notPassword = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + strings.Join([]string{
		`[*xX.]*`,                          // blanked out
		`%.|%\(\w+\)s`,                     // a format's verb
		`\$(?:\d|[A-Z_][A-Z\d_]*|[a-z_]+)`, // a variable in one case
		`\$\(\w+\)`,                        // a variable of make or Kubernetes
		`'[+.&,].*[+.&,]'`,                 // an expression between two strings
		`[$#%]?\{.*\}.*|\[.*\]`,            // a template
		`(?:\d{2,5}|%.|\$[A-Z_]+|\$?port|PORT)[/?#].*`, // a port, and then a path
		`\d{2,5}(?:;\w+=|,[\w.-]+:\d+\b).*`,            // a port, and then settings or more hosts
	}, "|") + `)$`)
})

// standIns are what documentation writes in place of a password.
var standIns = []string{"password", "passwd", "pass", "pwd", "pw", "secret", "token"}

// urlPasswords finds the password in SCHEME://USER:PASSWORD@HOST.
func urlPasswords(text string) []span {
	var spans []span
	for from := 0; ; {
		i := strings.Index(text[from:], "://")
		if i < 0 {
			return spans
		}
		from += i + len("://")
		authority, _, _ := strings.Cut(text[from:], "://")
		authority, _, _ = strings.Cut(authority, "\n")
		authority, _, _ = strings.Cut(authority, "','") // the next string of a list
		if !strings.Contains(authority, "@") {
			continue
		}
		match := userInfo().FindStringSubmatch(authority)
		if match == nil {
			continue
		}
		user, password, at := match[1], match[2], from+len(match[0])-1
		isPath := strings.Contains(password, "/") && (len(user) == 1 && password[0] == '/' || strings.HasPrefix(user, "git@")) // after a drive, or git's host
		if isImageTag := strings.HasPrefix(text[at:], "@sha256:"); !isImageTag && !isPath && !isStandIn(password) {
			// A development password often repeats the project's name, which is in its paths and imports too.
			isProject := password == user && wordsPattern().MatchString(password)
			spans = append(spans, span{start: at - len(password), end: at, kind: "url-password", onlyHere: isProject})
		}
	}
}

func isStandIn(password string) bool {
	name, hasDollar := strings.CutPrefix(password, "$")
	isVariable := hasDollar && wordsPattern().MatchString(name) &&
		(!strings.ContainsAny(name, digits) || strings.Contains(name, "_"))
	return isVariable || notPassword().MatchString(password) || slices.Contains(standIns, strings.ToLower(password))
}
