package subject

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/base/filetext"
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

const reasonOverBudget = "untracked, and past the limit for untracked files"

// addUntracked adds new files to a diff, as git would commit them.
func (r *resolver) addUntracked(ctx context.Context, s *schema.Subject, names []string) error {
	chosen, err := r.chooseUntracked(ctx, s, names)
	if err != nil {
		return err
	}
	slices.Sort(chosen)
	var added []git.FileDiff
	err = r.Repo.AsCommitted(ctx, chosen, func(i int, file git.Stored) error {
		if skip, ok := unreviewable(chosen[i], file); ok {
			s.Skipped = append(s.Skipped, skip)
			return nil
		}
		text, warning := file.Text()
		r.warn(chosen[i], warning)
		f := patch.File{Path: chosen[i], Status: patch.Created, Hunks: patch.Addition(text)}
		if file.IsLink {
			f.NewMode = patch.ModeSymlink
		} else if info, err := os.Lstat(filepath.Join(r.root, f.Path)); err == nil && info.Mode()&0o100 != 0 {
			f.NewMode = patch.ModeExecutable
		}
		added = append(added, git.FileDiff{File: f})
		return nil
	})
	addChanges(s, added, r.Rules)
	return err
}

// chooseUntracked takes text files while their budget lasts, and skips the rest. Those nearest the
// top come first, since a forgotten node_modules is deep, and then the smallest.
func (r *resolver) chooseUntracked(ctx context.Context, s *schema.Subject, names []string) (chosen []string, err error) {
	root, err := os.OpenRoot(r.root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	sizes, skips := make(map[string]int64, len(names)), map[string]schema.Skip{}
	var binaries []string
	for _, name := range names {
		if info, err := root.Lstat(name); err == nil {
			sizes[name] = info.Size()
		}
		if skip, ok := r.skipUntracked(root, name); ok {
			skips[name] = skip
		}
		if isBinary(skips[name]) {
			binaries = append(binaries, name)
		}
	}
	filtered, err := r.Repo.Filtered(ctx, binaries)
	if err != nil {
		return nil, err
	}
	err = r.Repo.AsCommitted(ctx, filtered, func(i int, file git.Stored) error {
		if name := filtered[i]; becomesText(name, file) {
			sizes[name] = file.Size
			delete(skips, name)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(names, func(a, b string) int {
		return cmp.Or(cmp.Compare(strings.Count(a, "/"), strings.Count(b, "/")), cmp.Compare(sizes[a], sizes[b]))
	})
	bytesLeft, over := int64(maxUntrackedBytes), 0
	for _, name := range names {
		skip, ok := skips[name]
		if !ok && (len(chosen) == maxUntrackedFiles || sizes[name] > min(bytesLeft, maxUntrackedFile)) {
			skip, ok = schema.Skip{Path: name, Reason: reasonOverBudget, Gap: true}, true
			over++
		}
		if ok {
			s.Skipped = append(s.Skipped, skip)
		} else {
			chosen, bytesLeft = append(chosen, name), bytesLeft-sizes[name]
		}
	}
	if over > 0 {
		r.notes = append(r.notes, fmt.Sprintf("%s left out, past the limit of %d MiB each, %d MiB or %d files in all; `git add -N` what should be reviewed, and ignore the rest",
			plaintext.Count(over, "untracked file"), maxUntrackedFile>>20, maxUntrackedBytes>>20, maxUntrackedFiles))
	}
	return chosen, nil
}

// skipUntracked returns the entry for a file that could not be reviewed whatever the budget, if this is such.
func (r *resolver) skipUntracked(root *os.Root, name string) (schema.Skip, bool) {
	reason := exclusion(r.Rules, name)
	name, nested := strings.CutSuffix(name, "/")
	if reason != "" {
		return schema.Skip{Path: name, Reason: reason}, true
	}
	if nested {
		return schema.Skip{Path: name, Reason: reasonNested}, true
	}
	start, _, err := git.ReadWorking(root, name, filetext.SampleBytes)
	if err != nil || start.Binary() {
		return unreviewable(name, git.Stored{Content: start, Err: err})
	}
	return schema.Skip{}, false
}
