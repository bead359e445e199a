package lint

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/app"
	"example.com/prr/internal/authoring/authored"
	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/base/proc"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/internal/review/seating"
	"example.com/prr/providers"
	"example.com/prr/schema"
)

// config checks a config as a run would see it: on top of the user's and the repository's, whose providers it may adjust.
func (l *linter) config(file authored.File) {
	data, ok := l.read(file)
	if !ok {
		return
	}
	layer, err := policy.ParseConfig(file.Path, data)
	problems, _ := errors.AsType[schema.Problems](err)
	home, path := file.Home(l.project), disk.Absolute(l.project.Dir, file.Path)
	specs, err := catalog(policy.Merge(configUnder(home, path), layer.Config))
	more, _ := errors.AsType[schema.Problems](err)
	// A value that could not be read is left empty, and would be reported again as missing.
	problems = append(problems, slices.DeleteFunc(more, func(m schema.Problem) bool {
		return m.File != file.Path || slices.ContainsFunc(problems, func(p schema.Problem) bool { return p.Line == m.Line })
	})...)

	root, doubts := yamlfile.Parse(file.Path, layer.Text)
	problems = append(problems, slices.DeleteFunc(doubts, func(p schema.Problem) bool { return !p.Warning })...)
	if pins := root.Get("roles"); pins != nil {
		problems = append(problems, checkPins(pins, specs)...)
	}
	problems = append(problems, seating.CheckPreferences([]schema.Role{{Fallback: layer.Fallback}}, specs)...)
	if keep := root.Get("keep-runs"); keep != nil && path == filepath.Join(home.Root, policy.ConfigFile) {
		problems = append(problems, schema.Problem{
			Pos: keep.Pos, Warning: true, Message: "keep-runs has no effect in a repository's config; set it in your own",
		})
	}
	l.problems = append(l.problems, yamlfile.Annotate(problems, map[string]string{file.Path: layer.Text})...)
}

// configUnder returns as much as can be read of the configs that lie under a file, given its absolute path.
func configUnder(home *app.Project, path string) schema.Config {
	user, _ := policy.UserConfig()
	if path == filepath.Join(home.Root, policy.ConfigFile) || path != "" && path == user.File {
		return user.Config
	}
	project, _ := policy.ProjectConfig(home.Files)
	return policy.Merge(user.Config, project.Config)
}

// catalog gives the providers' names even if one has a mistake, so that no other check need be left out.
func catalog(config schema.Config) ([]providers.Spec, error) {
	specs, err := providers.Catalog(config.Providers)
	if err != nil {
		specs, _ = providers.Catalog(nil) // the presets have no mistakes
		for _, provider := range config.Providers {
			specs = append(specs, providers.Spec{Name: provider.Name.Value})
		}
	}
	return specs, err
}

// checkPins only warns of a provider that is unknown, since each user's own config may define it.
func checkPins(pins *yamlfile.Node, specs []providers.Spec) (problems schema.Problems) {
	var choices schema.Names
	for _, pin := range pins.Entries {
		_, model, _ := strings.Cut(strings.TrimSpace(pin.Value.Value), ":")
		switch err := proc.CheckModelName(model); {
		case pin.Value.Kind != yamlfile.Scalar || pin.Free():
		case err != nil:
			problems = append(problems, schema.Problem{Pos: pin.Value.Pos, Message: err.Error()})
		default:
			choices = append(choices, schema.Name{Value: pin.Value.Value, Pos: pin.Value.Pos})
		}
	}
	return append(problems, seating.CheckPreferences([]schema.Role{{Prefer: choices}}, specs)...)
}
