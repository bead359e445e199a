package app

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"example.com/prr/internal/app/trust"
	"example.com/prr/internal/base/lazy"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/recipe/field"
	"example.com/prr/internal/recipe/library"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

// needs lists what must be trusted in a config, which may be nil, and in recipes. With the policy
// in the working folder, that is what prr found there by itself. With a commit's policy, it is
// every command, since whoever names a program, the branch must not supply it.
func (p *Project) needs(ctx context.Context, config *Config, inputs map[string][]string, recipes ...*Recipe) ([]trust.Need, error) {
	var needs []trust.Need
	if config != nil {
		needs = p.configNeeds(config)
	}
	for _, recipe := range recipes {
		need := p.stepsNeed(recipe.File, recipe, inputs)
		need.Texts, need.Shared = recipe.found(), p.sharedTest(recipe)
		need.Unlisted = recipe.Origins[recipe.File] != library.OriginProject
		if len(need.Does) > 0 && (len(need.Texts) > 0 || p.policy.Ref != "") {
			needs = append(needs, need)
		}
	}
	sends, err := p.ignoredFileNeeds(ctx, recipes)
	return append(needs, sends...), err
}

func (p *Project) configNeeds(config *Config) []trust.Need {
	layers := []policy.Layer{config.project}
	if p.policy.Ref != "" {
		layers = config.layers
	}
	return layerNeeds(config, layers...)
}

func layerNeeds(config *Config, layers ...policy.Layer) []trust.Need {
	// A provider's own CLI is run where it is, and every other command from a copy of the policy's commit.
	isCopied := func(argv []string) bool {
		return !slices.ContainsFunc(config.Providers, func(provider schema.ProviderConfig) bool {
			return provider.Type.Value != "command" && slices.Equal(provider.Command, argv)
		})
	}
	var needs []trust.Need
	for _, layer := range layers {
		need := trust.Need{Source: layer.File, Texts: map[string]string{layer.File: layer.Text}}
		for _, setting := range append(policy.NeedsTrust(layer.Config), policy.Redirects(layer.Config, config.Config)...) {
			need.Does = append(need.Does, layer.File+" "+setting)
		}
		for _, argv := range policy.Commands(layer.Config) {
			need.Commands = append(need.Commands, trust.Command{Argv: argv, Own: filepath.IsAbs(layer.File), Copied: isCopied(argv)})
		}
		if len(need.Does) > 0 {
			needs = append(needs, need)
		}
	}
	return needs
}

func (p *Project) stepsNeed(file string, recipe *Recipe, inputs map[string][]string) trust.Need {
	own := !strings.HasPrefix(file, p.source().Label)
	need := trust.Need{Source: file}
	if p.policy.Ref == "" {
		inputs = nil // a program that the user names is theirs, and only a default is the policy's
	}
	for _, effect := range recipe.Plan.Effects() {
		does := effect.String()
		if p.caller != nil {
			does = withoutWords(effect)
		}
		need.Does = append(need.Does, file+": "+does)
		if effect.Argv != nil {
			if effect.Confined == nil && len(effect.Argv) > 0 {
				effect.Argv = slices.Clone(effect.Argv)
				effect.Argv[0] = withInputs(effect.Argv[0], effect.Step, recipe.Inputs, inputs)
			}
			need.Commands = append(need.Commands, trust.Command{Argv: stepWords(effect), Dir: effect.Dir, Step: true, Own: own, Confined: effect.Confined != nil})
		}
		// A prefix runs unconfined, so as with a provider's command, the branch may supply none of its words.
		if c := effect.Confined; c != nil && len(c.Prefix) > 0 {
			prefix := slices.Clone(c.Prefix)
			for i, word := range prefix {
				prefix[i] = strings.NewReplacer("{project}/", "./", "{project}", "", "{checkout}", "", "{cache}", "").Replace(word)
			}
			need.Commands = append(need.Commands, trust.Command{Argv: prefix, Own: own})
		}
	}
	return need
}

var plainInput = lazy.Regexp(`\{\{\s*\.inputs\.(\w+)\s*\}\}`)

// withInputs returns a word of a step's command with its inputs filled in, as given or by default.
func withInputs(word, step string, declared []schema.Field, given map[string][]string) string {
	if strings.Contains(step, ".") { // a used recipe has inputs of its own
		return word
	}
	return plainInput().ReplaceAllStringFunc(word, func(action string) string {
		name := plainInput().FindStringSubmatch(action)[1]
		at := slices.IndexFunc(declared, func(input schema.Field) bool { return input.Name.Value == name })
		switch values := given[name]; {
		case len(values) == 1:
			if at >= 0 { // the run respells a choice, a number or a bool
				if value, err := field.Read(declared[at], values[0]); err == nil && declared[at].Type != schema.KindList {
					return fmt.Sprint(value)
				}
			}
			return values[0]
		case len(values) == 0 && at >= 0 && declared[at].Default != nil:
			return fmt.Sprint(declared[at].Default)
		}
		return action
	})
}

// stepWords returns all that may name a file in a step's command.
func stepWords(effect runner.Effect) []string {
	return slices.Concat(effect.Argv, effect.Env, []string{effect.Dir})
}

// sharedTest returns a recipe's trust.Need.Shared.
func (p *Project) sharedTest(recipe *Recipe) func() bool {
	return sync.OnceValue(func() bool {
		return slices.ContainsFunc(p.Library().List(), func(entry library.Entry) bool {
			if entry.Origin != library.OriginProject || entry.File == recipe.File {
				return false
			}
			other, err := p.Load(entry.Name)
			if err != nil || other.Origins[recipe.File] == "" || len(other.Plan.Effects()) == 0 {
				return false
			}
			return slices.ContainsFunc(recipe.Plan.Effects(), func(effect runner.Effect) bool {
				return !slices.ContainsFunc(other.Plan.Effects(), func(e runner.Effect) bool { return e.String() == effect.String() })
			})
		})
	})
}
