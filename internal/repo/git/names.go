package git

import (
	"io/fs"
	"path"
	"strings"
	"unicode"
)

// ValidName is fs.ValidPath less its refusal of names that are not UTF-8, which git allows.
func ValidName(name string) bool { return fs.ValidPath(strings.ToValidUTF8(name, "_")) }

// PlainName is the last part of a path, less what macOS or Windows overlook in a name.
func PlainName(name string) string {
	name, _, _ = strings.Cut(path.Base(name), ":")
	return strings.TrimRight(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, name), ". ")
}

// InGitDir reports whether any system would take a part of a path for .git.
func InGitDir(name string) bool {
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '/' || r == '\\' }) {
		if plain := PlainName(part); plain == ".git" || plain == "git~1" {
			return true
		}
	}
	return false
}
