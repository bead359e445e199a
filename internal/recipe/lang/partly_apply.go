package lang

import (
	"errors"

	"github.com/expr-lang/expr/ast"
)

// apply has expr evaluate one node that needs all of its operands.
func (p partial) apply(node ast.Node) (any, error) {
	o := operands{partial: p}
	if node = o.fill(node); o.err != nil {
		return nil, o.err
	}
	program, err := compileMetered(node)
	if err != nil {
		return nil, err
	}
	return runMachine(program, map[string]any{meterVariable: p.meter})
}

// operands evaluates the operands of one node. A failure outweighs an unknown value, since it is certain.
type operands struct {
	partial
	err error
}

// fill returns a copy of a node with values in place of its operands.
func (o *operands) fill(node ast.Node) ast.Node {
	switch n := node.(type) {
	case *ast.UnaryNode:
		return &ast.UnaryNode{Operator: n.Operator, Node: o.value(n.Node)}
	case *ast.BinaryNode:
		return &ast.BinaryNode{Operator: n.Operator, Left: o.value(n.Left), Right: o.value(n.Right)}
	case *ast.MemberNode:
		owner := o.value(n.Node)
		if o.err == nil && n.Optional && owner.(*ast.ConstantNode).Value == nil {
			o.err = errNoOwner
		}
		return &ast.MemberNode{Node: owner, Property: o.value(n.Property)}
	case *ast.SliceNode:
		return &ast.SliceNode{Node: o.value(n.Node), From: o.value(n.From), To: o.value(n.To)}
	case *ast.CallNode:
		return &ast.CallNode{Callee: n.Callee, Arguments: o.values(n.Arguments)}
	case *ast.BuiltinNode:
		return &ast.BuiltinNode{Name: n.Name, Arguments: o.values(n.Arguments)}
	case *ast.ArrayNode:
		return &ast.ArrayNode{Nodes: o.values(n.Nodes)}
	case *ast.MapNode:
		return &ast.MapNode{Pairs: o.values(n.Pairs)}
	}
	return node
}

func (o *operands) values(nodes []ast.Node) []ast.Node {
	values := make([]ast.Node, len(nodes))
	for i, node := range nodes {
		values[i] = o.value(node)
	}
	return values
}

func (o *operands) value(node ast.Node) ast.Node {
	switch n := node.(type) {
	case nil:
		return nil
	case *ast.PairNode:
		return &ast.PairNode{Key: o.value(n.Key), Value: o.value(n.Value)}
	case *ast.PredicateNode:
		each := &function{params: "VALUE N", run: func(_ *meter, args []any) (any, error) {
			o.item, o.index, o.nested = args[0], args[1].(int), true
			return o.eval(n.Node)
		}}
		return &ast.PredicateNode{Node: callNode(each, &ast.PointerNode{}, &ast.PointerNode{Name: "index"})}
	}
	value, err := o.eval(node)
	if o.err == nil || err != nil && errors.Is(o.err, errUnknown) {
		o.err = err
	}
	return &ast.ConstantNode{Value: value}
}
