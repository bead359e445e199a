package proof

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"example.com/prr/internal/base/disk"
)

const (
	maxTests, maxEdits = 20, 100
	maxName            = 200
)

// change is made to a checkout before a run.
type change interface{ writeTo(dir string) error }

// removal takes files away.
type removal files

func (r removal) writeTo(dir string) (err error) {
	for name := range r {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, name)))
	}
	return err
}

// files maps paths, from the top of the checkout, to the content that they are to have.
type files map[string]string

// writeTo is safe only for paths that plainPath gave, in a folder where nothing has run yet.
func (f files) writeTo(dir string) error {
	for name, content := range f {
		name = filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), disk.DirMode), os.WriteFile(name, []byte(content), disk.FileMode)); err != nil {
			return err
		}
	}
	return nil
}

// plainPath cleans a path that a model gave, and refuses one that is not simply a file's place in dir.
func plainPath(dir, given string) (name string, exists bool, err error) {
	name = path.Clean(given)
	if name == "." || !filepath.IsLocal(name) || strings.Contains("/"+strings.ToLower(name)+"/", "/.git/") {
		return "", false, fmt.Errorf("%q is not a path within the repository", given)
	}
	// A runner would take some of these for a pattern, or for the name of one test.
	if len(name) > maxName || strings.ContainsAny(name, `\:*?`) || strings.ContainsFunc(name, unicode.IsControl) {
		return "", false, fmt.Errorf("%q is not a plain path", given)
	}
	for part := name; part != "."; part = path.Dir(part) {
		info, err := os.Lstat(filepath.Join(dir, part))
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err == nil && !isListed(filepath.Join(dir, part)):
			return "", false, fmt.Errorf("%s is spelled in another way in the repository", part)
		case err == nil && part == name && info.Mode().IsRegular():
			exists = true
		case err != nil || part == name || !info.IsDir():
			return "", false, fmt.Errorf("%s is a folder or a link, or lies under a link or a file", name)
		}
	}
	return name, exists, nil
}

// isListed is false where the file system has matched a name by ignoring its case or its Unicode form.
func isListed(name string) bool {
	entries, _ := os.ReadDir(filepath.Dir(name)) // what cannot be listed is refused
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == filepath.Base(name) })
}

// testFiles checks where the tests go. A stored test may replace a file, since the author may have added it by now.
func (b *Bench) testFiles(tests []Test, mayReplace bool) (files, error) {
	if len(tests) == 0 || len(tests) > maxTests {
		return nil, fmt.Errorf("give from 1 to %d files of tests", maxTests)
	}
	written := files{}
	for _, test := range tests {
		name, exists, err := plainPath(b.clean.Dir(), test.Path)
		switch {
		case err != nil:
			return nil, err
		case !b.policy.isTest(name):
			return nil, fmt.Errorf("a test may not be written at %s; its path must match %s", name, strings.Join(b.policy.Tests, " or "))
		case slices.ContainsFunc(b.policy.Confine.Read, func(folder string) bool { return strings.HasPrefix(name, path.Clean(folder)+"/") && b.mounts(folder) }):
			return nil, fmt.Errorf("%s is in a folder that may only be read; put it elsewhere", name)
		case exists && !mayReplace:
			return nil, fmt.Errorf("%s exists; put the test in a new file", name)
		}
		for other := range written {
			if a, b := strings.ToLower(name+"/"), strings.ToLower(other+"/"); strings.HasPrefix(a, b) || strings.HasPrefix(b, a) {
				return nil, fmt.Errorf("%s and %s cannot both be written", other, name)
			}
		}
		written[name] = test.Content
	}
	return written, nil
}

// mounts reports whether a folder in read is shown in place of the checkout's own.
func (b *Bench) mounts(folder string) bool {
	tracked, _ := os.ReadDir(filepath.Join(b.clean.Dir(), folder)) // a missing folder has no files
	return len(b.policy.Confine.Prefix) == 0 && len(tracked) == 0
}

// fixedFiles returns the files that the fix edits, before it and after it.
func (b *Bench) fixedFiles(fix []Edit) (before, after files, err error) {
	if len(fix) == 0 || len(fix) > maxEdits {
		return nil, nil, fmt.Errorf("give a fix of from 1 to %d edits", maxEdits)
	}
	before, after = files{}, files{}
	for _, edit := range fix {
		name, exists, err := plainPath(b.clean.Dir(), edit.Path)
		switch {
		case err != nil:
			return nil, nil, err
		case b.policy.isTest(name):
			return nil, nil, fmt.Errorf("the fix may not touch %s, which is a test", name)
		case b.policy.isInCommand(name):
			return nil, nil, fmt.Errorf("the fix may not touch %s, which the test command names", name)
		case !exists:
			return nil, nil, fmt.Errorf("the fix edits %s, which does not exist", name)
		}
		if _, read := before[name]; !read {
			data, err := disk.ReadFile(filepath.Join(b.clean.Dir(), name))
			if err != nil {
				return nil, nil, fmt.Errorf("%s cannot be read", name)
			}
			before[name], after[name] = string(data), string(data)
		}
		if after[name], err = edit.Apply(after[name]); err != nil {
			return nil, nil, err
		}
	}
	return before, after, nil
}

// Apply returns a file's text with the edit made. In a file whose lines all end in CRLF, so do the edit's.
func (e Edit) Apply(text string) (string, error) {
	if lines := strings.Count(text, "\n"); lines > 0 && lines == strings.Count(text, "\r\n") {
		crlf := strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n")
		e.Old, e.New = crlf.Replace(e.Old), crlf.Replace(e.New)
	}
	switch first := strings.Index(text, e.Old); {
	case e.Old == "" || first < 0:
		return "", fmt.Errorf("%s does not have the old text; copy it exactly", e.Path)
	case first != strings.LastIndex(text, e.Old):
		return "", fmt.Errorf("%s has the old text more than once; give more of it", e.Path)
	}
	return strings.Replace(text, e.Old, e.New, 1), nil
}
