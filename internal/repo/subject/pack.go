package subject

import (
	"slices"
	"unicode/utf8"

	"example.com/prr/internal/repo/patch"
)

// body is a part before it is framed.
type body struct {
	text   string
	paths  []string
	places []place
}

// packer fills bodies of at most limit bytes, one after another.
type packer struct {
	limit   int
	bodies  []body
	current body
	text    []byte
	// headed is the section whose header the current body has last.
	headed *section
}

func pack(sections []*section, limit int) []body {
	p := packer{limit: limit}
	sizes, total := make(map[*section]int, len(sections)), 0
	for _, s := range sections {
		sizes[s] = s.size()
		total += sizes[s]
	}
	var kin map[*section]kinship
	if total > limit {
		kin = byKinship(sections)
	}
	folders, families := map[string]int{}, map[kinship]int{}
	for _, s := range sections {
		folders[kin[s].folder] += sizes[s]
		families[kin[s]] += sizes[s]
	}
	for i, s := range sections {
		// Keeping a folder whole is not worth a part that is less than half full.
		if (i == 0 || kin[s].folder != kin[sections[i-1]].folder) && len(p.text) > limit/2 {
			p.keepWhole(folders[kin[s].folder])
		}
		if i == 0 || kin[s] != kin[sections[i-1]] {
			p.keepWhole(families[kin[s]])
		}
		p.keepWhole(sizes[s])
		p.addSection(s)
	}
	p.flush()
	return p.bodies
}

func (p *packer) room() int { return p.limit - len(p.text) }

// keepWhole starts a new body if something fits one and does not fit the rest of this one.
func (p *packer) keepWhole(size int) {
	if size > p.room() && size <= p.limit {
		p.flush()
	}
}

func (p *packer) flush() {
	if len(p.text) > 0 {
		p.current.text = string(p.text)
		p.bodies = append(p.bodies, p.current)
	}
	p.current, p.text, p.headed = body{}, p.text[:0], nil
}

// headerSize is what the section's header would add to the current body.
func (p *packer) headerSize(s *section) int {
	if p.headed == s {
		return 0
	}
	return len(s.header)
}

func (p *packer) head(s *section) {
	if p.headed == s {
		return
	}
	p.headed, p.text = s, append(p.text, s.header...)
	p.current.places = append(p.current.places, place{path: s.path, oldPath: s.oldPath})
	// The entries of one file are few and close together.
	const lookBack = 64
	if paths := p.current.paths; s.path != "" && !slices.Contains(paths[max(len(paths)-lookBack, 0):], s.path) {
		p.current.paths = append(paths, s.path)
	}
}

func (p *packer) addSection(s *section) {
	empty := true
	for _, h := range s.hunks {
		if size := s.hunkSize(h); p.headerSize(s)+size > p.room() && len(s.header)+size <= p.limit {
			p.flush()
		}
		p.addHunk(s, h)
		empty = empty && len(h.Lines) == 0
	}
	if empty {
		if len(s.header) > p.room() {
			p.flush()
		}
		p.head(s)
	}
}

const (
	continued = "(the line goes on)\n"
	// minPiece is the least of a giant line that a body takes, however small its limit.
	minPiece = 32
)

func (p *packer) addHunk(s *section, h patch.Hunk) {
	header, open := s.hunkHeader(h), false
	for _, line := range h.Lines {
		if !open && p.headerSize(s)+len(header)+s.rowSize(line) > p.room() || open && s.rowSize(line) > p.room() {
			p.flush()
			open = false
		}
		for {
			if !open {
				p.head(s)
				p.text = append(p.text, header...)
				p.current.places = append(p.current.places, place{
					path: s.path, oldPath: s.oldPath, before: lineRange{line.Old, line.Old}, after: lineRange{line.New, line.New},
				})
			}
			fits := len(line.Text) - (s.rowSize(line) - p.room())
			open = fits >= len(line.Text) || len(line.Text) <= minPiece
			if open {
				p.addRow(s, line)
				break
			}
			line.Text = p.addPiece(s, line, max(fits-len(continued), minPiece))
		}
	}
}

// addPiece ends the body with the start of a line that is longer than a body, and returns the rest.
func (p *packer) addPiece(s *section, line patch.Line, length int) (rest string) {
	for back := 1; back < utf8.UTFMax && !utf8.RuneStart(line.Text[length]); back++ {
		length--
	}
	line.Text, rest, line.NoNewline = line.Text[:length], line.Text[length:], false
	p.addRow(s, line)
	p.text = append(p.text, continued...)
	p.flush()
	return rest
}

func (p *packer) addRow(s *section, line patch.Line) {
	p.text = s.appendRow(p.text, line)
	at := &p.current.places[len(p.current.places)-1]
	if line.Op != patch.Added {
		at.before.end = line.Old + 1
	}
	if line.Op != patch.Removed {
		at.after.end = line.New + 1
	}
}
