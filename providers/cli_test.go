package providers

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/base/proc"
	"example.com/prr/schema"
)

// sampleOutcomes gives the failure that each captured run must end in; "" is success.
var sampleOutcomes = map[string]Failure{
	"bad-flag-a": Other, "bad-flag-print": Other, "budget": Other, "conn-refused": Unavailable, "daily-quota": Quota, "empty-reply": Empty,
	"empty-reply-object": Empty,
	"http-400":           Other, "http-401": NotLoggedIn, "http-429": RateLimit, "http-500": Unavailable, "max-tokens": CutOff, "max-tokens-stream": CutOff,
	"no-auth": NotLoggedIn, "no-auth-oauth": NotLoggedIn, "prompt-too-large": TooLarge, "slash-prompt": Other, "unknown-model": Other,
}

func TestCapturedRuns(t *testing.T) {
	archives, err := filepath.Glob(disk.Real("testdata") + "/*.txtar")
	require.NoError(t, err)
	require.Len(t, archives, 6)
	bin := isolate(t)
	for _, path := range archives {
		cli, dir := strings.TrimSuffix(filepath.Base(path), ".txtar"), t.TempDir()
		archive, err := txtar.ParseFile(path)
		require.NoError(t, err)
		require.NoError(t, txtar.Write(archive, dir))
		cases, err := os.ReadDir(dir)
		require.NoError(t, err)
		for _, c := range cases {
			t.Run(cli+"/"+c.Name(), func(t *testing.T) {
				writeScript(t, filepath.Join(bin, cli), "cd '"+filepath.Join(dir, c.Name())+"'; cat stdout; cat stderr >&2; exit $(cat exit)")
				reply, err := configure(t, cli, schema.ProviderConfig{}).Provider.Complete(t.Context(), Request{Prompt: "Review this."})
				if want := sampleOutcomes[c.Name()]; want != "" {
					requireFailure(t, want, err)
					assert.Contains(t, []string{"", "MOCK_REPLY"}, reply.Text, "an error was read as an answer")
					return
				}
				require.NoError(t, err)
				assert.Equal(t, cmp.Or(map[string]string{"schema": `{"verdict":"ok"}`}[c.Name()], "MOCK_REPLY"), reply.Text)
				assert.Equal(t, cli != "kimi", reply.InputTokens >= 100 && reply.OutputTokens >= 20)
				assert.Equal(t, cli == "claude", reply.Cost != nil)
			})
		}
	}
}

// These outputs are scripted, in the form of the captured ones.
func TestCLIFailuresWhoseWordsDoNotNameThem(t *testing.T) {
	for _, c := range []struct {
		read           func(proc.Result) (Reply, error)
		stdout, stderr string
		want           Failure
		repeated       bool
	}{
		{readClaude, `{"type":"result","is_error":true,"api_error":"connection_failed","result":"ENOTFOUND"}`, "", Unavailable, true},
		{readGemini, `{"type":"result","status":"error","error":{"type":"Error","message":"limit: 0"}}`, "TerminalQuotaError: limit: 0", Quota, false},
		{readKimi, "", "failed to run prompt: provider.connection_error: terminated", Unavailable, true},
		{readKimi, "", "failed to run prompt: provider.rate_limit: slow down", RateLimit, true},
		{readQwen, `{"type":"result","is_error":true,"error":{"message":"[API Error: 503 mock]"}}`, "", Unavailable, false},
		{readQwen, `{"type":"result","is_error":true,"error":{"message":"[API Error: Connection error.]"}}`, "", Unavailable, true},
		{readQwen, `{"type":"result","is_error":true,"error":{"message":"[API Error: 429 mock]"}}`, "", RateLimit, false},
		{readQwen, "", "main.js:1\nsignIn('/login')\n^\n\nTypeError: fetch failed\n    at main.js:1 {\n  code: 1\n}\n\nNode.js v22.1.0\n", Unavailable, true},
		{readQwen, "", "error: 400 refused\nstatus: 503", Unavailable, true},
		{readQwen, "", "git: unknown option\nfetch failed", Unavailable, true},
		{readQwen, "", "No auth type is selected. Please configure an auth type", NotLoggedIn, false},
		{readOpencode, `{"type":"step_finish","part":{"reason":"stop"}}`, "killed", Other, false},
	} {
		_, err := c.read(proc.Result{Stdout: c.stdout, Stderr: c.stderr, ExitCode: 1})
		var failure *Error
		require.ErrorAs(t, err, &failure, c.stdout+c.stderr)
		assert.Equal(t, c.want, failure.Failure, c.stdout+c.stderr)
		assert.Equal(t, c.repeated, failure.mayPass(), c.stdout+c.stderr)
	}
}

