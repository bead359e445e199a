package recipetest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"testing/fstest"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/repo/snapshot"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/schema"
)

const (
	// sandboxDir is the top of a case's repository, as far as absolute paths in replies go. It is never read.
	sandboxDir = "/repository"
	// anySubject serves a case whose subject does not matter.
	anySubject = "(no subject)"
)

// subjectOf returns what a case puts under review. pos is the place of its subject.
func (s *suite) subjectOf(c Case, pos schema.Pos) schema.Subject {
	reviewed, err := subject.FromText(cmp.Or(c.Subject, anySubject), s.recipe.Subject)
	switch {
	case err != nil:
		s.errorf(pos, "%v", err)
	case c.Subject == "" && len(c.Review)+len(c.Skipped) > 0:
		reviewed = schema.Subject{Kind: schema.SubjectFiles, Title: "files", Text: c.Focus}
	case reviewed.Kind == schema.SubjectText && c.Focus != "":
		s.errorf(pos, "focus goes with a diff or with review; beside a text, make it part of the subject")
	case reviewed.Kind == schema.SubjectDiff && len(c.Review) > 0:
		s.errorf(c.Review[0].Pos, "review cannot go with a diff, which names its own files")
	default:
		reviewed.Text = cmp.Or(c.Focus, reviewed.Text)
	}
	reviewed.Title, reviewed.PR = cmp.Or(c.Title, c.PR.Title, reviewed.Title), c.PR
	reviewed.Description = cmp.Or(c.Description, reviewed.Description)
	for _, path := range c.Review {
		text, found := c.Files[path.Value]
		if !found {
			s.errorf(path.Pos, "%s", plaintext.Unknown("file", path.Value, slices.Sorted(maps.Keys(c.Files))))
		}
		reviewed.Files = append(reviewed.Files, schema.File{Path: path.Value, Text: text})
	}
	for _, skip := range c.Skipped {
		reviewed.Skipped = append(reviewed.Skipped, schema.Skip(skip))
	}
	return reviewed
}

func asFS(files map[string]string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for path, text := range files {
		fsys[path] = &fstest.MapFile{Data: []byte(text)}
	}
	return fsys
}

// filesOf returns a case's files, before and after its diff.
func filesOf(c Case) snapshot.Versions {
	after := asFS(c.Files)
	for n := range c.OtherFiles {
		after[fmt.Sprint(".other-file-", n)] = &fstest.MapFile{}
	}
	return snapshot.Versions{Before: snapshot.FromFS(asFS(c.OldFiles)), After: snapshot.FromFS(after)}
}
