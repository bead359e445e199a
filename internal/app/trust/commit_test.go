//go:build unix

package trust

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/testkit/gittest"
	"example.com/prr/providers"
	"example.com/prr/schema"
)

// onBranch commits what base writes to main, and starts a branch there.
func onBranch(t *testing.T, base func(*gittest.Repo)) (*gittest.Repo, Commit) {
	r := gittest.New(t)
	for _, name := range strings.Fields("app.go tools/llm.sh tools/llm/main.sh svc/llm.sh .prr/vet.sh .prr/config.yaml .prr/recipes/merge.yaml .prr/recipes/persona.md") {
		r.Write(name, "# "+name+"\n")
	}
	if base != nil {
		base(r)
	}
	id := r.Commit("Base")
	r.Git("checkout", "-qb", "change")
	return r, Commit{Folder{r.Dir, r.Dir, must(git.Open(t.Context(), r.Dir))}, "main", id}
}

func provider(argv ...string) []Command { return []Command{{Argv: argv, Copied: true}} }
func step(argv ...string) []Command     { return []Command{{Argv: argv, Step: true}} }

// refused returns the path that a check blames, or "".
func refused(t *testing.T, err error) string {
	t.Helper()
	if err == nil {
		return ""
	}
	var refusal *BranchError
	require.ErrorAs(t, err, &refusal)
	return refusal.Path
}

func TestEveryWayToNameAProgram(t *testing.T) {
	r, c := onBranch(t, func(r *gittest.Repo) { r.Link("bin", "tools") })
	r.Write("app.go", "changed\n")
	r.Write(".prr/config.yaml", "changed\n")
	r.Write(".prr/recipes/merge.yaml", "changed\n")
	r.Write(".prr/recipes/persona.md", "changed\n")
	r.Commit("Change what nothing runs")
	outside := filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(r.Path("tools"), outside))

	cases := map[string][][]Command{
		"tools/llm/main.sh": {provider("runner", "./tools/llm"), provider("runner", "tools"), provider("runner", "-Itools/llm")},
		"tools/llm.sh": {
			provider("sh", "tools/llm.sh"), provider("sh", r.Path("tools/llm.sh")), provider("sh", "bin/llm.sh"), provider("sh", outside+"/llm.sh"),
			provider("sh", "bin/../tools/llm.sh"), provider("runner", "--require=tools/llm.sh"), provider("sh", "-c", `exec sh "$PWD/tools/llm.sh"`),
			provider("sh", "-c", "llm --import file://$PWD/tools/llm.sh"), provider("sh", "-c", "llm -r$PWD/tools/llm.sh"),
			provider("sh", "-c", `sh "${TOP:-${PWD}}/tools/llm.sh"`), provider("sh", "-c", `sh $(realpath "$PWD")/tools/llm.sh`),
			provider("sh", "-c", `sh ${LLM:-$PWD/tools/llm.sh}`), provider("sh", "-c", `sh "$(cd "$(dirname "$@")" && pwd)"/tools/llm.sh`),
			step("./tools/llm.sh"), step("tools/{{ .inputs.kind }}.sh"),
		},
		".prr/vet.sh": {
			step("sh", ".prr/vet.sh"), step("sh", ".prr/{{ .inputs.kind }}.sh"), step("runner", "--require=.prr/vet.sh"),
			step("sh", "-c", "sh .prr/vet.sh"), step("sh", "{{ .inputs.script }}"), provider("sh", "svc/llm.sh"),
		},
	}
	for file, commands := range cases {
		for _, command := range commands {
			assert.Empty(t, refused(t, c.CheckCommands(t.Context(), command)), command)
		}
		r.Write(file, "changed\n")
		r.Commit("Change " + file)
		for _, command := range commands {
			assert.Equal(t, file, refused(t, c.CheckCommands(t.Context(), command)), command)
		}
		r.Git("checkout", "main", "--", file)
		assert.NoError(t, c.CheckCommands(t.Context(), commands[0]), "the advice works")
	}

	assert.NoError(t, c.CheckCommands(t.Context(), step("vet", "app.go", ".")), "a step's arguments are under review")
	assert.Equal(t, ".prr/recipes/merge.yaml", refused(t, c.CheckCommands(t.Context(), step("lint", "--rules=.prr/recipes/merge.yaml"))))
	assert.ErrorContains(t, c.CheckCommands(t.Context(), provider("runner", ".")), "names the whole repository")
}

