// Package app holds what prr's front ends share: finding the policy, and starting, resuming and
// following up on runs.
package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/recipe/library"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/store"
	"example.com/prr/recipes"
)

// PolicyDir is the folder of a repository's policy, from its top.
const PolicyDir = policy.Dir

const configFile = policy.ConfigFile

// Project is the place where prr was started, and the policy that applies there.
type Project struct {
	// Dir is the working folder. Root is the top of its repository, or Dir outside one.
	Dir, Root string
	// Repo is nil outside git.
	Repo *git.Repo
	// Files is where the policy is read: Root, or the commit that UsePolicy chose.
	Files fs.FS

	policy Policy
	// checkFiles refuses files on the disk that the branch supplied. It is set where the policy comes from a commit.
	checkFiles func(files ...string) error
	// fetch gets the recipes of other repositories, and fetched only those that are in the cache.
	fetch, fetched func(address, commit string) (fs.FS, error)
	// caller is nil where the user gives the orders.
	caller *Caller
}

// Policy says whose policy applies, and how far it is trusted.
type Policy struct {
	// Ref names the commit to read the policy from.
	Ref string `json:"ref"`
	// Commit is what Ref was when the run began.
	Commit     string `json:"commit"`
	ConfigFile string `json:"config_file"`
	// Trust holds for one command, so it is not stored.
	Trust bool `json:"-"`
}

// Open finds the repository that a folder is in, if any.
func Open(ctx context.Context, dir string) (*Project, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("find the working folder: %w", err)
	}
	p := &Project{Dir: dir, Root: dir}
	p.fetch = func(address, commit string) (fs.FS, error) { return git.Pinned(ctx, address, commit) }
	p.fetched = func(address, commit string) (fs.FS, error) { return git.AlreadyPinned(ctx, address, commit) }
	switch repo, err := git.Open(ctx, dir); {
	case err == nil:
		p.Repo, p.Root = repo, repo.Root
	case !errors.Is(err, git.ErrNoRepo):
		return nil, err
	}
	p.Files = library.Folder(p.Root)
	return p, nil
}

// UsePolicy returns the project under a policy. In CI, a change is judged by the policy of the
// ref that it is compared with, unless another is named.
func (p *Project) UsePolicy(ctx context.Context, policy Policy, target Target) (*Project, error) {
	var err error
	if policy.Ref == "" && inCI() && p.Repo != nil && p.caller == nil {
		if policy.Ref, err = target.baseRef(ctx, p.Repo); err != nil {
			return nil, err
		}
	}
	if policy.ConfigFile != "" && !filepath.IsAbs(policy.ConfigFile) {
		policy.ConfigFile = filepath.Join(p.Dir, policy.ConfigFile)
	}
	under := *p
	under.policy = policy
	if err := under.checkStorage(ctx); err != nil {
		return nil, err
	}
	if policy.Ref == "" {
		return &under, nil
	}
	if p.Repo == nil {
		return nil, errors.New("--policy-ref needs a git repository")
	}
	if policy.Commit == "" {
		if under.policy.Commit, err = p.Repo.Resolve(ctx, policy.Ref); err != nil {
			return nil, fmt.Errorf("read the policy: %w", err)
		}
	}
	commit := under.commit()
	under.checkFiles = func(files ...string) error { return commit.CheckFiles(ctx, files...) }
	if under.Files, err = p.Repo.FSWithSubmodules(ctx, under.policy.Commit); err != nil {
		return nil, err
	}
	return &under, under.checkSubmodules(configFile, library.RecipeDir)
}

// Library returns the places where a recipe's name is looked up.
func (p *Project) Library() library.Library {
	sources := []library.Source{p.source()}
	if dir, err := disk.ConfigDir(); err == nil {
		sources = append(sources, library.User(dir))
	}
	return library.Library{Sources: append(sources, library.Builtin(recipes.Builtin())), Fetch: p.fetchIfTrusted}
}

func (p *Project) source() library.Source {
	source := library.Source{Origin: library.OriginProject, FS: p.Files, Dir: library.RecipeDir}
	if p.policy.Ref != "" {
		source.Label = p.policy.Ref + ":"
	}
	return source
}

// Store returns the stored runs of the repository.
func (p *Project) Store() (*store.Store, error) { return store.Open(p.key(), p.Root) }

// key names the repository, the same in all its worktrees.
func (p *Project) key() string {
	if p.Repo != nil {
		return p.Repo.CommonDir
	}
	return p.Root
}

// inside returns a path from the top of the repository, if it is in there. Links below the top are
// not followed, since the branch under review may have made them.
func (p *Project) inside(path string) (string, bool) {
	path = disk.Absolute(p.Dir, path)
	root, err := os.Stat(p.Root)
	top := ""
	for dir := path; err == nil && dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		if info, err := os.Stat(dir); err == nil && os.SameFile(info, root) {
			top = dir
		}
	}
	relative, err := filepath.Rel(top, path)
	return filepath.ToSlash(relative), top != "" && err == nil
}

func exists(files fs.FS, name string) bool {
	_, err := fs.Stat(files, name)
	return err == nil
}
