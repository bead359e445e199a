//go:build conformance

package conformance

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// scriptedModel is a command provider with scripted replies. As judge, it waits while there is a file ~/hold.
const scriptedModel = `cat >/dev/null
case $PRR_REPLY in
findings) echo '{"findings": [{"title": "Scripted fault", "severity": "high", "file": "src/property_utils.py", "line": 1}]}' ;;
judge) while [ -e "$HOME/hold" ]; do sleep 0.1; done; echo '{"summary": "Scripted summary."}' ;;
*) echo '{"responses": []}' ;;
esac
`

// scriptedRig is a rig whose user has two command providers, which are seated before any CLI.
func scriptedRig(t *testing.T) *Rig {
	r := NewRig(t, nil)
	r.Write("model.sh", scriptedModel)
	provider := "{type: command, command: [sh, " + r.Root + "/model.sh]}\n"
	r.Write("home/.config/prr/config.yaml", "providers:\n  alpha: "+provider+"  beta: "+provider)
	return r
}

// inspect has the MCP Inspector start prr mcp, make one request and leave.
func inspect[T any](t *testing.T, r *Rig, args ...string) T {
	t.Helper()
	cmd := r.Command("mcp-inspector", append([]string{"--cli", os.Getenv("PRR_TEST_BINARY"), "mcp", "--format", "json"}, args...)...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	require.NoError(t, err, "%s%s", stdout, &stderr)
	assert.Empty(t, stderr.String())
	var reply struct{ Result T }
	require.NoError(t, json.Unmarshal(stdout, &reply), string(stdout))
	return reply.Result
}

type inspectedRun struct {
	Content           []struct{ Text string }
	StructuredContent struct {
		Run, Outcome string
		Whole        bool
		Findings     []struct{ Title, File string }
	}
}

func inspectTool(t *testing.T, r *Rig, tool, arguments string, more ...string) inspectedRun {
	t.Helper()
	return inspect[inspectedRun](t, r, append([]string{"--method", "tools/call", "--tool-name", tool, "--tool-args-json", arguments}, more...)...)
}

func TestInspectorListsTheTools(t *testing.T) {
	t.Parallel()
	var names []string
	// --strict fails on a schema that some clients cannot take.
	for _, tool := range inspect[struct{ Tools []struct{ Name string } }](t, scriptedRig(t), "--method", "tools/list", "--strict").Tools {
		names = append(names, tool.Name)
	}
	assert.ElementsMatch(t, []string{"list_recipes", "run_review", "get_run", "resume_run", "refine_run", "stop_run"}, names)
}

func TestInspectorCompletesAReview(t *testing.T) {
	for _, era := range []string{"legacy", "modern"} {
		t.Run(era, func(t *testing.T) {
			t.Parallel()
			r := scriptedRig(t)
			reply := inspectTool(t, r, "run_review", `{"recipe": "review", "paths": ["src"], "providers": ["alpha", "beta"], "fail_on": "high"}`, "--protocol-era", era)
			run := reply.StructuredContent
			assert.Equal(t, "failed", run.Outcome)
			assert.True(t, run.Whole)
			require.NotEmpty(t, run.Findings)
			assert.Equal(t, "src/property_utils.py", run.Findings[0].File)
			assert.Contains(t, reply.Content[0].Text, "Scripted summary.")
			assert.Equal(t, reply, inspectTool(t, r, "get_run", `{"run": "last"}`, "--protocol-era", era))
		})
	}
}

func TestInspectorLeavesARunThatCanBeResumed(t *testing.T) {
	t.Parallel()
	r := scriptedRig(t)
	r.Write("home/hold", "")
	started := inspectTool(t, r, "run_review", `{"recipe": "review", "paths": ["src"], "providers": ["alpha", "beta"], "wait_seconds": 1}`).StructuredContent
	assert.Equal(t, "running", started.Outcome)
	assert.Empty(t, r.Processes())

	require.NoError(t, os.Remove(r.Home+"/hold"))
	assert.True(t, inspectTool(t, r, "resume_run", `{"run": "`+started.Run+`"}`).StructuredContent.Whole)
}
