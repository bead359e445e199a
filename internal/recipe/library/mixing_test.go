package library

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const plainBase = `version: 1
name: base
context: [base.md]
roles: {first: {effort: low}, second: {effort: low}}
steps: [{id: one, stop: {}}, {id: two, stop: {}}]
gate: [{fail-if: base, message: M}]
`

// mix loads a recipe that extends two packs, each of which extends base.
func mix(a, b, own string) (*Loaded, error) {
	return Library{Sources: []Source{source("user", map[string]string{
		"recipes/base.yaml": plainBase, "recipes/a.yaml": "extends: base\n" + a, "recipes/b.yaml": "extends: ./base.yaml\n" + b,
		"recipes/top.yaml": "extends: [a, b, base]\n" + own,
	})}}.Load("top")
}

func rulesOf(loaded *Loaded) (rules []string) {
	for _, rule := range loaded.Recipe.Gate {
		rules = append(rules, rule.FailIf.Source)
	}
	return rules
}

func TestPacksWithOneBaseAddUp(t *testing.T) {
	loaded, err := mix(
		"roles: {first: {effort: high, title: A}}\ncontext: a.md\nsubject: {exclude: [a]}\nsteps: [{id: a, before: two, stop: {}}]\ngate: [{fail-if: a, message: M}]",
		"roles: {first: {title: B}}\ncontext: [b.md]\nsubject: {exclude: b}\nsteps: [{id: b, before: two, stop: {}}]\ngate: [{fail-if: b, message: M}]",
		"gate: [{fail-if: top, message: M}]")
	require.NoError(t, err)
	recipe := loaded.Recipe
	assert.Equal(t, []string{"high", "B"}, []string{recipe.Roles[0].Effort, recipe.Roles[0].Title})
	assert.Equal(t, []string{"one", "a", "b", "two"}, ids(recipe.Steps))
	assert.Equal(t, []string{"base", "a", "b", "top"}, rulesOf(loaded))
	assert.Equal(t, []string{"a.md", "b.md"}, recipe.Context.Strings())
	assert.Equal(t, []string{"a", "b"}, recipe.Subject.Exclude.Strings())
}

func TestAPackDeletesOnlyWhatItInherits(t *testing.T) {
	loaded, err := mix("gate: [{fail-if: a, message: M}]\ncontext: [a.md]", "gate: null", "context: [top.md]")
	require.NoError(t, err)
	assert.Equal(t, []string{"a"}, rulesOf(loaded))
	assert.Equal(t, []string{"top.md"}, loaded.Recipe.Context.Strings())

	const deletes = "roles: {second: null}\nsteps: [{id: two, stop: null}]"
	loaded, err = mix(deletes, deletes, "")
	require.NoError(t, err)
	assert.Equal(t, []string{"one"}, ids(loaded.Recipe.Steps))
	assert.Len(t, loaded.Recipe.Roles, 1)

	const changes = "roles: {second: {effort: high}}\nsteps: [{id: two, stop: {message: M}}]"
	_, err = mix(deletes, changes, "")
	assert.ErrorContains(t, err, `b.yaml:2:9: "second" is changed here, but user:recipes/a.yaml has deleted it`)
	assert.ErrorContains(t, err, `b.yaml:3:14: "two" is changed here`)
	_, err = mix(changes, deletes, changes)
	assert.NoError(t, err, "the other order, and bringing back what one's own base deleted")
}

func TestNoSlipErasesInheritedRules(t *testing.T) {
	const rule = "gate: [{fail-if: top, message: M}]"
	for pack, own := range map[string]string{"gate: {fail-if: a, message: M}": rule, "subject: all": "subject: {exclude: [a]}"} {
		_, err := mix(pack, "", own)
		assert.ErrorContains(t, err, "a.yaml:2:", pack)
	}
	loaded, err := mix("gate:", "", "gate:")
	require.NoError(t, err)
	assert.Equal(t, []string{"base"}, rulesOf(loaded))
}

