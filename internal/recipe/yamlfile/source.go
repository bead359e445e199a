package yamlfile

import (
	"sort"
	"strings"

	"example.com/prr/schema"
)

// source is a file's text, addressed by line and character as the YAML parser counts them.
type source struct {
	name  string
	chars []rune
	// starts holds the index of each line's first character.
	starts []int
}

func newSource(name, text string) *source {
	s := &source{name: name, chars: []rune(text), starts: []int{0}}
	for i, char := range s.chars {
		if isBreak(char) && (char != '\r' || s.at(i+1) != '\n') {
			s.starts = append(s.starts, i+1)
		}
	}
	return s
}

func isBreak(char rune) bool { return strings.ContainsRune("\n\r\u0085\u2028\u2029", char) }

// at returns the character at an index, or 0 outside the text.
func (s *source) at(i int) rune {
	if i < 0 || i >= len(s.chars) {
		return 0
	}
	return s.chars[i]
}

func (s *source) index(line, column int) int {
	if line < 1 || line > len(s.starts) {
		return len(s.chars)
	}
	return min(s.starts[line-1]+max(column, 1)-1, len(s.chars))
}

func (s *source) pos(i int) schema.Pos {
	line := sort.SearchInts(s.starts, i+1)
	return schema.Pos{File: s.name, Line: line, Column: i - s.starts[line-1] + 1}
}

// lineEnd returns the index of the line break that follows an index.
func (s *source) lineEnd(i int) int {
	if line := s.pos(i).Line; line < len(s.starts) {
		return s.starts[line] - 1
	}
	return len(s.chars)
}

// line returns the characters of a line, without its break.
func (s *source) line(number int) []rune {
	start := s.index(number, 1)
	if number < 1 || number > len(s.starts) {
		return nil
	}
	return s.chars[start:s.lineEnd(start)]
}

// rest returns up to limit characters of the line, from an index on.
func (s *source) rest(i, limit int) string {
	return string(s.chars[i:min(s.lineEnd(i), i+limit)])
}

// skip returns the index of the first character from i on that does not match.
func (s *source) skip(i int, match func(rune) bool) int {
	for i < len(s.chars) && match(s.chars[i]) {
		i++
	}
	return i
}

func isBlank(char rune) bool { return char == ' ' || char == '\t' }
func isSpace(char rune) bool { return isBlank(char) || isBreak(char) }
