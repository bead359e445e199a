// Package proof decides whether a test and a fix show a bug, by running them in a confined copy of the reviewed revision.
package proof

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"example.com/prr/internal/base/confine"
	"example.com/prr/internal/base/lazy"
)

// Rules tells whoever writes an Attempt what it must be like.
const Rules = `Put the tests in new files, and give each test and group of tests a name that no other has.
Every test that fails without the fix must pass with it, on every run. A skipped test has not passed.
The tests must build and load without the fix, so they may use nothing that only the fix adds.
A test must fail in the runner's ordinary way: catch a hang or an exit of the process, and fail on it.
The fix edits existing files that are not tests, and must break no other test. Each old text must occur exactly once in its file.
The tests run with no network and an empty home folder.`

// Test is a new file of tests.
type Test struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

// Edit replaces the one place in a file that has the old text.
type Edit struct {
	Path string `json:"path"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

// Attempt is a claim that these tests fail until this fix is made.
type Attempt struct {
	Tests []Test `json:"tests"`
	Fix   []Edit `json:"fix"`
}

// Outcome is how a check ended.
type Outcome string

// The outcomes of Baseline.
const (
	Passes        Outcome = "passes"
	BaselineFails Outcome = "baseline-fails"
)

// The outcomes of Try, besides BaselineFails.
const (
	Proved Outcome = "proved"
	// Refused means that the files could not be written, or that the attempt broke a rule.
	Refused Outcome = "refused"
	// NoFailure means that the tests pass without the fix.
	NoFailure Outcome = "no-failure"
	// NotRun means that the tests did not build, load or run, with the fix or without it.
	NotRun Outcome = "not-run"
	// Unfixed means that the command fails with the fix.
	Unfixed Outcome = "unfixed"
	// Flaky means that two runs of the same files disagreed.
	Flaky Outcome = "flaky"
)

// The outcomes of Recheck.
const (
	Fixed      Outcome = "fixed"
	StillFails Outcome = "still-fails"
	Unknown    Outcome = "unknown"
)

// Verdict is an outcome and its evidence. Its texts come from the code that ran, and only Output is screened for secrets.
type Verdict struct {
	Outcome Outcome `json:"outcome"`
	Reason  string  `json:"reason"`
	// Output is an excerpt of the run that decided. For a proof, that is the run without the fix.
	Output  string   `json:"output,omitempty"`
	Command []string `json:"command,omitempty"`
	// Failed names the tests that fail without the fix, and the new ones that this keeps from running. Recheck needs it.
	Failed []string `json:"failed,omitempty"`
	// Missing holds the names that a proof's failure says do not exist. Recheck needs it too.
	Missing []string `json:"missing,omitempty"`
}

const (
	// defaultRepeats lets a test that fails half of the time through once in 256 attempts.
	defaultRepeats = 4
	minRepeats     = 2
	maxRepeats     = 100

	filesWord, foldersWord = "{files}", "{folders}"
)

// Policy is what the recipe decides, and a model never does.
type Policy struct {
	// Argv runs the whole suite.
	Argv []string
	// Narrow, if set, runs only the tests that its argument {files} or {folders} stands for.
	Narrow []string
	// Tests are globs for what counts as a test's file.
	Tests []string
	// Repeats is how often the tests are run without the fix, and how often with it. Zero is the default.
	Repeats int
	Confine confine.Policy
}

// Validate finds the mistakes that do not depend on the machine.
func (p Policy) Validate() error {
	setsVariable := func(argv []string) bool { // a template is checked once it is filled in
		return len(argv) > 0 && strings.Contains(argv[0], "=") && !strings.Contains(argv[0], "{{")
	}
	isPlaceholder := func(word string) bool { return word == filesWord || word == foldersWord }
	hasPlaceholder := func(word string) bool {
		return strings.Contains(word, filesWord) || strings.Contains(word, foldersWord)
	}
	switch {
	case len(p.Argv) == 0 || p.Argv[0] == "":
		return errors.New("argv is empty; give the command that runs the tests")
	case slices.ContainsFunc(p.Argv, hasPlaceholder):
		return errors.New("argv runs the whole suite; {files} and {folders} belong in narrow")
	case len(p.Narrow) > 0 && (!slices.ContainsFunc(p.Narrow, isPlaceholder) || hasPlaceholder(p.Narrow[0]) ||
		slices.ContainsFunc(p.Narrow, func(word string) bool { return hasPlaceholder(word) && !isPlaceholder(word) })):
		return errors.New("narrow needs a program, and an argument that is just {files} or {folders}; neither can be a part of a word")
	case setsVariable(p.Argv) || setsVariable(p.Narrow):
		return errors.New("a program's name cannot hold =; variables belong in env")
	case len(p.Tests) == 0:
		return errors.New(`tests is empty; say where a test may be written, such as "**/*_test.go"`)
	case p.Repeats != 0 && (p.Repeats < minRepeats || p.Repeats > maxRepeats):
		return fmt.Errorf("repeats must be from %d to %d", minRepeats, maxRepeats)
	}
	for _, glob := range p.Tests {
		if !doublestar.ValidatePattern(glob) {
			return fmt.Errorf("tests has %q, which is not a glob", glob)
		}
		if clean := path.Clean(glob); clean == "." || !fs.ValidPath(clean) {
			return fmt.Errorf("tests has %q, which can match nothing; write it from the top of the repository, with no / or .. in front", glob)
		}
	}
	return p.Confine.Validate()
}

func (p Policy) isTest(name string) bool {
	return slices.ContainsFunc(p.Tests, func(glob string) bool {
		if strings.HasSuffix(glob, "/") { // a folder
			glob += "**"
		}
		return doublestar.MatchUnvalidated(path.Clean(glob), name)
	})
}

// isInCommand reports whether a file is named by argv or narrow, as the script that runs the tests is.
func (p Policy) isInCommand(name string) bool {
	words := strings.FieldsFunc(strings.Join(slices.Concat(p.Argv, p.Narrow), " "), func(c rune) bool { return strings.ContainsRune(" \t\n=;&|()<>`\"'", c) })
	return slices.ContainsFunc(slices.Concat(words, p.Argv, p.Narrow), func(word string) bool { return path.Clean(word) == name })
}

