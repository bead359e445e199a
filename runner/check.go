package runner

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/recipe/field"
	"example.com/prr/schema"
)

// reservedFlags are the flags of prr run that no input may take. The list is closed:
// an input shadows any flag that is not on it.
var reservedFlags = strings.Fields(`set role provider format output fail_on dry_run yes answer quiet verbose live fresh
	no_save max_cost timeout config policy_ref trust allow_secrets replies record staged base branch commit help`)

var (
	snakeCase  = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)
	recipeName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]*$`)
	notSnake   = regexp.MustCompile(`[^a-z0-9]+`)
)

func (p *Plan) checkRecipe() {
	all := &Checker{plan: p, step: p.wide, scope: p.scope, inputs: map[string]bool{}}
	first := *all
	first.Steps(p.recipe.Steps)
	all.visible = len(p.steps)

	p.checkHead()
	p.checkInputs()
	p.checkRoles(all)
	for _, rule := range p.severityRules() {
		all.Prompt(rule.text)
	}
	all.Predicate(p.recipe.DropIf)
	p.checkMemory(all)
	all.step = &planned{Step: p.wide.Step} // the rest is worked out again in every run
	closing := p.checkOutputs(all)
	p.checkGate(closing)
	p.checkReport(closing)
	// A mistake can hide a use, so these warnings wait until there is none.
	if p.problems.Err() == nil {
		p.warnOfUnused(all.inputs)
		for _, cond := range p.idleRules() {
			p.warnf(cond.Pos, "this rule %s", seesNoFindings)
		}
	}
}

func (p *Plan) checkName(what string, name schema.Name) {
	if name.Value == "" || snakeCase.MatchString(name.Value) {
		return
	}
	better := strings.Trim(notSnake.ReplaceAllString(strings.ToLower(name.Value), "_"), "_")
	if !snakeCase.MatchString(better) {
		better = "my_name"
	}
	p.errorf(name.Pos, "%s %q must be snake_case, such as %s, so that expressions can use it", what, name.Value, better)
}

func (p *Plan) checkHead() {
	for _, name := range append(schema.Names{p.recipe.Name}, p.recipe.Aliases...) {
		if name.Value != "" && !recipeName.MatchString(name.Value) {
			p.errorf(name.Pos, "a recipe's name is one word of letters, digits, - and _; %q is not", name.Value)
		}
	}
	if p.recipe.Steps != nil && len(p.recipe.Steps) == 0 {
		p.errorf(p.recipe.Pos, "a recipe needs at least one step")
	}
	for _, glob := range p.recipe.Subject.Exclude {
		if strings.HasPrefix(glob.Value, "!") {
			p.warnf(glob.Pos, "%q cannot bring files back, since subject.exclude has no negation; exclude only what should be left out", glob.Value)
		}
	}
	globs := slices.Concat(p.recipe.Subject.Exclude, p.recipe.Context)
	for _, role := range p.recipe.Roles {
		globs = append(globs, role.Context...)
	}
	for _, glob := range globs {
		if !doublestar.ValidatePattern(glob.Value) {
			p.errorf(glob.Pos, "%q is not a valid glob; check its brackets and braces", glob.Value)
		}
	}
}

func (p *Plan) checkInputs() {
	for _, input := range p.recipe.Inputs {
		p.checkName("input", input.Name)
		if slices.Contains(reservedFlags, input.Name.Value) {
			p.errorf(input.Name.Pos, "input %q would take the reserved flag --%s; give it another name",
				input.Name.Value, strings.ReplaceAll(input.Name.Value, "_", "-"))
		}
		p.problems = append(p.problems, field.Check(input)...)
	}
}

func (p *Plan) checkRoles(c *Checker) {
	early := *c
	early.early = true
	names := p.roleNames(false)
	for _, role := range p.recipe.Roles {
		if role.Step != "" { // its own recipe has checked the rest
			p.checkUsedRole(role)
			continue
		}
		p.checkName("role", role.Name)
		p.checkName("group", role.Group)
		if slices.Contains(names, role.Group.Value) {
			p.errorf(role.Group.Pos, "%q is the name of a role; give the group another", role.Group.Value)
		}
		switch unlike := role.Unlike; {
		case unlike.Value == "":
		case unlike.Value == role.Name.Value:
			p.errorf(unlike.Pos, "a role cannot be unlike itself")
		case !slices.Contains(names, unlike.Value):
			p.errorf(unlike.Pos, "%s", plaintext.Unknown("role", unlike.Value, names))
		}
		p.checkPaths(role)
		early.Cond(role.If)
		c.Prompt(role.Persona)
	}
}

// checkOutputs returns a Checker that sees them. Each output sees those before it.
func (p *Plan) checkOutputs(c *Checker) *Checker {
	outputs := schema.Type{Kind: schema.KindObject}
	for _, output := range p.recipe.Outputs {
		p.checkName("output", output.Name)
		t := schema.Type{Kind: schema.KindAny}
		if compiled := c.With("outputs", outputs).expr(output.Value, schema.KindAny); compiled != nil {
			t, p.fromFindings["outputs."+output.Name.Value] = compiled.Type(), p.readsFindings(compiled)
		} else if output.Value.Source == "" {
			p.errorf(output.Name.Pos, "output %q needs an expression", output.Name.Value)
		}
		outputs = outputs.With(output.Name.Value, t)
	}
	closing := c.With("outputs", outputs)
	p.scope = closing.scope
	return closing
}

func (p *Plan) checkGate(c *Checker) {
	for _, rule := range p.recipe.Gate {
		if (rule.FailIf.Source == "") == (rule.WarnIf.Source == "") {
			p.errorf(rule.Pos, "a gate rule needs either fail-if or warn-if, and not both")
		}
		c.Cond(rule.FailIf)
		c.Cond(rule.WarnIf)
		c.Text(rule.Message)
	}
}

func (p *Plan) checkReport(c *Checker) {
	for _, section := range p.recipe.Report {
		if (section.Text.Source == "") == (section.Findings.Source == "") {
			p.errorf(section.Pos, "a report section needs either text or findings, and not both")
		}
		c.Cond(section.If)
		c.Text(section.Text)
		if compiled := c.expr(section.Findings, schema.KindList); compiled != nil && !isFindingList(compiled.Type()) {
			c.problem(section.Findings, 0, len(strings.TrimSpace(section.Findings.Source)), false,
				"this must give a list of findings, such as filter(findings, .rank >= high)")
		}
	}
}

func (p *Plan) warnOfUnused(inputs map[string]bool) {
	for _, role := range p.recipe.Roles {
		if !p.cast[role.Name.Value] && role.Step == "" {
			p.warnf(role.Name.Pos, "role %q is unused: no step names it or its group", role.Name.Value)
		}
	}
	for _, input := range p.recipe.Inputs {
		if !inputs[input.Name.Value] && !inputs[""] {
			p.warnf(input.Name.Pos, "input %q is unused", input.Name.Value)
		}
	}
}
