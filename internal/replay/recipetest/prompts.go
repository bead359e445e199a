package recipetest

import (
	"example.com/prr/internal/base/prompt"
	"example.com/prr/schema"
)

// prompts holds, by role, all that it was sent as one text.
type prompts map[string]string

func promptsType(recipe *schema.Recipe) schema.Type {
	t := schema.Type{Kind: schema.KindObject}
	for _, role := range recipe.Roles {
		t = t.With(role.Name.Value, schema.Type{Kind: schema.KindString})
	}
	return t
}

func (p prompts) observe(event schema.Event) {
	if event.Kind == schema.CallEnded {
		p[event.Call.Role] = prompt.Join(p[event.Call.Role], event.Exchange.Prompt)
	}
}
