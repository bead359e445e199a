package github

import (
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	gh "github.com/google/go-github/v93/github"

	"example.com/prr/internal/review/anchor"
	"example.com/prr/schema"
)

// side is the lines of one version of a file that a patch shows, by number.
type side struct {
	text map[int]string
	hunk map[int]int
	// unchanged maps a line of context to its number in the new version.
	unchanged map[int]int
}

// parseSide reads the hunks that GitHub gives for a file. A patch that is missing, as for a large or
// binary file, or cannot be read, has no lines to comment on.
func parseSide(patch string, old bool) side {
	s := side{map[int]string{}, map[int]int{}, map[int]int{}}
	files, _, err := gitdiff.Parse(strings.NewReader("--- a/f\n+++ b/f\n" + patch + "\n"))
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
				s.unchanged[number] = after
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

// position returns a comment with no body on the finding's lines, or nil if the pull request's diff
// does not show them. Unless exact says that the run numbered the very same file, the text decides.
func position(f schema.Finding, files []*gh.CommitFile, exact bool) *gh.DraftReviewComment {
	old := f.Side == "old"
	file := fileOf(files, f.File, old)
	if file == nil || f.Line < 1 {
		return nil
	}
	s := parseSide(file.GetPatch(), old)
	first, last := f.Line, max(f.Line, f.EndLine)
	if old || !exact {
		found, ok := anchor.Find(f, s.text)
		// A line that was outside the diff has not moved into it: this is its double.
		if !ok || found != f.Line && !f.InDiff {
			return nil
		}
		first, last = found, last+found-first
	}
	first, last = s.clip(first, last)
	if first == 0 {
		return nil
	}
	return s.comment(file.GetFilename(), first, last, old)
}

func fileOf(files []*gh.CommitFile, path string, old bool) (named *gh.CommitFile) {
	for _, file := range files {
		switch {
		case old && file.GetStatus() == "renamed" && file.GetPreviousFilename() == path:
			return file
		case file.GetFilename() == path:
			named = file
		}
	}
	return named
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

func (s side) comment(path string, first, last int, old bool) *gh.DraftReviewComment {
	// GitHub's LEFT is for deleted lines; context belongs to the RIGHT, by its new number.
	end := func(number int) (*int, *string) {
		if after, ok := s.unchanged[number]; ok {
			return &after, new("RIGHT")
		}
		if old {
			return &number, new("LEFT")
		}
		return &number, new("RIGHT")
	}
	// A range keeps to one side, so one with deleted lines sheds the context at its ends.
	for old && first < last && s.unchanged[first] > 0 {
		first++
	}
	for old && first < last && s.unchanged[last] > 0 {
		last--
	}
	comment := &gh.DraftReviewComment{Path: &path}
	comment.Line, comment.Side = end(last)
	if first < last {
		comment.StartLine, comment.StartSide = end(first)
	}
	return comment
}
