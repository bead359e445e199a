// Package script answers a run's calls, commands, questions and edits from a file of replies.
package script

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/providers"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

// Script is a runner.Script for one run. It is safe for concurrent use.
type Script struct {
	// files holds the script's text by its name, for the source lines of problems.
	files map[string]string
	parts []*part
	mu    sync.Mutex
}

// part is all the replies under one key. The role is empty under a key that is only a step.
type part struct {
	key        schema.Name
	step, role string
	lines      []*line
}

// line is one reply.
type line struct {
	node *yamlfile.Node
	// text is the reply as a model would send it, and prose what a call that wants no JSON gets.
	text, prose string
	failure     *providers.Error
	used        bool
}

// Mentions reports whether the script has a key for a role, even one with an empty list.
func (s *Script) Mentions(role string) bool {
	return slices.ContainsFunc(s.parts, func(p *part) bool { return p.role == role })
}

// Reply returns the reply to a role's nth call in a step, counted from 0, or runner.ErrNoReply.
func (s *Script) Reply(step, role string, n int, prose bool) (providers.Reply, error) {
	l, err := s.take(s.find(step, role), n, true)
	switch {
	case err != nil:
		return providers.Reply{}, err
	case prose:
		return providers.Reply{Text: l.prose}, nil
	}
	return providers.Reply{Text: l.text}, nil
}

// Result reads the nth result of a step into a pointer, or returns runner.ErrNoReply.
// What the script leaves out keeps its value.
func (s *Script) Result(step, role string, n int, into any) error {
	return s.result(step, role, n, into, true)
}

// Peek is Result, but does not count as a use.
func (s *Script) Peek(step, role string, n int, into any) error {
	return s.result(step, role, n, into, false)
}

func (s *Script) result(step, role string, n int, into any, use bool) error {
	p := s.find(step, role)
	if p == nil {
		p = s.find(step, "")
	}
	l, err := s.take(p, n, use)
	if err != nil {
		return err
	}
	result := formOf(into)
	if result == nil {
		return fmt.Errorf("a script cannot give a %T", into)
	}
	if err := s.read(l, result).Err(); err != nil {
		return err
	}
	encoded, err := json.Marshal(result)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, into)
}

func (s *Script) find(step, role string) *part {
	if i := slices.IndexFunc(s.parts, func(p *part) bool { return p.step == step && p.role == role }); i >= 0 {
		return s.parts[i]
	}
	return nil
}

func (s *Script) take(p *part, n int, use bool) (*line, error) {
	if p == nil || n < 0 || n >= len(p.lines) {
		return nil, runner.ErrNoReply
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	l := p.lines[n]
	l.used = l.used || use
	if l.failure != nil {
		return nil, l.failure
	}
	return l, nil
}

// Unused returns one problem for each key with replies that the run never asked for.
func (s *Script) Unused() schema.Problems {
	s.mu.Lock()
	defer s.mu.Unlock()
	var problems schema.Problems
	for _, p := range s.parts {
		switch first := slices.IndexFunc(p.lines, func(l *line) bool { return !l.used }); {
		case first == 0:
			problems = append(problems, problem(p.key.Pos, "%s was never called, so its reply went unused", p.key.Value))
		case first > 0:
			problems = append(problems, problem(p.lines[first].node.Pos,
				"%s has %d replies, and only %d went to a call", p.key.Value, len(p.lines), first))
		}
	}
	return yamlfile.Annotate(problems, s.files)
}

// Rejected returns one problem for each mapping that did not fit its call and has no reply after it.
// A test would repair it with a blank, and so pass without the reply that its writer meant.
func (s *Script) Rejected(calls []schema.CallInfo) schema.Problems {
	var problems schema.Problems
	for _, p := range s.parts {
		own := slices.DeleteFunc(slices.Clone(calls), func(c schema.CallInfo) bool { return c.Step != p.step || c.Role != p.role })
		last := len(p.lines) - 1
		if last < 0 || last+1 >= len(own) || own[last].Error == "" || own[last+1].Error != "" {
			continue
		}
		if l := p.lines[last]; l.failure == nil && l.node.Kind == yamlfile.Mapping && !strings.HasSuffix(own[last+1].Address, "/1") {
			problems = append(problems, problem(l.node.Pos, "%s gave an %s; correct it, or list a repair after it", p.key.Value, own[last].Error))
		}
	}
	return yamlfile.Annotate(problems, s.files)
}

func problem(pos schema.Pos, format string, args ...any) schema.Problem {
	return schema.Problem{Pos: pos, Message: fmt.Sprintf(format, args...)}
}
