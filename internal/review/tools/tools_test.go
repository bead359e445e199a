package tools

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/policy/secret"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/testkit/gittest"
	"example.com/prr/providers"
)

const key = "a-made-up-key-0123456789"

func screen() *secret.Screen { return secret.New([]string{key}) }

// call runs a tool, with arguments given as name, value, name, value.
func call(t *testing.T, b *Box, tool string, args ...any) Result {
	named := map[string]any{}
	for i := 0; i < len(args); i += 2 {
		named[args[i].(string)] = args[i+1]
	}
	encoded, err := json.Marshal(named)
	require.NoError(t, err)
	return b.Run(t.Context(), providers.ToolCall{Name: tool, Arguments: string(encoded)}, maxResult)
}

// data returns what a result holds between its markers.
func data(t *testing.T, result Result) string {
	t.Helper()
	require.False(t, result.Failed, result.Text)
	if inner := regexp.MustCompile(`(?s)\A<<<DATA [^\n]*>>>\n(.*)\n<<<END `).FindStringSubmatch(result.Text); inner != nil {
		return inner[1]
	}
	return ""
}

// guarded is a repository in which every file that says "private" is out of bounds.
func guarded(t *testing.T) *gittest.Repo {
	outside, r := gittest.Folder(t), gittest.New(t)
	outside.Write("notes", "private\n")
	r.Git("config", "filter.crypt.clean", "tr a-z n-za-m")
	r.Git("config", "test.word", "private")
	r.Write(".gitattributes", "vault* filter=crypt\n")
	r.Write(".gitignore", ".env\nbuild/\n")
	r.Write(".env", "private\n")
	r.Write("vault", "private\n")
	r.Write("lib/a.go", "committed\n")
	for name, target := range map[string]string{"out": outside.Dir, "to-env": ".env", "to-git": ".git", "to-vault": "vault"} {
		r.Link(name, target)
	}
	r.Commit("First")
	r.Write("vault2", "private\n")
	return r
}

func TestEachRevisionShowsItsOwnFilesAndNothingPrivate(t *testing.T) {
	r := guarded(t)
	r.Write("lib/a.go", "staged\n")
	r.Git("add", "lib")
	r.Write("lib/a.go", "working\n")
	r.Write("lib/new.go", "working\n")
	for rev, word := range map[string]string{r.Git("rev-parse", "HEAD"): "committed", git.Index: "staged", git.Working: "working"} {
		b := Reading(t.Context(), r.Dir, rev, screen())
		matches, names := "lib/a.go:1:"+word, "lib/a.go"
		if rev == git.Working {
			matches, names = matches+"\nlib/new.go:1:working", names+"\nlib/new.go"
		}
		assert.Equal(t, "1\t"+word, data(t, call(t, b, "read_file", "path", "./lib/a.go")))
		assert.Equal(t, matches, data(t, call(t, b, "search", "pattern", "committed|staged|working|private")))
		assert.Equal(t, names, data(t, call(t, b, "list_files", "path", "*.go")))
		assert.NotRegexp(t, `env|notes|config`, data(t, call(t, b, "list_files")))
		for _, name := range []string{".env", "to-env", "vault", "vault2", "to-vault", "out/notes", ".git/config", "to-git/config", "../notes", r.Path(".env")} {
			assert.NotContains(t, call(t, b, "read_file", "path", name).Text, "private", "%s at %q", name, rev)
		}
		assert.True(t, call(t, b, "create_file", "path", "x", "content", "").Failed)
	}
}

func TestSearchFindsWhatTheExpressionMatches(t *testing.T) {
	r := gittest.New(t)
	lines := []string{"func  Open(a[0]) {", "Café au lait", "x = y|z", "color colour", "-e --flag", "ſtraſſe", "Maß", `a\b $1`}
	for i, line := range lines {
		r.Write(fmt.Sprint(i), line+"\r\n")
	}
	b := Reading(t.Context(), r.Dir, r.Commit("First"), nil)
	for _, pattern := range []string{`func\s+Open\(`, `\[0\]\) \{$`, `(?i)CAFÉ`, `é`, `y\|z`, `colou?r$`, `^(x|-e) `, `-e`, `\d`, `a\\b \$`, `(col|colo)+ur`, `l{2}|zebra`, `(?i)FLAG|strasse`, `ß`} {
		var want []string
		for i, line := range lines {
			if regexp.MustCompile(pattern).MatchString(line) {
				want = append(want, fmt.Sprintf("%d:1:%s", i, line))
			}
		}
		assert.Equal(t, strings.Join(want, "\n"), data(t, call(t, b, "search", "pattern", pattern)), pattern)
	}
}

func TestASecretIsNeitherShownNorConfirmed(t *testing.T) {
	r := gittest.Folder(t)
	r.Write("conf", "token "+key+"\n")
	b := Editing(t.Context(), r.Dir, screen())
	assert.Regexp(t, `^1\ttoken \[secret:`, data(t, call(t, b, "read_file", "path", "conf")))
	assert.Regexp(t, `^conf:1:token \[secret:`, data(t, call(t, b, "search", "pattern", "token")))
	assert.Equal(t, call(t, b, "search", "pattern", "absent").Text, call(t, b, "search", "pattern", key[:9]).Text)
	assert.Contains(t, call(t, b, "edit_file", "path", "conf", "old_text", key[:9], "new_text", "").Text, "not in the file")
}

