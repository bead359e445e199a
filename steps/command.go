package steps

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"example.com/prr/runner"
	"example.com/prr/schema"
)

type command struct {
	Argv         []argument      `yaml:"argv,required" doc:"The program and its arguments. Each is one text, or {files: GLOBS} or {list: EXPRESSION} for several."`
	Dir          schema.Name     `yaml:"dir" doc:"The folder to run in, from the top of the repository."`
	Env          []variable      `yaml:"env" doc:"Variables to add to its environment."`
	Stdin        schema.Text     `yaml:"stdin" doc:"What the program reads."`
	Timeout      time.Duration   `yaml:"timeout" default:"10m" doc:"The longest that it may take."`
	AllowFailure schema.Cond     `yaml:"allow-failure" doc:"Go on if it exits with a code other than 0. Otherwise the run is incomplete."`
	Findings     string          `yaml:"findings" enum:"sarif,rdjson,lines" doc:"Read what it prints as findings, in this format. The step's result then has findings too, and outside, the number left out."`
	Within       string          `yaml:"within" enum:"lines,files,repository" doc:"Which findings count: those on the lines that the change touches (the default), in its files, or all."`
	Severity     schema.Severity `yaml:"severity" enum:"critical,high,medium,low" doc:"The severity of all its findings, in place of the tool's own."`
}

type variable struct {
	Name  schema.Name `yaml:",key"`
	Value schema.Text `yaml:",value"`
}

type linterResult struct {
	runner.Exit
	Findings []schema.Finding `json:"findings" doc:"The findings that stand."`
	Outside  int              `json:"outside" doc:"How many were left out, as not of the change."`
}

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (c *command) Result() schema.Type {
	if c.Findings != "" {
		return schema.TypeOf[linterResult]()
	}
	return schema.TypeOf[runner.Exit]()
}

func (c *command) Check(check *runner.Checker) {
	effect := runner.Effect{Argv: c.checkArguments(check), Dir: c.Dir.Value, Stdin: c.Stdin.Source, Findings: c.Findings}
	if dir := c.Dir.Value; dir != "" && (!filepath.IsLocal(dir) || strings.ContainsAny(dir, `\{`)) {
		check.Errorf(c.Dir.Pos, "dir must be a plain path from the top of the repository to a folder in it, such as services/api")
	}
	for _, v := range c.Env {
		if !variableName.MatchString(v.Name.Value) {
			check.Errorf(v.Name.Pos, "a variable's name is letters, digits and _; %q is not", v.Name.Value)
		}
		check.Text(v.Value)
		effect.Env = append(effect.Env, v.Name.Value+"="+v.Value.Source)
	}
	check.Text(c.Stdin)
	check.Cond(c.AllowFailure)
	switch {
	case c.Findings == "" && (c.Within != "" || c.Severity != ""):
		check.Errorf(schema.Pos{}, "within and severity are about findings; add findings: sarif, rdjson or lines")
	case c.Findings != "" && c.AllowFailure.Source != "":
		check.Errorf(c.AllowFailure.Pos, "remove allow-failure: a tool that reports findings may exit with any code, and one that fails with none has checked nothing")
	}
	check.Declare(effect)
}

func (c *command) Run(ctx context.Context, f *runner.Frame) (output runner.Output, err error) {
	run := runner.Command{Dir: c.Dir.Value, Timeout: c.Timeout}
	var files []string
	if run.Argv, files, err = c.arguments(ctx, f); err != nil {
		return output, err
	}
	for _, v := range c.Env {
		value, err := f.Render(v.Value)
		if err != nil {
			return output, err
		}
		run.Env = append(run.Env, v.Name.Value+"="+value)
	}
	if run.Stdin, err = f.Render(c.Stdin); err != nil {
		return output, err
	}
	if run.AllowFailure, err = f.Bool(c.AllowFailure); err != nil {
		return output, err
	}
	// Given no file, most tools check every file, or wait for one.
	noFiles := files != nil && len(files) == 0
	if noFiles {
		f.Say("no file of the subject matches, so " + run.Argv[0] + " was not run")
	}
	if c.Findings != "" {
		var result linterResult
		var globs []string
		for _, arg := range c.Argv {
			globs = append(globs, arg.Files.Strings()...)
		}
		result.Exit, result.Outside, err = f.Lint(ctx, runner.Linter{
			Command: run, Format: c.Findings, Within: cmp.Or(c.Within, "lines"), Severity: c.Severity, Files: files, Globs: globs,
		})
		return runner.Output{Value: result, Record: c.record(f)}, err
	}
	if output.Value = (runner.Exit{}); !noFiles {
		output.Value, err = f.Exec(ctx, run)
	}
	return output, err
}

func (c *command) record(f *runner.Frame) *runner.Record {
	if c.Findings == "" {
		return nil
	}
	return &runner.Record{Subject: f.Subject(), Structured: true}
}

func (c *command) Estimate(f *runner.Frame) (runner.Estimate, *runner.Record) {
	return runner.Estimate{}, c.record(f)
}
