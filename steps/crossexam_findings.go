package steps

import (
	"cmp"
	"context"
	"slices"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/base/prompt"
	"example.com/prr/internal/review/ledger"
	"example.com/prr/internal/review/reply"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

// findingRound is one of the three rounds over findings.
type findingRound struct {
	form         reply.Kind
	label, rules string
	// concerns reports whether a role has to answer on a finding.
	concerns func(f schema.Finding, role string) bool
}

var findingRounds = []findingRound{
	{
		form:  reply.Challenge,
		label: "findings of the other reviewers",
		rules: "Check each finding of the other reviewers against the subject, and answer every one: accept it if you can see the " +
			"failure yourself; challenge it if you have evidence that it is wrong or cannot happen; call it a duplicate if it " +
			"is the same fault as another, yours or anyone's, named in same_as; or answer undecided if you could not check it. " +
			"Doubt is not evidence, and politeness is no reason to accept. If it is real but rated wrongly, accept it and give " +
			"the severity that you would. " +
			"Add a finding only for a real fault that everyone has missed.",
		concerns: func(f schema.Finding, role string) bool { return !slices.Contains(f.RaisedBy, role) },
	},
	{
		form:  reply.Defend,
		label: "your findings that were challenged",
		rules: "Answer each challenge: concede if it is right, or defend your finding with evidence from the subject. " +
			"Conceding a wrong finding is worth more than winning.",
		concerns: func(f schema.Finding, role string) bool {
			return slices.Contains(f.RaisedBy, role) && slices.ContainsFunc(ledger.Challengers(f), func(c string) bool { return c != role })
		},
	},
	{
		form:  reply.Close,
		label: "findings that you challenged, and their defence",
		rules: "Answer each defence: yield if it convinces you, or maintain your challenge and say what it leaves unanswered.",
		concerns: func(f schema.Finding, role string) bool {
			return slices.Contains(ledger.Challengers(f), role) && ledger.Defended(f)
		},
	},
}

// argue runs one round over findings, calling only the roles that have something to answer.
func (e *examination) argue(ctx context.Context, number int, text schema.Text) ([]response, error) {
	round := findingRounds[number]
	var requests []request
	for _, area := range e.frame.Areas(e.record.Subject, e.record.Roles...) {
		own, err := e.requestsIn(area, round, text)
		if err != nil {
			return nil, err
		}
		requests = append(requests, own...)
	}
	responses, callErr := consult(ctx, e.frame, requests)
	if round.form == reply.Defend {
		e.noteHeard(round, requests, responses)
	}
	missed, stances := gather(responses)
	e.frame.Examine(stances)
	_, err := e.frame.Raise(ctx, e.record.Subject, missed)
	e.record.Findings = e.frame.Findings()
	return responses, cmp.Or(callErr, err)
}

// noteHeard records the findings all of whose challenged authors have answered.
func (e *examination) noteHeard(round findingRound, requests []request, responses []response) {
	answered := map[string][]string{}
	for i, r := range responses {
		for _, f := range requests[i].shown {
			if r.err == nil {
				answered[f.ID] = append(answered[f.ID], r.role)
			}
		}
	}
	for _, f := range e.record.Findings {
		silent := func(author string) bool { return round.concerns(f, author) && !slices.Contains(answered[f.ID], author) }
		if len(answered[f.ID]) > 0 && !slices.ContainsFunc(f.RaisedBy, silent) {
			e.record.Heard = append(e.record.Heard, f.ID)
		}
	}
}

// requestsIn asks an area's roles about the findings that are its business.
func (e *examination) requestsIn(area runner.Area, round findingRound, text schema.Text) (requests []request, err error) {
	render := (*runner.Frame).Render
	if round.form == reply.Challenge {
		render = renderWithSeverity
	}
	instructions, err := render(area.Frame, text)
	if err != nil {
		return nil, err
	}
	batcher := newBatcher(e.frame, area.Subject, e.show, area.Roles, instructions)
	room := min(e.maxChars, batcher.listRoom())
	for _, role := range area.Roles {
		describe := func(f schema.Finding) string { return e.anonymizer.readBy(role).finding(f, batcher.listRoom()) }
		for _, b := range batcher.batches(area.Keep(e.open(role, round.concerns)), room, describe) {
			body := []string{fenceAll(round.label, b.findings, describe), instructions, round.rules}
			asked := request{role: role, subject: b.subject, body: body, form: reply.Form{Kind: round.form}, shown: b.findings}
			if round.form == reply.Challenge {
				asked.own = e.open(role, func(f schema.Finding, role string) bool { return slices.Contains(f.RaisedBy, role) })
				asked.body = slices.Insert(body, 0, e.ownFindings(role, asked.own, batcher, b.part))
			}
			requests = append(requests, asked)
		}
	}
	return requests, nil
}

func (e *examination) open(role string, concerns func(schema.Finding, string) bool) []schema.Finding {
	return slices.DeleteFunc(slices.Clone(e.record.Findings), func(f schema.Finding) bool { return !ledger.Open(f) || !concerns(f, role) })
}

// leastHeadline is enough characters for a finding's id.
const leastHeadline = 7

// ownFindings lists a role's own findings, so that it can name duplicates. Those about the same part come first, and whole.
func (e *examination) ownFindings(role string, own []schema.Finding, b *batcher, part int) string {
	var near, far, whole []string
	for _, f := range own {
		if b.part(f) == part {
			near, whole = append(near, headline(f)), append(whole, e.anonymizer.readBy(role).finding(f, b.room/4))
		} else {
			far = append(far, headline(f))
		}
	}
	if len(near)+len(far) == 0 {
		return ""
	}
	if text := prompt.Join(append(whole, far...)...); len(text) <= b.room/4 {
		return prompt.Fence(prompt.OwnFindings, text)
	}
	// If the list is too long, each finding gets one line, and each line is shortened, so that every id stays.
	lines := append(near, far...)
	for most := maxShownText; len(prompt.Join(lines...)) > b.room/4 && most >= leastHeadline; most /= 2 {
		for i, line := range lines {
			lines[i] = plaintext.Line(line, most)
		}
	}
	return prompt.Fence(prompt.OwnFindings, prompt.Join(lines...))
}
