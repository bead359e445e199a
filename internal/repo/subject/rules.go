package subject

import (
	"cmp"
	"fmt"
	"strings"

	"example.com/prr/internal/base/filetext"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/patch"
	"example.com/prr/schema"
)

const (
	// MaxBytes bounds a subject, and so each of its files.
	MaxBytes = 64 << 20
	maxFiles = 20_000
	// maxLines bounds the work on very short lines. Ordinary text reaches MaxBytes first.
	maxLines = 2_000_000

	narrower = "name fewer paths, or list generated files in the recipe's subject.exclude"
)

// The errors for a subject past its limits.
var (
	ErrTooLarge     = fmt.Errorf("the subject is larger than the limit of %d MiB; %s", MaxBytes>>20, narrower)
	ErrTooManyFiles = fmt.Errorf("the subject has more than the limit of %d files; %s", maxFiles, narrower)
	errTooManyLines = fmt.Errorf("the subject has more than the limit of %d lines; %s", maxLines, narrower)
)

// The reasons for which files are skipped.
const (
	reasonExcluded  = "excluded by "
	reasonBinary    = "binary"
	reasonDisguised = "binary content in a file that should be text"
	reasonLFS       = "stored in Git LFS"
	reasonSubmodule = "submodule"
	reasonNested    = "another git repository"
)

var reasonTooLarge = fmt.Sprintf("larger than %d MiB", filetext.MaxBytes>>20)

func checkLimits(s schema.Subject) error {
	size, lines := len(s.Text), strings.Count(s.Text, "\n")
	for _, f := range s.Files {
		size, lines = size+len(f.Text), lines+strings.Count(f.Text, "\n")
	}
	switch {
	case size > MaxBytes:
		return ErrTooLarge
	case len(s.Files) > maxFiles:
		return ErrTooManyFiles
	case lines > maxLines:
		return errTooManyLines
	}
	return nil
}

// exclusion returns why the rules leave a file out, or "". A glob that matches a folder takes all of it,
// and one that ends in / or /** matches only folders. A name that ends in a slash is a folder's.
func exclusion(rules schema.SubjectRules, name string) string {
	for _, glob := range rules.Exclude {
		pattern, matched := cleanGlob(glob.Value), strings.TrimSuffix(name, "/")
		if strings.HasSuffix(glob.Value, "/") || strings.HasSuffix(pattern, "/**") {
			matched = name[:max(strings.LastIndexByte(name, '/'), 0)]
		}
		if matchesFileOrFolder(pattern, matched) {
			return reasonExcluded + glob.Value
		}
	}
	return ""
}

// ByRule reports whether a file was skipped because the rules exclude it.
func ByRule(skip schema.Skip) bool { return strings.HasPrefix(skip.Reason, reasonExcluded) }

// changeExclusion leaves a renamed file out only if both its names are, so that a move cannot hide a change.
func changeExclusion(rules schema.SubjectRules, f patch.File) string {
	slash := ""
	if isSubmodule(f) {
		slash = "/"
	}
	if f.Status == patch.Renamed && exclusion(rules, f.OldPath+slash) == "" {
		return ""
	}
	return exclusion(rules, f.Path+slash)
}

// isSubmodule goes by the hunks too, since a supplied patch can claim any mode.
func isSubmodule(f patch.File) bool {
	for line := range strings.Lines(f.Hunks) {
		if !strings.HasPrefix(line, "@@") && !strings.HasPrefix(line[1:], "Subproject commit ") {
			return false
		}
	}
	return cmp.Or(f.NewMode, f.OldMode) == patch.ModeSubmodule && cmp.Or(f.OldMode, f.NewMode) == patch.ModeSubmodule
}

// unreviewable returns the entry for content that cannot be reviewed, if this is such.
func unreviewable(name string, c git.Stored) (schema.Skip, bool) {
	switch binary := c.Binary(); {
	case c.Err != nil:
		return unreadable(name, c.Err), true
	case c.Encrypted, binary && filetext.ShouldBeText(name, c.Data):
		return schema.Skip{Path: name, Reason: reasonDisguised, Gap: true}, true
	case binary:
		return schema.Skip{Path: name, Reason: reasonBinary}, true
	case !c.Whole():
		return schema.Skip{Path: name, Reason: reasonTooLarge, Gap: true}, true
	case len(c.Data) < filetext.SampleBytes && git.IsLFSPointer(string(c.Data)):
		return lfsSkip(name), true
	}
	return schema.Skip{}, false
}

// becomesText reports whether a filter makes text of a file that is binary in the folder, as one that dumps a database does.
func becomesText(name string, stored git.Stored) bool {
	skip, ok := unreviewable(name, stored)
	return !ok || skip.Reason == reasonTooLarge
}

func isBinary(skip schema.Skip) bool {
	return skip.Reason == reasonBinary || skip.Reason == reasonDisguised
}

func lfsSkip(name string) schema.Skip {
	return schema.Skip{Path: name, Reason: reasonLFS, Gap: !filetext.NamedAsData(name)}
}

// Excluded reports whether the rules leave a file out.
func Excluded(rules schema.SubjectRules, name string) bool { return exclusion(rules, name) != "" }
