package main

import (
	"context"
	"errors"
	"iter"
	"regexp"
	"strconv"
	"strings"

	"example.com/prr/runner"
	"example.com/prr/schema"
)

var forbidKind = runner.Kind{
	Name: "forbid",
	Doc:  "Raises a finding for each new line that matches a pattern.",
	New:  func() runner.Step { return new(forbid) },
}

// forbid holds the step's keys. The tags give the checks on them.
type forbid struct {
	Pattern  schema.Name     `yaml:"pattern,required" doc:"A regular expression."`
	Title    schema.Text     `yaml:"title,required" doc:"The title of each finding."`
	Severity schema.Severity `yaml:"severity" enum:"critical,high,medium,low" default:"medium" doc:"How much harm a match does."`

	pattern *regexp.Regexp
}

// forbidResult is what the recipe sees as steps.ID.
type forbidResult struct {
	Matches int `json:"matches" doc:"How many lines matched."`
}

func (s *forbid) Result() schema.Type { return schema.TypeOf[forbidResult]() }

func (s *forbid) Check(c *runner.Checker) {
	c.Text(s.Title)
	c.Raises()
	var err error
	if s.pattern, err = regexp.Compile(s.Pattern.Value); err != nil {
		c.Errorf(s.Pattern.Pos, "%v", err)
	}
}

func (s *forbid) Run(ctx context.Context, f *runner.Frame) (runner.Output, error) {
	title, err := f.Render(s.Title)
	if err != nil {
		return runner.Output{}, err
	}
	subject := f.Subject()
	if subject.Kind == schema.SubjectText {
		return runner.Output{}, errors.New("forbid needs files or a diff, and the subject is a text")
	}
	var found []schema.Finding
	for _, file := range subject.Files {
		for number, line := range newLines(file, subject.Kind == schema.SubjectDiff) {
			if s.pattern.MatchString(line) {
				found = append(found, schema.Finding{Title: title, Severity: s.Severity, File: file.Path, Line: number, Quote: strings.TrimSpace(line)})
			}
		}
	}
	// Raise gives each an id, and checks its line against its quotation.
	raised, err := f.Raise(ctx, subject, found)
	return runner.Output{
		Value:  forbidResult{Matches: len(found)},
		Record: &runner.Record{Subject: subject, Structured: true, Findings: raised},
	}, err
}

var hunkHeader = regexp.MustCompile(`^@@ \S+ \+(\d+)`)

// newLines yields a file's lines, or those that a diff adds, each with its number and without its ending.
func newLines(file schema.File, isDiff bool) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := 1
		for line := range strings.Lines(file.Text) {
			line = strings.TrimRight(line, "\r\n")
			switch header := hunkHeader.FindStringSubmatch(line); {
			case !isDiff || strings.HasPrefix(line, "+"):
				if isDiff {
					line = line[1:]
				}
				if !yield(number, line) {
					return
				}
				number++
			case header != nil:
				number, _ = strconv.Atoi(header[1]) // it is all digits
			case line == "" || line[0] == ' ':
				number++
			}
		}
	}
}
