package subject

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/repo/git"
)

// lookUp reports whether an argument is a path, on disk or before the change. It is known unless the change, or a
// build, may have made it one: a branch could otherwise narrow its own review to a file named like the job's focus.
func (r *resolver) lookUp(arg string, change *comparison) (exists, known bool, err error) {
	if exists = r.exists(arg); exists && strings.Contains(arg, "..") {
		typed, _ := os.Lstat(r.uncleaned(arg))
		if cleaned, _ := os.Lstat(r.absolute(arg)); typed != nil && !os.SameFile(typed, cleaned) {
			return false, false, fmt.Errorf("%s has .. after a symbolic link; type the path that it leads to", shown(arg))
		}
	}
	name, _ := disk.Within(r.root, r.absolute(arg)) // as typed, since the links on disk are the branch's
	name = filepath.ToSlash(name)
	holds := func(entries map[string]git.TreeEntry, failed error) bool {
		err = cmp.Or(err, failed)
		for entry := range entries {
			if under(entry, name) {
				return true
			}
		}
		return false
	}
	isDeleted := !exists && change != nil && change.base != "" && arg != "" && arg != "-" &&
		(isSpeltAsPath(arg) || !strings.Contains(arg, "..")) && holds(r.before())
	switch exists = exists || isDeleted; {
	case !exists, isSpeltAsPath(arg):
		known = exists
	case r.Trusted != nil:
		_, absent := fs.Stat(r.Trusted, name)
		known = absent == nil
	default:
		known = change == nil || isDeleted || holds(r.index())
	}
	return exists, known, err
}

// uncleaned keeps each .. for the system to follow, so that cleaning makes no path of a sentence.
func (r *resolver) uncleaned(arg string) string {
	switch {
	case !strings.Contains(arg, ".."):
		return r.absolute(arg)
	case filepath.IsAbs(arg):
		return arg
	}
	return r.Dir + string(filepath.Separator) + arg
}

func (r *resolver) exists(arg string) bool {
	_, err := os.Lstat(r.uncleaned(arg))
	return arg != "" && arg != "-" && (err == nil || errors.Is(err, fs.ErrPermission))
}

func (r *resolver) absolute(arg string) string { return disk.Absolute(r.Dir, arg) }

// name returns a file's path from the root or, if it is not under the root, its absolute path.
func (r *resolver) name(absolute string) (name string, inside bool) {
	// The folder may be reached through a link, as /tmp is on macOS.
	linked := absolute
	if dir, err := filepath.EvalSymlinks(filepath.Dir(absolute)); err == nil {
		linked = filepath.Join(dir, filepath.Base(absolute))
	}
	for _, candidate := range []string{linked, absolute} {
		if rel, ok := disk.Within(r.root, candidate); ok {
			return filepath.ToSlash(rel), true
		}
	}
	return filepath.ToSlash(absolute), false
}

// respelt writes a path that exists as its folders list it. A disk may ignore case, and the rules do not.
func respelt(absolute string) string {
	dir, name := filepath.Dir(absolute), filepath.Base(absolute)
	if dir == absolute {
		return absolute
	}
	typed, _ := os.Lstat(absolute)
	if other, _ := os.Lstat(filepath.Join(dir, strings.ToUpper(name))); os.SameFile(typed, other) {
		entries, _ := os.ReadDir(dir)
		alike := func(e fs.DirEntry) bool { return strings.EqualFold(norm.NFC.String(e.Name()), norm.NFC.String(name)) }
		if at := slices.IndexFunc(entries, alike); at >= 0 && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name }) {
			name = entries[at].Name()
		}
	}
	return filepath.Join(respelt(dir), name)
}
