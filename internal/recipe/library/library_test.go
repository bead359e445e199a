package library

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func recipeText(description, more string) string {
	return "version: 1\nname: r\ndescription: " + description + "\nsteps: []\n" + more
}

func layered() Library {
	return Library{Sources: []Source{
		{Origin: "project"},
		source("project", map[string]string{"elsewhere.txt": ""}),
		source("project", map[string]string{
			"recipes/review.yml":       "extends: review\ncontext: project.md",
			"recipes/review.test.yaml": "cases: []",
			"recipes/broken.yaml":      "a: [",
		}),
		source("user", map[string]string{"recipes/review.yaml": "extends: review\ndescription: user"}),
		source("built-in", map[string]string{
			"recipes/review.yaml": recipeText("built-in", "examples: [prr review]"),
			"recipes/idea.yaml":   recipeText("ideas", "aliases: [brainstorm, broken]"),
		}),
	}}
}

func TestARecipeExtendsItsOwnNameBelowItself(t *testing.T) {
	loaded, err := layered().Load("review")
	require.NoError(t, err)
	assert.Equal(t, "project:recipes/review.yml", loaded.File)
	assert.Equal(t, "user", loaded.Recipe.Description)
	assert.Equal(t, []string{"prr review"}, loaded.Recipe.Examples)
}

func TestExamplesAreNotInheritedUnderANewName(t *testing.T) {
	library := layered()
	library.Sources[0] = source("project", map[string]string{"recipes/mine.yaml": "name: mine\nextends: review"})
	loaded, err := library.Load("mine")
	require.NoError(t, err)
	assert.Empty(t, loaded.Recipe.Examples)
}

func TestNamesAndAliases(t *testing.T) {
	library := layered()
	loaded, err := library.Load("brainstorm")
	require.NoError(t, err)
	assert.Equal(t, "ideas", loaded.Recipe.Description)
	for name, want := range map[string]bool{"review": true, "brainstorm": true, "review.test": false, "ideas": false, "": false, "../review": false} {
		assert.Equal(t, want, library.Has(name), name)
	}
	text, err := library.Text("broken")
	require.NoError(t, err)
	assert.Equal(t, "a: [", text)
	_, err = library.Load("revjew")
	assert.EqualError(t, err, `unknown recipe "revjew"; did you mean "review"? (choose from: broken, idea, review)`)

	_, err = Library{Sources: []Source{source("user", map[string]string{"recipes/a.yaml": "", "recipes/a.yml": ""})}}.Load("a")
	assert.ErrorContains(t, err, "rename one")
}

func TestList(t *testing.T) {
	entries := layered().List()
	require.Len(t, entries, 3)
	_, err := layered().Describe(entries[0])
	assert.Error(t, err)
	for i, want := range []string{"user", "ideas"} {
		description, err := layered().Describe(entries[1+i])
		require.NoError(t, err)
		assert.Equal(t, want, description)
	}
	assert.Equal(t, []Entry{
		{Name: "review", Origin: "project", File: "project:recipes/review.yml"},
		{Name: "idea", Origin: "built-in", File: "built-in:recipes/idea.yaml", Aliases: []string{"brainstorm"}},
	}, entries[1:])
}

type watched struct {
	fs.FS
	opened map[string]bool
}

func (w watched) Open(name string) (fs.File, error) {
	w.opened[name] = true
	return w.FS.Open(name)
}

func TestLoadingByNameReadsNoOtherRecipe(t *testing.T) {
	builtin := layered().Sources[4]
	opened := map[string]bool{}
	builtin.FS = watched{builtin.FS, opened}
	_, err := Library{Sources: []Source{builtin}}.Load("review")
	require.NoError(t, err)
	assert.Equal(t, map[string]bool{"recipes": true, "recipes/review.yaml": true}, opened)
}

