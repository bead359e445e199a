// Package authored finds the files that people write for prr, and tells what each one is.
// Every path that it returns, including those in a recipe's positions, is relative to the working folder.
package authored

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"example.com/prr/internal/app"
	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/recipe/library"
	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/recipes"
)

// Kind is what a file is for.
type Kind int

// The kinds of file.
const (
	// Other is YAML that is not prr's.
	Other Kind = iota
	Recipe
	Test
	Config
	Ignore
	Replies
	Suite
	// Pack is a context pack, and Policy a whole .prr folder, for its pages and its ignore file.
	Pack
	Policy
)

const testMark = ".test"

// File is a file on disk, or a built-in recipe or test.
type File struct {
	Kind Kind
	Path string
	// builtin is the name of the built-in recipe that the file is, or tests.
	builtin string
	// top is the folder that no link may lead out of, if there is one, and dir the file's folder from there.
	top, dir string
	// typed says that the user named this very file, outside any policy, so that it may be a link to anywhere.
	typed bool
}

// Read returns the file's content, or one byte more than a YAML file may have.
func (f File) Read() ([]byte, error) {
	if f.builtin != "" {
		return fs.ReadFile(recipes.Builtin(), f.builtin+testMark+".yaml")
	}
	if err := f.checkLinks(); err != nil {
		return nil, err
	}
	return yamlfile.ReadFile(f.Path)
}

// Test returns the test file beside a recipe, or the one to write if there is none.
func (f File) Test() (test File, found bool) {
	test, found = f.sibling(Test, stem(f.Path)+testMark)
	if f.builtin != "" {
		_, err := test.Read()
		found = err == nil
	}
	return test, found
}

// Recipe returns the recipe beside a test file.
func (f File) Recipe() (File, error) {
	recipe, found := f.sibling(Recipe, strings.TrimSuffix(stem(f.Path), testMark))
	switch {
	case !isTestName(f.Path):
		return recipe, errors.New("a test file is called NAME.test.yaml, after the recipe NAME.yaml beside it")
	case !found && f.builtin == "":
		return recipe, fmt.Errorf("there is no recipe %s beside this test; rename the test after its recipe, or write that file as {version: 1, name: %s, extends: RECIPE}",
			filepath.Base(recipe.Path), filepath.Base(stem(recipe.Path)))
	}
	return recipe, nil
}

func (f File) sibling(kind Kind, stem string) (File, bool) {
	for _, ending := range []string{".yaml", ".yml"} {
		if _, err := os.Lstat(stem + ending); f.builtin == "" && !errors.Is(err, fs.ErrNotExist) && !isIrregular(stem+ending) {
			return File{Kind: kind, Path: stem + ending, top: f.top, dir: f.dir}, true
		}
	}
	return File{Kind: kind, Path: stem + ".yaml", builtin: f.builtin}, false
}

// Load reads a recipe, as a run does: by name if it is where names are looked up, and else by path.
func (f File) Load(p *app.Project) (*library.Loaded, error) {
	if err := f.checkLinks(); err != nil {
		return nil, err
	}
	named := libraryOf(p)
	for _, src := range named.Sources {
		if at := path.Join(src.Dir, filepath.Base(strings.TrimPrefix(f.Path, library.BuiltinLabel))); disk.Absolute(p.Dir, src.Label+at) == disk.Absolute(p.Dir, f.Path) {
			return named.LoadFrom(src, at)
		}
	}
	typed := f.Path
	if !library.IsPath(typed) {
		typed = "./" + typed
	}
	return libraryOf(f.Home(p)).Load(typed)
}

// Home returns the project that the file belongs to: the one above its .prr folder, if it is in one.
func (f File) Home(p *app.Project) *app.Project {
	top, inPolicy := abovePolicy(disk.Absolute(p.Dir, f.Path))
	if !inPolicy || f.builtin != "" {
		return p
	}
	home := *p
	home.Root, home.Files = top, library.Folder(top)
	return &home
}

func abovePolicy(path string) (top string, found bool) {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if filepath.Base(path) == app.PolicyDir {
			return filepath.Dir(path), true
		}
	}
	return "", false
}

// CheckNames is library.Source.Check for a policy's recipes.
func (f File) CheckNames(p *app.Project) (clash, err error) {
	return libraryOf(f.Home(p)).Sources[0].Check()
}

// FromTop turns a path from the top of a project into one from the working folder.
func FromTop(p *app.Project, path string) string { return shown(p, filepath.Join(p.Root, path)) }

func shown(p *app.Project, path string) string {
	if relative, err := filepath.Rel(p.Dir, path); err == nil {
		return relative
	}
	return path
}

func libraryOf(p *app.Project) library.Library {
	recipes := p.Library()
	if top := FromTop(p, "."); top != "." {
		recipes.Sources[0].Label = top + "/"
	}
	return recipes
}

func stem(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }

func isTestName(path string) bool {
	return yamlfile.HasExtension(path) && filepath.Ext(stem(path)) == testMark
}
