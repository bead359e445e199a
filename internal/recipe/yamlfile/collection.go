package yamlfile

import (
	"reflect"

	"example.com/prr/schema"
)

func (d *decoder) list(n *Node, v reflect.Value, at slot) {
	if n.Kind != List {
		want := "a " + typeWord(v.Type())
		if ShapeOf(v.Type()) == ShapeList {
			want += ` in [ ] or on lines that start with "- "`
		}
		d.mismatch(n, at, want)
		return
	}
	items := reflect.MakeSlice(v.Type(), 0, len(n.Items))
	for _, child := range n.Items {
		item, reported := reflect.New(v.Type().Elem()).Elem(), len(d.problems)
		d.value(child, item, slot{label: "an item of " + at.label, pos: child.Pos, key: at.key})
		// An item that could not be read at all is left out, or later checks would complain of it again.
		if child.Kind != Broken && !d.full() && (d.problems[reported:].Err() == nil || child.Kind == Mapping && isObject(item.Type())) {
			items = reflect.Append(items, item)
		}
	}
	v.Set(items)
}

func isObject(t reflect.Type) bool { return ShapeOf(t) == ShapeKeys || ShapeOf(t) == ShapeStep }

// named reads a mapping into a slice whose items hold their own keys.
func (d *decoder) named(n *Node, v reflect.Value, at slot) {
	if n.Kind != Mapping {
		d.mismatch(n, at, `a mapping of "name: ..." entries`)
		return
	}
	itemType := v.Type().Elem()
	keyIndex, valueIndex := marked(itemType, "key"), marked(itemType, "value")
	items := reflect.MakeSlice(v.Type(), 0, len(n.Entries))
	for _, entry := range n.Entries {
		if entry.Free() {
			continue
		}
		item := reflect.New(itemType).Elem()
		setName(item.FieldByIndex(keyIndex), entry.Key)
		// With no ",value" field the index is empty, and selects the item itself.
		d.value(entry.Value, item.FieldByIndex(valueIndex), slotOf(entry.Key, Key{}))
		items = reflect.Append(items, item)
	}
	v.Set(items)
}

func setName(v reflect.Value, name schema.Name) {
	if v.Kind() == reflect.String {
		v.SetString(name.Value)
	} else {
		v.Set(reflect.ValueOf(name))
	}
}

func (d *decoder) dictionary(n *Node, v reflect.Value, at slot) {
	if n.Kind != Mapping && n.Kind != Null {
		d.mismatch(n, at, `a mapping of "key: value" entries`)
		return
	}
	v.Set(reflect.MakeMapWithSize(v.Type(), len(n.Entries)))
	for _, entry := range n.Entries {
		item := reflect.New(v.Type().Elem()).Elem()
		d.value(entry.Value, item, slotOf(entry.Key, at.key))
		v.SetMapIndex(reflect.ValueOf(entry.Key.Value).Convert(v.Type().Key()), item)
	}
}

// untyped reads a value as the plain Go type that YAML gives it.
func (d *decoder) untyped(n *Node, v reflect.Value, at slot) {
	t := reflect.TypeFor[string]()
	switch _, whole := wholeNumber(n); {
	case n.Kind == Null:
		return
	case n.Kind == List:
		t = reflect.TypeFor[[]any]()
	case n.Kind == Mapping:
		t = reflect.TypeFor[map[string]any]()
	case n.tag == tagBool:
		t = reflect.TypeFor[bool]()
	case whole:
		t = reflect.TypeFor[int]()
	case n.tag == tagInt || n.tag == tagFloat:
		t = reflect.TypeFor[float64]()
	}
	typed := reflect.New(t).Elem()
	d.value(n, typed, at)
	v.Set(typed)
}
