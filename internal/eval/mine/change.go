package mine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/patch"
)

// change is what a commit did to source code, tests and documents aside.
type change struct {
	// files has the most changed first.
	files []fileChange
	// lines counts those that were added or removed, and size those of tests and documents too.
	lines, size int
	// removed holds the lines of code that went, from any file.
	removed []string
}

type fileChange struct {
	path, oldPath string
	lines         int
	// touched numbers the old lines of code that were removed or, where code was only added, the lines beside it.
	touched []int
	// adds says that a line of code was added, and onlyAdds that none was removed.
	adds, onlyAdds bool
}

// meets reports whether a later change to a file is to one of these.
func (c change) meets(later fileChange) bool {
	return slices.ContainsFunc(c.files, func(f fileChange) bool { return f.path == later.oldPath })
}

// inherited reports whether at least half of some lines that the change wrote are much like lines that it
// removed. It then only moved or retouched them, and their fault is likely to be older.
func (c change) inherited(lines []git.Origin) bool {
	const maxCompared = 300 // characters; the cost of a comparison grows with its square
	alike := 0
	for _, line := range lines {
		text := strings.TrimSpace(line.Text)
		if slices.ContainsFunc(c.removed, func(old string) bool {
			longer := max(utf8.RuneCountInString(old), utf8.RuneCountInString(text))
			return old == text || longer <= maxCompared && 2*levenshtein.ComputeDistance(old, text) < longer
		}) {
			alike++
		}
	}
	return 2*alike >= len(lines)
}

// changeOf is empty for a commit that is too large to read.
func (m *miner) changeOf(ctx context.Context, c git.Logged) (change, error) {
	all, known := m.changes[c.ID]
	if known {
		return all, nil
	}
	var base string
	if len(c.Parents) > 0 {
		base = c.Parents[0]
	}
	diffs, err := m.repo.Diff(ctx, base, c.ID, git.Scope{})
	if err != nil && !errors.Is(err, git.ErrDiffTooLarge) {
		return all, err
	}
	for _, d := range diffs {
		lines := strings.Count(d.Hunks, "\n+") + strings.Count(d.Hunks, "\n-")
		if all.size += lines; m.notSource.MatchString(d.Path) || d.Is(patch.ModeSubmodule) {
			continue
		}
		f := fileChange{path: d.Path, oldPath: cmp.Or(d.OldPath, d.Path), lines: lines}
		var beside []int
		for _, hunk := range patch.Hunks(d.Hunks) {
			code := slices.DeleteFunc(hunk.Lines, func(l patch.Line) bool { return !m.isCode(d.Path, l.Text) })
			for i, line := range code {
				switch line.Op {
				case patch.Kept:
					if slices.ContainsFunc(code[max(0, i-1):min(i+2, len(code))], func(l patch.Line) bool { return l.Op == patch.Added }) {
						beside = append(beside, line.Old)
					}
				case patch.Added:
					f.adds = true
				default:
					f.touched, all.removed = append(f.touched, line.Old), append(all.removed, strings.TrimSpace(line.Text))
				}
			}
		}
		if f.onlyAdds = len(f.touched) == 0; f.onlyAdds {
			f.touched = beside
		}
		if all.lines += lines; f.adds || !f.onlyAdds {
			all.files = append(all.files, f)
		}
	}
	slices.SortStableFunc(all.files, func(a, b fileChange) int { return b.lines - a.lines })
	m.changes[c.ID] = all
	return all, nil
}

// origins says who wrote the lines that a fix touched. With removedOnly, the lines beside its additions do not count.
func (m *miner) origins(ctx context.Context, fix git.Logged, fixed change, since string, removedOnly bool) ([]git.Origin, error) {
	var all []git.Origin
	for _, f := range fixed.files {
		// Given no commits to search, git would blame the working folder.
		if since == fix.Parents[0] || len(f.touched) == 0 || removedOnly && f.onlyAdds {
			continue
		}
		origins, err := m.repo.Blame(ctx, since, fix.Parents[0], f.oldPath, f.touched...)
		if err != nil {
			return nil, err
		}
		all = append(all, origins...)
	}
	return all, nil
}
