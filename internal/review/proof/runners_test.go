//go:build linux

package proof_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/base/confine"
	"example.com/prr/internal/review/proof"
	"example.com/prr/internal/testkit/gittest"
)

// attempt is a scripted attempt at a planted bug, and what must come of it.
type attempt struct {
	name, test string
	// fix is what the faulty text becomes.
	fix    string
	want   proof.Outcome
	reason string
}

// project has one planted bug: add subtracts.
type project struct {
	files                    map[string]string
	policy                   proof.Policy
	source, faulty, testPath string
	attempts                 []attempt
}

func (p project) try(t *testing.T) {
	repo := gittest.New(t)
	repo.Write(".gitignore", "node_modules\n")
	for name, content := range p.files {
		repo.Write(name, content)
	}
	p.policy.Repeats = 2
	bench := open(t, repo, repo.Commit("Plant a bug"), p.policy)
	for _, a := range p.attempts {
		t.Run(a.name, func(t *testing.T) {
			verdict, err := bench.Try(t.Context(), proof.Attempt{
				Tests: []proof.Test{{Path: p.testPath, Content: a.test}},
				Fix:   []proof.Edit{{Path: p.source, Old: p.faulty, New: a.fix}},
			})
			require.NoError(t, err)
			t.Logf("%s\n%s", verdict.Reason, verdict.Output)
			assert.Equal(t, a.want, verdict.Outcome)
			assert.Contains(t, verdict.Reason, a.reason)
			if a.want == proof.Proved {
				assert.Contains(t, verdict.Output, "-1")
			}
		})
	}
	assert.Empty(t, repo.Git("status", "--porcelain"))
}

// toolchain lets a program be read wherever this machine keeps it.
func toolchain(t *testing.T, program string) confine.Policy {
	path, err := exec.LookPath(program)
	require.NoError(t, err)
	path, err = filepath.EvalSymlinks(path)
	require.NoError(t, err)
	bin := filepath.Dir(path)
	return confine.Policy{Read: []string{filepath.Dir(bin)}, Env: map[string]string{"PATH": bin + ":/usr/bin:/bin"}}
}

func TestGo(t *testing.T) {
	if os.Getenv("PRR_TEST_SLOW") == "" {
		t.Skip("it compiles Go's testing package from nothing; set PRR_TEST_SLOW=1")
	}
	test := func(body string) string {
		return "package calc\n\nimport \"testing\"\n\nfunc TestSum(t *testing.T) {\n" + body + "\n}\n"
	}
	const sum = `if got := Add(1, 2); got != 3 { t.Fatal(got) }`
	project{
		files: map[string]string{
			"go.mod":            "module calc\n\ngo 1.22\n",
			"calc/calc.go":      "package calc\n\nfunc Add(a, b int) int { return a - b }\n",
			"calc/calc_test.go": "package calc\n\nimport \"testing\"\n\nfunc TestZero(t *testing.T) { if Add(1, 0) != 1 { t.Fail() } }\n",
		},
		policy: proof.Policy{
			Argv: []string{"go", "test", "./..."}, Narrow: []string{"go", "test", "{folders}"},
			Tests: []string{"**/*_test.go"}, Confine: toolchain(t, "go"),
		},
		source: "calc/calc.go", faulty: "a - b }", testPath: "calc/sum_test.go",
		attempts: []attempt{
			{"a proof", test(sum), "a + b }", proof.Proved, "TestSum failed 2 times"},
			{"no result is replayed", "package calc\n\nimport (\"flag\"; \"testing\")\n\nfunc TestSum(t *testing.T) {\n" +
				`flag.Visit(func(f *flag.Flag) { if f.Name == "test.count" { ` + sum + " } })\n}\n", "a + b }", proof.Proved, ""},
			{"always fails", test(`t.Fatal("no")`), "a + b }", proof.Unfixed, "still fails"},
			{"needs the fix to build", test(`if Plus(1, 2) != 3 { t.Fail() }`), "a - b }\nfunc Plus(a, b int) int { return a + b }", proof.NotRun, "must build"},
			{"skipped by the fix", test(`t.Run("sub", func(t *testing.T) { if Add(5, 5) == 5 { t.Skip() }; ` + sum + ` })`), "a }", proof.NotRun, "TestSum/sub as passed"},
		},
	}.try(t)
}

