package cli

import (
	"fmt"

	"example.com/prr/schema"
)

const (
	exitPassed      = 0
	exitFailed      = 1
	exitUsage       = 2
	exitIncomplete  = 3
	exitPaused      = 4
	exitInterrupted = 130
)

// exitError ends a command with a code other than exitUsage. A nil cause prints nothing.
type exitError struct {
	code  int
	cause error
}

func (e *exitError) Error() string { return fmt.Sprintf("exit %d: %v", e.code, e.cause) }

func exitFor(outcome schema.Outcome) error {
	code, known := map[schema.Outcome]int{
		schema.Passed: exitPassed, schema.Failed: exitFailed, schema.Paused: exitPaused, schema.Interrupted: exitInterrupted,
	}[outcome]
	if !known {
		code = exitIncomplete
	}
	return &exitError{code: code}
}
