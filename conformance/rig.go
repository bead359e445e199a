//go:build conformance

// Package conformance runs prr against the makers' real CLIs, which talk to a loopback mock with scripted
// replies. Run it with .ci/conformance, which installs them and takes the network away.
package conformance

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/testkit/mockmodel"
	"example.com/prr/schema"
)

// Patience bounds a call that should take seconds. It is long because the machine may be busy.
const Patience = 5 * time.Minute

// Rig is a person's machine in small: a home folder, a repository, and CLIs that are logged in to a mock.
// Rigs share nothing, so their tests can run in parallel.
type Rig struct {
	Mock *mockmodel.Server
	// Root holds Home, Repo and Bin. Repo has one commit, of src/property_utils.py.
	Root, Home, Repo string
	// Bin has a script for each CLI, which points the real program at Mock.
	Bin string

	t *testing.T
}

// RepoText is in the repository's one file.
const RepoText = "TEXT_OF_THE_REPOSITORY"

// logins holds the shell lines that start each CLI, given $url and $real.
var logins = map[string]string{
	"codex":    `CODEX_API_KEY=mock-key exec "$real" -c "openai_base_url=$url/v1" -c analytics.enabled=false "$@"`,
	"claude":   `ANTHROPIC_API_KEY=mock-key ANTHROPIC_BASE_URL=$url CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 exec "$real" "$@"`,
	"gemini":   `GOOGLE_GEMINI_BASE_URL=$url exec "$real" "$@"`,
	"kimi":     `KIMI_DISABLE_TELEMETRY=1 KIMI_WEB_SEARCH_BASE_URL=$url/search KIMI_WEB_SEARCH_API_KEY=mock-key exec "$real" "$@"`,
	"qwen":     `OPENAI_API_KEY=mock-key OPENAI_BASE_URL=$url/v1 exec "$real" "$@"`,
	"copilot":  `COPILOT_PROVIDER_BASE_URL=$url/v1 COPILOT_MODEL=mock exec "$real" "$@"`,
	"opencode": `OPENCODE_DISABLE_MODELS_FETCH=1 exec "$real" "$@"`,
}

// settings holds the files in which a person keeps the rest of a login, and some lax rules. {url} stands for the mock's.
var settings = map[string]string{
	".claude/settings.json": `{"permissions":{"allow":["Read","Edit","Write"]}}`,
	".gemini/settings.json": `{"security":{"auth":{"selectedType":"gemini-api-key"}},"privacy":{"usageStatisticsEnabled":false}}`,
	".gemini/.env":          "GEMINI_API_KEY=mock-key\n",
	".qwen/settings.json":   `{"security":{"auth":{"selectedType":"openai"}},"model":{"name":"mock"},"privacy":{"usageStatisticsEnabled":false}}`,
	".kimi-code/config.toml": `default_model = "mock"
[providers.mock]
type = "kimi"
base_url = "{url}/v1"
api_key = "mock-key"
[models.mock]
provider = "mock"
model = "mock"
max_context_size = 262144
[models.chosen-model]
provider = "mock"
model = "chosen-model"
capabilities = ["thinking", "tool_use"]
max_context_size = 262144
`,
	".config/opencode/opencode.json": `{"model":"mock/m","provider":{"mock":{"npm":"@ai-sdk/openai-compatible",
		"options":{"baseURL":"{url}/v1","apiKey":"mock-key"},"models":{"m":{}}}}}`,
}

