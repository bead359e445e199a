// Package library finds recipes by name or path, and resolves their extends and {file:} references.
package library

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/recipe/yamlfile"
)

// Where a recipe's file came from.
const (
	OriginProject = "project"
	OriginUser    = "user"
	OriginBuiltin = "built-in"
	// OriginPath is that of a file that was named by its path, and of what it loads by path.
	OriginPath = "path"
	// OriginShared is that of a file from another repository. The file that names it pins its content, so trust in that one covers it.
	OriginShared = "shared"
)

// RecipeDir is the folder of a repository's recipes, from its top.
const RecipeDir = ".prr/recipes"

// BuiltinLabel starts the name of a built-in recipe's file.
const BuiltinLabel = OriginBuiltin + ":"

// Builtin returns the source of the built-in recipes, given their files.
func Builtin(files fs.FS) Source {
	return Source{Origin: OriginBuiltin, FS: files, Dir: ".", Label: BuiltinLabel}
}

// User returns the source of the user's own recipes, given the folder of their config.
func User(dir string) Source {
	recipes := filepath.Join(dir, "recipes")
	_, free := os.Stat(recipes)
	if _, confined := fs.Stat(Folder(dir), "recipes"); free == nil && confined != nil { // a link, as into a checkout of dotfiles
		return Source{Origin: OriginUser, FS: Folder(recipes), Dir: ".", Label: dir + "/recipes/"}
	}
	return Source{Origin: OriginUser, FS: Folder(dir), Dir: "recipes", Label: dir + "/"}
}

// Source is a folder of recipes.
type Source struct {
	Origin string
	// FS is all that these recipes may read, and must itself keep symbolic links from leaving it, as
	// Folder does. It may be nil.
	FS fs.FS
	// Dir is the folder of the recipes in FS. It need not exist.
	Dir string
	// Label is put in front of a file's path in FS to name it in positions.
	Label string

	// commit is set for a shared source, and remote if it came from a server.
	commit string
	remote bool
}

// Library is the places where a name is looked for, in order. In each, a file's name comes before an alias.
type Library struct {
	Sources []Source
	// Fetch may be nil, if no recipe is to come from another repository.
	Fetch Fetch
	// OnRead, if set, hears the name of each file that is read for a recipe, whether or not that loads.
	OnRead func(name string)
}

// Entry is a recipe that can be run by name.
type Entry struct {
	Name, Origin, File string
	Aliases            []string
	// Err is why its file cannot be read.
	Err error
}

// unknownError says that no recipe has a name.
type unknownError struct {
	Name    string
	Choices []string
}

func (e *unknownError) Error() string { return plaintext.Unknown("recipe", e.Name, e.Choices) }

// IsPath reports whether an argument is the path of a recipe, rather than a name.
func IsPath(argument string) bool {
	return strings.Contains(filepath.ToSlash(argument), "/") || yamlfile.HasExtension(argument)
}

// Has reports whether a recipe has this name or alias.
func (l Library) Has(name string) bool {
	return slices.ContainsFunc(l.Sources, func(src Source) bool {
		paths, _ := src.find(name)
		return len(paths) > 0
	})
}

// Text returns a recipe's file as it was written.
func (l Library) Text(nameOrPath string) (string, error) {
	f, err := l.open(nameOrPath)
	return f.text, err
}

// List returns the recipes source by source and then by name, less those that an earlier source hides. It loads none.
func (l Library) List() []Entry {
	var entries []Entry
	taken := map[string]bool{}
	for _, src := range l.Sources {
		index, err := src.index()
		if err != nil {
			entries = append(entries, Entry{Name: src.Label + src.Dir, Origin: src.Origin, File: src.Label + src.Dir, Err: err})
		}
		first := len(entries)
		for _, name := range slices.Sorted(maps.Keys(index)) {
			if !taken[name] {
				entries = append(entries, src.entry(name, index[name]))
				taken[name] = true
			}
		}
		for i := first; i < len(entries); i++ {
			entries[i].Aliases = slices.DeleteFunc(entries[i].Aliases, func(alias string) bool {
				hidden := taken[alias]
				taken[alias] = true
				paths, _ := src.find(alias)
				return hidden || len(paths) > 1
			})
		}
	}
	return entries
}

func (s Source) entry(name string, paths []string) Entry {
	f, err := s.only(name, paths)
	return Entry{Name: name, Origin: s.Origin, File: s.Label + paths[0], Aliases: aliases(f), Err: err}
}

