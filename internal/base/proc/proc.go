// Package proc runs a child process with bounded output, and leaves nothing of it running.
package proc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"time"
)

const (
	// maxOutput is the most bytes kept of each of stdout and stderr.
	maxOutput = 16 << 20
	// grace is how long a process has to end by itself once asked, and how long its pipes may stay open after it.
	grace = time.Second
)

// ErrTooMuchOutput means that a command was ended for printing more than is kept.
var ErrTooMuchOutput = errors.New("the command printed more than 16 MiB")

// Command is a program to run.
type Command struct {
	// Argv is the program and its arguments. A bare name is found with LookPath.
	Argv []string
	Dir  string
	// Env is the whole environment; nil inherits ours.
	Env   []string
	Stdin string
	// Live, if set, receives both streams as they come, one write at a time.
	Live io.Writer
	// LiveStdout and LiveStderr do the same for one stream.
	LiveStdout, LiveStderr io.Writer
	// Spool, if set, is a new file for stdout to pass through in place of a pipe. A Node program that
	// exits while a pipe is full loses the rest of its output.
	Spool string
}

// Result is what a command printed and how it ended. ExitCode is 128 plus the signal's number if one ended it.
type Result struct {
	Stdout, Stderr string
	ExitCode       int
}

// Run runs the command to its end, then ends whatever it left running. A non-zero exit is no error.
// If ctx ends first, the error is ctx's, and the Result holds what had been printed.
func Run(ctx context.Context, c Command) (Result, error) {
	if len(c.Argv) == 0 {
		return Result{}, errors.New("the command is empty")
	}
	program, err := LookPath(c.Argv[0], c.Dir)
	if err != nil {
		return Result{}, err
	}
	if runtime.GOOS == "windows" {
		if err := checkBatch(program, c.Argv[1:]); err != nil {
			return Result{}, err
		}
	}
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var live relay
	stdout := &capture{live: []io.Writer{c.Live, c.LiveStdout}, relay: &live, stop: stop}
	stderr := &capture{live: []io.Writer{c.Live, c.LiveStderr}, relay: &live, stop: stop}

	cmd := exec.CommandContext(running, program, c.Argv[1:]...)
	cmd.Dir, cmd.Env = c.Dir, c.Env
	cmd.Env = adapt(cmd.Environ(), c.Dir)
	cmd.Stdout, cmd.Stderr = stdout, stderr
	cmd.WaitDelay = grace
	drain := func() {}
	if c.Spool != "" {
		if cmd.Stdout, drain, err = spool(c.Spool, stdout); err != nil {
			return Result{}, err
		}
	}
	// The input waits until the command is sure to end with us, so that no paid call outlives a killed prr.
	input, feed := io.Pipe()
	defer input.Close()
	cmd.Stdin = input
	err = runTree(cmd, func() {
		_, err := io.WriteString(feed, c.Stdin)
		feed.CloseWithError(err)
	})
	drain()
	live.writers.Wait()

	result := Result{Stdout: stdout.text.String(), Stderr: stderr.text.String()}
	switch {
	case ctx.Err() != nil:
		return result, ctx.Err()
	case running.Err() != nil:
		return result, ErrTooMuchOutput
	case cmd.ProcessState == nil:
		return result, fmt.Errorf("starting %s: %w", c.Argv[0], err)
	}
	result.ExitCode = exitCode(cmd.ProcessState)
	return result, nil
}

// capture keeps one stream and passes it on.
type capture struct {
	text  strings.Builder
	live  []io.Writer
	relay *relay
	stop  context.CancelCauseFunc
}

func (c *capture) Write(data []byte) (int, error) {
	if c.text.Len()+len(data) > maxOutput {
		c.stop(ErrTooMuchOutput)
		return 0, ErrTooMuchOutput
	}
	c.text.Write(data)
	for _, w := range c.live {
		if w != nil {
			c.relay.write(w, bytes.Clone(data))
		}
	}
	return len(data), nil
}

// relay makes writes one at a time and in order, without making the caller wait. Otherwise a stalled
// display would leave output in the pipe when that is closed.
type relay struct {
	mu      sync.Mutex
	queue   []func()
	writers sync.WaitGroup
}

func (r *relay) write(w io.Writer, data []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.queue = append(r.queue, func() { _, _ = w.Write(data) }) // a broken display must not fail the command
	if len(r.queue) == 1 {
		r.writers.Go(r.empty)
	}
}

func (r *relay) empty() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for ; len(r.queue) > 0; r.queue = r.queue[1:] {
		write := r.queue[0]
		r.mu.Unlock()
		write()
		r.mu.Lock()
	}
}
