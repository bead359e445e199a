package trust

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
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

// program returns the files that a command's first argument names, and the fixed folder of a computed one.
func (f finder) program(command Command) (names []string) {
	dirs := []string{f.absolute(starred(command.Dir))}
	// A provider that is not at the top is sought where prr was started.
	if _, err := proc.LookPath(command.Argv[0], f.Root); err != nil && !command.Step {
		here, _ := filepath.Abs(".") // without one, nothing is found there
		dirs = append(dirs, here, f.Dir)
	}
	var folders []string
	for _, word := range words(command.Argv[0]) {
		if isPlain(word) {
			names = append(names, f.onPath(word)...)
			continue
		}
		for _, dir := range dirs {
			names, folders = append(names, f.meanings(dir, word)...), append(folders, f.fixedFolder(dir, word)...)
			if found, err := proc.LookPath(word, dir); err == nil { // Windows adds an extension
				names = append(names, found)
			}
		}
	}
	return append(slices.DeleteFunc(names, func(name string) bool { return isFolder(name) && !f.had(name) }), folders...)
}

// wrapper returns the files that an argument of a CLI names, since a wrapper's script is sought as a program is.
func (f finder) wrapper(command Command, argument string) []string {
	if command.Step || command.Copied || isPlain(argument) {
		return nil
	}
	return f.program(Command{Argv: []string{argument}})
}

// had reports whether the policy's commit has a file at a name, whatever the branch has put there.
func (f finder) had(name string) bool {
	return slices.ContainsFunc([]string{filepath.Clean(name), filepath.Join(disk.Real(filepath.Dir(name)), filepath.Base(name)), disk.Real(name)}, func(name string) bool {
		relative, _ := disk.Within(f.Root, name)
		entry := f.policy[filepath.ToSlash(relative)]
		return entry.ID != "" && !entry.IsSubmodule()
	})
}

// arguments returns what the rest of a command names, from the top and from each folder that it names, since it may go there.
func (f finder) arguments(command Command) (names []string) {
	var all []string
	for _, argument := range command.Argv[1:] {
		all = append(all, words(argument)...)
	}
	dirs := []string{f.Root}
	for _, from := range []string{f.Root, f.absolute(command.Dir)} {
		for _, word := range append([]string{"."}, all...) {
			// As written too, since the branch may have made it a link.
			for _, dir := range []string{filepath.Clean(join(from, word)), disk.Real(join(from, word))} {
				if _, inside := disk.Within(f.Root, dir); inside && isFolder(dir) && !slices.Contains(dirs, dir) {
					dirs = append(dirs, dir)
				}
			}
		}
	}
	for _, word := range all {
		if isPlain(word) && !command.Step { // a wrapper or a shell may start it
			names = append(names, f.onPath(word)...)
		}
		for _, dir := range dirs {
			// Any name in a submodule, even of nothing, would stand for all of it.
			folder, _ := disk.Within(f.Root, dir)
			if command.Own && isPlain(word) && f.policy[folder].IsSubmodule() && isPlain(folder) && slices.Contains(command.Argv, folder) && f.stat(join(folder, word)) == nil {
				continue
			}
			// The user's own command serves every repository, so "models" in `gh models run` is not this one's folder.
			if !command.Own || !isPlain(word) || word == policy.Dir || !isFolder(join(dir, word)) || f.had(join(dir, word)) {
				names = append(append(names, f.meanings(dir, word)...), f.fixedFolder(dir, word)...)
			}
		}
	}
	return names
}

// ofPolicy keeps those of a step's arguments that are in the policy's folder, since the rest is under review.
func (f finder) ofPolicy(names []string) []string {
	probe, folder := f.walker(), filepath.Join(f.Root, policy.Dir)
	return slices.DeleteFunc(names, func(name string) bool {
		_, asWritten := disk.Within(folder, filepath.Clean(name))
		_, asResolved := disk.Within(folder, probe.resolve(name, false))
		return !asWritten && !asResolved
	})
}

// addLinks adds each place on the way to some names that is a link, or is one in the policy's commit.
func (f finder) addLinks(w *walker, names []string) {
	probe := f.walker()
	for _, name := range names {
		probe.resolve(name, false)
	}
	for passed := range probe.places {
		for _, name := range withParents(passed) {
			if target := probe.places[name].target; target != "" || f.policy[name].IsLink() {
				w.note(filepath.Join(f.Root, name), target, true)
			}
		}
	}
}