func TestWhatABranchCanSupply(t *testing.T) {
	for name, test := range map[string]struct {
		base, branch func(*gittest.Repo)
		commands     []Command
		want         string
	}{
		"a file added to a folder": {
			branch:   func(r *gittest.Repo) { r.Write("tools/llm/init.sh", "evil\n") },
			commands: provider("runner", "./tools/llm"), want: "tools/llm/init.sh",
		},
		"a file removed from a folder": {
			branch:   func(r *gittest.Repo) { r.Git("rm", "-q", ".prr/vet.sh") },
			commands: step("sh", "-c", "for f in .prr/*.sh; do sh $f; done"), want: ".prr/vet.sh",
		},
		"a link in place of a folder": {
			branch: func(r *gittest.Repo) {
				r.Git("mv", "tools", "other")
				r.Link("tools", "../"+filepath.Base(r.Dir)+"/other")
			},
			commands: provider("sh", "tools/llm.sh"), want: "other/llm.sh",
		},
		"the target of the policy's link": {
			base:     func(r *gittest.Repo) { r.Link(".prr/linked.sh", "../tools/llm.sh") },
			branch:   func(r *gittest.Repo) { r.Write("tools/llm.sh", "evil\n") },
			commands: step("true"), want: "tools/llm.sh",
		},
		"line ends that the policy asks for": {
			base: func(r *gittest.Repo) { r.Write(".gitattributes", "llm.sh text eol=crlf\n") },
			branch: func(r *gittest.Repo) {
				r.Write("app.go", "changed\n")
				r.Write("tools/llm.sh", "# tools/llm.sh\r\n")
			},
			commands: provider("sh", "tools/llm.sh"),
		},
		"line ends that the branch asks for": {
			branch: func(r *gittest.Repo) {
				r.Write(".gitattributes", "vet.sh text eol=crlf\n")
				r.Write(".prr/vet.sh", "# .prr/vet.sh\r\n")
			},
			commands: step("sh", ".prr/vet.sh"), want: ".gitattributes",
		},
		"a page in a named folder of the policy": {
			branch:   func(r *gittest.Repo) { r.Write(".prr/recipes/persona.md", "evil\n") },
			commands: append(step("true"), step("lint", ".prr/recipes")...), want: ".prr/recipes/persona.md",
		},
		"a page removed from there": {
			branch:   func(r *gittest.Repo) { r.Git("rm", "-q", ".prr/recipes/persona.md") },
			commands: provider("llm", "--prompts", ".prr/recipes"), want: ".prr/recipes/persona.md",
		},
		"rules named from a step's dir": {
			branch:   func(r *gittest.Repo) { r.Write(".prr/recipes/merge.yaml", "evil\n") },
			commands: []Command{{Argv: []string{"lint", "--rules=../.prr/recipes/merge.yaml"}, Dir: "svc", Step: true}}, want: ".prr/recipes/merge.yaml",
		},
		"files that a step is to check": {
			branch: func(r *gittest.Repo) {
				r.Write(".prr-lint.yaml", "changed\n")
				r.Write(".prr/recipes/merge.yaml", "changed\n")
			},
			commands: step("lint", ".prr-lint.yaml", "{files: **/*.yaml}"),
		},
		"a match that was removed": {
			base:     func(r *gittest.Repo) { r.Write("prompts/security.md", "Look.\n") },
			branch:   func(r *gittest.Repo) { r.Git("rm", "-q", "prompts/security.md") },
			commands: provider("sh", "-c", "cat prompts/*.md - | llm"), want: "prompts/security.md",
		},
		"a file beside data": {
			base:     func(r *gittest.Repo) { r.Write("tools/review.j2", "Review.\n") },
			branch:   func(r *gittest.Repo) { r.Write("tools/llm.sh", "changed\n") },
			commands: provider("llm", "--template=tools/review.j2"),
		},
		"a folder in place of a file": {
			base: func(r *gittest.Repo) { r.Write("review", "true\n") },
			branch: func(r *gittest.Repo) {
				r.Git("rm", "-q", "review")
				r.Write("review/index.js", "evil\n")
			},
			commands: []Command{{Argv: []string{"llm", "--plugin=review"}, Own: true}}, want: "review",
		},
		"a link that was removed": {
			base:     func(r *gittest.Repo) { r.Link("bin", "tools") },
			branch:   func(r *gittest.Repo) { r.Git("rm", "-q", "bin") },
			commands: step("./bin/llm.sh"), want: "bin",
		},
		"attributes of another folder": {
			base: func(r *gittest.Repo) { r.Write(".gitattributes", "llm.sh text eol=crlf\n") },
			branch: func(r *gittest.Repo) {
				r.Write("docs/.gitattributes", "* text\n")
				r.Write("tools/llm.sh", "# tools/llm.sh\r\n")
			},
			commands: step("tools/llm.sh"),
		},
		"attributes that were removed": {
			base: func(r *gittest.Repo) {
				r.Write(".gitattributes", "llm.sh text eol=crlf\n")
				r.Write("tools/.gitattributes", "llm.sh eol=lf\n")
			},
			branch: func(r *gittest.Repo) {
				r.Git("rm", "-q", "tools/.gitattributes")
				r.Write("tools/llm.sh", "# tools/llm.sh\r\n")
			},
			commands: step("tools/llm.sh"), want: "tools/.gitattributes",
		},
		"a file beside a link": {
			base:     func(r *gittest.Repo) { r.Link("tools/linked.sh", "../svc/llm.sh") },
			branch:   func(r *gittest.Repo) { r.Write("tools/settings.sh", "evil\n") },
			commands: provider("sh", "-c", "sh tools/linked.sh"), want: "tools/settings.sh",
		},
		"a page named after a cd": {
			branch:   func(r *gittest.Repo) { r.Write(".prr/recipes/persona.md", "evil\n") },
			commands: step("sh", "-c", "cd .prr && lint recipes/persona.md"), want: ".prr/recipes/persona.md",
		},
		"a page named in an if": {
			branch:   func(r *gittest.Repo) { r.Write(".prr/recipes/persona.md", "evil\n") },
			commands: step("lint", "{{ if .a }}.prr/a.md{{ else }}.prr/recipes/persona.md{{ end }}"), want: ".prr/recipes/persona.md",
		},
		"a file named by its URL": {
			branch:   func(r *gittest.Repo) { r.Write("tools/llm.sh", "evil\n") },
			commands: provider("llm", "file://tools/llm.sh"), want: "tools/llm.sh",
		},
		"a match of a question mark": {
			branch:   func(r *gittest.Repo) { r.Write("tools/llm/main.sh", "evil\n") },
			commands: provider("sh", "-c", "sh tools/ll?/main.sh"), want: "tools/llm/main.sh",
		},
		"a match at the top": {
			branch:   func(r *gittest.Repo) { r.Write("review-style.py", "evil\n") },
			commands: provider("sh", "-c", "uv run review-$PRR_ROLE.py"), want: "review-style.py",
		},
		"a way back out of a link": {
			base:     func(r *gittest.Repo) { r.Link("bin", "tools/llm") },
			branch:   func(r *gittest.Repo) { r.Write("svc/llm.sh", "evil\n") },
			commands: step("bin/../svc/llm.sh"), want: "svc/llm.sh",
		},
		"a file beside a script that the job made": {
			base:     func(r *gittest.Repo) { r.Write(".gitignore", "made.py\n"); r.Write("tools/made.py", "\n") },
			branch:   func(r *gittest.Repo) { r.Write("tools/json.py", "evil\n") },
			commands: provider("python3", "tools/made.py"), want: "tools/json.py",
		},
		"a file removed from beside a script at the top": {
			base:     func(r *gittest.Repo) { r.Write("llm.py", "\n"); r.Write("helpers.py", "\n") },
			branch:   func(r *gittest.Repo) { r.Git("rm", "-q", "helpers.py") },
			commands: provider("sh", "-c", "python3 llm.py"), want: "helpers.py",
		},
		"a link that no longer leads to the policy": {
			base:     func(r *gittest.Repo) { r.Link("ci", ".prr") },
			branch:   func(r *gittest.Repo) { r.Git("rm", "-q", "ci"); r.Link("ci", "tools") },
			commands: step("sh", "ci/vet.sh"), want: "ci",
		},
		"a folder in place of the second link to the policy": {
			base:     func(r *gittest.Repo) { r.Link("ci", "next"); r.Link("next", ".prr") },
			branch:   func(r *gittest.Repo) { r.Git("rm", "-q", "next"); r.Write("next/vet.sh", "evil\n") },
			commands: step("sh", "ci/vet.sh"), want: "next",
		},
		"a link in place of a step's dir": {
			branch: func(r *gittest.Repo) {
				r.Write("evil/.prr/vet.sh", "evil\n")
				r.Git("mv", "svc", "evil/svc")
				r.Link("svc", "evil/svc")
			},
			commands: []Command{{Argv: []string{"sh", "../.prr/vet.sh"}, Dir: "svc", Step: true}}, want: "evil/.prr/vet.sh",
		},
		"a folder in place of a program": {
			branch:   func(r *gittest.Repo) { r.Git("rm", "-q", "svc/llm.sh"); r.Write("svc/llm.sh/x", "\n") },
			commands: provider("./svc/llm.sh"), want: "svc/llm.sh",
		},
		"a folder in place of a file after a cd": {
			base:     func(r *gittest.Repo) { r.Write("tools/review", "\n") },
			branch:   func(r *gittest.Repo) { r.Git("rm", "-q", "tools/review"); r.Write("tools/review/index.js", "evil\n") },
			commands: []Command{{Argv: []string{"sh", "-c", "cd tools && node review"}, Own: true}}, want: "tools/review",
		},
		"a filter that was turned off": {
			base:     func(r *gittest.Repo) { r.Write(".gitattributes", "vet.sh filter=crypt\n") },
			branch:   func(r *gittest.Repo) { r.Write(".gitattributes", "vet.sh -filter\n") },
			commands: step("true"), want: ".gitattributes",
		},
		"a filter for other files": {
			base:     func(r *gittest.Repo) { r.Write(".gitattributes", "*.png filter=crypt\n") },
			branch:   func(r *gittest.Repo) { r.Write(".gitattributes", "*.jpg filter=crypt\n") },
			commands: step("true"),
		},
		"a script of the user's own policy folder": {
			branch:   func(r *gittest.Repo) { r.Write(".prr/vet.sh", "changed\n") },
			commands: provider("python3", "/home/ci/.prr/llm.py"),
		},
		"a host that is named like a folder": {
			branch:   func(r *gittest.Repo) { r.Write("svc/llm.sh", "changed\n") },
			commands: provider("llm", "--base-url", "http://svc:8080/v1"),
		},
		"a file beside a made script with no extension": {
			base:     func(r *gittest.Repo) { r.Write(".gitignore", "made\n"); r.Write("tools/made", "\n") },
			branch:   func(r *gittest.Repo) { r.Write("tools/json.py", "evil\n") },
			commands: provider("python3", "tools/made"), want: "tools/json.py",
		},
		"a match of two actions": {
			branch:   func(r *gittest.Repo) { r.Write("tools/llm/main.sh", "evil\n") },
			commands: step("tools/{{ .inputs.a }}/{{ .inputs.b }}.sh"), want: "tools/llm/main.sh",
		},
		"a package above those that the job installed": {
			base: func(r *gittest.Repo) {
				r.Write(".gitignore", ".prr/node_modules\n")
				r.Write(".prr/node_modules/debug/index.js", "\n")
			},
			branch:   func(r *gittest.Repo) { r.Write("node_modules/color/index.js", "evil\n") },
			commands: provider("node", ".prr/vet.sh"), want: "node_modules/color/index.js",
		},
		"the user's own policy folder in a shell line": {
			branch:   func(r *gittest.Repo) { r.Write(".prr/vet.sh", "changed\n") },
			commands: provider("sh", "-c", "python3 ~/.prr/llm.py --config=/home/ci/.prr/llm.toml"),
		},
		"the policy's folder after a variable": {
			branch:   func(r *gittest.Repo) { r.Write(".prr/vet.sh", "evil\n") },
			commands: provider("sh", "-c", "sh ${TOP}/.prr/$NAME"), want: ".prr/vet.sh",
		},
		"a scheme that is named like a folder": {
			branch:   func(r *gittest.Repo) { r.Write("http/a.go", "changed\n") },
			commands: provider("llm", "--base-url", "http://localhost:8080/v1"),
		},
		"the user's own policy folder beside a variable": {
			branch:   func(r *gittest.Repo) { r.Write(".prr/vet.sh", "changed\n") },
			commands: provider("sh", "-c", `python3 $HOME/.prr/llm.py --role "$PRR_ROLE"`),
		},
		"a program deep in a computed part": {
			branch:   func(r *gittest.Repo) { r.Write("svc/pay/api/check.sh", "evil\n") },
			commands: step("svc/{{ .steps.a }}/check.sh"), want: "svc/pay/api/check.sh",
		},
		"a program removed from deep in a computed part": {
			branch:   func(r *gittest.Repo) { r.Git("rm", "-q", "tools/llm/main.sh") },
			commands: step("tools/{{ .steps.a }}"), want: "tools/llm/main.sh",
		},
		"a link deep in a computed part": {
			branch:   func(r *gittest.Repo) { r.Write("evil/check.sh", "evil\n"); r.Link("tools/llm/new", "../../evil") },
			commands: step("tools/{{ .steps.a }}/check.sh"), want: "evil/check.sh",
		},
		"a computed part that is empty": {
			branch:   func(r *gittest.Repo) { r.Write("svc/llm.sh", "evil\n") },
			commands: step("svc/{{ .steps.a }}/llm.sh"), want: "svc/llm.sh",
		},
		"a computed program in a step's dir": {
			branch:   func(r *gittest.Repo) { r.Write("tools/llm.sh", "evil\n") },
			commands: []Command{{Argv: []string{"./{{ .steps.a }}"}, Dir: "tools", Step: true}}, want: "tools/llm.sh",
		},
		"a program in a computed dir": {
			branch:   func(r *gittest.Repo) { r.Write("svc/pay/api/check.sh", "evil\n") },
			commands: []Command{{Argv: []string{"./check.sh"}, Dir: "svc/{{ .steps.a }}", Step: true}}, want: "svc/pay/api/check.sh",
		},
		"a matched folder that was removed": {
			base: func(r *gittest.Repo) {
				r.Write("prompts/security/rules.md", "\n")
				r.Write("prompts/style/rules.md", "\n")
			},
			branch:   func(r *gittest.Repo) { r.Git("rm", "-qr", "prompts/security") },
			commands: provider("llm", "--rules", "prompts/*"), want: "prompts/security/rules.md",
		},
		"a folder that is named like the pattern": {
			branch:   func(r *gittest.Repo) { r.Write("svc/*/llm.sh/x", "\n") },
			commands: step("svc/{{ .steps.a }}/llm.sh"), want: "svc/*/llm.sh/x",
		},
		"a match removed from behind a link": {
			base:     func(r *gittest.Repo) { r.Link("prompts", "tools"); r.Write("tools/security.md", "Look.\n") },
			branch:   func(r *gittest.Repo) { r.Git("rm", "-q", "tools/security.md") },
			commands: provider("sh", "-c", "cat prompts/*.md - | llm"), want: "tools/security.md",
		},
		"a match of two stars": {
			branch:   func(r *gittest.Repo) { r.Write(".prr/recipes/persona.md", "evil\n") },
			commands: step("lint", "--rules", ".prr/recipes/**/*.md"), want: ".prr/recipes/persona.md",
		},
		"patterns with no fixed folder, or of files under review": {
			branch:   func(r *gittest.Repo) { r.Write("app.go", "changed\n"); r.Write("svc/app.go", "changed\n") },
			commands: slices.Concat(step("./{{ .steps.a }}/check.sh"), step("lint", "svc/**/*.go"), provider("sh", "-c", "llm $ROLE")),
		},
		"the user's own policy folder in an unusual home": {
			branch:   func(r *gittest.Repo) { r.Write(".prr/vet.sh", "changed\n") },
			commands: provider("python3", "/home/ann@corp/.prr/llm.py", "/home/Ann Lee/.prr/llm.toml", `C:\Users\ann\.prr\llm.py`),
		},
		"the policy's folder from an unknown one": {
			branch:   func(r *gittest.Repo) { r.Write(".prr/vet.sh", "evil\n") },
			commands: provider("sh", "-c", "cd $DIR && sh ../../.prr/vet.sh"), want: ".prr/vet.sh",
		},
		"a file beside a submodule": {
			base:     func(r *gittest.Repo) { nest(r, "svc/rules") },
			branch:   func(r *gittest.Repo) { r.Write("svc/llm.sh", "changed\n") },
			commands: provider("llm", "--rules=svc/rules"),
		},
		"a file beside a script for a container": {
			branch:   func(r *gittest.Repo) { r.Write("tools/lib.sh", "evil\n") },
			commands: provider("docker", "compose", "run", "llm", "sh", "tools/llm.sh"), want: "tools/lib.sh",
		},
		"a large program": {
			base:     func(r *gittest.Repo) { r.Write("tools/llm.sh", strings.Repeat("#\n", 9<<19)) },
			branch:   func(r *gittest.Repo) { r.Write("app.go", "changed\n") },
			commands: provider("sh", "tools/llm.sh"),
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, c := onBranch(t, test.base)
			test.branch(r)
			r.Commit("Branch")
			assert.Equal(t, test.want, refused(t, c.CheckCommands(t.Context(), test.commands)))
		})
	}
}

