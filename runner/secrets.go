package runner

import (
	"errors"
	"fmt"
	"slices"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/schema"
)

// A secret is hidden wherever it occurs, and a branch can make up a password that is also part of something else.
// The screen makes no exception for that, so a gate refuses instead.

const theRecipe = "the recipe"

// hideSecrets screens all that the user gave in one go, since any part may give away a value that another holds bare.
// A gate refuses a subject that loses its shape or the name of a call.
func (s *setup) hideSecrets() error {
	gated := policy.Gated(s.recipe.Gate, s.FailOn)
	var shape string
	if gated {
		shape = subject.Shape(s.Subject)
	}
	files := slices.Clone(s.Subject.Files)
	s.screen.Text(s.recipe.Resolved) // so that a secret in the recipe is recognised wherever else it occurs
	s.Waivers, s.Disputes, s.Options.Warnings = slices.Clone(s.Waivers), slices.Clone(s.Disputes), slices.Clone(s.Options.Warnings)
	given := []any{&s.Inputs, &s.inputs, &s.Answers, &s.Waivers, &s.Disputes, &s.Options.Warnings}
	if s.Earlier == nil {
		given = append(given, &s.Subject, &s.brief, &s.recalled)
	}
	s.screen.Value(&given)
	s.subjectText = subject.Text(s.Subject)
	if gated && (subject.Shape(s.Subject) != shape || slices.ContainsFunc(files, func(f schema.File) bool { return s.screen.HidesCall(f.Text) })) {
		return errors.New("hiding a secret would disguise this change, since it is also part of a file's name, a label, a diff's marks or a function that is called. " +
			"Take it out of the change and its description, or change the password")
	}
	return nil
}

// instructions returns a copy of the recipe and of every role's context documents.
func (s *setup) instructions() []policy.Document {
	documents := append([]policy.Document{{Name: theRecipe, Text: s.recipe.Resolved}}, s.brief.Documents...)
	for _, role := range s.brief.Roles {
		documents = append(documents, role.Documents...)
	}
	return documents
}

// checkUnaltered fails if the run would hide more of the policy than the policy's own secrets.
func (s *setup) checkUnaltered(documents ...policy.Document) error {
	s.policyScreen.Value(&documents)
	for _, d := range documents {
		if s.screen.Text(d.Text) != d.Text {
			return fmt.Errorf("hiding a secret would alter %s, which has the same text as a password or key in what is reviewed. Take it out of one of them",
				plaintext.Line(s.screen.Text(d.Name), maxShownOutput))
		}
	}
	return nil
}
