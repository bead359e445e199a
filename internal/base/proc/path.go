package proc

import (
	"os"
	"os/exec"
	"path/filepath"
)

// LookPath returns the absolute path of a program. A name with a slash in it is taken from dir. A bare
// name is sought in the absolute entries of PATH only, so that "." there never runs a file under review.
func LookPath(name, dir string) (string, error) {
	if filepath.Base(name) == name {
		return Search(name, filepath.SplitList(os.Getenv("PATH")))
	}
	if !filepath.IsAbs(name) {
		name = filepath.Join(dir, name)
	}
	path, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return exec.LookPath(path)
}

// Search returns the program of this name in the first absolute folder that has one.
func Search(name string, folders []string) (string, error) {
	for _, folder := range folders {
		if !filepath.IsAbs(folder) {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
			return path, nil
		}
	}
	return "", &exec.Error{Name: name, Err: exec.ErrNotFound}
}
