package patch

import (
	"slices"
	"strings"
)

// AppliedTo reports whether a file has the hunk's new side, at any offset, and no longer has its old side in place.
// A line of the hunk for which isHidden holds matches any line.
func (h Hunk) AppliedTo(file string, isHidden func(line string) bool) bool {
	side := func(without byte) (texts []string) {
		for _, line := range h.Lines {
			if line.Op != without {
				texts = append(texts, line.Text)
			}
		}
		return texts
	}
	holdsAt := func(lines, part []string, at int) bool {
		return at >= 0 && at+len(part) <= len(lines) && slices.EqualFunc(lines[at:at+len(part)], part, func(have, want string) bool {
			return strings.TrimRight(have, " \t\r\n") == strings.TrimRight(want, " \t\r") || isHidden(want)
		})
	}
	holds := func(lines, part []string) bool {
		for at := range len(lines) + 1 {
			if holdsAt(lines, part, at) {
				return true
			}
		}
		return false
	}
	lines, before, after := slices.Collect(strings.Lines(file)), side(Added), side(Removed)
	return holds(lines, after) && (holds(after, before) || !holdsAt(lines, before, h.Lines[0].Old-1))
}
