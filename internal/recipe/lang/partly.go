package lang

import (
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"

	"example.com/prr/schema"
)

// EvalPartly evaluates an expression although some of what it reads is unknown: "A || B" is true
// if either side is known to be. It gives nil if the value cannot be told.
func EvalPartly(source string, scope schema.Type, env Env, unknown func(Use) bool) any {
	if e, _ := CompileExpr(source, scope, schema.KindAny); e != nil && !slices.ContainsFunc(e.uses, unknown) {
		value, _ := e.Eval(env)
		return value
	}
	tree, err := parser.Parse(source)
	if err != nil {
		return nil
	}
	part := func(n ast.Node) any { return EvalPartly(n.String(), scope, env, unknown) }
	switch n := tree.Node.(type) {
	case *ast.UnaryNode:
		if value, known := part(n.Node).(bool); known {
			return !value
		}
	case *ast.BinaryNode:
		if decisive, logical := map[string]bool{"||": true, "or": true, "&&": false, "and": false}[n.Operator]; logical {
			if left, right := part(n.Left), part(n.Right); left == decisive || right == decisive {
				return decisive
			} else if left == right {
				return left
			}
		}
	case *ast.ConditionalNode:
		if value, known := part(n.Cond).(bool); known {
			return part(map[bool]ast.Node{true: n.Exp1, false: n.Exp2}[value])
		}
	}
	return nil
}
