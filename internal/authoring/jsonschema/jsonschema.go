// Package jsonschema describes prr's files and its result as JSON Schemas, from the tags of their Go types.
package jsonschema

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
)

// draft is the version of JSON Schema that editors support most fully.
const draft = "http://json-schema.org/draft-07/schema#"

// node is a schema. The zero value accepts everything.
type node struct {
	Schema      string `json:"$schema,omitempty"`
	Ref         string `json:"$ref,omitempty"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`

	Type      types    `json:"type,omitempty"`
	Enum      []any    `json:"enum,omitempty"`
	Default   any      `json:"default,omitempty"`
	Minimum   *float64 `json:"minimum,omitempty"`
	Maximum   *float64 `json:"maximum,omitempty"`
	MinLength int      `json:"minLength,omitempty"`
	Pattern   string   `json:"pattern,omitempty"`
	Items     *node    `json:"items,omitempty"`

	Required          []string         `json:"required,omitempty"`
	Properties        map[string]*node `json:"properties,omitempty"`
	PatternProperties map[string]*node `json:"patternProperties,omitempty"`
	// AdditionalProperties is false or a *node.
	AdditionalProperties any `json:"additionalProperties,omitempty"`

	OneOf []*node `json:"oneOf,omitempty"`
	Not   *node   `json:"not,omitempty"`
	If    *node   `json:"if,omitempty"`
	Else  *node   `json:"else,omitempty"`

	Definitions map[string]*node `json:"definitions,omitempty"`
}

// types is written as a string when there is only one.
type types []string

func (t types) MarshalJSON() ([]byte, error) {
	if len(t) == 1 {
		return json.Marshal(t[0])
	}
	return json.Marshal([]string(t))
}

func ofType(names ...string) *node { return &node{Type: names} }

func reference(name string) *node { return &node{Ref: "#/definitions/" + name} }

// orNull makes the schema accept null too.
func (n *node) orNull() *node {
	switch {
	case n.Ref != "":
		return &node{OneOf: []*node{n, ofType("null")}}
	case n.Type == nil || slices.Contains(n.Type, "null"):
		return n
	case n.Enum != nil:
		n.Enum = append(n.Enum, nil)
	}
	n.Type = append(n.Type, "null")
	return n
}

func (n *node) allowOnly(values []string) *node {
	for _, value := range values {
		n.Enum = append(n.Enum, value)
	}
	return n
}

func document(title string, root *node) ([]byte, error) {
	root.Schema, root.Title = draft, title
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(root); err != nil {
		return nil, fmt.Errorf("writing the schema %q: %w", title, err)
	}
	return out.Bytes(), nil
}
