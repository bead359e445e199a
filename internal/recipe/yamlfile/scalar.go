package yamlfile

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

// maxQuoted is how much of a wrong value a message repeats.
const maxQuoted = 40

func (d *decoder) scalar(n *Node, v reflect.Value, shape Shape, at slot) {
	if n.Kind != Scalar {
		d.notScalar(n, shape, at)
		return
	}
	switch shape {
	case ShapeString:
		if at.key.Enum != nil && !slices.Contains(at.key.Enum, n.Value) {
			d.add(n.Pos, "%s", plaintext.Unknown(at.key.Name, n.Value, at.key.Enum))
			d.keepDefault(v, at)
			return
		}
		d.warnIfCut(n)
		setName(v, schema.Name{Value: n.Value, Pos: n.Pos})
	case ShapeBool:
		if n.tag != tagBool {
			d.mismatch(n, at, wanted(shape))
			return
		}
		v.SetBool(strings.EqualFold(n.Value, "true"))
	case ShapeInt:
		if number, ok := wholeNumber(n); !ok || v.OverflowInt(number) {
			d.mismatch(n, at, wanted(shape))
		} else if d.inBounds(n, float64(number), at) {
			v.SetInt(number)
		}
	case ShapeNumber:
		if number, ok := finiteNumber(n); !ok {
			d.mismatch(n, at, wanted(shape))
		} else if d.inBounds(n, number, at) {
			v.SetFloat(number)
		}
	case ShapeDuration:
		d.duration(n, v, at)
	case ShapeText:
		if trap := cutText(n); trap != "" {
			d.add(n.Pos, "%s", trap)
		} else {
			d.warnIfCut(n)
		}
		v.Set(reflect.ValueOf(schema.Text{Source: n.Value, Pos: n.Pos}))
	default:
		v.Set(reflect.ValueOf(schema.Expr{Source: d.expression(n, shape, at), Pos: n.Pos}).Convert(v.Type()))
	}
}

// keepDefault replaces an invalid choice with a valid one, so that later checks can still run.
func (d *decoder) keepDefault(v reflect.Value, at slot) {
	if slices.Contains(at.key.Enum, at.key.Default) {
		setName(v, schema.Name{Value: at.key.Default, Pos: at.pos})
	}
}

// expression returns the source of an expression, or "" if it has a mistake.
func (d *decoder) expression(n *Node, shape Shape, at slot) string {
	number, whole := wholeNumber(n)
	switch trap := cutExpression(n); {
	case trap != "":
		d.add(n.Pos, "%s", trap)
	case strings.TrimSpace(n.Value) == "", shape == ShapeIntExpr && n.tag != tagString && !whole:
		d.mismatch(n, at, wanted(shape))
	case whole:
		if d.inBounds(n, float64(number), at) {
			return strconv.FormatInt(number, 10)
		}
	case n.tag == tagBool:
		return strings.ToLower(n.Value)
	default:
		return n.Value
	}
	return ""
}

func (d *decoder) duration(n *Node, v reflect.Value, at slot) {
	duration, err := time.ParseDuration(n.Value)
	switch number, isNumber := finiteNumber(&Node{Value: n.Value}); {
	case isNumber && number > 0:
		d.add(n.Pos, "%s needs a unit, as in %[2]ss, %[2]sm or %[2]sh", at.label, n.Value)
	case err != nil:
		d.mismatch(n, at, wanted(ShapeDuration))
	case duration <= 0:
		d.add(n.Pos, "%s must be longer than zero, such as 90s or 10m", at.label)
	default:
		v.SetInt(int64(duration))
	}
}

func (d *decoder) inBounds(n *Node, number float64, at slot) bool {
	switch least, most := at.key.Min, at.key.Max; {
	case least != nil && number < *least:
		d.add(n.Pos, "%s must be at least %s, not %s", at.label, strconv.FormatFloat(*least, 'f', -1, 64), n.Value)
	case most != nil && number > *most:
		d.add(n.Pos, "%s must be at most %s, not %s", at.label, strconv.FormatFloat(*most, 'f', -1, 64), n.Value)
	default:
		return true
	}
	return false
}

// wholeNumber reads an integer. A leading zero does not make it octal, as in YAML 1.2.
func wholeNumber(n *Node) (int64, bool) {
	if n.Kind != Scalar || n.tag != tagInt && n.tag != tagFloat {
		return 0, false
	}
	digits := strings.ReplaceAll(n.Value, "_", "")
	number, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		number, err = strconv.ParseInt(digits, 0, 64)
	}
	return number, err == nil
}

func finiteNumber(n *Node) (float64, bool) {
	if whole, ok := wholeNumber(n); ok {
		return float64(whole), true
	}
	number, err := strconv.ParseFloat(strings.ReplaceAll(n.Value, "_", ""), 64)
	return number, err == nil && n.tag != tagString && !math.IsInf(number, 0) && !math.IsNaN(number)
}

func (d *decoder) notScalar(n *Node, shape Shape, at slot) {
	file := n.Get("file")
	switch {
	case shape == ShapeText && n.NamesFile():
		d.add(n.Pos, "{file: PATH} works only in a recipe; write the text here")
	case shape == ShapeText && n.Kind == Mapping && len(n.Entries) == 1 && file == nil && plaintext.Nearest(n.Entries[0].Key.Value, []string{"file"}) != "":
		d.add(n.Entries[0].Key.Pos, "%s", plaintext.Unknown("key", n.Entries[0].Key.Value, []string{"file"}))
	case n.Kind == Mapping && len(n.Entries) == 1 && file == nil && slices.Contains([]Shape{ShapeString, ShapeText, ShapeExpr, ShapeCond}, shape):
		d.add(n.Pos, `%s must be %s, not a mapping; if the ": " is part of it, quote this value`, at.label, wanted(shape))
	case n.Kind == List && slices.Contains([]Shape{ShapeText, ShapeExpr, ShapeCond}, shape):
		d.add(n.Pos, `%s must be %s, not a list; if it starts with "[" or "- ", quote this value`, at.label, wanted(shape))
	default:
		d.mismatch(n, at, wanted(shape))
	}
}

func (d *decoder) mismatch(n *Node, at slot, want string) {
	pos := n.Pos
	if n.Kind == Null && n.Value == "" {
		pos = at.pos
	}
	d.add(pos, "%s must be %s, not %s", at.label, want, describe(n))
}

func wanted(shape Shape) string {
	switch shape {
	case ShapeBool:
		return string(shape)
	case ShapeExpr:
		return "an expression"
	case ShapeIntExpr:
		return "a whole number or an expression"
	case ShapeText:
		return "a text or {file: PATH}"
	case ShapeDuration:
		return "a duration such as 90s, 10m or 1h30m"
	}
	return "a " + string(shape)
}

func describe(n *Node) string {
	switch {
	case n.Kind == List:
		return "a list"
	case n.Kind == Mapping:
		return "a mapping"
	case n.Value == "":
		return "empty"
	case n.Kind == Null:
		return "null"
	case n.tag == tagString:
		return fmt.Sprintf("the text %q", plaintext.Line(n.Value, maxQuoted))
	}
	return plaintext.Line(n.Value, maxQuoted)
}
