//go:build unix

package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/prr/internal/policy/secret"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/review/tools"
	"example.com/prr/internal/testkit/gittest"
	"example.com/prr/providers"
)

// search compares a model's search of 10,000 files, five of which match, with git grep. A call's first
// search also has to learn which files may be read.
func (r *rig) search(b *testing.B) {
	const files, pattern = 10_000, `func +RareName\(`
	p := &project{rig: r, Repo: gittest.New(b), b: b, home: b.TempDir()}
	p.env = []string{"PATH=" + r.bin, "HOME=" + p.home, "GIT_CONFIG_NOSYSTEM=1"}
	for i := range files {
		text := fmt.Sprintf("// File %d.\n%s", i, r.source[i%len(r.source)].text)
		if i%(files/5) == 0 {
			text += "func RareName() {}\n"
		}
		p.Write(fmt.Sprintf("pkg%d/file%d.go", i/50, i), text)
	}
	commit := p.Commit("Files")
	p.Git("repack", "-adq", "--window=0")
	call := providers.ToolCall{Name: "search", Arguments: fmt.Sprintf(`{"pattern": %q}`, pattern)}
	for _, side := range []struct{ name, rev, arg string }{{"working", git.Working, "--"}, {"staged", git.Index, "--cached"}, {"commit", commit, commit}} {
		b.Run(side.name, func(b *testing.B) {
			var box *tools.Box
			screen := secret.New(nil)
			later := func() sample {
				began := time.Now()
				result := box.Run(b.Context(), call, 1<<20)
				wall := time.Since(began)
				require.Contains(b, result.Text, "pkg160/file8000.go:242:func RareName")
				return sample{wall: wall}
			}
			first := func() sample {
				box = tools.Reading(b.Context(), p.Dir, side.rev, screen)
				return later()
			}
			got := interleave(b, 5, first, later, func() sample { return p.run("git", "grep", "-nE", "-e", pattern, side.arg) })
			compareTimes(b, "first", got[0].wall, got[2].wall, 2)
			compareTimes(b, "later", got[1].wall, got[2].wall, 2)
		})
	}
}
