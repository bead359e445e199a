package runner

import (
	"slices"
	"strings"

	"example.com/prr/internal/field"
	"example.com/prr/schema"
)

// These types are what expressions and templates see.
type (
	roleScope struct {
		Seated   bool   `json:"seated"`
		Provider string `json:"provider"`
		Model    string `json:"model"`
		Family   string `json:"family"`
	}
	runScope struct {
		ID       string `json:"id"`
		Degraded bool   `json:"degraded"`
		Saved    bool   `json:"saved"`
	}
	subjectScope struct {
		Kind    schema.SubjectKind `json:"kind" enum:"text,files,diff"`
		Title   string             `json:"title"`
		Text    string             `json:"text"`
		Files   []string           `json:"files"`
		Added   int                `json:"added"`
		Removed int                `json:"removed"`
	}
	loopScope struct {
		Pass  int  `json:"pass"`
		Max   int  `json:"max"`
		First bool `json:"first"`
		Last  bool `json:"last"`
	}
)

func (p *Plan) scopeType() schema.Type {
	roles, steps := schema.Type{Kind: schema.KindObject}, schema.Type{Kind: schema.KindObject}
	for _, role := range p.recipe.Roles {
		roles = roles.With(role.Name.Value, schema.TypeOf[roleScope]())
	}
	for _, s := range p.steps {
		if p.byID[s.ID.Value] == s {
			steps.Members = append(steps.Members, schema.Member{Name: s.ID.Value, Type: s.result})
		}
	}
	return schema.Type{Kind: schema.KindObject, Members: []schema.Member{
		{Name: "inputs", Type: field.Object(p.recipe.Inputs)},
		{Name: "subject", Type: schema.TypeOf[subjectScope]()},
		{Name: "roles", Type: roles},
		{Name: "run", Type: schema.TypeOf[runScope]()},
		{Name: "steps", Type: steps},
		{Name: "findings", Type: schema.TypeOf[[]schema.Finding]()},
		{Name: "dropped", Type: schema.TypeOf[[]schema.Finding]()},
		{Name: "loop", Type: schema.TypeOf[loopScope]()},
	}}
}

// roleNames returns the name of each role and, if asked, of each group.
func (p *Plan) roleNames(withGroups bool) []string {
	var names []string
	for _, role := range p.recipe.Roles {
		names = append(names, role.Name.Value)
	}
	for _, role := range p.recipe.Roles {
		if group := role.Group.Value; withGroups && group != "" && !slices.Contains(names, group) {
			names = append(names, group)
		}
	}
	return names
}

// members returns the roles that a name stands for: itself, or those of its group.
func (p *Plan) members(name string) []string {
	var roles []string
	for _, role := range p.recipe.Roles {
		if role.Name.Value == name || role.Group.Value == name {
			roles = append(roles, role.Name.Value)
		}
	}
	return roles
}

func list(words []string) string { return strings.Join(words, ", ") }
