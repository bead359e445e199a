package linter

import (
	"path"
	"slices"
	"strings"

	"example.com/prr/internal/base/lazy"
	"example.com/prr/internal/repo/patch"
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

// Change is what is under review, as a linter met it.
type Change struct {
	Subject schema.Subject
	// Differing lists the files that the linter may have read in another version.
	Differing []string
	// Whole lists other files whose hunks do not say what is new to it.
	Whole []string
	// Moves holds, by path, the hunks that lead from a merge that the linter read to the reviewed commit.
	Moves map[string]string

	// lines holds the lines that count in each touched file. It holds nil where all do.
	lines   map[string][]int
	folders map[string]bool
	moves   map[string][]patch.Hunk
}

// compileError is the rule under which golangci-lint reports that it could check nothing else in a package.
const compileError = "typecheck"

// syntaxFault matches the rule, or the start of the message, by which a linter says that it could not parse a file.
var syntaxFault = lazy.Regexp(`(?i)^(\w: )?(\w+/)?(syntax(:|$)|(\w+ )?(\w*syntax[ -]?error|pars(e|ing) error)|invalid-syntax|e999 )`)

// GaveUp reports whether a finding says that the linter could not parse or compile some code, and so did not check it.
func GaveUp(f schema.Finding) bool {
	return f.Category == compileError || syntaxFault().MatchString(f.Category) || syntaxFault().MatchString(f.Title)
}

// Keep returns the findings within an extent and those outside it, each once, with the lines of the reviewed version.
func (c *Change) Keep(findings []schema.Finding, extent Extent) (kept, outside []schema.Finding) {
	if c.Subject.Kind == schema.SubjectText {
		extent = Everywhere // a text has no lines of the repository to keep to
	}
	c.load()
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
	if moves := c.moves[finding.File]; moves != nil && finding.Line > 0 {
		finding.Line, _ = anchor.Through(finding.Line, moves)
		finding.EndLine, _ = anchor.Through(finding.EndLine, moves)
	}
	if extent == Everywhere || finding.File == "" || finding.File == "." || finding.Category == compileError || c.folders[finding.File] {
		return true
	}
	lines, touched := c.lines[finding.File]
	for dir := path.Dir(finding.File); !touched && dir != path.Dir(dir); dir = path.Dir(dir) {
		_, touched = c.lines[dir] // a submodule
	}
	return touched && (extent == ChangedFiles || lines == nil || finding.Line == 0 || GaveUp(*finding) ||
		slices.ContainsFunc(lines, func(line int) bool { return finding.Line <= line && line <= max(finding.Line, finding.EndLine) }))
}

func (c *Change) load() {
	c.lines, c.folders, c.moves = map[string][]int{}, map[string]bool{}, map[string][]patch.Hunk{}
	touch := func(name string) {
		for end := strings.LastIndex(name, "/"); end > 0; end = strings.LastIndex(name[:end], "/") {
			c.folders[name[:end]] = true
		}
	}
	// A scanner reads what reviewers cannot, such as a binary.
	for _, skip := range c.Subject.Skipped {
		if !subject.ByRule(skip) {
			c.lines[skip.Path] = nil
			touch(skip.Path)
		}
	}
	for _, file := range c.Subject.Files {
		touch(file.Path)
		touch(file.OldPath)
		_, again := c.lines[file.Path]
		c.lines[file.Path] = nil
		if c.Subject.Kind == schema.SubjectDiff && isPlainEdit(file) && !again && !slices.Contains(c.Differing, file.Path) && !slices.Contains(c.Whole, file.Path) {
			c.lines[file.Path] = touchedLines(file.Text)
		}
	}
	for name, hunks := range c.Moves {
		c.moves[name] = patch.Hunks(hunks)
	}
}

// isPlainEdit reports whether a file's hunks are all that a linter could find new in it. A copy or a new mode, for example, is more.
func isPlainEdit(file schema.File) bool {
	status := patch.Status(file.Change)
	return status == patch.Modified || status == patch.Renamed && path.Ext(file.OldPath) == path.Ext(file.Path)
}

// touchedLines returns the lines that hunks add, and those on each side of a removal that nothing replaces. It is never nil.
func touchedLines(hunks string) []int {
	lines := []int{}
	for _, hunk := range patch.Hunks(hunks) {
		for i, line := range hunk.Lines {
			if line.Op == patch.Added {
				lines = append(lines, line.New)
			} else if line.Op == patch.Removed && (i+1 == len(hunk.Lines) || hunk.Lines[i+1].Op == patch.Kept) {
				lines = append(lines, line.New-1, line.New)
			}
		}
	}
	return lines
}
