package providers

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/base/proc"
	"example.com/prr/schema"
)

// command is any program that reads a prompt on stdin and answers on stdout.
type command struct {
	argv    []string
	keys    []string
	here    machine
	missing string
}

func connectCommand(spec *Spec, e entry, here machine) {
	c := &command{argv: slices.Clone(e.config.Command), keys: e.keyEnv(), here: here}
	program, err := proc.LookPath(c.argv[0], here.repository)
	if err != nil {
		program, err = proc.LookPath(c.argv[0], ".")
	}
	if err != nil {
		c.missing = fmt.Sprintf("there is no program %q; install it, or correct the command of %s in the config", c.argv[0], spec.Name)
	}
	c.argv[0] = program
	if e.config.Access != nil {
		spec.Access = nil
		for _, access := range e.config.Access {
			if schema.Access(access) != schema.AccessNone {
				spec.Access = append(spec.Access, schema.Access(access))
			}
		}
	}
	// An argument may be the script that does the work.
	var stamps []string
	for _, arg := range c.argv {
		stamps = append(stamps, stamp(arg), stamp(filepath.Join(here.repository, arg)))
	}
	spec.Provider, spec.Missing, spec.Definition = c, c.missing, e.definition(stamps...)
	spec.Inspect = func(context.Context) Health {
		return Health{Location: program, Login: "not checked", Fix: c.missing, Note: "prr cannot confine a program of your own"}
	}
}

func (c *command) Complete(ctx context.Context, req Request) (Reply, error) {
	if c.missing != "" {
		return Reply{}, &Error{Failure: NotInstalled, Fix: c.missing}
	}
	tree, err := req.tree(ctx)
	if err != nil {
		return Reply{}, err
	}
	env := slices.DeleteFunc(c.here.environ(c.keys), func(pair string) bool {
		return strings.HasPrefix(pair, "PRR_SCHEMA=") || strings.HasPrefix(pair, "PWD=")
	})
	env = append(env, "PRR_STEP="+req.Step, "PRR_ROLE="+req.Role, "PRR_MODEL="+req.Model, "PRR_EFFORT="+req.Effort,
		"PRR_REPLY="+req.Form, "PRR_ACCESS="+string(req.Access), "PRR_TREE="+tree)
	if req.Schema != nil {
		scratch, err := newScratch("")
		if err != nil {
			return Reply{}, err
		}
		defer os.RemoveAll(scratch.dir)
		file := filepath.Join(scratch.dir, "schema.json")
		if err := os.WriteFile(file, req.Schema, 0o600); err != nil {
			return Reply{}, err
		}
		env = append(env, "PRR_SCHEMA="+file)
	}
	result, err := proc.Run(ctx, proc.Command{Argv: c.argv, Dir: req.Dir, Env: env, Stdin: req.Prompt, Live: req.Live})
	stdout, stderr := plaintext.Decode([]byte(result.Stdout)), plaintext.Decode([]byte(result.Stderr))
	if err != nil || result.ExitCode == 0 {
		return Reply{Text: stdout, Log: stderr}, err
	}
	said := lastLines(cmp.Or(strings.TrimSpace(stderr), stdout))
	failure := classifyWords(said)
	failure.Detail = strings.TrimSuffix(fmt.Sprintf("exit status %d: %s", result.ExitCode, said), ": ")
	failure.status = 0 // the program was not sent a native schema, so there is none to withdraw
	if failure.Failure == Other || failure.Failure == NotLoggedIn {
		failure.Fix = "run the provider's command by hand; if it needs a key, name the variable in api-key-env"
	}
	return Reply{Log: stdout + stderr}, failure
}

// lastLines returns the end of a program's output, where it says why it failed.
func lastLines(text string) string {
	const most = 3
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-most):], "\n")
}
