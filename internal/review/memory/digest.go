package memory

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"example.com/prr/internal/repo/patch"
	"example.com/prr/schema"
)

// A rebase or a fresh clone loses the commit that was reviewed, so memory keeps digests of the change itself.
const (
	// blockRows rows share a digest of blockBytes, which decides what reviewers can skip. It is salted
	// with the file's own digest, so that an author cannot prepare two blocks that have the same one.
	blockRows, blockBytes = 8, 8
	// A row's own digest is short. A collision only makes a new line look old, which closes no finding.
	rowBytes = 2
	// maxRows is the most rows of a file that get digests of their own.
	maxRows = 20_000
	// margin is how many lines reviewers get on each side of what has changed.
	margin = 10
	// headingBytes is how much of a heading counts, since git cuts long ones.
	headingBytes = 72
)

var encoding = base64.RawStdEncoding

func sum(size int, texts ...string) string {
	hash := sha256.New()
	for _, text := range texts {
		fmt.Fprintf(hash, "%d:%s", len(text), text)
	}
	return string(hash.Sum(nil)[:size])
}

// Digest returns a short text that changes whenever any of the texts does.
func Digest(texts ...string) string { return encoding.EncodeToString([]byte(sum(16, texts...))) }

// content is one file of a subject, as rows. Those of a diff are its changed lines and their
// nearest neighbours, with no numbers, so that a rebase leaves them the same.
type content struct {
	schema.File
	hunks []patch.Hunk
	rows  []string
	lines []patch.Line
	// headings has the function or section that each run of changed lines is in.
	headings []string
	plain    bool
}

// contents returns a subject's files, and the words of a text as a file with no path.
func contents(s schema.Subject) []content {
	files := s.Files
	if s.Kind == schema.SubjectText {
		files = append([]schema.File{{Text: s.Text}}, files...)
	}
	all := make([]content, len(files))
	for i, f := range files {
		c := content{File: f, plain: s.Kind != schema.SubjectDiff}
		if c.plain {
			c.hunks = []patch.Hunk{patch.Whole(f.Text)}
			if lines := c.hunks[0].Lines; f.Path != "" && len(lines) > 0 {
				lines[len(lines)-1].NoNewline = !strings.HasSuffix(f.Text, "\n")
			}
		} else {
			c.hunks = patch.Hunks(f.Text)
		}
		for _, h := range c.hunks {
			heading := h.Heading
			for j, line := range h.Lines {
				if line.Op != patch.Kept && (j == 0 || h.Lines[j-1].Op == patch.Kept) {
					c.headings = append(c.headings, strings.TrimSpace(heading[:min(len(heading), headingBytes)]))
				}
				if line.Op != patch.Removed && patch.IsHeading(line.Text) {
					heading = line.Text
				}
				if c.plain || line.Op != patch.Kept || borders(h.Lines, j, 1) || borders(h.Lines, j, -1) {
					row := rowOf(line)
					if line.NoNewline {
						row += "\n" // which no line can hold
					}
					c.rows, c.lines = append(c.rows, row), append(c.lines, line)
				}
			}
		}
		all[i] = c
	}
	return all
}

// rowOf is what a row's own digest covers. A line that only gains or loses its line feed is not a new one.
func rowOf(line patch.Line) string { return string(line.Op) + line.Text }

// borders reports whether a change lies close by in one direction, with no words in between.
func borders(lines []patch.Line, at, step int) bool {
	for range patch.UsualContext {
		if at += step; at < 0 || at >= len(lines) {
			return false
		}
		if lines[at].Op != patch.Kept || hasWords(lines[at].Text) {
			return lines[at].Op != patch.Kept
		}
	}
	return false
}

