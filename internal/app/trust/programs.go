package trust

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/policy"
)

// programs finds what trust covers of some commands:
//
//   - the program, and whatever a word of a provider's arguments names;
//   - what a word of a step's arguments names in the policy's folder;
//   - all the scripts in the policy's folder, unless a provider or the user's own step names nothing here.
//
// Under a commit's policy it also covers what lies beside a provider's script that runs in place.
// It does not guess what else they will run. Warning and the manual say so.
func (f finder) programs(commands []Command) ([]place, error) {
	w := f.walker()
	for _, command := range commands {
		if len(command.Argv) == 0 {
			continue
		}
		text := strings.Join(command.Argv, " ")
		// A step's input may name a script.
		reachesPolicy := command.Step && !command.Own || strings.Contains(text, policy.Dir) || inputAction().MatchString(text)
		program := f.program(command)
		for i, name := range slices.Concat(program, f.arguments(command)) {
			w.add(name, true)
			// The user's own tools may be installed in the working folder, as in a virtual environment.
			isTool := command.Own && i < len(program) && isPlain(command.Argv[0])
			relative, _ := w.relative(w.resolve(name, true))
			reachesPolicy = reachesPolicy || !isTool && w.places[relative].info != nil
			fromCopy := command.Copied && (i < len(program) || f.isArgument(command, name))
			if _, tracked := f.policy[relative]; tracked && !command.Step && !fromCopy {
				// A shell looks beside a link, and most other interpreters beside its target.
				dir, base := filepath.Split(name)
				w.addBeside(filepath.Join(w.resolve(dir, false), base))
				w.addBeside(filepath.Join(f.Root, relative))
			}
		}
		if reachesPolicy {
			w.add(filepath.Join(f.Root, policy.Dir), true)
		}
	}
	return w.list(), w.err
}

// isArgument reports whether a whole argument is the path of a file.
func (f Folder) isArgument(command Command, name string) bool {
	return slices.ContainsFunc(command.Argv, func(word string) bool {
		return IsPath(word) && disk.Real(f.absolute(word)) == disk.Real(name)
	})
}

// dataExtensions are those of files that run nothing. Any other file may be a script.
var dataExtensions = strings.Fields(".md .txt .json .yaml .yml .toml .ini .j2 .tmpl")

// addBeside adds what a script may load without naming a folder: its own folder or, at the top, the files of its kind.
func (w *walker) addBeside(name string) {
	script, inside := w.relative(name)
	extension := path.Ext(script)
	switch {
	case !inside || slices.Contains(dataExtensions, strings.ToLower(extension)):
	case path.Dir(script) != ".":
		w.add(filepath.Dir(name), false)
	case extension != "":
		entries, err := os.ReadDir(w.root)
		w.err = cmp.Or(w.err, err)
		for _, entry := range entries {
			if path.Ext(entry.Name()) == extension {
				w.add(filepath.Join(w.root, entry.Name()), false)
			}
		}
	}
}

func (f Folder) isTop(word string) bool { return word != "" && disk.Real(f.absolute(word)) == f.Root }

// runsTop reports whether the whole working folder stands where a script would, as in `node .`: not after an option or a script.
func (f Folder) runsTop(argv []string) bool {
	n := slices.IndexFunc(argv, f.isTop)
	return n > 0 && !strings.HasPrefix(argv[n-1], "-") && !slices.ContainsFunc(argv[1:n], IsPath) && (isPlain(argv[0]) || filepath.IsAbs(argv[0]))
}

// Warning says how a command may run the branch's code although CheckCommands passes it, or is "".
func (f Folder) Warning(c Command) string {
	if c.Step {
		if c.Confined || len(c.Argv) == 0 || starred(c.Argv[0]) == c.Argv[0] && (isPlain(c.Argv[0]) || starred(c.Dir) == c.Dir) {
			return ""
		}
		return fmt.Sprintf("prr cannot tell which program %q is, so it may be the branch's; "+
			"name it in the step or in an input, or choose it in a script in %s/", c.Argv[0], policy.Dir)
	}
	for n, argument := range c.Argv {
		if why := f.doubt(argument, n == 0, c.Copied); why != "" {
			return fmt.Sprintf("a provider's command may run the branch's code, since %q %s; put the command in a script in %s/", argument, why, policy.Dir)
		}
	}
	return ""
}

// doubt says why a provider's argument may lead to code that is not checked, or is "".
func (f Folder) doubt(argument string, isProgram, isCopied bool) string {
	isOutsidePolicy := func(word string) bool {
		name, inside := disk.Within(f.Root, disk.Real(f.absolute(word)))
		return inside && f.stat(name) != nil && !f.isAtOrUnder(filepath.ToSlash(name), policy.Dir)
	}
	all := words(argument)
	withExtension, _ := fs.Glob(os.DirFS(f.Root), path.Clean(argument)+".*") // a malformed pattern names nothing
	switch {
	case strings.Contains(starred(argument), "*"):
		return "is computed"
	case isProgram && isPlain(argument), isCopied && IsPath(argument) && f.stat(argument) != nil && !isFolder(f.absolute(argument)):
		return ""
	case slices.ContainsFunc(all, f.isTop):
		return "may name the whole repository"
	case slices.ContainsFunc(append(all, withExtension...), isOutsidePolicy):
		return "may name a script that loads the branch's files"
	}
	return ""
}
