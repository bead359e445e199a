// Package explain describes what a recipe is made of and what it would do.
package explain

import (
	"maps"
	"slices"
	"strings"

	"example.com/prr/internal/app"
	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/internal/review/seating"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

// Explanation is a recipe, as it would run here on a subject that is not known yet.
type Explanation struct {
	Version     int    `json:"version"`
	Name        string `json:"name"`
	Description string `json:"description"`
	// Files are those that the recipe was put together from, its own first.
	Files  []string `json:"files"`
	Inputs []Input  `json:"inputs"`
	Roles  []Role   `json:"roles"`
	// Unseated is why the roles have no providers, if they have none.
	Unseated string `json:"unseated"`
	Steps    []Step `json:"steps"`
	Gate     []Rule `json:"gate"`
	// FewestCalls and MostCalls are for a subject that fits in one part, and leave out repairs.
	FewestCalls int             `json:"fewest_calls"`
	MostCalls   int             `json:"most_calls"`
	CallLimit   int             `json:"call_limit"`
	Effects     []runner.Effect `json:"effects"`
	Warnings    []string        `json:"warnings"`
	// Resolved is the recipe as one YAML document.
	Resolved string `json:"resolved"`
}

// Input is an input and its value, which is nil if it is required and was not given.
type Input struct {
	Name  string `json:"name"`
	Type  string `json:"type"`
	Value any    `json:"value"`
}

// Role is a role and its seat, which is nil if it would be left out.
type Role struct {
	Name     string       `json:"name"`
	Group    string       `json:"group"`
	If       string       `json:"if"`
	Paths    []string     `json:"paths"`
	Context  []string     `json:"context"`
	Optional bool         `json:"optional"`
	Prefer   []string     `json:"prefer"`
	Seat     *schema.Seat `json:"seat"`
}

// Step holds the keys of a step that affect control flow. Its prompts are only in the resolved recipe.
type Step struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	Kind  string `json:"kind"`
	If    string `json:"if"`
	// Roles are the roles and groups that it names, and Of the steps whose records it takes.
	Roles  []string `json:"roles"`
	Of     []string `json:"of"`
	Rounds string   `json:"rounds"`
	Each   string   `json:"each"`
	Until  string   `json:"until"`
	Max    string   `json:"max"`
	// Recipe is the name of the recipe that it uses, whose steps are then in Steps.
	Recipe string `json:"recipe,omitempty"`
	Steps  []Step `json:"steps"`
}

// Rule is a rule of the gate. It has either FailIf or WarnIf.
type Rule struct {
	FailIf string `json:"fail_if"`
	WarnIf string `json:"warn_if"`
}

// Recipe explains a recipe, under the inputs and the choice of providers in terms.
func Recipe(recipe *app.Recipe, config *app.Config, terms app.Settings) (*Explanation, error) {
	outline, err := app.Outline(recipe, config, terms)
	if err != nil {
		return nil, err
	}
	root, problems := yamlfile.Parse(recipe.File, recipe.Resolved)
	if root == nil {
		return nil, problems
	}
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(recipe.Files)), func(name string) bool { return name == recipe.File })
	e := &Explanation{
		Version: 1, Name: recipe.Name.Value, Description: recipe.Description, Files: append([]string{recipe.File}, others...),
		Inputs: []Input{}, Roles: rolesOf(recipe.Roles, outline.Seats), Steps: stepsOf(root, ""), Gate: []Rule{},
		FewestCalls: outline.FewestCalls, MostCalls: outline.MostCalls, CallLimit: recipe.Limits.Calls,
		Effects: append([]runner.Effect{}, recipe.Plan.Effects()...), Warnings: append([]string{}, outline.Warnings...), Resolved: recipe.Resolved,
	}
	if outline.Unseated != nil {
		e.Unseated = outline.Unseated.Error()
	}
	for _, input := range recipe.Inputs {
		e.Inputs = append(e.Inputs, Input{input.Name.Value, string(input.Type), outline.Inputs[input.Name.Value]})
	}
	for _, rule := range recipe.Gate {
		e.Gate = append(e.Gate, Rule{rule.FailIf.Source, rule.WarnIf.Source})
	}
	for _, problem := range slices.Concat(recipe.Warnings(), seating.CheckPreferences(recipe.Roles, config.Specs)) {
		e.Warnings = append(e.Warnings, problem.Pos.String()+": "+problem.Message)
	}
	return e, nil
}

func rolesOf(roles []schema.Role, seats []schema.Seat) []Role {
	described := make([]Role, len(roles))
	for i, role := range roles {
		described[i] = Role{Name: role.Name.Value, Group: role.Group.Value, If: role.If.Source, Optional: role.Optional, Prefer: role.Prefer.Strings()}
		described[i].Paths, described[i].Context = role.Paths.Strings(), role.Context.Strings()
		if at := slices.IndexFunc(seats, func(seat schema.Seat) bool { return seat.Role == role.Name.Value }); at >= 0 {
			described[i].Seat = &seats[at]
		}
	}
	return described
}

// stepsOf reads the steps under a node of a checked recipe. Step kinds share the names of their keys.
// The ids of a used recipe's steps start with a prefix, and so do the names of its roles.
func stepsOf(parent *yamlfile.Node, prefix string) []Step {
	steps := []Step{}
	list := parent.Get("steps")
	if list == nil {
		return steps
	}
	for _, node := range list.Items {
		for _, kind := range yamlfile.StepKinds(node) {
			keys, id := kind.Value, prefix+scalar(node, "id")
			used := keys.Get("recipe")
			steps = append(steps, Step{
				ID: id, Title: scalar(node, "title"), Kind: kind.Key.Value, If: scalar(node, "if"),
				Roles: names(keys, strings.ReplaceAll(prefix, ".", "_"), "to", "by", "between"), Of: names(keys, prefix, "of", "known"), Rounds: scalar(keys, "rounds"),
				Each: scalar(keys, "each"), Until: scalar(keys, "until"), Max: scalar(keys, "max"), Recipe: scalar(used, "name"),
				Steps: append(stepsOf(keys, prefix), stepsOf(used, id+".")...),
			})
		}
	}
	return steps
}

func scalar(node *yamlfile.Node, key string) string {
	if value := node.Get(key); value.Is(yamlfile.Scalar) {
		return value.Value
	}
	return ""
}

func names(node *yamlfile.Node, prefix string, keys ...string) []string {
	found := []string{}
	for _, key := range keys {
		if list := node.Get(key); list.Is(yamlfile.List) {
			for _, item := range list.Items {
				found = append(found, prefix+item.Value)
			}
		} else if name := scalar(node, key); name != "" {
			found = append(found, prefix+name)
		}
	}
	return found
}

// Bounds returns the keys that say which recipe the step runs, or how often it does its work, each as "key: value".
func (s Step) Bounds() []string {
	var parts []string
	for _, part := range [][2]string{{"recipe: ", s.Recipe}, {"rounds: ", s.Rounds}, {"each: ", s.Each}, {"until: ", s.Until}, {"max: ", s.Max}} {
		if part[1] != "" {
			parts = append(parts, part[0]+part[1])
		}
	}
	return parts
}
