package linter

import (
	"cmp"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"example.com/prr/internal/repo/patch"
	"example.com/prr/internal/repo/snapshot"
	"example.com/prr/internal/repo/subject"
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

// Rewritten is the Change of a subject's file that a model has since edited. All its lines count.
const Rewritten = "rewritten"

// Change is what is under review, beside the files that a linter read.
type Change struct {
	Subject schema.Subject
	// Reviewed holds the versions that the subject names. Working is nil if the linter is known to have read those.
	Reviewed snapshot.Versions
	Working  snapshot.Snapshot
	// Disk, if set, is the folder as the linter found it, with the files that Working withholds or takes from the index.
	// What it holds is compared, and never shown.
	Disk fs.FS
	// Untouched says that the subject was read from Working, and that nothing has changed there since.
	Untouched bool
	// Hide, if set, hides the secrets in a text as they were hidden in the subject.
	Hide func(string) string

	entries map[string][]schema.File
	folders map[string]bool
	files   map[string]*file
}

// file is one file, in the version that is reviewed.
type file struct {
	// added and removed hold the change's own lines. added is nil where all lines count.
	added, removed []patch.Line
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

// GaveUp reports whether a finding says that the linter could not parse or compile some code, and so did not check it.
func GaveUp(f schema.Finding) bool {
	title := strings.ToLower(f.Title)
	return slices.Contains([]string{compileError, "syntax", "syntax-error", "invalid-syntax"}, f.Category) ||
		slices.ContainsFunc([]string{"parsing error", "parse error", "syntax error", "syntaxerror", "invalid-syntax", "e999 "}, func(start string) bool {
			return strings.HasPrefix(title, start)
		})
}

// Keep returns the findings within an extent and those outside it, each once, with the lines of the reviewed version.
func (c *Change) Keep(findings []schema.Finding, extent Extent) (kept, outside []schema.Finding) {
	if c.Subject.Kind == schema.SubjectText {
		extent = Everywhere // a text has no lines of the repository to keep to
	}
	for _, finding := range findings {
		if c.place(&finding, extent) {
			kept = append(kept, finding)
		} else {
			outside = append(outside, finding)
		}
	}
	return distinct(kept), distinct(outside)
}

// distinct keeps the most severe of the findings that say the same of one line.
func distinct(findings []schema.Finding) (once []schema.Finding) {
	type identity struct {
		file, rule, title, detail string
		line                      int
	}
	index := map[identity]int{}
	for _, finding := range findings {
		id := identity{finding.File, finding.Category, finding.Title, finding.Detail, finding.Line}
		if i, seen := index[id]; !seen {
			index[id], once = len(once), append(once, finding)
		} else if finding.Severity.Rank() > once[i].Severity.Rank() {
			once[i] = finding
		}
	}
	return once
}

// place corrects a finding's lines, and reports whether it counts.
func (c *Change) place(finding *schema.Finding, extent Extent) bool {
	c.load()
	_, touched := c.entries[finding.File]
	always := finding.File == "" || finding.File == "." || finding.Category == compileError || c.folders[finding.File] || touched && GaveUp(*finding)
	if !touched && !always && extent != Everywhere {
		return false
	}
	f := c.file(finding.File)
	if finding.Line > 0 {
		// A range starts at the first of its lines that is reviewed.
		first, reviewed := anchor.Through(finding.Line, f.toReviewed)
		for line := finding.Line + 1; !reviewed && line <= finding.EndLine; line++ {
			first, reviewed = anchor.Through(line, f.toReviewed)
		}
		if !reviewed && !always {
			return false
		}
		finding.Line = first
		if finding.EndLine, reviewed = anchor.Through(finding.EndLine, f.toReviewed); !reviewed {
			finding.EndLine = max(finding.EndLine-1, first)
		}
	}
	if always || extent != ChangedLines || f.added == nil || finding.Line == 0 {
		return always || !f.foreign
	}
	return slices.ContainsFunc(f.added, func(line patch.Line) bool {
		return finding.Line <= line.New && line.New <= max(finding.Line, finding.EndLine)
	})
}

func (c *Change) load() {
	if c.files != nil {
		return
	}
	c.files, c.entries, c.folders = map[string]*file{}, map[string][]schema.File{}, map[string]bool{}
	// A scanner reads what reviewers cannot, such as a binary.
	for _, skip := range c.Subject.Skipped {
		if !subject.ByRule(skip) {
			c.entries[skip.Path] = nil
		}
	}
	renamed := map[string]string{}
	for _, entry := range c.Subject.Files {
		if strings.HasPrefix(entry.Change, string(patch.Renamed)) {
			renamed[entry.OldPath] = entry.Path
		}
	}
	// In a series, a patch is also one of the file under each of its later names.
	for _, entry := range c.Subject.Files {
		for name, seen := entry.Path, map[string]bool{}; !seen[name]; name = cmp.Or(renamed[name], name) {
			c.entries[name], seen[name] = append(c.entries[name], entry), true
		}
	}
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(c.entries)), maps.Keys(renamed)) {
		for end := strings.LastIndex(name, "/"); end > 0; end = strings.LastIndex(name[:end], "/") {
			c.folders[name[:end]] = true
		}
	}
}

func (c *Change) file(path string) *file {
	if c.load(); c.files[path] != nil {
		return c.files[path]
	}
	f, entries := &file{}, c.entries[path]
	c.files[path] = f
	if len(entries) == 1 && entries[0].Change == Rewritten {
		return f
	}
	// In a series of patches, the lines of the earlier ones have moved.
	if c.Subject.Kind == schema.SubjectDiff && len(entries) == 1 {
		f.added = []patch.Line{}
		for _, hunk := range patch.Hunks(entries[0].Text) {
			for _, line := range hunk.Lines {
				switch line.Op {
				case patch.Added:
					f.added = append(f.added, line)
				case patch.Removed:
					f.removed = append(f.removed, line)
				}
			}
		}
	}
	if c.Working != nil && path != "" {
		c.compare(path, f)
	}
	return f
}
