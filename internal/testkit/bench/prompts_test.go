//go:build unix

package bench

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/prr/internal/repo/snapshot"
	"example.com/prr/internal/testkit/gittest"
	"example.com/prr/internal/testkit/mockmodel"
)

// inputBill compares what diff is billed for input with the same calls billed uncached. The replies are
// scripted: each reviewer raises one finding and reads no file.
func (r *rig) inputBill(b *testing.B) {
	for _, service := range []struct{ maker, model string }{{"anthropic", "claude-sonnet-5-5"}, {"openai", "gpt-5.6"}} {
		b.Run(service.maker, func(b *testing.B) {
			p := r.project(b, 1000)
			files := strings.Fields(p.Git("diff", "--cached", "--name-only"))
			var raised atomic.Int32
			mock := mockmodel.StartStrict(b, mockmodel.Maker(service.maker), func(request mockmodel.Request) mockmodel.Reply {
				if strings.Contains(request.Text, `"responses"`) {
					return mockmodel.Reply{Text: `{"summary": "Scripted.", "responses": [], "findings": [], "fields": {}}`}
				}
				n := int(raised.Add(1))
				return mockmodel.Reply{Text: fmt.Sprintf(`{"findings": [{"title": "Scripted finding %d", "severity": "high", "file": %q, "line": 20}]}`, n, files[n])}
			})
			p.At(p.home).Write(".config/prr/config.yaml", fmt.Sprintf(
				"providers: {lab: {type: %s, base-url: %s/v1, model: %s, api-key-env: LAB_KEY}}", service.maker, mock.URL, service.model))
			p.env = append(p.env, "LAB_KEY=a-made-up-key-0123456789")
			require.Contains(b, p.run("prr", "diff", "--staged", "--no-save").stdout, "Scripted finding")
			usage := mock.Usage()
			b.Logf("%d calls are billed as %.0f tokens, against %d uncached", len(mock.Requests()), usage.Billed(), usage.Input)
			b.ReportMetric(usage.Billed()/float64(usage.Input), "of-uncached")
		})
	}
}

func (r *rig) checkout(b *testing.B) {
	repo := gittest.New(b)
	r.fill(b, repo, 10_000)
	commit := repo.Commit("Files")
	repo.Git("repack", "-adq", "--window=0")
	repo.Write("uncommitted.go", "package other\n")
	got := interleave(b, 5, func() sample {
		began, c := time.Now(), snapshot.NewCheckout(repo.Dir, commit)
		dir, err := c.Current(b.Context(), func() snapshot.Look { return snapshot.TakeLook(b.Context(), repo.Dir, nil) })
		require.NoError(b, err)
		require.NotEqual(b, repo.Dir, dir)
		require.NoError(b, c.Remove())
		return sample{wall: time.Since(began)}
	})
	report(b, "seconds", got[0].wall.Seconds(), 1, "compared, written and removed")
}
