package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/pflag"

	"example.com/prr/internal/app"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/eval/mine"
)

const (
	defaultMinedCommits = 5000
	defaultMinedCases   = 20
)

// mineFlags are the flags of prr eval --mine.
type mineFlags struct {
	own     *pflag.FlagSet
	wanted  bool
	options mine.Options
}

func newMineFlags() *mineFlags {
	f := &mineFlags{own: newFlagSet()}
	f.own.BoolVar(&f.wanted, "mine", false, "print a suite from this repository's history, with no model")
	f.own.IntVar(&f.options.Commits, "commits", defaultMinedCommits, "with --mine, read the newest `N` commits")
	f.own.IntVar(&f.options.Cases, "cases", defaultMinedCases, "with --mine, print at most `N` cases")
	return f
}

// check refuses a command line that mixes mining and scoring.
func (f *mineFlags) check(given *pflag.FlagSet) (err error) {
	given.Visit(func(flag *pflag.Flag) {
		switch mines := f.own.Lookup(flag.Name) != nil; {
		case mines && !f.wanted:
			err = fmt.Errorf("--%s needs --mine", flag.Name)
		case !mines && f.wanted:
			err = fmt.Errorf("--mine only prints a suite, so leave out --%s; to keep the suite: prr eval --mine > suite.yaml", flag.Name)
		}
	})
	return err
}

func (f *mineFlags) run(ctx context.Context, project *app.Project, args []string) error {
	switch {
	case len(args) > 0:
		return errors.New("usage: prr eval --mine > suite.yaml, in the repository to mine")
	case project.Repo == nil:
		return errors.New("--mine needs a git repository")
	case f.options.Commits < 1 || f.options.Cases < 1:
		return errors.New("--commits and --cases must be at least 1")
	}
	text, buggy, clean, err := mine.Suite(ctx, project.Repo, f.options)
	if err != nil {
		return err
	}
	note("Found %s with bugs, and %d clean. Some will be wrong, so read them before you rely on a score.", plaintext.Count(buggy, "case"), clean)
	return printDocument(string(text))
}
