package seating

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/base/proc"
	"example.com/prr/providers"
	"example.com/prr/schema"
)

// offer is a provider with one of its models.
type offer struct {
	spec  *providers.Spec
	model string
}

func (o offer) gives(access schema.Access) bool { return slices.Contains(o.spec.Access, access) }

func (o offer) family() string {
	if o.spec.Family == nil {
		return o.spec.Name
	}
	return cmp.Or(o.spec.Family(o.model), o.spec.Name)
}

// find reads NAME, NAME:MODEL or an alias. A model's own name may hold colons.
func find(specs []providers.Spec, choice string) (offer, error) {
	name, model, _ := strings.Cut(strings.TrimSpace(choice), ":")
	if model != "" {
		if err := proc.CheckModelName(model); err != nil {
			return offer{}, err
		}
	}
	if i := slices.IndexFunc(specs, func(s providers.Spec) bool { return s.Name == name }); i >= 0 {
		return offer{&specs[i], cmp.Or(model, specs[i].Model)}, nil
	}
	if i := slices.IndexFunc(specs, func(s providers.Spec) bool { return s.Aliases[name] != "" }); i >= 0 {
		return offer{&specs[i], cmp.Or(model, specs[i].Aliases[name])}, nil
	}
	return offer{}, errors.New(plaintext.Unknown("provider", name, Names(specs)))
}

func findAvailable(specs []providers.Spec, choice string) (offer, error) {
	o, err := find(specs, choice)
	if err == nil && o.spec.Missing != "" {
		err = fmt.Errorf("provider %s is not available: %s", o.spec.Name, o.spec.Missing)
	}
	return o, err
}

// ProviderOf returns the name of the provider that a choice means, or the choice itself if it means none.
func ProviderOf(specs []providers.Spec, choice string) string {
	if o, err := find(specs, choice); err == nil {
		return o.spec.Name
	}
	return choice
}

// Names returns the name of each provider.
func Names(specs []providers.Spec) []string {
	names := make([]string, len(specs))
	for i, spec := range specs {
		names[i] = spec.Name
	}
	return names
}

// Known reports whether choice names a provider, available or not.
func Known(specs []providers.Spec, choice string) bool {
	_, err := find(specs, choice)
	return err == nil
}

// CheckPreferences warns of each preference or fallback that names no provider. It is no error, since a
// team's recipe may prefer a provider that only some of its members have set up.
func CheckPreferences(roles []schema.Role, specs []providers.Spec) schema.Problems {
	var problems schema.Problems
	for _, role := range roles {
		for _, choice := range slices.Concat(role.Prefer, role.Fallback) {
			if _, err := find(specs, choice.Value); err != nil {
				problems = append(problems, schema.Problem{Pos: choice.Pos, Message: err.Error(), Warning: true})
			}
		}
	}
	return problems
}
