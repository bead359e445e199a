package library

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/schema"
)

const baseRecipe = `version: 1
name: base
aliases: [b]
x-role: &role {group: panel, prefer: [codex, gemini]}
inputs:
  rounds: {type: int, default: 2}
roles:
  first: {<<: *role, persona: {file: texts/first.md}}
  second: *role
steps:
  - id: opening
    dispatch: {to: panel, prompt: Look}
  - id: loop
    repeat:
      max: 3
      steps:
        - {id: fix, dispatch: {to: first}}
        - {id: check, dispatch: {to: second}}
  - id: end
    stop:
gate:
  - {fail-if: a, message: A}
`

type dispatch struct {
	To     schema.Names   `yaml:"to"`
	Prompt schema.Text    `yaml:"prompt"`
	Fields []schema.Field `yaml:"fields"`
}

type repeat struct {
	Max   schema.Int    `yaml:"max"`
	Steps []schema.Step `yaml:"steps"`
}

func source(origin string, files map[string]string) Source {
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return Source{Origin: origin, FS: fsys, Dir: "recipes", Label: origin + ":"}
}

func loadChild(child string) (*Loaded, error) {
	return Library{Sources: []Source{
		source("project", map[string]string{"recipes/child.yaml": child, "own.md": "Own {{ .x }}\r\n"}),
		source("user", map[string]string{"recipes/base.yaml": baseRecipe, "recipes/texts/first.md": "First\n"}),
	}}.Load("child")
}

func extend(t *testing.T, child string) *schema.Recipe {
	t.Helper()
	loaded, err := loadChild("extends: base\n" + child)
	require.NoError(t, err)
	return loaded.Recipe
}

func ids(steps []schema.Step) (list []string) {
	for _, step := range steps {
		list = append(list, step.ID.Value)
	}
	return list
}

func TestExtendsResolvesToOneDocument(t *testing.T) {
	loaded, err := loadChild(`name: child
extends: base
inputs: null
roles:
  first: {prefer: [claude]}
  second: null
  third: {persona: {file: ../own.md}}
outputs: {file: subject.title}
steps:
  - {id: vet, before: opening, command: {argv: [go, vet, 1]}}
  - {id: opening, dispatch: {prompt: {file: ../own.md}}}
  - id: loop
    repeat:
      steps:
        - {id: check, dispatch: null}
        - {id: test, before: check, command: {}}
  - {id: last, stop: }
gate:
  - {warn-if: b, message: B}
`)
	require.NoError(t, err)
	assert.Equal(t, `version: 1
name: child
roles:
  first:
    persona: |
      First
    group: panel
    prefer: [claude]
  third:
    persona: |
      Own {{ .x }}
steps:
  - id: vet
    command:
      argv: [go, vet, 1]
  - id: opening
    dispatch:
      to: panel
      prompt: |
        Own {{ .x }}
  - id: loop
    repeat:
      max: 3
      steps:
        - id: fix
          dispatch:
            to: first
        - id: test
          command: {}
  - id: end
    stop: null
  - id: last
    stop: null
gate:
  - fail-if: a
    message: A
  - warn-if: b
    message: B
outputs:
  file: subject.title
`, loaded.Recipe.Resolved)
	assert.Equal(t, map[string]string{
		"project:recipes/child.yaml": "project", "project:own.md": "project",
		"user:recipes/base.yaml": "user", "user:recipes/texts/first.md": "user",
	}, loaded.Origins)
	assert.Equal(t, "First\n", loaded.Recipe.Files["user:recipes/texts/first.md"])

	again, err := Parse("stored", loaded.Recipe.Resolved)
	require.NoError(t, err)
	assert.Equal(t, loaded.Recipe.Resolved, again.Resolved)
}

func TestPositionsSurviveMerging(t *testing.T) {
	recipe := extend(t, "steps:\n  - {id: opening, dispatch: {prompt: Mine}}\n  - {id: loop, repeat: {max: 5}}")
	var opening dispatch
	require.Empty(t, recipe.Steps[0].Decode("dispatch", &opening))
	assert.Equal(t, "user:recipes/base.yaml:12:20", opening.To[0].Pos.String())
	assert.Equal(t, "project:recipes/child.yaml:3:38", opening.Prompt.Pos.String())
	assert.Equal(t, "user:recipes/texts/first.md:1:1", recipe.Roles[0].Persona.Pos.String())
	var loop repeat
	require.Empty(t, recipe.Steps[1].Decode("repeat", &loop))
	assert.Equal(t, []string{"fix", "check"}, ids(loop.Steps))
}

func TestAChildMayOmitAndDelete(t *testing.T) {
	recipe := extend(t, "gate: null\ndrop-if: null\ninputs: {rounds: {default: null}}")
	assert.Equal(t, []string{"opening", "loop", "end"}, ids(recipe.Steps))
	assert.Empty(t, recipe.Gate)
	assert.Empty(t, recipe.Aliases)
	assert.Nil(t, recipe.Inputs[0].Default)
}

