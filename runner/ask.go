package runner

import (
	"context"
	"errors"
	"slices"

	"example.com/prr/schema"
)

// Decision is the user's answer to a question.
type Decision struct {
	Choice string `json:"choice"`
	// Text is the question's Edit as they left it or, where there were no choices, their answer.
	Text string `json:"text"`
}

// editChoice is the choice that opens the question's text in an editor.
const editChoice = "edit"

// pause ends a run that has nobody to answer its question.
type pause struct{ question schema.Question }

func (p *pause) Error() string { return "waiting for an answer to " + p.question.Step }

// Ask puts a question to the user. If nobody can answer it, the error pauses the run.
// The step declares it with Checker.Asks, so that it can be answered ahead.
func (f *Frame) Ask(ctx context.Context, q schema.Question) (Decision, error) {
	q.Step = f.Step()
	decision, err := f.run.backend.ask(ctx, f, q)
	f.recordResult("", decision, err)
	return decision, err
}

func (live) ask(ctx context.Context, f *Frame, q schema.Question) (Decision, error) {
	r := f.run
	// An answer given up front is used up even when the journal replays its question.
	given := r.Answers[q.Step]
	if len(given) > 0 {
		r.Answers[q.Step] = given[1:]
	}
	return Do(ctx, f, "ask", q.Text+q.Edit, func(ctx context.Context) (decision Decision, err error) {
		if len(given) > 0 {
			decision.Choice = given[0]
		} else if decision.Choice, err = f.choose(ctx, q); err != nil {
			return decision, err
		}
		decision.Text, err = f.textOf(ctx, q, decision.Choice)
		return decision, err
	})
}

func (f *Frame) choose(ctx context.Context, q schema.Question) (string, error) {
	choice, err := "", ErrNoAnswer
	if ask := f.run.session.Ask; ask != nil {
		choice, err = ask(ctx, q)
	}
	switch {
	case err == nil:
		return choice, q.Check(choice)
	case !errors.Is(err, ErrNoAnswer):
		return "", err
	case f.run.Yes && q.Default != "":
		return q.Default, nil
	}
	return "", &pause{q}
}

func (f *Frame) textOf(ctx context.Context, q schema.Question, choice string) (string, error) {
	switch {
	case len(q.Choices) == 0:
		return choice, nil
	case choice != editChoice:
		return q.Edit, nil
	case f.run.session.Edit == nil:
		return "", errors.New("there is no editor here; give another answer")
	}
	return f.run.session.Edit(ctx, q.Edit)
}

// killed is the failure of a command that prr ended halfway.
type killed struct{ error }

var rerunChoices = []string{"rerun", "abort"}

// once guards an effect that is not safe to repeat, whose result goes under key. If the run was
// interrupted during an effect in this place, with any input, the user decides on resume whether
// it runs again.
func (f *Frame) once(ctx context.Context, place, key, what string, effect func() error) error {
	r, place := f.run, "begun/"+place
	var begun string
	if r.recall(place, &begun) && begun != "" && !r.recall(begun, &struct{}{}) {
		choice, err := f.choose(ctx, schema.Question{
			Step: f.Step(), Choices: slices.Clone(rerunChoices),
			Text: what + " was under way when the run stopped, and may have done some or all of its work. Run it again?",
		})
		if err != nil {
			return err
		}
		if choice != "rerun" {
			return errors.New(what + " did not finish, and was not run again")
		}
	}
	if err := r.remember(place, key); err != nil {
		return err
	}
	r.forgetLooks()
	err := effect()
	if _, cutOff := errors.AsType[killed](err); err != nil && !cutOff && ctx.Err() == nil {
		// The effect failed and was not interrupted. Clear its mark, so that resume retries without asking.
		return errors.Join(err, r.remember(place, ""))
	}
	return err
}
