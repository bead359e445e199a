package steps

import (
	"maps"
	"slices"
	"strings"

	"example.com/prr/internal/base/prompt"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/internal/review/reply"
	"example.com/prr/runner"
	"example.com/prr/schema"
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

// look is one run of a dispatch: the parts that it sends, and what is known of them.
type look struct {
	parts []subject.Part
	known []schema.Finding
	// inSubject holds the files of every part, sent or not.
	inSubject map[string]bool
	// added is what becomes Record.Added.
	added map[string]int
	// room is the bytes that a prompt has for a part and its known findings.
	room int
}

func (d *dispatch) look(f *runner.Frame, record *runner.Record, instructions string) (*look, error) {
	parts, err := d.parts(f, record, instructions)
	if err != nil {
		return nil, err
	}
	least, err := f.Int(d.MinAdded)
	if err != nil {
		return nil, err
	}
	whole, _ := f.Room(record.Roles...)
	l := &look{inSubject: map[string]bool{}, added: map[string]int{}, room: whole - len(instructions) - instructionRoom}
	maps.Copy(l.added, f.Know(d.Known).Added)
	if d.Reply == reply.Findings && record.Subject != nil {
		f.KnowLinters()
	}
	l.known = slices.DeleteFunc(f.Findings(), func(known schema.Finding) bool { return known.Status == schema.Ungrounded })
	for _, part := range parts {
		for _, path := range part.Paths {
			l.inSubject[path] = true
		}
		if added, looked := l.added[part.Text]; !looked || added >= least {
			l.parts = append(l.parts, part)
		}
	}
	return l, nil
}

// knownFor lists the known findings about a part's own lines, then those about its files or about
// no file of the subject. Cutting the list can only cause a repeat.
func (l *look) knownFor(part subject.Part) string {
	var near, far []string
	for _, f := range l.known {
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

// count notes how many findings each part added, and returns their sum. Responses are by role, then
// by part, and raised holds their findings in that order. A part that lost a role is left to be sent again.
func (l *look) count(responses []response, raised []schema.Finding) (total int) {
	// A fingerprint alone is the same for equal lines of a file.
	type place struct {
		fingerprint string
		line        int
	}
	seen := map[place]bool{}
	for _, f := range l.known {
		seen[place{f.Fingerprint, f.Line}] = true
	}
	added, lost := make([]int, len(l.parts)), make([]bool, len(l.parts))
	for i, r := range responses {
		part, own := i%len(l.parts), min(len(r.Findings), len(raised))
		for _, f := range raised[:own] {
			if !f.Status.Dropped() && !seen[place{f.Fingerprint, f.Line}] {
				added[part]++
				total++
			}
		}
		for _, f := range raised[:own] { // two findings of one reply are two faults, even on one line
			seen[place{f.Fingerprint, f.Line}] = true
		}
		raised, lost[part] = raised[own:], lost[part] || r.err != nil
	}
	for i, part := range l.parts {
		if l.added[part.Text] = added[i]; lost[i] {
			delete(l.added, part.Text)
		}
	}
	return total
}
