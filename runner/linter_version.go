package runner

import (
	"context"
	"slices"

	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/patch"
	"example.com/prr/internal/repo/snapshot"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/internal/review/linter"
	"example.com/prr/schema"
)

// folderState says how the working folder, which linters read, differs from what is reviewed.
type folderState struct {
	// differing lists the files that are not known to be as reviewed.
	differing []string
	// id stands in for a revision where the subject names none. It is "" if the folder cannot be identified.
	id string
	// merge is the checked-out commit, if it merges the reviewed one into its base. The folder is then compared with that.
	merge string
}

// hasRevision reports whether git holds the version of the files that a subject shows.
func hasRevision(s schema.Subject) bool { return s.Head != git.Working }

func (r *run) lookForLinter(ctx context.Context, s schema.Subject) (state folderState, err error) {
	if r.Sandbox || s.Kind == schema.SubjectText {
		return state, nil
	}
	if !hasRevision(s) {
		state.id = r.folderForLinters(ctx)
		state.differing, err = linter.Lacking(r.Dir, s, r.screen.Text)
		state.differing = append(state.differing, r.unproven(s)...)
		return state, err
	}
	repo, err := git.Open(ctx, r.Dir)
	if err != nil {
		return state, err
	}
	revision := s.Head
	if parents := repo.Parents(ctx, "HEAD"); len(parents) == 2 && parents[1] == s.Head {
		if revision, err = repo.HeadCommit(ctx); err != nil {
			return state, err
		}
		state.merge = revision
	}
	state.differing, err = repo.Unlike(ctx, revision, subject.Paths(s))
	return state, err
}

// unproven returns the files whose text in the subject cannot show that the folder has their change,
// if the subject came from elsewhere: a binary, a deleted file that is still there, and a file of several patches.
func (r *run) unproven(s schema.Subject) (names []string) {
	isPatch, w := s.Kind == schema.SubjectDiff && s.Base == "", r.result.Workspace
	if !isPatch && w == nil {
		return nil
	}
	names = slices.DeleteFunc(deletedFiles(s), func(name string) bool { return !linter.Remains(r.Dir, name) })
	if isPatch || w.Worktree && w.Base != r.Subject.Head {
		names = append(names, skippedFiles(s)...)
	}
	seen := map[string]bool{}
	for _, file := range s.Files {
		if isPatch && (seen[file.Path] || file.OldPath != "" && seen[file.OldPath]) {
			names = append(names, file.Path)
		}
		seen[file.Path] = true
	}
	return names
}

// folderForLinters identifies the files of the working folder. It gives "" if it cannot, or if no linter will ask.
func (r *run) folderForLinters(ctx context.Context) string {
	if r.Sandbox || hasRevision(r.Subject) && r.result.Workspace == nil || !slices.ContainsFunc(r.effects, func(e Effect) bool { return e.Findings != "" }) {
		return ""
	}
	hashes, err := snapshot.TakeLook(ctx, r.Dir, r.session.Unread).Hashes()
	if err != nil {
		return ""
	}
	return hashes.Working
}

// compareFolder looks at the folder again once a linter has ended. It returns the change as the linter met it,
// and whether the folder held exactly what is reviewed both times.
func (r *run) compareFolder(ctx context.Context, s schema.Subject, before folderState) (change *linter.Change, exact bool, err error) {
	after, err := r.lookForLinter(ctx, s)
	if err != nil {
		return nil, false, err
	}
	change = &linter.Change{Subject: s, Differing: append(before.differing, after.differing...)}
	if !r.Sandbox {
		change.Whole = linter.Renumbered(r.Dir, presentFiles(s))
	}
	if before.merge != "" {
		if err := r.followMerge(ctx, before.merge, change); err != nil {
			return nil, false, err
		}
	}
	change.Differing = slices.Compact(slices.Sorted(slices.Values(change.Differing)))
	exact = len(change.Differing) == 0 && before.id == after.id && before.merge == after.merge
	if !hasRevision(s) && !r.Sandbox && s.Kind != schema.SubjectText {
		// What a model has edited is reviewed as it is now. Nothing tells what was edited before a resume.
		exact = exact && after.id != "" && (r.result.Workspace != nil || r.Earlier == nil && after.id == r.folderAtStart)
	}
	return change, exact, nil
}

// followMerge has git lead from the lines of a merge to those of the reviewed commit. A changed file that it cannot follow differs.
func (r *run) followMerge(ctx context.Context, merge string, change *linter.Change) error {
	repo, err := git.Open(ctx, r.Dir)
	if err != nil {
		return err
	}
	diffs, err := repo.Diff(ctx, merge, change.Subject.Head, git.Scope{})
	changed := subject.Paths(change.Subject)
	change.Moves = map[string]string{}
	for _, d := range diffs {
		if d.Status == patch.Modified && d.Hunks != "" {
			change.Moves[d.Path] = d.Hunks
		} else if onlyMode := d.Status == patch.Modified && d.OldMode != d.NewMode && d.OldID == d.NewID; !onlyMode && slices.Contains(changed, d.Path) {
			change.Differing = append(change.Differing, d.Path)
		}
	}
	return err
}

// skippedFiles returns the files of a subject that no reviewer can read, though a scanner may.
func skippedFiles(s schema.Subject) (names []string) {
	for _, skip := range s.Skipped {
		if !subject.ByRule(skip) {
			names = append(names, skip.Path)
		}
	}
	return names
}
