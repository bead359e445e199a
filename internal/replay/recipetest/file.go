// Package recipetest runs a recipe's test file through the real runner, with no model, network,
// command or clock, and writes cases from live runs.
package recipetest

import "example.com/prr/schema"

// File is a recipe's test file, NAME.test.yaml.
type File struct {
	Version int    `yaml:"version" default:"1" min:"1" max:"1" doc:"The version of the test format."`
	Cases   []Case `yaml:"cases,required" doc:"Each case is one run of the recipe."`
}

// Case is one run of a recipe, and what must hold after it.
type Case struct {
	Pos         schema.Pos         `yaml:",pos"`
	Name        schema.Name        `yaml:"name,required" doc:"What the case shows."`
	Subject     string             `yaml:"subject" doc:"The text or the unified diff under review."`
	Title       string             `yaml:"title" doc:"The subject's title, if it matters."`
	Description string             `yaml:"description" doc:"What the author says of the change, as in a pull request or commit messages."`
	PR          schema.PullRequest `yaml:"pr" doc:"The pull request that conditions see, as subject.pr."`
	Review      schema.Names       `yaml:"review" doc:"Paths in files that are under review. Beside a subject, they are files that it names."`
	Focus       string             `yaml:"focus" doc:"Beside a diff or files, what reviewers should focus on."`
	Skipped     []Skip             `yaml:"skipped" doc:"Files of the subject that could not be reviewed."`
	Inputs      []Input            `yaml:"inputs" doc:"Values for the recipe's inputs."`
	FailOn      schema.Severity    `yaml:"fail-on" enum:"critical,high,medium,low" doc:"As --fail-on."`
	Today       schema.Name        `yaml:"today" default:"'2000-01-01'" doc:"The date, against which ignores run out."`
	MaxPrompt   map[string]int     `yaml:"max-prompt" min:"1" doc:"By role, the most bytes that its provider takes in one prompt."`
	Files       map[string]string  `yaml:"files" doc:"The repository, as PATH: TEXT, for grounding and context."`
	OtherFiles  int                `yaml:"other-files" min:"0" max:"1000" doc:"How many more files the repository has. Among hundreds, a wrong path with a quotation is not taken for invented."`
	OldFiles    map[string]string  `yaml:"old-files" doc:"Files as they were before a diff, for findings that quote them outside its hunks."`
	Replies     map[string]any     `yaml:"replies" doc:"By STEP/ROLE, or STEP for ask, command and execute: one reply, or a list in call order."`
	Assert      []schema.Cond      `yaml:"assert" doc:"Conditions that must hold. They see the run's last scope, outputs and result, and all that each role was sent as prompts.ROLE."`
}

// Input is a value for one of the recipe's inputs.
type Input struct {
	Name  schema.Name `yaml:",key"`
	Value any         `yaml:",value"`
}

// Skip is a file of the subject that no reviewer is shown.
type Skip struct {
	Path   string `yaml:"path,required" doc:"The file."`
	Reason string `yaml:"reason" doc:"Why it is left out."`
	Gap    bool   `yaml:"gap" doc:"Whether it should have been reviewed, which keeps a gate from passing."`
}
