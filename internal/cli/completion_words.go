package cli

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/recipe/field"
	"example.com/prr/schema"
)

// maxHint is how many characters stand beside a completion.
const maxHint = 80

// word is a completion, and the description shown beside it.
type word struct{ text, hint string }

func plainWords(texts ...string) []word {
	words := make([]word, len(texts))
	for i, text := range texts {
		words[i].text = text
	}
	return words
}

func offer(partial string, words []word) []string {
	var fitting []string
	for _, w := range words {
		if strings.HasPrefix(w.text, partial) && isPlainWord(w.text) {
			fitting = append(fitting, cobra.CompletionWithDesc(w.text, plaintext.Line(w.hint, maxHint)))
		}
	}
	return fitting
}

// isPlainWord keeps what a repository wrote from meaning anything to the shell that it is typed into.
func isPlainWord(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.,:=+/", r)
	})
}

func (c *completer) flagValues(command string, flag *pflag.Flag, args []string, partial string) ([]string, cobra.ShellCompDirective) {
	var words []word
	switch kind, _ := pflag.UnquoteUsage(flag); kind {
	case "FILE":
		return nil, cobra.ShellCompDirectiveDefault
	case "DIR":
		return nil, cobra.ShellCompDirectiveFilterDirs
	case "RECIPE":
		return offer(partial, c.recipes()), cobra.ShellCompDirectiveDefault
	case "RUN":
		return offer(partial, c.runs()), cobra.ShellCompDirectiveDefault | cobra.ShellCompDirectiveKeepOrder
	case "NAME=VALUE":
		return pairValues(partial, c.inputs(), c.inputValues)
	case "NAME=PROVIDER[:MODEL]", "NAME[=PROVIDER]":
		if kind == "NAME[=PROVIDER]" && !strings.Contains(partial, "=") {
			return offer(partial, c.roles(command, args)), cobra.ShellCompDirectiveNoFileComp
		}
		return pairValues(partial, c.roles(command, args), func(string) []word { return c.providers() })
	case "STEP=CHOICE":
		if q := c.result(args).Question; q != nil {
			return pairValues(partial, plainWords(q.Step), func(string) []word { return plainWords(q.Choices...) })
		}
	case "A,B":
		earlier := partial[:strings.LastIndex(partial, ",")+1]
		if flag.Name == "recipe" {
			return offer(partial, after(earlier, c.recipes())), cobra.ShellCompDirectiveDefault
		}
		words = after(earlier, c.providers())
	case "PROVIDER[:MODEL]":
		words = c.providers()
	case "FORMAT":
		_, list, _ := strings.Cut(flag.Usage, ": ")
		words = listedWords(list)
	case "SEVERITY":
		words = plainWords(field.Severities()...)
	case "FORM":
		words = plainWords(pickForms...)
	case "OUTPUT":
		words = plainWords(slices.Sorted(maps.Keys(c.result(args).Outputs))...)
	default:
		words = c.inputValues(flag.Name)
		if flag.Name == "format" {
			words = listedWords(flag.Usage)
		}
	}
	return offer(partial, words), cobra.ShellCompDirectiveNoFileComp
}

// listedWords reads a flag's usage of the form "a, b (an aside) or c".
func listedWords(usage string) (words []word) {
	for item := range strings.SplitSeq(strings.ReplaceAll(usage, " or ", ", "), ", ") {
		text, hint, _ := strings.Cut(item, " ")
		words = append(words, word{text, hint})
	}
	return words
}

// pairValues completes NAME=VALUE: first the name, then its values.
func pairValues(partial string, names []word, values func(name string) []word) ([]string, cobra.ShellCompDirective) {
	if name, _, found := strings.Cut(partial, "="); found {
		return offer(partial, after(name+"=", values(name))), cobra.ShellCompDirectiveNoFileComp
	}
	for i := range names {
		names[i].text += "="
	}
	return offer(partial, names), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}

func after(prefix string, words []word) []word {
	for i := range words {
		words[i].text = prefix + words[i].text
	}
	return words
}

func (c *completer) recipes() (words []word) {
	for _, recipe := range c.project.Recipes() {
		for _, name := range append([]string{recipe.Name}, recipe.Aliases...) {
			words = append(words, word{name, recipe.Description})
		}
	}
	return words
}

func (c *completer) providers() (words []word) {
	for _, spec := range c.config.Specs {
		words = append(words, word{spec.Name, spec.Missing})
	}
	return words
}

func (c *completer) runs() []word {
	rows, _ := readHistory(c.project, defaultHistory)
	if len(rows) == 0 {
		return nil
	}
	words := []word{{"last", "the latest run in this worktree"}}
	for _, row := range rows {
		words = append(words, word{row.ID, row.Recipe + ", " + row.State + ": " + row.Title})
	}
	return words
}

// result returns the result of the run that a command's arguments name, or an empty one.
func (c *completer) result(args []string) *schema.Result {
	if c.recipe == nil {
		if review, err := c.project.Find(runRef(args)); err == nil {
			return review.Result
		}
	}
	return &schema.Result{}
}

func (c *completer) roles(command string, args []string) (words []word) {
	switch command {
	case "pick":
		return plainWords("executor")
	case "resume", "refine":
		for _, seat := range c.result(args).Seats {
			words = append(words, word{seat.Role, seat.Title})
		}
	}
	if c.recipe != nil {
		for _, role := range c.recipe.Roles {
			words = append(words, word{role.Name.Value, role.Title})
		}
	}
	return words
}

func (c *completer) inputs() (words []word) {
	if c.recipe != nil {
		for _, input := range c.recipe.Inputs {
			words = append(words, word{input.Name.Value, input.Description})
		}
	}
	return words
}

func (c *completer) inputValues(name string) []word {
	if c.recipe == nil {
		return nil
	}
	switch i := slices.IndexFunc(c.recipe.Inputs, func(input schema.Field) bool { return input.Name.Value == snake(name) }); {
	case i < 0:
		return nil
	case c.recipe.Inputs[i].Type == schema.KindBool:
		return plainWords("true", "false")
	default:
		return plainWords(c.recipe.Inputs[i].Enum...)
	}
}
