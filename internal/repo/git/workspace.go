package git

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"example.com/prr/internal/repo/patch"
	"example.com/prr/schema"
)

// Commit commits everything in the workspace, and only on its own branch, but leaves the files in except as they are,
// staged or not. Hooks and signing are off, since nobody is there to answer them. Outside git, or with nothing to commit, it does nothing.
func Commit(ctx context.Context, w schema.Workspace, message string, except ...string) error {
	if w.Branch == "" {
		return nil
	}
	r, err := openOnBranch(ctx, w)
	if err != nil {
		return err
	}
	git, remove, err := r.spareIndex()
	if err != nil {
		return err
	}
	defer remove()
	if _, err := r.stageAll(ctx, git, w); err != nil {
		return err
	}
	if r.hasAny("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD") { // a commit concludes it, which is right only if the model resolved it all
		marked, err := git.with("LC_ALL=C").text(ctx, "diff-index", "--cached", "--name-only", "-G^<<<<<<< ", "HEAD", "--")
		if err != nil || marked != "" || len(except) > 0 {
			return cmp.Or(err, fmt.Errorf("a merge, cherry-pick or revert is under way in %s; finish it, then resume", w.Dir))
		}
	}
	left := setOf(except)
	if err := resetIndex(ctx, git, "HEAD", func(name string, _ bool) bool { return left[name] }); err != nil {
		return err
	}
	tree, err := git.text(ctx, "write-tree")
	if err != nil {
		return err
	}
	if err := resetIndex(ctx, r.git, tree, func(name string, _ bool) bool { return !left[name] }); err != nil {
		return err
	}
	_ = r.git.do(ctx, "update-index", "-q", "--refresh") // or git's plumbing would take the new entries for edited files
	if err := git.do(ctx, "diff-index", "--cached", "--quiet", "--ignore-submodules=none", "HEAD", "--"); !saidNo(err) {
		return err
	}
	return git.with(r.missingIdentity(ctx)...).input(message).do(ctx,
		"commit", "--quiet", "--no-verify", "--no-gpg-sign", "--allow-empty-message", "--cleanup=whitespace", "--file=-")
}

// CheckBranch returns an error if the workspace has a branch, and is not on it.
func CheckBranch(ctx context.Context, w schema.Workspace) (err error) {
	if w.Branch != "" {
		_, err = openOnBranch(ctx, w)
	}
	return err
}

// Lacks reports whether revision is a commit that the workspace's branch did not start with.
func Lacks(ctx context.Context, w schema.Workspace, revision string) bool {
	return w.Base != "" && revision != Working && revision != Index &&
		saidNo(runner{dir: w.Dir}.do(ctx, "merge-base", "--is-ancestor", revision, w.Base))
}

func openOnBranch(ctx context.Context, w schema.Workspace) (*Repo, error) {
	r, err := openWorkspace(ctx, w)
	if err != nil || w.Branch == "" {
		return r, err
	}
	current, err := r.CurrentBranch(ctx)
	if err == nil && current != w.Branch {
		err = fmt.Errorf("%s is on %s, and prr commits only on %s; any changes are still in the folder: switch back, then resume",
			w.Dir, cmp.Or(current, "a detached HEAD"), w.Branch)
	}
	return r, err
}

func openWorkspace(ctx context.Context, w schema.Workspace) (*Repo, error) {
	if w.Branch == "" {
		if w.Scratch == "" {
			return nil, ErrNoRepo
		}
		return scratchRepo(w), nil
	}
	r, err := discover(ctx, w.Dir)
	if err == nil && !sameFile(r.Root, w.Dir) {
		err = ErrNoRepo // what was found is a repository further up
	}
	if err != nil {
		return nil, fmt.Errorf("open the workspace %s: %w", w.Dir, err)
	}
	return r, nil
}

