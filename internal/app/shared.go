package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync/atomic"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/recipe/library"
	"example.com/prr/internal/repo/git"
)

// fetchIfTrusted is the project's library.Fetch. A fetch reaches any address with the user's credentials,
// so neither a branch nor a caller may start one. Both can use what the user has fetched.
func (p *Project) fetchIfTrusted(address, commit string, origins map[string]string) (fs.FS, error) {
	if p.policy.Ref != "" && !p.policy.Trust {
		if err := p.checkFiles(filesOnDisk(origins)...); err != nil {
			return nil, err
		}
	}
	if p.policy.Ref != "" || p.caller == nil && (p.policy.Trust || !p.anyInFolder(origins)) {
		return p.fetch(address, commit)
	}
	files, err := p.fetched(address, commit)
	if errors.Is(err, git.ErrNotFetched) {
		err = fmt.Errorf("fetching from %q needs the user's trust; check that address, then run `prr lint --trust` on this recipe", address)
	}
	return files, err
}

// anyInFolder reports whether one of a recipe's files is in the working folder.
func (p *Project) anyInFolder(origins map[string]string) bool {
	if p.Repo == nil { // the folder may be the user's home
		origins = maps.Clone(origins)
		maps.DeleteFunc(origins, func(_, origin string) bool { return origin == library.OriginUser })
	}
	return slices.Contains(slices.Collect(maps.Values(origins)), library.OriginProject) || slices.ContainsFunc(filesOnDisk(origins), func(file string) bool {
		_, asNamed := p.inside(file)
		_, asResolved := p.inside(disk.Real(disk.Absolute(p.Dir, file)))
		return asNamed || asResolved
	})
}

// checkStorage refuses a cache or stored runs that the branch under review supplies. A job may keep them in the
// checkout, and shared recipes, submodules, replies and the previous review are all read from there.
func (p *Project) checkStorage(ctx context.Context) error {
	if p.Repo == nil || p.policy.Trust || p.policy.Ref == "" && !inCI() {
		return nil
	}
	return cmp.Or(p.checkUntracked(ctx, disk.CacheDir, "cache", "XDG_CACHE_HOME"), p.checkUntracked(ctx, disk.StateDir, "stored runs", "XDG_STATE_HOME"))
}

func (p *Project) checkUntracked(ctx context.Context, find func() (string, error), what, variable string) error {
	dir, missing := find()
	if missing != nil {
		return nil //nolint:nilerr // with no such folder, nothing is read from one
	}
	name, err := p.folder().TrackedIn(ctx, dir)
	if name != "" {
		return fmt.Errorf("git tracks %s, so this branch could supply prr's %s, %s; remove it from the branch, or set %s to another folder", name, what, dir, variable)
	}
	return err
}

// checkSubmodules refuses a commit's policy if one of these paths is in a submodule that cannot be read.
func (p *Project) checkSubmodules(names ...string) error {
	files := &watchedFiles{files: p.Files}
	for _, name := range names {
		_, _ = files.Stat(name) // it keeps the one error that matters here
	}
	return files.check(p.policy.Ref)
}

// watchedFiles notices a submodule that cannot be read, which a glob or a search for an optional file takes for no file.
// From then on every read fails, so that the fetch is not waited for again.
type watchedFiles struct {
	files  fs.FS
	unread atomic.Pointer[fs.PathError]
}

func (w *watchedFiles) Open(name string) (fs.File, error) {
	return watch(w, func() (fs.File, error) { return w.files.Open(name) })
}

func (w *watchedFiles) Stat(name string) (fs.FileInfo, error) {
	return watch(w, func() (fs.FileInfo, error) { return fs.Stat(w.files, name) })
}

func watch[T any](w *watchedFiles, read func() (T, error)) (result T, err error) {
	if unread := w.unread.Load(); unread != nil {
		return result, unread
	}
	result, err = read()
	if unread, ok := errors.AsType[*fs.PathError](err); ok && errors.Is(err, git.ErrUnreadSubmodule) {
		w.unread.Store(unread)
	}
	return result, err
}

func (w *watchedFiles) check(ref string) error {
	if unread := w.unread.Load(); unread != nil {
		return fmt.Errorf("read the policy of %s: %w", ref, unread.Err)
	}
	return nil
}

// Offline returns the project as one that fetches no recipe, and uses only those in the cache.
func (p *Project) Offline() *Project {
	offline := *p
	offline.fetch = p.fetched
	return &offline
}
