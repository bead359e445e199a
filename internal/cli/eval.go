package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/prr/internal/app"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/eval"
	"example.com/prr/internal/eval/suite"
)

const (
	evalName        = "eval"
	defaultParallel = 4
)

// evalFlags is a command line of prr eval.
type evalFlags struct {
	options     eval.Options
	policy      app.Policy
	view        view
	dryRun, yes bool
}

func evalCommand() *cobra.Command {
	settings := newSettings()
	f := &evalFlags{options: eval.Options{Inputs: settings.Inputs, Roles: settings.Roles}}
	command := &cobra.Command{
		Use:   evalName + " SUITE --recipe A,B",
		Short: "Score recipes and models on changes whose bugs are known",
		Long: `Review each case of a suite with each recipe, and count the known bugs that it finds.
Run again, it repeats no finished call. It exits 3 if a review did not finish.`,
		Example: `  prr eval --mine > suite.yaml
  prr eval suite.yaml --recipe diff,./mine.yaml --repeat 3 -o scores.html
  prr eval suite.yaml --recipe diff --provider codex --provider claude:opus`,
	}
	flags, o := command.Flags(), &f.options
	flags.SortFlags = false
	flags.Var(setter{"A,B", func(list string) error {
		for name := range strings.SplitSeq(list, ",") {
			if name = strings.TrimSpace(name); name != "" {
				o.Recipes = append(o.Recipes, name)
			}
		}
		return notEmpty(list)
	}}, "recipe", "the recipes to compare, by name or path")
	flags.Var(setter{"A,B", func(list string) error {
		o.Providers = append(o.Providers, list)
		return notEmpty(strings.Trim(list, ", "))
	}}, "provider", "use only these providers, each as NAME or NAME:MODEL; repeat the flag to compare choices")
	flags.IntVar(&o.Repeat, "repeat", 1, "take `N` samples of each review")
	flags.IntVar(&o.Parallel, "parallel", defaultParallel, "run at most `N` reviews at once")
	flags.Var(setter{"HOW", func(how string) error {
		if o.ByPlace = how == "place"; !o.ByPlace && how != "model" {
			return errors.New("write model or place")
		}
		return nil
	}}, "match", "match findings to bugs by model (the default) or by place")
	flags.Var(text("PROVIDER[:MODEL]", &o.Matcher), "matcher", "the provider that matches")
	flags.Var(pairs("NAME=VALUE", func(name, value string) { o.Inputs[name] = append(o.Inputs[name], value) }), "set", "set an input, in the recipes that have it")
	addRoleFlag(flags, &settings)
	flags.Var(text("SEVERITY", (*string)(&o.FailOn)), "fail-on", "the severity that blocks; high for a recipe with no gate of its own")
	// The limits are read as every command reads them; only --provider differs.
	shared := newFlagSet()
	addCallFlags(shared, &settings, &f.policy)
	flags.AddFlagSet(shared)
	flags.Var(text("REF", &f.policy.Ref), "policy-ref", "read the policy from this commit, and trust it")
	flags.BoolVar(&f.dryRun, "dry-run", false, "show the most calls and the cost, and send nothing")
	flags.BoolVar(&o.Fresh, "fresh", false, "discard the stored calls of these reviews, and ask again")
	flags.BoolVarP(&f.yes, "yes", "y", false, "send without asking")
	flags.StringVar(&f.view.format, "format", "", "the `FORMAT` of the report: "+strings.Join(evalFormats, ", "))
	flags.StringArrayVarP(&f.view.outputs, "output", "o", nil, "write a report to `FILE`, in the format of its ending, or to FORMAT=FILE; can be repeated")
	flags.BoolVarP(&f.view.quiet, "quiet", "q", false, "show no progress")
	mining := newMineFlags()
	flags.AddFlagSet(mining.own)

	command.RunE = inProject(func(ctx context.Context, project *app.Project, args []string) error {
		if err := mining.check(flags); err != nil {
			return err
		}
		if mining.wanted {
			return mining.run(ctx, project, args)
		}
		o.MaxCost, o.Timeout = settings.MaxCost, settings.Timeout
		if err := f.check(args); err != nil {
			return err
		}
		return f.run(ctx, project, args[0])
	})
	return command
}

