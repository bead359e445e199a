package steps

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"example.com/prr/internal/base/prompt"
	"example.com/prr/internal/recipe/field"
	"example.com/prr/internal/recipe/lang"
	"example.com/prr/internal/review/ledger"
	"example.com/prr/internal/review/reply"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

// request is one call, with the form of its reply.
type request struct {
	role string
	// subject is the part of the subject that it shows, and body the rest in pieces, less the reply format.
	subject string
	body    []string
	form    reply.Form
	// paths are the files that it reviews, and shown the findings that it asks about.
	paths []string
	shown []schema.Finding
	// own are the role's own findings, which it lists so that others can be called their duplicates.
	own []schema.Finding
	// number is as in runner.Call.
	number int
}

// response is a reply that was read, or why there is none.
type response struct {
	reply.Reply
	role string
	err  error
}

// consult makes requests side by side. Each reply is signed with its role, and keeps only the
// stances on findings that the role was shown.
func consult(ctx context.Context, f *runner.Frame, requests []request) ([]response, error) {
	responses := make([]response, len(requests))
	calls := make([]runner.Call, len(requests))
	for i, r := range requests {
		r.form.Shown = map[string]schema.Severity{}
		for _, finding := range r.shown {
			r.form.Shown[finding.ID] = finding.Severity
		}
		text := prompt.Join(append(slices.Clip(r.body), r.form.Instructions())...)
		calls[i] = runner.Call{
			Role: r.role, Subject: r.subject, Prompt: text, Paths: r.paths, Number: r.number,
			Form: string(r.form.Kind), Schema: r.form.Schema(), Blank: r.form.Blank(),
			AcceptFor: func(answer, asked string) (err error) {
				if responses[i].Reply, err = r.form.Read(answer, asked); err != nil {
					return err
				}
				return r.checkIDs(responses[i].Responses)
			},
		}
	}
	answers, err := f.Call(ctx, calls...)
	for i, r := range requests {
		if answers[i].Err != nil {
			responses[i] = response{role: r.role, err: answers[i].Err}
			continue
		}
		own := request{shown: r.own}
		for n, stance := range responses[i].Responses {
			switch {
			case own.groupOf(stance.ID) != "":
				f.Warn("step %s left out what %s said of %s, a finding of its own", f.Step(), r.role, stance.ID)
			case r.groupOf(stance.ID) == "":
				f.Warn("step %s left out what %s said of %s, a finding that it was not shown", f.Step(), r.role, cmp.Or(stance.ID, "an unreadable id"))
			case stance.Stance == schema.Duplicate && stance.SameAs != "" && r.groupOf(stance.SameAs)+own.groupOf(stance.SameAs) == "":
				// A ruling covers a whole group, so a call may merge only what it was shown.
				f.Warn("step %s did not merge %s with %s, a finding that %s was not shown", f.Step(), stance.ID, stance.SameAs, r.role)
				responses[i].Responses[n].SameAs = ""
			}
		}
		responses[i].sign(r)
	}
	return responses, err
}

func (r *response) sign(asked request) {
	r.role = asked.role
	for i, stance := range r.Responses {
		r.Responses[i].Role, r.Responses[i].ID = asked.role, asked.groupOf(stance.ID)
	}
	r.Responses = slices.DeleteFunc(r.Responses, func(stance ledger.Response) bool { return stance.ID == "" })
	for i := range r.Findings {
		if !asked.form.Sources {
			r.Findings[i].RaisedBy = []string{asked.role}
		}
	}
}

// checkIDs fails if a stance has no readable id while a shown finding has no stance: it may be meant for that one.
func (r request) checkIDs(stances []ledger.Response) error {
	if !slices.ContainsFunc(stances, func(stance ledger.Response) bool { return stance.ID == "" }) {
		return nil
	}
	for _, f := range r.shown {
		if !slices.ContainsFunc(stances, func(stance ledger.Response) bool { return r.groupOf(stance.ID) == f.ID }) {
			return fmt.Errorf("one of its responses has no finding's id, and none is for %s", f.ID)
		}
	}
	return nil
}

// groupOf returns the id of the shown finding that has an id or has absorbed it, or "" if none has.
func (r request) groupOf(id string) string {
	for _, f := range r.shown {
		if f.ID == id || slices.ContainsFunc(f.Duplicates, func(w schema.Wording) bool { return w.ID == id }) {
			return f.ID
		}
	}
	return ""
}

func (r response) turn(step string, round int) schema.Turn {
	return schema.Turn{Step: step, Round: round, Role: r.role, Text: r.Text, Fields: r.Fields}
}

// gather returns the new findings and the stances of all responses, in order.
func gather(responses []response) (findings []schema.Finding, stances []ledger.Response) {
	for _, r := range responses {
		findings, stances = append(findings, r.Findings...), append(stances, r.Responses...)
	}
	return findings, stances
}

// survivors returns the roles none of whose calls failed.
func survivors(roles []string, responses []response) []string {
	return slices.DeleteFunc(slices.Clone(roles), func(role string) bool {
		return slices.ContainsFunc(responses, func(r response) bool { return r.role == role && r.err != nil })
	})
}

func checkQuorum(answered, quorum int) error {
	if needed := max(quorum, 1); answered < needed {
		return fmt.Errorf("no quorum: %d answered, of the %d needed", answered, needed)
	}
	return nil
}

// firstSeated returns the one role that a step is given to, or warns that it has none.
func firstSeated(f *runner.Frame, names schema.Names) (string, bool) {
	roles := withWork(f, f.Subject(), f.Roles(names))
	if len(roles) == 0 {
		f.WarnUnseated()
		return "", false
	}
	return roles[0], true
}

// withWork leaves out the roles whose areas have no file in a subject.
func withWork(f *runner.Frame, s *schema.Subject, roles []string) []string {
	return slices.DeleteFunc(roles, func(role string) bool { return f.Area(s, role).Idle })
}

// heardIn returns the turns that an area's roles may be shown.
func heardIn(area runner.Area, turns []schema.Turn) []schema.Turn {
	return slices.DeleteFunc(slices.Clone(turns), func(turn schema.Turn) bool { return !area.Hears(turn) })
}

func hasTurn(turns []schema.Turn, turn schema.Turn) bool {
	return slices.ContainsFunc(turns, func(t schema.Turn) bool { return t.Step == turn.Step && t.Role == turn.Role && t.Text == turn.Text })
}

// roleReply is a turn as expressions see it.
type roleReply struct {
	Role   string         `json:"role"`
	Text   string         `json:"text"`
	Fields map[string]any `json:"fields"`
}

func repliesOf(turns []schema.Turn) []roleReply {
	replies := make([]roleReply, len(turns))
	for i, turn := range turns {
		replies[i] = roleReply{Role: turn.Role, Text: turn.Text, Fields: fieldMap(turn.Fields)}
	}
	return replies
}

func repliesType(fields []schema.Field) schema.Type {
	return lang.ListOf(schema.TypeOf[roleReply]().With("fields", field.Object(fields)))
}

func fieldMap(values []schema.FieldValue) map[string]any {
	fields := make(map[string]any, len(values))
	for _, v := range values {
		fields[v.Name] = v.Value
	}
	return fields
}
