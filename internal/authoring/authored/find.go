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
	file := confined(p, argument, "")
	_, inPolicy := abovePolicy(disk.Absolute(p.Dir, argument))
	file.typed = !inPolicy
	if file.Kind == Other && info.Mode().IsRegular() {
		kind, _ := byKeys(file)
		file.Kind = cmp.Or(kind, byName(argument))
		if file.Kind == Pack && inPolicy { // a page that is no pack is checked in its place
			file.Kind = Policy
		}
	}
	file.Kind = cmp.Or(file.Kind, Recipe)
	return []File{file}, nil
}

func named(p *app.Project, name string) ([]File, error) {
	path, origin, err := libraryOf(p).Locate(name)
	if err != nil {
		return nil, err
	}
	recipe := File{Kind: Recipe, Path: filepath.FromSlash(path)}
	switch origin {
	case library.OriginBuiltin:
		recipe.builtin = stem(strings.TrimPrefix(path, library.BuiltinLabel))
	case library.OriginProject:
		recipe = confined(p, path, "")
	}
	if test, found := recipe.Test(); found {
		return []File{recipe, test}, nil
	}
	return []File{recipe}, nil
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

func walk(p *app.Project, top string) (files []File, err error) {
	walked, seen := disk.Absolute(p.Dir, top), 0
	for folders := []string{top}; len(folders) > 0 && err == nil; folders = folders[1:] {
		err = fs.WalkDir(os.DirFS(folders[0]), ".", func(below string, entry fs.DirEntry, err error) error {
			seen++
			switch {
			case err != nil:
				return fmt.Errorf("in %s: %w", folders[0], err)
			case seen > maxEntries:
				return fmt.Errorf("%s holds more than %d files; name a smaller folder", top, maxEntries)
			case below != "." && isPassedOver(entry) && entry.IsDir():
				return fs.SkipDir
			case below != "." && isPassedOver(entry):
				return nil
			}
			path := disk.Absolute(p.Dir, filepath.Join(folders[0], below))
			file := confined(p, path, walked)
			if file.Kind == Policy {
				files = append(files, file)
			}
			// A run follows these two links.
			followed := file.Kind == Policy || strings.HasSuffix(filepath.ToSlash(path), "/"+library.RecipeDir)
			if followed && entry.Type() == fs.ModeSymlink && isIrregular(path) && file.checkLinks() == nil {
				folders = append(folders, path)
			}
			if (yamlfile.HasExtension(below) || file.Kind == Pack) && !isIrregular(path) {
				file.Kind = kindInWalk(file, path, entry)
				files = append(files, file)
			}
			return nil
		})
	}
	return files, err
}

// kindInWalk takes a file outside .prr for another tool's, unless its keys say that it is prr's.
func kindInWalk(file File, absolute string, entry fs.DirEntry) Kind {
	_, inPolicy := abovePolicy(absolute)
	switch {
	case file.Kind == Test && !inPolicy:
		_, likely := byKeys(file)
		if recipe, err := file.Recipe(); !likely && err == nil {
			_, likely = byKeys(recipe)
		}
		if !likely {
			return Other
		}
	case file.Kind == Other && entry.Type().IsRegular():
		if kind, likely := byKeys(file); likely || inPolicy {
			return kind
		}
	}
	return file.Kind
}

func isPassedOver(entry fs.DirEntry) bool {
	name := entry.Name()
	return strings.HasPrefix(name, ".") && name != app.PolicyDir ||
		strings.HasPrefix(name, "_") && !yamlfile.HasExtension(name) && !entry.IsDir() ||
		slices.Contains([]string{"node_modules", "vendor", "testdata"}, name)
}
