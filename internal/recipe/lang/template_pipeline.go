package lang

import (
	"slices"
	"strings"
	"text/template/parse"

	"example.com/prr/schema"
)

func (c *templateChecker) pipeline(pipe *parse.PipeNode) operand {
	if pipe.IsAssign {
		c.assigning = pipe.Decl[0].Ident[0]
		defer func() { c.assigning = "" }()
	}
	var piped []operand
	for _, command := range pipe.Cmds {
		piped = []operand{c.command(command.Args, piped)}
	}
	return piped[0]
}

// command checks a function with its arguments, or a lone value.
func (c *templateChecker) command(words []parse.Node, piped []operand) operand {
	if name, ok := words[0].(*parse.IdentifierNode); ok {
		var args []operand
		for _, word := range words[1:] {
			args = append(args, c.term(word))
		}
		return c.invocation(name, append(args, piped...))
	}
	value := c.term(words[0])
	switch {
	case value.typ.Kind == kindBad:
	case len(words) > 1 || len(piped) > 0:
		return c.fail(value.span, "%s is a value, not a function, so it takes no arguments; a function comes first, as in eq A B", c.quote(value.span))
	case words[0].Type() == parse.NodeNil:
		return c.fail(value.span, `nil can only be an argument; write ""`)
	}
	return value
}

func (c *templateChecker) term(node parse.Node) operand {
	if !c.admit() {
		return operand{}
	}
	switch n := node.(type) {
	case *parse.StringNode:
		return literal(spanOf(n.Pos, n.Quoted), n.Text)
	case *parse.NumberNode:
		return c.number(n)
	case *parse.BoolNode:
		return literal(spanOf(n.Pos, n.String()), n.True)
	case *parse.DotNode:
		return c.dot.named(spanOf(n.Pos, "."))
	case *parse.FieldNode:
		return c.field(n)
	case *parse.VariableNode:
		at := spanOf(pathStart(n.Pos, n.Ident[0], len(n.Ident)), n.Ident[0])
		if v := c.variable(n.Ident[0]); v != nil {
			return c.path(v.value.named(at), at.end, n.Ident[1:])
		}
		return c.fail(at, "%s has no value here", n.Ident[0])
	case *parse.ChainNode:
		return c.path(c.term(n.Node), int(n.Pos), n.Field)
	case *parse.IdentifierNode:
		return c.invocation(n, nil)
	case *parse.PipeNode:
		if len(n.Decl) > 0 {
			return c.fail(spanOf(n.Decl[0].Pos, n.Decl[0].Ident[0]), "set a variable in an action of its own, not inside parentheses")
		}
		value := c.pipeline(n)
		if open := strings.TrimRight(c.source[:n.Pos], " \t\r\n"); strings.HasSuffix(open, "(") && value.literal == nil {
			value.span = c.closed(span{len(open) - 1, value.end}, ")")
		}
		return value
	}
	return literal(spanOf(node.Position(), "nil"), nil)
}

func (c *templateChecker) number(n *parse.NumberNode) operand {
	at := spanOf(n.Pos, n.Text)
	// text/template takes a number for a float by its spelling.
	hex := strings.Contains(strings.ToLower(n.Text), "0x")
	switch {
	case n.IsComplex:
	case n.IsFloat && n.Text[0] != '\'' && (strings.ContainsAny(n.Text, ".pP") || !hex && strings.ContainsAny(n.Text, "eE")):
		return literal(at, n.Float64)
	case n.IsInt:
		return literal(at, int(n.Int64))
	}
	return c.fail(at, "%s is not a number that a template can use", n.Text)
}

// pathStart corrects the parser, which places a path of several names at its second.
func pathStart(pos parse.Pos, first string, names int) parse.Pos {
	if names > 1 {
		return pos - parse.Pos(len(first))
	}
	return pos
}

