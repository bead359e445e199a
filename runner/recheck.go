package runner

import (
	"cmp"
	"context"
	"slices"

	"example.com/prr/internal/base/prompt"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/internal/review/memory"
	"example.com/prr/internal/review/reply"
	"example.com/prr/schema"
)

// memoryAddress starts the address of each call that no step of the recipe makes. No step's id has a dash.
const memoryAddress = "memory-"

// maxAsked is how many findings one such call is about.
const maxAsked = 20

// memoryFrame returns the Frame for one of the two questions.
func (r *run) memoryFrame(step string) *Frame {
	if r.memoryFrames[step] == nil {
		address := memoryAddress + step
		r.memoryFrames[step] = &Frame{
			run: r, step: &planned{Step: schema.Step{ID: schema.Name{Value: step}}}, address: address,
			state: &stepState{view: r.ledger.View(step, address)},
		}
	}
	return r.memoryFrames[step]
}

func (p *Plan) checkMemory(c *Checker) {
	c.Roles(p.recipe.Memory.By)
	c.Prompt(p.recipe.Memory.Recheck)
	c.Prompt(p.recipe.Memory.SameFault)
}

// memoryRole returns the role that answers both questions about a finding, or "" if no seated role can.
func (r *run) memoryRole(about schema.Finding) string {
	var named, everywhere, inAreas []string
	for _, name := range r.memoryBy(about) {
		named = append(named, r.members(name)...)
	}
	for _, seat := range slices.Backward(r.seated) {
		switch {
		case slices.Contains(r.writers, seat.Role): // whoever wrote the code does not get to say that it is fixed
		case r.areas[seat.Role] == nil:
			everywhere = append(everywhere, seat.Role)
		default:
			inAreas = append(inAreas, seat.Role)
		}
	}
	// A role that raised it outside its own area would not be shown the fix, so it comes last.
	byFile := about
	if about.File != "" {
		byFile.RaisedBy = nil
	}
	for _, finding := range []schema.Finding{byFile, about} {
		for _, role := range slices.Concat(named, everywhere, inAreas) {
			if _, seated := r.seats[role]; seated && r.frame().Area(nil, role).holds(finding) {
				return role
			}
		}
	}
	return ""
}

// docket is the findings that one role is asked about: their ids, and a description of each.
type docket struct {
	role       string
	ids, texts []string
}

// addToDocket gives a finding to the role that answers for it, if there is one.
func (r *run) addToDocket(dockets []docket, about schema.Finding, text string) []docket {
	role := r.memoryRole(about)
	if role == "" {
		return dockets
	}
	i := slices.IndexFunc(dockets, func(d docket) bool { return d.role == role })
	if i < 0 {
		i, dockets = len(dockets), append(dockets, docket{role: role})
	}
	dockets[i].ids, dockets[i].texts = append(dockets[i].ids, about.ID), append(dockets[i].texts, text)
	return dockets
}

// question is one call about some findings.
type question struct {
	role string
	// about holds their ids, and text describes them.
	about         []string
	subject, text string
	responses     []Response
}

// questions groups descriptions of findings into calls of at most room bytes, where each fits.
func (d docket) questions(room int) (all []question) {
	for i, text := range d.texts {
		if n := len(all) - 1; n < 0 || len(all[n].about) == maxAsked || len(all[n].text)+len(text) > room {
			all = append(all, question{role: d.role})
		}
		last := &all[len(all)-1]
		last.about, last.text = append(last.about, d.ids[i]), prompt.Join(last.text, text)
	}
	return all
}

// put asks the questions side by side, in the recipe's words or else the built-in ones.
func (f *Frame) put(ctx context.Context, all []question, kind reply.Kind, own, builtin schema.Text) error {
	wording, err := f.Render(own)
	if err != nil {
		return err
	}
	form := reply.Form{Kind: kind}
	calls := make([]Call, len(all))
	for i, q := range all {
		text := prompt.Join(q.text, cmp.Or(wording, builtin.Source), form.Instructions())
		calls[i] = Call{
			Role: q.role, Subject: q.subject, Prompt: text, Form: string(kind), Schema: form.Schema(), Blank: form.Blank(),
			Paths: []string{}, // it reviews no file
			AcceptFor: func(answer, asked string) error {
				read, err := form.Read(answer, asked)
				all[i].responses = slices.DeleteFunc(read.Responses, func(r Response) bool { return !slices.Contains(q.about, r.ID) })
				return err
			},
		}
	}
	f.run.emit(schema.Event{Kind: schema.StepStarted, Step: f.Step()})
	answers, err := f.Call(ctx, calls...)
	for i, answer := range answers {
		if answer.Err != nil {
			all[i].responses = nil
		}
	}
	if err == nil {
		err = f.movePastFailures()
	}
	if err != nil {
		f.run.emit(schema.Event{Kind: schema.StepEnded, Step: f.Step(), Text: f.run.screen.Text(err.Error())})
		return &stepError{f.Step(), err}
	}
	f.run.emit(schema.Event{Kind: schema.StepEnded, Step: f.Step()})
	return nil
}

// newReplies returns the replies to a finding, if any of them has had no answer. Those that one question has no room for wait.
func (s *setup) newReplies(id string) (all, unanswered []schema.Reply) {
	room := memory.MaxReplies
	for _, r := range s.Disputes {
		if r.Finding != id || room == 0 {
			continue
		}
		if all = append(all, r); !slices.Contains(s.Previous.Answered, memory.ReplyKey(r)) {
			unanswered = append(unanswered, r)
		}
		if len(unanswered) > 0 {
			room--
		}
	}
	if len(unanswered) == 0 {
		return nil, nil
	}
	return all, unanswered
}

