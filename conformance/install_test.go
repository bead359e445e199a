//go:build conformance

package conformance

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/schema"
)

// What is committed is enough: the clone is gone before the installed prr is run.
func TestInstallFromAClone(t *testing.T) {
	t.Parallel()
	r := scriptedRig(t)
	checkout, err := filepath.Abs("..")
	require.NoError(t, err)
	clone := filepath.Join(r.Root, "clone")
	r.Git("clone", "--quiet", "file://"+checkout, clone)
	commit := r.Git("-C", clone, "rev-parse", "HEAD")

	// Only the build gets the machine's PATH. With the same compilers, it finds its dependencies in the cache.
	install := exec.CommandContext(t.Context(), "sh", "-c", "go install ./cmd/prr")
	install.Dir, install.Env = clone, []string{
		"PATH=" + os.Getenv("PRR_TEST_BUILD_PATH"), "GOCACHE=" + os.Getenv("GOCACHE"), "GOMODCACHE=" + os.Getenv("GOMODCACHE"),
		"HOME=" + os.Getenv("HOME"), "GOBIN=" + r.Bin, "GOPROXY=off",
	}
	output, err := install.CombinedOutput()
	require.NoError(t, err, string(output))
	require.NoError(t, os.RemoveAll(clone))
	prr := filepath.Join(r.Bin, "prr")

	output, err = r.Command(prr, "version").Output()
	require.NoError(t, err)
	if tags := strings.Fields(r.Git("-C", checkout, "tag", "--points-at", strings.TrimSpace(commit), "v*")); len(tags) > 0 {
		assert.Contains(t, tags, strings.Fields(string(output))[1])
	} else {
		assert.Contains(t, string(output), commit[:12])
	}

	r.Write("repo/src/property_utils.py", "# changed\n")
	output, err = r.Command(prr, "diff", "--provider", "alpha,beta", "--format", "json").Output()
	require.NoError(t, err)
	var result schema.Result
	require.NoError(t, json.Unmarshal(output, &result))
	assert.Equal(t, []string{"src/property_utils.py"}, result.Coverage.Reviewed)
	assert.Equal(t, "Scripted summary.", result.Summary)
	assert.NotEmpty(t, result.Findings)
	assert.Equal(t, " M src/property_utils.py\n", r.Git("status", "--porcelain"), "prr keeps its files elsewhere")
}
