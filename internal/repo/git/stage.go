package git

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/schema"
)

// stageAll is `git add --all`, less the user's ignored files, which stay out even if the model has
// rewritten .gitignore or staged them. It returns what stage does, and the ignored files that seem to have moved.
func (r *Repo) stageAll(ctx context.Context, git runner, w schema.Workspace) (unseen []string, err error) {
	list, moved, err := r.privateFiles(ctx, git, w)
	if err != nil {
		return nil, err
	}
	private := r.pathSet(slices.Concat(list, moved, []string{r.recordsOf(w)}))
	if w.Base != "" && len(list) > 0 {
		if err := resetIndex(ctx, git, w.Base, func(name string, added bool) bool { return added && private.holds(name) }); err != nil {
			return nil, err
		}
	}
	names, err := git.records(ctx, "ls-files", "-z", "--modified", "--deleted", "--others", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	unseen, err = r.stage(ctx, git, slices.DeleteFunc(names, private.holds))
	return append(unseen, slices.DeleteFunc(moved, func(name string) bool { return !exists(filepath.Join(r.Root, name)) })...), err
}

// stage puts files in the index as they are now. It returns those that git cannot take: nested repositories and unreadable files.
func (r *Repo) stage(ctx context.Context, git runner, names []string) (unseen []string, err error) {
	// Sorted, a file that became a folder is removed before the folder's files are added.
	slices.Sort(names)
	var input, gone strings.Builder
	for _, name := range slices.Compact(names) {
		file := filepath.Join(r.Root, name)
		switch info, err := os.Lstat(file); {
		case BelowLink(r.Root, name): // it went with the folder that the link replaced
			gone.WriteString(name + "\x00")
		case strings.HasSuffix(name, "/"), errors.Is(err, fs.ErrPermission), err == nil && info.Mode().IsRegular() && isForbidden(file):
			unseen = append(unseen, name)
		default:
			input.WriteString(name + "\x00")
		}
	}
	if gone.Len() > 0 {
		err = git.input(gone.String()).do(ctx, "update-index", "--force-remove", "-z", "--stdin")
	}
	if err != nil || input.Len() == 0 {
		return unseen, err
	}
	return unseen, git.add(ctx, input.String())
}

// add stages files, each of whose names ends in a NUL.
func (r runner) add(ctx context.Context, names string, options ...string) error {
	r.warnings = &strings.Builder{}
	err := r.input(names).do(ctx, slices.Concat([]string{"update-index", "--add", "--remove", "--replace"}, options, []string{"-z", "--stdin"})...)
	return cmp.Or(err, filterFailure(r.warnings.String()))
}

func isForbidden(name string) bool {
	file, err := os.Open(name)
	if err == nil {
		_ = file.Close() // nothing was written
	}
	return errors.Is(err, fs.ErrPermission)
}

// resetIndex makes the chosen entries of the index what they are in a tree. added says that the tree has no such file.
func resetIndex(ctx context.Context, git runner, tree string, chosen func(name string, added bool) bool) error {
	records, err := git.records(ctx, "diff-index", "--cached", "-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none", tree, "--")
	var entries strings.Builder
	for i := 0; i+1 < len(records); i += 2 {
		// A record is ":MODE MODE ID ID STATUS", with the tree's side first. A mode of zeros removes the entry.
		fields, name := strings.Fields(records[i][1:]), records[i+1]
		if mode, id := fields[0], fields[2]; chosen(name, mode == "000000") {
			entries.WriteString(mode + " " + id + "\t" + name + "\x00")
		}
	}
	if err != nil || entries.Len() == 0 {
		return err
	}
	return git.input(entries.String()).do(ctx, "update-index", "-z", "--index-info")
}

// snapshot stores the working folder as a tree, and leaves the user's index as it is.
func (r *Repo) snapshot(ctx context.Context, w schema.Workspace) (tree string, unseen []string, err error) {
	git := r.git
	if w.Branch != "" {
		var remove func()
		if git, remove, err = r.spareIndex(); err != nil {
			return "", nil, err
		}
		defer remove()
	}
	if unseen, err = r.stageAll(ctx, git, w); err != nil {
		return "", nil, err
	}
	tree, err = git.text(ctx, "write-tree")
	return tree, unseen, err
}

// spareIndex returns a git that works on a copy of the index.
func (r *Repo) spareIndex() (git runner, remove func(), err error) {
	dir, err := os.MkdirTemp("", "prr-index-")
	if err != nil {
		return git, nil, err
	}
	index, remove := filepath.Join(dir, "index"), func() { _ = os.RemoveAll(dir) }
	if err := copyIndex(filepath.Join(r.gitDir, "index"), index); err != nil {
		remove()
		return git, nil, err
	}
	return r.git.with("GIT_INDEX_FILE=" + index), remove, nil
}

// copyIndex keeps the time of the index, by which git knows that a file changed in the same instant may differ.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.WriteFile(to, data, 0o600); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}
