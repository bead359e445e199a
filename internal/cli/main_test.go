package cli

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"
)

// session runs command lines inside the test's own process, which costs far less than starting prr.
// It takes over the process's streams, environment and working folder, so its test cannot be parallel.
//
// As in cmd/prr's scripts, the only providers are alpha, beta and gamma, played by model.sh.
type session struct {
	// dir is the working folder, source the top of this module, and work is model.sh's $WORK.
	dir, source, work string
}

func newSession(t *testing.T) session {
	source, err := filepath.Abs("../..")
	require.NoError(t, err)
	s := session{dir: t.TempDir(), source: source, work: t.TempDir()}

	// With only these programs and variables, prr can find no real provider.
	tools := t.TempDir()
	for _, name := range strings.Fields("git sh cat cp mkdir sleep false") {
		program, err := exec.LookPath(name)
		require.NoError(t, err)
		require.NoError(t, os.Symlink(program, filepath.Join(tools, name)))
	}
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); name != "" && name != "TMPDIR" {
			t.Setenv(name, "") // so that it is restored
			require.NoError(t, os.Unsetenv(name))
		}
	}
	for name, value := range map[string]string{
		"PATH": tools, "HOME": s.work, "WORK": s.work, "GIT_CONFIG_NOSYSTEM": "1", "GIT_CEILING_DIRECTORIES": filepath.Dir(s.dir),
		"GOGC": "100", // so that Main leaves the collector alone
	} {
		t.Setenv(name, value)
	}
	t.Chdir(s.dir)

	config := "providers:\n"
	for _, name := range []string{"alpha", "beta", "gamma"} {
		config += fmt.Sprintf("  %s: {type: command, command: [sh, %q, %[1]s]}\n", name, filepath.Join(source, "cmd/prr/testdata/model.sh"))
	}
	writeFile(t, filepath.Join(s.work, ".config/prr/config.yaml"), config)
	return s
}

// unpack writes the files of an archive in testdata/ to the working folder.
func (s session) unpack(t *testing.T, name string) *txtar.Archive {
	archive, err := txtar.ParseFile(filepath.Join(s.source, "internal/cli/testdata", name))
	require.NoError(t, err)
	require.NoError(t, txtar.Write(archive, s.dir))
	return archive
}

// commitAll makes the working folder a repository, with its files in one commit.
func (s session) commitAll(t *testing.T) {
	writeFile(t, filepath.Join(s.work, ".gitconfig"), "[user]\nname = Test\nemail = test@example.com\n")
	out, err := exec.Command("sh", "-c", "git init -q -b main && git add -A && git commit -qm First").CombinedOutput()
	require.NoError(t, err, "%s", out)
}

// prr runs a command line with nothing on standard input, and reports whether it called a provider.
func (s session) prr(t *testing.T, args ...string) (stdout, stderr string, code int, called bool) {
	stdout, stderr = withStreams(t, "", func() { code = Main(args) })
	return stdout, stderr, code, os.Remove(filepath.Join(s.work, "calls")) == nil
}

// withStreams gives run its own standard streams, and returns what it printed.
func withStreams(t *testing.T, input string, run func()) (stdout, stderr string) {
	dir := t.TempDir()
	in, out, errs := os.DevNull, filepath.Join(dir, "stdout"), filepath.Join(dir, "stderr")
	if input != "" {
		in = filepath.Join(dir, "stdin")
		writeFile(t, in, input)
	}
	for stream, name := range map[**os.File]string{&os.Stdin: in, &os.Stdout: out, &os.Stderr: errs} {
		file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o600)
		require.NoError(t, err)
		before := *stream
		*stream = file
		defer func() {
			*stream = before
			require.NoError(t, file.Close())
		}()
	}
	keyboard = sync.OnceValue(func() *bufio.Reader { return bufio.NewReader(os.Stdin) })
	run()
	return readFile(t, out), readFile(t, errs)
}

func writeFile(t *testing.T, name, text string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
	require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
}

func readFile(t *testing.T, name string) string {
	data, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(data)
}
