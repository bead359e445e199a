package git

import (
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/base/filetext"
)

// Hashes identify the files of a working tree.
type Hashes struct {
	// Working changes whenever the unignored content of the working folder does, and Index whenever what is staged does.
	Working, Index string
}

// Survey is what git said of a working tree at one moment.
type Survey struct {
	// Differences lists the files that differ from HEAD. It counts edits in submodules, and every untracked file but prr's own output.
	Differences []Pending

	repo    *Repo
	listing string
}

// Survey writes nothing, not even to the index.
func (r *Repo) Survey(ctx context.Context) (Survey, error) {
	s := Survey{repo: r}
	var group errgroup.Group
	group.Go(func() (err error) {
		s.listing, err = r.listIndex(ctx)
		return err
	})
	var err error
	s.Differences, err = r.pending(ctx, "untracked", isOwnOutput)
	if err := cmp.Or(group.Wait(), err); err != nil {
		return Survey{}, err
	}
	return s, nil
}

// Hashes leaves the paths and folders in except out of Working. It reads only the files that differ from the index.
func (s Survey) Hashes(ctx context.Context, except []string) (Hashes, error) {
	working, err := s.hashWorking(ctx, s.repo.pathSet(except))
	return Hashes{Working: working, Index: fmt.Sprintf("%x", sha256.Sum256([]byte(s.listing)))}, err
}

// Unlike returns the files of a commit or of Index that the working folder lacks, or has with other content.
// Of the files that only the folder has, it returns those among some names.
func (r *Repo) Unlike(ctx context.Context, rev string, names []string) (unlike []string, err error) {
	survey, err := r.Survey(ctx)
	if err != nil {
		return nil, err
	}
	entries, unlisted := r.Entries(ctx, rev)
	unread := pathSet{} // build output can be large
	for _, change := range survey.Differences {
		name := strings.TrimSuffix(change.Path, "/")
		unread[name] = entries[name].ID == "" && !slices.Contains(names, name)
	}
	// A submodule's files have no one id to compare, so git's word is taken for it.
	for file := range indexedFiles(survey.listing) {
		if file.IsSubmodule() && file.TreeEntry == entries[file.name] && !slices.Contains(survey.Differences, Pending{Path: file.name, Unstaged: true}) {
			unread[file.name] = true
			delete(entries, file.name)
		}
	}
	files, err := survey.workingFiles(ctx, unread)
	for _, file := range files {
		if entry, found := entries[file.name]; found && !r.isVersion(ctx, file, entry) || !found && slices.Contains(names, file.name) {
			unlike = append(unlike, file.name)
		}
		delete(entries, file.name)
	}
	return slices.AppendSeq(unlike, maps.Keys(entries)), cmp.Or(err, unlisted)
}

// isVersion reports whether a working file has an entry's content. One with no tag was hashed as it is, and git may convert it.
func (r *Repo) isVersion(ctx context.Context, file indexedFile, entry TreeEntry) bool {
	if file.ID == entry.ID || file.tag != "" || file.IsLink() || entry.IsLink() {
		return file.ID == entry.ID
	}
	id, err := r.WorkingID(ctx, file.name)
	return err == nil && id == entry.ID
}

// workingFiles lists the unignored files in the order of their names. It takes their ids from the listing where it can.
func (s Survey) workingFiles(ctx context.Context, excepted pathSet) ([]indexedFile, error) {
	files, toRead := make([]indexedFile, 0, strings.Count(s.listing, "\x00")+len(s.Differences)), pathSet{}
	for _, change := range s.Differences {
		if change.Unstaged {
			toRead[strings.TrimSuffix(change.Path, "/")] = true
		}
	}
	for file := range indexedFiles(s.listing) {
		if file.unwatched() || file.tag == tagConflict {
			toRead[file.name] = true
		} else if !toRead[file.name] && !excepted.holds(file.name) {
			files = append(files, file)
		}
	}
	root, err := os.OpenRoot(s.repo.Root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	for name := range toRead {
		if excepted.holds(name) {
			continue
		}
		if entry, err := s.repo.workingEntry(ctx, root, name); err != nil {
			return nil, err
		} else if entry.ID != "" {
			files = append(files, indexedFile{TreeEntry: entry, name: name})
		}
	}
	slices.SortFunc(files, func(a, b indexedFile) int { return strings.Compare(a.name, b.name) })
	return files, nil
}

func (s Survey) hashWorking(ctx context.Context, excepted pathSet) (string, error) {
	files, err := s.workingFiles(ctx, excepted)
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	for file := range indexedFiles(s.listing) {
		if file.unwatched() && !file.IsSubmodule() && !excepted.holds(file.name) {
			fmt.Fprintln(sum, file.name, file.Mode, file.ID) // a snapshot reads it from the index
		}
	}
	var line []byte
	for _, file := range files {
		line = line[:0]
		for _, field := range [...]string{file.name, file.Mode, file.ID} {
			line = append(append(line, field...), 0)
		}
		sum.Write(line)
	}
	return fmt.Sprintf("%x", sum.Sum(nil)), nil
}

// workingEntry identifies a file's mode and content, or is empty if the file is gone. It matches git's own id
// where it can, so that staging or committing a file leaves the hash alone.
func (r *Repo) workingEntry(ctx context.Context, root *os.Root, name string) (TreeEntry, error) {
	info, err := root.Lstat(name)
	if err != nil {
		return TreeEntry{}, nil //nolint:nilerr // a file that cannot be reached is no content
	}
	if info.IsDir() {
		dir := filepath.Join(r.Root, name)
		if !exists(filepath.Join(dir, ".git")) {
			return TreeEntry{}, nil
		}
		nested, err := (&Repo{Root: dir, git: runner{dir: dir}}).Survey(ctx)
		if err != nil {
			return TreeEntry{}, err
		}
		id, err := nested.hashWorking(ctx, nil)
		return TreeEntry{modeSubmodule, id}, err
	}
	mode := "100644"
	if info.Mode()&os.ModeSymlink != 0 {
		mode = modeSymlink
	} else if info.Mode()&0o100 != 0 {
		mode = "100755"
	}
	if c, _, err := ReadWorking(root, name, filetext.MaxBytes); err == nil && c.Whole() {
		return TreeEntry{mode, fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(c.Data), c.Data)))}, nil
	}
	return TreeEntry{mode, fmt.Sprint(info.Size(), info.ModTime().UnixNano())}, nil
}

// pathSet is a set of files and folders, relative to the top.
type pathSet map[string]bool

func (r *Repo) pathSet(names []string) pathSet {
	set := pathSet{}
	for _, name := range names {
		if rel, err := filepath.Rel(r.Root, disk.Absolute(r.Root, name)); err == nil {
			set[filepath.ToSlash(rel)] = true
		}
		if filepath.IsAbs(name) { // it may be spelt through a link
			if rel, inside := disk.Within(disk.Real(r.Root), disk.Real(name)); inside {
				set[filepath.ToSlash(rel)] = true
			}
		}
	}
	return set
}

func (s pathSet) holds(name string) bool {
	for end := len(name); end > 0; end = strings.LastIndexByte(name[:end], '/') {
		if s[name[:end]] {
			return true
		}
	}
	return false
}
