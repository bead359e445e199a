package proof

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/prr/internal/base/confine"
	"example.com/prr/internal/base/plaintext"
)

// nameEachTest asks the runners that are quiet by default to name the tests that pass.
var nameEachTest = map[string]string{"GOFLAGS": "-test.v", "PYTEST_ADDOPTS": "-rfp"}

// resultLines are the ways in which runners report one test. What none of them fits proves nothing.
var resultLines = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`^--- (?:(?P<pass>PASS)|FAIL): (?P<name>\S+) \(`),                              // go test
		regexp.MustCompile(`^(?:(?P<pass>ok)|not ok) \d+ (?:- )?(?P<name>.+)$`),                           // TAP, as from node --test
		regexp.MustCompile(`^(?:(?P<pass>[✔✓])|[✖✕]) (?P<name>.*?[^:])(?: \([\d.]+ ?m?s\))?$`),            // node --test from version 23
		regexp.MustCompile(`^(?:(?P<pass>PASSED)|FAILED) (?P<name>\S+::[^\s\[]+(?:\[.*?\])?)(?: - .*)?$`), // pytest
		regexp.MustCompile(`^(?P<name>\S+::.+?) (?:(?P<pass>PASSED)|FAILED)(?: +\[ *\d+%\])?$`),           // pytest -v
		regexp.MustCompile(`^(?P<name>\w+ \([\w.]+\)) .*\.\.\. (?:(?P<pass>ok)|FAIL|ERROR)$`),             // unittest -v, where a subtest counts for its test
		regexp.MustCompile(`^(?P<name>.+?) \.\.\. (?:(?P<pass>ok)|FAIL|FAILED|ERROR)$`),                   // unittest -v with a docstring
	}
})

// excused marks a result that the runner does not count.
var excused = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i) # (skip|todo)\b`) })

func readResult(line string) (name string, passed bool) {
	line = strings.TrimSpace(line)
	for _, pattern := range resultLines() {
		if match := pattern.FindStringSubmatch(line); match != nil && !excused().MatchString(line) {
			return plaintext.Line(match[pattern.SubexpIndex("name")], maxName), match[pattern.SubexpIndex("pass")] != ""
		}
	}
	return "", false
}

// run is one run of the command, with how often it reported each test by name.
type run struct {
	confine.Result
	argv           []string
	passes, failed map[string]int
}

func readRun(argv []string, result confine.Result) *run {
	result.Output = plaintext.Printable(strings.ToValidUTF8(result.Output, "\uFFFD"))
	r := &run{Result: result, argv: argv, passes: map[string]int{}, failed: map[string]int{}}
	for line := range strings.Lines(r.Output) {
		if name, passed := readResult(line); passed {
			r.passes[name]++
		} else if name != "" {
			r.failed[name]++
		}
	}
	return r
}

// notPassed returns those of the names that the run did not report as passed, and only so.
func (r *run) notPassed(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return r.passes[name] > 0 && r.failed[name] == 0 })
}

func (r *run) verdict(outcome Outcome, reason string) Verdict {
	if r.Stopped != "" {
		reason += " (" + r.Stopped + ")"
	}
	return Verdict{Outcome: outcome, Reason: reason, Output: excerpt(r.Output), Command: r.argv}
}

const maxOutput = 8 << 10

// routine is what runners print about tests that have not failed: Go's progress, and the details of a pass in TAP.
var routine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(=== (RUN|PAUSE|CONT|NAME) .*|(ok  |\?   )\t.*|PASS| *# Subtest: .*| *---\n( *(duration_ms|type): .*\n)+ *\.\.\.)$\n?`)
})

// excerpt leaves out the tests that passed. If that is not enough, it keeps the end, and what is around the first failure.
func excerpt(output string) string {
	var kept strings.Builder
	failure := -1
	for line := range strings.Lines(routine().ReplaceAllString(output, "")) {
		name, passed := readResult(line)
		if passed {
			continue
		}
		if name != "" && failure < 0 {
			failure = kept.Len()
		}
		kept.WriteString(line)
	}
	text := kept.String()
	if len(text) > maxOutput {
		const gap = "\n[output left out]\n"
		const half = maxOutput/2 - len(gap)
		end, start := len(text)-half, failure-half/2
		switch {
		case start <= 0 || failure >= end+half/2:
			text = text[:half] + gap + text[end:]
		case start+half >= end:
			text = gap + text[start:]
		default:
			text = gap + text[start:start+half] + gap + text[end:]
		}
	}
	return strings.Trim(strings.ToValidUTF8(text, ""), "\n")
}

// missingName finds a line that says that a name does not exist. Python and JavaScript say so only once a test runs.
var missingName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^.*(has no attribute|does not have the attribute|cannot import name|No module named|unexpected keyword argument|` +
		`is not defined|is not a function|is not a constructor|does not provide an export).*$`)
})

var identifier = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\pL_$][\pL\pN_$]*`) })

func (f files) identifiers() map[string]bool {
	found := map[string]bool{}
	for _, content := range f {
		for _, word := range identifier().FindAllString(content, -1) {
			found[word] = true
		}
	}
	return found
}

// missing returns a name that the tests use and that the run says does not exist, if there is one that counts.
func (r *run) missing(tests files, counts func(name string) bool) string {
	used := tests.identifiers()
	for _, match := range missingName().FindAllStringSubmatch(r.Output, -1) {
		// The name follows the phrase in quotes, or else comes just before it.
		before, after, _ := strings.Cut(match[0], match[1])
		words := identifier().FindAllString(before, -1)
		if _, quoted, found := strings.Cut(after, "'"); found && !strings.HasPrefix(match[1], "is not") {
			words = identifier().FindAllString(quoted, 1)
		}
		if last := len(words) - 1; last >= 0 && used[words[last]] && counts(words[last]) {
			return words[last]
		}
	}
	return ""
}
