package recipetest

import (
	"fmt"
	"io"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/schema"
)

// maxNote is the most characters of one note or name that are printed.
const maxNote = 500

// Report is what came of running a test file.
type Report struct {
	File  string       `json:"file"`
	Cases []CaseReport `json:"cases"`
	// Unrun holds the steps that no case ran, in the recipe's order.
	Unrun []string `json:"unrun"`
}

// CaseReport is what came of one case. It passed if it has no failures.
type CaseReport struct {
	Name     string    `json:"name"`
	Failures []Failure `json:"failures"`
	// Notes say how the run went: why it ended early, and which calls it made.
	Notes []string `json:"notes"`
}

// Failure is one reason that a case failed, with the values behind it.
type Failure struct {
	schema.Problem
	Values []string `json:"values"`
}

// Passed reports whether every case passed.
func (r Report) Passed() bool { return r.failed() == 0 }

func (r Report) failed() int {
	failed := 0
	for _, c := range r.Cases {
		if len(c.Failures) > 0 {
			failed++
		}
	}
	return failed
}

// Write prints each case that failed, or with verbose every case, then a line for the whole file.
func (r Report) Write(w io.Writer, verbose bool) error {
	var out strings.Builder
	for _, c := range r.Cases {
		if verbose || len(c.Failures) > 0 {
			c.write(&out)
		}
	}
	file, cases := plaintext.Line(r.File, maxNote), plaintext.Count(len(r.Cases), "case")
	if r.Passed() {
		fmt.Fprintf(&out, "ok    %s: %s passed\n", file, cases)
	} else {
		fmt.Fprintf(&out, "FAIL  %s: %d of %s failed\n", file, r.failed(), cases)
	}
	if len(r.Unrun) > 0 {
		fmt.Fprintf(&out, "      steps that no case ran: %s\n", strings.Join(r.Unrun, ", "))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (c CaseReport) write(out *strings.Builder) {
	verdict := "PASS"
	if len(c.Failures) > 0 {
		verdict = "FAIL"
	}
	fmt.Fprintf(out, "--- %s: %s\n", verdict, plaintext.Line(c.Name, maxNote))
	for _, failure := range c.Failures {
		out.WriteString(yamlfile.Format(schema.Problems{failure.Problem}))
		for _, value := range failure.Values {
			fmt.Fprintf(out, "        %s\n", plaintext.Printable(value))
		}
	}
	for _, note := range c.Notes {
		fmt.Fprintf(out, "    %s\n", plaintext.Line(note, maxNote))
	}
}
