package recipetest

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/recipe/library"
	"example.com/prr/internal/repo/snapshot"
	"example.com/prr/internal/repo/subject"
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
	root, paths, text := library.WithShared(watched, r.Recipe), subject.Places(r.Subject), subject.Text(r.Subject)
	brief, err := policy.LoadBrief(root, r.Recipe.Context, paths, text, started)
	if err != nil {
		return err
	}
	for _, context := range policy.Contexts(r.Recipe)[1:] {
		own, _ := policy.LoadBrief(root, context, paths, text, started) // only an unseated role's can fail
		brief.Documents = append(brief.Documents, own.Documents...)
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

// copyingFiles returns the files that the run checked its findings against. Each that is read is added to the case.
func (c *transcript) copyingFiles(ctx context.Context, r Recording) snapshot.Versions {
	files := snapshot.Open(ctx, cmp.Or(r.Dir, "."), r.Subject)
	if w := r.Result.Workspace; w != nil {
		files = snapshot.Open(ctx, w.Dir, schema.Subject{})
	}
	files.After = fileCopier{files.After, c.Files}
	if files.Before != nil {
		files.Before = fileCopier{files.Before, c.OldFiles}
	}
	return files
}

type fileCopier struct {
	snapshot.Snapshot
	to map[string]string
}

func (c fileCopier) Read(path string) (string, error) {
	text, err := c.Snapshot.Read(path)
	if !errors.Is(err, fs.ErrNotExist) && fs.ValidPath(path) && path != "." {
		keep(c.to, path, text)
	}
	return text, err
}

// keep never replaces a file, since the subject's own version comes first.
func keep(files map[string]string, path, text string) {
	if _, kept := files[path]; !kept {
		files[path] = text
	}
}
