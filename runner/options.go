package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/recipe/field"
	"example.com/prr/internal/review/memory"
	"example.com/prr/providers"
	"example.com/prr/schema"
)

// Options is what one run of a Plan is given.
type Options struct {
	// Subject is the thing under review. It needs no Kind: with Files it is those files, and with
	// only Text it is a text, or a diff if it is one. The recipe's subject.exclude applies only to such a diff.
	Subject schema.Subject
	// Inputs holds the recipe's inputs as they would be typed; a list has one entry for each item.
	Inputs map[string][]string
	// Dir is the top of the repository, or the working folder outside one. It defaults to the current folder.
	// Commands run there, and the context and the ignore file are read from its .prr folder.
	Dir string

	// Providers are those that can be seated, in the order in which to try them. There are none
	// by default: providers.Catalog gives prr's own.
	Providers []providers.Spec
	// Roles gives a role its provider, and Only limits the other roles to some providers.
	// Each is named as NAME or NAME:MODEL.
	Roles map[string]string
	Only  []string
	// Fallback names the providers that stand in for one that is down, for the roles that name none themselves.
	Fallback []string

	// Answers holds, by step id, the answers to that step's questions in turn.
	Answers map[string][]string
	// Yes takes the default of a question that has no answer. Without one, the run pauses.
	Yes bool

	// FailOn, if set, fails the run on any finding of this severity or worse.
	FailOn schema.Severity
	// MaxCost, in dollars, and Timeout, for each call, replace those of the recipe, unless they are zero.
	MaxCost float64
	Timeout time.Duration
	// AllowSecrets sends text without screening it for secrets.
	AllowSecrets bool
	// Log defaults to no logging.
	Log hclog.Logger

	// Previous is the Memory of an earlier result. Its open findings carry over, and reviewers get only what
	// has changed since. Waivers close some of them, and Disputes go to the recheck, each until it has had an answer.
	Previous *schema.Memory
	Waivers  []schema.Waiver
	Disputes []schema.Reply

	// Policy, if set, is read for the context and the ignore file in place of Dir.
	Policy fs.FS
	// PolicyInDir says that Policy only shows Dir, so it may hold files that git ignores.
	PolicyInDir bool
	// Started decides which ignores have expired. It defaults to now.
	Started time.Time
	// Warnings are the caller's own, and come first among the result's.
	Warnings []string
	// Earlier is set by Prepared.Options, for resuming. Subject is then taken as screened already.
	Earlier *Earlier

	// Script, if set, answers in place of Providers. MaxPrompt gives its roles a limit on the bytes of a prompt.
	Script    Script
	MaxPrompt map[string]int
	// Sandbox makes the run a test: no model is called, no command is run, nobody is asked and no
	// file is changed. Whatever Script has nothing for gets the emptiest valid result.
	Sandbox bool
}

// Earlier is what a resumed run keeps, so that it sends the same prompts to the same providers.
type Earlier struct {
	// Brief is the context and the ignore list, as they were read when the run started.
	Brief policy.Brief
	Seats []schema.Seat
	// Recall is how the subject compared with Options.Previous then.
	Recall *memory.Recall
}

// readInputs returns the value of every input.
func (p *Plan) readInputs(given map[string][]string) (map[string]any, error) {
	values := map[string]any{}
	var (
		names []string
		errs  []error
	)
	for _, input := range p.recipe.Inputs {
		name := input.Name.Value
		names = append(names, name)
		value, err := readInput(input, given[name])
		if err != nil {
			errs = append(errs, fmt.Errorf("input %s (--%s) %w", name, strings.ReplaceAll(name, "_", "-"), err))
		}
		values[name] = value
	}
	return values, errors.Join(append(errs, unknownKeys("input", given, names))...)
}

func readInput(input schema.Field, typed []string) (any, error) {
	switch {
	case len(typed) == 0 && input.Default == nil && input.Description != "":
		return nil, fmt.Errorf("is required: give %s. %s", field.Describe(input), strings.TrimSpace(input.Description))
	case len(typed) == 0:
		return field.Default(input)
	case input.Type != schema.KindList:
		return field.Read(input, typed[len(typed)-1])
	}
	var items []any
	for _, item := range typed {
		if item != "" {
			items = append(items, item)
		}
	}
	return field.Read(input, items)
}

func (p *Plan) checkOptions(o Options) error {
	errs := []error{unknownKeys("role", o.Roles, p.roleNames(false))}
	if o.FailOn != "" && o.FailOn.Rank() == 0 {
		errs = append(errs, errors.New(plaintext.Unknown("severity", string(o.FailOn), field.Severities())))
	}
	if kinds := []string{"text", "files", "diff"}; o.Subject.Kind != "" && !slices.Contains(kinds, string(o.Subject.Kind)) {
		errs = append(errs, errors.New(plaintext.Unknown("subject kind", string(o.Subject.Kind), kinds)))
	}
	for _, spec := range o.Providers {
		if spec.Provider == nil && spec.Missing == "" {
			errs = append(errs, fmt.Errorf("the provider %q has a nil Provider", spec.Name))
		}
	}
	if !(o.MaxCost >= 0) || o.Timeout < 0 {
		errs = append(errs, errors.New("a cost limit or a timeout cannot be negative"))
	}
	return errors.Join(append(errs, p.checkAnswers(o.Answers, nil))...)
}

// CheckAnswers checks the answers that a run is resumed with. Besides the recipe's own questions,
// a step with an effect may then ask whether to run it again.
func (p *Plan) CheckAnswers(answers map[string][]string) error {
	return p.checkAnswers(answers, p.effects)
}

func (p *Plan) checkAnswers(answers map[string][]string, interrupted []Effect) error {
	var asking []string
	var errs []error
	for _, s := range p.steps {
		id, question := s.ID.Value, s.asks
		mayRerun := slices.ContainsFunc(interrupted, func(e Effect) bool { return e.Step == id })
		if question == nil && mayRerun {
			question = &schema.Question{Step: id, Choices: rerunChoices}
		}
		if question == nil {
			continue
		}
		asking = append(asking, id)
		for _, answer := range answers[id] {
			if !mayRerun || !slices.Contains(rerunChoices, answer) {
				errs = append(errs, question.Check(answer))
			}
		}
	}
	return errors.Join(append(errs, unknownKeys("question", answers, asking))...)
}

func unknownKeys[V any](thing string, given map[string]V, known []string) error {
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(known, name) {
			errs = append(errs, errors.New(plaintext.Unknown(thing, name, known)))
		}
	}
	return errors.Join(errs...)
}
