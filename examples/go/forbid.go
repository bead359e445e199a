package main

import (
	"context"
	"regexp"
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
	var found []schema.Finding
	for _, file := range subject.Files {
		for line := range strings.Lines(file.Text) {
			isNew := true
			if subject.Kind == schema.SubjectDiff {
				line, isNew = strings.CutPrefix(line, "+")
			}
			if isNew && s.pattern.MatchString(line) {
				found = append(found, schema.Finding{Title: title, Severity: s.Severity, File: file.Path, Quote: strings.TrimSpace(line)})
			}
		}
	}
	// Raise gives each an id, and finds its line from its quotation.
	raised, err := f.Raise(ctx, subject, found)
	return runner.Output{
		Value:  forbidResult{Matches: len(found)},
		Record: &runner.Record{Subject: subject, Structured: true, Findings: raised},
	}, err
}
