package app

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/prr/internal/app/trust"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/recipe/library"
	"example.com/prr/internal/store"
	"example.com/prr/runner"
)

// Caller is a program that uses prr for the user, and what they allow it. Nothing is trusted
// for being named by it, and nothing that it names is read from outside the repository.
type Caller struct {
	// Commands allows recipes that run commands, and Writes those that let a model change files.
	Commands, Writes bool
}

// For returns the project as a caller may use it. The policy is final: a ref that a caller
// compares with does not choose it, even in CI.
func (p *Project) For(caller Caller) *Project {
	limited := *p
	limited.caller = &caller
	return &limited
}

// OffError refuses a recipe that does more than the caller is allowed.
type OffError struct {
	Recipe string
	// Effect is the first that is not allowed, and Needs all that is lacking.
	Effect runner.Effect
	Needs  Caller
}

func (e *OffError) Error() string {
	return fmt.Sprintf("the recipe %s is off: %s", e.Recipe, withoutWords(e.Effect))
}

// withoutWords describes an effect to a caller. A command's words may be the text of a private file.
func withoutWords(effect runner.Effect) string {
	if effect.Argv == nil {
		return effect.String()
	}
	return "step " + effect.Step + " runs a command"
}

// Permit returns an *OffError if a caller may not run the recipe, whichever of its steps would be reached.
func (p *Project) Permit(recipe *Recipe) error {
	if p.caller == nil {
		return nil
	}
	off := OffError{Recipe: recipe.Name.Value}
	for _, effect := range recipe.Plan.Effects() {
		if off.Needs == (Caller{}) {
			off.Effect = effect
		}
		off.Needs.Commands = off.Needs.Commands || effect.Argv != nil && !p.caller.Commands
		off.Needs.Writes = off.Needs.Writes || effect.Argv == nil && !p.caller.Writes
	}
	if off.Needs == (Caller{}) {
		return nil
	}
	return &off
}

// LoadForCaller is Load, but tells nothing of a recipe that reads a private file until it loads and is trusted.
func (p *Project) LoadForCaller(ctx context.Context, nameOrPath string) (*Recipe, error) {
	var files []string
	recipes := p.Library()
	recipes.OnRead = func(name string) { files = append(files, name) }
	recipe, err := Checked(p.read(recipes, nameOrPath))
	at := slices.IndexFunc(files, func(file string) bool { return p.Withholds(ctx, file) })
	if at < 0 {
		return recipe, err
	}
	if err != nil {
		return nil, withheld(files[0], files[at])
	}
	if _, err := p.authorizeStart(ctx, Request{Recipe: recipe}, nil); err != nil {
		return nil, &UntrustedError{Does: []string{recipe.File + " reads " + files[at] + ", which is private"}, Changed: []string{recipe.File}}
	}
	return recipe, nil
}

// readForCaller reads a recipe by its path as one of the repository's own, so that it needs the same trust.
func (p *Project) readForCaller(recipes library.Library, named string) (*library.Loaded, error) {
	path, inside := p.inside(named)
	if !inside {
		return nil, fmt.Errorf("the recipe %q is refused: it is outside %s", named, p.Root)
	}
	return recipes.LoadFrom(p.source(), path)
}

// CurrentConfig is Config for a process that outlasts a checkout, which may have put files in the cache.
func (p *Project) CurrentConfig(ctx context.Context) (*Config, error) {
	if err := p.checkStorage(ctx); err != nil {
		return nil, err
	}
	return p.Config()
}

// CurrentStore is Store for such a process, since a checkout may have put runs there too.
func (p *Project) CurrentStore(ctx context.Context) (*store.Store, error) {
	if err := p.checkStorage(ctx); err != nil {
		return nil, err
	}
	return p.Store()
}

