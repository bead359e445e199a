package git

import (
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

// ContentHash changes whenever the unignored content of the working folder does, less the paths and
// folders in except. It reads only the files that differ from the index, and writes nothing.
func (r *Repo) ContentHash(ctx context.Context, except []string) (string, error) {
	var staged, dirty []string
	var group errgroup.Group
	group.Go(func() (err error) {
		staged, err = r.git.records(ctx, "ls-files", "-z", "--stage", "-v")
		return err
	})
	group.Go(func() (err error) {
		dirty, err = r.git.records(ctx, "ls-files", "-z", "--modified", "--others", "--exclude-standard")
		return err
	})
	if err := group.Wait(); err != nil {
		return "", err
	}
	ids := make(map[string]string, len(staged)) // "" for what has to be read
	for _, record := range staged {
		about, name, _ := strings.Cut(record, "\t")
		ids[name] = ""
		// Any tag but H is a file that git was told not to look at, or one in conflict.
		if fields := strings.Fields(about); len(fields) == 4 && fields[0] == "H" && fields[1] != modeSubmodule {
			ids[name] = fields[1] + " " + fields[2]
		}
	}
	for _, name := range dirty {
		ids[strings.TrimSuffix(name, "/")] = ""
	}
	root, err := os.OpenRoot(r.Root)
	if err != nil {
		return "", err
	}
	defer root.Close()
	excepted, sum := r.pathSet(except), sha256.New()
	for _, name := range slices.Sorted(maps.Keys(ids)) {
		if excepted.holds(name) {
			continue
		}
		id := ids[name]
		if id == "" {
			if id, err = r.workingID(ctx, root, name); err != nil {
				return "", err
			}
		}
		if id != "" {
			fmt.Fprintf(sum, "%s\x00%s\x00", name, id)
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil)), nil
}

// IndexHash changes whenever what is staged does.
func (r *Repo) IndexHash(ctx context.Context) (string, error) {
	listing, err := r.git.text(ctx, "ls-files", "-z", "--stage")
	return fmt.Sprintf("%x", sha256.Sum256([]byte(listing))), err
}

// workingID identifies a file's mode and content, or is "" if the file is gone. It matches git's own id
// where it can, so that staging or committing a file leaves the hash alone.
func (r *Repo) workingID(ctx context.Context, root *os.Root, name string) (string, error) {
	info, err := root.Lstat(name)
	if err != nil {
		return "", nil //nolint:nilerr // a file that cannot be reached is no content
	}
	if info.IsDir() {
		dir := filepath.Join(r.Root, name)
		if !exists(filepath.Join(dir, ".git")) {
			return "", nil
		}
		return (&Repo{Root: dir, git: runner{dir: dir}}).ContentHash(ctx, nil)
	}
	mode := "100644"
	if info.Mode()&os.ModeSymlink != 0 {
		mode = modeSymlink
	} else if info.Mode()&0o100 != 0 {
		mode = "100755"
	}
	if c, _, err := ReadWorking(root, name, filetext.MaxBytes); err == nil && c.Whole() {
		return fmt.Sprintf("%s %x", mode, sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(c.Data), c.Data))), nil
	}
	return fmt.Sprint(mode, info.Size(), info.ModTime().UnixNano()), nil
}

// pathSet is a set of files and folders, relative to the top.
type pathSet map[string]bool

func (r *Repo) pathSet(names []string) pathSet {
	set := pathSet{}
	for _, name := range names {
		if rel, err := filepath.Rel(r.Root, disk.Absolute(r.Root, name)); err == nil {
			set[filepath.ToSlash(rel)] = true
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
