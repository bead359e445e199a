package memory

import (
	"regexp"
	"slices"
	"strings"

	"example.com/prr/internal/repo/patch"
	"example.com/prr/internal/review/anchor"
	"example.com/prr/schema"
)

// rowStart matches the number and the mark that a prompt puts before a line.
var rowStart = regexp.MustCompile(`^\s*(\d+ (\| |[-+ ])|[-+])`)

const (
	// leastQuoted is the fewest characters, white space aside, that count as a quotation of part of a line.
	leastQuoted = 8
	// maxEdits is how many of the latest changed lines near a finding are remembered.
	maxEdits = 20
	// laterBytes is the size of a digest in Reviewed.Later. A collision only refuses a fix.
	laterBytes = 3
)

// digestLines writes lines as Reviewed.Later holds them.
func digestLines(lines []Change) string {
	var all []byte
	var texts []string
	for _, line := range lines {
		texts = append(texts, line.Text)
	}
	slices.Sort(texts)
	for _, text := range slices.Compact(texts) {
		all = append(all, sum(laterBytes, text)...)
	}
	return encoding.EncodeToString(all)
}

// changedSince returns the changed lines that are newer than a finding.
func (r *Recall) changedSince(c Carried) []Change {
	if c.Head != "" {
		return c.Newer
	}
	if !c.Late {
		return r.Changed
	}
	older := map[string]bool{}
	for _, digest := range digests(r.Older, laterBytes) {
		older[digest] = true
	}
	return slices.DeleteFunc(slices.Clone(r.Changed), func(line Change) bool { return older[sum(laterBytes, line.Text)] })
}

// lasting leaves out the lines that one patch of a series adds and a later one removes.
func (c Code) lasting(changed []Change) []Change {
	held, gone, names := map[Change]bool{}, map[Change]bool{}, map[string][]string{}
	for _, line := range changed {
		if names[line.File] == nil {
			var unrenamed Code
			unrenamed, names[line.File] = c.withoutRenames(line.File)
			for _, text := range unrenamed.lines(line.File, false) {
				held[Change{File: line.File, Text: text}] = true
			}
		}
		if !line.Removed && !held[line.unplaced()] {
			for _, name := range names[line.File] {
				gone[Change{File: name, Text: line.Text}] = true
			}
		}
	}
	return slices.DeleteFunc(changed, func(line Change) bool { return gone[Change{File: line.File, Text: line.Text}] })
}

// withoutRenames returns a series as if a file had kept its name to the end, and the names that it goes on to have.
func (c Code) withoutRenames(path string) (unrenamed Code, names []string) {
	files := slices.Clone(c.Subject.Files)
	later := len(files)
	for later > 0 && files[later-1].Path != path {
		later--
	}
	names = []string{path}
	for i := later; i < len(files); i++ {
		if f, name := files[i], names[len(names)-1]; f.Path == name || f.OldPath == name && strings.HasPrefix(f.Change, string(patch.Renamed)) {
			names, files[i].Path = append(names, f.Path), path
		}
	}
	c.Subject.Files = files
	return c, names
}

