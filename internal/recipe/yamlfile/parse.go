package yamlfile

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"gopkg.in/yaml.v3"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

const (
	// MaxBytes is the size of the largest file that is read.
	MaxBytes = 1 << 20
	// maxNodes and maxTextBytes bound a tree once its aliases are expanded and its files are read.
	maxNodes     = 100_000
	maxTextBytes = 8 << 20
	// MaxSteps bounds the steps of a recipe, both as it is loaded and as it is checked.
	MaxSteps = 500
	// MaxStepNesting does the same for their depth.
	MaxStepNesting = 16
	// maxDepth leaves room for steps nested as deeply as they may be, at three levels each.
	maxDepth = 100
)

// ErrTooLarge is the refusal of a file of more than MaxBytes.
var ErrTooLarge = errors.New("the file is larger than the limit of 1 MiB")

// Text turns a file's bytes into the text that positions refer to.
func Text(data []byte) (string, error) {
	if len(data) > MaxBytes {
		return "", ErrTooLarge
	}
	text := plaintext.Decode(data)
	if strings.ContainsRune(text, 0) {
		return "", errors.New("the file holds NUL bytes, so it is binary or UTF-16 with no byte order mark; save it as UTF-8")
	}
	return text, nil
}

// Parse reads one YAML document. The node is nil if the text could not be read at all, and null if it is empty.
func Parse(name, text string) (*Node, schema.Problems) {
	src := newSource(name, text)
	first, second, err := documents(text)
	if err != nil {
		return nil, schema.Problems{syntaxProblem(src, err)}
	}
	if first == nil {
		return &Node{Pos: src.pos(0)}, nil
	}
	b := builder{src: src, open: map[*yaml.Node]bool{}, heads: map[*yaml.Node]*Node{}}
	if second != nil {
		b.add(b.place(second), "a second YAML document starts here; a file holds one, so remove the --- or split the file")
	}
	root := b.build(first, 1)
	if b.refusal != nil {
		return nil, schema.Problems{*b.refusal}
	}
	return root, b.problems
}

// documents returns the content of the first document that has any, and the next such document.
func documents(text string) (first, second *yaml.Node, err error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for second == nil {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, nil, err
		}
		switch content := document.Content[0]; {
		case content.Tag == tagNull && content.Value == "":
		case first == nil:
			first = content
		default:
			second = &document
		}
	}
	return first, second, nil
}

// budget counts a tree against the limits.
type budget struct{ nodes, bytes int }

// spend counts one node, and returns what to say if that passes a limit.
func (b *budget) spend(text string) string {
	b.nodes++
	b.bytes += len(text)
	switch {
	case b.nodes > maxNodes:
		return "there are more than 100,000 values once aliases are expanded; that is the limit"
	case b.bytes > maxTextBytes:
		return "there is more than 8 MiB of text once aliases are expanded and files are read; that is the limit"
	}
	return ""
}

// builder turns the parser's nodes into ours.
type builder struct {
	collector
	budget
	src *source
	// open holds the anchored nodes that enclose the one being built.
	open map[*yaml.Node]bool
	// heads caches each node's head, so that an alias does not read the source again.
	heads map[*yaml.Node]*Node
	// refusal names the limit that was exceeded, if any. Once it is set, building stops.
	refusal *schema.Problem
}

func (b *builder) place(y *yaml.Node) schema.Pos {
	return b.src.pos(b.src.index(y.Line, y.Column))
}

func (b *builder) refuse(y *yaml.Node, message string) *Node {
	if b.refusal == nil {
		b.refusal = &schema.Problem{Pos: b.place(y), Message: message}
	}
	return &Node{Kind: Broken}
}

