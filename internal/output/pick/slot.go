package pick

import (
	"regexp"
	"slices"
	"strings"
)

// slot returns the index of the line that a comment about lines[at] must go above: the start of a
// continued line or a YAML block, and never one of those that have to open the file.
func (s syntax) slot(lines []string, at int) int {
	if s.files == yamlFiles {
		for above := parent(lines, at); above >= 0; above = parent(lines, above) {
			if patterns().scalar.MatchString(lines[above]) {
				at = above
			}
		}
	}
	joined := patterns().joined
	if s.joined != "" {
		joined = regexp.MustCompile(joined.String() + "|" + s.joined)
	}
	for at > 0 && joined.MatchString(strings.TrimSpace(lines[at-1])) {
		at--
	}
	top := 0
	if fence := strings.TrimSpace(lines[0]); s.comment == markup && (fence == "---" || fence == "+++") {
		top = 2 + slices.IndexFunc(lines[1:], func(line string) bool { return strings.TrimSpace(line) == fence })
	} else if len(lines) > 1 && patterns().header.MatchString(lines[1]) { // Python's encoding may follow any comment
		top = 2
	}
	for top < len(lines) && patterns().header.MatchString(lines[top]) {
		top++
	}
	at = max(at, top)
	for at < len(lines) && isTODO(lines[at]) {
		at++
	}
	return at
}

// parent returns the nearest line above that is indented less, or -1. A blank line goes with the next.
func parent(lines []string, at int) int {
	depth := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	for at < len(lines)-1 && strings.TrimSpace(lines[at]) == "" {
		at++
	}
	above := at - 1
	for above >= 0 && (strings.TrimSpace(lines[above]) == "" || depth(lines[above]) >= depth(lines[at])) {
		above--
	}
	return above
}

// accepts reports whether a comment inserted above lines[at] would be read as one. It goes by the marks that
// open and close strings, without parsing, and so may refuse a good place or miss a bad one.
func (s syntax) accepts(lines []string, at int) bool {
	before, after := "\n"+strings.Join(lines[:at], ""), strings.Join(lines[at:], "")
	return (s.files != ".go" || !patterns().cgo.MatchString(after)) && !s.encloses(before+after, len(before)) &&
		!inHeredoc(lines, at) && !s.amongElements(lines, at, before, after)
}

// encloses reports whether an offset is inside something closed. Comments are matched too, so that a quotation mark in one opens nothing.
func (s syntax) encloses(text string, offset int) bool {
	tokens := "(" + strings.Join(s.closed, "|") + ")|" + regexp.QuoteMeta(s.comment.open) + ".*"
	if s.comment == slashes || s.files == ".sql" {
		tokens += `|/\*(?s:.*?)\*/`
	}
	return slices.ContainsFunc(regexp.MustCompile(tokens).FindAllStringSubmatchIndex(text, -1), func(match []int) bool {
		return match[2] < offset && offset < match[3]
	})
}

// amongElements spots the children of a JSX element, where a line comment is shown as text.
func (s syntax) amongElements(lines []string, at int, before, after string) bool {
	endsTag := func(text string) bool {
		text = strings.TrimSpace(text)
		return strings.HasSuffix(text, ">") && !strings.HasSuffix(text, "=>")
	}
	above, after := parent(lines, at), strings.TrimSpace(after)
	return s.comment == slashes && strings.Contains(after, "</") &&
		(endsTag(before) || above >= 0 && endsTag(lines[above]) || strings.HasPrefix(after, "</") ||
			strings.HasSuffix(strings.TrimSpace(before), "}") && strings.HasPrefix(after, "<"))
}

func inHeredoc(lines []string, at int) bool {
	opened := map[string]bool{}
	for i, line := range lines {
		word := strings.Trim(line, " \t\r\n;,)]")
		if end := strings.IndexAny(word, ";,)"); i >= at && end > 0 { // in PHP, code may follow the closing word
			word = word[:end]
		}
		if i >= at && opened[word] {
			return true
		}
		delete(opened, word)
		if i < at && strings.Contains(line, "<<") {
			for _, match := range patterns().heredoc.FindAllStringSubmatch(line, -1) {
				opened[match[1]] = true
			}
		}
	}
	return false
}
