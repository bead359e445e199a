package runner

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/schema"
)

func TestASeriesIsUndoneInTurn(t *testing.T) {
	type folder = map[string]string
	change := func(status, text string) schema.File { return schema.File{Path: "a", Change: status, Text: text} }
	grow, edit := change("modified", "@@ -1 +1,2 @@\n a\n+b\n"), change("modified", "@@ -1,2 +1,2 @@\n a\n-b\n+c\n")
	bare := change("modified", "@@ -0,0 +1,2 @@\n+p\n+q\n@@ -4 +5,0 @@\n-}\n")
	remove, add := change("deleted", "@@ -1 +0,0 @@\n-a\n"), change("added", "@@ -0,0 +1 @@\n+shim\n")
	away, into := schema.File{Path: "b", OldPath: "a", Change: "renamed"}, schema.File{Path: "a", OldPath: "b", Change: "renamed"}
	for i, c := range []struct {
		changes            []schema.File
		applied, unapplied folder
	}{
		{[]schema.File{grow, edit}, folder{"a": "a\nc\n"}, folder{"a": "a\nb\n"}},
		{[]schema.File{edit, grow}, folder{"a": "a\nc\n"}, folder{"a": "a\nb\n"}},
		{[]schema.File{edit, grow, {Path: "b", Change: remove.Change, Text: remove.Text}, {Path: "b", Change: add.Change, Text: add.Text}},
			folder{"a": "a\nc\n", "b": "shim\n"}, folder{"a": "a\nc\n", "b": "a\n"}},
		{[]schema.File{bare}, folder{"a": "p\nq\na\n}\nx\nb\n"}, folder{"a": "p\nq\na\n}\nx\n}\nb\n"}},
		{[]schema.File{remove}, nil, folder{"a": "edited\n"}},
		{[]schema.File{edit, away}, folder{"b": "a\nc\n"}, folder{"a": "a\nc\n"}},
		{[]schema.File{away, edit}, folder{"b": "a\nc\n"}, folder{"b": "a\nb\n"}},
		{[]schema.File{remove, into}, folder{"a": "new\n"}, folder{"a": "a\n", "b": "new\n"}},
		{[]schema.File{edit, away, add}, folder{"a": "shim\n", "b": "a\nc\n"}, folder{"b": "a\nc\n"}},
	} {
		check := func(files folder) error {
			s := setup{Options: Options{Dir: t.TempDir(), Subject: schema.Subject{Kind: schema.SubjectDiff, Files: c.changes}}}
			for name, text := range files {
				require.NoError(t, os.WriteFile(filepath.Join(s.Dir, name), []byte(text), 0o600))
			}
			return (&run{setup: s}).checkPatchApplied()
		}
		assert.NoError(t, check(c.applied), i)
		assert.Error(t, check(c.unapplied), i)
	}
}
