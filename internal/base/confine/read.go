package confine

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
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
