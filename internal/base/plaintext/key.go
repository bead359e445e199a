package plaintext

import (
	"slices"
	"strings"
)

// ResemblesKey reports whether a variable's name may be a key pasted in its place, and so must not be shown.
// Names are short words in one case.
func ResemblesKey(name string) bool {
	const long = 20
	mixed := name != strings.ToUpper(name) && name != strings.ToLower(name)
	return mixed && len(name) >= long || slices.ContainsFunc(strings.Split(name, "_"), func(word string) bool { return len(word) >= long })
}
