package authored

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/app"
	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/recipe/library"
	"example.com/prr/internal/recipe/yamlfile"
)

// maxEntries stops the search of a huge folder, which was probably named by mistake.
const maxEntries = 200_000

// Find returns what an argument means: a recipe by name with its test, a file, or the files in a folder.
func Find(p *app.Project, argument string) ([]File, error) {
	info, err := os.Stat(argument)
	switch {
	case !library.IsPath(argument) && (err != nil || p.Library().Has(argument)):
		return named(p, argument)
	case errors.Is(err, fs.ErrNotExist):
		return nil, missing(argument)
	case err != nil:
		return nil, err
	case info.IsDir():
		return walk(p, argument)
	}
	file := File{Path: filepath.Clean(argument)}
	file.Kind = byPlace(disk.Absolute(p.Dir, argument))
	if file.Kind == Other && info.Mode().IsRegular() {
		file.Kind = cmp.Or(byKeys(file), byName(argument))
	}
	file.Kind = cmp.Or(file.Kind, Recipe)
	return []File{file}, nil
}

func named(p *app.Project, name string) ([]File, error) {
	var names []string
	for _, entry := range libraryOf(p).List() {
		names = append(names, entry.Name)
		if entry.Name != name && !slices.Contains(entry.Aliases, name) {
			continue
		}
		if _, err := libraryOf(p).Text(name); err != nil {
			return nil, err
		}
		recipe := File{Kind: Recipe, Path: filepath.FromSlash(entry.File)}
		if entry.Origin == library.OriginBuiltin {
			recipe.builtin = entry.Name
		}
		if test, found := recipe.Test(); found {
			return []File{recipe, test}, nil
		}
		return []File{recipe}, nil
	}
	return nil, errors.New(plaintext.Unknown("recipe or file", name, names))
}

func missing(path string) error {
	entries, _ := os.ReadDir(filepath.Dir(path)) // only for a hint
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if nearest := plaintext.Nearest(filepath.Base(path), names); nearest != "" {
		return fmt.Errorf("there is no file %s; did you mean %s?", path, filepath.Join(filepath.Dir(path), nearest)) //nolint:revive,staticcheck // it ends in a question
	}
	return fmt.Errorf("there is no file or folder %s", path)
}

func walk(p *app.Project, top string) ([]File, error) {
	var files []File
	seen := 0
	err := fs.WalkDir(os.DirFS(top), ".", func(below string, entry fs.DirEntry, err error) error {
		file := File{Path: filepath.Join(top, below)}
		seen++
		switch {
		case err != nil:
			return fmt.Errorf("in %s: %w", top, err)
		case seen > maxEntries:
			return fmt.Errorf("%s holds more than %d files; name a smaller folder", top, maxEntries)
		case below != "." && isPassedOver(entry) && entry.IsDir():
			return fs.SkipDir
		case below != "." && isPassedOver(entry):
			return nil
		}
		file.Kind = byPlace(disk.Absolute(p.Dir, file.Path))
		if file.Kind == Policy {
			files = append(files, file)
		}
		// Opening a named pipe would wait for ever. A broken link is reported by whoever reads it.
		if info, err := os.Stat(file.Path); err == nil && !info.Mode().IsRegular() {
			return nil
		}
		if file.Kind == Other && yamlfile.HasExtension(below) && entry.Type().IsRegular() {
			file.Kind = byKeys(file)
		}
		if yamlfile.HasExtension(below) || file.Kind == Pack {
			files = append(files, file)
		}
		return nil
	})
	return files, err
}

func isPassedOver(entry fs.DirEntry) bool {
	name := entry.Name()
	return strings.HasPrefix(name, ".") && name != app.PolicyDir ||
		strings.HasPrefix(name, "_") && !yamlfile.HasExtension(name) && !entry.IsDir() ||
		slices.Contains([]string{"node_modules", "vendor", "testdata"}, name)
}
