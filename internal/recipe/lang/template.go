package lang

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"text/template"
	"text/template/parse"

	"example.com/prr/schema"
)

const templateName = "text"

// The functions that checking adds to a template. No source can name them.
const (
	loopFunction  = "_loop"
	printFunction = "_print"
)

var (
	rangeAction = &function{params: "N VALUE", run: lastFirst(spendOnLoop)}
	printAction = &function{params: "VALUE", effort: builds, run: printValues("")}
)

// Template is a checked text.
type Template struct {
	source string
	// tree is nil if the source has no action.
	tree      *parse.Tree
	functions map[string]*function
	uses      []Use
	warnings  []Mistake
}

// CompileTemplate checks a text. The members of scope are the fields of its dot and of $.
// The Template is nil if there are mistakes.
func CompileTemplate(source string, scope schema.Type) (*Template, []Mistake) {
	if !strings.Contains(source, "{{") {
		return &Template{source: source}, nil
	}
	c := &templateChecker{
		checker:   checker{source: source, scope: scope, template: true},
		functions: map[string]*function{loopFunction: rangeAction, printFunction: printAction},
		counted:   1,
		carried:   map[*Use][]*Use{},
		fenced:    map[*Use][]*Use{},
	}
	tree, ok := c.parse()
	if !ok {
		return nil, c.mistakes
	}
	c.dot = c.root()
	c.variables = []variable{{"$", c.dot}}
	c.reassigned = reassignedVariables(tree.Root, map[string]bool{})
	c.block(tree.Root)
	if len(c.mistakes) > 0 {
		return nil, c.sortedMistakes()
	}
	for standIn := range c.carried {
		c.spreadUnfenced(standIn)
	}
	return &Template{source: source, tree: tree, functions: c.functions, uses: c.allUses(), warnings: c.warnings}, nil
}

// Uses returns the places where the template reads the scope.
func (t *Template) Uses() []Use { return t.uses }

// Warnings returns what is likely to be wrong, though the template can be rendered.
func (t *Template) Warnings() []Mistake { return t.warnings }

// Render fills in the template. Values are printed as they are, and never read as templates.
func (t *Template) Render(env Env) (string, error) {
	if t.tree == nil {
		return t.source, nil
	}
	m := &meter{vars: env.Vars}
	functions := make(template.FuncMap, len(t.functions))
	for name, f := range t.functions {
		functions[name] = func(args ...any) (any, error) { return m.call(f, args) }
	}
	bound, err := template.New(templateName).Option("missingkey=error").Funcs(functions).AddParseTree(templateName, t.tree)
	if err != nil {
		return "", err
	}
	var out boundedText
	err = bound.Execute(&out, env.Vars)
	if inside, ok := errors.AsType[callError](err); ok {
		return "", inside.error
	} else if failure, ok := errors.AsType[template.ExecError](err); ok {
		// The checker leaves one way to get here: a field of something that is not there.
		_, place, _ := strings.Cut(failure.Error(), " at <")
		return "", fmt.Errorf("a value is missing, as the first of an empty list is; guard it with {{ with }} or {{ if }} (at <%s)", place)
	} else if err != nil {
		return "", err
	}
	return out.text.String(), nil
}

type boundedText struct{ text strings.Builder }

func (b *boundedText) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > maxText {
		return 0, errTooMuchText
	}
	return b.text.Write(p)
}

// pipeInto adds a last command to a pipeline.
func pipeInto(pipe *parse.PipeNode, function string, args ...parse.Node) {
	name := parse.NewIdentifier(function).SetPos(pipe.Pos)
	pipe.Cmds = append(pipe.Cmds, &parse.CommandNode{NodeType: parse.NodeCommand, Pos: pipe.Pos, Args: append([]parse.Node{name}, args...)})
}

func numberNode(n int) parse.Node {
	return &parse.NumberNode{NodeType: parse.NodeNumber, IsInt: true, Int64: int64(n), Text: strconv.Itoa(n)}
}
