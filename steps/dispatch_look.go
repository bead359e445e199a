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
	// inSubject holds the files of every part, sent or not.
	inSubject map[string]bool
	// added is Record.Added, which the areas share.
	added map[string]int
	// room is the bytes that a prompt has for a part and its known findings.
	room int
}

// looks holds a look for each area.
type looks []*look

// looks also starts the record's Added from that of the step's last pass.
func (d *dispatch) looks(f *runner.Frame, record *runner.Record) (all looks, err error) {
	least, err := f.Int(d.MinAdded)
	if err != nil {
		return nil, err
	}
	record.Added = map[string]int{}
	maps.Copy(record.Added, f.Know(d.Known).Added)
	if d.Reply == reply.Findings && record.Subject != nil {
		f.KnowLinters()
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

// own returns the responses of the area's roles, by role and then by part, and the findings that were raised from them.
func (l *look) own(responses []response, raised []schema.Finding) (own []response, findings []schema.Finding) {
	for _, r := range responses {
		n := min(len(r.Findings), len(raised))
		if l.has(r.role) {
			own, findings = append(own, r), append(findings, raised[:n]...)
		}
		raised = raised[n:]
	}
	return own, findings
}

// checkQuorum requires a quorum for every part. A role of another area counts if it answered for all of its own.
// An area that lost its roles does not stop the others: its files stay unread.
func (all looks) checkQuorum(responses []response, record *runner.Record) error {
	for _, l := range all {
		elsewhere := len(slices.DeleteFunc(slices.Clone(record.Roles), l.has))
		answered := make([]int, len(l.parts))
		own, _ := l.own(responses, nil)
		for i, r := range own {
			if r.err == nil {
				answered[i%len(l.parts)]++
			}
		}
		for _, count := range answered {
			if err := checkQuorum(count+elsewhere, record.Quorum); err != nil {
				return err
			}
		}
	}
	return nil
}

// count returns how many findings the looks added.
func (all looks) count(responses []response, raised []schema.Finding) (total int) {
	for _, l := range all {
		total += l.count(l.own(responses, raised))
	}
	return total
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
		if l.added[l.key(part)] = added[i]; lost[i] {
			delete(l.added, l.key(part))
		}
	}
	return total
}
