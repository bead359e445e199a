package providers

import "example.com/prr/schema"

// Spec is a provider with what seating, splitting and budgets need to know of it.
// Only Name and Provider are required.
type Spec struct {
	Name     string
	Provider Provider
	// Missing, if set, says why the provider cannot be used here and what to do about it.
	Missing string
	// Model and Effort are used where a role names none.
	Model, Effort string
	// Aliases are short names for the provider with one of its models, such as "opus".
	Aliases map[string]string
	// Access lists what it can safely give beyond schema.AccessNone.
	Access []schema.Access
	// MaxPrompt is the most bytes that a prompt may have; zero means no known limit.
	MaxPrompt int
	// Family names the maker of a model. Without it, the family is Name.
	Family func(model string) string
	// Price gives a model's price, or nil if it is unknown.
	Price func(model string) *schema.Price
	// ReportsCost says that replies carry their own cost, so that no price is needed.
	ReportsCost bool
	// Caveats say what prr cannot promise of a level of access.
	Caveats map[schema.Access]string
	// Definition changes whenever the provider would answer differently. Without it, nothing is cached.
	Definition string
}
