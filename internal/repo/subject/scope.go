package subject

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/base/disk"
)

// scope is the paths from the root that narrow a diff. An empty one holds every file.
type scope []string

// holds is also true of an entry above one of the paths: a link or a submodule there decides what the path holds.
func (s scope) holds(name string) bool {
	return len(s) == 0 || slices.ContainsFunc(s, func(top string) bool { return under(name, top) || under(top, name) })
}

func under(name, top string) bool {
	return top == "." || name == top || strings.HasPrefix(name, top+"/")
}

// namesOf returns each name that a path has in the repository: as typed, and after each link on its
// way. The change under review may have made those links, or deleted what they lead to.
func (r *resolver) namesOf(arg string) (names scope) {
	const mostLinks = 40
	absolute := r.absolute(arg)
	for links := 0; absolute != "" && links <= mostLinks; links++ {
		if rel, ok := disk.Within(r.root, absolute); ok {
			names = append(names, filepath.ToSlash(rel))
		}
		absolute = pastFirstLink(absolute)
	}
	return names
}

// pastFirstLink replaces the topmost link in a path with its target, or returns "" if there is no link.
func pastFirstLink(absolute string) (past string) {
	for link := absolute; link != filepath.Dir(link); link = filepath.Dir(link) {
		if target, err := os.Readlink(link); err == nil {
			if !filepath.IsAbs(target) {
				target = filepath.Join(filepath.Dir(link), target)
			}
			past = filepath.Join(target, absolute[len(link):])
		}
	}
	return past
}
