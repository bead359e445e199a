package jsonschema

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// ForJSON describes the JSON form of root, from the tags json, enum and doc. Its objects are open, so that
// it also accepts the output of a later version that has more fields. Lists and maps are never null.
func ForJSON(title string, root reflect.Type) ([]byte, error) {
	d := &describer{definitions: map[string]*node{}, names: map[reflect.Type]string{}}
	if root.Kind() != reflect.Struct {
		return nil, fmt.Errorf("the schema %q needs a struct, not %s", title, root)
	}
	top := d.object(root)
	if d.err != nil {
		return nil, d.err
	}
	top.Definitions = d.definitions
	return document(title, top)
}

type describer struct {
	definitions map[string]*node
	names       map[reflect.Type]string
	err         error
}

func (d *describer) value(t reflect.Type, enum []string) *node {
	switch kind := t.Kind(); {
	case kind == reflect.String:
		return ofType("string").allowOnly(enum)
	case kind == reflect.Bool:
		return ofType("boolean")
	case kind >= reflect.Int && kind <= reflect.Uint64:
		return ofType("integer")
	case kind == reflect.Float32 || kind == reflect.Float64:
		return ofType("number")
	case kind == reflect.Pointer:
		return d.value(t.Elem(), enum).orNull()
	case kind == reflect.Slice:
		return &node{Type: types{"array"}, Items: d.value(t.Elem(), enum)}
	case kind == reflect.Map:
		return &node{Type: types{"object"}, AdditionalProperties: d.value(t.Elem(), enum)}
	case kind == reflect.Struct:
		return d.named(t)
	case kind != reflect.Interface:
		d.err = fmt.Errorf("the Go type %s has no JSON Schema", t)
	}
	return &node{}
}

// named refers to a struct by its name, so that code generators give it one type.
func (d *describer) named(t reflect.Type) *node {
	name, known := d.names[t]
	if !known {
		name = t.Name()
		if name == "" || d.definitions[name] != nil {
			name = fmt.Sprintf("Object%d", len(d.names))
		}
		d.names[t], d.definitions[name] = name, &node{}
		d.definitions[name] = d.object(t)
	}
	return reference(name)
}

func (d *describer) object(t reflect.Type) *node {
	object := &node{Type: types{"object"}, Properties: map[string]*node{}}
	for _, field := range reflect.VisibleFields(t) {
		tag := strings.Split(field.Tag.Get("json"), ",")
		if tag[0] == "" || tag[0] == "-" {
			continue
		}
		var enum []string
		if values := field.Tag.Get("enum"); values != "" {
			enum = strings.Split(values, ",")
		}
		property := d.value(field.Type, enum)
		property.Description = field.Tag.Get("doc")
		object.Properties[tag[0]] = property
		if !slices.Contains(tag, "omitempty") && !slices.Contains(tag, "omitzero") {
			object.Required = append(object.Required, tag[0])
		}
	}
	return object
}
