package memory

import (
	"cmp"
	"context"
	"regexp"
	"slices"

	"example.com/prr/internal/policy/secret"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/patch"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/internal/review/anchor"
	"example.com/prr/internal/review/locate"
	"example.com/prr/schema"
)

// Code is the version of the code under review, and the way to earlier ones.
type Code struct {
	// Dir is the top of the repository, or empty where git is not to be asked.
	Dir     string
	Subject schema.Subject
	Files   locate.Files
	// Screen hid the secrets in Subject and Files. It may be nil.
	Screen *secret.Screen
	// Rules says which files are excluded, and so must not be quoted to a model.
	Rules schema.SubjectRules
	// reviewed is the last complete review, and sinceBase all that git says the change does. Only NewRecall sets them.
	reviewed  []schema.ReviewedFile
	sinceBase func() edits
}

// IsCommit reports whether a subject's Head is a commit's id.
func IsCommit(head string) bool { return commitID.MatchString(head) }

var commitID = regexp.MustCompile(`^[0-9a-f]{40}([0-9a-f]{24})?$`)

// edits is what git says has happened to each file since some commit, by its path then.
// It is nil where git cannot say.
type edits map[string]edit

// edit is a file's diff, parsed once for all the findings in it.
type edit struct {
	git.FileDiff
	hunks   []patch.Hunk
	changes []Change
}

// since asks git about some files or, given none, about all.
func (c Code) since(ctx context.Context, commit string, paths ...string) edits {
	// Any other subject may be of files that git has never seen.
	if c.Dir == "" || !c.isGitDiff() || !IsCommit(commit) {
		return nil
	}
	repo, err := git.Open(ctx, c.Dir)
	if err != nil {
		return nil
	}
	wanted := func(f patch.File) bool { return !c.excludes(f.Path) || c.shows(f.Path) }
	diffs, err := repo.Diff(ctx, commit, c.Subject.Head, git.Scope{Paths: paths, Wanted: wanted, Unreviewed: c.excludes})
	if err != nil {
		return nil // usually the commit is gone, and the code itself has to do
	}
	found := edits{}
	for _, d := range diffs {
		path := d.Path
		if d.Status == patch.Renamed {
			path = d.OldPath
		}
		if c.Subject.Head == git.Working && (d.Status == patch.Renamed || d.Status == patch.Deleted) {
			if _, exists := c.Files.Read(path, false); exists {
				return nil // git takes a file that has become untracked for gone
			}
		}
		// A secret that spans lines is known only while they are together.
		d.Hunks = c.Screen.Text(patch.WithoutCutWords(d.Hunks))
		hunks := patch.Hunks(d.Hunks)
		found[path] = edit{d, hunks, changesIn(d.Path, hunks)}
	}
	if c.Subject.Head == git.Working && c.hasUntrackedMove(found) {
		return nil
	}
	return found
}

// hasUntrackedMove reports whether most of a file that git takes for deleted is in a new one that git does not know.
func (c Code) hasUntrackedMove(e edits) bool {
	for _, file := range c.Subject.Files {
		if _, known := e[file.Path]; known || !isCreated(file) {
			continue
		}
		has := map[string]bool{}
		for _, line := range changesIn(file.Path, patch.Hunks(file.Text)) {
			has[line.Text] = true
		}
		moved := func(line Change) bool { return has[line.Text] }
		for _, d := range e {
			if d.Status == patch.Deleted && 2*len(slices.DeleteFunc(slices.Clone(d.changes), moved)) < len(d.changes) {
				return true
			}
		}
	}
	return false
}

// isGitDiff reports whether the subject's files are known whole on both sides. A first commit has no base.
func (c Code) isGitDiff() bool {
	return c.Subject.Base != "" || c.Subject.Kind == schema.SubjectDiff && c.Subject.Head != ""
}

// follows reports whether a commit came after the subject's base, so that what has changed since holds nothing of the base's own.
func (c Code) follows(ctx context.Context, commit string) bool {
	repo, err := git.Open(ctx, c.Dir)
	if err != nil {
		return false
	}
	common, err := repo.MergeBase(ctx, c.Subject.Base, commit)
	return err == nil && common == c.Subject.Base
}

// isPatch reports whether the subject is a diff of which only the hunks are known.
func (c Code) isPatch() bool { return c.Subject.Kind == schema.SubjectDiff && !c.isGitDiff() }

// linesFor returns the lines of a file in which to look for a finding. Of a series of patches, the old side is that of the latest that has it.
func (c Code) linesFor(f schema.Finding, path string) map[int]string {
	for _, file := range slices.Backward(c.Subject.Files) {
		if c.isPatch() && f.Side == "old" && file.Path == path {
			one := c
			one.Subject.Files = []schema.File{file}
			lines := one.lines(path, true)
			if _, found := anchor.Occurrence(f, lines); found {
				return lines
			}
		}
	}
	return c.lines(path, f.Side == "old")
}

