package providers

import (
	"context"

	"example.com/prr/schema"
)

// Spec is a provider with what seating, splitting and budgets need to know of it.
// Only Name and Provider are required.
type Spec struct {
	Name     string
	Provider Provider
	// Missing, if set, says why the provider cannot be used here and what to do about it.
	Missing string
	// Model and Effort are used where a role names none.
	Model, Effort string
	// ModelChosen says that the user named Model for this run, so that it outranks a recipe's.
	ModelChosen bool
	// Aliases are short names for the provider with one of its models, such as "opus".
	Aliases map[string]string
	// Access lists what it can safely give beyond schema.AccessNone.
	Access []schema.Access
	// Tools says that it takes Request.Tools, which are its only way to read or write files.
	Tools bool
	// MinShared, if set, gives the least Request.Shared at which calls to a model cost less if they wait
	// for the first one's Request.Started. Zero means that waiting saves nothing.
	MinShared func(model string) int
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
	// KeyEnv names the environment variables that may hold its keys, used or not. They are withheld from
	// other programs, and their values are screened.
	KeyEnv []string
	// Secrets are more values to screen, such as those of its headers.
	Secrets []string
	// Inspect, if set, looks the provider over without sending a prompt. It may start its program.
	Inspect func(context.Context) Health
}

// Health is what can be learned of a provider without asking its model anything.
type Health struct {
	// Location is the program's path or the API's address. Version is the program's, if it says.
	Location, Version string
	// Login says in a few words how it is logged in, or that it is not, or that this cannot be told.
	Login string
	// Fix is set if calls will fail, and says what to do.
	Fix string
	// Note is a doubt that need not stop a run.
	Note string
}