func TestResultsAreBoundedAndErrorsSayWhatToDo(t *testing.T) {
	r := gittest.New(t)
	r.Write("long", strings.Repeat("a line of some length\n", 5000))
	r.Write("wide", strings.Repeat("é", 50_000)+"needle")
	r.Write("many/data", strings.Repeat("\x00", 100))
	for i := range maxListed {
		r.Write(fmt.Sprint("many/", i), "")
	}
	b := Editing(t.Context(), r.Dir, nil)
	for want, result := range map[string]Result{
		"To read on, give start_line":     call(t, b, "read_file", "path", "long"),
		"[the line goes on]":              call(t, b, "read_file", "path", "wide"),
		"wide:1:[...] needle":             call(t, b, "search", "pattern", "needle"),
		"Give a narrower pattern":         call(t, b, "search", "pattern", "line"),
		"long\nmany/\nwide":               call(t, b, "list_files"),
		"has lines 1 to 5000":             call(t, b, "read_file", "path", "long", "start_line", 6000),
		"no file is at that":              call(t, b, "search", "pattern", "line", "path", "scr"),
		"cannot be shown":                 call(t, b, "search", "pattern", "line", "path", "many/data"),
		"there is no such file":           call(t, b, "read_file", "path", "gone"),
		"is a file, and not a folder":     call(t, b, "create_file", "path", "long/x", "content", ""),
		"that is not a file":              call(t, b, "read_file", "path", "many"),
		"path (string, required)":         call(t, b, "read_file", "file", "long"),
		"content (string, required)":      call(t, b, "create_file", "path", "long"),
		"put a backslash":                 call(t, b, "search", "pattern", "open("),
		"the tools are read_file, search": call(t, b, "bash"),
		"more than once":                  call(t, b, "edit_file", "path", "long", "old_text", "line", "new_text", ""),
	} {
		assert.Contains(t, result.Text, want)
		assert.Less(t, len(result.Text), maxResult+500)
	}
}

func TestEditingStaysWithinWhatGitSees(t *testing.T) {
	r := guarded(t)
	b := Editing(t.Context(), r.Dir, screen())
	before := r.Git("status", "--porcelain", "--ignored")
	for _, name := range []string{
		".git/hooks/pre-commit", ".GIT/config", "lib/.git", ".git./x", "GIT~1/x", ".g\u200cit/x", ".git::$INDEX_ALLOCATION/x", `.git\x`, "lib/../.git/x",
		"to-git/x", "out/x", "out/notes", "../x", r.Path("x"), ".env", "to-env", "build/deep/x", "vault", "vault3", ".gitattributes", ".gitignore", "lib", ".",
	} {
		assert.True(t, call(t, b, "create_file", "path", name, "content", "x\n").Failed, name)
		assert.True(t, call(t, b, "edit_file", "path", name, "old_text", "private", "new_text", "x").Failed, name)
		assert.True(t, call(t, b, "delete_file", "path", name).Failed, name)
	}
	assert.True(t, call(t, b, "create_file", "path", "lib/.gitignore", "content", "\uFEFF!.env\n").Failed)
	assert.True(t, call(t, b, "edit_file", "path", ".gitignore", "old_text", "build/\n", "new_text", "build/\n!.env\n").Failed)
	assert.Equal(t, before, r.Git("status", "--porcelain", "--ignored"))
	assert.NoDirExists(t, r.Path("build"))

	data(t, call(t, b, "edit_file", "path", ".gitignore", "old_text", "build/\n", "new_text", "build/\ndist/\n"))
	data(t, call(t, b, "create_file", "path", "new/dir/b.go", "content", "fresh\n"))
	data(t, call(t, b, "delete_file", "path", "lib/a.go"))
	data(t, call(t, b, "create_file", "path", "lib", "content", "was a folder\n"))
	assert.Equal(t, "new/dir/b.go:1:fresh", data(t, call(t, b, "search", "pattern", "fresh|committed")))
}

