package authored

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"example.com/prr/internal/app"
	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/recipe/library"
)

// confined returns the file at a path. Its links must stay in the project's repository, else in the folder
// above its .prr, else in the folder that was walked, if any.
func confined(p *app.Project, path, walked string) File {
	path = disk.Absolute(p.Dir, path)
	top, inPolicy := abovePolicy(path)
	if _, inside := disk.Within(p.Root, path); inside && p.Repo != nil {
		top = p.Root
	} else if !inPolicy {
		top = walked
	}
	dir, _ := filepath.Rel(top, filepath.Dir(path)) // fails only if there is no top
	return File{Kind: byPlace(path), Path: shown(p, path), top: top, dir: dir}
}

// checkLinks refuses a file that links out of its repository, as a run does. Otherwise a
// lint message could quote any file on this machine.
func (f File) checkLinks() error {
	if f.top == "" || f.typed {
		return nil
	}
	_, free := os.Stat(f.Path)
	inside := filepath.ToSlash(filepath.Join(f.dir, filepath.Base(f.Path)))
	if _, err := fs.Stat(library.Folder(f.top), inside); free == nil && err != nil {
		return errors.New("a symbolic link here is absolute or leads out of the repository, so prr does not read this file")
	}
	return nil
}

// isIrregular holds for a folder, and for a named pipe, which it would take for ever to open.
// A broken link is reported by whoever reads it.
func isIrregular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular()
}
