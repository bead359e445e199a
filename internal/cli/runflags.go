package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"example.com/prr/internal/app"
	"example.com/prr/internal/recipe/field"
	"example.com/prr/providers"
	"example.com/prr/schema"
)

// runFlags is a command line of prr run.
type runFlags struct {
	// all holds every flag; common, inputs and roles hold them by kind, for the help.
	all, common, inputs, roles *pflag.FlagSet

	settings        app.Settings
	policy          app.Policy
	target          app.Target
	view            view
	replies, record string
	previous        string
	pull            pullFlags
	dryRun, noSave  bool
	help            bool
	// pullRun is nil without --pr.
	pullRun *pullRun
}

// defaultBranch is the value of --branch with no REF. No ref can have this name.
const defaultBranch = "default branch"

func newFlagSet() *pflag.FlagSet {
	flags := pflag.NewFlagSet("prr run", pflag.ContinueOnError)
	flags.SortFlags = false
	flags.SetOutput(io.Discard)
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName { return pflag.NormalizedName(kebab(name)) })
	return flags
}

// newRunFlags returns the common flags, less those that are not reserved and whose names are taken.
func newRunFlags(taken ...string) *runFlags {
	f := &runFlags{all: newFlagSet(), common: newFlagSet(), inputs: newFlagSet(), roles: newFlagSet(), settings: newSettings()}
	flags := f.common
	flags.BoolVar(&f.target.Staged, "staged", false, "review the staged changes")
	flags.Var(text("REF", &f.target.Base), "base", "review the commits since the merge base with REF")
	flags.VarPF(setter{"REF", func(ref string) error {
		f.target.Branch = new(strings.TrimPrefix(ref, defaultBranch))
		return notEmpty(ref)
	}}, "branch", "", "the same; with no REF, the default branch").NoOptDefVal = defaultBranch
	flags.Var(text("REV", &f.target.Commit), "commit", "review one commit")
	if !slices.ContainsFunc(taken, isPullFlag) {
		f.pull.add(flags)
	}
	if !slices.Contains(taken, "previous") {
		flags.Var(text("RUN", &f.previous), "previous", "carry the findings of a run or a JSON result, and review only what changed since")
	}

	flags.Var(pairs("NAME=VALUE", f.setInput), "set", "set an input")
	addRoleFlag(flags, &f.settings)
	addCallFlags(flags, &f.settings, &f.policy)
	flags.Var(text("REF", &f.policy.Ref), "policy-ref", "read the policy from this commit, and trust it")
	flags.Var(text("SEVERITY", (*string)(&f.settings.FailOn)), "fail-on", "exit 1 on a finding this bad or worse: critical, high, medium or low")
	addAnswerFlags(flags, &f.settings)
	f.view.addFlags(flags)
	f.view.addLiveFlag(flags)
	flags.BoolVar(&f.dryRun, "dry-run", false, "show the seats, the first prompts and the most calls, and send nothing")
	flags.BoolVar(&f.settings.Fresh, "fresh", false, "ask again, even where a reply is cached")
	flags.BoolVar(&f.noSave, "no-save", false, "store no run, and use no cache")
	flags.BoolVar(&f.settings.AllowSecrets, "allow-secrets", false, "send text without screening it for secrets")
	flags.Var(text("FILE", &f.replies), "replies", "take scripted replies from a file, and call no model")
	flags.Var(text("FILE", &f.record), "record", "add this run to a test file, as a passing case")
	flags.BoolVarP(&f.help, "help", "h", false, "show this help")
	f.all.AddFlagSet(flags)
	return f
}

func (f *runFlags) setInput(name, value string) {
	f.settings.Inputs[name] = append(f.settings.Inputs[name], value)
}

// addRecipe adds a flag for each input, role and provider whose name is still free.
func (f *runFlags) addRecipe(recipe *schema.Recipe, specs []providers.Spec) {
	for _, input := range recipe.Inputs {
		name := input.Name.Value
		flag := f.inputs.VarPF(setter{string(input.Type), func(value string) error {
			f.setInput(name, value)
			return nil
		}}, name, "", inputUsage(input))
		if input.Type == schema.KindBool {
			flag.NoOptDefVal = "true"
		}
	}
	f.all.AddFlagSet(f.inputs)
	for _, role := range recipe.Roles {
		if name := role.Name.Value; f.all.Lookup(name) == nil {
			f.roles.Var(setter{"PROVIDER[:MODEL]", func(choice string) error {
				f.settings.Roles[name] = choice
				return notEmpty(choice)
			}}, name, roleUsage(role))
		}
	}
	f.all.AddFlagSet(f.roles)
	for _, spec := range specs {
		if name := spec.Name + "-model"; f.all.Lookup(name) == nil {
			f.all.Var(setter{"MODEL", func(model string) error {
				f.settings.Models[spec.Name] = model
				return notEmpty(model)
			}}, name, "the model to ask "+spec.Name+" for")
		}
	}
}

func inputUsage(input schema.Field) string {
	notes := []string{"required"}
	if input.Default != nil {
		notes[0] = fmt.Sprint("default ", input.Default)
	}
	if input.Default == "" || input.Default == false {
		notes = nil
	}
	if len(input.Enum) > 0 || input.Min != nil || input.Max != nil {
		notes = append([]string{field.Describe(input)}, notes...)
	}
	usage := strings.Join(strings.Fields(strings.ReplaceAll(input.Description, "`", "'")), " ")
	if len(notes) == 0 {
		return usage
	}
	return strings.TrimSpace(fmt.Sprintf("%s (%s)", usage, strings.Join(notes, "; ")))
}

func roleUsage(role schema.Role) string {
	usage := role.Title
	if len(role.Prefer) > 0 {
		usage += fmt.Sprintf(" (prefers %s)", strings.Join(role.Prefer.Strings(), ", "))
	}
	if role.Optional {
		usage += " (optional)"
	}
	return strings.TrimSpace(usage)
}