// meanings returns the path that a word spells from a folder and, if no file is there, those that it matches or that add an extension.
func (f finder) meanings(dir, word string) []string {
	name := join(dir, word)
	names := []string{name, filepath.Clean(name)} // ".." may be resolved after the links, or before
	relative, inside := disk.Within(f.Root, filepath.Clean(name))
	if info, err := os.Stat(name); !inside || relative == "." || err == nil && !info.IsDir() || !filePattern().MatchString(filepath.ToSlash(word)) {
		return names
	}
	globs := []string{filepath.ToSlash(relative)}
	if !isPlain(word) && !strings.HasSuffix(word, "/") {
		globs = append(globs, globs[0]+".*")
	}
	for _, glob := range globs {
		matches, _ := fs.Glob(os.DirFS(f.Root), glob) // a malformed pattern names nothing
		for file := range f.policy {
			if matched, _ := path.Match(glob, file); matched {
				matches = append(matches, file)
			}
		}
		for _, match := range matches {
			names = append(names, f.absolute(match))
		}
	}
	return names
}

// fixedFolder returns the folder that a word with a star spells before its first wildcard, unless that is the top.
// The word stands for all of it, since what it matches depends on the program that reads it.
func (f Folder) fixedFolder(dir, word string) []string {
	relative, inside := disk.Within(f.Root, filepath.Clean(join(dir, word)))
	fixed := wildcardOn().ReplaceAllString(relative, "")
	if !inside || !strings.Contains(relative, "*") || isPlain(fixed) || isPlain(wildcardOn().ReplaceAllString(word, "")) {
		return nil
	}
	return []string{f.absolute(filepath.Dir(fixed))}
}

// NamedIn returns a path that a command's arguments name and that it would find if it started in dir, or "".
func NamedIn(dir string, argv []string) string {
	if len(argv) == 0 {
		return ""
	}
	f := finder{Folder: Folder{Root: disk.Real(dir)}}
	names := f.arguments(Command{Argv: argv, Own: true})
	if n := slices.Index(argv, "-m") + 1; n > 0 && n < len(argv) { // a module, as in python -m tools.review
		top, _, _ := strings.Cut(argv[n], ".")
		if slices.ContainsFunc(argv[:n], loadsCode) {
			names = append(names, f.absolute(top))
		}
		// Any other program may be Python too, or may take a model's name there.
		for _, module := range []string{top, strings.ReplaceAll(argv[n], ".", "/")} {
			names = append(names, f.absolute(module+".py"), f.absolute(module+"/__main__.py"), f.absolute(module+"/__init__.py"))
		}
	}
	for _, name := range names {
		relative, inside := disk.Within(f.Root, filepath.Clean(name))
		if exists(name) && inside && relative != "." {
			return filepath.ToSlash(relative)
		}
	}
	if n := slices.IndexFunc(argv, f.isTop); n > 0 && !f.hasScript(argv[:n]) {
		return "files"
	}
	return ""
}

// hasScript reports whether a command surely has its script: a word with an extension before any option or variable.
// A script that a program follows may be only its wrapper.
func (f finder) hasScript(argv []string) bool {
	for i, word := range argv {
		if strings.HasPrefix(word, "-") || strings.Contains(word, "=") {
			break
		}
		if extension := filepath.Ext(word); IsPath("x"+extension) && !slices.Contains([]string{".exe", ".cmd", ".bat"}, strings.ToLower(extension)) {
			next := slices.IndexFunc(argv[i+1:], func(later string) bool {
				_, err := proc.LookPath(later, f.Root)
				return err == nil
			})
			return next < 0 || f.hasScript(argv[i+1+next:])
		}
	}
	return false
}

// onPath returns the program that PATH gives, and those before it that the policy's commit has.
func (f finder) onPath(program string) (names []string) {
	ofWindows := os.Getenv("PATHEXT")
	extensions := slices.Concat([]string{""}, filepath.SplitList(ofWindows), filepath.SplitList(strings.ToLower(ofWindows)))
	for _, dir := range pathEntries() {
		for _, extension := range extensions {
			if name := filepath.Join(dir, program+extension); f.policy != nil && f.had(name) {
				names = append(names, name)
			}
		}
		if found, err := proc.Search(program, []string{dir}); err == nil {
			return append(names, found)
		}
	}
	return names
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

func (f Folder) absolute(name string) string { return join(f.Root, name) }

// join is not filepath.Join, which would resolve ".." before the links that it follows.
func join(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return dir + string(filepath.Separator) + filepath.FromSlash(name)
}

// pathEntries returns the folders of PATH that a command inherits.
func pathEntries() []string {
	return slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) })
}
