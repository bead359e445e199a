package yamlfile

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"example.com/prr/schema"
)

// Shape is how a Go type is written in YAML. Its value is the word that a reference page uses.
type Shape string

// The shapes. ShapeNamed is a slice written as a mapping, and ShapeKeys a struct.
const (
	ShapeString   Shape = "string"
	ShapeBool     Shape = "true or false"
	ShapeInt      Shape = "whole number"
	ShapeNumber   Shape = "number"
	ShapeDuration Shape = "duration"
	ShapeExpr     Shape = "expression"
	ShapeCond     Shape = "condition"
	ShapeIntExpr  Shape = "whole number or expression"
	ShapeText     Shape = "text"
	ShapeGiven    Shape = "text, expression or list of texts"
	ShapeNames    Shape = "name or list of names"
	ShapeStep     Shape = "step"
	ShapeList     Shape = "list"
	ShapeNamed    Shape = "mapping by name"
	ShapeMap      Shape = "mapping by key"
	ShapeKeys     Shape = "mapping"
	ShapeAny      Shape = "any value"
	// ShapeNone is a type that cannot be read from YAML.
	ShapeNone Shape = "unsupported"
)

// ShapeOf returns the shape of a type. A pointer has that of what it points to.
func ShapeOf(t reflect.Type) Shape {
	switch t {
	case reflect.TypeFor[schema.Name]():
		return ShapeString
	case reflect.TypeFor[schema.Names]():
		return ShapeNames
	case reflect.TypeFor[schema.Expr]():
		return ShapeExpr
	case reflect.TypeFor[schema.Cond]():
		return ShapeCond
	case reflect.TypeFor[schema.Int]():
		return ShapeIntExpr
	case reflect.TypeFor[schema.Text]():
		return ShapeText
	case reflect.TypeFor[schema.Given]():
		return ShapeGiven
	case reflect.TypeFor[schema.Step]():
		return ShapeStep
	case reflect.TypeFor[time.Duration]():
		return ShapeDuration
	}
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return ShapeOf(t.Elem())
	case kind == reflect.String:
		return ShapeString
	case kind == reflect.Bool:
		return ShapeBool
	case kind >= reflect.Int && kind <= reflect.Int64:
		return ShapeInt
	case kind == reflect.Float32 || kind == reflect.Float64:
		return ShapeNumber
	case kind == reflect.Slice && marked(t.Elem(), "key") != nil:
		return ShapeNamed
	case kind == reflect.Slice:
		return ShapeList
	case kind == reflect.Map && t.Key().Kind() == reflect.String:
		return ShapeMap
	case kind == reflect.Struct:
		return ShapeKeys
	case kind == reflect.Interface && t.NumMethod() == 0:
		return ShapeAny
	}
	return ShapeNone
}

// Elem returns the type of what is written as each item or value of a slice or a map.
func Elem(t reflect.Type) reflect.Type {
	elem := indirect(t).Elem()
	if index := marked(elem, "value"); index != nil {
		return elem.FieldByIndex(index).Type
	}
	return elem
}

// TakesScalar reports whether a struct may also be written as one plain value.
func TakesScalar(t reflect.Type) bool { return marked(indirect(t), "scalar") != nil }

// TakesText reports whether that plain value is a text, which may come from a file.
func TakesText(t reflect.Type) bool {
	return TakesScalar(t) && ShapeOf(indirect(t).FieldByIndex(marked(indirect(t), "scalar")).Type) == ShapeText
}

// Key describes one key of a tagged struct.
type Key struct {
	Name string
	Doc  string
	// Default is YAML, or empty if there is none.
	Default  string
	Enum     []string
	Required bool
	Min, Max *float64
	// Type says in a few words what the key holds, such as "text" or "list of steps".
	Type string
	// GoType is the type of the struct's field.
	GoType reflect.Type

	index []int
}

// Keys returns the keys of a tagged struct, or of a pointer to one, in order. Embedded structs add theirs.
func Keys(t reflect.Type) []Key {
	all := fields(indirect(t))
	keys := make([]Key, 0, len(all))
	for _, field := range all {
		name, options := yamlTag(field)
		if name == "" || name == "-" {
			continue
		}
		key := Key{
			Name: name, Doc: field.Tag.Get("doc"), Default: field.Tag.Get("default"),
			Required: slices.Contains(options, "required"), Min: bound(field, "min"), Max: bound(field, "max"),
			Type: cmp.Or(field.Tag.Get("written"), typeWord(field.Type)), GoType: field.Type, index: field.Index,
		}
		if enum := field.Tag.Get("enum"); enum != "" {
			key.Enum = strings.Split(enum, ",")
		}
		keys = append(keys, key)
	}
	return keys
}

var stepKeys = sync.OnceValue(func() []string { return keyNames(Keys(reflect.TypeFor[schema.Step]())) })

func keyNames(keys []Key) []string {
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = key.Name
	}
	return names
}

func typeWord(t reflect.Type) string {
	shape := ShapeOf(t)
	if shape != ShapeList {
		return string(shape)
	}
	if TakesText(Elem(t)) {
		return "list of texts"
	}
	switch item := ShapeOf(Elem(t)); item {
	case ShapeString, ShapeText, ShapeStep, ShapeKeys, ShapeExpr, ShapeCond, ShapeInt, ShapeNumber:
		return "list of " + string(item) + "s"
	}
	return string(ShapeList)
}

func indirect(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

// fieldsByType holds the exported fields of each struct type seen so far.
var fieldsByType sync.Map

func fields(t reflect.Type) []reflect.StructField {
	if t.Kind() != reflect.Struct {
		return nil
	}
	if known, ok := fieldsByType.Load(t); ok {
		return known.([]reflect.StructField)
	}
	exported := slices.DeleteFunc(reflect.VisibleFields(t), func(f reflect.StructField) bool { return !f.IsExported() })
	fieldsByType.Store(t, exported)
	return exported
}

func yamlTag(field reflect.StructField) (name string, options []string) {
	parts := strings.Split(field.Tag.Get("yaml"), ",")
	return parts[0], parts[1:]
}

// marked returns the index of the field that is tagged ",key", ",value", ",scalar" or ",pos", or nil.
func marked(t reflect.Type, option string) []int {
	for _, field := range fields(t) {
		if _, options := yamlTag(field); slices.Contains(options, option) {
			return field.Index
		}
	}
	return nil
}

func bound(field reflect.StructField, tag string) *float64 {
	number, err := strconv.ParseFloat(field.Tag.Get(tag), 64)
	if err != nil {
		return nil
	}
	return &number
}