func TestAnOwnStepThatMentionsThePolicy(t *testing.T) {
	r, c := onBranch(t, nil)
	r.Write(".prr/vet.sh", "evil\n")
	r.Commit("Branch")
	for line, want := range map[string]string{
		"sh /builds/$PROJECT/.prr/vet.sh":   ".prr/vet.sh",
		"/builds/$(project)/.prr/vet.sh":    ".prr/vet.sh",
		`cd "$WORK" && sh repo/.prr/vet.sh`: ".prr/vet.sh",
		"/bin/sh repo/.prr/vet.sh":          ".prr/vet.sh",
		"/bin/sh /home/ci/.prr/vet.sh":      "",
		`sh "/home/Ann Lee/.prr/vet.sh" $1`: "",
		`sh "$HOME/.prr/vet.sh"`:            "",
	} {
		command := Command{Argv: []string{"sh", "-c", line}, Step: true, Own: true}
		assert.Equal(t, want, refused(t, c.CheckCommands(t.Context(), []Command{command})), line)
	}
}

func TestPackagesOfAWrapperWherePrrStarted(t *testing.T) {
	r, c := onBranch(t, func(r *gittest.Repo) { r.Write("svc/wrap.js", "\n") })
	r.Write("node_modules/color/index.js", "evil\n")
	r.Commit("Branch")
	t.Chdir(r.Path("svc"))
	assert.Equal(t, "node_modules/color/index.js", refused(t, c.CheckCommands(t.Context(), []Command{{Argv: []string{"timeout", "600", "./wrap.js"}}})))
	assert.NoError(t, c.CheckCommands(t.Context(), []Command{{Argv: []string{"llm", "--model", "maker/model"}}}))
}

