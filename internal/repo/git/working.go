package git

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.com/prr/internal/base/filetext"
)

// Stored is a file of the working folder as git would commit it.
type Stored struct {
	filetext.Content
	IsLink bool
	// Encrypted means that it is text in the folder, and that a filter stores it as binary data.
	Encrypted bool
	// Err says why there is no content.
	Err error
}

var errNotStored = errors.New("git would not commit it")

// AsCommitted hands over each of these working files in turn, as `git add` would store it: through
// its filter and its conversions, and unchanged if the index says not to look at it. Of one stored past
// filetext.MaxBytes there is only the start, which is fit for telling its kind and for nothing else.
func (r *Repo) AsCommitted(ctx context.Context, names []string, each func(i int, file Stored) error) error {
	if len(names) == 0 {
		return nil
	}
	root, err := os.OpenRoot(r.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	files, textStart := make([]Stored, len(names)), make([][]byte, len(names))
	var toAdd, large []string
	for i, name := range names {
		start, isLink, err := ReadWorking(root, name, filetext.SampleBytes)
		switch {
		case errors.Is(err, fs.ErrNotExist): // outside a sparse checkout, the index has it
		case err != nil:
			files[i].Err = err
		case start.Size > filetext.MaxBytes:
			files[i].Content, large = start, append(large, name)
		default:
			files[i].IsLink, toAdd = isLink, append(toAdd, name)
		}
		if !start.Binary() {
			textStart[i] = start.Data
		}
	}
	filtered, err := r.Filtered(ctx, large) // a filter may store far less
	if err != nil {
		return err
	}
	for _, name := range filtered {
		files[slices.Index(names, name)], toAdd = Stored{}, append(toAdd, name)
	}
	dir, err := os.MkdirTemp("", "prr-add-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	scratch, err := r.addToScratch(ctx, dir, toAdd)
	if err != nil {
		return err
	}
	idOf, err := scratch.objectIDs(ctx, 1, names, "ls-files", "-z", "--stage")
	if err != nil {
		return err
	}
	var ids []string
	var waiting []int
	for i, name := range names {
		switch {
		case files[i].Err != nil || files[i].Size > 0:
		case idOf[name] == "":
			files[i].Err = errNotStored
		default:
			ids, waiting = append(ids, idOf[name]), append(waiting, i)
			continue
		}
		if err := each(i, files[i]); err != nil {
			return err
		}
	}
	return scratch.blobs(ctx, ids, func(c filetext.Content) error {
		i := waiting[0]
		waiting = waiting[1:]
		return each(i, Stored{Content: c, IsLink: files[i].IsLink, Encrypted: c.Binary() && !bytes.HasPrefix(c.Data, textStart[i])})
	})
}

// addToScratch stages files in a copy of the index, with their objects in dir, and returns a view
// of the repository that sees them. The repository itself is not written.
func (r *Repo) addToScratch(ctx context.Context, dir string, names []string) (*Repo, error) {
	index := filepath.Join(dir, "index")
	if err := copyIndex(r.indexFile(), index); err != nil {
		return nil, err
	}
	objects := filepath.Join(r.CommonDir, "objects")
	if strings.ContainsRune(objects, filepath.ListSeparator) {
		objects = strconv.Quote(objects)
	}
	scratch := &Repo{Root: r.Root, git: r.git.with("GIT_INDEX_FILE="+index, "GIT_OBJECT_DIRECTORY="+dir, "GIT_ALTERNATE_OBJECT_DIRECTORIES="+objects)}
	if len(names) == 0 {
		return scratch, nil
	}
	return scratch, scratch.git.input(strings.Join(names, "\x00")+"\x00").do(ctx,
		"update-index", "--no-split-index", "--add", "--remove", "--replace", "--ignore-skip-worktree-entries", "-z", "--stdin")
}

func (r *Repo) indexFile() string {
	for _, entry := range r.git.env {
		if index, ok := strings.CutPrefix(entry, "GIT_INDEX_FILE="); ok {
			return index
		}
	}
	return filepath.Join(r.gitDir, "index")
}

// objectIDs runs a listing of "FIELDS<tab>NAME" records, and returns one of the fields for at least these names.
func (r *Repo) objectIDs(ctx context.Context, field int, names []string, listing ...string) (map[string]string, error) {
	if len(names) <= maxPathspecs {
		listing = append(append(listing, "--"), names...)
	}
	entries, err := r.treeEntries(ctx, field, listing...)
	ids := make(map[string]string, len(entries))
	for name, entry := range entries {
		if !entry.IsSubmodule() {
			ids[name] = entry.ID
		}
	}
	return ids, err
}

// Filtered returns those of these working files that git passes through a filter before it stores
// them. What they hold in the folder may be private, so it is read only through AsCommitted.
func (r *Repo) Filtered(ctx context.Context, names []string) ([]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	records, err := r.git.input(strings.Join(names, "\x00")+"\x00").records(ctx, "check-attr", "-z", "--stdin", "filter")
	return withAttribute(records), err
}

// Converted returns those of some files to which a commit's attributes give a filter or an encoding.
func (r *Repo) Converted(ctx context.Context, id string, names []string) (converted []string, err error) {
	git, remove, err := r.spareIndex()
	if err != nil {
		return nil, err
	}
	defer remove()
	if err := git.do(ctx, "read-tree", id); err != nil {
		return nil, err
	}
	records, err := git.input(strings.Join(names, "\x00")+"\x00").records(ctx, "check-attr", "-z", "--cached", "--stdin", "filter", "working-tree-encoding")
	return withAttribute(records), err
}

// withAttribute returns the files to which the output of check-attr gives a value.
func withAttribute(records []string) (names []string) {
	for ; len(records) >= 3; records = records[3:] {
		if value := records[2]; value != "unspecified" && value != "unset" {
			names = append(names, records[0])
		}
	}
	return names
}
