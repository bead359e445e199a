package memory

import (
	"cmp"

	"example.com/prr/internal/review/anchor"
	"example.com/prr/schema"
)

// proofMargin is how many neighbours on each side are kept with the line that fixed a finding.
const proofMargin = 2

// Proof returns what to remember of the line that fixed a finding. The removal of one of its own lines
// needs none, since the finding opens again when they come back.
func (c Code) Proof(line Change, of Carried) *schema.Proof {
	for _, cited := range of.citedLines(true) {
		if line.Removed && of.Edited && line.File == of.File && anchor.Reads(line.Text, cited) {
			return nil
		}
	}
	proof := schema.Proof{File: line.File, Text: anchor.Shorten(line.Text), Removed: line.Removed}
	lines := c.linesFor(schema.Finding{Line: line.Line, Code: []schema.CodeLine{{Number: line.Line, Text: proof.Text}}}, line.File)
	proof.Copies = anchor.Count(proof.Text, lines)
	if line.Line == 0 && line.File == of.File && of.Side != "old" {
		for _, n := range nearby(of.Line, of.EndLine) {
			if proof.Copies == 1 && anchor.Reads(lines[n], proof.Text) {
				line.Line = n
			}
		}
	}
	if !line.Removed && anchor.Reads(lines[line.Line], proof.Text) {
		placeProof(&proof, line.Line, lines, of)
	}
	return &proof
}

// placeProof records where the line that fixed a finding is.
func placeProof(proof *schema.Proof, line int, lines map[int]string, of Carried) {
	proof.Line, proof.Code, proof.Order = line, nil, 0
	for n := line - proofMargin; n <= line+proofMargin; n++ {
		if text, ok := lines[n]; ok {
			proof.Code = append(proof.Code, schema.CodeLine{Number: n, Text: anchor.Shorten(text), Cited: n == line})
		}
	}
	if proof.File == of.File && of.Line > 0 && of.Side != "old" && !of.Edited {
		proof.Order = cmp.Compare(line, of.Line)
	}
}

// followProof brings a proof up to date, or returns nil if its change has been undone. A line that has
// a place is followed as a finding is. Any other is only counted.
func (c Code) followProof(proof schema.Proof, of Carried, e edits) *schema.Proof {
	was, f := proof, schema.Finding{File: proof.File, Line: proof.Line, Code: proof.Code}
	proof.File = c.renamed(f, e)
	lines := c.linesFor(f, proof.File)
	if lines == nil {
		return &proof
	}
	proof.Copies = anchor.Count(proof.Text, lines)
	undone := proof.Removed && proof.Copies > was.Copies || !proof.Removed && proof.Copies < was.Copies
	if len(proof.Code) > 0 {
		line, found := follow(f, lines, e)
		placeProof(&proof, line, lines, of)
		undone = !found || proof.Order*was.Order < 0
	}
	if undone {
		return nil
	}
	return &proof
}
