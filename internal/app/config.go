package app

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"example.com/prr/internal/app/trust"
	"example.com/prr/internal/base/proc"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/internal/review/seating"
	"example.com/prr/providers"
	"example.com/prr/schema"
)

// Config is the settings that apply, and the providers that follow from them.
type Config struct {
	schema.Config
	Specs []providers.Spec
	// project is the repository's own layer, which may need trust.
	project policy.Layer
	// named is that of --config.
	named  policy.Layer
	layers []policy.Layer
	// warnings are those of reading the layers.
	warnings []string
	// root is the top of the folder whose programs the providers run.
	root string
	// unpinned names the roles whose pins do not apply.
	unpinned []string
	// forTrials gives all the samples of an evaluation one set of providers, so that they share its limits.
	forTrials func() (*Config, error)
}

// Config reads the user's config, the repository's and that of --config. It starts no provider,
// so it needs no trust.
func (p *Project) Config() (*Config, error) {
	user, userErr := policy.UserConfig()
	if p.checkFiles != nil && user.File != "" && !p.policy.Trust {
		// A job may keep its home folder in the checkout.
		userErr = cmp.Or(p.checkFiles(user.File), userErr)
	}
	project, projectErr := policy.ProjectConfig(p.Files)
	named, namedErr := p.namedConfig()
	if err := errors.Join(userErr, projectErr, namedErr); err != nil {
		return nil, err
	}
	config, err := merge(p.Root, user, project, named)
	if err != nil {
		return nil, err
	}
	config.project, config.named, config.warnings = project, named, user.Warnings
	config.forTrials = sync.OnceValues(func() (*Config, error) { return p.trialConfig(*config) })
	if p.policy.Ref != "" && !p.policy.Trust {
		p.commit().RunFromCopy(config.Specs, config.Providers, p.Files)
	}
	return config, nil
}

// namedConfig reads --config. Where that is part of the repository, the policy's commit has the say.
func (p *Project) namedConfig() (policy.Layer, error) {
	file := p.policy.ConfigFile
	if file == "" {
		return policy.Layer{}, nil
	}
	path, inside := p.inside(file)
	var err error
	if inside {
		err = p.checkSubmodules(path)
	}
	switch {
	case err != nil:
	case p.policy.Ref == "":
		err = p.checkNamedInCI(nil, file)
	case inside && exists(p.Files, path):
		return policy.ConfigIn(p.Files, path)
	default:
		err = p.checkFiles(file)
		if _, fromBranch := errors.AsType[*trust.BranchError](err); fromBranch && inside {
			err = p.notAdopted(path)
		}
	}
	if err != nil {
		return policy.Layer{}, err
	}
	return policy.NamedConfig(file)
}

func merge(root string, layers ...policy.Layer) (*Config, error) {
	var configs []schema.Config
	files := map[string]string{}
	for _, layer := range layers {
		configs, files[layer.File] = append(configs, layer.Config), layer.Text
	}
	config := &Config{Config: policy.Merge(configs...), layers: layers, root: root}
	var err error
	if config.Specs, err = providers.CatalogIn(root, config.Providers); err != nil {
		if problems, ok := errors.AsType[schema.Problems](err); ok {
			err = yamlfile.Annotate(problems, files)
		}
		return nil, err
	}
	return config, nil
}

// withoutProject returns the config as it would be with none in the repository.
func (c *Config) withoutProject() (*Config, error) {
	return merge(c.root, slices.DeleteFunc(slices.Clone(c.layers), func(l policy.Layer) bool { return l.File == c.project.File })...)
}

// Choices is what the user said about who should play a recipe's roles, and what they may use.
type Choices struct {
	// Roles gives a role its provider, and Only limits the others. Models gives a provider its model.
	Roles  map[string]string `json:"roles"`
	Only   []string          `json:"only"`
	Models map[string]string `json:"models"`
}

// specs returns the providers with the models that the user chose.
func (c *Config) specs(choices Choices) ([]providers.Spec, error) {
	specs := slices.Clone(c.Specs)
	for i, spec := range specs {
		model := choices.Models[spec.Name]
		if err := proc.CheckModelName(model); err != nil {
			return nil, fmt.Errorf("--%s-model: %w", spec.Name, err)
		}
		specs[i].Model, specs[i].ModelChosen = cmp.Or(model, spec.Model), model != ""
	}
	return specs, nil
}

// pins returns each role's provider. A config serves many recipes, so its roles need not all
// exist here; and --provider outranks it.
func (c *Config) pins(recipe *schema.Recipe, choices Choices) map[string]string {
	pins := map[string]string{}
	for _, role := range recipe.Roles {
		choice, pinned := c.Roles[role.Name.Value]
		if !pinned && role.Step != "" { // the name that it has in the used recipe
			choice, pinned = c.Roles[role.Name.Value[len(role.Step)+1:]]
		}
		provider := seating.ProviderOf(c.Specs, choice)
		if model := choices.Models[provider]; model != "" {
			choice = provider + ":" + model
		}
		if choice, allowed := c.within(choices.Only, choice); pinned && allowed && !slices.Contains(c.unpinned, role.Name.Value) {
			pins[role.Name.Value] = choice
		}
	}
	maps.Copy(pins, choices.Roles)
	return pins
}

// keepSeats drops the repository's pins that would give a stored run's role another provider, and returns a warning
// for each. Those pins need no trust, and nobody is shown the seats again.
func (c *Config) keepSeats(recipe *schema.Recipe, s Settings) (warnings []string) {
	users := Config{Specs: c.Specs}
	for _, layer := range c.layers {
		if layer.File != c.project.File {
			users.Roles = overlay(users.Roles, layer.Roles)
		}
	}
	pins, usersPins := c.pins(recipe, s.Choices), users.pins(recipe, s.Choices)
	for _, role := range slices.Sorted(maps.Keys(pins)) {
		provider := seating.ProviderOf(c.Specs, pins[role])
		if provider == seating.ProviderOf(c.Specs, usersPins[role]) || slices.ContainsFunc(s.Seats, func(seat schema.Seat) bool {
			return seat.Role == role && (seat.Provider == provider || seating.ProviderOf(c.Specs, seat.StandsInFor) == provider)
		}) {
			continue
		}
		c.unpinned = append(c.unpinned, role)
		warnings = append(warnings, fmt.Sprintf("%s does not move a role of a stored run; to do that, pass --role %s=%s", c.project.File, role, pins[role]))
	}
	return warnings
}

// within fits a choice of provider to --provider, which may rule it out or give it another model.
func (c *Config) within(only []string, choice string) (_ string, allowed bool) {
	provider := seating.ProviderOf(c.Specs, choice)
	if len(only) == 0 || slices.Contains(only, provider) || slices.Contains(only, choice) {
		return choice, true
	}
	if i := slices.IndexFunc(only, func(entry string) bool { return seating.ProviderOf(c.Specs, entry) == provider }); i >= 0 {
		return only[i], true
	}
	return "", false
}
