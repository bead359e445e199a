package providers

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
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
	argv        []string
	keys        []string
	here        machine
	missing     string
	reportsCost bool
}

func connectCommand(spec *Spec, e entry, here machine) {
	c := &command{argv: slices.Clone(e.config.Command), keys: e.keyEnv(), here: here}
	c.reportsCost = e.config.ReportsCost != nil && *e.config.ReportsCost
	spec.ReportsCost = c.reportsCost
	program, err := here.findOwn(c.argv[0])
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
	spec.Provider, spec.Missing, spec.Definition = c, c.missing, e.definition(append(here.stamps(c.argv), here.modelVariables()...)...)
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
	scratch, err := newScratch("", false)
	if err != nil {
		return Reply{}, err
	}
	defer os.RemoveAll(scratch.dir)
	usageFile := filepath.Join(scratch.dir, "usage.json")
	env = append(env, "PRR_USAGE="+usageFile)
	if req.Schema != nil {
		file := filepath.Join(scratch.dir, "schema.json")
		if err := os.WriteFile(file, req.Schema, 0o600); err != nil {
			return Reply{}, err
		}
		env = append(env, "PRR_SCHEMA="+file)
	}
	argv, release, err := req.relocate(ctx, c.argv)
	if err != nil {
		return Reply{}, err
	}
	defer release()
	// Each stream is shown in whole lines, so that neither splits a secret in the other.
	showLine := func(line string) { show(req.Live, line) }
	liveOut, liveErr := &lineWriter{each: showLine}, &lineWriter{each: showLine}
	result, err := proc.Run(ctx, proc.Command{Argv: argv, Dir: req.Dir, Env: env, Stdin: req.Prompt, LiveStdout: liveOut, LiveStderr: liveErr})
	if len(liveOut.partial) > 0 && len(liveErr.partial) > 0 {
		liveOut.partial = append(liveOut.partial, '\n')
	}
	showLine(string(liveOut.partial) + string(liveErr.partial))
	stdout, stderr := plaintext.Decode([]byte(result.Stdout)), plaintext.Decode([]byte(result.Stderr))
	reply, usageErr := c.readUsage(usageFile)
	if reply.Cost == nil && (reply.InputTokens == 0 || reply.OutputTokens == 0) {
		// The caller estimates only a whole answer with no count at all.
		brokeOff := (err != nil || result.ExitCode != 0) && stdout != "" || timedOut(context.Cause(ctx))
		if !brokeOff && reply.OutputTokens > 0 {
			reply.estimate(req, 0)
		} else if brokeOff || reply.InputTokens+reply.OutputTokens > 0 {
			reply.estimate(req, len(stdout))
		}
	}
	if err != nil || result.ExitCode == 0 {
		reply.Text, reply.Log = stdout, stderr
		return reply, cmp.Or(err, usageErr)
	}
	said := lastLines(cmp.Or(strings.TrimSpace(stderr), stdout))
	failure := classifyWords(lastLines(stderr)) // stdout holds the model's words
	failure.Detail = strings.TrimSuffix(fmt.Sprintf("exit status %d: %s", result.ExitCode, said), ": ")
	failure.status = 0 // the program was not sent a native schema, so there is none to withdraw
	if failure.Failure == Other || failure.Failure == NotLoggedIn {
		failure.Fix = "run the provider's command by hand; if it needs a key, name the variable in api-key-env"
	}
	reply.Log = stdout + stderr
	return reply, failure
}

// readUsage reads what the program has said of its call, if anything. A report that cannot be read is a
// failure, or a cost limit would count the call as free.
func (c *command) readUsage(file string) (Reply, error) {
	var usage struct {
		Model      string   `json:"model"`
		Input      uint32   `json:"input_tokens"`
		Output     uint32   `json:"output_tokens"`
		CacheRead  uint32   `json:"cache_read_tokens"`
		CacheWrite uint32   `json:"cache_write_tokens"`
		Cost       *float64 `json:"cost"`
	}
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	} else if err == nil {
		err = json.Unmarshal([]byte(cmp.Or(strings.TrimSpace(plaintext.Decode(data)), "{}")), &usage)
	}
	reply := Reply{
		Model: plaintext.Line(usage.Model, maxDetail), InputTokens: int(usage.Input), OutputTokens: int(usage.Output),
		CacheReadTokens: int(usage.CacheRead), CacheWriteTokens: int(usage.CacheWrite),
	}
	if cached := reply.CacheReadTokens + reply.CacheWriteTokens; cached > reply.InputTokens {
		reply.InputTokens += cached // the program has counted them apart
	}
	switch {
	case err != nil:
	case usage.Cost == nil && c.reportsCost:
		err = errors.New("it has no cost, though the provider has reports-cost")
	case usage.Cost != nil && *usage.Cost < 0:
		err = errors.New("its cost is negative")
	default:
		reply.Cost = usage.Cost
		return reply, nil
	}
	return reply, &Error{Failure: Other, Detail: "the usage in $PRR_USAGE cannot be used: " + err.Error(),
		Fix: `have the command write one object there, such as {"input_tokens": 900, "output_tokens": 50, "cost": 0.01}`}
}

// lastLines returns the end of a program's output, where it says why it failed.
func lastLines(text string) string {
	const most = 3
	lines := strings.Split(strings.TrimSpace(text), "\n")
	if last := len(lines) - 1; strings.HasPrefix(lines[last], "Node.js v") {
		// Node prints an uncaught error between a caret under its source and its indented stack.
		caret := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "^" })
		lines = slices.DeleteFunc(lines[caret+1:last], func(line string) bool { return strings.Trim(line, "}\r") == "" || line[0] == ' ' })
	}
	return strings.Join(lines[max(0, len(lines)-most):], "\n")
}
