package runner

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/prr/internal/recipe/lang"
	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/schema"
)

func (c *Checker) expr(source schema.Expr, want schema.Kind) *lang.Expr {
	if source.Source == "" {
		return nil
	}
	compiled, mistakes := lang.CompileExpr(source.Source, c.scope, want)
	if !c.accept(source, mistakes) {
		return nil
	}
	c.plan.exprs[source] = compiled
	c.step.exprs = append(c.step.exprs, source)
	c.checkUses(source, compiled.Uses())
	c.warnOf(source, compiled.Warnings())
	c.warnOfImpossible(source, want)
	return compiled
}

func (c *Checker) template(text schema.Text) []lang.Use {
	if text.Source == "" {
		return nil
	}
	if path := strings.TrimSpace(text.Source); c.isBarePath(path) {
		c.problem(schema.Expr(text), 0, len(path), false, fmt.Sprintf(
			`this is a text, so it stands for the very words %s; for the value, write "{{ .%s }}"`, path, strings.TrimPrefix(path, ".")))
		return nil
	}
	compiled, mistakes := lang.CompileTemplate(text.Source, c.scope)
	if len(mistakes) > 0 && c.plan.recipe.Files[text.Pos.File] == text.Source {
		mistakes[0].Message += " (if this file is no template, name it as {file: PATH, literal: true})"
	}
	if !c.accept(schema.Expr(text), mistakes) {
		return nil
	}
	c.plan.templates[text] = compiled
	c.step.textUses = append(c.step.textUses, compiled.Uses()...)
	c.warnOf(schema.Expr(text), compiled.Warnings())
	c.checkUses(schema.Expr(text), compiled.Uses())
	return compiled.Uses()
}

// isBarePath reports whether a text is only the path of a value in scope, such as steps.edit.diff.
func (c *Checker) isBarePath(text string) bool {
	t, found := c.scope, strings.Contains(strings.TrimPrefix(text, "."), ".")
	for name := range strings.SplitSeq(strings.TrimPrefix(text, "."), ".") {
		if !found {
			break
		}
		t, found = t.Member(name)
	}
	return found
}

func (c *Checker) accept(source schema.Expr, mistakes []lang.Mistake) bool {
	for _, m := range mistakes {
		c.problem(source, m.Offset, m.Length, false, m.Message)
	}
	return len(mistakes) == 0
}

func (c *Checker) warnOf(source schema.Expr, mistakes []lang.Mistake) {
	for _, m := range mistakes {
		c.problem(source, m.Offset, m.Length, true, m.Message)
	}
}

func (c *Checker) problem(source schema.Expr, offset, length int, warning bool, message string) {
	if offset+length <= len(source.Source) {
		length = utf8.RuneCountInString(source.Source[offset : offset+length])
	}
	pos := yamlfile.Locate(c.plan.recipe.Files, source, offset)
	c.plan.problems = append(c.plan.problems, schema.Problem{Pos: pos, Length: length, Warning: warning, Message: message})
}

// checkUses refuses what is well typed, but has no value yet at this point of a run.
func (c *Checker) checkUses(source schema.Expr, uses []lang.Use) {
	for _, use := range uses {
		root, member := rootOf(use)
		message := ""
		c.step.seesRoles = c.step.seesRoles || root == "roles"
		c.plan.fixedSubject = c.plan.fixedSubject || c.fixed && root == "subject"
		switch s := c.plan.byID[member]; {
		case root == "inputs":
			c.inputs[member] = true
			if c.fixed {
				c.plan.fixed = append(c.plan.fixed, member)
			}
		case c.early && root != "subject":
			message = root + " is not known when roles are seated; a role's if sees only inputs and subject"
		case c.fixed && root != "subject":
			message = root + " cannot be used here: this is the policy's to say, never a model's, so it sees only inputs and subject"
		case root == "loop" && !c.inLoop:
			message = "loop is known only inside a loop"
		case root == "steps" && member != "" && s != nil && s.index >= c.visible:
			message = c.notYet(s)
		case root == "steps" && c.inLoop && s != nil && s.last > s.index && s == c.outermost():
			c.problem(source, use.Offset, use.Length, true, fmt.Sprintf("step %q has no result until its loop has ended; loop.pass counts the passes", member))
		}
		if message != "" {
			c.problem(source, use.Offset, use.Length, false, message)
		}
	}
}

// outermost returns the step of the recipe's own list that is, or holds, the one being checked.
func (c *Checker) outermost() *planned {
	return c.plan.steps[slices.IndexFunc(c.plan.steps, func(s *planned) bool { return s.last >= c.step.index })]
}

func rootOf(use lang.Use) (root, member string) {
	path := append(slices.Clip(use.Path), "", "")
	return path[0], path[1]
}

func (c *Checker) notYet(s *planned) string {
	message := fmt.Sprintf("step %q has not run yet here; only inside a loop may a step refer to itself or a later one", s.ID.Value)
	if earlier := c.visibleSteps(); len(earlier) > 0 {
		message += fmt.Sprintf(" (earlier steps: %s)", list(earlier))
	}
	return message
}

func (c *Checker) visibleSteps() []string {
	var ids []string
	for _, s := range c.plan.steps[:c.visible] {
		if !s.adopted {
			ids = append(ids, s.ID.Value)
		}
	}
	return ids
}

// isFreeText reports whether a path leads to words that a model or a command chose.
func (c *Checker) isFreeText(path []string) bool {
	if len(path) == 0 || !slices.Contains([]string{"steps", "findings", "dropped", "document"}, path[0]) {
		return false
	}
	t := c.scope
	for _, name := range path {
		if t.Elem != nil {
			t = *t.Elem
		}
		t, _ = t.Member(name)
	}
	return len(t.Enum) == 0 && t.Kind != schema.KindInt && t.Kind != schema.KindNumber && t.Kind != schema.KindBool
}
