// Package confine runs code that nobody has vouched for: under bubblewrap, or under a prefix that the policy gives.
package confine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/prr/internal/base/proc"
)

const (
	defaultTimeout = 10 * time.Minute
	// defaultProcesses counts threads too, of which a build on a large machine has many.
	defaultProcesses = 4096
)

// Policy says how a command is confined. Prefix and the values of Env may hold {checkout}, {cache} and {project}.
type Policy struct {
	// Prefix is a command that confines the command after it. It takes the place of bubblewrap, Read and Processes.
	Prefix []string
	// Read names the toolchain's folders: from ~, from the root, or from the top of the project. One that is missing is skipped.
	Read []string
	Env  map[string]string
	// Timeout and Processes limit one run. Zero is the default.
	Timeout   time.Duration
	Processes int
}

// Validate finds the mistakes that do not depend on the machine.
func (p Policy) Validate() error {
	if p.Timeout < 0 || p.Processes < 0 {
		return errors.New("timeout and processes cannot be negative")
	}
	if len(p.Prefix) > 0 {
		// A path within the project would let the change under review write its own confinement.
		if program := p.Prefix[0]; filepath.Base(program) != program && !isAbsolute(program) || strings.Contains(program, "{") {
			return fmt.Errorf("prefix starts with %q; name a program on PATH, or give an absolute path outside the project", program)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Env)) {
		if name == "" || name[0] == '-' || strings.ContainsAny(name, "= \x00") {
			return fmt.Errorf("env has %q, which is not a variable's name", name)
		}
	}
	for _, name := range p.Read {
		if err := checkFolderName(name); err != nil {
			return err
		}
	}
	return nil
}

// Box is a place in which to run commands.
type Box struct {
	Policy
	// Project is the top of the user's own tree, which a command cannot reach.
	Project string
	// Checkout and Cache are what a command may write. Keep them in a folder that only this user can enter.
	Checkout, Cache string
}

// Result is what a command printed, stdout first, and how it ended.
type Result struct {
	// Output names the checkout's files from its top.
	Output   string
	ExitCode int
	// Stopped says which limit ended the command, if one did.
	Stopped string
}

// Passed reports whether the command ran to its end and exited 0.
func (r Result) Passed() bool { return r.ExitCode == 0 && r.Stopped == "" }

// Run runs a command in the checkout, and leaves nothing of it running. To fail or to reach a limit is no error.
func (b Box) Run(ctx context.Context, argv []string) (Result, error) {
	if err := b.Validate(); err != nil {
		return Result{}, err
	}
	if len(argv) == 0 {
		return Result{}, errors.New("the command is empty")
	}
	if strings.Contains(argv[0], "=") { // env would take it for a variable, and succeed
		return Result{}, fmt.Errorf("the command starts with %q; a program's name cannot hold =, and variables belong in env", argv[0])
	}
	confined, seenAt := b.underBubblewrap, b.Project
	if len(b.Prefix) > 0 {
		confined, seenAt = b.underPrefix, b.Checkout
	}
	command, err := confined(argv)
	if err != nil {
		return Result{}, err
	}
	timeout := cmp.Or(b.Timeout, defaultTimeout)
	timed, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	ended, err := proc.Run(timed, command)
	result := Result{ExitCode: ended.ExitCode}
	result.Output = strings.Trim(ended.Stdout+"\n"+ended.Stderr, "\n")
	result.Output = fromTop(result.Output, seenAt)
	switch {
	case ctx.Err() != nil:
		return Result{}, ctx.Err()
	case errors.Is(err, context.DeadlineExceeded):
		result.Stopped = "the command ran for longer than " + timeout.String()
	case errors.Is(err, proc.ErrTooMuchOutput):
		result.Stopped = err.Error()
	case err != nil:
		return Result{}, err
	}
	return result, nil
}

// fromTop shortens the paths that start with top, and not those that have it in their middle.
func fromTop(output, top string) string {
	start := regexp.QuoteMeta(strings.ToValidUTF8(top, "\uFFFD") + string(filepath.Separator))
	return regexp.MustCompile(`(^|[^\pL\pN_.~@+/\])}-]|\x1b\[[\d;]*m)(?:file://)?`+start).ReplaceAllString(output, "${1}./")
}

func placeholders(checkout, cache, project string) *strings.Replacer {
	return strings.NewReplacer("{checkout}", checkout, "{cache}", cache, "{project}", project)
}

func (p Policy) variables(fill *strings.Replacer) (env []string) {
	for _, name := range slices.Sorted(maps.Keys(p.Env)) {
		env = append(env, name+"="+fill.Replace(p.Env[name]))
	}
	return env
}

// inherited never returns nil, which would stand for our whole environment.
func inherited(names ...string) []string {
	env := []string{}
	for _, name := range names {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	return env
}
