package lang

import (
	"bytes"
	"encoding"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"example.com/prr/schema"
)

// Value returns a copy of v made of string, int, float64, bool, nil, []any and map[string]any.
// Structs give the fields that have a json tag. Nil slices and maps become empty ones.
func Value(v any) any {
	switch v.(type) {
	case nil, string, int, float64, bool:
		return v
	}
	return plain(reflect.ValueOf(v))
}

func plain(v reflect.Value) any {
	switch {
	case v.CanInt():
		return int(v.Int())
	case v.CanUint():
		return int(v.Uint())
	case v.CanFloat():
		return v.Float()
	}
	switch v.Kind() {
	case reflect.String:
		return v.String()
	case reflect.Bool:
		return v.Bool()
	case reflect.Pointer, reflect.Interface:
		return plain(v.Elem())
	case reflect.Slice, reflect.Array:
		list := make([]any, v.Len())
		for i := range list {
			list[i] = plain(v.Index(i))
		}
		return list
	case reflect.Map:
		object := make(map[string]any, v.Len())
		for key, member := range v.Seq2() {
			object[display(plain(key))] = plain(member)
		}
		return object
	case reflect.Struct:
		if v.CanInterface() && v.Type().Implements(reflect.TypeFor[encoding.TextMarshaler]()) {
			text, _ := v.Interface().(encoding.TextMarshaler).MarshalText() // one that has no text is empty
			return string(text)
		}
		return plainStruct(v)
	}
	return nil
}

func plainStruct(v reflect.Value) map[string]any {
	fields := taggedFields(v.Type())
	object := make(map[string]any, len(fields))
	for _, field := range fields {
		// A field of a nil embedded pointer is the zero Value, which gives nil.
		member, _ := v.FieldByIndexErr(field.Index)
		object[field.Name] = plain(member)
	}
	return object
}

var fieldsByType sync.Map

// taggedFields returns a struct's fields under their JSON names.
func taggedFields(t reflect.Type) []reflect.StructField {
	if known, ok := fieldsByType.Load(t); ok {
		return known.([]reflect.StructField)
	}
	var fields []reflect.StructField
	for _, field := range reflect.VisibleFields(t) {
		field.Name, _, _ = strings.Cut(field.Tag.Get("json"), ",")
		if field.Name != "" && field.Name != "-" {
			fields = append(fields, field)
		}
	}
	fieldsByType.Store(t, fields)
	return fields
}

// Zero returns the empty value of a type. An object has all its members.
func Zero(t schema.Type) any {
	switch t.Kind {
	case schema.KindString:
		return ""
	case schema.KindInt:
		return 0
	case schema.KindNumber:
		return 0.0
	case schema.KindBool:
		return false
	case schema.KindList:
		return []any{}
	case schema.KindObject:
		return Fill(t, map[string]any{})
	}
	return nil
}

// Fill returns a copy of a plain value in which whatever is missing or nil has its zero value.
// Whole numbers that JSON made float64 become int again where the type says so.
func Fill(t schema.Type, v any) any {
	switch v := v.(type) {
	case nil:
		return Zero(t)
	case float64:
		if whole, ok := wholeNumber(v); ok && t.Kind == schema.KindInt {
			return whole
		}
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = Fill(elem(t), item)
		}
		return list
	case map[string]any:
		object := make(map[string]any, max(len(v), len(t.Members)))
		maps.Copy(object, v)
		for _, m := range t.Members {
			object[m.Name] = Fill(m.Type, v[m.Name])
		}
		return object
	}
	return v
}

func wholeNumber(f float64) (int, bool) {
	const maxExact = 1 << 53
	return int(f), f == math.Trunc(f) && math.Abs(f) <= maxExact
}

// conform returns a plain value as the given kind, or an error if it is another.
func conform(v any, want schema.Kind) (any, error) {
	got := kindOf(v)
	if f, ok := v.(float64); ok && want == schema.KindInt {
		if whole, ok := wholeNumber(f); ok {
			return whole, nil
		}
	}
	if got == want || want == schema.KindAny || got == schema.KindInt && want == schema.KindNumber {
		return v, nil
	}
	return nil, fmt.Errorf("got %s where %s is needed", describe(of(got)), describe(of(want)))
}

func kindOf(v any) schema.Kind {
	switch v.(type) {
	case nil:
		return kindNil
	case string:
		return schema.KindString
	case int:
		return schema.KindInt
	case float64:
		return schema.KindNumber
	case bool:
		return schema.KindBool
	case []any:
		return schema.KindList
	case map[string]any:
		return schema.KindObject
	}
	return schema.KindAny
}

// display returns a value as a template prints it: nothing for nil, a simple list with commas, the rest as JSON.
func display(v any) string {
	switch v := v.(type) {
	case nil:
		return ""
	case string:
		return v
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case []any:
		if slices.ContainsFunc(v, isContainer) {
			return toJSON(v, "")
		}
		return strings.Join(displayAll(v), ", ")
	case map[string]any:
		return toJSON(v, "")
	}
	return fmt.Sprint(v)
}

func displayAll(values []any) []string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = display(v)
	}
	return texts
}

func isContainer(v any) bool {
	return kindOf(v) == schema.KindList || kindOf(v) == schema.KindObject
}

// toJSON writes a value that the meter has weighed, and so holds no number that JSON lacks.
func toJSON(v any, indent string) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(v)
	return strings.TrimSuffix(out.String(), "\n")
}
