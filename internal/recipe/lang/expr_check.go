package lang

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

type variable struct {
	name  string
	value operand
}

// exprChecker types an expression's tree. expr's own checker knows no enums, stops at the first mistake,
// and would need the whole scope converted for each expression.
type exprChecker struct {
	checker
	// skipped is how many characters the parser read before the source.
	skipped int
	offsets []int

	variables []variable
	// current holds the item of each enclosing predicate, innermost last.
	current []operand
	// lastOwner is the type that the latest field was selected from.
	lastOwner schema.Type
	// badNegation is the latest not that was put before something other than a condition.
	badNegation ast.Node
}

func newExprChecker(source string, scope schema.Type, prefix string) *exprChecker {
	return &exprChecker{checker: checker{source: source, scope: scope}, skipped: len(prefix), offsets: characterOffsets(source)}
}

func (c *exprChecker) check(node ast.Node) operand {
	at := c.locate(node.Location())
	if !c.admit() {
		return operand{span: at}
	}
	switch n := node.(type) {
	case *ast.NilNode:
		return literal(at, nil)
	case *ast.BoolNode:
		return literal(at, n.Value)
	case *ast.IntegerNode:
		return literal(at, n.Value)
	case *ast.FloatNode:
		return literal(at, n.Value)
	case *ast.StringNode:
		return c.text(at, n.Value)
	case *ast.IdentifierNode:
		return c.name(at, n.Value)
	case *ast.PointerNode:
		return c.pointer(at, n.Name)
	case *ast.ChainNode:
		o := c.check(n.Node)
		o.neverNil = false
		return o
	case *ast.MemberNode:
		return c.selection(n)
	case *ast.SliceNode:
		return c.slice(at, n)
	case *ast.UnaryNode:
		return c.unary(at, n)
	case *ast.BinaryNode:
		return c.binary(at, n)
	case *ast.ConditionalNode:
		return c.conditional(n)
	case *ast.VariableDeclaratorNode:
		return c.let(at, n)
	case *ast.BuiltinNode:
		return c.invocation(at, n.Name, n.Arguments)
	case *ast.CallNode:
		if callee, ok := n.Callee.(*ast.IdentifierNode); ok {
			return c.invocation(at, callee.Value, n.Arguments)
		}
		return c.fail(at, "values have no methods; call a function, as in lower(TEXT), or use an operator, as in TEXT contains \"x\"")
	case *ast.ArrayNode:
		return c.list(at, n)
	case *ast.MapNode:
		return c.pairs(at, n)
	case *ast.SequenceNode:
		return c.fail(c.check(n.Nodes[0]).span, "the value before ; is thrown away; join conditions with && or ||")
	}
	return c.fail(at, "%s is not supported", c.quote(at))
}

// closed extends a span over the bracket that follows it.
func (c *checker) closed(at span, bracket string) span {
	if rest, ok := strings.CutPrefix(strings.TrimLeft(c.source[min(at.end, len(c.source)):], "( ,\t\r\n"), bracket); ok {
		at.end = len(c.source) - len(rest)
	}
	return at
}

func (c *exprChecker) text(at span, value string) operand {
	const message = "{{ }} is not filled in inside an expression; write the name without quotes or braces, and join strings with +"
	before, action, _ := strings.Cut(value, "{{")
	rest := strings.TrimLeft(action, " .-")
	path := strings.Split(rest[:pathAt(rest, 0).end], ".")
	switch _, known := c.scope.Member(path[0]); {
	case !known:
	case strings.HasSuffix(before, "$") && c.typeAt(path).Kind == kindBad: // GitHub Actions has inputs and steps too
	case len(path) == 1 || action[0] == '-':
		c.warn(at, message)
	default:
		return c.fail(at, message)
	}
	return literal(at, value)
}

func (c *exprChecker) name(at span, name string) operand {
	c.lastOwner = c.scope
	for _, v := range slices.Backward(c.variables) {
		if v.name == name {
			return v.value.named(at)
		}
	}
	if _, ok := c.scope.Member(name); ok {
		return c.member(c.root().named(at), name, at)
	}
	if rank := rankOf(name); rank > 0 {
		return literal(at, rank)
	}
	return c.unknownName(at, name)
}

func (c *exprChecker) unknownName(at span, name string) operand {
	if len(c.current) > 0 {
		if _, ok := c.current[len(c.current)-1].typ.Member(name); ok {
			return c.fail(at, "unknown name %q; write .%[1]s for the field of the current item", name)
		}
	}
	for _, group := range []string{"inputs", "steps", "roles", "outputs", "subject", "loop"} {
		owner, _ := c.scope.Member(group)
		if _, ok := owner.Member(name); ok {
			return c.fail(at, "unknown name %q; did you mean %s.%[1]s?", name, group)
		}
	}
	if f := exprTable()[name]; f != nil {
		return c.fail(at, "%s is a function; write %s", name, f.signature(false))
	}
	if truth, ok := map[string]string{"yes": "true", "on": "true", "true": "true", "no": "false", "off": "false", "false": "false", "null": "nil"}[strings.ToLower(name)]; ok {
		return c.fail(at, "unknown name %q; write %s", name, truth)
	}
	choices := append(memberNames(c.scope), rankNames...)
	for _, v := range c.variables {
		choices = append(choices, v.name)
	}
	return c.fail(at, "%s", plaintext.Unknown("name", name, choices))
}

