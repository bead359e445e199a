package secret

import (
	"slices"
	"strings"
)

const maxUserInfo = 1024

var userInfoBytes = setOf(letters + digits + "-._~%!$&*+;=:@^")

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
		authority := text[from:userInfoBytes.skip(text, from, maxUserInfo)]
		colon, at := strings.IndexByte(authority, ':'), strings.LastIndexByte(authority, '@')
		if colon >= 0 && colon < at && !isStandIn(authority[colon+1:at]) {
			spans = append(spans, span{start: from + colon + 1, end: from + at, kind: "url-password"})
		}
	}
}

func isStandIn(password string) bool {
	name, isVariable := strings.CutPrefix(password, "$")
	isVerb := len(password) == 2 && password[0] == '%'
	oneCase := name == strings.ToUpper(name) || name == strings.ToLower(name)
	return isVerb || isVariable && oneCase && strings.Trim(name, letters+digits+"_") == "" ||
		strings.Trim(password, "*xX.") == "" || slices.Contains(standIns, strings.ToLower(password))
}
