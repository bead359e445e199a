package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/prr/internal/recipe/lang"
	"example.com/prr/providers"
	"example.com/prr/schema"
)

// Preview is what a run would do.
type Preview struct {
	Recipe  string             `json:"recipe"`
	Subject schema.SubjectInfo `json:"subject"`
	Seats   []schema.Seat      `json:"seats"`
	// Fallback holds the seats that would be used if a provider were down, in the order of trying.
	Fallback []schema.Seat `json:"fallback,omitempty"`
	// Reading says which providers can ask prr for files, and for which. It is empty if none can.
	Reading string `json:"reading,omitempty"`
	// Empty says that the subject leaves nothing to review.
	Empty bool `json:"-"`
	// Skipped are the files that no reviewer would see.
	Skipped []schema.Skip `json:"skipped"`
	// Prompts are those of the first calls, exactly.
	Prompts []Prompt `json:"prompts"`
	// FewestCalls and MostCalls leave out repairs, matching findings with earlier or ignored ones,
	// and the further parts of a list of findings or a step's own subject that outgrows one prompt.
	FewestCalls int `json:"fewest_calls"`
	MostCalls   int `json:"most_calls"`
	// Cost is a rough figure in dollars for MostCalls, or nil if a seat has no price.
	Cost     *float64 `json:"cost"`
	Effects  []Effect `json:"effects"`
	Warnings []string `json:"warnings"`
}

// Prompt is one prompt as it would be sent.
type Prompt struct {
	Step string `json:"step"`
	Role string `json:"role"`
	// Part counts the parts of the subject from 1, and Paths are the files in this one.
	Part  int      `json:"part"`
	Paths []string `json:"paths"`
	Text  string   `json:"text"`
	// Shared is how many leading bytes of Text are the same for every role.
	Shared int `json:"shared_bytes"`
}

var errPreviewed = errors.New("the preview has reached the first call")

// Preview prepares the recipe and previews it.
func (p *Plan) Preview(ctx context.Context, o Options) (*Preview, error) {
	prepared, err := p.Prepare(ctx, o)
	if err != nil {
		return nil, err
	}
	return prepared.Preview(ctx)
}

// Preview does what Run would, up to the first model call, and has no effect.
func (p *Prepared) Preview(ctx context.Context) (*Preview, error) {
	out := &Preview{Effects: p.setup.Effects(), Reading: p.setup.describeReading(), Empty: p.setup.nothingToReview()}
	var simulated bool
	r := p.setup.newRun(Session{}, preview{out: out, simulated: &simulated})
	out.Recipe, out.Subject, out.Seats, out.Skipped = r.result.Recipe, r.result.Subject, r.result.Seats, r.Subject.Skipped
	if r.recalled != nil {
		out.Warnings = append(out.Warnings, r.recalled.Note)
	}
	if !r.nothingToReview() || r.recalled != nil {
		out.FewestCalls, out.MostCalls = r.estimateCalls()
		r.warnIfOverCallLimit()
		r.previewFallback(out)
		err := r.carry(ctx, nil)
		if err == nil || errors.Is(err, errPreviewed) { // the reviewers' prompts matter more than the recheck's
			err = r.frame().Run(ctx, r.stepsToRun())
		}
		if _, stopped := errors.AsType[*Stop](err); err != nil && !stopped && !errors.Is(err, errPreviewed) {
			if !simulated || ctx.Err() != nil {
				return nil, err
			}
			out.Warnings = append(out.Warnings, r.screen.Text(fmt.Sprintf("without the answers and the commands' output, this preview could go no further: %v", err)))
		}
		out.Cost, out.Skipped = r.roughCost(out), slices.Concat(out.Skipped, r.outsideAreas(r.Subject))
	}
	r.fillTestCommands(out.Effects)
	for i, effect := range out.Effects {
		out.Effects[i].Argv, out.Effects[i].Env = slices.Clone(effect.Argv), slices.Clone(effect.Env) // the plan keeps its own
		if c := effect.Confined; c != nil {
			out.Effects[i].Confined = &Confinement{slices.Clone(c.Prefix), slices.Clone(c.Narrow), slices.Clone(c.Read)}
		}
	}
	r.screen.Value(&out.Effects)
	out.Warnings = slices.Concat(r.result.Warnings, out.Warnings, r.secretsWarning())
	return out, nil
}

// preview is the backend that collects the first prompts, and ends the run there.
type preview struct {
	sandbox
	out *Preview
	// simulated is set once a command's output or an answer has been made up.
	simulated *bool
}

func (p preview) call(_ context.Context, f *Frame, jobs []*job) ([]Answer, error) {
	warned := map[string]bool{}
	for _, j := range jobs {
		text, shared := j.parts().Assemble()
		p.out.Prompts = append(p.out.Prompts, Prompt{Step: f.Step(), Role: j.Role, Part: j.part, Paths: j.Paths, Text: text, Shared: shared})
		if err := j.checkFits(text); err != nil && !warned[j.Role] {
			warned[j.Role] = true
			p.out.Warnings = append(p.out.Warnings, fmt.Sprintf("%s would fail: %v", j.Role, err))
		}
	}
	return failAll(len(jobs), errPreviewed)
}

func (p preview) exec(_ context.Context, f *Frame, c Command) (Exit, error) {
	*p.simulated = true
	f.Warn("step %s would run %s first; this preview takes its output as empty", f.Step(), c.line())
	return Exit{Stdout: c.blank}, nil
}

