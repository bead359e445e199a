package steps

import (
	"slices"
	"strings"

	"example.com/prr/internal/base/prompt"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/internal/review/reply"
	"example.com/prr/runner"
)

const (
	// leastPartChars is also the least that limits.part-chars can be.
	leastPartChars = 200
	maxMinAdded    = 500
	knownRules     = "Those faults have been reported already. Do not report them again, in any words. " +
		"A different fault in the same lines is new, and so is the same mistake in another place."
)

func (d *dispatch) checkLooks(c *runner.Checker) {
	c.Int(d.PartChars, leastPartChars, maxChars)
	c.Int(d.MinAdded, 1, maxMinAdded)
	c.Of(d.Known)
	for _, name := range d.Known {
		if !c.KeepsFindings(name) {
			c.Errorf(name.Pos, "known must name a step that has findings, such as a dispatch")
		}
	}
	if len(d.Known) > 0 && d.Reply != reply.Findings {
		c.Errorf(d.Known[0].Pos, "known needs reply: findings")
	}
	if d.PartChars.Source != "" && len(d.Fields) > 0 {
		c.Errorf(d.PartChars.Pos, "a step with fields is never split; remove part-chars or fields")
	}
	if d.MinAdded.Source != "" && !slices.Contains(d.Known.Strings(), c.Step()) {
		c.Errorf(d.MinAdded.Pos, "min-added would lose the findings of the parts that it skips; add %s to known, inside a repeat", c.Step())
	}
}

// knownFor lists the known findings about a part's own lines, then those about its files or about
// no file of the subject. Cutting the list can only cause a repeat.
func (l *look) knownFor(part subject.Part) string {
	var near, far []string
	for _, f := range withDuplicates(l.known...) {
		switch {
		case part.Holds(f):
			near = append(near, headline(f))
		case slices.Contains(part.Paths, f.File) || !l.inSubject[f.File]:
			far = append(far, headline(f))
		}
	}
	if len(near)+len(far) == 0 {
		return ""
	}
	list := prompt.Fit(strings.Join(append(near, far...), "\n"), min(l.room-len(part.Text), maxListBytes))
	return prompt.Join(prompt.Fence("known findings", list), knownRules)
}