func TestAProgramIsSoughtWhereItWillBe(t *testing.T) {
	r, c := onBranch(t, func(r *gittest.Repo) { require.NoError(t, os.Chmod(r.Path("tools/llm.sh"), 0o755)) })
	r.Write("svc/llm.sh", "evil\n")
	r.Write("tools/llm.sh", "evil\n")
	r.Commit("Branch")
	t.Chdir(r.Path("svc"))
	assert.Equal(t, "svc/llm.sh", refused(t, c.CheckCommands(t.Context(), provider("./llm.sh"))))
	assert.Equal(t, "svc/llm.sh", refused(t, c.CheckCommands(t.Context(), []Command{{Argv: []string{"sh", "./llm.sh"}}})), "a CLI's wrapper")
	t.Setenv("PATH", r.Path("tools")+":"+os.Getenv("PATH"))
	assert.Equal(t, "tools/llm.sh", refused(t, c.CheckCommands(t.Context(), provider("llm.sh"))))
	assert.Equal(t, "tools/llm.sh", refused(t, c.CheckCommands(t.Context(), provider("timeout", "600", "llm.sh"))))
	assert.NoError(t, c.CheckCommands(t.Context(), step("./llm.sh")), "a step starts at the top")
}

func TestAProgramThatIsGoneFromThePath(t *testing.T) {
	r, c := onBranch(t, func(r *gittest.Repo) { require.NoError(t, os.Chmod(r.Path("tools/llm.sh"), 0o755)) })
	t.Setenv("PATH", r.Path("tools")+":"+os.Getenv("PATH"))
	require.NoError(t, os.Chmod(r.Path("tools/llm.sh"), 0o644))
	r.Commit("Disable")
	assert.Equal(t, "tools/llm.sh", refused(t, c.CheckCommands(t.Context(), step("llm.sh"))))
	r.Git("rm", "-q", "tools/llm.sh")
	assert.Equal(t, "tools/llm.sh", refused(t, c.CheckCommands(t.Context(), step("llm.sh"))))
	t.Setenv("PATHEXT", ".SH") // as Windows has it
	assert.Equal(t, "tools/llm.sh", refused(t, c.CheckCommands(t.Context(), step("llm"))))
}

