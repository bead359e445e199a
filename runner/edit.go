package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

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
	// leftBranchKey is in the journal if one of the recipe's own commands left the run's branch.
	leftBranchKey = "left-branch"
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
	f.warnOfFiles("left uncommitted, since they had changes that were not the model's", before.Dirty)
	text, err := f.write(ctx, jobs[0])
	if err != nil {
		return Change{}, errors.Join(err, r.noteUnfinished(ctx, key, w, before))
	}
	message := fmt.Sprintf("%s\n\nWritten by %s in step %s of prr run %s.", plaintext.Line(r.Subject.Title, maxCommitTitle), jobs[0].seat.Provider, f.Step(), r.result.ID)
	done, err := Do(ctx, f, "commit", key+text, func(ctx context.Context) (committed, error) { return commit(ctx, w, before.State, message) })
	if err != nil {
		err = errors.Join(err, r.noteUnfinished(ctx, key, w, before))
	}
	f.warnOfFiles("any edits of the model's to these files are in the folder, but not on the branch or in the diff", done.Mixed)
	f.warnOfFiles("the diff does not show changes in nested repositories or unreadable files, nor ignored files that seem to have moved", done.Unseen)
	change := done.Change
	change.Text, change.Base, change.Branch, change.Dir = text, w.Base, w.Branch, w.Dir
	change.From, change.Worktree = w.From, w.Worktree
	r.written = digest(change.Diff)
	if change.Changed {
		r.changes++
	}
	return change, err
}

func (f *Frame) warnOfFiles(what string, names []string) {
	if len(names) > 0 {
		f.Warn("%s: %s", what, plaintext.Line(f.run.screen.Text(list(names)), maxShownOutput))
	}
}

// writeOnce makes a call that changes files. The user may have left the run's branch before resuming.
func (j *job) writeOnce(ctx context.Context, key string, call func() error) error {
	w := *j.frame.run.result.Workspace
	if err := git.CheckBranch(ctx, w); err != nil {
		return err
	}
	if err := git.KeepPrivate(ctx, w); err != nil {
		return err
	}
	return j.frame.once(ctx, j.address, key, "The call in which "+j.Role+" changes files", call)
}

// workspaceState is the workspace as it was before a call.
type workspaceState struct {
	git.State
	// Left is its tree when the call or its commit last failed. What differs from that on resuming is the user's work.
	Left string `json:"left"`
}

// unfinishedKey holds the key of the state that an edit left when it stopped. It has no hash, since the prompt may change on resume.
func unfinishedKey(key string) string {
	place, _, _ := strings.Cut(key, "#")
	return "unfinished/" + place
}

func (r *run) noteUnfinished(ctx context.Context, key string, w schema.Workspace, before workspaceState) error {
	before.Left, _ = git.Head(context.WithoutCancel(ctx), w) // it fails on another branch, whose files say nothing of the model's
	before.Index = git.IndexTree(context.WithoutCancel(ctx), w)
	return cmp.Or(r.remember(key, before), r.remember(unfinishedKey(key), key))
}

func (r *run) stateBefore(ctx context.Context, key string, w schema.Workspace) (workspaceState, error) {
	before, err := doUnscreened(ctx, r, key, func(ctx context.Context) (state workspaceState, err error) {
		var earlier string
		if r.recall(unfinishedKey(key), &earlier) && r.recall(earlier, &state) && state.Left != "" {
			return state, r.remember(earlier, workspaceState{State: state.State})
		}
		state.State, err = git.Look(ctx, w)
		return state, err
	})
	if err != nil || before.Left == "" {
		return before, err
	}
	if before.State, err = git.Resumed(ctx, w, before.State, before.Left); err != nil {
		return before, err
	}
	before.Left = ""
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

// committed is a Change, and what may be missing from it.
type committed struct {
	Change
	// Mixed lists the files that changed during the call and were left uncommitted. Unseen is as in git.State.
	Mixed  []string `json:"mixed,omitempty"`
	Unseen []string `json:"unseen,omitempty"`
}

func commit(ctx context.Context, w schema.Workspace, before git.State, message string) (committed, error) {
	after, err := git.Look(ctx, w)
	if err != nil {
		return committed{}, err
	}
	if err := git.Commit(ctx, w, message, before.Dirty...); err != nil {
		return committed{}, err
	}
	diff, files, err := git.Committed(ctx, w)
	change := Change{Changed: after.Tree != before.Tree, Diff: diff, Files: files}
	return committed{Change: change, Mixed: git.Overlap(ctx, w, before, after), Unseen: after.Unseen}, err
}

// workspace makes the run's branch, the first time that it is needed.
func (f *Frame) workspace(ctx context.Context, worktree bool) (schema.Workspace, error) {
	r := f.run
	if w := r.result.Workspace; w != nil {
		if worktree && !w.Worktree && w.Branch != "" {
			f.Warn("this step asks for a worktree, but an earlier one made the run's branch in %s, so the model works there", w.Dir)
		}
		return *w, nil
	}
	taken := (!worktree || r.session.InPlace) && r.session.Claim != nil && !r.session.Claim()
	if taken && r.session.InPlace {
		return schema.Workspace{}, errors.New("another run is changing files in this working tree; wait for it, or stop it first")
	}
	r.forgetLooks()
	w, err := doUnscreened(ctx, r, "workspace", func(ctx context.Context) (schema.Workspace, error) {
		o := git.BeginOptions{
			Branch: "prr/" + r.result.ID, WorktreeDir: cmp.Or(r.session.WorktreeDir, filepath.Join(os.TempDir(), "prr-"+r.result.ID)),
			Private: r.session.Private, Worktree: worktree || taken, InPlace: r.session.InPlace,
		}
		if r.result.Unsaved && r.session.WorktreeDir != "" {
			o.Scratch = filepath.Join(o.WorktreeDir, "prr-"+r.result.ID) // dropScratch must not remove the caller's folder
		}
		return git.Begin(ctx, r.Dir, o)
	})
	if err != nil {
		return w, err
	}
	if err := git.Restore(ctx, r.Dir, w); err != nil {
		f.Warn("the worktree %s is gone, and could not be made again: %v", w.Dir, err) // the steps that are left may not need it
	}
	if w.Worktree { // what the working folder holds no longer matters
		r.session.NoCommands = nil
	}
	if err := git.CheckBranch(ctx, w); err != nil && !r.recall(leftBranchKey, new(bool)) {
		r.offBranch, r.session.NoCommands = err, err
	}
	if git.Lacks(ctx, w, r.Subject.Head) {
		f.Warn("the commit under review is not checked out, so from here on models and commands work on files without it")
	}
	if taken && !w.Worktree {
		f.Warn("another run may write in this folder too, and each would take the other's edits for its own")
	}
	switch {
	case r.session.InPlace:
	case w.Branch == "":
		f.Warn("this folder is not in a git repository, so the model changes its files in place")
	case w.Worktree && !worktree && taken:
		f.Warn("another run may write in the working tree, so the model works in a worktree: %s", w.Dir)
	case w.Worktree && !worktree:
		f.Warn("the working tree has uncommitted changes or was in use, so the model works in a worktree, from the last commit: %s", w.Dir)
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
		_ = os.RemoveAll(w.Scratch) // the run made it
		w.Scratch = ""
	}
}
