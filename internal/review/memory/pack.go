package memory

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

const (
	// maxUnpacked bounds the JSON that a packed memory may hold.
	maxUnpacked = 32 << 20
	// shortText is the most characters of a finding's texts in a memory that has to shrink.
	shortText = 300
)

// savings make a memory smaller, the cheapest first. The next review does more for each,
// but a fixed finding that is left out opens again only by being raised again, and a fix that only Edits showed can no longer be proved.
var savings = []func(*schema.Memory){
	func(*schema.Memory) {},
	func(m *schema.Memory) {
		for i := range m.Findings {
			f := &m.Findings[i]
			for _, text := range []*string{&f.Detail, &f.Fix, &f.Quote, &f.Why} {
				*text = plaintext.Line(*text, shortText)
			}
			f.Replacement = "" // it is of no use when cut short
			if f.History.Closed() {
				f.Edits = nil
			}
			if f.Reproduction != nil {
				f.Reproduction.Output = "" // running the test gives it again
			}
		}
	},
	forgetFixes,
	forgetRows(true), forgetRows(false),
	func(m *schema.Memory) {
		m.Findings = slices.DeleteFunc(m.Findings, func(f schema.Remembered) bool { return f.History == schema.HistoryFixed })
	},
	func(m *schema.Memory) {
		for i := range m.Findings {
			m.Findings[i].Edits = nil
		}
	},
	func(m *schema.Memory) { m.Reviewed = nil },
	forgetTests(32 << 10), forgetTests(8 << 10), forgetTests(4 << 10), forgetTests(2 << 10), forgetTests(1 << 10), forgetTests(0),
}

// forgetRows leaves out the digests of rows. Those of a file that has an open finding may be spared, since they prove its fix.
func forgetRows(spareOpen bool) func(*schema.Memory) {
	return func(m *schema.Memory) {
		for i := 0; m.Reviewed != nil && i < len(m.Reviewed.Files); i++ {
			file := &m.Reviewed.Files[i]
			isOpen := func(f schema.Remembered) bool { return f.File == file.Path && !f.History.Closed() }
			if file.Blocks = ""; !spareOpen || !slices.ContainsFunc(m.Findings, isOpen) {
				file.Lines = ""
			}
		}
	}
}

// forgetFixes leaves out the tested fixes. A later review needs only the tests.
func forgetFixes(m *schema.Memory) {
	for _, f := range m.Findings {
		if f.Reproduction != nil {
			f.Reproduction.Fix = nil
		}
		for i := range f.OtherTests {
			f.OtherTests[i].Fix = nil
		}
	}
}

// forgetTests leaves out the tests of more than so many bytes. A model then rechecks their findings.
func forgetTests(most int) func(*schema.Memory) {
	return func(m *schema.Memory) {
		for _, f := range m.Findings {
			if f.Reproduction != nil && TestBytes(f.Reproduction.Tests) > most {
				f.Reproduction.Tests = nil
			}
			for i, other := range f.OtherTests {
				if TestBytes(other.Tests) > most {
					f.OtherTests[i].Tests = nil // the entry stays, so that the rest cannot close the finding
				}
			}
		}
	}
}

// TestBytes returns the size of a test's files.
func TestBytes(tests []schema.TestFile) (size int) {
	for _, test := range tests {
		size += len(test.Path) + len(test.Content)
	}
	return size
}

// Pack writes a memory as at most limit characters of base64. It leaves out detail to fit, but
// never an open finding, a waiver or a withdrawal.
func Pack(whole *schema.Memory, limit int) (string, error) {
	m := *whole
	m.Findings = slices.Clone(m.Findings)
	for i, f := range m.Findings {
		m.Findings[i].OtherTests = slices.Clone(f.OtherTests)
		if f.Reproduction != nil {
			m.Findings[i].Reproduction = new(*f.Reproduction)
		}
	}
	if m.Reviewed != nil {
		m.Reviewed = new(*m.Reviewed)
		m.Reviewed.Files = slices.Clone(m.Reviewed.Files)
	}
	for _, save := range savings {
		save(&m)
		var zipped bytes.Buffer
		w := gzip.NewWriter(&zipped)
		if err := json.NewEncoder(w).Encode(m); err != nil {
			return "", err
		}
		if err := w.Close(); err != nil {
			return "", err
		}
		if text := base64.StdEncoding.EncodeToString(zipped.Bytes()); len(text) <= limit {
			return text, nil
		}
	}
	return "", fmt.Errorf("the memory of %s does not fit in %d characters", plaintext.Count(len(m.Findings), "finding"), limit)
}

// Unpack is the reverse of Pack.
func Unpack(text string) (*schema.Memory, error) {
	var m schema.Memory
	var data []byte
	r, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(text)))
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(r, maxUnpacked))
	}
	if err == nil {
		err = json.Unmarshal(data, &m)
	}
	if err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	if err := Check(&m); err != nil {
		return nil, err
	}
	return &m, nil
}
