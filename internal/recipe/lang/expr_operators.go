package lang

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"example.com/prr/schema"
)

func (c *exprChecker) unary(operator span, n *ast.UnaryNode) operand {
	value := c.check(n.Node)
	at := operator.to(value.span)
	if n.Operator == "!" || n.Operator == "not" {
		if !c.need(value, schema.KindBool, "what follows "+n.Operator) {
			c.badNegation = n
			return operand{span: at}
		}
		return operand{span: at, typ: of(schema.KindBool)}
	}
	if !c.need(value, schema.KindNumber, "what follows "+n.Operator) {
		return operand{span: at}
	}
	if number, ok := value.literal.(int); ok && n.Operator == "-" {
		return literal(at, -number)
	}
	return operand{span: at, typ: value.typ}
}

func (c *exprChecker) binary(operator span, n *ast.BinaryNode) operand {
	before := len(c.mistakes)
	a := c.check(n.Left)
	if n.Left == c.badNegation && !slices.Contains([]string{"&&", "||", "and", "or", "-"}, n.Operator) {
		c.mistakes = c.mistakes[:before]
		not := c.locate(n.Left.Location())
		return c.fail(not, "%s applies before %s does; use parentheses, as in %[1]s (A %[2]s B)", c.quote(not), n.Operator)
	}
	owner := c.lastOwner
	if bare, ok := c.unquotedValue(a, n); ok {
		return bare
	}
	b := c.check(n.Right)
	if n.Operator == "-" {
		if word, ok := c.misreadName(operator, a, owner, c.mistakes[before:]); ok {
			c.mistakes = c.mistakes[:before]
			return c.kebabMistake(word)
		}
	}
	return operand{span: a.to(b.span), typ: c.operation(n.Operator, operator, a, b)}
}

// unquotedValue reports an enum's value written as a name, as in .status == contested.
func (c *exprChecker) unquotedValue(enum operand, n *ast.BinaryNode) (operand, bool) {
	name, ok := n.Right.(*ast.IdentifierNode)
	if !ok || rankOf(name.Value) > 0 || !slices.Contains(enum.typ.Enum, name.Value) {
		return operand{}, false
	}
	_, known := c.scope.Member(name.Value)
	if known || slices.ContainsFunc(c.variables, func(v variable) bool { return v.name == name.Value }) {
		return operand{}, false
	}
	return c.fail(c.locate(name.Location()), "unknown name %q; to mean the value, put it in quotes", name.Value), true
}

// misreadName finds a kebab-case name around a minus sign, given the mistakes made on its two sides.
func (c *exprChecker) misreadName(minus span, left operand, owner schema.Type, mistakes []Mistake) (span, bool) {
	word := kebabWord(c.source, minus.start)
	if word.start == word.end {
		return word, false
	}
	_, snakeExists := owner.Member(snakeCase(c.source[word.start:word.end]))
	if !snakeExists && !startsName(c.source[minus.end:]) {
		return word, false // inputs.ronuds-1 is a misspelling
	}
	inWord := func(m Mistake) bool { return m.Offset >= word.start && m.Offset < word.end }
	return word, slices.ContainsFunc(mistakes, inWord) || !fits(left.typ, schema.KindNumber)
}

func (c *exprChecker) operation(name string, operator span, a, b operand) schema.Type {
	both := func(want schema.Kind) bool {
		left, right := c.need(a, want, "each side of "+name), c.need(b, want, "each side of "+name)
		return left && right
	}
	switch name {
	case "&&", "||", "and", "or":
		both(schema.KindBool)
	case "==", "!=":
		c.equality(a, b)
	case "<", "<=", ">", ">=":
		c.ordering(operator, a, b)
	case "in":
		c.within(a, b)
	case "contains", "startsWith", "endsWith", "matches":
		if name == "contains" && a.typ.Kind == schema.KindList {
			c.fail(operator, "contains searches a string; for a list, write %s %sin %s", c.quote(b.span), c.negation(a, b), c.quote(a.span))
		} else if both(schema.KindString) && name == "matches" {
			c.argument("REGEXP", b)
		}
	case "??":
		return unify(a.typ, b.typ)
	case "..":
		both(schema.KindInt)
		c.countedRange(a, b)
		return ListOf(of(schema.KindInt))
	default:
		return c.arithmetic(name, a, b, both)
	}
	return of(schema.KindBool)
}

func (c *exprChecker) arithmetic(name string, a, b operand, both func(schema.Kind) bool) schema.Type {
	want := schema.KindNumber
	switch {
	case name == "+" && a.typ.Kind == schema.KindList:
		return c.fail(a.to(b.span), "+ does not join lists; write concat(%s, %s)", c.quote(a.span), c.quote(b.span)).typ
	case name == "+" && (a.typ.Kind == schema.KindString || b.typ.Kind == schema.KindString):
		want = schema.KindString
	case name == "%":
		want = schema.KindInt
	}
	if (name == "/" || name == "%") && b.literal == 0 {
		c.fail(b.span, "this divides by zero")
	}
	switch {
	case !both(want) || a.typ.Kind == kindBad || b.typ.Kind == kindBad:
		return of(kindBad)
	case want == schema.KindNumber && strings.Contains("+-*", name):
		return unify(a.typ, b.typ)
	}
	return of(want)
}

func (c *exprChecker) within(value, collection operand) {
	switch collection.typ.Kind {
	case schema.KindList:
		c.membership(value, collection)
	case schema.KindObject:
		c.fieldName(value, collection)
	case schema.KindString:
		c.fail(collection.span, "in searches a list; for a string, write %s %scontains %s", c.quote(collection.span), c.negation(value, collection), c.quote(value.span))
	default:
		c.need(collection, schema.KindList, "what follows in")
	}
}

// negation returns the "not " that stands between two operands, if any.
func (c *exprChecker) negation(a, b operand) string {
	if strings.Contains(c.quote(span{a.end, b.start}), "not") {
		return "not "
	}
	return ""
}

func (c *exprChecker) countedRange(from, to operand) {
	first, fromKnown := from.literal.(int)
	last, toKnown := to.literal.(int)
	if toKnown && rankOf(c.quote(from.span)) > last {
		c.fail(from.to(to.span), "a range counts upwards, so this one is empty; write %s..%s", c.quote(to.span), c.quote(from.span))
	}
	if fromKnown && toKnown && float64(last)-float64(first) >= maxCounted {
		c.fail(from.to(to.span), "a range may have at most %d numbers; to test a number, compare it with <= and >=", maxCounted)
	}
}
