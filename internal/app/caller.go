package app

import (
	"fmt"

	"example.com/prr/internal/recipe/library"
	"example.com/prr/runner"
)

// Caller is a program that uses prr for the user, and what they allow it. Nothing is trusted
// for being named by it, and nothing that it names is read from outside the repository.
type Caller struct {
	// Commands allows recipes that run commands, and Writes those that let a model change files.
	Commands, Writes bool
}

// For returns the project as a caller may use it. The policy is final: a ref that a caller
// compares with does not choose it, even in CI.
func (p *Project) For(caller Caller) *Project {
	limited := *p
	limited.caller = &caller
	return &limited
}

// OffError refuses a recipe that does more than the caller is allowed.
type OffError struct {
	Recipe string
	// Effect is the first that is not allowed, and Needs all that is lacking.
	Effect runner.Effect
	Needs  Caller
}

func (e *OffError) Error() string { return fmt.Sprintf("the recipe %s is off: %s", e.Recipe, e.Effect) }

// Permit returns an *OffError if a caller may not run the recipe, whichever of its steps would be reached.
func (p *Project) Permit(recipe *Recipe) error {
	if p.caller == nil {
		return nil
	}
	off := OffError{Recipe: recipe.Name.Value}
	for _, effect := range recipe.Plan.Effects() {
		if off.Needs == (Caller{}) {
			off.Effect = effect
		}
		off.Needs.Commands = off.Needs.Commands || effect.Argv != nil && !p.caller.Commands
		off.Needs.Writes = off.Needs.Writes || effect.Argv == nil && !p.caller.Writes
	}
	if off.Needs == (Caller{}) {
		return nil
	}
	return &off
}

// readForCaller reads a recipe by its path as one of the repository's own, so that it needs the same trust.
func (p *Project) readForCaller(named string) (*library.Loaded, error) {
	path, inside := p.inside(named)
	if !inside {
		return nil, fmt.Errorf("the recipe %q is refused: it is outside %s", named, p.Root)
	}
	return p.Library().LoadFrom(p.source(), path)
}
