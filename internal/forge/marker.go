package forge

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/url"
	"slices"
	"strings"
)

const (
	// markerVersion is 2 for compressed JSON. Version 1 was plain JSON, whose entries had only keys and titles.
	markerVersion = 2
	// maxEntryChars and maxMemoryChars leave a quarter of the summary for the reader.
	maxEntryChars  = 18_000
	maxMemoryChars = 30_000
	maxMarkerBytes = 4 << 20
	markerPrefix   = "<!-- prr:"
)

// The kinds of comment that prr marks as its own.
const (
	summaryKind = "summary"
	findingKind = "finding"
	answerKind  = "answer"
)

// marker is what a comment remembers, hidden in its first line. prr keeps nothing else between pushes.
type marker struct {
	Version int `json:"v"`
	// Head is the last head of the pull request that had a review of its own.
	Head     string  `json:"head,omitempty"`
	Findings []entry `json:"findings"`
	// Revision counts the reviews that built on the conversation. A thread has that of the last to write it.
	Revision int `json:"rev,omitempty"`
	// Altered is set in a summary whose findings were copied from one that someone else may have edited.
	Altered bool `json:"altered,omitempty"`
	// Partial is set if some findings are missing.
	Partial bool `json:"partial,omitempty"`
	// TooLarge is set if the review's memory did not fit.
	TooLarge bool `json:"too_large,omitempty"`
	// Closed is set in a thread whose first paragraph says how its finding was closed.
	Closed bool `json:"closed,omitempty"`
	// Answers is, in an answer, the last comment that it took into account, and Settles the last dispute that it answers.
	// In a thread, Settles is the last comment from before its finding was reopened.
	Answers int64 `json:"answers,omitempty"`
	Settles int64 `json:"settles,omitempty"`

	// memory is the packed memory of the review, which follows the rest as a word of its own.
	memory  string
	damaged bool
}

// Marked reports whether a comment opens as prr's own do.
func Marked(body string) bool { return strings.HasPrefix(body, markerPrefix) }

func markerStart(kind, recipe string) string {
	return markerPrefix + kind + " " + url.QueryEscape(recipe) + " "
}

// line returns the start of a comment. To fit, it forgets titles and code first, then the mildest findings.
func (m marker) line(kind, recipe string) string {
	m.Version, m.Findings = markerVersion, slices.Clone(m.Findings)
	encoded := m.encode()
	if len(encoded) > maxEntryChars {
		slices.SortStableFunc(m.Findings, func(a, b entry) int { return b.severity().Rank() - a.severity().Rank() })
	}
	for whole := len(m.Findings); len(encoded) > maxEntryChars; encoded = m.encode() {
		if whole == 0 {
			m.Findings, m.Partial = m.Findings[:len(m.Findings)*9/10], true
			continue
		}
		whole /= 2
		for i := whole; i < len(m.Findings); i++ {
			e := &m.Findings[i]
			e.Title, e.Code, e.Open = "", code{}, facts(e.Open)
		}
	}
	return markerStart(kind, recipe) + strings.TrimSpace(encoded+" "+m.memory) + " -->\n\n"
}

func (m marker) encode() string {
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	_ = json.NewEncoder(w).Encode(m) // plain data, written to memory
	_ = w.Close()
	return base64.StdEncoding.EncodeToString(packed.Bytes())
}

// readMarker reads the marker that opens a comment. Further down, one is only a quotation. A marker that
// is damaged, or of a later version, still marks the comment, and remembers nothing.
func readMarker(body, kind, recipe string) (m marker, marked bool) {
	rest, marked := strings.CutPrefix(body, markerStart(kind, recipe))
	if !marked {
		return marker{}, false
	}
	words, _, _ := strings.Cut(rest, " -->")
	encoded, memory, _ := strings.Cut(words, " ")
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err == nil && !bytes.HasPrefix(data, []byte("{")) {
		var r io.Reader
		if r, err = zlib.NewReader(bytes.NewReader(data)); err == nil {
			data, err = io.ReadAll(io.LimitReader(r, maxMarkerBytes))
		}
	}
	if err != nil || json.Unmarshal(data, &m) != nil || m.Version < 1 || m.Version > markerVersion ||
		slices.ContainsFunc(m.Findings, func(e entry) bool { return len(e.Keys) == 0 }) {
		return marker{Partial: true, damaged: true}, true
	}
	m.memory = memory
	return m, true
}

// afterParagraph returns a comment without its first paragraph, such as its marker.
func afterParagraph(body string) string {
	_, rest, _ := strings.Cut(strings.ReplaceAll(body, "\r\n", "\n"), "\n\n")
	return rest
}