// Describe loads a listed recipe, and returns its description and why it does not load, if it does not.
func (l Library) Describe(entry Entry) (string, error) {
	if entry.Err != nil {
		return "", entry.Err
	}
	loaded, err := l.Load(entry.Name)
	if loaded == nil {
		return "", err
	}
	return loaded.Recipe.Description, err
}

func (l Library) open(nameOrPath string) (file, error) {
	if IsPath(nameOrPath) {
		return openDisk(nameOrPath)
	}
	return l.lookup(nameOrPath)
}

func (l Library) lookup(name string) (file, error) {
	for _, src := range l.Sources {
		// A source that cannot be read is an error, and not skipped: another recipe would run in place of the one meant.
		paths, err := src.find(name)
		if err != nil {
			return file{}, err
		}
		if len(paths) > 0 {
			return src.only(name, paths)
		}
	}
	var names []string
	for _, src := range l.Sources {
		index, _ := src.index()
		names = slices.AppendSeq(names, maps.Keys(index))
	}
	slices.Sort(names)
	return file{}, &unknownError{Name: name, Choices: slices.Compact(names)}
}

// below returns the sources after the one in which the name means this very file, or all if there is none.
// Files are compared by content, since the same one may have been reached by a path.
func (l Library) below(name string, self file) Library {
	for i, src := range slices.Backward(l.Sources) {
		if paths, _ := src.find(name); len(paths) == 1 {
			if f, err := src.open(paths[0]); err == nil && f.text == self.text {
				return Library{Sources: l.Sources[i+1:]}
			}
		}
	}
	return l
}

// index returns the paths of a source's recipes by name.
func (s Source) index() (map[string][]string, error) {
	if s.FS == nil {
		return nil, nil
	}
	entries, err := fs.ReadDir(s.FS, path.Clean(s.Dir))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, s.checkAbsent()
	} else if err != nil {
		return nil, readError(s.Label+s.Dir, err)
	}
	index := map[string][]string{}
	for _, entry := range entries {
		name := strings.TrimSuffix(entry.Name(), path.Ext(entry.Name()))
		if yamlfile.HasExtension(entry.Name()) && !entry.IsDir() && path.Ext(name) != ".test" && !strings.HasPrefix(entry.Name(), ".") {
			index[name] = append(index[name], path.Join(s.Dir, entry.Name()))
		}
	}
	return index, nil
}

// checkAbsent refuses a folder that is missing only because something else stands in its path.
func (s Source) checkAbsent() error {
	for at := path.Clean(s.Dir); at != path.Dir(at); at = path.Dir(at) {
		entries, _ := fs.ReadDir(s.FS, path.Dir(at)) // if that is missing too, the next round asks why
		listed := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == path.Base(at) && !e.IsDir() })
		if info, err := fs.Stat(s.FS, at); listed && (err != nil || !info.IsDir()) {
			return fmt.Errorf("cannot read %s: %s is a file or a broken link, and must be a folder", s.Label+s.Dir, s.Label+at)
		}
	}
	return nil
}

// find returns the paths of the files that have a name, or else of those that have it as an alias.
func (s Source) find(name string) ([]string, error) {
	index, err := s.index()
	if paths := index[name]; paths != nil || err != nil {
		return paths, err
	}
	var paths []string
	for _, other := range slices.Sorted(maps.Keys(index)) {
		f, err := s.open(index[other][0])
		if err == nil && strings.Contains(f.text, name) && slices.Contains(aliases(f), name) {
			paths = append(paths, f.path)
		}
	}
	return paths, nil
}

// only opens the one file that a name means.
func (s Source) only(name string, paths []string) (file, error) {
	if len(paths) > 1 {
		return file{}, fmt.Errorf("both %s and %s are called %q; rename one", s.Label+paths[0], s.Label+paths[1], name)
	}
	return s.open(paths[0])
}

func aliases(f file) []string {
	if !strings.Contains(f.text, "aliases") {
		return nil
	}
	root, _ := yamlfile.Parse(f.name, f.text)
	list := root.Get("aliases")
	if root == nil {
		// A recipe with a syntax error keeps its aliases, or another would run in its place.
		written := regexp.MustCompile(`(?m)^\W*aliases\W(.*(\n[ \t#-].*)*)`).FindStringSubmatch(f.text)
		if written != nil {
			return regexp.MustCompile(`\w[\w.-]*`).FindAllString(written[1], -1)
		}
	}
	if list == nil {
		return nil
	}
	var names []string
	for _, item := range append([]*yamlfile.Node{list}, list.Items...) {
		if item.Kind == yamlfile.Scalar {
			names = append(names, item.Value)
		}
	}
	return names
}