func TestOnlyATextComesFromAFile(t *testing.T) {
	recipe := extend(t, "steps: [{id: opening, dispatch: {to: {file: ../own.md}, fields: {file: {type: int}}}}]")
	var opening dispatch
	assert.EqualError(t, recipe.Steps[0].Decode("dispatch", &opening), `project:recipes/child.yaml:2:38: "to" cannot come from a file; only a text can`)
	assert.Equal(t, "file", opening.Fields[0].Name.Value)
}

var brokenChildren = []struct{ text, want string }{
	{"extends: bsae", `1:10: unknown recipe "bsae"; did you mean "base"?`},
	{"extends: [base, [b]]", "1:17: this must be a recipe's name, its path, or {git:"},
	{"extends: [base, bsae]", `1:17: unknown recipe "bsae"`},
	{"extends: https://example.com/a.yaml", "1:10: a recipe of another repository is written {git:"},
	{"extends: {git: /a, path: b}", `1:10: a recipe of another repository needs "commit"`},
	{"extends: {git: 'https://me:pw@example.com/a', commit: c, path: b}", "1:16: leave the password out"},
	{"extends: ./child.yaml", "1:10: extends goes round in a cycle: project:recipes/child.yaml -> project:recipes/child.yaml"},
	{"extends: child", "1:10: this recipe refers to its own name, and there is no other beneath it"},
	{"extends: ../../x.yaml", "1:10: \"../../x.yaml\" is outside"},
	{"extends: base\nversion: 2\nfuture: 1", "2:10: version 2 is newer"},
	{"extends: base\ndorp-if: null", `2:1: unknown key "dorp-if"`},
	{"extends: base\ndrop-if: #.rank < 2", "2:10: quote this value"},
	{"extends: base\nsteps: null", `1:1: the file needs "steps"`},
	{"extends: base\nroles: {secnod: null}", `2:9: there is nothing to delete: unknown name "secnod"; did you mean "second"?`},
	{"extends: base\nroles: {a: {persona: {file: no.md}}}", "2:29: cannot read project:recipes/no.md: file does not exist"},
	{"extends: base\nroles: {a: {persona: {file: texts/first.md}}}", "2:29: cannot read project:recipes/texts/first.md"},
	{"extends: base\nroles: {a: {persona: {file: .}}}", "2:29: cannot read project:recipes: it is not a regular file"},
	{"extends: base\nsteps: [{id: a, stop: {message: {file: /etc/x}}}]", `2:40: "/etc/x" is an absolute path`},
	{"extends: base\nsteps: [{id: a, before: opneing, stop: {}}]", `2:25: unknown step "opneing"; did you mean "opening"? (choose from: opening, loop, end)`},
	{"extends: base\nsteps: [{id: end, before: loop}]", `2:27: step "end" is inherited and keeps its place`},
	{"extends: base\nsteps: [{id: opening, judge: {}}]", `2:23: step "opening" is inherited as "dispatch" and cannot change kind to "judge"`},
	{"extends: base\nsteps: [{id: opening, dispach: {}}]", `2:23: unknown key "dispach"; did you mean "dispatch"?`},
	{"extends: base\nsteps: [{id: edn, stop: null}]", `2:14: there is nothing to delete: unknown step "edn"; did you mean "end"?`},
	{"extends: base\nsteps: [{id: edn, if: x}]", `2:14: a new step needs a kind`},
	{"extends: base\nsteps: [{id: end, if: x, stop: }]", `2:26: an empty "stop" deletes step "end"`},
	{"extends: base\nsteps: [{id: end, if: a}, {id: end, if: b}]", `2:32: duplicate step "end"`},
	{"extends: base\nsteps: [{id: a, repeat: {steps: [{id: b, before: c, stop: {}}]}}]", `2:50: "before" places a step among inherited ones`},
	{"version: 1\nname: a\nsteps: [{id: a, before: b, stop: {}}]", `3:25: "before" places a step among inherited ones`},
	{"extends: base\nsteps: [{id: u, use: {recipe: {version: 1, name: x, steps: [{id: b, before: a, stop: {}}]}}}]", `2:77: "before" places a step`},
	{"extends: base\nsteps: [{id: a, before: fix, stop: {}}, {id: loop, repeat: null}]", `2:25: unknown step "fix"`},
	{"", "1:1: the file is empty"},
	{"steps: " + strings.Repeat("[{id: a, repeat: {steps: ", 17) + "[]" + strings.Repeat("}}]", 17), "1:409: steps are nested more than 16 deep"},
	{"steps:" + strings.Repeat("\n- {}", 501), "502:3: there are more than 500 steps"},
}

func TestEachMistakeIsNamedOnce(t *testing.T) {
	for _, c := range brokenChildren {
		_, err := loadChild(c.text)
		var problems schema.Problems
		if assert.ErrorAs(t, err, &problems, c.text) && assert.Len(t, problems, 1, c.text) {
			assert.Contains(t, problems[0].String(), "project:recipes/child.yaml:"+c.want)
		}
	}
}

