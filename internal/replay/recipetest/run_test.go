package recipetest

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/authoring/jsonschema"
	"example.com/prr/internal/recipe/library"
	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/schema"
)

const panel = `
version: 1
name: panel
inputs:
  rounds: {type: int, default: 3, min: 0, max: 3}
  tags: {type: list, default: [a]}
roles:
  attacker: {group: panel}
  skeptic: {group: panel}
  extra: {group: panel, optional: true}
  judge: {}
steps:
  - {id: opening, dispatch: {to: panel, reply: findings}}
  - {id: exam, cross-exam: {of: opening, rounds: inputs.rounds}}
  - {id: ruling, if: len(findings) > 0, judge: {of: exam, by: judge}}
outputs:
  count: len(findings)
  tags: inputs.tags
`

const effects = `
version: 1
name: effects
roles: {writer: {}}
steps:
  - {id: draft, dispatch: {to: writer}}
  - {id: polish, bounce-until: {document: '{{ .steps.draft.text }}', between: writer}}
  - {id: go, ask: {question: 'Go on?', choices: [go, edit, quit], edit: the plan}}
  - {id: why, ask: {question: 'Why?'}}
  - id: loop
    repeat:
      max: 2
      steps:
        - {id: build, execute: {by: writer}}
        - {id: vet, command: {argv: [no-such-program], allow-failure: true}}
`

func recipeOf(t testing.TB, text string) *schema.Recipe {
	t.Helper()
	recipe, err := library.Parse("recipe.yaml", text)
	require.NoError(t, err)
	return recipe
}

func runFile(t *testing.T, recipe, file string) (Report, string) {
	t.Helper()
	report, err := Run(t.Context(), "t.yaml", []byte(file), recipeOf(t, recipe))
	require.NoError(t, err)
	var out strings.Builder
	require.NoError(t, report.Write(&out, false))
	return report, out.String()
}

const panelCases = `
version: 1
cases:
  - name: a conceded finding does not block
    subject: Keep sessions in one Redis node.
    replies:
      opening/attacker: {findings: [{title: No failover, severity: high}]}
      exam/skeptic: {responses: [{id: F1, stance: challenge, reason: It is only a cache.}]}
      exam/attacker: {responses: [{id: F1, stance: concede}]}
    assert:
      - len(findings) == 0 && outputs.count == 0 && result.outputs.count + 1 == 1
      - result.outcome == "passed" && result.scripted && result.dropped[0].status == "withdrawn"
      - '!roles.extra.seated && outputs.tags == ["a"] && result.seconds == 0'
  - name: inputs, an optional role, a repair and fail-on
    inputs: {rounds: 0, tags: []}
    fail-on: high
    replies:
      opening/extra: [not JSON, {findings: [{title: Leak, severity: high}]}]
    assert:
      - roles.extra.seated && len(outputs.tags) == 0 && steps.ruling.ran
      - result.outcome == "failed" && !result.degraded
  - name: a failure loses the role
    replies:
      opening/skeptic: {error: rate-limit}
    assert:
      - run.degraded && result.losses[0].message == "rate limit"
  - name: files are reviewed, and ground findings
    review: a.go
    focus: locking
    files: {a.go: "package a\nvar x = 1\n", b.go: "one\ntwo\n"}
    replies:
      opening/attacker: {findings: [{title: A, severity: high, file: a.go, quote: var x = 1}, {title: B, severity: low, file: b.go, quote: two}]}
    assert:
      - subject.kind == "files" && subject.files == ["a.go"] && map(findings, .line) == [2, 2]
  - name: an ignore runs out on the case's date
    today: 2031-01-01
    files:
      .prr/ignore.yaml: "ignores: [{fingerprint: abcdef0123456789, severity: low, reason: Known., until: 2030-01-01}]"
    assert:
      - len(result.warnings) == 1
`

func TestPassingCases(t *testing.T) {
	report, out := runFile(t, panel, panelCases)
	assert.True(t, report.Passed())
	assert.Equal(t, "ok    t.yaml: 5 cases passed\n", out)

	var verbose strings.Builder
	require.NoError(t, report.Write(&verbose, true))
	assert.Contains(t, verbose.String(), "--- PASS: a failure loses the role\n    opening/skeptic: rate limit\n")
}

