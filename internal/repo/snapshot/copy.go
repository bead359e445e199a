package snapshot

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/repo/git"
)

// Copy is like a Checkout, but is always written, so it never stands for the user's own files.
type Copy struct{ temp *tempFolder }

// NewCopy writes a commit, git.Index, or those files of git.Working that a snapshot gives.
func NewCopy(ctx context.Context, root, rev string) (*Copy, error) {
	if rev == git.Working {
		temp, err := newTempFolder()
		if err != nil {
			return nil, err
		}
		if err := copyWorking(ctx, root, temp.files()); err != nil {
			return nil, errors.Join(err, temp.remove())
		}
		return &Copy{temp}, nil
	}
	repo, err := git.Open(ctx, root)
	if err != nil {
		return nil, err
	}
	temp, err := writeRevision(ctx, repo, rev)
	if err != nil {
		return nil, err
	}
	return &Copy{temp}, nil
}

// Dir is the folder that holds the files.
func (c *Copy) Dir() string { return c.temp.files() }

// Beside returns a private path for scratch work, which is removed with the copy.
func (c *Copy) Beside(name string) string { return filepath.Join(c.temp.dir, name) }

// Remove deletes the copy.
func (c *Copy) Remove() error { return c.temp.remove() }

func copyWorking(ctx context.Context, root, dir string) error {
	working := newFolder(ctx, root)
	names, err := working.unignored()
	unwatched, unknown := working.unwatched()
	if err := errors.Join(err, unknown); err != nil {
		return err
	}
	staged := map[string]git.TreeEntry{}
	var links []string
	for _, name := range names {
		from, to := filepath.Join(root, name), filepath.Join(dir, name)
		// Git still lists a deleted file, and one whose folder has become a link.
		if git.InGitDir(name) || git.BelowLink(root, name) {
			continue
		}
		info, err := os.Lstat(from)
		if entry, found := unwatched[name]; found && (err == nil || errors.Is(err, fs.ErrNotExist)) {
			staged[name] = entry
			continue
		} else if err != nil {
			continue
		}
		if info.Mode()&fs.ModeSymlink != 0 {
			links = append(links, name)
		}
		if err = os.MkdirAll(filepath.Dir(to), disk.DirMode); err == nil {
			err = disk.CopyFile(from, to)
		}
		if err != nil && !errors.Is(err, fs.ErrExist) { // where the disk ignores case, two names can be one file
			return err
		}
	}
	w := treeWriter{entries: staged}
	if len(staged) > 0 {
		if w.repo, err = git.Open(ctx, root); err != nil {
			return err
		}
		if err := w.repo.FetchFiles(ctx, git.Index); err != nil {
			return err
		}
	}
	return w.write(ctx, dir, links...)
}
