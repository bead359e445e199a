package locate

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"example.com/prr/internal/repo/patch"
	"example.com/prr/schema"
)

// document is one file that findings may cite, or the subject's words.
type document struct {
	path string
	// blank marks a path outside the subject that has no text to read, such as a folder.
	blank bool
	// shown is what the subject shows of it. whole is all of it, where the subject shows less; reading that may start git.
	shown, whole func() []*page
}

func none() []*page { return nil }

func textDocument(name, text string, old bool) *document {
	return &document{path: name, whole: none, shown: sync.OnceValue(func() []*page { return []*page{wholePage(text, old)} })}
}

// diffDocument takes every entry that a diff has for one file. A series of patches may have several.
func diffDocument(entries []schema.File, files Files) *document {
	last := entries[len(entries)-1]
	d := &document{path: last.Path}
	d.shown = sync.OnceValue(func() (pages []*page) {
		for i, f := range slices.Backward(entries) {
			after, before := diffPages(f.Text)
			after.later = entries[i+1:]
			pages = append(pages, after, before)
		}
		return pages
	})
	d.whole = sync.OnceValue(func() (pages []*page) {
		// The diff of a new or a deleted file is all of it.
		if last.Text != "" && (strings.HasPrefix(last.Change, string(patch.Created)) || strings.HasPrefix(last.Change, string(patch.Deleted))) {
			return nil
		}
		if text, ok := files.Read(last.Path, false); ok {
			// Beside a piped patch, the folder may hold any version of the file.
			if p := wholePage(text, false); p.adopt(d.shown()[0]) {
				return []*page{p}
			}
		}
		return nil
	})
	return d
}

// copiedFrom is the file that a diff copies and leaves alone. Where it cannot be read, the copy's old side shows some of it.
func copiedFrom(f schema.File, files Files) *document {
	return &document{path: f.OldPath, whole: none, shown: sync.OnceValue(func() []*page {
		if text, _ := files.Read(f.OldPath, false); text != "" {
			return []*page{wholePage(text, false)}
		}
		_, before := diffPages(f.Text)
		source := &page{}
		for _, l := range before.lines {
			source.lines = append(source.lines, line{text: l.text, number: l.number})
		}
		return []*page{source}
	})}
}

// maxLine is past any real line, and far enough from overflow to add to.
const maxLine = 1 << 30

// claim is where a finding says that it is.
type claim struct {
	line, endLine int
	old           bool
	readings      []reading
}

// hit is a quotation, found.
type hit struct {
	match
	document *document
	reading  reading
}

// onWrongSide reports whether the quotation is marked as of the other side of the diff.
func (h hit) onWrongSide() bool {
	return h.reading.mark != 0 && (h.reading.mark == patch.Removed) != h.page.old
}

// rank orders the places where a quotation occurs; the least is the best.
type rank [6]int

func (c claim) rank(h hit) rank {
	penalty := func(bad bool) int {
		if bad {
			return 1
		}
		return 0
	}
	wantOld := h.reading.mark == patch.Removed || h.reading.mark == 0 && c.old
	// A quotation that skips lines can reach the claimed line from far above it.
	above := 0
	if c.line > 0 && h.distance(c.line) == 0 && len(h.reading.rest) > 0 {
		above = c.line - h.lines()[0].number
	}
	return rank{
		penalty(h.ragged), penalty(h.onWrongSide()), h.distance(c.line),
		penalty(wantOld != h.page.old), above, penalty(!h.changed()),
	}
}

func (c claim) better(a, b hit) bool {
	first, second := c.rank(a), c.rank(b)
	return slices.Compare(first[:], second[:]) < 0
}

// best finds a quotation in pages. Most are close to the claimed line, so looking there first keeps
// the cost of a finding from growing with its file.
func (c claim) best(d *document, pages []*page) (hit, bool) {
	const vicinity = 200
	if c.line > 0 {
		h, ok := c.bestBetween(d, pages, c.line-vicinity, c.line+vicinity)
		if ok && !h.ragged && !h.onWrongSide() {
			return h, true
		}
	}
	return c.bestBetween(d, pages, 0, maxLine)
}

