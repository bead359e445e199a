//go:build unix

package app

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const privateText = "The launch is on the third.\n"

func TestALargeContextHidesNoFileFromTrust(t *testing.T) {
	r := newTrustRig(t)
	r.Write(".prr/architecture.md", "<!--"+strings.Repeat("pad \n", 100<<10)+"-->\nOne line.\n")
	r.Write("pad.md", strings.Repeat("pad \n", 4<<10))
	r.Write(".prr/recipes/ask.yaml", recipeAsking+"context: [.prr/architecture.md, pad.md, .env]\n")
	r.Commit("Branch")
	r.Write(".env", privateText)
	r.asksAbout(r.run("ask"), ".prr/recipes/ask.yaml", ".prr/recipes/ask.yaml -> .env")
}

func TestALinkThatCannotBeFollowedIsNotSent(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the lengths are those of Linux")
	}
	r := newTrustRig(t)
	r.Write(".env", privateText)
	root, err := os.OpenRoot(r.Dir)
	require.NoError(t, err)
	defer root.Close()
	deep := strings.Repeat(strings.Repeat("d", 254)+"/", 16)
	require.NoError(t, root.MkdirAll(deep, 0o700))
	require.NoError(t, root.Symlink(strings.Repeat("../", 16)+".env", deep+"b"))
	r.Link(".prr/architecture.md", "../"+deep+"b")
	assert.ErrorContains(t, r.run("quick"), "cannot tell which file .prr/architecture.md leads to")
	assert.Empty(t, r.ran())
}

func TestALinkCannotRedirectWhatARecipeNamedByPathLoads(t *testing.T) {
	r := newTrustRig(t)
	r.Write("ci/ask.yaml", "version: 1\nname: ask\nroles: {reader: {persona: {file: ../rules.md}}}\nsteps: [{id: read, dispatch: {to: reader}}]\n")
	r.Write("docs/guide.md", "A guide.\n")
	r.Link("rules.md", "docs/guide.md")
	r.Commit("Base")
	require.NoError(t, r.run("ci/ask.yaml"))
	assert.Contains(t, r.ran(), "A guide.")

	require.NoError(t, os.Remove(r.Path("rules.md")))
	r.Link("rules.md", ".env")
	r.Commit("Branch")
	r.Write(".env", privateText)
	r.asksAbout(r.run("ci/ask.yaml"), "rules.md", "rules.md -> .env")
}

func TestOutsideGitHiddenAndIgnoredFilesNeedTrust(t *testing.T) {
	r := newTrustRig(t)
	require.NoError(t, os.RemoveAll(r.Path(".git")))
	r.Write(".gitignore", "keys.txt\n")
	r.Write(".env", privateText)
	r.Write("keys.txt", privateText)
	r.Write("guide.md", "A guide.\n")
	const file = ".prr/recipes/ask.yaml"
	r.Write(file, recipeAsking+"context: [guide.md]\n")
	require.NoError(t, r.run("ask"))
	assert.Contains(t, r.ran(), "A guide.")

	r.Write(file, recipeAsking+"context: [guide.md, .env, keys.txt]\n")
	r.asksAbout(r.run("ask"), file, file+" -> .env", file+" -> keys.txt")
	t.Run("with no git on PATH", func(t *testing.T) {
		t.Setenv("PATH", t.TempDir())
		recipe, err := r.project().Load("ask")
		require.NoError(t, err)
		needs, err := r.project().needs(t.Context(), nil, nil, recipe)
		require.NoError(t, err)
		assert.Equal(t, []string{file + " sends .env, which is hidden"}, describeNeeds(needs))
	})
	r.trust()
	require.NoError(t, r.run("ask"))
	assert.Contains(t, r.ran(), privateText)
}

func TestPrivateNotesInThePolicyFolderNeedTrust(t *testing.T) {
	r := newTrustRig(t)
	r.Write(".prr/recipes/ask.yaml", recipeAsking+"context: ['.prr/**/*.md']\n")
	r.Commit("Branch")
	r.Write(".prr/notes/private.md", privateText)
	r.asksAbout(r.run("ask"), ".prr/recipes/ask.yaml", ".prr/recipes/ask.yaml -> .prr/notes/private.md")
}

func TestHouseRulesFollowALinkOnlyToATrackedFile(t *testing.T) {
	r := newTrustRig(t)
	r.Write(".prr/recipes/ask.yaml", recipeAsking)
	r.Link("AGENTS.md", "notes.txt")
	r.Commit("Branch")
	r.Write("notes.txt", privateText)
	require.NoError(t, r.run("ask"))
	assert.NotContains(t, r.ran(), privateText)
	r.Commit("Share the notes")
	require.NoError(t, r.run("ask"))
	assert.Contains(t, r.ran(), privateText)
}