// onDisk writes files under a new folder, and makes the named one below it the working folder.
func onDisk(t *testing.T, working string, files map[string]string) string {
	t.Helper()
	top := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(top, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(top, name), []byte(text), 0o600))
	}
	t.Chdir(filepath.Join(top, working))
	return top
}

func including(path string) string { return recipeText("r", "report: [{text: {file: "+path+"}}]") }

func TestWhatANamedFileMayRead(t *testing.T) {
	top := onDisk(t, "work", map[string]string{
		"outside.md": "", "repo/.git": "", "repo/top.md": "", "work/top.md": "", "loose/top.md": "", "loose/sub/near.md": "",
		"repo/sub/up.yaml": including("../top.md"), "repo/sub/out.yaml": including("../../outside.md"),
		"work/sub/up.yaml": including("../top.md"), "work/sub/out.yaml": including("../../outside.md"),
		"loose/sub/near.yaml": including("near.md"), "loose/sub/up.yaml": including("../top.md"),
	})
	for typed, included := range map[string]string{
		"../repo/sub/up.yaml": "../repo/top.md", "./sub/up.yaml": "top.md",
		filepath.Join(top, "loose/sub/near.yaml"): filepath.Join(top, "loose/sub/near.md"),
	} {
		loaded, err := Library{}.Load(typed)
		require.NoError(t, err)
		assert.Equal(t, map[string]string{typed: OriginPath, filepath.FromSlash(included): OriginPath}, loaded.Origins)
	}
	for _, typed := range []string{"../repo/sub/out.yaml", "sub/out.yaml", "../loose/sub/up.yaml"} {
		_, err := Library{}.Load(typed)
		assert.ErrorContains(t, err, "is outside", typed)
	}
	_, err := Library{}.Load("missing.yml")
	assert.EqualError(t, err, "cannot read missing.yml: file does not exist")
}

func TestSymbolicLinksStayInside(t *testing.T) {
	top := onDisk(t, "repo", map[string]string{
		"outside.md": "private", "repo/.git": "", "repo/inside.md": "public",
		"repo/recipes/in.yaml": including("in.md"), "repo/recipes/out.yaml": including("out.md"),
	})
	if err := os.Symlink("../../outside.md", "recipes/out.md"); err != nil {
		t.Skip("cannot make symbolic links:", err)
	}
	require.NoError(t, os.Symlink("../inside.md", "recipes/in.md"))
	library := Library{Sources: []Source{{Origin: "project", FS: Folder(filepath.Join(top, "repo")), Dir: "recipes"}}}
	for _, name := range []string{"out", "recipes/out.yaml"} {
		loaded, err := library.Load(name)
		assert.ErrorContains(t, err, "escapes")
		assert.NotContains(t, loaded.Recipe.Resolved, "private")
	}
	loaded, err := library.Load("in")
	require.NoError(t, err)
	assert.Equal(t, "public", loaded.Recipe.Report[0].Text.Source)
}

func TestAProjectRecipeNamedByPathDoesNotExtendItself(t *testing.T) {
	top := onDisk(t, ".", map[string]string{"recipes/review.yaml": "extends: review"})
	project := Source{Origin: "project", FS: Folder(top), Dir: "recipes"}
	absent := Source{Origin: "user", FS: Folder(filepath.Join(top, "absent")), Dir: "recipes"}
	loaded, err := Library{Sources: []Source{project, absent, layered().Sources[4]}}.Load("recipes/review.yaml")
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"recipes/review.yaml": OriginPath, "built-in:recipes/review.yaml": "built-in"}, loaded.Origins)
}

func TestLoadFromReadsNothingFromDisk(t *testing.T) {
	onDisk(t, ".", map[string]string{"ci/p.md": "changed", "ci/base.yaml": including("p.md")})
	commit := source("project", map[string]string{
		"ci/gate.yaml": "extends: base.yaml", "ci/base.yaml": including("p.md"), "ci/p.md": "committed",
	})
	loaded, err := Library{}.LoadFrom(commit, "./ci/gate.yaml")
	require.NoError(t, err)
	assert.Equal(t, "committed", loaded.Recipe.Report[0].Text.Source)
}

