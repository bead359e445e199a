package git_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/testkit/gittest"
)

func TestIgnoredFilesStayOutWhereverTheModelWrites(t *testing.T) {
	for _, where := range []string{"branch", "worktree", "outside"} {
		t.Run(where, func(t *testing.T) {
			folder := gittest.Folder(t)
			if where != "outside" {
				folder = gittest.New(t)
			}
			folder.Write(".gitignore", "*.env\n")
			folder.Write("deep/first.env", "private\n")
			if where != "outside" {
				folder.Commit("first")
			}
			w, _ := begin(t, folder, where == "worktree")
			work := folder.At(w.Dir)
			work.Write("deep/later.env", "private\n")
			require.NoError(t, git.KeepPrivate(t.Context(), w))

			work.Write(".gitignore", "other\n")
			work.Write("deep/fix.txt", "fix\n")
			if where != "outside" {
				work.Git("add", "--all")
			}
			require.NoError(t, git.Commit(t.Context(), w, "Fix"))
			_, files, err := git.Committed(t.Context(), w)
			require.NoError(t, err)
			assert.Equal(t, []string{".gitignore", "deep/fix.txt"}, files)
			assert.FileExists(t, work.Path("deep/later.env"))
		})
	}
}

func TestInPlaceFollowsTheRepository(t *testing.T) {
	scratch := started(t)
	scratch.Write("src/.gitignore", "dist/\n")
	scratch.Write("src/dist/index.js", "one\n")
	scratch.Git("add", "--force", "src/dist")
	scratch.Write(".git/info/exclude", "notes\n")
	scratch.Write("src/notes", "one\n")
	o := git.BeginOptions{WorktreeDir: t.TempDir(), InPlace: true, Private: []string{scratch.Path("src/state")}}
	w, err := git.Begin(t.Context(), scratch.Path("src"), o)
	require.NoError(t, err)
	for _, name := range []string{"dist/index.js", "notes", "state/journal"} {
		scratch.Write("src/"+name, "two\n")
	}
	_, files := changes(t, w)
	assert.Equal(t, []string{"dist/index.js"}, files)
}

func TestAnEditThatStatusHidesSendsTheModelToAWorktree(t *testing.T) {
	for _, mark := range []string{"--skip-worktree", "--assume-unchanged"} {
		for _, edited := range []bool{false, true} {
			scratch := started(t)
			scratch.Git("update-index", mark, "src/a.txt")
			if edited {
				scratch.Write("src/a.txt", "mine\n")
			}
			w, _ := begin(t, scratch, false)
			assert.Equal(t, edited, w.Worktree, mark)
		}
	}
}

func TestCommitKeepsWhatIsOnlyStagedWhileFilesChangeKind(t *testing.T) {
	scratch := started(t)
	scratch.Write("config", "one\n")
	scratch.Commit("config")
	w, _ := begin(t, scratch, false)
	scratch.Write("mine.txt", "mine\n")
	scratch.Git("add", "mine.txt")
	require.NoError(t, os.Remove(scratch.Path("mine.txt")))
	before, err := git.Look(t.Context(), w)
	require.NoError(t, err)

	require.NoError(t, os.Remove(scratch.Path("config")))
	scratch.Write("config/main.yaml", "two\n")
	require.NoError(t, os.Rename(scratch.Path("src"), scratch.Path("lib")))
	require.NoError(t, os.Symlink("config", scratch.Path("src")))
	require.NoError(t, git.Commit(t.Context(), w, "Fix", before.Dirty...))
	assert.Equal(t, "AD mine.txt", scratch.Git("status", "--porcelain"))
	touched, err := git.Touched(t.Context(), w)
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{"config", "config/main.yaml", "lib/a.txt", "src", "src/a.txt"}, touched)
}

