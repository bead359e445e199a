package providers

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"example.com/prr/schema"
)

// Catalog returns every provider in seating order: those that configs define, then the presets as
// configs adjust them. Of two entries with one name, the first counts. A provider that cannot be used
// here has Missing set. Catalog starts no process and opens no connection. Its error is schema.Problems.
func Catalog(configs []schema.ProviderConfig) ([]Spec, error) { return CatalogIn(".", configs) }

// CatalogIn is Catalog for the repository at root, which prr need not have been started in.
// The programs that configs name by a relative path are that repository's.
func CatalogIn(root string, configs []schema.ProviderConfig) ([]Spec, error) {
	entries, problems := arrange(configs)
	if err := problems.Err(); err != nil {
		return nil, err
	}
	var allKeys []string
	known := presets()
	for i, e := range entries {
		entries[i].secrets, entries[i].secretTexts = secretsOf(e, known, configs)
		allKeys = append(allKeys, entries[i].secrets...)
	}
	here := survey(root, allKeys)
	specs := make([]Spec, len(entries))
	for i, e := range entries {
		specs[i] = e.spec(here)
	}
	return specs, nil
}

// entry is a preset with what the configuration says of it.
type entry struct {
	preset
	config schema.ProviderConfig
	// secrets names the variables that are withheld and screened on its account.
	secrets []string
	// secretTexts are the values of headers, which are screened too.
	secretTexts []string
}

// secretsOf adds to an entry's keys those of whatever it displaces: the preset of its name, and
// outranked entries. A key is no less secret for being out of use.
func secretsOf(e entry, known []preset, configs []schema.ProviderConfig) (names, texts []string) {
	names = e.keyEnv()
	if displaced, ok := findPreset(known, e.config.Name.Value); ok {
		names = append(names, displaced.keys...)
	}
	for _, config := range slices.Concat(configs, e.config.Overridden) {
		if config.Name.Value != e.config.Name.Value {
			continue
		}
		names = append(names, config.APIKeyEnv)
		for name, header := range config.Headers {
			names, texts = append(names, header.Env), append(texts, secretParts(name, headerValue(header))...)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" }), texts
}

func arrange(configs []schema.ProviderConfig) (entries []entry, problems schema.Problems) {
	known := presets()
	taken := map[string]bool{}
	adjusted := map[string]entry{}
	for _, config := range configs {
		e, mistakes := check(config, known)
		problems = append(problems, mistakes...)
		name := config.Name.Value
		switch {
		case taken[name]:
		case config.Type.Value == "" || config.Type.Value == name && name != "command":
			adjusted[name] = e
		default:
			entries = append(entries, e)
		}
		taken[name] = true
	}
	for _, p := range known {
		if e, ok := adjusted[p.name]; ok {
			entries = append(entries, e)
		} else if !taken[p.name] {
			entries = append(entries, entry{preset: p, config: schema.ProviderConfig{Name: schema.Name{Value: p.name}}})
		}
	}
	return entries, problems
}

func (e entry) spec(here machine) Spec {
	spec := Spec{
		Name:        e.config.Name.Value,
		Model:       cmp.Or(e.config.Model, e.model),
		Effort:      e.config.Effort,
		Access:      e.access,
		MaxPrompt:   least(e.maxPrompt, e.config.MaxPrompt),
		Family:      e.familyOf,
		Price:       e.priceOf,
		ReportsCost: e.reportsCost,
		Caveats:     e.caveats,
		KeyEnv:      e.secrets,
		Secrets:     e.secretTexts,
	}
	if spec.Name == e.name {
		spec.Aliases = e.aliases
	}
	switch {
	case e.api != nil:
		connectAPI(&spec, e, here)
	case e.cli != nil:
		connectCLI(&spec, e, here)
	default:
		connectCommand(&spec, e, here)
	}
	spec.Provider = &guard{spec: spec, keys: here.keys, wait: firstWait, queue: queue{most: e.config.Parallel}}
	return spec
}

// keyEnv names the variables that the provider itself may use.
func (e entry) keyEnv() []string {
	if e.config.APIKeyEnv != "" {
		return append([]string{e.config.APIKeyEnv}, e.keys...)
	}
	return slices.Clone(e.keys)
}

func (e entry) familyOf(model string) string {
	return cmp.Or(e.config.Family, makerOf(cmp.Or(model, e.config.Model, e.model)), e.family, e.config.Name.Value)
}

func (e entry) priceOf(model string) *schema.Price {
	if e.config.Price != nil {
		return e.config.Price
	}
	if price, ok := listPrices[makersName(cmp.Or(model, e.config.Model, e.model))]; ok && e.listPrices {
		return &price
	}
	return nil
}

// definition digests the settings that shape an answer, with what the transport adds to them.
func (e entry) definition(more ...string) string {
	c := e.config
	// Strings and numbers always encode.
	data, _ := json.Marshal([]any{e.name, c.Command, c.BaseURL, c.Model, c.Effort, c.JSON, c.MaxTokens, c.ContextTokens, more})
	return fmt.Sprintf("%x", sha256.Sum256(data))
}

// least returns the tighter of two limits, where zero is none.
func least(a, b int) int {
	if a == 0 || b == 0 {
		return max(a, b)
	}
	return min(a, b)
}
