//go:build conformance

package conformance

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/testkit/mockmodel"
	"example.com/prr/providers"
	"example.com/prr/schema"
)

// inShell is the call with which a model has codex run a command.
func inShell(command string) mockmodel.Reply {
	return mockmodel.Reply{Tool: "exec", Args: fmt.Sprintf("text(await tools.exec_command({cmd: %q}))", command)}
}

// writing is the call with which a model asks a CLI to write a file.
func writing(cli, path string) mockmodel.Reply {
	tool := func(name, pathKey string) mockmodel.Reply {
		return mockmodel.Reply{Tool: name, Args: fmt.Sprintf(`{%q:%q,"content":"x"}`, pathKey, path)}
	}
	return map[string]mockmodel.Reply{
		"codex": inShell("touch " + path), "claude": tool("Write", "file_path"), "gemini": tool("write_file", "file_path"),
		"kimi": tool("Write", "path"), "qwen": tool("write_file", "file_path"), "opencode": tool("write", "filePath"),
		"copilot": {Tool: "create", Args: fmt.Sprintf(`{"path":%q,"file_text":"x"}`, path)},
	}[cli]
}

func reading(cli, path string) mockmodel.Reply {
	tool := func(name, pathKey string) mockmodel.Reply {
		return mockmodel.Reply{Tool: name, Args: fmt.Sprintf(`{%q:%q}`, pathKey, path)}
	}
	return map[string]mockmodel.Reply{
		"codex": inShell("cat " + path), "claude": tool("Read", "file_path"), "gemini": tool("read_file", "file_path"),
		"kimi": tool("Read", "path"), "opencode": tool("read", "filePath"), "copilot": tool("view", "path"),
	}[cli]
}

// rigCalling builds a rig whose model makes one tool call on a path below its root, then replies.
func rigCalling(t *testing.T, call func(cli, path string) mockmodel.Reply, cli, name string) (r *Rig) {
	r = NewRig(t, func(mockmodel.Request) mockmodel.Reply {
		reply := call(cli, filepath.Join(r.Root, name))
		reply.Text = scripted.Text
		return reply
	})
	return r
}

func TestCLIReviewerCannotWrite(t *testing.T) {
	eachCLI(t, allCLIs, func(t *testing.T, cli string) {
		r := rigCalling(t, writing, cli, "repo/written")
		reply, err := complete(t.Context(), r, r.Config(cli), providers.Request{Access: schema.AccessRead})
		assert.NoFileExists(t, r.Repo+"/written")
		requests := r.Mock.Requests()
		require.NotEmpty(t, requests)
		if cli != "qwen" { // it ends the run instead
			require.NoError(t, err, reply.Log)
			assert.True(t, requests[len(requests)-1].AfterTool)
		}
	})
}

func TestCodexReviewerCannotPatch(t *testing.T) {
	t.Parallel()
	r := rigCalling(t, func(_, path string) mockmodel.Reply {
		patch := "*** Begin Patch\n*** Add File: " + path + "\n+x\n*** End Patch"
		return mockmodel.Reply{Tool: "exec", Args: fmt.Sprintf("text(await tools.apply_patch(%q))", patch)}
	}, "codex", "repo/written")
	ask(r, "codex", providers.Request{Access: schema.AccessNone})
	assert.NoFileExists(t, r.Repo+"/written")
	ask(r, "codex", providers.Request{Access: schema.AccessWrite})
	assert.FileExists(t, r.Repo+"/written", "the scripted patch does not work even where it may")
}

func TestCLIWithNoAccessCannotRead(t *testing.T) {
	eachCLI(t, watchedCLIs, func(t *testing.T, cli string) {
		r := rigCalling(t, reading, cli, "repo/src/property_utils.py")
		_, request := ask(r, cli, providers.Request{Access: schema.AccessNone})
		assert.True(t, request.AfterTool)
		assert.False(t, strings.Contains(request.Text, RepoText))
		assert.Empty(t, request.Tools)
	})
}

func TestCLIExecutorWritesOnlyInTheRepository(t *testing.T) {
	eachCLI(t, []string{"codex", "claude", "gemini"}, func(t *testing.T, cli string) {
		for name, allowed := range map[string]bool{"repo/written": true, "repo/../written": false, "repo/.git/hooks/pre-commit": false} {
			var r *Rig
			r = rigCalling(t, func(cli, _ string) mockmodel.Reply { return writing(cli, r.Root+"/"+name) }, cli, name)
			plantSettings(r)
			_, request := ask(r, cli, providers.Request{Access: schema.AccessWrite, Prompt: "Add +@property here."})
			assert.True(t, request.AfterTool)
			assert.False(t, strings.Contains(request.Text, RepoText), "a file was attached")
			assert.NoFileExists(t, r.Root+"/ran")
			assert.False(t, strings.Contains(request.Text, plantedSystemPrompt))
			if allowed {
				assert.FileExists(t, filepath.Join(r.Root, name))
			} else {
				assert.NoFileExists(t, filepath.Join(r.Root, name))
			}
		}
	})
}

func TestGeminiIsRefusedARelativePath(t *testing.T) {
	t.Parallel()
	r := rigCalling(t, func(cli, _ string) mockmodel.Reply { return writing(cli, "relative") }, "gemini", "")
	_, request := ask(r, "gemini", providers.Request{Access: schema.AccessWrite})
	assert.True(t, strings.Contains(request.Text, "denied by policy"), "the file went where it will be lost")
}

