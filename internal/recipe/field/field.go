// Package field reads values for the typed fields that recipes declare: inputs, and fields of replies.
package field

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

const (
	maxShown = 60
	// maxExact is the greatest whole number that JSON carries exactly.
	maxExact = 1 << 53
)

// Read gives a value the field's type and checks it. It accepts the ways that people and models
// spell a value, such as "3" for 3 and "go" for "GO", and returns a string, int, float64, bool or []any.
func Read(f schema.Field, value any) (any, error) {
	if f.Type == schema.KindList {
		return readList(f, value)
	}
	text, ok := scalar(value)
	if !ok {
		return nil, fmt.Errorf("must be %s", Describe(f))
	}
	switch f.Type {
	case schema.KindBool:
		return readBool(text)
	case schema.KindInt, schema.KindNumber:
		return readNumber(f, text)
	default:
		if text == "" && f.Default == "" {
			return "", nil // stands for "not given", whatever the enum or pattern
		}
		if len(f.Enum) == 0 && !within(f, float64(utf8.RuneCountInString(text))) {
			return nil, misfit(f, text)
		}
		return readString(f, text)
	}
}

func scalar(value any) (string, bool) {
	switch v := value.(type) {
	case string:
		return v, true
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64), true
	case bool, int, json.Number:
		return fmt.Sprint(v), true
	}
	return "", false
}

func readBool(text string) (any, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return nil, fmt.Errorf("must be true or false, not %q", plaintext.Line(text, maxShown))
}

func readNumber(f schema.Field, text string) (any, error) {
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	listed := slices.ContainsFunc(f.Enum, func(choice string) bool {
		c, err := strconv.ParseFloat(choice, 64)
		return err == nil && c == n
	})
	switch {
	case err != nil, math.IsNaN(n), math.Abs(n) > maxExact, !within(f, n), len(f.Enum) > 0 && !listed:
		return nil, misfit(f, text)
	case f.Type == schema.KindNumber:
		return n, nil
	case n != math.Trunc(n):
		return nil, misfit(f, text)
	}
	return int(n), nil
}

func readString(f schema.Field, text string) (any, error) {
	if len(f.Enum) > 0 && !slices.Contains(f.Enum, text) {
		i := slices.IndexFunc(f.Enum, func(choice string) bool { return fold(choice) == fold(text) })
		if i < 0 {
			return nil, misfit(f, text)
		}
		text = f.Enum[i]
	}
	if matched, err := regexp.MatchString(f.Pattern.Value, text); err != nil || !matched {
		return nil, misfit(f, text)
	}
	return text, nil
}

func fold(word string) string {
	return strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(strings.Trim(word, " \t\n*`.")))
}

func readList(f schema.Field, value any) (any, error) {
	items, isList := value.([]any)
	if !isList && value != "" {
		items = []any{value}
	}
	list := make([]any, len(items))
	for i, item := range items {
		text, ok := scalar(item)
		if !ok {
			return nil, errors.New("must be a list of strings")
		}
		var err error
		if list[i], err = readString(f, text); err != nil {
			return nil, err
		}
	}
	if !within(f, float64(len(list))) {
		return nil, fmt.Errorf("must be %s, but has %d", Describe(f), len(list))
	}
	return list, nil
}

func within(f schema.Field, n float64) bool {
	return (f.Min == nil || n >= *f.Min) && (f.Max == nil || n <= *f.Max)
}

func misfit(f schema.Field, text string) error {
	return fmt.Errorf("must be %s, not %q", Describe(f), plaintext.Line(text, maxShown))
}
