// Package git is the one place that runs git. It uses plumbing and a cleaned environment, so that
// neither the user's settings nor the branch under review can change what prr sees.
package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"example.com/prr/internal/base/filetext"
	"example.com/prr/internal/base/plaintext"
)

const (
	maxOutput  = 256 << 20
	maxMessage = 500
	// pipeGrace bounds the wait for a filter that outlives git and holds its pipes.
	pipeGrace = time.Second
	// signalLag is how long prr may take to notice a Ctrl-C that has already ended git.
	signalLag = 500 * time.Millisecond
)

// inherited are the prefixes of git's variables that are passed on. The rest point git at
// another repository or index, as they do inside a hook, or change its output.
var inherited = []string{
	"GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_CONFIG_", "GIT_EXEC_PATH=", "GIT_CEILING_DIRECTORIES=",
	"GIT_DISCOVERY_ACROSS_FILESYSTEM=", "GIT_SSH", "GIT_SSL_", "GIT_ASKPASS=", "GIT_LFS_", "GIT_ALLOW_PROTOCOL=",
	"GIT_PROXY_", "GIT_HTTP_", "GIT_USER", "GIT_PASS", "GIT_TOKEN", // credential helpers read the last three
}

var settings = []string{
	"core.hooksPath=" + os.DevNull, "core.fsmonitor=", "core.useReplaceRefs=false", "core.quotePath=true",
	"core.safecrlf=false", "diff.suppressBlankEmpty=false", "gc.auto=0", "maintenance.auto=false",
	"core.bigFileThreshold=" + strconv.Itoa(filetext.MaxBytes),
}

// runner runs git in one folder.
type runner struct {
	dir   string
	env   []string
	stdin string
	// warnings, if set, gets what git writes to standard error.
	warnings *strings.Builder
}

func (r runner) with(env ...string) runner {
	r.env = slices.Concat(r.env, env)
	return r
}

func (r runner) input(text string) runner {
	r.stdin = text
	return r
}

// exitError is git's own refusal.
type exitError struct {
	verb   string
	code   int
	stderr string
}

func (e *exitError) Error() string {
	said := []rune(e.stderr)
	said = said[max(0, len(said)-maxMessage):] // the reason comes last
	return fmt.Sprintf("git %s failed (exit %d): %s", e.verb, e.code, plaintext.Line(string(said), maxMessage))
}

// saidNo reports whether git answered a question with no, which it does by exit code 1.
func saidNo(err error) bool {
	exit, ok := errors.AsType[*exitError](err)
	return ok && exit.code == 1
}

func environment(extra []string) []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "GIT_") &&
			!slices.ContainsFunc(inherited, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
	})
	// prr reads git's messages, so they are in English. The rest of the locale is the user's, for their filters.
	if all := os.Getenv("LC_ALL"); all != "" {
		env = append(env, "LANG="+all, "LC_CTYPE="+all, "LC_COLLATE="+all, "LC_ALL=")
	}
	env = append(env, "LC_MESSAGES=C", "LANGUAGE=C", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "GIT_NO_REPLACE_OBJECTS=1", "GIT_LITERAL_PATHSPECS=1")
	return append(env, extra...)
}

// stream hands git's output to read. If read fails, git is stopped and read's error returned.
func (r runner) stream(ctx context.Context, read func(*bufio.Reader) error, args ...string) error {
	var argv []string
	for _, setting := range settings {
		argv = append(argv, "-c", setting)
	}
	cmd := exec.CommandContext(ctx, "git", append(argv, args...)...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stderr, cmd.WaitDelay = r.dir, environment(r.env), &stderr, pipeGrace
	// Killed outright, git would leave its lock files in the user's repository.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	if r.stdin != "" {
		cmd.Stdin = strings.NewReader(r.stdin)
	}
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("run git: %w", err)
	}
	readErr := read(bufio.NewReaderSize(stdout, 64<<10))
	// Output that ends early means that git failed, and its own message says more.
	stopped := readErr != nil && !errors.Is(readErr, io.EOF) && !errors.Is(readErr, io.ErrUnexpectedEOF)
	if stopped {
		_ = cmd.Process.Kill() // it may have ended already
	}
	if err = cmd.Wait(); errors.Is(err, exec.ErrWaitDelay) {
		err = nil // git itself succeeded
	}
	if r.warnings != nil {
		r.warnings.Write(stderr.Bytes())
	}
	if !stopped && cmd.ProcessState.ExitCode() < 0 {
		select {
		case <-ctx.Done():
		case <-time.After(signalLag):
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && !stopped {
		for args[0] == "-c" {
			args = args[2:]
		}
		return &exitError{verb: args[0], code: exit.ExitCode(), stderr: stderr.String()}
	}
	if readErr != nil {
		return readErr
	}
	return err
}

// text returns git's output less its last line feed.
func (r runner) text(ctx context.Context, args ...string) (string, error) {
	var out strings.Builder
	err := r.stream(ctx, func(stdout *bufio.Reader) error {
		n, err := io.Copy(&out, io.LimitReader(stdout, maxOutput))
		if n == maxOutput {
			return fmt.Errorf("git %s printed more than %d MiB", args[0], maxOutput>>20)
		}
		return err
	}, args...)
	return strings.TrimSuffix(out.String(), "\n"), err
}

func (r runner) do(ctx context.Context, args ...string) error {
	_, err := r.text(ctx, args...)
	return err
}

// records returns the output of a command that was given -z.
func (r runner) records(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.text(ctx, args...)
	if err != nil || out == "" {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00"), nil
}
