// Package steps holds prr's step kinds. They know no mode: recipes give them their words.
package steps

import "example.com/prr/runner"

// maxPasses ends a loop that never converges; each pass costs paid calls.
const maxPasses = 100

// All returns the built-in step kinds.
func All() []runner.Kind {
	return []runner.Kind{
		kind[dispatch]("dispatch", "Asks each role at once, none seeing another."),
		kind[crossExam]("cross-exam", "Has roles examine what the others said."),
		kind[truncate]("truncate", "Shortens a text, and says so in it."),
		kind[judge]("judge", "Has one role merge, rule on and sum up what the others said."),
		kind[reproduce]("reproduce", "Has a role write a failing test and a fix for each finding, and runs both, confined."),
		kind[bounce]("bounce-until", "Passes one document between roles until a condition holds."),
		kind[repeat]("repeat", "Runs steps again until a condition holds."),
		kind[use]("use", "Runs another recipe, and takes over its findings and outputs."),
		kind[ask]("ask", "Puts a question to the user."),
		kind[command]("command", "Runs a program in the working folder, with no shell."),
		kind[execute]("execute", "Lets one role change files, on a branch of the run's own."),
		kind[let]("let", "Names values for later steps to use."),
		kind[say]("say", "Shows the user a text, and goes on."),
		kind[stop]("stop", "Skips the remaining steps. Outputs, gate and report still run."),
	}
}

func kind[T any, P interface {
	*T
	runner.Step
}](name, doc string) runner.Kind {
	return runner.Kind{Name: name, Doc: doc, New: func() runner.Step { return P(new(T)) }}
}
