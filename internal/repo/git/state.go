package git

import (
	"context"
	"slices"

	"example.com/prr/schema"
)

// State is a workspace at one moment.
type State struct {
	// Tree is as Head gives it.
	Tree string `json:"tree"`
	// Dirty lists the uncommitted files in the user's own working tree. Before a model writes, they are the user's.
	Dirty []string `json:"dirty"`
	// Index is as IndexTree gave it when a call stopped, if one did.
	Index string `json:"index,omitempty"`
	// Unseen lists what Tree cannot hold: nested repositories, unreadable files and ignored files that have moved.
	Unseen []string `json:"-"`
}

// Look returns the state of a workspace.
func Look(ctx context.Context, w schema.Workspace) (state State, err error) {
	r, err := openOnBranch(ctx, w)
	if err != nil {
		return state, err
	}
	if state.Tree, state.Unseen, err = r.snapshot(ctx, w); err == nil && w.Branch != "" && !w.Worktree {
		state.Dirty, err = r.uncommitted(ctx, state.Tree)
	}
	return state, err
}

// Resumed brings the state from before a call up to date. The call stopped with the tree left, so what differs from that is the user's work.
func Resumed(ctx context.Context, w schema.Workspace, before State, left string) (State, error) {
	r, err := openOnBranch(ctx, w)
	if err != nil {
		return before, err
	}
	tree, _, err := r.snapshot(ctx, w)
	if err != nil {
		return before, err
	}
	if before.Tree == left {
		before.Tree = tree // the call had changed nothing
	}
	if w.Branch == "" {
		return before, nil
	}
	dirty, err := r.uncommitted(ctx, tree)
	if err != nil {
		return before, err
	}
	// If git has pruned the tree, any of the files may be the user's.
	if since, err := r.differing(ctx, left, tree); err == nil {
		theirs := setOf(slices.Concat(before.Dirty, since, r.stagedUnlike(ctx, dirty, "HEAD", tree, before.Index)))
		dirty = slices.DeleteFunc(dirty, func(name string) bool { return !theirs[name] })
	}
	before.Dirty = dirty
	return before, ctx.Err()
}

// IndexTree returns an id of what is staged in a workspace. It is empty if that cannot be told.
func IndexTree(ctx context.Context, w schema.Workspace) (tree string) {
	if r, err := openOnBranch(ctx, w); err == nil {
		tree, _ = r.git.text(ctx, "write-tree") // it fails on a conflict
	}
	return tree
}

// stagedUnlike returns the names whose entry in the index is in none of the trees. A tree that cannot be read rules out nothing.
func (r *Repo) stagedUnlike(ctx context.Context, names []string, trees ...string) []string {
	names = slices.Clone(names)
	for _, tree := range trees {
		if staged, err := r.stagedSince(ctx, tree); err == nil {
			differs := setOf(staged)
			names = slices.DeleteFunc(names, func(name string) bool { return !differs[name] })
		}
	}
	return names
}

func (r *Repo) stagedSince(ctx context.Context, tree string) ([]string, error) {
	return r.git.records(ctx, "diff-index", "--cached", "-z", "--name-only", "--no-renames", "--ignore-submodules=none", tree, "--")
}

// Overlap lists the files that were dirty before a call, and have changed since. It is empty if that cannot be told.
func Overlap(ctx context.Context, w schema.Workspace, before, after State) []string {
	if len(before.Dirty) == 0 {
		return nil
	}
	r, err := openWorkspace(ctx, w)
	if err != nil {
		return nil
	}
	changed, _ := r.differing(ctx, before.Tree, after.Tree) // git may have pruned the first
	dirty := setOf(before.Dirty)
	return slices.DeleteFunc(changed, func(name string) bool { return !dirty[name] })
}

// uncommitted lists the files that differ from HEAD, in a snapshot or in the index alone.
func (r *Repo) uncommitted(ctx context.Context, tree string) ([]string, error) {
	working, err := r.differing(ctx, "HEAD", tree)
	if err != nil {
		return nil, err
	}
	staged, err := r.stagedSince(ctx, "HEAD")
	return slices.Compact(slices.Sorted(slices.Values(append(working, staged...)))), err
}

func (r *Repo) differing(ctx context.Context, from, to string) ([]string, error) {
	return r.git.records(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=none", from, to, "--")
}

func setOf(names []string) pathSet {
	set := pathSet{}
	for _, name := range names {
		set[name] = true
	}
	return set
}
