package lang

import (
	"errors"
	"maps"
	"sync"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/vm"

	"example.com/prr/schema"
)

// predicateStart makes a predicate an expression over a list of one finding.
const (
	itemVariable   = "$item"
	predicateStart = "all(" + itemVariable + ", "
)

var findingType = sync.OnceValue(schema.TypeOf[schema.Finding])

// Expr is a checked expression.
type Expr struct {
	source    string
	predicate bool
	want      schema.Kind
	typ       schema.Type
	uses      []Use
	warnings  []Mistake
	// program is made on first use: lint never needs it.
	program func() (*vm.Program, error)
}

// CompileExpr checks an expression. The members of scope are its variables, and want, which may be
// KindAny, is the kind that it must give. The Expr is nil if there are mistakes.
func CompileExpr(source string, scope schema.Type, want schema.Kind) (*Expr, []Mistake) {
	c := newExprChecker(source, scope, "")
	tree, ok := c.parse(source)
	if !ok {
		return nil, c.mistakes
	}
	return c.finish(tree, c.check(tree), want)
}

// CompilePredicate checks a condition on one finding, as in filter(findings, SOURCE).
func CompilePredicate(source string, scope schema.Type) (*Expr, []Mistake) {
	c := newExprChecker(source, scope, predicateStart)
	tree, ok := c.parse(predicateStart + source + "\n)")
	if !ok {
		return nil, c.mistakes
	}
	all, ok := tree.(*ast.BuiltinNode)
	if !ok || all.Location().From != 0 {
		at := max(0, strayBracket(exprCode(source)))
		c.fail(span{at, at + 1}, "this ) closes nothing")
		return nil, c.mistakes
	}
	findings, _ := scope.Member("findings")
	if findings.Elem == nil {
		findings = ListOf(findingType())
	}
	return c.finish(tree, c.predicate(all.Arguments[1].(*ast.PredicateNode), operand{typ: findings}), schema.KindBool)
}

func (c *exprChecker) finish(tree ast.Node, result operand, want schema.Kind) (*Expr, []Mistake) {
	purpose := "the result"
	if want == schema.KindBool {
		purpose = "a condition"
	}
	if result.typ.Kind == schema.KindAny && want != schema.KindAny {
		c.fail(result.span, "%s must be %s, but %s is untyped", purpose, describe(of(want)), c.quote(result.span))
	}
	c.need(result, want, purpose)
	if len(c.mistakes) > 0 {
		return nil, c.sortedMistakes()
	}
	if result.literal != nil {
		result.typ.Enum = nil // one written string is no enum
	}
	return &Expr{
		source: c.source, predicate: c.skipped > 0, want: want, typ: published(result.typ), uses: c.allUses(), warnings: c.warnings,
		program: sync.OnceValues(func() (*vm.Program, error) { return compileMetered(tree) }),
	}, nil
}

// Type returns the type of the result, as exactly as can be told.
func (e *Expr) Type() schema.Type { return e.typ }

// Uses returns the places where the expression reads the scope.
func (e *Expr) Uses() []Use { return e.uses }

// Warnings returns what is likely to be wrong, though the expression can run.
func (e *Expr) Warnings() []Mistake { return e.warnings }

// Eval returns the expression's value, which is plain and can be written as JSON.
func (e *Expr) Eval(env Env) (any, error) {
	if e.predicate {
		return nil, errors.New("a condition on one finding needs a finding")
	}
	return e.evaluate(env, nil)
}

// Match reports whether a finding, given as a plain value, meets a predicate.
func (e *Expr) Match(env Env, finding any) (bool, error) {
	result, err := e.evaluate(env, finding)
	return result == true, err
}

func (e *Expr) evaluate(env Env, item any) (any, error) {
	program, err := e.program()
	if err != nil {
		return nil, err
	}
	result, err := runProgram(program, env, item)
	if err != nil {
		return nil, err
	}
	return conform(result, e.want)
}

func runProgram(program *vm.Program, env Env, item any) (any, error) {
	m := &meter{vars: env.Vars}
	vars := make(map[string]any, len(env.Vars)+len(rankNames)+2)
	for _, name := range rankNames {
		vars[name] = rankOf(name)
	}
	maps.Copy(vars, env.Vars)
	vars[meterVariable], vars[itemVariable] = m, []any{item}
	result, err := runMachine(program, vars)
	if err != nil {
		return nil, err
	}
	return m.result(result)
}

func runMachine(program *vm.Program, vars map[string]any) (any, error) {
	machine := vm.VM{MemoryBudget: maxText}
	result, err := machine.Run(program, vars)
	if inside, ok := errors.AsType[callError](err); ok {
		return nil, inside.error
	} else if failure, ok := errors.AsType[*file.Error](err); ok {
		return nil, errors.New(failure.Message)
	}
	return result, err
}

// result returns a copy of an expression's value, unless it is too large.
func (m *meter) result(result any) (any, error) {
	size, err := m.weigh(result)
	if err != nil {
		return nil, err
	}
	if isContainer(result) && size > maxText {
		return nil, errTooMuchText
	}
	return Value(result), nil
}
