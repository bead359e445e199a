package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/prr/internal/app"
	"example.com/prr/internal/policy/secret"
	"example.com/prr/internal/recipe/field"
	"example.com/prr/internal/review/seating"
	"example.com/prr/schema"
)

type recipeList struct {
	Recipes   []recipeEntry `json:"recipes"`
	Providers []string      `json:"providers" jsonschema:"The providers that are available here."`
}

type recipeEntry struct {
	Name        string       `json:"name"`
	Description string       `json:"description"`
	Inputs      []inputEntry `json:"inputs,omitempty"`
	Roles       []string     `json:"roles,omitempty"`
	Off         string       `json:"off,omitempty" jsonschema:"Why this server will not run it."`
}

type inputEntry struct {
	Name        string      `json:"name"`
	Type        schema.Kind `json:"type"`
	Allows      string      `json:"allows"`
	Default     any         `json:"default,omitempty" jsonschema:"An input with no default is required."`
	Description string      `json:"description,omitempty"`
}

func (recipeList) isError() bool { return false }

func (l recipeList) text() string {
	encoded, _ := json.Marshal(l) // its values came from YAML, and have been checked
	return string(encoded)
}

func (s *server) listRecipes(ctx context.Context, _ *sdk.CallToolRequest, _ struct{}) (recipeList, error) {
	config, err := s.project.CurrentConfig(ctx)
	if err != nil {
		return recipeList{}, err
	}
	list := recipeList{Providers: []string{}}
	for _, spec := range config.Specs {
		if spec.Missing == "" {
			list.Providers = append(list.Providers, spec.Name)
		}
	}
	checkTrust := s.project.TrustCheck(ctx, config)
	for _, listing := range s.project.Recipes() {
		screen := secret.New(seating.Keys(config.Specs))
		entry := s.describeRecipe(ctx, checkTrust, screen, listing.Name)
		screen.Value(&entry)
		entry.Name = listing.Name // which is no secret, though it may be spelled like one
		list.Recipes = append(list.Recipes, entry)
	}
	return list, nil
}

func (s *server) describeRecipe(ctx context.Context, checkTrust func(*app.Recipe) error, screen *secret.Screen, name string) (entry recipeEntry) {
	recipe, err := s.project.LoadForCaller(ctx, name)
	if err == nil {
		screen.Text(recipe.Resolved) // to learn the secrets that a run would hide
		entry.Description, err = recipe.Description, s.project.Permit(recipe)
	}
	if err != nil {
		entry.Off = s.explain(ctx, err)
		return entry
	}
	if err := checkTrust(recipe); err != nil {
		entry.Off = s.explain(ctx, err)
	}
	for _, input := range recipe.Inputs {
		value, _ := field.Default(input) // nil if it is required
		entry.Inputs = append(entry.Inputs, inputEntry{input.Name.Value, input.Type, field.Describe(input), value, input.Description})
	}
	for _, role := range recipe.Roles {
		entry.Roles = append(entry.Roles, role.Name.Value)
	}
	return entry
}

// typedInputs turns JSON values into inputs as they would be typed. The runner checks them.
func typedInputs(declared []schema.Field, given map[string]any) (map[string][]string, error) {
	inputs := map[string][]string{}
	for name, value := range given {
		items, isList := value.([]any)
		switch {
		case value == nil:
			continue
		case !isList:
			items = []any{value}
		case slices.ContainsFunc(declared, func(f schema.Field) bool { return f.Name.Value == name && f.Type != schema.KindList }):
			return nil, fmt.Errorf("input %s takes one value, not a list", name)
		case len(items) == 0:
			items = []any{""} // the empty list, and not the default
		}
		for _, item := range items {
			switch item := item.(type) {
			case string, bool:
				inputs[name] = append(inputs[name], fmt.Sprint(item))
			case float64:
				inputs[name] = append(inputs[name], strconv.FormatFloat(item, 'f', -1, 64))
			default:
				return nil, fmt.Errorf("input %s must be a string, a number, true, false or a list of strings", name)
			}
		}
	}
	return inputs, nil
}
