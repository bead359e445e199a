package patch

import (
	"slices"
	"strings"
)

// Undo returns the file as it was before the hunk. It is ok if the file has the hunk's new side, at any offset,
// and no longer has its old side in place. A line of the hunk for which isHidden holds matches any line.
// A file's hunks must be undone first to last, so that each is at its old line number.
func (h Hunk) Undo(file string, isHidden func(line string) bool) (earlier string, ok bool) {
	if len(h.Lines) == 0 {
		return file, true
	}
	side := func(without byte) (texts []string) {
		for _, line := range h.Lines {
			if line.Op != without {
				texts = append(texts, line.Text+"\n")
			}
		}
		return texts
	}
	holdsAt := func(lines, part []string, at int) bool {
		return at >= 0 && at+len(part) <= len(lines) && slices.EqualFunc(lines[at:at+len(part)], part, func(have, want string) bool {
			return strings.TrimRight(have, " \t\r\n") == strings.TrimRight(want, " \t\r\n") || isHidden(strings.TrimSuffix(want, "\n"))
		})
	}
	// find returns the match nearest to the hunk's own place, or -1.
	find := func(lines, part []string) int {
		from := min(h.Lines[0].Old-1, len(lines))
		for distance := range len(lines) + 1 {
			for _, at := range [...]int{from - distance, from + distance} {
				if holdsAt(lines, part, at) {
					return at
				}
			}
		}
		return -1
	}
	lines, before, after := slices.Collect(strings.Lines(file)), side(Added), side(Removed)
	at := find(lines, after)
	if at < 0 {
		return file, false
	}
	if find(after, before) < 0 {
		// A deletion at the edge of a hunk leaves only context, which the old side has too.
		inOld := holdsAt(before, after, 0) && holdsAt(lines, before, at) ||
			holdsAt(before, after, len(before)-len(after)) && holdsAt(lines, before, at+len(after)-len(before))
		if inOld && len(after) > 0 || holdsAt(lines, before, h.Lines[0].Old-1) {
			return file, false
		}
	}
	return strings.Join(slices.Replace(lines, at, at+len(after), before...), ""), true
}
