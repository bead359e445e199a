package steps

import (
	"context"
	"slices"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

type crossExam struct {
	Of       schema.Names  `yaml:"of,required" doc:"The step whose replies or findings are examined, by the roles that gave them."`
	Rounds   schema.Int    `yaml:"rounds" default:"1" doc:"How many rounds. Over findings there are at most three: challenge, defend and close."`
	Prompts  []schema.Text `yaml:"prompts" doc:"What to ask in each round; the last serves for later ones."`
	MaxChars schema.Int    `yaml:"max-chars" default:"12000" doc:"The most of one reply that is shown again. A longer list of findings goes in more calls."`
	Show     extent        `yaml:"show" enum:"subject,cited" default:"subject" doc:"What goes with the findings: the subject, or only the passages that they cite."`
}

type crossExamResult struct {
	Replies  []roleReply      `json:"replies" doc:"What each role said last, as {role, text}."`
	Findings []schema.Finding `json:"findings" doc:"The findings that stand."`
}

// maxChars bounds a number of characters at the size of the largest reply.
const maxChars = 16 << 20

func (x *crossExam) Result() schema.Type {
	return schema.TypeOf[crossExamResult]().With("replies", repliesType(nil))
}

func (x *crossExam) Check(c *runner.Checker) {
	c.Of(x.Of)
	for _, name := range x.Of {
		if !c.KeepsFindings(name) {
			c.Errorf(name.Pos, "there is nobody to cross-examine here: of must name a step that has findings, such as a dispatch")
		}
	}
	c.Int(x.Rounds, 0, maxPasses)
	c.Int(x.MaxChars, 1, maxChars)
	for _, text := range x.Prompts {
		c.Prompt(text)
	}
}

// examination is a cross-exam under way.
type examination struct {
	frame      *runner.Frame
	record     runner.Record
	anonymizer anonymizer
	maxChars   int
	show       extent
	turns      []schema.Turn
}

func (x *crossExam) Run(ctx context.Context, f *runner.Frame) (runner.Output, error) {
	e := &examination{frame: f, record: f.Take(x.Of), show: x.Show}
	e.anonymizer, e.record.Heard = newAnonymizer(e.record), nil // the log remembers earlier defences
	err := x.examine(ctx, e)
	return e.output(), err
}

func (x *crossExam) examine(ctx context.Context, e *examination) error {
	rounds, err := e.frame.Int(x.Rounds)
	if err != nil {
		return err
	}
	if e.maxChars, err = e.frame.Int(x.MaxChars); err != nil {
		return err
	}
	runRound := e.discuss
	if e.record.Structured {
		runRound, rounds = e.argue, min(rounds, len(findingRounds))
		if e.record.Prose && rounds > 0 {
			e.frame.Warn("step %s examined only findings, and not the replies in prose beside them; give those a cross-exam of their own", e.frame.Step())
		}
	}
	// A split dispatch can meet its quorum on each part, and yet leave too few roles that answered them all.
	if left := len(e.record.Roles); rounds > 0 && len(e.record.Turns) > 0 && left < max(e.record.Quorum, 1) {
		e.frame.Warn("step %s went on with %s, of the %d needed", e.frame.Step(), plaintext.Count(left, "role"), max(e.record.Quorum, 1))
	}
	for round := range rounds {
		var text schema.Text
		if len(x.Prompts) > 0 {
			text = x.Prompts[min(round, len(x.Prompts)-1)]
		}
		responses, err := runRound(ctx, round, text)
		if err != nil {
			return err
		}
		if left := survivors(e.record.Roles, responses); len(left) < len(e.record.Roles) {
			e.record.Roles = left
			if err := checkQuorum(len(left), e.record.Quorum); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *examination) output() runner.Output {
	return runner.Output{Value: crossExamResult{Replies: repliesOf(e.latest())}, Record: &e.record, Turns: e.turns}
}

// latest returns what each role said last.
func (e *examination) latest() []schema.Turn {
	var turns []schema.Turn
	for _, turn := range e.record.Turns {
		if turn.Role == "" { // a judge's summary, or another step's result
			continue
		}
		if i := slices.IndexFunc(turns, func(t schema.Turn) bool { return t.Role == turn.Role }); i >= 0 {
			turns[i] = turn
		} else {
			turns = append(turns, turn)
		}
	}
	return turns
}

func (x *crossExam) Skip(f *runner.Frame) runner.Output {
	return (&examination{record: f.Take(x.Of)}).output()
}

func (x *crossExam) Estimate(f *runner.Frame) (runner.Estimate, *runner.Record) {
	record := f.Take(x.Of)
	least, most := f.Range(x.Rounds)
	roles, areas := len(record.Roles), f.Areas(record.Subject, record.Roles...)
	// A lone role has something to answer only if another step may have raised findings.
	others := record.Structured && (len(x.Of) > 1 || len(record.Turns) > 0)
	switch {
	case roles < 2 && !others:
		return runner.Estimate{}, &record
	case record.Structured:
		calls := 0
		for _, area := range areas {
			longest, _ := renderWithSeverity(area.Frame, schema.Text{}) // Run reports errors
			for _, text := range x.Prompts {
				if instructions, _ := renderWithSeverity(area.Frame, text); len(instructions) > len(longest) {
					longest = instructions
				}
			}
			calls += len(area.Roles) * newBatcher(f, area.Subject, x.Show, area.Roles, longest).mostBatches()
		}
		return runner.Estimate{Most: min(most, len(findingRounds)) * calls}, &record
	case len(areas) > 1: // a role may have nobody to hear
		least = 0
	}
	return runner.Estimate{Fewest: least * roles, Most: most * roles}, &record
}
