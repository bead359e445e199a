//go:build unix

package trust

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/testkit/gittest"
)

func TestOnlyKnownFormsGetNoWarning(t *testing.T) {
	outside := t.TempDir()
	r, c := onBranch(t, func(r *gittest.Repo) {
		for _, name := range strings.Fields("top.js .prr/wrap.js .prr/node/package.json .prr/node/bin/wrap.js") {
			r.Write(name, "\n")
		}
		r.Link("out", outside)
		r.Link(".prr/linked.sh", "../tools/llm.sh")
	})
	files := must(c.Repo.FS(t.Context(), c.ID))
	r.Write("made.sh", "by the job\n")
	require.NoError(t, os.WriteFile(filepath.Join(outside, "llm"), nil, 0o755))
	require.NoError(t, os.Symlink(r.Path("made.sh"), filepath.Join(outside, "in")))
	// A bar parts the arguments.
	warning := func(command string, copied bool) string {
		return c.Warning(Command{Argv: strings.Split(command, "|"), Copied: copied}, files)
	}

	for _, command := range []string{
		"my-llm|--quiet", "tools", "llm|--model|maker/small-4.1|", "llm|--url=http://svc:8080/v1", `codex|-c|model="small"`, "/opt/My Tools/llm",
		"timeout|600|llm", "python3|/opt/llm.py", "python3.13|.prr/vet.sh|--model|small", "/bin/sh|tools/llm.sh|.prr/vet.sh",
		"./tools/llm.sh", "sh|" + r.Path("tools/llm.sh"), "python3|/opt/llm/task.py", "sh|/opt/env.sh", "llm|--config|/etc/llm/env.yaml",
	} {
		assert.Empty(t, warning(command, true), command)
	}
	for _, command := range []string{
		"npx|llm", "npm|run|llm", "make", "timeout|600|/usr/bin/make", "python3|-m|llm", "uv|run|.prr/vet.sh", "go|run|.prr/vet.sh", "NPX.cmd|llm",
		"node|--import=tsx|.prr/vet.sh", "env|NODE_OPTIONS=--require=hook|llm", "sh|.prr/vet.sh|npx|llm", "unknown|.prr/vet.sh", "sh|/opt/wrap.sh|.prr/vet.sh",
		"sh|-c|llm", "sh|-c|sh .prr/vet.sh", "wrap|llm --quiet", "wrap|$LLM", "wrap|a;b", "sh", "sh|later.sh", "build/later",
		"sh|made.sh", "./made.sh", "llm|top", "llm|tools.review", "llm|--plugins=tools", "llm|--repo|.", "sh|.prr/vet.sh|made.sh",
		".venv/bin/python|.", "timeout|600|/usr/bin/node|.", "python3|-u|.", "llm|*.md", "./*/llm",
		outside + "/in", "sh|" + outside + "/in", r.Path("out/llm"), "llm|out/llm", "python3.13t|-m|llm", "node|/opt/yarn.js|llm",
	} {
		assert.Contains(t, warning(command, true), "may run the branch's code", command)
	}

	assert.Empty(t, warning("sh|.prr/vet.sh", false), "all the scripts there are checked")
	assert.NotEmpty(t, warning("sh|tools/llm.sh", false))
	for _, command := range []string{"node|.prr/wrap.js", ".prr/wrap.js"} {
		assert.Contains(t, warning(command, false), "add .prr/package.json", command)
		assert.Empty(t, warning(command, true), command)
	}
	assert.Empty(t, warning("node|.prr/node/bin/wrap.js", false))
	assert.NotEmpty(t, warning("sh|.prr/linked.sh", false))

	for _, entry := range []string{r.Dir, r.Path("tools"), r.Path("out"), r.Path("later/bin")} {
		t.Setenv("PATH", "/usr/bin:/bin:"+entry)
		assert.Contains(t, warning("sh|.prr/vet.sh", true), "PATH", entry)
		assert.Empty(t, warning("claude", false), "a provider's CLI does not get that entry")
	}
}
