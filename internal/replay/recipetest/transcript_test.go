package recipetest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/internal/testkit/gittest"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

func TestRecordKeepsWhatTheRunDependedOn(t *testing.T) {
	const ghost = `"file": "x/ghost.go", "quote": "absent(words)"`
	long := "first line\n" + strings.Repeat("filler\n", 40)
	crowd := map[string]string{}
	for i := range 201 {
		crowd[fmt.Sprintf("f%d.go", i)] = "unrelated\n"
	}
	for name, c := range map[string]struct {
		files                    map[string]string
		recipe, cites, has, lack string
		policy                   fstest.MapFS
	}{
		"an invented file":      {files: map[string]string{"b.go": "unrelated\n"}, cites: ghost, lack: "unrelated"},
		"a large repository":    {files: crowd, cites: ghost, lack: "unrelated"},
		"a quotation elsewhere": {files: map[string]string{"b.go": "unrelated\n", "c.go": "absent(words)\n"}, cites: ghost, lack: "unrelated"},
		"a name elsewhere":      {files: map[string]string{"p/ghost.go": "p\n", "q/ghost.go": "q\n"}, cites: `"file": "x/ghost.go"`},
		"the description":       {cites: `"quote": "It is quicker"`},
		"house rules":           {files: map[string]string{"AGENTS.md": "No globals.\n"}, has: "No globals."},
		"a cited folder":        {files: map[string]string{"docs/a.md": "Design.\n"}, recipe: "context: docs/*.md", cites: `"file": "docs"`, lack: `docs: ""`},
		"a picture as context":  {files: map[string]string{"a.png": "\x89PNG\x00\x00"}, recipe: "context: a.png"},
		"a pack in Latin-1":     {files: map[string]string{".prr/context/a.md": "---\nname: A\n---\nCaf\xe9 rules.\n"}, has: "rules."},
		"an empty page": {
			files: map[string]string{"e.md": "", ".prr/context/a.md": "---\ntriggers: {paths: .sql}\n---\nunrelated\n"}, recipe: "context: e.md", lack: "unrelated",
		},
		"expired ignores": {files: map[string]string{".prr/ignore.yaml": "version: 1\n"}, has: "today:"},
		"context that the diff edits": {
			recipe: "context: a.go", policy: fstest.MapFS{"a.go": {Data: []byte(long + "old tail\n")}}, cites: `"file": "a.go", "quote": "first line"`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			repo := gittest.New(t)
			for path, text := range c.files {
				repo.Write(path, text)
			}
			repo.Write("a.go", long+"old tail\n")
			repo.Commit("start")
			repo.Write("a.go", long+"new tail\n")
			opened, err := git.Open(t.Context(), repo.Dir)
			require.NoError(t, err)
			s, _, err := subject.Resolve(t.Context(), subject.Request{Dir: repo.Dir, Repo: opened, Rules: schema.SubjectRules{Default: []string{"working"}}})
			require.NoError(t, err)
			s.Description = "It is quicker."
			o := runner.Options{Subject: s, Dir: opened.Root, Providers: finds(`{` + strings.TrimPrefix(c.cites+`, "title": "A", "severity": "high"}`, ",")).spec()}
			if c.policy != nil {
				o.Policy = c.policy
			}
			file := recorded(t, live(t, panel+c.recipe, o))
			assert.Contains(t, file, c.has)
			if c.lack != "" {
				assert.NotContains(t, file, c.lack)
			}
		})
	}
}

func TestRecordAFileOutsideTheRepository(t *testing.T) {
	name := filepath.ToSlash(filepath.Join(t.TempDir(), "plan.md"))
	require.NoError(t, os.WriteFile(name, []byte("One node.\n"), 0o600))
	s := schema.Subject{Kind: schema.SubjectFiles, Files: []schema.File{{Path: name, Text: "One node.\n"}}}
	m := finds(fmt.Sprintf(`{"title": "A", "severity": "high", "file": %q, "line": 1}`, name))
	_, err := Record(nil, live(t, panel, runner.Options{Subject: s, Dir: t.TempDir(), Providers: m.spec()}))
	assert.NoError(t, err)
}

func TestRecordAnOptionalRoleThatHadNothingToSay(t *testing.T) {
	recipe := strings.Replace(panel, "judge: {}", "judge: {optional: true}", 1) + "gate: [{fail-if: roles.judge.seated, message: m}]"
	specs := finds("").spec()
	for _, name := range []string{"b", "c", "d"} {
		specs = append(specs, specs[0])
		specs[len(specs)-1].Name = name
	}
	assert.Contains(t, recorded(t, live(t, recipe, runner.Options{Subject: text("A plan."), Dir: t.TempDir(), Providers: specs})), "/judge: []")
}

func TestRecordedReplies(t *testing.T) {
	for reply, want := range map[string]string{
		`"/app/a.go" in internal/app/a.go`: `"/repository/a.go" in internal/app/a.go`,
		`"quote": "open(\"/app/a\")"`:      `"quote": "open(\"/app/a\")"`,
		`"\\app\\a.go"`:                    `"/repository/a.go"`,
	} {
		assert.Equal(t, want, replyOf(runner.Recorded{Reply: reply}, "/app"))
	}
	assert.Equal(t, "/repository/a.go", replyOf(runner.Recorded{Result: runner.Exit{Stdout: "/app/a.go"}}, "/app").(map[string]any)["stdout"])
	assert.Contains(t, replyOf(runner.Recorded{Result: runner.Decision{Choice: "edit"}}, "/app"), "text")
}

func TestAFileThatCannotTakeACaseIsKnownAtOnce(t *testing.T) {
	for _, text := range []string{"cases: {name: a}", "- a"} {
		_, err := CaseNames([]byte(text))
		assert.Error(t, err, text)
	}
}

func TestAnInputThatLooksLikeANumberStaysAsTyped(t *testing.T) {
	report, out := runFile(t, strings.Replace(panel, "inputs:\n", "inputs:\n  go: {}\n", 1),
		`cases: [{name: a, inputs: {go: 1.20, tags: [007]}, assert: ['inputs.go == "1.20"', 'inputs.tags[0] == "007"']}]`)
	assert.True(t, report.Passed(), out)
}

func TestAnOutcomeThatNoTryAsksForIsUnused(t *testing.T) {
	recipe := strings.Replace(panel, "outputs:", "  - {id: proof, reproduce: {of: opening, by: judge, argv: [pytest], tests: ['test_*.py']}}\noutputs:", 1)
	_, out := runFile(t, recipe, `cases: [{name: a, replies: {proof: {outcome: proved}}}]`)
	assert.Contains(t, out, "proof was never called")
}
