package subject

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/repo/git"
)

// scope is the paths from the root that narrow a diff. An empty one holds every file.
type scope []string

// holds is also true of an entry above one of the paths: a link or a submodule there decides what the path holds.
func (s scope) holds(name string) bool {
	return len(s) == 0 || slices.ContainsFunc(s, func(top string) bool { return under(name, top) || under(top, name) })
}

// isTrackedBy reports whether an entry shows that one of the paths exists. Git lists nothing inside a submodule.
func (s scope) isTrackedBy(name string, entry git.TreeEntry) bool {
	return slices.ContainsFunc(s, func(top string) bool { return under(name, top) || entry.IsSubmodule() && under(top, name) })
}

// under compares composed names, since macOS may keep a name decomposed that git lists composed.
func under(name, top string) bool {
	name, top = norm.NFC.String(name), norm.NFC.String(top)
	return top == "." || name == top || strings.HasPrefix(name, top+"/")
}

// scopeOf returns every name that a path has, from the folder that the shell is in and from its real
// path, through the links on disk and through those that the change leaves. The change may have made any of them.
func (r *resolver) scopeOf(ctx context.Context, arg string) (names scope, err error) {
	entries, err := r.after()
	if err != nil {
		return nil, err
	}
	inHead := func(absolute string) (string, error) {
		name, inside := relative(r.root, absolute)
		entry := entries[name]
		if !inside {
			return os.Readlink(absolute)
		} else if !entry.IsLink() {
			return "", fs.ErrInvalid
		}
		const longestTarget = 4096
		var target []byte
		failed := r.Repo.CopyBlobs(ctx, []string{entry.ID}, func(_ int, content io.Reader) (err error) {
			target, err = io.ReadAll(io.LimitReader(content, longestTarget))
			return err
		})
		err = cmp.Or(err, failed)
		return string(target), failed
	}
	for _, start := range r.startsOf(arg) {
		names = slices.Concat(names, r.namesOf(start, os.Readlink), r.namesOf(start, inHead))
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

// startsOf makes a path absolute from the current folder's real path, and from the one by which the shell reached it.
func (r *resolver) startsOf(arg string) []string {
	starts := []string{r.absolute(arg)}
	if logical, _ := os.Getwd(); logical != r.Dir && r.respelt(disk.Real(logical)) == r.Dir {
		starts = append(starts, disk.Absolute(logical, arg))
	}
	return starts
}

// namesOf follows a path one element at a time, as the system does, and returns each name that it has in
// the repository: at each link on its way, and at its end. What the links lead to need not exist.
func (r *resolver) namesOf(absolute string, readLink func(string) (string, error)) (names scope) {
	const mostLinks, separator = 40, string(filepath.Separator)
	add := func(elements ...string) {
		if name, inside := relative(r.root, filepath.Join(elements...)); inside {
			names = append(names, name)
		}
	}
	var reached string
	var ahead []string
	follow := func(target string) {
		if volume := filepath.VolumeName(target); filepath.IsAbs(target) {
			reached, target = volume+separator, target[len(volume):]
		}
		ahead = append(strings.Split(filepath.FromSlash(target), separator), ahead...)
	}
	follow(absolute)
	for links := 0; len(ahead) > 0 && links <= mostLinks; {
		next := filepath.Join(reached, ahead[0])
		ahead = ahead[1:]
		if target, err := readLink(next); err != nil {
			reached = next
		} else {
			below := ahead[:slices.Index(append(slices.Clip(ahead), ".."), "..")]
			add(next, filepath.Join(below...))
			follow(target)
			links++
		}
	}
	add(reached)
	return names
}
