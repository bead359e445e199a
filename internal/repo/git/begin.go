package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/schema"
)

// BeginOptions says where a model may write.
type BeginOptions struct {
	// Branch is the branch to make. WorktreeDir is a folder that is this run's alone: it becomes the
	// worktree, or else holds prr's own records.
	Branch, WorktreeDir string
	// Scratch, if set, holds prr's records in place of WorktreeDir.
	Scratch string
	// Private names folders that are never part of the model's work.
	Private []string
	// Worktree asks for a worktree even if the working tree is clean.
	Worktree bool
	// InPlace makes no branch and no commit, as outside git.
	InPlace bool
}

const (
	// startNote begins the first reflog entry of prr's branches, by which a second Begin knows them.
	startNote = "prr: started from:"
	// baseline, in a scratch repository, is the folder as it was before the model wrote.
	baseline = "refs/prr/base"
)

// Begin makes a place for a model to write that costs the user no work: a new branch if the working
// tree is clean, otherwise a worktree. Outside git the model writes in place. It is safe to repeat.
func Begin(ctx context.Context, dir string, o BeginOptions) (schema.Workspace, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return schema.Workspace{}, err
	}
	if !filepath.IsAbs(o.WorktreeDir) {
		return schema.Workspace{}, fmt.Errorf("the worktree's folder %q is not absolute", o.WorktreeDir)
	}
	o.Scratch = cmp.Or(o.Scratch, o.WorktreeDir)
	r, err := discover(ctx, dir)
	if o.InPlace || errors.Is(err, ErrNoRepo) {
		if err != nil {
			r = nil
		}
		return beginInPlace(ctx, r, dir, o)
	}
	if err != nil {
		return schema.Workspace{}, err
	}
	return r.begin(ctx, o)
}

func (r *Repo) begin(ctx context.Context, o BeginOptions) (schema.Workspace, error) {
	head, err := r.HeadCommit(ctx)
	if err != nil {
		return schema.Workspace{}, err
	}
	if head == "" {
		return schema.Workspace{}, errors.New("this repository has no commit to branch from; make a first commit, then try again")
	}
	current, err := r.CurrentBranch(ctx)
	if err != nil {
		return schema.Workspace{}, err
	}
	if first, rest, nested := strings.Cut(o.Branch, "/"); nested && r.git.do(ctx, "show-ref", "--quiet", "--verify", "refs/heads/"+first) == nil {
		o.Branch = first + "-" + rest // git cannot have both prr and prr/ID
	}
	w, tip, err := r.ownBranch(ctx, o.Branch, head, current)
	if err != nil {
		return schema.Workspace{}, err
	}
	if current != o.Branch {
		clean, ignored, err := r.status(ctx)
		if err != nil {
			return schema.Workspace{}, err
		}
		if o.Worktree || !clean || tip != head || exists(filepath.Join(o.WorktreeDir, ".git")) {
			w.Dir, w.Worktree = o.WorktreeDir, true
			return w, r.addWorktree(ctx, w)
		}
		if err := addToList(o.Scratch, privateList, slices.Concat(ignored, o.Private)); err != nil {
			return schema.Workspace{}, err
		}
	}
	w.Dir, w.Scratch = r.Root, o.Scratch
	if current == o.Branch {
		return w, nil
	}
	// Both branches are at one commit, so no file has to change. The note is what `git switch -` reads.
	note := fmt.Sprintf("checkout: moving from %s to %s", cmp.Or(w.From, w.Base), w.Branch)
	return w, r.git.do(ctx, "symbolic-ref", "-m", note, "HEAD", "refs/heads/"+w.Branch)
}

// ownBranch makes the branch at head, or finds the one that an earlier Begin made.
func (r *Repo) ownBranch(ctx context.Context, branch, head, current string) (w schema.Workspace, tip string, err error) {
	ref := "refs/heads/" + branch
	if strings.HasPrefix(branch, "-") || r.git.do(ctx, "check-ref-format", ref) != nil {
		return w, "", fmt.Errorf("%q cannot be the name of a branch", branch)
	}
	if tip, err = r.commitID(ctx, ref); err != nil {
		return w, "", err
	}
	if tip == "" {
		err := r.git.do(ctx, "update-ref", "--create-reflog", "-m", startNote+current, ref, head, "")
		return schema.Workspace{Branch: branch, Base: head, From: current}, head, err
	}
	log, err := r.git.text(ctx, "log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", ref, "--")
	if err != nil {
		return w, "", err
	}
	base, from, ours := strings.Cut(log[strings.LastIndexByte(log, '\n')+1:], " "+startNote)
	if !ours {
		return w, "", fmt.Errorf("the branch %s exists and prr did not make it; rename or delete it", branch)
	}
	return schema.Workspace{Branch: branch, Base: base, From: from}, tip, nil
}