func TestCLIsReportCachedTokens(t *testing.T) {
	for _, c := range []struct {
		read          func(proc.Result) (Reply, error)
		stdout, model string
	}{
		{readClaude, `{"type":"result","num_turns":1,"modelUsage":{"m":{"inputTokens":10,"cacheReadInputTokens":90}}}`, ""},
		{readGemini, `{"type":"result","status":"success","stats":{"total_tokens":120,"input_tokens":100,"cached":90,` +
			`"models":{"m":{"input_tokens":99},"search":{"input_tokens":1,"output_tokens":20}}}}`, "m"},
		{readGemini, `{"response":"","stats":{"models":{"m":{"tokens":{"prompt":100,"total":120,"cached":90}}}}}`, "m"},
		{readQwen, `{"type":"result","usage":{"input_tokens":100,"cache_read_input_tokens":90}}`, ""},
		{readOpencode, `{"type":"step_finish","part":{"reason":"stop","tokens":{"input":10,"cache":{"read":90}}}}`, ""},
	} {
		reply, err := c.read(proc.Result{Stdout: c.stdout})
		require.NoError(t, err)
		assert.Equal(t, []int{100, 90}, []int{reply.InputTokens, reply.CacheReadTokens}, c.stdout)
		assert.Equal(t, c.model, reply.Model)
	}
}

func TestACLIsOwnRetriesAreCutShort(t *testing.T) {
	bin := isolate(t)
	for _, c := range []struct {
		cli, line string
		want      Failure
	}{
		{"codex", `{"type":"error","message":"Reconnecting... 1/5 (high demand)"}` + "\n" + `{"type":"error","message":"Reconnecting... 2/5 (We’re currently experiencing high demand.)"}`, Unavailable},
		{"gemini", `Attempt 2 failed with status 429. Retrying with backoff... _ApiError: {"error":{"message":"mock"}}`, RateLimit},
		{"gemini", `Attempt 2 failed: mock. Retrying after 200000ms...`, RateLimit},
		{"gemini", `Attempt 2 failed. Retrying with backoff... Error: exception TypeError: fetch failed sending request`, Unavailable},
		{"gemini", `Attempt 2 failed: You exceeded your current quota, please check your plan and billing details.`, RateLimit},
		{"opencode", `timestamp=0 level=ERROR message="stream error" error.error="AI_APICallError: mock: Too Many Requests"`, RateLimit},
		{"qwen", `Retrying in 60s (attempt 1/10): [API Error: 429 mock]`, RateLimit},
	} {
		writeScript(t, filepath.Join(bin, c.cli), "line='"+c.line+`'; echo "$line" >&2; echo "$line" >&2; sleep 600`)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		_, err := configure(t, c.cli, schema.ProviderConfig{}).Provider.Complete(ctx, Request{})
		cancel()
		requireFailure(t, c.want, err)
	}
}

