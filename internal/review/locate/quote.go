package locate

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"example.com/prr/internal/base/lazy"
	"example.com/prr/internal/repo/subject"
)

// reading is one way to take a quotation.
type reading struct {
	// needle is the text to find, without white space. If the quotation leaves lines out with "...",
	// it is the first stretch, and rest the others, which must follow it.
	needle string
	rest   []string
	// mark is '+' or '-' if the quotation says which side of a diff it is from.
	mark byte
	// omitted is how much base64 the quotation has notes for.
	omitted int
	// repaired marks a reading that counts only if it is found.
	repaired bool
}

var lineNumber = lazy.Regexp(`^\s*L?(\d{1,9})(?: ?[|:→]|\s|$)`)

// readings lists the ways to take a quotation, the most literal first.
// number is the line number that it starts with, if any.
func readings(quote string) (all []reading, number int) {
	lines := strings.Split(strings.TrimSpace(quote), "\n")
	add := func(r reading) {
		if r.needle != "" && !slices.ContainsFunc(all, func(o reading) bool { return o.needle == r.needle && slices.Equal(o.rest, r.rest) }) {
			all = append(all, r)
		}
	}
	add(reading{needle: squeeze(quote)})
	lines = unwrap(lines)
	add(stretches(lines, 0))
	if bare, first := withoutNumbers(lines); first > 0 {
		lines, number = bare, first
		add(stretches(lines, 0))
	}
	for _, mark := range []byte{'+', '-'} {
		if side, marked := oneSide(lines, mark, strings.TrimSpace); marked {
			add(stretches(side, mark))
			// Some models put the mark before the number.
			if bare, first := withoutNumbers(side); first > 0 && number == 0 {
				add(stretches(bare, mark))
			}
		}
	}
	for _, r := range repairs(quote) {
		r.repaired = true
		add(r)
	}
	slices.SortStableFunc(all, func(a, b reading) int { return cmp.Compare(a.mark, b.mark) })
	return all, number
}

// barest returns the text that a quotation is known by if it is not found. Ignore files depend on it.
func barest(all []reading) string {
	for _, r := range slices.Backward(all) {
		if !r.repaired {
			return r.text()
		}
	}
	return ""
}

// repairs reads a quotation that has a diff's file headers, numbers on only some lines, unchanged
// lines that start with a sign, or a note in place of base64.
func repairs(quote string) (all []reading) {
	lines := unwrap(strings.Split(strings.Trim(quote, "\r\n"), "\n"))
	if plus := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "+++ ") }); plus > 0 && strings.HasPrefix(lines[plus-1], "--- ") {
		lines = lines[plus+1:]
	}
	add := func(lines []string, mark byte) {
		text, omitted := subject.ReplaceBase64Notes(strings.Join(lines, "\n"), "\n...\n")
		r := stretches(strings.Split(text, "\n"), mark)
		r.omitted = omitted
		all = append(all, r)
	}
	for _, lines := range [][]string{lines, stripNumbers(lines)} {
		add(lines, 0)
		for _, mark := range []byte{'+', '-'} {
			// Only the first column holds a mark.
			if side, marked := oneSide(lines, mark, func(line string) string { return line }); marked {
				add(side, mark)
				add(stripNumbers(side), mark)
			}
		}
	}
	return all
}

// unwrap removes a Markdown fence or code span around the lines, and a diff's own headers among them.
func unwrap(lines []string) []string {
	if last := len(lines) - 1; last > 1 && strings.HasPrefix(lines[0], "```") && strings.TrimSpace(lines[last]) == "```" {
		lines = lines[1:last]
	} else if strings.HasPrefix(lines[0], "`") && strings.HasSuffix(lines[last], "`") {
		lines[0] = strings.TrimLeft(lines[0], "`")
		lines[last] = strings.TrimRight(lines[last], "`")
	}
	return slices.DeleteFunc(lines, func(line string) bool {
		return line == "@@" || strings.HasPrefix(line, "@@ ") || strings.HasPrefix(line, `\ No newline`)
	})
}

// withoutNumbers strips line numbers. first is 0 if the first line has none.
func withoutNumbers(lines []string) (bare []string, first int) {
	if len(lines) == 0 {
		return nil, 0
	}
	if m := lineNumber().FindStringSubmatch(lines[0]); m != nil {
		first, _ = strconv.Atoi(m[1]) // nine digits at most
	}
	return stripNumbers(lines), first
}

func stripNumbers(lines []string) (bare []string) {
	for _, line := range lines {
		bare = append(bare, line[len(lineNumber().FindString(line)):])
	}
	return bare
}

// oneSide reads lines as a diff, and returns the side that has mark. marked is false if no line has it.
func oneSide(lines []string, mark byte, trim func(string) string) (side []string, marked bool) {
	for _, line := range lines {
		switch trimmed := trim(line); {
		case trimmed == "" || trimmed[0] != '+' && trimmed[0] != '-':
			side = append(side, line)
		case trimmed[0] == mark:
			side, marked = append(side, trimmed[1:]), true
		}
	}
	return side, marked
}

func stretches(lines []string, mark byte) reading {
	var found []string
	var current strings.Builder
	for _, line := range append(slices.Clip(lines), "...") {
		text := strings.ReplaceAll(squeeze(line), "…", "...")
		if isElision := strings.Trim(text, "/#*[]()") == "..."; !isElision {
			current.WriteString(strings.TrimSuffix(squeeze(line), "…"))
		} else if current.Len() > 0 {
			found = append(found, strings.TrimSuffix(current.String(), "..."))
			current.Reset()
		}
	}
	if len(found) == 0 {
		return reading{}
	}
	return reading{needle: found[0], rest: found[1:], mark: mark}
}

func ignored(r rune) bool { return unicode.IsSpace(r) || r == 0 || r == '\uFEFF' }

func squeeze(text string) string {
	return strings.Map(func(r rune) rune {
		if ignored(r) {
			return -1
		}
		return r
	}, text)
}
