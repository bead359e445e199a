package runner

import (
	"slices"
	"strings"

	"example.com/prr/internal/recipe/field"
	"example.com/prr/schema"
)

// These types are what expressions and templates see.
type (
	roleScope struct {
		Seated   bool   `json:"seated" doc:"Whether the role takes part in this run."`
		Provider string `json:"provider" doc:"The provider that plays it."`
		Model    string `json:"model" doc:"Its model; empty if the provider chooses."`
		Family   string `json:"family" doc:"Who made the model."`
	}
	runScope struct {
		ID       string `json:"id" doc:"The run's id."`
		Degraded bool   `json:"degraded" doc:"Whether a role has been lost so far."`
		Saved    bool   `json:"saved" doc:"Whether the run is stored, so that later commands can use its id."`
	}
	subjectScope struct {
		Kind    schema.SubjectKind `json:"kind" enum:"text,files,diff" doc:"What is under review."`
		Title   string             `json:"title" doc:"Its name in reports."`
		Text    string             `json:"text" doc:"All of it as one text, the focus first."`
		Files   []string           `json:"files" doc:"Every path that it touches, with old names and skipped files."`
		Added   int                `json:"added" doc:"The lines that a diff adds, less excluded files."`
		Removed int                `json:"removed" doc:"The lines that it removes."`
		PR      schema.PullRequest `json:"pr" doc:"With --pr, the pull request. Otherwise its members are empty or false."`
	}
	loopScope struct {
		Pass  int  `json:"pass" doc:"The pass of the innermost repeat or bounce-until, from 1."`
		Max   int  `json:"max" doc:"The most passes."`
		First bool `json:"first" doc:"Whether this is the first pass."`
		Last  bool `json:"last" doc:"Whether this is pass max."`
	}
)

func (p *Plan) scopeType() schema.Type {
	roles, steps := schema.Type{Kind: schema.KindObject}, schema.Type{Kind: schema.KindObject}
	for _, role := range p.recipe.Roles {
		roles = roles.With(role.Name.Value, schema.TypeOf[roleScope]())
	}
	for _, s := range p.steps {
		if p.byID[s.ID.Value] == s && !s.adopted {
			result := s.result
			if s.keepsFindings {
				result = result.With("findings", p.withTools(p.findingsType(false)))
			}
			steps.Members = append(steps.Members, schema.Member{Name: s.ID.Value, Type: result})
		}
	}
	return schema.Type{Kind: schema.KindObject, Members: []schema.Member{
		{Name: "inputs", Type: field.Object(p.recipe.Inputs), Doc: "Each input, as inputs.NAME."},
		{Name: "subject", Type: schema.TypeOf[subjectScope]()},
		{Name: "roles", Type: roles},
		{Name: "run", Type: schema.TypeOf[runScope]()},
		{Name: "steps", Type: steps, Doc: "The latest result of each step, as steps.ID."},
		{Name: "findings", Type: p.withTools(p.findingsType(false)), Doc: "The findings that stand so far, worst first."},
		{Name: "dropped", Type: p.withTools(p.findingsType(true)), Doc: "The findings that no longer count."},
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
		if role.Name.Value == name || role.Group.Value == name && name != "" {
			roles = append(roles, role.Name.Value)
		}
	}
	return roles
}

func list(words []string) string { return strings.Join(words, ", ") }