func TestACLISeesOnlyItsOwnKeys(t *testing.T) {
	bin := isolate(t)
	keys := []string{"OPENAI_API_KEY", "CODEX_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY", "ZAI_API_KEY", "LOCAL_KEY"}
	for _, name := range keys {
		t.Setenv(name, "value-of-"+name)
	}
	seen := filepath.Join(t.TempDir(), "env")
	for cli, own := range map[string]string{"codex": "CODEX_API_KEY", "claude": "ANTHROPIC_API_KEY", "gemini": "GEMINI_API_KEY", "kimi": "", "qwen": "", "opencode": "ZAI_API_KEY"} {
		writeScript(t, filepath.Join(bin, cli), "env >"+seen+"; env >&2; exit 1")
		specs, err := Catalog([]schema.ProviderConfig{
			named("it="+cli, schema.ProviderConfig{}), named("local=openai", schema.ProviderConfig{APIKeyEnv: "LOCAL_KEY"}),
		})
		require.NoError(t, err)
		reply, err := specs[0].Provider.Complete(t.Context(), Request{Model: "zai/glm-5"})
		require.Error(t, err)
		assert.NotContains(t, reply.Log+err.Error(), "value-of-", cli)
		env, err := os.ReadFile(seen)
		require.NoError(t, err)
		for _, name := range keys {
			assert.Equal(t, name == own, strings.Contains(string(env), "value-of-"+name), "%s and %s", cli, name)
		}
	}
}

func TestClaudeKeepsTheKeyOfItsCloud(t *testing.T) {
	writeScript(t, isolate(t)+"/claude", `echo "${AWS_BEARER_TOKEN_BEDROCK:+kept}" >&2`)
	t.Setenv("AWS_BEARER_TOKEN_BEDROCK", "value")
	for use, want := range map[string]string{"": "", "0": "", "1": "kept", "True": "kept"} {
		t.Setenv("CLAUDE_CODE_USE_BEDROCK", use)
		reply, _ := configure(t, "claude", schema.ProviderConfig{}).Provider.Complete(t.Context(), Request{})
		assert.Equal(t, want, strings.TrimSpace(reply.Log))
	}
}

func TestRequestsThatAProviderCannotServeStartNothing(t *testing.T) {
	bin := isolate(t)
	started := filepath.Join(t.TempDir(), "started")
	writeScript(t, bin+"/kimi", ": >"+started)
	kimi := configure(t, "kimi", schema.ProviderConfig{MaxPrompt: 1000}).Provider
	for want, req := range map[string]Request{
		"cannot give write access": {Access: schema.AccessWrite},
		"not a model's name":       {Model: "--yolo"},
		"not an effort":            {Effort: "--yolo"},
		"too large":                {Prompt: strings.Repeat("x", 1001)},
	} {
		_, err := kimi.Complete(t.Context(), req)
		assert.ErrorContains(t, err, want)
	}
	assert.NoFileExists(t, started)
}

func TestScratchIsPrivateTemporaryAndOutsideTheRepository(t *testing.T) {
	bin := isolate(t)
	require.NoError(t, os.Mkdir(".git", 0o700))
	writeScript(t, bin+"/gemini", `pwd >&2`)
	where := func() string {
		reply, _ := configure(t, "gemini", schema.ProviderConfig{}).Provider.Complete(t.Context(), Request{Access: schema.AccessRead})
		return strings.TrimSpace(reply.Log)
	}
	empty := where()
	left, err := os.ReadDir(filepath.Dir(empty))
	require.NoError(t, err)
	assert.Len(t, left, 1)

	writeScript(t, empty+"/.env", "")
	assert.NotEqual(t, empty, where())

	t.Setenv("XDG_CACHE_HOME", disk.Real(".")+"/cache")
	assert.NotContains(t, where(), disk.Real("."))
}

