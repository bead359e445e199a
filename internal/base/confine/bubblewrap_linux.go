package confine

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/base/proc"
)

const (
	// cacheAt is fixed, since build caches go by path.
	cacheAt = "/var/cache/prr"
	// spareHome stands in where HOME is unset or is the root.
	spareHome = "/home/prr"
	nobody    = 65534
	// maxLinks is how many links the kernel follows in one path.
	maxLinks = 40
	// systemPath has the programs that do the confining.
	systemPath = "/usr/bin:/bin"
)

// system is what any program needs. The rest of /etc may hold keys.
var system = []string{
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64",
	"/etc/alternatives", "/etc/ld.so.cache", "/etc/passwd", "/etc/group", "/etc/hosts", "/etc/nsswitch.conf",
	"/etc/localtime", "/etc/os-release", "/etc/protocols", "/etc/services", "/etc/ssl/certs",
}

// underBubblewrap puts the checkout at the project's path, and an empty folder at the home folder's.
// So a virtualenv or a module cache is where its tools expect it, and leads to the checkout's code.
func (b Box) underBubblewrap(argv []string) (proc.Command, error) {
	if holds(b.Project, "/usr") {
		return proc.Command{}, fmt.Errorf("%s holds the system's programs, so it cannot be confined as a project; run prr in the project's folder", b.Project)
	}
	bwrap, err := proc.Search("bwrap", b.safePath())
	if err != nil {
		return proc.Command{}, errors.New("nothing here can confine a command; install bubblewrap (apt install bubblewrap), or " + givePrefix)
	}
	if b.mayBePlanted(bwrap) {
		return proc.Command{}, fmt.Errorf("%s leads into the project, where the change under review can replace it; install bubblewrap elsewhere", bwrap)
	}
	lacks := func(program string) bool {
		_, err := proc.Search(program, filepath.SplitList(systemPath))
		return err != nil
	}
	if lacks("prlimit") || isMachineRoot() && lacks("setpriv") {
		return proc.Command{}, errors.New("bubblewrap needs prlimit and setpriv in /usr/bin; install util-linux, or " + givePrefix)
	}
	home := filepath.Clean(os.Getenv("HOME"))
	homeAt := home
	if !filepath.IsAbs(home) || home == "/" {
		home, homeAt = "/", spareHome
	}
	folders, err := b.readable(home, homeAt)
	if err != nil {
		return proc.Command{}, err
	}
	var limit unix.Rlimit // which cannot be raised
	filter, err := denySystemCalls()
	if err := errors.Join(err, unix.Getrlimit(unix.RLIMIT_NPROC, &limit)); err != nil {
		return proc.Command{}, err
	}
	// The shell moves the filter from the standard input to a descriptor that bubblewrap may close.
	words := []string{"/bin/sh", "-c", `exec "$@" 3<&0 </dev/null`, "sh", bwrap, "--seccomp", "3",
		"--die-with-parent", "--new-session", "--cap-drop", "ALL",
		"--unshare-net", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"}
	words = append(words, b.mounts(homeAt, folders)...)
	if isMachineRoot() {
		// Even with no capability, root owns the kernel's settings and the devices, and no limit on processes binds it.
		if err := errors.Join(giveToNobody(b.Checkout), giveToNobody(b.Cache)); err != nil {
			return proc.Command{}, fmt.Errorf("root runs confined commands as nobody, and cannot here: %w", err)
		}
		id := strconv.Itoa(nobody)
		words = append(words, "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID", "--",
			"setpriv", "--reuid", id, "--regid", id, "--clear-groups", "--inh-caps", "-all")
	} else {
		words = append(words, "--unshare-user")
	}
	// The policy's variables come last, so that none can steer a program that does the confining.
	return proc.Command{
		Argv: slices.Concat(words,
			[]string{"--", "prlimit", "--core=0", fmt.Sprint("--nproc=", min(uint64(cmp.Or(b.Processes, defaultProcesses)), limit.Max))},
			[]string{"--", "env", "-i", "HOME=" + homeAt, "XDG_CACHE_HOME=" + cacheAt, "LANG=C.UTF-8"},
			b.pathVariable(), b.variables(placeholders(b.Project, cacheAt, b.Project)), argv),
		Dir:   "/",
		Env:   []string{"PATH=" + systemPath},
		Stdin: string(filter),
	}, nil
}

// pathVariable is the user's PATH, with the project by the only name that it has in the sandbox.
func (b Box) pathVariable() []string {
	folders := filepath.SplitList(os.Getenv("PATH"))
	if len(folders) == 0 {
		return inherited("PATH")
	}
	for i, folder := range folders {
		if at, inProject := b.inProject(folder); inProject {
			folders[i] = at
		}
	}
	return []string{"PATH=" + strings.Join(folders, ":")}
}

func (b Box) mounts(home string, folders []shown) []string {
	words := []string{"--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev"}
	if _, err := os.Stat("/proc/keys"); err == nil {
		words = append(words, "--ro-bind", os.DevNull, "/proc/keys")
	}
	// Left to itself, bubblewrap makes a mount's parents for their owner alone, who may not be the command's user.
	mount := func(at string, how ...string) {
		for _, parent := range ancestry(filepath.Dir(at)) {
			if parent != home && holds(home, parent) {
				words = append(words, "--perms", "1777")
			}
			words = append(words, "--dir", parent)
		}
		words = append(append(words, how...), at)
	}
	for _, path := range system {
		if target := disk.Real(path); filepath.Dir(path) == "/" && target != path && holds("/usr", target) {
			mount(path, "--symlink", target) // so that .. leads from /bin to /usr, as it does outside
		} else {
			mount(path, "--ro-bind-try", path)
		}
	}
	emptied := []string{"/dev/shm", "/tmp", home}
	if target := disk.Real(home); target != home && anyHolds(system, target) {
		emptied = append(emptied, target)
	}
	for _, path := range emptied {
		mount(path, "--perms", "1777", "--tmpfs")
	}
	mount(cacheAt, "--bind", b.Cache)
	mount(b.Project, "--bind", b.Checkout)
	if home != b.Project && holds(b.Project, home) && !b.checkoutHas(home) {
		mount(home, "--perms", "1777", "--tmpfs")
	}
	isSeenIn := func(tops []string, path string) bool {
		return slices.ContainsFunc(tops, func(top string) bool {
			isCoveredBy := func(over string) bool { return holds(top, over) && holds(over, path) }
			return holds(top, path) && !slices.ContainsFunc(emptied, isCoveredBy) && !isCoveredBy(b.Project)
		})
	}
	var bound []string
	isBound := func(path string) bool { return isSeenIn(system, path) || isSeenIn(bound, path) }
	slices.SortFunc(folders, func(a, b shown) int { return cmp.Compare(a.at, b.at) })
	for _, folder := range folders {
		// Nothing can be mounted on a link, so one that is there already is followed.
		for range maxLinks {
			if isBound(folder.at) {
				folder.at = followFirstLink(folder.at)
			}
		}
		for _, folder.at = range []string{folder.at, folder.source} { // tools record the real path too
			if b.checkoutHas(folder.at) {
				continue
			}
			if !isBound(folder.at) {
				mount(folder.at, "--ro-bind", folder.source)
			} else if folder.at != folder.source || isSeenIn(bound, folder.at) {
				continue
			}
			words, bound = append(words, folder.covers()...), append(bound, folder.at)
		}
	}
	return append(words, "--remount-ro", "/", "--chdir", b.Project)
}

func anyHolds(tops []string, path string) bool {
	return slices.ContainsFunc(tops, func(top string) bool { return holds(top, path) })
}

func followFirstLink(path string) string {
	for _, part := range ancestry(path) {
		if target, err := os.Readlink(part); err == nil {
			return filepath.Join(disk.Absolute(filepath.Dir(part), target), strings.TrimPrefix(path, part))
		}
	}
	return path
}

// isMachineRoot is false for the root of a user namespace, who is an ordinary user to the kernel.
func isMachineRoot() bool {
	var settings syscall.Stat_t
	return os.Geteuid() == 0 && (syscall.Stat("/proc/sys", &settings) != nil || settings.Uid == 0)
}

func giveToNobody(dir string) error {
	const enterable = 0o755 // bubblewrap enters the checkout while it is still root, but with no capability
	return errors.Join(os.Chmod(dir, enterable), filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Lchown(path, nobody, nobody))
	}))
}
