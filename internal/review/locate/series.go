package locate

import (
	"slices"

	"example.com/prr/internal/repo/patch"
)

// afterLaterPatches renumbers a match in one patch of a series as the last leaves the file.
// If a patch removes all its lines, it becomes a match on that patch's old side.
func (m match) afterLaterPatches() match {
	for _, f := range m.page.later {
		var edits []patch.Line
		for _, h := range patch.Hunks(f.Text) {
			edits = append(edits, slices.DeleteFunc(h.Lines, func(l patch.Line) bool { return l.Op == patch.Kept })...)
		}
		moved, shift := match{page: &page{}, first: -1}, 0
		for i, l := range m.page.lines {
			removed := false
			for ; len(edits) > 0 && edits[0].Old <= l.number; edits = edits[1:] {
				if edits[0].Op == patch.Added {
					shift++
				} else {
					shift, removed = shift-1, edits[0].Old == l.number
				}
			}
			if removed {
				continue
			}
			if m.first <= i && i <= m.last {
				if moved.last = len(moved.page.lines); moved.first < 0 {
					moved.first = moved.last
				}
			}
			l.number += shift
			moved.page.lines = append(moved.page.lines, l)
		}
		if moved.first < 0 {
			return match{page: &page{old: true, lines: m.page.lines}, first: m.first, last: m.last}
		}
		m = moved
	}
	return m
}
