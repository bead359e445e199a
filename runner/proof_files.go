package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/base/filetext"
	"example.com/prr/internal/policy/secret"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/patch"
	"example.com/prr/schema"
)

var errFilesChanged = errors.New("the files have changed since the review began, so tests would judge other code; put them back and resume, or review again")

func (r *run) subjectCanChange() bool {
	return r.Subject.Head == git.Working || r.Subject.Head == git.Index
}

// checkReviewedFiles refuses to test a working folder or an index that does not hold the reviewed code.
func (r *run) checkReviewedFiles(ctx context.Context) error {
	if !r.subjectCanChange() {
		return nil
	}
	now := r.filesDigest(ctx)
	if err := ctx.Err(); err != nil {
		return err
	}
	first, err := do(ctx, r, "tested-files", func(context.Context) (string, error) { return now, r.checkPatchApplied() })
	if err == nil && first != now {
		return errFilesChanged
	}
	return err
}

// filesDigest covers the subject's files and those that git tracks. A report that is saved beside them does not count.
func (r *run) filesDigest(ctx context.Context) (sum string) {
	entries := map[string]git.TreeEntry{}
	if repo, err := git.Open(ctx, r.Dir); err == nil {
		tracked, _ := repo.IndexEntries(ctx) // making the copy reports a broken index
		maps.Copy(entries, tracked)
	}
	if r.Subject.Head == git.Index {
		return digest(fmt.Sprint(entries))
	}
	for _, file := range r.Subject.Files {
		entries[file.Path] = git.TreeEntry{}
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if content, mode, found := r.workingFile(name); found {
			sum = digest(sum, name, string(content), (mode & (fs.ModeSymlink | ownerRuns)).String())
		}
	}
	return sum
}

// ownerRuns is the one permission that git keeps.
const ownerRuns = 0o100

// workingFile reads a regular file of the working folder, or where a link leads.
func (r *run) workingFile(name string) (content []byte, mode fs.FileMode, found bool) {
	full := filepath.Join(r.Dir, name)
	info, err := os.Lstat(full)
	if err != nil || !filepath.IsLocal(name) {
		return nil, 0, false
	}
	if !info.Mode().IsRegular() {
		target, err := os.Readlink(full)
		return []byte(target), info.Mode(), err == nil
	}
	content, err = os.ReadFile(full)
	return content, info.Mode(), err == nil
}

// checkPatchApplied refuses a supplied patch that the working folder does not hold.
func (r *run) checkPatchApplied() error {
	if r.Subject.Kind != schema.SubjectDiff || r.Subject.Base+r.Subject.Head != "" {
		return nil
	}
	for _, changes := range historiesOf(r.Subject.Files) {
		if left := r.notApplied(changes); len(left) > 0 {
			return fmt.Errorf("the tests run on the files here, and %s does not hold the patch; apply it, and resume, or review its commits instead", left[0].Path)
		}
	}
	return nil
}

// historiesOf sorts changes by file. Paths that a rename connects count as one file.
func historiesOf(changes []schema.File) (histories [][]schema.File) {
	joined := map[string]string{}
	key := func(name string) string {
		for joined[name] != "" {
			name = joined[name]
		}
		return name
	}
	for _, change := range changes {
		if from, to := key(change.OldPath), key(change.Path); from != "" && from != to {
			joined[from] = to
		}
	}
	byKey := map[string][]schema.File{}
	for _, change := range changes {
		byKey[key(change.Path)] = append(byKey[key(change.Path)], change)
	}
	for _, name := range slices.Sorted(maps.Keys(byKey)) {
		histories = append(histories, byKey[name])
	}
	return histories
}

// notApplied returns those of one file's changes that cannot be undone in the working folder.
func (r *run) notApplied(changes []schema.File) []schema.File {
	texts := map[string]string{}
	for _, file := range changes {
		for _, name := range []string{file.Path, file.OldPath} {
			if content, _, found := r.workingFile(name); found && name != "" {
				texts[name], _ = filetext.Content{Data: content}.Text()
			}
		}
	}
	// A series has the newest change last, and a log has it first.
	reversed := slices.Clone(changes)
	slices.Reverse(reversed)
	left := undoChanges(maps.Clone(texts), reversed)
	if asLog := undoChanges(texts, changes); len(asLog) < len(left) {
		return asLog
	}
	return left
}

// undoChanges undoes changes, newest first, in the texts of files by path. It returns them from the first that cannot be undone.
func undoChanges(texts map[string]string, changes []schema.File) (left []schema.File) {
	for i, change := range changes {
		text, found := texts[change.Path]
		status, _, _ := strings.Cut(change.Change, ",")
		if patch.Status(status) == patch.Deleted && text != "" || patch.Status(status) == patch.Renamed && !found {
			return changes[i:]
		}
		for _, h := range patch.Hunks(change.Text) {
			var ok bool
			if text, ok = h.Undo(text, secret.HasPlaceholder); !ok {
				return changes[i:]
			}
		}
		texts[change.Path] = text
		// While the old path has a file, nothing shows that the new one came from there.
		if patch.Status(status) == patch.Renamed && texts[change.OldPath] == "" {
			delete(texts, change.Path)
			texts[change.OldPath] = text
		}
	}
	return nil
}
