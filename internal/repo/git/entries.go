package git

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// TreeEntry is what a commit or the index has at one path: a file, a link or a submodule.
type TreeEntry struct{ Mode, ID string }

// IsLink reports whether it is a symbolic link.
func (e TreeEntry) IsLink() bool { return e.Mode == modeSymlink }

// IsExecutable reports whether it is a file that can be run.
func (e TreeEntry) IsExecutable() bool { return e.Mode == "100755" }

// IsSubmodule reports whether it is a submodule, whose ID is a commit's.
func (e TreeEntry) IsSubmodule() bool { return e.Mode == modeSubmodule }

// Holds reports whether the entry's content is exactly these bytes, of which there are size.
func (e TreeEntry) Holds(content io.Reader, size int64) bool {
	sum := sha1.New()
	if len(e.ID) == 2*sha256.Size {
		sum = sha256.New()
	}
	fmt.Fprintf(sum, "blob %d\x00", size)
	_, err := io.Copy(sum, content)
	return err == nil && fmt.Sprintf("%x", sum.Sum(nil)) == e.ID
}

// CommitEntries lists a commit, given by id, by path.
func (r *Repo) CommitEntries(ctx context.Context, id string) (map[string]TreeEntry, error) {
	return r.treeEntries(ctx, 2, "ls-tree", "-r", "-z", id)
}

// IndexEntries lists the index by path.
func (r *Repo) IndexEntries(ctx context.Context) (map[string]TreeEntry, error) {
	return r.treeEntries(ctx, 1, "ls-files", "-z", "--stage")
}

// Entries lists a commit, given by id, or what a commit of Index would hold.
func (r *Repo) Entries(ctx context.Context, rev string) (map[string]TreeEntry, error) {
	if rev != Index {
		return r.CommitEntries(ctx, rev)
	}
	entries, err := r.IndexEntries(ctx)
	if err != nil {
		return nil, err
	}
	// After `git add -N` the index has an empty file that is not staged.
	nothing, err := r.emptyTree(ctx)
	if err != nil {
		return nil, err
	}
	staged, err := r.git.records(ctx, "diff-index", "--cached", "--ita-invisible-in-index", "--ignore-submodules=none", "-z", "--name-only", nothing, "--")
	slices.Sort(staged)
	maps.DeleteFunc(entries, func(name string, _ TreeEntry) bool {
		_, found := slices.BinarySearch(staged, name)
		return !found
	})
	return entries, err
}

// emptyTree returns the id of a tree with no files, which depends on the repository's hash function.
func (r *Repo) emptyTree(ctx context.Context) (string, error) {
	return r.git.text(ctx, "hash-object", "-t", "tree", "--stdin")
}

func (r *Repo) treeEntries(ctx context.Context, idField int, args ...string) (map[string]TreeEntry, error) {
	records, err := r.git.records(ctx, args...)
	entries := make(map[string]TreeEntry, len(records))
	for _, record := range records {
		about, name, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(about); len(fields) == 3 {
			entries[name] = TreeEntry{fields[0], fields[idField]}
		}
	}
	return entries, err
}

// WorkingID returns the id that a working file would have if it were committed, line ends converted and filters run.
func (r *Repo) WorkingID(ctx context.Context, name string) (string, error) {
	return r.git.text(ctx, "hash-object", "--", name)
}

// Others lists all that the index lacks, ignored or not. A folder that holds nothing else is one entry, with a slash at its end.
func (r *Repo) Others(ctx context.Context) ([]string, error) {
	return r.git.records(ctx, "ls-files", "-z", "--others", "--directory")
}

// WriteCommit writes the files of a commit, given by id, into an empty folder. The repository keeps no trace of it.
func (r *Repo) WriteCommit(ctx context.Context, id, dir string) error {
	if err := r.FetchFiles(ctx, id); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "prr-index-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	git := runner{dir: dir}.with("GIT_DIR="+r.gitDir, "GIT_WORK_TREE="+dir, "GIT_INDEX_FILE="+filepath.Join(scratch, "index"), "GIT_LFS_SKIP_SMUDGE=1")
	if err := git.do(ctx, "-c", "core.splitIndex=false", "read-tree", "--no-sparse-checkout", id); err != nil {
		return err
	}
	return git.do(ctx, "checkout-index", "--all")
}
