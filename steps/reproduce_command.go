package steps

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/kballard/go-shellquote"

	"example.com/prr/internal/base/confine"
	"example.com/prr/internal/base/lazy"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

// checkCommand checks the keys that say how tests are run, and declares them.
func (r *reproduce) checkCommand(c *runner.Checker) {
	if r.Argv != nil && len(r.Argv) == 0 {
		c.Errorf(schema.Pos{}, "argv needs a program to run")
	}
	if r.Tests != nil && len(r.Tests) == 0 {
		c.Errorf(schema.Pos{}, `tests needs a glob, such as "**/*_test.go"`)
	}
	for _, glob := range r.Tests {
		if !doublestar.ValidatePattern(glob.Value) {
			c.Errorf(glob.Pos, "%q is not a valid glob", glob.Value)
		}
	}
	for _, folder := range r.Read {
		if err := (confine.Policy{Read: []string{folder.Value}}).Validate(); err != nil {
			c.Errorf(folder.Pos, "%v", err)
		}
	}
	if err := (confine.Policy{Prefix: r.Prefix, Env: r.Env, Timeout: r.Timeout, Processes: r.Processes}).Validate(); err != nil {
		c.Errorf(schema.Pos{}, "%v", err)
	}
	argv, narrow := checkWords(c, "argv", r.Argv), checkWords(c, "narrow", r.Narrow)
	// Each key is checked beside valid stand-ins for the others, so that its mistake has its place.
	anyWord := []string{"*"}
	if err := (runner.TestPolicy{Argv: argv, Tests: anyWord}).Validate(); err != nil && len(argv) > 0 {
		c.Errorf(r.Argv[0].Pos, "%v", err)
	}
	if err := (runner.TestPolicy{Argv: anyWord, Narrow: narrow, Tests: anyWord}).Validate(); err != nil && !isLine(r.Narrow) {
		c.Errorf(r.Narrow[0].Pos, "%v", err)
	}
	effect := runner.Effect{Argv: argv, Confined: &runner.Confinement{Prefix: r.Prefix, Narrow: narrow, Read: r.Read.Strings()}}
	for _, name := range slices.Sorted(maps.Keys(r.Env)) {
		effect.Env = append(effect.Env, name+"="+r.Env[name])
	}
	c.Declare(effect)
}

// checkWords checks a command, and returns it as the recipe has it.
func checkWords(c *runner.Checker, key string, words []schema.Text) (sources []string) {
	for _, word := range words {
		c.Fixed().Text(word)
		sources = append(sources, word.Source)
	}
	if len(words) == 1 && !isLine(words) && strings.Contains(sources[0], " ") {
		c.Errorf(words[0].Pos, "there is no shell to split this into words; write %s: [%s]", key, strings.Join(strings.Fields(sources[0]), ", "))
	}
	return sources
}

// isLine reports whether a command is one template, which stands for a whole command line as a user types it.
func isLine(words []schema.Text) bool {
	return len(words) == 1 && strings.Contains(words[0].Source, "{{")
}

// shellSyntax captures an operator. It matches what is quoted too, so as to pass over it.
var shellSyntax = lazy.Regexp(`(?s)\\.|'[^']*'|"(?:\\.|[^"\\])*"|([;&|<>]+)`)

// needsShell returns the first part of a line that only a shell could read, or "".
func needsShell(line string, words []string) string {
	if len(words) > 0 && strings.Contains(words[0], "=") {
		return words[0]
	}
	for _, match := range shellSyntax().FindAllStringSubmatch(line, -1) {
		if match[1] != "" {
			return match[1]
		}
	}
	return ""
}

func renderWords(f *runner.Frame, words []schema.Text) (argv []string, err error) {
	argv = make([]string, len(words))
	for i, word := range words {
		if argv[i], err = f.Render(word); err != nil {
			return nil, err
		}
	}
	if !isLine(words) {
		return argv, nil
	}
	line := argv[0]
	if argv, err = shellquote.Split(line); err != nil {
		return nil, fmt.Errorf("the command %q cannot be split into words: %w", line, err)
	}
	if part := needsShell(line, argv); part != "" {
		return nil, fmt.Errorf("there is no shell to read %q; make the command: sh -c %s", part, plaintext.ShellWord(line))
	}
	return argv, nil
}

func commandLine(argv []string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		words[i] = plaintext.ShellWord(word)
	}
	return strings.Join(words, " ")
}

func (r *reproduce) Provers() schema.Names { return r.By }

func (r *reproduce) TestPolicy(f *runner.Frame) (runner.TestPolicy, error) {
	argv, argvErr := renderWords(f, r.Argv)
	narrow, err := renderWords(f, r.Narrow)
	if err := cmp.Or(argvErr, err); err != nil {
		return runner.TestPolicy{}, err
	}
	if len(argv) == 0 {
		return runner.TestPolicy{}, errors.New("the test command is empty")
	}
	policy := runner.TestPolicy{
		Argv: argv, Narrow: narrow, Tests: r.Tests.Strings(), Repeats: r.Repeats,
		Confine: confine.Policy{Prefix: r.Prefix, Read: r.Read.Strings(), Env: r.Env, Timeout: r.Timeout, Processes: r.Processes},
	}
	return policy, policy.Validate()
}