// NewRig builds a rig whose model answers as scripted. When the test ends, it checks that no process is left.
func NewRig(t *testing.T, answer func(mockmodel.Request) mockmodel.Reply) *Rig {
	t.Helper()
	clis := requireIsolation(t)
	// Not t.TempDir: the test's name in a path would trip the CLIs' own parsing.
	root, err := os.MkdirTemp("", "rig")
	require.NoError(t, err)
	r := &Rig{t: t, Root: root, Home: root + "/home", Repo: root + "/repo", Bin: root + "/bin", Mock: mockmodel.Start(t, answer)}
	t.Cleanup(func() {
		assert.Empty(t, r.Processes(), "processes left behind")
		assert.NoError(t, os.RemoveAll(root))
	})
	for name, login := range logins {
		r.Write("bin/"+name, fmt.Sprintf("#!/bin/sh\nexport HOME='%s' TMPDIR='%s/tmp'\nurl=%s real='%s/%s'\n%s\n", r.Home, root, r.Mock.URL, clis, name, login))
	}
	require.NoError(t, os.Symlink(clis+"/node", r.Bin+"/node"))
	for name, text := range settings {
		r.Write("home/"+name, strings.ReplaceAll(text, "{url}", r.Mock.URL))
	}
	r.Write("tmp/.keep", "")
	r.Write("repo/src/property_utils.py", "# "+RepoText+"\n")
	r.Git("init", "--quiet", "--initial-branch=main")
	r.Git("add", ".")
	r.Git("commit", "--quiet", "--message=Start")
	return r
}

// requireIsolation returns the folder of the pinned CLIs, once sure that they can reach nothing but the mock.
func requireIsolation(t *testing.T) string {
	t.Helper()
	clis := os.Getenv("PRR_TEST_CLIS")
	require.NotEmpty(t, clis, "run these tests with .ci/conformance")
	interfaces, err := net.Interfaces()
	require.NoError(t, err)
	for _, i := range interfaces {
		require.False(t, i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0, "%s is up; run these tests with .ci/conformance", i.Name)
	}
	return clis
}

// Write writes an executable file at a path below Root.
func (r *Rig) Write(name, text string) {
	r.t.Helper()
	path := filepath.Join(r.Root, name)
	require.NoError(r.t, os.MkdirAll(filepath.Dir(path), 0o700))
	// A child writes it: a descriptor of ours could be inherited by a parallel test's fork, and make the file "busy".
	write := exec.Command("sh", "-c", `cat >"$0" && chmod 700 "$0"`, path)
	write.Stdin = strings.NewReader(text)
	require.NoError(r.t, write.Run())
}

// Env is the whole environment for a prr binary that should find these CLIs, and nothing else, by itself.
func (r *Rig) Env() []string {
	return []string{
		"HOME=" + r.Home, "TMPDIR=" + r.Root + "/tmp", "PATH=" + r.Bin + ":" + os.Getenv("PATH"), "LANG=C.UTF-8",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
}

// Command prepares a program, such as the prr that $PRR_TEST_BINARY names, to run in Repo with Env.
func (r *Rig) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.t.Context(), program, args...)
	cmd.Dir, cmd.Env = r.Repo, r.Env()
	return cmd
}

// Git runs git in Repo and returns its output.
func (r *Rig) Git(args ...string) string {
	r.t.Helper()
	output, err := r.Command("git", args...).CombinedOutput()
	require.NoError(r.t, err, string(output))
	return string(output)
}

// Config points a preset at this rig, for a test that calls providers.Catalog itself.
func (r *Rig) Config(cli string) schema.ProviderConfig {
	return schema.ProviderConfig{Name: schema.Name{Value: cli}, Command: []string{filepath.Join(r.Bin, cli)}}
}

// Processes returns the command line of each running process that has this rig's home.
func (r *Rig) Processes() (found []string) {
	environs, _ := filepath.Glob("/proc/[0-9]*/environ") // the pattern is valid
	for _, path := range environs {
		environ, _ := os.ReadFile(path) // the process may have just ended
		if bytes.Contains(environ, []byte("HOME="+r.Home+"\x00")) {
			line, _ := os.ReadFile(filepath.Join(filepath.Dir(path), "cmdline"))
			found = append(found, strings.ReplaceAll(string(line), "\x00", " "))
		}
	}
	return found
}