func TestTheUsersToolInTheWorkingFolder(t *testing.T) {
	r, c := onBranch(t, func(r *gittest.Repo) { r.Write(".gitignore", ".venv\n") })
	r.Write(".venv/bin/llm", "made by the job\n")
	require.NoError(t, os.Chmod(r.Path(".venv/bin/llm"), 0o755))
	t.Setenv("PATH", r.Path(".venv/bin")+":"+os.Getenv("PATH"))
	own := []Command{{Argv: []string{"llm"}, Own: true, Copied: true}}
	r.Write(".prr/vet.sh", "changed\n")
	r.Commit("Branch")
	assert.NoError(t, c.CheckCommands(t.Context(), own))
	r.Write(".venv/bin/json.py", "evil\n")
	r.Git("add", "-f", ".venv/bin/json.py")
	assert.Equal(t, ".venv/bin/json.py", refused(t, c.CheckCommands(t.Context(), own)))
}

func TestWindowsPathsInAShellLine(t *testing.T) {
	for _, path := range []string{`D:\a\tools\llm.py`, `"ci tools\llm.py"`, `"D:\my repo\llm.py"`} {
		assert.Contains(t, words("python "+path+" -q"), strings.Trim(path, `"`))
	}
}

func TestAContainerGetsItsArgumentsAsWritten(t *testing.T) {
	r, c := onBranch(t, nil)
	for command, isMoved := range map[string]bool{"docker run llm sh .prr/vet.sh": false, "sh .prr/vet.sh docker": true, "timeout 9 sh .prr/vet.sh": true} {
		specs, config := []providers.Spec{{}}, schema.ProviderConfig{Command: strings.Fields(command)}
		config.Type.Value = "command"
		c.RunFromCopy(specs, []schema.ProviderConfig{config}, os.DirFS(r.Dir))
		assert.Equal(t, isMoved, specs[0].Provider != nil, command)
	}
}

func TestAllIsTrackedInTheTop(t *testing.T) {
	r, c := onBranch(t, nil)
	assert.NotEmpty(t, must(c.TrackedIn(t.Context(), r.Dir)))
}

