package steps

import (
	"cmp"
	"context"
	"slices"
	"time"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/base/prompt"
	"example.com/prr/internal/review/ledger"
	"example.com/prr/internal/review/proof"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

type reproduce struct {
	Of     schema.Names `yaml:"of,required" doc:"The step, or list of steps, whose findings to reproduce."`
	By     schema.Names `yaml:"by,required" doc:"The role that writes each test and fix; of several, the first that is seated."`
	Each   schema.Cond  `yaml:"each" doc:"A condition on one finding. Only matches are tried; by default, all that stand."`
	Max    schema.Int   `yaml:"max" default:"20" doc:"The most findings that are tried, worst first."`
	Tries  schema.Int   `yaml:"tries" default:"3" doc:"The most calls for one finding. Each later one is shown why the last was no proof."`
	Prompt schema.Text  `yaml:"prompt" doc:"What to ask, after the persona, the subject and the finding."`
	Show   extent       `yaml:"show" enum:"subject,cited" default:"subject" doc:"What goes with a finding: the subject, or only the passages that it cites."`

	Argv      []schema.Text     `yaml:"argv,required" doc:"The command that runs the tests, one text for each word. A lone template is split into words as a shell would. It sees only inputs and subject."`
	Narrow    []schema.Text     `yaml:"narrow" doc:"A quicker command for a new test alone, written as argv is. A word {files} or {folders} stands for the test's."`
	Tests     schema.Names      `yaml:"tests,required" doc:"Globs of where a test may be written. A fix may not touch a file that matches."`
	Repeats   int               `yaml:"repeats" default:"4" min:"2" max:"20" doc:"How often a test must fail without the fix, and pass with it."`
	Timeout   time.Duration     `yaml:"timeout" default:"10m" doc:"The longest that one run of the command may take."`
	Processes int               `yaml:"processes" default:"4096" min:"1" doc:"The most processes and threads that it may have."`
	Read      schema.Names      `yaml:"read" doc:"Folders that it may read besides the system's: a toolchain's, such as ~/go/pkg/mod, or one of the project's that git ignores, such as node_modules."`
	Env       map[string]string `yaml:"env" doc:"Its variables; it inherits none of yours. A value may hold {checkout} and {cache}."`
	Prefix    []string          `yaml:"prefix" doc:"Words before the command that confine it in place of bubblewrap, such as a container's. They may hold {checkout}, {cache} and {project}."`
}

// maxReproduced and maxTries bound the calls of one step, and the runs of its tests.
const maxReproduced, maxTries = 200, 10

// maxWarnedOutput is how much of a failing command's output a warning quotes, in characters.
const maxWarnedOutput = 600

const maxSaidTitle = 100

type reproduceResult struct {
	Findings      []schema.Finding `json:"findings" doc:"The findings that stand."`
	Reproduced    int              `json:"reproduced" doc:"How many of them are reproduced."`
	Unreproduced  int              `json:"unreproduced" doc:"How many of them were tried in vain."`
	BaselineFails bool             `json:"baseline_fails" doc:"Whether the command failed before any test was added, so that nothing could be proved."`
}

func (r *reproduce) Result() schema.Type { return schema.TypeOf[reproduceResult]() }

func (r *reproduce) Check(c *runner.Checker) {
	c.Of(r.Of)
	for _, step := range r.Of {
		if !c.KeepsFindings(step) {
			c.Errorf(step.Pos, "step %s keeps no findings, so there is nothing to reproduce", step.Value)
		}
	}
	c.Roles(r.By)
	c.Predicate(r.Each)
	c.Int(r.Max, 1, maxReproduced)
	c.Int(r.Tries, 1, maxTries)
	c.Prompt(r.Prompt)
	r.checkCommand(c)
}

func (r *reproduce) Run(ctx context.Context, f *runner.Frame) (runner.Output, error) {
	role, seated := firstSeated(f, r.By)
	if !seated {
		return r.Skip(f), nil
	}
	s := &reproduceState{frame: f, record: f.Take(r.Of), role: role}
	s.area = f.Area(cmp.Or(s.record.Subject, f.Subject()), role)
	err := r.tryAll(ctx, s)
	for _, c := range s.claims {
		if !c.settled {
			c.giveUp("the run ended before its tries were made")
		}
		f.Prove(c.finding, c.state, c.reproduction)
	}
	s.record.Findings = f.Findings()
	s.result.Reproduced, s.result.Unreproduced = s.count(schema.Reproduced), s.count(schema.Unreproduced)
	return runner.Output{Value: s.result, Record: &s.record}, err
}

// reproduceState is a reproduce step under way.
type reproduceState struct {
	frame        *runner.Frame
	record       runner.Record
	role         string
	area         runner.Area
	instructions string
	policy       runner.TestPolicy
	batcher      *batcher
	tries        int
	claims       []*claim
	result       reproduceResult
}

// claim is a finding that is to be shown, and how far that has got.
type claim struct {
	finding      schema.Finding
	state        schema.ProofState
	reproduction schema.Reproduction
	// settled is set once there is nothing more to ask.
	settled bool
	// last is the latest reply that was no proof, and verdict says why.
	last    response
	verdict runner.TestVerdict
}

// giveUp ends a claim that has tries left. It counts as untried, so that a later review takes it up.
func (c *claim) giveUp(reason string) {
	c.settled, c.state, c.reproduction.Reason = true, schema.NoProof, reason
}

func (s *reproduceState) open() []*claim {
	return slices.DeleteFunc(slices.Clone(s.claims), func(c *claim) bool { return c.settled })
}

func (s *reproduceState) count(state schema.ProofState) int {
	standing, _ := ledger.Order(s.record.Findings)
	return len(slices.DeleteFunc(standing, func(f schema.Finding) bool { return f.Proof != state }))
}

func (r *reproduce) tryAll(ctx context.Context, s *reproduceState) error {
	f := s.frame
	if err := r.choose(s); err != nil || len(s.claims) == 0 {
		return err
	}
	var promptErr, triesErr, policyErr error
	s.instructions, promptErr = s.area.Frame.Render(r.Prompt)
	s.tries, triesErr = f.Int(r.Tries)
	s.policy, policyErr = r.TestPolicy(f)
	if err := cmp.Or(promptErr, triesErr, policyErr); err != nil {
		return err
	}
	s.batcher = newBatcher(f, s.area.Subject, r.Show, []string{s.role}, s.instructions+proof.Rules)
	f.Say("Running " + commandLine(s.policy.Argv) + " as things are.")
	verdict, err := f.Baseline(ctx)
	if err == nil && verdict.Outcome == proof.BaselineFails {
		s.proveNothing(verdict)
	}
	for try := 1; err == nil && try <= s.tries && len(s.open()) > 0; try++ {
		err = s.round(ctx, try)
	}
	return err
}

// choose makes a claim of each finding that matches and has no proof yet, worst first.
func (r *reproduce) choose(s *reproduceState) error {
	most, err := s.frame.Int(r.Max)
	if err != nil {
		return err
	}
	standing, _ := ledger.Order(s.area.Keep(slices.Concat(s.record.Findings, s.frame.Untried())))
	for _, finding := range standing {
		matches := true
		if r.Each.Source != "" {
			if matches, err = s.frame.Matches(r.Each, finding); err != nil {
				return err
			}
		}
		if matches && finding.Proof != schema.Reproduced {
			s.claims = append(s.claims, &claim{finding: finding})
		}
	}
	for _, c := range s.claims[min(most, len(s.claims)):] {
		c.giveUp("step " + s.frame.Step() + " tries at most " + plaintext.Count(most, "finding"))
	}
	return nil
}

func (s *reproduceState) proveNothing(verdict runner.TestVerdict) {
	s.result.BaselineFails = true
	reason := cmp.Or(verdict.Reason, "the command fails before any test is added, so it can prove nothing")
	for _, c := range s.open() {
		c.giveUp(reason)
	}
	output, _ := prompt.Cut(verdict.Output, maxWarnedOutput, prompt.Tail)
	s.frame.Warn("step %s: %s. %s printed: %s", s.frame.Step(), reason, commandLine(s.policy.Argv), cmp.Or(plaintext.Line(output, 2*maxWarnedOutput), "nothing"))
}

// round asks about every open claim side by side, and then runs the replies' tests in turn.
func (s *reproduceState) round(ctx context.Context, try int) error {
	open := s.open()
	requests := make([]request, len(open))
	for i, c := range open {
		requests[i] = s.request(c, try)
	}
	responses, err := consult(ctx, s.frame, requests)
	if err != nil {
		return err
	}
	for i, c := range open {
		switch said := responses[i]; {
		case c.settled:
		case said.err != nil:
			c.giveUp(s.role + " gave no usable reply")
			s.record.Quorum = 0 // the reviewers' quorum does not cover this loss, so no gate on proof passes over it
		case len(said.Tests) == 0:
			c.settled, c.state = true, schema.Unreproduced
			c.reproduction.Reason = declined(said.Text, c.reproduction.Reason)
		default:
			if err := s.judge(ctx, c, said, try); err != nil {
				return err
			}
		}
	}
	return nil
}

func declined(reason, earlier string) string {
	switch {
	case earlier != "":
		return earlier
	case reason == "":
		return "the model wrote no test"
	}
	return "the model wrote no test: " + reason
}

// judge has the tests decide whether a reply is a proof.
func (s *reproduceState) judge(ctx context.Context, c *claim, said response, try int) error {
	// A try can take minutes, in which no model is at work for the display to show.
	s.frame.Say("Running the test for: " + plaintext.Line(c.finding.Title, maxSaidTitle))
	verdict, err := s.frame.Try(ctx, said.Tests, said.Fix)
	switch {
	case err != nil:
		return err
	case verdict.Outcome == proof.Proved:
		c.settled, c.state = true, schema.Reproduced
		c.reproduction = schema.Reproduction{Tests: said.Tests, Fix: said.Fix, Command: verdict.Command, Output: verdict.Output, Failing: verdict.Failed, Missing: verdict.Missing}
	case verdict.Outcome == proof.BaselineFails:
		s.proveNothing(verdict)
	default:
		c.settled, c.state, c.last, c.verdict = try == s.tries, schema.Unreproduced, said, verdict
		c.reproduction.Reason = cmp.Or(verdict.Reason, "the test's outcome was "+string(verdict.Outcome))
	}
	return nil
}

func (r *reproduce) Skip(f *runner.Frame) runner.Output {
	return runner.Output{Record: new(f.Take(r.Of))}
}

func (r *reproduce) Estimate(f *runner.Frame) (runner.Estimate, *runner.Record) {
	_, findings := f.Range(r.Max)
	_, tries := f.Range(r.Tries)
	return runner.Estimate{Most: min(len(f.Roles(r.By)), 1) * findings * tries}, new(f.Take(r.Of))
}
