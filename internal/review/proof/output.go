package proof

import (
	"strings"

	"example.com/prr/internal/base/lazy"
)

func (r *run) verdict(outcome Outcome, reason string) Verdict {
	if r.Stopped != "" {
		reason += " (" + r.Stopped + ")"
	}
	return Verdict{Outcome: outcome, Reason: reason, Output: r.excerpt(), Command: r.argv}
}

const maxOutput = 8 << 10

// routine is what runners print about tests that have not failed: Go's progress, unittest's passes, and the details of a pass in TAP.
var routine = lazy.Regexp(`(?m)^(=== (RUN|PAUSE|CONT|NAME) .*|(ok  |\?   )\t.*|PASS|.* \.\.\. ok| *# Subtest: .*| *---\n( *(duration_ms|type): .*\n)+ *\.\.\.)$\n?`)

// excerpt leaves out the tests that passed. If that is not enough, it keeps the end, and what is around the first failure.
// Secrets are hidden first, since a cut could leave half of one.
func (r *run) excerpt() string {
	var kept strings.Builder
	failure := -1
	for line := range strings.Lines(routine().ReplaceAllString(r.hide(r.Output), "")) {
		name, passed := r.readResult(line)
		if passed {
			continue
		}
		if name != "" && failure < 0 {
			failure = kept.Len()
		}
		kept.WriteString(line)
	}
	text := kept.String()
	if len(text) > maxOutput {
		const gap = "\n[output left out]\n"
		const half = maxOutput/2 - len(gap)
		end, start := len(text)-half, failure-half/2
		switch {
		case start <= 0 || failure >= end+half/2:
			text = text[:half] + gap + text[end:]
		case start+half >= end:
			text = gap + text[start:]
		default:
			text = gap + text[start:start+half] + gap + text[end:]
		}
	}
	return strings.Trim(strings.ToValidUTF8(text, ""), "\n")
}
