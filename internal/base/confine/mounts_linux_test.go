package confine_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"example.com/prr/internal/base/confine"
	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/testkit/gittest"
)

// systemFolder returns a folder that is shown as /usr is. One in /tmp would be covered.
func systemFolder(t *testing.T, home *gittest.Repo) *gittest.Repo {
	dir, err := os.MkdirTemp("/var/tmp", "prr-test-")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(dir)) })
	confine.AddSystemFolder(t, disk.Real(dir))
	return home.At(disk.Real(dir))
}

func TestALinkedFolderNeverCoversTheRevisions(t *testing.T) {
	box, home := newBox(t)
	home.Write("project/pkg/a", "the user's\n")
	home.At(box.Checkout).Write("pkg/a", "reviewed\n")
	require.NoError(t, os.Mkdir(home.Path("tools"), 0o700))
	home.Link("tools/pkg", home.Path("project/pkg"))
	home.Link("project/deps", "pkg")
	openToAll(t, home.Dir)
	box.Read = []string{"~/tools", "~/tools/pkg"}
	assert.Equal(t, "reviewed\nreviewed", shell(t, box, "cat pkg/a ~/tools/pkg/a").Output)
	box.Read = []string{"deps", "pkg"}
	assert.Equal(t, "reviewed", shell(t, box, "cat pkg/a").Output)
}

func TestAHomeWithinTheSystemIsHidden(t *testing.T) {
	box, home := newBox(t)
	usr := systemFolder(t, home)
	usr.Write("home/private", "private\n")
	usr.Write("home/tools/a", "tool\n")
	home.Link("linked", usr.Path("home"))
	openToAll(t, usr.Dir)
	t.Setenv("HOME", home.Path("linked"))
	box.Read = []string{"~/tools"}
	assert.Equal(t, "tool\ntool", shell(t, box, "cat 2>/dev/null ~/tools/a "+usr.Path("home/private")+" "+usr.Path("home/tools/a")).Output)
}

func TestReadFoldersWithinTheSystem(t *testing.T) {
	box, home := newBox(t)
	usr := systemFolder(t, home)
	usr.Write("tools/.git/config", "private\n")
	home.Write("go/1.24/a", "go\n")
	home.Link("go/current", "1.24")
	usr.Link("go", home.Path("go/current"))
	openToAll(t, usr.Dir)
	openToAll(t, home.Dir)
	box.Read = []string{usr.Path("tools"), usr.Path("go")}
	assert.Equal(t, "go", shell(t, box, "cat 2>/dev/null "+usr.Path("tools/.git/config")+" "+usr.Path("go/a")).Output)
}

func TestLinksLeadWhereTheyDoOutside(t *testing.T) {
	box, home := newBox(t)
	home.Write("project/bin/tool", "#!/bin/sh\necho tool\n")
	require.NoError(t, os.Chmod(home.Path("project/bin/tool"), 0o755))
	home.Link("alias", "project")
	openToAll(t, home.Dir)
	t.Setenv("PATH", home.Path("alias/bin")+":/usr/bin:/bin")
	box.Read = []string{"bin"}
	assert.Equal(t, "tool\n"+disk.Real("/bin"), shell(t, box, "tool; realpath /bin").Output)
}

func TestAHomeWithinTheProjectCanBeWritten(t *testing.T) {
	box, home := newBox(t)
	home.Write("project/.home/tools/a", "tool\n")
	openToAll(t, home.Dir)
	t.Setenv("HOME", home.Path("project/.home"))
	box.Read = []string{"~/tools"}
	assert.Equal(t, "tool", shell(t, box, "touch ~/state && cat ~/tools/a").Output)
}

func TestAPrivateFolderIsKeptBeforeItExists(t *testing.T) {
	box, home := newBox(t)
	home.Write("data/other", "private\n")
	home.Link("cache", "data")
	t.Setenv("XDG_CACHE_HOME", home.Path("cache"))
	for _, name := range []string{"~/cache", "/var/cache"} {
		box.Read = []string{name}
		_, err := box.Run(t.Context(), []string{"true"})
		assert.ErrorContains(t, err, "cache; name the", name)
	}
}

func TestACommandCannotMakeASocketToAVirtualMachinesHost(t *testing.T) {
	box, _ := newBox(t)
	// Nothing is connected to. The last call shows that other sockets can be made.
	for call, want := range map[string]unix.Errno{
		fmt.Sprintf("socket(%d, 1, 0)", unix.AF_VSOCK):            unix.ENOSYS,
		fmt.Sprintf("syscall(%d, 0, 0)", unix.SYS_IO_URING_SETUP): unix.ENOSYS,
		fmt.Sprintf("socket(%d, 1, 0)", unix.AF_INET):             0,
	} {
		script := `/usr/bin/python3 -c "import ctypes; ctypes.CDLL(None, use_errno=True).` + call + `; print(ctypes.get_errno())"`
		assert.Equal(t, fmt.Sprint(int(want)), shell(t, box, script).Output, call)
	}
}
