package script

import (
	"encoding/json"
	"strings"

	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/providers"
	"example.com/prr/schema"
)

// Parse reads a file that is a map of replies, has one under "replies", or is a test file, whose
// first case is taken. Mistakes come as schema.Problems.
func Parse(name string, data []byte) (*Script, error) {
	text, err := yamlfile.Text(data)
	if err != nil {
		return nil, schema.Problems{problem(schema.Pos{File: name}, "%v", err)}
	}
	files := map[string]string{name: text}
	root, problems := yamlfile.Parse(name, text)
	s, more := New(repliesIn(root), files)
	if err := yamlfile.Annotate(append(problems, more...), files).Err(); err != nil {
		return nil, err
	}
	return s, nil
}

func repliesIn(root *yamlfile.Node) *yamlfile.Node {
	if cases := root.Get("cases"); cases.Is(yamlfile.List) && len(cases.Items) > 0 {
		return cases.Items[0].Get("replies")
	}
	if replies := root.Get("replies"); replies != nil {
		return replies
	}
	return root
}

// New makes a script of a map of replies, which may be nil. files holds the text that it was read from.
func New(replies *yamlfile.Node, files map[string]string) (*Script, schema.Problems) {
	s := &Script{files: files}
	if replies.Is(yamlfile.Scalar) || replies.Is(yamlfile.List) {
		return s, schema.Problems{problem(replies.Pos, `replies must be "STEP/ROLE: reply" lines`)}
	}
	if replies == nil {
		return s, nil
	}
	var problems schema.Problems
	for _, entry := range replies.Entries {
		if entry.Free() {
			continue
		}
		p := &part{key: entry.Key}
		p.step, p.role, _ = strings.Cut(entry.Key.Value, "/")
		nodes := entry.Value.Items
		if entry.Value.Kind != yamlfile.List {
			nodes = []*yamlfile.Node{entry.Value}
		}
		for _, node := range nodes {
			l := &line{node: node}
			problems = append(problems, s.parseLine(l, p.key)...)
			p.lines = append(p.lines, l)
		}
		s.parts = append(s.parts, p)
	}
	return s, problems
}

func (s *Script) parseLine(l *line, key schema.Name) schema.Problems {
	switch n := l.node; {
	case n.Kind == yamlfile.Null:
		return schema.Problems{problem(key.Pos, `%s has a reply with nothing in it; write "" for an empty reply, or [] for none`, key.Value)}
	case n.Kind == yamlfile.List:
		return schema.Problems{problem(n.Pos, "a reply is a text or a mapping, not a list; findings go under the key findings")}
	case n.Kind != yamlfile.Mapping:
		l.text, l.prose = n.Value, n.Value
		return nil
	case n.Get("error") != nil:
		return s.parseFailure(l)
	}
	var value any
	problems := s.decode(l, &value)
	encoded, _ := json.Marshal(value) // the decoder gives only what JSON can hold
	l.text, l.prose = string(encoded), string(encoded)
	for _, key := range []string{"text", "document"} {
		if prose := l.node.Get(key); prose.Is(yamlfile.Scalar) && len(l.node.Entries) == 1 {
			l.prose = prose.Value
		}
	}
	return problems
}

func (s *Script) parseFailure(l *line) schema.Problems {
	var failure struct {
		Error   string `yaml:"error,required"`
		Message string `yaml:"message"`
	}
	problems := s.decode(l, &failure)
	name := strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(failure.Error))
	l.failure = &providers.Error{Failure: providers.Failure(name), Detail: failure.Message}
	return problems
}

func (s *Script) decode(l *line, into any) schema.Problems {
	return yamlfile.Tree{Root: l.node, Files: s.files}.Decode(into)
}
