package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.com/prr/internal/base/filetext"
	"example.com/prr/internal/base/plaintext"
)

// Stored is a file of the working folder as git would commit it.
type Stored struct {
	filetext.Content
	IsLink bool
	// Encrypted means that it is text in the folder, and that a filter stores it as binary data or in a known armour.
	Encrypted bool
	// Err says why there is no content.
	Err error
}

var (
	errNotStored    = errors.New("git would not commit it")
	errFilterFailed = errors.New("a clean filter failed, and git would store the text unfiltered; repair the filter")
)

// armours are how the text that OpenSSL, Ansible Vault, GnuPG and age make of a secret starts.
var armours = []string{"U2FsdGVkX1", "$ANSIBLE_VAULT;", "-----BEGIN PGP MESSAGE-----", "-----BEGIN AGE ENCRYPTED FILE-----"}

// isEncrypted compares what is stored with the start of the working file, which is empty unless that is text.
func isEncrypted(stored filetext.Content, working []byte) bool {
	if stored.Binary() {
		return !bytes.HasPrefix(stored.Data, working)
	}
	return len(working) > 0 && slices.ContainsFunc(armours, func(armour string) bool {
		return bytes.HasPrefix(stored.Data, []byte(armour)) && !bytes.HasPrefix(working, []byte(armour))
	})
}

// filterFailure reads git's standard error. Unless a filter is marked as required, git goes on without it and exits 0.
func filterFailure(stderr string) error {
	for line := range strings.Lines(stderr) {
		if _, said, ok := strings.Cut(line, "error: "); ok && (strings.Contains(said, "external filter") || strings.Contains(said, "subprocess '")) {
			return fmt.Errorf("%w (%s)", errFilterFailed, plaintext.Line(said, maxMessage))
		}
	}
	return nil
}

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
	var toAdd []string
	for i, name := range names {
		start, isLink, err := ReadWorking(root, name, filetext.SampleBytes)
		switch {
		case errors.Is(err, fs.ErrNotExist): // outside a sparse checkout, the index has it
		case err != nil:
			files[i].Err = err
		default:
			files[i].IsLink, toAdd = isLink, append(toAdd, name)
		}
		if !start.Binary() {
			textStart[i] = start.Data
		}
	}
	dir, err := os.MkdirTemp("", "prr-add-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	scratch, err := r.scratchView(dir)
	if err != nil {
		return err
	}
	refused := map[string]error{}
	if err := scratch.addEach(ctx, toAdd, refused); err != nil {
		return err
	}
	idOf, err := scratch.stagedIDs(ctx, names)
	if err != nil {
		return err
	}
	var ids []string
	var waiting []int
	for i, name := range names {
		switch {
		case files[i].Err != nil:
		case refused[name] != nil:
			files[i].Err = refused[name]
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
		return each(i, Stored{Content: c, IsLink: files[i].IsLink, Encrypted: isEncrypted(c, textStart[i])})
	})
}

// scratchView returns a view of the repository that stages files in a copy of the index, with their objects in dir.
func (r *Repo) scratchView(dir string) (*Repo, error) {
	dir, err := filepath.Abs(dir) // git runs in another folder
	if err != nil {
		return nil, err
	}
	index := filepath.Join(dir, "index")
	if err := copyIndex(r.indexFile(), index); err != nil {
		return nil, err
	}
	objects := filepath.Join(r.CommonDir, "objects")
	if strings.ContainsRune(objects, filepath.ListSeparator) {
		objects = strconv.Quote(objects)
	}
	return &Repo{Root: r.Root, git: r.git.with("GIT_INDEX_FILE="+index, "GIT_OBJECT_DIRECTORY="+dir, "GIT_ALTERNATE_OBJECT_DIRECTORIES="+objects)}, nil
}

// addEach stages files, and notes in refused why git cannot store some as it should.
func (r *Repo) addEach(ctx context.Context, names []string, refused map[string]error) error {
	if len(names) == 0 {
		return nil
	}
	err := r.git.add(ctx, strings.Join(names, "\x00")+"\x00", "--no-split-index", "--ignore-skip-worktree-entries")
	exit, died := errors.AsType[*exitError](err)
	switch {
	case errors.Is(err, errFilterFailed): // git does not say for which file
		filtered, listErr := r.Filtered(ctx, names)
		for _, name := range filtered {
			refused[name] = err
		}
		return listErr
	case !died || exit.code < 0:
		return err
	case len(names) == 1:
		refused[names[0]] = err
		return nil
	}
	// Git stops at the first file that it cannot convert, and stages none.
	return cmp.Or(r.addEach(ctx, names[:len(names)/2], refused), r.addEach(ctx, names[len(names)/2:], refused))
}

func (r *Repo) indexFile() string {
	for _, entry := range r.git.env {
		if index, ok := strings.CutPrefix(entry, "GIT_INDEX_FILE="); ok {
			return index
		}
	}
	return filepath.Join(r.gitDir, "index")
}

// stagedIDs returns the ids of at least these files of the index.
func (r *Repo) stagedIDs(ctx context.Context, names []string) (map[string]string, error) {
	listing := []string{"-c", "core.precomposeUnicode=false", "ls-files", "-z", "--stage"} // or macOS's git respells the names
	if len(names) <= maxPathspecs {
		listing = append(append(listing, "--"), names...)
	}
	entries, err := r.treeEntries(ctx, 1, listing...)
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