// TrustCheck returns a function that gives the refusal which a recipe's policy would meet at its start, whatever the subject.
func (p *Project) TrustCheck(ctx context.Context, config *Config) func(*Recipe) error {
	// A config that is trusted is checked once. One that is not has a part in each refusal.
	var untrusted *Config
	if _, err := p.authorize(ctx, p.configNeeds(config), nil, nil); err != nil {
		untrusted = config
	}
	brief, _ := policy.LoadBrief(p.Files, nil, nil, "", time.Now()) // a run reports its mistakes
	return func(recipe *Recipe) error {
		_, err := p.authorizeStart(ctx, Request{Recipe: recipe, Config: untrusted}, nil)
		return cmp.Or(p.checkSources(ctx, Request{Recipe: recipe, Config: config}, brief), err)
	}
}

// inputNeeds lists the repository's programs and scripts that run only because an input names them.
// Under a commit's policy, stepsNeed has them.
func (p *Project) inputNeeds(ctx context.Context, recipe *Recipe, inputs map[string][]string) ([]trust.Need, error) {
	if p.policy.Ref != "" || len(inputs) == 0 {
		return nil, nil
	}
	// An input that is left open would stand for every file, and so excuse whichever the caller chose.
	unset := map[string][]string{}
	for _, input := range recipe.Inputs {
		if name := input.Name.Value; input.Default == nil && len(inputs[name]) > 0 {
			unset[name] = []string{"no-default"}
		}
	}
	byDefault, given := filledCommands(recipe, unset), filledCommands(recipe, inputs)
	values := slices.Concat(slices.Collect(maps.Values(inputs))...)
	chosen := slices.Clone(given)
	for i, command := range given {
		words := slices.DeleteFunc(slices.Clone(command.Argv), func(word string) bool { return slices.Contains(byDefault[i].Argv, word) })
		values, chosen[i].Argv = append(values, words...), append([]string{"true"}, words...) // as arguments of no program of the repository
	}
	digests, err := p.folder().Digests(ctx, []trust.Need{{Source: "default", Commands: byDefault}, {Source: "given", Commands: given}, {Source: "chosen", Commands: chosen}})
	if err != nil {
		return nil, err
	}
	var needs []trust.Need
	for _, file := range slices.Sorted(maps.Keys(digests["given"])) {
		// A command that names the policy's folder names all its scripts, so those are told by their names too.
		spelled := strings.HasPrefix(file, PolicyDir+"/") && slices.ContainsFunc(values, func(value string) bool {
			return strings.EqualFold(filepath.Base(value), filepath.Base(file))
		})
		if digests["default"][file] != "" && digests["chosen"][file] == "" && !spelled {
			continue
		}
		// No branch brought a program that git ignores, such as one in node_modules.
		ignored, err := p.folder().Ignores(ctx, file)
		if err != nil {
			return nil, err
		}
		if !ignored || !exists(p.Files, file) {
			needs = append(needs, trust.Need{
				Source: file, Does: []string{"an input names " + file + " as a program to run; `prr trust` is sure to cover it only in " + PolicyDir + "/"},
				Hashes: map[string]string{file: digests["given"][file]}, Unlisted: true,
			})
		}
	}
	return needs, nil
}

// filledCommands returns the commands of a recipe's unconfined steps, with these inputs or else the defaults.
func filledCommands(recipe *Recipe, inputs map[string][]string) (commands []trust.Command) {
	for _, effect := range recipe.Plan.Effects() {
		if effect.Argv == nil || effect.Confined != nil {
			continue
		}
		words := stepWords(effect)
		for i, word := range words {
			words[i] = withInputs(word, effect.Step, recipe.Inputs, inputs)
		}
		commands = append(commands, trust.Command{Argv: words, Dir: effect.Dir, Step: true, NamedOnly: true})
	}
	return commands
}

// takesInputs reports whether a caller's input becomes part of one of a recipe's commands.
func takesInputs(recipe *Recipe) bool {
	return slices.ContainsFunc(recipe.Plan.Effects(), func(effect runner.Effect) bool {
		return slices.ContainsFunc(stepWords(effect), plainInput().MatchString)
	})
}
