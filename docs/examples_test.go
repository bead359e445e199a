package docs_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark/ast"

	"example.com/prr/internal/cli"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"prr": func() { os.Exit(cli.Main(os.Args[1:])) }})
}

// TestExamples follows each page from top to bottom, in a new repository.
//
//	yaml, markdown, sql   a file, named by the last path in backticks in the paragraph before it
//	console               commands after "$ ", each with what it prints; a line of "..." stands for any lines
//	sh                    commands whose output is not shown
//	yml, text             a file or a command that needs a server, and is not tried
//
// A command must exit 0, or as its comment "# exits N" says. At the end of the page, .prr/ must
// pass prr lint --strict, and every recipe in it must pass its tests or, with none, run on blank replies.
func TestExamples(t *testing.T) {
	for _, name := range []string{"tutorial.md", "recipes.md", "testing.md", "monorepo.md", "linters.md", "sharing.md"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newReader(t)
			blocks, source := nodesOf[*ast.FencedCodeBlock](t, name)
			for _, block := range blocks {
				r.follow(string(block.Language(source)), string(block.Lines().Value(source)), string(source[:block.Lines().At(0).Start]))
			}
			r.checkFiles()
		})
	}
}

// reader does as a page says. Its only providers are scripted, and its PATH has no real one.
type reader struct {
	t       *testing.T
	dir, sh string
	env     []string
}

func newReader(t *testing.T) *reader {
	home := t.TempDir()
	bin := filepath.Join(home, "bin")
	require.NoError(t, os.Mkdir(bin, 0o700))
	for _, name := range strings.Fields("prr git sh cat cp mkdir") {
		program, err := exec.LookPath(name) // testscript has put this build of prr first
		require.NoError(t, err)
		require.NoError(t, os.Symlink(program, filepath.Join(bin, name)))
	}
	r := &reader{t: t, dir: filepath.Join(home, "shop"), sh: filepath.Join(bin, "sh"), env: []string{
		"HOME=" + home, "WORK=" + home, "PATH=" + bin, "GIT_CONFIG_NOSYSTEM=1", "GOCOVERDIR=" + os.Getenv("GOCOVERDIR"),
	}}
	model, err := filepath.Abs("../cmd/prr/testdata/model.sh")
	require.NoError(t, err)
	r.write("../.config/prr/config.yaml", fmt.Sprintf("providers: {scripted: {type: command, command: [sh, %q]}}", model))
	r.write("../.gitconfig", "[user]\nname = Test\nemail = test@example.com\n")
	r.write("README.md", "# Shop\n")
	r.run("git init -q -b main && git add -A && git commit -q -m First")
	return r
}

var (
	fileName = regexp.MustCompile("`([\\w./-]+\\.(?:yaml|md|sql))`")
	exitCode = regexp.MustCompile(`# exits (\d+)$`)
)

func (r *reader) follow(language, block, before string) {
	switch language {
	case "yaml", "markdown", "sql":
		paragraphs := strings.Split(before, "\n\n")
		names := fileName.FindAllStringSubmatch(paragraphs[len(paragraphs)-2], -1)
		require.NotEmpty(r.t, names, "the paragraph before this block names no file:\n%s", block)
		r.write(names[len(names)-1][1], block)
	case "sh":
		for command := range strings.Lines(block) {
			r.run(strings.TrimSpace(command))
		}
	case "console":
		require.True(r.t, strings.HasPrefix(block, "$ "), block)
		for _, exchange := range strings.Split("\n"+strings.TrimSuffix(block, "\n"), "\n$ ")[1:] {
			command, shown, _ := strings.Cut(exchange+"\n", "\n")
			printed := r.run(command)
			assert.True(r.t, pattern(shown).MatchString(printed), "$ %s\nThe page shows:\n%s\nIt prints:\n%s", command, shown, printed)
		}
	case "yml", "text": // it names a server
	default:
		r.t.Errorf("no test runs a block of %q:\n%s", language, block)
	}
}

func pattern(shown string) *regexp.Regexp {
	var expression strings.Builder
	for line := range strings.Lines(shown) {
		if line == "...\n" {
			expression.WriteString(`(.*\n)*`)
		} else {
			expression.WriteString(regexp.QuoteMeta(line))
		}
	}
	return regexp.MustCompile("^" + expression.String() + "$")
}

func (r *reader) write(name, text string) {
	name = filepath.Join(r.dir, name)
	require.NoError(r.t, os.MkdirAll(filepath.Dir(name), 0o700))
	require.NoError(r.t, os.WriteFile(name, []byte(text), 0o600))
}

func (r *reader) run(command string) string {
	cmd := exec.Command(r.sh, "-c", command)
	cmd.Dir, cmd.Env = r.dir, r.env
	out, err := cmd.CombinedOutput()
	want := "0"
	if match := exitCode.FindStringSubmatch(command); match != nil {
		want = match[1]
	}
	require.Equal(r.t, want, strconv.Itoa(cmd.ProcessState.ExitCode()), "$ %s\n%s%v", command, out, err)
	return string(out)
}

func (r *reader) checkFiles() {
	files, err := filepath.Glob(filepath.Join(r.dir, ".prr/recipes/*.yaml"))
	require.NoError(r.t, err)
	require.NotEmpty(r.t, files)
	for _, file := range files {
		name, _, _ := strings.Cut(filepath.Base(file), ".")
		test := ".prr/recipes/" + name + ".test.yaml"
		if _, err := os.Stat(filepath.Join(r.dir, test)); err != nil {
			r.write(test, "cases: [{name: it runs to its end}]")
		}
	}
	r.run("prr lint --strict")
	r.run("prr test")
}
