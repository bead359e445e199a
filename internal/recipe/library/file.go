package library

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/recipe/yamlfile"
)

// file is a text that was read, and the place that its own references start from.
type file struct {
	// name is what positions call it.
	name, text, origin string
	// root holds the only files that it may refer to, and path is its own path in root.
	root fs.FS
	path string
	// label gives the name of another path in root.
	label func(path string) string
	// commit and remote are as in its Source.
	commit string
	remote bool
}

// is reports whether two files are one, which may have been reached both by name and by path.
func (f file) is(other file) bool {
	return f.text == other.text && f.commit == other.commit &&
		(f.path == other.path || path.Base(f.path) == path.Base(other.path) && os.SameFile(f.parent(), other.parent()))
}

// parent returns the folder that holds a file, or nil.
func (f file) parent() fs.FileInfo {
	if f.root == nil {
		return nil
	}
	info, _ := fs.Stat(f.root, path.Dir(f.path))
	return info
}

// Folder returns a folder on disk as files that no path or symbolic link can lead out of.
// It holds nothing open, and the folder need not exist.
func Folder(dir string) fs.FS { return folder(dir) }

type folder string

func (dir folder) Open(name string) (fs.File, error) {
	root, err := os.OpenRoot(string(dir))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.FS().Open(name)
}

// Stat does not open the file, which for a named pipe would wait for ever.
func (dir folder) Stat(name string) (fs.FileInfo, error) {
	root, err := os.OpenRoot(string(dir))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return fs.Stat(root.FS(), name)
}

func (s Source) open(at string) (file, error) {
	top := file{origin: s.Origin, root: s.FS, path: ".", label: func(at string) string { return s.Label + at }, commit: s.commit, remote: s.remote}
	return top.follow(at)
}

// follow reads the file that a path written in f refers to.
func (f file) follow(reference string) (file, error) {
	if f.root == nil {
		return file{}, readError(reference, fs.ErrNotExist)
	}
	if strings.TrimSpace(reference) == "" {
		return file{}, errors.New("the path is empty")
	}
	slashed := strings.ReplaceAll(reference, `\`, "/")
	if path.IsAbs(slashed) || filepath.VolumeName(reference) != "" {
		return file{}, fmt.Errorf("%q is an absolute path; write it relative to this file", reference)
	}
	f.path = path.Join(path.Dir(f.path), slashed)
	if !fs.ValidPath(f.path) {
		return file{}, fmt.Errorf("%q is outside the repository or folder that the recipe may read", reference)
	}
	f.name = f.label(f.path)
	info, err := fs.Stat(f.root, f.path)
	if errors.Is(err, fs.ErrNotExist) {
		if nearest := f.nearest(); nearest != "" {
			return file{}, fmt.Errorf("%w; did you mean %q?", readError(f.name, err), path.Join(path.Dir(slashed), nearest)) //nolint:revive,staticcheck // it ends in a question
		}
	}
	if err != nil {
		return file{}, readError(f.name, err)
	}
	if !info.Mode().IsRegular() {
		return file{}, fmt.Errorf("cannot read %s: it is not a regular file", f.name)
	}
	if f.text, err = readText(f.root.Open(f.path)); err != nil {
		return file{}, readError(f.name, err)
	}
	return f, nil
}

// nearest returns the name in its folder that a missing file was most likely meant to be, or "".
func (f file) nearest() string {
	entries, _ := fs.ReadDir(f.root, path.Dir(f.path)) // only for a hint
	var stems []string
	for _, entry := range entries {
		if stem, same := strings.CutSuffix(entry.Name(), path.Ext(f.path)); same && entry.Name() != path.Base(f.path) {
			stems = append(stems, stem)
		}
	}
	if stem := plaintext.Nearest(strings.TrimSuffix(path.Base(f.path), path.Ext(f.path)), stems); stem != "" {
		return stem + path.Ext(f.path)
	}
	return ""
}

// openDisk reads a file that the user named, wherever it is. Only its references are confined.
func openDisk(typed string) (file, error) {
	text, err := readText(os.Open(typed))
	if err != nil {
		return file{}, readError(typed, err)
	}
	typedDir, _ := filepath.Split(typed) // Dir would resolve ".." before the link that it follows
	dir, err := realPath(typedDir)
	if err != nil {
		return file{}, readError(typed, err)
	}
	top := boundary(dir)
	inside, err := filepath.Rel(top, dir)
	if err != nil {
		return file{}, readError(typed, err)
	}
	label := func(at string) string {
		// Both paths are relative and clean, so this cannot fail.
		relative, _ := filepath.Rel(inside, filepath.FromSlash(at))
		name := filepath.Join(typedDir, relative)
		got, _ := realPath(filepath.Dir(name))
		if want, _ := realPath(filepath.Join(top, path.Dir(at))); got != want { // ".." came after a link
			return filepath.Join(top, at)
		}
		return name
	}
	at := path.Join(filepath.ToSlash(inside), filepath.Base(typed))
	return file{name: typed, text: text, origin: OriginPath, root: Folder(top), path: at, label: label}, nil
}

// boundary returns the folder that a recipe in dir may read: its repository, else the working folder
// if that holds it, else dir.
func boundary(dir string) string {
	for at := dir; ; at = filepath.Dir(at) {
		// A .prr that is a submodule belongs to the repository around it, as it does when a recipe is run by name.
		if isRepository(at) && (filepath.Base(at) != path.Dir(RecipeDir) || !isRepository(filepath.Dir(at))) {
			return at
		}
		if at == filepath.Dir(at) {
			break
		}
	}
	if working, err := realPath("."); err == nil {
		if _, inside := disk.Within(working, dir); inside {
			return working
		}
	}
	return dir
}

func isRepository(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

func realPath(dir string) (string, error) {
	if !filepath.IsAbs(dir) {
		working, err := os.Getwd()
		if err != nil {
			return "", err
		}
		// Not Join, which would resolve ".." before the symbolic links that it follows.
		dir = working + string(filepath.Separator) + dir
	}
	return filepath.EvalSymlinks(dir)
}

// readText reads the text of a file, given the results of opening it.
func readText(f io.ReadCloser, err error) (string, error) {
	if err != nil {
		return "", err
	}
	defer f.Close()
	data, err := yamlfile.Read(f)
	if err != nil {
		return "", err
	}
	return yamlfile.Text(data)
}

// readError names a file as the user knows it, in place of the system call and its path.
func readError(name string, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = fs.ErrNotExist
	}
	return fmt.Errorf("cannot read %s: %w", name, err)
}
