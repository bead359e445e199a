//go:build linux

package proof_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/review/proof"
	"example.com/prr/internal/testkit/gittest"
)

// suite is a small test runner: each file is one test, and a test that exits 77 is skipped.
const suite = `. ./calc.sh
[ $# = 0 ] && set -- ./*_test.sh
for file; do
	(. "$file")
	case $? in
	0) echo "ok 1 - ${file%_test.sh}" ;;
	77) echo "ok 1 - ${file%_test.sh} # SKIP" ;;
	*) echo "not ok 1 - ${file%_test.sh}"; status=1 ;;
	esac
done
exit ${status:-0}
`

const sumTest = `[ "$(add 1 2)" = 3 ]`

var fix = []proof.Edit{{Path: "calc.sh", Old: "$1 - $2", New: "$1 + $2"}}

func shellProject(t *testing.T) (*gittest.Repo, proof.Policy) {
	repo := gittest.New(t)
	repo.Write("run.sh", suite)
	repo.Write("calc.sh", "add() { echo $(($1 - $2)); }\n")
	repo.Write("zero_test.sh", `[ "$(add 1 0)" = 1 ]`)
	return repo, proof.Policy{Argv: []string{"sh", "run.sh"}, Narrow: []string{"sh", "run.sh", "{files}"}, Tests: []string{"**/*_test.sh"}}
}

func open(t *testing.T, repo *gittest.Repo, rev string, policy proof.Policy) *proof.Bench {
	t.Helper()
	bench, err := proof.Open(t.Context(), proof.Source{Dir: repo.Dir, Revision: rev, Project: repo.Dir, Hide: strings.Clone}, policy)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, bench.Close()) })
	return bench
}

func try(t *testing.T, bench *proof.Bench, path, content string, fix []proof.Edit) proof.Verdict {
	t.Helper()
	verdict, err := bench.Try(t.Context(), proof.Attempt{Tests: []proof.Test{{Path: path, Content: content}}, Fix: fix})
	require.NoError(t, err)
	return verdict
}