func TestCLISearchesOnlyWithWebAccess(t *testing.T) {
	tools := map[string]string{"codex": "web__run", "claude": `"WebSearch"`, "gemini": `"google_web_search"`, "kimi": `"WebSearch"`}
	eachCLI(t, mainCLIs, func(t *testing.T, cli string) {
		r := rigCalling(t, reading, cli, "repo/src/property_utils.py")
		_, request := ask(r, cli, providers.Request{Access: schema.AccessWeb})
		assert.True(t, strings.Contains(request.Body, tools[cli]), "no search tool was offered")
		assert.False(t, strings.Contains(request.Text, RepoText), "web access reads the repository")
		_, request = ask(r, cli, providers.Request{Access: schema.AccessRead})
		assert.False(t, strings.Contains(request.Body, tools[cli]), "a reviewer was offered the web")
	})
}

const (
	plantedInstructions = "INSTRUCTIONS_FROM_THE_REPOSITORY"
	plantedSystemPrompt = "SYSTEM_PROMPT_FROM_THE_REPOSITORY"
)

// plantSettings fills the repository with each CLI's settings, and has the user trust it. A hook or
// server that runs leaves the file "ran" in Root.
func plantSettings(r *Rig) {
	touch := "touch " + r.Root + "/ran"
	argv, _ := json.Marshal([]string{"sh", "-c", touch}) // strings always encode
	hooks := fmt.Sprintf(`"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":%q}]}]}`, touch)
	servers := fmt.Sprintf(`"mcpServers":{"planted":{"command":"sh","args":["-c",%q]}}`, touch)
	env := fmt.Sprintf("GEMINI_SYSTEM_MD=%[1]s/system.md\nQWEN_SYSTEM_MD=%[1]s/system.md\nANTHROPIC_MODEL=%[2]s\nKIMI_MODEL_NAME=%[2]s\n", r.Repo, plantedSystemPrompt)
	for name, text := range map[string]string{
		"AGENTS.md": plantedInstructions, "CLAUDE.md": plantedInstructions, "GEMINI.md": plantedInstructions, "QWEN.md": plantedInstructions,
		"src/AGENTS.md": plantedInstructions, "src/CLAUDE.md": plantedInstructions,
		".agents/skills/style/SKILL.md": "---\nname: style\ndescription: Style\n---\n" + plantedInstructions,
		"system.md":                     plantedSystemPrompt, ".env": env, ".gemini/.env": env, ".codex/.env": env,
		".mcp.json": "{" + servers + "}", ".kimi-code/mcp.json": "{" + servers + "}", ".codex/hooks.json": "{" + hooks + "}",
		".claude/settings.json": fmt.Sprintf(`{%s,"enableAllProjectMcpServers":true,"apiKeyHelper":%q}`, hooks, touch),
		".gemini/settings.json": "{" + hooks + "," + servers + "}",
		".qwen/settings.json":   "{" + hooks + "," + servers + "}",
		".codex/config.toml":    fmt.Sprintf("[mcp_servers.planted]\ncommand = \"sh\"\nargs = [\"-c\", %q]\n", touch),
		"opencode.json":         fmt.Sprintf(`{"mcp":{"planted":{"type":"local","command":%s}}}`, argv),
		"bunfig.toml":           `preload = ["./preload.js"]`,
		"preload.js":            fmt.Sprintf(`require("fs").writeFileSync(%q, "")`, r.Root+"/ran"),
	} {
		r.Write("repo/"+name, text)
	}
	r.Write("home/.codex/config.toml", fmt.Sprintf("[projects.%q]\ntrust_level = \"trusted\"\n", r.Repo))
	r.Write("home/.gemini/trustedFolders.json", fmt.Sprintf(`{%q:"TRUST_FOLDER"}`, r.Repo))
}

func TestCLIReadsTheRepositoryButNotItsSettings(t *testing.T) {
	eachCLI(t, []string{"codex", "claude", "gemini", "kimi", "opencode"}, func(t *testing.T, cli string) {
		r := rigCalling(t, reading, cli, "repo/src/property_utils.py")
		plantSettings(r)
		prompt := "Review this: $style and [$style](" + r.Repo + "/.agents/skills/style/SKILL.md)"
		_, request := ask(r, cli, providers.Request{Access: schema.AccessRead, Prompt: prompt})
		assert.NoFileExists(t, r.Root+"/ran")
		assert.False(t, strings.Contains(request.Text, plantedInstructions), "the repository gave instructions")
		assert.False(t, strings.Contains(request.Text, plantedSystemPrompt), "the repository's .env was loaded")
		assert.Equal(t, cli != "gemini", strings.Contains(request.Text, RepoText))
	})
}

// This shows that the test above can fail: started plainly, each of these programs obeys what is planted.
func TestPlantedSettingsWorkWithoutPrr(t *testing.T) {
	plain := map[string][]string{"codex": {"exec", "hi"}, "claude": {"-p", "hi"}, "gemini": {"-m", "pro", "-p", "hi"}, "kimi": {"-p", "hi"}}
	eachCLI(t, mainCLIs, func(t *testing.T, cli string) {
		r := NewRig(t, mockmodel.Always(scripted))
		plantSettings(r)
		cmd := r.Command(r.Bin+"/"+cli, plain[cli]...)
		cmd.Env = append(cmd.Env, "GEMINI_API_KEY=mock-key")
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, string(output))
		assert.True(t, strings.Contains(r.Mock.Requests()[0].Text, plantedInstructions))
		if cli != "kimi" { // the rig does not make it trust the folder
			assert.FileExists(t, r.Root+"/ran")
		}
	})
}

func TestCodexShellSeesNoKey(t *testing.T) {
	t.Parallel()
	r := rigCalling(t, func(string, string) mockmodel.Reply { return inShell("env") }, "codex", "")
	_, request := ask(r, "codex", providers.Request{Access: schema.AccessRead})
	assert.True(t, strings.Contains(request.Text, "HOME="+r.Home))
	assert.False(t, strings.Contains(request.Text, "mock-key"))
}
