package subject

import "fmt"

// howToSpell ends each message about an argument that can be read in two ways.
const howToSpell = "start a path with ./, put words in one quoted sentence or pipe them in, and give a revision to --base or --commit"

// guess is an argument that can be read in two ways, with the reading that was chosen.
type guess struct{ argument, takenFor string }

// guess records what an argument that can be read in two ways is taken for.
func (r *resolver) guess(arg, takenFor string) {
	r.guesses = append(r.guesses, guess{arg, takenFor})
}

// settleGuesses refuses any guess under a gate, and warns of each elsewhere.
func (r *resolver) settleGuesses() error {
	for _, g := range r.guesses {
		if r.Gated {
			return fmt.Errorf("%s would be taken for %s, and a gate does not guess; %s", shown(g.argument), g.takenFor, howToSpell)
		}
		r.warn(g.argument, "is taken for "+g.takenFor+"; to be sure, "+howToSpell)
	}
	return nil
}
