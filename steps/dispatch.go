package steps

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/base/prompt"
	"example.com/prr/internal/recipe/field"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/internal/review/reply"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

type dispatch struct {
	To        schema.Names   `yaml:"to,required" doc:"A role, a group or a list of them."`
	Prompt    schema.Text    `yaml:"prompt" doc:"What to ask, after the subject and the persona."`
	Subject   schema.Text    `yaml:"subject" doc:"A text to review in place of the run's subject, or none."`
	Reply     reply.Kind     `yaml:"reply" enum:"text,findings" default:"text" doc:"What the roles reply with."`
	Fields    []schema.Field `yaml:"fields" doc:"Typed fields that each reply must fill in. A step with fields is never split."`
	Quorum    schema.Int     `yaml:"quorum" doc:"How many roles must answer: a number, or all. Unless stated it is 1, and a gate then fails closed on a lost role."`
	PartChars schema.Int     `yaml:"part-chars" doc:"The most characters of the subject in one of this step's prompts, if less than limits.part-chars."`
	Known     schema.Names   `yaml:"known" doc:"Steps whose findings are shown with their part as already known, and kept. In a loop, name this step too, and its findings build up."`
	MinAdded  schema.Int     `yaml:"min-added" doc:"In a loop, send a part again only if this step's last look at it added this many findings. known must name this step."`
}

type dispatchResult struct {
	Replies  []roleReply      `json:"replies" doc:"Each role that answered, as {role, text, fields}."`
	Text     string           `json:"text" doc:"The first reply's text, or its summary."`
	Fields   map[string]any   `json:"fields" doc:"The first reply's fields."`
	Findings []schema.Finding `json:"findings" doc:"The findings that stand, with those that were known."`
	Added    int              `json:"added" doc:"How many findings it added, less those that repeat a known one's place or cite no real file."`
}

const (
	everyRole = "all"
	noSubject = "none"
	maxQuorum = 32
)

var errEmptySubject = errors.New("its subject is empty, so there is nothing to review")

func (d *dispatch) Result() schema.Type {
	return schema.TypeOf[dispatchResult]().With("replies", repliesType(d.Fields)).With("fields", field.Object(d.Fields))
}

func (d *dispatch) Check(c *runner.Checker) {
	roles := c.Readers(d.To)
	c.Prompt(d.Prompt)
	c.Text(d.Subject)
	c.Fields(d.Fields)
	if d.Reply == reply.Findings {
		c.Raises()
	}
	d.checkLooks(c)
	quorum, _ := strconv.Atoi(d.Quorum.Source)
	switch word := d.Quorum.Source; {
	case word == everyRole:
	case word != "" && strings.TrimFunc(word, unicode.IsLetter) == "":
		c.Errorf(d.Quorum.Pos, "quorum must be a number or %s, not %q", everyRole, word)
	case quorum > len(roles) && quorum <= maxQuorum && len(roles) > 0:
		c.Errorf(d.Quorum.Pos, "a quorum of %d can never be met: this step asks %s", quorum, plaintext.Count(len(roles), "role"))
	default:
		c.Int(d.Quorum, 1, maxQuorum)
	}
}

func (d *dispatch) Run(ctx context.Context, f *runner.Frame) (runner.Output, error) {
	record, err := d.open(f)
	if err != nil {
		return runner.Output{}, err
	}
	last := d.know(f, record)
	if len(record.Roles) == 0 && record.Quorum == 0 {
		f.WarnUnseated()
		return runner.Output{Record: record}, nil
	}
	if err := checkQuorum(len(record.Roles), record.Quorum); err != nil {
		return runner.Output{}, err
	}
	looks, err := d.looks(f, record)
	if err != nil {
		return runner.Output{}, err
	}
	if len(looks) > 0 && !slices.ContainsFunc(looks, func(l *look) bool { return l.hasParts }) {
		f.Warn("step %s asked nobody, since its subject has no file to show", f.Step())
		record.Roles, record.Quorum = nil, 0 // so that it replaces no earlier review
		return runner.Output{Record: record}, nil
	}
	var requests []request
	for _, role := range record.Roles {
		requests = append(requests, looks.of(role).requests(role, d.form())...)
	}
	responses, callErr := consult(ctx, f, requests)
	raised, _ := gather(responses)
	raised, err = f.Raise(ctx, record.Subject, raised)
	added := looks.count(record.Findings, responses, raised)
	record.Findings = f.Findings()
	turns := joinParts(f.Step(), responses)
	record.Turns = looks.standingTurns(record.Roles, turns, last.Turns)
	record.Roles = survivors(record.Roles, responses)

	result := dispatchResult{Replies: repliesOf(record.Turns), Added: added}
	if len(result.Replies) > 0 {
		result.Text, result.Fields = result.Replies[0].Text, result.Replies[0].Fields
	}
	return runner.Output{Value: result, Record: record, Turns: turns}, cmp.Or(callErr, err, looks.checkQuorum(responses, record))
}