// pointer types # and the leading dot, which the parser admits only inside a predicate.
func (c *exprChecker) pointer(at span, name string) operand {
	switch name {
	case "":
		return c.current[len(c.current)-1].named(at)
	case "index":
		at.end += len(name)
		if c.skipped > 0 && len(c.current) == 1 {
			return c.fail(at, "this condition sees one finding, which has no position; choose by its fields, as in .rank >= high")
		}
		return operand{span: at, typ: of(schema.KindInt)}
	}
	return c.fail(span{at.start, at.end + len(name)}, "unknown name #%s; write # for the current item, .%[1]s for its field, or #index", name)
}

func (c *exprChecker) selection(n *ast.MemberNode) operand {
	owner := c.check(n.Node)
	key := c.check(n.Property)
	c.lastOwner = owner.typ
	name, _ := key.literal.(string)
	if _, onItem := n.Node.(*ast.PointerNode); onItem {
		_, isField := owner.typ.Member(name)
		if _, isVariable := c.scope.Member(name); isVariable && !isField && owner.typ.Kind != kindBad {
			return c.fail(owner.to(key.span), "the current item has no field %q; write %[1]s without the leading dot", name)
		}
	}
	o := c.index(owner, key)
	if n.Location() != n.Property.Location() {
		o.span = c.closed(o.span, "]")
	}
	return o
}

func (c *exprChecker) slice(at span, n *ast.SliceNode) operand {
	args := []operand{c.check(n.Node)}
	c.particulars("slice", at, args)
	for _, bound := range []ast.Node{n.From, n.To} {
		if bound != nil {
			position := c.check(bound)
			c.need(position, schema.KindInt, "a position")
			at = at.to(position.span)
		}
	}
	return operand{span: c.closed(at.to(args[0].span), "]"), typ: givesPart(args)}
}

func (c *exprChecker) conditional(n *ast.ConditionalNode) operand {
	condition := c.check(n.Cond)
	c.need(condition, schema.KindBool, "a condition")
	a, b := c.check(n.Exp1), c.check(n.Exp2)
	return operand{span: condition.to(b.span), typ: unify(a.typ, b.typ)}
}

func (c *exprChecker) let(at span, n *ast.VariableDeclaratorNode) operand {
	if _, taken := c.scope.Member(n.Name); taken || rankOf(n.Name) > 0 || strings.HasPrefix(n.Name, "$") {
		c.fail(at, "the name %q is taken; choose another", n.Name)
	}
	c.variables = append(c.variables, variable{n.Name, c.check(n.Value)})
	defer func() { c.variables = c.variables[:len(c.variables)-1] }()
	return c.check(n.Expr)
}

func (c *exprChecker) invocation(at span, name string, nodes []ast.Node) operand {
	f := exprTable()[name]
	if f == nil {
		return c.unknownFunction(name, at)
	}
	args := make([]operand, len(nodes))
	for i, node := range nodes {
		if predicate, ok := node.(*ast.PredicateNode); ok {
			args[i] = c.predicate(predicate, args[0])
		} else {
			args[i] = c.check(node)
		}
	}
	o := c.call(f, at, args)
	o.span = c.closed(o.span, ")")
	return o
}

func (c *exprChecker) predicate(n *ast.PredicateNode, list operand) operand {
	if len(c.current) == maxLoopDepth {
		return c.fail(c.locate(n.Location()), "predicates may nest at most %d deep", maxLoopDepth)
	}
	item := list.item()
	if !fits(list.typ, schema.KindList) {
		item = operand{}
	}
	c.current = append(c.current, item)
	defer func() { c.current = c.current[:len(c.current)-1] }()
	return c.check(n.Node)
}

func (c *exprChecker) list(at span, n *ast.ArrayNode) operand {
	items := make([]operand, len(n.Nodes))
	for i, node := range n.Nodes {
		items[i] = c.check(node)
		at = at.to(items[i].span)
	}
	return operand{span: c.closed(at, "]"), typ: givesList(items), items: written(items)}
}

func (c *exprChecker) pairs(at span, n *ast.MapNode) operand {
	var keys, values []operand
	for _, node := range n.Pairs {
		pair := node.(*ast.PairNode)
		keys, values = append(keys, c.check(pair.Key)), append(values, c.check(pair.Value))
		at = at.to(values[len(values)-1].span)
	}
	return c.object(c.closed(at, "}"), keys, values)
}
