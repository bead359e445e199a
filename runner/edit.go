package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/repo/git"
	"example.com/prr/schema"
)

// Edit is a request that a role change files.
type Edit struct {
	// Role, Subject and Prompt are as in a Call.
	Role, Subject, Prompt string
	// Worktree asks that the run's branch get a worktree even if the working tree is clean.
	Worktree bool
}

// Change is what came of an Edit.
type Change struct {
	Text     string   `json:"text" doc:"What the model said."`
	Changed  bool     `json:"changed" doc:"Whether this call changed anything."`
	Diff     string   `json:"diff" doc:"All that has changed since base, as a unified diff."`
	Files    []string `json:"files" doc:"The files in diff."`
	Base     string   `json:"base" doc:"The commit that the branch started from; empty outside git."`
	Branch   string   `json:"branch" doc:"The branch that holds the changes; empty outside git."`
	Dir      string   `json:"dir" doc:"The folder that holds the changes."`
	From     string   `json:"from" doc:"The branch that was checked out before; empty if none was."`
	Worktree bool     `json:"worktree" doc:"Whether dir is a worktree of the run's own."`
}

const (
	maxCommitTitle = 60
	// editForm is the Form of the call that an Edit makes.
	editForm = "execute"
)

// Edit lets a role change files, and commits them on the run's own branch, whose folder is the
// working folder from then on. The step must have declared it with Checker.Writes.
func (f *Frame) Edit(ctx context.Context, e Edit) (Change, error) {
	if !f.declared(func(effect Effect) bool { return slices.Contains(effect.Writers, e.Role) }) {
		return Change{}, errUndeclared
	}
	change, err := f.run.backend.edit(ctx, f, e)
	f.recordResult(e.Role, change, err)
	return change, err
}

func (e Edit) call() Call {
	return Call{Role: e.Role, Subject: e.Subject, Prompt: e.Prompt, Form: editForm}
}

func (live) edit(ctx context.Context, f *Frame, e Edit) (Change, error) {
	r := f.run
	jobs, err := f.jobs([]Call{e.call()})
	if err != nil {
		return Change{}, err
	}
	w, err := f.workspace(ctx, e.Worktree)
	if err != nil {
		return Change{}, err
	}
	key := r.history.keyFor(f.nextKey("before", jobs[0].prompt()))
	before, err := r.stateBefore(ctx, key, w)
	if err != nil {
		return Change{}, err
	}
	if len(before.Dirty) > 0 {
		f.Warn("left uncommitted, since they had changes that were not the model's: %s", plaintext.Line(list(before.Dirty), maxShownOutput))
	}
	text, err := f.write(ctx, jobs[0])
	if err != nil {
		before.Left, _ = git.Head(context.WithoutCancel(ctx), w) // if this fails too, the first error says more
		return Change{}, errors.Join(err, r.remember(key, before))
	}
	message := fmt.Sprintf("%s\n\nWritten by %s in step %s of prr run %s.", plaintext.Line(r.Subject.Title, maxCommitTitle), jobs[0].seat.Provider, f.Step(), r.result.ID)
	change, err := Do(ctx, f, "commit", key+text, func(ctx context.Context) (Change, error) { return commit(ctx, w, before.State, message) })
	change.Text, change.Base, change.Branch, change.Dir = text, w.Base, w.Branch, w.Dir
	change.From, change.Worktree = w.From, w.Worktree
	r.written = digest(change.Diff)
	return change, err
}

// writeOnce makes a call that changes files. The user may have left the run's branch before resuming.
func (j *job) writeOnce(ctx context.Context, key string, call func() error) error {
	if err := git.CheckBranch(ctx, *j.frame.run.result.Workspace); err != nil {
		return err
	}
	return j.frame.once(ctx, j.address, key, "The call in which "+j.Role+" changes files", call)
}

// workspaceState is the workspace as it was before a call.
type workspaceState struct {
	git.State
	// Left is its tree when the call last failed. What differs from that on resuming is the user's work.
	Left string `json:"left"`
}

func (r *run) stateBefore(ctx context.Context, key string, w schema.Workspace) (workspaceState, error) {
	before, err := do(ctx, r, key, func(ctx context.Context) (workspaceState, error) {
		state, err := git.Look(ctx, w)
		return workspaceState{State: state}, err
	})
	if err != nil || before.Left == "" {
		return before, err
	}
	since, err := git.LookSince(ctx, w, before.Left)
	if err != nil {
		return before, err
	}
	before.Dirty, before.Left = slices.Compact(slices.Sorted(slices.Values(append(before.Dirty, since.Dirty...)))), ""
	return before, r.remember(key, before)
}

// write makes the call. The journal answers it if it has finished before.
func (f *Frame) write(ctx context.Context, j *job) (string, error) {
	j.access = schema.AccessWrite
	answers, err := f.work(ctx, []*job{j})
	if err == nil && answers[0].Err != nil {
		err = fmt.Errorf("%s failed, and what it wrote is not committed: %w", j.Role, answers[0].Err)
	}
	return answers[0].Text, err
}

func commit(ctx context.Context, w schema.Workspace, before git.State, message string) (Change, error) {
	after, err := git.Look(ctx, w)
	if err != nil {
		return Change{}, err
	}
	if err := git.CommitExcept(ctx, w, message, before.Dirty); err != nil {
		return Change{}, err
	}
	diff, files, err := git.Committed(ctx, w)
	return Change{Changed: after.Tree != before.Tree, Diff: diff, Files: files}, err
}

// workspace makes the run's branch, the first time that it is needed.
func (f *Frame) workspace(ctx context.Context, worktree bool) (schema.Workspace, error) {
	r := f.run
	if r.result.Workspace != nil {
		return *r.result.Workspace, nil
	}
	taken := r.session.Claim != nil && !r.session.Claim()
	if taken && r.session.InPlace {
		return schema.Workspace{}, errors.New("another run is changing files in this working tree; wait for it, or stop it first")
	}
	r.forgetLooks()
	w, err := do(ctx, r, "workspace", func(ctx context.Context) (schema.Workspace, error) {
		dir := cmp.Or(r.session.WorktreeDir, filepath.Join(os.TempDir(), "prr-"+r.result.ID))
		return git.Begin(ctx, r.Dir, git.BeginOptions{Branch: "prr/" + r.result.ID, WorktreeDir: dir, Worktree: worktree || taken, InPlace: r.session.InPlace})
	})
	if err != nil {
		return w, err
	}
	switch {
	case r.session.InPlace:
	case w.Branch == "":
		f.Warn("this folder is not in a git repository, so the model changes its files in place")
	case w.Worktree && !worktree && taken:
		f.Warn("another run may write in the working tree, so the model works in a worktree: %s", w.Dir)
	case w.Worktree && !worktree:
		f.Warn("the working tree has uncommitted changes, so the model works in a worktree, without them: %s", w.Dir)
	}
	r.result.Workspace, r.Dir = &w, w.Dir
	if r.session.BeforeWrite != nil {
		err = r.session.BeforeWrite(w)
	}
	return w, err
}

// dropScratch removes prr's records of the workspace, unless the run can be resumed.
func (r *run) dropScratch() {
	if w := r.result.Workspace; w != nil && w.Scratch != "" && r.result.Unsaved {
		_ = os.RemoveAll(w.Scratch) // it is in the temporary folder
		w.Scratch = ""
	}
}
