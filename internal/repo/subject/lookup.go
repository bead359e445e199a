package subject

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/repo/git"
)

// lookUp finds out whether an argument is a path.
func (r *resolver) lookUp(arg string, change *comparison) (a argument, err error) {
	if a = (argument{text: arg, exists: r.exists(arg)}); a.exists && strings.Contains(arg, "..") {
		typed, _ := os.Stat(r.uncleaned(arg))
		if cleaned, _ := os.Stat(r.absolute(arg)); (typed != nil || cleaned != nil) && !os.SameFile(typed, cleaned) {
			return a, fmt.Errorf("%s has .. after a symbolic link; type the path that it leads to", shown(arg))
		}
	}
	name, _ := relative(r.root, r.absolute(arg)) // as typed, since the links on disk are the branch's
	isName := func(entry string, _ git.TreeEntry) bool { return under(entry, name) }
	if !a.exists && change != nil && arg != "" && arg != "-" && (isSpeltAsPath(arg) || !strings.Contains(arg, "..")) {
		if a.known, err = hasEntry(isName, r.before); err == nil { // the change deletes it
			a.exists, err = hasEntry(isName, r.before, r.after)
		}
	}
	switch {
	case !a.exists, isSpeltAsPath(arg):
		a.known = a.exists
	case r.Trusted != nil:
		_, absent := fs.Stat(r.Trusted, name)
		a.known = absent == nil
	case change == nil:
		a.known = true
	case !a.known:
		a.known, err = hasEntry(isName, r.index, r.before)
	}
	return a, err
}

// tree lists the files of a commit or of the index.
type tree func() (map[string]git.TreeEntry, error)

// listed returns a revision's tree, which is listed when first needed. That of "" is empty.
func (r *resolver) listed(ctx context.Context, rev string) tree {
	return sync.OnceValues(func() (map[string]git.TreeEntry, error) {
		if rev == "" {
			return map[string]git.TreeEntry{}, nil
		}
		return r.Repo.Entries(ctx, rev)
	})
}

func hasEntry(wanted func(name string, entry git.TreeEntry) bool, trees ...tree) (bool, error) {
	for _, list := range trees {
		entries, err := list()
		if err != nil {
			return false, err
		}
		for name, entry := range entries {
			if wanted(name, entry) {
				return true, nil
			}
		}
	}
	return false, nil
}

// relative returns a path's name from root or, if it is not under root, the path itself. It follows no link.
func relative(root, absolute string) (name string, inside bool) {
	if name, inside = disk.Within(root, absolute); !inside {
		name = absolute
	}
	return filepath.ToSlash(name), inside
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
	// Windows drops a .. with the name before it, even if there is no such folder.
	slashed := filepath.ToSlash(arg) + "/"
	for end := range len(arg) {
		if strings.HasPrefix(slashed[end:], "/../") {
			if _, err := os.Stat(r.uncleaned(arg[:end+1])); err != nil && !errors.Is(err, fs.ErrPermission) {
				return false
			}
		}
	}
	_, err := os.Lstat(r.uncleaned(arg))
	return arg != "" && arg != "-" && (err == nil || errors.Is(err, fs.ErrPermission))
}

func (r *resolver) absolute(arg string) string { return disk.Absolute(r.Dir, arg) }

// name returns a file's path from the root or, if it is not under the root, its absolute path.
func (r *resolver) name(absolute string) (name string, inside bool) {
	// The folder may be reached through a link, as /tmp is on macOS.
	if dir, err := filepath.EvalSymlinks(filepath.Dir(absolute)); err == nil {
		if name, inside = relative(r.root, filepath.Join(dir, filepath.Base(absolute))); inside {
			return name, true
		}
	}
	if disk.Real(absolute) == r.root {
		return ".", true
	}
	return relative(r.root, absolute)
}

// respelt writes a path that exists as its folders list it. A disk may ignore case, and the rules do not.
func (r *resolver) respelt(absolute string) string {
	dir, name := filepath.Dir(absolute), filepath.Base(absolute)
	if dir == absolute || absolute == r.root {
		return absolute
	}
	if isSameFile(absolute, filepath.Join(dir, strings.ToUpper(name))) {
		entries, _ := os.ReadDir(dir)
		alike := func(e fs.DirEntry) bool { return strings.EqualFold(norm.NFC.String(e.Name()), norm.NFC.String(name)) }
		if at := slices.IndexFunc(entries, alike); at >= 0 && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name }) {
			name = entries[at].Name()
		}
		if composed := norm.NFC.String(name); isSameFile(absolute, filepath.Join(dir, composed)) {
			name = composed // as git lists it
		}
	}
	return filepath.Join(r.respelt(dir), name)
}

func isSameFile(a, b string) bool {
	first, _ := os.Lstat(a)
	second, _ := os.Lstat(b)
	return os.SameFile(first, second)
}
