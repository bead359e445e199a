package tools

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/testkit/gittest"
)

func TestARightGuessAtASecretIsAnsweredLikeAWrongOne(t *testing.T) {
	r := gittest.New(t)
	r.Write("conf", "token "+key+"\ncaf\xe9\n")
	b := Editing(t.Context(), r.Dir, screen())
	r.Commit("First")
	answers := func(guess string) (texts []string) {
		for _, pattern := range []string{guess + `|\[secret:`, guess + `|E9`, guess + `|token \x00`, guess + "|token", guess + "("} {
			texts = append(texts, call(t, b, "search", "pattern", pattern).Text)
		}
		for _, tool := range []string{"read_file", "list_files", "delete_file", guess} {
			texts = append(texts, call(t, b, tool, "path", guess).Text, call(t, b, tool, "path", guess+strings.Repeat("-", 300)).Text)
		}
		return texts
	}
	assert.Equal(t, answers("another-guess-0123456789"), answers(key))
	assert.Contains(t, call(t, b, "search", "pattern", `\[secret:`).Text, "cannot be searched for")
}

func TestAPatternTeachesTheScreenNothing(t *testing.T) {
	r, shared := gittest.New(t), screen()
	r.Write("a.go", "var check_user2 bool\n")
	b := Reading(t.Context(), r.Dir, git.Working, shared)
	assert.NotContains(t, call(t, b, "search", "pattern", "postgres://app:"+"check_user2@db").Summary, "check_user2")
	assert.Contains(t, call(t, b, "read_file", "path", "a.go").Text, "check_user2")
	assert.Empty(t, shared.Found())
}

func TestASecretAmongNULsIsHidden(t *testing.T) {
	r := gittest.New(t)
	wide := func(text string) string { return strings.Join(strings.Split(text, ""), "\x00") + "\x00" }
	r.Write("conf", wide("token "+key+"\n"))
	r.Write("plain", wide("no token\n"))
	b := Reading(t.Context(), r.Dir, git.Working, screen())
	assert.Contains(t, call(t, b, "read_file", "path", "conf").Text, "n␀ ␀[secret:")
	assert.NotContains(t, strings.ReplaceAll(data(t, call(t, b, "search", "pattern", "t.o.k")), "␀", ""), key)
}

func TestEditsThatGitOverlooksAreNeitherShownNorLost(t *testing.T) {
	for _, flag := range []string{"--skip-worktree", "--assume-unchanged"} {
		r := gittest.New(t)
		r.Write("app.ini", "template\n")
		r.Commit("First")
		r.Git("update-index", flag, "app.ini")
		r.Write("app.ini", "private\n")
		b := Editing(t.Context(), r.Dir, nil)
		assert.Equal(t, "1\ttemplate", data(t, call(t, b, "read_file", "path", "app.ini")))
		assert.Equal(t, "app.ini:1:template", data(t, call(t, b, "search", "pattern", "template|private")))
		assert.Contains(t, call(t, b, "create_file", "path", "app.ini", "content", "x\n").Text, "overlook")
		assert.Contains(t, call(t, b, "delete_file", "path", "app.ini").Text, "overlook")
		assert.Equal(t, "private\n", r.Read("app.ini"))
	}
}

func TestNoChangeUncoversAPrivateFile(t *testing.T) {
	r := gittest.New(t)
	r.Write("rules/ignore", ".env\n")
	r.Write("attributes", "vault filter=crypt\n")
	r.Write("lib/.gitignore", "\xff\xfea\x00\n\x00")
	require.NoError(t, os.Chmod(r.Path("rules/ignore"), 0o755))
	r.Git("config", "core.excludesFile", r.Path("rules/ignore"))
	r.Git("config", "core.attributesFile", r.Path("attributes"))
	r.Write("vault", "private\n")
	r.Commit("First")
	r.Write("lib/.env", "private\n")
	b := Editing(t.Context(), r.Dir, nil)
	for _, result := range []Result{
		call(t, b, "delete_file", "path", "rules/ignore"),
		call(t, b, "create_file", "path", "attributes", "content", "\n"),
		call(t, b, "create_file", "path", "lib/.gitignore", "content", "a\n\u210A\u652E\u766E\u0A0A\n"),
		call(t, b, "read_file", "path", "lib/.env"),
		call(t, b, "read_file", "path", "vault"),
	} {
		assert.True(t, result.Failed, result.Text)
	}
	assert.Empty(t, r.Git("status", "--porcelain"))
}

func TestNoMatchMeansThatTheScopeWasSearched(t *testing.T) {
	r := gittest.New(t)
	for i := range 1001 {
		r.Write(fmt.Sprint("many/", i), "other\n")
	}
	r.Write("web/README", "你好\n")
	r.Write("README", "hello"+strings.Repeat(" there", 100)+"\n")
	r.Write("data/approve this.sql", strings.Repeat("\x00", 100))
	r.Write("data/b.sql", strings.Repeat("\x00", 100))
	r.Link("link", "web/README")
	commit := r.Commit("First")
	for _, rev := range []string{commit, git.Index, git.Working} {
		b := Reading(t.Context(), r.Dir, rev, nil)
		assert.Equal(t, "link:1:你好\nweb/README:1:你好", data(t, call(t, b, "search", "pattern", "你好")))
		assert.Regexp(t, `^README:1:hello[^\n]*$`, data(t, call(t, b, "search", "pattern", ".+", "path", "README")))
		result := call(t, b, "search", "pattern", "x", "path", "*.sql")
		assert.True(t, result.Failed)
		assert.NotContains(t, result.Text, "approve")
	}
	r.Git("sparse-checkout", "set", "web")
	assert.Contains(t, call(t, Reading(t.Context(), r.Dir, git.Working, nil), "search", "pattern", "other").Text, "1003 files outside the sparse checkout")
}