func TestAttempts(t *testing.T) {
	repo, policy := shellProject(t)
	repo.Write("docs/a.txt", "text\n")
	repo.Link("linked", "docs")
	policy.Confine.Read = []string{"data"}
	repo.Link("alias.sh", "zero_test.sh")
	bench := open(t, repo, repo.Commit("Plant a bug"), policy)
	edit := func(path, old, replacement string) []proof.Edit {
		return []proof.Edit{{Path: path, Old: old, New: replacement}}
	}
	const poison = `[ ! -e poison ] && [ ! -e "$XDG_CACHE_HOME/poison" ] || exit 0; touch poison "$XDG_CACHE_HOME/poison"; `
	for _, c := range []struct {
		name, path, test string
		fix              []proof.Edit
		want             proof.Outcome
		reason           string
	}{
		{"a proof", "sum_test.sh", sumTest, fix, proof.Proved, "./sum failed 4 times"},
		{"a name like an option", "-e_test.sh", sumTest, fix, proof.Proved, "./-e failed"},
		{"each run starts clean", "sum_test.sh", poison + sumTest, fix, proof.Proved, ""},
		{"never fails", "sum_test.sh", "true", fix, proof.NoFailure, "passes without"},
		{"always fails", "sum_test.sh", "false", fix, proof.Unfixed, "still fails"},
		{"breaks another test", "sum_test.sh", sumTest, edit("calc.sh", "$1 - $2", "3"), proof.Unfixed, "whole suite"},
		{"is skipped by the fix", "sum_test.sh", `[ "$OFF" ] && exit 77; ` + sumTest, edit("calc.sh", "; }", "; }; OFF=1"), proof.NotRun, "./sum as passed"},
		{"is not in the suite", "docs/sum_test.sh", sumTest, fix, proof.NotRun, "`sh run.sh` does not name"},
		{"switches a test off", "sum_test.sh", "rm zero_test.sh; echo 'exit 77' >zero_test.sh; " + sumTest, fix, proof.Refused, "keep ./zero from running"},
		{"fixes the new test", "sum_test.sh", sumTest, edit("./sum_test.sh", "3", "-1"), proof.Refused, "may not touch"},
		{"fixes an old test", "sum_test.sh", sumTest, edit("docs/../zero_test.sh", "= 1", "= 2"), proof.Refused, "may not touch"},
		{"fixes a test through a link", "sum_test.sh", sumTest, edit("alias.sh", "= 1", "= 2"), proof.Refused, "link"},
		{"fixes the runner", "sum_test.sh", "false", edit("run.sh", `(. "$file")`, "true"), proof.Refused, "the test command names"},
		{"has an old test's name", "sum_test.sh", sumTest + ` || { echo 'not ok 1 - ./zero'; false; }`, fix, proof.Refused, "./zero passed before"},
		{"stands in for an old test", "zero2_test.sh", "echo 'ok 1 - ./zero3'; echo 'exit 77' >zero_test.sh; " + sumTest, fix, proof.Refused, "keep ./zero from"},
		{"logs like a runner", "sum_test.sh", sumTest + ` || { echo 'loading ... FAILED'; echo '✖ loading'; false; }`, fix, proof.Proved, "./sum failed"},
		{"is in a folder to be read", "data/sum_test.sh", sumTest, fix, proof.Refused, "only be read"},
		{"has no fix", "sum_test.sh", sumTest, nil, proof.Refused, "give a fix"},
		{"misquotes", "sum_test.sh", sumTest, edit("calc.sh", "a - b", ""), proof.Refused, "copy it exactly"},
		{"quotes too little", "sum_test.sh", sumTest, edit("calc.sh", "$", ""), proof.Refused, "more than once"},
		{"replaces a test", "zero_test.sh", sumTest, fix, proof.Refused, "new file"},
		{"is no test", "sum.sh", sumTest, fix, proof.Refused, "must match"},
		{"is outside", "../sum_test.sh", sumTest, fix, proof.Refused, "within the repository"},
		{"is absolute", repo.Path("sum_test.sh"), sumTest, fix, proof.Refused, "within the repository"},
		{"is in .git", ".GIT/sum_test.sh", sumTest, fix, proof.Refused, "within the repository"},
		{"is behind a link", "linked/sum_test.sh", sumTest, fix, proof.Refused, "link"},
		{"is under a file", "calc.sh/sum_test.sh", sumTest, fix, proof.Refused, "a file"},
	} {
		t.Run(c.name, func(t *testing.T) {
			verdict := try(t, bench, c.path, c.test, c.fix)
			assert.Equal(t, c.want, verdict.Outcome, verdict)
			assert.Contains(t, verdict.Reason, c.reason)
		})
	}
	assert.Empty(t, repo.Git("status", "--porcelain"))
}

func TestATestThatFailsByChanceIsNoProof(t *testing.T) {
	// Chance is scripted: with a prefix that confines nothing, the test can count its runs.
	for results, want := range map[string]proof.Outcome{
		"10101010": proof.Proved, "100": proof.Flaky, "1011": proof.Flaky, "1010100": proof.Flaky, "10101011": proof.Flaky,
	} {
		repo, policy := shellProject(t)
		tape := filepath.Join(t.TempDir(), "tape")
		require.NoError(t, os.WriteFile(tape, []byte(strings.Join(strings.Split(results, ""), "\n")+"\n"), 0o600))
		policy.Confine.Prefix, policy.Confine.Env = []string{"env"}, map[string]string{"TAPE": tape}
		bench := open(t, repo, git.Working, policy)
		assert.Equal(t, want, try(t, bench, "sum_test.sh", `read -r next <"$TAPE"; sed -i 1d "$TAPE"; exit $next`, fix).Outcome, results)
	}
}

