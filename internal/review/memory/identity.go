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

func samePlace(a, b schema.Finding) bool {
	overlap := max(a.Line, b.Line) <= min(max(a.Line, a.EndLine), max(b.Line, b.EndLine))
	return a.File == b.File && (a.Side == "old") == (b.Side == "old") && overlap
}

// MayRepeat reports whether a new finding is where a carried one is, and so may be the same fault.
// Where one of them has no line the file is enough, unless that could spread a waiver or a withdrawal.
func MayRepeat(f, carried schema.Finding) bool {
	excused := carried.History == schema.HistoryWaived || carried.History == schema.HistoryWithdrawn
	return samePlace(f, carried) || !excused && f.File == carried.File && min(f.Line, carried.Line) == 0
}

// Match is an ignore that may be about a finding.
type Match struct {
	Ignore policy.Ignore `json:"ignore"`
	// Holds says whether it applies. If Ask is set, a model may say otherwise.
	Holds bool `json:"holds"`
	Ask   bool `json:"ask"`
}

// IgnoreKey names an entry of the ignore file.
func IgnoreKey(i policy.Ignore) string { return Digest(i.Fingerprint, i.Title, i.Code) }

// Matches returns, by finding id, the ignores that are at each finding's place.
func (c Code) Matches(ctx context.Context, findings []schema.Finding, ignores []policy.Ignore) map[string][]Match {
	matches := map[string][]Match{}
	for _, ignore := range ignores {
		known, placed := ignore.Finding(), false
		for _, f := range findings {
			match := Match{Ignore: ignore, Holds: SameTitle(f, known), Ask: !SameTitle(f, known)}
			switch {
			case ignore.Code == "":
				if !c.matchByFingerprint(f, &match) {
					continue
				}
			case f.File != known.File:
				continue
			case f.Line == 0: // its place was not found, so its words are all that there is
				if !match.Holds || f.Fingerprint != known.Fingerprint {
					continue
				}
			default:
				if !placed {
					known, placed = c.place(ctx, known, ignore.Commit), true
				}
				if !samePlace(f, known) {
					continue
				}
			}
			matches[f.ID] = append(matches[f.ID], match)
		}
	}
	return matches
}

// place gives an ignored finding the lines that it has now, or none if its first line is gone.
func (c Code) place(ctx context.Context, f schema.Finding, commit string) schema.Finding {
	line, found := follow(f, c.lines(f.File, f.Side == "old"), c.since(ctx, commit, f.File))
	if f.Line, f.EndLine = line, line+f.EndLine-f.Line; !found {
		f.Line, f.EndLine = 0, 0
	}
	return f
}

// matchByFingerprint matches an entry that records no place. It holds for a reworded finding
// unless a model objects, but not where the file has the quoted line more than once.
func (c Code) matchByFingerprint(f schema.Finding, match *Match) bool {
	switch match.Ignore.Fingerprint {
	case f.Fingerprint:
		first := slices.IndexFunc(f.Code, func(l schema.CodeLine) bool { return l.Cited })
		repeated := first >= 0 && anchor.Count(f.Code[first].Text, c.lines(f.File, f.Side == "old")) > 1
		match.Holds = match.Holds || !repeated
		match.Ask = match.Ask && (repeated || match.Ignore.Title != "")
		return true
	case locate.QuoteFingerprint(f): // made from a remark such as "N/A", which unrelated findings share
		return match.Holds
	}
	// A finding with no line has a fingerprint made from its title.
	return f.Line == 0 && f.File == match.Ignore.File && match.Ignore.Title != "" && match.Ask
}
