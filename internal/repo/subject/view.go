package subject

import (
	"strconv"
	"strings"

	"example.com/prr/schema"
)

// Text returns a subject as one text: a text's words, a lone file's content, several files under
// their names, or a diff in git's form. The focus comes first.
func Text(s schema.Subject) string {
	if s.Kind == schema.SubjectText {
		return s.Text
	}
	var b strings.Builder
	for i, f := range s.Files {
		switch {
		case s.Kind == schema.SubjectDiff:
			b.WriteString(asPatchFile(f).String())
		case len(s.Files) == 1:
			b.WriteString(f.Text)
		default:
			if i > 0 {
				b.WriteByte('\n')
			}
			b.WriteString("=== " + shown(f.Path) + " ===\n" + strings.TrimSuffix(f.Text, "\n") + "\n")
		}
	}
	return paragraphs(s.Text, b.String())
}

// Paths returns every path that a subject touches, each once: those reviewed, their old names, and those skipped.
func Paths(s schema.Subject) []string {
	paths, seen := []string{}, map[string]bool{"": true}
	add := func(name string) {
		if !seen[name] {
			paths, seen[name] = append(paths, name), true
		}
	}
	for _, f := range s.Files {
		add(f.Path)
		add(f.OldPath)
	}
	for _, skip := range s.Skipped {
		if skip.Reason != reasonBareMerge {
			add(skip.Path)
		}
	}
	return paths
}

// Counts returns how many lines a diff adds and removes, in the files under review.
func Counts(s schema.Subject) (added, removed int) {
	if s.Kind != schema.SubjectDiff {
		return 0, 0
	}
	for _, f := range s.Files {
		added += strings.Count(f.Text, "\n+")
		removed += strings.Count(f.Text, "\n-")
	}
	return added, removed
}

// shown quotes a path that could otherwise break a line or drive a terminal.
func shown(name string) string {
	if quoted := strconv.Quote(name); strings.ContainsFunc(name, func(r rune) bool { return !strconv.IsPrint(r) || r == '\uFFFD' }) {
		return quoted
	}
	return name
}

// Places returns where a subject may name a path. A text counts too, since a plan names files that are yet to be written.
func Places(s schema.Subject) []string {
	if s.Kind == schema.SubjectText {
		return append(Paths(s), s.Text)
	}
	return Paths(s)
}