// bestBetween finds the first reading that occurs between two lines, at its best place. A match
// inside a word gives way to a later reading's clean one, and one that takes a diff's mark for code
// gives way to a marked one at the claimed line.
func (c claim) bestBetween(d *document, pages []*page, first, last int) (best hit, found bool) {
	for _, r := range c.readings {
		clean := found && !best.ragged
		if clean && (r.mark == 0 || best.reading.mark != 0 || best.distance(c.line) == 0) {
			continue
		}
		for _, p := range pages {
			for m := range p.find(r, first, last) {
				// Unchanged lines are on both sides, and count on the new one.
				if p.old && len(pages) > 1 && !m.changed() || clean && m.distance(c.line) > 0 {
					continue
				}
				if h := (hit{m, d, r}); !found || c.better(h, best) {
					best, found = h, true
				}
			}
		}
	}
	return best, found
}

// search finds a quotation in what the subject shows of a file and, unless that decides it, in the rest.
func (c claim) search(d *document) (hit, bool) {
	if len(c.readings) == 0 {
		return hit{}, false
	}
	best, found := c.best(d, d.shown())
	if found && best.page.old && best.reading.mark == 0 && !c.old {
		best = c.preferRewritten(best)
	}
	if found && !best.ragged {
		if _, lookedAt := best.page.index(c.line); lookedAt || c.line == 0 {
			return best, true
		}
	}
	if other, ok := c.best(d, d.whole()); ok && (!found || c.better(other, best)) {
		return other, true
	}
	return best, found
}

// preferRewritten moves a match from a removed line to an added one close by that also holds the
// quotation, as when a line is edited or indented: the code that stays is what needs the comment.
func (c claim) preferRewritten(removed hit) hit {
	const nearby = 10
	added, ok := c.best(removed.document, removed.document.shown()[:1])
	if ok && added.changed() && !added.ragged && added.distance(c.line) <= removed.distance(c.line)+nearby {
		return added
	}
	return removed
}

// byNumber finds a claimed line that came with no quotation.
func (c claim) byNumber(d *document) (match, bool) {
	look := func(pages []*page, old bool) (match, bool) {
		for _, p := range pages {
			if i, ok := p.index(c.line); ok && p.old == old && (!old || len(pages) == 1 || p.lines[i].changed) {
				return match{page: p, first: i, last: i}, true
			}
		}
		return match{}, false
	}
	if m, ok := look(d.shown(), c.old); ok {
		return m, true
	}
	if m, ok := look(d.shown(), false); ok {
		return m, true
	}
	// Reviewers cite a removed line by its old number, and were shown it, unlike the rest of the file.
	if m, ok := look(d.shown(), true); ok {
		return m, true
	}
	return look(d.whole(), false)
}

// extend stretches a match to the range that the finding claims, as far as the lines go on. If the
// match is outside that range, the range moves with it.
func (c claim) extend(m match) match {
	lines := m.page.lines
	first := lines[m.first].number
	end := c.endLine
	if first < c.line || first > c.endLine {
		end = first + c.endLine - cmp.Or(c.line, c.endLine)
	}
	// Further back than maxCited, the finding's code would not show its quotation.
	if last := lines[m.last].number; last <= c.endLine && c.line > max(last-maxCited, 0) {
		for m.first > 0 && adjacent(lines[m.first-1], lines[m.first]) && lines[m.first].number > c.line {
			m.first--
		}
	}
	for m.last+1 < len(lines) && adjacent(lines[m.last], lines[m.last+1]) && lines[m.last].number < end {
		m.last++
	}
	return m
}

// Files reads files as they were reviewed, as snapshot.Versions does.
type Files interface {
	Read(path string, old bool) (text string, exists bool)
	List() ([]string, error)
}
