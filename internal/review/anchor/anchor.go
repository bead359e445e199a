// Package anchor recognises a finding after its run: in a file that has changed, or in a later run.
package anchor

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"example.com/prr/internal/policy/secret"
	"example.com/prr/schema"
)

// distinctive is the length, without white space, of the text by which a line that has moved is known.
const distinctive = 12

// Find returns the number that the finding's first line has among lines, which may be only part of
// a file. It fails if the line is gone, or if several fit equally well and none is where it was.
// A finding that recorded no text is taken to be where it was.
// The lines may hold the secrets that the finding has placeholders for.
func Find(f schema.Finding, lines map[int]string) (int, bool) { return find(f, lines, fitsLine) }

func find(f schema.Finding, lines map[int]string, compare func(line, known string) bool) (int, bool) {
	known, same := knownLines(f, compare)
	if i := slices.IndexFunc(f.Code, func(l schema.CodeLine) bool { return l.Cited && squeeze(l.Text) != "" }); known[0] == "" && i >= 0 && f.Code[i].Number > f.Line {
		blanks := f.Code[i].Number - f.Line
		f.Line += blanks
		number, found := find(f, lines, compare)
		return max(number-blanks, 0), found && number > blanks
	}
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
func knownLines(f schema.Finding, compare func(line, known string) bool) (map[int]string, func(line, known string) bool) {
	known := map[int]string{}
	for _, line := range f.Code {
		known[line.Number-f.Line] = squeeze(line.Text)
	}
	if _, ok := known[0]; ok {
		return known, compare
	}
	clear(known)
	for i, line := range strings.Split(strings.TrimSpace(f.Quote), "\n") {
		known[i] = squeeze(line)
	}
	return known, holdsQuote
}

// MaxLine is the most bytes of a line that are recorded whole.
const MaxLine = 500

// Shorten returns a line as it is recorded: a long one is cut, and ends in a digest of all of it.
func Shorten(line string) string {
	if len(line) <= MaxLine {
		return line
	}
	return strings.ToValidUTF8(line[:MaxLine], "") + cutMark(squeeze(line))
}

func cutMark(squeezed string) string { return fmt.Sprintf("…#%.8x", sha256.Sum256([]byte(squeezed))) }

// isLine compares squeezed lines whose secrets have both been screened.
func isLine(line, known string) bool {
	return line == known || strings.Contains(known, "…#") && strings.HasSuffix(known, cutMark(line))
}

// fitsLine lets a placeholder, and the cut end of a long line, stand for any text.
func fitsLine(line, known string) bool {
	head, tail, screened := aroundSecrets(known)
	if cut := strings.LastIndex(known, "…"); cut > 0 && (strings.HasSuffix(known, "…") || strings.HasPrefix(known[cut:], "…#")) {
		return strings.HasPrefix(line, head[:min(cut, len(head))])
	}
	return line == known || screened && strings.HasPrefix(line, head) && strings.HasSuffix(line, tail)
}

func holdsQuote(line, quote string) bool {
	head, tail, _ := aroundSecrets(quote)
	return strings.Contains(line, head) && strings.Contains(line, tail)
}

// aroundSecrets returns the text before and after the placeholders that stand for secrets in a stored run.
func aroundSecrets(text string) (head, tail string, screened bool) {
	if !secret.HasPlaceholder(text) {
		return text, "", false
	}
	hidden := secret.Placeholders(text)
	last := hidden[len(hidden)-1]
	head, _, _ = strings.Cut(text, hidden[0])
	return head, text[strings.LastIndex(text, last)+len(last):], true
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

func squeeze(text string) string { return strings.Join(strings.Fields(WithoutKinds(text)), "") }

// WithoutKinds removes the kind of each secret, which depends on where it was first seen.
func WithoutKinds(text string) string {
	if secret.HasPlaceholder(text) {
		for _, hidden := range secret.Placeholders(text) {
			text = strings.Replace(text, hidden, "[secret:any"+hidden[strings.LastIndex(hidden, ":"):], 1)
		}
	}
	return text
}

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
