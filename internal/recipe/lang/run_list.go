package lang

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/expr-lang/expr/vm/runtime"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

func length(m *meter, args []any) (any, error) {
	switch v := args[0].(type) {
	case string:
		return utf8.RuneCountInString(v), m.spend(len(v)/bytesReadPerStep, 1)
	case []any:
		return len(v), nil
	case map[string]any:
		return len(v), nil
	}
	return nil, fmt.Errorf("%s has no length", describe(of(kindOf(args[0]))))
}

func firstItem(_ *meter, args []any) (any, error) {
	if list := args[0].([]any); len(list) > 0 {
		return list[0], nil
	}
	return nil, nil
}

func lastItem(_ *meter, args []any) (any, error) {
	if list := args[0].([]any); len(list) > 0 {
		return list[len(list)-1], nil
	}
	return nil, nil
}

func makeList(_ *meter, args []any) (any, error) { return append([]any{}, args...), nil }

// makeObject relies on the checker, which admits only written names, each with a value.
func makeObject(_ *meter, args []any) (any, error) {
	object := map[string]any{}
	for pair := range slices.Chunk(args, 2) {
		object[pair[0].(string)] = pair[1]
	}
	return object, nil
}

func appendItem(m *meter, args []any) (any, error) {
	list := args[0].([]any)
	return slices.Concat(list, args[1:]), m.spend(len(list), 1)
}

func prependItem(m *meter, args []any) (any, error) {
	list := args[0].([]any)
	return slices.Concat(args[1:], list), m.spend(len(list), 1)
}

func concatenate(_ *meter, args []any) (any, error) {
	all := []any{}
	for _, list := range args {
		all = append(all, list.([]any)...)
	}
	return all, nil
}

func unique(_ *meter, args []any) (any, error) {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(args[0].([]any)), func(item any) bool {
		key := toJSON(item, "")
		repeated := seen[key]
		seen[key] = true
		return repeated
	}), nil
}

func holds(list []any, value any) bool {
	return slices.ContainsFunc(list, func(item any) bool { return runtime.Equal(item, value) })
}

func hasItem(_ *meter, args []any) (any, error)   { return holds(args[1].([]any), args[0]), nil }
func equalsAny(_ *meter, args []any) (any, error) { return holds(args[1:], args[0]), nil }
func differs(_ *meter, args []any) (any, error)   { return !holds(args[1:], args[0]), nil }

func withoutItems(m *meter, args []any) (any, error) {
	list := args[0].([]any)
	if err := m.spend(len(list), len(args)); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(list), func(item any) bool { return holds(args[1:], item) }), nil
}

func sortedKeys(m *meter, args []any) (any, error) {
	object := args[0].(map[string]any)
	return Value(slices.Sorted(maps.Keys(object))), m.spend(len(object), stepsPerItemBuilt)
}

func sortedValues(m *meter, args []any) (any, error) {
	object, values := args[0].(map[string]any), []any{}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		values = append(values, object[name])
	}
	return values, m.spend(len(object), stepsPerItemBuilt)
}

func checkOrder(order string) error {
	if order != "asc" && order != "desc" {
		return errors.New(plaintext.Unknown("order", order, []string{"asc", "desc"}))
	}
	return nil
}

func sortItems(m *meter, args []any) (any, error) {
	return m.sorted(args[0].([]any), args[1:], func(item any) any { return item })
}

// sortPairs sorts a list of [item, key], and returns the items.
func sortPairs(m *meter, args []any) (any, error) {
	pairs, err := m.sorted(args[0].([]any), args[1:], func(pair any) any { return pair.([]any)[1] })
	for i, pair := range pairs {
		pairs[i] = pair.([]any)[0]
	}
	return pairs, err
}

func (m *meter) sorted(list, order []any, key func(any) any) ([]any, error) {
	const stepsPerItemSorted = 16
	if err := m.spend(len(list), stepsPerItemSorted); err != nil {
		return nil, err
	}
	sign := 1
	if len(order) > 0 && order[0] != "asc" {
		if err := checkOrder(display(order[0])); err != nil {
			return nil, err
		}
		sign = -1
	}
	list = slices.Clone(list)
	slices.SortStableFunc(list, func(a, b any) int {
		switch {
		case runtime.Less(key(a), key(b)):
			return -sign
		case runtime.Less(key(b), key(a)):
			return sign
		}
		return 0
	})
	return list, nil
}

// slicePart cuts a list or a text. Negative positions count from the end, and those past an end stop there.
func slicePart(m *meter, args []any) (any, error) {
	bound := func(i, absent int) int {
		if i < len(args) {
			return args[i].(int)
		}
		return absent
	}
	switch v := args[0].(type) {
	case nil:
		return nil, nil
	case string:
		return m.characters(v, bound(1, 0), bound(2, len(v)))
	case []any:
		inside := func(position int) int {
			if position < 0 {
				return max(0, len(v)+position)
			}
			return min(position, len(v))
		}
		from := inside(bound(1, 0))
		return v[from:max(from, inside(bound(2, len(v))))], nil
	}
	return nil, fmt.Errorf("cannot slice %s", describe(of(kindOf(args[0]))))
}

func selectPath(_ *meter, args []any) (any, error) {
	value := args[0]
	for _, key := range args[1:] {
		switch owner := value.(type) {
		case []any:
			whole, err := conform(key, schema.KindInt)
			if err != nil {
				return nil, err
			}
			position := whole.(int)
			if position < -len(owner) || position >= len(owner) {
				return nil, fmt.Errorf("there is no item %d in a list of %s", position, plaintext.Count(len(owner), "item"))
			}
			value = owner[(position+len(owner))%len(owner)]
		case map[string]any:
			name, _ := key.(string)
			member, ok := owner[name]
			if !ok {
				return nil, errors.New(plaintext.Unknown("field", plaintext.Line(name, maxQuoted), slices.Sorted(maps.Keys(owner))))
			}
			value = member
		default:
			return nil, fmt.Errorf("cannot select from %s", describe(of(kindOf(value))))
		}
	}
	return value, nil
}
