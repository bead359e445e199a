package trust

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/base/proc"
	"example.com/prr/internal/policy"
)

// dataExtensions are those of files that load nothing from beside themselves.
var dataExtensions = []string{"", ".md", ".txt", ".json", ".yaml", ".yml", ".toml"}

// programs finds all that commands may run from the working folder:
//
//   - of a provider, whatever any word or piece of a word names;
//   - of a step, the program itself, and what its words name in the policy's folder;
//   - with either, all the scripts in the policy's folder, since one can start another.
//
// isCopied is set under a commit's policy, and says whether a provider's word is run from a copy of
// that commit. What lies beside any other script counts too.
func (f Folder) programs(commands []Command, isCopied func(argv []string, n int) bool) ([]place, error) {
	w := f.walker()
	for _, command := range commands {
		scripts := interpreted(command.Argv)
		if isCopied != nil && !command.Step {
			if err := f.refuseTop(command, scripts); err != nil {
				return nil, err
			}
		}
		reachesPolicy := command.Step && !command.Own
		for i, word := range command.Argv {
			// A step's input may name a script.
			reachesPolicy = reachesPolicy || strings.Contains(word, policy.Dir) || inputAction.MatchString(word)
			for _, name := range f.names(command, i, scripts) {
				if i > 0 && command.Step && !strings.HasPrefix(name, filepath.Join(f.Root, policy.Dir)) {
					continue
				}
				w.add(name, true)
				end, _ := w.relative(w.resolve(name, true))
				info := w.places[end].info
				if info == nil {
					continue
				}
				// The user's own tools may be installed in the working folder, as in a virtual environment.
				reachesPolicy = reachesPolicy || !command.Own || i > 0 || filepath.Base(word) != word
				if isCopied != nil && !command.Step && !info.IsDir() && !isCopied(command.Argv, i) {
					w.addBeside(end)
				}
			}
		}
		if reachesPolicy {
			w.add(filepath.Join(f.Root, policy.Dir), true)
		}
	}
	return w.list(), w.err
}

// refuseTop refuses a provider that may run the whole working folder, which no review could leave unchanged.
func (f Folder) refuseTop(command Command, scripts []string) error {
	if !command.Own {
		scripts = slices.Concat(scripts, command.Argv)
	}
	for _, word := range scripts {
		if word != "" && f.walker().resolve(f.absolute(word), false) == f.Root {
			return fmt.Errorf("the provider's command %q names the whole repository as %q, so it could run the branch's code. "+
				"It starts there anyway: leave that argument out, or put the command in a script in %s/", command.Argv, word, policy.Dir)
		}
	}
	return nil
}

// addBeside adds what a script may load without naming a folder: its own folder or, at the top, the files of its kind.
func (w *walker) addBeside(script string) {
	extension := path.Ext(script)
	if slices.Contains(dataExtensions, extension) {
		return
	}
	if dir := path.Dir(script); dir != "." {
		w.add(filepath.Join(w.root, dir), false)
		return
	}
	for _, name := range inFolder(w.root, func(name string) bool { return path.Ext(name) == extension }) {
		w.add(name, false)
	}
}

// names returns the absolute paths that a word of a command could mean. scripts is what it gives to interpreters.
func (f Folder) names(command Command, n int, scripts []string) []string {
	word := templateAction.ReplaceAllString(command.Argv[n], "*")
	var names []string
	parts := []string{word}
	switch {
	case n > 0:
		parts = pieces(word)
		if command.Dir != "" {
			dir := f.walker().resolve(f.absolute(command.Dir), false)
			for _, piece := range pieces(word) {
				parts = append(parts, filepath.Join(dir, piece))
			}
		}
	case filepath.Base(word) == word:
		if found, err := proc.LookPath(word, f.Root); err == nil {
			return []string{found}
		}
		return nil
	case !filepath.IsAbs(word):
		// A program that is not at the top is sought where prr was started.
		if here, err := filepath.Abs("."); err == nil {
			names = append(names, here+string(filepath.Separator)+word, f.Dir+string(filepath.Separator)+word)
		}
	}
	for _, part := range parts {
		name := f.absolute(part)
		isPath := filepath.Base(part) != part || slices.Contains(scripts, part)
		// The user's own command serves every repository, so "models" in `gh models run` is not this one's folder.
		if info, err := os.Stat(name); command.Own && !isPath && err == nil && info.IsDir() && part != policy.Dir {
			continue
		}
		names = append(names, name)
		if dir, base := filepath.Split(name); isPath && n > 0 && base != "" && filepath.Ext(base) == "" {
			// An interpreter may add the extension.
			names = append(names, inFolder(dir, func(other string) bool {
				return strings.EqualFold(strings.TrimSuffix(other, path.Ext(other)), base) && (path.Ext(other) == ".json" || !slices.Contains(dataExtensions, path.Ext(other)))
			})...)
		}
		// A pattern with no folder in it is taken for prose or data, as it would match most of the top.
		if before, _, isPattern := strings.Cut(part, "*"); isPattern && strings.Contains(before, "/") {
			matches, _ := filepath.Glob(name) // a malformed pattern names nothing
			names = append(names, matches...)
		}
	}
	return names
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
