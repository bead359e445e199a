package lang

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/vm/runtime"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

func toNumber(_ *meter, args []any) (any, error) {
	switch v := args[0].(type) {
	case int:
		return float64(v), nil
	case string:
		number, err := strconv.ParseFloat(strings.TrimSpace(v), 64)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return nil, fmt.Errorf("%q is not a number", plaintext.Line(v, maxQuoted))
		}
		return number, nil
	}
	return conform(args[0], schema.KindNumber)
}

func toInt(m *meter, args []any) (any, error) {
	if n, ok := args[0].(int); ok {
		return n, nil
	}
	text, _ := args[0].(string)
	if n, err := strconv.Atoi(strings.TrimSpace(text)); err == nil { // a float would lose digits
		return n, nil
	}
	number, err := toNumber(m, args)
	if err != nil {
		return nil, err
	}
	if n, ok := wholeNumber(math.Trunc(number.(float64))); ok {
		return n, nil
	}
	return nil, errNotFinite
}

// whole makes an int of what a rounding function gives as a float.
func whole(run runFunc) runFunc {
	return func(m *meter, args []any) (any, error) {
		rounded, err := run(m, args)
		if err != nil {
			return nil, err
		}
		return toInt(m, []any{rounded})
	}
}

func roundTo(_ *meter, args []any) (any, error) {
	scale := math.Pow(10, float64(args[1].(int)))
	return math.Round(runtime.ToFloat64(args[0])*scale)/scale + 0, nil // adding 0 turns -0 into 0
}

func dividing(run runFunc) runFunc {
	return func(m *meter, args []any) (any, error) {
		if runtime.Equal(args[1], 0) {
			return nil, errors.New("it divides by zero")
		}
		return run(m, args)
	}
}

func ordered(holds func(a, b any) bool) runFunc {
	return func(_ *meter, args []any) (any, error) {
		for _, arg := range args {
			if _, err := conform(arg, schema.KindNumber); err != nil {
				return nil, err
			}
		}
		return holds(args[0], args[1]), nil
	}
}
