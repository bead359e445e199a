package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"example.com/prr/internal/app"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/internal/review/seating"
)

// The recipes that "prr TEXT" and "prr PROVIDER TEXT" stand for. They are looked up like any
// other, so a repository can have its own.
const (
	subjectShorthand  = "review"
	providerShorthand = "quick"
)

var errNoRecipe = errors.New("usage: prr run RECIPE [SUBJECT...]; prr list shows the recipes")

var errRecipeLast = errors.New("name the recipe before its own flags")

type recipeChoice struct {
	recipe, provider string
	// word is the argument that made the choice, if it is no part of the subject.
	word string
}

// chooseRecipe reads the first word of prr run or, given the names of prr's commands, of a shorthand.
func chooseRecipe(project *app.Project, config *app.Config, words, commands []string) (recipeChoice, error) {
	switch {
	case len(words) == 0 && commands == nil:
		return recipeChoice{}, errNoRecipe
	case len(words) == 0:
		return recipeChoice{recipe: subjectShorthand}, nil
	}
	word := words[0]
	info, _ := os.Stat(word)
	isFile := info != nil
	isName := !strings.ContainsAny(word, " \t\n") && word != "-"
	switch {
	case commands == nil, isName && !subject.LooksLikePath(word) && (project.Library().Has(word) || project.HasUnmergedRecipe(word)):
		return recipeChoice{recipe: word, word: word}, nil
	case isName && seating.Known(config.Specs, word) && (!isFile || len(words) > 1):
		return recipeChoice{recipe: providerShorthand, provider: word, word: word}, nil
	case isName && !isFile && !subject.LooksLikePath(word):
		if err := refuseTypo(project, config, words, commands); err != nil {
			return recipeChoice{}, err
		}
	}
	return recipeChoice{recipe: subjectShorthand}, nil
}

// swallowedRecipe explains an unknown flag that stands before a recipe's name, and took it for its value.
func swallowedRecipe(project *app.Project, err error, args []string) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok || len(args) < 2 || args[0] != "--"+unknown.GetSpecifiedName() || !project.Library().Has(args[1]) {
		return nil
	}
	return fmt.Errorf("%w: prr %s %s", errRecipeLast, args[1], args[0])
}

// expandHelp turns "help RECIPE" into "run RECIPE --help".
func expandHelp(args, commands []string) []string {
	if len(args) == 2 && args[0] == "help" && !slices.Contains(commands, args[1]) && !strings.HasPrefix(args[1], "-") {
		return []string{"run", args[1], "--help"}
	}
	return args
}

// refuseTypo refuses a first word that is more likely a mistyped name than a text, since a review costs money.
func refuseTypo(project *app.Project, config *app.Config, words, names []string) error {
	for _, entry := range project.Library().List() {
		names = append(append(names, entry.Name), entry.Aliases...)
	}
	const toReview = "To review these words, use: prr " + subjectShorthand + " WORDS"
	if nearest := plaintext.Nearest(words[0], append(names, seating.Names(config.Specs)...)); nearest != "" {
		return fmt.Errorf("unknown command or recipe %q; did you mean %q?\n%s", words[0], nearest, toReview)
	}
	if len(words) == 1 {
		return fmt.Errorf("unknown command or recipe %q; prr --help and prr list show them.\n%s", words[0], toReview)
	}
	return nil
}
