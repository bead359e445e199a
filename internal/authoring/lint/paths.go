package lint

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/schema"
)

// shortName is the length below which a misspelling must have the right first letter.
const shortName = 5

// misspeltPaths warns of each path that would never seat its role, and is close to one that would.
// Being absent is not enough, since a shared policy names folders that only some repositories have.
func misspeltPaths(root fs.FS, roles []schema.Role) (problems schema.Problems) {
	for _, role := range roles {
		for _, glob := range role.Paths {
			// With one more element, a pattern that has no wildcard is all base.
			start, _ := doublestar.SplitPattern(subject.AreaPattern(glob.Value) + "/*")
			if absent, meant := misspelling(root, start); meant != "" {
				problems = append(problems, schema.Problem{Pos: glob.Pos, Warning: true, Message: fmt.Sprintf("there is no %q; did you mean %q?", absent, meant)})
			}
		}
	}
	return problems
}

// misspelling returns a path up to its first element that does not exist, and the one that was probably meant, if any.
func misspelling(root fs.FS, name string) (absent, meant string) {
	folder := "."
	for element := range strings.SplitSeq(name, "/") {
		entries, _ := fs.ReadDir(root, folder) // one that cannot be listed suggests nothing
		var names []string
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		if element != "." && !slices.Contains(names, element) {
			// Any short name is within two edits of many others.
			names = slices.DeleteFunc(names, func(name string) bool {
				return len(element) < shortName && !strings.HasPrefix(strings.ToLower(element), strings.ToLower(name[:1]))
			})
			if nearest := plaintext.Nearest(element, names); nearest != "" {
				return path.Join(folder, element), path.Join(folder, nearest)
			}
			break
		}
		folder = path.Join(folder, element)
	}
	return "", ""
}
