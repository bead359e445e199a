package script

import (
	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/internal/review/memory"
	"example.com/prr/internal/review/proof"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

// form is the result of a step that is no model's reply, as a script writes it.
type form interface {
	// setRaw takes a reply that is only a text.
	setRaw(text string)
}

type decision struct {
	Choice *string `yaml:"choice" json:"choice,omitempty"`
	Text   *string `yaml:"text" json:"text,omitempty"`
}

type exit struct {
	Stdout   string `yaml:"stdout" json:"stdout"`
	Stderr   string `yaml:"stderr" json:"stderr"`
	ExitCode int    `yaml:"exit_code" json:"exit_code"`
}

type change struct {
	Text     string   `yaml:"text" json:"text"`
	Diff     string   `yaml:"diff" json:"diff"`
	Changed  *bool    `yaml:"changed" json:"changed"`
	Files    []string `yaml:"files" json:"files"`
	Base     string   `yaml:"base" json:"base"`
	Branch   string   `yaml:"branch" json:"branch"`
	From     string   `yaml:"from" json:"from"`
	Worktree bool     `yaml:"worktree" json:"worktree"`
	Dir      string   `yaml:"dir" json:"dir"`
}

type verdict struct {
	Outcome string   `yaml:"outcome,required" json:"outcome"`
	Reason  string   `yaml:"reason" json:"reason"`
	Output  string   `yaml:"output" json:"output"`
	Command []string `yaml:"command" json:"command"`
	Failed  []string `yaml:"failed" json:"failed"`
	Missing []string `yaml:"missing" json:"missing"`
}

// outcomes holds, for each kind of step that runs tests, what they can show.
var outcomes = map[string][]proof.Outcome{
	"reproduce":        {proof.Proved, proof.BaselineFails, proof.Refused, proof.NoFailure, proof.NotRun, proof.Unfixed, proof.Flaky},
	memory.RecheckStep: {proof.Fixed, proof.StillFails, proof.Unknown},
}

func (v *verdict) setRaw(text string)  { v.Outcome = text }
func (d *decision) setRaw(text string) { d.Choice = &text }
func (e *exit) setRaw(text string)     { e.Stdout = text }
func (c *change) setRaw(text string)   { c.Text = text }

// formOf returns an empty form for what the runner asks for, or nil.
func formOf(into any) form {
	switch into.(type) {
	case *runner.Decision:
		return &decision{}
	case *runner.Exit:
		return &exit{}
	case *runner.Change:
		return &change{}
	case *runner.TestVerdict:
		return &verdict{}
	}
	return nil
}

// formFor returns an empty form for a kind of step, or nil if the kind takes only models' replies.
func formFor(kind string) form {
	if outcomes[kind] != nil {
		return &verdict{}
	}
	return map[string]form{"ask": &decision{}, "command": &exit{}, "execute": &change{}}[kind]
}

func (s *Script) read(l *line, into form) schema.Problems {
	if l.node.Kind != yamlfile.Mapping {
		into.setRaw(l.text)
		return nil
	}
	problems := s.decode(l, into)
	// A diff is all that has changed so far, so a later call needs a way to say that it added nothing.
	if c, ok := into.(*change); ok && c.Changed == nil {
		c.Changed = new(c.Diff != "")
	}
	return problems
}
