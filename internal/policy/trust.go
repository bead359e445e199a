package policy

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/schema"
)

// Dir is the folder of a repository's policy, from its top.
const Dir = ".prr"

// IsData reports whether a path is one of the policy's pages, recipes or settings, or a schema for
// editors. Anything else in Dir may be a script, or something that a script loads.
func IsData(name string) bool {
	return name == ConfigFile || name == IgnoreFile ||
		strings.HasPrefix(name, Dir+"/") && strings.EqualFold(path.Ext(name), ".md") ||
		path.Dir(name) == Dir+"/schemas" && strings.HasSuffix(name, ".schema.json") ||
		strings.HasPrefix(name, Dir+"/recipes/") && yamlfile.HasExtension(name)
}

const maxShown = 200

// These are the only keys that need no trust as such, so that a new key does until it is listed.
var (
	harmlessKeys         = []string{"version", "providers", "roles", "fallback", "confirm", "keep-runs", "author-may-waive"}
	harmlessProviderKeys = []string{"", "model", "effort", "family", "parallel"}
)

// NeedsTrust says, in phrases such as `sets type "command" for the provider "mine"`, what a project's
// config does that the user must agree to first.
func NeedsTrust(config schema.Config) []string {
	var reasons []string
	for _, p := range config.Providers {
		if settings := describe(p, harmlessProviderKeys); settings != "" {
			reasons = append(reasons, fmt.Sprintf("sets %s for the provider %q", settings, plaintext.Line(p.Name.Value, maxShown)))
		}
	}
	if settings := describe(config, harmlessKeys); settings != "" {
		reasons = append(reasons, "sets "+settings)
	}
	if config.Confirm != nil && !*config.Confirm {
		reasons = append(reasons, "sends without asking first (confirm: false)")
	}
	return reasons
}

// Redirects says, in phrases like those of NeedsTrust, which of the user's credentials go to an address or a program that config chooses.
func Redirects(config, merged schema.Config) (reasons []string) {
	for _, own := range config.Providers {
		i := slices.IndexFunc(merged.Providers, func(p schema.ProviderConfig) bool { return p.Name.Value == own.Name.Value })
		if i < 0 {
			continue
		}
		p, name := merged.Providers[i], plaintext.Line(own.Name.Value, maxShown)
		toAddress, toProgram := own.BaseURL != "" || own.Type.Value != "", own.Command != nil || own.APIKeyCommand != nil
		var inherited []string
		if (toAddress || toProgram) && own.APIKeyEnv == "" && p.APIKeyEnv != "" && !hasAuthorization(p) {
			inherited = append(inherited, "api-key-env")
		}
		if toAddress && own.APIKeyCommand == nil && p.APIKeyCommand != nil {
			inherited = append(inherited, "api-key-command")
		}
		if toAddress && own.Headers == nil && p.Headers != nil {
			inherited = append(inherited, "headers")
		}
		if len(inherited) > 0 {
			reasons = append(reasons, fmt.Sprintf("chooses who gets the credentials that your own config gives the provider %q (%s)", name, strings.Join(inherited, ", ")))
		}
		// Every other preset keeps its key for its maker's host.
		if toAddress && cmp.Or(p.Type.Value, p.Name.Value) == "azure" && p.APIKeyEnv == "" && p.APIKeyCommand == nil && !hasAuthorization(p) {
			reasons = append(reasons, fmt.Sprintf("chooses who gets your AZURE_OPENAI_API_KEY, through the provider %q", name))
		}
	}
	return reasons
}

// Commands returns all that a config may start: the value of each provider's key that ends in "command".
func Commands(config schema.Config) [][]string {
	var commands [][]string
	for _, p := range config.Providers {
		for key, value := range keys(p) {
			if argv, ok := value.Interface().([]string); ok && strings.HasSuffix(key, "command") {
				commands = append(commands, argv)
			}
		}
	}
	return commands
}

// keys yields the keys that a struct sets, and their values.
func keys[T any](settings T) iter.Seq2[string, reflect.Value] {
	return func(yield func(string, reflect.Value) bool) {
		for field, value := range reflect.ValueOf(settings).Fields() {
			if key, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); !value.IsZero() && !yield(key, value) {
				return
			}
		}
	}
}

func describe[T any](settings T, except []string) string {
	var described []string
	for key, value := range keys(settings) {
		if !slices.Contains(except, key) {
			if key == "api-key-env" {
				value = reflect.ValueOf(variable(value.String()))
			}
			described = append(described, key+shown(value))
		}
	}
	return strings.Join(described, ", ")
}

// shown gives the values that a person needs in order to decide: what is run, and where a key goes.
func shown(value reflect.Value) string {
	switch v := value.Interface().(type) {
	case schema.Name:
		return fmt.Sprintf(" %q", v.Value)
	case string, []string:
		return fmt.Sprintf(" %q", v)
	case map[string]schema.Header:
		var headers []string
		for _, name := range slices.Sorted(maps.Keys(v)) {
			if env := v[name].Env; env != "" { // a text may be a key, and is not shown
				name += ": $" + variable(env)
			}
			headers = append(headers, name)
		}
		return fmt.Sprintf(" %q", headers)
	}
	return ""
}

// variable returns a variable's name, unless it may be the key itself.
func variable(name string) string {
	if _, isSet := os.LookupEnv(name); !isSet && plaintext.ResemblesKey(name) {
		return "(not shown)"
	}
	return name
}
