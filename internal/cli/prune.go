package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/prr/internal/app"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/store"
)

const (
	day             = 24 * time.Hour
	defaultPruneAge = 30 * day
)

func pruneCommand() *cobra.Command {
	var (
		options store.PruneOptions
		all     bool
	)
	command := &cobra.Command{
		Use:   "prune",
		Short: "Remove old runs and cached replies",
		Long: `Remove this repository's runs that are over 30 days old, and cached replies and shared policies unused for as long.
A run that is live or paused, or whose branch has unmerged work, always stays.`,
		Args: wantArgs(0, 0),
	}
	flags := command.Flags()
	flags.IntVar(&options.Keep, "keep", 0, "keep the newest `N` runs, and remove the rest")
	flags.Var(setter{"AGE", func(value string) (err error) {
		options.OlderThan, err = parseAge(value)
		return err
	}}, "older-than", "remove only what is older than this, such as 7d or 12h")
	flags.BoolVar(&all, "all", false, "remove every run that may go, and the whole cache")
	flags.BoolVar(&options.DryRun, "dry-run", false, "say what would go, and remove nothing")
	command.MarkFlagsMutuallyExclusive("all", "keep")
	command.MarkFlagsMutuallyExclusive("all", "older-than")
	command.RunE = inProject(func(ctx context.Context, project *app.Project, _ []string) error {
		cacheAge := options.OlderThan
		if !all && !flags.Changed("older-than") {
			cacheAge = store.CacheAge
			if !flags.Changed("keep") {
				options.OlderThan = defaultPruneAge
			}
		}
		if options.Keep < 0 {
			return errors.New("--keep cannot be negative")
		}
		options.Unmerged = app.Unmerged(ctx, project.Root)
		if err := prune(ctx, project, options, cacheAge); err != nil {
			return &exitError{exitIncomplete, err}
		}
		return nil
	})
	return command
}

func parseAge(text string) (time.Duration, error) {
	age, err := time.ParseDuration(text)
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		var days int64
		days, err = strconv.ParseInt(number, 10, 16)
		age = time.Duration(days) * day
	}
	if err != nil || age < 0 {
		return 0, errors.New("write an age such as 7d or 12h")
	}
	return age, nil
}

func prune(ctx context.Context, project *app.Project, options store.PruneOptions, cacheAge time.Duration) error {
	runs, runsErr := project.Store()
	cache, err := store.OpenCache(false)
	if err := errors.Join(runsErr, err); err != nil {
		return err
	}
	options.Stopped = ctx.Err
	pruned, runsErr := runs.Prune(options)
	if ctx.Err() != nil {
		return fmt.Errorf("stopped after %s", plaintext.Count(len(pruned.Removed), "run"))
	}
	replies, err := cache.Prune(cacheAge, store.CacheBytes, options.DryRun)

	var text strings.Builder
	verb := "Removed"
	if options.DryRun {
		verb = "Would remove"
	}
	fmt.Fprintf(&text, "%s %s and %d of %d cached replies; %s left.\n", verb, plaintext.Count(len(pruned.Removed), "run"),
		replies.Removed, replies.Removed+replies.Kept, plaintext.Count(pruned.Recent+len(pruned.Spared), "run"))
	samples, samplesErr := runs.PruneSamples(cacheAge, options.DryRun)
	if samples > 0 {
		fmt.Fprintf(&text, "%s the calls of %s of prr eval.\n", verb, plaintext.Count(samples, "sample"))
	}
	fetched, fetchedErr := git.PruneFetched(cacheAge, options.DryRun)
	if fetched > 0 {
		fmt.Fprintf(&text, "%s %s of shared policies.\n", verb, plaintext.Count(fetched, "fetched commit"))
	}
	for _, spared := range pruned.Spared {
		fmt.Fprintf(&text, "Kept %s: %s\n", spared.ID, spared.Reason)
	}
	for _, left := range pruned.Worktrees {
		fmt.Fprintf(&text, "The worktree of %s is yours to remove: git worktree remove %s\n", left.RunID, plaintext.ShellWord(left.Dir))
	}
	return errors.Join(runsErr, err, samplesErr, fetchedErr, printText(text.String()))
}
