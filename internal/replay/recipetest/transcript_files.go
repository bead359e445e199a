package recipetest

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"example.com/prr/internal/policy"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/snapshot"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/schema"
)

// maxOtherFiles is the most that a case's other-files may be.
const maxOtherFiles = 1000

// copyingFiles returns the files that the run checked its findings against. Each that is read is added to read, or to the case's old files.
func (c *transcript) copyingFiles(ctx context.Context, r Recording) (files snapshot.Versions, read map[string]string) {
	files, read = snapshot.Open(ctx, cmp.Or(r.Dir, "."), r.Subject), map[string]string{}
	if w := r.Result.Workspace; w != nil {
		files.After = snapshot.At(ctx, w.Dir, git.Working)
	}
	files.After = fileCopier{files.After, read}
	if files.Before != nil {
		files.Before = fileCopier{files.Before, c.OldFiles}
	}
	return files, read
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

// addCited adds the files that decided where the findings are. They replace a context's version, which only prompts depend on.
func (c *transcript) addCited(r Recording, files snapshot.Versions, read map[string]string) {
	lost := slices.DeleteFunc(slices.Concat(r.Result.Findings, r.Result.Dropped), func(f schema.Finding) bool {
		return f.Grounding != schema.FileMissing && f.Grounding != schema.FileInvented
	})
	if len(lost) > 0 {
		c.undoSearch(r, lost, files, read)
	}
	maps.DeleteFunc(read, func(name, _ string) bool {
		_, kept := c.Files[name]
		return kept && (name == policy.IgnoreFile || slices.Contains(c.Review, name))
	})
	maps.Copy(c.Files, read)
	for _, side := range []map[string]string{c.Files, c.OldFiles} {
		for name := range side {
			for dir := path.Dir(name); dir != path.Dir(dir); dir = path.Dir(dir) {
				delete(side, dir) // a cited folder would hide the files in it
			}
		}
	}
}

// undoSearch keeps only what came of searching the whole repository for findings with a wrong path.
func (c *transcript) undoSearch(r Recording, lost []schema.Finding, files snapshot.Versions, read map[string]string) {
	said := append(subject.Paths(r.Subject), c.Files[policy.IgnoreFile])
	for _, f := range slices.Concat(r.Result.Findings, r.Result.Dropped) {
		said = append(said, f.File)
	}
	for _, answer := range r.Answers {
		said = append(said, answer.Reply)
	}
	named := strings.Join(said, "\n")
	maps.DeleteFunc(read, func(name, text string) bool {
		return !strings.Contains(named, path.Base(name)) && !slices.ContainsFunc(lost, func(f schema.Finding) bool {
			first, _, _ := strings.Cut(strings.TrimSpace(f.Quote), "\n")
			return f.Grounding == schema.FileMissing && first != "" && strings.Contains(text, strings.TrimSpace(first))
		})
	})
	listed, _ := files.List() // without it, the replay shows whether it mattered
	for _, f := range lost {
		for _, name := range listed {
			if _, kept := c.Files[name]; !kept && strings.EqualFold(path.Base(name), path.Base(f.File)) {
				keep(read, name, "")
			}
		}
		if f.Grounding == schema.FileMissing && f.Quote != "" {
			c.OtherFiles = min(max(len(listed)-len(read), 0), maxOtherFiles)
		}
	}
}