func hasWords(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

func (c content) digest() string {
	return Digest(append([]string{c.OldPath, c.Change, Digest(c.headings...)}, c.rows...)...)
}

func (c content) places() string {
	numbers := make([]string, len(c.lines))
	for i, line := range c.lines {
		numbers[i] = strconv.Itoa(line.Old)
	}
	return Digest(numbers...)
}

func (c content) block(salt string, first int) string {
	return sum(blockBytes, append([]string{salt}, c.rows[first:min(first+blockRows, len(c.rows))]...)...)
}

// Describe returns the record of a complete review of a subject under a policy.
func Describe(s schema.Subject, policy string) *schema.Reviewed {
	reviewed := &schema.Reviewed{Policy: policy, Kind: s.Kind, Base: s.Base, Head: s.Head}
	for _, c := range contents(s) {
		file := schema.ReviewedFile{Path: c.Path, OldPath: c.OldPath, Digest: c.digest(), Places: c.places()}
		var blocks, rows []byte
		for i := 0; i < len(c.rows) && len(c.rows) <= maxRows; i++ {
			rows = append(rows, sum(rowBytes, rowOf(c.lines[i]))...)
			if i%blockRows == 0 {
				blocks = append(blocks, c.block(file.Digest, i)...)
			}
		}
		file.Blocks, file.Lines = encoding.EncodeToString(blocks), encoding.EncodeToString(rows)
		reviewed.Files = append(reviewed.Files, file)
	}
	return reviewed
}

// digests reads a list of digests of one size. A damaged list gives fewer, so more counts as changed.
func digests(encoded string, size int) (all []string) {
	data, _ := encoding.DecodeString(encoded)
	for chunk := range slices.Chunk(data, size) {
		all = append(all, string(chunk))
	}
	return all
}

// newLines returns the lines of which there are certainly more than in all the file's reviewed entries.
func (c content) newLines(entries []schema.ReviewedFile) (lines []Change) {
	known, seen := map[string]int{}, map[string]int{}
	for _, then := range entries {
		rows := digests(then.Lines, rowBytes)
		if hadRows := then.Places != Digest(); len(rows) == 0 && hadRows {
			return nil
		}
		for _, row := range rows {
			known[row]++
		}
	}
	for _, line := range c.lines {
		row := rowOf(line)
		if seen[row]++; (c.plain || line.Op != patch.Kept) && seen[row] > known[sum(rowBytes, row)] {
			change := Change{File: c.Path, Text: line.Text, Removed: line.Op == patch.Removed}
			if known[sum(rowBytes, row)] == 0 { // otherwise any of the copies may be the new one
				change.Line = line.New
			}
			lines = append(lines, change)
		}
	}
	return lines
}

// changedRows returns the rows that are in no reviewed block, and those at which blocks are missing or out of order.
func (c content) changedRows(then schema.ReviewedFile) (changed []int) {
	blocks := digests(then.Blocks, blockBytes)
	for i := 0; i < len(c.rows); {
		skipped := slices.Index(blocks, c.block(then.Digest, i))
		if skipped != 0 {
			changed = append(changed, i)
		}
		if skipped < 0 {
			i++
			continue
		}
		if skipped > 0 && i > 0 {
			changed = append(changed, i-1)
		}
		blocks, i = blocks[skipped+1:], i+blockRows
	}
	if len(blocks) > 0 && len(c.rows) > 0 {
		changed = append(changed, len(c.rows)-1)
	}
	return changed
}

// trimmed returns the file with only the parts of its diff that differ from what was reviewed.
// Digests cannot show that a hunk has moved or gone, so any file but a new one is whole.
func (c content) trimmed(then schema.ReviewedFile) schema.File {
	if c.plain || !isCreated(c.File) || then.Blocks == "" {
		return c.File
	}
	changed := map[patch.Line]bool{}
	for _, i := range c.changedRows(then) {
		changed[c.lines[i]] = true
	}
	if len(changed) > 0 {
		c.Text = patch.Around(c.hunks, margin, func(line patch.Line) bool { return changed[line] })
	}
	return c.File
}
