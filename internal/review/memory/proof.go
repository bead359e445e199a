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

// Later returns the digests of the changed lines, for Reviewed.Later.
func (r *Recall) Later() string {
	var all []byte
	for _, line := range slices.Compact(slices.Sorted(slices.Values(r.Changed))) {
		all = append(all, sum(laterBytes, line)...)
	}
	return encoding.EncodeToString(all)
}

// changedSince returns the changed lines that are newer than a finding.
func (r *Recall) changedSince(c Carried) []string {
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
	return slices.DeleteFunc(slices.Clone(r.Changed), func(line string) bool { return older[sum(laterBytes, line)] })
}

// Proves returns the changed lines that a quotation holds. It may run on into lines that the
// model was shown, but one that runs into any others proves nothing.
func (r *Recall) Proves(quote string, c Carried, shown string) (proven []string) {
	if c.Unread {
		return nil
	}
	changed := slices.Concat(r.changedSince(c), c.Changed)
	for _, edit := range c.Edits {
		changed = append(changed, edit[min(1, len(edit)):])
	}
	changed = slices.DeleteFunc(changed, c.isAtFault)
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	shown = squeeze(shown)
	for line := range strings.Lines(quote) {
		readings := []string{squeeze(line), squeeze(rowStart.ReplaceAllString(line, "")), squeeze(strings.Trim(line, "` \n"))}
		i := slices.IndexFunc(changed, func(text string) bool {
			text = squeeze(text)
			return slices.ContainsFunc(readings, func(q string) bool {
				return hasWords(q) && (q == text || len(q) >= leastQuoted && strings.Contains(text, q))
			})
		})
		switch {
		case i >= 0:
			proven = append(proven, changed[i])
		case hasWords(line) && !slices.ContainsFunc(readings, func(q string) bool { return strings.Contains(shown, q) }):
			return nil
		}
	}
	return proven
}

// isAtFault reports whether a line is one that the finding cites, and that is still there.
func (c Carried) isAtFault(text string) bool {
	return !c.Edited && c.Side != "old" && slices.ContainsFunc(c.Code, func(l schema.CodeLine) bool { return l.Cited && l.Text == text })
}

// Proof returns what to remember of the line that fixed a finding. One whose own lines were edited needs none.
func (r *Recall) Proof(line string, c Carried, code Code) *schema.Proof {
	if c.Edited || len(line) > maxLine {
		return nil
	}
	proof := schema.Proof{File: c.File, Text: line, Removed: slices.Contains(c.Edits, string(patch.Removed)+line)}
	if !proof.Removed && !slices.Contains(c.Edits, string(patch.Added)+line) {
		for _, file := range contents(r.Changes) {
			if i := slices.IndexFunc(file.lines, func(l patch.Line) bool { return l.Text == line && (file.plain || l.Op != patch.Kept) }); i >= 0 {
				if proof.File, proof.Removed = file.Path, file.lines[i].Op == patch.Removed; file.Path == c.File {
					break
				}
			}
		}
	}
	proof.Copies = anchor.Count(line, code.lines(proof.File, false))
	return &proof
}

// followProof returns a proof with its file's present name, or nil if its change has been undone.
func (c Code) followProof(proof schema.Proof, e edits) *schema.Proof {
	proof.File = c.renamed(schema.Finding{File: proof.File}, e)
	lines := c.lines(proof.File, false)
	if copies := anchor.Count(proof.Text, lines); lines != nil && (proof.Removed && copies > proof.Copies || !proof.Removed && copies < proof.Copies) {
		return nil
	}
	return &proof
}

// nearbyEdits adds to a finding's Edits, and drops those that have been undone. They let a fix be proved
// after the push that made it. before is the finding's code as it was remembered.
func (c Code) nearbyEdits(now Carried, before []schema.CodeLine, lines map[int]string, changed []string) (edits []string) {
	all := slices.Clone(now.Edits)
	for _, line := range before {
		// A patch shows too little of a file to tell that a line is gone.
		if !line.Cited && (c.Subject.Kind != schema.SubjectDiff || c.Subject.Base != "") {
			all = append(all, string(patch.Removed)+line.Text)
		}
	}
	for _, n := range nearby(now.Line, now.EndLine) {
		if text := lines[n]; len(text) <= maxLine && slices.Contains(changed, text) && !now.isAtFault(text) {
			all = append(all, string(patch.Added)+text)
		}
	}
	for _, edit := range all {
		if hasWords(edit) && !slices.Contains(edits, edit) && strings.HasPrefix(edit, string(patch.Added)) == (anchor.Count(edit[1:], lines) > 0) {
			edits = append(edits, edit)
		}
	}
	return edits[max(len(edits)-maxEdits, 0):]
}