var (
	inTestdata  = lazy.Regexp(`(?i)(^|/)testdata/`)
	isData      = lazy.Regexp(`(?i)\.(jsonl?|ya?ml|toml|ini|xml|html|[ct]sv|txt|md|log|snap|golden)$`)
	inFixtures  = lazy.Regexp(`(?i)(^|/)_*fixtures?_*/`)
	namedAsTest = lazy.Regexp(`(?i)(test|spec)[^/]*$`)
)

// runnable leaves out the fixtures. It goes by the surest sign first, and passes over one that would leave nothing.
func runnable(tests []Test) []Test {
	for _, isFixture := range []func(string) bool{
		inTestdata().MatchString, isData().MatchString, inFixtures().MatchString,
		func(name string) bool { return !namedAsTest().MatchString(name) },
	} {
		if rest := slices.DeleteFunc(slices.Clone(tests), func(test Test) bool { return isFixture(path.Clean(test.Path)) }); len(rest) > 0 {
			tests = rest
		}
	}
	return tests
}

// narrowed returns the command for these tests. Each name starts with ./, so none is taken for an option.
func (p Policy) narrowed(tests []Test) (argv []string) {
	if len(p.Narrow) == 0 {
		return p.Argv
	}
	var files, folders []string
	for _, test := range runnable(tests) {
		files = append(files, "./"+path.Clean(test.Path))
		if folder := strings.TrimSuffix("./"+path.Dir(path.Clean(test.Path)), "/."); !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	for _, word := range p.Narrow {
		switch word {
		case filesWord:
			argv = append(argv, files...)
		case foldersWord:
			argv = append(argv, folders...)
		default:
			argv = append(argv, word)
		}
	}
	return argv
}