func TestGeminiIsKeptFromExpandingMentions(t *testing.T) {
	bin := isolate(t)
	writeScript(t, bin+"/gemini", `cat >&2`)
	sent := func(access schema.Access) string {
		req := Request{Prompt: "@@ +@property @generalist @./x @./ ", Access: access}
		reply, _ := configure(t, "gemini", schema.ProviderConfig{}).Provider.Complete(t.Context(), req)
		return reply.Log
	}
	assert.Equal(t, `@@ +@property \@generalist @./x \@./ `, sent(schema.AccessNone))
	assert.True(t, strings.HasSuffix(sent(schema.AccessWrite), `\@\@ +\@property \@generalist \@./x \@./ `))
}

func TestInspectingACLI(t *testing.T) {
	bin := isolate(t)
	inspect := func(script string) Health {
		writeScript(t, bin+"/codex", script)
		return configure(t, "codex", schema.ProviderConfig{}).Inspect(t.Context())
	}
	const loggedOut = `test "$1" = --version && echo codex-cli 0.1.2`
	health := inspect(loggedOut)
	assert.Equal(t, []string{bin + "/codex", "0.1.2", "not logged in"}, []string{health.Location, health.Version, health.Login})
	assert.Contains(t, health.Fix, "codex login")
	assert.Contains(t, health.Note, "tested with")
	assert.Empty(t, inspect("echo 0.1.2").Fix)
	assert.Contains(t, inspect("echo no node >&2; exit 127").Fix, "no node")
	t.Setenv("WORK_KEY", "key")
	writeScript(t, bin+"/codex", loggedOut)
	assert.Equal(t, "not logged in", configure(t, "work=codex", schema.ProviderConfig{APIKeyEnv: "WORK_KEY"}).Inspect(t.Context()).Login)
	t.Setenv("CODEX_API_KEY", "key")
	assert.Equal(t, "CODEX_API_KEY is set", inspect(loggedOut).Login)
}

func FuzzCLIOutput(f *testing.F) {
	for _, name := range []string{"codex", "claude", "gemini", "kimi", "qwen", "opencode"} {
		archive, err := txtar.ParseFile("testdata/" + name + ".txtar")
		require.NoError(f, err)
		for _, file := range archive.Files {
			if len(file.Data) > 10 && len(file.Data) < 500 {
				f.Add(string(file.Data))
			}
		}
	}
	f.Fuzz(func(t *testing.T, output string) {
		for _, p := range presets() {
			if p.cli == nil {
				continue
			}
			p.cli.progress(output)
			if p.cli.retrying != nil {
				_, _ = p.cli.retrying(output)
			}
			_, err := p.cli.read(proc.Result{Stdout: output, Stderr: output, ExitCode: 1})
			assert.Error(t, err, "%s exited 1, and that was taken for an answer", p.name)
		}
	})
}

func TestOnlyAFullPathMayLeadIntoTheReviewedRepository(t *testing.T) {
	bin, repository := isolate(t), disk.Real(t.TempDir())
	require.NoError(t, os.Mkdir(repository+"/.git", 0o700))
	writeScript(t, repository+"/bin/codex", "echo it ran >&2; exit 1")
	t.Setenv("PATH", repository+"/bin:"+bin)
	for program, want := range map[string]string{"codex": "inside the repository", repository + "/bin/codex": "it ran"} {
		_, err := configure(t, "codex", schema.ProviderConfig{Command: []string{program, "-c", "a=b"}}).Provider.Complete(t.Context(), Request{Dir: repository})
		assert.ErrorContains(t, err, want)
	}
}

func TestACLIThatEndsInMidTurn(t *testing.T) {
	bin := isolate(t)
	const work = `echo '{"type":"item.completed","item":{"type":"agent_message","text":"unknown option in /login"}}'; `
	ask := func(script string) (Reply, error) {
		writeScript(t, bin+"/codex", work+script)
		return configure(t, "codex", schema.ProviderConfig{}).Provider.Complete(t.Context(), Request{Prompt: "Review this."})
	}
	_, err := ask("exit 137")
	requireFailure(t, Other, err)
	require.ErrorContains(t, err, "exit status 137")

	const retry = `for n in $tries; do echo '{"type":"error","message":"Reconnecting... '$n'/5 (high demand)"}'; done; `
	_, err = ask("tries='2 3 4 5'; " + retry + `echo '{"type":"turn.completed"}'`)
	require.NoError(t, err, "it falls back from WebSockets by itself")

	reply, err := ask("tries='2 3 4 5 1 2'; " + retry + "sleep 600")
	requireFailure(t, Unavailable, err)
	assert.True(t, reply.Estimated)
	assert.Positive(t, reply.InputTokens)
}

