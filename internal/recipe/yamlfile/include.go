package yamlfile

import (
	"reflect"
	"strings"

	"example.com/prr/schema"
)

// readText returns the name and the text of the file that a {file:} refers to.
type readText func(path schema.Name) (name, text string, err error)

// Include replaces each {file: PATH} that stands where the type has a text with that file's text.
// The keys of a step's kind are not known yet, so any such mapping below them is taken for a text.
// If the tree outgrows the limits, ok is false and the tree must not be used.
func Include(root *Node, t reflect.Type, read readText) (problems schema.Problems, ok bool) {
	in := includer{read: read}
	root.walk(func(n *Node) {
		for _, entry := range n.Entries {
			in.count(entry.Key.Value, entry.Key.Pos)
		}
		in.count(n.Value, n.Pos)
	})
	in.typed(root, t)
	if in.refusal != nil {
		return in.refusal, false
	}
	return in.problems, true
}

type includer struct {
	collector
	budget
	read    readText
	refusal schema.Problems
}

func (in *includer) count(text string, pos schema.Pos) {
	if excess := in.spend(text); excess != "" && in.refusal == nil {
		in.refusal = schema.Problems{{Pos: pos, Message: excess}}
	}
}

func (in *includer) typed(n *Node, t reflect.Type) {
	if n == nil {
		return
	}
	switch ShapeOf(t) {
	case ShapeText:
		in.replace(n)
	case ShapeKeys:
		for _, key := range Keys(t) {
			in.typed(n.Get(key.Name), key.GoType)
		}
	case ShapeStep:
		in.step(n)
	case ShapeList, ShapeNamed, ShapeMap:
		for _, child := range n.children() {
			in.typed(child, Elem(t))
		}
	}
}

func (in *includer) step(n *Node) {
	for _, kind := range StepKinds(n) {
		for _, entry := range kind.Value.Entries {
			switch path := kind.Key.Value + "." + entry.Key.Value; {
			case entry.Key.Value == "steps" && entry.Value.Kind == List:
				in.typed(entry.Value, reflect.TypeFor[[]schema.Step]())
			case path == "use.recipe" && entry.Value.Get("steps") != nil:
				in.typed(entry.Value, reflect.TypeFor[schema.Recipe]())
			case path == "use.inputs" || path == "let.values" || path == "command.env" || path == "reproduce.env": // their keys are names, and "file" is a valid one
				for _, value := range entry.Value.children() {
					in.untyped(value)
				}
			case !entry.Free():
				in.untyped(entry.Value)
			}
		}
	}
}

func (in *includer) untyped(n *Node) {
	in.replace(n)
	for _, child := range n.children() {
		in.untyped(child)
	}
}

// NamesFile reports whether a node is {file: PATH}, with or without "literal".
func (n *Node) NamesFile() bool {
	return n.Get("file").Is(Scalar) && (len(n.Entries) == 1 || len(n.Entries) == 2 && n.Get("literal") != nil)
}

func (in *includer) replace(n *Node) {
	if !n.NamesFile() || in.refusal != nil {
		return
	}
	path, literal := n.Get("file"), false
	if written := n.Get("literal"); written != nil {
		in.problems = append(in.problems, Tree{}.decode(written, slot{label: `"literal"`, pos: written.Pos}, &literal)...)
	}
	name, text, err := in.read(schema.Name{Value: path.Value, Pos: path.Pos})
	if err != nil {
		in.add(path.Pos, "%v", err)
		*n = Node{Kind: Broken, Pos: n.Pos}
		return
	}
	if literal { // as a template that prints it, so that the resolved recipe needs no other mark
		text = strings.ReplaceAll(text, "{{", `{{"{{"}}`)
	}
	in.count(text, path.Pos)
	*n = Node{Kind: Scalar, Pos: schema.Pos{File: name, Line: 1, Column: 1}, Value: text, tag: tagString, reference: new(n.Pos)}
}

// children returns a list's items, or the values of a mapping's keys that are not free.
func (n *Node) children() []*Node {
	if n.Kind == List {
		return n.Items
	}
	var values []*Node
	for _, entry := range n.Entries {
		if !entry.Free() {
			values = append(values, entry.Value)
		}
	}
	return values
}

func (n *Node) walk(visit func(*Node)) {
	visit(n)
	for _, item := range n.Items {
		item.walk(visit)
	}
	for _, entry := range n.Entries {
		entry.Value.walk(visit)
	}
}
