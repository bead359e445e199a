package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"example.com/prr/internal/host"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/store"
	"example.com/prr/schema"
)

// ErrNotSaved marks a failure to write prr's own files.
var ErrNotSaved = errors.New("the run could not be saved")

// store saves the run's origin, and gives the runner the journal.
func (s *sitting) store(h *host.Host) error {
	s.origin.Terms.Seats = h.Seats
	first, err := s.create()
	if err == nil {
		err = s.attach(h)
	}
	if err != nil {
		return fmt.Errorf("%w: %w; --no-save runs without saving", ErrNotSaved, err)
	}
	if s.front.Started != nil {
		s.front.Started(s.stored.ID, first)
	}
	return nil
}

func (s *sitting) create() (first bool, err error) {
	if s.runs, err = s.project.Store(); err != nil {
		return false, err
	}
	earlier, _ := s.runs.History(1) // only for a hint; Create reports a broken store
	start, err := json.Marshal(s.origin)
	if err == nil {
		s.stored, err = s.runs.Create(start, store.Summary{Recipe: s.recipe.Name.Value, Title: s.origin.Subject.Title})
	}
	return len(earlier) == 0, err
}

func (s *sitting) attach(h *host.Host) error {
	stored, err := s.stored.Journal()
	if err != nil {
		return err
	}
	s.journal, h.Journal, h.ID, h.WorktreeDir = stored, stored, s.stored.ID, s.runs.WorktreeDir(s.stored.ID)
	h.Unsaved, h.Claim = false, func() bool { return s.runs.Claim(s.stored, s.origin.Root) }
	h.Working = func(w schema.Workspace) error {
		return s.stored.Update(func(summary *store.Summary) { summary.Workspace = &w })
	}
	return nil
}

// finish stores the result. If it cannot, the person still gets it, and the exit code says so.
func (s *sitting) finish(ctx context.Context, result *schema.Result) {
	if err := s.stored.Finish(result); err != nil {
		if result.Outcome.Finished() {
			result.Outcome, result.Reason = schema.Incomplete, fmt.Sprintf("%v: %v", ErrNotSaved, err)
			result.Outputs, result.Report = map[string]any{}, nil
		}
		return
	}
	keep := store.DefaultKeep
	if s.config.KeepRuns != nil {
		keep = *s.config.KeepRuns
	}
	if err := s.runs.Retain(keep, Unmerged(ctx)); err != nil && s.front.Log != nil {
		s.front.Log.Warn("old runs could not be removed", "error", err)
	}
}

// Unmerged returns a test of whether a workspace holds work that is nowhere else. In doubt it says yes.
func Unmerged(ctx context.Context) func(schema.Workspace) bool {
	return func(w schema.Workspace) bool {
		unmerged, err := git.Unmerged(ctx, w)
		return unmerged || err != nil
	}
}
