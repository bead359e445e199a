package memory

import (
	"slices"
	"strings"

	"example.com/prr/internal/repo/patch"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/schema"
)

func (c Code) excludes(path string) bool { return path != "" && subject.Excluded(c.Rules, path) }

// lacks reports whether a file could be part of the subject and is not.
func (c Code) lacks(path string) bool {
	return (c.Subject.Kind == schema.SubjectFiles || c.isGitDiff()) && c.omits(path)
}

// omits reports whether the subject says nothing of a file or a folder.
func (c Code) omits(path string) bool {
	s := c.Subject
	return path != "" && path != "." &&
		!slices.ContainsFunc(s.Files, func(f schema.File) bool { return strings.HasPrefix(f.Path+"/", path+"/") || f.OldPath == path }) &&
		!slices.ContainsFunc(s.Skipped, func(skip schema.Skip) bool { return skip.Path == path })
}

// shows reports whether a file is one of the subject's, and not skipped.
func (c Code) shows(path string) bool {
	return slices.ContainsFunc(c.Subject.Files, func(f schema.File) bool { return f.Path == path })
}

// wasReviewed reports whether the last complete review has a record of a file.
func (c Code) wasReviewed(path string) bool {
	return slices.ContainsFunc(c.reviewed, func(f schema.ReviewedFile) bool { return f.Path == path })
}

// undone reports whether a file has left the subject because it is as on the base again, and not
// because this review is of fewer files.
func (c Code) undone(path string) bool {
	if !c.isGitDiff() || slices.ContainsFunc(c.Subject.Skipped, func(s schema.Skip) bool { return s.Path == path }) {
		return false
	}
	before, existed := c.Files.Read(path, true)
	after, exists := c.Files.Read(path, false)
	if before != after || existed != exists {
		return false
	}
	// Texts say nothing of modes, and nothing at all of a binary file or a folder.
	e := c.sinceBase()
	for changed := range e {
		if strings.HasPrefix(changed+"/", path+"/") {
			return false
		}
	}
	return e != nil || !exists || after != ""
}

// stillHas reports whether the subject has a file and does not delete it, which tells an empty one from one that is gone.
func (c Code) stillHas(path string) bool {
	return slices.ContainsFunc(c.Subject.Files, func(f schema.File) bool { return f.Path == path && !strings.HasPrefix(f.Change, string(patch.Deleted)) })
}

// leavesOut reports whether a file could be part of the subject and is not, since this review is of other files.
func (c Code) leavesOut(path string) bool {
	if !c.lacks(path) {
		return false
	}
	_, exists := c.Files.Read(path, false)
	return (exists || c.isGitDiff()) && !c.undone(path)
}
