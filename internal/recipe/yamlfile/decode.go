package yamlfile

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

// Decode reads one YAML file into a pointer to a tagged struct, and returns every mistake in it.
// A file that holds only comments is a mistake if the struct has a required key.
func Decode(name string, data []byte, into any) schema.Problems {
	text, err := Text(data)
	if err != nil {
		return schema.Problems{{Pos: schema.Pos{File: name}, Message: err.Error()}}
	}
	files := map[string]string{name: text}
	root, problems := Parse(name, text)
	if root != nil {
		if refusal := Precheck(root, reflect.TypeOf(into)); refusal != nil {
			return Annotate(refusal, files)
		}
		problems = append(problems, Tree{Root: root, Files: files}.Decode(into)...)
	}
	return Annotate(problems, files)
}

// Precheck returns the one problem that makes it pointless to read a file as the type: that the file
// is empty, is no mapping, or has a newer version.
func Precheck(root *Node, t reflect.Type) schema.Problems {
	if t == nil || ShapeOf(t) != ShapeKeys {
		return nil
	}
	var c collector
	var required []string
	for _, key := range Keys(t) {
		if key.Required {
			required = append(required, key.Name)
		}
		if version := root.Get(key.Name); key.Name == "version" && key.Max != nil && version != nil {
			if number, ok := wholeNumber(version); ok && float64(number) > *key.Max {
				c.add(version.Pos, "version %d is newer than this prr, which reads up to version %v; upgrade prr", number, *key.Max)
			}
		}
	}
	switch {
	case root.Kind == Null && required != nil:
		c.add(root.Pos, "the file is empty; it needs %s", strings.Join(required, ", "))
	case root.Kind == Scalar || root.Kind == List:
		c.add(root.Pos, `the file must hold "key: value" lines, not %s`, describe(root))
	}
	return c.problems
}

// Tree is a document, perhaps put together from several files.
type Tree struct {
	Root *Node
	// Files holds the text of each file, by the name in its positions.
	Files map[string]string
	// Partial says that required keys may be missing.
	Partial bool
	// Label is what messages call the root, if it is not a whole file.
	Label string
}

// Decode reads the tree into a pointer to a tagged struct, and returns every mistake in it.
func (t Tree) Decode(into any) schema.Problems {
	return t.decode(t.Root, slot{label: cmp.Or(t.Label, "the file"), pos: t.Root.Pos}, into)
}

func (t Tree) decode(n *Node, at slot, into any) schema.Problems {
	d := decoder{tree: t}
	if target := reflect.ValueOf(into); target.Kind() != reflect.Pointer || target.IsNil() {
		d.add(at.pos, "%s cannot be read into %T, which points to nothing", at.label, into)
	} else {
		d.value(n, target.Elem(), at)
	}
	return Annotate(d.problems, t.Files)
}

// slot is where a value is written.
type slot struct {
	// label names it in messages, and pos is the place of its key.
	label string
	pos   schema.Pos
	key   Key
}

func slotOf(name schema.Name, key Key) slot {
	return slot{label: fmt.Sprintf("%q", name.Value), pos: name.Pos, key: key}
}

type decoder struct {
	collector
	tree Tree
}

func (d *decoder) value(n *Node, v reflect.Value, at slot) {
	shape := ShapeOf(v.Type())
	switch {
	case n.Kind == Broken || d.full():
	case shape == ShapeGiven && n.Kind == List:
		d.value(n, v.FieldByName("Items"), at)
	case shape == ShapeGiven:
		d.value(n, v.FieldByName("Text"), at)
	case n.reference != nil && shape != ShapeText && !TakesText(v.Type()):
		d.add(*n.reference, "%s cannot come from a file; only a text can", at.label)
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.value(n, v.Elem(), at)
	case shape == ShapeKeys:
		d.object(n, v, at)
	case shape == ShapeStep:
		d.step(n, v, at)
	case shape == ShapeNames && n.Kind == Scalar:
		d.list(&Node{Kind: List, Items: []*Node{n}}, v, at)
	case shape == ShapeNames || shape == ShapeList:
		d.list(n, v, at)
	case shape == ShapeNamed:
		d.named(n, v, at)
	case shape == ShapeMap:
		d.dictionary(n, v, at)
	case shape == ShapeAny:
		d.untyped(n, v, at)
	case shape == ShapeNone:
		d.add(n.Pos, "%s cannot be read into the Go type %s", at.label, v.Type())
	default:
		d.scalar(n, v, shape, at)
	}
}

