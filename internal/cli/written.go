package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"example.com/prr/internal/base/disk"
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
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, reportMode)
	if err == nil {
		return errors.Join(file.Close(), os.Remove(name))
	}
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	if info, _ := os.Lstat(name); info == nil || !info.Mode().IsRegular() {
		return nil
	}
	if file, err = os.OpenFile(name, os.O_WRONLY, 0); err != nil {
		return err
	}
	return file.Close()
}

// checkNoLink refuses a path through a link in a repository, since a branch can point one at any file.
func checkNoLink(name string) error {
	for path := disk.Absolute(disk.Real("."), name); path != filepath.Dir(path); path = filepath.Dir(path) {
		if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 && isInClone(disk.Real(filepath.Dir(path))) {
			return fmt.Errorf("cannot write %s: %s is a symbolic link in the repository; name its target, if you mean that", name, path)
		}
	}
	return nil
}

func isInClone(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil || dir != filepath.Dir(dir) && isInClone(filepath.Dir(dir))
}
