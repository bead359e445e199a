package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// shutdownTime is how long prr has to store and report an interrupted run before a further signal ends it outright.
const shutdownTime = 3 * time.Second

// untilSignal returns a context that ends when prr is told to stop.
func untilSignal() (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, func() { time.AfterFunc(shutdownTime, stop) })
	// A closed pipe must not kill prr. SIGPIPE is caught, not ignored, since child processes would inherit that.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return ctx, stop
}