func python(argv, narrow string, test func(body string) string) project {
	const sum = "assert calc.add(1, 2) == 3, calc.add(1, 2)"
	return project{
		files: map[string]string{
			"calc.py":      "# a plus b\ndef add(a, b):\n    return a - b\ndef wait(timeout=1): pass\n",
			"test_calc.py": "import calc, unittest\nclass Zero(unittest.TestCase):\n    def test_zero(self):\n        assert calc.add(1, 0) == 1\n",
		},
		// Debian's pytest is for the system's Python.
		policy: proof.Policy{Argv: strings.Fields("/usr/bin/python3 -m " + argv), Narrow: strings.Fields("/usr/bin/python3 -m " + narrow), Tests: []string{"test_*.py"}},
		source: "calc.py", faulty: "a - b\n", testPath: "test_sum.py",
		attempts: []attempt{
			{"a proof", test(sum), "a + b\n", proof.Proved, "test_sum"},
			{"always fails", test("assert False"), "a + b\n", proof.Unfixed, "still fails"},
			{"does not load", "def (", "a + b\n", proof.NotRun, "must build and load"},
			{"calls what the fix adds", test("assert calc.plus(1, 2) == 3"), "a - b\ndef plus(a, b):\n    return a + b\n", proof.NotRun, "use plus"},
			{"passes what the fix adds", test("calc.add(1, 2, 3)"), "a - b\ndef add(a, b, c=0):\n    return a - b\n", proof.NotRun, "use add"},
			{"names what the fix adds", test("calc.add(1, 2, timeout=3)"), "a - b\ndef add(a, b, timeout=0):\n    return a - b\n", proof.NotRun, "use timeout"},
			{"skipped by the fix", test(sum), "a if b == 0 else skip()\ndef skip():\n    import unittest\n    raise unittest.SkipTest()\n", proof.NotRun, "as passed"},
		},
	}
}

func TestPytest(t *testing.T) {
	p := python("pytest -v", "pytest -q {files}", func(body string) string {
		return "import calc, pytest\n@pytest.mark.parametrize('case', ['a - b'])\ndef test_sum(case):\n    " + body + "\n"
	})
	p.attempts[0].reason = "test_sum.py::test_sum[a - b] failed"
	p.try(t)
}

func TestUnittest(t *testing.T) {
	test := func(body string) string {
		return "import calc, unittest\nclass Sum(unittest.TestCase):\n    def test_sum(self):\n        " + body + "\n"
	}
	p := python("unittest -v -b", "unittest -v -b {files}", test)
	p.attempts = append(p.attempts,
		attempt{"a subtest", test("with self.subTest(a=1): self.assertEqual(calc.add(1, 2), 3)"), "a + b\n", proof.Proved, "test_sum"},
		attempt{"a log", test(`import os; os.write(2, b"noise\n"); self.assertEqual(calc.add(1, 2), 3)`), "a + b\n", proof.Proved, "test_sum"},
		attempt{"a docstring like a name", test(`"Sums (regression)"; self.assertEqual(calc.add(1, 2), 3)`), "a + b\n", proof.Proved, "test_sum (test_sum.Sum)"},
		attempt{"a docstring", test(`"It sums."; print("noise"); self.assertEqual(calc.add(1, 2), 3)`), "a + b\n", proof.Proved, "test_sum (test_sum.Sum)"})
	p.try(t)
}

func TestNode(t *testing.T) {
	test := func(name, body string) string {
		return "const assert = require('node:assert'), calc = require('./calc');\nrequire('node:test')('" + name + "', () => { " + body + " });\n"
	}
	sum := test("sums", "assert.equal(calc.add(1, 2), require('three'))")
	for _, reporter := range []string{"tap", "spec"} {
		node := []string{"node", "--test", "--test-reporter=" + reporter}
		policy := proof.Policy{Argv: node, Narrow: append(node, "{files}"), Tests: []string{"*.test.js"}, Confine: toolchain(t, "node")}
		policy.Confine.Read = append(policy.Confine.Read, "node_modules")
		t.Run(reporter, project{
			files: map[string]string{
				"calc.js":                     "exports.add = (a, b) => a - b;\n",
				"calc.test.js":                test("adds zero", "assert.equal(calc.add(1, 0), 1)"),
				"node_modules/three/index.js": "module.exports = 3;\n",
			},
			policy: policy, source: "calc.js", faulty: "a - b;", testPath: "sum.test.js",
			attempts: []attempt{
				{"a proof", sum, "a + b;", proof.Proved, "sums failed"},
				{"does not load", "require('./calc').nothing.at.all", "a + b;", proof.NotRun, "must build and load"},
				{"calls what the fix adds", test("sums", "calc.plus(1, 2)"), "a - b; exports.plus = () => 3;", proof.NotRun, "use plus"},
				{"reaches through what the fix adds", test("sums", "calc.ops.plus(1, 2)"), "a - b; exports.ops = {plus: () => 3};", proof.NotRun, "use plus"},
				{"the fix exits early", sum, "a - b; process.exit(0);", proof.NotRun, "as passed"},
			},
		}.try)
	}
}
