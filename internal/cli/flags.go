package cli

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"example.com/prr/internal/app"
	"example.com/prr/internal/base/plaintext"
)

// setter is a flag that hands each of its values to a function.
type setter struct {
	kind string
	set  func(value string) error
}

func (s setter) String() string { return "" }

func (s setter) Set(value string) error { return s.set(value) }

func (s setter) Type() string { return s.kind }

// GetSlice tells cobra to complete the flag again once it has been used.
func (s setter) GetSlice() []string { return nil }

// pairs is a flag of the form NAME=VALUE, which can be repeated.
func pairs(kind string, set func(name, value string)) setter {
	return setter{kind, func(text string) error {
		name, value, found := strings.Cut(text, "=")
		if !found || name == "" {
			return fmt.Errorf("write %s", kind)
		}
		set(snake(name), value)
		return nil
	}}
}

// text is a flag that must not be empty.
func text(kind string, into *string) setter {
	return setter{kind, func(value string) error {
		*into = value
		return notEmpty(value)
	}}
}

// notEmpty keeps a script's unset variable from passing for no flag.
func notEmpty(value string) error {
	if value == "" {
		return errors.New("it is empty")
	}
	return nil
}

func snake(name string) string { return strings.ReplaceAll(name, "-", "_") }

func kebab(name string) string { return strings.ReplaceAll(name, "_", "-") }

func newSettings() app.Settings {
	return app.Settings{
		Choices: app.Choices{Roles: map[string]string{}, Models: map[string]string{}},
		Inputs:  map[string][]string{}, Answers: map[string][]string{},
	}
}

func addRoleFlag(flags *pflag.FlagSet, settings *app.Settings) {
	flags.Var(pairs("NAME=PROVIDER[:MODEL]", func(role, choice string) { settings.Roles[role] = choice }), "role", "give a role to a provider")
}

func addAnswerFlags(flags *pflag.FlagSet, settings *app.Settings) {
	flags.Var(pairs("STEP=CHOICE", func(step, choice string) { settings.Answers[step] = append(settings.Answers[step], choice) }),
		"answer", "answer a step's question, once")
	flags.BoolVarP(&settings.Yes, "yes", "y", false, "send without asking, and take each question's default")
}

// addCallFlags adds the flags of every command that calls models.
func addCallFlags(flags *pflag.FlagSet, settings *app.Settings, policy *app.Policy) {
	flags.Var(setter{"A,B", func(list string) error {
		for choice := range strings.SplitSeq(list, ",") {
			settings.Only = append(settings.Only, strings.TrimSpace(choice))
		}
		return notEmpty(list)
	}}, "provider", "use only these providers; each may be NAME:MODEL")
	flags.Var(setter{"DOLLARS", func(value string) (err error) {
		// A user who types 0 means to spend nothing, but to the runner 0 means no limit.
		if settings.MaxCost, err = strconv.ParseFloat(value, 64); err != nil || !(settings.MaxCost > 0) || math.IsInf(settings.MaxCost, 0) {
			return errors.New("write a number above 0, such as 0.50; prr run --dry-run spends nothing")
		}
		return nil
	}}, "max-cost", "start no call once this many `DOLLARS` are spent")
	flags.DurationVar(&settings.Timeout, "timeout", 0, "the longest `TIME` for one call, such as 5m")
	addConfigFlags(flags, policy)
}

func addConfigFlags(flags *pflag.FlagSet, policy *app.Policy) {
	flags.Var(text("FILE", &policy.ConfigFile), "config", "a config that outranks the repository's and the user's")
	flags.BoolVar(&policy.Trust, "trust", false, "trust the repository's policy, this once")
}

// addJSONFlag adds the --format of a command that prints text or JSON.
func addJSONFlag(flags *pflag.FlagSet, asJSON *bool) {
	flags.Var(setter{"string", func(format string) error {
		if *asJSON = format == formatJSON; !*asJSON && format != formatText && format != "" {
			return errors.New("unknown format (choose from: text, json)")
		}
		return nil
	}}, "format", "text or json")
}

// flagError names the nearest flag, and where to find the rest.
func flagError(err error, flags *pflag.FlagSet, command string) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if _, garbled := errors.AsType[*pflag.InvalidSyntaxError](err); garbled || ok && strings.ContainsAny(unknown.GetSpecifiedShortnames(), " \n") {
		return errors.New("a text that starts with a dash was taken for a flag; put it last, after --, or pipe it in; write a flag's value as --NAME=VALUE")
	}
	if !ok {
		return err
	}
	var names []string
	flags.VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	if nearest := plaintext.Nearest(unknown.GetSpecifiedName(), names); nearest != "" {
		return fmt.Errorf("%w; did you mean --%s?", err, nearest) //nolint:revive,staticcheck // it ends in a question
	}
	return fmt.Errorf("%w; %s --help lists the flags", err, command)
}
