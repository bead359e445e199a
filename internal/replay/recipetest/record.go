package recipetest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/policy/secret"
	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

// Recording is a live run that has ended.
type Recording struct {
	Recipe *schema.Recipe
	// Subject, Inputs, FailOn and Dir are the run's options.
	Subject schema.Subject
	Inputs  map[string][]string
	FailOn  schema.Severity
	Dir     string
	// Policy is where the context and the ignore file came from, if not from Dir.
	Policy fs.FS
	// Brief gives the house rules and the commit messages that the run had.
	Brief policy.Brief
	// HideSecrets is the run's. If it is nil, the case is still screened for secrets.
	HideSecrets func(pointer any)
	// Answers is what the run passed to Add.
	Answers []runner.Recorded
	Result  *schema.Result
}

// Add serves as the run's runner.Session.Record.
func (r *Recording) Add(answer runner.Recorded) { r.Answers = append(r.Answers, answer) }

// recordedFile is what errors call the file that is being written.
const recordedFile = "the test file"

// Record adds a case to a test file, or starts one if existing is empty. It runs the case first,
// and returns an error unless that passes with the findings of the live run.
func Record(existing []byte, r Recording) ([]byte, error) {
	switch outcome := r.Result.Outcome; {
	case outcome == schema.Paused || outcome == schema.Interrupted:
		return nil, fmt.Errorf("the run is %s; only one that has ended can be recorded", outcome)
	case r.Subject.Kind != schema.SubjectText && len(r.Subject.Files)+len(r.Subject.Skipped) == 0:
		return nil, errors.New("nothing was reviewed, so there is nothing to record")
	}
	if r.HideSecrets == nil {
		r.HideSecrets = secret.New(nil).Value
	}
	names, err := CaseNames(existing)
	if err != nil {
		return nil, err
	}
	ctx := context.Background()
	c, err := r.transcribe(ctx, names)
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(existing)) == 0 {
		existing = []byte("version: 1\n")
	}
	data, err := yamlfile.AppendItem(existing, "cases", c)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", recordedFile, err)
	}
	return labelLastCase(data, r.label())
}

// transcribe writes the case, and makes sure that it replays the run.
func (r Recording) transcribe(ctx context.Context, taken []string) (*transcript, error) {
	c := newTranscript(r, taken)
	if err := c.addContext(r); err != nil {
		return nil, err
	}
	err := c.replay(ctx, r)
	if err != nil {
		// A provider's limit may have split the run into more calls than a script's would.
		c.MaxPrompt = promptLimits(r.Answers)
		err = c.replay(ctx, r)
	}
	return c, err
}

// replay runs the case twice: against the repository, to learn which files it needs, and then on its own.
func (c *transcript) replay(ctx context.Context, r Recording) error {
	s, err := c.load(r)
	if err != nil {
		return err
	}
	files, read := c.copyingFiles(ctx, r)
	if _, _, err := s.play(ctx, s.trials[0], files); err != nil {
		return fmt.Errorf("the run cannot be replayed as a case: %w", err)
	}
	c.addCited(r, files, read)
	if s, err = c.load(r); err != nil {
		return err
	}
	report, result := s.try(ctx, s.trials[0])
	if len(report.Failures) > 0 {
		first := report.Failures[0]
		return fmt.Errorf("the run does not replay as a case: %s (%s)", first.Message, strings.Join(slices.Concat(first.Values, report.Notes), "; "))
	}
	if !slices.EqualFunc(slices.Concat(result.Findings, result.Dropped), slices.Concat(r.Result.Findings, r.Result.Dropped), samePlace) {
		return errors.New("the run does not replay as a case: the files that its findings cite have changed since")
	}
	return nil
}

// samePlace compares a finding of the replay with one of the live run.
func samePlace(a, b schema.Finding) bool {
	return a.ID == b.ID && a.File == nameInCase(b.File) && a.Line == b.Line && a.Side == b.Side && a.Grounding == b.Grounding
}

// load screens the case, and reads it back as a file of its own.
func (c *transcript) load(r Recording) (*suite, error) {
	r.HideSecrets(c)
	data, err := yamlfile.Encode(map[string][]*transcript{"cases": {c}})
	if err != nil {
		return nil, err
	}
	s, err := load("the recorded case", data, r.Recipe)
	return s, errors.Join(err, s.problems.Err())
}

func (r Recording) label() string {
	if r.Result.Scripted {
		return "Recorded from a run with scripted replies: no model was called."
	}
	var models []string
	for _, call := range r.Result.Calls {
		model := strings.Join(strings.Fields(call.Provider+" "+call.Model), ":")
		if !slices.Contains(models, model) {
			models = append(models, model)
		}
	}
	if len(models) == 0 {
		return "Recorded from a live run that called no model."
	}
	return fmt.Sprintf("Recorded from a live run. The replies were written by models (%s).", strings.Join(models, ", "))
}

// casesIn returns the cases of a test file, and its text.
func casesIn(data []byte) ([]*yamlfile.Node, string, error) {
	text, err := yamlfile.Text(data)
	if err != nil {
		return nil, "", fmt.Errorf("%s: %w", recordedFile, err)
	}
	root, problems := yamlfile.Parse(recordedFile, text)
	cases := root.Get("cases")
	switch {
	case problems.Err() != nil:
		return nil, "", problems
	case cases != nil:
		return cases.Items, text, nil
	case slices.ContainsFunc(root.Entries, func(e yamlfile.Entry) bool { return e.Key.Value != "version" && !e.Free() }):
		return nil, "", errors.New("the file is not a test file, since it has no cases; record into a new one")
	}
	return nil, text, nil
}

// CaseNames lists the cases of a file, or says why it cannot take another.
func CaseNames(data []byte) ([]string, error) {
	cases, _, err := casesIn(data)
	if err == nil {
		_, err = yamlfile.AppendItem(data, "cases", "")
	}
	var names []string
	for _, c := range cases {
		if name := c.Get("name"); name != nil {
			names = append(names, name.Value)
		}
	}
	return names, err
}

func labelLastCase(data []byte, label string) ([]byte, error) {
	cases, text, err := casesIn(data)
	if err != nil {
		return nil, err
	}
	lines, at := strings.SplitAfter(text, "\n"), cases[len(cases)-1].Pos.Line-1
	return []byte(strings.Join(slices.Insert(lines, at, "  # "+plaintext.Line(label, maxNote)+"\n"), "")), nil
}
