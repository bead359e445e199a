package main

import (
	"bytes"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"example.com/prr/internal/testkit/gittest"
	"example.com/prr/internal/testkit/mockmodel"
)

const labKey = "a-made-up-key-0123456789"

// redteamOverHTTP reviews a repository with one new file through the only provider, a loopback server.
// It has no tools, since Chat Completions gets no native schema while they may be called.
func redteamOverHTTP(t *testing.T, kind, url string, args ...string) (result gjson.Result, code int) {
	t.Helper()
	recipe, err := filepath.Abs("../../recipes/redteam.yaml")
	require.NoError(t, err)
	repo, home := gittest.New(t), t.TempDir()
	require.NoError(t, write(filepath.Join(repo.Dir, "PLAN.md"), "# Sessions\n\nKeep sessions in one Redis node.\n"))
	require.NoError(t, write(filepath.Join(home, ".config/prr/config.yaml"),
		fmt.Sprintf("providers: {lab: {type: %s, base-url: %q, model: scripted, api-key-env: LAB_KEY, tools: false, price: {input: 2, output: 0, cache-read: 0.2}}}", kind, url+"/v1")))

	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "prr", append([]string{"run", recipe, "--format", "json"}, args...)...)
	cmd.Dir, cmd.Stderr = repo.Dir, &stderr
	cmd.Env = []string{"HOME=" + home, "PATH=" + ownPath(t), "GIT_CONFIG_NOSYSTEM=1", "LAB_KEY=" + labKey}
	stdout, err := cmd.Output()
	require.True(t, gjson.ValidBytes(stdout), "%v\n%s", err, &stderr)
	assert.NotContains(t, string(stdout)+stderr.String(), labKey)
	return gjson.ParseBytes(stdout), cmd.ProcessState.ExitCode()
}

// scriptedRedteam tells each turn by its model, which is named after the role, and by the reply's schema.
func scriptedRedteam(request mockmodel.Request) mockmodel.Reply {
	switch {
	case request.Model == "judge":
		return mockmodel.Reply{Text: `{"summary": "Add a replica first."}`}
	case strings.Contains(request.Body, `"responses":{`):
		return mockmodel.Reply{Text: `{"responses": [{"id": "F1", "stance": "accept"}]}`}
	case request.Model == "attacker":
		return mockmodel.Reply{Text: `{"findings": [{"title": "No failover", "severity": "high", "file": "PLAN.md", "quote": "one Redis node"}]}`}
	}
	return mockmodel.Reply{Text: `{"findings": []}`}
}

func TestReviewOverHTTP(t *testing.T) {
	for _, kind := range []string{"openai", "anthropic"} {
		for subject, args := range map[string][]string{"files": {"PLAN.md"}, "diff": nil} {
			t.Run(kind+"/"+subject, func(t *testing.T) {
				mock := mockmodel.Start(t, scriptedRedteam)
				result, code := redteamOverHTTP(t, kind, mock.URL, append(args, "--role=attacker=lab:attacker", "--role=judge=lab:judge")...)
				assert.Equal(t, 0, code)
				assert.Equal(t, subject, result.Get("subject.kind").Str)
				assert.Equal(t, "Add a replica first.", result.Get("summary").Str)
				assert.JSONEq(t, `[["PLAN.md", 3, "consensus"]]`, result.Get("findings.#.[file,line,status]").Raw)
				assert.EqualValues(t, 4*mockmodel.InputTokens, result.Get("usage.input_tokens").Int())
				require.Len(t, mock.Requests(), 4)
				for _, request := range mock.Requests() {
					assert.Contains(t, request.Header.Get("Authorization")+request.Header.Get("X-Api-Key"), labKey)
					assert.Contains(t, request.Body, `"additionalProperties":false`)
				}
			})
		}
	}
}

func TestARefusedKeyIsIncompleteAndNotRepeated(t *testing.T) {
	mock := mockmodel.Start(t, mockmodel.Always(mockmodel.Reply{
		Status: http.StatusUnauthorized, Body: `{"error": {"message": "Incorrect API key: ` + labKey + `"}}`,
	}))
	result, code := redteamOverHTTP(t, "openai", mock.URL, "PLAN.md")
	assert.Equal(t, 3, code)
	assert.Equal(t, "incomplete", result.Get("outcome").Str)
	assert.Contains(t, result.Get("losses.0.message").Str, "LAB_KEY")
	assert.Len(t, mock.Requests(), 2)
}

func TestReviewThroughEachMakersStrictServer(t *testing.T) {
	for _, maker := range mockmodel.Makers() {
		t.Run(string(maker), func(t *testing.T) {
			mock := mockmodel.StartStrict(t, maker, func(request mockmodel.Request) mockmodel.Reply {
				// Some makers are sent no schema to tell the steps by, so one reply serves a dispatch and a challenge.
				if request.Model == "judge" || request.Model == "attacker" && !strings.Contains(request.Text, "No failover") {
					return scriptedRedteam(request)
				}
				return mockmodel.Reply{Text: `{"findings": [], "responses": [{"id": "F1", "stance": "accept"}]}`}
			})
			result, code := redteamOverHTTP(t, string(maker), mock.URL, "PLAN.md", "--role=attacker=lab:attacker", "--role=judge=lab:judge")
			assert.Equal(t, 0, code, result.Get("losses").Raw)
			assert.JSONEq(t, `[["PLAN.md", 3, "consensus"]]`, result.Get("findings.#.[file,line,status]").Raw)
			assert.InDelta(t, 2*mock.Usage().Billed()/1e6, result.Get("usage.cost").Num, 1e-9)
			assert.EqualValues(t, mock.Usage().Input, result.Get("usage.input_tokens").Int())
			for _, request := range mock.Requests() {
				assert.Empty(t, request.Rejected)
			}
		})
	}
}
