package pick

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/review/anchor"
	"example.com/prr/schema"
)

// Placement says where one finding's TODO comment was written, or why it was not.
type Placement struct {
	Finding schema.Finding
	// Line is where the comment is in Finding.File, or 0 if it was not placed.
	Line int
	// Existed is set if the comment was there already.
	Existed bool
	// Reason says why it was not placed.
	Reason string
}

// InsertTODOs writes a TODO(prr) comment above each finding's line, in the files under dir and no
// others. It returns one Placement for each finding, in order, and fails only if dir cannot be opened.
func InsertTODOs(dir string, findings []schema.Finding) ([]Placement, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	placements := make([]Placement, len(findings))
	var unwritten error
	for i, f := range findings {
		p := Placement{Finding: f}
		if p.Line, p.Existed, err = insertTODO(root, f); err != nil {
			if p.Line > 0 { // it has a place, so the write failed
				unwritten = errors.Join(unwritten, err)
			}
			p = Placement{Finding: f, Reason: plaintext.Line(err.Error(), maxTODOChars)}
		}
		// A new line moves down the comments that were placed below it.
		for j, earlier := range placements[:i] {
			if p.Line > 0 && !p.Existed && earlier.Finding.File == f.File && earlier.Line >= p.Line {
				placements[j].Line++
			}
		}
		placements[i] = p
	}
	return placements, unwritten
}

func insertTODO(root *os.Root, f schema.Finding) (line int, existed bool, err error) {
	switch {
	case f.File == "" || f.Line < 1:
		return 0, false, errors.New("it names no line")
	case f.Side == "old":
		return 0, false, errors.New("it is about a line that the change removed")
	case !filepath.IsLocal(f.File) || slices.Contains(strings.Split(strings.ToLower(filepath.ToSlash(f.File)), "/"), ".git"):
		return 0, false, errors.New("the file is outside the working tree")
	}
	file, err := readSource(root, f.File)
	if err != nil {
		return 0, false, err
	}
	at, found := findLine(file.lines, f)
	if !found {
		return 0, false, errors.New("its line has changed since the review")
	}
	language, known := syntaxOf(f.File, file.lines[0])
	if !known {
		return 0, false, errors.New("prr knows no comment syntax for this kind of file")
	}
	comment := language.todo(f, file.foreign)
	at = language.slot(file.lines, at)
	for i := at - 1; i >= 0 && isTODO(file.lines[i]); i-- {
		if strings.TrimSpace(file.lines[i]) == comment {
			return i + 1, true, nil
		}
	}
	if at == len(file.lines) || !language.accepts(file.lines, at) {
		return 0, false, errors.New("a comment at its line could change what the file means")
	}
	file.insert(at, comment)
	return at + 1, false, file.write(root)
}

func isTODO(line string) bool {
	return strings.Contains(line, todoMark) && patterns().todo.MatchString(line)
}

// findLine returns the index of the finding's line, looking past the comments placed since the review.
func findLine(lines []string, f schema.Finding) (int, bool) {
	numbered, indexes := map[int]string{}, []int{}
	for i, line := range lines {
		if !isTODO(line) {
			// Any of the comments above may have been there at the review, and be counted in f.Line.
			if len(indexes) < f.Line && f.Line <= i+1 && isIntact(lines, f, i) {
				return i, true
			}
			indexes = append(indexes, i)
			numbered[len(indexes)] = plaintext.Decode([]byte(line))
		}
	}
	number, ok := anchor.Find(f, numbered)
	if !ok {
		return 0, false
	}
	return indexes[number-1], true
}

// isIntact reports whether all of a finding's recorded code is there, with its own line at lines[at].
func isIntact(lines []string, f schema.Finding, at int) bool {
	return len(f.Code) > 0 && !slices.ContainsFunc(f.Code, func(line schema.CodeLine) bool {
		i := at + line.Number - f.Line
		return i < 0 || i >= len(lines) || !anchor.Reads(plaintext.Decode([]byte(lines[i])), line.Text)
	})
}
