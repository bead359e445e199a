package lang

import (
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"
)

// Selected returns the names of the members that the expression takes from anything but the subject.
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
	if member, ok := (*node).(*ast.MemberNode); ok && member.Node.String() != "subject" {
		if name, ok := member.Property.(*ast.StringNode); ok {
			*m = append(*m, name.Value)
		}
	}
}
