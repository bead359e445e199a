package runner

import (
	"errors"
	"slices"

	"example.com/prr/internal/policy"
	"example.com/prr/internal/policy/secret"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/internal/review/seating"
)

// newScreen returns nil if the run hides nothing.
func (s *setup) newScreen() *secret.Screen {
	if s.AllowSecrets {
		return nil
	}
	screen := secret.New(seating.Keys(s.Providers))
	if policy.Gated(s.recipe.Gate, s.FailOn) {
		screen.SpareWords()
	}
	return screen
}

// hideSecrets screens all that the user gave in one go, since any part may give away a value that another holds bare.
// A gate refuses a subject that loses its shape, since rules on paths and labels would miss it.
func (s *setup) hideSecrets() error {
	gated := policy.Gated(s.recipe.Gate, s.FailOn)
	var shape string
	if gated {
		shape = subject.Shape(s.Subject)
	}
	s.screen.Text(s.recipe.Resolved) // so that a secret in the recipe is recognised wherever else it occurs
	s.Waivers, s.Disputes, s.Options.Warnings = slices.Clone(s.Waivers), slices.Clone(s.Disputes), slices.Clone(s.Options.Warnings)
	given := []any{&s.Inputs, &s.inputs, &s.Answers, &s.Waivers, &s.Disputes, &s.Options.Warnings}
	if s.Earlier == nil {
		given = append(given, &s.Subject, &s.brief, &s.recalled)
	}
	s.screen.Value(&given)
	s.subjectText = subject.Text(s.Subject)
	if gated && subject.Shape(s.Subject) != shape {
		return errors.New("hiding a secret would disguise this change, since it is also part of a file's name, a label or a diff's marks. " +
			"Take it out of the change and its description, or change the password")
	}
	return nil
}