func (c *templateChecker) field(n *parse.FieldNode) operand {
	first := n.Ident[0]
	start := int(pathStart(n.Pos, "."+first, len(n.Ident)))
	_, onDot := c.dot.typ.Member(first)
	if _, inScope := c.scope.Member(first); inScope && !onDot && c.dot.typ.Kind != kindBad {
		return c.fail(span{start, start + 1 + len(first)}, "inside range and with, the dot is the current item, which has no field %q; write $%s", first, n)
	}
	return c.path(c.dot.named(span{start, start}), start, n.Ident)
}

// path selects names that are written from an offset, each after a dot.
func (c *templateChecker) path(value operand, at int, names []string) operand {
	for _, name := range names {
		value = c.member(value, name, span{at + 1, at + 1 + len(name)})
		at += 1 + len(name)
	}
	return value
}

func (c *templateChecker) invocation(n *parse.IdentifierNode, args []operand) operand {
	name, at := n.Ident, spanOf(n.Pos, n.Ident)
	f := templateTable()[name]
	if rank := rankOf(name); rank > 0 && len(args) == 0 {
		c.functions[name] = &function{run: func(*meter, []any) (any, error) { return rank, nil }}
		return literal(at, rank)
	}
	if f == nil || !f.takes(len(args)) && len(args) == 0 {
		if dot := c.missingDot(name); dot != "" {
			return c.fail(at, "a name in a template starts with a dot: write %s%s", dot, c.quote(pathAt(c.source, at.start)))
		}
	}
	if f == nil {
		return c.unknownFunction(name, at)
	}
	if f.run != nil {
		c.functions[name] = f
	}
	return c.typedCall(f, at, args)
}

// missingDot returns what should have come before a bare name, if it is a field.
func (c *templateChecker) missingDot(name string) string {
	if _, ok := c.dot.typ.Member(name); ok {
		return "."
	}
	if _, ok := c.scope.Member(name); ok {
		return "$."
	}
	return ""
}

// typedCall adds the functions whose result depends on what is written in their arguments.
func (c *templateChecker) typedCall(f *function, at span, args []operand) operand {
	switch {
	case f.name == "index" && f.takes(len(args)):
		value := args[0]
		for _, key := range args[1:] {
			value = c.index(value, key)
		}
		value.span = value.to(at)
		return value
	case f.name == "dict":
		return c.dictionary(at, args)
	case slices.Contains([]string{"print", "println", "printf", "cat", "concat", "list", "append", "prepend"}, f.name):
		c.refuseDoubling(at, args)
	}
	value := c.call(f, at, args)
	switch f.name {
	case "list":
		value.items = written(args)
	case "data":
		standIn := &Use{}
		c.fenced[standIn], value.from = sources(args), append(value.from, standIn)
		for _, use := range c.fenced[standIn] {
			use.inData = len(use.Path) == 0
		}
	case "trunc", "abbrev", "substr", "slice", "splitList", "regexFind", "regexFindAll": // these can cut a fence off
		for _, use := range value.from {
			value.from = append(value.from, c.fenced[use]...)
		}
	}
	return value
}

func (c *templateChecker) dictionary(at span, args []operand) operand {
	if len(args)%2 != 0 {
		return c.fail(at, "dict takes names and values in turn, but the last name has no value")
	}
	var keys, values []operand
	for pair := range slices.Chunk(args, 2) {
		keys, values, at = append(keys, pair[0]), append(values, pair[1]), at.to(pair[1].span)
	}
	return c.object(at, keys, values)
}

// refuseDoubling reports a value that doubles on each pass of a loop. Other runaway growth is
// stopped at run time, by the meter.
func (c *templateChecker) refuseDoubling(at span, args []operand) {
	if c.loops == 0 || c.assigning == "" || c.declaredAfter(c.assigning, c.outsideLoop) {
		return
	}
	copies := 0
	for _, arg := range args {
		if arg.typ.Kind != schema.KindInt && c.quote(arg.span) == c.assigning {
			copies++
		}
	}
	if copies > 1 {
		c.fail(at, "this doubles %s on each pass of the range, which soon builds more than 16 MiB", c.assigning)
	}
}
