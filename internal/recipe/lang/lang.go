// Package lang checks and runs a recipe's expressions (expr-lang) and texts (text/template with sprig).
//
// Both are parsed by their libraries, typed here against one schema.Type, and rewritten so that a meter
// sees every loop and call. All of it is safe for concurrent use.
package lang

// Mistake is something wrong in an expression or a template.
type Mistake struct {
	// Offset and Length are in bytes of the source.
	Offset, Length int
	Message        string
}

// Use is a place where an expression or a template reads the scope.
type Use struct {
	// Path names the value read, such as {"steps", "opening", "text"}. A list's items have the list's path.
	Path           []string
	Offset, Length int
	// Unfenced means that a template prints it, or text made from it, without the data function,
	// which marks text as untrusted.
	// Numbers, switches and enums hold no free text, and are never unfenced.
	Unfenced bool
	// Implied means that a function such as changed reads the subject's files and text, which the source does not name.
	Implied bool
	// inData marks the whole scope, which has no Path, once the data function is given it.
	inData bool
}

// Env holds the scope's variables, as plain values (see Value). They are never changed.
type Env struct {
	Vars map[string]any
}

// span is a range of bytes in a source.
type span struct{ start, end int }

// to returns the least span that covers both.
func (s span) to(other span) span {
	return span{min(s.start, other.start), max(s.end, other.end)}
}
