package providers

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/base/proc"
)

// machine is what prr's surroundings offer a child process.
type machine struct {
	// repository is the top of the git repository that prr was started in, if any.
	repository string
	// path is PATH less what that repository could fill.
	path []string
	// keys names the variables that hold any provider's key.
	keys []string
	// A relative path in the configuration is taken from top, or else from start. "" is the current folder.
	top, start string
}

func survey(project string, keys []string) machine {
	repository := repositoryOf(".")
	m := machine{repository: repository, path: outside(repository, filepath.SplitList(os.Getenv("PATH"))), keys: keys, top: gitTop(".")}
	if gitTop(project) != gitTop(".") {
		m.top, m.start = project, project
	}
	return m
}

// repositoryOf returns the top of the repository around dir, or "". A home folder or / kept in git does
// not count, since people install their programs there. In CI it is the checkout, and does.
func repositoryOf(dir string) string {
	top := gitTop(dir)
	home, _ := os.UserHomeDir() // without one, every repository counts
	if !proc.InCI(os.Getenv) && (top == "/" || home != "" && top == disk.Real(home)) {
		return ""
	}
	return top
}

// gitTop returns the nearest folder around dir that has a .git, or "".
func gitTop(dir string) string {
	for dir = disk.Real(dir); ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// outside returns the absolute folders that are not in the repository.
func outside(repository string, folders []string) []string {
	return slices.DeleteFunc(slices.Clone(folders), func(folder string) bool {
		return !filepath.IsAbs(folder) || within(repository, folder)
	})
}

// within reports whether path is in the repository, or leads there or through it by symbolic links.
func within(repository, path string) bool {
	const maxLinks = 40
	top, err := os.Stat(repository)
	return err == nil && (passes(top, path, maxLinks) || passes(top, disk.Real(path), maxLinks))
}

// passes follows one link at a time, and knows the folder by its identity, since a disk may ignore case.
func passes(folder os.FileInfo, path string, links int) bool {
	for ; ; path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && os.SameFile(folder, info) {
			return true
		}
		if target, err := os.Readlink(path); err == nil {
			if !filepath.IsAbs(target) {
				target = filepath.Join(disk.Real(filepath.Dir(path)), target)
			}
			if links == 0 || passes(folder, target, links-1) {
				return true
			}
		}
		if path == filepath.Dir(path) {
			return false
		}
	}
}

// safePath returns a PATH that leads into neither our repository nor another.
func (m machine) safePath(repository string) string {
	// An empty PATH would mean the working folder.
	return cmp.Or(strings.Join(outside(repository, m.path), string(os.PathListSeparator)), os.DevNull)
}

// findOwn finds a program that the configuration names, which may be in the repository.
func (m machine) findOwn(name string) (string, error) {
	if program, err := proc.LookPath(name, m.top); err == nil {
		return program, nil
	}
	return proc.LookPath(name, m.start)
}

// anchor gives a word that is surely a file's relative path in full, so that it names one file wherever a CLI starts.
// A branch must not capture any other word, such as a package's name, by adding a file.
func (m machine) anchor(word string) string {
	isPath := filepath.Base(word) != word && (strings.HasPrefix(word, ".") || slices.Contains(scriptExtensions, filepath.Ext(word)))
	if !isPath || filepath.IsAbs(word) {
		return word
	}
	for _, folder := range []string{m.top, m.start} {
		path := filepath.Join(disk.Real(cmp.Or(folder, ".")), word)
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			return path
		}
	}
	return word
}

// ownFolder returns the folder that a variable names in full, or else the one of that name in the home folder.
func ownFolder(variable, name string) string {
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return dir
	}
	home, _ := os.UserHomeDir() // without one, the result is relative
	return filepath.Join(home, name)
}

// environ returns our environment less every provider's key but those named.
func (m machine) environ(own []string) []string {
	return slices.DeleteFunc(os.Environ(), func(pair string) bool {
		return proc.SetsAny(pair, m.keys) && !proc.SetsAny(pair, own)
	})
}
