package linter

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/base/filetext"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/patch"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/schema"
)

// Lacking returns the files of a subject that a folder does not have as the subject shows them, each line at its own number.
// It serves subjects with no revision that git could compare. hide hides secrets as they were hidden in the subject.
func Lacking(dir string, s schema.Subject, hide func(string) string) (names []string, err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	for _, file := range s.Files {
		if strings.HasPrefix(file.Change, string(patch.Deleted)) {
			continue
		}
		hunks := file.Text
		if s.Kind != schema.SubjectDiff {
			hunks = patch.Addition(hunks)
		}
		content, isLink, err := git.ReadWorking(root, file.Path, subject.MaxBytes)
		text, _ := content.Text()
		if errors.Is(err, filetext.ErrNotRegular) || isLink && (s.Kind != schema.SubjectDiff || file.Change == Rewritten) {
			continue // a submodule, or a link that was named and is shown as the file that it leads to
		}
		if err != nil || !shows(hunks, text, text) && !shows(hunks, text, hide(text)) {
			names = append(names, file.Path)
		}
	}
	return names, nil
}

// shows reports whether a text has the new side of each hunk in its place. Each line may be as it is in hidden.
func shows(hunks, text, hidden string) bool {
	plain, screened := slices.Collect(strings.Lines(text)), slices.Collect(strings.Lines(hidden))
	is := func(lines []string, at int, want string) bool {
		return at >= 0 && at < len(lines) && strings.Trim(lines[at], "\ufeff\r\n") == strings.Trim(want, "\ufeff\r")
	}
	// side returns how many lines one side of a hunk has, or -1 if the text does not have them.
	side := func(hunk patch.Hunk, without byte) (count int) {
		for _, line := range hunk.Lines {
			if at := hunk.Lines[0].New - 1 + count; line.Op != without {
				if count++; !is(plain, at, line.Text) && !is(screened, at, line.Text) {
					return -1
				}
			}
		}
		return count
	}
	return !slices.ContainsFunc(patch.Hunks(hunks), func(hunk patch.Hunk) bool {
		// What a removal at a hunk's end leaves is there before it too.
		now := side(hunk, patch.Removed)
		return now < 0 || side(hunk, patch.Added) > now
	})
}

// Renumbered returns those of a folder's files that hold a character at which some linters end a line, and git does not.
// It also returns the links, whose one line in git is not what a linter reads, and the files that cannot be read.
func Renumbered(dir string, names []string) []string {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return names
	}
	defer root.Close()
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		content, isLink, err := git.ReadWorking(root, name, subject.MaxBytes)
		text, _ := content.Text()
		return err == nil && !isLink && !strings.ContainsAny(text, "\r\u0085\u2028\u2029")
	})
}

// Remains reports whether a folder has a file under just this name, and not by way of a link.
func Remains(dir, name string) bool {
	file := filepath.Join(disk.Real(dir), name)
	info, err := os.Lstat(file)
	return err == nil && !info.IsDir() && disk.Real(filepath.Dir(file)) == filepath.Dir(file)
}
