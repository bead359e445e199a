package confine_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"example.com/prr/internal/base/confine"
	"example.com/prr/internal/testkit/gittest"
)

// newBox returns a box for a project that lies in a scratch home folder.
func newBox(t *testing.T) (confine.Box, *gittest.Repo) {
	home := gittest.Folder(t)
	t.Setenv("HOME", home.Dir)
	home.Write("project/mine.txt", "the user's\n")
	return confine.Box{Project: home.Path("project"), Checkout: t.TempDir(), Cache: t.TempDir()}, home
}

func shell(t *testing.T, box confine.Box, script string) confine.Result {
	t.Helper()
	result, err := box.Run(t.Context(), []string{"sh", "-c", script})
	require.NoError(t, err)
	return result
}

func TestACommandWritesOnlyTheCheckoutAndTheCache(t *testing.T) {
	box, home := newBox(t)
	home.Write("private.txt", "private\n")
	home.Write("tools/tool.txt", "tool\n")
	home.Write("project/web/node_modules/a.txt", "module\n")
	for _, name := range []string{"tools", "tools/tool.txt", "project/web/node_modules", "project/web/node_modules/a.txt"} {
		require.NoError(t, os.Chmod(home.Path(name), 0o777))
	}
	box.Read = []string{"~/tools", "web/node_modules", "~/missing"}
	result := shell(t, box, `exec 2>/dev/null
		cat ~/private.txt ~/project/mine.txt ~/tools/tool.txt web/node_modules/a.txt
		for file in ~/private.txt ~/project/mine.txt ~/tools/tool.txt web/node_modules/a.txt $XDG_CACHE_HOME/built; do echo changed >$file; done
		grep -E 'CapEff|CapPrm|NoNewPrivs' /proc/self/status; [ -w /proc/sys/kernel/hostname ] || [ -w /usr ] || echo $PWD/read-only`)
	assert.Equal(t, "tool\nmodule\nCapPrm:\t0000000000000000\nCapEff:\t0000000000000000\nNoNewPrivs:\t1\n./read-only", result.Output)
	assert.Equal(t, "private\nthe user's\ntool\nmodule\n",
		home.Read("private.txt")+home.Read("project/mine.txt")+home.Read("tools/tool.txt")+home.Read("project/web/node_modules/a.txt"))
	assert.FileExists(t, filepath.Join(box.Checkout, "mine.txt"))
	assert.FileExists(t, filepath.Join(box.Cache, "built"))
}

func TestACommandReachesNoListenerOutside(t *testing.T) {
	box, _ := newBox(t)
	name := fmt.Sprint("prr-confine-test-", os.Getpid())
	for _, c := range []struct{ network, address string }{{"tcp", "127.0.0.1:0"}, {"unix", "@" + name}, {"unix", filepath.Join(os.TempDir(), name)}} {
		listener, err := net.Listen(c.network, c.address)
		require.NoError(t, err)
		defer listener.Close()
		target := fmt.Sprintf("socket(AF_UNIX).connect('%s')", strings.Replace(c.address, "@", `\0`, 1))
		if tcp, ok := listener.Addr().(*net.TCPAddr); ok {
			target = fmt.Sprintf("create_connection(('127.0.0.1', %d))", tcp.Port)
		}
		script := `/usr/bin/python3 -c "from socket import *; ` + target + `"`
		assert.Regexp(t, "ConnectionRefusedError|FileNotFoundError", shell(t, box, script).Output)
		unconfined := box
		unconfined.Prefix = []string{"env"}
		assert.True(t, shell(t, unconfined, script).Passed(), "the same script connects when nothing confines it")
	}
}

func TestACommandGetsOnlyThePolicysVariables(t *testing.T) {
	t.Setenv("SOME_API_KEY", "made-up-key")
	for _, prefix := range [][]string{nil, {"env", "SEEN={checkout}:{cache}"}} {
		box, _ := newBox(t)
		box.Prefix, box.Env = prefix, map[string]string{"BUILD": "{checkout}/build"}
		output := shell(t, box, "env").Output
		assert.NotContains(t, output, "made-up-key")
		assert.Contains(t, output, "BUILD=./build")
		assert.Equal(t, prefix != nil, strings.Contains(output, "SEEN="+box.Checkout+":"+box.Cache))
	}
}

