package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/store"
	"example.com/prr/schema"
)

// ErrNotSaved marks a failure to write prr's own files.
var ErrNotSaved = errors.New("the run could not be saved")

// save stores the run's origin, and connects the runner to its journal.
func (e *execution) save() error {
	first, err := e.create()
	if err == nil {
		if err = e.attach(); err != nil {
			_ = e.stored.Close() // the first error says more
		}
	}
	if err != nil {
		return fmt.Errorf("%w: %w; --no-save runs without saving", ErrNotSaved, err)
	}
	if e.ui.Started != nil {
		e.ui.Started(e.stored.ID, first)
	}
	return nil
}

func (e *execution) create() (first bool, err error) {
	if e.runs, err = e.project.Store(); err != nil {
		return false, err
	}
	earlier, _ := e.runs.History(1) // only for a hint; Create reports a broken store
	start, err := json.Marshal(e.origin)
	if err == nil {
		e.stored, err = e.runs.Create(start, store.Summary{Recipe: e.recipe.Name.Value, Title: e.origin.Subject.Title})
	}
	return len(earlier) == 0, err
}

func (e *execution) attach() error {
	journal, err := e.stored.Journal()
	if err != nil {
		return err
	}
	e.session.ID, e.session.Journal, e.session.WorktreeDir = e.stored.ID, journal, e.runs.WorktreeDir(e.stored.ID)
	e.session.Private = []string{e.runs.Dir()}
	e.session.Claim = func() bool { return e.runs.Claim(e.stored, e.origin.Root) }
	e.session.BeforeWrite = func(w schema.Workspace) error {
		if w.Worktree {
			e.stored.Unclaim()
		}
		return e.stored.Update(func(summary *store.Summary) { summary.Workspace = &w })
	}
	return nil
}

// finish stores the result. If it cannot, the user still gets it, and is told.
func (e *execution) finish(ctx context.Context, result *schema.Result) {
	if err := e.stored.Finish(result); err != nil {
		if result.Outcome.Finished() {
			result.Outcome, result.Reason = schema.Incomplete, fmt.Sprintf("%v: %v", ErrNotSaved, err)
			result.Outputs, result.Report = map[string]any{}, nil
		} else {
			result.Warnings = append(result.Warnings, fmt.Sprintf("%v: %v", ErrNotSaved, err))
		}
		return
	}
	keep := store.DefaultKeep
	if e.config.KeepRuns != nil {
		keep = *e.config.KeepRuns
	}
	if err := e.runs.Retain(keep, Unmerged(ctx, e.origin.Root)); err != nil && e.ui.Log != nil {
		e.ui.Log.Warn("old runs could not be removed", "error", err)
	}
}

// Unmerged returns a test of whether a workspace holds work that is nowhere else. In doubt it says yes.
func Unmerged(ctx context.Context, root string) func(schema.Workspace) bool {
	return func(w schema.Workspace) bool {
		unmerged, err := git.Unmerged(ctx, root, w)
		return unmerged || err != nil
	}
}
