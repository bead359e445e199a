//go:build unix

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	// Each file has two hunks, of rewritten lines and then new ones.
	fileLines, rewritten, added = 240, 10, 30
	changedPerFile              = 2 * (2*rewritten + added)
	largestDiff                 = 50_000
)

type sourceFile struct{ path, text string }

// goSource returns real code to review: as many files as the largest diff has, cut from Go's own library.
func goSource(b *testing.B) []sourceFile {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	require.NoError(b, err)
	src := filepath.Join(strings.TrimSpace(string(root)), "src")
	var files []sourceFile
	for _, tree := range []string{"net", "go", "encoding", "text", "database", "archive", "compress", "os", "image", "regexp", "log", "time", "crypto"} {
		for _, pattern := range []string{"*.go", "*/*.go"} {
			names, err := filepath.Glob(filepath.Join(src, tree, pattern))
			require.NoError(b, err)
			for _, name := range names {
				data, err := os.ReadFile(name)
				require.NoError(b, err)
				if strings.HasSuffix(name, "_test.go") || strings.Contains(string(data), "DO NOT EDIT") {
					continue
				}
				for lines := range slices.Chunk(strings.SplitAfter(string(data), "\n"), fileLines) {
					if len(lines) == fileLines {
						files = append(files, sourceFile{fmt.Sprintf("%s%d.go", name[len(src)+1:len(name)-len(".go")], len(files)), strings.Join(lines, "")})
					}
				}
			}
		}
	}
	require.GreaterOrEqual(b, len(files), largestDiff/changedPerFile)
	return files[:largestDiff/changedPerFile]
}

// stageChange stages a diff of so many added and removed lines. Its files are taken evenly from
// the source, so that diffs of all sizes hold the same sort of code.
func (p *project) stageChange(lines int) {
	count := lines / changedPerFile
	write := func(version func(string) string) {
		for i := range count {
			file := p.source[i*len(p.source)/count]
			p.Write(file.path, version(file.text))
		}
	}
	write(earlierVersion)
	p.Commit("Before")
	write(func(text string) string { return text })
	p.Git("add", "--all")
	require.Contains(p.b, p.Git("diff", "--cached", "--shortstat"), fmt.Sprintf(" %d insertions(+), %d deletions(-)", 2*count*(rewritten+added), 2*count*rewritten))
}

func earlierVersion(text string) string {
	const hunkStart = 40
	var earlier strings.Builder
	for i, line := range strings.SplitAfter(text, "\n") {
		switch at := i%(fileLines/2) - hunkStart; {
		case at < 0 || at >= rewritten+added:
			earlier.WriteString(line)
		case at < rewritten:
			earlier.WriteString(strings.TrimSuffix(line, "\n") + " // earlier\n")
		}
	}
	return earlier.String()
}