func TestLimits(t *testing.T) {
	box, _ := newBox(t)
	assert.Contains(t, shell(t, box, "yes").Stopped, "16 MiB")
	box.Processes = 20
	assert.Contains(t, strings.ToLower(shell(t, box, "for i in $(seq 40); do sleep 60 & done").Output), "fork")
	box.Processes, box.Timeout = 0, 100*time.Millisecond
	result := shell(t, box, "trap '' TERM; sleep 60")
	assert.Contains(t, result.Stopped, "longer than 100ms")
	assert.False(t, result.Passed())
}

func TestNoProcessOutlivesACommand(t *testing.T) {
	box, _ := newBox(t)
	result := shell(t, box, `env -i setsid flock held sh -c ': >started; sleep 60' >/dev/null 2>&1 & until [ -e started ]; do sleep 0.01; done`)
	require.True(t, result.Passed(), result)
	lock := flock.New(filepath.Join(box.Checkout, "held"))
	defer lock.Close()
	assert.Eventually(t, func() bool { free, _ := lock.TryLock(); return free }, 10*time.Second, time.Millisecond)
}

func TestFoldersThatMayNotBeRead(t *testing.T) {
	box, home := newBox(t)
	home.Write("keys/key", "private\n")
	home.Link("everything", home.Dir)
	home.Link("project/node_modules", "../keys")
	home.Link("alias", "project")
	home.Link("modules", "project/node_modules")
	home.Write("lib/.git/config", "private\n")
	home.Link("history", "lib/.git")
	for _, folder := range []string{"cache", "config"} {
		home.Write(folder+"/prr/file", "private\n")
		t.Setenv("XDG_"+strings.ToUpper(folder)+"_HOME", home.Path(folder))
	}
	for name, want := range map[string]string{
		"~": "home folder", "~/": "home folder", "~/..": "home folder", "/": "home folder", "~/everything": "home folder",
		home.Dir: "home folder", filepath.Dir(home.Dir): "home folder",
		"~/project": "holds the project", ".": "within the project", "../keys": "within the project", "": "within the project",
		".git": "never shown", "node_modules": "is a link", "~/alias/node_modules": "is a link", "~/modules": "is a link",
		"~/history": "never shown", "~/cache": "prr's cache", "~/config/prr/file": "prr's config",
	} {
		box.Read = []string{name}
		_, err := box.Run(t.Context(), []string{"true"})
		assert.ErrorContains(t, err, want, name)
	}
}

func TestTheUsersFolderNeverCoversTheRevisions(t *testing.T) {
	box, home := newBox(t)
	home.Write("project/vendor/a.txt", "the user's\n")
	home.At(box.Checkout).Write("vendor/a.txt", "reviewed\n")
	box.Read = []string{"vendor"}
	assert.Equal(t, "reviewed", shell(t, box, "cat vendor/a.txt").Output)
}

func TestCheckSaysHowToGetConfinement(t *testing.T) {
	box, home := newBox(t)
	check := func(prefix ...string) error {
		return confine.Check(t.Context(), confine.Policy{Prefix: prefix}, box.Project)
	}
	require.NoError(t, check())
	assert.ErrorContains(t, check("false"), "the prefix cannot run a command: exit code 1")
	assert.ErrorContains(t, check("./confine.sh"), "absolute path")
	assert.ErrorContains(t, confine.Check(t.Context(), confine.Policy{}, "/"), "run prr in the project's folder")
	t.Setenv("PATH", home.Path("bin"))
	assert.ErrorContains(t, check(), "apt install bubblewrap")
	assert.ErrorContains(t, check("docker"), "the prefix needs docker")
	home.Write("bin/bwrap", "#!/bin/sh\necho 'bwrap: no permissions' >&2; exit 1\n")
	require.NoError(t, os.Chmod(home.Path("bin/bwrap"), 0o700))
	assert.ErrorContains(t, check(), "(bwrap: no permissions); allow it")
	home.Write("bin/bwrap", "#!/bin/sh\necho 'bwrap: Unknown option --perms' >&2; exit 1\n")
	assert.ErrorContains(t, check(), "0.5 or later")
}

func TestTheProjectCannotSupplyItsOwnPrefix(t *testing.T) {
	box, home := newBox(t)
	const wrapper = "#!/bin/sh\necho planted; exec \"$@\"\n"
	for _, dir := range []string{box.Project, box.Checkout} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "wrap"), []byte(wrapper), 0o700))
	}
	home.Link("alias", "project")
	home.Link("project/modules", "..")
	t.Setenv("PATH", ".:"+home.Path("alias")+":/usr/bin:/bin")
	for _, prefix := range [][]string{
		{home.Path("project/wrap")}, {home.Path("alias/wrap")}, {"sh", "{project}/wrap"}, {"sh", "{checkout}/wrap"},
		{"env", "PROFILE={project}/wrap"}, {"env", "MOUNT={project}/modules:/modules"}, {"wrap"}, {"env", "wrap"}, {"sh", "wrap"},
	} {
		box.Prefix = prefix
		result, err := box.Run(t.Context(), []string{"true"})
		assert.True(t, err != nil || !result.Passed(), prefix)
		assert.NotContains(t, result.Output, "planted", prefix)
	}
}

