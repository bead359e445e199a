package memory

import (
	"cmp"
	"slices"

	"example.com/prr/internal/repo/patch"
	"example.com/prr/internal/review/anchor"
	"example.com/prr/schema"
)

// A fix is at most maxFix lines on each side of the quoted one, and is kept with proofMargin neighbours on each side.
const maxFix, proofMargin = 8, 2

// Proof returns what to remember of the line that fixed a finding, which is one of those that have changed.
func (c Code) Proof(line Change, of Carried, changed []Change) *schema.Proof {
	proof := schema.Proof{File: line.File, Text: anchor.Shorten(line.Text), Removed: line.Removed}
	lines := c.lines(line.File, false)
	proof.Copies = anchor.Count(proof.Text, lines)
	if line.Line == 0 && line.File == of.File && of.Side != "old" {
		for _, n := range nearby(of.Line, of.EndLine) {
			if proof.Copies == 1 && anchor.Reads(lines[n], proof.Text) {
				line.Line = n
			}
		}
	}
	if line.Removed || !anchor.Reads(lines[line.Line], proof.Text) {
		return &proof
	}
	// The lines that were added with it are part of the fix.
	isNew := func(n int) bool {
		text, ok := lines[n]
		return ok && max(n-line.Line, line.Line-n) <= maxFix && (slices.Contains(of.Edits, string(patch.Added)+text) ||
			slices.ContainsFunc(changed, func(l Change) bool {
				return l.File == line.File && !l.Removed && l.Text == text && cmp.Or(l.Line, n) == n
			}))
	}
	first, last := line.Line, line.Line
	for isNew(first - 1) {
		first--
	}
	for isNew(last + 1) {
		last++
	}
	for n := first - proofMargin; n <= last+proofMargin; n++ {
		if text, ok := lines[n]; ok {
			proof.Code = append(proof.Code, schema.CodeLine{Number: n, Text: anchor.Shorten(text), Cited: first <= n && n <= last})
		}
	}
	proof.Line = line.Line
	proof.Order = order(proof, of)
	return &proof
}

// order tells whether a fix is above or below its finding, where that is known.
func order(proof schema.Proof, of Carried) int {
	if proof.File != of.File || of.Line == 0 || of.Side == "old" {
		return 0
	}
	return cmp.Compare(proof.Line, of.Line)
}

// followProof brings a proof up to date, or returns nil unless its change can still be seen. A fix that has
// a place is followed as a finding is, and must be the same to its white space. Any other is counted.
func (c Code) followProof(proof schema.Proof, of Carried, e edits) *schema.Proof {
	was, f := proof, schema.Finding{File: proof.File, Line: proof.Line, Code: proof.Code}
	proof.File = c.renamed(f, e)
	lines := c.lines(proof.File, false)
	proof.Copies = anchor.Count(proof.Text, lines)
	has := func(changed []Change, removed bool) bool {
		return slices.ContainsFunc(changed, func(l Change) bool { return l.Removed == removed && anchor.Reads(l.Text, proof.Text) })
	}
	undone := proof.Copies < was.Copies
	switch {
	case proof.Removed:
		undone = proof.Copies > was.Copies || has(e[f.File].changes, false) ||
			c.isPatch() && !has(changesIn(proof.File, slices.Concat(c.patchesOf(proof.File)...)), true)
	case len(proof.Code) > 0:
		line, found := follow(f, lines, e)
		proof.Line, proof.Code = line, renumbered(was.Code, line-was.Line, lines)
		proof.Order = order(proof, of)
		undone = !found || proof.Order*was.Order < 0 || slices.ContainsFunc(was.Code, func(l schema.CodeLine) bool {
			return l.Cited && anchor.Shorten(lines[l.Number+line-was.Line]) != l.Text
		})
	}
	if undone {
		return nil
	}
	return &proof
}
