package secret

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/prr/internal/base/lazy"
)

// template is a piece of a login that may hold colons and spaces of its own, as ${USER:-app} does.
const template = `\{[^{}\n]*\}|\([\w -]*\)|\[[\w:.-]*\]`

var userPattern = lazy.Regexp(`^(?:` + template + `|[^:])*`)

var templatePattern = lazy.Regexp(template)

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
		`\$\{\w+\}`,                        // a variable in braces
		`\$\(.*\)`,                         // a command, or a variable of make or Kubernetes
		`'[+.&,].*[+.&,]'`,                 // an expression between two strings
	}, "|") + `)$`)
})

// likeTemplate matches the brackets of a template, which a random password can have too.
var likeTemplate = lazy.Regexp(`^(?:[$#%]?\{.*\}.*|\[.*\]|<.*>)$`)

// standIns are what documentation writes in place of a password.
var standIns = []string{"password", "pass", "pwd", "token"}

func isStandIn(password string) bool {
	name, hasDollar := strings.CutPrefix(password, "$")
	isVariable := hasDollar && wordsPattern().MatchString(name) &&
		(!strings.ContainsAny(name, digits) || strings.Contains(name, "_"))
	isTemplate := likeTemplate().MatchString(password) && isNames(password)
	return isVariable || isTemplate || notPassword().MatchString(password) || slices.Contains(standIns, strings.ToLower(password))
}

// repeatsName reports whether a password is the project's name, which is in its paths and imports too.
func repeatsName(user, password string) bool {
	return password == user && (wordsPattern().MatchString(user) || len(user) < minUnguessable && user == strings.ToLower(user))
}

// isPlainUser reports whether a piece of a login is only its user, and that is a name rather than a key.
func isPlainUser(user, piece string) bool {
	return strings.TrimSuffix(piece, ":") == user && !looksRandom(user) && !meaningless(user)
}

// passwordsIn returns what may be the password in a hidden login: as it is written, and as a shell or a URL's reader takes it.
// The rules hide too much rather than too little, so it may end at any of several signs.
func passwordsIn(kind, value string) (found []string) {
	switch kind {
	case curlUserID:
		for _, login := range []string{unquote(value), shellWord(value)} {
			if !strings.HasSuffix(login, ":") { // the password may be too plain to hide by itself
				found = append(found, login)
			}
			for _, cut := range upToEach(login, `|&;<>)"'`) {
				user, endsAtColon := strings.CutSuffix(unquote(cut), ":")
				if endsAtColon && cut != login && (wordsPattern().MatchString(user) || accountName().MatchString(user)) {
					continue // the sign starts the password, so the user is no key
				}
				for _, bare := range withFewerClosers(cut) {
					if _, _, isLogin := splitLogin(bare); isLogin {
						found = append(found, curlSecrets(bare)...)
					}
				}
			}
		}
	case keyKind, possibleKeyKind: // without the name that it is assigned to
		found = append(found, value[strings.LastIndexByte(strings.TrimRight(value, "="), '=')+1:])
	case urlKind:
		for _, password := range slices.DeleteFunc(upToEach(value, "@"), afterHost().MatchString) {
			decoded, _ := url.PathUnescape(password) // empty for a bare %
			found = append(found, password, decoded, shellWord(password), strings.ReplaceAll(password, `\`, ""))
		}
	default: // it may end a sentence
		found = append(found, strings.TrimRight(value, "."))
	}
	return slices.DeleteFunc(found, func(part string) bool { return isStandIn(part) || slices.Contains(fixedPasswords, part) })
}

// withFewerClosers returns text with none, and then with each of the first few, of the signs at its end that may close what holds it.
func withFewerClosers(text string) []string {
	const signs = closers + "]}*"
	bare := strings.TrimRight(text, signs)
	starts := upToEach(text[len(bare):], signs)
	for i := range starts {
		starts[i] = bare + starts[i]
	}
	return starts
}

// upToEach returns text up to each of its first few signs, and then all of it.
func upToEach(text, signs string) (starts []string) {
	const most = 8
	for i := 0; i < len(text) && len(starts) < most; i++ {
		if strings.IndexByte(signs, text[i]) >= 0 {
			starts = append(starts, text[:i])
		}
	}
	return append(starts, text)
}
