package lint

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/bmatcuk/doublestar/v4"

	"example.com/prr/internal/repo/subject"
	"example.com/prr/schema"
)

// missingPaths warns of each path of a role that starts with a name which the repository lacks.
// Were it misspelt, the role would never be seated.
func missingPaths(root fs.FS, roles []schema.Role) (problems schema.Problems) {
	for _, role := range roles {
		for _, glob := range role.Paths {
			// With one more element, a pattern that has no wildcard is all base.
			start, _ := doublestar.SplitPattern(subject.AreaPattern(glob.Value) + "/*")
			if _, err := fs.Stat(root, start); errors.Is(err, fs.ErrNotExist) {
				problems = append(problems, schema.Problem{
					Pos: glob.Pos, Warning: true, Message: fmt.Sprintf("there is no %s; paths start at the top of the repository", start),
				})
			}
		}
	}
	return problems
}
