package secret

import (
	"encoding/base64"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/kballard/go-shellquote"

	"example.com/prr/internal/base/lazy"
)

// CommandLines is how many lines a curl command may have. No other secret is as far from the words that mark it.
const CommandLines = 12

const (
	curlUserID = "curl-auth-user"
	// closers may end a command or a sentence, or be the end of its password.
	closers = `);,."'`
)

// curlLead matches the start of gitleaks' pattern for curl, which reaches over all the options before the
// one with the secret. It is cut, so that each option of a command is judged by itself.
var curlLead = lazy.Regexp(`^\\bcurl\\b.*?\{1,5\}\)`)

func isCurl(kind string) bool { return strings.HasPrefix(kind, "curl-") }

// commandEnd returns how far the options of a command may reach.
func commandEnd(text string, from int) int {
	const maxBytes = 64 << 10
	rest := text[from:min(len(text), from+maxBytes)]
	end := from + len(rest)
	for range CommandLines {
		_, rest, _ = strings.Cut(rest, "\n")
	}
	return end - len(rest)
}

// loginOption matches -u and its kin. The groups are the next string of a list of arguments, or else the next word.
var loginOption = sync.OnceValue(func() *regexp.Regexp {
	const option, gap = `[\s"'](?:-[a-zA-Z]*?[uU]|--(?:proxy-)?user)`, `(?:["'],\s*|=|[ \t]*(?:\\\r?\n[+-]?[ \t]*)?)`
	const yamlItem = `- (?:-[uU]|--(?:proxy-)?user)\r?\n[ \t]*- `
	const listItem = `["'](?:,\s*|\s+(?:- )?)("(?:\\.|[^"\\\r\n])*"|'(?:\\.|[^'\\\r\n])*')`
	// A quote opens at the start, after a colon, or if it closes within the word.
	// Any other ends the string that holds the command.
	const quoted, inner = `"(?:\\"|[^"\r\n])*"\B|'[^'\r\n]*'\B`, `'[^\s"',)\]}][^\s"']*'|"[^\s"',:+)\]}>\\][^\s"'\\]*"`
	const domain, bare = `[A-Z]+\\\b`, template + `|\\[^\s"nrt]|[^\s"'\x60\\]`
	return regexp.MustCompile(option + listItem + `|(?:` + yamlItem + `|` + option + gap + `)` +
		`((?:` + quoted + `|` + domain + `)?(?::(?:` + quoted + `)|` + inner + `|` + bare + `)*)`)
})

// notLogin matches what other programs take after -u: a user and group by number, a date's format, and the rest of -url.
var notLogin = lazy.Regexp(`^(?:\d{1,5}:\d{1,5}$|\+%|[\w=]*://)`)

// curlLogins finds each USER:PASSWORD that follows -u within reach of the word curl.
func curlLogins(text string) []span {
	var commands []window
	for _, at := range places(text, "curl") {
		if last := len(commands) - 1; last >= 0 && at <= commands[last].to {
			commands[last].to = commandEnd(text, at)
		} else {
			commands = append(commands, window{at, commandEnd(text, at)})
		}
	}
	var spans []span
	for _, w := range commands {
		for _, match := range loginOption().FindAllStringSubmatchIndex(text[w.from:w.to], -1) {
			start, end := w.from+match[4], w.from+match[5]
			if match[2] >= 0 { // the list stays a list
				start, end = w.from+match[2]+1, w.from+match[3]-1
			}
			written := text[start:end]
			login := shellWord(written)
			user, password, found := splitLogin(login)
			// Code or a command may supply the password, in which case the user is no key.
			isCutShort := password == "" && end < len(text) && strings.IndexByte("\\\"'`", text[end]) >= 0
			isSupplied := (isCutShort || joinedIn().MatchString(written)) && !looksRandom(user)
			if found && !isSupplied && len(curlSecrets(login)) > 0 && !notLogin().MatchString(login) {
				onlyHere := repeatsName(user, strings.TrimRight(password, closers))
				spans = append(spans, span{start: start, end: end, kind: curlUserID, onlyHere: onlyHere, user: unquote(user)})
			}
		}
	}
	return spans
}

// shellWord returns what a shell passes on for a word. One that no shell would take, as from a list in code, stays as written.
func shellWord(written string) string {
	words, err := shellquote.Split(written)
	if err != nil {
		return written
	}
	return strings.Join(words, " ") // a template may hold spaces
}

func unquote(text string) string { return strings.Trim(text, `"'`) }

// fixedPasswords are what services want for a password when the user is the key.
var fixedPasswords = []string{"x-oauth-basic", "api_token", "api_key"}

// joinedIn matches code that puts a password between two strings.
var joinedIn = lazy.Regexp(`^[^:]*:(?:"\+[\w.]+\+"|["'] [+.&] .* [+.&] ["'])`)

// curlSecrets returns the secret parts of a login: the password, and a user that may be a key.
func curlSecrets(login string) (parts []string) {
	user, password, _ := splitLogin(login)
	user, password = unquote(user), unquote(password)
	trimmed := strings.TrimRight(password, closers)
	isFixed := isStandIn(password) || isStandIn(trimmed) || slices.Contains(fixedPasswords, trimmed)
	if !isFixed {
		parts = append(parts, password)
	}
	isWords := wordsPattern().MatchString(trimmed) && !strings.ContainsAny(trimmed, digits)
	if !isStandIn(user) && (password == "" || slices.Contains(fixedPasswords, trimmed) || looksRandom(user) && (isFixed || isWords)) {
		parts = append(parts, user)
	}
	return parts
}

// accountName matches a name with one digit within a word, such as k8s-deployer.
var accountName = lazy.Regexp(`^[a-z_.-]{1,12}\d[a-z_.-]{1,14}$`)

func looksRandom(value string) bool {
	const least = 12
	return len(value) >= least && valueBytes.skip(value, 0, len(value)) == len(value) &&
		!wordsPattern().MatchString(value) && !accountName().MatchString(value)
}

// unknownPart returns what somebody would have to guess of a secret. A login's user is no secret, even in base64.
func unknownPart(kind, value string) string {
	if kind == urlKind {
		value, _, _ = strings.Cut(value, "@") // the rest may be the host
		if decoded, err := url.PathUnescape(value); err == nil {
			return decoded
		}
	}
	if !isCurl(kind) {
		return value
	}
	if decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(value, "=")); err == nil && utf8.Valid(decoded) {
		value = string(decoded)
	} else {
		value = shellWord(value)
	}
	if parts := curlSecrets(value); len(parts) > 0 {
		return parts[0]
	}
	return ""
}
