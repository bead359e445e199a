package report

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"example.com/prr/internal/base/markdown"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/base/prompt"
	"example.com/prr/schema"
)

// These bound a proof, in characters, unless the report is verbose. The test's files share theirs, as do the fix's.
const (
	maxTestChars   = 6000
	maxOutputChars = 2000
	maxFixChars    = 4000
	maxProofFiles  = 5
	maxReasonChars = 600
)

var proofWords = map[schema.ProofState]string{schema.Reproduced: "reproduced", schema.Unreproduced: "not reproduced"}

// proofNote says in a sentence what came of trying to reproduce a finding.
func proofNote(f schema.Finding, whole bool) safe {
	reason := sentence(proofLine(f.Reproduction.Reason, whole))
	switch {
	case f.Proof == schema.Reproduced:
		return join(" ", bold("Reproduced:"), "prr saw a test fail, and then pass with a fix.")
	case f.Proof == schema.Unreproduced:
		return join(" ", bold("Not reproduced:"), inline(join(" ", reason, "The finding may still be true.")))
	case reason != "":
		return join(" ", bold("Not tried:"), inline(reason))
	}
	return ""
}

func proofLine(text string, whole bool) string {
	if whole {
		return text
	}
	return plaintext.Line(text, maxReasonChars)
}

// Evidence returns a reproduced finding's test, its failing output and its tested fix, as paragraphs of Markdown.
func Evidence(f schema.Finding) []string {
	return each(evidence(f, false), func(part safe) string { return string(part) })
}

func evidence(f schema.Finding, whole bool) (parts []safe) {
	r := f.Reproduction
	cut := func(text string, limit int, keep prompt.End) string {
		if !whole {
			text, _ = prompt.Cut(text, limit, keep)
		}
		return text
	}
	tests, fix, hidden := r.Tests, r.Fix, 0
	if !whole {
		tests, fix = tests[:min(len(tests), maxProofFiles)], fix[:min(len(fix), maxProofFiles)]
		hidden = len(r.Tests) + len(r.Fix) - len(tests) - len(fix)
	}
	for _, test := range tests {
		parts = append(parts, "The test, in "+pathSpan(test.Path)+":", fenced(cut(test.Content, maxTestChars/len(tests), prompt.Head)))
	}
	if output := strings.TrimSpace(r.Output); output != "" {
		command := proofLine(strings.Join(each(r.Command, plaintext.ShellWord), " "), whole)
		parts = append(parts, join(" ", "What", span(command), "printed with the test:"), fenced(cut(output, maxOutputChars, prompt.Tail)))
	}
	for _, edit := range fix {
		lines := editLines(edit, len(edit.Old)+1)
		if !whole && len(lines) > maxFixChars/len(fix) {
			lines = editLines(edit, 1) // so that the cut does not fall before the change
		}
		parts = append(parts, "The tested fix, in "+pathSpan(edit.Path)+":", safe(markdown.Code(cut(lines, maxFixChars/len(fix), prompt.Head), "diff")))
	}
	if hidden > 0 {
		parts = append(parts, safe(fmt.Sprintf("*Left out for size: %d more of its files and edits.*", hidden)))
	}
	return parts
}

func pathSpan(path string) safe { return span(plaintext.Line(path, maxCommentTitleChars)) }

// editLines marks an edit's lines as a diff does. It has no line numbers, since an edit is placed by its text.
func editLines(edit schema.FixEdit, context int) string {
	ended := func(text string) string { return suffixed(strings.TrimSuffix(text, "\n"), "\n") }
	before := ended(edit.Old)
	// The edits are the library's own, so they fit.
	diff, _ := udiff.ToUnified("", "", before, udiff.Lines(before, ended(edit.New)), context)
	_, lines, _ := strings.Cut(diff, "@@\n")
	return regexp.MustCompile(`(?m)^@@.*`).ReplaceAllString(lines, "@@")
}
