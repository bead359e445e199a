package subject

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"example.com/prr/internal/repo/patch"
	"example.com/prr/schema"
)

// Area is the files that some globs match. A nil Area holds every file.
type Area struct {
	patterns []string
	// movedOut holds the new names of the files that the change takes out of the area.
	movedOut map[string]bool
}

// NewArea returns the area of some globs in a change, or nil if there are none.
// A renamed file is in the areas of both its names, so that a move cannot hide a change.
func NewArea(globs schema.Names, change schema.Subject) *Area {
	if len(globs) == 0 {
		return nil
	}
	a := &Area{movedOut: map[string]bool{}}
	for _, glob := range globs {
		a.patterns = append(a.patterns, AreaPattern(glob.Value))
	}
	slices.Sort(a.patterns)
	// A series can move a file several times, and git log lists the last move first.
	for count := -1; count < len(a.movedOut); {
		count = len(a.movedOut)
		for _, f := range change.Files {
			if a.wasIn(f) {
				a.movedOut[f.Path] = true
			}
		}
	}
	return a
}

// cleanGlob removes the slashes and dots that change nothing. A glob that has nothing else becomes ".", which matches no file.
func cleanGlob(glob string) string { return path.Clean(strings.TrimLeft(glob, "/")) }

// AreaPattern returns an area's glob as it is matched. The top folder is the area of every file.
func AreaPattern(glob string) string {
	if pattern := cleanGlob(glob); pattern != "." {
		return pattern
	}
	return "**"
}

// String lists the area's globs. It is the same for equal areas, and empty for a nil one.
func (a *Area) String() string {
	if a == nil {
		return ""
	}
	return strings.Join(a.patterns, ", ")
}

// Holds reports whether the file of this name is in the area.
func (a *Area) Holds(name string) bool { return a == nil || a.movedOut[name] || a.matches(name) }

// Touches reports whether a subject has a file of the area to show.
func (a *Area) Touches(s schema.Subject) bool {
	return a == nil || slices.ContainsFunc(s.Files, a.holdsFile)
}

// Narrows reports whether a subject has a file outside the area, even a skipped one.
func (a *Area) Narrows(s schema.Subject) bool {
	return a != nil && (slices.ContainsFunc(s.Files, func(f schema.File) bool { return !a.holdsFile(f) }) ||
		slices.ContainsFunc(s.Skipped, func(skip schema.Skip) bool { return !a.Holds(skip.Path) }))
}

// Of returns a subject without the files of other areas.
func (a *Area) Of(s schema.Subject) schema.Subject {
	s.Files = slices.DeleteFunc(slices.Clone(s.Files), func(f schema.File) bool { return !a.holdsFile(f) })
	s.Skipped = slices.DeleteFunc(slices.Clone(s.Skipped), func(skip schema.Skip) bool { return !a.Holds(skip.Path) })
	return s
}

func (a *Area) holdsFile(f schema.File) bool { return a.Holds(f.Path) || a.wasIn(f) }

func (a *Area) wasIn(f schema.File) bool {
	return !strings.HasPrefix(f.Change, string(patch.Copied)) && a.Holds(f.OldPath)
}

func (a *Area) matches(name string) bool {
	return slices.ContainsFunc(a.patterns, func(pattern string) bool { return matchesFileOrFolder(pattern, name) })
}

// matchesFileOrFolder reports whether a pattern matches a file, or a folder above it.
func matchesFileOrFolder(pattern, name string) bool {
	pattern, name = norm.NFC.String(pattern), norm.NFC.String(name)
	for end := len(name); end > 0; end = strings.LastIndexByte(name[:end], '/') {
		// A name such as pages/[id] is a folder as well as a glob.
		if pattern == name[:end] || doublestar.MatchUnvalidated(pattern, name[:end]) {
			return true
		}
	}
	return false
}