// status reports whether the working tree holds no work of the user's, and lists what git ignores.
func (r *Repo) status(ctx context.Context) (clean bool, ignored []string, err error) {
	ignored, changed, err := r.ignored(ctx)
	if err == nil && !changed {
		changed, err = r.hasHiddenEdits(ctx)
	}
	underWay := r.hasAny("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "BISECT_LOG", "rebase-merge", "rebase-apply", "sequencer")
	return !changed && !underWay, ignored, err
}

// hasAny reports whether git's own folder holds one of the names.
func (r *Repo) hasAny(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return exists(filepath.Join(r.gitDir, name)) })
}

// hasHiddenEdits reports whether a file marked skip-worktree or assume-unchanged differs from the index.
func (r *Repo) hasHiddenEdits(ctx context.Context) (bool, error) {
	listing, err := r.listIndex(ctx)
	var marked strings.Builder
	for file := range indexedFiles(listing) {
		if file.tag != tagOrdinary && exists(filepath.Join(r.Root, file.name)) {
			marked.WriteString(file.Mode + " " + file.ID + "\t" + file.name + "\x00")
		}
	}
	if err != nil || marked.Len() == 0 {
		return false, err
	}
	git, remove, err := r.spareIndex()
	if err != nil {
		return false, err
	}
	defer remove()
	// An entry that is written again has no mark.
	if err := git.input(marked.String()).do(ctx, "update-index", "-z", "--index-info"); err != nil {
		return false, err
	}
	edited, err := git.text(ctx, "ls-files", "--modified")
	return edited != "", err
}

// Restore makes a worktree again if its folder was removed. dir is in the repository.
func Restore(ctx context.Context, dir string, w schema.Workspace) error {
	if !w.Worktree || exists(filepath.Join(w.Dir, ".git")) {
		return nil
	}
	r, err := discover(ctx, dir)
	if err != nil {
		return err
	}
	holder, err := r.git.text(ctx, "for-each-ref", "--format=%(worktreepath)", "refs/heads/"+w.Branch)
	if err != nil || holder != "" && exists(filepath.Join(holder, ".git")) {
		return cmp.Or(err, fmt.Errorf("%s is checked out in %s; switch to another branch, then resume", w.Branch, holder))
	}
	return r.addWorktree(ctx, w)
}

func (r *Repo) addWorktree(ctx context.Context, w schema.Workspace) error {
	if !exists(filepath.Join(w.Dir, ".git")) {
		_ = os.Remove(filepath.Join(w.Dir, privateList))  // left only by a Begin that crashed
		if err := os.MkdirAll(w.Dir, 0o700); err != nil { // it may be in a shared temporary folder
			return err
		}
		// --force takes over the record of a worktree whose folder was deleted.
		return r.git.do(ctx, "worktree", "add", "--quiet", "--force", w.Dir, w.Branch)
	}
	tree, err := openOnBranch(ctx, w)
	if err != nil || exists(filepath.Join(tree.gitDir, "index")) {
		return err
	}
	return tree.git.do(ctx, "checkout", "--quiet", "--force") // an earlier Begin died while checking out
}

// beginInPlace takes the baseline of a folder. around is the repository that it is in, or nil.
func beginInPlace(ctx context.Context, around *Repo, dir string, o BeginOptions) (schema.Workspace, error) {
	w := schema.Workspace{Dir: dir, Scratch: o.Scratch}
	if err := os.MkdirAll(w.Scratch, 0o700); err != nil {
		return w, err
	}
	if err := initBare(ctx, w.Scratch); err != nil {
		return w, err
	}
	r := scratchRepo(w)
	if err := r.git.do(ctx, "show-ref", "--quiet", "--verify", baseline); !saidNo(err) {
		return w, err
	}
	if around != nil {
		if err := r.follow(ctx, around); err != nil {
			return w, err
		}
	}
	if err := errors.Join(addToList(w.Scratch, privateList, o.Private), KeepPrivate(ctx, w)); err != nil {
		return w, err
	}
	tree, _, err := r.snapshot(ctx, w)
	if err != nil {
		return w, err
	}
	return w, r.git.do(ctx, "update-ref", baseline, tree)
}

// scratchRepo tracks a folder that is outside git from a git folder kept elsewhere.
func scratchRepo(w schema.Workspace) *Repo {
	return &Repo{Root: w.Dir, gitDir: w.Scratch, git: runner{dir: w.Dir}.with("GIT_DIR="+w.Scratch, "GIT_WORK_TREE="+w.Dir)}
}
