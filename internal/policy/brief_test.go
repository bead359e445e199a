package policy

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/testkit/gittest"
	"example.com/prr/schema"
)

var today = time.Date(2026, 6, 15, 23, 59, 0, 0, time.FixedZone("west", -8*60*60))

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type files map[string]string

func (f files) fs() fs.FS {
	root := fstest.MapFS{}
	for name, text := range f {
		root[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return root
}

func entries(values ...string) schema.Names {
	var names schema.Names
	for i, value := range values {
		names = append(names, schema.Name{Value: value, Pos: schema.Pos{File: "r.yaml", Line: i + 1, Column: 3}})
	}
	return names
}

func names(b Brief) (list []string) {
	for _, d := range b.Documents {
		list = append(list, d.Name)
	}
	return list
}

// diskAndCommit returns the same files in the two forms that a policy comes in.
func diskAndCommit(t *testing.T, r *gittest.Repo) []fs.FS {
	commit := r.Commit("policy")
	root := must(os.OpenRoot(r.Dir))
	t.Cleanup(func() { root.Close() })
	return []fs.FS{root.FS(), must(must(git.Open(t.Context(), r.Dir)).FS(t.Context(), commit))}
}

func TestNoPolicy(t *testing.T) {
	assert.Equal(t, Brief{}, must(LoadBrief(files{}.fs(), nil, nil, "", today)))
	assert.Empty(t, Lint(files{}.fs()))
}

func TestPacksAreTriggered(t *testing.T) {
	root := files{
		ArchitectureFile:            "The layers.",
		".prr/context/always.md":    "No front matter.",
		".prr/context/auth.md":      "---\nname: Auth\ntriggers:\n  paths: [auth/]\n  keywords: [OAuth, école]\n---\n\nSessions.\n",
		".prr/context/empty.md":     "---\n---\nAlways too.",
		".prr/context/_template.md": "---\nnot: [valid",
		".prr/context/notes.txt":    "Not a pack.",
	}.fs()
	for _, c := range []struct {
		paths []string
		text  string
		want  bool
	}{
		{[]string{"db/a.go", "src/auth/b.go"}, "", true},
		{[]string{"db/a.go"}, "uses oauth2", true},
		{[]string{"db/oauth.go"}, "", true},
		{nil, "ÉCOLE", true},
		{nil, "Add auth/new.go", true},
		{[]string{"db/a.go"}, `import "auth/"`, false},
		{nil, "", false},
	} {
		want := []string{ArchitectureFile, ".prr/context/always.md", ".prr/context/empty.md"}
		if c.want {
			want = []string{want[0], want[1], "Auth", want[2]}
		}
		assert.Equal(t, want, names(must(LoadBrief(root, nil, c.paths, c.text, today))), c)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const text = "---\nname: Auth\n---\nSessions é.\n"
	for _, saved := range []string{
		text, "\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "---", "--- \t"), "\n" + text,
		must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)),
	} {
		got := must(LoadBrief(files{".prr/context/a.md": saved}.fs(), nil, nil, "", today))
		assert.Equal(t, Brief{Documents: []Document{{"Auth", "Sessions é.\n"}}}, got)
	}
	got := must(LoadBrief(files{ArchitectureFile: "caf\xe9"}.fs(), nil, nil, "", today))
	require.Len(t, got.Warnings, 1)
	assert.Contains(t, got.Warnings[0], "architecture.md has bytes that are not valid text")
}

func TestLint(t *testing.T) {
	problems := Lint(files{
		".prr/context/a.md": "\n---\nname: A\ntriggers:\n  keyword: [x]\n---\n",
		".prr/context/b.md": "---\nname: B\n",
		".prr/context/c.md": "---\ntriggers: {paths: 'auth/**'}\n---\n",
		IgnoreFile:          "ignores:\n  - fingerprint: ''\n    severity: hihg\n    reason: r\n    until: 2026-02-30\n",
	}.fs())
	var got []string
	for _, p := range problems {
		got = append(got, fmt.Sprintf("%s %t %s", p.Pos, p.Warning, p.Source))
	}
	assert.Equal(t, []string{
		".prr/context/a.md:5:3 false   keyword: [x]",
		".prr/context/b.md:1:1 false ---",
		".prr/context/c.md:2:19 true triggers: {paths: 'auth/**'}",
		".prr/ignore.yaml:2:18 false   - fingerprint: ''",
		".prr/ignore.yaml:3:15 false     severity: hihg",
		".prr/ignore.yaml:5:12 false     until: 2026-02-30",
	}, got)
}

func TestContext(t *testing.T) {
	r := gittest.New(t)
	for _, name := range []string{ArchitectureFile, "README.md", "docs/b.md", "docs/deep/a.md", "pages/[id].md"} {
		r.Write(name, "In "+name)
	}
	r.Write("docs/logo.png", "\x89PNG\x00\x00\x01\x02\x03")
	r.Link("guide.md", "README.md")
	r.Link("docs/loop", "..")
	r.Link("docs/.#b.md", "me@host.123")
	for _, root := range diskAndCommit(t, r) {
		brief := must(LoadBrief(root, entries("./docs/b.md", "docs/**", "pages/[id].md", "adr/*.md", "guide.md", ArchitectureFile, "**/HEAD"), nil, "", today))
		assert.Equal(t, []string{ArchitectureFile, "docs/b.md", "docs/deep/a.md", "pages/[id].md", "guide.md"}, names(brief))
		assert.Equal(t, "In README.md", brief.Documents[4].Text)
		assert.Equal(t, []string{
			"r.yaml:2:3: docs/logo.png is not text, and is left out of the context",
			`r.yaml:4:3: the context "adr/*.md" matches no file`,
			`r.yaml:7:3: the context "**/HEAD" matches no file`,
		}, brief.Warnings)

		var stored Brief
		require.NoError(t, json.Unmarshal(must(json.Marshal(brief)), &stored))
		assert.Equal(t, brief, stored)
	}
}

func TestContextMistakes(t *testing.T) {
	outside := t.TempDir()
	require.NoError(t, os.WriteFile(outside+"/private.md", []byte("private"), 0o600))
	r := gittest.New(t)
	r.Link("docs/link.md", outside+"/private.md")
	r.Link("out", outside)
	r.Write("big.md", strings.Repeat("x", maxContextBytes+1))
	r.Write("half/a.md", strings.Repeat("x", maxContextBytes/2+1))
	r.Write("half/b.md", strings.Repeat("x", maxContextBytes/2+1))
	for _, root := range diskAndCommit(t, r) {
		for entry, want := range map[string]string{
			"missing.md":      "there is no file missing.md",
			"../private.md":   "leaves the repository",
			"docs/../../*.md": "leaves the repository",
			"/private.md":     "leaves the repository",
			"docs/link.md":    "docs/link.md is a symbolic link that leads out",
			"docs/*.md":       "docs/link.md is a symbolic link that leads out",
			"out/private.md":  "out is a symbolic link that leads out",
			"out/*.md":        "out is a symbolic link that leads out",
			".git/config":     "is git's own",
			"docs":            `write a glob such as "docs/**/*.md"`,
			"docs/[":          "not a valid glob",
			"big.md":          "larger than 512 KiB",
			"half/*":          "with half/b.md the context passes its limit",
		} {
			_, err := LoadBrief(root, entries(entry), nil, "", today)
			var problems schema.Problems
			require.ErrorAs(t, err, &problems, entry)
			require.Len(t, problems, 1)
			assert.Equal(t, "r.yaml:1:3", problems[0].Pos.String())
			assert.Contains(t, problems[0].Message, want)
		}
	}
}

func TestPolicyFilesCannotLeadOut(t *testing.T) {
	for _, name := range []string{".prr", ArchitectureFile, packDir, packDir + "/a.md", IgnoreFile} {
		r := gittest.New(t)
		r.Link(name, t.TempDir())
		for _, root := range diskAndCommit(t, r) {
			_, err := LoadBrief(root, nil, nil, "", today)
			assert.ErrorContains(t, err, name+" is a symbolic link that leads out")
		}
	}
}

func FuzzPack(f *testing.F) {
	f.Add("\n---\nname: A\ntriggers: {paths: [a]}\n---\nText")
	f.Fuzz(func(t *testing.T, text string) {
		p, _ := parsePack("a.md", text)
		require.True(t, strings.HasSuffix(text, p.Text))
	})
}
