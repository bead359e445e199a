package recipetest

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/prr/internal/policy"
	"example.com/prr/internal/recipe/lang"
	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/internal/repo/snapshot"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

// Run runs every case of a test file. Mistakes in the file or the recipe come as schema.Problems,
// before any case has run; a case that fails is no error.
func Run(ctx context.Context, name string, data []byte, recipe *schema.Recipe) (Report, error) {
	s, err := load(name, data, recipe)
	if err != nil {
		return Report{}, err
	}
	if err := s.problems.Err(); err != nil {
		return Report{}, err
	}
	report := Report{File: name}
	var ids []string
	ran := map[string]bool{}
	for _, t := range s.trials {
		outcome, result := s.try(ctx, t)
		if err := ctx.Err(); err != nil {
			return Report{}, err
		}
		report.Cases = append(report.Cases, outcome)
		for _, step := range result.Steps {
			if !slices.Contains(ids, step.ID) && !strings.Contains(step.ID, ".") { // a used recipe has tests of its own
				ids = append(ids, step.ID)
			}
			ran[step.ID] = ran[step.ID] || step.Runs > 0
		}
	}
	report.Unrun = slices.DeleteFunc(ids, func(id string) bool { return ran[id] })
	return report, nil
}

// play runs a case, and returns its result and what its assertions see.
func (s *suite) play(ctx context.Context, t *trial, files snapshot.Versions) (*schema.Result, lang.Env, error) {
	o := t.options
	o.Started, o.Script, o.MaxPrompt, o.Sandbox, o.Policy = t.today, t.script, t.MaxPrompt, true, asFS(t.Files)
	prepared, err := s.plan.Prepare(ctx, o)
	if err != nil {
		return nil, lang.Env{}, err
	}
	var vars map[string]any
	sent := prompts{}
	result := prepared.Run(ctx, runner.Session{ID: "test", Files: &files, Observe: sent.observe, Ended: func(values map[string]any) { vars = maps.Clone(values) }})
	result.Seconds = 0
	for i := range result.Calls {
		result.Calls[i].Started, result.Calls[i].Seconds = result.Started, 0
	}
	vars["result"], vars["prompts"] = lang.Value(result), lang.Value(sent)
	vars, _ = lang.Fill(s.scope, vars).(map[string]any)
	return result, lang.Env{Vars: vars}, nil
}

// try runs a case and judges it.
func (s *suite) try(ctx context.Context, t *trial) (CaseReport, *schema.Result) {
	report := CaseReport{Name: t.Name.Value}
	result, env, err := s.play(ctx, t, filesOf(t.Case))
	if err != nil {
		report.Failures = []Failure{s.failure(t.Name.Pos, t.Name.Value, "the run could not start", strings.Split(err.Error(), "\n"))}
		if strings.Contains(err.Error(), policy.NoFile) {
			report.Notes = []string{"a case sees none of your repository; add the file under this case's files"}
		}
		return report, &schema.Result{}
	}
	for _, a := range t.assertions {
		if value, err := a.Eval(env); err != nil {
			report.Failures = append(report.Failures, s.failure(a.source.Pos, a.source.Source, "this assertion could not be evaluated: "+err.Error(), a.Explain(env)))
		} else if value != true {
			report.Failures = append(report.Failures, s.failure(a.source.Pos, a.source.Source, "this assertion is false", a.Explain(env)))
		}
	}
	for _, problem := range slices.Concat(t.script.Rejected(result.Calls), t.script.Unused()) {
		report.Failures = append(report.Failures, Failure{Problem: problem})
	}
	if !result.Outcome.Finished() && !slices.ContainsFunc(t.assertions, assertion.seesResult) {
		message := fmt.Sprintf("the run did not finish; if that is meant, assert result.outcome == %q", result.Outcome)
		report.Failures = append(report.Failures, s.failure(t.Name.Pos, t.Name.Value, message, nil))
	}
	report.Notes = notesOn(result)
	return report, result
}

func (a assertion) seesResult() bool {
	return slices.ContainsFunc(a.Uses(), func(use lang.Use) bool { return len(use.Path) > 0 && use.Path[0] == "result" })
}

// failure points at a value of the test file.
func (s *suite) failure(pos schema.Pos, value, message string, values []string) Failure {
	problem := schema.Problem{Pos: yamlfile.Locate(s.files, schema.Expr{Source: value, Pos: pos}, 0), Message: message, Length: utf8.RuneCountInString(value)}
	return Failure{Problem: yamlfile.Annotate(schema.Problems{problem}, s.files)[0], Values: values}
}

// notesOn says what happened in a run that could explain a failure.
func notesOn(result *schema.Result) []string {
	var notes []string
	switch {
	case !result.Outcome.Finished():
		notes = append(notes, fmt.Sprintf("the run was %s: %s", result.Outcome, result.Reason))
	case result.Reason != "":
		notes = append(notes, "the run ended early: "+result.Reason)
	}
	var calls []string
	for _, call := range result.Calls {
		calls = append(calls, call.Step+"/"+call.Role)
		if call.Error != "" {
			notes = append(notes, fmt.Sprintf("%s/%s: %s", call.Step, call.Role, call.Error))
		}
	}
	if len(calls) > 0 {
		notes = append(notes, "calls: "+strings.Join(calls, ", "))
	}
	return notes
}
