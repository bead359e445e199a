package yamlfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

const (
	// maxProblems caps the problems of one file. With that many, it is probably the wrong kind of file.
	maxProblems = 200
	// maxWarnings leaves room for errors, since decoding stops when the list is full.
	maxWarnings = 20
	// maxShown is how many characters of a line are printed, and shownBefore how many precede the fault in a longer one.
	maxShown    = 160
	shownBefore = 40
)

// collector gathers problems, up to maxProblems.
type collector struct{ problems schema.Problems }

func (c *collector) full() bool { return len(c.problems) > maxProblems }

func (c *collector) add(pos schema.Pos, format string, args ...any) {
	if c.full() {
		return
	}
	message := fmt.Sprintf(format, args...)
	if len(c.problems) == maxProblems {
		message = fmt.Sprintf("there are more than %d mistakes; the rest are not listed", maxProblems)
	}
	c.problems = append(c.problems, schema.Problem{Pos: pos, Message: message})
}

func (c *collector) warn(pos schema.Pos, message string) {
	if len(c.problems) < maxWarnings {
		c.problems = append(c.problems, schema.Problem{Pos: pos, Message: message, Warning: true})
	}
}

// Annotate gives each problem its source line and, if it has no length, that of the word at its place.
// It returns them sorted by place, without repeats.
func Annotate(problems schema.Problems, files map[string]string) schema.Problems {
	problems = slices.Clone(problems)
	slices.SortStableFunc(problems, func(a, b schema.Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	var annotated schema.Problems
	var src *source
	var previous schema.Pos
	var line string
	seen := map[string]bool{}
	for _, p := range problems {
		if seen[p.String()] {
			continue
		}
		seen[p.String()] = true
		if text, known := files[p.File]; known && p.Line > 0 {
			if src == nil || src.name != p.File {
				src = newSource(p.File, text)
			}
			if p.File != previous.File || p.Line != previous.Line {
				previous, line = p.Pos, string(src.line(p.Line))
			}
			p.Source = line
			if p.Length == 0 && p.Column > 0 {
				p.Length = wordLength(src.line(p.Line), p.Column-1)
			}
		}
		annotated = append(annotated, p)
	}
	return annotated
}

// wordLength returns the length of the word or the quotation that starts at an index; at least 1.
func wordLength(line []rune, start int) int {
	if start >= len(line) {
		return 1
	}
	rest := line[start:]
	if rest[0] == '"' || rest[0] == '\'' {
		return slices.Index(rest[1:], rest[0]) + 2
	}
	for i, char := range rest {
		endsKey := char == ':' && (i+1 == len(rest) || isBlank(rest[i+1]))
		if isBlank(char) || endsKey || strings.ContainsRune(",]})", char) {
			return max(i, 1)
		}
	}
	return len(rest)
}

// Format returns the problems for a terminal, each with its source line and carets under the fault.
// Past the first 200 it gives only the messages. Every line ends in a line feed.
func Format(problems schema.Problems) string {
	var out strings.Builder
	for i, p := range problems {
		fmt.Fprintln(&out, strings.ReplaceAll(plaintext.Printable(p.String()), "\n", " "))
		if i >= maxProblems || strings.TrimSpace(p.Source) == "" {
			continue
		}
		before, fault, after := excerpt(p)
		gutter := fmt.Sprintf("%5d", p.Line)
		fmt.Fprintf(&out, "%s | %s\n", gutter, strings.TrimRight(before+fault+after, " "))
		if p.Column > 0 {
			fmt.Fprintf(&out, "%*s | %*s%s\n", len(gutter), "", ansi.StringWidth(before), "", strings.Repeat("^", max(ansi.StringWidth(fault), 1)))
		}
	}
	return out.String()
}

// excerpt splits a problem's line around the fault, made printable and cut to a readable length.
func excerpt(p schema.Problem) (before, fault, after string) {
	line := []rune(p.Source)
	start := min(max(p.Column-1, 0), len(line))
	from := 0
	if len(line) > maxShown {
		from = max(start-shownBefore, 0)
	}
	to := min(from+maxShown, len(line))
	end := min(start+max(p.Length, 1), to)
	show := func(chars []rune) string {
		return strings.NewReplacer("\t", "    ", "\n", " ").Replace(plaintext.Printable(string(chars)))
	}
	before, fault, after = show(line[from:start]), show(line[start:end]), show(line[end:to])
	if from > 0 {
		before = "…" + before
	}
	if to < len(line) {
		after += "…"
	}
	return before, fault, after
}
