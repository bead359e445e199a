package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/prr/internal/app"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/output/pick"
	"example.com/prr/schema"
)

// apply writes the tested fixes with no model, and has an executor fix the other findings.
func (p picking) apply(ctx context.Context, project *app.Project, review *app.Review, kept []schema.Finding) error {
	untested := slices.DeleteFunc(slices.Clone(kept), pick.HasTestedFix)
	if len(untested) > 0 {
		if err := p.askToEdit(ctx, project, untested); err != nil {
			return err
		}
	}
	unfit := applyProofs(project, review.Result.ID, kept)
	if len(untested) == 0 {
		return unfit
	}
	var v view
	applied, err := v.watchWithPolicy(ctx, project, p.policy, func(project *app.Project, ui app.UI) (*app.Review, error) {
		return project.Apply(ctx, review, untested, p.settings, ui)
	})
	if err != nil {
		return err
	}
	return cmp.Or(unfit, v.conclude(applied))
}

func (p picking) askToEdit(ctx context.Context, project *app.Project, findings []schema.Finding) error {
	if p.settings.Yes {
		return nil
	}
	if !isInteractive() {
		return errors.New("this lets a model change your files in place; pass --yes to agree")
	}
	question := fmt.Sprintf("Let a model fix %s in %s? It changes your files in place, and commits nothing.",
		plaintext.Count(len(findings), "finding"), project.Root)
	if agreed, err := agree(ctx, question, "no"); err != nil || !agreed {
		return errors.Join(err, app.ErrDeclined)
	}
	return nil
}

// applyProofs applies each tested fix that still fits, with its test.
func applyProofs(project *app.Project, id string, kept []schema.Finding) error {
	const maxLine = 500
	var text strings.Builder
	refused := 0
	for _, f := range kept {
		if !pick.HasTestedFix(f) {
			continue
		}
		written, err := pick.ApplyProof(project.Root, f.Reproduction)
		outcome := "wrote its test and its tested fix: " + strings.Join(written, ", ")
		if err != nil {
			refused, outcome = refused+1, "not applied: "+err.Error()
		} else if len(written) == 0 {
			outcome = "already applied"
		}
		fmt.Fprintf(&text, "%d. %s\n", f.Number, plaintext.Line(outcome, maxLine))
	}
	if err := printText(text.String()); err != nil || refused == 0 {
		return err
	}
	return &exitError{exitIncomplete, fmt.Errorf("nothing was written for %s with a tested fix; review again, or copy the test and the fix from `prr show %s --verbose`",
		plaintext.Count(refused, "finding"), id)}
}
