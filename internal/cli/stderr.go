package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"example.com/prr/internal/base/markdown"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/policy/secret"
	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/schema"
)

// printError prints an error. It may quote a file, so it is screened and made safe to print.
func printError(err error) {
	if err != nil {
		fmt.Fprint(os.Stderr, markdown.Defuse(plaintext.Printable(secret.New(nil).Text(errorText(err)))))
	}
}

func errorText(err error) string {
	problems, inFiles := errors.AsType[schema.Problems](err)
	if !inFiles {
		return "prr: " + err.Error() + "\n"
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var text strings.Builder
		for _, each := range joined.Unwrap() {
			text.WriteString(errorText(each))
		}
		return text.String()
	}
	return yamlfile.Format(slices.DeleteFunc(slices.Clone(problems), func(p schema.Problem) bool { return p.Warning }))
}

// note tells the user something on standard error, apart from the result.
func note(format string, args ...any) {
	text := plaintext.Printable(fmt.Sprintf(format, args...))
	fmt.Fprintln(os.Stderr, markdown.Defuse(ansi.Wrap(text, windowWidth(os.Stderr), "")))
}
