package git

import (
	"context"
	"slices"
	"strings"

	"example.com/prr/schema"
)

// State is a workspace at one moment.
type State struct {
	// Tree is as Head gives it.
	Tree string `json:"tree"`
	// Dirty lists the uncommitted files in the user's own working tree. Before a model writes, they are the user's.
	Dirty []string `json:"dirty"`
}

// Look returns the state of a workspace.
func Look(ctx context.Context, w schema.Workspace) (State, error) { return LookSince(ctx, w, "HEAD") }

// LookSince is Look, with Dirty holding the files that differ from an earlier Tree.
func LookSince(ctx context.Context, w schema.Workspace, earlier string) (State, error) {
	tree, err := Head(ctx, w)
	if err != nil || w.Branch == "" || w.Worktree {
		return State{Tree: tree}, err
	}
	r, err := openOnBranch(ctx, w)
	if err != nil {
		return State{}, err
	}
	dirty, err := r.git.records(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", earlier, tree, "--")
	return State{Tree: tree, Dirty: dirty}, err
}

// CommitExcept is Commit, but leaves some files as they are, staged or not.
func CommitExcept(ctx context.Context, w schema.Workspace, message string, except []string) error {
	if len(except) == 0 {
		return Commit(ctx, w, message)
	}
	state, err := Look(ctx, w)
	names := slices.DeleteFunc(state.Dirty, func(name string) bool { return slices.Contains(except, name) })
	if err != nil || len(names) == 0 {
		return err
	}
	r, err := openOnBranch(ctx, w)
	if err != nil {
		return err
	}
	git := r.git.with(r.missingIdentity(ctx)...).input(strings.Join(names, "\x00") + "\x00")
	if err := git.do(ctx, "update-index", "--add", "--remove", "--replace", "-z", "--stdin"); err != nil {
		return err
	}
	return git.do(ctx, "commit", "--quiet", "--no-verify", "--no-gpg-sign", "--message", message,
		"--only", "--pathspec-from-file=-", "--pathspec-file-nul")
}