// meansOwnEval reports whether a command line is the shorthand of the user's own recipe named eval.
// The command is told by a flag that it needs and that the recipe lacks.
func meansOwnEval(ctx context.Context, args []string) bool {
	if len(args) == 0 || args[0] != evalName {
		return false
	}
	project, err := app.Open(ctx, ".")
	if err != nil || !project.Library().Has(evalName) {
		return false
	}
	own := newRunFlags()
	if recipe, err := project.Offline().Load(evalName); err == nil {
		own.addRecipe(recipe.Recipe, nil)
	}
	for _, arg := range args {
		flag, _, _ := strings.Cut(arg, "=")
		if arg == "--" {
			break
		}
		if (flag == "--recipe" || flag == "--mine") && own.all.Lookup(flag[2:]) == nil {
			return false
		}
	}
	return true
}

func (f *evalFlags) check(args []string) error {
	switch o := f.options; {
	case len(args) != 1 || len(o.Recipes) == 0:
		return errors.New("usage: prr eval SUITE --recipe A,B; prr eval --mine prints a suite from this repository's history")
	case o.Repeat < 1 || o.Parallel < 1:
		return errors.New("--repeat and --parallel must be at least 1")
	case o.ByPlace && o.Matcher != "":
		return errors.New("--match place calls no model, so leave out --matcher")
	}
	f.view.format = fullFormat(f.view.format)
	for _, o := range append(f.view.files(), output{format: f.view.format}) {
		if o.format != "" && !slices.Contains(evalFormats, o.format) {
			return checkFormat(o.format, evalFormats...)
		}
	}
	written, err := f.view.check()
	return errors.Join(err, app.CheckNotReviewed(written, args))
}

func (f *evalFlags) run(ctx context.Context, project *app.Project, name string) error {
	data, err := readLimited(name)
	if err != nil {
		return fmt.Errorf("read the suite: %w", err)
	}
	file, err := suite.Parse(name, data)
	if err != nil {
		return err
	}
	if project, err = project.UsePolicy(ctx, f.policy, app.Target{}); err != nil {
		return err
	}
	if !f.view.quiet && isTerminal(os.Stderr) {
		note("Checking out %s.", plaintext.Count(len(file.Cases), "case"))
	}
	plan, err := eval.Prepare(ctx, project, file, f.options)
	if err != nil {
		return err
	}
	defer plan.Close()
	switch {
	case f.dryRun && f.view.format == formatJSON:
		return printJSON(plan.Estimate)
	case f.dryRun:
		return printText(describeEstimate(plan.Estimate))
	}
	if err := f.confirm(ctx, plan); err != nil {
		return err
	}
	progress := evalProgress{quiet: f.view.quiet, terminal: isTerminal(os.Stderr), repeats: f.options.Repeat > 1}
	report := plan.Run(ctx, progress.show)
	progress.clear()
	switch err := f.present(report); {
	case ctx.Err() != nil:
		return &exitError{exitInterrupted, err}
	case err != nil || report.Unfinished > 0:
		return &exitError{exitIncomplete, err}
	}
	return nil
}

// confirm checks trust, shows the estimate and, at a terminal, asks whether to go on.
func (f *evalFlags) confirm(ctx context.Context, plan *eval.Plan) error {
	var ui app.UI
	if isInteractive() {
		ui.Trust = func(untrusted *app.UntrustedError) (bool, error) { return askForTrust(ctx, untrusted) }
	}
	if err := plan.Authorize(ctx, ui); err != nil {
		return err
	}
	estimate := describeEstimate(plan.Estimate)
	if f.yes || !isInteractive() || !plan.WantsConfirmation() {
		if !f.view.quiet {
			note("%s", estimate)
		}
		return nil
	}
	if agreed, err := agree(ctx, estimate+"Send?", "yes"); err != nil || agreed {
		return err
	}
	return app.ErrDeclined
}
