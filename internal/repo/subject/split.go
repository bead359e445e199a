package subject

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/base/prompt"
	"example.com/prr/schema"
)

// Part is as much of a subject as fits one prompt.
type Part struct {
	// Text is ready for a prompt: fenced, with line numbers, the focus and the list of all files.
	Text string
	// Paths are the files of which it shows all or some.
	Paths []string

	places []place
}

// place is a run of lines that a part shows. The words of a subject have no path.
type place struct {
	path, oldPath string
	before, after lineRange
}

// lineRange runs from first to just before end.
type lineRange struct{ first, end int }

// Holds reports whether the part shows the place that a finding cites.
func (p Part) Holds(f schema.Finding) bool {
	return slices.ContainsFunc(p.places, func(at place) bool {
		if f.File != at.path && (f.File == "" || f.File != at.oldPath) {
			return false
		}
		if f.Line == 0 {
			return f.File != ""
		}
		lines := at.after
		if f.Side == "old" {
			lines = at.before
		}
		return max(f.Line, lines.first) < min(max(f.Line, f.EndLine)+1, lines.end)
	})
}

const (
	// A part gives at most a quarter of itself to repeating the subject's words, and a fifth to the list of files.
	wordsShare, listShare = 4, 5
	maxList               = 16 << 10
	// minBody keeps a part useful when the limit is too small for even its frame.
	minBody = 80
)

// Split cuts a subject into parts of at most maxBytes: between files where it can, then between
// hunks, then between lines, then inside a line. Every line is in exactly one part.
func Split(s schema.Subject, maxBytes int) []Part {
	if maxBytes <= 0 {
		maxBytes = math.MaxInt32
	}
	f := frame{kind: s.Kind, title: cmp.Or(s.Title, "subject"), list: fileList(s, min(maxBytes/listShare, maxList))}
	sections := fileSections(s)
	hasWords := strings.TrimSpace(s.Text) != ""
	switch {
	case len(sections) == 0 && (s.Kind != schema.SubjectText || !hasWords):
		return nil
	case s.Kind == schema.SubjectText && len(sections) == 0:
		sections = []*section{wordsSection(s.Text, "")}
	case hasWords:
		// Short words go in every part. Long ones are split like a file.
		words := wordsSection(s.Text, "=== the text that came with the files ===\n")
		f.words = words.String()
		if len(f.words) > maxBytes/wordsShare {
			f.words, sections = "", slices.Insert(sections, 0, words)
		}
	}
	bodies := pack(sections, max(maxBytes-f.overhead(), minBody))
	parts := make([]Part, len(bodies))
	for i, body := range bodies {
		parts[i] = Part{Text: f.wrap(body.text, i+1, len(bodies)), Paths: body.paths, places: body.places}
	}
	return parts
}

// frame is what every part has around its own lines.
type frame struct {
	kind               schema.SubjectKind
	title, words, list string
}

func (f frame) overhead() int {
	const mostParts = 9_999_999
	return len(f.wrap("", mostParts, mostParts))
}

func (f frame) wrap(body string, number, count int) string {
	intro, wordsLabel := "Each line starts with its number.", "what to focus on"
	switch f.kind {
	case schema.SubjectDiff:
		intro = "Each line of this diff starts with its number, then + (added), - (removed) or a space. " +
			"A removed line has its old number; all others have their new one."
	case schema.SubjectText:
		wordsLabel = "the text under review; the files that it names follow"
	}
	if count > 1 {
		intro = fmt.Sprintf("This is part %d of %d; the rest is reviewed separately. %s", number, count, intro)
	}
	blocks := []string{intro}
	if f.words != "" {
		blocks = append(blocks, prompt.Fence(wordsLabel, f.words))
	}
	if f.list != "" {
		blocks = append(blocks, prompt.Fence("all files", f.list))
	}
	return strings.Join(append(blocks, prompt.Fence(f.title, body)), "\n\n")
}

// fileList names every file in at most limit bytes. If they do not fit it counts them by folder, and then only in all.
func fileList(s schema.Subject, limit int) string {
	var names, lines []string
	for _, f := range s.Files {
		names, lines = append(names, f.Path), append(lines, label(f))
	}
	for _, skip := range s.Skipped {
		names, lines = append(names, skip.Path), append(lines, shown(skip.Path)+" (not shown: "+skip.Reason+")")
	}
	if list := strings.Join(lines, "\n"); len(list) <= limit {
		return list
	}
	total := plaintext.Count(len(names), "file") + " in all"
	const deepest = 4
	for depth := deepest; depth > 0; depth-- {
		if list := total + ":\n" + byFolder(names, depth); len(list) <= limit {
			return list
		}
	}
	return total
}

// byFolder counts files under their first depth folders. A file that is alone there keeps its name.
func byFolder(names []string, depth int) string {
	var folders []string
	members := map[string][]string{}
	for _, name := range names {
		elements := strings.Split(path.Dir(name), "/")
		folder := strings.Join(elements[:min(depth, len(elements))], "/")
		if members[folder] == nil {
			folders = append(folders, folder)
		}
		members[folder] = append(members[folder], name)
	}
	for i, folder := range folders {
		folders[i] = shown(members[folder][0])
		if len(members[folder]) > 1 {
			folders[i] = shown(folder) + "/ (" + plaintext.Count(len(members[folder]), "file") + ")"
		}
	}
	return strings.Join(folders, "\n")
}

func label(f schema.File) string {
	switch {
	case f.OldPath != "":
		return fmt.Sprintf("%s (%s; was %s)", shown(f.Path), f.Change, shown(f.OldPath))
	case f.Change != "":
		return fmt.Sprintf("%s (%s)", shown(f.Path), f.Change)
	}
	return shown(f.Path)
}
