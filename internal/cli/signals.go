package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// windDown is how long prr has to store and report an interrupted run before a further signal ends it outright.
const windDown = 3 * time.Second

// untilSignal returns a context that ends when prr is told to stop.
func untilSignal() (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, func() { time.AfterFunc(windDown, stop) })
	// A reader that has gone must not cost a run its exit code. Children would inherit an ignored signal.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return ctx, stop
}
