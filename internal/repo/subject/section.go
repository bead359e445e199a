package subject

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"example.com/prr/internal/repo/patch"
	"example.com/prr/schema"
)

// section is one file, or the subject's words, as a model sees it.
type section struct {
	path, oldPath string
	header        string
	hunks         []patch.Hunk
	isDiff        bool
	// base64Lines numbers the lines from which base64 was left out.
	base64Lines []int
}

func (s *section) setHunks(hunks ...patch.Hunk) {
	s.hunks = hunks
	for _, h := range hunks {
		for _, i := range omitBase64(h.Lines) {
			s.base64Lines = append(s.base64Lines, shownNumber(h.Lines[i]))
		}
	}
}

func fileSections(s schema.Subject) []*section {
	sections := make([]*section, len(s.Files))
	changed := map[string]bool{}
	for _, f := range s.Files {
		changed[f.Path] = true
	}
	for i, f := range s.Files {
		sections[i] = &section{path: f.Path, oldPath: f.OldPath, header: "=== " + label(f) + " ===\n", isDiff: s.Kind == schema.SubjectDiff}
		if changed[f.OldPath] && asPatchFile(f).Status == patch.Copied {
			sections[i].oldPath = "" // a finding under that name is about the source's own change
		}
		if s.Kind == schema.SubjectDiff {
			sections[i].setHunks(patch.Hunks(f.Text)...)
		} else {
			sections[i].setHunks(patch.Whole(f.Text))
		}
	}
	return sections
}

func wordsSection(text, header string) *section {
	s := &section{header: header}
	s.setHunks(patch.Whole(text))
	return s
}

// String returns the numbered lines alone.
func (s *section) String() string {
	var text []byte
	for _, h := range s.hunks {
		for _, line := range h.Lines {
			text = s.appendRow(text, line)
		}
	}
	return string(text)
}

// appendRow writes "12 | text" or, in a diff, "12 +text". Since every row starts with a number, no
// content can pass for the header of another file.
func (s *section) appendRow(b []byte, line patch.Line) []byte {
	b = strconv.AppendInt(b, int64(shownNumber(line)), 10)
	if s.isDiff {
		b = append(b, ' ', line.Op)
	} else {
		b = append(b, " | "...)
	}
	b = append(append(b, line.Text...), '\n')
	if line.NoNewline {
		b = append(b, patch.NoNewline+"\n"...)
	}
	return b
}

func (s *section) rowSize(line patch.Line) int {
	var buffer [64]byte
	size := len(line.Text)
	line.Text = ""
	return size + len(s.appendRow(buffer[:0], line))
}

func (s *section) hunkHeader(h patch.Hunk) string {
	const maxHeading = 80
	if !s.isDiff {
		return ""
	}
	return strings.TrimSpace("@@ "+strings.ToValidUTF8(h.Heading[:min(len(h.Heading), maxHeading)], "")) + "\n"
}

func (s *section) hunkSize(h patch.Hunk) int {
	size := len(s.hunkHeader(h))
	for _, line := range h.Lines {
		size += s.rowSize(line)
	}
	return size
}

func (s *section) size() int {
	size := len(s.header)
	for _, h := range s.hunks {
		size += s.hunkSize(h)
	}
	return size
}

// kinship places a file among its relatives: those of one folder, and within it those of one stem.
type kinship struct{ folder, stem string }

// byKinship sorts sections so that related ones are neighbours. A test kept in another folder joins
// the file that it tests, if only one folder has a file of that name.
func byKinship(sections []*section) map[*section]kinship {
	const several = "\x00"
	homes := map[string]string{}
	for _, s := range sections {
		if stem, isTest := stemOf(s.path); !isTest {
			if home, ok := homes[stem]; ok && home != path.Dir(s.path) {
				homes[stem] = several
			} else {
				homes[stem] = path.Dir(s.path)
			}
		}
	}
	kin := make(map[*section]kinship, len(sections))
	for _, s := range sections {
		stem, isTest := stemOf(s.path)
		switch home := homes[stem]; {
		case s.path == "": // the words stay first
		case isTest && home != "" && home != several:
			kin[s] = kinship{home, stem}
		default:
			kin[s] = kinship{path.Dir(s.path), stem}
		}
	}
	slices.SortStableFunc(sections, func(a, b *section) int {
		return cmp.Or(strings.Compare(kin[a].folder, kin[b].folder), strings.Compare(kin[a].stem, kin[b].stem))
	})
	return kin
}

// stemOf returns a file's name less its extension and whatever marks it as a test.
func stemOf(name string) (stem string, isTest bool) {
	stem = strings.TrimSuffix(path.Base(name), path.Ext(name))
	for _, suffix := range []string{"_test", ".test", "-test", "_spec", ".spec", "Test", "Tests"} {
		if tested, ok := strings.CutSuffix(stem, suffix); ok {
			return tested, true
		}
	}
	return strings.CutPrefix(stem, "test_")
}
