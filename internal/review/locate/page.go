package locate

import (
	"cmp"
	"iter"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"example.com/prr/internal/repo/patch"
	"example.com/prr/schema"
)

// line is one line of a page.
type line struct {
	text   string
	number int
	// changed marks a line that the diff adds or removes, and inDiff one that is within git's usual context of those.
	changed, inDiff bool
}

func adjacent(above, below line) bool { return above.number+1 == below.number }

// page is one side of one file: all its lines, or only those that a diff shows.
type page struct {
	old   bool
	lines []line
	// later are the patches of a series that change the file after this version.
	later []schema.File

	// squeezed is the lines without white space, with a NUL at each gap between them. starts gives each
	// line's offset in it, and bit i of spaced says that white space came before byte i.
	squeezed string
	starts   []int
	spaced   []uint64
}

func wholePage(text string, old bool) *page {
	p := &page{old: old, lines: make([]line, 0, strings.Count(text, "\n")+1)}
	for row := range strings.Lines(text) {
		p.lines = append(p.lines, line{text: strings.TrimSuffix(row, "\n"), number: len(p.lines) + 1})
	}
	return p
}

// diffPages returns the two sides of a file's hunks.
func diffPages(text string) (after, before *page) {
	after, before = &page{}, &page{old: true}
	for _, h := range patch.Hunks(text) {
		for i, distance := range h.Distances() {
			l := h.Lines[i]
			shown := line{text: l.Text, changed: distance == 0, inDiff: distance <= patch.UsualContext}
			shown.number = l.New
			if l.Op != patch.Removed {
				after.lines = append(after.lines, shown)
			}
			shown.number = l.Old
			if l.Op != patch.Added {
				before.lines = append(before.lines, shown)
			}
		}
	}
	return after, before
}

// index returns where in lines the line with this number is.
func (p *page) index(number int) (int, bool) {
	return slices.BinarySearchFunc(p.lines, number, func(l line, number int) int { return cmp.Compare(l.number, number) })
}

// adopt copies to a whole file's page what a diff's page knows. It fails if they are of different versions.
func (p *page) adopt(shown *page) bool {
	for _, l := range shown.lines {
		if l.number > len(p.lines) || p.lines[l.number-1].text != l.text {
			return false
		}
		p.lines[l.number-1] = l
	}
	return true
}

func (p *page) prepare() {
	if p.starts != nil {
		return
	}
	size := 0
	for _, l := range p.lines {
		size += len(l.text) + 1
	}
	squeezed := make([]byte, 0, size)
	p.starts, p.spaced = make([]int, len(p.lines)), make([]uint64, size/64+1)
	for i, l := range p.lines {
		if i > 0 && l.number != p.lines[i-1].number+1 {
			squeezed = append(squeezed, 0)
		}
		p.starts[i] = len(squeezed)
		for at, space := 0, true; at < len(l.text); {
			r, width := utf8.DecodeRuneInString(l.text[at:])
			if space {
				p.spaced[len(squeezed)/64] |= 1 << (len(squeezed) % 64)
			}
			space = ignored(r)
			if !space {
				squeezed = append(squeezed, l.text[at:at+width]...)
			}
			at += width
		}
	}
	p.squeezed = string(squeezed)
}

// splitsWord reports whether an offset of squeezed is in the middle of a word or a number.
func (p *page) splitsWord(at int) bool {
	isWord := func(b byte) bool { return b == '_' || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z' }
	return at > 0 && at < len(p.squeezed) && p.spaced[at/64]&(1<<(at%64)) == 0 && isWord(p.squeezed[at-1]) && isWord(p.squeezed[at])
}

// lineAt returns the index of the line that holds an offset of squeezed.
func (p *page) lineAt(at int) int { return sort.SearchInts(p.starts, at+1) - 1 }

// match is a run of a page's lines, by index.
type match struct {
	page        *page
	first, last int
	// ragged means that the quotation starts or ends inside a word, as "item 1" does in "item 12".
	ragged bool
}

// maxElided is how much squeezed text one "..." in a quotation may stand for.
const maxElided = 8 << 10

// offset returns where in squeezed the first line with at least this number starts.
func (p *page) offset(number int) int {
	if i, _ := p.index(number); i < len(p.starts) {
		return p.starts[i]
	}
	return len(p.squeezed)
}

// find yields the places where a reading occurs that touch the lines numbered from first to last.
func (p *page) find(r reading, first, last int) iter.Seq[match] {
	p.prepare()
	text := p.squeezed[:min(p.offset(last+1)+len(r.needle)-1, len(p.squeezed))]
	return func(yield func(match) bool) {
		for at := max(p.offset(first)-len(r.needle)+1, 0); ; {
			offset := strings.Index(text[at:], r.needle)
			if offset < 0 {
				return
			}
			start := at + offset
			at = start + len(r.needle)
			end, ok := p.follow(at, r)
			if !ok {
				continue
			}
			m := match{page: p, first: p.lineAt(start), last: p.lineAt(end - 1), ragged: p.splitsWord(start) || p.splitsWord(end)}
			// A diff's mark is not the last character of the line before.
			if m.first < m.last && p.starts[m.first+1] == start+1 && start > p.starts[m.first] && strings.IndexByte("+-", r.needle[0]) >= 0 {
				m.ragged = true
			}
			if !yield(m) {
				return
			}
			if m.first < m.last { // among equal lines, the next match may start inside this one
				at = min(at, p.starts[m.first+1])
			}
		}
	}
}

// follow finds the later stretches of a quotation, in order, and returns where the last one ends:
// if it can, not inside a word.
func (p *page) follow(at int, r reading) (end int, ok bool) {
	for i, stretch := range r.rest {
		text := p.squeezed[:min(at+maxElided+r.omitted+len(stretch), len(p.squeezed))]
		offset := strings.Index(text[at:], stretch)
		if offset < 0 {
			return 0, false
		}
		at += offset + len(stretch)
		for next := at; i == len(r.rest)-1 && p.splitsWord(at); {
			if offset = strings.Index(text[next:], stretch); offset < 0 {
				break
			}
			if next += offset + len(stretch); !p.splitsWord(next) {
				at = next
			}
		}
	}
	return at, true
}

func (m match) lines() []line { return m.page.lines[m.first : m.last+1] }

func (m match) changed() bool {
	return slices.ContainsFunc(m.lines(), func(l line) bool { return l.changed })
}

// distance is how many lines lie between the match and a claimed line. With no claim it is 0.
func (m match) distance(claimed int) int {
	if claimed <= 0 {
		return 0
	}
	return max(m.page.lines[m.first].number-claimed, claimed-m.page.lines[m.last].number, 0)
}
