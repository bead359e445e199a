package library

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/prr/internal/recipe/lang"
	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/schema"
)

// maxUses is the most use steps in a recipe and all that it uses.
const maxUses = 32

// use is a use step, and the recipe that it runs.
type use struct {
	id           schema.Name
	recipe       *schema.Recipe
	allowFailure bool
	// canFail says that the recipe has a fail-if, or a stop with fail.
	canFail bool
}

// compose decodes a flattened recipe, and those that its steps use. users holds the files that have led to it.
func (ld *loader) compose(root *yamlfile.Node, users []file) *schema.Recipe {
	var uses []use
	eachStep(root.Get("steps"), 1, func(step *yamlfile.Node, _ int) {
		if u, ok := ld.loadUse(step, users); ok {
			uses = append(uses, u)
		}
	})
	recipe := ld.decode(yamlfile.Tree{Root: root, Files: ld.texts})
	if recipe == nil || len(uses) == 0 {
		return recipe
	}
	own, ownBy := recipe.Roles, recipe.Memory.By
	recipe.Roles, recipe.Used = nil, map[string]*schema.Recipe{}
	for _, u := range uses {
		if recipe.Used[u.id.Value] == nil { // the runner reports an id that is repeated
			u.addTo(recipe)
		}
	}
	recipe.Roles = append(recipe.Roles, own...)
	if ownBy != nil {
		recipe.Memory.By = ownBy
	}
	return recipe
}

// loadUse loads the recipe of a use step. It reports false for any other step, and after a mistake.
func (ld *loader) loadUse(step *yamlfile.Node, users []file) (u use, ok bool) {
	keys := step.Get("use")
	named := keys.Get("recipe")
	if idOf(step) == "" || !named.Is(yamlfile.Scalar) && !named.Is(yamlfile.Mapping) {
		return u, false
	}
	written := *named
	// The step's kind reads only a name. What it stands for goes back in when the recipe is written as one document.
	*named = yamlfile.Node{Kind: yamlfile.Scalar, Pos: named.Pos, Value: cmp.Or(named.Value, idOf(step))}
	if ld.uses++; ld.uses > maxUses {
		ld.report(named.Pos, "there are more than %d use steps, counting those of the used recipes; that is the limit", maxUses)
		return u, false
	}
	root, users := ld.openUsed(&written, users)
	if root == nil {
		return u, false
	}
	ld.inline[named] = root
	u.id, u.recipe = schema.Name{Value: idOf(step), Pos: step.Get("id").Pos}, ld.compose(root, users)
	if u.recipe == nil {
		return u, false
	}
	u.allowFailure, u.canFail = says(keys.Get("allow-failure"), "true"), canFail(u.recipe, root)
	return u, true
}

// openUsed returns the flattened recipe that a use step names or spells out, or nil, and the files that lead to it.
func (ld *loader) openUsed(named *yamlfile.Node, users []file) (*yamlfile.Node, []file) {
	if named.Get("steps") != nil {
		if extends := named.Take("extends"); extends != nil {
			ld.report(extends.Pos, "a recipe that is written inside a step cannot extend another; give it a file of its own")
			return nil, nil
		}
		ld.checkUnplaced(named.Get("steps"))
		ld.readSharedContext(named)
		return named, users
	}
	f, ok := ld.follow(named, ld.files[named.Pos.File])
	if !ok {
		return nil, nil
	}
	if slices.ContainsFunc(users, f.is) {
		ld.report(named.Pos, "use goes round in a cycle: %s", describeCycle(users, f))
		return nil, nil
	}
	f = ld.record(f)
	return ld.flatten([]file{f}), append(slices.Clip(users), f)
}

func says(n *yamlfile.Node, word string) bool {
	return n.Is(yamlfile.Scalar) && strings.EqualFold(n.Value, word)
}

func canFail(recipe *schema.Recipe, root *yamlfile.Node) bool {
	can := slices.ContainsFunc(recipe.Gate, func(rule schema.Rule) bool { return rule.FailIf.Source != "" })
	eachStep(root.Get("steps"), 1, func(step *yamlfile.Node, _ int) {
		var fail schema.Cond
		if written := step.Get("stop").Get("fail"); written != nil {
			_ = yamlfile.Tree{Root: written}.Decode(&fail) // the step reports its own mistakes
		}
		can = can || lang.MayHold(fail)
	})
	return can
}

// addTo gives the recipe that holds the step the used one's roles and memory.by, and a rule for its failure.
func (u use) addTo(recipe *schema.Recipe) {
	id := u.id.Value
	recipe.Used[id] = u.recipe
	for _, role := range u.recipe.Roles {
		role.Title = fmt.Sprintf("%s (%s)", cmp.Or(role.Title, role.Name.Value), id)
		role.Context = slices.Concat(u.recipe.Context, role.Context)
		role.Step = strings.TrimSuffix(id+"."+role.Step, ".")
		for _, name := range []*schema.Name{&role.Name, &role.Group, &role.Unlike} {
			if name.Value != "" {
				name.Value = id + "_" + name.Value
			}
		}
		recipe.Roles = append(recipe.Roles, role)
	}
	for _, by := range u.recipe.Memory.By {
		recipe.Memory.By = append(recipe.Memory.By, schema.Name{Value: id + "_" + by.Value, Pos: by.Pos})
	}
	if u.canFail && !u.allowFailure {
		recipe.Gate = append(recipe.Gate, schema.Rule{
			Pos:     u.id.Pos,
			FailIf:  schema.Cond{Source: "steps." + id + ".failed", Pos: u.id.Pos},
			Message: schema.Text{Source: "{{ .steps." + id + ".reason }}", Pos: u.id.Pos},
		})
	}
}

// whole returns a copy of a tree in which each used recipe stands in place of its name.
func (ld *loader) whole(n *yamlfile.Node) *yamlfile.Node {
	whole := *cmp.Or(ld.inline[n], n)
	whole.Items, whole.Entries = slices.Clone(whole.Items), slices.Clone(whole.Entries)
	for i, item := range whole.Items {
		whole.Items[i] = ld.whole(item)
	}
	for i, entry := range whole.Entries {
		whole.Entries[i].Value = ld.whole(entry.Value)
	}
	return &whole
}

// checkWhole refuses recipes that are within the limits one by one, but whose stored run could not be read back.
func (ld *loader) checkWhole(pos schema.Pos, resolved string) {
	if len(ld.inline) == 0 || ld.problems.Err() != nil {
		return
	}
	if _, problems := yamlfile.Parse(pos.File, resolved); problems.Err() != nil {
		ld.report(pos, "together with the recipes that it uses, %s", problems[0].Message)
	}
}