// open returns the record as it stands before any role has answered.
func (d *dispatch) open(f *runner.Frame) (record *runner.Record, err error) {
	record = &runner.Record{Structured: d.Reply == reply.Findings, Prose: d.Reply == reply.Text}
	record.Subject, err = d.subject(f)
	record.Roles = withWork(f, record.Subject, f.Roles(d.To))
	if d.Quorum.Source == everyRole {
		record.Quorum = len(record.Roles)
		return record, err
	}
	stated, quorumErr := f.Int(d.Quorum)
	record.Quorum = f.Quorum(stated, d.To, record.Subject)
	return record, cmp.Or(quorumErr, err)
}

// subject returns what the step reviews, or nil if it shows nothing.
func (d *dispatch) subject(f *runner.Frame) (*schema.Subject, error) {
	switch strings.TrimSpace(d.Subject.Source) {
	case "":
		s := f.Subject()
		if s.Kind == schema.SubjectText && len(s.Files) == 0 && strings.TrimSpace(s.Text) == "" {
			return s, errEmptySubject
		}
		return s, nil
	case noSubject:
		return nil, nil
	}
	text, err := f.Render(d.Subject)
	if err != nil || strings.TrimSpace(text) == "" {
		return nil, cmp.Or(err, errEmptySubject)
	}
	return f.SubjectOf(text), nil
}

func (d *dispatch) instructions(f *runner.Frame) (string, error) {
	if d.Reply == reply.Findings {
		return renderWithSeverity(f, d.Prompt)
	}
	return f.Render(d.Prompt)
}

// renderWithSeverity fills in a prompt for roles that rate findings, and adds the recipe's standard for that.
func renderWithSeverity(f *runner.Frame, text schema.Text) (string, error) {
	rendered, renderErr := f.Render(text)
	policy, err := f.SeverityPolicy()
	return prompt.Join(rendered, policy), cmp.Or(renderErr, err)
}

func (d *dispatch) parts(area runner.Area, instructions string) ([]subject.Part, error) {
	f := area.Frame
	if len(d.Fields) > 0 {
		return split(f, area.Subject, math.MaxInt32), nil
	}
	size := partSize(f, area.Roles, instructions)
	own, err := f.Int(d.PartChars)
	if err != nil || own == 0 || own >= size {
		return split(f, area.Subject, size), err
	}
	return splitEvenly(f, area.Subject, own), nil
}

func (d *dispatch) form() reply.Form {
	if d.Reply == reply.Text && len(d.Fields) > 0 {
		return reply.Form{Kind: reply.Fields, Fields: d.Fields}
	}
	return reply.Form{Kind: d.Reply, Fields: d.Fields}
}

// joinParts makes one turn of each role's replies.
func joinParts(step string, responses []response) []schema.Turn {
	var turns []schema.Turn
	for _, r := range responses {
		switch last := len(turns) - 1; {
		case r.err != nil:
		case last >= 0 && turns[last].Role == r.role:
			turns[last].Text = prompt.Join(turns[last].Text, r.Text)
		default:
			turns = append(turns, r.turn(step, 0))
		}
	}
	return turns
}

func (d *dispatch) Estimate(f *runner.Frame) (runner.Estimate, *runner.Record) {
	record, _ := d.open(f) // a subject that earlier steps will write counts as one part
	calls := 0
	for _, area := range f.Areas(record.Subject, record.Roles...) {
		instructions, _ := d.instructions(area.Frame) // Run reports errors
		parts, _ := d.parts(area, instructions)
		calls += len(area.Roles) * len(parts)
	}
	estimate := runner.Estimate{Fewest: calls, Most: calls}
	if d.MinAdded.Source != "" {
		estimate.Once = calls
	}
	return estimate, record
}
