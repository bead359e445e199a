package recipes

import (
	"embed"
	"io/fs"
	"slices"
	"strings"
)

// An embed pattern cannot leave the recipes' tests out, so Builtin hides them.
//
//go:embed *.yaml
var embedded embed.FS

// Builtin returns the files of the built-in recipes, each as NAME.yaml.
func Builtin() fs.FS { return withoutTests{} }

// BuiltinTest returns the test file of a built-in recipe.
func BuiltinTest(name string) ([]byte, error) { return embedded.ReadFile(name + ".test.yaml") }

func isTest(name string) bool { return strings.HasSuffix(name, ".test.yaml") }

type withoutTests struct{}

func (withoutTests) Open(name string) (fs.File, error) {
	if isTest(name) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	file, err := embedded.Open(name)
	if dir, ok := file.(fs.ReadDirFile); ok {
		return listing{dir}, nil
	}
	return file, err
}

type listing struct{ fs.ReadDirFile }

func (l listing) ReadDir(n int) ([]fs.DirEntry, error) {
	for {
		entries, err := l.ReadDirFile.ReadDir(n)
		entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return isTest(entry.Name()) })
		if len(entries) > 0 || n <= 0 || err != nil {
			return entries, err
		}
	}
}
