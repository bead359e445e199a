package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// template is a piece of a login that may hold colons and spaces of its own, as ${USER:-app} does.
const template = `\{[^{}\n]*\}|\([\w -]*\)|\[[\w:.-]*\]`

var userPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:` + template + `|[^:])*`) })

var templatePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(template) })

// splitLogin cuts USER:PASSWORD at the first colon outside a template.
func splitLogin(login string) (user, password string, found bool) {
	user = userPattern().FindString(login)
	password, found = strings.CutPrefix(login[len(user):], ":")
	return user, password, found
}

// notPassword matches what else stands in a password's place.
var notPassword = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + strings.Join([]string{
		`[*xX.]*`,                          // blanked out
		`%.|%\(\w+\)s`,                     // a format's verb
		`\$(?:\d|[A-Z_][A-Z\d_]*|[a-z_]+)`, // a variable in one case
		`\$\(.*\)`,                         // a command, or a variable of make or Kubernetes
		`'[+.&,].*[+.&,]'`,                 // an expression between two strings
		`[$#%]?\{.*\}.*|\[.*\]|<.*>`,       // a template
	}, "|") + `)$`)
})

// standIns are what documentation writes in place of a password.
var standIns = []string{"password", "passwd", "pass", "pwd", "pw", "secret", "token"}

func isStandIn(password string) bool {
	name, hasDollar := strings.CutPrefix(password, "$")
	isVariable := hasDollar && wordsPattern().MatchString(name) &&
		(!strings.ContainsAny(name, digits) || strings.Contains(name, "_"))
	return isVariable || notPassword().MatchString(password) || slices.Contains(standIns, strings.ToLower(password))
}

// repeatsName reports whether a password is the project's name, which is in its paths and imports too.
func repeatsName(user, password string) bool {
	return password == user && (wordsPattern().MatchString(user) || len(user) < minUnguessable && user == strings.ToLower(user))
}

// passwordsIn returns what may be the password in a hidden login. The rules hide too much rather than
// too little, so it may end at any of several places, and a shell may take its backslashes out.
func passwordsIn(kind, value string) []string {
	const mostEnds = 8
	var found []string
	endAt := func(password, signs string) {
		for i := 0; i < len(password) && len(found) < mostEnds; i++ {
			if strings.IndexByte(signs, password[i]) >= 0 {
				found = append(found, password[:i])
			}
		}
		found = append(found, password)
	}
	switch kind {
	case curlUserID:
		for _, part := range curlSecrets(value) {
			endAt(part, "|&;<>)")
			found = append(found, strings.TrimRight(part, closers))
		}
	case urlKind:
		endAt(value, "@")
	}
	for _, password := range found {
		found = append(found, strings.ReplaceAll(password, `\`, ""))
	}
	return slices.DeleteFunc(found, func(password string) bool {
		return isStandIn(password) || kind == urlKind && afterHost().MatchString(password)
	})
}
