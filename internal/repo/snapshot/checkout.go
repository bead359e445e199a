package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"example.com/prr/internal/repo/git"
)

// Checkout is a throwaway copy of a commit or of the index, for programs that need real files.
// It holds each file as git stores it, so no hook or filter runs. It has no .git, no submodule's
// files and no link that leads out. It is safe for concurrent use.
type Checkout struct {
	root, rev string

	mu sync.Mutex
	// temp is nil until the files are written.
	temp *tempFolder
}

// NewCheckout returns the checkout of a commit id or git.Index. root is the top of the repository.
// Nothing is written until it is asked for.
func NewCheckout(root, rev string) *Checkout { return &Checkout{root: root, rev: rev} }

// Current returns a folder in which to read the revision: the working folder if it holds just that,
// or else the checkout's own, which is written the first time. It calls look only until then.
func (c *Checkout) Current(ctx context.Context, look func() Look) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.temp == nil && !look().holds(c.rev) {
		repo, err := git.Open(ctx, c.root)
		if err == nil {
			c.temp, err = writeRevision(ctx, repo, c.rev)
		}
		if err != nil {
			return "", fmt.Errorf("check out the reviewed revision: %w", err)
		}
	}
	if c.temp == nil {
		return c.root, nil
	}
	return c.temp.files(), nil
}

// Remove deletes whatever was written.
func (c *Checkout) Remove() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	temp := c.temp
	if c.temp = nil; temp == nil {
		return nil
	}
	return temp.remove()
}

func writeRevision(ctx context.Context, repo *git.Repo, rev string) (temp *tempFolder, err error) {
	w := treeWriter{repo: repo}
	if w.entries, err = repo.Entries(ctx, rev); err != nil {
		return nil, err
	}
	if err := repo.FetchFiles(ctx, rev); err != nil {
		return nil, err
	}
	if temp, err = newTempFolder(); err != nil {
		return nil, err
	}
	if err := w.write(ctx, temp.files()); err != nil {
		return nil, errors.Join(err, temp.remove())
	}
	return temp, nil
}

type treeWriter struct {
	repo    *git.Repo
	entries map[string]git.TreeEntry
	root    *os.Root
}

const maxWriters, minFilesPerWriter = 4, 500

// write makes folders, then files, then links, so that nothing is written through a link. linksThere are those that dir has already.
func (w treeWriter) write(ctx context.Context, dir string, linksThere ...string) (err error) {
	if w.root, err = os.OpenRoot(dir); err != nil {
		return err
	}
	defer w.root.Close()
	var files, links []string
	folders := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(w.entries)) {
		_, invalid := filepath.Localize(strings.ToValidUTF8(name, "_"))
		switch entry := w.entries[name]; {
		case invalid != nil || git.InGitDir(name):
			continue // git would refuse it too
		case entry.IsSubmodule():
			folders[name] = true
		case entry.IsLink():
			links = append(links, name)
		default:
			files = append(files, name)
		}
		folders[path.Dir(name)] = true
	}
	for name := range folders {
		if err := w.root.MkdirAll(name, 0o700); err != nil {
			return err
		}
	}
	var group errgroup.Group
	for share := range slices.Chunk(files, max(minFilesPerWriter, len(files)/min(runtime.NumCPU(), maxWriters)+1)) {
		group.Go(func() error { return w.each(ctx, share, w.writeFile) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if err := w.each(ctx, links, w.writeLink); err != nil {
		return err
	}
	return errors.Join(w.removeStrayLinks(append(links, linksThere...)), w.removeHead())
}

func (w treeWriter) each(ctx context.Context, names []string, write func(name string, content io.Reader) error) error {
	ids := make([]string, len(names))
	for i, name := range names {
		ids[i] = w.entries[name].ID
	}
	return w.repo.CopyBlobs(ctx, ids, func(i int, content io.Reader) error {
		// Where the disk ignores case, two names can be one file. The first stays.
		if err := write(names[i], content); !errors.Is(err, fs.ErrExist) {
			return err
		}
		return nil
	})
}

func (w treeWriter) writeFile(name string, content io.Reader) error {
	mode := fs.FileMode(0o600)
	if w.entries[name].IsExecutable() {
		mode = 0o700
	}
	file, err := w.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

const maxLinkTarget = 4096

func (w treeWriter) writeLink(name string, content io.Reader) error {
	target, err := io.ReadAll(io.LimitReader(content, maxLinkTarget))
	if err == nil {
		_ = w.root.Symlink(string(target), name) // a link that this system cannot make is left out
	}
	return err
}

// removeStrayLinks removes the links that lead out of the checkout, or to nothing.
func (w treeWriter) removeStrayLinks(links []string) error {
	for _, name := range links {
		if _, stray := w.root.Stat(name); stray != nil && w.has(name) {
			if err := w.root.Remove(name); err != nil {
				return err
			}
		}
	}
	return nil
}

// removeHead keeps git from taking the folder itself for a repository, and running the commands in its config file.
func (w treeWriter) removeHead() error {
	if w.has("refs") || w.has("commondir") {
		return w.root.RemoveAll("HEAD")
	}
	return nil
}

func (w treeWriter) has(name string) bool {
	_, err := w.root.Lstat(name)
	return err == nil
}
