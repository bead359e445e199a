package forge

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"unicode"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/review/anchor"
	"example.com/prr/schema"
)

const (
	maxTitleChars = 80
	maxKeys       = 4
	maxCodeLines  = 12
	// neighbours is how many lines on each side tell one occurrence of a line from another.
	neighbours = 2
)

// entry is a finding as a later post can know it.
type entry struct {
	// Name ties the finding to its thread.
	Name string `json:"n,omitempty"`
	// Handle is what a waiver must call it, if that is no longer Name. A new one ends the waivers by the old.
	Handle string `json:"h,omitempty"`
	// ID is the finding's in the pull request's memory. It is empty if the finding is not in there.
	ID string `json:"id,omitempty"`
	// Keys stand for the fingerprints of the finding and of those merged into it, any of which may lead next time.
	Keys  []string `json:"k"`
	Title string   `json:"t,omitempty"`
	File  string   `json:"f,omitempty"`
	Line  int      `json:"l,omitempty"`
	Code  code     `json:"c,omitzero"`
	// NoPlace tells a finding about no file from one whose file was not recorded.
	NoPlace bool `json:"np,omitempty"`
	// After is the last comment from before its thread said what it says now. No waiver up to there is about it.
	After int64 `json:"a,omitempty"`
	// Adopted is the last comment from when its thread was outside the memory. No reply up to there is about it.
	Adopted int64 `json:"ad,omitempty"`
	// Open is a spare copy of a finding that the memory holds open.
	Open *schema.Remembered `json:"o,omitempty"`

	// followed is set if Line is where the forge shows its thread now. Version 1 recorded no place.
	followed bool
	// Closed is set, in the summary, if it was closed or ignored when that was written.
	Closed bool `json:"closed,omitempty"`
}

func (e entry) handle() string { return cmp.Or(e.Handle, e.Name) }

// code is a digest of each line at and around a finding. One with no letter or digit, which is found everywhere, has 0.
type code struct {
	Lines []uint16 `json:"d"`
	// Lines[From:To] are the cited ones.
	From int `json:"f"`
	To   int `json:"t"`
}

func digest(text string) string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(text))) }

func keyOf(fingerprint string) string {
	return digest(anchor.Identities([]schema.Finding{{Fingerprint: fingerprint}})[0])
}

func newEntry(f schema.Finding) entry {
	e := entry{Keys: []string{keyOf(f.Fingerprint)}, Title: plaintext.Line(f.Title, maxTitleChars), File: f.File, Line: f.Line, NoPlace: f.File == ""}
	for _, merged := range f.Duplicates[:min(len(f.Duplicates), maxKeys-1)] {
		e.Keys = append(e.Keys, keyOf(merged.Fingerprint))
	}
	e.Code = newCode(f.Side, f.Code)
	return e
}

func newCode(side string, lines []schema.CodeLine) (c code) {
	for i, line := range lines[:min(len(lines), maxCodeLines)] {
		var sum uint16
		if strings.ContainsFunc(line.Text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
			sum = max(1, uint16(crc32.ChecksumIEEE([]byte(side+strings.Join(strings.Fields(line.Text), "")))))
		}
		c.Lines = append(c.Lines, sum)
		if line.Cited {
			if c.To == 0 {
				c.From = i
			}
			c.To = i + 1
		}
	}
	return c
}

func (c code) at(i int) uint16 {
	if i < 0 || i >= len(c.Lines) {
		return 0
	}
	return c.Lines[i]
}

// overlap counts the lines that are the same where two findings cite a line in common, that one included.
func (c code) overlap(other code) int {
	most := 0
	for i := max(c.From, 0); i < min(c.To, len(c.Lines)); i++ {
		for j := max(other.From, 0); j < min(other.To, len(other.Lines)); j++ {
			if c.at(i) == 0 || c.at(i) != other.at(j) {
				continue
			}
			same := 0
			for d := -neighbours; d <= neighbours; d++ {
				if c.at(i+d) != 0 && c.at(i+d) == other.at(j+d) {
					same++
				}
			}
			most = max(most, same)
		}
	}
	return most
}

func shareKey(a, b []string) bool {
	return slices.ContainsFunc(a, func(key string) bool { return slices.Contains(b, key) })
}

// likeness is how well a finding fits an earlier one, or 0 if it is another. The place in the code
// decides; the words only choose among findings at one place. oldKeys are those that version 1 may have given it.
func likeness(now entry, oldKeys []string, then entry) int {
	overlap, sameKey := 0, shareKey(now.Keys, then.Keys) || shareKey(oldKeys, then.Keys)
	if now.File == then.File {
		overlap = now.Code.overlap(then.Code)
	}
	sameLine := now.File == then.File && now.Line == then.Line
	sameTitle := now.Title == then.Title && now.Title != ""
	hadNeighbours := slices.ContainsFunc(then.Code.Lines, func(sum uint16) bool { return sum != 0 && sum != then.Code.at(then.Code.From) })
	switch {
	case sameLine && then.followed && len(now.Code.Lines) > 0:
		// Version 1 recorded no code, but the forge has followed its thread's line.
	case overlap == 1 && !sameLine && hadNeighbours:
		return 0 // the same line, written elsewhere
	case overlap > 1 && !sameLine && !sameTitle && 2*(overlap-1) <= then.Code.overlap(then.Code)-1:
		return 0 // most of its neighbours differ, and the rest may be as common as "if err != nil {"
	case overlap == 0 && !sameKey:
		return 0
	}
	points := 1 + 8*overlap
	for _, sign := range []struct {
		holds bool
		worth int
	}{{sameTitle, 64}, {sameKey, 4}, {sameLine, 2}, {shareKey(oldKeys, then.Keys), 1}} {
		if sign.holds {
			points += sign.worth
		}
	}
	return points
}

// pair gives each finding that has none the earlier one that fits it best, among those that are free.
func pair(items []*item, free []*known, allowed func(*item, *known) bool) {
	type fit struct {
		item   *item
		known  *known
		points int
	}
	var fits []fit
	for _, it := range items {
		for _, k := range free {
			if points := likeness(it.entry, it.oldKeys, k.entry); points > 0 && allowed(it, k) {
				fits = append(fits, fit{it, k, points})
			}
		}
	}
	slices.SortStableFunc(fits, func(a, b fit) int { return cmp.Compare(b.points, a.points) })
	for _, f := range fits {
		if f.item.known == nil && !f.known.taken {
			f.item.known, f.known.taken = f.known, true
		}
	}
}
