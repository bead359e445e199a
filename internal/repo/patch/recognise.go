package patch

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/prr/internal/base/lazy"
)

var (
	opening = sync.OnceValue(func() *regexp.Regexp {
		const id = `[0-9a-f]{7,64}`
		const notice = `((Only in|Binary files|Symbolic links|Common subdirectories:) .*|Files .* (differ|identical)|File .* while file .*|` +
			`Submodule .*(` + id + `|content).*(\n  [<>] .*)*)`
		return regexp.MustCompile(`\A\s*(` + strings.Join([]string{
			`(` + notice + `\n)*(diff '?-|--- \S.*\n\+\+\+ )`,
			`Index: .*\n====`,
			`commit( ` + id + `)+(\t\S+)?( \(.*\))? *\n`,
			`From ` + id + ` \w{3} \w{3} +\d+ `,
			id + ` .*\ndiff --`,
			`tag \S+\nTagger: `,
			`(.+ \| +(\d|Bin).*\n)+ \d+ files? changed`,
		}, "|") + `)`)
	})
	gitsOwnLine = lazy.Regexp(`(?m)^(diff --(git|cc|combined) |Merge: )`)
	// likeOutput matches a line that may be git's, though not an item of a list.
	likeOutput = lazy.Regexp(`\A([ +@\\]|-[^ ]|- \s|(diff|index|commit|Merge:|Author:|Date:) )`)
	// likeDiff matches the mark of a change in any of diff's formats, whatever stands before a unified hunk.
	likeDiff = lazy.Regexp(`(?m)@@ -\d[\d,]* [-+]\d|^\W*diff --git |^\d[\d,]*[acd]\d[\d,]*\n[<>] |^\*{15}.*\n\*\*\* \d|` +
		`^(Only in .+: |(Binary files|Files) .+ differ$|Submodule .+ [0-9a-f]{7,}\.\.)`)
)

// Resembles reports whether a text has lines like a diff's, whether or not Find would read them.
func Resembles(text string) bool { return likeDiff().MatchString(colour().ReplaceAllString(text, "")) }

// Opens reports whether text starts as the output of git or diff does.
func Opens(text string) bool { return opening().MatchString(text) }

// Find parses a text that Opens, or that is mostly a patch or damaged output of git outside any Markdown
// fence. Of any other text it returns nothing.
func Find(text string) (Patch, error) {
	if Opens(text) {
		return Parse(text)
	}
	unfenced := withoutFences(text)
	p, err := Parse(unfenced)
	switch {
	case !fills(text, unfenced, p, err):
		return Patch{}, nil
	case len(unfenced) < len(text):
		return Parse(text)
	}
	return p, err
}

// fills judges a text by what Parse made of its unfenced part.
func fills(text, unfenced string, p Patch, err error) bool {
	size, fromGit := len(unfenced)-len(p.Prose), gitsOwnLine().MatchString(unfenced)
	if err != nil {
		// The damage may come early, so what was left unread is judged by its looks.
		for line := range strings.Lines(p.Prose) {
			if likeOutput().MatchString(line) {
				size += len(line)
			}
		}
		return fromGit && size > len(text)/2
	}
	// A sentence can start with "Only in" too.
	onlyNames := strings.TrimSpace(p.Prose) == "" && strings.TrimRight(text, ".?!\n") == strings.TrimRight(text, "\n")
	if len(p.Files) == 1 && p.Files[0].Status == OneSided && strings.Contains(path.Base(p.Files[0].Path), " ") && path.Ext(p.Files[0].Path) == "" {
		onlyNames = false
	}
	return size > len(text)/2 && (fromGit || onlyNames || slices.ContainsFunc(p.Files, func(f File) bool { return f.Hunks != "" }))
}

// withoutFences leaves out each fenced block that is closed.
func withoutFences(text string) string {
	var kept strings.Builder
	fence, at, from := "", 0, 0
	for line := range strings.Lines(text) {
		switch {
		case fence == "" && (strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~")):
			kept.WriteString(text[from:at])
			fence, from = line[:len(line)-len(strings.TrimLeft(line, line[:1]))], at
		case fence != "" && strings.HasPrefix(line, fence):
			fence, from = "", at+len(line)
		}
		at += len(line)
	}
	return kept.String() + text[from:]
}
