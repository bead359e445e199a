package lang

import (
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"
	"github.com/expr-lang/expr/vm/runtime"

	"example.com/prr/schema"
)

// The checker lets no source name these.
const (
	meterVariable = "$meter"
	callFunction  = "$call"
)

// The operators that can do much work, as functions.
var (
	loopOperator    = &function{params: "LIST N", run: spendOnLoop}
	readOperator    = &function{params: "VALUE", effort: reads, run: func(_ *meter, args []any) (any, error) { return args[0], nil }}
	plusOperator    = &function{params: "VALUE VALUE", effort: builds, run: plus}
	divideOperator  = &function{params: "NUMBER NUMBER", run: dividing(divide)}
	rangeOperator   = &function{params: "FROM TO", run: countUp}
	matchesOperator = &function{params: "VALUE REGEXP", run: matchUnlessNil}
	sliceOperator   = &function{params: "VALUE FROM TO", run: slicePart}
)

var callTable = sync.OnceValue(func() conf.FunctionsTable {
	return conf.FunctionsTable{callFunction: &builtin.Function{Name: callFunction, Func: func(args ...any) (any, error) {
		return args[0].(*meter).call(args[1].(*function), slices.Clone(args[2:]))
	}}}
})

// compileMetered compiles a checked tree, which it rewrites so that every call and loop is charged for.
func compileMetered(tree ast.Node) (*vm.Program, error) {
	ast.Walk(&tree, zeroForNone{})
	ast.Walk(&tree, meterer{})
	return compiler.Compile(&parser.Tree{Node: tree}, &conf.Config{ShortCircuit: true, Functions: callTable()})
}

type meterer struct{}

// Visit rewrites a node whose children are done.
func (meterer) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.CallNode:
		// The middle of a < b < c is one node in two places, so it may be done already.
		if name := n.Callee.(*ast.IdentifierNode).Value; name != callFunction {
			*node = callNode(exprTable()[name], n.Arguments...)
		}
	case *ast.BuiltinNode:
		*node = meterBuiltin(n)
	case *ast.BinaryNode:
		*node = meterBinary(n)
	case *ast.SliceNode:
		*node = callNode(sliceOperator, n.Node, orNumber(n.From, 0), orNumber(n.To, math.MaxInt))
	}
}

func orNumber(node ast.Node, absent int) ast.Node {
	if node == nil {
		return &ast.IntegerNode{Value: absent}
	}
	return node
}

func callNode(f *function, args ...ast.Node) ast.Node {
	return &ast.CallNode{
		Callee:    &ast.IdentifierNode{Value: callFunction},
		Arguments: append([]ast.Node{&ast.IdentifierNode{Value: meterVariable}, &ast.ConstantNode{Value: f}}, args...),
	}
}

var sortOperator = &function{name: "sortBy", params: "LIST ORDER?", effort: reads, run: sortPairs}

func meterBuiltin(n *ast.BuiltinNode) ast.Node {
	if n.Name == "sortBy" {
		pair := &ast.ArrayNode{Nodes: []ast.Node{&ast.PointerNode{}, n.Arguments[1].(*ast.PredicateNode).Node}}
		pairs := meterBuiltin(&ast.BuiltinNode{Name: "map", Arguments: []ast.Node{n.Arguments[0], &ast.PredicateNode{Node: pair}}})
		return callNode(sortOperator, append([]ast.Node{pairs}, n.Arguments[2:]...)...)
	}
	if f := exprTable()[n.Name]; f.run != nil {
		return callNode(f, n.Arguments...)
	}
	size := nodeCounter(1)
	if len(n.Arguments) > 1 {
		ast.Walk(&n.Arguments[1], &size)
	}
	list := callNode(loopOperator, n.Arguments[0], &ast.IntegerNode{Value: 1 + int(size)/exprNodesPerStep})
	return &ast.BuiltinNode{Name: n.Name, Arguments: append([]ast.Node{list}, n.Arguments[1:]...)}
}

// nodeCounter counts about as many nodes as were written.
type nodeCounter int

// Visit leaves out the kinds of node that rewriting adds most of.
func (count *nodeCounter) Visit(node *ast.Node) {
	switch (*node).(type) {
	case *ast.ConstantNode, *ast.IdentifierNode:
	default:
		*count++
	}
}

func meterBinary(n *ast.BinaryNode) ast.Node {
	switch n.Operator {
	case "+":
		return callNode(plusOperator, n.Left, n.Right)
	case "/":
		return callNode(divideOperator, n.Left, n.Right)
	case "..":
		return callNode(rangeOperator, n.Left, n.Right)
	case "matches":
		return callNode(matchesOperator, n.Left, n.Right)
	case "==", "!=", "startsWith", "endsWith":
		// These comparisons cost no more than their shorter operand.
		if !isWritten(n.Left) && !isWritten(n.Right) {
			return &ast.BinaryNode{Operator: n.Operator, Left: n.Left, Right: callNode(readOperator, n.Right)}
		}
	case "in":
		return &ast.BinaryNode{Operator: n.Operator, Left: n.Left, Right: callNode(readOperator, n.Right)}
	case "contains":
		return &ast.BinaryNode{Operator: n.Operator, Left: callNode(readOperator, n.Left), Right: n.Right}
	}
	return n
}

// zeroForNone lets the max or min of no numbers be compared, as the worst rank of a clean review is.
type zeroForNone struct{}

// Visit rewrites max(LIST) < N as (max(LIST) ?? 0) < N.
func (zeroForNone) Visit(node *ast.Node) {
	if n, ok := (*node).(*ast.BinaryNode); ok && strings.ContainsAny(n.Operator, "<>") {
		for _, side := range []*ast.Node{&n.Left, &n.Right} {
			if call, ok := (*side).(*ast.BuiltinNode); ok && (call.Name == "max" || call.Name == "min") {
				*side = &ast.BinaryNode{Operator: "??", Left: call, Right: &ast.IntegerNode{}}
			}
		}
	}
}

// matchUnlessNil is false of nil, as contains and startsWith are.
func matchUnlessNil(m *meter, args []any) (any, error) {
	if args[0] == nil {
		return false, nil
	}
	return m.metered(&function{params: "REGEXP TEXT", run: matchPattern}, []any{args[1], args[0]})
}

func isWritten(node ast.Node) bool {
	switch node.(type) {
	case *ast.StringNode, *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.NilNode:
		return true
	}
	return false
}

// spendOnLoop charges for all passes of a loop before the first, given what it is over and the cost of one.
func spendOnLoop(m *meter, args []any) (any, error) {
	var passes int
	switch over := args[0].(type) {
	case []any:
		passes = len(over)
	case map[string]any:
		passes = len(over)
	case int:
		passes = over
	case nil:
	default:
		return conform(over, schema.KindList)
	}
	return args[0], m.spend(passes, args[1].(int))
}

func plus(_ *meter, args []any) (any, error)   { return runtime.Add(args[0], args[1]), nil }
func divide(_ *meter, args []any) (any, error) { return runtime.Divide(args[0], args[1]), nil }

func countUp(m *meter, args []any) (any, error) {
	from, to := args[0].(int), args[1].(int)
	if from > to {
		return []any{}, nil
	}
	// Unsigned, the distance cannot overflow.
	count := int(min(uint(to)-uint(from), maxSteps)) + 1
	if err := m.spend(count, stepsPerItemBuilt); err != nil {
		return nil, err
	}
	numbers := make([]any, count)
	for i := range numbers {
		numbers[i] = from + i
	}
	return numbers, nil
}
