package forge

import (
	"cmp"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"example.com/prr/internal/review/anchor"
	"example.com/prr/schema"
)

// side is the lines of one version of a file that a patch shows, by number.
type side struct {
	text map[int]string
	hunk map[int]int
	// unchanged has both numbers of each line of context.
	unchanged map[int]Line
}

// parseSide reads the hunks that the forge gives for a file. A patch that is missing, as for a large or
// binary file, or cannot be read, has no lines to comment on.
func parseSide(patch string, old bool) side {
	s := side{map[int]string{}, map[int]int{}, map[int]Line{}}
	files, _, err := gitdiff.Parse(strings.NewReader("--- a/f\n+++ b/f\n" + strings.TrimSuffix(patch, "\n") + "\n"))
	if err != nil || len(files) != 1 {
		return s
	}
	for i, hunk := range files[0].TextFragments {
		before, after := int(hunk.OldPosition), int(hunk.NewPosition)
		for _, line := range hunk.Lines {
			number, shown := after, line.New()
			if old {
				number, shown = before, line.Old()
			}
			if shown {
				s.text[number], s.hunk[number] = line.Line, i+1
			}
			if line.Op == gitdiff.OpContext {
				s.unchanged[number] = Line{before, after}
			}
			if line.Old() {
				before++
			}
			if line.New() {
				after++
			}
		}
	}
	return s
}

// position returns the finding's lines in the pull request's diff, if that shows them. Unless exact
// says that the run numbered the very same file, the text decides.
func position(f schema.Finding, files []File, exact bool) (Position, bool) {
	old := f.Side == "old"
	for _, file := range files {
		// A removed line may be cited under either name, and one file's old name may be another's new one.
		if f.Line < 1 || file.Path != f.File && (!old || file.OldPath != f.File) {
			continue
		}
		s := parseSide(file.Patch, old)
		first, last := f.Line, max(f.Line, f.EndLine)
		if old || !exact {
			found, ok := anchor.Find(f, s.text)
			// A line that was outside the diff has not moved into it: this is its double.
			if !ok || found != f.Line && !f.InDiff {
				continue
			}
			first, last = found, last+found-first
		}
		if first, last = s.clip(first, last); first > 0 {
			return s.position(file, first, last, old), true
		}
	}
	return Position{}, false
}

// clip returns the part of a range that is in the first hunk that it touches, or zeros.
func (s side) clip(from, to int) (first, last int) {
	for number := range s.hunk {
		if from <= number && number <= to && (first == 0 || number < first) {
			first = number
		}
	}
	last = first
	for first > 0 && last < to && s.hunk[last+1] == s.hunk[first] {
		last++
	}
	return first, last
}

func (s side) position(file File, first, last int, old bool) Position {
	line := func(number int) Line {
		if both, ok := s.unchanged[number]; ok {
			return both
		}
		if old {
			return Line{Old: number}
		}
		return Line{New: number}
	}
	// A range keeps to one side, so one with removed lines sheds the context at its ends.
	for old && first < last && line(first).New > 0 {
		first++
	}
	for old && first < last && line(last).New > 0 {
		last--
	}
	return Position{file.Path, cmp.Or(file.OldPath, file.Path), line(first), line(last)}
}
