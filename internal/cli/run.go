package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/prr/internal/app"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/repo/subject"
)

func runCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "run RECIPE [SUBJECT...]",
		Short: "Run a recipe on files, a text or a diff",
		// The flags depend on the recipe.
		DisableFlagParsing: true,
		RunE:               func(cmd *cobra.Command, args []string) error { return startRun(cmd.Context(), args, nil) },
	}
	command.SetHelpFunc(func(*cobra.Command, []string) { _ = printRunHelp("", nil, newRunFlags()) })
	return command
}

// startRun runs a command line of prr run or, given the names of prr's commands, a shorthand for one.
func startRun(ctx context.Context, args, commands []string) error {
	project, err := app.Open(ctx, ".")
	if err != nil {
		return err
	}
	args = joinPullNumber(joinBranchRef(ctx, project, args))

	first := newFirstFlags()
	if err := first.all.Parse(args); err != nil {
		return flagError(err, first.all, "prr run")
	}
	var pull *pullRun
	under := first.policy
	if first.pull != (pullFlags{}) && !first.help && !ownsPullFlags(ctx, project, first) {
		if pull, project, err = openPull(ctx, project, first, &under); err != nil {
			return presentUnread(args, err)
		}
	}
	if project, err = project.UsePolicy(ctx, under, first.target); err != nil {
		return err
	}
	config, err := project.Config()
	if err != nil {
		return err
	}
	choice, err := chooseRecipe(project, config, first.all.Args(), commands)
	if errors.Is(err, errNoRecipe) && first.help {
		return printRunHelp("", nil, newRunFlags())
	}
	if err != nil {
		return err
	}
	recipe, err := project.Load(choice.recipe)
	if err != nil {
		return err
	}
	command := "prr run " + plaintext.ShellWord(choice.recipe)
	flags := newRunFlags(slices.DeleteFunc(ownFlags(recipe.Recipe), func(name string) bool { return pull != nil && isPullFlag(name) })...)
	flags.pullRun = pull
	flags.addRecipe(recipe.Recipe, config.Specs)
	if err := flags.all.Parse(flags.joinTrue(args)); err != nil {
		return cmp.Or(swallowedRecipe(project, err, args), flagError(err, flags.all, command))
	}
	if flags.help {
		return printRunHelp(command, recipe.Recipe, flags)
	}
	if err := flags.checkReadOneWay(first, args); err != nil {
		return err
	}
	request, err := flags.request(recipe, config, choice)
	if err != nil {
		return err
	}
	if flags.previous != "" && flags.record != "" {
		return errors.New("a test case has no previous review; use --record or --previous, not both")
	}
	if flags.previous != "" {
		if request.Previous, err = project.Previous(ctx, flags.previous); err != nil {
			return err
		}
	}
	if pull != nil {
		if err := pull.prepare(ctx, &request); err != nil {
			return flags.view.presentUnstarted(recipe.Name.Value, nil, err)
		}
		if request.Previous != nil && flags.record != "" {
			return errors.New("a test case has no previous review, and this pull request has one; leave out --record")
		}
	} else if flags.pull != (pullFlags{}) {
		return errors.New("put the recipe's name before --pr and --post")
	}
	return flags.run(ctx, project, request)
}

// joinBranchRef turns "--branch REF" into "--branch=REF", where REF names a revision.
func joinBranchRef(ctx context.Context, project *app.Project, args []string) []string {
	i := slices.Index(args, "--branch")
	if i < 0 || project.Repo == nil || slices.Contains(args[:i], "--") {
		return args
	}
	if i+1 < len(args) && args[i+1] == "" {
		return slices.Concat(args[:i], []string{"--branch="}, args[i+2:]) // an unset variable, which the flag refuses
	}
	if ref, rest := subject.BranchRef(ctx, project.Repo, args[i+1:]); ref != "" {
		return slices.Concat(args[:i], []string{"--branch=" + ref}, rest)
	}
	return args
}

func (f *runFlags) request(recipe *app.Recipe, config *app.Config, choice recipeChoice) (app.Request, error) {
	words := f.all.Args()
	if choice.word != "" {
		if len(words) == 0 || words[0] != choice.word {
			return app.Request{}, errRecipeLast
		}
		words = words[1:]
	}
	f.settings.SplitLists(recipe)
	if only := f.settings.Only; choice.provider != "" && len(only) == 0 {
		f.settings.Only = []string{choice.provider}
	} else if choice.provider != "" && (len(only) > 1 || !strings.HasPrefix(only[0]+":", choice.provider+":")) {
		return app.Request{}, fmt.Errorf("prr %s asks that provider alone, so leave out --provider", choice.provider)
	}
	f.target.Words = words
	if info, err := os.Stdin.Stat(); err == nil && (info.Mode()&fs.ModeCharDevice == 0 || slices.Contains(words, "-")) {
		f.target.Stdin = os.Stdin
	}
	written, err := f.view.check()
	request := app.Request{Recipe: recipe, Config: config, Target: f.target, Settings: f.settings, NoSave: f.noSave, Written: written}
	if err == nil && f.record != "" {
		request.Written, err = append(written, f.record), checkRecordable(f.record)
	}
	if err == nil {
		err = app.CheckNotReviewed(request.Written, append([]string{os.Stdin.Name()}, words...))
	}
	if err != nil || f.replies == "" {
		return request, err
	}
	data, err := readLimited(f.replies)
	request.Replies = &app.Replies{Name: f.replies, Text: plaintext.Decode(data)}
	return request, err
}

func (f *runFlags) run(ctx context.Context, project *app.Project, request app.Request) error {
	if f.dryRun {
		preview, err := project.Preview(ctx, request)
		if err != nil {
			return err
		}
		return printPreview(preview, f.view.format)
	}
	hint := false
	review, err := f.view.watch(ctx, func(ui app.UI) (*app.Review, error) {
		ui.Started = func(_ string, first bool) { hint = first && project.Repo != nil && !f.view.quiet }
		return project.Start(ctx, request, ui)
	})
	if err != nil {
		return f.view.presentUnstarted(request.Recipe.Name.Value, request.Previous, err)
	}
	if _, err := fs.Stat(project.Files, policy.ArchitectureFile); hint && err != nil {
		note("hint: reviewers do better with a page on your system in %s; prr init starts one", policy.ArchitectureFile)
	}
	var recordErr error
	if f.record != "" {
		recordErr = record(review, f.record)
	}
	reportErr := errors.Join(f.view.present(review), recordErr)
	postErr := f.pullRun.publish(ctx, review.Result)
	if reportErr != nil {
		if failure, ok := errors.AsType[*exitError](postErr); ok {
			printError(failure.cause)
		}
		return &exitError{exitIncomplete, reportErr}
	}
	if postErr != nil {
		return postErr
	}
	if !f.settings.Yes {
		f.view.offerFollowUps(ctx, project, review, f.settings)
	}
	return exitFor(review.Result.Outcome)
}
