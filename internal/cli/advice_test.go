package cli

import (
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Each "prr COMMAND ... --flag" in a message or a built-in recipe names a flag that the command has.
func TestAdviceNamesFlagsThatExist(t *testing.T) {
	s := newSession(t)
	command := regexp.MustCompile(`\bprr ([a-z][a-z-]*)((?: +(?:--[a-z-]+|"[^"]*"|\{\{.*?\}\}|[^\s|&;,` + "`" + `]+))*)`)
	flag, quotation := regexp.MustCompile(` (--[a-z][a-z-]*)`), regexp.MustCompile(`"[^"]*"`)
	helps, checked := map[string]string{}, 0
	for _, text := range s.messages(t) {
		for _, match := range command.FindAllStringSubmatch(text, -1) {
			words, _, _ := strings.Cut(match[2], "  ") // a description may follow an example
			for _, named := range flag.FindAllStringSubmatch(quotation.ReplaceAllString(words, ""), -1) {
				if _, known := helps[match[1]]; !known {
					helps[match[1]], _, _, _ = s.prr(t, match[1], "--help")
				}
				// With no help, the word is prose, as in "prr posts".
				if help := helps[match[1]]; help != "" && named[1] != "--help" {
					assert.Regexp(t, `(?m)^ +(-\w, )?`+named[1]+`\s`, help, match[0])
					checked++
				}
			}
		}
	}
	assert.Greater(t, checked, 40)
}

// messages returns the string literals of prr's source, and the text of its built-in recipes.
func (s session) messages(t *testing.T) []string {
	var texts []string
	for _, dir := range []string{"internal", "providers", "recipes", "runner", "steps"} {
		require.NoError(t, filepath.WalkDir(filepath.Join(s.source, dir), func(path string, _ fs.DirEntry, err error) error {
			switch {
			case strings.HasSuffix(path, "_test.go"), strings.HasSuffix(path, ".test.yaml"):
			case strings.HasSuffix(path, ".yaml"):
				texts = append(texts, readFile(t, path))
			case strings.HasSuffix(path, ".go"):
				source := []byte(readFile(t, path))
				var tokens scanner.Scanner
				tokens.Init(token.NewFileSet().AddFile(path, -1, len(source)), source, nil, 0)
				for _, kind, literal := tokens.Scan(); kind != token.EOF; _, kind, literal = tokens.Scan() {
					if text, err := strconv.Unquote(literal); kind == token.STRING && err == nil {
						texts = append(texts, text)
					}
				}
			}
			return err
		}))
	}
	return texts
}

// paste returns the arguments that a shell makes of the command that pattern's group finds in text.
func paste(t *testing.T, text, pattern string) []string {
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	require.NotNil(t, match, "no %s in:\n%s", pattern, text)
	words, err := exec.Command("sh", "-c", `printf '%s\0' `+match[1]).Output()
	require.NoError(t, err)
	return strings.Split(strings.TrimSuffix(string(words), "\x00"), "\x00")
}

// Replies are scripted.
func TestAdviceWorksWhenPasted(t *testing.T) {
	s := newSession(t)
	const awkward = `it's $HOME "x"`
	recipe := filepath.Join(awkward, "r.yaml")
	writeFile(t, recipe, `{version: 1, name: other, steps: [{id: go, ask: {question: "Go?", choices: [not yet]}}]}`)
	writeFile(t, filepath.Join(s.work, ".config/prr/recipes/broken.yaml"), "{version: 1, name: broken, stepz: []}")

	for _, c := range []struct {
		args         []string
		advice, want string
	}{
		{[]string{"run", recipe, "--zzzzzz"}, `; prr (.*) lists the flags`, "Usage:"},
		{[]string{"compare", "1", awkward + "?"}, `use: prr (.*)`, "# review: compare 1 it"},
		{[]string{"--plan-only", "dev-review", awkward, "--dry-run"}, `own flags: prr (.*)`, "dev-review: " + awkward},
		{[]string{"list"}, `does not load; prr (.*) says why`, "stepz"},
	} {
		stdout, stderr, _, _ := s.prr(t, c.args...)
		stdout, stderr, _, _ = s.prr(t, paste(t, stdout+stderr, c.advice)...)
		assert.Contains(t, stdout+stderr, c.want, c.args)
	}

	help, _, _, _ := s.prr(t, "run", recipe, "--help")
	paused, _, code, _ := s.prr(t, append(paste(t, help, `Usage:\n  prr (.*) \[SUBJECT`), "A plan.")...)
	require.Equal(t, exitPaused, code)
	choice := regexp.MustCompile("Choices: `(.*)`").FindStringSubmatch(paused)[1]
	_, stderr, code, _ := s.prr(t, paste(t, strings.ReplaceAll(paused, "CHOICE", choice), "`prr (resume .*)`")...)
	assert.Equal(t, exitPassed, code, stderr)
}

// The reply is scripted.
func TestPruneSaysHowToRemoveAWorktree(t *testing.T) {
	s := newSession(t)
	t.Setenv("XDG_STATE_HOME", filepath.Join(s.work, "it's $HOME `x`"))
	require.NoError(t, exec.Command("sh", "-c", "git init -q && git -c user.name=T -c user.email=t@example.com commit -q --allow-empty -m First").Run())
	recipe := filepath.Join(s.work, "build.yaml")
	writeFile(t, recipe, "{version: 1, name: build, roles: {builder: {}}, steps: [{id: build, execute: {by: builder, worktree: true}}]}")
	_, stderr, code, _ := s.prr(t, "run", recipe, "A change.")
	require.Equal(t, exitPassed, code, stderr)

	s.prr(t, "prune", "--all")
	later, _, _, _ := s.prr(t, "prune")
	args := paste(t, later, `yours to remove: git (.*)`)
	require.NoError(t, exec.Command("git", args...).Run())
	_, err := os.Stat(args[len(args)-1])
	assert.ErrorIs(t, err, fs.ErrNotExist)
	later, _, _, _ = s.prr(t, "prune")
	assert.NotContains(t, later, "yours to remove")
}
