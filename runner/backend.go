package runner

import (
	"cmp"
	"context"

	"example.com/prr/providers"
	"example.com/prr/schema"
)

// backend carries out what steps ask for. Every effect of a Frame goes through it, so a new
// effect has to say what it does in each sort of run:
//
//   - live really calls, runs, asks and writes (send.go, exec.go, ask.go, edit.go, proof.go);
//   - sandbox does none of that, and gives the emptiest valid result, but performs what a kind passes to Do;
//   - preview is a sandbox that stops at the first model call (preview.go);
//   - scripted answers from a Script, and leaves the rest to one of the others (scripted.go).
type backend interface {
	// call answers a step's calls. Each attempt that the journal and the cache lack goes to reply.
	call(ctx context.Context, f *Frame, jobs []*job) ([]Answer, error)
	reply(ctx context.Context, j *job, e *schema.Exchange, repair bool) (providers.Reply, error)
	exec(ctx context.Context, f *Frame, c Command) (Exit, error)
	ask(ctx context.Context, f *Frame, q schema.Question) (Decision, error)
	edit(ctx context.Context, f *Frame, e Edit) (Change, error)
	// canConfine says why test could not run a policy's command, if it could not.
	canConfine(ctx context.Context, f *Frame, policy TestPolicy) error
	test(ctx context.Context, f *Frame, t testRun) (TestVerdict, error)
	// do performs an effect that a step kind has passed to Do.
	do(effect func() error) error
}

// common is what live and sandbox do alike.
type common struct{}

func (common) call(ctx context.Context, f *Frame, jobs []*job) ([]Answer, error) {
	return f.work(ctx, jobs)
}

func (common) do(effect func() error) error { return effect() }

type (
	live    struct{ common }
	sandbox struct{ common }
)

func (sandbox) reply(_ context.Context, j *job, _ *schema.Exchange, _ bool) (providers.Reply, error) {
	return providers.Reply{Text: cmp.Or(j.Blank, "(no reply)")}, nil
}

func (sandbox) exec(_ context.Context, _ *Frame, c Command) (Exit, error) {
	return Exit{Stdout: c.blank}, nil
}

func (sandbox) ask(_ context.Context, _ *Frame, q schema.Question) (Decision, error) {
	return defaultDecision(q), nil
}

func (sandbox) edit(context.Context, *Frame, Edit) (Change, error) { return Change{}, nil }

// defaultDecision is the answer in a run that asks nobody: the default, or else the first choice.
func defaultDecision(q schema.Question) Decision {
	if len(q.Choices) == 0 {
		return Decision{Choice: q.Default, Text: q.Default}
	}
	return Decision{Choice: cmp.Or(q.Default, q.Choices[0]), Text: q.Edit}
}
