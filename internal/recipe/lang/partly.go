package lang

import (
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"

	"example.com/prr/schema"
)

// EvalPartly evaluates an expression although some of what it reads is unknown: "A || B" is true
// if either side is known to be. It reports whether the value can be told, and gives an error
// if a part fails that would be evaluated whatever the unknown values are.
func EvalPartly(source string, scope schema.Type, env Env, unknown func(Use) bool) (value any, known bool, err error) {
	if e, _ := CompileExpr(source, scope, schema.KindAny); e != nil && !slices.ContainsFunc(e.uses, unknown) {
		value, err = e.Eval(env)
		return value, err == nil, err
	}
	tree, err := parser.Parse(source)
	if err != nil {
		return nil, false, err
	}
	part := func(n ast.Node) (any, bool, error) { return EvalPartly(n.String(), scope, env, unknown) }
	switch n := tree.Node.(type) {
	case *ast.UnaryNode:
		value, _, err = part(n.Node)
		if holds, isBool := value.(bool); isBool {
			return !holds, true, nil
		}
	case *ast.BinaryNode:
		decisive, logical := map[string]bool{"||": true, "or": true, "&&": false, "and": false}[n.Operator]
		if !logical {
			break
		}
		if value, known, err = part(n.Left); err != nil || value == decisive {
			return value, known, err
		}
		if second, secondKnown, err := part(n.Right); known || second == decisive {
			return second, secondKnown, err
		}
	case *ast.ConditionalNode:
		value, _, err = part(n.Cond)
		if holds, isBool := value.(bool); isBool {
			return part(map[bool]ast.Node{true: n.Exp1, false: n.Exp2}[holds])
		}
	}
	return nil, false, err
}
