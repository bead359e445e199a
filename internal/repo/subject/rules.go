package subject

import (
	"fmt"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"example.com/prr/internal/base/filetext"
	"example.com/prr/internal/repo/patch"
	"example.com/prr/schema"
)

const (
	maxBytes = 64 << 20
	maxFiles = 20_000

	narrower = "name fewer paths, or list generated files in the recipe's subject.exclude"
)

// The errors for a subject past its limits.
var (
	ErrTooLarge     = fmt.Errorf("the subject is larger than the limit of %d MiB; %s", maxBytes>>20, narrower)
	ErrTooManyFiles = fmt.Errorf("the subject has more than the limit of %d files; %s", maxFiles, narrower)
)

// The reasons for which files are skipped.
const (
	reasonBinary    = "binary"
	reasonDisguised = "binary content in a file that should be text"
	reasonSubmodule = "submodule"
	reasonNested    = "another git repository"
)

var reasonTooLarge = fmt.Sprintf("larger than %d MiB", filetext.MaxBytes>>20)

func checkLimits(s schema.Subject) error {
	size := len(s.Text)
	for _, f := range s.Files {
		size += len(f.Text)
	}
	switch {
	case size > maxBytes:
		return ErrTooLarge
	case len(s.Files) > maxFiles:
		return ErrTooManyFiles
	}
	return nil
}

// exclusion returns why the rules leave a file out, or "". A glob that matches a folder takes all of it.
func exclusion(rules schema.SubjectRules, name string) string {
	for _, glob := range rules.Exclude {
		pattern := strings.Trim(strings.TrimPrefix(glob.Value, "./"), "/")
		for end := len(name); end > 0; end = strings.LastIndexByte(name[:end], '/') {
			if doublestar.MatchUnvalidated(pattern, name[:end]) {
				return "excluded by " + glob.Value
			}
		}
	}
	return ""
}

// changeExclusion leaves a renamed file out only if both its names are, so that a move cannot hide a change.
func changeExclusion(rules schema.SubjectRules, f patch.File) string {
	if f.OldPath != "" && exclusion(rules, f.OldPath) == "" {
		return ""
	}
	return exclusion(rules, f.Path)
}

// unreviewable returns the entry for content that cannot be reviewed, if this is such.
func unreviewable(name string, c filetext.Content) (schema.Skip, bool) {
	switch binary := c.Binary(); {
	case binary && filetext.ShouldBeText(name, c.Data):
		return schema.Skip{Path: name, Reason: reasonDisguised, Gap: true}, true
	case binary:
		return schema.Skip{Path: name, Reason: reasonBinary}, true
	case !c.Whole():
		return schema.Skip{Path: name, Reason: reasonTooLarge, Gap: true}, true
	}
	return schema.Skip{}, false
}
