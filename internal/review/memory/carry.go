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
	Changed []Change `json:"changed_lines"`
	// Intact holds the cited lines that are still in or near their place, even if others have been edited.
	Intact []string `json:"intact"`
	// Unread says that this review leaves its file out.
	Unread bool `json:"unread"`
	// Newer holds, for a finding with a Head of its own, the changed lines that git says are newer than that.
	Newer []Change `json:"newer,omitempty"`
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
		f.Code, f.Replacement = nil, ""
	}
	return f
}

// carry follows a finding to its place. One in a file that cannot be read stays where it was.
// changed holds the lines of any file that are newer than it.
func (c Code) carry(now Carried, e edits, changed []Change) Carried {
	was := now.Remembered
	if !was.History.Closed() {
		now.History, now.Why = schema.HistoryCarried, "nothing has shown it to be fixed"
	}
	now = c.locate(now, e, changed)
	if c.excludes(now.File) && !c.shows(now.File) {
		// It is still followed, for a linter or a test to close, but takes no new text from its file.
		now.Nearby, now.Edits, now.Changed = "", nil, nil
		now.Code = slices.DeleteFunc(slices.Clone(now.Code), func(line schema.CodeLine) bool {
			return !slices.ContainsFunc(was.Code, func(known schema.CodeLine) bool { return known.Text == line.Text })
		})
	}
	if was.History == schema.HistoryFixed && was.Proof != nil {
		proof := *was.Proof
		if e == nil && proof.File == was.File && len(proof.Code) == 0 {
			proof.File = now.File
		}
		if now.Proof = c.followProof(proof, now, e); now.Proof == nil {
			now.History, now.Why = schema.HistoryCarried, "it was fixed, and the change that fixed it has been undone"
		}
	}
	if was.History == schema.HistoryFixed && was.Edited && !now.Edited {
		now.History, now.Why = schema.HistoryCarried, "it was fixed, and the code that it cites is back"
	}
	return now
}

// locate gives a finding its present place, and notes what has changed there.
func (c Code) locate(now Carried, e edits, changed []Change) Carried {
	was := now.Remembered
	f, old, span := restore(was), was.Side == "old", max(was.EndLine-was.Line, 0)
	cited := slices.DeleteFunc(slices.Clone(f.Code), func(l schema.CodeLine) bool { return !l.Cited })
	if len(cited) > 0 {
		f.Line = cited[0].Number
		span = max(span, cited[len(cited)-1].Number-f.Line)
	}
	now.File = c.renamed(f, e)
	now.Unread = c.leavesOut(now.File)
	lines := c.linesFor(f, now.File)
	if lines == nil && !e[f.File].empties() || f.Line == 0 {
		return now
	}
	known := e
	if was.Edited {
		known = nil // its code is from before the commit that git compares with
	}
	line, found := follow(f, lines, known)
	if was.Edited && was.Line > 0 && e != nil && !old {
		// A copy that was elsewhere already is not the line come back.
		if at, _ := anchor.Through(was.Line, e[f.File].hunks); !found || line != at && !e[f.File].adds(line) {
			line, found = at, false
			// A fixed finding's lines are back if they are written again close by, whatever their neighbours.
			for _, n := range nearby(at, at) {
				written := func(l schema.CodeLine) bool { return e[f.File].adds(n + l.Number - f.Line) }
				if !found && was.History == schema.HistoryFixed && anchor.Intact(f, lines, n) && slices.ContainsFunc(cited, written) {
					line, found = n, true
				}
			}
		}
	}
	if _, shown := lines[f.Line]; c.isPatch() && !found && !was.InDiff && !shown {
		return now // it was placed from the folder's copy, beyond the hunks
	}
	now.Edited = !found || !anchor.Intact(f, lines, line)
	now.Line, now.EndLine = min(line, lastLine(lines)), min(line+span, lastLine(lines))
	if now.Line == 0 {
		now.EndLine = 0
	}
	now.Nearby = excerpt(lines, now.Line, now.EndLine)
	if !now.Edited {
		now.Code = renumbered(f.Code, line-f.Line, lines)
	}
	for _, l := range cited {
		if lines[l.Number+line-f.Line] != l.Text { // even in its white space
			now.Replacement = ""
		}
		if slices.ContainsFunc(nearby(line, line+span), func(n int) bool { return anchor.Reads(lines[n], l.Text) }) {
			now.Intact = append(now.Intact, l.Text)
		}
	}
	if old {
		now.Changed = c.restoredLines(f, now)
	} else if !c.isPatch() { // a patch shows too little of a file to tell that a line is gone
		now.Changed = c.editedLines(f, now, lines, e)
	}
	if e != nil {
		changed = e[f.File].changes
	}
	now.Edits = c.nearbyEdits(now, f.Code, lines, changed)
	return now
}

