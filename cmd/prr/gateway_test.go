package main

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/testkit/gittest"
)

func TestAGatewayWithAPrivateCAAndAKeyCommandUnderACommitsPolicy(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("other systems do not read SSL_CERT_FILE")
	}
	const key = "printed-by-the-policy"
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "Bearer "+key, r.Header.Get("Authorization"))
		fmt.Fprintf(w, `{"choices":[{"message":{"content":"Scripted, with %s."},"finish_reason":"stop"}]}`, key)
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	repo, home := gittest.New(t), t.TempDir()
	authority := filepath.Join(home, "ca.pem")
	require.NoError(t, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))

	repo.Write(".prr/config.yaml", fmt.Sprintf("providers: {lab: {type: openai, base-url: %q, model: scripted, api-key-command: [sh, tools/token.sh]}}", server.URL))
	repo.Write(".prr/recipes/twice.yaml", "version: 1\nname: twice\nroles: {ann: {}}\nsteps: [{id: one, dispatch: {to: ann}}, {id: two, dispatch: {to: ann, prompt: Again.}}]")
	repo.Write("tools/token.sh", `echo >>"$HOME/runs"; cat "${0%/*}/key"`)
	repo.Write("tools/key", key)
	policy := repo.Commit("Policy")
	repo.Write("tools/key", "printed-by-the-branch")
	repo.Write("PLAN.md", "Keep sessions in one node.\n")
	repo.Commit("Branch")
	prr := func(env ...string) (string, int) {
		cmd := exec.CommandContext(t.Context(), "prr", "run", "twice", "PLAN.md", "--policy-ref", policy, "--format", "json")
		cmd.Dir, cmd.Env = repo.Dir, append(env, "HOME="+home, "PATH="+ownPath(t), "GIT_CONFIG_NOSYSTEM=1")
		out, _ := cmd.CombinedOutput()
		return string(out), cmd.ProcessState.ExitCode()
	}

	out, code := prr()
	assert.Equal(t, 3, code)
	assert.Contains(t, out, "set SSL_CERT_FILE")

	require.NoError(t, os.Remove(filepath.Join(home, "runs")))
	out, code = prr("SSL_CERT_FILE=" + authority)
	require.Equal(t, 0, code, out)
	assert.Contains(t, out, "Scripted, with")
	assert.NotContains(t, out, key)
	runs, _ := os.ReadFile(filepath.Join(home, "runs"))
	assert.Len(t, runs, 1, "the key lasts from step to step")

	repo.Write("tools/token.sh", "echo printed-by-the-branch")
	repo.Commit("Change the script")
	out, code = prr("SSL_CERT_FILE=" + authority)
	assert.Equal(t, 2, code)
	assert.Contains(t, out, "tools/token.sh")
}
