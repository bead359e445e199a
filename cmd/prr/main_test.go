package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"prr": main})
}

// TestScripts types what a user would. Each script has a scratch home whose config holds three
// providers, alpha, beta and gamma, all played by testdata/model.sh. $SOURCE is the top of this
// module. Besides testscript's own commands there are:
//
//	exits CODE PROGRAM ARGS...   run a program, which must exit with that code
//	repo DIR                     commit DIR's files to a new repository on main, and go there
//	calls N                      the providers were called N times since the last such line
func TestScripts(t *testing.T) {
	source, err := filepath.Abs("../..")
	require.NoError(t, err)
	tools := ownPath(t)
	testscript.Run(t, testscript.Params{
		Dir:       "testdata/script",
		Cmds:      map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "repo": repo, "calls": calls},
		Condition: condition,
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, ".home")
			// testscript has put the folder that holds prr first.
			env.Setenv("PATH", filepath.SplitList(env.Getenv("PATH"))[0]+string(filepath.ListSeparator)+tools)
			env.Setenv("HOME", home)
			env.Setenv("SOURCE", source)
			env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
			env.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(env.WorkDir))
			return errors.Join(
				write(filepath.Join(home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"),
				write(filepath.Join(home, ".config/prr/config.yaml"), scriptedConfig(source)))
		},
	})
}

// condition adds [race], which holds under the race detector, and [bubblewrap], since no script has that on its PATH.
func condition(name string) (bool, error) {
	if name == "bubblewrap" {
		_, err := exec.LookPath("/usr/bin/bwrap")
		return err == nil, nil
	}
	if name != "race" {
		return false, fmt.Errorf("unknown condition %q", name)
	}
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}), nil
}

// ownPath returns a folder of the few programs that scripts use, so that prr can find no real provider.
func ownPath(t *testing.T) string {
	dir := t.TempDir()
	for _, name := range strings.Fields("git sh cat cp mv rm mkdir mkfifo ln ls chmod touch sleep env echo printf test true false sed grep awk head tail sort tr wc seq diff basename uname") {
		program, err := exec.LookPath(name)
		require.NoError(t, err)
		require.NoError(t, os.Symlink(program, filepath.Join(dir, name)))
	}
	return dir
}

func scriptedConfig(source string) string {
	config := "providers:\n"
	for _, name := range []string{"alpha", "beta", "gamma"} {
		config += fmt.Sprintf("  %s: {type: command, command: [sh, %q, %[1]s]}\n", name, filepath.Join(source, "cmd/prr/testdata/model.sh"))
	}
	return config
}

func write(name, text string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600))
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	got, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = exit.ExitCode(), nil
	}
	if ts.Check(err); strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit code %d, want %s", got, args[0])
	}
}

func repo(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.MkdirAll(ts.MkAbs(args[0]), 0o700))
	ts.Check(ts.Chdir(args[0]))
	ts.Check(ts.Exec("sh", "-c", "git init -q && git add -A && git commit -q --allow-empty -m First"))
}

func calls(ts *testscript.TestScript, _ bool, args []string) {
	name := filepath.Join(ts.Getenv("WORK"), "calls")
	log, _ := os.ReadFile(name) // missing if there was no call
	if got := strings.Count(string(log), "\n"); strconv.Itoa(got) != args[0] {
		ts.Fatalf("%d calls, want %s:\n%s", got, args[0], log)
	}
	ts.Check(os.RemoveAll(name))
}
