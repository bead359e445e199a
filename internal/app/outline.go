package app

import "example.com/prr/runner"

// Outline says how a recipe would be seated, and how many calls it could make. It starts no provider.
func Outline(recipe *Recipe, config *Config, settings Settings) (*runner.Outline, error) {
	specs, err := config.specs(settings.Choices)
	if err != nil {
		return nil, err
	}
	outline, err := recipe.Plan.Outline(runner.Options{
		Inputs: settings.Inputs, Providers: specs, Roles: config.pins(recipe.Recipe, settings.Choices), Only: settings.Only,
		Fallback: config.Fallback.Strings(),
	})
	// What the user asked for by name is not passed over.
	if err == nil && outline.Unseated != nil && len(settings.Roles)+len(settings.Only) > 0 {
		return nil, outline.Unseated
	}
	return outline, err
}
