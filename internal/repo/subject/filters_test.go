package subject_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/repo/subject"
	"example.com/prr/internal/testkit/gittest"
)

func TestEachRepositoryThatTracksAFileKeepsItPrivate(t *testing.T) {
	r, elsewhere := started(t), gittest.Folder(t)
	r.Git("config", "filter.crypt.clean", "sed s/private/sealed/")
	r.Write(".gitattributes", "deploy/** filter=crypt\ncaf\u00e9 filter=crypt\n")
	r.Write("deploy/prod.ini", "private\n")
	r.Write("caf\u00e9", "private\n")
	r.Write("config/local.ini", "shared\n")
	r.Commit("Add")
	r.Git("update-index", "--skip-worktree", "config/local.ini")
	r.Write("config/local.ini", "private\n")
	r.Git("init", "--quiet", "deploy")
	r.At("deploy").Commit("Plain")
	r.At("deploy").Git("update-index", "--skip-worktree", "prod.ini")
	if err := os.Link(r.Path("caf\u00e9"), r.Path("cafe\u0301")); !os.IsExist(err) { // on macOS they are one file already
		require.NoError(t, err)
	}
	for _, c := range []struct {
		from       *gittest.Repo
		name, want string
	}{
		{r, "deploy/prod.ini", "sealed"},
		{r, "deploy", "sealed"},
		{r, "cafe\u0301", "sealed"},
		{elsewhere, "config", "shared"},
		{elsewhere, "deploy/prod.ini", "package"},
	} {
		elsewhere.Write("a.go", "package a\n")
		s, _, err := subject.Resolve(t.Context(), request(t, c.from, args(r.Path(c.name), elsewhere.Path("a.go"))))
		require.NoError(t, err, c.name)
		assert.Contains(t, subject.Text(s), c.want, c.name)
		assert.NotContains(t, subject.Text(s), "private", c.name)
	}
}

func TestWithoutGitAWorktreeHasItsRepositorysAttributes(t *testing.T) {
	r, outside := started(t), gittest.Folder(t)
	r.Git("worktree", "add", "--quiet", outside.Path("linked"))
	require.NoError(t, subject.CheckNoFilterAbove(outside.Path("linked/src")))
	r.Write(".git/info/attributes", "a.go filter=crypt\n")
	assert.ErrorContains(t, subject.CheckNoFilterAbove(outside.Path("linked/src")), "cannot be applied")
}

func TestAFolderCannotPoseAsARepository(t *testing.T) {
	for _, config := range []string{"[core]\nrepositoryformatversion=0\nbare=false\nworktree=.\n", "[core]\nbare=true\n"} {
		r := started(t)
		for name, text := range map[string]string{
			"HEAD": "ref: refs/heads/main\n", "objects/x": "x\n", "refs/x": "x\n", "config": config,
			"info/exclude": "evil.go\n", ".gitignore": "evil.go\n", "deep/evil.go": "x\n", "deep/good.go": "x\n",
		} {
			r.Write("src/"+name, text)
		}
		r.Git("add", "--force", "src")
		assert.Contains(t, outcome(t, r, args("src")), "src/deep/evil.go")
		assert.Contains(t, outcome(t, r, args("src/deep")), "src/deep/evil.go")
		assert.Contains(t, outcome(t, r.At("src"), args(".")), "src/deep/evil.go")
	}
}
