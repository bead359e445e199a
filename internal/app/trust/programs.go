package trust

import (
	"cmp"
	"maps"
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
// Under a commit's policy it also covers what lies beside a provider's script that runs in place,
// and each link that a word or an entry of PATH passes.
// It does not guess what else they will run. Warning and the manual say so.
func (f finder) programs(commands []Command) ([]place, error) {
	w := f.walker()
	for _, command := range commands {
		if len(command.Argv) == 0 {
			continue
		}
		text := strings.Join(command.Argv, " ")
		// A step's input may name a script.
		reachesPolicy := command.Step && !command.Own || slices.ContainsFunc(command.Argv, mentionsPolicy) || inputAction().MatchString(text)
		program, arguments := f.program(command), f.arguments(command)
		if f.policy != nil { // every word is read as widely as a provider's of the repository
			f.addLinks(w, append(f.arguments(Command{Argv: command.Argv, Dir: command.Dir}), pathEntries()...))
		} else if command.Step {
			f.addLinks(w, arguments)
		}
		if command.Step {
			arguments = f.ofPolicy(arguments)
		}
		for _, word := range command.Argv[1:] {
			arguments = append(arguments, f.wrapper(command, word)...)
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
			isJobsScript := f.policy != nil && info != nil && !info.IsDir()
			if (tracked || isJobsScript) && !command.Step && !fromCopy && !f.policy[relative].IsSubmodule() {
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

// isArgument reports whether a whole argument that RunFromCopy moves is the path of a file.
func (f Folder) isArgument(command Command, name string) bool {
	return slices.ContainsFunc(onHost(command.Argv), func(word string) bool {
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
