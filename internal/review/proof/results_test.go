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
		"Continue? --- FAIL: TestPrompt (0.00s)":                                                      "TestPrompt",
		"test_b (test_s.Sum) ... loading ... ok\nFAIL\nRan 1 test in 0s":                              "test_b (test_s.Sum)",
		"test_c (test_s.Sum) ... FAIL\ntest_d (test_s.Sum) ... skipped 'x'\nERROR\nRan 2 tests in 0s": "test_c (test_s.Sum)",
		"not ok 1 - sums # time=4.1ms":                                                                "sums",
		"not ok 1 - later # TODO\nnot ok 2 - now":                                                     "now",
		"FAILED test_s.py::test_c - assert 'x # TODO' == 'x'":                                         "test_s.py::test_c",
		"✖ parser: (2.1ms)\nℹ tests 1\n✖ failing tests:":                                              "parser:",
		"test_a (tests.test_s.Sum.test_a) ... FAIL\nRan 1 test in 0s":                                 "test_a (test_s.Sum)",
		"test_a (test_s.Sum) ... WARNING:root:x\nmore\nFAIL\nRan 1 test in 0s":                        "test_a (test_s.Sum)",
	} {
		assert.Equal(t, []string{want}, slices.Collect(maps.Keys(readRun(nil, confine.Result{Output: output}, strings.Clone).failed)), output)
	}
}

func TestMissingNames(t *testing.T) {
	tests := files{"test": "find(1).name; plus()  # slugify is missing"}
	for output, want := range map[string]string{
		"module 'calc' has no attribute 'plus'":        "plus",
		"NameError: name 'plus' is not defined":        "plus",
		"TypeError: (0 , calc.plus) is not a function": "plus",
		"module 'util' has no attribute 'slugify'":     "",
		"'NoneType' object has no attribute 'name'":    "",
	} {
		assert.Equal(t, want, list(readRun(nil, confine.Result{Output: output}, strings.Clone).missing(tests, func(string) bool { return true })), output)
	}
}
