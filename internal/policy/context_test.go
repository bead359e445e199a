package policy

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"

	"example.com/prr/schema"
)

type lockedFolder struct{ fs.FS }

func (l lockedFolder) ReadDir(name string) ([]fs.DirEntry, error) {
	if name == "docs/locked" {
		return nil, fs.ErrPermission
	}
	return fs.ReadDir(l.FS, name)
}

func TestAGlobWarnsOfWhatItLeavesOut(t *testing.T) {
	docs := files{"docs/a.md": "A", "docs/locked/b.md": "B"}
	for n := range maxContextFiles {
		docs[fmt.Sprintf("docs/%d.png", n)] = "\x89PNG\x00\x00\x00\x01"
	}
	brief := must(LoadBrief(lockedFolder{docs.fs()}, schema.Names{{Value: "docs/**"}}, nil, "", today))
	assert.Equal(t, []Document{{"docs/a.md", "A"}}, brief.Documents)
	assert.Equal(t, 1, strings.Count(strings.Join(brief.Warnings, ""), "the folder docs/locked cannot be read"))
}

func TestContextFilesAreListedPastTheLimit(t *testing.T) {
	root := fstest.MapFS{".env": {Data: []byte("A=1\n")}}
	for n := range maxContextFiles + 1 {
		root[fmt.Sprintf("pad/%d", n)] = root[".env"]
	}
	assert.True(t, slices.Contains(ContextFiles(root, schema.Names{{Value: "pad/*"}, {Value: ".env"}}), ".env"))
}

func TestLargeFilesAreListedSinceAFilterMayStoreLess(t *testing.T) {
	large := strings.Repeat("x", maxContextBytes+1)
	root := files{"a.ipynb": large, ArchitectureFile: large, packDir + "/a.md": large}.fs()
	assert.Equal(t, []string{"a.ipynb"}, ContextFiles(root, entries("a.ipynb")))
	assert.Equal(t, []string{ArchitectureFile, packDir + "/a.md"}, Pages(root))
}

func TestContextKeepsToTheRulesOfPages(t *testing.T) {
	const draft, auth = packDir + "/_draft.md", packDir + "/auth.md"
	root := files{ArchitectureFile: "<!-- Write below. -->\n", draft: "Draft.", auth: "---\ntriggers: {paths: [auth/]}\n---\nAuth.", "_a.md": "A."}.fs()
	for entry, want := range map[string][]Document{
		"**/*.md":        {{auth, "Auth."}, {"_a.md", "A."}},
		draft:            {{draft, "Draft."}},
		packDir + "/_d*": {{draft, "Draft."}},
		ArchitectureFile: nil,
	} {
		assert.Equal(t, want, must(LoadBrief(root, entries(entry), nil, "", today)).Documents, entry)
	}
}

func TestTheGlobSuggestedForAFolderMatchesItsFiles(t *testing.T) {
	root := files{"app/[id]/a.md": "A."}.fs()
	_, err := LoadBrief(root, entries("app/[id]"), nil, "", today)
	assert.ErrorContains(t, err, `"app/\\[id\\]/**/*.md"`)
	assert.Equal(t, []string{"app/[id]/a.md"}, names(must(LoadBrief(root, entries(`app/\[id\]/**/*.md`), nil, "", today))))
}