func TestPacksLeaveEachOtherAlone(t *testing.T) {
	loaded, err := mix("subject: {exclude: [a], unread: any}\nroles: {checker: }", "subject: null\nroles: {checker: }", "")
	require.NoError(t, err)
	assert.Equal(t, []string{"a"}, loaded.Recipe.Subject.Exclude.Strings())
	assert.Len(t, loaded.Recipe.Roles, 3)

	loaded, err = mix("roles: {second: {effort: high}}", "roles: {second: }", "")
	require.NoError(t, err)
	assert.Len(t, loaded.Recipe.Roles, 1, "a bare name that its own base has is deleted")

	_, err = mix("roles: null", "roles: {first: {effort: high}}", "")
	assert.ErrorContains(t, err, `"first" is changed here`)

	loaded, err = mix("steps: [{id: v, let: {context: a}}]", "steps: [{id: v, let: {context: b}}]", "")
	require.NoError(t, err)
	assert.Contains(t, loaded.Recipe.Resolved, "context: b")

	_, err = Library{Sources: []Source{source("user", map[string]string{
		"recipes/plain.yaml": plainBase,
		"recipes/base.yaml":  "extends: plain\nsteps: [{id: u, use: {recipe: plain, inputs: {looks: 2}}}]",
		"recipes/a.yaml":     "extends: base\nroles: {second: null}\nsteps: [{id: u, use: {inputs: {looks: null}}}]",
		"recipes/b.yaml":     "extends: base\nroles: {second: null}\ninputs: {looks: {default: 4}}",
		"recipes/c.yaml":     "extends: b\nroles: {second: {effort: high}}",
		"recipes/top.yaml":   "extends: [a, c]",
	})}}.Load("top")
	assert.NoError(t, err, "a step's inputs are not the recipe's, and a pack may bring back what its own base deleted")
}

var someCommit = strings.Repeat("a", 40)

// loadShared loads a recipe that extends a pack of a server, beside which there are other files.
func loadShared(pack string) (*Loaded, error) {
	shared := source("", map[string]string{
		"packs/p.yaml": pack, "rules/a.md": "A", "rules/b.md": "B", "rules/c.png": "\x89PNG\x00\x00\x00\x01\x02", ".prr/recipes/common.yaml": "extends: base",
	})
	return Library{
		Sources: []Source{
			source(OriginUser, map[string]string{
				"recipes/top.yaml":  "extends: {git: 'https://me@example.com/acme/policy.git', commit: " + someCommit + ", path: packs/p.yaml}",
				"recipes/mine.yaml": plainBase, "mine.md": "Mine",
			}),
			source(OriginBuiltin, map[string]string{"recipes/base.yaml": strings.Replace(plainBase, "context: [base.md]\n", "", 1)}),
		},
		Fetch: func(string, string, map[string]string) (fs.FS, error) { return shared.FS, nil },
	}.Load("top")
}

func TestASharedRecipeBringsItsContext(t *testing.T) {
	loaded, err := loadShared("extends: common\ncontext: rules/**")
	require.NoError(t, err)
	const top = "shared:example.com/acme/policy@aaaaaaaaaaaa:"
	require.Equal(t, []string{top + "rules/a.md", top + "rules/b.md"}, loaded.Recipe.Context.Strings())
	text, err := fs.ReadFile(WithShared(Folder(t.TempDir()), loaded.Recipe), top+"rules/b.md")
	require.NoError(t, err)
	assert.Equal(t, "B", string(text))
}

func TestASharedRecipeStaysInItsCommit(t *testing.T) {
	for pack, want := range map[string]string{
		"extends: mine":                                                              `1:10: unknown recipe "mine"`,
		"extends: ../../recipes/mine.yaml":                                           "1:10: \"../../recipes/mine.yaml\" is outside",
		"extends: base\ncontext: mine.md":                                            "2:10: a shared recipe's context comes from its own repository",
		"extends: base\ncontext: '*.md'":                                             `2:10: "*.md" matches no file`,
		"extends: base\ncontext: ../mine.md":                                         `2:10: "../mine.md" is outside`,
		"extends: base\nseverity: {low: {file: /mine.md}}":                           `2:24: "/mine.md" is an absolute path`,
		"extends: {git: 'file:///a', commit: c, path: p}":                            "1:16: a recipe that came from a server cannot name a repository on this machine",
		"extends: base\nsteps: [{id: u, use: {recipe: {context: .env, steps: []}}}]": "2:41: a shared recipe's context comes from its own repository",
		"extends: ./p.yaml":                                                          "1:10: extends goes round in a cycle",
	} {
		_, err := loadShared(pack)
		assert.ErrorContains(t, err, ":packs/p.yaml:"+want)
	}
}
