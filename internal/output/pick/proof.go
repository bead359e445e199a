package pick

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/review/proof"
	"example.com/prr/schema"
)

// HasTestedFix reports whether a finding comes with a test and a fix that ApplyProof can write.
func HasTestedFix(f schema.Finding) bool {
	return f.Proof == schema.Reproduced && len(f.Reproduction.Tests) > 0 && len(f.Reproduction.Fix) > 0
}

// rewrite is a file's next content. before is nil if it is new.
type rewrite struct {
	name          string
	before, after []byte
}

// ApplyProof writes a finding's test and its tested fix into the files under dir: all of it, or with
// an error none. It returns the files that it wrote, which are none if all was there already.
func ApplyProof(dir string, r schema.Reproduction) ([]string, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	tests, err := missingTests(root, r.Tests)
	if err != nil {
		return nil, err
	}
	if isApplied(root, r.Fix, len(tests) == 0) {
		return writeAll(root, tests)
	}
	fixed, err := edited(root, r.Fix)
	if err != nil {
		return nil, err
	}
	return writeAll(root, append(tests, fixed...))
}

// missingTests returns the files of a test that are not there yet. It never replaces one.
func missingTests(root *os.Root, tests []schema.TestFile) (missing []rewrite, err error) {
	for _, test := range tests {
		if err := checkInside(root, test.Path); err != nil {
			return nil, err
		}
		switch there, err := root.ReadFile(test.Path); {
		case errors.Is(err, fs.ErrNotExist):
			missing = append(missing, rewrite{name: test.Path, after: []byte(test.Content)})
		case err != nil:
			return nil, err
		case plaintext.Decode(there) != plaintext.Decode([]byte(test.Content)):
			return nil, fmt.Errorf("%s is there already, and is not this test", test.Path)
		}
	}
	return missing, nil
}

func unix(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// isApplied undoes the edits in memory, last first. Each new text must be there, and its old text nowhere else.
// Unless the test is there to vouch for it, a new text that is empty or repeated could be chance.
func isApplied(root *os.Root, fix []schema.FixEdit, hasTest bool) bool {
	texts := map[string]string{}
	for _, edit := range slices.Backward(fix) {
		text, read := texts[edit.Path]
		if !read {
			file, err := readSource(root, edit.Path)
			if err != nil {
				return false
			}
			text = unix(strings.Join(file.lines, ""))
		}
		old, replacement := unix(edit.Old), unix(edit.New)
		copies := strings.Count(text, replacement)
		if copies == 0 || copies > 1 && !hasTest || strings.Contains(text, old) && !strings.Contains(replacement, old) {
			return false
		}
		if copies == 1 {
			text = strings.Replace(text, replacement, old, 1)
		}
		texts[edit.Path] = text
	}
	return true
}

// edited makes the edits in memory, in order.
func edited(root *os.Root, fix []schema.FixEdit) (rewrites []rewrite, err error) {
	var files []*source
	for _, edit := range fix {
		i := slices.IndexFunc(files, func(file *source) bool { return file.name == edit.Path })
		if i < 0 {
			if err := checkInside(root, edit.Path); err != nil {
				return nil, err
			}
			file, err := readSource(root, edit.Path)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", edit.Path, err)
			}
			i, files, rewrites = len(files), append(files, file), append(rewrites, rewrite{name: edit.Path, before: file.bytes()})
		}
		before := strings.Join(files[i].lines, "")
		text, err := proof.Edit(edit).Apply(before)
		if insertsAgain := edit.New != edit.Old && strings.Contains(edit.New, edit.Old) && strings.Contains(unix(before), unix(edit.New)); err != nil || insertsAgain {
			return nil, fmt.Errorf("%s has changed since the review, and no longer holds the text that the fix replaces exactly once", edit.Path)
		}
		files[i].lines = slices.Collect(strings.Lines(text))
		rewrites[i].after = files[i].bytes()
	}
	return rewrites, nil
}

// checkInside refuses a path that leaves the working tree, enters .git or goes through a link.
func checkInside(root *os.Root, name string) error {
	if !fs.ValidPath(name) || !filepath.IsLocal(name) || slices.Contains(strings.Split(strings.ToLower(filepath.ToSlash(name)), "/"), ".git") {
		return fmt.Errorf("%s is outside the working tree", name)
	}
	for at := name; at != "."; at = path.Dir(at) {
		if info, err := root.Lstat(at); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return fmt.Errorf("%s is a link", at)
		}
	}
	return nil
}

// writeAll puts back what it has written if a later file fails.
func writeAll(root *os.Root, rewrites []rewrite) (names []string, err error) {
	const anyFolder = 0o777 // less the umask
	for i, next := range rewrites {
		if err = root.MkdirAll(path.Dir(next.name), anyFolder); err == nil {
			err = disk.Replace(root, next.name, next.after)
		}
		if err == nil {
			names = append(names, next.name)
			continue
		}
		for _, done := range rewrites[:i] {
			if done.before == nil {
				err = errors.Join(err, root.Remove(done.name))
			} else {
				err = errors.Join(err, disk.Replace(root, done.name, done.before))
			}
		}
		return nil, err
	}
	return names, nil
}