func TestStepsOwnResults(t *testing.T) {
	report, out := runFile(t, effects, `
cases:
  - name: mappings
    replies:
      draft/writer: {text: A plan.}
      polish/writer: {document: A better plan.}
      go: {choice: edit, text: my plan}
      why: {text: because}
      build:
        - {text: done, diff: "--- a/a.go\n+++ b/a.go\n@@ -1 +1 @@\n-a\n+b\n"}
        - {diff: "--- a/a.go\n+++ b/a.go\n@@ -1 +1 @@\n-a\n+b\n", changed: false}
      vet: [{}, {stdout: 12, exit_code: 3}]
    assert:
      - steps.draft.text == "A plan." && steps.polish.document == "A better plan."
      - steps.go.choice == "edit" && steps.go.text == "my plan" && steps.why.text == "because"
      - steps.build.files == ["a.go"] && !steps.build.changed
      - steps.vet.stdout == "12" && steps.vet.exit_code == 3
  - name: raw strings
    replies: {go: quit, why: because, build/writer: [one, two], vet: [one, two]}
    assert:
      - steps.go.choice == "quit" && steps.go.text == "the plan" && steps.why.text == "because"
      - steps.build.text == "two" && !steps.build.changed && steps.vet.stdout == "two"
  - name: no replies
    assert:
      - steps.go.choice == "go" && steps.vet.exit_code == 0 && steps.loop.passes == 2
  - name: a command that fails to run
    replies: {vet: {error: timeout}}
    assert:
      - result.outcome == "incomplete"
`)
	assert.True(t, report.Passed(), out)
	assert.Empty(t, report.Unrun)
}

func TestAFailureShowsItsPlaceAndValues(t *testing.T) {
	report, out := runFile(t, panel, `cases:
  - name: counts
    replies:
      ruling/judge: {summary: Fine.}
    assert:
      - len(findings) == 2
`)
	assert.False(t, report.Passed())
	assert.Equal(t, `--- FAIL: counts
t.yaml:6:9: this assertion is false
    6 |       - len(findings) == 2
      |         ^^^^^^^^^^^^^^^^^^
        len(findings) = 0
t.yaml:4:7: ruling/judge was never called, so its reply went unused
    4 |       ruling/judge: {summary: Fine.}
      |       ^^^^^^^^^^^^
    calls: opening/attacker, opening/skeptic
FAIL  t.yaml: 1 of 1 case failed
      steps that no case ran: ruling
`, out)
}

func TestWhatFailsACase(t *testing.T) {
	const bothLost = "replies: {opening/attacker: {error: quota}, opening/skeptic: {error: quota}}"
	for name, c := range map[string]struct{ keys, want string }{
		"an incomplete run that nothing looks at": {bothLost + ", assert: [len(findings) == 0]", `assert result.outcome == "incomplete"`},
		"the reason of an incomplete run":         {bothLost + `, assert: [result.outcome == "passed"]`, "the run was incomplete: step opening: no quorum"},
		"a spare reply":                           {"replies: {opening/attacker: [{findings: []}, {findings: []}]}", "has 2 replies, and only 1 went to a call"},
		"a mapping that does not fit":             {"replies: {opening/attacker: {findings: [{title: No severity}]}}", "opening/attacker gave an unusable reply"},
		"an assertion that cannot be evaluated":   {`assert: ['findings[0].title == "x"']`, "could not be evaluated"},
		"a broken ignore file":                    {"files: {.prr/ignore.yaml: 'nonsense: 1'}", "the run could not start"},
	} {
		t.Run(name, func(t *testing.T) {
			report, out := runFile(t, panel, "cases: [{name: x, "+c.keys+"}]")
			assert.False(t, report.Passed())
			assert.Contains(t, out, c.want)
		})
	}
}

