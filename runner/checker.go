package runner

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/recipe/field"
	"example.com/prr/internal/recipe/lang"
	"example.com/prr/schema"
)

// Checker checks one step's keys. Each method takes an absent key as no mistake.
// A Frame evaluates only what a Checker was given.
type Checker struct {
	plan  *Plan
	step  *planned
	scope schema.Type
	// visible is how many of the plan's steps may be referred to.
	visible int
	inLoop  bool
	// early marks what is evaluated before roles are seated.
	early bool
	// fixed marks what is evaluated before the first step.
	fixed  bool
	inputs map[string]bool // those that are used
}

// Errorf reports a mistake. With no place, it is put at the step.
func (c *Checker) Errorf(pos schema.Pos, format string, args ...any) {
	if pos == (schema.Pos{}) {
		pos = c.step.Pos
	}
	c.plan.errorf(pos, format, args...)
}

// Step returns the step's id.
func (c *Checker) Step() string { return c.step.ID.Value }

// Cond checks a condition or a switch.
func (c *Checker) Cond(cond schema.Cond) { c.expr(schema.Expr(cond), schema.KindBool) }

// Int checks a number that must lie from least to most.
func (c *Checker) Int(n schema.Int, least, most int) {
	if c.step.ranges == nil {
		c.step.ranges = map[schema.Int][2]int{}
	}
	c.step.ranges[n] = [2]int{least, most}
	if literal, err := strconv.Atoi(n.Source); err == nil && (literal < least || literal > most) {
		c.Errorf(n.Pos, "%d is out of range: use a number from %d to %d", literal, least, most)
	}
	c.expr(schema.Expr(n), schema.KindInt)
}

// Predicate checks a condition on one finding.
func (c *Checker) Predicate(cond schema.Cond) {
	if cond.Source == "" {
		return
	}
	compiled, mistakes := lang.CompilePredicate(cond.Source, c.scope)
	if c.accept(schema.Expr(cond), mistakes) {
		c.plan.predicates[cond] = compiled
		c.step.predicateUses = append(c.step.predicateUses, compiled.Uses()...)
		c.warnOf(schema.Expr(cond), compiled.Warnings())
		c.checkUses(schema.Expr(cond), compiled.Uses())
	}
}

// Text checks a template.
func (c *Checker) Text(text schema.Text) { c.template(text) }

// Prompt checks a template that a model will read, and warns of untrusted text that it leaves unfenced.
func (c *Checker) Prompt(text schema.Text) {
	for _, use := range c.template(text) {
		if root, input := rootOf(use); use.Unfenced && root == "inputs" {
			c.plan.unfenced = append(c.plan.unfenced, input)
		}
		if use.Unfenced && len(use.Path) == 0 {
			c.problem(schema.Expr(text), 0, 1, true, `the whole scope goes into this prompt unfenced, where it could pass for instructions; write {{ data "all" $ }}`)
		} else if use.Unfenced && (c.isFreeText(use.Path) || isAuthorsText(use.Path)) {
			path := strings.Join(use.Path, ".")
			c.problem(schema.Expr(text), use.Offset, use.Length, true, fmt.Sprintf(
				"%s goes into a prompt unfenced, where it could pass for instructions; write {{ data %q .%s }}", path, use.Path[len(use.Path)-1], path))
		}
	}
}

// Roles checks names of roles and groups, and has their roles seated. It returns the roles, each once.
func (c *Checker) Roles(names schema.Names) []string {
	var roles []string
	c.step.busy = true
	for _, name := range names {
		members := c.plan.members(name.Value)
		if len(members) == 0 {
			c.Errorf(name.Pos, "%s", plaintext.Unknown("role", name.Value, c.plan.roleNames(true)))
		}
		for _, role := range members {
			c.plan.cast[role], c.step.cast = true, append(c.step.cast, role)
			if !slices.Contains(roles, role) {
				roles = append(roles, role)
			}
		}
	}
	return roles
}

