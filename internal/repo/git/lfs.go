package git

import (
	"strings"

	"example.com/prr/internal/base/lazy"
)

var lfsPointer = lazy.Regexp(`\A(version https://git-lfs\S+\n)?(ext-\S+ sha256:[0-9a-f]{64}\n)*oid sha256:[0-9a-f]{64}(\nsize \d+)?\n?\z`)

// IsLFSPointer reports whether text is what Git LFS stores in place of a file, or as much of that as a hunk shows.
func IsLFSPointer(text string) bool {
	return strings.Contains(text, "oid sha256:") && lfsPointer().MatchString(text)
}
