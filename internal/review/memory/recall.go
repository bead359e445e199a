package memory

import (
	"context"
	"maps"
	"slices"
	"sync"

	"example.com/prr/internal/repo/patch"
	"example.com/prr/internal/repo/subject"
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
	if m.Reviewed != nil {
		code.reviewed = m.Reviewed.Files
	}
	code.sinceBase = sync.OnceValue(func() edits { return code.since(ctx, code.Subject.Base) })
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
		left := r.hasLeft(f, c, m.Reviewed, code, since[f.Head])
		c.Left, c.Unread = left && (f.Left || !c.Unread), left || c.Unread
		r.Findings = append(r.Findings, c)
	}
	return r
}

// hasLeft reports whether a finding's file is out of the subject with no sign that its change was undone.
// A change that a new base holds has left the subject too, so only an edit of its own file is such a sign.
func (r *Recall) hasLeft(was schema.Remembered, now Carried, then *schema.Reviewed, code Code, e edits) bool {
	wasReviewed := code.wasReviewed(now.File)
	rebased := then != nil && then.Base != code.Subject.Base
	switch {
	case code.isPatch(): // a linter reads the folder, whatever the patch holds
		return code.omits(now.File) && now.Linted.Severity == "" && (was.Left || wasReviewed || now.InDiff)
	case !code.lacks(now.File):
		return false
	case now.Side == "old":
		return now.Edited // the base itself has lost the line
	case now.InDiff && !now.Edited:
		edited := then != nil && len(now.Edits) > 0 || slices.ContainsFunc(r.changedSince(now), func(line Change) bool { return line.File == now.File })
		return was.Left || rebased || !edited
	case !was.Left && (!rebased || !wasReviewed) || !code.isGitDiff():
		return false
	}
	_, touched := e[was.File]
	_, exists := code.Files.Read(now.File, false)
	return exists && !touched && (was.Edited || !now.Edited)
}

// among returns those of the lines that the edits add to or remove from the same file.
func (e edits) among(lines []Change) []Change {
	changed := map[Change]bool{}
	for _, d := range e {
		for _, line := range d.changes {
			changed[line.unplaced()] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(lines), func(line Change) bool { return !changed[line.unplaced()] })
}

func (c Change) unplaced() Change {
	c.Line = 0
	return c
}

// ofBranch returns what the digests miss of the branch's own edits, among those of a new base:
// the rows of files that have no record, and the removal of lines that the branch had added.
func (e edits) ofBranch(code Code) (lines []Change) {
	for _, c := range contents(code.Subject) {
		if !code.wasReviewed(c.Path) {
			lines = append(lines, c.newLines(nil)...)
		}
	}
	for _, f := range code.reviewed {
		rows := digests(f.Lines, rowBytes)
		for _, line := range e[f.Path].changes {
			if line.Removed && slices.Contains(rows, sum(rowBytes, string(patch.Added)+line.Text)) {
				lines = append(lines, line)
			}
		}
	}
	return e.among(lines)
}

// setScope works out what has changed, and so what reviewers get.
func (r *Recall) setScope(ctx context.Context, m *schema.Memory, policy string, code Code, sinceLast edits) {
	then := m.Reviewed
	if then == nil {
		// With no review to compare with, the recheck still gets what git can tell.
		sameBase := sinceLast != nil && code.follows(ctx, m.Head)
		for _, path := range slices.Sorted(maps.Keys(sinceLast)) {
			if d := sinceLast[path]; code.shows(d.Path) || sameBase && code.undone(d.Path) {
				r.addEdit(d)
			}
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
		} else if then.Kind == code.Subject.Kind {
			own := sinceReviewed.ofBranch(code)
			r.Changed, r.Later = append(r.Changed, own...), r.Later+digestLines(own)
		}
		if sinceReviewed != nil || then.Kind != code.Subject.Kind {
			r.Changed = sinceReviewed.among(r.Changed)
		}
	}
	if code.isPatch() {
		r.Changed = code.lasting(r.Changed)
	}
	switch {
	case then.Policy == "":
		r.ReviewAll("the last review was incomplete, or failed for a reason other than its findings")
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
		// With another old name, git's edit would hide what became of that name, and the rows are against another file.
		sameOrigin := was.Digest == "" || was.OldPath == c.OldPath
		if was.Digest != "" && sameOrigin && e[c.Path].Path == c.Path && r.addEdit(e[c.Path]) {
			continue
		}
		r.Changes.Files = append(r.Changes.Files, c.trimmed(was))
		// A file with no record may only have been left out of that review, so only git can say what is new in it.
		if len(all[c.Path]) > 0 && sameOrigin {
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
		case d.Status == patch.Renamed && d.Path != f.OldPath && code.shows(d.Path): // its new name has been shown whole
		case d.Path != f.Path || !r.addEdit(d):
			unseen = f.Path
		}
	}
	r.Later = digestLines(append(perhapsNew, r.Changed...))
	return unseen
}

// addEdit adds git's account of how a file has changed, and reports false if it has none.
func (r *Recall) addEdit(d edit) bool {
	if d.Hunks == "" {
		return false
	}
	text := patch.Around(d.hunks, margin, func(line patch.Line) bool { return line.Op != patch.Kept })
	r.Changes.Files = append(r.Changes.Files, schema.File{Path: d.Path, OldPath: d.OldPath, Change: subject.Describe(d.FileDiff), Text: text})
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
