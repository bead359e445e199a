package cli

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"example.com/prr/internal/app"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

// refining holds the flags of prr refine.
type refining struct {
	roles    []string
	settings app.Settings
	policy   app.Policy
	view     view
}

func refineCommand() *cobra.Command {
	r := refining{settings: newSettings()}
	command := &cobra.Command{
		Use:   "refine RUN QUESTION",
		Short: "Ask a run's roles a question, without running the review again",
		Example: `  prr refine last "Does 2 still hold with a queue in front?"
  prr refine last "Why only medium?" --role judge`,
		Args: wantArgs(2, -1),
		RunE: onReview(func(ctx context.Context, project *app.Project, review *app.Review, words []string) error {
			if err := r.view.checkFor(project, review.Result.ID); err != nil {
				return err
			}
			return r.ask(ctx, project, review, strings.Join(words, " "))
		}),
	}
	command.Flags().Var(setter{"NAME[=PROVIDER]", func(value string) error {
		role, choice, moved := strings.Cut(value, "=")
		r.roles = append(r.roles, snake(role))
		if moved {
			r.settings.Roles[snake(role)] = choice
		}
		return nil
	}}, "role", "ask only this role; can be repeated")
	addCallFlags(command.Flags(), &r.settings, &r.policy)
	r.view.addFlags(command.Flags())
	r.view.addLiveFlag(command.Flags())
	return command
}

func (r refining) ask(ctx context.Context, project *app.Project, review *app.Review, question string) error {
	answer, err := r.view.watchWithPolicy(ctx, project, r.policy, func(project *app.Project, ui app.UI) (*app.Review, error) {
		return project.Refine(ctx, review, question, r.roles, r.settings, ui)
	})
	if err != nil {
		return err
	}
	return r.view.conclude(answer)
}

// offerFollowUps offers pick and refine after a report at a terminal. They keep the run's limits, and its exit code.
func (v *view) offerFollowUps(ctx context.Context, project *app.Project, review *app.Review, run app.Settings) {
	result := review.Result
	if !isInteractive() || !isTerminal(os.Stdout) || v.format != "" || v.quiet || !result.Outcome.Finished() || len(result.Findings) == 0 {
		return
	}
	settings := newSettings()
	settings.MaxCost, settings.Timeout = run.MaxCost, run.Timeout
	question := "Pick findings to keep, ask the reviewers a question, or discard them all?"
	if review.Stored != nil {
		question += " prr pick and prr refine work later too."
	}
	for {
		choice, err := askUser(ctx, schema.Question{
			Text:    question,
			Choices: []string{"pick", "ask", "discard", "quit"}, Default: "quit",
		})
		switch choice {
		case "pick":
			settings.Only, settings.Models = run.Only, run.Models
			err = picking{settings: settings}.run(ctx, project, review)
		case "discard":
			err = review.Keep(nil)
		case "ask":
			err = askFollowUp(ctx, project, review, settings)
		}
		if exit, said := errors.AsType[*exitError](err); said {
			err = exit.cause
		}
		if ctx.Err() != nil || errors.Is(err, runner.ErrNoAnswer) {
			return
		}
		printError(err)
		if choice != "ask" {
			return
		}
	}
}

func askFollowUp(ctx context.Context, project *app.Project, review *app.Review, settings app.Settings) error {
	const everyone = "all"
	choices := []string{everyone}
	for _, seat := range review.Result.Seats {
		choices = append(choices, seat.Role)
	}
	role, err := askUser(ctx, schema.Question{Text: "Ask whom?", Choices: choices, Default: everyone})
	if err != nil {
		return err
	}
	question, err := askUser(ctx, schema.Question{Text: "Your question:"})
	if err != nil {
		return err
	}
	r := refining{settings: settings}
	if role != everyone {
		r.roles = []string{role}
	}
	return r.ask(ctx, project, review, question)
}
