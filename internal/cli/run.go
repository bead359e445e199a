package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"example.com/prr/internal/app"
	"example.com/prr/internal/authoring/authored"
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

	// Flags are parsed twice: first to find the recipe and its policy, then with the recipe's own flags.
	first := newRunFlags()
	first.all.ParseErrorsAllowlist.UnknownFlags = true
	if err := first.all.Parse(args); err != nil {
		return flagError(err, first.all, "prr run")
	}
	var pull *pullRun
	if first.pull != (pullFlags{}) && !first.help && !ownsPullFlags(ctx, project, first) {
		if pull, project, err = openPull(ctx, project, first); err != nil {
			return err
		}
	}
	if project, err = project.UsePolicy(ctx, first.policy, first.target); err != nil {
		return err
	}
	config, err := project.Config()
	if err != nil {
		return err
	}
	choice, err := chooseRecipe(project, config, first.all.Args(), commands)
	if errors.Is(err, errNoRecipe) && first.help {
		return printRunHelp("", nil, first)
	}
	if err != nil {
		return err
	}
	recipe, err := project.Load(choice.recipe)
	if err != nil {
		return err
	}
	command := "prr run " + plaintext.ShellWord(choice.recipe)
	flags := newRunFlags(recipe.Recipe)
	flags.addRecipe(recipe.Recipe, config.Specs)
	if err := flags.all.Parse(args); err != nil {
		return cmp.Or(swallowedRecipe(project, err, args), flagError(err, flags.all, command))
	}
	if flags.help {
		return printRunHelp(command, recipe.Recipe, flags)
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
	if flags.pullRun = pull; pull != nil {
		if err := pull.prepare(ctx, &request); err != nil {
			return err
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
	f.splitLists(recipe.Recipe)
	if choice.provider != "" {
		f.settings.Only = []string{choice.provider}
	}
	f.target.Words = words
	if info, err := os.Stdin.Stat(); err == nil && (info.Mode()&fs.ModeCharDevice == 0 || slices.Contains(words, "-")) {
		f.target.Stdin = os.Stdin
	}
	written, err := f.view.check()
	request := app.Request{Recipe: recipe, Config: config, Target: f.target, Settings: f.settings, NoSave: f.noSave, Written: written}
	if err == nil && f.record != "" {
		request.Written, err = append(written, f.record), checkWritable(f.record)
	}
	if err == nil {
		err = checkNotSubject(request.Written, words)
	}
	if err != nil || f.replies == "" {
		return request, err
	}
	data, err := readLimited(f.replies)
	request.Replies = &app.Replies{Name: f.replies, Text: plaintext.Decode(data)}
	return request, err
}

// checkNotSubject refuses to write a report over a file that was named for review.
func checkNotSubject(written, words []string) error {
	for _, name := range written {
		output, err := os.Stat(name)
		if err != nil || !output.Mode().IsRegular() {
			continue
		}
		for _, word := range words {
			if input, err := os.Stat(word); err == nil && os.SameFile(input, output) {
				return fmt.Errorf("%s is under review, and would be overwritten; write to another file", name)
			}
		}
	}
	return nil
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
	if errors.Is(err, app.ErrNotSaved) {
		return errors.Join(err, f.view.presentUnstarted(request.Recipe.Name.Value, err))
	}
	if err != nil {
		return err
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
		return &exitError{exitIncomplete, reportErr}
	}
	if postErr != nil {
		return postErr
	}
	if !f.settings.Yes {
		f.view.offerFollowUps(ctx, project, review)
	}
	return exitFor(review.Result.Outcome)
}

func record(review *app.Review, file string) error {
	if !review.Result.Outcome.Finished() {
		note("%s was not written, since the run did not finish", file)
		return nil
	}
	existing, err := readLimited(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	updated, err := review.Record(existing)
	if err != nil {
		return fmt.Errorf("--record: %w", err)
	}
	if _, err := (authored.File{Kind: authored.Test, Path: file}).Recipe(); err != nil {
		note("prr test cannot run %s yet: %v", file, err)
	}
	return os.WriteFile(file, updated, reportMode)
}