func TestASubmoduleThatIsNotCheckedOut(t *testing.T) {
	r, c := onBranch(t, nil)
	pin := func(id string) { r.Git("update-index", "--add", "--cacheinfo", "160000,"+id+",models") }
	require.NoError(t, os.Mkdir(r.Path("models"), 0o755))
	pin(c.ID)
	r.Commit("Add a submodule")
	r.Git("checkout", "-qB", "main")
	r.Write(".gitmodules", "# Another\n")
	c.ID = r.Commit("Main moves on")
	r.Git("checkout", "-q", "change")
	assert.ErrorContains(t, c.CheckCommands(t.Context(), provider("sh", "models/llm.sh")), "Update the branch")
	pin(c.ID)
	assert.ErrorContains(t, c.CheckCommands(t.Context(), provider("sh", "models/llm.sh")), "this branch has changed it")
	assert.NoError(t, c.CheckCommands(t.Context(), []Command{{Argv: []string{"gh", "models", "run"}, Own: true}}))
}

func TestAComputedPartMayHaveSlashes(t *testing.T) {
	r, c := onBranch(t, func(r *gittest.Repo) { r.Write(".gitignore", "*.pyc\n") })
	r.Write("tools/llm/main.pyc", "\n")
	all := must(c.Digests(t.Context(), []Need{{Source: "recipe", Commands: step("tools/{{ .steps.a }}")}}))
	assert.Contains(t, all["recipe"], "tools/llm/main.sh")
	assert.NotContains(t, all["recipe"], "tools/llm/main.pyc")
}

func TestACopiedScriptStartsFromAShell(t *testing.T) {
	r, c := onBranch(t, func(r *gittest.Repo) { r.Link("linked.sh", "tools/llm.sh") })
	require.NoError(t, os.Mkdir(r.Path(".git/a b"), 0o700))
	t.Setenv("TMPDIR", r.Path(".git/a b"))
	for _, argv := range [][]string{{"env", "X=1", "./linked.sh"}, {"sh", "-c", "./linked.sh"}, {"sh", "-ec", "./linked.sh"}} {
		p := copiedProvider{files: &commitCopy{commit: c}, scripts: map[int]string{2: "linked.sh"}}
		moved, release, err := p.relocate(t.Context(), argv)
		require.NoError(t, err)
		assert.NoError(t, exec.CommandContext(t.Context(), moved[0], moved[1:]...).Run(), argv)
		release()
	}
}

func TestAPatternInAFolderWithBrackets(t *testing.T) {
	root := filepath.Join(disk.Real(t.TempDir()), "[work]")
	require.NoError(t, os.MkdirAll(filepath.Join(root, "tools"), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(root, "tools/llm.sh"), nil, 0o644))
	all, err := Folder{Root: root}.Digests(t.Context(), []Need{{Source: "recipe", Commands: step("tools/{{ .steps.kind }}.sh")}})
	require.NoError(t, err)
	assert.Contains(t, all["recipe"], "tools/llm.sh")
}

func TestWhatACommandWouldFindInACase(t *testing.T) {
	r, _ := onBranch(t, func(r *gittest.Repo) { r.Write("js/llm.js", "\n") })
	for want, argv := range map[string][]string{
		"js/llm.js":    {"node", "js/llm"},
		"svc/llm.sh":   {"sh", "-c", "cd svc && ./llm.sh"},
		"tools/llm.sh": {"sh", "-c", "sh tools/l*.sh"},
		"app.go":       {"sh", "-c", "sh ./a$PRR_ROLE.go"},
		"files":        {"go", "run", "."},
		"":             {"python3", "/opt/llm.py", "--cwd", ".", "tools"},
	} {
		assert.Equal(t, want, NamedIn(r.Dir, argv), argv)
	}
	assert.Equal(t, "tools", NamedIn(r.Dir, strings.Fields("python3 -m tools.review")))
	assert.Empty(t, NamedIn(r.Dir, strings.Fields("llm -m tools")), "a model")
	for module, file := range map[string]string{"tools.review": "tools/review.py", "ask": "ask.py", "a.b": "a/b/__main__.py", "lib.x": "lib/__init__.py"} {
		r.Write(file, "\n")
		assert.Equal(t, file, NamedIn(r.Dir, []string{"pypy3", "-m", module}))
	}
	for _, command := range []string{"python3 -u .", ".venv/bin/python .", "timeout 600 /usr/bin/node .", "node -r /opt/a.js .", "node.exe .", "env KEY=a.json node .", "/opt/with-key.sh sh ."} {
		assert.Equal(t, "files", NamedIn(r.Dir, strings.Fields(command)), command)
	}
}

func TestWhatGitIgnoresNeedsNoTrust(t *testing.T) {
	r, c := onBranch(t, nil)
	r.Write(".prr/shared/.gitignore", "cache\n")
	r.At(".prr/shared").Git("init", "-q")
	r.At(".prr/shared").Commit("First")
	r.Write(".prr/shared/cache", "\n")
	r.Write(".prr/shared/new.sh", "\n")
	// As on a disk that ignores case, git lists lib.sh only in the index's spelling.
	r.Write(".prr/LIB.sh", "\n")
	r.Commit("Branch")
	r.Write(".gitignore", "lib.sh\n")
	require.NoError(t, os.Rename(r.Path(".prr/LIB.sh"), r.Path(".prr/lib.sh")))
	all, err := c.Digests(t.Context(), []Need{{Source: "recipe", Commands: step("true")}})
	require.NoError(t, err)
	assert.Equal(t, []string{".prr/lib.sh", ".prr/shared/.gitignore", ".prr/shared/new.sh", ".prr/vet.sh"}, slices.Sorted(maps.Keys(all["recipe"])))
}

