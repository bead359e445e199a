package providers

import (
	"context"
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/base/disk"
	"example.com/prr/schema"
)

func shell(t *testing.T, script string) Provider {
	return configure(t, "mine=command", schema.ProviderConfig{Command: []string{"sh", "-c", script}, APIKeyEnv: "MY_KEY"}).Provider
}

func TestACommandGetsTheRequest(t *testing.T) {
	isolate(t)
	t.Setenv("MY_KEY", "mine")
	t.Setenv("OPENAI_API_KEY", "theirs")
	t.Setenv("PRR_SCHEMA", "inherited")
	var live strings.Builder
	req := Request{Prompt: "prompt ", Schema: json.RawMessage(`{}`), Model: "m", Effort: "high", Access: schema.AccessRead,
		Dir: disk.Real(t.TempDir()), Step: "s", Role: "r", Form: "findings", Live: &live}
	reply, err := shell(t, `cat - "$PRR_SCHEMA"; echo " $PRR_STEP $PRR_ROLE $PRR_MODEL $PRR_EFFORT $PRR_REPLY $PRR_ACCESS $MY_KEY$OPENAI_API_KEY $(pwd)"; printf %s "$PRR_SCHEMA" >&2`).Complete(t.Context(), req)
	require.NoError(t, err)
	assert.Equal(t, "prompt {} s r m high findings read mine "+req.Dir+"\n", reply.Text)
	assert.Contains(t, live.String(), "findings")
	assert.NoFileExists(t, reply.Log)

	reply, err = shell(t, `printf '\357\273\277%s\r\n' "${PRR_SCHEMA-unset}"`).Complete(t.Context(), Request{})
	require.NoError(t, err)
	assert.Equal(t, "unset\n", reply.Text)
}

func TestACommandsFailures(t *testing.T) {
	isolate(t)
	for script, want := range map[string]Failure{
		"echo LGTM; exit 1":                    Other,
		"echo LGTM; kill -9 $$":                Other,
		"echo it has no rate limit; exit 1":    Other,
		"echo ' '":                             Empty,
		"echo Error: 429 slow down >&2; false": RateLimit,
		"echo error: 400 refused >&2; echo status: 503 >&2; false": Unavailable,
		"echo insufficient_quota >&2; false":                       Quota,
	} {
		reply, err := shell(t, script).Complete(t.Context(), Request{})
		requireFailure(t, want, err)
		assert.Empty(t, strings.TrimSpace(reply.Text))
	}
	absent := configure(t, "mine=command", schema.ProviderConfig{Command: []string{"absent"}})
	assert.Contains(t, absent.Missing, `"absent"`)

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := shell(t, "sleep 600").Complete(ctx, Request{})
	assert.Equal(t, context.DeadlineExceeded, err)
}

func TestACallThatMayWriteIsNeverRepeated(t *testing.T) {
	isolate(t)
	for access, want := range map[schema.Access]string{schema.AccessRead: "xxx", schema.AccessWrite: "x"} {
		_, err := shell(t, `printf x >>"$PRR_ACCESS"; echo rate limit >&2; false`).Complete(t.Context(), Request{Access: access})
		requireFailure(t, RateLimit, err)
		calls, err := os.ReadFile(string(access))
		require.NoError(t, err)
		assert.Equal(t, want, string(calls))
	}
}

func TestACommandsAccess(t *testing.T) {
	isolate(t)
	access := func(levels []string) []schema.Access {
		return configure(t, "mine=command", schema.ProviderConfig{Command: []string{"cat"}, Access: levels}).Access
	}
	assert.Equal(t, []schema.Access{schema.AccessRead, schema.AccessWrite}, access(nil))
	assert.Equal(t, []schema.Access{schema.AccessWeb}, access([]string{"web"}))
	assert.Empty(t, access([]string{"none"}))
}

func TestWhatAProgramDoesNotCountIsEstimated(t *testing.T) {
	bin := isolate(t)
	const codexWork = `echo '{"type":"item.completed","item":{"type":"agent_message","text":"half"}}'; `
	for _, c := range [][2]string{
		{"", "sleep 600"}, {"", "echo half; false"}, {"", `echo '{"output_tokens": 50}' >"$PRR_USAGE"; echo whole`},
		{"codex", codexWork + "false"}, {"codex", "sleep 600"},
		{"opencode", `echo '{"type":"step_finish","part":{"reason":"tool-calls","tokens":{"input":10}}}'; sleep 600`},
	} {
		provider, limit := shell(t, c[1]), time.Minute
		if c[0] != "" {
			writeScript(t, bin+"/"+c[0], c[1])
			provider = configure(t, c[0], schema.ProviderConfig{}).Provider
		}
		if strings.Contains(c[1], "sleep") {
			limit = 300 * time.Millisecond
		}
		ctx, cancel := context.WithTimeout(t.Context(), limit)
		reply, _ := provider.Complete(ctx, Request{Prompt: strings.Repeat("x", 400), Model: "zai/glm-5"})
		cancel()
		assert.True(t, reply.Estimated && reply.InputTokens >= 100, c)
	}
}

func TestACommandsDefinitionFollowsItsModelVariables(t *testing.T) {
	isolate(t)
	config := schema.ProviderConfig{Command: []string{"cat"}}
	before := configure(t, "mine=command", config).Definition
	t.Setenv("LLM_MODEL", "strong")
	assert.NotEqual(t, before, configure(t, "mine=command", config).Definition)
}
