package recipetest

import (
	"cmp"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"example.com/prr/internal/base/filetext"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/recipe/library"
	"example.com/prr/internal/repo/subject"
)

// addContext copies the files of the run's context, its house rules and its ignore file.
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
		content, err := filetext.Read(files, path, filetext.MaxBytes)
		if err != nil {
			continue // a folder, or a file that was only looked for
		}
		switch text, _ := content.Text(); {
		case path == policy.IgnoreFile:
			if c.Today = started.Format(time.DateOnly); len(brief.Ignores) > 0 {
				c.Files[path] = text
			}
		case content.Binary():
			keep(c.Files, path, "\x00") // it gives no context, but must exist
		// Every context pack is read, and only some apply.
		case slices.ContainsFunc(brief.Documents, func(d policy.Document) bool { return d.Name == path || d.Text != "" && strings.Contains(text, d.Text) }):
			keep(c.Files, path, text)
		}
	}
	rules := r.Brief.HouseRules
	for _, role := range r.Brief.Roles {
		rules = slices.Concat(rules, role.HouseRules)
	}
	for _, d := range rules {
		keep(c.Files, d.Name, d.Text)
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

// keep never replaces a file, since the subject's own version comes first.
func keep(files map[string]string, path, text string) {
	if _, kept := files[path]; !kept {
		files[path] = text
	}
}
