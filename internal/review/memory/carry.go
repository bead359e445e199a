package memory

import (
	"fmt"
	"slices"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/repo/patch"
	"example.com/prr/internal/review/anchor"
	"example.com/prr/schema"
)

// Carried is a remembered finding at its place in the code under review. Its Code stays as it
// was while the cited lines are edited, so that it can be recognised if they come back.
type Carried struct {
	schema.Remembered
	// Nearby is the code around it now, with line numbers.
	Nearby string `json:"nearby"`
	// Changed holds those of its own lines that have been edited, as they were and as they are.
	Changed []string `json:"changed"`
	// Late says that it was raised after the last complete review, and Unread that this review leaves its file out.
	Late   bool `json:"late"`
	Unread bool `json:"unread"`
	// Newer holds, for a finding with a Head of its own, the changed lines that git says are newer than that.
	Newer []string `json:"newer,omitempty"`
}

const (
	// A finding is shown with nearbyMargin lines on each side, and at most maxNearby in all.
	nearbyMargin, maxNearby = 8, 40
	maxLine                 = 500
)

// Finding returns it as a finding of this run.
func (c Carried) Finding() schema.Finding {
	f := restore(c.Remembered)
	if c.Edited {
		f.Code = nil
	}
	return f
}

// carry follows a finding to its place. One in a file that cannot be read stays where it was.
// changed holds the lines of any file that are newer than it.
func (c Code) carry(now Carried, e edits, changed []string) Carried {
	was := now.Remembered
	if !was.History.Closed() {
		now.History, now.Why = schema.HistoryCarried, "nothing has shown it to be fixed"
	}
	if was.History == schema.HistoryFixed && was.Proof != nil {
		if now.Proof = c.followProof(*was.Proof, e); now.Proof == nil {
			now.History, now.Why = schema.HistoryCarried, "it was fixed, and the change that fixed it has been undone"
		}
	}
	f, old := restore(was), was.Side == "old"
	if cited := slices.IndexFunc(f.Code, func(l schema.CodeLine) bool { return l.Cited }); cited >= 0 {
		f.Line = f.Code[cited].Number
	}
	now.File = c.renamed(f, e)
	now.Unread = c.leavesOut(now.File)
	lines := c.lines(now.File, old)
	if lines == nil || f.Line == 0 {
		return now
	}
	known := e
	if was.Edited {
		known = nil // its code is from before the commit that git compares with
	}
	line, found := follow(f, lines, known)
	if was.Edited && was.Line > 0 && e != nil && !old {
		// A copy that was elsewhere already is not the line come back.
		if at, _ := anchor.Through(was.Line, patch.Hunks(e[f.File].Hunks)); !found || line != at && !isAdded(line, e[f.File].Hunks) {
			line, found = at, false
		}
	}
	now.Edited = !found || !anchor.Intact(f, lines, line)
	now.Line, now.EndLine = min(line, lastLine(lines)), min(line+max(was.EndLine-was.Line, 0), lastLine(lines))
	if now.Line == 0 {
		now.EndLine = 0
	}
	now.Nearby = excerpt(lines, now.Line, now.EndLine)
	if !now.Edited {
		now.Code = renumbered(f.Code, line-f.Line, lines)
	}
	if was.History == schema.HistoryFixed && was.Edited && !now.Edited {
		now.History, now.Why = schema.HistoryCarried, "it was fixed, and the code that it cites is back"
	}
	now.Changed = c.editedLines(f, now, lines)
	if !old && !now.Unread {
		now.Edits = c.nearbyEdits(now, f.Code, lines, changed)
	}
	return now
}

// leavesOut reports whether a file could be part of the subject and is not, since this review is of other files.
func (c Code) leavesOut(path string) bool {
	s := c.Subject
	if path == "" || s.Kind != schema.SubjectFiles && s.Base == "" ||
		slices.ContainsFunc(s.Files, func(f schema.File) bool { return f.Path == path || f.OldPath == path }) ||
		slices.ContainsFunc(s.Skipped, func(skip schema.Skip) bool { return skip.Path == path }) {
		return false
	}
	_, exists := c.Files.Read(path, false)
	return exists && !c.undone(path)
}

// renamed returns the name that a finding's file has now.
func (c Code) renamed(f schema.Finding, e edits) string {
	if d := e[f.File]; d.Status == patch.Renamed {
		return d.Path
	}
	if lines := c.lines(f.File, false); f.File == "" || lines == nil || len(lines) > 0 {
		return f.File
	}
	for _, file := range c.Subject.Files {
		if file.OldPath == f.File {
			return file.Path
		}
	}
	// A file that the change adds has no old name, so only its code can tell.
	for _, file := range c.Subject.Files {
		if e == nil && len(f.Code) > 1 && strings.HasPrefix(file.Change, string(patch.Created)) {
			if _, found := anchor.Occurrence(f, c.lines(file.Path, false)); found {
				return file.Path
			}
		}
	}
	return f.File
}

// editedLines returns the cited lines that are gone and those in their place or, for a finding about
// removed lines, those that have been put back.
func (c Code) editedLines(f schema.Finding, now Carried, lines map[int]string) (changed []string) {
	var after map[int]string
	if f.Side == "old" {
		after = c.lines(now.File, false)
	}
	recorded := map[int]string{}
	for _, line := range f.Code {
		recorded[line.Number] = line.Text
		count := anchor.Count(line.Text, lines)
		if line.Cited && (f.Side != "old" && count == 0 || f.Side == "old" && count > 0 && anchor.Count(line.Text, after) >= count) {
			changed = append(changed, line.Text)
		}
	}
	if text, ok := lines[now.Line]; ok && now.Edited && f.Side != "old" && anchor.Count(text, recorded) == 0 {
		changed = append(changed, text)
	}
	return changed
}

// renumbered moves recorded code by some lines, and brings its neighbours up to date.
func renumbered(code []schema.CodeLine, by int, lines map[int]string) (moved []schema.CodeLine) {
	for _, line := range code {
		line.Number += by
		if text, ok := lines[line.Number]; ok {
			if !line.Cited && len(text) <= maxLine {
				line.Text = text
			}
			moved = append(moved, line)
		}
	}
	return moved
}

func lastLine(lines map[int]string) (last int) {
	for number := range lines {
		last = max(last, number)
	}
	return last
}

// nearby returns the numbers of the lines that a finding is shown with.
func nearby(first, last int) (numbers []int) {
	for n := first - nearbyMargin; first > 0 && n <= last+nearbyMargin && len(numbers) < maxNearby; n++ {
		numbers = append(numbers, n)
	}
	return numbers
}

func excerpt(lines map[int]string, first, last int) string {
	var b strings.Builder
	for _, n := range nearby(first, last) {
		if text, ok := lines[n]; ok {
			if len(text) > maxLine {
				text = plaintext.Line(text, maxLine)
			}
			fmt.Fprintf(&b, "%d | %s\n", n, text)
		}
	}
	return b.String()
}
