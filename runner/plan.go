package runner

import (
	"fmt"
	"reflect"
	"slices"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/recipe/lang"
	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/schema"
)

const maxRoles = 32

// Plan is a recipe that has passed every check. It can be run any number of times.
type Plan struct {
	recipe *schema.Recipe
	scope  schema.Type
	// steps holds every step, each parent before its children.
	steps []*planned
	byID  map[string]*planned
	// wide records, as a step would, what shapes every step's findings: the roles, severity rules and drop-if.
	wide *planned

	exprs      map[schema.Expr]*lang.Expr
	predicates map[schema.Cond]*lang.Expr
	templates  map[schema.Text]*lang.Template

	// cast holds the roles that some step names, and writers those that may change files.
	cast     map[string]bool
	writers  []string
	effects  []Effect
	problems schema.Problems
	// readers are the roles that some step gives the subject to review.
	readers []string
	// unfenced names the inputs that some prompt takes as instructions, and fixed those that must be known before the first step.
	unfenced, fixed []string
	// fixedSubject says that the subject must be known by then too.
	fixedSubject bool
	// raises is set if some step can raise findings.
	raises bool
	// drops is set if the recipe, or one that it uses, has a drop-if.
	drops bool
	// fromFindings holds the outputs and named values that are worked out from findings, by path.
	fromFindings map[string]bool
}

// planned is a step with its keys read.
type planned struct {
	schema.Step
	kind   string
	step   Step
	result schema.Type
	// index is its place in Plan.steps, and last that of its last descendant.
	index, last int
	// busy is set if it calls models, runs a command or loops. Progress leaves the other steps out.
	busy bool
	// mayFail is set if it can fail the run by a condition of the recipe's.
	mayFail bool
	// failIf is that condition, if the step has named it.
	failIf schema.Cond
	// reads is set if its roles are reviewers, and raises if it can raise findings.
	reads, raises bool
	// cast holds the roles that it names, and readers those that review.
	cast, readers []string
	// of names the steps whose records it takes.
	of []string
	// exprs holds its conditions, numbers and values. textUses is what its templates read, and predicateUses what its predicates do.
	exprs                   []schema.Expr
	textUses, predicateUses []lang.Use
	// seesRoles is set if any of them reads roles.
	seesRoles bool
	// keepsFindings is set if its kind declares a list of schema.Finding named findings.
	keepsFindings bool
	// ranges holds the least and the most for each of its numbers.
	ranges map[schema.Int][2]int
	// asks holds the choices of its question, if it has one.
	asks *schema.Question
	// used is the recipe that it runs, if any. adopted marks the steps of such a recipe.
	used    *usedRecipe
	adopted bool
}

// Check finds every mistake in a recipe. The error, if any, is a schema.Problems.
// Of two kinds with one name, the first is used.
func Check(recipe *schema.Recipe, kinds []Kind) (*Plan, error) {
	p := newPlan(recipe, kinds)
	p.problems = yamlfile.Annotate(p.problems, recipe.Files)
	if err := p.problems.Err(); err != nil {
		return nil, err
	}
	return p, nil
}

// newPlan returns a plan, which may have problems.
func newPlan(recipe *schema.Recipe, kinds []Kind) *Plan {
	p := &Plan{
		recipe: recipe, byID: map[string]*planned{}, cast: map[string]bool{}, fromFindings: map[string]bool{},
		exprs: map[schema.Expr]*lang.Expr{}, predicates: map[schema.Cond]*lang.Expr{},
		templates: map[schema.Text]*lang.Template{}, drops: recipe.DropIf.Source != "",
		wide: &planned{Step: schema.Step{Pos: recipe.Pos}},
	}
	p.decode(recipe.Steps, kinds, 1)
	switch {
	case len(p.steps) > yamlfile.MaxSteps:
		p.errorf(p.steps[yamlfile.MaxSteps].Pos, "a recipe can have at most %d steps", yamlfile.MaxSteps)
	case len(recipe.Roles) > maxRoles:
		p.errorf(recipe.Roles[maxRoles].Name.Pos, "a recipe can have at most %d roles", maxRoles)
	default:
		p.scope = p.scopeType()
		p.checkRecipe()
	}
	return p
}

// Warnings returns what is doubtful in the recipe, but no reason to refuse it.
func (p *Plan) Warnings() schema.Problems { return slices.Clone(p.problems) }

// Effects returns the commands that the recipe may run, and the steps in which a model may write.
func (p *Plan) Effects() []Effect { return slices.Clone(p.effects) }

// WentPast reports whether a run began a step that comes after one step and all that is inside it.
func (p *Plan) WentPast(id string, runs []schema.StepRun) bool {
	step := p.byID[id]
	return step != nil && slices.ContainsFunc(runs, func(run schema.StepRun) bool {
		other := p.byID[run.ID]
		return run.Runs > 0 && other != nil && other.index > step.last
	})
}

