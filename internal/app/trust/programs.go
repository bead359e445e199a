package trust

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/repo/git"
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
		reachesPolicy := command.Step && !command.Own || slices.ContainsFunc(command.Argv, f.mentionsPolicy) || inputAction().MatchString(text)
		program, arguments := f.program(command), f.arguments(command)
		if command.Step {
			arguments = f.ofPolicy(w, arguments)
		}
		for i, name := range slices.Concat(program, arguments) {
			w.add(name, true)
			relative, _ := w.relative(w.resolve(name, true))
			_, tracked := f.policy[relative]
			// The user's own tools may be installed in the working folder, as in a virtual environment.
			isTool := command.Own && i < len(program) && isPlain(command.Argv[0]) && !tracked && !strings.HasPrefix(relative, policy.Dir+"/")
			reachesPolicy = reachesPolicy || !isTool && w.places[relative].info != nil
			fromCopy := tracked && command.Copied && (i < len(program) || f.isArgument(command, name))
			info := w.places[relative].info
			isJobsScript := f.policy != nil && !isTool && info != nil && !info.IsDir()
			if fromCopy {
				f.addPackagesAbove(w, relative)
			}
			if (tracked || isJobsScript) && !command.Step && !fromCopy {
				// A shell looks beside a link, and most other interpreters beside its target.
				dir, base := filepath.Split(name)
				f.addBeside(w, filepath.Join(w.resolve(dir, false), base))
				f.addBeside(w, filepath.Join(f.Root, relative))
			}
		}
		if reachesPolicy && !command.NamedOnly {
			w.add(filepath.Join(f.Root, policy.Dir), true)
		}
	}
	return w.list(), w.err
}

// addPackagesAbove adds each node_modules above a script's nearest. The copy only links to the installed
// packages, so they look for their own in the working folder.
func (f finder) addPackagesAbove(w *walker, script string) {
	installed := false
	for _, below := range withParents(script) {
		name := path.Join(path.Dir(below), nodeModules)
		if installed {
			w.resolve(f.absolute(name), false)
		}
		installed = installed || f.stat(name) != nil
	}
}

// mentionsPolicy reports whether an argument has the name of the policy's folder, other than in a full path to somewhere else.
func (f Folder) mentionsPolicy(argument string) bool {
	all := words(argument)
	elsewhere := slices.DeleteFunc(slices.Clone(all), func(word string) bool {
		_, inside := disk.Within(f.Root, disk.Real(word))
		return inside || !filepath.IsAbs(word) || !strings.Contains(word, policy.Dir)
	})
	return slices.ContainsFunc(all, func(word string) bool {
		for _, full := range elsewhere {
			if word == full || starred(argument) == argument { // after a variable, it only looks like a full path
				word = strings.Replace(word, full, "", 1)
			}
		}
		return strings.Contains(word, policy.Dir)
	})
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
func (f finder) addBeside(w *walker, name string) {
	script, inside := w.relative(name)
	extension := path.Ext(script)
	switch {
	case !inside || slices.Contains(dataExtensions, strings.ToLower(extension)):
	case path.Dir(script) != ".":
		w.add(filepath.Dir(name), false)
	case extension != "":
		entries, err := os.ReadDir(w.root)
		w.err = cmp.Or(w.err, err)
		names := slices.Collect(maps.Keys(f.policy))
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		for _, name := range names {
			if isPlain(name) && path.Ext(name) == extension {
				w.add(filepath.Join(w.root, name), false)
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

// Warning says how a command may run the branch's code although CheckCommands passes it, or is "". files holds the commit.
func (c Commit) Warning(command Command, files fs.FS) string {
	if command.Step {
		if command.Confined || len(command.Argv) == 0 || starred(command.Argv[0]) == command.Argv[0] && (isPlain(command.Argv[0]) || starred(command.Dir) == command.Dir) {
			return ""
		}
		return fmt.Sprintf("prr cannot tell which program %q is, so it may be the branch's; "+
			"name it in the step or in an input, or choose it in a script in %s/", command.Argv[0], policy.Dir)
	}
	for n, argument := range command.Argv {
		isCopied := command.Copied && c.script(argument, n == 0, git.WithoutSubmodules(files)) != ""
		if why := c.doubt(argument, n == 0, isCopied); why != "" {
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
	for _, word := range all {
		if isPlain(word) { // a wrapper or a shell may start it
			all = append(all, finder{Folder: f}.onPath(word)...)
		}
	}
	withExtension, _ := fs.Glob(os.DirFS(f.Root), path.Clean(argument)+".*") // a malformed pattern names nothing
	switch {
	case strings.Contains(starred(argument), "*"):
		return "is computed"
	case isProgram && isPlain(argument), isCopied:
		return ""
	case slices.ContainsFunc(all, f.isTop):
		return "may name the whole repository"
	case slices.ContainsFunc(append(all, withExtension...), isOutsidePolicy):
		return "may name a script that loads the branch's files"
	}
	return ""
}
