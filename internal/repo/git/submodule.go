package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"example.com/prr/internal/base/disk"
)

// ErrUnreadSubmodule means that a submodule's commit is neither on this machine nor to be fetched.
// It is no fs.ErrNotExist, since the files may well be there.
var ErrUnreadSubmodule = errors.New("cannot read the submodule")

// FSWithSubmodules is FS with each submodule's files, at the commit that rev pins, whatever is checked out.
// A submodule is first looked at when a path leads into it, and fetched if the clone lacks that commit.
func (r *Repo) FSWithSubmodules(ctx context.Context, rev string) (fs.FS, error) {
	t, err := r.treeWithSubmodules(ctx, rev, func() string {
		own := r.RemoteURL(ctx)
		if own != "" && !strings.Contains(own, ":") {
			return disk.Absolute(r.Root, own)
		}
		return own
	})
	if err != nil {
		return nil, err
	}
	return t, nil
}

// WithoutSubmodules turns the files of FSWithSubmodules into those of FS.
func WithoutSubmodules(files fs.FS) fs.FS {
	if t, ok := files.(*treeFS); ok {
		return &treeFS{root: t.root, closed: true}
	}
	return files
}

// untilSuccess remembers the first result of open that is no error, since a server outlives a failure of the network.
func untilSuccess(open func() (*node, error)) func() (*node, error) {
	var mu sync.Mutex
	var opened *node
	return func() (_ *node, err error) {
		mu.Lock()
		defer mu.Unlock()
		if opened == nil {
			opened, err = open()
		}
		return opened, err
	}
}

// treeWithSubmodules takes the repository's own address, from which a relative one starts.
func (r *Repo) treeWithSubmodules(ctx context.Context, rev string, address func() string) (*treeFS, error) {
	t, submodules, err := r.tree(ctx, rev)
	for at, n := range submodules {
		n.open = untilSuccess(func() (*node, error) {
			name, from := r.declaredSubmodule(ctx, rev, at)
			from = resolveAddress(address(), from)
			repo, err := r.submodule(ctx, name, at, from, n.id)
			var inner *treeFS
			if err == nil {
				inner, err = repo.treeWithSubmodules(ctx, n.id, func() string { return from })
			}
			if err != nil {
				return nil, fmt.Errorf("%w %s at commit %.12s: %s", ErrUnreadSubmodule, at, n.id, err.Error())
			}
			inner.root.name, inner.root.parent = n.name, n.parent
			return inner.root, nil
		})
	}
	return t, err
}

// declaredSubmodule returns what a commit's own .gitmodules says of the submodule at a path, or nothing.
func (r *Repo) declaredSubmodule(ctx context.Context, rev, at string) (name, address string) {
	records, _ := r.git.records(ctx, "config", "-z", "--no-includes", "--blob", rev+":.gitmodules", "--list") // there may be none
	values := map[string]string{}
	for _, record := range records {
		key, value, _ := strings.Cut(record, "\n")
		values[key] = value
		if section, isPath := strings.CutSuffix(key, ".path"); isPath && value == at {
			name = strings.TrimPrefix(section, "submodule.")
		}
	}
	return name, values["submodule."+name+".url"]
}

// submodule returns a repository that holds a submodule's commit.
func (r *Repo) submodule(ctx context.Context, name, at, address, id string) (*Repo, error) {
	if r.Root != "" {
		// No branch can write to these places.
		places := []string{filepath.Join(r.Root, at, ".git")}
		if filepath.IsLocal(name) {
			places = append(places, filepath.Join(r.gitDir, "modules", name), filepath.Join(r.CommonDir, "modules", name))
		}
		for _, gitDir := range places {
			// Its own working folder may be gone, so git is given one that is there.
			local := &Repo{Root: filepath.Join(r.Root, at), git: runner{dir: r.git.dir}.with("GIT_DIR="+gitDir, "GIT_WORK_TREE="+r.git.dir)}
			if found, _ := local.commitID(ctx, id); found == id {
				// Its own submodules are kept there, and .git may be only a file that points to it.
				dir, err := local.git.text(ctx, "rev-parse", "--absolute-git-dir")
				local.gitDir, local.CommonDir = dir, dir
				return local, err
			}
		}
	}
	if address == "" {
		return nil, errors.New("this clone lacks it, and .gitmodules and the remote origin give no address to fetch it from")
	}
	if err := checkAddress(address); err != nil {
		return nil, err
	}
	return cached(ctx, address, id)
}

// resolveAddress reads an address such as ../policy.git as git does, from the repository's own.
func resolveAddress(own, address string) string {
	if !strings.HasPrefix(address, "./") && !strings.HasPrefix(address, "../") {
		return address
	}
	if own == "" {
		return ""
	}
	if filepath.IsAbs(own) {
		return filepath.Join(own, address)
	}
	start := strings.Index(own, ":") + 1
	if strings.HasPrefix(own[start:], "//") {
		host, _, _ := strings.Cut(own[start+2:], "/")
		start += 2 + len(host)
	}
	return own[:start] + path.Join(own[start:], address)
}
