package policy

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"example.com/prr/schema"
)

const globSigns = "*?[{"

// context adds the files that one entry of a recipe's context names.
func (l *loader) context(entry schema.Name) {
	name := path.Clean(entry.Value)
	if !fs.ValidPath(name) || filepath.VolumeName(name) != "" {
		l.fail(entry.Pos, "%q leaves the repository; give a path from its top", entry.Value)
		return
	}
	// A name such as pages/[id].md is a file before it is a glob.
	switch info, err := fs.Stat(l.root, name); {
	case inGitDir(name):
		l.fail(entry.Pos, "%q is git's own, and cannot be context", entry.Value)
	case err != nil && strings.ContainsAny(name, globSigns):
		l.glob(entry.Pos, name)
	case err == nil && info.IsDir():
		l.fail(entry.Pos, "%q is a folder; for its files, write a glob such as %q", entry.Value, path.Join(name, "**/*.md"))
	default:
		l.contextFile(entry.Pos, name)
	}
}

func (l *loader) contextFile(pos schema.Pos, file string) {
	if l.full() || slices.Contains(l.added, file) {
		return
	}
	if text, ok := l.text(pos, file); ok {
		l.add(pos, file, Document{file, text})
	}
}

var errEnough = errors.New("enough files")

func (l *loader) glob(pos schema.Pos, pattern string) {
	if !doublestar.ValidatePattern(pattern) {
		l.fail(pos, "%q is not a valid glob; check its brackets and braces", pattern)
		return
	}
	base, _ := doublestar.SplitPattern(pattern)
	if _, err := fs.Stat(l.root, base); err != nil && !absent(l.root, base, err) {
		l.fail(pos, "%s", unreadable(l.root, base, err))
		return
	}
	var files []string
	err := doublestar.GlobWalk(l.root, pattern, func(file string, _ fs.DirEntry) error {
		if info, err := fs.Stat(l.root, file); !inGitDir(file) && (err != nil || !info.IsDir()) {
			files = append(files, file)
		}
		if len(files) > maxContextFiles {
			return errEnough
		}
		return nil
	}, doublestar.WithNoFollow(), doublestar.WithFilesOnly())
	switch {
	case errors.Is(err, errEnough):
		l.fail(pos, "%q matches more than %d files, the limit of all context; narrow it", pattern, maxContextFiles)
	case err != nil:
		l.fail(pos, "cannot search for %q: %v", pattern, err)
	case len(files) == 0:
		l.warn(pos, "the context %q matches no file", pattern)
	default:
		slices.Sort(files)
		for _, file := range files {
			l.contextFile(pos, file)
		}
	}
}

// inGitDir keeps out git's config, which may hold credentials.
func inGitDir(name string) bool {
	return slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git")
}
