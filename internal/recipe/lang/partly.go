package lang

import (
	"errors"
	"maps"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm/runtime"

	"example.com/prr/schema"
)

// stepsPerPart is higher than a compiled node's cost, since each part is compiled by itself.
const stepsPerPart = 2

var (
	errUnknown = errors.New("the value is unknown")
	// errNoOwner leaves the rest of a path after ?. has met nil.
	errNoOwner = errors.New("there is nothing to select from")
)

// EvalPartly evaluates an expression although some of what it reads is unknown: "A || B" is true
// if either side is known to be. It reports whether the value can be told, and gives an error
// if a part fails that would be evaluated whatever the unknown values are.
func (e *Expr) EvalPartly(env Env, unknown func(Use) bool) (value any, known bool, err error) {
	tree, err := parser.Parse(e.source)
	if err != nil {
		return nil, false, err
	}
	ast.Walk(&tree.Node, zeroForNone{})
	p := partial{meter: &meter{vars: env.Vars}, locate: newExprChecker(e.source, schema.Type{}, "").locate, unknownAt: map[int]bool{}}
	for _, use := range e.uses {
		p.unknownAt[use.Offset] = p.unknownAt[use.Offset] || unknown(use)
	}
	if value, err = p.eval(tree.Node); err == nil {
		value, err = p.meter.result(value)
	} else if errors.Is(err, errUnknown) {
		return nil, false, nil
	}
	return value, err == nil, err
}

// partial evaluates a tree one node at a time. A node that needs an unknown value gives errUnknown.
type partial struct {
	meter  *meter
	locate func(file.Location) span
	// unknownAt holds the offsets at which unknown uses start.
	unknownAt map[int]bool
	// lets holds the variables in force, and errUnknown for those that are unknown.
	lets  map[string]any
	item  any
	index int
	// nested is set under a let or a predicate, where a node has no value by itself.
	nested bool
}

func (p partial) eval(node ast.Node) (any, error) {
	if err := p.meter.spend(1, stepsPerPart); err != nil {
		return nil, err
	}
	if p.isUnknown(node) {
		return nil, errUnknown
	}
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return p.name(n)
	case *ast.PointerNode:
		if n.Name == "index" {
			return p.index, nil
		}
		return p.item, nil
	case *ast.ChainNode:
		if value, err := p.eval(n.Node); !errors.Is(err, errNoOwner) {
			return value, err
		}
		return nil, nil
	case *ast.VariableDeclaratorNode:
		return p.let(n)
	case *ast.ConditionalNode:
		return p.conditional(n)
	case *ast.BinaryNode:
		return p.binary(n)
	case *ast.BuiltinNode:
		if !p.nested && ast.Find(n, p.isUnknown) == nil { // a loop costs far less when compiled whole
			return evaluateTree(n, Env{Vars: p.meter.vars})
		}
		if n.Name == "any" || n.Name == "all" || n.Name == "none" {
			return p.quantify(n)
		}
	}
	return p.apply(node)
}

// isUnknown reports whether an unknown use starts at a node. The nodes that the meter adds have no place.
func (p partial) isUnknown(node ast.Node) bool {
	switch at := node.Location(); node.(type) {
	case *ast.IdentifierNode, *ast.PointerNode, *ast.CallNode:
		return at.To > 0 && p.unknownAt[p.locate(at).start]
	}
	return false
}

// partlyKnown is a variable's value of which some members may be known. The uses that select them say which.
type partlyKnown struct{ value any }

func (p partial) name(n *ast.IdentifierNode) (any, error) {
	name := n.Value
	if whole, ok := p.lets[name].(partlyKnown); ok {
		if _, selects := p.unknownAt[p.locate(n.Location()).start]; !selects {
			return nil, errUnknown
		}
		return whole.value, nil
	}
	if value, ok := p.lets[name]; ok {
		unknown, _ := value.(error)
		return value, unknown
	}
	if rank := rankOf(name); rank > 0 {
		return rank, nil
	}
	return p.meter.vars[name], nil
}

func (p partial) let(n *ast.VariableDeclaratorNode) (any, error) {
	value, err := p.eval(n.Value)
	if errors.Is(err, errUnknown) {
		value = errUnknown
		if object := p.objectAt(n.Value); object != nil {
			value = partlyKnown{object}
		}
	} else if err != nil {
		return nil, err
	}
	if err := p.meter.spend(len(p.lets), 1); err != nil {
		return nil, err
	}
	lets := map[string]any{}
	maps.Copy(lets, p.lets)
	lets[n.Name], p.lets, p.nested = value, lets, true
	return p.eval(n.Expr)
}

// objectAt returns the object that a plain path into the scope leads to, or nil.
func (p partial) objectAt(node ast.Node) (object map[string]any) {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		object, _ = p.meter.vars[n.Value].(map[string]any)
	case *ast.MemberNode:
		if key, ok := n.Property.(*ast.StringNode); ok {
			object, _ = p.objectAt(n.Node)[key.Value].(map[string]any)
		}
	}
	return object
}

func (p partial) holds(node ast.Node) (bool, error) {
	value, err := p.eval(node)
	if err == nil {
		_, err = conform(value, schema.KindBool)
	}
	return value == true, err
}

func (p partial) conditional(n *ast.ConditionalNode) (any, error) {
	holds, err := p.holds(n.Cond)
	switch {
	case err == nil && holds:
		return p.eval(n.Exp1)
	case err == nil:
		return p.eval(n.Exp2)
	case !errors.Is(err, errUnknown):
		return nil, err
	}
	a, errA := p.eval(n.Exp1)
	b, errB := p.eval(n.Exp2)
	_, errSize := p.meter.weigh(a)
	if failure := errors.Join(errA, errB, errSize); errors.Is(failure, errTooMuchWork) {
		return nil, errTooMuchWork
	} else if failure != nil || !runtime.Equal(a, b) {
		return nil, errUnknown
	}
	return a, nil
}

func (p partial) binary(n *ast.BinaryNode) (any, error) {
	side := func(i int) (bool, error) { return p.holds([]ast.Node{n.Left, n.Right}[i]) }
	switch n.Operator {
	case "||", "or":
		return settle(true, 2, side)
	case "&&", "and":
		return settle(false, 2, side)
	case "??":
		if value, err := p.eval(n.Left); value != nil || err != nil {
			return value, err
		}
		return p.eval(n.Right)
	}
	return p.apply(n)
}

func (p partial) quantify(n *ast.BuiltinNode) (any, error) {
	list, err := p.eval(n.Arguments[0])
	if err == nil {
		_, err = conform(list, schema.KindList)
	}
	if err != nil {
		return nil, err
	}
	items := list.([]any)
	holds, err := settle(n.Name != "all", len(items), func(i int) (bool, error) {
		p.item, p.index, p.nested = items[i], i, true
		return p.holds(n.Arguments[1].(*ast.PredicateNode).Node)
	})
	return holds != (n.Name == "none"), err
}

// settle gives the decisive value if any condition has it. One that follows an unknown one may never be reached, so it is free to fail.
func settle(decisive bool, count int, condition func(int) (bool, error)) (bool, error) {
	var unknown error
	for i := range count {
		switch holds, err := condition(i); {
		case err == nil && holds == decisive:
			return decisive, nil
		case errors.Is(err, errUnknown):
			unknown = errUnknown
		case err != nil && unknown == nil, errors.Is(err, errTooMuchWork):
			return false, err
		}
	}
	return !decisive, unknown
}

// MayHold reports whether a condition is written, and as something other than false.
func MayHold(c schema.Cond) bool { return c.Source != "" && c.Source != "false" }
