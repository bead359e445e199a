package github

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/review/anchor"
	"example.com/prr/schema"
)

const (
	memoryVersion = 1
	// maxMemoryBytes leaves most of a comment for the reader.
	maxMemoryBytes = 20_000
	maxTitleChars  = 80
	// maxListed is the most findings that a list in the summary names.
	maxListed = 30
	maxKeys   = 4
)

// The kinds of comment that prr marks as its own.
const (
	summaryKind = "summary"
	findingKind = "finding"
)

// memory is what a comment remembers, hidden in its first line: prr keeps nothing else between posts.
type memory struct {
	Version int `json:"v"`
	// Head is the pull request's head, if that is what was reviewed.
	Head     string  `json:"head,omitempty"`
	Findings []entry `json:"findings"`
	// Partial is set if some findings did not fit.
	Partial bool `json:"partial,omitempty"`
}

// entry is a finding as a later run can know it.
type entry struct {
	// Keys stand for the finding and those merged into it, any of which may lead next time.
	Keys  []string `json:"k"`
	Title string   `json:"t,omitempty"`
}

func entries(findings []schema.Finding) []entry {
	key := func(identity string) string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(identity))) }
	identities := anchor.Identities(findings)
	list := make([]entry, len(findings))
	for i, f := range findings {
		list[i] = entry{[]string{key(identities[i])}, plaintext.Line(f.Title, maxTitleChars)}
		for _, merged := range f.Duplicates[:min(len(f.Duplicates), maxKeys-1)] {
			alias := anchor.Identities([]schema.Finding{{Fingerprint: merged.Fingerprint}})[0]
			if !slices.Contains(identities, alias) {
				list[i].Keys = append(list[i].Keys, key(alias))
			}
		}
	}
	return list
}

func (e entry) among(others []entry) bool {
	return slices.ContainsFunc(others, func(other entry) bool {
		return slices.ContainsFunc(e.Keys, func(key string) bool { return slices.Contains(other.Keys, key) })
	})
}

// without returns the entries of list that are not among others.
func without(list, others []entry) []entry {
	return slices.DeleteFunc(slices.Clone(list), func(e entry) bool { return e.among(others) })
}

func markerStart(kind, recipe string) string {
	return "<!-- prr:" + kind + " " + url.QueryEscape(recipe) + " "
}

// marker returns the first line of a comment. To fit, it forgets titles first, then the mildest findings.
func (m memory) marker(kind, recipe string) string {
	m.Version, m.Findings = memoryVersion, slices.Clone(m.Findings)
	data, _ := json.Marshal(m)
	for titled := len(m.Findings); base64.StdEncoding.EncodedLen(len(data)) > maxMemoryBytes; data, _ = json.Marshal(m) {
		if titled == 0 {
			m.Findings, m.Partial = m.Findings[:len(m.Findings)*9/10], true
			continue
		}
		titled /= 2
		for i := range m.Findings[titled:] {
			m.Findings[titled+i].Title = ""
		}
	}
	return markerStart(kind, recipe) + base64.StdEncoding.EncodeToString(data) + " -->\n\n"
}

// recall reads the marker that opens a comment. Further down, one is only a quotation. A marker that
// is damaged, or of another version, still marks the comment, and remembers nothing.
func recall(body, kind, recipe string) (m memory, marked bool) {
	rest, marked := strings.CutPrefix(body, markerStart(kind, recipe))
	if !marked {
		return memory{}, false
	}
	encoded, _, _ := strings.Cut(rest, " ")
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || json.Unmarshal(data, &m) != nil || m.Version != memoryVersion {
		return memory{Partial: true}, true
	}
	return m, true
}
