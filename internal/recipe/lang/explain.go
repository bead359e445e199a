package lang

import (
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"

	"example.com/prr/internal/base/plaintext"
)

const (
	maxExplained  = 12
	maxShownChars = 300
)

// Explain returns the values behind a condition, such as "len(findings) = 2". For any, all and their
// like, it gives the fields that the predicate reads.
func (e *Expr) Explain(env Env) []string {
	tree, err := parser.Parse(e.source)
	if err != nil {
		return nil // a predicate has no value without its finding
	}
	x := explainer{env: env}
	x.explain(tree.Node, "")
	return x.lines
}

type explainer struct {
	env         Env
	seen, lines []string
}

// explain shows the parts of a node, given the let clauses that it is under.
func (x *explainer) explain(node ast.Node, lets string) {
	switch n := node.(type) {
	case *ast.VariableDeclaratorNode:
		x.explain(n.Expr, lets+"let "+n.Name+" = ("+n.Value.String()+"); ")
	case *ast.UnaryNode:
		x.explain(n.Node, lets)
	case *ast.BinaryNode:
		x.explain(n.Left, lets)
		x.explain(n.Right, lets)
	case *ast.ArrayNode:
		for _, item := range n.Nodes {
			x.explain(item, lets)
		}
	case *ast.BuiltinNode:
		x.show(n.String(), lets)
		if slices.Contains([]string{"any", "all", "none", "one", "count"}, n.Name) && len(n.Arguments) > 1 {
			x.showItems(n.Arguments[0].String(), n.Arguments[1], lets)
		}
	default:
		if !isWritten(node) && rankOf(node.String()) == 0 {
			x.show(node.String(), lets)
		}
	}
}

func (x *explainer) showItems(list string, predicate ast.Node, lets string) {
	var fields itemFields
	fields.collect(predicate)
	if len(fields) == 0 {
		x.show(list, lets)
	}
	for _, field := range fields {
		x.show("map("+list+", "+field+")", lets)
	}
}

// itemFields holds the fields of the current item that a predicate reads, outside any predicate of its own.
type itemFields []string

func (fields *itemFields) collect(node ast.Node) {
	switch n := node.(type) {
	case *ast.PredicateNode:
		fields.collect(n.Node)
	case *ast.UnaryNode:
		fields.collect(n.Node)
	case *ast.BinaryNode:
		fields.collect(n.Left)
		fields.collect(n.Right)
	case *ast.BuiltinNode:
		fields.collect(n.Arguments[0])
	case *ast.CallNode:
		for _, arg := range n.Arguments {
			fields.collect(arg)
		}
	case *ast.MemberNode:
		owner := n.Node
		for member, ok := owner.(*ast.MemberNode); ok; member, ok = owner.(*ast.MemberNode) {
			owner = member.Node
		}
		if _, ok := owner.(*ast.PointerNode); ok {
			*fields = append(*fields, n.String())
		}
	}
}

func (x *explainer) show(source, lets string) {
	if len(x.seen) == maxExplained || slices.Contains(x.seen, source) {
		return
	}
	x.seen = append(x.seen, source)
	value, err := evaluatePart(lets+source, x.env)
	if err != nil {
		x.lines = append(x.lines, source+": "+err.Error())
		return
	}
	shown := toJSON(value, "")
	if cut := plaintext.ByteOffset(shown, maxShownChars); cut < len(shown) {
		shown = shown[:cut] + "…"
	}
	x.lines = append(x.lines, source+" = "+plaintext.Printable(shown))
}

func evaluatePart(source string, env Env) (any, error) {
	tree, err := parser.Parse(source)
	if err != nil {
		return nil, err
	}
	return evaluateTree(tree.Node, env)
}

func evaluateTree(tree ast.Node, env Env) (any, error) {
	program, err := compileMetered(tree)
	if err != nil {
		return nil, err
	}
	return runProgram(program, env, nil)
}
