package policy

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/schema"
)

type frontMatter struct {
	Name        string   `yaml:"name" doc:"What reviewers see the pack called; its path unless set."`
	Description string   `yaml:"description" doc:"What the pack is for. Reviewers do not see it."`
	Triggers    triggers `yaml:"triggers" doc:"When the pack is used; always, if there are none."`
}

type triggers struct {
	Paths    schema.Names `yaml:"paths" doc:"Pieces of the paths of the subject's files."`
	Keywords schema.Names `yaml:"keywords" doc:"Words in the subject, in any case."`
}

// A context pack is a Markdown file in .prr/context/. Reviewers get it when a reviewed path contains
// one of its paths, when the subject contains one of its keywords, or always if it has neither.
type pack struct {
	Document
	triggers
	file string
}

type subject struct {
	// places holds the texts that are searched for path triggers, and words the text for keywords.
	places []string
	words  func() string
}

func newSubject(paths []string, text string) subject {
	s := subject{places: paths, words: sync.OnceValue(func() string {
		return strings.ToLower(text + "\n" + strings.Join(paths, "\n"))
	})}
	if len(paths) == 0 {
		s.places = []string{text} // a plan names files that are yet to be written
	}
	return s
}

func (t triggers) appliesTo(s subject) bool {
	for _, piece := range t.Paths.Strings() {
		if slices.ContainsFunc(s.places, func(place string) bool { return strings.Contains(place, piece) }) {
			return true
		}
	}
	for _, word := range t.Keywords.Strings() {
		if strings.Contains(s.words(), strings.ToLower(word)) {
			return true
		}
	}
	return len(t.Paths)+len(t.Keywords) == 0
}

// packs reads every pack, in order of file name.
func (l *loader) packs() []pack {
	entries, err := fs.ReadDir(l.root, packDir)
	if err != nil && !absent(l.root, packDir, err) {
		l.fail(schema.Pos{File: packDir}, "%s", unreadable(l.root, packDir, err))
	}
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
		// Editors leave files such as .#auth.md behind.
		return e.IsDir() || strings.IndexAny(e.Name(), "_.") == 0 || !strings.EqualFold(path.Ext(e.Name()), ".md")
	})
	if len(entries) > maxContextFiles {
		l.fail(schema.Pos{File: packDir}, "there are more than %d context packs, the most that prr reads", maxContextFiles)
		return nil
	}
	var packs []pack
	for _, entry := range entries {
		file := path.Join(packDir, entry.Name())
		if text, ok := l.text(schema.Pos{File: file}, file); ok {
			p, problems := parsePack(file, text)
			packs, l.problems = append(packs, p), append(l.problems, problems...)
		}
	}
	return packs
}

func parsePack(file, text string) (pack, schema.Problems) {
	var front frontMatter
	head, body, closed := splitFrontMatter(text)
	var problems schema.Problems
	if !closed {
		start := schema.Pos{File: file, Line: strings.Count(head, "\n"), Column: 1}
		problems = schema.Problems{{Pos: start, Message: `the front matter has no end; close it with a line of "---"`}}
	} else if head != "" {
		problems = yamlfile.Decode(file, []byte(head), &front)
	}
	for _, piece := range front.Triggers.Paths {
		if strings.Contains(piece.Value, "*") {
			problems = append(problems, schema.Problem{
				Pos: piece.Pos, Warning: true, Message: `a path trigger is a piece of a path, such as "auth/", and "*" in it matches only a star`,
			})
		}
	}
	p := pack{Document{cmp.Or(front.Name, file), body}, front.Triggers, file}
	return p, yamlfile.Annotate(problems, map[string]string{file: text})
}

// splitFrontMatter returns the YAML between two lines of "---", with blank lines in place of what
// precedes it, so that its lines keep their numbers. If it is not closed, head is only those.
func splitFrontMatter(text string) (head, body string, closed bool) {
	opening, rest, _ := strings.Cut(strings.TrimLeft(text, " \t\n"), "\n")
	if strings.TrimSpace(opening) != "---" {
		return "", text, true
	}
	blanks := strings.Repeat("\n", strings.Count(text[:strings.Index(text, "---")], "\n")+1)
	at := 0
	for line := range strings.Lines(rest) {
		if strings.TrimRight(line, " \t\n") == "---" {
			return blanks + rest[:at], strings.TrimLeft(rest[at+len(line):], "\n"), true
		}
		at += len(line)
	}
	return blanks, "", false
}
