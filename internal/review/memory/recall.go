package memory

import (
	"context"
	"maps"
	"slices"
	"strings"

	"example.com/prr/internal/repo/patch"
	"example.com/prr/schema"
)

// Recall is a previous review, set against the code as it is now. It is stored with a run, so that
// resuming does not depend on what the repository holds by then.
type Recall struct {
	Scope schema.Scope `json:"scope"`
	Note  string       `json:"note"`
	// Changes holds what has changed since the last complete review, and Changed the lines that were added or removed.
	Changes  schema.Subject `json:"changes"`
	Changed  []Change       `json:"changed_lines"`
	Findings []Carried      `json:"findings"`
	// Older is the memory's Reviewed.Later.
	Older string `json:"older"`
	// Later is what Reviewed.Later becomes if this review raises a finding and is incomplete.
	Later string `json:"later"`
}

// Change is a line that was added or removed.
type Change struct {
	File    string `json:"file"`
	Text    string `json:"text"`
	Removed bool   `json:"removed"`
	// Line is its number now or, if it was removed, that of the next line. It is 0 where that is not known.
	Line int `json:"line"`
}

// NewRecall compares the code with a memory. policy is the digest of the policy now.
func NewRecall(ctx context.Context, m *schema.Memory, policy string, code Code) *Recall {
	r := &Recall{Changes: code.Subject}
	r.Changes.Files, r.Changes.Skipped = nil, nil
	sinceLast := code.since(ctx, m.Head)
	r.setScope(ctx, m, policy, code, sinceLast)
	since := map[string]edits{"": sinceLast}
	for _, f := range m.Findings {
		if _, asked := since[f.Head]; !asked {
			since[f.Head] = code.since(ctx, f.Head)
		}
		c := Carried{Remembered: f}
		c.Late = m.Reviewed != nil && (f.Late || number(f.ID) > m.Reviewed.Raised)
		if f.Head != "" {
			c.Newer = since[f.Head].among(r.Changed)
		}
		c = code.carry(c, since[f.Head], r.changedSince(c))
		// A change that a new base holds has left the subject too, so only an edit of its own file shows that it was undone.
		rebased := m.Reviewed != nil && m.Reviewed.Base != code.Subject.Base
		edited := len(c.Edits) > 0 || slices.ContainsFunc(r.changedSince(c), func(line Change) bool { return line.File == c.File })
		if (rebased || !edited) && c.InDiff && !c.Edited && c.Side != "old" && code.lacks(c.File) {
			c.Unread = true
		}
		r.Findings = append(r.Findings, c)
	}
	return r
}