// Scope returns the type of all that the recipe's gate and report can see.
func (p *Plan) Scope() schema.Type { return p.scope }

func (p *Plan) errorf(pos schema.Pos, format string, args ...any) {
	p.problems = append(p.problems, schema.Problem{Pos: pos, Message: fmt.Sprintf(format, args...)})
}

func (p *Plan) warnf(pos schema.Pos, format string, args ...any) {
	p.problems = append(p.problems, schema.Problem{Pos: pos, Message: fmt.Sprintf(format, args...), Warning: true})
}

func (p *Plan) decode(steps []schema.Step, kinds []Kind, depth int) {
	for _, step := range steps {
		if len(p.steps) > yamlfile.MaxSteps {
			return
		}
		s := &planned{Step: step, index: len(p.steps)}
		p.steps = append(p.steps, s)
		if first := p.byID[s.ID.Value]; first != nil && s.ID.Value != "" {
			p.errorf(s.ID.Pos, "step id %q is already used at %s", s.ID.Value, first.ID.Pos)
		} else {
			p.byID[s.ID.Value] = s
		}
		// A step of no known kind keeps the zero type, whose uses draw no more complaints.
		if kind, found := p.kindOf(step, kinds); found {
			s.kind, s.step = kind.Name, kind.New()
			p.problems = append(p.problems, p.suspectID(s, step.Decode(kind.Name, s.step))...)
			p.setResult(s, s.step.Result())
		}
		if parent, ok := s.step.(Parent); ok && depth >= yamlfile.MaxStepNesting {
			p.errorf(s.Pos, "steps can be nested at most %d deep", yamlfile.MaxStepNesting)
		} else if ok {
			p.decode(parent.Children(), kinds, depth+1)
		}
		if used := p.recipe.Used[s.ID.Value]; used != nil && s.step != nil && p.byID[s.ID.Value] == s {
			p.adopt(s, used, kinds)
		}
		s.last = len(p.steps) - 1
	}
}

// suspectID explains a missing key where the step was probably meant to merge with an inherited one.
func (p *Plan) suspectID(s *planned, problems schema.Problems) schema.Problems {
	for i, problem := range problems {
		if problem.Pos != s.Kinds[0].Pos {
			continue
		}
		var inherited []string
		for _, other := range p.steps {
			if other.kind == s.kind && other.ID.Pos.File != s.ID.Pos.File {
				inherited = append(inherited, other.ID.Value)
			}
		}
		if nearest := plaintext.Nearest(s.ID.Value, inherited); nearest != "" {
			problems[i].Message += fmt.Sprintf(", since %q is a new step; did you mean %q?", s.ID.Value, nearest)
		}
	}
	return problems
}

func (p *Plan) kindOf(step schema.Step, kinds []Kind) (kind Kind, found bool) {
	names := make([]string, len(kinds))
	for i, k := range kinds {
		names[i] = k.Name
	}
	for _, key := range step.Kinds {
		switch i := slices.Index(names, key.Value); {
		case i < 0 && ownerOf(key.Value, step, kinds) != "":
			p.errorf(key.Pos, "%q is a key of %s; indent it under that, or put it inside its { }", key.Value, ownerOf(key.Value, step, kinds))
		case i < 0 && (key.Value == "when" || key.Value == "condition"):
			p.errorf(key.Pos, `unknown step key %q; a step's condition is called "if"`, key.Value)
		case i < 0:
			p.errorf(key.Pos, "%s", plaintext.Unknown("step key", key.Value, append([]string{"id", "if", "title", "before"}, names...)))
		case found:
			p.errorf(key.Pos, "a step has one kind, and this one is already a %s; give %s a step of its own", kind.Name, key.Value)
		default:
			kind, found = kinds[i], true
		}
	}
	if len(step.Kinds) == 0 {
		p.errorf(step.Pos, "step %q does nothing: give it one of the keys %s", step.ID.Value, list(names))
	}
	return kind, found
}

// ownerOf returns the kind of a step if that has the key, or else "".
func ownerOf(key string, step schema.Step, kinds []Kind) string {
	for _, kind := range kinds {
		if slices.Contains(step.Kinds.Strings(), kind.Name) &&
			slices.ContainsFunc(yamlfile.Keys(reflect.TypeOf(kind.New())), func(k yamlfile.Key) bool { return k.Name == key }) {
			return kind.Name
		}
	}
	return ""
}

// find returns the planned form of a step, or nil if it was refused.
func (p *Plan) find(step schema.Step) *planned {
	i := slices.IndexFunc(p.steps, func(s *planned) bool { return s.Pos == step.Pos && s.ID == step.ID })
	if i < 0 {
		return nil
	}
	return p.steps[i]
}
