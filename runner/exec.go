package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/base/proc"
	"example.com/prr/internal/base/prompt"
	"example.com/prr/internal/policy/secret"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/review/seating"
)

// Command is a program to run in the working folder, with no shell.
type Command struct {
	Argv  []string
	Stdin string
	// Dir is a folder below the working folder to run in, and Env holds NAME=VALUE entries to add to the environment.
	Dir string
	Env []string
	// Timeout defaults to ten minutes.
	Timeout time.Duration
	// AllowFailure makes an exit code other than 0 a result, not an error.
	AllowFailure bool

	// blank is what it prints in a run that starts no program. accept, if set, can refuse what it printed.
	blank  string
	accept func(Exit) error
}

// Exit is what a command printed, and how it ended.
type Exit struct {
	Stdout   string `json:"stdout" doc:"What it printed."`
	Stderr   string `json:"stderr" doc:"What it printed as errors."`
	ExitCode int    `json:"exit_code" doc:"How it ended; 0 is success."`
}

const (
	maxShownCommand = 200
	maxShownOutput  = 1000
)

var errUndeclared = errors.New("the step's kind did not declare this effect to the Checker")

// Exec runs a command, without the providers' keys in its environment.
// The step must have declared it with Checker.Runs.
func (f *Frame) Exec(ctx context.Context, c Command) (Exit, error) {
	if !f.declared(func(e Effect) bool { return e.Argv != nil && e.Confined == nil }) {
		return Exit{}, errUndeclared
	}
	exit, err := f.run.backend.exec(ctx, f, c)
	if err != nil && exit.ExitCode > 0 && c.failure(exit) != nil { // a replay fails by the exit itself
		f.recordResult("", exit, nil)
	} else {
		f.recordResult("", exit, err)
	}
	return exit, err
}

func (live) exec(ctx context.Context, f *Frame, c Command) (Exit, error) {
	var exit Exit
	// A resumed run has the recipe with its secrets hidden, and must come to the same key.
	screened := Command{Argv: slices.Clone(c.Argv), Env: slices.Clone(c.Env)}
	f.run.screen.Value(&screened)
	screened.Dir, screened.Stdin = c.Dir, c.Stdin
	key := f.nextKey("exec", screened.input(f.run.written))
	place, _, _ := strings.Cut(key, "#")
	if first := place + "#" + digest(c.input(f.run.written)); f.run.recall(first, &Exit{}) {
		key = first // as the first releases made it
	}
	exit, err := do(ctx, f.run, key, func(ctx context.Context) (Exit, error) {
		if err := cmp.Or(f.run.session.NoCommands, f.checkNothingHidden()); err != nil {
			return exit, fmt.Errorf("%s: %w", screened.line(), err)
		}
		err := f.once(ctx, place, key, "The command "+c.line(), func() (err error) {
			defer f.run.looks.expire()
			exit, err = f.run.exec(ctx, c)
			if w := f.run.result.Workspace; err == nil && w != nil && git.CheckBranch(context.WithoutCancel(ctx), *w) != nil {
				return f.run.remember(leftBranchKey, true)
			}
			return err
		})
		return exit, err
	})
	if err == nil && c.accept == nil {
		err = c.failure(exit) // allow-failure may have held when the journal got it
	}
	return exit, err
}

// input identifies a command, given what models have written before it.
func (c Command) input(written string) string {
	input := digest(append(slices.Clip(c.Argv), c.Stdin, written)...)
	if c.Dir != "" || len(c.Env) > 0 {
		input = digest(input, c.Dir, digest(c.Env...))
	}
	return input
}

// checkNothingHidden refuses the command of a stored recipe that has a placeholder where it had a secret.
func (f *Frame) checkNothingHidden() error {
	if f.run.Earlier != nil && f.declared(func(e Effect) bool { return slices.ContainsFunc(slices.Concat(e.Argv, e.Env), secret.HasPlaceholder) }) {
		return errors.New("the recipe has a secret in this command, and prr stores none; let the command take it from the environment")
	}
	return nil
}

func (f *Frame) declared(covers func(Effect) bool) bool {
	return slices.ContainsFunc(f.run.effects, func(e Effect) bool { return e.Step == f.Step() && covers(e) })
}

func (r *run) exec(ctx context.Context, c Command) (Exit, error) {
	limit := cmp.Or(c.Timeout, callTimeout)
	timed, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	dir, err := r.folderOf(c)
	if err != nil {
		return Exit{}, err
	}
	r.Log.Debug("command started", "argv", c.line())
	// A command may run the code under review, which has no business with the providers' keys.
	result, err := proc.Run(timed, proc.Command{Argv: c.Argv, Dir: dir, Stdin: c.Stdin, Env: append(seating.EnvWithoutKeys(r.Providers), c.Env...)})
	exit := Exit{Stdout: plaintext.Decode([]byte(result.Stdout)), Stderr: plaintext.Decode([]byte(result.Stderr)), ExitCode: result.ExitCode}
	r.screen.Value(&exit)
	switch {
	case err != nil && ctx.Err() == nil && timed.Err() != nil:
		return exit, killed{fmt.Errorf("%s did not end within %s; allow more with the step's timeout", c.line(), limit)}
	case errors.Is(err, proc.ErrTooMuchOutput):
		return exit, killed{fmt.Errorf("%s: %w", c.line(), err)}
	case err != nil:
		return exit, fmt.Errorf("%s: %w", c.line(), err)
	}
	return exit, c.failure(exit)
}

// folderOf returns where a command runs. A link among the files under review cannot lead it out of them.
func (r *run) folderOf(c Command) (string, error) {
	if c.Dir == "" {
		return r.Dir, nil
	}
	root, err := os.OpenRoot(r.Dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if info, err := root.Stat(c.Dir); err != nil || !info.IsDir() {
		return "", fmt.Errorf("its dir, %s, is no folder of the repository", c.Dir)
	}
	return filepath.Join(r.Dir, c.Dir), nil
}

func (c Command) failure(exit Exit) error {
	if c.accept != nil {
		return c.accept(exit)
	}
	if exit.ExitCode == 0 || c.AllowFailure {
		return nil
	}
	output, _ := prompt.Cut(strings.TrimSpace(cmp.Or(exit.Stderr, exit.Stdout)), maxShownOutput, prompt.Tail)
	return errors.New(prompt.Join(fmt.Sprintf("%s exited with %d (allow-failure lets the run go on)", c.line(), exit.ExitCode), output))
}

func (c Command) line() string { return plaintext.Line(strings.Join(c.Argv, " "), maxShownCommand) }
