package trust

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/policy"
)

const maxLinks, maxPlaces = 40, 200_000

// A place is a path in the working folder that decides what a name leads to.
type place struct {
	// path is from the top, with slashes, and has no link before its last element.
	path string
	// info is nil if nothing is there. target is set for a link.
	info   fs.FileInfo
	target string
	// named is false for what was only found in a folder.
	named bool
}

// needsData is true of a folder that a command names within the policy's. Its pages and recipes count like scripts.
func (p place) needsData() bool { return p.named && strings.HasPrefix(p.path, policy.Dir+"/") }

// A walker follows names on the disk as the system would, and collects the places on the way.
// It follows links out of the working folder too, since they may lead back in.
type walker struct {
	root     string
	rootInfo fs.FileInfo
	places   map[string]place
	listed   map[listing]bool
	err      error
}

// A listing is a folder whose content was collected, with or without the policy's pages and recipes.
type listing struct {
	dir      string
	withData bool
}

func (f Folder) walker() *walker {
	info, err := os.Stat(f.Root)
	return &walker{root: f.Root, rootInfo: info, places: map[string]place{}, listed: map[listing]bool{}, err: err}
}

// add collects the links that an absolute name passes, its end, and the content of a folder below the top.
func (w *walker) add(name string, named bool) { w.collect(name, named, false) }

func (w *walker) collect(name string, named, withData bool) {
	end := w.resolve(name, named)
	relative, inside := w.relative(end)
	p := w.places[relative]
	withData = withData || p.needsData()
	if !inside || p.info == nil || !p.info.IsDir() || w.listed[listing{relative, withData}] || w.err != nil {
		return
	}
	w.listed[listing{relative, withData}] = true
	entries, err := os.ReadDir(end)
	switch {
	case err != nil:
		w.err = fmt.Errorf("check what the policy runs: %w", err)
	case len(w.places)+len(entries) > maxPlaces:
		w.err = fmt.Errorf("with %s, the policy's commands name more than %d files; put them in a script in %s/", relative, maxPlaces, policy.Dir)
	}
	for _, entry := range entries {
		if w.err == nil && entry.Name() != ".git" && (withData || entry.IsDir() || !policy.IsData(path.Join(relative, entry.Name()))) {
			w.collect(filepath.Join(end, entry.Name()), false, withData)
		}
	}
}

// resolve returns where an absolute name ends, whether or not anything is there.
func (w *walker) resolve(name string, named bool) string {
	at, ahead := split(name)
	for links := 0; len(ahead) > 0; {
		at, ahead = filepath.Join(at, ahead[0]), ahead[1:]
		info, err := os.Lstat(at)
		if err != nil || links > maxLinks {
			at = filepath.Join(append([]string{at}, ahead...)...)
			break
		}
		if os.SameFile(info, w.rootInfo) {
			at = w.root // in whatever case it was spelled
		}
		if target, err := os.Readlink(at); err == nil {
			w.note(at, target, named)
			links, at = links+1, filepath.Dir(at)
			top, elements := split(target)
			if ahead = append(elements, ahead...); filepath.IsAbs(target) {
				at = top
			}
		}
	}
	w.note(at, "", named)
	return at
}

func (w *walker) note(name, target string, named bool) {
	if relative, inside := w.relative(name); inside && !w.places[relative].named {
		info, _ := os.Lstat(name) // nil says that nothing is there
		w.places[relative] = place{relative, info, target, named}
	}
}

func (w *walker) relative(name string) (string, bool) {
	relative, inside := disk.Within(w.root, name)
	return filepath.ToSlash(relative), inside && relative != "."
}

func (w *walker) list() []place {
	return slices.SortedFunc(maps.Values(w.places), func(a, b place) int { return strings.Compare(a.path, b.path) })
}

func split(name string) (top string, elements []string) {
	volume := filepath.VolumeName(name)
	return volume + string(filepath.Separator), strings.Split(filepath.ToSlash(name[len(volume):]), "/")
}

// withParents returns a path from the top, and then the folders above it.
func withParents(name string) []string {
	var names []string
	for ; name != "."; name = path.Dir(name) {
		names = append(names, name)
	}
	return names
}

// routes returns the places that decide what some files are. A relative name is from the process's own folder.
func (f Folder) routes(files []string) ([]place, error) {
	w := f.walker()
	for _, file := range files {
		if !filepath.IsAbs(file) {
			here, err := os.Getwd()
			if err != nil {
				return nil, err
			}
			file = here + string(filepath.Separator) + file
		}
		w.resolve(file, true)
	}
	return w.list(), w.err
}
