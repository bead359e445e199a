package proof

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/prr/internal/base/confine"
	"example.com/prr/internal/base/plaintext"
)

// nameEachTest asks the runners that are quiet by default to name the tests that pass, and Go never to replay a result.
var nameEachTest = map[string]string{"GOFLAGS": "-test.v -count=1", "PYTEST_ADDOPTS": "-rfp"}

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
	excused := re(`(?i) # (skip|todo)\b|^✖ failing tests:$`)
	ticked, dotted := re(`(?m)^(ℹ tests \d| *Tests:? +\d| *\d+ passing)`), re(`(?m)^(Ran \d+ tests? in |test result: )`)
	return []format{
		{line: re(`--- (?:(?P<pass>PASS)|FAIL): (?P<name>\S+) \([\d.]+s\)$`)},                            // go test, which starts no new line for it
		{re(`^(?:(?P<pass>ok)|not ok) \d+ (?:- )?(?P<name>.+?)(?: # time=\S+)?(?: \{)?$`), nil, excused}, // TAP, as from node --test
		{re(`^(?:(?P<pass>[✔✓])|[✖✕]) (?P<name>.+?)(?: \([\d.]+ ?m?s\))?$`), ticked, excused},            // node --test from version 23
		{line: re(`^(?:(?P<pass>PASSED)|FAILED) (?P<name>\S+::[^\s\[]+(?:\[.*?\])?)(?: - .*)?$`)},        // pytest
		{line: re(`^(?P<name>\S+::.+?) (?:(?P<pass>PASSED)|FAILED)(?: +\[ *\d+%\])?$`)},                  // pytest -v
		{re(`^(?P<name>\w+ \([\w.]+\)) .*\.\.\. (?:(?P<pass>ok)|FAIL|ERROR)$`), dotted, nil},             // unittest -v, where a subtest counts for its test
		{re(`^(?P<name>.+?) \.\.\. (?:(?P<pass>ok)|FAIL|FAILED|ERROR)$`), dotted, nil},                   // unittest -v with a docstring
	}
})

// unittestStart is what unittest prints before a test runs: the method, and then where it is.
var unittestStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\w+) \(([\w.]+)\)`) })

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
	started := "" // a test of unittest's, whose result comes on a line of its own if the test logs anything
	for line := range strings.Lines(r.Output) {
		if start := unittestStart().FindString(line); start != "" {
			started = start
		}
		if strings.Contains(line, "skipped '") || strings.HasPrefix(line, "Ran ") {
			started = ""
		}
		if status := strings.TrimSpace(line); started != "" && slices.Contains([]string{"ok", "FAIL", "ERROR"}, status) {
			line, started = started+" ... "+status, ""
		}
		name, passed := r.readResult(line)
		if passed {
			r.passes[name]++
		} else if name != "" {
			r.failed[name]++
		}
	}
	return r
}

func (r *run) readResult(line string) (name string, passed bool) {
	line = strings.TrimSpace(line)
	for _, f := range r.formats {
		if match := f.line.FindStringSubmatch(line); match != nil && (f.excused == nil || !f.excused.MatchString(line)) {
			return plaintext.Line(withoutPackages(match[f.line.SubexpIndex("name")]), maxName), match[f.line.SubexpIndex("pass")] != ""
		}
	}
	return "", false
}

// withoutPackages keeps the module and the class of unittest's name, since what is before them depends on how the test was found.
func withoutPackages(name string) string {
	match := unittestStart().FindStringSubmatch(name)
	if match == nil || match[0] != name {
		return name
	}
	const moduleAndClass = 2
	place := strings.Split(strings.TrimSuffix(match[2], "."+match[1]), ".")
	return match[1] + " (" + strings.Join(place[max(0, len(place)-moduleAndClass):], ".") + ")"
}

// reported returns those of the names for which the run has a result.
func (r *run) reported(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return r.passes[name]+r.failed[name] == 0 })
}

// notPassed returns those of the names that the run did not report as passed, and only so.
func (r *run) notPassed(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return r.passes[name] > 0 && r.failed[name] == 0 })
}