func over(files map[string]string) Library {
	return Library{Sources: []Source{source("project", files), layered().Sources[4]}}
}

func TestABrokenRecipeKeepsItsAlias(t *testing.T) {
	for _, list := range []string{" [review]", "\n- other\n- review"} {
		_, err := over(map[string]string{"recipes/merge.yaml": "aliases:" + list + "\na: ["}).Load("review")
		assert.ErrorContains(t, err, "merge.yaml")
	}
	_, err := over(map[string]string{"recipes/draft.yaml": "aliases: [d]\nextends: review\na: ["}).Load("review")
	assert.NoError(t, err)
}

func TestAnAliasOfTwoRecipesIsNotListed(t *testing.T) {
	assert.Empty(t, over(map[string]string{"recipes/a.yaml": "aliases: [x]", "recipes/b.yaml": "aliases: [x]"}).List()[0].Aliases)
}

func TestARecipeExtendsAPackThatIsBasedOnItsName(t *testing.T) {
	_, err := over(map[string]string{"recipes/review.yaml": "extends: [review, ../pack.yaml]", "pack.yaml": "extends: review"}).Load("review")
	assert.NoError(t, err)
}

func TestRecipesThatCannotBeReachedAreAnError(t *testing.T) {
	top := onDisk(t, ".", map[string]string{"plain": "../elsewhere"})
	if err := os.Symlink("missing", "link"); err != nil {
		t.Skip("cannot make symbolic links:", err)
	}
	for _, dir := range []string{"link", "link/recipes", "plain", "plain/recipes"} {
		_, err := Library{Sources: []Source{{FS: Folder(top), Dir: dir}, layered().Sources[4]}}.Load("review")
		assert.ErrorContains(t, err, "cannot read", dir)
	}
}

func TestAFileIsTheSameByNameAndByPath(t *testing.T) {
	top := onDisk(t, ".", map[string]string{
		".git": "", ".prr/.git": "", "STYLE.md": "", ".prr/recipes/style.yaml": including("../../STYLE.md"),
		"mine/.git": "", "mine/base.yaml": recipeText("base", ""), "mine/top.yaml": "extends: [./strict.yaml, base]",
		"mine/strict.yaml": "extends: ./base.yaml\ndescription: strict",
	})
	loaded, err := Library{Sources: []Source{{FS: Folder(top), Dir: "mine"}}}.Load("mine/top.yaml")
	require.NoError(t, err)
	assert.Equal(t, "strict", loaded.Recipe.Description)
	_, err = Library{}.Load(".prr/recipes/style.yaml")
	assert.NoError(t, err)
}

func TestAFileReadThroughALinkedFolderIsNamedTruly(t *testing.T) {
	onDisk(t, ".", map[string]string{".git": "", "tools/p.md": "real", "tools/ci/r.yaml": including("../p.md"), "tools/up.yaml": including("p.md")})
	if err := os.Symlink("tools/ci", "ci"); err != nil {
		t.Skip("cannot make symbolic links:", err)
	}
	for _, typed := range []string{"ci/r.yaml", "ci/../up.yaml"} {
		loaded, err := Library{}.Load(typed)
		require.NoError(t, err)
		assert.FileExists(t, loaded.Recipe.Report[0].Text.Pos.File)
	}
}

func TestTheUsersRecipesMayBeALink(t *testing.T) {
	top := onDisk(t, ".", map[string]string{"config/config.yaml": "", "dotfiles/mine.yaml": "extends: review"})
	if err := os.Symlink(filepath.Join(top, "dotfiles"), "config/recipes"); err != nil {
		t.Skip("cannot make symbolic links:", err)
	}
	_, err := Library{Sources: []Source{User(filepath.Join(top, "config")), layered().Sources[4]}}.Load("mine")
	assert.NoError(t, err)
}
