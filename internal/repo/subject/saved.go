package subject

import (
	"cmp"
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
	var broken, stray, empty error
	for _, f := range s.Files {
		p, ok, err := savedPatch(f.Path, f.Text)
		if !ok {
			return s, false, nil
		}
		if strings.TrimSpace(f.Text) == "" {
			s.Skipped = append(slices.Clip(s.Skipped), schema.Skip{Path: f.Path, Reason: "an empty patch", Gap: true})
			if isPatchName(f.Path) {
				empty = fmt.Errorf("there is no text to review in %s: it is empty", shown(f.Path))
			}
		}
		if err != nil && broken == nil {
			broken = fmt.Errorf("%s: %w", shown(f.Path), err)
		}
		if p.Stray != nil {
			stray = fmt.Errorf("%s: %w", shown(f.Path), p.Stray)
		}
		all.Files, all.Prose = append(all.Files, p.Files...), all.Prose+p.Prose
		all.BareMerges = append(all.BareMerges, p.BareMerges...)
	}
	if len(all.Files) > 0 {
		broken = cmp.Or(broken, stray)
	} else {
		broken = cmp.Or(broken, empty)
	}
	diff := fromPatch(all, r.root, r.Rules)
	diff.Title, diff.Text, diff.Skipped = s.Title, paragraphs(s.Text, diff.Text), slices.Concat(diff.Skipped, s.Skipped)
	return diff, len(all.Files) > 0 || broken != nil, broken
}

// savedPatch reads a file as it would be read from a pipe. It is ok if it is a patch, whole or not, a cover letter, or empty.
func savedPatch(name, text string) (p patch.Patch, ok bool, err error) {
	if isSourceName(name) {
		return p, false, nil // a script can be written to read as a patch
	}
	p, ok, err = asPatch(text)
	return p, ok || err != nil || p.Prose != "" || strings.TrimSpace(text) == "", err
}

func isSourceName(name string) bool {
	return filetext.ShouldBeText(name, nil) && (!strings.EqualFold(path.Ext(name), ".txt") || readByTools(name))
}

// warnOfUnreadPatch names the first file that the user typed and may have meant as a patch.
func (r *resolver) warnOfUnreadPatch(files []schema.File, typed, excluded []string) {
	for _, f := range files {
		if slices.Contains(typed, f.Path) && !slices.Contains(excluded, f.Path) && !isSourceName(f.Path) && patch.Resembles(f.Text) {
			r.warn(f.Path, notAPatch)
			return
		}
	}
}

// readByTools reports whether a .txt file is one that a build acts on.
func readByTools(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc([]string{"cmakelists", "requirements", "constraints", "conanfile"}, func(word string) bool {
		return strings.Contains(path.Base(name), word) || strings.Contains("/"+name, "/"+word+"/")
	})
}

// holdsPatch reports whether a file is named as a patch, reads as one, or is a pipe, which cannot be looked into.
func holdsPatch(absolute string) bool {
	if info, err := os.Stat(absolute); isPatchName(absolute) || err == nil && info.Mode()&os.ModeNamedPipe != 0 {
		return true
	}
	text, _ := startOf(absolute, filetext.MaxBytes).Text()
	return readsAsPatch(filepath.Base(absolute), text)
}

func readsAsPatch(name, text string) bool {
	_, ok, _ := savedPatch(name, text)
	return ok && strings.TrimSpace(text) != ""
}

func isPatchName(name string) bool {
	return slices.Contains([]string{".patch", ".diff"}, filepath.Ext(name))
}

// startOf returns nothing of a file that cannot be read.
func startOf(absolute string, size int64) filetext.Content {
	start, _ := filetext.Read(os.DirFS(filepath.Dir(absolute)), filepath.Base(absolute), size)
	return start
}
