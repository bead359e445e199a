package schema

import (
	"cmp"
	"strconv"
	"strings"
)

// Coverage accounts for every file of the subject.
type Coverage struct {
	Reviewed []string `json:"reviewed"`
	Skipped  []Skip   `json:"skipped"`
	// Masked lists where reviewers were sent a placeholder in place of text.
	Masked []Mask `json:"masked"`
}

// MaskKind says what a placeholder stood for.
type MaskKind string

// The kinds of mask.
const (
	MaskSecret MaskKind = "secret"
	MaskBase64 MaskKind = "base64"
)

// Reason says it in a few words.
func (k MaskKind) Reason() string {
	if k == MaskSecret {
		return "masked as a secret"
	}
	return "base64 left out"
}

// Mask is the lines of one file in which one kind of text was replaced.
type Mask struct {
	// Path is empty for the words of a text.
	Path string   `json:"path"`
	Kind MaskKind `json:"kind" enum:"secret,base64"`
	// Lines are in order. A removed line has its old number.
	Lines []int `json:"lines"`
}

// Place is the file and its first few runs of lines, as in "a.py:3,10-12".
func (m Mask) Place() string {
	const maxRuns = 10
	var runs []string
	for i := 0; i < len(m.Lines); i++ {
		if len(runs) == maxRuns {
			runs = append(runs, "…")
			break
		}
		first, run := i, strconv.Itoa(m.Lines[i])
		for i+1 < len(m.Lines) && m.Lines[i+1] == m.Lines[i]+1 {
			i++
		}
		if i > first {
			run += "-" + strconv.Itoa(m.Lines[i])
		}
		runs = append(runs, run)
	}
	return cmp.Or(m.Path, "the text") + ":" + strings.Join(runs, ",")
}
