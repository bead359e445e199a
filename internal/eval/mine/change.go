package mine

import (
	"context"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/patch"
)

// change is what a commit did to source code, tests and documents aside.
type change struct {
	// files has the most changed first.
	files []fileChange
	// lines counts those that were added or removed.
	lines int
	// removed holds the lines of code that went, from any file.
	removed []string
}

type fileChange struct {
	path, oldPath string
	added, lines  int
	// touched numbers the old lines of code that were removed or, where code was only added, the lines beside it.
	touched []int
	// onlyAdds says that no line of code was removed.
	onlyAdds bool
}

func (c change) has(path string) bool {
	return slices.ContainsFunc(c.files, func(f fileChange) bool { return f.path == path })
}

// inherited reports whether at least half of some lines that the change wrote are much like lines that it
// removed. It then only moved or retouched them, and their fault is likely to be older.
func (c change) inherited(lines []git.Origin) bool {
	const maxCompared = 300 // bytes; the cost of a comparison grows with its square
	alike := 0
	for _, line := range lines {
		text := strings.TrimSpace(line.Text)
		if slices.ContainsFunc(c.removed, func(old string) bool {
			longer := max(len(old), len(text))
			return old == text || longer <= maxCompared && 2*levenshtein.ComputeDistance(old, text) < longer
		}) {
			alike++
		}
	}
	return 2*alike >= len(lines)
}

func (m *miner) changeOf(ctx context.Context, c git.Logged) (change, error) {
	var base string
	if len(c.Parents) > 0 {
		base = c.Parents[0]
	}
	diffs, err := m.repo.Diff(ctx, base, c.ID, git.Scope{Wanted: func(f patch.File) bool { return !m.notSource.MatchString(f.Path) }})
	var all change
	for _, d := range diffs {
		f, hasCode := fileChange{path: d.Path, oldPath: d.Path}, false
		if d.OldPath != "" {
			f.oldPath = d.OldPath
		}
		var beside []int
		for _, hunk := range patch.Hunks(d.Hunks) {
			for i, line := range hunk.Lines {
				isCode := !m.notCode.MatchString(line.Text)
				switch line.Op {
				case patch.Kept:
					if slices.ContainsFunc(hunk.Lines[max(0, i-1):min(i+2, len(hunk.Lines))], func(l patch.Line) bool { return l.Op == patch.Added }) {
						beside = append(beside, line.Old)
					}
					continue
				case patch.Added:
					f.added++
				default:
					if isCode {
						f.touched, all.removed = append(f.touched, line.Old), append(all.removed, strings.TrimSpace(line.Text))
					}
				}
				f.lines, hasCode = f.lines+1, hasCode || isCode
			}
		}
		if f.onlyAdds = len(f.touched) == 0; f.onlyAdds {
			f.touched = beside
		}
		if all.lines += f.lines; hasCode && d.Status != patch.Deleted {
			all.files = append(all.files, f)
		}
	}
	slices.SortStableFunc(all.files, func(a, b fileChange) int { return b.lines - a.lines })
	return all, err
}

// origins says who wrote the lines that a fix touched. With removedOnly, the lines beside its additions do not count.
func (m *miner) origins(ctx context.Context, fix git.Logged, fixed change, since string, removedOnly bool) ([]git.Origin, error) {
	var all []git.Origin
	for _, f := range fixed.files {
		if len(f.touched) == 0 || removedOnly && f.onlyAdds {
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