// These outputs are scripted too.
func TestHowACLIsRunEnded(t *testing.T) {
	const (
		wrote    = `{"type":"assistant","message":{"content":[{"text":"ok"}]}}` + "\n"
		cut      = `{"type":"user","isSynthetic":true,"message":{"content":[{"text":"Output token limit hit."}]}}` + "\n"
		reminded = `{"type":"user","isSynthetic":true,"message":{"content":[{"text":"You MUST call the StructuredOutput tool"}]}}` + "\n"
		used     = `{"type":"user","message":{"content":[{"type":"tool_result"}]}}` + "\n"
		ended    = `{"type":"result","num_turns":1,"result":"ok"}`
		said     = `{"role":"assistant","content":"ok"}` + "\n"
		success  = `{"type":"result","status":"success"}`
	)
	for name, c := range map[string]struct {
		read func(proc.Result) (Reply, error)
		run  proc.Result
		want Failure
	}{
		"reminded":         {readClaude, proc.Result{Stdout: wrote + reminded + wrote + ended}, ""},
		"cut and reminded": {readClaude, proc.Result{Stdout: wrote + cut + wrote + reminded + wrote + ended}, CutOff},
		"cut earlier":      {readClaude, proc.Result{Stdout: wrote + cut + used + wrote + ended}, ""},
		"claude exits 1":   {readClaude, proc.Result{Stdout: ended, ExitCode: 1}, Other},
		"gemini exits 1":   {readGemini, proc.Result{Stdout: said + success, ExitCode: 1}, Other},
		"hook":             {readGemini, proc.Result{Stdout: said + `{"type":"error","message":"Agent execution blocked: again"}` + "\n" + said + success}, ""},
		"loop":             {readGemini, proc.Result{Stdout: `{"response":"ok","warnings":["Loop detected, stopping execution"]}`}, CutOff},
		"turns":            {readGemini, proc.Result{Stdout: `{"response":"ok","warnings":["Maximum session turns exceeded"]}`}, Other},
		"banner":           {readGemini, proc.Result{Stdout: "Using profile work\n{\n \"response\": \"ok\"\n}\nBye"}, ""},
		"object on stderr": {readGemini, proc.Result{Stderr: "Note\n{\n \"error\": {\n\"message\": \"mock\",\n\"code\": 401\n }\n}\n", ExitCode: 145}, NotLoggedIn},
		"Windows":          {readGemini, proc.Result{Stdout: `{"type":"result","status":"error"}`, ExitCode: 401}, NotLoggedIn},
	} {
		reply, err := c.read(c.run)
		assert.Equal(t, c.want, failureOf(err), name)
		if c.want == "" {
			assert.Equal(t, "ok", reply.Text, name)
		}
	}
}

func TestClaudesTurnsCountWithoutItsResult(t *testing.T) {
	block := func(id, content string) string {
		return `{"type":"assistant","message":{"id":"` + id + `","usage":{"input_tokens":10,"cache_read_input_tokens":90},"content":[` + content + "]}}\n"
	}
	long := strings.Repeat("x", 398)
	reply, err := readClaude(proc.Result{Stdout: block("a", `{"thinking":"xx`+long+`"}`) + block("a", `{"input":"`+long+`"}`) + block("b", "")})
	require.Error(t, err)
	assert.Equal(t, Reply{InputTokens: 200, CacheReadTokens: 180, OutputTokens: 200, Estimated: true}, reply)
}
