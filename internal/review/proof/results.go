package proof

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/prr/internal/base/confine"
	"example.com/prr/internal/base/lazy"
	"example.com/prr/internal/base/plaintext"
)

// nameEachTest asks the runners that are quiet by default to name the tests that pass, and Go never to replay a result.
var nameEachTest = map[string]string{"GOFLAGS": "-test.v -count=1", "PYTEST_ADDOPTS": "-rfEp"}

// format is a way in which a runner reports one test. What no format fits proves nothing.
type format struct {
	line *regexp.Regexp
	// summary must be in the output too, where a line of a log could look like a result.
	summary *regexp.Regexp
	// excused marks a line that the runner does not count.
	excused *regexp.Regexp
}

var formats = sync.OnceValue(func() []format {
	re := regexp.MustCompile
	excused := re(`(?i) # (skip|todo)\b|\([\d.]+ ?m?s\) # |^✖ failing tests:$`)
	ticked, dotted := re(`(?m)^(ℹ tests \d| *Tests:? +\d| *\d+ passing)`), re(`(?m)^test result: `)
	return []format{
		{line: re(`--- (?:(?P<pass>PASS)|FAIL): (?P<name>\S+) \([\d.]+s\)$`)},                                   // go test, which starts no new line for it
		{re(`^(?:(?P<pass>ok)|not ok) (?:\d+ (?:- )?|- )(?P<name>.+?)(?: # time=\S+)?(?: \{)?$`), nil, excused}, // TAP, as from node --test
		{re(`^(?:(?P<pass>[✔✓])|[✖✕]) (?P<name>.+?)(?: \([\d.]+ ?m?s\))?$`), ticked, excused},                   // node --test from version 23
		{line: re(`^(?:(?P<pass>PASSED)|FAILED) ` + nodeID + `(?: - .*)?$`)},                                    // pytest
		{line: re(`^(?P<name>(?:\S+|.+?\.py)::.+?) (?:(?P<pass>PASSED)|FAILED)(?: +\[ *\d+%\])?$`)},             // pytest -v
		{re(`^(?P<name>.+?)(?: \(line \d+\).*)? \.\.\. (?:(?P<pass>ok)|FAILED)$`), dotted, nil},                 // cargo test, less the line, which a fix may move
	}
})

const nodeID = `(?P<name>(?:\S+|.+?\.py)::[^\s\[]+(?:\[.*?\])?)`

// pytestError is an error in a test's fixture, which may come after the test has been reported as passed.
var pytestError = lazy.Regexp(`(?m)^ERROR ` + nodeID + `(?: - |\s*$)`)

// run is one run of the command, with how often it reported each test by name.
type run struct {
	confine.Result
	argv           []string
	formats        []format
	passes, failed map[string]int
	hide           func(string) string
}

func readRun(argv []string, result confine.Result, hide func(string) string) *run {
	result.Output = plaintext.Printable(strings.ToValidUTF8(result.Output, "\uFFFD"))
	r := &run{Result: result, argv: argv, hide: hide, passes: map[string]int{}, failed: map[string]int{}}
	r.formats = slices.DeleteFunc(slices.Clone(formats()), func(f format) bool { return f.summary != nil && !f.summary.MatchString(r.Output) })
	for line := range strings.Lines(r.Output) {
		name, passed := r.readResult(line)
		if passed {
			r.passes[name]++
		} else if name != "" {
			r.failed[name]++
		}
	}
	for _, match := range pytestError().FindAllStringSubmatch(r.Output, -1) {
		delete(r.passes, plaintext.Line(match[1], maxName))
	}
	r.readUnittest()
	return r
}

func (r *run) readResult(line string) (name string, passed bool) {
	line = strings.TrimSpace(line)
	for _, f := range r.formats {
		if match := f.line.FindStringSubmatch(line); match != nil && (f.excused == nil || !f.excused.MatchString(line)) {
			return plaintext.Line(match[f.line.SubexpIndex("name")], maxName), match[f.line.SubexpIndex("pass")] != ""
		}
	}
	return "", false
}

// reported returns those of the names for which the run has a result.
func (r *run) reported(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !r.hasResult(name) })
}

func (r *run) hasResult(name string) bool { return r.passes[name]+r.failed[name] > 0 }

// notPassed returns those of the names that the run did not report as passed, and only so.
func (r *run) notPassed(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return r.passes[name] > 0 && r.failed[name] == 0 })
}