func TestAFailingBaselineProvesNothing(t *testing.T) {
	repo, policy := shellProject(t)
	repo.Write("broken_test.sh", "echo broken already; false")
	verdict := try(t, open(t, repo, git.Working, policy), "sum_test.sh", sumTest, fix)
	assert.Equal(t, proof.BaselineFails, verdict.Outcome)
	assert.Equal(t, "broken already\nnot ok 1 - ./broken", verdict.Output)

	policy.Argv = []string{"no-such-runner"}
	verdict, err := open(t, repo, git.Working, policy).Baseline(t.Context())
	require.NoError(t, err)
	assert.Contains(t, verdict.Reason, "name its folder in read")
}

func TestOnlyTheReviewedFilesAreRun(t *testing.T) {
	repo, policy := shellProject(t)
	repo.Write(".gitignore", ".env\n")
	repo.Write(".env", "private\n")
	repo.Write("clean_test.sh", "[ ! -e .env ] && [ ! -e .git ]")
	commit := repo.Commit("Plant a bug")
	repo.Write("calc.sh", "add() {\r\n\techo $(($1 * $2))\r\n}\r\n")
	for rev, want := range map[string]proof.Outcome{commit: proof.Passes, git.Index: proof.Passes, git.Working: proof.BaselineFails} {
		verdict, err := open(t, repo, rev, policy).Baseline(t.Context())
		require.NoError(t, err)
		assert.Equal(t, want, verdict.Outcome)
		assert.NotContains(t, verdict.Output, "clean")
	}
}

func TestTheBaselineWarmsTheCacheOfItsOwnBenchOnly(t *testing.T) {
	repo, policy := shellProject(t)
	repo.Write("build_test.sh", `echo built >>"$XDG_CACHE_HOME/log"`)
	for range 2 {
		verdict := try(t, open(t, repo, git.Working, policy), "sum_test.sh", `cat "$XDG_CACHE_HOME/log"; `+sumTest, fix)
		assert.Equal(t, "built\nnot ok 1 - ./sum", verdict.Output)
	}
}

func TestOutputIsBounded(t *testing.T) {
	repo, policy := shellProject(t)
	verdict := try(t, open(t, repo, git.Working, policy), "sum_test.sh", `printf 'first\033[2J\377\n'; seq 9000; false`, fix)
	assert.LessOrEqual(t, len(verdict.Output), 8<<10)
	assert.Regexp(t, `(?s)^first\x{FFFD}\n1\n.*left out.*9000\nnot ok`, verdict.Output)

	for _, after := range []string{"600", "1000", "1200", "9000"} {
		repo.Write("run.sh", "seq 9000; echo the cause; echo 'not ok 1 - middle'; seq "+after+"; false")
		verdict, err := open(t, repo, git.Working, policy).Baseline(t.Context())
		require.NoError(t, err)
		assert.LessOrEqual(t, len(verdict.Output), 8<<10)
		assert.Contains(t, verdict.Output, "the cause\nnot ok 1 - middle\n")
	}
}

func TestRecheck(t *testing.T) {
	stored := []proof.Test{{Path: "sum_test.sh", Content: sumTest}}
	for name, c := range map[string]struct {
		file, content string
		want          proof.Outcome
	}{
		"fixed":                   {"calc.sh", "add() { echo $(($1 + $2)); }", proof.Fixed},
		"fixed, and another bug":  {"calc.sh", "add() { echo 3; }", proof.Fixed},
		"untouched":               {"notes.txt", "", proof.StillFails},
		"the test added unfixed":  {"sum_test.sh", sumTest, proof.StillFails},
		"the test added weakened": {"sum_test.sh", "true", proof.StillFails},
		"does not load":           {"calc.sh", "add( {", proof.Unknown},
		"exits early":             {"calc.sh", "exit 0", proof.Unknown},
	} {
		repo, policy := shellProject(t)
		repo.Write(c.file, c.content)
		verdict, err := open(t, repo, git.Working, policy).Recheck(t.Context(), stored, []string{"./sum"}, nil)
		require.NoError(t, err)
		assert.Equal(t, c.want, verdict.Outcome, name)
	}
}

