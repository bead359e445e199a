package ledger

import "example.com/prr/schema"

// Prove records what came of trying to reproduce a group. It changes neither status nor severity.
func (v *View) Prove(members []string, proof schema.ProofState, reproduction schema.Reproduction) {
	v.write(entry{kind: tried, ids: members, finding: &schema.Finding{Proof: proof, Reproduction: reproduction}})
}

var proofStrength = map[schema.ProofState]int{schema.NoProof: 1, schema.Unreproduced: 2, schema.Reproduced: 3}

// setProof gives a group the first test that failed in this run, so that a merge replaces none that the author has
// been shown. Failing that it takes the strongest proof of any member, and of equals the latest.
// A closed member's test passes or was not run, and says nothing of a group that stands.
func (s *state) setProof(f *schema.Finding, stands bool) {
	f.Proof, f.Reproduction = schema.NoProof, schema.Reproduction{}
	for _, id := range Members(*f) {
		if stands && s.closed(id) {
			continue
		}
		for _, e := range s.history[id] {
			if (e.kind == raised || e.kind == tried) && proofStrength[e.finding.Proof] >= proofStrength[f.Proof] && !isUntried(e.finding) {
				f.Proof, f.Reproduction = e.finding.Proof, e.finding.Reproduction
				if e.kind == tried && f.Proof == schema.Reproduced {
					return
				}
			}
		}
	}
}

func isUntried(f *schema.Finding) bool {
	return f.Proof == schema.NoProof && f.Reproduction.Reason == ""
}
