package git

import (
	"context"
	"iter"
	"strings"
)

// Git tags each entry of the index. Any other tag marks a file that it was told not to look at.
const tagOrdinary, tagConflict = "H", "M"

// indexedFile is one entry of the index.
type indexedFile struct {
	TreeEntry
	name, tag string
}

func (f indexedFile) unwatched() bool {
	return f.tag != tagOrdinary && f.tag != tagConflict || f.IsSubmodule()
}

// listIndex returns what indexedFiles reads.
func (r *Repo) listIndex(ctx context.Context) (string, error) {
	return r.git.text(ctx, "ls-files", "-z", "--stage", "-v")
}

// indexedFiles allocates nothing, since a run goes through the whole index several times.
func indexedFiles(listing string) iter.Seq[indexedFile] {
	return func(yield func(indexedFile) bool) {
		for record := range strings.SplitSeq(listing, "\x00") {
			about, name, found := strings.Cut(record, "\t")
			tag, about, _ := strings.Cut(about, " ")
			mode, about, _ := strings.Cut(about, " ")
			id, _, _ := strings.Cut(about, " ")
			if found && !yield(indexedFile{TreeEntry{mode, id}, name, tag}) {
				return
			}
		}
	}
}

// Unwatched lists the entries that git commits as the index has them, whatever files the working folder holds:
// those marked assume-unchanged or skip-worktree, as all outside a sparse checkout are, and submodules.
func (r *Repo) Unwatched(ctx context.Context) (map[string]TreeEntry, error) {
	listing, err := r.listIndex(ctx)
	entries := map[string]TreeEntry{}
	for file := range indexedFiles(listing) {
		if file.unwatched() {
			entries[file.name] = file.TreeEntry
		}
	}
	return entries, err
}