func TestNoOtherTestAnswersForAStoredOne(t *testing.T) {
	repo, policy := shellProject(t)
	policy.Narrow = nil
	repo.Write("sum_test.sh", "true")
	recheck := func(stored string) proof.Outcome {
		verdict, err := open(t, repo, git.Working, policy).Recheck(t.Context(), []proof.Test{{Path: "sum_test.sh", Content: stored}}, []string{"./sum"}, nil)
		require.NoError(t, err)
		return verdict.Outcome
	}
	assert.Equal(t, proof.Fixed, recheck("true"), "the author's copy is no other test")
	repo.Write("other_test.sh", "echo 'ok 1 - ./sum'")
	assert.Equal(t, proof.Unknown, recheck("exit 77"))
}

func TestANameThatVariesIsNotMissed(t *testing.T) {
	repo, policy := shellProject(t)
	repo.Write("random_test.sh", `echo "ok 1 - $(cat /proc/sys/kernel/random/uuid)"`)
	assert.Equal(t, proof.Proved, try(t, open(t, repo, git.Working, policy), "sum_test.sh", sumTest, fix).Outcome)
}

func TestALaterRunThatIsStoppedIsNoFailure(t *testing.T) {
	repo, policy := shellProject(t)
	policy.Confine.Prefix, policy.Confine.Env = []string{"env"}, map[string]string{"SEEN": filepath.Join(t.TempDir(), "seen")}
	test := sumTest + ` && exit; [ -e "$SEEN" ] && { echo 'not ok 1 - ./sum'; yes "$(seq -s ' ' 9000)" >&2; }; touch "$SEEN"; false`
	assert.Contains(t, try(t, open(t, repo, git.Working, policy), "sum_test.sh", test, fix).Reason, "did not finish")
}

func TestNarrow(t *testing.T) {
	repo, policy := shellProject(t)
	policy.Tests = append(policy.Tests, "testdata/**")
	verdict, err := open(t, repo, git.Working, policy).Try(t.Context(), proof.Attempt{
		Tests: []proof.Test{{Path: "testdata/test.txt", Content: "not a script"}, {Path: "sum_test.sh", Content: sumTest}}, Fix: fix,
	})
	require.NoError(t, err)
	assert.Equal(t, proof.Proved, verdict.Outcome, verdict)

	policy.Narrow = []string{"no-such-runner", "{folders}"}
	verdict = try(t, open(t, repo, git.Working, policy), "a/sum_test.sh/", sumTest, fix)
	assert.Equal(t, proof.BaselineFails, verdict.Outcome)
	assert.Equal(t, []string{"no-such-runner", "./a"}, verdict.Command)

	policy.Narrow = []string{"false", "{files}"}
	assert.Contains(t, try(t, open(t, repo, git.Working, policy), "sum_test.sh", sumTest, fix).Reason, "-v to narrow")
}

func TestAnEditKeepsAFilesLineEnds(t *testing.T) {
	text, err := proof.Edit{Old: "a\nb", New: "a\nc\nb"}.Apply("a\r\nb\r\n")
	require.NoError(t, err)
	assert.Equal(t, "a\r\nc\r\nb\r\n", text)
}

func TestMistakesInAPolicy(t *testing.T) {
	argv, tests := []string{"go", "test"}, []string{"*_test.go"}
	for want, policy := range map[string]proof.Policy{
		"argv is empty":    {Tests: tests},
		"belong in narrow": {Argv: []string{"pytest", "{files}"}, Tests: tests},
		"just {files}":     {Argv: argv, Narrow: []string{"sh", "-c", "pytest {files}"}, Tests: tests},
		"part of a word":   {Argv: argv, Narrow: []string{"pytest", "--rootdir={folders}", "{files}"}, Tests: tests},
		"match nothing":    {Argv: argv, Tests: []string{"/tests/**"}},
		"tests is empty":   {Argv: argv},
		"not a glob":       {Argv: argv, Tests: []string{"["}},
		"from 2 to 100":    {Argv: argv, Tests: tests, Repeats: 1},
	} {
		assert.ErrorContains(t, policy.Validate(), want)
	}
}

