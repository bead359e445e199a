package subject_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/internal/testkit/gittest"
	"example.com/prr/schema"
)

const png = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"

var encodings = map[string]func(string) string{
	"plain": func(s string) string { return s },
	"BOM":   func(s string) string { return "\uFEFF" + s },
	"CRLF":  func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
	"UTF-16": func(s string) string {
		out, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(s, "\n", "\r\n"))
		return out
	},
}

func numbered(count int) string {
	var b strings.Builder
	for i := range count {
		fmt.Fprintf(&b, "line %d\n", i+1)
	}
	return b.String()
}

func started(t testing.TB) *gittest.Repo {
	t.Helper()
	r := gittest.New(t)
	r.Write("src/a.go", numbered(60))
	r.Write(".gitignore", ".env\nbuild/\n")
	r.Commit("First")
	return r
}

// request completes a request, with a recipe's default rules unless it has its own.
func request(t testing.TB, r *gittest.Repo, req subject.Request) subject.Request {
	t.Helper()
	repo, err := git.Open(t.Context(), r.Dir)
	if !errors.Is(err, git.ErrNoRepo) {
		require.NoError(t, err)
	}
	req.Dir, req.Repo = r.Dir, repo
	if req.Rules.Default == nil {
		req.Rules.Default, req.Rules.Attach = []string{"staged", "working", "branch", "commit"}, true
	}
	return req
}

func resolve(t testing.TB, r *gittest.Repo, req subject.Request) schema.Subject {
	t.Helper()
	s, _, err := subject.Resolve(t.Context(), request(t, r, req))
	require.NoError(t, err)
	return s
}

func refusal(t *testing.T, r *gittest.Repo, req subject.Request) error {
	t.Helper()
	_, _, err := subject.Resolve(t.Context(), request(t, r, req))
	require.Error(t, err)
	return err
}

func args(words ...string) subject.Request { return subject.Request{Args: words} }

func piped(text string) subject.Request { return subject.Request{Stdin: strings.NewReader(text)} }

func excluding(glob string) schema.SubjectRules {
	return schema.SubjectRules{Exclude: schema.Names{{Value: glob}}}
}

func changesOf(s schema.Subject) map[string]string {
	changes := map[string]string{}
	for _, f := range s.Files {
		changes[f.Path] = f.Change
	}
	return changes
}

func gapsOf(s schema.Subject) map[string]bool {
	gaps := map[string]bool{}
	for _, skip := range s.Skipped {
		gaps[skip.Path] = skip.Gap
	}
	return gaps
}

func TestPathsAreToldFromWords(t *testing.T) {
	r := started(t)
	for _, c := range []struct {
		args, text string
		kind       schema.SubjectKind
		paths      []string
	}{
		{"src/a.go", "", schema.SubjectFiles, []string{"src/a.go"}},
		{"src|./src/a.go|" + r.Path("src/a.go"), "", schema.SubjectFiles, []string{"src/a.go"}},
		{"src|security", "security", schema.SubjectFiles, []string{"src/a.go"}},
		{"security|src", "security", schema.SubjectFiles, []string{"src/a.go"}},
		{"should|we|split|src|in|two", "should we split src in two", schema.SubjectText, nil},
		{"is|the|loop|in|src/a.go|safe", "is the loop in src/a.go safe", schema.SubjectFiles, []string{"src/a.go"}},
		{"tabs|-|or|spaces", "tabs - or spaces", schema.SubjectText, nil},
		{"we should add new/file.go", "we should add new/file.go", schema.SubjectText, nil},
		{"microservices", "microservices", schema.SubjectText, nil},
		{strings.Repeat("long ", 2000), strings.Repeat("long ", 2000), schema.SubjectText, nil},
	} {
		s := resolve(t, r, subject.Request{Args: strings.Split(c.args, "|"), Stdin: neverRead{t}})
		assert.Equal(t, c.kind, s.Kind, c.args)
		assert.Equal(t, c.text, s.Text)
		assert.ElementsMatch(t, c.paths, subject.Paths(s), c.args)
	}
	for _, words := range [][]string{{"plan.md"}, {"src/nope"}, {"src/a.go", "typo.go"}} {
		assert.ErrorContains(t, refusal(t, r, args(words...)), words[len(words)-1]+": no such file")
	}
	assert.ErrorContains(t, refusal(t, r, args(" ")), "empty")
}

type neverRead struct{ t *testing.T }

func (n neverRead) Read([]byte) (int, error) {
	n.t.Error("stdin was read although a subject was given")
	return 0, io.EOF
}

func TestFolders(t *testing.T) {
	for _, r := range []*gittest.Repo{gittest.New(t), gittest.Folder(t)} {
		r.Write(".gitignore", ".env\nbuild/\n")
		for _, name := range []string{"src/a.go", "src/deep/b.go", "src/.env", "src/build/x.go", "src/gen/x.go", "other.go"} {
			r.Write(name, "text\n")
		}
		r.Write("src/logo.png", png)
		r.Link("src/link", "../other.go")
		s := resolve(t, r, subject.Request{Args: []string{"src"}, Rules: excluding("**/gen")})
		assert.Equal(t, map[string]string{"src/a.go": "", "src/deep/b.go": ""}, changesOf(s))
		assert.Equal(t, map[string]bool{"src/gen/x.go": false, "src/link": false, "src/logo.png": false}, gapsOf(s))

		assert.ErrorContains(t, refusal(t, r, args("src/build")), "git ignores")
		assert.ErrorContains(t, refusal(t, r, args("src/logo.png")), "binary")
		assert.Equal(t, "text\n", subject.Text(resolve(t, r, args("src/.env"))), "an ignored file that is typed")
	}
}

