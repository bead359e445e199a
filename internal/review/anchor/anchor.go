// Package anchor recognises a finding after its run: in a file that has changed, or in a later run.
package anchor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"example.com/prr/schema"
)

// distinctive is the length, without white space, of the text by which a line that has moved is known.
const distinctive = 12

// Find returns the number that the finding's first line has among lines, which may be only part of
// a file. It fails if the line is gone, or if several fit equally well and none is where it was.
// A finding that recorded no text is taken to be where it was.
func Find(f schema.Finding, lines map[int]string) (int, bool) {
	known, same := knownLines(f)
	if known[0] == "" {
		_, ok := lines[f.Line]
		return f.Line, ok && score(known, lines, f.Line, same) == len(known)
	}
	var best []int
	most := 0
	for number, text := range lines {
		if !same(squeeze(text), known[0]) {
			continue
		}
		switch points := score(known, lines, number, same); {
		case points > most:
			best, most = []int{number}, points
		case points == most:
			best = append(best, number)
		}
	}
	switch {
	case slices.Contains(best, f.Line) && visible(known[0]) != "":
		return f.Line, true
	case len(best) != 1:
		return 0, false
	case visible(known[0]) == "":
		// A line that is all secret fits any other, so only its neighbours can vouch for it.
		return best[0], most == len(known) && most > 1
	}
	return best[0], evidence(known, lines, best[0], same) >= distinctive
}

// evidence is how much text is the same at a place. Neighbours count only by their letters and digits, since
// a closing brace or a blank line is found everywhere.
func evidence(known, lines map[int]string, first int, same func(line, known string) bool) int {
	length := len(visible(known[0]))
	for distance, want := range known {
		if text, ok := lines[first+distance]; ok && distance != 0 && same(squeeze(text), want) {
			for _, r := range visible(want) {
				if unicode.IsLetter(r) || unicode.IsDigit(r) {
					length++
				}
			}
		}
	}
	return length
}

// visible is a recorded line without its secrets.
func visible(text string) string {
	head, tail, _ := aroundSecrets(text)
	return head + tail
}

// knownLines returns what the finding recorded, by distance from its first line, and how to compare it.
func knownLines(f schema.Finding) (map[int]string, func(line, known string) bool) {
	known := map[int]string{}
	for _, line := range f.Code {
		known[line.Number-f.Line] = squeeze(line.Text)
	}
	if _, ok := known[0]; ok {
		return known, isLine
	}
	clear(known)
	for i, line := range strings.Split(strings.TrimSpace(f.Quote), "\n") {
		known[i] = squeeze(line)
	}
	return known, holdsQuote
}

// Shorten returns a line as it is recorded: a long one is cut, and ends in a mark that isLine knows.
func Shorten(line string) string {
	const maxBytes = 500
	if len(line) <= maxBytes {
		return line
	}
	return strings.ToValidUTF8(line[:maxBytes], "") + "…"
}

func isLine(line, known string) bool {
	head, tail, screened := aroundSecrets(known)
	// A long line is recorded only in part.
	if strings.HasSuffix(known, "…") {
		return strings.HasPrefix(line, strings.TrimSuffix(head, "…"))
	}
	return line == known || screened && strings.HasPrefix(line, head) && strings.HasSuffix(line, tail)
}

func holdsQuote(line, quote string) bool {
	head, tail, _ := aroundSecrets(quote)
	return strings.Contains(line, head) && strings.Contains(line, tail)
}

// aroundSecrets returns the text before and after the placeholders that stand for secrets in a stored run.
func aroundSecrets(text string) (head, tail string, screened bool) {
	const placeholder = "[secret:"
	head, _, screened = strings.Cut(text, placeholder)
	if screened {
		_, tail, _ = strings.Cut(text[strings.LastIndex(text, placeholder):], "]")
	}
	return head, tail, screened
}

func score(known, lines map[int]string, first int, same func(line, known string) bool) int {
	points := 0
	for distance, want := range known {
		if text, ok := lines[first+distance]; ok && same(squeeze(text), want) {
			points++
		}
	}
	return points
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), "") }

// Identities gives each finding a name that it will have in a later run too. Findings that share a
// fingerprint are told apart by their order in the file, which a change of severity leaves alone.
func Identities(findings []schema.Finding) []string {
	order := make([]int, len(findings))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(findings[a].Line, findings[b].Line) })
	names, seen := make([]string, len(findings)), map[string]int{}
	for _, i := range order {
		fingerprint := findings[i].Fingerprint
		seen[fingerprint]++
		names[i] = fmt.Sprintf("%s:%d", fingerprint, seen[fingerprint])
	}
	return names
}
