package plaintext

import (
	"strings"
	"unicode"
)

// ShellWord returns text as one word of a POSIX shell command, quoted only if it has to be.
// Use it for every path or name in a command that the user is told to run.
func ShellWord(text string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./:@+,", r)
	}
	if text != "" && !strings.ContainsFunc(text, special) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
