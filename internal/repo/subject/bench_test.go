package subject_test

import (
	"fmt"
	"strings"
	"testing"

	"example.com/prr/internal/repo/snapshot"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/internal/review/locate"
	"example.com/prr/schema"
)

// BenchmarkSmallDiff is all that a run does with a staged change of one line, from finding the repository on.
func BenchmarkSmallDiff(b *testing.B) {
	r := started(b)
	r.Write("src/a.go", strings.Replace(numbered(60), "line 30\n", "changed\n", 1))
	r.Git("add", ".")
	for b.Loop() {
		s := resolve(b, r, subject.Request{})
		subject.Split(s, 120_000)
		locate.Locate([]schema.Finding{{File: "src/a.go", Line: 29, Quote: "changed"}}, s, snapshot.Open(b.Context(), r.Dir, s), r.Dir)
	}
}

func BenchmarkHugeDiff(b *testing.B) {
	r := hugeChange(b)
	s := resolve(b, r, subject.Request{Staged: true})
	findings := make([]schema.Finding, 500)
	for i := range findings {
		findings[i] = schema.Finding{File: "src/huge.go", Line: i*100 + 3, Quote: fmt.Sprintf("results[%d] = compute(ctx, inputs,", i*100+1)}
	}
	for _, stage := range []struct {
		name string
		run  func(*testing.B)
	}{
		{"resolve", func(b *testing.B) { resolve(b, r, subject.Request{Staged: true}) }},
		{"split", func(*testing.B) { subject.Split(s, 120_000) }},
		{"ground", func(*testing.B) { locate.Locate(findings, s, nil, r.Dir) }},
	} {
		b.Run(stage.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				stage.run(b)
			}
		})
	}
}