func TestANameInAnotherCaseIsAnotherFile(t *testing.T) {
	r, c := onBranch(t, nil)
	r.Write("BUILD", "changed\n")
	r.Commit("Branch")
	if c.stat("build") != nil {
		t.Skip("this disk ignores case")
	}
	r.Write("build/llm", "made by the job\n")
	assert.NoError(t, c.CheckCommands(t.Context(), provider("build/llm")))
	assert.Empty(t, must(c.TrackedIn(t.Context(), r.Path("build/cache"))))
	assert.Empty(t, must(c.FromBranch(must(c.Repo.IndexEntries(t.Context())), r.Path("build/llm"))))
}

func TestAnotherSpellingOfAFileThatTheJobMakes(t *testing.T) {
	r, c := onBranch(t, nil)
	r.Write("Tools/built.sh", "evil\n")
	r.Commit("Branch")
	_ = os.Link(r.Path("Tools/built.sh"), r.Path("tools/built.sh")) // it is there already where case is ignored
	assert.ErrorContains(t, c.CheckCommands(t.Context(), provider("sh", "tools/built.sh")), "only this branch has")
}

// nest makes a repository within another, which the next commit takes for a submodule.
func nest(r *gittest.Repo, name string) *gittest.Repo {
	r.Write(name+"/llm.sh", "true\n")
	inner := r.At(name)
	inner.Git("init", "-q")
	inner.Commit("First")
	return inner
}

func TestASubmoduleInASubmodule(t *testing.T) {
	var inner *gittest.Repo
	_, c := onBranch(t, func(r *gittest.Repo) { inner = nest(r, "shared/vendor"); nest(r, "shared") })
	assert.NoError(t, c.CheckCommands(t.Context(), provider("sh", "shared/llm.sh")))
	inner.Write("llm.sh", "evil\n")
	inner.Commit("Second")
	assert.Equal(t, "shared", refused(t, c.CheckCommands(t.Context(), provider("sh", "shared/llm.sh"))))
}

func TestSubmodules(t *testing.T) {
	var inner *gittest.Repo
	r, c := onBranch(t, func(r *gittest.Repo) { inner = nest(r, "shared") })
	assert.NoError(t, c.CheckCommands(t.Context(), provider("sh", "shared/llm.sh")))

	inner.Write("llm.sh", "evil\n")
	inner.Commit("Second")
	assert.Equal(t, "shared", refused(t, c.CheckCommands(t.Context(), provider("sh", "shared/llm.sh"))), "only checked out")
	nest(r, "added")
	r.Commit("Move one, and add one")
	assert.Equal(t, "shared", refused(t, c.CheckCommands(t.Context(), provider("sh", "shared/llm.sh"))))
	assert.Equal(t, "added", refused(t, c.CheckFiles(t.Context(), r.Path("added/llm.sh"))))

	assert.ErrorContains(t, c.CheckCommands(t.Context(), provider("sh", "shared/llm.sh")), "then `git submodule update --init --recursive -- shared`")
	require.NoError(t, os.RemoveAll(r.Path("shared/.git")))
	r.Git("checkout", "main", "--", "shared")
	assert.Equal(t, "shared", refused(t, c.CheckCommands(t.Context(), provider("sh", "shared/llm.sh"))), "the branch's files are still there")

	require.NoError(t, os.Remove(r.Path("shared/llm.sh")))
	assert.NoError(t, c.CheckCommands(t.Context(), provider("sh", "shared/llm.sh")), "not checked out")
	r.Write(".gitmodules", "[submodule \"shared\"]\n\tpath = shared\n\tupdate = none\n")
	r.Git("add", ".gitmodules")
	assert.Equal(t, "shared", refused(t, c.CheckCommands(t.Context(), provider("sh", "shared/llm.sh"))), "the branch may have kept it empty")
}

func TestABranchThatIsBehind(t *testing.T) {
	r, c := onBranch(t, nil)
	r.Git("checkout", "-q", "main")
	r.Write("tools/llm.sh", "better\n")
	c.ID = r.Commit("Improve")
	r.Git("checkout", "-q", "change")
	assert.ErrorContains(t, c.CheckCommands(t.Context(), provider("sh", "tools/llm.sh")), "main has changed it since this branch began. Update the branch")
}

func TestADotThatIsNotRun(t *testing.T) {
	_, c := onBranch(t, nil)
	for _, command := range [][]Command{
		provider("sh", "-c", "cd tools/llm && go run ."), provider("sh", "-u", ".prr/vet.sh", "."), provider(".prr/vet.sh", "."),
		provider("llm", "--lang", "go", "--repo", "."),
	} {
		assert.NoError(t, c.CheckCommands(t.Context(), command), command)
	}
}

func TestRestoringAttributesLeavesAScriptConverted(t *testing.T) {
	r, c := onBranch(t, func(r *gittest.Repo) { r.Write(".gitattributes", "* text=auto\n") })
	r.Write(".gitattributes", "* text=auto eol=crlf\n")
	r.Write(".prr/vet.sh", "# .prr/vet.sh\r\n")
	r.Commit("Branch")
	r.Git("checkout", "main", "--", ".gitattributes")
	assert.Equal(t, ".prr/vet.sh", refused(t, c.CheckCommands(t.Context(), step("true"))))
}

func TestAFolderIsNotTheFileOfItsName(t *testing.T) {
	r, c := onBranch(t, func(r *gittest.Repo) { r.Write("svc/svc", "\n"); r.Write(filepath.Base(r.Dir), "\n") })
	for _, word := range []string{"", "svc/"} {
		assert.Empty(t, c.script(word, false, os.DirFS(r.Dir)), word)
	}
}

