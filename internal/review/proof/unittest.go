package proof

import (
	"regexp"
	"strings"
	"sync"

	"example.com/prr/internal/base/plaintext"
)

// unittestName captures a test's method, and then where it is.
const unittestName = `([\pL\pN_]+) \(([\pL_][\pL\pN_.]*)\)`

var unittest = sync.OnceValue(func() (u struct{ ran, failure, start, skip *regexp.Regexp }) {
	u.ran = regexp.MustCompile(`(?m)^Ran \d+ tests? in `)
	u.failure = regexp.MustCompile(`={70}\n(?:FAIL|ERROR): ` + unittestName)
	u.start = regexp.MustCompile(`^(?:.* \.\.\. )?` + unittestName + `(?: \.\.\.|$)`)
	u.skip = regexp.MustCompile(`(?:^|\.\.\. )(?:skipped ['"]|expected failure$)`)
	return u
})

// readUnittest takes failures from unittest's summary, and gives each "ok" to the test that started last.
// A result need not be on its test's line: a docstring, a log or a failed subtest may come between.
func (r *run) readUnittest() {
	u := unittest()
	if !u.ran.MatchString(r.Output) {
		return
	}
	for _, match := range u.failure.FindAllStringSubmatch(r.Output, -1) {
		r.failed[withoutPackages(match[1], match[2])] = 1
	}
	started, awaitsDocstring := "", false
	for line := range strings.Lines(r.Output) {
		line = strings.TrimSpace(line)
		if end := strings.Index(line, " ..."); awaitsDocstring && end >= 0 {
			line = line[end:] // a docstring can look like a name
		}
		match := u.start.FindStringSubmatch(line)
		if awaitsDocstring = match != nil && strings.HasSuffix(match[0], ")"); match != nil {
			started = withoutPackages(match[1], match[2])
		}
		if u.skip.MatchString(line) {
			started = ""
		} else if started != "" && r.failed[started] == 0 && (line == "ok" || strings.HasSuffix(line, "... ok")) {
			r.passes[started]++
			started = ""
		}
	}
}

// withoutPackages keeps the module and the class of a test's place, since what is before them depends on how the test was found.
func withoutPackages(method, place string) string {
	const moduleAndClass = 2
	parts := strings.Split(strings.TrimSuffix(place, "."+method), ".")
	return plaintext.Line(method+" ("+strings.Join(parts[max(0, len(parts)-moduleAndClass):], ".")+")", maxName)
}