func (p preview) ask(ctx context.Context, f *Frame, q schema.Question) (Decision, error) {
	if given := f.run.Answers[q.Step]; len(given) > 0 {
		f.run.Answers[q.Step], q.Default = given[1:], given[0]
	} else {
		*p.simulated = true
	}
	return p.sandbox.ask(ctx, f, q)
}

func (preview) edit(ctx context.Context, f *Frame, e Edit) (Change, error) {
	_, err := f.Call(ctx, e.call())
	return Change{}, err
}

func (preview) do(func() error) error { return nil }

// estimate adds the rechecks of a previous review to the calls of the steps.
func (r *run) estimate() Estimate {
	estimate := r.frame().Estimate(r.stepsToRun())
	rechecks := len(r.frame().recheckQuestions())
	if estimate.Most += rechecks; len(r.toRetest()) == 0 { // else tests may settle them all
		estimate.Fewest += rechecks
	}
	return estimate
}

func (r *run) estimateCalls() (fewest, most int) {
	estimate, limit := r.estimate(), r.recipe.Limits.Calls
	clear(r.latest)
	if estimate.Unbounded {
		estimate.Most = limit
	}
	return min(estimate.Fewest, limit), min(estimate.Most, limit)
}

// replyTokens is what a preview allows for a reply with its reasoning, and for the replies quoted in a later prompt.
const replyTokens = 2000

// roughCost spreads the calls evenly over the seats, each as large as the first ones. Where a service
// caches, a model's first call on each part writes the shared start, and its other calls read it.
func (r *run) roughCost(p *Preview) *float64 {
	if len(p.Prompts) == 0 {
		return nil
	}
	bytes, shared, parts := 0, 0, 0
	for _, prompt := range p.Prompts {
		bytes, shared, parts = bytes+len(prompt.Text), shared+prompt.Shared, max(parts, prompt.Part)
	}
	bytes, shared = bytes/len(p.Prompts), shared/len(p.Prompts)
	cost, calls := 0.0, float64(p.MostCalls)/float64(len(r.seats))
	written := map[startKey]bool{}
	for _, seat := range r.seated {
		price := seat.Price()
		if price == nil {
			return nil
		}
		first := providers.Reply{InputTokens: bytes/bytesPerToken + replyTokens, OutputTokens: replyTokens}
		later, writes := first, 0.0
		if key := startKeyOf(seat, seat.Access, ""); caches(seat, shared) {
			first.CacheWriteTokens, later.CacheReadTokens = shared/bytesPerToken, shared/bytesPerToken
			if !written[key] {
				written[key], writes = true, min(float64(parts), calls)
			}
		}
		cost += writes*first.CostAt(*price) + (calls-writes)*later.CostAt(*price)
	}
	return &cost
}

// maxEstimate keeps the product of nested loops from overflowing, even in 32 bits.
const maxEstimate = 10_000_000

// Estimate adds up the calls of steps: the recipe's own, or a step's children.
func (f *Frame) Estimate(steps []schema.Step) Estimate {
	var sum Estimate
	mayHaveStopped := false
	for _, step := range steps {
		child := f.child(step)
		certain := !f.undecided(schema.Expr(step.If))
		wanted, err := child.holds(step.If)
		if certain && err == nil && !wanted {
			child.estimateSkipped()
			continue
		}
		estimator, ok := child.step.step.(Estimator)
		if !ok {
			continue
		}
		estimate, record := estimator.Estimate(child)
		if record != nil {
			// The turn tells a later cross-exam that there may be findings that none of its roles raised.
			if record.Structured && (len(child.step.of) > 0 || slices.ContainsFunc(f.run.effects, func(e Effect) bool { return e.Findings != "" })) && child.step.reads {
				record.Turns = append(record.Turns, schema.Turn{Step: child.Step()})
			}
			child.setLatest(*record)
		}
		if certain && !mayHaveStopped {
			sum.Fewest = min(sum.Fewest+estimate.Fewest, maxEstimate)
			sum.Once = min(sum.Once+estimate.Once, sum.Fewest)
		}
		sum.Most = min(sum.Most+estimate.Most, maxEstimate)
		sum.Unbounded = sum.Unbounded || estimate.Unbounded
		mayHaveStopped = mayHaveStopped || estimate.Stops
	}
	sum.Stops = mayHaveStopped
	return sum
}

func (f *Frame) estimateSkipped() {
	if relay, ok := f.step.step.(Relay); ok {
		if record := relay.Skip(f).Record; record != nil {
			f.setLatest(*record)
		}
	}
}

// Range returns the least and the most that a number can be, before any step has run.
func (f *Frame) Range(n schema.Int) (least, most int) {
	if value, err := f.Int(n); err == nil && !f.undecided(schema.Expr(n)) {
		return value, value
	}
	return f.step.ranges[n][0], f.step.ranges[n][1]
}

// undecided reports whether an expression's value is unknown until steps have run or, in an outline, until a run starts.
func (f *Frame) undecided(source schema.Expr) bool {
	compiled := f.run.exprs[source]
	return compiled != nil && slices.ContainsFunc(compiled.Uses(), f.isUnknown)
}

func (f *Frame) isUnknown(use lang.Use) bool {
	root, member := rootOf(use)
	if f.in != nil && (root == "inputs" || root == "subject" || root == "roles") {
		return f.isOpen(root, member)
	}
	return root != "inputs" && root != "subject" && root != "roles" || f.run.unknown != nil && f.run.unknown(root, member)
}
