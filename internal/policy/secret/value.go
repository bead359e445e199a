package secret

import "reflect"

// maxDepth ends a walk through a value that points to itself. JSON nests no deeper.
const maxDepth = 10_000

// An editor is applied to the strings of a value.
type editor struct {
	text func(string) string
	// alone is for what prr acts on, which no password from elsewhere may change.
	alone func(string) string
}

// Value hides the secrets in every string that pointer leads to, through exported fields, lists,
// maps and their keys. A []byte is not a string. A constant, and a field tagged `screen:"alone"`,
// loses only the providers' keys and the secrets that it shows by itself.
func (s *Screen) Value(pointer any) {
	if s == nil {
		return
	}
	// A late string may give away a value that an early one holds, so all are read before any is changed.
	hasSecret := false
	read := func(text string) string {
		hasSecret = s.Text(text) != text || hasSecret
		return text
	}
	rewrite(reflect.ValueOf(pointer), editor{read, read}, maxDepth)
	if hasSecret {
		rewrite(reflect.ValueOf(pointer), editor{s.Text, s.textAlone}, maxDepth)
	}
}

func (s *Screen) textAlone(text string) string {
	if s.Text(text) == text {
		return text
	}
	s.mu.RLock()
	fresh := New(s.keys)
	s.mu.RUnlock()
	fresh.sparesWords = s.sparesWords
	return fresh.Text(text)
}

// rewrite edits the strings in v, and reports whether any changed. It writes only where one did,
// so that a clean value can be shared with its readers.
func rewrite(v reflect.Value, edit editor, depth int) (changed bool) {
	if depth == 0 {
		return false
	}
	switch v.Kind() {
	case reflect.String:
		if v.Type() != reflect.TypeFor[string]() { // a string with a type of its own is a constant
			edit.text = edit.alone
		}
		if edited := edit.text(v.String()); edited != v.String() && v.CanSet() {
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
			edit := edit
			if field.Tag.Get("screen") == "alone" || field.Tag.Get("enum") != "" {
				edit.text = edit.alone
			}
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

func rewriteMap(v reflect.Value, edit editor, depth int) (changed bool) {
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
func rewriteCopy(v reflect.Value, edit editor, depth int) (reflect.Value, bool) {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied, rewrite(copied, edit, depth-1)
}
