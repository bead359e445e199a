package linter

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"example.com/prr/internal/policy/secret"
	"example.com/prr/internal/repo/patch"
	"example.com/prr/internal/repo/snapshot"
	"example.com/prr/schema"
)

// slack is how far apart two diffs may put the removal of one line.
const slack = 3

// Remaining returns those of some deleted files that the linter's version still has.
func (c *Change) Remaining(deleted []string) []string {
	if c.Working == nil || c.Untouched {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(deleted), func(path string) bool {
		_, err := c.Working.Read(path)
		// The change may have left a link in the place of the file's folder.
		return err != nil || slices.ContainsFunc(c.Subject.Files, func(entry schema.File) bool {
			return isLink(entry) && strings.HasPrefix(path, entry.Path+"/")
		})
	})
}

func isLink(entry schema.File) bool { return strings.Contains(entry.Change, "symbolic link") }

// compare sets the linter's version of a file against the reviewed one. If neither can be read, they count as the same.
func (c *Change) compare(path string, f *file) {
	entries, touched := c.entries[path]
	working, err := c.Working.Read(path)
	asReviewed := c.Untouched
	if touched && c.Disk != nil {
		info, missing := fs.Lstat(c.Disk, path)
		if len(entries) == 0 {
			if errors.Is(missing, fs.ErrNotExist) {
				_, f.unseen = c.Reviewed.Read(path, false)
				return
			}
		} else if missing == nil && info.Mode()&fs.ModeSymlink != 0 && slices.ContainsFunc(entries, isLink) {
			return
		} else if text, unread := snapshot.FromFS(c.Disk).Read(path); err != nil || unread != nil || text != working {
			asReviewed = asReviewed && err != nil
			working, err = text, unread
		}
	}
	switch {
	case asReviewed:
	case err != nil:
		if f.unseen = errors.Is(err, fs.ErrNotExist); !f.unseen && len(entries) > 0 && c.Reviewed.After != nil {
			_, err := c.Reviewed.After.Read(path)
			f.unseen = err == nil
		}
	case c.Subject.Head != "":
		c.compareWithCommit(path, working, f)
	case c.Subject.Kind != schema.SubjectDiff:
		f.unseen = len(entries) > 0 && !c.same(entries[0].Text, working)
	case len(entries) == 1:
		_, f.toReviewed, f.unseen = c.undo(entries[0].Text, splitLines(working))
	default:
		// git log lists a series from its newest patch, and git format-patch from its oldest.
		reversed := slices.Clone(entries)
		slices.Reverse(reversed)
		f.unseen = c.lacks(entries, working) && c.lacks(reversed, working)
	}
}

func (c *Change) compareWithCommit(path, working string, f *file) {
	reviewed, err := c.Reviewed.After.Read(path)
	if f.foreign = errors.Is(err, fs.ErrNotExist); err != nil || reviewed == working {
		return
	}
	f.toReviewed = align(working, reviewed)
	before, existed := c.Reviewed.Read(path, true)
	f.unseen = existed && before == working
	// The linter's version lacks the change where it takes one of the change's own edits to get from there.
	for _, hunk := range f.toReviewed {
		for _, line := range hunk.Lines {
			if f.unseen || line.Op == patch.Kept {
				continue
			}
			f.unseen = line.Op == patch.Added && slices.ContainsFunc(f.added, func(own patch.Line) bool { return own.New == line.New }) ||
				line.Op == patch.Removed && slices.ContainsFunc(f.removed, func(own patch.Line) bool {
					return max(own.New-line.New, line.New-own.New) <= slack && c.same(own.Text, line.Text)
				})
		}
	}
}

// lacks reports whether patches, the newest first, cannot all be taken back from a text.
func (c *Change) lacks(series []schema.File, text string) (lacking bool) {
	lines := splitLines(text)
	for _, entry := range series {
		if lines, _, lacking = c.undo(entry.Text, lines); lacking {
			break
		}
	}
	return lacking
}

// undo takes a patch back, which shows that it was applied. Each hunk may have moved, and then moves
// leads from the lines to where the patch has them.
func (c *Change) undo(hunks string, lines []string) (before []string, moves []patch.Hunk, lacking bool) {
	has := func(side []string, at int) bool {
		return at >= 0 && at+len(side) <= len(lines) && slices.EqualFunc(side, lines[at:at+len(side)], c.same)
	}
	done, offset := 0, 0
	for _, hunk := range patch.Hunks(hunks) {
		if len(hunk.Lines) == 0 {
			continue
		}
		old, now, first := sideOf(hunk, patch.Added), sideOf(hunk, patch.Removed), hunk.Lines[0].New
		at, expected := -1, min(max(first-1+offset, done), len(lines))
		for distance := 0; at < 0 && distance <= len(lines); distance++ {
			if has(now, expected+distance) {
				at = expected + distance
			} else if expected-distance >= done && has(now, expected-distance) {
				at = expected - distance
			}
		}
		// What is left after a removal at a hunk's edge is also there before it.
		if removed := len(old) - len(now); at < 0 || removed > 0 && (has(old, at) || has(old, at-removed)) {
			return nil, nil, true
		}
		// If the old lines are nearer to the hunk's place, the new ones are only a copy of them.
		distance := max(at-expected, expected-at)
		for i := max(expected-distance+1, done); i < expected+distance; i++ {
			if (i+len(old) <= at || i >= at+len(now)) && has(old, i) {
				return nil, nil, true
			}
		}
		if moved := at + 1 - max(first, 1); moved != offset {
			var move patch.Hunk
			// Lines may have been inserted anywhere since the last hunk, so each may be a reviewed one, if there are any between.
			op, start := byte(patch.Removed), min(done-offset+1, first)
			if start < first {
				op = patch.Kept
			}
			for inserted := moved - offset; inserted > 0; inserted-- {
				move.Lines = append(move.Lines, patch.Line{Op: op, Old: at + 1 - inserted, New: max(first-inserted, start)})
			}
			move.Lines = append(move.Lines, patch.Line{Op: patch.Kept, Old: at + 1, New: first})
			moves, offset = append(moves, move), moved
		}
		before, done = append(append(before, lines[done:at]...), old...), at+len(now)
	}
	return append(before, lines[done:]...), moves, false
}

func sideOf(hunk patch.Hunk, without byte) (lines []string) {
	for _, line := range hunk.Lines {
		if line.Op != without {
			lines = append(lines, line.Text)
		}
	}
	return lines
}

func splitLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSuffix(line, "\n"))
	}
	return lines
}

// same compares a text of the subject with one of the working folder, whose checkout may have changed its line ends.
func (c *Change) same(reviewed, working string) bool {
	plain := func(text string) string { return strings.TrimPrefix(strings.ReplaceAll(text, "\r", ""), "\ufeff") }
	if reviewed, working = plain(reviewed), plain(working); reviewed == working {
		return true
	}
	hidden := secret.Placeholders(reviewed)
	if len(hidden) == 0 || c.Hide == nil {
		return false
	}
	start, _, _ := strings.Cut(reviewed, hidden[0])
	return strings.HasPrefix(working, start) && c.Hide(working) == reviewed
}
