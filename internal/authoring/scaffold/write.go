// Package scaffold writes the first files of a policy, and of a new recipe. It never replaces a file.
package scaffold

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"

	"example.com/prr/internal/app"
	"example.com/prr/internal/authoring/formats"
)

const (
	recipeDir = app.PolicyDir + "/recipes"
	schemaDir = app.PolicyDir + "/schemas"
	// The modes are those before the umask.
	fileMode, folderMode = 0o666, 0o777
)

// File is a file to write, from the top of the repository.
type File struct {
	Path, Purpose string
	// Kept says that the file was there already, and was left as it is.
	Kept bool
	text []byte
}

// schemas returns the files that editors read, for the formats that people write.
func schemas(names ...string) ([]File, error) {
	var files []File
	for _, name := range names {
		text, err := formats.Schema(name)
		if err != nil {
			return nil, err
		}
		files = append(files, File{Path: path.Join(schemaDir, formats.FileName(name)), Purpose: "for your editor", text: text})
	}
	return files, nil
}

func exists(root *os.Root, name string) bool {
	_, err := root.Lstat(name)
	return err == nil
}

// checkFolders refuses a path that leads through a symbolic link or a file.
func checkFolders(root *os.Root, file string) error {
	var refusal error
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		switch info, err := root.Lstat(dir); {
		case err != nil:
		case info.Mode()&fs.ModeSymlink != 0:
			refusal = fmt.Errorf("%s is a symbolic link, and prr does not write through one; put a folder in its place", dir)
		case !info.IsDir():
			refusal = fmt.Errorf("%s is a file, and prr needs a folder there; move it away", dir)
		}
	}
	return refusal
}

// write makes the files that are missing, and marks the others as kept.
func write(root *os.Root, files []File) ([]File, error) {
	for _, file := range files {
		if err := checkFolders(root, file.Path); err != nil {
			return nil, err
		}
	}
	for i, file := range files {
		files[i].Kept = exists(root, file.Path)
		if files[i].Kept {
			continue
		}
		if err := create(root, file); err != nil {
			return nil, fmt.Errorf("write %s: %w", file.Path, err)
		}
	}
	return files, nil
}

func create(root *os.Root, file File) error {
	if err := root.MkdirAll(path.Dir(file.Path), folderMode); err != nil {
		return err
	}
	out, err := root.OpenFile(file.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fileMode)
	if err != nil {
		return err
	}
	_, err = out.Write(file.text)
	if err = errors.Join(err, out.Close()); err != nil {
		// A half-written file must go, or the next attempt would keep it as the user's.
		return errors.Join(err, root.Remove(file.Path))
	}
	return nil
}

// takenFile returns a file that is already the recipe of this name or its test, or "".
func takenFile(root *os.Root, name string) string {
	for _, ending := range []string{".yaml", ".yml", ".test.yaml", ".test.yml"} {
		if file := path.Join(recipeDir, name+ending); exists(root, file) {
			return file
		}
	}
	return ""
}
