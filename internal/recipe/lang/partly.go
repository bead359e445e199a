package lang

import (
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"

	"example.com/prr/schema"
)

// EvalPartly evaluates an expression although some of what it reads is unknown: "A || B" is true
// if either side is known to be. It gives nil if the value cannot be told, and an error
// if a part fails that would be evaluated whatever the unknown values are.
func EvalPartly(source string, scope schema.Type, env Env, unknown func(Use) bool) (any, error) {
	if e, _ := CompileExpr(source, scope, schema.KindAny); e != nil && !slices.ContainsFunc(e.uses, unknown) {
		return e.Eval(env)
	}
	tree, err := parser.Parse(source)
	if err != nil {
		return nil, err
	}
	part := func(n ast.Node) (any, error) { return EvalPartly(n.String(), scope, env, unknown) }
	var first any
	switch n := tree.Node.(type) {
	case *ast.UnaryNode:
		first, err = part(n.Node)
		if value, known := first.(bool); known {
			return !value, nil
		}
	case *ast.BinaryNode:
		decisive, logical := map[string]bool{"||": true, "or": true, "&&": false, "and": false}[n.Operator]
		if !logical {
			break
		}
		if first, err = part(n.Left); err != nil || first == decisive {
			return first, err
		}
		if second, err := part(n.Right); first != nil || second == decisive {
			return second, err
		}
	case *ast.ConditionalNode:
		first, err = part(n.Cond)
		if value, known := first.(bool); known {
			return part(map[bool]ast.Node{true: n.Exp1, false: n.Exp2}[value])
		}
	}
	return nil, err
}
