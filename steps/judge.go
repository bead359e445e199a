package steps

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"example.com/prr/internal/base/prompt"
	"example.com/prr/internal/recipe/field"
	"example.com/prr/internal/review/ledger"
	"example.com/prr/internal/review/reply"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

type judge struct {
	Of     schema.Names   `yaml:"of,required" doc:"The step, or list of steps, whose whole record is judged."`
	By     schema.Names   `yaml:"by,required" doc:"The role that judges; of several, the first that is seated."`
	Prompt schema.Text    `yaml:"prompt" doc:"What to ask, after the persona, the subject and the record."`
	Fields []schema.Field `yaml:"fields" doc:"Typed fields that the judge must fill in. The default report shows each under its title."`
	Each   schema.Cond    `yaml:"each" doc:"A condition on one finding. Each match gets a fresh call of its own, and the rest pass through."`
	Show   extent         `yaml:"show" enum:"subject,cited" default:"subject" doc:"What goes with the findings: the subject, or only the passages that they cite."`
}

type judgeResult struct {
	Text     string           `json:"text" doc:"The judge's summary."`
	Fields   map[string]any   `json:"fields" doc:"The judge's fields."`
	Findings []schema.Finding `json:"findings" doc:"The findings that stand."`
}

func (j *judge) Result() schema.Type {
	return schema.TypeOf[judgeResult]().With("fields", field.Object(j.Fields))
}

func (j *judge) Check(c *runner.Checker) {
	c.Of(j.Of)
	c.Roles(j.By)
	c.Prompt(j.Prompt)
	c.Fields(j.Fields)
	c.Predicate(j.Each)
	if j.sumsUp() {
		c.Raises()
	}
}

// sumsUp reports whether the judge sees the record as a whole. Otherwise it is called only on what others raised.
func (j *judge) sumsUp() bool { return j.Each.Source == "" || len(j.Fields) > 0 }

func (j *judge) Run(ctx context.Context, f *runner.Frame) (runner.Output, error) {
	record := f.Take(j.Of)
	roles := j.candidates(f, record)
	if len(roles) == 0 {
		f.WarnUnseated()
		return j.handOn(f, record), nil
	}
	if j.sumsUp() && record.Subject == nil && len(record.Turns)+len(record.Findings) == 0 && !record.Structured {
		f.Warn("step %s judged with no subject and no review, since no step in its of has run", f.Step())
	}
	if record.Prose && !j.sumsUp() {
		f.Warn("step %s passed over the prose in its of, since a judge with each and no fields sees only findings", f.Step())
	}
	record.Judge = roles[0]
	s := &judgeState{frame: f, record: record, role: roles[0]}
	summary, err := j.decide(ctx, s)
	s.record.Heard = nil // the log remembers earlier defences, and a merge must not widen them
	output := runner.Output{Value: judgeResult{Text: summary.Text, Fields: fieldMap(summary.Fields)}, Record: &s.record}
	if err == nil && j.sumsUp() {
		output.Summary = &summary
		read := slices.DeleteFunc(heardIn(s.area, s.record.Turns), func(turn schema.Turn) bool { return hasTurn(s.shortened, turn) })
		cut := s.record.Prose && f.Shortened(s.shortened)
		s.record.Prose, s.record.Weighed = f.Weighed(j.By, s.record, read) || cut, append(s.record.Weighed, read...)
		s.record.Turns = append(s.record.Turns, schema.Turn{Step: f.Step(), Text: summary.Text, Fields: summary.Fields})
	}
	s.record.Structured = true
	return output, err
}

// candidates returns the seated judges that have something to see in the record's subject.
func (j *judge) candidates(f *runner.Frame, record runner.Record) []string {
	return withWork(f, cmp.Or(record.Subject, f.Subject()), f.Roles(j.By))
}

