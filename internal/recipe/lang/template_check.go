package lang

import (
	"slices"
	"text/template/parse"

	"example.com/prr/schema"
)

// templateChecker types a template's tree, and adds the calls that meter it.
type templateChecker struct {
	checker
	dot       operand
	variables []variable
	// reassigned holds the variables that = changes somewhere, whose first value says little about them.
	reassigned map[string]bool
	// functions holds those that the template calls.
	functions map[string]*function
	// loops is the number of enclosing ranges, and counted the passes that those over written numbers make.
	loops, counted int
	// assigning is the variable that the pipeline being checked is assigned to.
	assigning string
	// outsideBlock and outsideLoop count the variables declared outside the innermost block and range.
	outsideBlock, outsideLoop int
	// carried and fenced give the uses behind a stand-in: for what a variable holds on any pass of a range, and for a text inside a fence.
	carried, fenced map[*Use][]*Use
}

func reassignedVariables(list *parse.ListNode, names map[string]bool) map[string]bool {
	if list == nil {
		return names
	}
	for _, node := range list.Nodes {
		var branch parse.BranchNode
		switch n := node.(type) {
		case *parse.ActionNode:
			branch.Pipe = n.Pipe
		case *parse.IfNode:
			branch = n.BranchNode
		case *parse.WithNode:
			branch = n.BranchNode
		case *parse.RangeNode:
			branch = n.BranchNode
		default:
			continue
		}
		for _, v := range branch.Pipe.Decl {
			names[v.Ident[0]] = names[v.Ident[0]] || branch.Pipe.IsAssign
		}
		reassignedVariables(branch.List, names)
		reassignedVariables(branch.ElseList, names)
	}
	return names
}

func (c *templateChecker) block(list *parse.ListNode) {
	if list == nil {
		return
	}
	outer := len(c.variables)
	defer func(before int) { c.outsideBlock = before }(c.outsideBlock)
	c.outsideBlock = outer
	for _, node := range list.Nodes {
		if !c.admit() {
			break
		}
		switch n := node.(type) {
		case *parse.ActionNode:
			c.action(n.Pipe)
		case *parse.IfNode:
			c.branch(&n.BranchNode)
		case *parse.WithNode:
			c.branch(&n.BranchNode)
		case *parse.RangeNode:
			c.branch(&n.BranchNode)
		case *parse.TemplateNode:
			c.refuseDefinitions(findActions(c.source))
			c.nodes = maxNodes + 1 // once is enough
		}
	}
	c.variables = c.variables[:outer]
}

func (c *templateChecker) action(pipe *parse.PipeNode) {
	value := c.pipeline(pipe)
	if len(pipe.Decl) > 0 {
		c.bind(pipe, value)
		return
	}
	for _, use := range sources([]operand{value}) {
		use.Unfenced = true
	}
	pipeInto(pipe, printFunction)
}

func (c *templateChecker) branch(n *parse.BranchNode) {
	outer, dot := len(c.variables), c.dot
	value := c.pipeline(n.Pipe)
	switch n.NodeType {
	case parse.NodeRange:
		c.loop(n, value)
	case parse.NodeWith:
		c.dot = value
		fallthrough
	default:
		c.bind(n.Pipe, value)
		c.block(n.List)
	}
	c.dot = dot
	c.block(n.ElseList)
	c.variables = c.variables[:outer]
}

func (c *templateChecker) loop(n *parse.BranchNode, over operand) {
	if c.loops == maxLoopDepth {
		c.fail(over.span, "ranges may nest at most %d deep", maxLoopDepth)
		return
	}
	counted := c.counted
	if passes, ok := over.literal.(int); ok && passes > maxCounted/counted {
		c.fail(over.span, "a range, with those around it, may count to at most %d", maxCounted)
	} else if ok {
		c.counted *= max(1, passes)
	}
	defer func(before int) { c.outsideLoop = before }(c.outsideLoop)
	c.outsideLoop = len(c.variables)
	defer c.carryOver()()
	key, item := c.entries(over, len(n.Pipe.Decl))
	c.bind(n.Pipe, key, item)
	c.dot = item
	before := c.nodes
	c.loops++
	c.block(n.List)
	c.loops, c.counted = c.loops-1, counted
	pipeInto(n.Pipe, loopFunction, numberNode((c.nodes-before+1)*stepsPerTemplateNode))
}

// carryOver gives each variable that a range may change a stand-in for its sources, since one pass
// can print what the last assigned. The function that it returns is called at the range's end.
func (c *templateChecker) carryOver() func() {
	standIns := map[int]*Use{}
	for i, v := range c.variables {
		if c.reassigned[v.name] {
			standIn := &Use{}
			standIns[i], c.carried[standIn], c.variables[i].value.from = standIn, v.value.from, []*Use{standIn}
		}
	}
	return func() {
		for i, standIn := range standIns {
			c.carried[standIn] = slices.Concat(c.carried[standIn], c.variables[i].value.from)
		}
	}
}

func (c *templateChecker) spreadUnfenced(standIn *Use) {
	for _, use := range c.carried[standIn] {
		if standIn.Unfenced && !use.Unfenced {
			use.Unfenced = true
			c.spreadUnfenced(use)
		}
	}
}

// entries types what a range gives on each pass.
func (c *templateChecker) entries(over operand, variables int) (key, item operand) {
	key = operand{typ: of(schema.KindInt)}
	switch over.typ.Kind {
	case kindBad, schema.KindAny, schema.KindList:
		return key, over.item()
	case schema.KindObject:
		return operand{typ: of(schema.KindString)}, operand{typ: anyMember(over.typ), from: over.from}
	case schema.KindInt:
		if variables > 1 {
			c.fail(over.span, "a range over a number gives one variable, not two")
		}
		return key, key
	}
	return key, c.fail(over.span, "range needs a list, but %s is %s", c.quote(over.span), describe(over.typ))
}

// bind gives a pipeline's variables the last of the values.
func (c *templateChecker) bind(pipe *parse.PipeNode, values ...operand) {
	values = values[max(0, len(values)-len(pipe.Decl)):]
	for i, value := range values {
		name := pipe.Decl[i].Ident[0]
		if c.reassigned[name] {
			value = operand{typ: withoutEnums(value.typ), from: sources([]operand{value})}
		}
		if !pipe.IsAssign {
			c.variables = append(c.variables, variable{name, value})
		} else if v := c.variable(name); v == nil || name == "$" {
			c.fail(spanOf(pipe.Decl[i].Pos, name), "%s cannot be assigned to; declare a variable with :=", name)
		} else {
			if c.declaredAfter(name, c.outsideBlock) {
				v.value.from = nil // the assignment is sure to happen
			}
			v.value = operand{typ: unify(v.value.typ, value.typ), from: sources([]operand{v.value, value})}
		}
	}
}

func (c *templateChecker) variable(name string) *variable {
	for i := range slices.Backward(c.variables) {
		if c.variables[i].name == name {
			return &c.variables[i]
		}
	}
	return nil
}

// declaredAfter reports whether a name means none of the first so many variables.
func (c *templateChecker) declaredAfter(name string, outer int) bool {
	return slices.ContainsFunc(c.variables[outer:], func(v variable) bool { return v.name == name })
}

func spanOf(start parse.Pos, text string) span { return span{int(start), int(start) + len(text)} }
