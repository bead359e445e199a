package trust

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/base/proc"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/repo/git"
)

// A finder turns the words of commands into the absolute paths that they could mean.
type finder struct {
	Folder
	// policy holds the files of the policy's commit, if there is one, since the branch may have removed some.
	policy map[string]git.TreeEntry
}

func (f finder) program(command Command) []string {
	word := templated.ReplaceAllString(command.Argv[0], anyText)
	found, err := proc.LookPath(word, f.Root)
	isBare := filepath.Base(word) == word
	switch {
	case isBare && err == nil:
		return []string{found}
	case isBare:
		return nil
	}
	names := append(f.matches(word), f.absolute(word))
	// A provider that is not at the top is sought where prr was started.
	if here, hereErr := filepath.Abs("."); hereErr == nil && err != nil && !command.Step && !filepath.IsAbs(word) {
		names = append(names, here+string(filepath.Separator)+word, f.Dir+string(filepath.Separator)+word)
	}
	return names
}

// programsSpelledIn returns the programs that a template spells out, such as one in each branch of an if.
func (f finder) programsSpelledIn(command Command) (names []string) {
	for _, piece := range pathLike.FindAllString(command.Argv[0], -1) {
		names = append(names, f.program(Command{Argv: []string{piece}, Step: true})...)
		if command.Dir != "" && filepath.Base(piece) != piece {
			names = append(names, f.absolute(command.Dir+"/"+piece))
		}
	}
	return names
}

// providersArgument returns all that any piece of a word could mean.
func (f finder) providersArgument(word string, own bool, r reading) (names []string) {
	for _, piece := range pieces(word) {
		if filepath.Base(piece) == piece { // a wrapper or a shell may start it
			if found, err := proc.LookPath(piece, f.Root); err == nil {
				names = append(names, found)
			}
		}
		// The user's own command serves every repository, so "models" in `gh models run` is not this one's folder.
		_, wasFile := f.policy[piece]
		if info, err := os.Stat(f.absolute(piece)); own && !r.isPath(piece) && !wasFile && err == nil && info.IsDir() && piece != policy.Dir {
			continue
		}
		names = append(names, f.meanings(piece, r)...)
		for _, dir := range r.folders { // each is named whole, so only a way out of it adds anything
			if strings.HasPrefix(piece, "../") {
				names = append(names, f.meanings(dir+"/"+piece, r)...)
			}
		}
	}
	return names
}

// stepsArgument returns what a word could mean in the policy's folder. All else is under review.
func (f finder) stepsArgument(word, dir string, r reading) (names []string) {
	w, folder := f.walker(), filepath.Join(f.Root, policy.Dir)
	for _, piece := range pieces(word) {
		paths := []string{piece}
		if dir != "" && !filepath.IsAbs(piece) {
			paths = append(paths, dir+"/"+piece)
		}
		for _, name := range paths {
			_, asWritten := disk.Within(folder, filepath.Clean(f.absolute(name)))
			if _, asResolved := disk.Within(folder, w.resolve(f.absolute(name), false)); asWritten || asResolved {
				names = append(names, f.meanings(name, r)...)
			}
		}
	}
	return names
}

// meanings returns the path that a piece spells, those with an extension that an interpreter may add, and those that it matches.
func (f finder) meanings(piece string, r reading) []string {
	name := f.absolute(piece)
	names := []string{name}
	dir, base := filepath.Split(name)
	if info, err := os.Stat(name); r.isPath(piece) && base != "" && (filepath.Ext(base) == "" || err != nil || info.IsDir()) {
		names = append(names, inFolder(dir, func(other string) bool {
			extension := path.Ext(other)
			return strings.EqualFold(strings.TrimSuffix(other, extension), base) && (extension == ".json" || !slices.Contains(dataExtensions, extension))
		})...)
	}
	// Any other pattern with no folder in it is taken for prose or data, as it would match most of the repository.
	if strings.Contains(filepath.ToSlash(piece), "/") || slices.Contains(r.scripts, piece) {
		names = append(names, f.matches(piece)...)
	}
	return names
}

