package mcp

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"example.com/prr/internal/app"
	"example.com/prr/internal/output/display"
)

const (
	// maxJobs bounds what a caller in a loop can spend at once.
	maxJobs = 4
	// maxLines is how many lines of progress a job remembers.
	maxLines = 64
)

// task is work on a run that may outlast the call that asks for it.
type task struct {
	// run is the run's id, or empty for one that is yet to be stored.
	run      string
	followUp bool
	work     func(context.Context, app.UI) (runResult, error)
}

// job is a task under way.
type job struct {
	followUp bool
	cancel   context.CancelFunc
	// result and err are set once done is closed.
	done   chan struct{}
	result runResult
	err    error

	mu  sync.Mutex
	run string
	// lines holds the latest lines of progress, and total counts them all.
	lines []string
	total int
}

// jobs holds a server's jobs. They belong to the server, and not to any call.
type jobs struct {
	ctx     context.Context
	cancel  context.CancelFunc
	working sync.WaitGroup

	mu sync.Mutex
	// all holds those under way, oldest first, and each whose result is stored nowhere else until it is collected.
	all []*job
}

func newJobs(ctx context.Context) *jobs {
	ctx, cancel := context.WithCancel(ctx)
	return &jobs{ctx: ctx, cancel: cancel}
}

func (js *jobs) start(t task) (*job, error) {
	js.mu.Lock()
	defer js.mu.Unlock()
	var busy []string
	var uncollected []*job
	for _, j := range js.all {
		if !j.ended() {
			busy = append(busy, j.id())
		} else if t.run != "" && j.id() == t.run {
			uncollected = append(uncollected, j)
		}
	}
	switch {
	case t.run != "" && slices.Contains(busy, t.run):
		return nil, fmt.Errorf("run %s is still running; wait for it with get_run, or call stop_run", t.run)
	case len(busy) >= maxJobs:
		return nil, fmt.Errorf("%d runs at once is the limit; wait for one with get_run, or call stop_run: %s", maxJobs, strings.Join(busy, " "))
	}
	ctx, cancel := context.WithCancel(js.ctx)
	j := &job{run: t.run, followUp: t.followUp, cancel: cancel, done: make(chan struct{})}
	js.all = append(js.all, j)
	js.working.Go(func() {
		defer cancel()
		progress := display.New(j, display.Options{})
		j.result, j.err = t.work(ctx, app.UI{Observe: progress.Observe, Started: j.started})
		progress.Close()
		if j.err == nil { // a task that was refused takes nothing's place
			j.result.noteMissed(slices.ContainsFunc(uncollected, (*job).unanswered))
			for _, earlier := range uncollected {
				if earlier.followUp && earlier.result.unsaved {
					j.result.Next += " The answers to an earlier question could not be stored; get_run has them."
				} else {
					js.forget(earlier)
				}
			}
		}
		if !j.followUp && !j.result.heldOnlyHere() {
			js.forget(j)
		}
		close(j.done)
	})
	return j, nil
}

func (js *jobs) find(run string) *job {
	js.mu.Lock()
	defer js.mu.Unlock()
	for _, j := range slices.Backward(js.all) {
		if j.id() == run {
			return j
		}
	}
	return nil
}

func (js *jobs) forget(j *job) {
	js.mu.Lock()
	defer js.mu.Unlock()
	js.all = slices.DeleteFunc(js.all, func(other *job) bool { return other == j })
}

// stop returns once the job's result is stored and its processes are gone.
func (j *job) stop() {
	j.cancel()
	<-j.done
}

func (js *jobs) close() {
	js.cancel()
	js.working.Wait()
}

func (j *job) started(run string, _ bool) {
	// This line comes first, for a client that will cancel before it is told the id in any other way.
	fmt.Fprintln(j, "run", run)
	j.mu.Lock()
	defer j.mu.Unlock()
	j.run = run
}

func (j *job) id() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.run
}

// unanswered reports whether a job that has ended knows of a question which was not answered.
func (j *job) unanswered() bool { return j.followUp && j.result.failure || j.result.missed }

func (j *job) ended() bool {
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

// Write takes whole lines of progress. It never waits for the client.
func (j *job) Write(data []byte) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for line := range strings.Lines(string(data)) {
		j.lines, j.total = append(j.lines, strings.TrimSpace(line)), j.total+1
	}
	j.lines = j.lines[max(0, len(j.lines)-maxLines):]
	return len(data), nil
}

// since returns what is remembered of the lines after the first n, and how many there have been.
func (j *job) since(n int) (lines []string, total int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.lines[max(0, len(j.lines)-(j.total-n)):]), j.total
}