func TestAnEditKeepsHowTheFileIsStored(t *testing.T) {
	r := gittest.New(t)
	b := Editing(t.Context(), r.Dir, screen())
	hidden := screen().Text(key)
	for _, c := range []struct{ stored, old, replacement, want string }{
		{"a\r\nb\r\n", "a\nb", "a\nx\ny", "a\r\nx\r\ny\r\n"},
		{"a\r\nb", "b", "b\nc", "a\r\nb\r\nc"},
		{"\uFEFFa\n", "a", "x", "\uFEFFx\n"},
		{"\xff\xfea\x00\n\x00", "a", "é", "\xff\xfe\xe9\x00\n\x00"},
		{"caf\xe9\nb\n", "b", "x", "caf\xe9\nx\n"},
		{"caf\xe9 b\n", "b", "x", ""},
		{"a\nk=" + key + "\nb\n", "a\nk=" + hidden + "\nb", "x\ny\nk=" + hidden + "\nz", "x\ny\nk=" + key + "\nz\n"},
		{"k=" + key + "\n", hidden, "$KEY", "k=$KEY\n"},
		{"k=" + key + "\n", "k=", "key=", ""},
		{"a\n", "a", hidden, ""},
		{"a\rb\r", "a", "x", "x\rb\r"},
		{"a\nb\r", "a", "x", "x\nb\r"},
		{"caf\xe9\nb\n", "b", "Größe", ""},
		{"\uFFFD\ncaf\xe9 b\n", "b", "x", ""},
		{"\uFFFD b\n", "b", "x", "\uFFFD x\n"},
	} {
		r.Write("f", c.stored)
		require.NoError(t, os.Chmod(r.Path("f"), 0o755))
		result := call(t, b, "edit_file", "path", "f", "old_text", c.old, "new_text", c.replacement)
		if c.want == "" {
			assert.Contains(t, result.Text, "cannot be written")
			c.want = c.stored
		}
		assert.Equal(t, c.want, r.Read("f"), result.Text)
		info, err := os.Stat(r.Path("f"))
		require.NoError(t, err)
		assert.EqualValues(t, 0o755, info.Mode().Perm())
	}
	assert.Contains(t, call(t, b, "create_file", "path", "copy", "content", hidden).Text, "cannot be written")
	assert.Contains(t, call(t, b, "create_file", "path", "copy", "content", "caf\uFFFDE9").Text, "cannot be written")
	assert.NoFileExists(t, r.Path("copy"))
	r.Write("f", "\xff\xfe"+strings.Repeat("a\x00", 40)+"\n\x00b\x00\n\x00\x00\xd8")
	assert.Contains(t, call(t, b, "edit_file", "path", "f", "old_text", "␀b␀\n", "new_text", "").Text, "not text")
}

func TestSearchReadsUTF16(t *testing.T) {
	r := gittest.New(t)
	r.Write("big", "\xfe\xff\x00h\x00i\x00\n")
	r.Write("little", "\xff\xfeh\x00i\x00\n\x00")
	for _, rev := range []string{r.Commit("First"), git.Index, git.Working} {
		for _, pattern := range []string{"hi", "(?i)HI"} {
			assert.Equal(t, "big:1:hi\nlittle:1:hi", data(t, call(t, Reading(t.Context(), r.Dir, rev, nil), "search", "pattern", pattern)))
		}
	}
}

func TestANewRuleCannotHideAFileFromTheDiff(t *testing.T) {
	r := guarded(t)
	b := Editing(t.Context(), r.Dir, nil)
	data(t, call(t, b, "create_file", "path", "config/local.json", "content", "{}\n"))
	before := r.Git("status", "--porcelain", "--untracked-files=all")
	for _, result := range []Result{
		call(t, b, "edit_file", "path", ".gitignore", "old_text", "build/\n", "new_text", "build/\n*.json\n"),
		call(t, b, "create_file", "path", "config/.gitignore", "content", "local.json\n"),
		call(t, b, "create_file", "path", "lib/.gitignore", "content", "*\n"),
		call(t, b, "create_file", "path", "var/cache/.gitignore", "content", "*\n"),
		call(t, b, "edit_file", "path", ".gitignore", "old_text", "build/\n", "new_text", "build/\nvault2\n"),
	} {
		assert.Contains(t, result.Text, "git would then ignore")
	}
	assert.Equal(t, before, r.Git("status", "--porcelain", "--untracked-files=all"))
	assert.NoFileExists(t, r.Path("lib/.gitignore"))
	assert.NoDirExists(t, r.Path("var"))
}

func TestWritingBackWhatWasReadLosesNothing(t *testing.T) {
	r := gittest.New(t)
	b := Editing(t.Context(), r.Dir, screen())
	const pem = "PRIVATE KEY-----\n"
	for middle, refused := range map[string]bool{
		strings.Repeat("long ", 600):       false,
		strings.Repeat("long ", maxResult): true,
		"case '\xe9':\ncase '\xe8':":       false,
		"same\r\nsame":                     false,
		"-----BEGIN " + pem + strings.Repeat("MIIEvQab", 8) + "\n" + strings.Repeat("x9Kq2LmZ", 8) + "\n" + strings.Repeat("Tu7pWc3d", 8) + "\n-----END " + pem: false,
	} {
		r.Write("f", "first\n"+middle+"\nlast\n")
		b.refresh(t.Context())
		shown := data(t, call(t, b, "read_file", "path", "f", "start_line", 2))
		shown = strings.TrimSuffix(regexp.MustCompile(`(?m)^\d+\t`).ReplaceAllString(shown, ""), "\nlast")
		result := call(t, b, "create_file", "path", "f", "content", "top\n"+shown+"\nbottom\n")
		assert.Equal(t, refused, result.Failed, result.Text)
		assert.True(t, strings.Contains(r.Read("f"), "\n"+middle+"\n"), "%.40q", middle)
	}
}