func TestWhatIsTheUsersOnResuming(t *testing.T) {
	for _, worktree := range []bool{false, true} {
		scratch := started(t)
		w, _ := begin(t, scratch, worktree)
		work := scratch.At(w.Dir)
		before, err := git.Look(t.Context(), w)
		require.NoError(t, err)
		work.Write("src/a.txt", "half done\n")
		work.Write("model.txt", "done\n")
		left := head(t, w)
		work.Git("restore", "src")
		work.Write("mine.txt", "mine\n")
		resumed, err := git.Resumed(t.Context(), w, before, left)
		require.NoError(t, err)
		assert.Equal(t, []string{"mine.txt"}, resumed.Dirty)

		work.Git("prune", "--expire=now")
		resumed, err = git.Resumed(t.Context(), w, before, left)
		require.NoError(t, err)
		assert.Equal(t, []string{"mine.txt", "model.txt"}, resumed.Dirty)
	}
}

func TestABranchOutlivesItsWorktree(t *testing.T) {
	scratch := started(t)
	w, _ := begin(t, scratch, true)
	scratch.At(w.Dir).Write("fix.txt", "fix\n")
	require.NoError(t, git.Commit(t.Context(), w, "Fix"))
	scratch.Git("worktree", "remove", w.Dir)
	require.NoError(t, git.Restore(t.Context(), scratch.Dir, w))
	scratch.At(w.Dir).Git("init", "--quiet", "nested")
	state, err := git.Look(t.Context(), w)
	require.NoError(t, err)
	assert.Equal(t, []string{"nested/"}, state.Unseen)
}

func TestWhatIsCommittedWhenIgnoredFilesMove(t *testing.T) {
	for name, c := range map[string]struct {
		edits        []string
		want, unseen []string
	}{
		"a link is left behind": {[]string{"mv src web; ln -s web src"}, []string{"src", "src/a.txt", "web/a.txt"}, []string{"web/local.yml"}},
		"out of its folder":     {[]string{"mv secrets/prod.env src"}, nil, []string{"src/prod.env"}},
		"its place is refilled": {[]string{"mv src/local.yml .", "echo default >src/local.yml"}, nil, []string{"local.yml"}},
		"the model commits it":  {[]string{"mv src/local.yml .; git add .; git commit -qm x", "true"}, nil, []string{"local.yml"}},
		"only a name is shared": {[]string{"rm -r secrets; echo example >prod.env"}, []string{"prod.env"}, nil},
		"committed earlier":     {[]string{"mkdir src/secrets; echo code >src/secrets/a.go", "rm -r secrets"}, []string{"src/secrets/a.go"}, nil},
		"it is still ignored":   {[]string{"mv pkg core", "true"}, []string{"core/README.md", "pkg/README.md"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			scratch := started(t)
			scratch.Write(".gitignore", "/src/local.yml\n/secrets/\n")
			scratch.Write("pkg/.cache/.gitignore", "*\n")
			for _, file := range []string{"src/local.yml", "secrets/prod.env", "pkg/README.md", "pkg/.cache/README.md"} {
				scratch.Write(file, file)
			}
			scratch.Commit("more")
			w, _ := begin(t, scratch, false)
			for _, edit := range c.edits {
				require.NoError(t, git.KeepPrivate(t.Context(), w))
				scratch.Git("-c", "alias.edit=!"+edit, "edit")
				require.NoError(t, git.Commit(t.Context(), w, "Fix"))
			}
			assert.ElementsMatch(t, c.want, strings.Fields(scratch.Git("diff", "--name-only", "--no-renames", w.Base, "HEAD")))
			state, err := git.Look(t.Context(), w)
			require.NoError(t, err)
			assert.ElementsMatch(t, c.unseen, state.Unseen)
		})
	}
}

func TestInPlaceStoresNoUnwatchedFile(t *testing.T) {
	scratch := started(t)
	scratch.Write("conf/.env", "shared\n")
	scratch.Git("add", "--force", "conf")
	scratch.Commit("conf")
	scratch.Git("update-index", "--skip-worktree", "conf/.env")
	scratch.Write("conf/.env", "private\n")
	w, err := git.Begin(t.Context(), scratch.Dir, git.BeginOptions{WorktreeDir: t.TempDir(), InPlace: true})
	require.NoError(t, err)
	require.NoError(t, os.Rename(scratch.Path("conf"), scratch.Path("etc")))
	scratch.Link("conf", "etc")
	diff, _ := changes(t, w)
	assert.NotContains(t, diff, "private")
}
