package confine

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/base/disk"
)

// shown is a folder that a command may read, and the path at which it finds it.
type shown struct {
	name, source, at string
	// linked means that the change under review may have chosen the source.
	linked bool
}

// readable finds the folders that the policy names, and refuses those that would undo the confinement.
// home is the user's, and homeAt is where the command finds its own.
func (b Box) readable(home, homeAt string) (folders []shown, err error) {
	for _, name := range b.Read {
		path := disk.Absolute(b.Project, name)
		at := path
		if below, fromHome := strings.CutPrefix(name, "~/"); fromHome {
			path, at = filepath.Join(home, below), filepath.Join(homeAt, below)
		}
		if within, inProject := b.inProject(path); inProject {
			at = within
		}
		if _, err := os.Stat(path); err == nil && !b.checkoutHas(at) && !b.checkoutHas(disk.Real(path)) {
			folders = append(folders, shown{name, disk.Real(path), at, b.linkedByProject(path)})
		}
	}
	for _, folder := range folders {
		if folder.linked && !slices.ContainsFunc(folders, func(other shown) bool { return !other.linked && holds(other.source, folder.source) }) {
			return nil, fmt.Errorf("read has %q, which is a link; name the folder that it leads to as well", folder.name)
		}
		if why := b.whyNot(folder.source, home); why != "" {
			return nil, fmt.Errorf("read has %q, which %s; name the toolchain's own folders, such as ~/go/pkg/mod", folder.name, why)
		}
	}
	return folders, nil
}

// inProject respells a path that goes through the project, by whatever name.
func (b Box) inProject(path string) (string, bool) {
	for _, part := range ancestry(filepath.Clean(path)) {
		if filepath.IsAbs(part) && disk.Real(part) == b.Project {
			return filepath.Join(b.Project, strings.TrimPrefix(filepath.Clean(path), part)), true
		}
	}
	return "", false
}

// realOnceMade follows the links in a path whose end may not exist yet.
func realOnceMade(path string) string {
	if _, err := os.Stat(path); err != nil && filepath.Dir(path) != path {
		return filepath.Join(realOnceMade(filepath.Dir(path)), filepath.Base(path))
	}
	return disk.Real(path)
}

func (b Box) whyNot(source, home string) string {
	config, _ := disk.ConfigDir() // with no home folder there is none to protect
	state, _ := disk.StateDir()
	cache, _ := disk.CacheDir()
	for _, private := range []struct {
		path, what string
		// wholly means that no part of it may be read either.
		wholly bool
	}{
		{home, "the home folder", false}, {b.Project, "the project", false}, {os.TempDir(), "temporary files", false}, {"/tmp", "temporary files", false},
		{config, "prr's config", true}, {state, "prr's runs", true}, {cache, "prr's cache", true}, {cacheAt, "the build cache", true},
		{"/run", "services' files", true}, {os.Getenv("XDG_RUNTIME_DIR"), "services' files", true}, {"/proc", "other processes", true}, {"/dev", "devices", true},
	} {
		path := realOnceMade(private.path)
		if private.path != "" && (holds(source, path) || private.wholly && holds(path, source) && !holds(b.Project, source)) {
			return "holds " + private.what
		}
	}
	if info, err := os.Stat(source); err != nil || isNeverShown(source, info.Mode()) {
		return "is a socket or a part of .git, and those are never shown"
	}
	return ""
}

// isNeverShown is true of .git, which may hold keys, and of sockets and pipes, which answer even on a read-only mount.
func isNeverShown(path string, mode fs.FileMode) bool {
	return mode&fs.ModeSymlink == 0 && (mode.Type()&^fs.ModeDir != 0 || strings.Contains(path+"/", "/.git/"))
}

// covers returns bubblewrap's options that hide what is never shown in a folder, and what cannot be searched for it.
func (s shown) covers() (words []string) {
	_ = filepath.WalkDir(s.source, func(path string, entry fs.DirEntry, err error) error { // no error is passed on
		at := s.at + strings.TrimPrefix(path, s.source)
		switch {
		case entry == nil || os.IsNotExist(err) || err == nil && !isNeverShown(path, entry.Type()):
		case entry.IsDir():
			words = append(words, "--tmpfs", at, "--remount-ro", at)
			return fs.SkipDir
		default:
			words = append(words, "--ro-bind", os.DevNull, at)
		}
		return nil
	})
	return words
}

// checkoutHas reports whether the reviewed revision has something of its own at this path, or in its way.
// That is never covered by the user's version. An empty folder only marks a submodule's place.
func (b Box) checkoutHas(at string) bool {
	name, inProject := disk.Within(b.Project, at)
	if !inProject || name == "." {
		return false
	}
	for part := name; part != "."; part = filepath.Dir(part) {
		if info, err := os.Lstat(filepath.Join(b.Checkout, part)); err == nil && !info.IsDir() {
			return true
		}
	}
	entries, _ := os.ReadDir(filepath.Join(b.Checkout, name)) // a missing folder has none
	return len(entries) > 0
}
