package library

import (
	"errors"
	"fmt"

	"example.com/prr/internal/recipe/yamlfile"
)

// follow opens the recipe that a reference in a file means: a name, a path, or a Pinned.
// If it cannot, it reports why.
func (ld *loader) follow(reference *yamlfile.Node, from file) (file, bool) {
	switch reference.Kind {
	case yamlfile.Mapping:
		return ld.followPinned(reference, from)
	case yamlfile.Scalar:
		f, err := ld.openBase(reference.Value, from)
		if err != nil {
			ld.report(reference.Pos, "%v", err)
		}
		return f, err == nil
	case yamlfile.Broken:
	default:
		ld.report(reference.Pos, "this must be a recipe's name, its path, or {git: URL, commit: FULL_ID, path: FILE}")
	}
	return file{}, false
}

func (ld *loader) openBase(nameOrPath string, child file) (file, error) {
	if looksRemote(nameOrPath) {
		return file{}, errors.New("a recipe of another repository is written {git: URL, commit: FULL_ID, path: FILE}")
	}
	if IsPath(nameOrPath) {
		return child.follow(nameOrPath)
	}
	visible := ld.library.seenFrom(child)
	below := visible.below(nameOrPath, child)
	f, err := below.lookup(nameOrPath)
	if _, unknown := errors.AsType[*unknownError](err); unknown && len(below.Sources) < len(visible.Sources) {
		return f, fmt.Errorf("this recipe refers to its own name, and there is no other beneath it: %w", err)
	}
	return f, err
}
