package app

import "example.com/prr/runner"

// Outline says how a recipe would be seated, and how many calls it could make. It starts no provider.
func Outline(recipe *Recipe, config *Config, terms Terms) (*runner.Outline, error) {
	specs, err := config.specs(terms.Choices)
	if err != nil {
		return nil, err
	}
	outline, err := recipe.Plan.Outline(runner.Options{
		Inputs: terms.Inputs, Providers: specs, Roles: config.pins(recipe.Recipe, terms.Choices), Only: terms.Only,
	})
	// What the person asked for by name is not passed over.
	if err == nil && outline.Unseated != nil && len(terms.Roles)+len(terms.Only) > 0 {
		return nil, outline.Unseated
	}
	return outline, err
}