func (b *builder) build(y *yaml.Node, depth int) *Node {
	if y.Kind == yaml.AliasNode {
		if b.open[y.Alias] {
			return b.refuse(y, fmt.Sprintf("the alias *%s is inside its own anchor, so it would never end", y.Value))
		}
		y = y.Alias
	}
	if excess := b.spend(y.Value); excess != "" || b.refusal != nil {
		return b.refuse(y, excess)
	}
	if depth > maxDepth {
		return b.refuse(y, fmt.Sprintf("values are nested more than %d deep; that is the limit", maxDepth))
	}
	if y.Anchor != "" {
		b.open[y] = true
		defer delete(b.open, y)
	}
	if b.heads[y] == nil {
		b.heads[y] = b.head(y)
	}
	n := *b.heads[y]
	switch n.Kind {
	case List:
		for _, item := range y.Content {
			n.Items = append(n.Items, b.build(item, depth+1))
		}
	case Mapping:
		b.mapping(&n, y, depth)
	}
	return &n
}

// head returns a node without its items or entries.
func (b *builder) head(y *yaml.Node) *Node {
	start := b.contentStart(y)
	n := &Node{Kind: Mapping, Pos: b.src.pos(start)}
	switch {
	case b.misread(y, start):
		n.Kind = Broken
	case y.Kind == yaml.ScalarNode:
		b.scalar(n, y, start)
	case y.Kind == yaml.SequenceNode:
		n.Kind = List
	}
	return n
}

// contentStart returns the index of a value itself; the parser points at its anchor or its type.
func (b *builder) contentStart(y *yaml.Node) int {
	i := b.src.index(y.Line, y.Column)
	for range 2 {
		anchored := y.Anchor != "" && b.src.at(i) == '&'
		typed := y.Style&yaml.TaggedStyle != 0 && isStandardTag(y.Tag) && b.src.at(i) == '!'
		if anchored {
			i = b.src.skip(min(i+1+len(y.Anchor), len(b.src.chars)), isSpace)
		} else if typed {
			i = b.src.skip(b.src.skip(i, func(char rune) bool { return !isSpace(char) }), isSpace)
		}
		for (anchored || typed) && (y.Value != "" || y.Kind != yaml.ScalarNode) && b.src.at(i) == '#' {
			i = b.src.skip(b.src.lineEnd(i), isSpace)
		}
	}
	return i
}

func (b *builder) scalar(n *Node, y *yaml.Node, start int) {
	n.Kind, n.Value, n.tag = Scalar, y.Value, tagString
	switch y.Tag {
	case tagNull:
		n.Kind = Null
	case tagInt, tagFloat, tagBool:
		n.tag = y.Tag
	}
	if y.Style == 0 {
		n.after = b.after(y, start)
	}
}

func (b *builder) mapping(n *Node, y *yaml.Node, depth int) {
	lines := map[string]int{}
	var merged []Entry
	for i := 0; i+1 < len(y.Content) && b.refusal == nil; i += 2 {
		key, value := b.build(y.Content[i], depth+1), b.build(y.Content[i+1], depth+1)
		line, repeated := lines[key.Value]
		switch {
		case key.Kind == Broken:
		case key.Kind == List || key.Kind == Mapping:
			b.add(key.Pos, "a key must be a word, not %s", describe(key))
		case y.Content[i].Tag == tagMerge:
			if len(merged) > 0 {
				b.warn(key.Pos, "this second << overrides nothing that the first sets; write one, as <<: [*stronger, *weaker]")
			}
			merged = append(merged, b.mergedEntries(value)...)
		case b.splitAtComma(n, key, value):
		case repeated:
			b.add(key.Pos, "duplicate key %q; it is already set on line %d", key.Value, line)
		default:
			lines[key.Value] = key.Pos.Line
			n.Entries = append(n.Entries, Entry{schema.Name{Value: key.Value, Pos: key.Pos}, value})
		}
	}
	for _, entry := range merged {
		if _, overridden := lines[entry.Key.Value]; !overridden {
			lines[entry.Key.Value] = entry.Key.Pos.Line
			n.Entries = append(n.Entries, entry)
		}
	}
}

// mergedEntries returns what the value of a << key brings in, strongest first.
func (b *builder) mergedEntries(value *Node) []Entry {
	sources := []*Node{value}
	if value.Kind == List {
		sources = value.Items
	}
	var entries []Entry
	for _, from := range sources {
		if from.Kind != Mapping && from.Kind != Broken {
			b.add(from.Pos, "<< merges a mapping or a list of mappings, not %s", describe(from))
		}
		entries = append(entries, from.Entries...)
	}
	return entries
}
