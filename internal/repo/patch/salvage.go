package patch

import (
	"path"
	"strings"
)

// Salvage reads a text that Parse refuses, going on at the next file after each fault. It returns the files, cut
// ones included, and the text without the content of those to withhold. With a Stray, content that is no file's is left out too.
func Salvage(text string, withhold func(File) bool) (Patch, string) {
	p := newParser(text)
	var spans [][2]int // one for each file
	for p.at < len(text) {
		start := p.at
		if p.reading = (File{}); p.item() != nil {
			if p.passDamage(start); len(spans) == len(p.files) && len(spans) > 0 {
				spans[len(spans)-1][1] = p.at // a stray hunk may be the last file's
			}
		}
		for len(spans) < len(p.files) {
			spans, start = append(spans, [2]int{start, p.at}), p.at
		}
	}
	p.endCommit()
	p.removeTops()
	var kept strings.Builder
	keep := func(part string, isWithheld bool) {
		if isWithheld {
			part = withoutContent(part)
		}
		kept.WriteString(part)
	}
	from := 0
	for i, span := range spans {
		keep(text[from:span[0]], p.stray != nil)
		keep(text[span[0]:span[1]], withhold(p.files[i]))
		from = span[1]
	}
	keep(text[from:], p.stray != nil)
	return Patch{Files: p.files, BareMerges: p.bareMerges, Stray: p.stray}, withoutWordsCutAt(diffCut, WithoutCutWords(kept.String()))
}

// passDamage gives all up to the next file or commit to the file at start: more of it may follow the cut.
func (p *parser) passDamage(start int) {
	f := p.reading
	p.at = start
	first := p.take()
	for inHeader := true; p.at < len(p.text); p.take() {
		inHeader = inHeader && p.sees("index ", "--- ", "+++ ", "new ", "old ", "deleted ", "mode ", "rename ", "copy ", "similarity ", "dissimilarity ")
		if p.sees(GitHeader, "diff --cc ", "diff --combined ") || commitLine().MatchString(p.peek(0)) || mailLine().MatchString(p.peek(0)) ||
			!inHeader && p.sees("--- ") && strings.HasPrefix(p.peek(1), "+++ ") {
			break
		}
	}
	hunks := strings.Index(p.text[start:p.at], "\n@@")
	switch words := strings.SplitN(first, " ", 3); {
	case f.Path != "":
	case strings.HasPrefix(first, "diff --c") && len(words) == 3:
		f = File{Path: path.Clean(unquote(words[2])), Status: Modified}
	case strings.HasPrefix(first, GitHeader) && hunks >= 0:
		f = File{Path: words[2], Status: Modified, Omitted: true} // nothing says whose content it is
	default:
		return
	}
	if hunks >= 0 {
		f.Hunks = p.text[start+hunks+1 : p.at]
	}
	p.files = append(p.files, f)
}

// withoutContent keeps only the lines of a file's diff that can be neither a hunk's nor binary data.
func withoutContent(text string) string {
	var kept strings.Builder
	isBinary := false
	for line := range strings.Lines(text) {
		if !strings.ContainsAny(line[:1], "+- @<>!") && (!isBinary || strings.Contains(strings.TrimSpace(line), " ")) {
			kept.WriteString(line)
		}
		isBinary = isBinary || strings.HasPrefix(line, "GIT binary patch")
	}
	return kept.String()
}