func TestARecipeComesWithItsMistakes(t *testing.T) {
	loaded, err := loadChild("extends: base\nlimits: {time: 5, clals: 1}")
	assert.Len(t, err, 2)
	assert.Len(t, loaded.Recipe.Steps, 3)

	loaded, err = loadChild("extends: missing\nlimits: {time: 5}\nroles: {a: {persona: {file: ../own.md}}}")
	assert.Len(t, err, 2)
	assert.Nil(t, loaded)
}

func TestLimitsAcrossFiles(t *testing.T) {
	files := map[string]string{
		"recipes/r0.yaml":    "version: 1\nname: r\nsteps: []",
		"recipes/large.md":   strings.Repeat("a", 1<<20),
		"recipes/large.yaml": "extends: r0\nreport:" + strings.Repeat("\n- text: {file: large.md}", 9),
		"recipes/fair.yaml":  "extends: r0\nreport:" + strings.Repeat("\n- text: {file: large.md}", 2),
		"recipes/ping.yaml":  "extends: pong",
		"recipes/pong.yaml":  "extends: ping",
	}
	for i := 1; i <= maxExtends+1; i++ {
		files[fmt.Sprintf("recipes/r%d.yaml", i)] = fmt.Sprintf("extends: r%d", i-1)
	}
	library := Library{Sources: []Source{source("user", files)}}
	for name, want := range map[string]string{"r17": "nested more than 16 deep", "large": "8 MiB", "ping": "cycle"} {
		_, err := library.Load(name)
		assert.ErrorContains(t, err, want)
	}
	for _, name := range []string{"r16", "fair"} {
		loaded, err := library.Load(name)
		require.NoError(t, err)
		_, err = Parse(name, loaded.Recipe.Resolved)
		assert.NoError(t, err)
	}
}

func FuzzWhatLoadsReloads(f *testing.F) {
	f.Add(strings.Replace(baseRecipe, "texts/first.md", "../own.md", 1))
	for _, c := range brokenChildren {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		loaded, err := loadChild(text)
		if err != nil {
			return
		}
		again, err := Parse("stored", loaded.Recipe.Resolved)
		require.NoError(t, err, loaded.Recipe.Resolved)
		require.Equal(t, loaded.Recipe.Resolved, again.Resolved)
	})
}

func TestAStepInsideALoopIsChangedByItsID(t *testing.T) {
	for text, want := range map[string][2][]string{
		"steps: [{id: fix, dispatch: {to: second}}]":                                                          {{"opening", "loop", "end"}, {"fix", "check"}},
		"steps: [{id: fix, dispatch: null}]":                                                                  {{"opening", "loop", "end"}, {"check"}},
		"steps: [{id: loop, repeat: {steps: [{id: new, stop: {}}]}}, {id: fix, dispatch: {to: second}}]":      {{"opening", "loop", "end"}, {"fix", "check", "new"}},
		"steps: [{id: new, before: check, stop: {}}]":                                                         {{"opening", "loop", "end"}, {"fix", "new", "check"}},
		"steps: [{id: fix, dispatch: null}, {id: loop, repeat: {steps: [{id: new, before: fix, stop: {}}]}}]": {{"opening", "loop", "end"}, {"new", "check"}},
		"steps: [{id: fix, dispatch: null}, {id: loop, repeat: {steps: [{id: fix, stop: {}}]}}]":              {{"opening", "loop", "end"}, {"check", "fix"}},
		// An id that is deleted is free for a new step, whichever is written first.
		"steps: [{id: fix, stop: {}}, {id: loop, repeat: {steps: [{id: fix, dispatch: null}]}}]": {{"opening", "loop", "end", "fix"}, {"check"}},
		"steps: [{id: loop, repeat: null}, {id: fix, stop: {}}]":                                 {{"opening", "end", "fix"}, nil},
	} {
		recipe := extend(t, text)
		assert.Equal(t, want[0], ids(recipe.Steps), text)
		var loop repeat
		require.Empty(t, recipe.Steps[1].Decode("repeat", &loop), text)
		assert.Equal(t, want[1], ids(loop.Steps), text)
		assert.Equal(t, strings.Contains(text, "to: second"), strings.Count(recipe.Resolved, "to: second") == 2, text)
	}
}

func TestABlankThatDeletesDrawsAWarning(t *testing.T) {
	for text, want := range map[string]int{
		"steps: [{id: opening, dispatch: }]": 1, "steps: [{id: loop, repeat: {max: }}]": 1, "roles: {second: }": 1,
		"steps: [{id: opening, dispatch: null}]": 0, "roles: {second: null, third: }": 0, "steps: [{id: a, command: {env: {file: main.go}}}]": 0,
	} {
		loaded, err := loadChild("extends: base\n" + text)
		if assert.NoError(t, err, text) {
			assert.Len(t, loaded.Warnings, want, text)
		}
	}
}