// onNewSide returns where a line of the base is now, and whether the change keeps it.
func (c Code) onNewSide(path string, old int) (line int, kept bool) {
	patches := c.patchesOf(path)
	// In a series, the number is that of the first patch that shows it.
	first := slices.IndexFunc(patches, func(hunks []patch.Hunk) bool {
		return slices.ContainsFunc(hunks, func(h patch.Hunk) bool {
			return slices.ContainsFunc(h.Lines, func(l patch.Line) bool { return l.Op != patch.Added && l.Old == old })
		})
	})
	line = old
	for _, hunks := range patches[max(first, 0):] {
		if line, kept = anchor.Through(line, hunks); !kept {
			return line, false
		}
	}
	return line, true
}

// patchesOf returns the hunks of each of the subject's entries for a file.
func (c Code) patchesOf(path string) (patches [][]patch.Hunk) {
	for _, file := range c.Subject.Files {
		if file.Path == path {
			patches = append(patches, patch.Hunks(file.Text))
		}
	}
	return patches
}

// lines returns a file's lines by number, as far as they are known. It is nil for a file that
// cannot be read, and empty for one that is known to be gone or empty.
func (c Code) lines(path string, old bool) map[int]string {
	s, lines := c.Subject, map[int]string{}
	add := func(hunks ...patch.Hunk) {
		for _, h := range hunks {
			for _, line := range h.Lines {
				if old && line.Op != patch.Added {
					lines[line.Old] = line.Text
				} else if !old && line.Op != patch.Removed {
					lines[line.New] = line.Text
				}
			}
		}
	}
	i := slices.IndexFunc(s.Files, func(f schema.File) bool { return f.Path == path })
	// A patch need not match the folder, and reading a link would give the file that it leads to.
	onlyHunks := i >= 0 && (c.isPatch() || slices.ContainsFunc(s.Files, func(f schema.File) bool { return f.Path == path && subject.IsLink(f) }))
	switch {
	case path == "":
		add(patch.Whole(s.Text))
	case i >= 0 && s.Kind != schema.SubjectDiff:
		add(patch.Whole(s.Files[i].Text))
		return lines
	case onlyHunks && old:
		add(patch.Hunks(s.Files[i].Text)...)
	case onlyHunks:
		for _, hunks := range c.patchesOf(path) {
			earlier := lines
			lines = map[int]string{}
			for number, text := range earlier {
				if number, kept := anchor.Through(number, hunks); kept {
					lines[number] = text
				}
			}
			add(hunks...)
		}
	default:
		if old && i >= 0 {
			path = cmp.Or(s.Files[i].OldPath, path)
		}
		text, exists := c.Files.Read(path, old)
		if !exists && c.isGitDiff() || text == "" && !old && i >= 0 && isEmptied(s.Files[i]) {
			return lines
		}
		add(patch.Whole(text))
	}
	if len(lines) == 0 {
		return nil
	}
	return lines
}

// follow returns the line at which a finding's own first line is now. If that line has been edited,
// found is false, and the line is where it was, or 0.
func follow(f schema.Finding, lines map[int]string, e edits) (line int, found bool) {
	if e != nil && f.Side != "old" {
		// The text is compared too, since git shows no hunks for some files.
		line, found = anchor.Through(f.Line, e[f.File].hunks)
		first := f
		first.Code = slices.DeleteFunc(slices.Clone(f.Code), func(l schema.CodeLine) bool { return l.Number != f.Line })
		if found && anchor.Intact(first, lines, line) {
			return line, true
		}
		// Where git saw the line go, a copy that was there already must not take its place.
		if moved, ok := anchor.Occurrence(f, lines); ok && (found || e[f.File].adds(moved)) {
			return moved, true
		}
		return min(line, len(lines)), false
	}
	if line, found = anchor.Occurrence(f, lines); found {
		return line, true
	}
	if line, ok := anchor.Gap(f, lines); ok {
		return line, false
	}
	return 0, false
}

func (e edit) adds(number int) bool {
	return slices.ContainsFunc(e.changes, func(line Change) bool { return !line.Removed && line.Line == number })
}

// isEmptied reports whether a diff shows that its file has no lines.
func isEmptied(f schema.File) bool {
	return isCreated(f) && f.Text == "" || edit{hunks: patch.Hunks(f.Text)}.empties()
}

// empties reports whether the edit leaves a file with no lines.
func (e edit) empties() bool {
	return len(e.hunks) == 1 && !slices.ContainsFunc(e.hunks[0].Lines, func(line patch.Line) bool { return line.Op != patch.Removed })
}
