package linter

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"example.com/prr/internal/repo/patch"
	"example.com/prr/internal/repo/snapshot"
	"example.com/prr/schema"
)

// CI checks out a merge with the base, which may have put lines anywhere among those of the change.
func TestFindingsKeepTheirLinesAmongInsertedOnes(t *testing.T) {
	files := func(lines []string) snapshot.Snapshot {
		return snapshot.FromFS(fstest.MapFS{"a": {Data: []byte(strings.Join(lines, "\n") + "\n")}})
	}
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		var reviewed, working []string
		var findings []schema.Finding
		for i := range 1 + random.IntN(400) {
			for random.IntN(3) == 0 {
				working = append(working, fmt.Sprintf("if other(%d) {", random.IntN(1000)), "}")
			}
			lines := []string{fmt.Sprintf("if own(%d) {", i), "}"}
			findings = append(findings, schema.Finding{File: "a", Line: len(working) + 1, Title: lines[0]})
			reviewed, working = append(reviewed, lines...), append(working, lines...)
		}
		change := Change{Reviewed: snapshot.Versions{After: files(reviewed)}, Working: files(working), Subject: schema.Subject{
			Kind: schema.SubjectDiff, Head: "new", Files: []schema.File{{Path: "a", Text: patch.Addition(strings.Join(reviewed, "\n") + "\n")}},
		}}
		unseen, _ := change.Differences([]string{"a"})
		require.Empty(t, unseen, "seed %d", seed)
		kept, _ := change.Keep(findings, ChangedLines)
		require.Len(t, kept, len(findings), "seed %d", seed)
		for _, f := range kept {
			require.Equal(t, f.Title, reviewed[f.Line-1], "seed %d", seed)
		}
	}
}
