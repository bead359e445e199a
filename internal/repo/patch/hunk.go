// Package patch reads and writes unified diffs.
package patch

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/prr/internal/base/lazy"
)

// What a diff does to a line.
const (
	Kept    = ' '
	Added   = '+'
	Removed = '-'
)

// UsualContext is how many unchanged lines git and GitHub show on each side of a change.
const UsualContext = 3

// NoNewline is the line that follows a file's last line if that has no line feed.
const NoNewline = `\ No newline at end of file`

// Line is one line of a hunk.
type Line struct {
	Text string
	// Old and New number the line on each side. On a side that lacks it, they number the next line.
	Old, New  int
	Op        byte
	NoNewline bool
}

// Hunk is a run of lines with no gap.
type Hunk struct {
	// Heading is the start of the function or section that the hunk is in.
	Heading string
	Lines   []Line
}

var hunkHeader = lazy.Regexp(`^@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@ ?(.*)`)

// cutHeading matches a header whose heading is long enough that git may have cut it.
var cutHeading = lazy.Regexp(`\n@@ -[\d,]+ \+[\d,]+ @@ .{20,}`)

// Git and `diff -p` cut a heading at these lengths.
const gitCut, diffCut = 80, 40

// WithoutCutWords drops the unfinished word or string from each heading that git cut short.
// Part of a secret no longer has the shape by which the screen would know it.
func WithoutCutWords(hunks string) string { return withoutWordsCutAt(gitCut, hunks) }

func withoutWordsCutAt(limit int, hunks string) string {
	return cutHeading().ReplaceAllStringFunc("\n"+hunks, func(line string) string {
		_, _, heading, _ := parseHunkHeader(line[1:])
		if len(heading) > limit || len(heading) <= limit-utf8.UTFMax {
			return line
		}
		end := strings.LastIndexAny(heading, " \t") + 1
		for _, mark := range []string{`"`, "'", "`"} {
			if strings.Count(heading[:end], mark)%2 == 1 {
				end = strings.LastIndex(heading[:end], mark)
			}
		}
		return strings.TrimRight(line[:len(line)-len(heading)+end], " \t")
	})[1:]
}

// span is one side of a hunk's header.
type span struct{ first, count int }

func parseHunkHeader(line string) (before, after span, heading string, ok bool) {
	if !strings.HasPrefix(line, "@@ -") {
		return span{}, span{}, "", false
	}
	m := hunkHeader().FindStringSubmatch(line)
	if m == nil {
		return span{}, span{}, "", false
	}
	return parseSpan(m[1], m[2]), parseSpan(m[3], m[4]), m[5], true
}

func parseSpan(first, count string) span {
	s := span{count: 1}
	s.first, _ = strconv.Atoi(first) // the pattern admits only short runs of digits
	if count != "" {
		s.count, _ = strconv.Atoi(count)
	}
	if s.count == 0 {
		s.first++ // an empty side is written as the line before it
	}
	s.first = max(s.first, 1)
	return s
}

func (s span) String() string {
	if s.count == 0 {
		s.first--
	}
	return fmt.Sprintf("%d,%d", s.first, s.count)
}

// Hunks numbers the lines of one file's hunks. It trusts their counts, which Parse has checked.
func Hunks(text string) []Hunk {
	var hunks []Hunk
	var before, after int
	lines := make([]Line, 0, strings.Count(text, "\n")+1)
	for row := range strings.Lines(text) {
		row = strings.TrimSuffix(row, "\n")
		if b, a, heading, ok := parseHunkHeader(row); ok {
			hunks = append(hunks, Hunk{Heading: heading})
			before, after, lines = b.first, a.first, lines[len(lines):]
			continue
		}
		if len(hunks) == 0 {
			continue
		}
		line := Line{Op: Kept, Old: before, New: after}
		if row != "" {
			line.Op, line.Text = row[0], row[1:]
		}
		switch line.Op {
		case '\\':
			if len(lines) > 0 {
				lines[len(lines)-1].NoNewline = true
			}
			continue
		case Added:
			after++
		case Removed:
			before++
		case Kept:
			before, after = before+1, after+1
		default:
			line.Op, line.Text = Kept, row
			before, after = before+1, after+1
		}
		lines = append(lines, line)
		hunks[len(hunks)-1].Lines = lines
	}
	return hunks
}

// format is the reverse of Hunks.
func format(hunks []Hunk) string {
	var b strings.Builder
	for _, h := range hunks {
		if len(h.Lines) == 0 {
			continue
		}
		before, after := span{first: h.Lines[0].Old}, span{first: h.Lines[0].New}
		for _, line := range h.Lines {
			if line.Op != Added {
				before.count++
			}
			if line.Op != Removed {
				after.count++
			}
		}
		b.WriteString(strings.TrimSpace(fmt.Sprintf("@@ -%s +%s @@ %s", before, after, h.Heading)) + "\n")
		for _, line := range h.Lines {
			b.WriteByte(line.Op)
			b.WriteString(line.Text)
			b.WriteByte('\n')
			if line.NoNewline {
				b.WriteString(NoNewline + "\n")
			}
		}
	}
	return b.String()
}

// Whole numbers the lines of a plain text, as one hunk that changes nothing.
func Whole(text string) Hunk {
	lines := make([]Line, 0, strings.Count(text, "\n")+1)
	for row := range strings.Lines(text) {
		lines = append(lines, Line{Op: Kept, Text: strings.TrimSuffix(row, "\n"), Old: len(lines) + 1, New: len(lines) + 1})
	}
	return Hunk{Lines: lines}
}

// Addition returns the hunk that adds a whole file.
func Addition(text string) string {
	h := Whole(text)
	for i := range h.Lines {
		h.Lines[i].Op, h.Lines[i].Old = Added, 1
		h.Lines[i].NoNewline = i == len(h.Lines)-1 && !strings.HasSuffix(text, "\n")
	}
	return format([]Hunk{h})
}

// Distances gives, for each line, how many lines away the nearest change is.
func (h Hunk) Distances() []int {
	distances := make([]int, len(h.Lines))
	distance := math.MaxInt32 / 2
	for i, line := range h.Lines {
		distance++
		if line.Op != Kept {
			distance = 0
		}
		distances[i] = distance
	}
	for i := len(distances) - 2; i >= 0; i-- {
		distances[i] = min(distances[i], distances[i+1]+1)
	}
	return distances
}

// trim keeps only the lines within context lines of a change.
func trim(hunks []Hunk, context int, distances func(Hunk) []int) []Hunk {
	var trimmed []Hunk
	for _, h := range hunks {
		heading, start := h.Heading, -1
		for i, distance := range distances(h) {
			if distance > context {
				start = -1
			} else {
				if start < 0 {
					start, trimmed = i, append(trimmed, Hunk{Heading: heading})
				}
				trimmed[len(trimmed)-1].Lines = h.Lines[start : i+1]
			}
			if text := h.Lines[i].Text; h.Lines[i].Op != Removed && IsHeading(text) {
				heading = text
			}
		}
	}
	return trimmed
}

// IsHeading follows git's default: a line that starts with a name opens a function or a section.
func IsHeading(text string) bool {
	const maxHeading = 200
	first, _ := utf8.DecodeRuneInString(text)
	return len(text) <= maxHeading && (unicode.IsLetter(first) || first == '_' || first == '$')
}
