//go:build unix

package app

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/policy"
	"example.com/prr/schema"
)

func TestAPrivateFileOfARecipeNamedByPathIsNotLent(t *testing.T) {
	for _, text := range []string{recipeAsking + "context: [.env]\n", "version: 1\nname: ask\nroles: {reader: {persona: {file: .env}}}\nsteps: [" + stepReading + "]\n"} {
		r := newTrustRig(t)
		r.Write("check.yaml", text)
		r.Write(".env", privateText)
		require.NoError(t, r.run("./check.yaml"))
		require.NoError(t, r.refine(r.caller()), "the caller could name it")
		r.Write(".gitignore", ".env\n")
		require.NoError(t, r.run("./check.yaml"))
		assert.ErrorContains(t, r.refine(r.caller()), "only the user")
		assert.NoError(t, r.refine(r.project()))
	}
}

func TestPrivateFilesInOtherRepositoriesOrGone(t *testing.T) {
	r := newTrustRig(t)
	r.Write(".gitignore", "notes/\ngone.md\n")
	for _, dir := range []string{"notes", "clone"} {
		r.Git("init", "-q", dir)
		r.Write(dir+"/plan.md", privateText)
	}
	private, err := r.project().privateFiles(t.Context(), "notes/plan.md", "clone/plan.md", "plan.md")
	require.NoError(t, err)
	assert.Equal(t, []string{"notes/plan.md"}, private)
	old := origin{Root: r.Dir, Subject: schema.Subject{Files: []schema.File{{Path: "gone.md"}}}}
	assert.ErrorContains(t, r.caller().checkSubjectForCaller(t.Context(), old), "only the user")

	require.NoError(t, os.RemoveAll(r.Path(".git")))
	r.Write(".prr/recipes/ask.yaml", recipeAsking+"context: [clone/plan.md]\n")
	assert.NoError(t, r.run("ask"))
}

func TestAConfigThatLeadsToAPrivateFileIsNotQuoted(t *testing.T) {
	r := newTrustRig(t)
	r.Write(".gitignore", ".env\n")
	r.Write(".env", "launch: third\n")
	r.Commit("Base")
	review := r.start(r.request(stepReading))
	withheld := func(p *Project, err error) {
		t.Helper()
		assert.ErrorContains(t, p.Withhold(t.Context(), err), "only the user can see why")
	}
	r.Link("ci/prr.yaml", "../.env")
	r.policy.ConfigFile = "ci/prr.yaml"
	_, err := r.caller().Config()
	withheld(r.caller(), err)

	r.policy.ConfigFile = ""
	r.Link(".prr/config.yaml", "../.env")
	other := r.otherWorktree().For(Caller{})
	_, err = other.Refine(t.Context(), review, "Why?", nil, Settings{}, UI{})
	withheld(other, err)

	r.outside.Write("prr/config.yaml", "mistake: true\n")
	_, err = r.caller().Config()
	withheld(r.caller(), err)
}

func TestATrackedBaseCannotChooseAnUntrackedFile(t *testing.T) {
	r := newTrustRig(t)
	require.NoError(t, os.RemoveAll(r.Path(".prr")))
	r.Write("ci/base.yaml", recipeAsking+"context: [.env]\n")
	r.Commit("Branch")
	r.Write(".prr/recipes/mine.yaml", "version: 1\nname: mine\nextends: ../../ci/base.yaml\n")
	r.Write(".env", privateText)
	assert.ErrorContains(t, r.run("mine"), "sends .env")
}

func TestAFileThatIsLoadedUnderTwoOrigins(t *testing.T) {
	r := newTrustRig(t)
	r.Write(".prr/rules.md", "Rules.\n")
	r.Write(".prr/recipes/base.yaml", "version: 1\nname: base\nroles: {reader: {}, critic: {persona: {file: ../rules.md}}}\nsteps: [{id: read, dispatch: {to: [reader, critic]}}]\n")
	r.Write(".prr/recipes/child.yaml", "version: 1\nname: child\nextends: base\nroles: {reader: {persona: {file: ../rules.md}}}\n")
	r.Commit("Base")
	assert.NoError(t, r.run(".prr/recipes/child.yaml"))
}

func TestARunWithNoListOfItsPrivateFiles(t *testing.T) {
	r := newTrustRig(t)
	r.Write(".gitignore", ".env\n")
	r.Write(".env", privateText)
	r.Write("open.patch", "")
	r.Write("ask.yaml", "version: 1\nname: ask\nroles: {reader: {persona: {file: .env}}}\nsteps: ["+stepReading+"]\n")
	patch := func(title string) schema.Subject { return schema.Subject{Kind: schema.SubjectDiff, Title: title} }
	context := func(name string) policy.Brief { return policy.Brief{Documents: []policy.Document{{Name: name}}} }
	for i, test := range []struct {
		origin
		private bool
	}{
		{origin{Subject: patch("patch")}, false},
		{origin{Subject: patch("open.patch")}, false},
		{origin{Subject: patch("uncommitted changes in the working folder")}, false},
		{origin{Subject: schema.Subject{Kind: schema.SubjectDiff, Title: "staged changes", Head: "index"}}, false},
		{origin{Subject: patch("open.patch, " + r.outside.Path("a.patch"))}, true},
		{origin{Subject: patch("open.patch"), Patches: []string{r.outside.Path("a.patch")}}, true},
		{origin{Brief: context("plan.md")}, false},
		{origin{Brief: context(".env")}, true},
		{origin{RecipeFile: "ask.yaml"}, true},
	} {
		test.Root = r.Dir
		err := r.caller().checkSubjectForCaller(t.Context(), test.origin)
		if test.private {
			assert.ErrorContains(t, err, "only the user", i)
		} else {
			assert.NoError(t, err, i)
		}
	}
}
