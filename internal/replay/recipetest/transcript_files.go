package recipetest

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/internal/review/locate"
	"example.com/prr/schema"
)

// addContext copies the files of the run's context, and its ignore file.
func (c *transcript) addContext(r Recording) error {
	files := r.Policy
	if files == nil {
		root, err := os.OpenRoot(cmp.Or(r.Dir, "."))
		if err != nil {
			return err
		}
		defer root.Close()
		files = root.FS()
	}
	started, err := time.Parse(time.RFC3339, r.Result.Started)
	if err != nil {
		return err
	}
	watched := watchedFS{files, map[string]bool{}}
	brief, err := policy.LoadBrief(watched, r.Recipe.Context, subject.Paths(r.Subject), subject.Text(r.Subject), started)
	if err != nil {
		return err
	}
	for path := range watched.opened {
		data, err := fs.ReadFile(files, path)
		if err != nil {
			continue // a folder, or a file that was only looked for
		}
		text := plaintext.Decode(data)
		// Every context pack is read, and only some apply.
		if slices.ContainsFunc(brief.Documents, func(d policy.Document) bool { return d.Name == path || strings.Contains(text, d.Text) }) {
			keep(c.Files, path, text)
		}
		if path == policy.IgnoreFile && len(brief.Ignores) > 0 {
			c.Files[path], c.Today = text, started.Format(time.DateOnly)
		}
	}
	return nil
}

// watchedFS notes every path that is opened.
type watchedFS struct {
	files  fs.FS
	opened map[string]bool
}

func (w watchedFS) Open(path string) (fs.File, error) {
	w.opened[path] = true
	return w.files.Open(path)
}

// reviewedFiles returns the files that the run checked its findings against.
func (r Recording) reviewedFiles(ctx context.Context) locate.Files {
	if w := r.Result.Workspace; w != nil {
		return locate.Open(ctx, w.Dir, schema.Subject{})
	}
	return locate.Open(ctx, cmp.Or(r.Dir, "."), r.Subject)
}

// fileCopier adds each file that grounding reads to a case.
type fileCopier struct {
	from locate.Files
	to   *transcript
}

func (c fileCopier) Read(path string, old bool) (string, bool) {
	text, exists := c.from.Read(path, old)
	switch {
	case !exists || !fs.ValidPath(path) || path == ".":
	case old:
		keep(c.to.OldFiles, path, text)
	default:
		keep(c.to.Files, path, text)
	}
	return text, exists
}

// keep never replaces a file, since the subject's own version comes first.
func keep(files map[string]string, path, text string) {
	if _, kept := files[path]; !kept {
		files[path] = text
	}
}
