package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/pflag"

	"example.com/prr/internal/app"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/base/proc"
	"example.com/prr/internal/recipe/library"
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
	isName := !strings.ContainsAny(word, " \t\n") && word != "-" && !strings.ContainsFunc(word, isUnspacedLetter)
	isPath := library.IsPath(word) || isFile && subject.LooksLikePath(word)
	switch {
	case commands == nil, isName && !isPath && (project.Library().Has(word) || project.HasUnmergedRecipe(word)):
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

// isUnspacedLetter reports whether a letter is of a script that puts no spaces between words.
func isUnspacedLetter(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

// swallowedRecipe explains an unknown flag that stands before a recipe's name, and took it for its value.
func swallowedRecipe(project *app.Project, err error, args []string) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok || len(args) < 2 || args[0] != "--"+unknown.GetSpecifiedName() || !project.Library().Has(args[1]) {
		return nil
	}
	return fmt.Errorf("%w: prr run %s", errRecipeLast, shellWords(slices.Concat(args[1:2], args[:1], args[2:])))
}

// expandHelp turns "help RECIPE" into "run RECIPE --help".
func expandHelp(args, commands []string) []string {
	if len(args) == 2 && args[0] == "help" && !slices.Contains(commands, args[1]) && !strings.HasPrefix(args[1], "-") {
		return []string{"run", args[1], "--help"}
	}
	return args
}

// refuseTypo refuses words that are more likely a mistyped command than a text, since a review costs money.
func refuseTypo(project *app.Project, config *app.Config, words, names []string) error {
	if slices.Contains(names, words[0]) {
		return fmt.Errorf("put the command before its flags: prr %s [flags]", words[0])
	}
	for _, entry := range project.Library().List() {
		names = append(append(names, entry.Name), entry.Aliases...)
	}
	toReview := "To review these words, use: prr " + subjectShorthand + " " + shellWords(words)
	if nearest := plaintext.Nearest(words[0], append(names, seating.Names(config.Specs)...)); nearest != "" {
		return fmt.Errorf("unknown command or recipe %q; did you mean %q?\n%s", words[0], nearest, toReview)
	}
	// At a terminal, the question before sending catches the rest.
	if len(words) == 1 || !isInteractive() && !isSentence(words) {
		return fmt.Errorf("unknown command or recipe %q; prr --help and prr list show them.\n%s", words[0], toReview)
	}
	return nil
}

// isSentence reports whether unquoted words read as a text, and not as a command with arguments.
func isSentence(words []string) bool {
	const fewestWords = 3
	focus := slices.DeleteFunc(slices.Clone(words), func(word string) bool { _, err := os.Stat(word); return err == nil })
	if len(focus) == 1 {
		// This may be a gate's recipe that is missing, and the review in its place would always pass.
		return !proc.InCI(os.Getenv) && focus[0] != "" && !strings.ContainsFunc(focus[0], func(r rune) bool { return !unicode.IsLetter(r) })
	}
	if len(focus) < len(words) {
		return true
	}
	return len(words) >= fewestWords && !slices.ContainsFunc(words, func(word string) bool {
		return word == "last" || strings.ContainsFunc(word, unicode.IsDigit) // it may name a run
	})
}

// shellWords joins arguments into a command line that a shell splits into the same arguments.
func shellWords(args []string) string {
	quoted := make([]string, len(args))
	for i, arg := range args {
		quoted[i] = plaintext.ShellWord(arg)
	}
	return strings.Join(quoted, " ")
}
