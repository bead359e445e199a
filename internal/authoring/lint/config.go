package lint

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/authoring/authored"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/internal/review/seating"
	"example.com/prr/providers"
	"example.com/prr/schema"
)

// config checks a config as a run would see it: on top of the user's, whose providers it may adjust.
func (l *linter) config(file authored.File) {
	data, ok := l.read(file)
	if !ok {
		return
	}
	layer, err := policy.ParseConfig(file.Path, data)
	problems, _ := errors.AsType[schema.Problems](err)
	user, _ := policy.UserConfig() // its mistakes are not this file's
	specs, err := providers.Catalog(policy.Merge(user.Config, layer.Config).Providers)
	more, _ := errors.AsType[schema.Problems](err)
	// A value that could not be read is left empty, and would be reported again as missing.
	problems = append(problems, slices.DeleteFunc(more, func(m schema.Problem) bool {
		return m.File != file.Path || slices.ContainsFunc(problems, func(p schema.Problem) bool { return p.Line == m.Line })
	})...)

	root, _ := yamlfile.Parse(file.Path, layer.Text)
	if pins := root.Get("roles"); pins != nil && err == nil {
		problems = append(problems, checkPins(pins, specs)...)
	}
	if err == nil {
		problems = append(problems, seating.CheckPreferences([]schema.Role{{Fallback: layer.Fallback}}, specs)...)
	}
	if keep := root.Get("keep-runs"); keep != nil && strings.HasSuffix(filepath.ToSlash(file.Path), policy.ConfigFile) {
		problems = append(problems, schema.Problem{
			Pos: keep.Pos, Warning: true, Message: "keep-runs has no effect in a repository's config; set it in your own",
		})
	}
	l.problems = append(l.problems, yamlfile.Annotate(problems, map[string]string{file.Path: layer.Text})...)
}

// checkPins only warns of a provider that is unknown, since each user's own config may define it.
func checkPins(pins *yamlfile.Node, specs []providers.Spec) schema.Problems {
	var choices schema.Names
	for _, pin := range pins.Entries {
		if pin.Value.Kind == yamlfile.Scalar && !pin.Free() {
			choices = append(choices, schema.Name{Value: pin.Value.Value, Pos: pin.Value.Pos})
		}
	}
	return seating.CheckPreferences([]schema.Role{{Prefer: choices}}, specs)
}