func TestNoChangeReachesGitsSettings(t *testing.T) {
	r := gittest.New(t)
	r.Write("shared", "[filter \"crypt\"]\nclean = cat\n")
	r.Git("config", "include.path", "../shared")
	assert.True(t, call(t, Editing(t.Context(), r.Dir, nil), "edit_file", "path", "shared", "old_text", "cat", "new_text", "tac").Failed)
	assert.Contains(t, r.Read("shared"), "cat")

	files := [][2]string{{"objects/x", ""}, {"refs/x", ""}, {"HEAD", "ref: refs/heads/main\n"},
		{"config", "[core]\nrepositoryformatversion = 0\nbare = false\nworktree = .\n"}}
	for last := range files {
		folder := gittest.Folder(t)
		folder.Write(".netrc", "private\n")
		b := Editing(t.Context(), folder.Dir, nil)
		for i := range files {
			file := files[(last+1+i)%len(files)]
			call(t, b, "create_file", "path", file[0], "content", file[1])
		}
		assert.NotContains(t, call(t, b, "read_file", "path", ".netrc").Text, "private")
	}
}

func TestASecretKeepsWhatMarksIt(t *testing.T) {
	r := gittest.New(t)
	r.Write("conf", "api_key:\n  "+"9f3c77aa01b2d4e6"+"58c0f1a3b7d92e64\nport: 1\n")
	b := Editing(t.Context(), r.Dir, screen())
	assert.True(t, call(t, b, "edit_file", "path", "conf", "old_text", "api_key", "new_text", "name").Failed)
	assert.False(t, call(t, b, "edit_file", "path", "conf", "old_text", "port", "new_text", "name").Failed)
}

func TestSearchHidesWhatALaterFileShowsToBeASecret(t *testing.T) {
	r := gittest.New(t)
	r.Write("a.yml", "POSTGRES_PASSWORD: Xk92mQv7\n")
	r.Write("b.py", "postgres://app:"+"Xk92mQv7@db\n")
	assert.NotContains(t, data(t, call(t, Reading(t.Context(), r.Dir, git.Working, screen()), "search", "pattern", "(?i)postgres")), "Xk92mQv7")
}

func TestSearchFindsWhatReadFileShows(t *testing.T) {
	r := gittest.New(t)
	r.Write("wide", "t\x00o\x00k\x00e\x00n\x00\n\x00")
	r.Write("a", "text\n")
	r.Write("b", "other\n")
	r.Commit("First")
	require.NoError(t, os.Remove(r.Path("b")))
	r.Link("b", "a")
	b := Reading(t.Context(), r.Dir, git.Working, nil)
	assert.Contains(t, data(t, call(t, b, "search", "pattern", "t.o.k")), "wide:1:")
	assert.Contains(t, data(t, call(t, b, "search", "pattern", "text")), "b:1:")
	assert.Contains(t, call(t, b, "search", "pattern", "absent").Text, "over 8 MiB")
}

func TestWritesThatWouldNotDoWhatTheySay(t *testing.T) {
	r := gittest.New(t)
	r.Write("web/run.sh", "true\r\n")
	r.Write("scripts/a.sh", "true\n")
	r.Commit("First")
	r.Git("sparse-checkout", "set", "web")
	b := Editing(t.Context(), r.Dir, nil)
	for name, content := range map[string]string{"scripts": "x", "binary": "\x00\x00\x00\x01", "clipped": "x" + clipMark + "\r\n", "web/run.sh": "true\n"} {
		assert.True(t, call(t, b, "create_file", "path", name, "content", content).Failed, name)
	}
}

func TestAGlobCoversTheFoldersThatItNames(t *testing.T) {
	r := gittest.New(t)
	r.Write("packages/README.md", "hello\n")
	r.Write("packages/api/src/auth.ts", "checkToken\n")
	b := Reading(t.Context(), r.Dir, r.Commit("First"), nil)
	for _, scope := range []string{"packages/*/", "packages/*/src"} {
		assert.Contains(t, call(t, b, "search", "pattern", "checkToken", "path", scope).Text, "auth.ts", scope)
	}
}

func TestNoLineIsAddedToUTF16WithoutAMark(t *testing.T) {
	r := gittest.New(t)
	r.Write("a.txt", "a\x00\n\x00b\x00\n\x00")
	r.Commit("First")
	assert.True(t, call(t, Editing(t.Context(), r.Dir, nil), "edit_file", "path", "a.txt", "old_text", "a␀\n", "new_text", "a␀\nxy\n").Failed)
}
