package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// userInfo matches USER:PASSWORD@, where a template may supply the user.
var userInfo = sync.OnceValue(func() *regexp.Regexp {
	const plain, template = `\w.~%!$&*+;=@^`, `#?\{+[^{}]*\}+|\([\w ]*\)|<[\w-]*>`
	return regexp.MustCompile(`^((?:[` + plain + `-]|` + template + `)*):([` + plain + `:(),'-]*)@`)
})

// notPassword matches what else stands between a colon and an @.
var notPassword = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + strings.Join([]string{
		`[*xX.]*`,                           // blanked out
		`%.|%\(\w+\)s`,                      // a format's verb
		`\$(?:\d|[A-Z_][A-Z\d_]*|[a-z_]+)`,  // a variable in one case
		`\$\(\w+\)`,                         // a variable of make or Kubernetes
		`'[+.&,].*[+.&,]'`,                  // an expression between two strings
		`\d{2,5}(?:;\w+=|,[\w.-]+:\d+\b).*`, // a port, and then settings or more hosts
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
		authority := text[from:]
		if end := strings.IndexAny(authority, "/\n"); end >= 0 {
			authority = authority[:end]
		}
		authority, _, _ = strings.Cut(authority, "','") // the next string of a list
		if !strings.Contains(authority, "@") {
			continue
		}
		match := userInfo().FindStringSubmatch(authority)
		if match == nil {
			continue
		}
		user, password, at := match[1], match[2], from+len(match[0])-1
		if isImageTag := strings.HasPrefix(text[at:], "@sha256:"); !isImageTag && !isStandIn(password) {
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

// curlPassword returns the secret part of the argument in curl -u USER:PASSWORD, or "".
func curlPassword(argument string) string {
	user, password, _ := strings.Cut(argument, ":")
	if password = strings.Trim(password, `"'`); password == "" {
		password = strings.Trim(user, `"'`)
	}
	if isStandIn(password) || strings.HasPrefix(password, "${") {
		return ""
	}
	return password
}
