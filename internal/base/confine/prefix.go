package confine

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/base/proc"
)

// enter goes to the checkout, unless the prefix has put it elsewhere, and sets the variables, of which a container inherits none.
const enter = `[ ! -d "$1" ] || cd "$1" || exit; shift; exec env "$@"`

// underPrefix keeps the project's files from the prefix itself, which runs with all of the user's rights.
func (b Box) underPrefix(argv []string) (proc.Command, error) {
	fill := placeholders(b.Checkout, b.Cache, b.Project)
	path := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(folder string) bool {
		return !filepath.IsAbs(folder) || b.underReview(folder) || b.linkedByProject(folder)
	})
	words := slices.Clone(b.Prefix)
	if !isAbsolute(words[0]) {
		program, err := proc.Search(words[0], path)
		if err != nil {
			return proc.Command{}, fmt.Errorf("the prefix needs %s: %w", words[0], err)
		}
		words[0] = program
	}
	for i, word := range words {
		for _, part := range append(strings.FieldsFunc(word, func(c rune) bool { return strings.ContainsRune(` =:,;"'`, c) }), word) {
			if name := fill.Replace(part); b.mayBePlanted(name) {
				return proc.Command{}, fmt.Errorf("the prefix uses %s, which the change under review can replace; keep it outside the project", name)
			}
		}
		words[i] = fill.Replace(word)
	}
	if _, err := proc.LookPath(words[0], ""); err != nil {
		return proc.Command{}, fmt.Errorf("the prefix needs %s: %w", words[0], err)
	}
	home := filepath.Join(b.Cache, "home") // where the prefix lets a command write
	if err := errors.Join(disk.RemoveAll(home), os.Mkdir(home, disk.DirMode)); err != nil {
		return proc.Command{}, err
	}
	return proc.Command{
		Argv: slices.Concat(words, []string{"/bin/sh", "-c", enter, "sh", b.Checkout, "HOME=" + home, "XDG_CACHE_HOME=" + b.Cache}, b.variables(fill), argv),
		Dir:  string(filepath.Separator),
		Env: append(inherited("LANG", "HOME", "XDG_RUNTIME_DIR", "SystemRoot", "USERPROFILE",
			"DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CONFIG", "DOCKER_TLS_VERIFY", "DOCKER_CERT_PATH"),
			// An empty PATH would stand for the working folder.
			"PATH="+strings.Join(append(path, "/bin"), string(filepath.ListSeparator))),
	}, nil
}

// mayBePlanted is true of the project's files and links. Its folders pass, since a prefix has to mount them.
func (b Box) mayBePlanted(path string) bool {
	info, err := os.Stat(path)
	return filepath.IsAbs(path) && (b.linkedByProject(path) || err == nil && !info.IsDir() && b.underReview(path))
}
