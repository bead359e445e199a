package subject

import (
	"fmt"
	"strings"

	"example.com/prr/internal/base/filetext"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/patch"
	"example.com/prr/schema"
)

const (
	maxBytes = 64 << 20
	maxFiles = 20_000
	// maxLines bounds the work on very short lines. Ordinary text reaches maxBytes first.
	maxLines = 2_000_000

	narrower = "name fewer paths, or list generated files in the recipe's subject.exclude"
)

// The errors for a subject past its limits.
var (
	ErrTooLarge     = fmt.Errorf("the subject is larger than the limit of %d MiB; %s", maxBytes>>20, narrower)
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
	case size > maxBytes:
		return ErrTooLarge
	case len(s.Files) > maxFiles:
		return ErrTooManyFiles
	case lines > maxLines:
		return errTooManyLines
	}
	return nil
}

// exclusion returns why the rules leave a file out, or "". A glob that matches a folder takes all of it.
func exclusion(rules schema.SubjectRules, name string) string {
	for _, glob := range rules.Exclude {
		if matchesFileOrFolder(strings.Trim(strings.TrimPrefix(glob.Value, "./"), "/"), name) {
			return reasonExcluded + glob.Value
		}
	}
	return ""
}

// ByRule reports whether a file was skipped because the rules exclude it.
func ByRule(skip schema.Skip) bool { return strings.HasPrefix(skip.Reason, reasonExcluded) }

// changeExclusion leaves a renamed file out only if both its names are, so that a move cannot hide a change.
func changeExclusion(rules schema.SubjectRules, f patch.File) string {
	if f.OldPath != "" && exclusion(rules, f.OldPath) == "" {
		return ""
	}
	return exclusion(rules, f.Path)
}

// unreviewable returns the entry for content that cannot be reviewed, if this is such.
func unreviewable(name string, c git.Stored) (schema.Skip, bool) {
	switch binary := c.Binary(); {
	case c.Err != nil:
		return unreadable(name, c.Err), true
	case binary && (c.Encrypted || filetext.ShouldBeText(name, c.Data)):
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

func lfsSkip(name string) schema.Skip {
	return schema.Skip{Path: name, Reason: reasonLFS, Gap: !filetext.NamedAsData(name)}
}

// Excluded reports whether the rules leave a file out.
func Excluded(rules schema.SubjectRules, name string) bool { return exclusion(rules, name) != "" }
