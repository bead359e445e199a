package trust

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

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
// isCopied is set under a commit's policy, and says whether a provider's word is a file of
// that commit. What lies beside a script that is not run from a copy counts too.
func (f finder) programs(commands []Command, isCopied func(argv []string, n int) bool) ([]place, error) {
	w := f.walker()
	for _, command := range commands {
		r := read(command.Argv)
		reachesPolicy := command.Step && !command.Own
		for i, word := range command.Argv {
			// A step's input may name a script.
			reachesPolicy = reachesPolicy || strings.Contains(word, policy.Dir) || inputAction.MatchString(word)
			inPlace := isCopied != nil && !command.Step && (!command.Copied || !isCopied(command.Argv, i))
			for _, name := range f.names(command, i, r) {
				w.add(name, true)
				end := w.resolve(name, true)
				if relative, _ := w.relative(end); w.places[relative].info == nil {
					continue
				}
				// The user's own tools may be installed in the working folder, as in a virtual environment.
				reachesPolicy = reachesPolicy || !command.Own || i > 0 || filepath.Base(word) != word
				if inPlace && r.isScript(name, end) {
					// A shell looks beside a link, and most other interpreters beside its target.
					dir, base := filepath.Split(name)
					w.addBeside(filepath.Join(w.resolve(dir, false), base))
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

// names returns the absolute paths that a word of a command could mean.
func (f finder) names(command Command, n int, r reading) []string {
	switch {
	case n == 0 && f.policy != nil && isUnknownProgram(command.Argv[0]):
		return f.programsSpelledIn(command)
	case n == 0:
		return f.program(command)
	case command.Step:
		return f.stepsArgument(command.Argv[n], command.Dir, r)
	}
	return f.providersArgument(command.Argv[n], command.Own, r)
}

// refuseTop refuses a provider that is given the whole working folder to run, which no review could leave unchanged.
func (f Folder) refuseTop(command Command) error {
	if command.Step {
		return nil
	}
	words := read(command.Argv).scripts
	// What follows a script is for that script to read, as in [python3, llm.py, --repo, .].
	startsScript := len(command.Argv) > 1 && interpreter.MatchString(command.Argv[0]) && scriptFile.MatchString(command.Argv[1])
	if !command.Own && !startsScript {
		words = append(words, command.Argv...)
	}
	if word := f.wholeFolder(slices.DeleteFunc(words, isAnything)); word != "" {
		return fmt.Errorf("the provider's command %q names the whole repository as %q, so it could run the branch's code. "+
			"It starts there anyway: leave that argument out, or put the command in a script in %s/", command.Argv, word, policy.Dir)
	}
	return nil
}

// Warning says what cannot be checked in a command under a commit's policy, or is "".
func (c Command) Warning() string {
	switch {
	case c.Step && !c.Confined && len(c.Argv) > 0 && isUnknownProgram(c.Argv[0]):
		return fmt.Sprintf("prr cannot tell which program %q is, so it cannot check that the branch did not supply it; "+
			"name it in the step or in an input, or choose it in a script in %s/", c.Argv[0], policy.Dir)
	case !c.Step && slices.ContainsFunc(read(c.Argv).scripts, isAnything):
		return fmt.Sprintf("prr cannot tell which script the command %q runs, so it cannot check that the branch did not supply it; "+
			"name the script, or put the command in a script in %s/", c.Argv, policy.Dir)
	}
	return ""
}

func isUnknownProgram(word string) bool {
	program := templated.ReplaceAllString(word, anyText)
	return isAnything(program) || strings.Contains(program, "*") && filepath.Base(program) == program
}

// isScript reports whether a name, which leads to end, is of a file that may load others.
func (r reading) isScript(name, end string) bool {
	info, err := os.Stat(end)
	return err == nil && !info.IsDir() && (info.Mode()&0o111 != 0 || scriptFile.MatchString(name) || scriptFile.MatchString(end) ||
		slices.ContainsFunc(r.scripts, func(script string) bool { return filepath.Ext(script) == filepath.Ext(name) }))
}

// addBeside adds what a script may load without naming a folder: its own folder or, at the top, the files of its kind.
func (w *walker) addBeside(name string) {
	script, inside := w.relative(name)
	extension := path.Ext(script)
	if !inside || slices.Contains(dataExtensions, strings.ToLower(extension)) {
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