// Readers is Roles for a step that has them review the subject. A file in none of their areas is a gap.
func (c *Checker) Readers(names schema.Names) []string {
	roles := c.Roles(names)
	c.plan.readers, c.step.reads = appendNew(c.plan.readers, roles), true
	c.step.readers = appendNew(c.step.readers, roles)
	return roles
}

// Of checks the names of steps whose records the step takes, and returns their result types.
func (c *Checker) Of(names schema.Names) []schema.Type {
	c.step.busy, c.step.of = true, append(c.step.of, names.Strings()...)
	var types []schema.Type
	for _, name := range names {
		switch s := c.plan.byID[name.Value]; {
		case s == nil || s.adopted:
			c.Errorf(name.Pos, "%s", plaintext.Unknown("step", name.Value, c.visibleSteps()))
		case s.index >= c.visible:
			c.Errorf(name.Pos, "%s", c.notYet(s))
		case s.step != nil:
			types = append(types, s.result)
		}
	}
	return types
}

// KeepsFindings reports whether a step's kind declares findings in its Result. It is true of a
// name that Of refuses, so that one mistake draws one complaint.
func (c *Checker) KeepsFindings(step schema.Name) bool {
	s := c.plan.byID[step.Value]
	return s == nil || s.step == nil || s.index >= c.visible || s.keepsFindings
}

// Fields checks the declarations of typed fields.
func (c *Checker) Fields(fields []schema.Field) {
	for _, f := range fields {
		c.plan.checkName("field", f.Name)
		c.plan.problems = append(c.plan.problems, field.Check(f)...)
	}
}

// Steps checks child steps.
func (c *Checker) Steps(steps []schema.Step) {
	for _, step := range steps {
		s := c.plan.find(step)
		if s == nil {
			continue
		}
		child := *c
		child.step, child.visible = s, max(c.visible, s.index)
		c.plan.checkName("step id", s.ID)
		child.Cond(s.If)
		if s.step != nil {
			s.step.Check(&child)
		}
	}
}

// Loop returns a Checker for what is evaluated in a pass of the step's loop. It sees "loop"
// and, if the step has children, all of them.
func (c *Checker) Loop() *Checker {
	c.step.busy = true
	loop := *c
	loop.inLoop = true
	if c.step.last > c.step.index {
		loop.visible = max(c.visible, c.step.last+1)
	}
	return &loop
}

// With returns a Checker that sees one more variable.
func (c *Checker) With(name string, t schema.Type) *Checker {
	with := *c
	with.scope = c.scope.With(name, t)
	return &with
}

// Runs declares that the step runs a command.
func (c *Checker) Runs(argv ...string) { c.Declare(Effect{Argv: argv}) }

// Declare is Runs for a command that has a Dir, an Env or Findings, or is Confined.
func (c *Checker) Declare(command Effect) {
	c.step.busy = true
	command.Step, command.Argv = c.step.ID.Value, append([]string{}, command.Argv...)
	c.plan.effects, c.plan.raises = append(c.plan.effects, command), c.plan.raises || command.Findings != ""
}

// Writes declares that the step lets these roles change files.
func (c *Checker) Writes(names schema.Names) {
	effect := Effect{Step: c.step.ID.Value}
	for _, name := range names {
		effect.Writers = append(effect.Writers, c.plan.members(name.Value)...)
	}
	c.plan.effects, c.plan.writers = append(c.plan.effects, effect), append(c.plan.writers, effect.Writers...)
}

// Raises declares that the step can raise findings. A gate on findings draws a warning if no step does.
func (c *Checker) Raises() { c.plan.raises, c.step.raises = true, true }

// MayFail declares that the step can fail the run with a Stop. If it comes after a model call,
// a run that builds on a previous review then reviews everything.
func (c *Checker) MayFail() { c.step.mayFail = true }

// MayFailIf is MayFail for a step that fails the run only if a condition holds, which Cond has checked.
func (c *Checker) MayFailIf(cond schema.Cond) {
	c.step.mayFail, c.step.failIf = lang.MayHold(cond), cond
}

// Asks declares that the step asks a question with these choices.
func (c *Checker) Asks(choices []string) {
	c.step.asks = &schema.Question{Step: c.step.ID.Value, Choices: choices}
}