// renamed returns the name that a finding's file has now.
func (c Code) renamed(f schema.Finding, e edits) string {
	if d := e[f.File]; d.Status == patch.Renamed {
		return d.Path
	}
	if lines := c.lines(f.File, false); f.File == "" || lines == nil || len(lines) > 0 || c.stillHas(f.File) {
		return f.File
	}
	for _, file := range c.Subject.Files {
		if file.OldPath == f.File {
			return file.Path
		}
	}
	// The subject has no name that a file had only within the change, so only its code can tell.
	var names []string
	for _, file := range c.reviewed {
		if file.Path == f.File && file.OldPath != "" {
			names = append(names, file.OldPath)
		}
	}
	for _, file := range c.Subject.Files {
		if isCreated(file) || file.OldPath != "" {
			names = append(names, file.Path)
		}
	}
	for _, name := range names {
		if e == nil && len(f.Code) > 1 {
			if _, found := anchor.Occurrence(f, c.lines(name, f.Side == "old")); found {
				return name
			}
		}
	}
	return f.File
}

func isCreated(f schema.File) bool { return strings.HasPrefix(f.Change, string(patch.Created)) }

// editedLines returns the cited lines that are gone, and the one in their place.
func (c Code) editedLines(f schema.Finding, now Carried, lines map[int]string, e edits) (changed []Change) {
	if !now.Edited {
		return nil
	}
	recorded := map[int]string{}
	for _, line := range f.Code {
		recorded[line.Number] = line.Text
	}
	// A line that has a copy is gone for certain only if its neighbours have closed up.
	above, below := recorded[f.Line-1], recorded[f.Line+1]
	closedUp := hasWords(above) && hasWords(below) && slices.ContainsFunc([]int{now.Line, now.Line + 1}, func(n int) bool {
		return anchor.Reads(lines[n-1], above) && anchor.Reads(lines[n], below)
	})
	for _, line := range f.Code {
		// Without git, a file that is gone may have any other name.
		renamed := func(file schema.File) bool { return anchor.Count(line.Text, c.lines(file.Path, false)) > 0 }
		if !line.Cited || e == nil && len(lines) == 0 && !c.stillHas(now.File) && slices.ContainsFunc(c.Subject.Files, renamed) {
			continue
		}
		if anchor.Count(line.Text, lines) == 0 || line.Number == f.Line && closedUp {
			changed = append(changed, Change{File: now.File, Text: line.Text, Removed: true})
		}
	}
	if text, ok := lines[now.Line]; ok && anchor.Count(text, recorded) == 0 && (e == nil || e[f.File].adds(now.Line)) {
		changed = append(changed, Change{File: now.File, Text: text, Line: now.Line})
	}
	return changed
}

// restoredLines returns the lines that a finding cites in the base, once the change removes none of them.
// Until then, one that is kept may always have been.
func (c Code) restoredLines(f schema.Finding, now Carried) (changed []Change) {
	if now.Edited || now.Unread {
		return nil
	}
	after := c.lines(now.File, false)
	for _, line := range f.Code {
		if !line.Cited {
			continue
		}
		n, kept := c.onNewSide(now.File, now.Line+line.Number-f.Line)
		if !kept || !anchor.Reads(after[n], line.Text) {
			return nil
		}
		changed = append(changed, Change{File: now.File, Text: line.Text, Line: n})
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
