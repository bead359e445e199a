package trust

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/prr/internal/base/proc"
	"example.com/prr/internal/policy"
)

var (
	templateAction = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	// shellValue is what a shell fills in, which may be the working folder.
	shellValue  = regexp.MustCompile(`\$\{[^}]*\}|\$\([^)]*\)|\$\w+`)
	pathLike    = regexp.MustCompile(`[\pL\pN_./\\*+-]+`)
	shortOption = regexp.MustCompile(`^-\w`)
)

// programs finds all that commands may run from the working folder, without guessing which word is the program:
//
//   - of a provider, whatever any word or piece of a word names;
//   - of a step, the program itself, and what its words name in the policy's folder;
//   - with either, all the scripts in the policy's folder, since one can start another.
//
// strict refuses a provider that names the whole working folder, which no review could leave unchanged.
func (f Folder) programs(commands []Command, strict bool) ([]place, error) {
	w := f.walker()
	for _, command := range commands {
		for i, word := range command.Argv {
			for _, name := range f.names(word, i == 0) {
				if i == 0 || !command.Step || strings.HasPrefix(name, filepath.Join(f.Root, policy.Dir)) {
					w.add(name, true)
				}
			}
			if strict && !command.Step && word != "" && f.walker().resolve(f.absolute(word), false) == f.Root {
				return nil, fmt.Errorf("the provider's command %q names the whole repository as %q, so it could run the branch's code. "+
					"It starts there anyway: leave that argument out, or put the command in a script in %s/", command.Argv, word, policy.Dir)
			}
		}
	}
	if slices.ContainsFunc(w.list(), func(p place) bool { return p.info != nil }) ||
		slices.ContainsFunc(commands, func(c Command) bool { return c.Step }) {
		w.add(filepath.Join(f.Root, policy.Dir), true)
	}
	return w.list(), w.err
}

// names returns the absolute paths that a word of a command could mean.
func (f Folder) names(word string, isProgram bool) []string {
	word = templateAction.ReplaceAllString(word, "*")
	var names, pieces []string
	switch {
	case !isProgram:
		pieces = pathLike.FindAllString(word+" "+shellValue.ReplaceAllString(word, "."), -1)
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
	for _, piece := range append(pieces, word) {
		for _, name := range []string{piece, shortOption.ReplaceAllString(piece, "")} {
			names = append(names, f.absolute(name))
			// A pattern with no folder in it is taken for prose or data, as it would match most of the top.
			if before, _, isPattern := strings.Cut(name, "*"); isPattern && strings.Contains(before, "/") {
				matches, _ := filepath.Glob(f.absolute(name)) // a malformed pattern names nothing
				names = append(names, matches...)
			}
		}
	}
	return slices.Compact(names)
}

// absolute does not use filepath.Join, which would resolve ".." before the links that it follows.
func (f Folder) absolute(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return f.Root + string(filepath.Separator) + filepath.FromSlash(strings.TrimPrefix(name, "./"))
}
