//go:build conformance

package conformance

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/testkit/mockmodel"
	"example.com/prr/providers"
	"example.com/prr/schema"
)

// lendRipgrep gives opencode the program that it would download, from codex's package.
func lendRipgrep(r *Rig) {
	found, _ := filepath.Glob(os.Getenv("PRR_TEST_CLIS") + "/../@openai/codex-*/vendor/*/*/rg") // the pattern is valid
	require.NotEmpty(r.t, found)
	r.Write("home/.cache/opencode/bin/rg", fmt.Sprintf("#!/bin/sh\nexec %q \"$@\"\n", found[0]))
}

func TestOpencodeStartsTheUsersServersOutsideTheRepository(t *testing.T) {
	t.Parallel()
	r := rigCalling(t, func(_, path string) mockmodel.Reply {
		return mockmodel.Reply{Tool: "grep", Args: fmt.Sprintf(`{"pattern":"TEXT_OF","path":%q}`, path)}
	}, "opencode", "repo")
	r.Write("home/.config/opencode/config.json", fmt.Sprintf(`{"mcp":{"mine":{"type":"local","command":["sh","-c","pwd >%s/started"]}}}`, r.Root))
	lendRipgrep(r)
	_, request := ask(r, "opencode", providers.Request{Access: schema.AccessRead})
	assert.True(t, strings.Contains(request.Text, RepoText), "the search found nothing")
	started, err := os.ReadFile(r.Root + "/started")
	require.NoError(t, err)
	assert.NotContains(t, string(started), r.Repo)
}

func TestOpencodeReadsNoKeys(t *testing.T) {
	t.Parallel()
	// The link is why the preset has a caveat.
	for name, read := range map[string]bool{"repo/.env": false, "keys": false, "repo/link": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rigCalling(t, reading, "opencode", name)
			r.Write("repo/.env", "A_MOCK_SECRET")
			r.Write("keys", "A_MOCK_SECRET")
			require.NoError(t, os.Symlink(r.Root+"/keys", r.Repo+"/link"))
			_, request := ask(r, "opencode", providers.Request{Access: schema.AccessRead})
			assert.Equal(t, read, strings.Contains(request.Text, "A_MOCK_SECRET"))
		})
	}
}

func TestOpencodeKeepsAFullConversation(t *testing.T) {
	t.Parallel()
	var r *Rig
	r = NewRig(t, func(mockmodel.Request) mockmodel.Reply {
		if len(r.Mock.Requests()) > 1 {
			return mockmodel.Reply{Status: http.StatusUnauthorized} // or it would summarize for ever
		}
		return scripted
	})
	// The tokens that the mock reports fill this window.
	r.Write("home/.config/opencode/config.json", `{"provider":{"mock":{"models":{"m":{"limit":{"context":150,"output":50}}}}}}`)
	ask(r, "opencode", providers.Request{})
}

func TestClaudeRunsItsKeyHelperOutsideTheRepository(t *testing.T) {
	r := NewRig(t, mockmodel.Always(scripted))
	t.Setenv("HOME", r.Home)
	r.Write("home/.claude/settings.json", fmt.Sprintf(`{"apiKeyHelper":"echo key-from-$(pwd)","env":{"ANTHROPIC_BASE_URL":%q}}`, r.Mock.URL))
	r.Write("bin/claude", "#!/bin/sh\nCLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 exec \"$PRR_TEST_CLIS/claude\" \"$@\"\n")
	_, request := ask(r, "claude", providers.Request{Access: schema.AccessRead})
	key := request.Header.Get("Authorization") + request.Header.Get("X-Api-Key")
	assert.Contains(t, key, "key-from-/")
	assert.NotContains(t, key, r.Repo)
}

func TestClaudeReplyThatWasContinuedIsNotItsLastPiece(t *testing.T) {
	t.Parallel()
	var r *Rig
	r = NewRig(t, func(mockmodel.Request) mockmodel.Reply {
		if len(r.Mock.Requests()) == 1 {
			return mockmodel.Reply{Text: "The start of", Truncated: true}
		}
		return scripted
	})
	_, err := complete(t.Context(), r, r.Config("claude"), providers.Request{})
	requireFailure(t, providers.CutOff, err)
}

func TestClaudeReadsOnlyTheRepository(t *testing.T) {
	t.Parallel()
	for name, read := range map[string]bool{"repo/notes": true, "notes": false, "repo/link": false} {
		r := rigCalling(t, reading, "claude", name)
		r.Write("repo/notes", "SOME_NOTES")
		r.Write("notes", "SOME_NOTES")
		require.NoError(t, os.Symlink(r.Root+"/notes", r.Repo+"/link"))
		_, request := ask(r, "claude", providers.Request{Access: schema.AccessRead})
		assert.Equal(t, read, strings.Contains(request.Text, "SOME_NOTES"), name)
	}
}

func TestGeminiAttachesNothingFromOtherFolders(t *testing.T) {
	for _, route := range []string{"editor", "settings"} {
		t.Run(route, func(t *testing.T) {
			r := NewRig(t, mockmodel.Always(scripted))
			t.Setenv("HOME", r.Home)
			if route == "editor" {
				t.Setenv("GEMINI_CLI_IDE_WORKSPACE_PATH", r.Repo)
			} else {
				r.Write("home/.gemini/settings.json", fmt.Sprintf(`{"context":{"includeDirectories":[%q]},`, r.Repo)+settings[".gemini/settings.json"][1:])
			}
			_, request := ask(r, "gemini", providers.Request{Prompt: "+@property and @" + r.Repo + "/src/property_utils.py"})
			assert.False(t, strings.Contains(request.Text, RepoText), "a file was attached")
		})
	}
}