// decide rules on the record: in one call if it fits, else in batches and then a call that sums them up.
func (j *judge) decide(ctx context.Context, s *judgeState) (summary schema.Turn, err error) {
	s.area = s.frame.Area(s.record.Subject, s.role)
	if s.instructions, err = renderWithSeverity(s.area.Frame, j.Prompt); err != nil {
		return summary, err
	}
	s.anonymizer = newAnonymizer(s.record)
	s.batcher = newBatcher(s.frame, s.area.Subject, j.Show, []string{s.role}, s.instructions)
	if s.record.Prose {
		s.anonymizer.weighed = s.record.Weighed
	}
	s.fieldRoom = len(reply.Form{Kind: reply.Judge, Fields: j.Fields}.Instructions()) - len(reply.Form{Kind: reply.Judge}.Instructions())
	s.batcher.room -= s.fieldRoom
	batches, err := j.batches(s)
	if err != nil {
		return summary, err
	}
	if j.Each.Source == "" && len(batches) <= 1 {
		return s.rule(ctx, s.singleRequest(batches, j.Fields))
	}
	requests := make([]request, len(batches))
	for i, b := range batches {
		requests[i] = s.batchRequest(b)
	}
	if summary, err = s.rule(ctx, requests...); err != nil || !j.sumsUp() {
		return summary, err
	}
	return s.rule(ctx, s.summaryRequest(summary, j.Fields, len(batches) > 0))
}

func (j *judge) batches(s *judgeState) ([]batch, error) {
	open := slices.DeleteFunc(s.area.Keep(s.record.Findings), func(f schema.Finding) bool { return !ledger.Open(f) })
	if j.Each.Source == "" {
		return s.batcher.batches(open, s.batcher.listRoom(), s.describe), nil
	}
	var batches []batch
	for _, f := range open {
		// A ruling can end a match with drop-if, so that must not keep a finding from its judge.
		undropped := s.frame.BeforeDropIf(f)
		matches, err := s.frame.Matches(j.Each, undropped)
		if err != nil {
			return nil, err
		}
		if matches && !undropped.Status.Dropped() {
			batches = append(batches, s.batcher.batchFor(f))
		} else {
			s.unmatched = append(s.unmatched, f.ID)
		}
	}
	return batches, nil
}

// rule makes calls and records what they say. The turn holds all their summaries.
func (s *judgeState) rule(ctx context.Context, requests ...request) (schema.Turn, error) {
	responses, callErr := consult(ctx, s.frame, requests)
	summary := schema.Turn{Step: s.frame.Step(), Role: s.role}
	var rulings [][]ledger.Response
	for _, r := range responses {
		rulings = append(rulings, r.Responses)
		summary.Text, summary.Fields = prompt.Join(summary.Text, r.Text), r.Fields
		if r.err != nil {
			callErr = cmp.Or(callErr, fmt.Errorf("no judge: %s failed: %w", s.role, r.err))
		}
	}
	added, _ := gather(responses)
	for i := range added {
		if sources := s.anonymizer.rolesNamed(added[i].RaisedBy); len(sources) > 0 && s.record.Prose {
			added[i].RaisedBy = sources
		} else {
			added[i].RaisedBy = []string{s.role}
		}
	}
	s.frame.Rule(rulings...)
	_, err := s.frame.Raise(ctx, s.record.Subject, added)
	s.record.Findings = s.frame.Findings()
	return summary, cmp.Or(callErr, err)
}

func (j *judge) Skip(f *runner.Frame) runner.Output { return j.handOn(f, f.Take(j.Of)) }

// handOn passes a record along unjudged.
func (j *judge) handOn(f *runner.Frame, record runner.Record) runner.Output {
	if j.sumsUp() {
		f.Weighed(j.By, record, nil)
	}
	return runner.Output{Record: &record}
}

func (j *judge) Estimate(f *runner.Frame) (runner.Estimate, *runner.Record) {
	record := f.Take(j.Of)
	roles := j.candidates(f, record)
	estimate := runner.Estimate{Fewest: 1, Most: 1}
	switch {
	case len(roles) == 0:
		return runner.Estimate{}, &record
	case j.Each.Source != "":
		estimate = runner.Estimate{Fewest: min(len(j.Fields), 1), Most: min(len(j.Fields), 1), Unbounded: true}
	case record.Structured:
		area := f.Area(record.Subject, roles[0])
		instructions, _ := renderWithSeverity(area.Frame, j.Prompt) // Run reports the error
		if batches := newBatcher(f, area.Subject, j.Show, roles[:1], instructions).mostBatches(); batches > 1 {
			estimate.Most += batches
		}
	}
	// The turn tells a later cross-exam that there may be findings that none of its roles raised.
	record.Structured, record.Turns = true, append(record.Turns, schema.Turn{Step: f.Step()})
	return estimate, &record
}
