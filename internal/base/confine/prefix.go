package confine

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/base/lazy"
	"example.com/prr/internal/base/proc"
)

// enter goes to the checkout, unless the prefix has put it elsewhere, and sets the variables, of which a container inherits none.
const enter = `[ ! -d "$1" ] || cd "$1" || exit; shift; exec env "$@"`

// underPrefix keeps the project's files from the prefix itself, which runs with all of the user's rights.
func (b Box) underPrefix(argv []string) (proc.Command, error) {
	fill := placeholders(b.Checkout, b.Cache, b.Project)
	path := b.safePath()
	words := slices.Clone(b.Prefix)
	if !isAbsolute(words[0]) {
		program, err := proc.Search(words[0], path)
		if err != nil {
			return proc.Command{}, fmt.Errorf("the prefix needs %s: %w", words[0], err)
		}
		words[0] = program
	}
	for i, word := range words {
		words[i] = fill.Replace(word)
		for _, name := range slices.Concat(filesNamed(words[i], path), filesNamed(unquote.Replace(words[i]), path)) {
			if b.mayBePlanted(name) {
				return proc.Command{}, fmt.Errorf("the prefix uses %s, which the change under review can replace; keep it outside the project", name)
			}
		}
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

var (
	// plainText has none of the characters with which a shell or an option sets a name apart.
	plainText = lazy.Regexp(`[\pL\pM\pN_.~+/\\-]+`)
	unquote   = strings.NewReplacer(`"`, "", `'`, "", `\`, "")
)

// filesNamed lists all that a word may name, as a path or as a program in the given folders.
// The word may be a script, and a name may hold spaces or punctuation, so every place at which one can end is tried.
func filesNamed(word string, folders []string) []string {
	names, pieces := []string{word}, plainText().FindAllStringIndex(word, -1)
	for _, name := range append(plainText().FindAllString(word, -1), word) {
		if program, err := proc.Search(name, folders); err == nil && filepath.Base(name) == name {
			names = append(names, program)
		}
	}
	for i, piece := range pieces {
		start, text := piece[0], word[piece[0]:piece[1]]
		if !filepath.IsAbs(word[start:]) {
			start += max(0, strings.Index(text, "/")) // as in -f/etc/profile
		}
		if filepath.IsAbs(word[start:]) {
			for _, last := range pieces[i:] {
				names = append(names, word[start:last[1]])
			}
			names = append(names, word[start:])
		}
	}
	return names
}
