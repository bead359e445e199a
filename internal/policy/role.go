package policy

import (
	"slices"

	"example.com/prr/schema"
)

// RoleBrief is what a role with paths or context of its own gets in place of a Brief's documents and house rules.
type RoleBrief struct {
	Role       string     `json:"role"`
	Documents  []Document `json:"documents"`
	HouseRules []Document `json:"house_rules,omitempty"`
}

// For returns the brief as one role gets it.
func (b Brief) For(role string) Brief {
	if i := slices.IndexFunc(b.Roles, func(own RoleBrief) bool { return own.Role == role }); i >= 0 {
		b.Documents, b.HouseRules = b.Roles[i].Documents, b.Roles[i].HouseRules
	}
	return b
}

// AllDocuments returns the documents that any role gets, each once.
func (b Brief) AllDocuments() []Document {
	all := slices.Clone(b.Documents)
	for _, own := range b.Roles {
		all = appendNew(all, own.Documents)
	}
	return all
}

// Contexts returns each list of context that a prompt may hold: the recipe's, alone and with each role's own.
func Contexts(recipe *schema.Recipe) []schema.Names {
	lists := []schema.Names{slices.Clone(recipe.Context)}
	for _, role := range recipe.Roles {
		if len(role.Context) > 0 {
			lists = append(lists, slices.Concat(recipe.Context, role.Context))
		}
	}
	return lists
}

func appendNew[T comparable](items, more []T) []T {
	for _, item := range more {
		if !slices.Contains(items, item) {
			items = append(items, item)
		}
	}
	return items
}
