package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"example.com/prr/schema"
)

// maxInlineBytes is the most text that a list may hold and still be written on one line.
const maxInlineBytes = 60

// Encode writes a value with plain yaml tags, or a *Node, as YAML indented by two spaces.
func Encode(value any) ([]byte, error) {
	if n, ok := value.(*Node); ok {
		return emit(n.toYAML())
	}
	y, err := nodeOf(value)
	if err != nil {
		return nil, err
	}
	return emit(y)
}

func emit(y *yaml.Node) ([]byte, error) {
	protect(y)
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(y), encoder.Close()); err != nil {
		return nil, fmt.Errorf("writing YAML: %w", err)
	}
	return out.Bytes(), nil
}

// protect respells the values that yaml.v3 would change in writing them.
func protect(y *yaml.Node) {
	if y.Tag == tagMerge {
		y.Tag = ""
	}
	if y.Style == yaml.FoldedStyle && (strings.Contains(y.Value, "\n ") || strings.Contains(y.Value, "\n\t")) {
		y.Style = yaml.LiteralStyle
	}
	if y.Kind == yaml.ScalarNode && y.Tag == tagString {
		leadingSpace := y.Value != strings.TrimLeftFunc(y.Value, isSpace)
		if leadingSpace || y.Value == "<<" || strings.ContainsAny(y.Value, "\u0085\u2028\u2029") {
			y.Style = yaml.DoubleQuotedStyle
		}
	}
	for _, child := range y.Content {
		if y.Style&yaml.FlowStyle != 0 && child.Tag == tagNull && child.Value == "" {
			child.Value = "null"
		}
		protect(child)
	}
}

// nodeOf goes through flow style, in which yaml.v3 writes no blocks and so loses no text.
func nodeOf(value any) (y *yaml.Node, err error) {
	defer func() {
		// yaml.v3 panics at a tag or a type that it does not know.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("writing %v as YAML: %v", reflect.TypeOf(value), cause)
		}
	}()
	var wrapper yaml.Node
	if err := wrapper.Encode(struct {
		Values []any `yaml:"values,flow"`
	}{[]any{value}}); err != nil {
		return nil, fmt.Errorf("writing YAML: %w", err)
	}
	y = wrapper.Content[1].Content[0]
	clearStyle(y)
	return y, nil
}

func clearStyle(y *yaml.Node) {
	if y.Tag == tagMerge {
		y.Tag = tagString
	}
	// Double quotes on one line stay: they keep "yes" and "1:30" strings for readers of YAML 1.1.
	if y.Style != yaml.DoubleQuotedStyle || strings.Contains(y.Value, "\n") {
		y.Style = 0
	}
	for _, child := range y.Content {
		clearStyle(child)
	}
}

func (n *Node) toYAML() *yaml.Node {
	switch n.Kind {
	case Scalar:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: n.tag, Value: n.Value}
	case List:
		y := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
		size := 0
		for _, item := range n.Items {
			y.Content = append(y.Content, item.toYAML())
			size += len(item.Value)
			if item.Kind != Scalar || size > maxInlineBytes || strings.Contains(item.Value, "\n") {
				y.Style = 0
			}
		}
		return y
	case Mapping:
		y := &yaml.Node{Kind: yaml.MappingNode}
		for _, entry := range n.Entries {
			y.Content = append(y.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: tagString, Value: entry.Key.Value}, entry.Value.toYAML())
		}
		return y
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: tagNull, Value: "null"}
}

// AppendItem adds an item to the list under a top-level key, which it makes if need be, and keeps the file's comments.
func AppendItem(data []byte, key string, item any) ([]byte, error) {
	text, err := Text(data)
	if err != nil {
		return nil, err
	}
	root, problems := Parse("", text)
	if at := slices.IndexFunc(problems, func(p schema.Problem) bool { return !p.Warning }); at >= 0 {
		return nil, fmt.Errorf("line %d: %s", problems[at].Line, problems[at].Message)
	}
	added, err := nodeOf(item)
	if err != nil {
		return nil, err
	}
	var document yaml.Node
	if root.Kind == Null {
		// The parser keeps no comment from a file that has nothing else.
		text = strings.TrimLeft(strings.TrimRight(text, "\n")+"\n", "\n") + key + ":\n"
	}
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return nil, fmt.Errorf("reading YAML: %w", err)
	}
	list, err := listUnder(document.Content[0], key)
	if err != nil {
		return nil, err
	}
	list.Content = append(list.Content, added)
	return emit(&document)
}

// listUnder returns the list under a key of a mapping, in block style.
func listUnder(mapping *yaml.Node, key string) (*yaml.Node, error) {
	if mapping.Kind != yaml.MappingNode {
		return nil, errors.New(`the file does not hold "key: value" lines`)
	}
	at := 0
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value == key {
			break
		}
		at += 2
	}
	if at == len(mapping.Content) {
		mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, &yaml.Node{Tag: tagNull})
	}
	name, list := mapping.Content[at], mapping.Content[at+1]
	if list.Kind != yaml.SequenceNode && list.Tag != tagNull {
		return nil, fmt.Errorf("line %d: %q is not a list", name.Line, key)
	}
	if list.LineComment != "" {
		name.LineComment, list.LineComment = list.LineComment, ""
	}
	list.Kind, list.Tag, list.Value, list.Style = yaml.SequenceNode, "", "", 0
	return list, nil
}
