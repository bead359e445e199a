package cli

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"example.com/prr/internal/recipe/field"
	"example.com/prr/schema"
)

// A run's flags are parsed twice: first to find the recipe and its policy, then with the recipe's own flags.

// newFirstFlags returns the flags of the first parse, which leaves to the second whatever may be the recipe's.
func newFirstFlags() *runFlags {
	f := newRunFlags("previous")
	f.all.ParseErrorsAllowlist.UnknownFlags = true
	f.all.Lookup("post").Value = setter{"bool", func(value string) error {
		f.pull.post, _ = strconv.ParseBool(value)
		return nil
	}}
	return f
}

// ownFlags returns the names of a recipe's inputs and roles.
func ownFlags(recipe *schema.Recipe) (names []string) {
	for _, input := range recipe.Inputs {
		names = append(names, input.Name.Value)
	}
	for _, role := range recipe.Roles {
		names = append(names, role.Name.Value)
	}
	return names
}

// checkReadOneWay refuses a command line that the two parses read differently. The first takes the value
// of a recipe's flag for a flag if it looks like one, so a title such as "--trust" could choose the policy.
func (f *runFlags) checkReadOneWay(first *runFlags, args []string) error {
	if f.policy != first.policy || !reflect.DeepEqual(f.target, first.target) || f.pullRun != nil && f.pull != first.pull ||
		first.help && first.pull != (pullFlags{}) {
		return errors.New("the value of one of the recipe's flags looks like a flag; write it as --NAME=VALUE")
	}
	for i := 1; i < len(args) && args[i-1] != "--"; i++ {
		name, isFlag := strings.CutPrefix(args[i-1], "--")
		value, _ := field.Read(schema.Field{Type: schema.KindBool}, args[i]) // most words are no bool
		if flag := f.all.Lookup(name); isFlag && flag != nil && flag.NoOptDefVal == "true" && value == false {
			return fmt.Errorf("%s takes no separate value; write %[1]s=false", args[i-1])
		}
	}
	return nil
}

// joinTrue reads "--deep true" as "--deep=true", or the word would be reviewed.
func (f *runFlags) joinTrue(args []string) []string {
	for i := 1; i < len(args) && args[i-1] != "--"; i++ {
		if f.isBoolInput(args[i-1]) && args[i] == "true" {
			args = slices.Concat(args[:i-1], []string{args[i-1] + "=true"}, args[i+1:])
		}
	}
	return args
}

func (f *runFlags) isBoolInput(arg string) bool {
	name, isFlag := strings.CutPrefix(arg, "--")
	flag := f.inputs.Lookup(name)
	return isFlag && flag != nil && flag.NoOptDefVal != ""
}
