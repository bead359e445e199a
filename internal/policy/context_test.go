package policy

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"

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
