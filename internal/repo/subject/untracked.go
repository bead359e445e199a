package subject

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/patch"
	"example.com/prr/schema"
)

// Nobody chose the untracked files, and they are often data or build output. So they get a budget
// of their own, and cannot push the real change past a limit.
const (
	maxUntrackedFile  = 1 << 20
	maxUntrackedBytes = 4 << 20
	maxUntrackedFiles = 1000
)

// addUntracked adds new files to a diff while their budget lasts: those nearest the top first, since
// a forgotten node_modules is deep, and then the smallest.
func (r *resolver) addUntracked(s *schema.Subject, names []string) error {
	if len(names) == 0 {
		return nil
	}
	root, err := os.OpenRoot(r.root)
	if err != nil {
		return err
	}
	defer root.Close()
	sizes := make(map[string]int64, len(names))
	for _, name := range names {
		if info, err := root.Lstat(name); err == nil {
			sizes[name] = info.Size()
		}
	}
	slices.SortStableFunc(names, func(a, b string) int {
		return cmp.Or(cmp.Compare(strings.Count(a, "/"), strings.Count(b, "/")), cmp.Compare(sizes[a], sizes[b]))
	})
	var added []git.FileDiff
	bytesLeft, over := int64(maxUntrackedBytes), 0
	for _, name := range names {
		if len(added) == maxUntrackedFiles {
			bytesLeft = 0
		}
		change, skip := r.readUntracked(root, name, min(bytesLeft, maxUntrackedFile))
		if skip.Reason == reasonTooLarge {
			skip.Reason = "untracked, and past the limit for untracked files"
			over++
		}
		if skip.Reason != "" {
			s.Skipped = append(s.Skipped, skip)
			continue
		}
		added, bytesLeft = append(added, change), bytesLeft-sizes[name]
	}
	if over > 0 {
		r.notes = append(r.notes, fmt.Sprintf("%s left out, past the limit of %d MiB each, %d MiB or %d files in all; `git add -N` what should be reviewed, and ignore the rest",
			plaintext.Count(over, "untracked file"), maxUntrackedFile>>20, maxUntrackedBytes>>20, maxUntrackedFiles))
	}
	slices.SortFunc(added, func(a, b git.FileDiff) int { return strings.Compare(a.Path, b.Path) })
	addChanges(s, added, r.Rules)
	return nil
}

func (r *resolver) readUntracked(root *os.Root, name string, limit int64) (git.FileDiff, schema.Skip) {
	name, nested := strings.CutSuffix(name, "/")
	if reason := exclusion(r.Rules, name); reason != "" {
		return git.FileDiff{}, schema.Skip{Path: name, Reason: reason}
	}
	if nested {
		return git.FileDiff{}, schema.Skip{Path: name, Reason: reasonNested}
	}
	content, isLink, err := git.ReadWorking(root, name, limit)
	if err != nil {
		return git.FileDiff{}, unreadable(name, err)
	}
	if skip, ok := unreviewable(name, content); ok {
		return git.FileDiff{}, skip
	}
	text, warning := content.Text()
	r.warn(name, warning)
	f := patch.File{Path: name, Status: patch.Created, Hunks: patch.Addition(text)}
	if isLink {
		f.NewMode = patch.ModeSymlink
	}
	return git.FileDiff{File: f}, schema.Skip{}
}