func (d *decoder) object(n *Node, v reflect.Value, at slot) {
	if index := marked(v.Type(), "pos"); index != nil {
		v.FieldByIndex(index).Set(reflect.ValueOf(n.Pos))
	}
	if index := marked(v.Type(), "scalar"); index != nil && n.Kind == Scalar {
		d.value(n, v.FieldByIndex(index), at)
		return
	}
	keys := Keys(v.Type())
	if n.Kind != Mapping && n.Kind != Null {
		d.mismatch(n, at, "a mapping with the keys "+strings.Join(keyNames(keys), ", "))
		return
	}
	written, misspelt := d.sortEntries(n, keys)
	for _, key := range keys {
		field := v.FieldByIndex(key.index)
		if entry, ok := written[key.Name]; ok && !absent(entry.Value, key) {
			d.value(asDeclared(entry, v), field, slotOf(entry.Key, key))
			continue
		} else if ok && (ShapeOf(key.GoType) == ShapeText || TakesText(key.GoType)) {
			d.warnIfCut(entry.Value)
		}
		if key.Required && !misspelt[key.Name] && !d.tree.Partial {
			d.add(at.pos, "%s needs %q", at.label, key.Name)
		}
		d.fillDefault(field, key, at.pos)
	}
}

// asDeclared returns an entry's value. In the default of a field that holds strings, numbers such as 1.20 keep their spelling.
func asDeclared(entry Entry, object reflect.Value) *Node {
	if object.Type() != reflect.TypeFor[schema.Field]() || entry.Key.Value != "default" {
		return entry.Value
	}
	if kind := object.Interface().(schema.Field).Type; kind == schema.KindString || kind == schema.KindList {
		entry.Value.walk(func(n *Node) {
			if n.tag == tagInt || n.tag == tagFloat {
				n.tag = tagString
			}
		})
	}
	return entry.Value
}

// sortEntries reports a mapping's unknown keys, and returns the known ones and those that seem misspelt.
func (d *decoder) sortEntries(n *Node, keys []Key) (written map[string]Entry, misspelt map[string]bool) {
	written, misspelt = map[string]Entry{}, map[string]bool{}
	names := keyNames(keys)
	for _, entry := range n.Entries {
		if slices.Contains(names, entry.Key.Value) {
			written[entry.Key.Value] = entry
		} else if !entry.Free() && !d.full() {
			message, meant := unknownKey(entry.Key.Value, names)
			d.add(entry.Key.Pos, "%s", message)
			misspelt[meant] = true
		}
	}
	return written, misspelt
}

// unknownKey describes the mistake, and returns the key that was most likely meant, or "".
func unknownKey(key string, names []string) (message, meant string) {
	if name, value, joined := strings.Cut(key, ":"); joined && slices.Contains(names, name) {
		return fmt.Sprintf(needsSpace, name, value), name
	}
	message = plaintext.Unknown("key", key, names)
	if key == "if" && !slices.Contains(names, "fail-if") {
		message += `; a step's "if" goes beside its id`
	}
	return message, plaintext.Nearest(key, names)
}

// absent reports whether a value counts as not written. A blank condition does not: it would always hold.
func absent(n *Node, key Key) bool {
	return n.Kind == Null && (n.Value != "" || ShapeOf(key.GoType) != ShapeCond)
}

// fillDefault sets a field whose key is absent. Its place is that of the mapping which lacks it.
func (d *decoder) fillDefault(field reflect.Value, key Key, pos schema.Pos) {
	if key.Default != "" {
		n, _ := Parse("", key.Default)
		if n == nil {
			d.add(pos, "the default of %q is not valid YAML", key.Name)
			return
		}
		n.walk(func(n *Node) { n.Pos = pos })
		d.value(n, field, slotOf(schema.Name{Value: key.Name, Pos: pos}, key))
	} else if field.Kind() == reflect.Struct && ShapeOf(key.GoType) == ShapeKeys {
		for _, inner := range Keys(key.GoType) {
			d.fillDefault(field.FieldByIndex(inner.index), inner, pos)
		}
	}
}

// step reads the keys that every step has, and keeps the rest until their kind is known.
func (d *decoder) step(n *Node, v reflect.Value, at slot) {
	kinds := StepKinds(n)
	tree := d.tree
	step := v.Addr().Interface().(*schema.Step)
	step.Decode = func(kind string, into any) schema.Problems {
		for _, entry := range kinds {
			if entry.Key.Value == kind {
				return tree.decode(entry.Value, slotOf(entry.Key, Key{}), into)
			}
		}
		return tree.decode(&Node{Pos: n.Pos}, slotOf(schema.Name{Value: kind, Pos: n.Pos}, Key{}), into)
	}
	if n.Kind != Mapping {
		d.mismatch(n, at, "a step: a mapping with an id and a kind")
		return
	}
	for _, entry := range kinds {
		step.Kinds = append(step.Kinds, entry.Key)
	}
	own := *n
	own.Entries = slices.DeleteFunc(slices.Clone(n.Entries), func(e Entry) bool { return !slices.Contains(stepKeys(), e.Key.Value) })
	d.object(&own, v, slot{label: "a step", pos: n.Pos})
}