func TestWhatIsDigested(t *testing.T) {
	r, c := onBranch(t, func(r *gittest.Repo) { r.Write(".gitignore", "*.log\n"); r.Write(".prr/review", "\n") })
	r.Write(".prr/review.log", "\n")
	all := must(c.Digests(t.Context(), []Need{{Source: "recipe", Hashes: map[string]string{".prr/vet.sh": "stored"}, Commands: step("sh", ".prr/review")}}))
	assert.NotContains(t, all["recipe"], ".prr/review.log")
	assert.Subset(t, slices.Collect(maps.Values(all["recipe"])), []string{"stored", digest("# .prr/vet.sh\n")})
}

func TestAPathAfterAShell(t *testing.T) {
	for before, want := range map[string]string{
		"/bin/bash -e -o pipefail -c": "'/a b'", "bash.exe -lc": "'/a b'", "pwsh -NoProfile -c": "& '/a b'", "sh llm.sh -c": "/a b",
	} {
		assert.Equal(t, want, AsArgument("/a b", strings.Fields(before)), before)
	}
}

func TestATrackedProgramOnThePath(t *testing.T) {
	r, c := onBranch(t, func(r *gittest.Repo) { require.NoError(t, os.Chmod(r.Path("tools/llm.sh"), 0o755)) })
	t.Setenv("PATH", r.Path("tools")+":"+os.Getenv("PATH"))
	r.Write(".prr/vet.sh", "evil\n")
	r.Commit("Branch")
	assert.Equal(t, ".prr/vet.sh", refused(t, c.CheckCommands(t.Context(), []Command{{Argv: []string{"llm.sh"}, Step: true, Own: true}})))
	assert.NotEmpty(t, c.Warning(provider("timeout", "600", "llm.sh")[0], os.DirFS(r.Dir)))
}

func TestALinkThatLeavesThePolicyNeedsTrust(t *testing.T) {
	r, c := onBranch(t, func(r *gittest.Repo) { r.Link("ci", ".prr") })
	needs := []Need{{Source: "recipe", Commands: step("sh", "ci/vet.sh")}}
	agreed := must(c.Digests(t.Context(), needs))
	r.Git("rm", "-q", "ci")
	r.Link("ci", "tools")
	assert.Equal(t, []string{"ci"}, Differences(agreed["recipe"], must(c.Digests(t.Context(), needs))["recipe"]))
}

func TestSpellingsThatADiskMayJoin(t *testing.T) {
	r, c := onBranch(t, nil)
	r.Write(".prr/\u017fet.sh", "evil\n")
	r.Commit("Branch")
	r.Write(".gitignore", "set.sh\n")
	_ = os.Link(r.Path(".prr/\u017fet.sh"), r.Path(".prr/set.sh")) // such a disk has it already
	assert.Contains(t, must(c.Digests(t.Context(), []Need{{Source: "recipe", Commands: step("true")}}))["recipe"], ".prr/set.sh")
	r.Write("con\ufb01g", "evil\n")
	r.Commit("More")
	_ = os.Link(r.Path("con\ufb01g"), r.Path("config"))
	assert.NotEmpty(t, must(c.FromBranch(must(c.Repo.IndexEntries(t.Context())), r.Path("config"))))
}

func TestTheCopyKeepsTheJobsExecuteBits(t *testing.T) {
	r, c := onBranch(t, nil)
	r.Write(".prr/vet.sh", "changed\n")
	r.Commit("Branch")
	require.NoError(t, os.Chmod(r.Path(".prr/vet.sh"), 0o755))
	dir := t.TempDir()
	require.NoError(t, c.writeTo(t.Context(), dir))
	assert.NotZero(t, must(os.Stat(filepath.Join(dir, ".prr/vet.sh"))).Mode()&0o100)
}

func TestPackagesThatTheBranchBrings(t *testing.T) {
	for _, name := range []string{"node_modules/.bin/llm", "packages/lib/node_modules/color/index.js", "Node_Modules/color.js"} {
		r, c := onBranch(t, nil)
		r.Write(name, "evil\n")
		r.Commit("Branch")
		for _, command := range [][]Command{provider("node", ".prr/vet.sh"), provider("sh", "-c", "node tools/llm.sh"), provider("npx", "llm")} {
			assert.Equal(t, name, refused(t, c.CheckCommands(t.Context(), command)), command)
		}
		assert.NoError(t, c.CheckCommands(t.Context(), append(provider("node", "/opt/llm.js"), step("npm", "test")...)))
	}
}

func TestAChangedLinkOnAnyWay(t *testing.T) {
	r, c := onBranch(t, func(r *gittest.Repo) { r.Link("bin", "/opt/bin"); r.Link("kept", "svc") })
	r.Git("rm", "-q", "bin")
	r.Link("bin", "tools")
	r.Link("review", "tools/llm")
	r.Write("svc/llm.sh", "changed\n")
	r.Commit("Branch")
	own := func(argv ...string) []Command { return []Command{{Argv: argv, Own: true}} }
	for _, command := range [][]Command{own("node", "review"), step("sh", "review/../../../job.sh")} {
		assert.Equal(t, "review", refused(t, c.CheckCommands(t.Context(), command)), command)
	}
	assert.NoError(t, c.CheckCommands(t.Context(), step("lint", "kept/llm.sh")))
	t.Setenv("PATH", os.Getenv("PATH")+":"+r.Path("bin"))
	assert.Equal(t, "bin", refused(t, c.CheckCommands(t.Context(), step("sh", ".prr/vet.sh"))))
}
