package report

import (
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/prr/schema"
)

// JSON writes the whole result.
func JSON(w io.Writer, r *schema.Result, _ Options) error { return WriteJSON(w, r) }

// WriteJSON writes a value, indented and safe to print, with no null where a list or a map belongs.
func WriteJSON[T any](w io.Writer, value *T) error {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(withoutNils(reflect.ValueOf(value)).Interface()); err != nil {
		return fmt.Errorf("write JSON: %w", err)
	}
	_, err := io.WriteString(w, InertJSON(out.String()))
	return err
}

// withoutNils copies v, making each nil slice and map an empty one.
func withoutNils(v reflect.Value) reflect.Value {
	out := reflect.New(v.Type()).Elem()
	switch kind := v.Kind(); {
	case kind == reflect.Slice:
		out.Set(reflect.MakeSlice(v.Type(), v.Len(), v.Len()))
		for i := range v.Len() {
			out.Index(i).Set(withoutNils(v.Index(i)))
		}
	case kind == reflect.Map:
		out.Set(reflect.MakeMap(v.Type()))
		for key, value := range v.Seq2() {
			out.SetMapIndex(key, withoutNils(value))
		}
	case kind == reflect.Struct:
		out.Set(v)
		for i := range v.NumField() {
			// An empty list would make such a field no longer zero.
			omitted := v.Field(i).IsZero() && strings.Contains(v.Type().Field(i).Tag.Get("json"), ",omitzero")
			if out.Field(i).CanSet() && !omitted {
				out.Field(i).Set(withoutNils(v.Field(i)))
			}
		}
	case kind == reflect.Pointer && !v.IsNil():
		out.Set(withoutNils(v.Elem()).Addr())
	case kind == reflect.Interface && !v.IsNil():
		out.Set(withoutNils(v.Elem()))
	default:
		out.Set(v)
	}
	return out
}

// InertJSON spells as escapes what a terminal or a CI runner would act on. The values stay the same.
func InertJSON(text string) string {
	var out strings.Builder
	for _, r := range strings.ReplaceAll(text, "##[", `##\u005b`) {
		if r >= utf8.RuneSelf-1 && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
