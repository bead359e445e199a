package linter

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"example.com/prr/internal/base/disk"
	"example.com/prr/schema"
)

// Folder is where a linter ran. It turns the names that the linter prints into paths from the top.
type Folder struct {
	// Root is the absolute top, and Dir the linter's own folder below it, with slashes.
	Root, Dir string
	// Known, if set, stands in for the disk, as in a recipe's test. It need not list every file.
	Known []string
	// Changed lists the files under review, which decide where a name could mean several.
	Changed []string
	// Ignored, if set, reports whether a file is no part of the project, as an installed dependency is not.
	Ignored func(path string) bool

	found map[string]place
}

// OddName returns a changed file whose name, as a linter prints it, may lead to another file. It gives "" if there is none.
func (f *Folder) OddName() string {
	isOdd := func(c rune) bool { return !unicode.IsGraphic(c) || strings.ContainsRune(":\\\ufffd", c) }
	for _, name := range f.Changed {
		if strings.ContainsFunc(name, isOdd) || name != strings.TrimSpace(name) || len(namesOfURI(name)) > 1 {
			return name
		}
	}
	return ""
}

// Owns reports whether a finding is about the project. A linter that is installed in the folder names its own files when it crashes.
func (f *Folder) Owns(finding schema.Finding) bool {
	return finding.File == "" || f.Ignored == nil || !f.Ignored(finding.File)
}

// place is a file. Its path is "" if it is outside the folder.
type place struct {
	path   string
	exists bool
	// rival is another file under review that the name fits as well.
	rival string
}

// find returns the place of the first name that leads to a file.
func (f *Folder) find(names ...string) place {
	if f.found == nil {
		f.found = map[string]place{}
	}
	for _, name := range names {
		if _, tried := f.found[name]; !tried {
			// A Mac may print a name with its accents apart, and git has them joined.
			if f.found[name] = f.search(name); !f.found[name].exists {
				f.found[name] = f.search(norm.NFC.String(name))
			}
		}
		if p := f.found[name]; p.exists {
			return p
		}
	}
	return place{}
}

// locate is find for names that are surely a file's, which Known need not list.
func (f *Folder) locate(names []string) place {
	i := max(slices.IndexFunc(names, fileName().MatchString), 0)
	if p := f.find(names...); p.exists || f.Known == nil {
		return p
	}
	if isAbsolute(names[i]) {
		return place{exists: true}
	}
	return place{path: path.Join(f.Dir, names[i]), exists: true}
}

func (f *Folder) search(name string) place {
	slashed := strings.ReplaceAll(name, `\`, "/")
	var guesses []string
	var best place
	if isAbsolute(slashed) {
		if best = f.look(name); best.exists && best.path != "" {
			return best
		}
		// A linter in a container sees the files under another top.
		for _, tail, more := strings.Cut(slashed, "/"); more; _, tail, more = strings.Cut(tail, "/") {
			guesses = append(guesses, path.Join(f.Dir, tail), tail)
		}
	} else {
		// Some linters start their paths at their config file, or at the top, wherever they run.
		guesses = append(guesses, path.Join(f.Dir, name))
		for dir := path.Clean(f.Dir); dir != path.Dir(dir); dir = path.Dir(dir) {
			guesses = append(guesses, path.Join(dir, slashed))
		}
		guesses = append(guesses, path.Clean(slashed))
	}
	for _, guess := range guesses {
		switch p := f.look(guess); {
		case !p.exists || p.path == best.path && best.exists:
		case !isAbsolute(slashed) && !strings.HasPrefix(p.path, path.Clean(f.Dir)+"/") && best == f.look(guesses[0]) && slices.Contains(f.Changed, best.path):
			// A file beside the linter's folder is no rival to a changed one that is found from it.
		case best.exists && best.path == "" && slices.Contains(f.Changed, p.path):
			best.rival = p.path
		case slices.Contains(f.Changed, p.path) && slices.Contains(f.Changed, best.path):
			best.rival = p.path
		case slices.Contains(f.Changed, p.path) || !best.exists:
			best = p
		}
	}
	return best
}

func isAbsolute(name string) bool {
	return strings.HasPrefix(name, "/") || len(name) > len("C:/") && name[1:3] == ":/"
}

// look follows the links on the way to a file, since a change knows the file only by its real path.
func (f *Folder) look(name string) place {
	if f.Known != nil {
		holds := func(known string) bool { return known == name || strings.HasPrefix(known, name+"/") }
		return place{path: name, exists: name == "." || slices.ContainsFunc(f.Known, holds)}
	}
	if !filepath.IsAbs(name) {
		name = filepath.Join(f.Root, name)
	}
	root, rootErr := filepath.EvalSymlinks(f.Root)
	dir, dirErr := filepath.EvalSymlinks(filepath.Dir(name))
	if _, err := os.Lstat(name); err != nil || rootErr != nil || dirErr != nil {
		return place{}
	}
	relative, inside := disk.Within(root, filepath.Join(dir, filepath.Base(name)))
	if !inside {
		return place{exists: true}
	}
	if relative = filepath.ToSlash(relative); slices.Contains(f.Changed, relative) {
		return place{path: relative, exists: true}
	}
	if target, err := filepath.EvalSymlinks(name); err == nil {
		if linked, inside := disk.Within(root, target); inside {
			relative = filepath.ToSlash(linked)
		}
	}
	return place{path: f.spelled(relative), exists: true}
}

// spelled returns a path as the change has it, since a disk may take it in any case, and with its accents joined or apart.
func (f *Folder) spelled(name string) string {
	for _, changed := range f.Changed {
		if !strings.EqualFold(norm.NFC.String(changed), norm.NFC.String(name)) {
			continue
		}
		a, _ := os.Lstat(filepath.Join(f.Root, name)) // one that is missing is the same as no other
		if b, _ := os.Lstat(filepath.Join(f.Root, changed)); os.SameFile(a, b) {
			return changed
		}
	}
	return name
}
