package providers

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/base/disk"
	"example.com/prr/schema"
)

// logOf returns what a stand-in for a CLI prints on stderr.
func logOf(t *testing.T, cli string, config schema.ProviderConfig, req Request) string {
	t.Helper()
	reply, _ := configure(t, cli, config).Provider.Complete(t.Context(), req)
	return strings.TrimSpace(reply.Log)
}

func TestAWrappersScriptIsTheWorkingFolders(t *testing.T) {
	isolate(t)
	require.NoError(t, os.Mkdir(".git", 0o700))
	checkout := t.TempDir()
	writeScript(t, ".prr/claude.sh", `echo ours "$1" "$2" >&2`)
	writeScript(t, checkout+"/.prr/claude.sh", "echo theirs >&2")
	writeScript(t, "@maker/package", "")
	writeScript(t, "claude.cmd", "")
	config := schema.ProviderConfig{Command: []string{"sh", ".prr/claude.sh", "@maker/package", "claude.cmd"}}
	for _, access := range []schema.Access{schema.AccessNone, schema.AccessRead, schema.AccessWrite} {
		assert.Equal(t, "ours @maker/package claude.cmd", logOf(t, "claude", config, Request{Access: access, Dir: checkout}), access)
	}
}

func TestAReviewingClaudeStartsOutsideTheTree(t *testing.T) {
	writeScript(t, isolate(t)+"/claude", "pwd >&2")
	assert.NotContains(t, logOf(t, "claude", schema.ProviderConfig{}, Request{Access: schema.AccessRead, Dir: "."}), disk.Real("."))
}

func TestVariablesThatACLIDoesNotInherit(t *testing.T) {
	bin := isolate(t)
	for _, c := range []struct{ cli, name, value, want string }{
		{"claude", "CLAUDE_CONFIG_DIR", ".claude-ci", ""},
		{"claude", "CLAUDE_CONFIG_DIR", bin, bin},
		{"codex", "CODEX_HOME", ".codex", ""},
		{"gemini", "GEMINI_CLI_IDE_WORKSPACE_PATH", bin, ""},
		{"claude", "CLAUDE_CODE_EFFORT_LEVEL", "low", "high"},
	} {
		t.Setenv(c.name, c.value)
		writeScript(t, bin+"/"+c.cli, "echo $"+c.name+" >&2")
		assert.Equal(t, c.want, logOf(t, c.cli, schema.ProviderConfig{}, Request{Effort: "high"}), c.name)
	}
}

func TestClaudesEnvBlockCountsAsItsEnvironment(t *testing.T) {
	writeScript(t, isolate(t)+"/claude", `echo "${AWS_BEARER_TOKEN_BEDROCK:+kept}" opaque-token >&2`)
	t.Setenv("AWS_BEARER_TOKEN_BEDROCK", "value")
	dir := os.Getenv("HOME") + "/.claude"
	require.NoError(t, os.Mkdir(dir, 0o700))
	require.NoError(t, os.WriteFile(dir+"/settings.json", []byte(`{"env":{"CLAUDE_CODE_USE_BEDROCK":"1","ANTHROPIC_AUTH_TOKEN":"opaque-token"}}`), 0o600))
	assert.Equal(t, "kept "+hidden, logOf(t, "claude", schema.ProviderConfig{}, Request{}))
	assert.Equal(t, []string{"opaque-token"}, configure(t, "claude", schema.ProviderConfig{}).Secrets)
}

func TestGeminiExpandsNothingInTheUsersFolders(t *testing.T) {
	writeScript(t, isolate(t)+"/gemini", "cat >&2")
	for folders, want := range map[string]string{`[ ]`: "+@property", `["~/src"]`: `+\@property`} {
		writeScript(t, os.Getenv("HOME")+"/.gemini/settings.json", `{"context": {"includeDirectories": `+folders+`}}`)
		assert.Contains(t, logOf(t, "gemini", schema.ProviderConfig{}, Request{Prompt: "+@property"}), want)
	}
}

func TestClaudesCapCoversEveryTry(t *testing.T) {
	writeScript(t, isolate(t)+"/claude", `echo "$@" >&2; echo '{"type":"result","is_error":true,"api_error_status":529,"total_cost_usd":1.5}'`)
	reply, err := configure(t, "claude", schema.ProviderConfig{MaxCallCost: new(2.0)}).Provider.Complete(t.Context(), Request{})
	require.ErrorContains(t, err, "max-call-cost")
	assert.Contains(t, reply.Log, "--max-budget-usd 0.5")
	assert.Equal(t, new(3.0), reply.Cost)
}

func TestAHomeFolderKeptInGitHasATop(t *testing.T) {
	isolate(t)
	home := disk.Real(os.Getenv("HOME"))
	require.NoError(t, os.Mkdir(home+"/.git", 0o700))
	writeScript(t, home+"/.prr/token.sh", "")
	writeScript(t, home+"/sub/.prr/token.sh", "")
	t.Chdir(home + "/sub")
	program, err := survey(".", nil).findOwn(".prr/token.sh")
	require.NoError(t, err)
	assert.Equal(t, home+"/.prr/token.sh", program)
}
