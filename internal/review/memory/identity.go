package memory

import (
	"context"
	"slices"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/review/anchor"
	"example.com/prr/internal/review/locate"
	"example.com/prr/schema"
)

// maxTitle is how much of a title an ignore file keeps.
const maxTitle = 200

// SameTitle reports whether two findings are worded alike. At one place, that makes them one fault.
func SameTitle(a, b schema.Finding) bool {
	return strings.EqualFold(plaintext.Line(a.Title, maxTitle), plaintext.Line(b.Title, maxTitle))
}

// SameDetail reports whether a finding has a remembered one's detail, which a memory that had to shrink holds only the start of.
func SameDetail(was, now schema.Finding) bool {
	return was.Detail == now.Detail || was.Detail == plaintext.Line(now.Detail, shortText)
}

func samePlace(a, b schema.Finding) bool {
	overlap := max(a.Line, b.Line) <= min(max(a.Line, a.EndLine), max(b.Line, b.EndLine))
	return a.File == b.File && (a.Side == "old") == (b.Side == "old") && overlap
}

// MayRepeat reports whether a new finding is where a carried one is, and so may be the same fault.
// Where one of them has no line the file is enough, unless that could spread a waiver or a withdrawal.
func MayRepeat(f, carried schema.Finding) bool {
	return samePlace(f, carried) || !Excused(carried) && f.File == carried.File && min(f.Line, carried.Line) == 0
}

// Excused reports whether a finding was waived or withdrawn, which covers its repeats too.
func Excused(f schema.Finding) bool {
	return f.History == schema.HistoryWaived || f.History == schema.HistoryWithdrawn
}

// Match is an ignore that may be about a finding.
type Match struct {
	Ignore policy.Ignore `json:"ignore"`
	// Holds says whether it applies. If Ask is set, a model may say otherwise.
	Holds bool `json:"holds"`
	Ask   bool `json:"ask"`
}

// Matches returns, by finding id, the ignores that are at each finding's place.
func (c Code) Matches(ctx context.Context, findings []schema.Finding, ignores []policy.Ignore) map[string][]Match {
	matches, aliases := map[string][]Match{}, make([][]string, len(findings))
	for i := 0; i < len(findings) && len(ignores) > 0; i++ {
		aliases[i] = locate.Aliases(findings[i], c.Screen)
	}
	for _, ignore := range ignores {
		known, places := ignore.Finding(), map[string]schema.Finding{}
		for i, f := range findings {
			if slices.Contains(aliases[i], ignore.Fingerprint) {
				f.Fingerprint = ignore.Fingerprint
			}
			match := Match{Ignore: ignore, Holds: SameTitle(f, known), Ask: !SameTitle(f, known)}
			switch {
			case ignore.Code == "":
				if !c.matchByFingerprint(f, &match) {
					continue
				}
			case f.File != known.File && (f.Line == 0 || !sharesCitedLine(f, known)):
				continue
			case f.Line == 0: // its place was not found, so its words are all that there is
				if !match.Holds || f.Fingerprint != known.Fingerprint || c.place(ctx, known, ignore.Commit, f.File).Line == 0 {
					continue
				}
			default:
				if _, placed := places[f.File]; !placed {
					places[f.File] = c.place(ctx, known, ignore.Commit, f.File)
				}
				if !samePlace(f, places[f.File]) {
					continue
				}
			}
			matches[f.ID] = append(matches[f.ID], match)
		}
	}
	return matches
}

// sharesCitedLine is a cheap test of whether an ignored finding can have moved to another's file.
func sharesCitedLine(f, ignored schema.Finding) bool {
	lines := map[int]string{}
	for _, line := range f.Code {
		lines[line.Number] = line.Text
	}
	return slices.ContainsFunc(ignored.Code, func(l schema.CodeLine) bool { return l.Cited && anchor.Count(l.Text, lines) > 0 })
}

// place gives an ignored finding the file and lines that it has now, or no lines if its first is gone.
// other is a name that its file may have been given.
func (c Code) place(ctx context.Context, f schema.Finding, commit, other string) schema.Finding {
	e := c.since(ctx, commit, f.File, other)
	file := c.renamed(f, e)
	lines := c.linesFor(f, file)
	line, found := follow(f, lines, e)
	if c.isPatch() && !found && f.Side != "old" {
		// Beyond the hunks, findings are placed from the folder's copy.
		shown := lines
		lines = Code{Files: c.Files}.lines(file, false)
		line, found = follow(f, lines, nil)
		_, inHunks := shown[line]
		found = found && !inHunks
	}
	if found {
		f.Line, f.EndLine = line, lastCited(f, lines, e, line)
	} else {
		f.Line, f.EndLine = 0, 0
	}
	f.File = file
	return f
}

// lastCited returns where a finding ends that now starts at first. If its lines have shrunk, the code that has moved up is no part of it.
func lastCited(f schema.Finding, lines map[int]string, e edits, first int) int {
	longest := first + f.EndLine - f.Line
	if anchor.Intact(f, lines, first) {
		return longest
	}
	for _, cited := range slices.Backward(f.Code) {
		if cited.Cited && hasWords(cited.Text) {
			f.Line = cited.Number
			if line, found := follow(f, lines, e); found && line >= first {
				return min(line, longest)
			}
		}
	}
	return first
}

// matchByFingerprint matches an entry that records no place. It holds for a reworded finding
// unless a model objects, but not where the file has the quoted line more than once.
func (c Code) matchByFingerprint(f schema.Finding, match *Match) bool {
	switch match.Ignore.Fingerprint {
	case f.Fingerprint:
		first := slices.IndexFunc(f.Code, func(l schema.CodeLine) bool { return l.Cited })
		repeated := first >= 0 && anchor.Count(f.Code[first].Text, c.lines(f.File, f.Side == "old")) > 1
		if repeated && match.Ignore.Line > 0 && match.Ignore.Line != f.Line {
			return false
		}
		match.Holds = match.Holds || !repeated
		match.Ask = match.Ask && (repeated || match.Ignore.Title != "")
		return true
	case locate.QuoteFingerprint(f): // made from a remark such as "N/A", which unrelated findings share
		if match.Holds {
			return true
		}
	}
	// A finding with no line has a fingerprint made from its title.
	return f.Line == 0 && f.File == match.Ignore.File && match.Ignore.Title != ""
}
