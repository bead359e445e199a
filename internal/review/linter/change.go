package linter

import (
	"errors"
	"io/fs"
	"strings"

	"example.com/prr/internal/policy/secret"
	"example.com/prr/internal/repo/patch"
	"example.com/prr/internal/repo/snapshot"
	"example.com/prr/internal/review/anchor"
	"example.com/prr/schema"
)

// Extent says which of a linter's findings count.
type Extent string

// The extents: the lines that a change adds, the files that it touches, or the whole repository.
const (
	ChangedLines Extent = "lines"
	ChangedFiles Extent = "files"
	Everywhere   Extent = "repository"
)

// Change is what is under review, beside the files that a linter read.
type Change struct {
	Subject schema.Subject
	// Reviewed holds the versions that the subject names. Working is nil if the linter is known to have read those.
	Reviewed snapshot.Versions
	Working  snapshot.Snapshot

	entries map[string][]schema.File
	files   map[string]*file
}

// file is one file, in the version that is reviewed.
type file struct {
	// added holds the text of each line that the change adds, by its number. It is nil where all lines count.
	added map[int]string
	// toReviewed leads from the linter's version to this one, and is nil if they are the same.
	toReviewed []patch.Hunk
	// unseen says that the linter's version lacks some of the change, and foreign that only the linter had the file.
	unseen, foreign bool
}

// Differences returns those of some files that the linter read in another version. In unseen ones
// that version lacks some of the change. In shifted ones it has the change, and other edits too.
func (c *Change) Differences(paths []string) (unseen, shifted []string) {
	for _, path := range paths {
		if f := c.file(path); f.unseen {
			unseen = append(unseen, path)
		} else if f.toReviewed != nil {
			shifted = append(shifted, path)
		}
	}
	return unseen, shifted
}

// compileError is the rule under which golangci-lint reports that it could check nothing else in a package.
const compileError = "typecheck"

// Keep returns the findings within an extent, each once, with the lines of the reviewed version.
func (c *Change) Keep(findings []schema.Finding, extent Extent) (kept []schema.Finding) {
	if c.Subject.Kind == schema.SubjectText {
		extent = Everywhere // a text has no lines of the repository to keep to
	}
	type identity struct {
		file, rule, title string
		line              int
	}
	seen := map[identity]bool{}
	for _, finding := range findings {
		id := identity{finding.File, finding.Category, finding.Title, finding.Line}
		if !seen[id] && c.place(&finding, extent) {
			kept = append(kept, finding)
		}
		seen[id] = true
	}
	return kept
}

// place corrects a finding's lines, and reports whether it counts.
func (c *Change) place(finding *schema.Finding, extent Extent) bool {
	always := finding.File == "" || finding.File == "." || finding.Category == compileError
	if c.load(); !always && extent != Everywhere && c.entries[finding.File] == nil {
		return false
	}
	f := c.file(finding.File)
	if finding.Line > 0 {
		var reviewed bool
		finding.Line, reviewed = anchor.Through(finding.Line, f.toReviewed)
		if finding.EndLine, _ = anchor.Through(finding.EndLine, f.toReviewed); !reviewed && !always {
			return false
		}
	}
	if always || extent != ChangedLines || f.added == nil || finding.Line == 0 {
		return always || !f.foreign
	}
	for number := range f.added {
		if finding.Line <= number && number <= max(finding.Line, finding.EndLine) {
			return true
		}
	}
	return false
}

func (c *Change) load() {
	if c.files != nil {
		return
	}
	c.files, c.entries = map[string]*file{}, map[string][]schema.File{}
	for _, entry := range c.Subject.Files {
		c.entries[entry.Path] = append(c.entries[entry.Path], entry)
	}
}

func (c *Change) file(path string) *file {
	if c.load(); c.files[path] != nil {
		return c.files[path]
	}
	f, entries := &file{}, c.entries[path]
	c.files[path] = f
	// In a series of patches, the lines of the earlier ones have moved.
	if c.Subject.Kind == schema.SubjectDiff && len(entries) == 1 {
		f.added = map[int]string{}
		for _, hunk := range patch.Hunks(entries[0].Text) {
			for _, line := range hunk.Lines {
				if line.Op == patch.Added {
					f.added[line.New] = line.Text
				}
			}
		}
	}
	if c.Working != nil && path != "" {
		c.compare(path, f)
	}
	return f
}

// compare sets the linter's version of a file against the reviewed one. One that cannot be read counts as the same.
func (c *Change) compare(path string, f *file) {
	working, err := c.Working.Read(path)
	if err != nil {
		f.unseen = errors.Is(err, fs.ErrNotExist) && len(f.added) > 0
		return
	}
	if c.Subject.Head == "" { // a patch with no commit, whose own lines are all that is known
		lines := strings.Split(working, "\n")
		for number, text := range f.added {
			f.unseen = f.unseen || number > len(lines) || strings.TrimSpace(lines[number-1]) != strings.TrimSpace(text) && !secret.HasPlaceholder(text)
		}
		return
	}
	reviewed, err := c.Reviewed.After.Read(path)
	if f.foreign = errors.Is(err, fs.ErrNotExist); err != nil || reviewed == working {
		return
	}
	f.toReviewed = align(working, reviewed)
	before, existed := c.Reviewed.Read(path, true)
	f.unseen = existed && before == working
	for _, hunk := range f.toReviewed {
		for _, line := range hunk.Lines {
			_, ofChange := f.added[line.New]
			f.unseen = f.unseen || line.Op == patch.Added && ofChange && strings.TrimSpace(line.Text) != ""
		}
	}
}
