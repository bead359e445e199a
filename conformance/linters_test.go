//go:build conformance

package conformance

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/schema"
)

const (
	oldGo = "package api\n\nimport \"os\"\n\n// Old has an old fault.\nfunc Old() {\n\tos.Remove(\"old\")\n}\n"
	newGo = oldGo + "\n// New has a new one.\nfunc New() {\n\tos.Remove(\"new\")\n}\n"
	oldJS = "export const old = missing;\n"
	newJS = oldJS + "export const fine = 1;\nexport const fresh = absent;\n"
)

// TestLintersReachTheGate gives each linter a file with an old fault and a new one.
func TestLintersReachTheGate(t *testing.T) {
	golangci := "dir: api, argv: [golangci-lint, run, --allow-parallel-runners, --output.%s.path=stdout, ./...], findings: %s"
	eslint := `dir: web, argv: [eslint, --format, %q, {files: "web/**/*.js"}], findings: %s`
	formatters := os.Getenv("PRR_TEST_ESLINT_MODULES")
	goFault, jsFault := []string{`api/a.go:12 errcheck os.Remove("new")`}, []string{
		"web/--fix me.js:1 no-undef export const old = missing;", "web/a.js:3 no-undef export const fresh = absent;",
	}
	for name, c := range map[string]struct {
		command string
		want    []string
	}{
		"golangci-lint sarif": {fmt.Sprintf(golangci, "sarif", "sarif"), goFault},
		"golangci-lint lines": {fmt.Sprintf(golangci, "text", "lines"), goFault},
		"eslint sarif":        {fmt.Sprintf(eslint, formatters+"/@microsoft/eslint-formatter-sarif/sarif.js", "sarif"), jsFault},
		"eslint lines":        {fmt.Sprintf(eslint, formatters+"/eslint-formatter-unix/index.js", "lines"), jsFault},
	} {
		t.Run(name, func(t *testing.T) {
			r := NewRig(t, nil)
			r.Write("lint.yaml", "version: 1\nname: lint\nsteps: [{id: lint, command: {"+c.command+"}}]\n")
			r.Write("repo/api/go.mod", "module shop\n\ngo 1.24\n")
			r.Write("repo/web/eslint.config.mjs", `export default [{rules: {"no-undef": "error"}}];`)
			commit := func(goText, jsText string) {
				r.Write("repo/api/a.go", goText)
				r.Write("repo/web/a.js", jsText)
				r.Git("add", ".")
				r.Git("commit", "--quiet", "--message=Change")
			}
			commit(oldGo, oldJS)
			r.Git("switch", "--quiet", "--create", "feature")

			r.Write("repo/web/--fix me.js", oldJS)
			commit(newGo, newJS)
			result := r.lint(1)
			var places []string
			for _, f := range result.Findings {
				places = append(places, fmt.Sprintf("%s:%d %s %s", f.File, f.Line, f.Category, f.Quote))
			}
			assert.Equal(t, c.want, places)

			// The old faults still make the linter exit with 1.
			r.Git("rm", "--quiet", "web/--fix me.js")
			commit(oldGo+"\n// Fine is fine.\nconst Fine = 1\n", oldJS+"export const fine = 1;\n")
			assert.Len(t, r.lint(0, "--previous", "last").Dropped, len(c.want), "the fixed findings")

			// Code that the linter cannot read never passes, wherever it puts the error.
			commit("package api\n\n// Old has lost its import.\nfunc Old() {\n\tos.Remove(\"old\")\n}\n", oldJS+"export const = ;\n")
			assert.NotEqual(t, schema.Passed, r.lint(-1).Outcome)
		})
	}
}

// lint runs the rig's lint.yaml on the branch. It must exit with the code, unless that is negative.
func (r *Rig) lint(code int, args ...string) (result schema.Result) {
	r.t.Helper()
	cmd := r.Command(os.Getenv("PRR_TEST_BINARY"), append([]string{"run", r.Root + "/lint.yaml", "--base", "main", "--fail-on", "medium", "--format", "json"}, args...)...)
	cmd.Env = append(cmd.Env, "PATH="+r.Bin+":"+os.Getenv("PATH")+":"+os.Getenv("PRR_TEST_GOROOT")+"/bin", "GOCACHE="+os.Getenv("GOCACHE"), "CGO_ENABLED=0")
	out, err := cmd.Output()
	require.NoError(r.t, json.Unmarshal(out, &result), "%v", err)
	if code >= 0 {
		require.Equal(r.t, code, cmd.ProcessState.ExitCode(), result.Reason)
	}
	return result
}
