package subject

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/base/filetext"
	"example.com/prr/internal/repo/patch"
	"example.com/prr/schema"
)

// savedPatches makes one diff of files that are all patches, or words that go with them, such as a cover letter.
func (r *resolver) savedPatches(s schema.Subject) (schema.Subject, bool, error) {
	var all patch.Patch
	var broken error
	for _, f := range s.Files {
		p, ok, err := asPatch(f.Text)
		// A script can be written to read as a patch.
		isSource := filetext.ShouldBeText(f.Path, nil) && (!strings.EqualFold(path.Ext(f.Path), ".txt") || readByTools(f.Path))
		if isSource || !ok && err == nil && p.Prose == "" && strings.TrimSpace(f.Text) != "" {
			return s, false, nil
		}
		if strings.TrimSpace(f.Text) == "" {
			s.Skipped = append(slices.Clip(s.Skipped), schema.Skip{Path: f.Path, Reason: "an empty patch", Gap: true})
		}
		if err != nil && broken == nil {
			broken = fmt.Errorf("%s: %w", shown(f.Path), err)
		}
		all.Files, all.Prose = append(all.Files, p.Files...), all.Prose+p.Prose
		all.BareMerges = append(all.BareMerges, p.BareMerges...)
	}
	diff := fromPatch(all, r.Rules)
	diff.Title, diff.Text, diff.Skipped = s.Title, paragraphs(s.Text, diff.Text), slices.Concat(diff.Skipped, s.Skipped)
	return diff, len(all.Files) > 0 || broken != nil, broken
}

// readByTools reports whether a .txt file is one that a build acts on.
func readByTools(name string) bool {
	return slices.ContainsFunc([]string{"cmakelists", "requirements", "constraints", "conanfile"}, func(word string) bool {
		return strings.Contains(strings.ToLower(name), word)
	})
}

// opensAsPatch reports whether a regular file starts as the output of git or diff does.
func opensAsPatch(absolute string) bool {
	text, _ := startOf(absolute).Text()
	return patch.Opens(patch.Uncolour(text))
}

// startOf returns nothing of a file that cannot be read.
func startOf(absolute string) filetext.Content {
	start, _ := filetext.Read(os.DirFS(filepath.Dir(absolute)), filepath.Base(absolute), filetext.SampleBytes)
	return start
}
