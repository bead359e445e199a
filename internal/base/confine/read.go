package confine

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/base/disk"
)

// isAbsolute also knows a Unix path on Windows, where a recipe written elsewhere must still pass its check.
func isAbsolute(name string) bool { return path.IsAbs(name) || filepath.IsAbs(name) }

func checkFolderName(name string) error {
	below, fromHome := strings.CutPrefix(name, "~/")
	switch clean := path.Clean(below); {
	case clean == "/" || name == "~" || fromHome && (clean == "." || !filepath.IsLocal(clean)):
		return fmt.Errorf("read has %q, which may hold the home folder; name the toolchain's own folders, such as ~/go/pkg/mod", name)
	case !isAbsolute(clean) && (clean == "." || clean[0] == '~' || !filepath.IsLocal(clean)):
		return fmt.Errorf("read has %q; name a folder within the project, such as node_modules, or start with ~/ or /", name)
	case slices.Contains(strings.Split(clean, "/"), ".git"):
		return fmt.Errorf("read has %q, but .git may hold keys and is never shown", name)
	}
	return nil
}

// shown is a folder that a command may read, and the path at which it finds it.
type shown struct{ source, at string }

// readable finds the folders that the policy names, and refuses those that would undo the confinement.
func (b Box) readable(home string) (folders []shown, err error) {
	for _, name := range b.Read {
		at := disk.Absolute(b.Project, name)
		if below, fromHome := strings.CutPrefix(name, "~/"); fromHome {
			at = filepath.Join(home, below)
		}
		if _, err := os.Stat(at); os.IsNotExist(err) || b.checkoutHas(at) {
			continue
		}
		folder := shown{disk.Real(at), at}
		if why := b.whyNot(folder, home); why != "" {
			return nil, fmt.Errorf("read has %q, which %s", name, why)
		}
		folders = append(folders, folder)
	}
	return folders, nil
}

func (b Box) whyNot(folder shown, home string) string {
	config, _ := disk.ConfigDir() // with no home folder there is none to protect
	state, _ := disk.StateDir()
	for _, private := range []struct{ path, what string }{
		{home, "the home folder"}, {b.Project, "the project"}, {config, "prr's config"}, {state, "prr's runs"},
		{os.TempDir(), "temporary files"}, {"/tmp", "temporary files"},
		// A socket answers even where its folder cannot be written.
		{"/run", "sockets"}, {os.Getenv("XDG_RUNTIME_DIR"), "sockets"}, {"/proc", "other processes"}, {"/dev", "devices"},
	} {
		if _, holds := disk.Within(folder.source, disk.Real(private.path)); holds && private.path != "" {
			return "holds " + private.what + "; name the toolchain's own folders, such as ~/go/pkg/mod"
		}
	}
	// The change under review may have put the link there.
	if _, inProject := disk.Within(b.Project, folder.at); inProject && folder.source != folder.at {
		return "is a link; name the folder that it leads to"
	}
	return ""
}

// checkoutHas reports whether the reviewed revision has something of its own at this path, or in its way.
// That is never covered by the user's version.
func (b Box) checkoutHas(at string) bool {
	name, inProject := disk.Within(b.Project, at)
	for part := name; inProject && part != "."; part = filepath.Dir(part) {
		if info, err := os.Lstat(filepath.Join(b.Checkout, part)); err == nil && (part == name || !info.IsDir()) {
			return true
		}
	}
	return false
}
