package secret

import "reflect"

// maxDepth ends a walk through a value that points to itself. JSON nests no deeper.
const maxDepth = 10_000

// Value hides the secrets in every string that pointer leads to, through exported fields, lists,
// maps and their keys. A []byte is not a string.
func (s *Screen) Value(pointer any) {
	if s == nil {
		return
	}
	// A late string may give away a value that an early one holds, so all are read before any is changed.
	hasSecret := false
	rewrite(reflect.ValueOf(pointer), func(text string) string {
		hasSecret = s.Text(text) != text || hasSecret
		return text
	}, maxDepth)
	if hasSecret {
		rewrite(reflect.ValueOf(pointer), s.Text, maxDepth)
	}
}

// rewrite edits the strings in v, and reports whether any changed. It writes only where one did,
// so that a clean value can be shared with its readers.
func rewrite(v reflect.Value, edit func(string) string, depth int) (changed bool) {
	if depth == 0 {
		return false
	}
	switch v.Kind() {
	case reflect.String:
		if edited := edit(v.String()); edited != v.String() && v.CanSet() {
			v.SetString(edited)
			return true
		}
	case reflect.Pointer:
		return rewrite(v.Elem(), edit, depth-1)
	case reflect.Interface:
		if v.IsNil() {
			return false
		}
		if inner, changed := rewriteCopy(v.Elem(), edit, depth); changed {
			v.Set(inner)
			return true
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() || field.Anonymous && value.Kind() == reflect.Struct {
				changed = rewrite(value, edit, depth-1) || changed
			}
		}
	case reflect.Slice, reflect.Array:
		if v.Type().Elem().Kind() == reflect.Uint8 {
			return false
		}
		for i := range v.Len() {
			changed = rewrite(v.Index(i), edit, depth-1) || changed
		}
	case reflect.Map:
		return rewriteMap(v, edit, depth)
	}
	return changed
}

func rewriteMap(v reflect.Value, edit func(string) string, depth int) (changed bool) {
	for _, key := range v.MapKeys() {
		newKey, keyChanged := rewriteCopy(key, edit, depth)
		value, valueChanged := rewriteCopy(v.MapIndex(key), edit, depth)
		if keyChanged {
			v.SetMapIndex(key, reflect.Value{})
		}
		if keyChanged || valueChanged {
			v.SetMapIndex(newKey, value)
			changed = true
		}
	}
	return changed
}

// rewriteCopy is for what cannot be set in place: the contents of maps and interfaces.
func rewriteCopy(v reflect.Value, edit func(string) string, depth int) (reflect.Value, bool) {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied, rewrite(copied, edit, depth-1)
}