// missingIdentity returns the variables that stand in for a name or an address that the user never set.
func (r *Repo) missingIdentity(ctx context.Context) []string {
	configured, _ := r.git.text(ctx, "config", "--name-only", "--get-regexp", `^(user|author|committer)\.(name|email)$`)
	var env []string
	for _, role := range []string{"author", "committer"} {
		for key, fallback := range map[string]string{"name": "prr", "email": cmp.Or(os.Getenv("EMAIL"), "prr@localhost")} {
			variable := strings.ToUpper("GIT_" + role + "_" + key)
			if os.Getenv(variable) == "" && !strings.Contains(configured, "user."+key) && !strings.Contains(configured, role+"."+key) {
				env = append(env, variable+"="+fallback)
			}
		}
	}
	return env
}

// Head returns an id of the workspace's content, committed or not. Two ids differ only if the content does.
func Head(ctx context.Context, w schema.Workspace) (tree string, err error) {
	r, err := openOnBranch(ctx, w)
	if err != nil {
		return "", err
	}
	tree, _, err = r.snapshot(ctx, w)
	return tree, err
}

// Changes returns all that has changed in the workspace since Begin, committed or not.
func Changes(ctx context.Context, w schema.Workspace) (diff string, files []string, err error) {
	r, err := openWorkspace(ctx, w)
	if err != nil {
		return "", nil, err
	}
	tree, _, err := r.snapshot(ctx, w)
	if err != nil {
		return "", nil, err
	}
	return r.changesUpTo(ctx, w, tree)
}

// Committed is Changes, less what is uncommitted, which may be the user's. Outside git they are the same.
func Committed(ctx context.Context, w schema.Workspace) (diff string, files []string, err error) {
	if w.Branch == "" {
		return Changes(ctx, w)
	}
	r, err := openOnBranch(ctx, w)
	if err != nil {
		return "", nil, err
	}
	head, err := r.HeadCommit(ctx)
	if err != nil {
		return "", nil, err
	}
	return r.changesUpTo(ctx, w, head)
}

// Touched lists the files of Committed, and the old names of those that were renamed.
func Touched(ctx context.Context, w schema.Workspace) ([]string, error) {
	r, err := openOnBranch(ctx, w)
	if err != nil {
		return nil, err
	}
	tree := "HEAD"
	if w.Branch == "" {
		if tree, _, err = r.snapshot(ctx, w); err != nil {
			return nil, err
		}
	}
	return r.differing(ctx, cmp.Or(w.Base, baseline), tree)
}

func (r *Repo) changesUpTo(ctx context.Context, w schema.Workspace, tree string) (diff string, files []string, err error) {
	changed, err := r.Diff(ctx, cmp.Or(w.Base, baseline), tree, Scope{})
	if err != nil {
		return "", nil, err
	}
	var b strings.Builder
	for _, f := range changed {
		f.Omitted = f.Disguised || f.TooLarge && f.Status != patch.Deleted
		f.Binary = f.Binary || f.TooLarge
		f.Hunks = patch.Proportion(f.Hunks, len(changed))
		b.WriteString(f.String())
		files = append(files, f.Path)
	}
	return b.String(), slices.Compact(files), nil
}

// Unmerged reports whether the workspace holds work that is nowhere else: commits that no other
// branch or tag has, or uncommitted changes in its worktree.
// A branch outlives its folder, and is then looked for in the repository at root.
func Unmerged(ctx context.Context, root string, w schema.Workspace) (bool, error) {
	if w.Branch == "" {
		return false, nil
	}
	if !exists(w.Dir) {
		w.Dir, w.Worktree = root, false
	}
	r, err := openWorkspace(ctx, w)
	if err != nil {
		return false, err
	}
	args := []string{"rev-list", "--max-count=1", "--ignore-missing", "refs/heads/" + w.Branch}
	if w.Worktree {
		if clean, _, err := r.status(ctx); err != nil || !clean {
			return true, err
		}
		args = append(args, "HEAD")
	}
	out, err := r.git.text(ctx, append(args, "--not", w.Base, "--exclude="+w.Branch, "--branches", "--tags", "--remotes", "--")...)
	return out != "", err
}
