package steps_test

import (
	"errors"
	"flag"
	"fmt"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"example.com/prr/internal/testkit/runtest"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	goleak.VerifyTestMain(m)
}

type (
	run     = runtest.Run
	model   = runtest.Model
	replies = runtest.Replies
)

const down = runtest.Down

var raises, responds, statuses = runtest.Raises, runtest.Responds, runtest.Statuses

// cast opens a recipe, up to its first step.
const cast = `
roles:
  ann: {group: panel, title: Anarchist, persona: You are first.}
  bob: {group: panel, title: Bookkeeper, persona: You are second.}
  cyd: {group: panel, persona: You are third.}
  chair: {persona: You decide.}
steps:
`

const (
	opening = cast + "  - {id: opening, dispatch: {to: panel, reply: findings}}\n"
	exam    = opening + "  - {id: exam, cross-exam: {of: opening, rounds: 3}}\n"
	ruling  = exam + "  - {id: ruling, judge: {of: exam, by: chair}}\n"
)

// calls returns STEP/ROLE for each call, in the result's order.
func calls(result *schema.Result) string {
	var names []string
	for _, call := range result.Calls {
		names = append(names, call.Step+"/"+call.Role)
	}
	return strings.Join(names, " ")
}

// files is a subject of files named f0.go and on, in which line 7 of f2.go reads "f2 line 7".
func files(count, lines int) runner.Options {
	s := schema.Subject{Kind: schema.SubjectFiles, Title: "files"}
	for i := range count {
		var text strings.Builder
		for line := range lines {
			fmt.Fprintf(&text, "f%d line %d\n", i, line+1)
		}
		s.Files = append(s.Files, schema.File{Path: fmt.Sprintf("f%d.go", i), Text: text.String()})
	}
	return runner.Options{Subject: s}
}
