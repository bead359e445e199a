package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/prr/internal/app"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/output/pick"
	"example.com/prr/schema"
)

const (
	asChecklist = "checklist"
	asIssues    = "issues"
	asTODOs     = "todos"
	asChanges   = "changes"
)

var pickForms = []string{asChecklist, asIssues, asTODOs, asChanges}

// picking holds the flags of prr pick, which asks for any choice that they leave open.
type picking struct {
	selection, form string
	settings        app.Settings
	policy          app.Policy
}

func pickCommand() *cobra.Command {
	var (
		p            = picking{settings: newSettings()}
		keep, except string
		all, none    bool
	)
	command := &cobra.Command{
		Use:   "pick [RUN]",
		Short: "Keep some findings, as a checklist, issue drafts, TODO comments or changes",
		Example: `  prr pick last
  prr pick last --keep 1,3,5 --as issues
  prr pick last --except 2 --as changes`,
		Args: wantArgs(0, 1),
		RunE: onReview(func(ctx context.Context, project *app.Project, review *app.Review, _ []string) error {
			switch {
			case all:
				p.selection = "all"
			case none:
				p.selection = "none"
			case except != "":
				p.selection = "all except " + except
			default:
				p.selection = keep
			}
			return p.run(ctx, project, review)
		}),
	}
	flags := command.Flags()
	flags.Var(text("1,3,5", &keep), "keep", "keep these findings, by number")
	flags.Var(text("2", &except), "except", "keep all but these")
	flags.BoolVar(&all, "all", false, "keep all")
	flags.BoolVar(&none, "none", false, "keep none")
	command.MarkFlagsMutuallyExclusive("keep", "except", "all", "none")
	flags.StringVar(&p.form, "as", "", "what to make of them: `FORM` is checklist (the default), issues, todos or changes")
	flags.BoolVarP(&p.settings.Yes, "yes", "y", false, "let the executor change files without asking")
	addRoleFlag(flags, &p.settings)
	addCallFlags(flags, &p.settings, &p.policy)
	return command
}

func (p picking) run(ctx context.Context, project *app.Project, review *app.Review) error {
	result, asks := review.Result, p.selection == ""
	switch {
	case p.form != "" && !slices.Contains(pickForms, p.form):
		return errors.New(plaintext.Unknown("form", p.form, pickForms))
	case !result.Outcome.Finished() || result.Degraded:
		note("warning: run %s is not a whole review, so findings may be missing", result.ID)
	}
	if len(result.Findings) == 0 && (asks || p.selection == "all") {
		note("Run %s has no findings to pick from.", result.ID)
		return nil
	}
	kept, err := p.choose(ctx, result.Findings)
	if err != nil {
		return err
	}
	if asks && p.form == "" && len(kept) > 0 {
		if p.form, err = askUser(ctx, schema.Question{Text: "Turn them into what?", Choices: pickForms, Default: asChecklist}); err != nil {
			return err
		}
	}
	if err := review.Keep(kept); err != nil {
		return err
	}
	switch {
	case len(kept) == 0:
		note("Kept none.")
		return nil
	case p.form == asIssues:
		return printText(pick.Issues(result, kept))
	case p.form == asTODOs:
		return insertTODOs(project, kept)
	case p.form == asChanges:
		return p.apply(ctx, project, review, kept)
	}
	return printText(pick.Checklist(result, kept))
}

func (p picking) choose(ctx context.Context, findings []schema.Finding) ([]schema.Finding, error) {
	if p.selection != "" {
		return pick.Select(p.selection, findings)
	}
	if !isInteractive() {
		return nil, errors.New("say what to keep: --keep 1,3,5, --except 2, --all or --none")
	}
	var rows [][]string
	for _, f := range findings {
		rows = append(rows, []string{fmt.Sprintf("%3d", f.Number), string(f.Severity), f.Title})
	}
	question := table(rows) + `Keep which? Write "1,3,5", "all except 2", "all" or "none".`
	for {
		answer, err := askUser(ctx, schema.Question{Text: question, Default: "all"})
		if err != nil {
			return nil, err
		}
		kept, err := pick.Select(answer, findings)
		if err == nil {
			return kept, nil
		}
		question = err.Error()
	}
}

func insertTODOs(project *app.Project, kept []schema.Finding) error {
	placements, err := pick.InsertTODOs(project.Root, kept)
	var text strings.Builder
	for _, p := range placements {
		switch {
		case p.Line == 0:
			fmt.Fprintf(&text, "%d. not placed: %s\n", p.Finding.Number, p.Reason)
		case p.Existed:
			fmt.Fprintf(&text, "%d. already at %s:%d\n", p.Finding.Number, p.Finding.File, p.Line)
		default:
			fmt.Fprintf(&text, "%d. added at %s:%d\n", p.Finding.Number, p.Finding.File, p.Line)
		}
	}
	if err := errors.Join(printText(text.String()), err); err != nil {
		return &exitError{exitIncomplete, err}
	}
	return nil
}
