package trust

import (
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/base/lazy"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/repo/git"
)

var (
	// interpreters load nothing from the working folder if a script is their first argument.
	interpreters = strings.Fields("sh bash dash zsh python node ruby perl")
	// launchers find code or settings in the working folder, or take code as an argument.
	launchers = strings.Fields(`npx npm pnpm pnpx yarn corepack bun bunx deno nodejs tsx ts-node uv uvx poetry pipenv pdm hatch tox nox py
		make gmake just task rake bundle go cargo java mvn gradle dotnet php composer mix bazel nix nix-shell mise asdf direnv
		env ash ksh fish busybox cmd pwsh powershell yarn.js pnpm.cjs composer.phar`)
	nodeScript = lazy.Regexp(`\.[cm]?[jt]s$`)
	// literalWord has nothing with which a shell would compute a word or start another.
	literalWord = lazy.Regexp(`^[\pL\pN_./\\:=,@+~"-]*$`)
)

// Warning says how a command may run the branch's code although CheckCommands passes it, or is "". files holds the commit.
// A step works on the branch's files by design, so only its program is in question.
func (c Commit) Warning(command Command, files fs.FS) string {
	if len(command.Argv) == 0 {
		return ""
	}
	if program := command.Argv[0]; command.Step {
		if command.Confined || starred(program) == program && (isPlain(program) || starred(command.Dir) == command.Dir) {
			return ""
		}
		return fmt.Sprintf("prr cannot tell which program %q is, so it may be the branch's; "+
			"name it in the step or in an input, or choose it in a script in %s/", program, policy.Dir)
	}
	why := c.doubt(command, func(n int) bool {
		script := c.script(command.Argv[n], n == 0, git.WithoutSubmodules(files))
		// One that runs in place is safe only among the policy's scripts, which are all checked.
		_, amongScripts := disk.Within(c.absolute(policy.Dir), disk.Real(c.absolute(script)))
		return script != "" && (command.Copied && n < len(onHost(command.Argv)) || amongScripts)
	})
	if why == "" && !command.Copied {
		why = c.packageDoubt(command.Argv, files)
	}
	if why == "" {
		return ""
	}
	return "a provider's command may run the branch's code, since " + why
}

// packageDoubt is about a Node script that runs in place. The nearest package.json above it
// can redirect its imports, and the one at the top is the branch's.
func (c Commit) packageDoubt(argv []string, files fs.FS) string {
	for n, word := range argv {
		script := c.script(word, n == 0, files)
		isNodes := nodeScript().MatchString(script) || script != "" && n == 1 && programName(argv[0]) == "node"
		if isNodes && !slices.ContainsFunc(withParents(path.Dir(script)), func(dir string) bool {
			_, err := fs.Stat(files, dir+"/package.json")
			return err == nil
		}) {
			return fmt.Sprintf("the package.json at the top can redirect what %q imports; add %s/package.json", word, policy.Dir)
		}
	}
	return ""
}

// doubt returns "" for the known good forms of a provider's command, and otherwise a reason and a remedy.
// Those forms are a program, or an interpreter and its script, that is the policy's or is outside the
// repository, followed by literal words that name nothing else here. isPolicys is asked about a word's index.
func (f Folder) doubt(command Command, isPolicys func(n int) bool) string {
	argv, find := command.Argv, finder{Folder: f}
	hasScript := len(argv) > 1 && slices.Contains(interpreters, programName(argv[0])) && (isPolicys(1) || filepath.IsAbs(argv[1]))
	isScript := func(n int) bool { return n == 0 || n == 1 && hasScript }
	for n, word := range argv {
		why := ""
		switch {
		case isPolicys(n) && (isPolicys(0) || hasScript && isPolicys(1)):
			continue
		case !isScript(n) && !literalWord().MatchString(word):
			why = "may be a shell line"
		case loadsCode(word) && (n > 0 || !hasScript):
			why = "can load code from the working folder"
		case n == 0 && (!isPlain(word) && !filepath.IsAbs(word) || f.leadsHere(find.program(command)...)), n > 0 && f.leadsHere(find.guesses(word)...),
			n > 0 && slices.ContainsFunc(find.wrapper(command, word), func(name string) bool { return exists(name) && f.leadsHere(name) }):
			why = "may name something in the repository"
		default:
			continue
		}
		return fmt.Sprintf("%q %s; write it as [INTERPRETER, %s/SCRIPT]", word, why, policy.Dir)
	}
	// Any script may look for a program there. A provider's own CLI gets no such entry.
	for _, dir := range pathEntries() {
		if _, inside := disk.Within(f.Root, dir); command.Copied && (inside || f.leadsHere(dir)) {
			return fmt.Sprintf("PATH has %q, which leads into the repository; take that off PATH", dir)
		}
	}
	return ""
}

func loadsCode(program string) bool {
	return slices.Contains(slices.Concat(interpreters, launchers), programName(program))
}

// guesses returns all that some program could take an argument for: a path, a program, or a module such as tools.review.
func (f finder) guesses(argument string) []string {
	var names []string
	for _, word := range words(argument) {
		names = append(names, f.absolute(word))
		if isPlain(word) {
			names = append(names, f.onPath(word)...)
			word, _, _ = strings.Cut(word, ".")
		}
		if word != "" && !filepath.IsAbs(word) {
			names = append(names, f.meanings(f.Root, "./"+word)...)
		}
	}
	return names
}

// leadsHere reports whether one of some absolute names is the working folder, or ends at or passes anything in it.
func (f Folder) leadsHere(names ...string) bool {
	w := f.walker()
	isTop := slices.ContainsFunc(names, func(name string) bool { return w.resolve(name, false) == f.Root })
	return isTop || slices.ContainsFunc(w.list(), func(p place) bool { return p.info != nil })
}
