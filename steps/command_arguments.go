package steps

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"strings"

	"example.com/prr/runner"
	"example.com/prr/schema"
)

// argument is one item of argv: a text, or a mapping that stands for several arguments.
type argument struct {
	Pos   schema.Pos   `yaml:",pos"`
	Text  schema.Text  `yaml:",scalar"`
	Files schema.Names `yaml:"files" doc:"Globs, from the top of the repository. Each file of the subject that matches becomes an argument. With none, the program is not run."`
	List  schema.Expr  `yaml:"list" doc:"An expression that gives a list of strings, each of which becomes an argument. An empty list fails the step."`
}

func (a argument) isText() bool { return a.Text.Pos != schema.Pos{} }

// checkArguments returns the arguments as the user is shown them.
func (c *command) checkArguments(check *runner.Checker) []string {
	words := make([]string, len(c.Argv))
	for i, arg := range c.Argv {
		switch {
		case arg.isText():
			check.Argument(arg.Text, c.Findings != "")
			words[i] = arg.Text.Source
		case i == 0:
			check.Errorf(arg.Pos, "argv must start with the program, as a text")
		case (len(arg.Files) == 0) == (arg.List.Source == ""):
			check.Errorf(arg.Pos, "an argument is a text, {files: GLOBS} or {list: EXPRESSION}")
		case len(arg.Files) > 0:
			check.Globs(c.Dir.Value, arg.Files)
			words[i] = "{files: " + strings.Join(arg.Files.Strings(), ", ") + "}"
		default:
			check.List(arg.List)
			words[i] = "{list: " + arg.List.Source + "}"
		}
	}
	switch {
	case c.Argv == nil:
	case len(words) == 0:
		check.Errorf(schema.Pos{}, "argv needs a program to run")
	case isCommandLine(words):
		check.Errorf(c.Argv[0].Text.Pos, "there is no shell to split this into words; write argv: [%s]", strings.Join(append(strings.Fields(words[0]), words[1:]...), ", "))
	}
	return words
}

// pathOrOption matches what only a command line has. A program's own path may hold a space too.
var pathOrOption = regexp.MustCompile(` (\.{0,2}/|--?\w)|/$`)

// isCommandLine reports whether argv starts with a program and its arguments, in one text.
func isCommandLine(argv []string) bool {
	switch first := argv[0]; {
	case !strings.Contains(first, " ") || strings.Contains(first, "{"):
		return false
	case strings.ContainsAny(first, `/\`):
		return pathOrOption.MatchString(first)
	}
	_, err := exec.LookPath(argv[0])
	return err != nil
}

// arguments works out argv. files holds the paths that {files:} gave, and is nil if there is no such item.
func (c *command) arguments(ctx context.Context, f *runner.Frame) (argv, files []string, err error) {
	for _, arg := range c.Argv {
		var words, paths []string
		if len(arg.Files) > 0 {
			paths, words, err = f.Files(ctx, c.Dir.Value, arg.Files.Strings())
			files = append(append([]string{}, files...), paths...)
		} else {
			words, err = arg.words(f, c.Dir.Value)
		}
		if err != nil {
			return nil, nil, err
		}
		argv = append(argv, words...)
	}
	return argv, files, nil
}

// loneInput matches an expression or a template that gives an input as it is.
var loneInput = regexp.MustCompile(`^(\{\{\s*\.)?inputs\.\w+\s*(\}\})?$`)

func (a argument) words(f *runner.Frame, dir string) (words []string, err error) {
	isInput := loneInput.MatchString(a.Text.Source + a.List.Source)
	if a.isText() {
		word, err := f.Render(a.Text)
		if err == nil && strings.HasPrefix(strings.TrimSpace(a.Text.Source), "{{") {
			err = f.CheckArgument(dir, word, isInput)
		}
		return []string{word}, err
	}
	if words, err = f.List(a.List); err == nil && len(words) == 0 {
		return nil, fmt.Errorf("%s: the list is empty, so the program might check everything or nothing; give the step an if that says when it runs", a.List.Pos)
	}
	for _, word := range words {
		if err := f.CheckArgument(dir, word, isInput); err != nil {
			return nil, err
		}
	}
	return words, err
}
