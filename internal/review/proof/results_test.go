package proof

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/prr/internal/base/confine"
)

func TestTheNamesOfFailures(t *testing.T) {
	for output, want := range map[string]string{
		"Continue? --- FAIL: TestPrompt (0.00s)":            "TestPrompt",
		"✖ later (0.5ms) # not yet\n✖ now (1ms)\nℹ tests 2": "now",
		"not ok 1 - parses (1.0.0)":                         "parses (1.0.0)",
		"FAILED unit tests/test_s.py::test_c - no":          "unit tests/test_s.py::test_c",
		"not ok - adds": "adds",
		"test a.rs - parse (line 42) ... FAILED\ntest result: ": "test a.rs - parse",
		"not ok 1 - sums # time=4.1ms":                          "sums",
		"not ok 1 - later # TODO\nnot ok 2 - now":               "now",
		"FAILED test_s.py::test_c - assert 'x # TODO' == 'x'":   "test_s.py::test_c",
		"✖ parser: (2.1ms)\nℹ tests 1\n✖ failing tests:":        "parser:",
	} {
		assert.Equal(t, []string{want}, slices.Collect(maps.Keys(readRun(nil, confine.Result{Output: output}, strings.Clone).failed)), output)
	}
}

func TestMissingNames(t *testing.T) {
	tests := files{"test": "A = \"\"\"\n\"\"\"\nfind(1).name; plus(); Account(1); require('./calc')  # slugify is missing\nB = \"\"\"\n\"\"\""}
	for output, want := range map[string]string{
		"module 'calc' has no attribute 'plus'":          "plus",
		"NameError: name 'plus' is not defined":          "plus",
		"TypeError: (0 , calc.plus) is not a function":   "plus",
		"Cannot find module './lib/calc'":                "calc",
		"Account.__init__() takes 1 positional argument": "Account",
		"Account() takes no arguments":                   "Account",
		"plus() missing 1 required positional argument":  "plus",
		"module 'util' has no attribute 'slugify'":       "",
		"'NoneType' object has no attribute 'name'":      "",
	} {
		assert.Equal(t, want, list(readRun(nil, confine.Result{Output: output}, strings.Clone).missing(tests, func(string) bool { return true })), output)
	}
}

func TestUnittestsResults(t *testing.T) {
	summary := strings.Repeat("=", 70) + "\nFAIL: test_a (tests.m.C.test_a) (i=1)\nRan 2 tests in 0s\n"
	for _, output := range []string{
		"test_a (tests.m.C.test_a) ... FAIL\ntest_b (m.C) ... ok",
		"test_a (m.C) ... test_b (m.C) ... ok", // a subtest's failure, before Python 3.11
		"test_a (m.C)\nIt fails. ... FAIL\ntest_b (m.C)\nIt sums. ... ok",
		"test_a (m.C) ... FAIL\ntest_b (m.C) ... ok\nERROR",
		"test_a (m.C) ... FAIL\ntest_b (m.C) ... skipping\nWARNING:root:skipped 'row'\nRan 3 migrations\nRetrying (1)\nok",
		"test_a (m.C) ... FAIL\ntest_b (m.C) ... ok\ntest_c (m.C) ... skipped 'x'\nok",
	} {
		r := readRun(nil, confine.Result{Output: output + "\n" + summary}, strings.Clone)
		assert.Equal(t, map[string]int{"test_b (m.C)": 1}, r.passes, output)
		assert.Equal(t, map[string]int{"test_a (m.C)": 1}, r.failed, output)
	}
}

func TestWhatARecheckMakesOfAFailedCommand(t *testing.T) {
	for output, want := range map[string]Outcome{
		"PASSED t.py::a\nFAILED t.py::b":                                       Fixed,
		"PASSED t.py::a\nERROR t.py::a - still open":                           Unknown,
		"Cannot read properties of undefined (reading 'name')\nFAILED t.py::a": StillFails,
	} {
		r := readRun(nil, confine.Result{Output: output, ExitCode: 1}, strings.Clone)
		assert.Equal(t, want, r.recheck(files{"t.py": "find(1).name"}, []string{"t.py::a"}, nil).Outcome, output)
	}
}

func TestAUseIsNoDefinition(t *testing.T) {
	assert.False(t, adds(files{"a": "u.name\n"}, files{"a": "if u.name:\n  return User(name=x)\n"})("name"))
}

func TestACommandThatCannotStart(t *testing.T) {
	assert.Error(t, Policy{Argv: []string{"/no/such/python"}}.FindPrograms())
	assert.Error(t, Policy{Argv: []string{"PYTHONPATH=./src", "pytest"}, Tests: []string{"*"}}.Validate())
}

func TestAnErrorCancelsAPassWhateverItsParameters(t *testing.T) {
	assert.Empty(t, readRun(nil, confine.Result{Output: "PASSED t.py::a[x[0]]\nERROR t.py::a[x[0]] - still open"}, strings.Clone).passes)
}

func TestFixturesAreNotRun(t *testing.T) {
	for test, fixture := range map[string]string{
		"tests/test_load.py": "tests/latest.json", "test/load.js": "test/fixtures/test-data.js", "test/sum.js": "test/testdata/input",
		"fixtures/a_test.go": "fixtures/testdata/b_test.go", "test_api.yaml": "body.json",
	} {
		assert.Equal(t, []Test{{Path: test}}, runnable([]Test{{Path: fixture}, {Path: test}}))
	}
}

func TestAScriptIsFoundInAShellCommand(t *testing.T) {
	for _, script := range []string{"(sh run.sh) 2>&1", "./run.sh|cat", "./run.sh>log", "sh<run.sh", "sh\trun.sh", "echo `./run.sh`"} {
		assert.True(t, Policy{Argv: []string{"sh", "-c", script}}.isInCommand("run.sh"), script)
	}
}

func TestAGlobThatEndsInASlashIsAFolder(t *testing.T) {
	assert.True(t, Policy{Tests: []string{"tests/"}}.isTest("tests/unit/a.py"))
}
