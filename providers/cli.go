package providers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/base/proc"
	"example.com/prr/schema"
)

// dialect is how one maker's program is driven.
type dialect struct {
	// npm is its package, and tested the version that the conformance suite runs.
	npm, tested string
	// login says how to log in, and probe, if set, finds out whether that has been done.
	login string
	probe func(run func(args ...string) proc.Result) (how string, loggedIn bool)
	// prepare fills in a call, and read makes a reply of what the program printed.
	prepare func(*call)
	read    func(proc.Result) (Reply, error)
	// takesSchema says that prepare passes on a native schema.
	takesSchema bool
	// readsAround says that it may read all of any repository in which it starts, such as a home folder kept in git.
	readsAround bool
	// settings, if set, returns those of the user's own settings that prepare passes on.
	settings func() string
	// count, if set, adds the tokens that the program has written to a file of the call.
	count func(*call, *Reply)
	// progress words one line of stdout for a live display.
	progress func(line string) string
	// retrying, if set, recognises the line with which the program says that its nth try has failed.
	// n is zero if the line does not count them.
	retrying func(line string) (n int, why *Error)
	// countsFromOne says that a count which starts higher is of another transport, from which the program falls back.
	countsFromOne bool
}

// cli is a maker's program as it is installed and configured here.
type cli struct {
	*dialect
	name    string
	config  schema.ProviderConfig
	argv    []string
	keys    []string
	here    machine
	missing string
}

const (
	// ownRetries is how often a CLI may try again by itself, which saves the turns that it has taken.
	// Left alone, some go on for minutes.
	ownRetries = 1
	// ownWriteRetries is more, because prr never repeats such a call.
	ownWriteRetries = 4
	// inspectTimeout bounds each look at a program; Node takes seconds to start on a busy machine.
	inspectTimeout = 30 * time.Second
)

func connectCLI(spec *Spec, e entry, here machine) {
	c := &cli{dialect: e.cli, name: e.name, config: e.config, argv: []string{e.name}, keys: e.keyEnv(), here: here}
	if e.name == "claude" {
		keys, secrets := claudeKeys(here.keys)
		c.keys, spec.Secrets = append(c.keys, keys...), append(spec.Secrets, secrets...)
	}
	if e.config.Command != nil {
		c.argv = slices.Clone(e.config.Command)
	}
	c.argv[0], c.missing = c.find(c.argv[0])
	spec.Provider, spec.Missing, spec.Inspect = c, c.missing, c.inspect
	shaping := slices.Concat([]string{c.tested}, here.stamps(c.argv), here.modelVariables())
	if c.settings != nil {
		shaping = append(shaping, c.settings())
	}
	spec.Definition = e.definition(shaping...)
	for n, word := range c.argv[1:] {
		c.argv[n+1] = here.anchor(word)
	}
}

// find never takes a program from the repository under review, unless the configuration gives its whole path.
func (c *cli) find(name string) (program, missing string) {
	if filepath.IsAbs(name) {
		if program, err := proc.LookPath(name, ""); err == nil {
			return program, ""
		}
		return "", fmt.Sprintf("there is no program %s; correct the command of %s in the config", name, c.config.Name.Value)
	}
	if program, err := proc.Search(name, c.here.path); err == nil && !within(c.here.repository, program) {
		return program, ""
	}
	if inside, err := proc.LookPath(name, ""); err == nil {
		return "", fmt.Sprintf("%s is inside the repository under review; install it elsewhere, or give that path as its command in the config", inside)
	}
	return "", fmt.Sprintf("%s is not on PATH; install it with: npm install -g %s", name, c.npm)
}

// environ also cleans PATH, in which a script's first line looks for its interpreter.
func (c *cli) environ(keys []string, repository string) []string {
	env := slices.DeleteFunc(c.here.environ(keys), func(pair string) bool {
		name, value, _ := strings.Cut(pair, "=")
		// A relative folder of settings would be the repository's.
		return name == "PWD" || (name == "CLAUDE_CONFIG_DIR" || name == "CODEX_HOME") && !filepath.IsAbs(value)
	})
	return append(env, "PATH="+c.here.safePath(repository), "NO_COLOR=1")
}

func (c *cli) Complete(ctx context.Context, req Request) (Reply, error) {
	if c.missing != "" {
		return Reply{}, &Error{Failure: NotInstalled, Fix: c.missing}
	}
	repository := repositoryOf(req.Dir)
	namedInFull := len(c.config.Command) > 0 && filepath.IsAbs(c.config.Command[0])
	if !namedInFull && within(repository, c.argv[0]) {
		return Reply{}, &Error{Failure: NotInstalled, Detail: c.argv[0] + " is inside the repository under review", Fix: "install it elsewhere"}
	}
	if req.Access == schema.AccessRead {
		tree, err := req.tree(ctx)
		if err != nil {
			return Reply{}, err
		}
		req.Dir = tree
	}
	call, err := newCall(req, c.config, c.keys, repository, c.readsAround && req.Access == schema.AccessRead)
	if err != nil {
		return Reply{}, err
	}
	defer os.RemoveAll(call.scratch.dir)
	c.prepare(call)
	if call.err != nil {
		return Reply{}, call.err
	}
	reply, err := c.run(ctx, call, append(c.environ(call.keys, repository), call.env...))
	if failure, ok := errors.AsType[*Error](err); ok {
		failure.sentNoSchema = !c.takesSchema
		if failure.Failure == NotLoggedIn {
			failure.Fix = c.login
		}
	}
	return reply, err
}