// Proves returns the changed lines that a quotation holds. It may run on into lines that the
// model was shown, but one that runs into any others proves nothing.
func (r *Recall) Proves(quote string, c Carried, shown string) (proven []Change) {
	if c.Unread {
		return nil
	}
	changed := slices.Concat(r.changedSince(c), c.Changed)
	for _, edit := range c.Edits {
		text, removed := edit[min(1, len(edit)):], strings.HasPrefix(edit, string(patch.Removed))
		changed = append(changed, Change{File: c.File, Text: text, Removed: removed})
	}
	changed = slices.DeleteFunc(changed, c.isAtFault)
	// Of lines that read alike, the likeliest fix is in the finding's file. One that has moved counts as added.
	rank := func(line Change) (rank int) {
		if line.File != c.File {
			rank += 2
		}
		if line.Removed {
			rank++
		}
		return rank
	}
	slices.SortStableFunc(changed, func(a, b Change) int { return rank(a) - rank(b) })
	// A quotation that is a whole line of the prompt means that line, and not part of another.
	wholeLines := map[string]bool{}
	for line := range strings.Lines(shown) {
		wholeLines[squeeze(rowStart.ReplaceAllString(line, ""))] = true
	}
	isWhole := func(quoted string) bool { return quoted != "" && wholeLines[quoted] }
	shown = squeeze(shown)
	for line := range strings.Lines(quote) {
		readings := []string{squeeze(line), squeeze(rowStart.ReplaceAllString(line, "")), squeeze(strings.Trim(line, "` \n"))}
		find := func(matches func(text, quoted string) bool) int {
			return slices.IndexFunc(changed, func(line Change) bool {
				text := squeeze(line.Text)
				return slices.ContainsFunc(readings, func(q string) bool { return hasWords(q) && matches(text, q) })
			})
		}
		i := find(func(text, q string) bool { return q == text })
		if i < 0 && !slices.ContainsFunc(readings, isWhole) && !slices.ContainsFunc(readings, c.quotesFault) {
			i = find(func(text, q string) bool { return len(q) >= leastQuoted && strings.Contains(text, q) })
		}
		switch {
		case i >= 0:
			proven = append(proven, changed[i])
		case hasWords(line) && !slices.ContainsFunc(readings, func(q string) bool { return strings.Contains(shown, q) }):
			return nil
		}
	}
	return proven
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), "") }

// citedLines returns the lines that a finding blames for being there: all of them, or only those that are still in their place.
func (c Carried) citedLines(all bool) (texts []string) {
	for _, line := range c.Code {
		if line.Cited && c.Side != "old" && (all || !c.Edited || slices.Contains(c.Intact, line.Text)) {
			texts = append(texts, line.Text)
		}
	}
	return texts
}

// isAtFault reports whether a changed line is one that the finding cites, and that is still there or written again.
// Of a finding about removed lines, the fault is their removal.
func (c Carried) isAtFault(line Change) bool {
	if c.Side == "old" {
		return line.Removed && slices.ContainsFunc(c.Code, func(l schema.CodeLine) bool { return l.Cited && anchor.Reads(line.Text, l.Text) })
	}
	return slices.ContainsFunc(c.citedLines(!line.Removed), func(cited string) bool { return anchor.Reads(line.Text, cited) })
}

// quotesFault reports whether a squeezed quotation is part of a cited line that is still there.
func (c Carried) quotesFault(quoted string) bool {
	return hasWords(quoted) && slices.ContainsFunc(c.citedLines(false), func(cited string) bool { return strings.Contains(squeeze(cited), quoted) })
}

// nearbyEdits adds to a finding's Edits, and drops those that have been undone. They let a fix be proved
// after the push that made it. before is the finding's code as it was remembered.
func (c Code) nearbyEdits(now Carried, before []schema.CodeLine, lines map[int]string, changed []Change) (edits []string) {
	all, near := slices.Clone(now.Edits), nearby(now.Line, now.EndLine)
	if now.Side == "old" {
		before, lines = nil, c.lines(now.File, false)
		if now.Line > 0 {
			at, _ := c.onNewSide(now.File, now.Line)
			near = nearby(at, at)
		}
	}
	for _, line := range before {
		// A patch shows too little of a file to tell that a line is gone, and so does a file that is gone itself.
		if !line.Cited && !c.isPatch() && len(lines) > 0 {
			all = append(all, string(patch.Removed)+line.Text)
		}
	}
	for _, line := range changed {
		if line.File != now.File || line.Line == 0 || !slices.Contains(near, line.Line) || len(line.Text) > maxLine || now.isAtFault(line) {
			continue
		}
		if line.Removed {
			all = slices.DeleteFunc(all, func(edit string) bool { return edit == string(patch.Added)+line.Text })
			all = append(all, string(patch.Removed)+line.Text)
		} else {
			all = append(all, string(patch.Added)+line.Text)
		}
	}
	for _, edit := range all {
		if !hasWords(edit) || slices.Contains(edits, edit) {
			continue
		}
		// An added line must still be close by, and a removed one nowhere in the file.
		added := strings.HasPrefix(edit, string(patch.Added))
		if added && slices.ContainsFunc(near, func(n int) bool { return anchor.Reads(lines[n], edit[1:]) }) || !added && anchor.Count(edit[1:], lines) == 0 {
			edits = append(edits, edit)
		}
	}
	return edits[max(len(edits)-maxEdits, 0):]
}