// among returns those of the lines that the edits add or remove.
func (e edits) among(lines []Change) []Change {
	changed := map[string]bool{}
	for _, d := range e {
		for _, line := range d.changes {
			changed[line.Text] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(lines), func(line Change) bool { return !changed[line.Text] })
}

// setScope works out what has changed, and so what reviewers get.
func (r *Recall) setScope(ctx context.Context, m *schema.Memory, policy string, code Code, sinceLast edits) {
	then := m.Reviewed
	if then == nil {
		// With no review to compare with, the recheck still gets what git can tell.
		for _, f := range code.Subject.Files {
			r.addEdit(sinceLast, f)
		}
		r.ReviewAll("there is no record of a complete review")
		return
	}
	r.Older = then.Later
	sinceReviewed := sinceLast
	if then.Head != m.Head {
		sinceReviewed = code.since(ctx, then.Head)
	}
	var unseen string
	if then.Base == code.Subject.Base && then.Kind == code.Subject.Kind {
		unseen = r.compare(then, code, sinceReviewed)
	} else {
		// After a rebase, git's answer holds the base's changes too. But a row may be new only
		// because the subject reaches further back, so git has to agree wherever it can be asked.
		unseen = r.compare(then, code, nil)
		if sinceReviewed == nil {
			sinceReviewed = code.since(ctx, then.Base)
		}
		if sinceReviewed != nil || then.Kind != code.Subject.Kind {
			r.Changed = sinceReviewed.among(r.Changed)
		}
	}
	switch {
	case then.Policy == "":
		r.ReviewAll("the last review failed for a reason other than its findings")
	case then.Policy != policy:
		r.ReviewAll("the recipe, its inputs or the policy changed")
	case unseen != "":
		r.ReviewAll("the change to " + unseen + " was undone, and git cannot show how")
	case len(r.Changes.Files) == 0:
		r.Scope, r.Note = schema.ScopeNothing, "Nothing has changed since the last complete review, so no reviewer was asked."
	case code.Subject.Kind == schema.SubjectText:
		r.ReviewAll("a text is read as a whole")
	default:
		r.Scope, r.Note = schema.ScopeChanges, "Reviewers were given only what changed since the last complete review."
	}
}

// ReviewAll gives reviewers the whole subject, for a reason.
func (r *Recall) ReviewAll(reason string) {
	r.Scope, r.Note = schema.ScopeAll, "Reviewers were given everything again, since "+reason+"."
}

// compare fills in what has changed. It returns a file whose change it has no way to show, if any.
func (r *Recall) compare(then *schema.Reviewed, code Code, e edits) (unseen string) {
	// A series of patches has several entries for one file.
	reviewed := map[string][]schema.ReviewedFile{}
	for _, f := range then.Files {
		reviewed[f.Path] = append(reviewed[f.Path], f)
	}
	all := maps.Clone(reviewed)
	var perhapsNew []Change
	for _, d := range e {
		perhapsNew = append(perhapsNew, d.changes...)
	}
	for _, c := range contents(code.Subject) {
		var was schema.ReviewedFile
		if entries := reviewed[c.Path]; len(entries) > 0 {
			was, reviewed[c.Path] = entries[0], entries[1:]
		}
		// On the same base, lines that are the same but elsewhere have been moved.
		if was.Digest == c.digest() && (was.Places == c.places() || then.Base != code.Subject.Base || then.Base == "") {
			continue
		}
		if was.OldPath != "" && was.OldPath != c.OldPath {
			unseen = was.OldPath
		}
		// git's edit of one name would hide that the other has been deleted since.
		if was.Digest != "" && e[c.OldPath].Status != patch.Deleted && r.addEdit(e, c.File) {
			continue
		}
		r.Changes.Files = append(r.Changes.Files, c.trimmed(was))
		// A file with no record may only have been left out of that review, so only git can say what is new in it.
		if was.Digest != "" {
			r.Changed = append(r.Changed, c.newLines(all[c.Path])...)
			continue
		}
		perhapsNew = append(perhapsNew, c.newLines(nil)...)
		for _, d := range e {
			if d.Path == c.Path {
				r.Changed = append(r.Changed, d.changes...)
			}
		}
	}
	for _, f := range then.Files {
		switch d := e[f.Path]; {
		case len(reviewed[f.Path]) == 0:
		case code.isPatch(): // nothing tells a part that was dropped from one that is only left out
			unseen = f.Path
		case !code.undone(f.Path):
		case d.Status == patch.Renamed && !code.lacks(d.Path): // its new name has been shown whole
		case !r.addEdit(e, schema.File{Path: f.Path, Change: string(d.Status)}):
			unseen = f.Path
		}
	}
	r.Later = digestLines(append(perhapsNew, r.Changed...))
	return unseen
}

// undone reports whether a file has left the subject because it is as on the base again, and not
// because this review is of fewer files.
func (c Code) undone(path string) bool {
	if c.Subject.Base == "" || slices.ContainsFunc(c.Subject.Skipped, func(s schema.Skip) bool { return s.Path == path }) {
		return false
	}
	before, existed := c.Files.Read(path, true)
	after, exists := c.Files.Read(path, false)
	return before == after && existed == exists
}

// addEdit adds git's account of how a file has changed, and reports false if it has none.
func (r *Recall) addEdit(e edits, f schema.File) bool {
	d := e[f.Path]
	if d.Hunks == "" || d.Path != f.Path {
		return false
	}
	_, notes, hasNotes := strings.Cut(f.Change, ", ")
	if f.Change = string(d.Status); hasNotes {
		f.Change += ", " + notes
	}
	f.OldPath, f.Text = "", patch.Around(d.hunks, margin, func(line patch.Line) bool { return line.Op != patch.Kept })
	r.Changes.Files = append(r.Changes.Files, f)
	r.Changed = append(r.Changed, d.changes...)
	return true
}

func changesIn(path string, hunks []patch.Hunk) (changed []Change) {
	for _, h := range hunks {
		for _, line := range h.Lines {
			if line.Op != patch.Kept {
				changed = append(changed, Change{File: path, Text: line.Text, Removed: line.Op == patch.Removed, Line: line.New})
			}
		}
	}
	return changed
}
