// Package yamlfile reads YAML strictly, keeping the place of every value, and writes it.
// It decodes into structs that are tagged as package schema describes.
package yamlfile

import (
	"slices"
	"strings"

	"example.com/prr/schema"
)

// Kind is the form of a Node.
type Kind int

// The forms of a node.
const (
	Null Kind = iota
	Scalar
	List
	Mapping
	// Broken stands in for a value whose mistake has been reported, so that it causes no second one.
	Broken
)

// Node is a YAML value with its aliases expanded. The nodes of one tree may come from several files.
type Node struct {
	Kind Kind
	Pos  schema.Pos
	// Value is a scalar's text. For a null it is the spelling: empty if nothing was written.
	Value   string
	Items   []*Node
	Entries []Entry

	// tag is the type that YAML gives a scalar.
	tag string
	// after is the rest of the line when a comment or a comma ended an unquoted scalar.
	after string
	// reference is the place of the {file:} that this scalar was read through.
	reference *schema.Pos
}

// Entry is one key of a mapping, and its value.
type Entry struct {
	Key   schema.Name
	Value *Node
}

// Free reports whether the key is the writer's own, to hang anchors on.
func (e Entry) Free() bool { return strings.HasPrefix(e.Key.Value, "x-") }

// Get returns the value of a key, or nil if the node is nil or has no such key.
func (n *Node) Get(key string) *Node {
	if n == nil {
		return nil
	}
	for _, entry := range n.Entries {
		if entry.Key.Value == key {
			return entry.Value
		}
	}
	return nil
}

// Take removes a key and returns its value, or nil if it was absent or null.
func (n *Node) Take(key string) *Node {
	value := n.Get(key)
	n.Entries = slices.DeleteFunc(n.Entries, func(e Entry) bool { return e.Key.Value == key })
	if value.Is(Null) {
		return nil
	}
	return value
}

// Is reports whether there is a node, and of that kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// StepKinds returns the entries of a step that are not the keys which every step has.
func StepKinds(step *Node) []Entry {
	return slices.DeleteFunc(slices.Clone(step.Entries), func(e Entry) bool {
		return e.Free() || slices.Contains(stepKeys(), e.Key.Value)
	})
}

// The types that YAML gives scalars.
const (
	tagString = "!!str"
	tagInt    = "!!int"
	tagFloat  = "!!float"
	tagBool   = "!!bool"
	tagNull   = "!!null"
	tagMerge  = "!!merge"
)