// matches returns what a pattern matches in the working folder or the policy's commit.
func (f finder) matches(pattern string) (names []string) {
	pattern = filepath.ToSlash(pattern)
	before, _, isPattern := strings.Cut(pattern, "*")
	dir, _ := path.Split(before)
	if !isPattern || isAnything(pattern) {
		return nil
	}
	start := f.walker().resolve(f.absolute(dir), false)
	expression := strings.NewReplacer(regexp.QuoteMeta(anyText), ".*", `\*`, "[^/]*").Replace(regexp.QuoteMeta(pattern[len(dir):]))
	if !strings.HasPrefix(pattern, anyText) { // which may hold the path of the working folder
		expression = regexp.QuoteMeta(strings.TrimSuffix(filepath.ToSlash(start), "/")+"/") + expression
	}
	wanted, err := regexp.Compile("(?is)^" + expression + "$")
	if err != nil { // it is not text, so it names nothing
		return nil
	}
	if _, inside := disk.Within(f.Root, start); !inside {
		if _, above := disk.Within(start, f.Root); !above {
			return nil
		}
		start = f.Root
	}
	try := func(name string) {
		if wanted.MatchString(filepath.ToSlash(name)) {
			// It is spelled as in the pattern, so that the links on the way count.
			if below, err := filepath.Rel(start, name); err == nil && start != f.Root {
				name = f.absolute(dir) + below
			}
			names = append(names, name)
		}
	}
	_ = filepath.WalkDir(start, func(name string, entry fs.DirEntry, err error) error { // a word need not name a folder
		if err == nil && entry.Name() == ".git" && entry.IsDir() {
			return filepath.SkipDir
		}
		try(name)
		return nil
	})
	// Unlike the walk, a glob follows the links that a star stands for.
	linked, _ := fs.Glob(os.DirFS(start), pattern[len(dir):]) // a malformed pattern names nothing
	for _, name := range linked {
		try(filepath.Join(start, name))
	}
	for name := range f.policy {
		try(filepath.Join(f.Root, name))
	}
	return names
}

// wholeFolder returns a word that may mean the top itself or any file in it, or "".
func (f Folder) wholeFolder(words []string) string {
	for _, word := range words {
		if isAnything(word) || word != "" && f.walker().resolve(f.absolute(word), false) == f.Root {
			return word
		}
	}
	return ""
}

// NamedIn returns a path that a command's arguments name and that it would find if it started in dir, or "".
func NamedIn(dir string, argv []string) string {
	f, r := finder{Folder: Folder{Root: disk.Real(dir)}}, read(argv)
	var names []string
	for n := 1; n < len(argv); n++ {
		for _, piece := range pieces(argv[n]) {
			if r.isPath(piece) {
				names = append(names, f.meanings(piece, r)...)
			}
		}
	}
	for _, script := range r.scripts { // it may be a module, as in python -m tools.review
		if module, _, _ := strings.Cut(script, "."); module != "" && !filepath.IsAbs(module) {
			names = append(names, f.absolute(module), f.absolute(module+".py"))
		}
	}
	for _, name := range names {
		relative, inside := disk.Within(f.Root, filepath.Clean(name))
		if _, err := os.Lstat(name); err == nil && inside && relative != "." {
			return filepath.ToSlash(relative)
		}
	}
	if f.wholeFolder(r.scripts) != "" {
		return "files"
	}
	return ""
}

// inFolder returns the paths of the entries of a folder that are wanted.
func inFolder(dir string, wanted func(name string) bool) (names []string) {
	entries, _ := os.ReadDir(dir) // a word need not name a folder
	for _, entry := range entries {
		if wanted(entry.Name()) {
			names = append(names, strings.TrimSuffix(dir, string(filepath.Separator))+string(filepath.Separator)+entry.Name())
		}
	}
	return names
}

// absolute does not use filepath.Join, which would resolve ".." before the links that it follows.
func (f Folder) absolute(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return f.Root + string(filepath.Separator) + filepath.FromSlash(strings.TrimPrefix(name, "./"))
}