func TestMistakesAreFoundBeforeAnyCaseRuns(t *testing.T) {
	for file, want := range map[string]string{
		"":                                                         "the file is empty",
		"cases: []":                                                "t.yaml:1:8: a test file needs at least one case",
		"version: 2\ncases: [{name: x}]":                           "upgrade prr",
		"cases: [{name: x}, {name: x}]":                            `1:27: another case is already named "x"`,
		"cases: [{name: x, asert: []}]":                            `1:19: unknown key "asert"; did you mean "assert"?`,
		"cases: [{name: x, today: soon}]":                          "today must be a date",
		"cases: [{name: x, focus: y}]":                             "focus goes with",
		"cases: [{name: x, review: a}]":                            `1:27: unknown file "a"`,
		"cases: [{name: x, replies: 3}]":                           `"replies" must be a mapping`,
		"cases: [{name: x, files: {../a: b}}]":                     "must be a path from the top",
		"cases: [{name: x, inputs: {round: 1}}]":                   `1:28: unknown input "round"; did you mean "rounds"?`,
		"cases: [{name: x, inputs: {rounds: 9}}]":                  "input rounds must be a whole number from 0 to 3",
		"cases: [{name: x, replies: {openin/judge: y}}]":           `1:29: unknown step "openin"; did you mean "opening"?`,
		"cases: [{name: x, assert: [result.outcom == 1]}]":         `1:35: unknown`,
		"cases: [{name: x, assert: [result.outputs.cont == 1]}]":   `"count"`,
		`cases: [{name: x, assert: [result.outcome == "passes"]}]`: `"passed"`,
		"cases: [{name: x, assert: [len(findings)]}]":              "t.yaml:1:28",
	} {
		t.Run(file, func(t *testing.T) {
			problems := Check("t.yaml", []byte(file), recipeOf(t, panel))
			require.Len(t, problems, 1)
			assert.Contains(t, problems.Error(), want)
			_, err := Run(t.Context(), "t.yaml", []byte(file), recipeOf(t, panel))
			assert.Equal(t, problems, err)
		})
	}
}

func TestARequiredInputMustBeGiven(t *testing.T) {
	recipe := recipeOf(t, strings.Replace(panel, "default: 3, ", "", 1))
	assert.ErrorContains(t, Check("t.yaml", []byte("cases: [{name: x}]"), recipe), "input rounds is required")
}

func TestABrokenRecipeIsNotTheTestsMistake(t *testing.T) {
	broken := recipeOf(t, strings.Replace(panel, "of: opening", "of: openin", 1))
	assert.Empty(t, Check("t.yaml", []byte(panelCases), broken))
	assert.Len(t, Check("t.yaml", []byte("cases: [{nam: x}]"), nil), 1)
	_, err := Run(t.Context(), "t.yaml", []byte(panelCases), broken)
	problems, _ := errors.AsType[schema.Problems](err)
	assert.Contains(t, yamlfile.Format(problems), `unknown step "openin"`)
}

func TestAFileAsWindowsSavesIt(t *testing.T) {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + strings.ReplaceAll(panelCases, "\n", "\r\n"))) {
		data = append(data, byte(unit), byte(unit>>8))
	}
	report, out := runFile(t, panel, string(data))
	assert.True(t, report.Passed(), out)
}

func TestACaseReadsNothingFromTheDisk(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "real.go"), []byte("here\n"), 0o600))
	t.Chdir(dir)
	report, out := runFile(t, panel, `
cases:
  - name: x
    replies: {opening/attacker: {findings: [{title: A, severity: low, file: real.go}]}}
    assert: ['findings[0].grounding == "file_missing"']
`)
	assert.True(t, report.Passed(), out)
}

func TestAnInterruptIsNoFailedCase(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Run(ctx, "t.yaml", []byte(panelCases), recipeOf(t, panel))
	assert.ErrorIs(t, err, context.Canceled)
}

func TestTheFileHasAJSONSchema(t *testing.T) {
	document, err := jsonschema.ForYAML("test", reflect.TypeFor[File](), nil)
	require.NoError(t, err)
	assert.Contains(t, string(document), `"fail-on"`)
}

func FuzzRun(f *testing.F) {
	f.Add(panelCases)
	f.Add("cases: [3, {name: x, replies: [a], assert: [~], inputs: {rounds: }}]")
	recipe := recipeOf(f, panel)
	f.Fuzz(func(t *testing.T, file string) {
		report, err := Run(t.Context(), "t.yaml", []byte(file), recipe)
		assert.Equal(t, err != nil, len(Check("t.yaml", []byte(file), recipe)) > 0)
		assert.Equal(t, err == nil, len(report.Cases) > 0)
	})
}
