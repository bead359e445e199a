package reply

import (
	"encoding/json"
	"fmt"
	"strings"
)

// shape describes a JSON value once, for both its schema and its example in the prompt.
// Members keep their order, since models write them in the order of the schema.
type shape struct {
	name, kind, hint string
	enum             []string
	// members are an object's fields, or an array's one item.
	members []shape
}

func text(name, hint string) shape { return shape{name: name, kind: "string", hint: hint} }

func choice(name string, enum []string) shape { return shape{name: name, kind: "string", enum: enum} }

func list(name string, item shape) shape {
	return shape{name: name, kind: "array", members: []shape{item}}
}

func (s shape) schema() string {
	switch {
	case s.kind == "object":
		names := s.join(",", func(m shape) string { return quote(m.name) })
		properties := s.join(",", func(m shape) string { return quote(m.name) + ":" + m.schema() })
		return fmt.Sprintf(`{"type":"object","properties":{%s},"required":[%s],"additionalProperties":false}`, properties, names)
	case s.kind == "array":
		return fmt.Sprintf(`{"type":"array","items":%s}`, s.members[0].schema())
	case len(s.enum) > 0:
		return fmt.Sprintf(`{"type":"string","enum":%s}`, quote(s.enum))
	}
	return fmt.Sprintf(`{"type":%q}`, s.kind)
}

func (s shape) example() string {
	switch {
	case s.kind == "object":
		return "{" + s.join(", ", func(m shape) string { return quote(m.name) + ": " + m.example() }) + "}"
	case s.kind == "array":
		return "[" + s.members[0].example() + "]"
	case len(s.enum) > 0:
		return quote(strings.Join(s.enum, "|"))
	case s.kind == "string":
		return quote(s.hint)
	case s.kind == "boolean":
		return "false"
	}
	return "0"
}

func (s shape) join(separator string, write func(shape) string) string {
	parts := make([]string, len(s.members))
	for i, member := range s.members {
		parts[i] = write(member)
	}
	return strings.Join(parts, separator)
}

func quote[T string | []string](value T) string {
	encoded, _ := json.Marshal(value) // strings always encode
	return string(encoded)
}
