// Package pick chooses among a run's findings, and turns them into a checklist, issue drafts or
// TODO comments.
package pick

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

const forms = `write "1,3,5", "2-4", "all except 2", "all" or "none"`

// Select returns the findings that a selection such as "keep 1,3-5" or "all except 2" names by
// number, in their own order.
func Select(selection string, findings []schema.Finding) ([]schema.Finding, error) {
	words := split(selection)
	words, _ = cut(words, "keep")
	if slices.Equal(words, []string{"none"}) {
		return nil, nil
	}
	words, all := cut(words, "all")
	words, except := cut(words, "except")
	switch {
	case all && !except && len(words) == 0:
		return slices.Clone(findings), nil
	case all && !except:
		return nil, errors.New(`only "except" can follow "all": ` + forms)
	case len(words) == 0:
		return nil, errors.New("the selection names no finding: " + forms)
	}
	named := map[int]bool{}
	for _, word := range words {
		first, last, err := bounds(word, findings)
		if err != nil {
			return nil, err
		}
		for _, f := range findings {
			named[f.Number] = named[f.Number] || first <= f.Number && f.Number <= last
		}
	}
	return slices.DeleteFunc(slices.Clone(findings), func(f schema.Finding) bool { return named[f.Number] == except }), nil
}

func split(selection string) []string {
	selection = strings.ReplaceAll(strings.ToLower(selection), "#", " ")
	selection = regexp.MustCompile(`\s*[-–]\s*`).ReplaceAllString(selection, "-")
	words := strings.Fields(strings.ReplaceAll(selection, ",", " "))
	return slices.DeleteFunc(words, func(word string) bool { return word == "and" })
}

func cut(words []string, first string) ([]string, bool) {
	if len(words) > 0 && words[0] == first {
		return words[1:], true
	}
	return words, false
}

// bounds reads "3" or "2-4". Both ends must be findings.
func bounds(word string, findings []schema.Finding) (first, last int, err error) {
	from, to, isRange := strings.Cut(word, "-")
	if !isRange {
		to = from
	}
	first, errFirst := strconv.Atoi(from)
	last, errLast := strconv.Atoi(to)
	if errFirst != nil || errLast != nil {
		return 0, 0, fmt.Errorf("%q is not a number or a range: %s", plaintext.Line(word, 40), forms)
	}
	if first > last {
		return 0, 0, fmt.Errorf("the range %d-%d runs backwards: write %d-%d", first, last, last, first)
	}
	for _, number := range []int{first, last} {
		if !slices.ContainsFunc(findings, func(f schema.Finding) bool { return f.Number == number }) {
			return 0, 0, fmt.Errorf("there is no finding %d: %s", number, choices(findings))
		}
	}
	return first, last, nil
}

func choices(findings []schema.Finding) string {
	switch len(findings) {
	case 0:
		return "the run has none"
	case 1:
		return fmt.Sprintf("the only one is %d", findings[0].Number)
	}
	return fmt.Sprintf("they run from %d to %d", findings[0].Number, findings[len(findings)-1].Number)
}
