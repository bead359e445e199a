package subject

import (
	"fmt"
	"strings"

	"example.com/prr/internal/repo/patch"
	"example.com/prr/schema"
)

// Shape is the same for two subjects that differ only in the text of their lines and prose.
func Shape(s schema.Subject) string {
	var shape strings.Builder
	fmt.Fprintf(&shape, "%q %q", s.PR.Author, s.PR.Labels)
	for _, skip := range s.Skipped {
		fmt.Fprintf(&shape, "\n%q", skip.Path)
	}
	for _, f := range s.Files {
		fmt.Fprintf(&shape, "\n%q %q", f.Path, f.OldPath)
		if s.Kind != schema.SubjectDiff {
			continue
		}
		for _, hunk := range patch.Hunks(f.Text) {
			shape.WriteByte('@')
			for _, line := range hunk.Lines {
				shape.WriteByte(line.Op)
			}
		}
	}
	return shape.String()
}
