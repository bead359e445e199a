package app

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"example.com/prr/internal/policy"
	"example.com/prr/internal/recipe/library"
)

// UntrustedError refuses a policy that the person has not agreed to.
type UntrustedError struct {
	Powers
	// Changed names the files that are new or changed since they were trusted.
	Changed []string
}

func (e *UntrustedError) Error() string {
	return e.Describe() + "\nRead them, then run `prr trust`, or pass --trust for this run alone."
}

// Describe says what the policy would do.
func (e *UntrustedError) Describe() string {
	return fmt.Sprintf("this repository's policy is not trusted as it stands:\n  %s\nNew or changed: %s.",
		strings.Join(e.Does, "\n  "), strings.Join(e.Changed, ", "))
}

// authorize returns nil if the powers may be used. ask, if set, puts them to the person.
func (p *Project) authorize(powers Powers, ask func(*UntrustedError) (bool, error)) error {
	switch {
	case p.policy.Trust:
		return nil
	case p.policy.Ref != "":
		return p.checkPrograms(powers)
	case len(powers.Does) == 0:
		return nil
	}
	changed, err := policy.Trusted(p.key(), powers.files)
	if err != nil || len(changed) == 0 {
		return err
	}
	refusal := &UntrustedError{Powers: powers, Changed: changed}
	if ask == nil {
		return refusal
	}
	if agreed, err := ask(refusal); err != nil || !agreed {
		return cmp.Or(err, ErrDeclined)
	}
	return policy.Trust(p.key(), powers.files)
}

// Trust records the repository's whole policy, as it stands, as trusted, and returns what it may now do.
func (p *Project) Trust(ctx context.Context) (Powers, error) {
	config, err := p.Config()
	if err != nil {
		return Powers{}, err
	}
	var recipes []*Recipe
	for _, entry := range p.Library().List() {
		if entry.Origin == library.OriginBuiltin {
			continue
		}
		recipe, err := p.Load(entry.Name)
		if err == nil {
			recipes = append(recipes, recipe)
		} else if entry.Origin == library.OriginProject {
			return Powers{}, err
		}
	}
	powers := p.powers(config, recipes...)
	if err := p.addPrivateFiles(ctx, &powers, recipes...); err != nil || len(powers.Does) == 0 {
		return powers, err
	}
	return powers, policy.Trust(p.key(), powers.files)
}

// Distrust forgets all trust in the repository.
func (p *Project) Distrust() error { return policy.Revoke(p.key()) }
