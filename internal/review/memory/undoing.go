package memory

import (
	"cmp"
	"maps"
	"slices"
	"strings"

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
	if line.Removed {
		return &proof
	}
	at := of.Line
	if of.Side == "old" && at > 0 {
		at, _ = c.onNewSide(of.File, at)
	}
	if line.File != of.File {
		at = 0
	}
	end := at + max(of.EndLine-of.Line, 0)
	changed, near := slices.Concat(changed, of.Changed), nearby(at, end)
	isNew := func(n int) bool {
		text, ok := lines[n]
		return ok && (slices.Contains(near, n) && slices.ContainsFunc(of.Edits, func(edit string) bool {
			was, added := strings.CutPrefix(edit, string(patch.Added))
			return added && anchor.Reads(text, was)
		}) || slices.ContainsFunc(changed, func(l Change) bool {
			return l.File == line.File && !l.Removed && cmp.Or(l.Line, n) == n && anchor.Reads(text, l.Text)
		}))
	}
	// The lines that were added with it are part of the fix. Edits holds no braces or blank lines, so those do not end it.
	reach := func(from, step int) (last int) {
		last = from
		for n := from + step; (n-from)*step <= maxFix && (isNew(n) || !hasWords(lines[n])); n += step {
			if isNew(n) {
				last = n
			}
		}
		return last
	}
	copies := slices.DeleteFunc(slices.Sorted(maps.Keys(lines)), func(n int) bool {
		return at == 0 && line.Line != 0 && n != line.Line || !anchor.Reads(lines[n], proof.Text) || !isNew(n)
	})
	// Of copies that are all new, the fix is the nearest. Where any may be the new one, it is one close by with most new lines around it.
	rank := func(n int) int { return max(at-n, n-end, 0) }
	if proof.Guessed = line.Line == 0 && len(copies) > 1; proof.Guessed {
		copies = slices.DeleteFunc(copies, func(n int) bool { return !slices.Contains(near, n) })
		rank = func(n int) int { return reach(n, -1) - reach(n, 1) }
	}
	if len(copies) == 0 {
		return &proof
	}
	slices.SortStableFunc(copies, func(a, b int) int { return rank(a) - rank(b) })
	first, last := reach(copies[0], -1), reach(copies[0], 1)
	for n := first - proofMargin; n <= last+proofMargin; n++ {
		if text, ok := lines[n]; ok {
			proof.Code = append(proof.Code, schema.CodeLine{Number: n, Text: anchor.Shorten(text), Cited: first <= n && n <= last})
		}
	}
	proof.Line = copies[0]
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
		undone = undone && was.Guessed || !found || proof.Order*was.Order < 0 || slices.ContainsFunc(was.Code, func(l schema.CodeLine) bool {
			return l.Cited && anchor.WithoutKinds(anchor.Shorten(lines[l.Number+line-was.Line])) != anchor.WithoutKinds(l.Text)
		})
	}
	if undone {
		return nil
	}
	return &proof
}
