package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/repo/git"
)

// checkWritable refuses a file that could not be written, or should not be.
func checkWritable(name string) error {
	if name == "-" {
		return errors.New("name a file, not -; a report goes to standard output by itself, in the --format that you choose")
	}
	if info, err := os.Stat(name); name == "" || err == nil && info.IsDir() {
		return fmt.Errorf("cannot write %q: name a file", name)
	}
	if info, err := os.Stat(filepath.Dir(name)); err != nil || !info.IsDir() {
		return fmt.Errorf("cannot write %s: there is no folder %s", name, filepath.Dir(name))
	}
	if err := checkNoLink(name); err != nil {
		return err
	}
	if err := tryToWrite(name); err != nil {
		return fmt.Errorf("cannot write the file: %w", err)
	}
	return nil
}

// tryToWrite changes nothing. It leaves a pipe or a device alone, since its reader would notice.
func tryToWrite(name string) error {
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, reportMode)
	if err == nil {
		return errors.Join(file.Close(), os.Remove(name))
	}
	if errors.Is(err, fs.ErrExist) {
		if file, err = os.OpenFile(name, os.O_WRONLY, 0); err == nil {
			return file.Close()
		} else if errors.Is(err, fs.ErrNotExist) {
			return nil // a link to a file that is yet to be made
		}
	}
	return err
}

// checkNoLink refuses a path through a link that git tracks, since a branch can point one at any file.
func checkNoLink(name string) error {
	const mostLinks = 40
	paths := []string{disk.Absolute(disk.Real("."), name)}
	for i := 0; i < len(paths); i++ {
		for path := paths[i]; path != filepath.Dir(path); path = filepath.Dir(path) {
			target, err := os.Readlink(path)
			if err != nil {
				continue
			}
			if len(paths) > mostLinks || mayBeTracked(path) {
				return fmt.Errorf("cannot write %s: %s is a symbolic link in the repository; name its target, if you mean that", name, path)
			}
			paths = append(paths, disk.Absolute(disk.Real(filepath.Dir(path)), target)) // the user's own link may lead to a branch's
		}
	}
	// The system follows a link before it applies "..", which cleaning the name has hidden.
	if i := strings.LastIndex(filepath.ToSlash(name), "/.."); i > 0 {
		return checkNoLink(name[:i])
	}
	return nil
}

// mayBeTracked compares files and not names, since a disk may ignore case.
func mayBeTracked(link string) bool {
	ctx, dir := context.Background(), disk.Real(filepath.Dir(link))
	if !git.InClone(dir) {
		return false
	}
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return true
	}
	entries, err := repo.IndexEntries(ctx)
	info, statErr := os.Lstat(link)
	for name, entry := range entries {
		if !entry.IsLink() {
			continue
		}
		if tracked, err := os.Lstat(filepath.Join(repo.Root, name)); err == nil && os.SameFile(tracked, info) {
			return true
		}
	}
	return err != nil || statErr != nil
}
