// Package memory lets one review build on another. It works out what has changed since the earlier
// one, follows its findings to their new places, and tells which new findings may be known ones.
// It calls no model: it words the questions, and checks the answers.
package memory

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/review/ledger"
	"example.com/prr/schema"
)

// Of returns a result's memory. A result from before there was any gives its standing findings,
// and no record of what was reviewed.
func Of(result *schema.Result) *schema.Memory {
	if result.Memory != nil {
		return result.Memory
	}
	m := &schema.Memory{Version: schema.MemoryVersion, Head: result.Subject.Head}
	for _, f := range slices.Concat(result.Findings, result.Dropped) {
		for _, id := range ledger.Members(f) {
			m.Raised = max(m.Raised, number(id))
		}
	}
	for _, f := range result.Findings {
		kept := Remember(f)
		kept.Thread, kept.Duplicates = f.Thread, f.Duplicates
		m.Findings = append(m.Findings, kept)
	}
	return m
}

// maxRaised keeps the count of ids far from overflowing.
const maxRaised = 1 << 30

// Check refuses a memory that prr cannot have written.
func Check(m *schema.Memory) error {
	switch {
	case m.Version > schema.MemoryVersion:
		return errors.New("a newer prr wrote it; upgrade prr, or review without it")
	case m.Version < 1 || m.Raised < 0 || m.Raised > maxRaised:
		return errors.New("it is damaged: it has no valid version or count of findings")
	}
	seen := map[string]bool{}
	for _, f := range m.Findings {
		n := number(f.ID)
		known := f.History.Closed() || f.History == schema.HistoryNew || f.History == schema.HistoryCarried
		standing := slices.Contains([]schema.Status{schema.Single, schema.Consensus, schema.Survived, schema.Contested}, f.Status)
		if n < 1 || n > m.Raised || f.ID != ledger.ID(n) || seen[f.ID] || f.Severity.Rank() == 0 || !known || !standing {
			return fmt.Errorf("it is damaged: finding %q has no valid id, severity or status", plaintext.Line(f.ID, maxName))
		}
		seen[f.ID] = true
	}
	return nil
}

func number(id string) int {
	n, _ := strconv.Atoi(strings.TrimPrefix(id, "F")) // what is no id counts as 0
	return n
}

// Remember returns what memory keeps of a finding.
func Remember(f schema.Finding) schema.Remembered {
	if f.Status.Dropped() {
		f.Status = schema.Single // the status that it has if it is reopened
	}
	r := schema.Remembered{
		ID: f.ID, History: cmp.Or(f.History, schema.HistoryNew), Why: f.Why, Title: f.Title, Detail: f.Detail, Fix: f.Fix,
		Severity: f.Severity, Certainty: f.Certainty, Category: f.Category, Effort: f.Effort, Status: f.Status, Upheld: f.Upheld,
		RaisedBy: f.RaisedBy, Tool: f.Tool, Fingerprint: f.Fingerprint, File: f.File, Line: f.Line, EndLine: f.EndLine, Side: f.Side,
		Quote: f.Quote, InDiff: f.InDiff, Grounding: f.Grounding, Code: f.Code, Replacement: f.Replacement,
	}
	if f.Proof == schema.Reproduced || f.Proof == schema.Unreproduced {
		r.ProofState, r.Reproduction = f.Proof, &f.Reproduction
	}
	return r
}

// restore is the reverse of Remember.
func restore(r schema.Remembered) schema.Finding {
	if r.Grounding == schema.FileInvented {
		r.Grounding = schema.FileMissing // only an explicit act closes a carried finding
	}
	return schema.Finding{
		ID: r.ID, History: r.History, Why: r.Why, Title: r.Title, Detail: r.Detail, Fix: r.Fix,
		Severity: r.Severity, Certainty: r.Certainty, Category: r.Category, Effort: r.Effort, Status: r.Status, Upheld: r.Upheld,
		RaisedBy: r.RaisedBy, Tool: r.Tool, Fingerprint: r.Fingerprint, File: r.File, Line: r.Line, EndLine: r.EndLine, Side: r.Side,
		Quote: r.Quote, InDiff: r.InDiff, Grounding: r.Grounding, Code: r.Code, Replacement: r.Replacement,
		Proof: cmp.Or(r.ProofState, schema.NoProof), Reproduction: *cmp.Or(r.Reproduction, &schema.Reproduction{}),
	}
}
