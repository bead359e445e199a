package steps

import (
	"maps"
	"slices"

	"example.com/prr/internal/repo/subject"
	"example.com/prr/internal/review/reply"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

// look is one area's share of one run of a dispatch: the parts that it sends, and what is known of them.
type look struct {
	area         runner.Area
	instructions string
	parts        []subject.Part
	known        []schema.Finding
	// hasParts says that there is something to show, sent or not.
	hasParts bool
	// inSubject holds the files of every part, sent or not.
	inSubject map[string]bool
	// added is Record.Added, which the areas share.
	added map[string]int
	// room is the bytes that a prompt has for a part and its known findings.
	room int
}

// looks holds a look for each area.
type looks []*look

// know starts the record from what is known, even if the step then asks nobody. It returns that of the step's last pass.
func (d *dispatch) know(f *runner.Frame, record *runner.Record) (last runner.Record) {
	last = f.Know(d.Known)
	if d.Reply == reply.Findings && record.Subject != nil {
		f.KnowLinters()
	}
	record.Findings, record.Added = f.Findings(), map[string]int{}
	maps.Copy(record.Added, last.Added)
	return last
}

func (d *dispatch) looks(f *runner.Frame, record *runner.Record) (all looks, err error) {
	least, err := f.Int(d.MinAdded)
	if err != nil {
		return nil, err
	}
	known := slices.DeleteFunc(f.Findings(), func(known schema.Finding) bool { return known.Status == schema.Ungrounded })
	for _, area := range f.Areas(record.Subject, record.Roles...) {
		l := &look{area: area, known: area.Keep(known), inSubject: map[string]bool{}, added: record.Added}
		if l.instructions, err = d.instructions(area.Frame); err != nil {
			return nil, err
		}
		parts, err := d.parts(area, l.instructions)
		if err != nil {
			return nil, err
		}
		whole, _ := f.Room(area.Roles...)
		l.room = whole - len(l.instructions) - instructionRoom
		l.choose(parts, least)
		all = append(all, l)
	}
	return all, nil
}

// choose keeps the parts that have had no look, or whose last one added at least this many findings.
func (l *look) choose(parts []subject.Part, least int) {
	l.hasParts = len(parts) > 0
	for _, part := range parts {
		for _, path := range part.Paths {
			l.inSubject[path] = true
		}
		if added, looked := l.added[l.key(part)]; !looked || added >= least {
			l.parts = append(l.parts, part)
		}
	}
}

// key names a part in Record.Added. Areas that overlap can have equal parts.
func (l *look) key(part subject.Part) string { return l.area.Name + part.Text }

func (l *look) has(role string) bool { return slices.Contains(l.area.Roles, role) }

func (all looks) of(role string) *look {
	return all[slices.IndexFunc(all, func(l *look) bool { return l.has(role) })]
}

// requests asks a role about each part, in order.
func (l *look) requests(role string, form reply.Form) (requests []request) {
	for _, part := range l.parts {
		requests = append(requests, request{role: role, subject: part.Text, body: []string{l.knownFor(part), l.instructions}, form: form, paths: part.Paths})
	}
	return requests
}

// standingTurns returns each role's turn of this pass or, if it was asked nothing, of the last one.
func (all looks) standingTurns(roles []string, now, last []schema.Turn) (turns []schema.Turn) {
	for _, role := range roles {
		said := now
		if len(all.of(role).parts) == 0 {
			said = last
		}
		if i := slices.IndexFunc(said, func(turn schema.Turn) bool { return turn.Role == role }); i >= 0 {
			turns = append(turns, said[i])
		}
	}
	return turns
}

// own returns the responses of the area's roles, by role and then by part.
func (l *look) own(responses []response) []response {
	return slices.DeleteFunc(slices.Clone(responses), func(r response) bool { return !l.has(r.role) })
}

// checkQuorum requires a quorum for every part, less the roles that had no part to send. A role of another area counts if
// it answered for all of its own. An area that lost its roles does not stop the others: its files stay unread.
func (all looks) checkQuorum(responses []response, record *runner.Record) error {
	asked := slices.DeleteFunc(slices.Clone(record.Roles), func(role string) bool { return len(all.of(role).parts) == 0 })
	needed := record.Quorum - (len(record.Roles) - len(asked))
	for _, l := range all {
		elsewhere := len(slices.DeleteFunc(slices.Clone(asked), l.has))
		answered := make([]int, len(l.parts))
		for i, r := range l.own(responses) {
			if r.err == nil {
				answered[i%len(l.parts)]++
			}
		}
		for _, count := range answered {
			if err := checkQuorum(count+elsewhere, needed); err != nil {
				return err
			}
		}
	}
	return nil
}

// count notes how many findings each part added, and returns how many the step did: overlapping areas can add the same one.
// raised holds the findings of the responses, in their order. A part that lost a role is left to be sent again.
func (all looks) count(known []schema.Finding, responses []response, raised []schema.Finding) (total int) {
	responses = slices.Clone(responses)
	for i, r := range responses {
		n := min(len(r.Findings), len(raised))
		responses[i].Findings, raised = raised[:n], raised[n:]
	}
	for _, l := range all {
		own, seen := l.own(responses), placesOf(known)
		added, lost := make([]int, len(l.parts)), make([]bool, len(l.parts))
		for i, r := range own {
			part := i % len(l.parts)
			added[part], lost[part] = added[part]+seen.add(r.Findings), lost[part] || r.err != nil
		}
		for i, part := range l.parts {
			if l.added[l.key(part)] = added[i]; lost[i] {
				delete(l.added, l.key(part))
			}
		}
	}
	seen := placesOf(known)
	for _, r := range responses {
		total += seen.add(r.Findings)
	}
	return total
}

// place has a line, since a fingerprint alone is the same for equal lines of a file.
type place struct {
	fingerprint string
	line        int
}

type places map[place]bool

func placesOf(findings []schema.Finding) places {
	seen := places{}
	seen.add(withDuplicates(slices.DeleteFunc(slices.Clone(findings), func(f schema.Finding) bool { return f.Status == schema.Ungrounded })...))
	return seen
}

// add returns how many findings of one reply stand at a new place. Two of one reply are two faults, even on one line.
func (seen places) add(findings []schema.Finding) (added int) {
	for _, f := range findings {
		if !f.Status.Dropped() && !seen[place{f.Fingerprint, f.Line}] {
			added++
		}
	}
	for _, f := range findings {
		seen[place{f.Fingerprint, f.Line}] = true
	}
	return added
}