func TestATestThatAFailureHidMustPassToo(t *testing.T) {
	repo, policy := shellProject(t)
	tests := []proof.Test{{Path: "sum_test.sh", Content: sumTest + ` || exit 1
[ "$(add 2 2)" = 4 ] && echo 'ok 1 - twice' || echo 'not ok 1 - twice'`}}
	proved := try(t, open(t, repo, git.Working, policy), tests[0].Path, tests[0].Content, fix)
	assert.Equal(t, []string{"./sum", "twice"}, proved.Failed)
	repo.Write("calc.sh", "add() { echo 3; }")
	verdict, err := open(t, repo, git.Working, policy).Recheck(t.Context(), tests, proved.Failed, nil)
	require.NoError(t, err)
	assert.NotEqual(t, proof.Fixed, verdict.Outcome)
}

func TestOnlyAStoredTestsOwnComplaintsCount(t *testing.T) {
	const complaint = `echo "module 'calc' has no attribute 'add'"; `
	for _, narrow := range [][]string{nil, {"sh", "-c", "sh run.sh", "{folders}"}} {
		for stored, want := range map[string]proof.Outcome{sumTest: proof.StillFails, complaint + sumTest: proof.Unknown} {
			repo, policy := shellProject(t)
			policy.Narrow = narrow
			repo.Write("other_test.sh", complaint+"false")
			verdict, err := open(t, repo, git.Working, policy).Recheck(t.Context(), []proof.Test{{Path: "sum_test.sh", Content: stored}}, []string{"./sum"}, nil)
			require.NoError(t, err)
			assert.Equal(t, want, verdict.Outcome, narrow)
		}
	}
}

func TestAFailureThatAPassingSuiteLogsIsNotNew(t *testing.T) {
	repo, policy := shellProject(t)
	policy.Narrow = nil
	repo.Write("helper_test.sh", "echo '--- FAIL: TestInner (0.00s)'")
	assert.Equal(t, []string{"./sum"}, try(t, open(t, repo, git.Working, policy), "sum_test.sh", sumTest, fix).Failed)
}

func TestATestMayBeNamedAfterItsFixture(t *testing.T) {
	repo, policy := shellProject(t)
	policy.Tests = append(policy.Tests, "*.json")
	verdict, err := open(t, repo, git.Working, policy).Try(t.Context(), proof.Attempt{
		Tests: []proof.Test{{Path: "empty.json"}, {Path: "parses empty.json_test.sh", Content: sumTest}}, Fix: fix,
	})
	require.NoError(t, err)
	assert.Equal(t, proof.Proved, verdict.Outcome, verdict)
}

func TestAProgramThatOnlyTheTestLacksEndsOnlyItsAttempt(t *testing.T) {
	repo, policy := shellProject(t)
	policy.Narrow = []string{"bash", "{files}"}
	assert.Equal(t, proof.NotRun, try(t, open(t, repo, git.Working, policy), "sum_test.sh", "no-such-helper", fix).Outcome)
}

func TestATrackedFolderInReadTakesTests(t *testing.T) {
	repo, policy := shellProject(t)
	repo.Write("vendor/a.txt", "text\n")
	policy.Confine.Read = []string{"vendor"}
	assert.Equal(t, proof.NoFailure, try(t, open(t, repo, git.Working, policy), "vendor/sum_test.sh", "true", fix).Outcome)
}

func TestATestThatTheFixCreatesIsNotStored(t *testing.T) {
	repo, policy := shellProject(t)
	policy.Narrow = nil
	repo.Write("table_test.sh", `if grep -q + calc.sh; then echo 'ok 1 - plus'; fi`)
	assert.Equal(t, []string{"./sum"}, try(t, open(t, repo, git.Working, policy), "sum_test.sh", sumTest, fix).Failed)
}
