package library

import (
	"maps"
	"slices"
)

// Locate returns the name and the origin of the file that a name or an alias means.
func (l Library) Locate(name string) (file, origin string, err error) {
	f, err := l.lookup(name)
	return f.name, f.origin, err
}

// Check returns what would stop a run by name: a name that two recipes have, or a folder that cannot be read.
func (s Source) Check() (clash, err error) {
	index, err := s.index()
	for _, own := range slices.Sorted(maps.Keys(index)) {
		f, _ := s.open(index[own][0]) // whoever loads it says why it cannot be read
		for _, name := range append(aliases(f), own) {
			if paths, _ := s.find(name); len(paths) > 1 {
				_, clash = s.only(name, paths)
				return clash, nil
			}
		}
	}
	return nil, err
}