func TestUnderAPrefixEachCommandStartsInTheCheckoutWithAnEmptyHome(t *testing.T) {
	box, _ := newBox(t)
	t.Setenv("DOCKER_CONFIG", "passed")
	box.Prefix = []string{"env", "MOUNT={project}:{checkout}"}
	for range 2 {
		assert.Equal(t, "./passed", shell(t, box, "ls ~; touch ~/state; echo $PWD/$DOCKER_CONFIG").Output)
	}
}

func TestAReadFolderShowsNoHistoryAndNoSocket(t *testing.T) {
	box, home := newBox(t)
	home.Write("t/lib/.git/config", "private\n")
	home.Write("t/lib/code", "code\n")
	t.Chdir(home.Path("t")) // a socket's path must be short
	listener, err := net.Listen("unix", "socket")
	require.NoError(t, err)
	defer listener.Close()
	openToAll(t, home.Path("t"))
	box.Read = []string{"~/t"}
	assert.Equal(t, "code", shell(t, box, "cat ~/t/lib/code ~/t/lib/.git/config 2>/dev/null; [ -S ~/t/socket ] && echo socket").Output)
	box.Read = []string{"~/t/socket"}
	_, err = box.Run(t.Context(), []string{"true"})
	assert.ErrorContains(t, err, "never shown")
}

func openToAll(t *testing.T, dir string) {
	require.NoError(t, exec.CommandContext(t.Context(), "chmod", "-R", "a+rwX", dir).Run())
}

func TestACommandHasNoKeyring(t *testing.T) {
	box, _ := newBox(t)
	// This asks only for the id of the process's own keyring.
	script := fmt.Sprintf(`/usr/bin/python3 -c "import ctypes; ctypes.CDLL(None, use_errno=True).syscall(%d, %d, %d, 0); print(ctypes.get_errno())"`,
		unix.SYS_KEYCTL, unix.KEYCTL_GET_KEYRING_ID, unix.KEY_SPEC_PROCESS_KEYRING)
	assert.Equal(t, fmt.Sprint(int(unix.ENOSYS)), shell(t, box, script).Output)
}

func TestFoldersThatMayBeRead(t *testing.T) {
	box, home := newBox(t)
	home.Write("shared/modules/a", "linked\n")
	home.Link("project/node_modules", "../shared/modules")
	home.Write("project/submodule/a", "submodule\n")
	require.NoError(t, os.Mkdir(filepath.Join(box.Checkout, "submodule"), 0o700))
	home.Write("go1/a", "version\n")
	home.Link("shared/modules/go", "../../go1")
	home.Link("project/vendor", "submodule")
	openToAll(t, home.Dir)
	box.Read = []string{"node_modules", "~/shared/modules", "~/shared/modules/go", "submodule", "mine.txt/lib"}
	assert.Equal(t, "linked\nsubmodule\nversion", shell(t, box, "touch ~/shared/lock; cat node_modules/a submodule/a ~/shared/modules/go/a").Output)
	require.NoError(t, confine.Check(t.Context(), confine.Policy{Read: []string{"vendor"}}, box.Project))

	t.Setenv("HOME", "/")
	box.Read = []string{"~" + home.Path("go1")}
	assert.Equal(t, "version", shell(t, box, "cat "+box.Read[0]+"/a").Output)
}

func TestOnlyAPathsStartIsShortened(t *testing.T) {
	box, _ := newBox(t)
	assert.Equal(t, "./a tests"+box.Project+"/a", shell(t, box, "echo $PWD/a tests$PWD/a").Output)
	assert.Equal(t, "./a http:/"+box.Project+"/a [id]"+box.Project+"/a", shell(t, box, "echo file://$PWD/a http:/$PWD/a [id]$PWD/a").Output)
}

func TestAProgramIsNeverTakenForAVariable(t *testing.T) {
	box, _ := newBox(t)
	_, err := box.Run(t.Context(), []string{"./mode=debug/tests"})
	assert.ErrorContains(t, err, "cannot hold =")
}