func (c *cli) run(ctx context.Context, call *call, env []string) (Reply, error) {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	failures, received := 0, 0 // proc.Run makes one write at a time
	watch := func(line string) {
		if c.retrying == nil {
			return
		}
		if n, why := c.retrying(line); why != nil && (!c.countsFromOne || n <= failures+1) {
			failures = cmp.Or(n, failures+1)
			if failures > call.retries() {
				giveUp(why)
			}
		}
	}
	result, err := proc.Run(ctx, proc.Command{
		Argv: slices.Concat(c.argv, call.args), Dir: call.dir, Env: env, Stdin: call.stdin, Spool: filepath.Join(call.scratch.dir, "stdout"),
		LiveStderr: &lineWriter{each: watch},
		LiveStdout: &lineWriter{each: func(line string) {
			watch(line)
			text := c.progress(line)
			received += len(text)
			if call.Live != nil {
				show(call.Live, text)
			}
		}},
	})
	reply, readErr := c.read(result)
	if c.count != nil {
		c.count(call, &reply)
	}
	err = cmp.Or(context.Cause(ctx), err, readErr)
	counted := ctx.Err() == nil && (reply.InputTokens+reply.OutputTokens > 0 || reply.Cost != nil)
	if err != nil && !counted && (received > 0 || timedOut(context.Cause(ctx))) {
		var underWay Reply // the turn after any that the program has counted
		underWay.estimate(call.Request, received-usualBytesPerToken*reply.OutputTokens)
		reply = underWay.followedBy(reply)
	}
	reply.Log = plaintext.Printable(result.Stderr)
	return reply, err
}

// crashed types a run that ended without a result or an error in the program's own format.
func crashed(result proc.Result) *Error {
	said := strings.TrimSpace(result.Stderr)
	if said == "" { // events hold the model's words and the reviewed code, which say nothing of the cause
		said = strings.Join(slices.DeleteFunc(strings.Split(result.Stdout, "\n"), func(line string) bool { return strings.HasPrefix(line, "{") }), "\n")
	}
	said = plaintext.Printable(strings.TrimSpace(said))
	failure := classifyWords(lastLines(said))
	for line := range strings.Lines(said) {
		if failure.Failure == Other && mentions(line, "unexpected argument", "unknown option", "unknown argument", "no such option") {
			return &Error{Failure: Other, Detail: line, Fix: "this version lacks an option that prr needs; install the one that prr doctor names"}
		}
	}
	failure.Detail = strings.TrimSuffix(fmt.Sprintf("exit status %d with no answer: %s", result.ExitCode, failure.Detail), ": ")
	return failure
}

func (c *cli) inspect(ctx context.Context) Health {
	health := Health{Location: c.argv[0], Fix: c.missing}
	if c.missing != "" {
		return health
	}
	scratch, err := newScratch(c.here.repository, false)
	if err != nil {
		health.Fix = err.Error()
		return health
	}
	defer os.RemoveAll(scratch.dir)
	run := func(args ...string) proc.Result {
		ctx, cancel := context.WithTimeout(ctx, inspectTimeout)
		defer cancel()
		result, err := proc.Run(ctx, proc.Command{Argv: slices.Concat(c.argv, args), Dir: scratch.empty, Env: c.environ(c.keys, "")})
		if err != nil {
			return proc.Result{Stderr: err.Error(), ExitCode: 1}
		}
		return result
	}
	install := fmt.Sprintf("npm install -g %s@%s", c.npm, c.tested)
	result := run("--version")
	if result.ExitCode != 0 {
		health.Fix = fmt.Sprintf("it does not start (%s); install Node 22 or later, then: %s", plaintext.Line(lastLines(result.Stderr), maxDetail), install)
		return health
	}
	health.Version = regexp.MustCompile(`\d+\.\d+\.\d+`).FindString(result.Stdout)
	if health.Version != c.tested {
		health.Note = fmt.Sprintf("prr is tested with version %s; if calls fail, try: %s", c.tested, install)
	}
	health.Login, health.Fix = c.loginState(run)
	return health
}

func (c *cli) loginState(run func(...string) proc.Result) (state, fix string) {
	keys := c.keys
	if c.config.APIKeyEnv != "" && c.config.Command == nil {
		keys = keys[1:] // only a command of the user's can tell the program to read that variable
	}
	for _, name := range keys {
		if os.Getenv(name) != "" {
			return name + " is set", ""
		}
	}
	if c.probe == nil {
		return "cannot be told without a call", ""
	}
	if how, loggedIn := c.probe(run); loggedIn {
		return plaintext.Line(how, maxDetail), ""
	}
	return "not logged in", c.login
}