func TestATypedPathMayBeAnywhere(t *testing.T) {
	r, elsewhere := started(t), gittest.Folder(t)
	elsewhere.Write("plans/plan.md", "A plan.\n")
	for _, arg := range []string{"plans/plan.md", "plans"} {
		assert.Equal(t, []string{elsewhere.Path("plans/plan.md")}, subject.Paths(resolve(t, r, args(elsewhere.Path(arg)))))
	}
	assert.Equal(t, []string{"src/a.go"}, subject.Paths(resolve(t, r.At("src"), args("a.go"))))
}

func TestATextReachesOnlyTheRepositorysOwnFiles(t *testing.T) {
	r, elsewhere := started(t), gittest.Folder(t)
	elsewhere.Write("key.txt", "private\n")
	r.Write(".env", "private\n")
	r.Write("Makefile", "all:\n")
	r.Write("docs/my plan.md", "plan\n")
	r.Link("out.txt", elsewhere.Path("key.txt"))
	r.Link("out", elsewhere.Dir)
	r.Link("alias.txt", ".env")
	up := strings.Repeat("../", 20) + elsewhere.Path("key.txt")
	text := "See src/a.go:12, (Makefile) and `docs/my plan.md`. Not .env, alias.txt, .git/config, out.txt, out/key.txt, " +
		up + " or " + elsewhere.Path("key.txt") + "."
	s, notes, err := subject.Resolve(t.Context(), request(t, r, args(text)))
	require.NoError(t, err)
	assert.Equal(t, text, subject.Text(s))
	assert.Equal(t, map[string]string{"src/a.go": "", "Makefile": "", "docs/my plan.md": ""}, changesOf(s))
	assert.Equal(t, map[string]bool{".env": false, "alias.txt": false, ".git/config": false}, gapsOf(s))
	assert.Len(t, notes, 5)

	assert.Equal(t, []string{"src/a.go"}, subject.Paths(resolve(t, r.At("src"), args("Is a.go right? I mean src/a.go."))))
	assert.Empty(t, resolve(t, r, subject.Request{Args: []string{text}, Rules: schema.SubjectRules{Default: []string{}}}).Files)

	elsewhere.Write(".ssh/id", "private\n")
	assert.Equal(t, map[string]string{"key.txt": ""}, changesOf(resolve(t, elsewhere, args("see key.txt and .ssh/id"))))
}

func TestPipedInput(t *testing.T) {
	r := started(t)
	assert.Equal(t, "# A plan\n", resolve(t, r, piped("# A plan\n")).Text)
	assert.Equal(t, "be brief\n\nA plan", resolve(t, r, subject.Request{Args: []string{"-", "be brief"}, Stdin: strings.NewReader("A plan")}).Text)
	assert.ErrorContains(t, refusal(t, r, piped(" \n")), "empty")
	assert.ErrorContains(t, refusal(t, r, piped(png)), "binary")
	assert.ErrorContains(t, refusal(t, r, args("-")), "nothing is piped")

	wait := subject.StdinWait
	subject.StdinWait = time.Millisecond
	defer func() { subject.StdinWait = wait }()
	silent, feeder := io.Pipe()
	defer feeder.Close()
	assert.ErrorContains(t, refusal(t, r, subject.Request{Stdin: silent}), "silent")
}

func TestEncodingsGiveTheSameText(t *testing.T) {
	r := started(t)
	const text = "één\ntwo\n"
	for name, encode := range encodings {
		r.Write("plan.md", encode(text))
		assert.Equal(t, text, subject.Text(resolve(t, r, args("plan.md"))), name)
		assert.Equal(t, text, resolve(t, r, piped(encode(text))).Text, name)
		assert.Equal(t, "@@ -0,0 +1,2 @@\n+één\n+two\n", resolve(t, r, subject.Request{}).Files[0].Text, name)
	}
	r.Write("plan.md", "caf\xe9\n")
	r.Git("add", ".")
	for _, req := range []subject.Request{args("plan.md"), args("see plan.md"), {Staged: true}} {
		_, notes, err := subject.Resolve(t.Context(), request(t, r, req))
		require.NoError(t, err)
		assert.Contains(t, strings.Join(notes, ""), "plan.md has bytes that are not valid text")
	}
}

func TestASubjectPastItsLimitIsRefused(t *testing.T) {
	r := gittest.Folder(t)
	r.Write("huge.txt", "x")
	require.NoError(t, os.Truncate(r.Path("huge.txt"), 64<<20+1))
	require.ErrorIs(t, refusal(t, r, args("huge.txt")), subject.ErrTooLarge)

	var b strings.Builder
	for i := range 20_001 {
		fmt.Fprintf(&b, "--- a/%d\n+++ b/%[1]d\n@@ -1 +1 @@\n-a\n+b\n", i)
	}
	assert.ErrorIs(t, refusal(t, r, piped(b.String())), subject.ErrTooManyFiles)
}
