package forge_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/schema"
)

func proved(title string, line int, test string) schema.Finding {
	f := finding(title, line)
	f.Proof, f.Reproduction = schema.Reproduced, schema.Reproduction{
		Tests: []schema.TestFile{{Path: "a_test.go", Content: test}}, Fix: []schema.FixEdit{{Path: "a.go", Old: "a > b", New: "a < b"}},
		Command: []string{"go", "test"}, Output: "--- FAIL: TestIt\n/approve", Failing: []string{"TestIt"},
	}
	return f
}

// noise does not compress.
func noise(seed uint64, bytes int) string {
	var text strings.Builder
	for r := rand.New(rand.NewPCG(seed, 1)); text.Len() < bytes; {
		fmt.Fprintf(&text, "%016x\n", r.Uint64())
	}
	return text.String()
}

func TestCommentsShowAProofAndKeepItsTest(t *testing.T) {
	s, site := serve(t)
	f := proved("Reversed", 11, "func TestIt() {}\n")
	converse(t, site, remembered(f))
	for _, body := range []string{s.Inline[0].Body, s.Comments[0].Body} {
		for _, part := range []string{"func TestIt() {}", "--- FAIL: TestIt", "-a > b\n+a < b"} {
			assert.Contains(t, body, part)
		}
		assert.NotContains(t, body, "\n/approve")
	}
	assert.Equal(t, &f.Reproduction, listen(t, site, false).Previous.Findings[0].Reproduction)

	s.Comments = nil
	assert.Equal(t, f.Reproduction.Tests, listen(t, site, false).Previous.Findings[0].Reproduction.Tests, "the thread has a copy")
	s.Inline[0].Edit("author", s.Inline[0].Body)
	assert.Nil(t, listen(t, site, false).Previous.Findings[0].Reproduction, "but not one that someone else may have written")
}

func TestTestsThatOutgrowTheMemory(t *testing.T) {
	s, site := serve(t)
	findings := []schema.Finding{proved("Huge", 11, noise(0, 100_000)), proved("Small", 99, "func TestIt() {}\n")}
	for i := range 12 {
		findings = append(findings, proved(fmt.Sprint("Point ", i), 12, noise(uint64(i+1), 5000)))
	}
	converse(t, site, remembered(findings...))
	for _, comment := range append(s.Inline, s.Comments...) {
		assert.LessOrEqual(t, len(comment.Body), 65_536)
	}
	kept := listen(t, site, false).Previous.Findings
	require.Len(t, kept, len(findings))
	assert.Empty(t, kept[0].Reproduction.Tests)
	for i, f := range kept[1:] {
		assert.Equal(t, findings[i+1].Reproduction.Tests, f.Reproduction.Tests, f.Title)
	}
}
