package disk

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// RemoveAll is os.RemoveAll for a folder in which some program may have left read-only folders.
func RemoveAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, DirMode) // the removal below reports what is still in the way
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// CopyTree makes a new folder with the files, folders and links of another. It follows no link.
func CopyTree(from, to string) error {
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name, _ := Within(from, path)
		if entry.IsDir() {
			return os.Mkdir(filepath.Join(to, name), DirMode)
		}
		return CopyFile(path, filepath.Join(to, name))
	})
}

// CopyFile copies a file with its mode and time, or a link as a link. It skips anything else, such as a socket.
func CopyFile(from, to string) error {
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	if target, err := os.Readlink(from); err == nil {
		return os.Symlink(target, to)
	}
	if !info.Mode().IsRegular() {
		return nil
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|FileMode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, source)
	return errors.Join(err, file.Close(), os.Chtimes(to, info.ModTime(), info.ModTime()))
}
