package policy

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"example.com/prr/schema"
)

const globSigns = "*?[{"

var globEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)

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
		l.fail(entry.Pos, "%q is a folder; for its files, write a glob such as %q", entry.Value, path.Join(globEscaper.Replace(name), "**/*.md"))
	default:
		l.contextFile(entry.Pos, name)
	}
}

func (l *loader) contextFile(pos schema.Pos, file string) {
	if l.full() || slices.Contains(l.added, file) {
		return
	}
	text, ok := l.text(pos, file)
	// What a page holds for its writers is left out, however the page is named.
	if file == ArchitectureFile {
		text = withoutOpeningComment(text)
		ok = strings.TrimSpace(text) != ""
	} else if _, body, closed := splitFrontMatter(text); closed && inPackDir(file) {
		text = body
	}
	if ok {
		l.add(pos, file, Document{file, text})
	}
}

func inPackDir(file string) bool {
	return path.Dir(file) == packDir && strings.EqualFold(path.Ext(file), ".md")
}

// passedOver reports whether a glob leaves out a match: git's files, an editor's lock such as .#a.md,
// and a pack that is turned off, unless the glob spells out its "_".
func passedOver(pattern, file string) bool {
	name := path.Base(file)
	return inGitDir(file) || strings.HasPrefix(name, ".#") || inPackDir(file) && name[0] == '_' && path.Base(pattern)[0] != '_'
}

// maxMatches bounds a glob's search. Only the matches that are text count towards maxContextFiles.
const maxMatches = 10 * maxContextFiles

// listing notes the folders that may not be listed, which a glob passes over in silence.
type listing struct {
	fs.FS
	denied map[string]bool
}

func (l listing) Stat(name string) (fs.FileInfo, error) { return fs.Stat(l.FS, name) }

func (l listing) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(l.FS, name)
	if errors.Is(err, fs.ErrPermission) {
		l.denied[name] = true
	}
	return entries, err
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
	denied := map[string]bool{}
	err := doublestar.GlobWalk(listing{l.root, denied}, pattern, func(file string, _ fs.DirEntry) error {
		if info, err := fs.Stat(l.root, file); !passedOver(pattern, file) && (err != nil || !info.IsDir()) {
			files = append(files, file)
		}
		if len(files) > maxMatches {
			return errEnough
		}
		return nil
	}, doublestar.WithNoFollow(), doublestar.WithFilesOnly())
	for _, dir := range slices.Sorted(maps.Keys(denied)) {
		l.warn(pos, "the folder %s cannot be read, so %q leaves out its files", dir, pattern)
	}
	switch {
	case errors.Is(err, errEnough):
		l.fail(pos, "%q matches more than %d files; narrow it", pattern, maxMatches)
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