// toRecheck returns the open findings that a change or a reply may close.
func (s *setup) toRecheck() (open []memory.Carried) {
	if s.recalled == nil {
		return nil
	}
	for _, c := range s.recalled.Findings {
		replies, _ := s.newReplies(c.ID)
		changed := len(s.recalled.Changes.Files) > 0 || len(c.Changed)+len(c.Edits) > 0 && (c.Late || !s.unchanged())
		if !c.History.Closed() && !s.hasNewWaiver(c.ID) && (changed && !c.Unread && !s.settledByLinter(c) || len(replies) > 0) {
			open = append(open, c)
		}
	}
	return open
}

// changesFor returns what has changed in a role's area, and in the words of a text, which are a file with no path.
func (r *run) changesFor(role string) schema.Subject {
	all := r.recalled.Changes
	changes := r.areas[role].Of(all)
	if i := slices.IndexFunc(all.Files, func(f schema.File) bool { return f.Path == "" }); i >= 0 && !r.areas[role].Holds("") {
		changes.Files = slices.Insert(changes.Files, 0, all.Files[i])
	}
	return changes
}

// recheckQuestions puts each open finding beside each part of what has changed in its role's area.
func (f *Frame) recheckQuestions() (all []question) {
	r := f.run
	var dockets []docket
	for _, c := range r.toAsk() {
		replies, _ := r.newReplies(c.ID)
		// A role that would be shown no change and no reply has nothing to recheck.
		if role := r.memoryRole(c.Finding()); r.areas[role] == nil || len(r.changesFor(role).Files) > 0 || len(replies)+len(c.Edits) > 0 || c.Edited {
			dockets = r.addToDocket(dockets, c.Finding(), c.Question(replies))
		}
	}
	for _, d := range dockets {
		whole, size := f.Room(d.role)
		changes := r.changesFor(d.role)
		changes.Title, changes.Text = "what has changed since the findings were raised", ""
		if changes.Kind == schema.SubjectText {
			changes.Kind = schema.SubjectFiles
		}
		parts := subject.Split(changes, size)
		if len(parts) == 0 {
			parts = []subject.Part{{}}
		}
		for _, part := range parts {
			for _, q := range d.questions((whole - len(part.Text)) / 2) {
				q.subject = part.Text
				all = append(all, q)
			}
		}
	}
	return all
}

// recheck asks which open findings are fixed, and answers people's replies. Only a proven fix or an
// answer to a reply closes one: a failed call, or a finding left out of the reply, changes nothing.
func (f *Frame) recheck(ctx context.Context) error {
	r, asked := f.run, f.recheckQuestions()
	if len(asked) == 0 {
		return nil
	}
	err := f.put(ctx, asked, reply.Recheck, r.recipe.Memory.Recheck, memory.Wording().Recheck)
	for _, c := range r.toAsk() {
		_, replies := r.newReplies(c.ID)
		history, why, proof := r.weigh(c, asked, len(replies) > 0)
		if history, why = r.heedTest(c.ID, history, why); history == "" {
			continue
		}
		f.state.view.Decide(c.ID, history, why)
		if history == schema.HistoryFixed {
			r.proofs[c.ID] = f.code(ctx, r.Subject).Proof(proof, c, r.recalled.Changed)
		}
		if len(replies) > 0 {
			answer := schema.Answer{Finding: c.ID, History: history, Text: why}
			for _, said := range replies {
				r.answered, answer.To = append(r.answered, memory.ReplyKey(said)), appendNew(answer.To, []string{said.Who})
			}
			r.result.Since.Answers = append(r.result.Since.Answers, answer)
		}
	}
	return err
}

// weigh returns what the responses make of a finding, or "" if none is about it. A fix shows in only one part of the
// changes, so one call can prove it, unless it contradicts itself. proof is the line that fixed it.
// Every call sees the same replies, so a withdrawal counts only if no call says that the finding stands.
func (r *run) weigh(c memory.Carried, asked []question, disputed bool) (history schema.History, why string, proof memory.Change) {
	withdrawn, upheld := "", false
	for _, q := range asked {
		var fixed string
		stands := false
		for _, said := range q.responses {
			if said.ID != c.ID {
				continue
			}
			switch proven := r.recalled.Proves(said.Quote, c, q.subject+q.text); {
			case said.Stance == reply.Fixed && len(proven) > 0:
				fixed, proof = cmp.Or(said.Reason, "the recheck found it fixed"), proven[len(proven)-1]
			case said.Stance == reply.Fixed:
				history, why = schema.HistoryCarried, "the recheck called it fixed, but quoted no line that has changed"
			case said.Stance == reply.Withdrawn && disputed:
				withdrawn = cmp.Or(said.Reason, "the recheck accepted the reply")
			case said.Stance == reply.Withdrawn:
				history, why = schema.HistoryCarried, "the recheck would withdraw it, but nobody has disputed it"
			default:
				history, why = schema.HistoryCarried, cmp.Or(said.Reason, "the recheck found that it stands")
				stands, upheld = true, true
			}
		}
		if fixed != "" && !stands {
			return schema.HistoryFixed, fixed, proof
		}
	}
	if withdrawn != "" && !upheld {
		return schema.HistoryWithdrawn, withdrawn, proof
	}
	return history, why, proof
}
