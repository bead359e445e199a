package lang

import (
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"
)

// Selected returns the names of the members that the expression takes from anything but the subject or a step that it names.
// Unlike Uses, it sees those of the items of a list that is written out or computed.
func (e *Expr) Selected() []string {
	var names selectedNames
	if tree, err := parser.Parse(e.source); err == nil { // it has been compiled
		ast.Walk(&tree.Node, &names)
	}
	return names
}

type selectedNames []string

// Visit adds the name that a node selects, if any.
func (m *selectedNames) Visit(node *ast.Node) {
	if member, ok := (*node).(*ast.MemberNode); ok && member.Node.String() != "subject" && !isNamedStep(member.Node) {
		if name, ok := member.Property.(*ast.StringNode); ok {
			*m = append(*m, name.Value)
		}
	}
}

// isNamedStep reports whether a node is steps.ID. What is selected from that is no other step's member, and Uses has it.
func isNamedStep(node ast.Node) bool {
	step, ok := node.(*ast.MemberNode)
	if !ok {
		return false
	}
	_, named := step.Property.(*ast.StringNode)
	return named && step.Node.String() == "steps"
}
