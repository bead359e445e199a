package store

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"time"

	"example.com/prr/schema"
)

const (
	// DefaultKeep is how many runs of a repository are kept unless the config says otherwise.
	DefaultKeep = 200
	// maxRetired is how many old runs one call of Retain looks at. A run adds one, so any backlog shrinks.
	maxRetired = 8
)

// PruneOptions says which runs to remove: those that are both past Keep and past OlderThan.
type PruneOptions struct {
	// Keep is how many of the newest runs stay, whatever their age.
	Keep int
	// OlderThan is the age that a run must have reached.
	OlderThan time.Duration
	DryRun    bool
	// Unmerged reports whether a workspace holds work that is nowhere else. In doubt it should say
	// yes; if it is nil, every workspace does.
	Unmerged func(schema.Workspace) bool
}

// Pruned says what Prune did or, in a dry run, would do. Its lists are newest first.
type Pruned struct {
	// Removed runs leave their branch and worktree, which Workspace names.
	Removed []*Run
	// Spared are the runs that were old enough to go, but must not.
	Spared []Spared
	// Recent counts the runs that stay because of Keep or OlderThan.
	Recent int
}

// Spared is a run that was not removed, and why.
type Spared struct {
	*Run
	Reason string
}

// Prune removes old runs, but never one that is live, is paused or has unmerged work.
func (s *Store) Prune(o PruneOptions) (Pruned, error) {
	var report Pruned
	// The folders are the truth, and the index is made again from them below.
	entries, err := s.scan()
	if err != nil {
		return report, err
	}
	for _, e := range entries {
		r, err := s.load(e.id)
		isRun := !errors.Is(err, fs.ErrNotExist)
		if isRun && (report.Recent < o.Keep || time.Since(r.Started) < o.OlderThan) {
			report.Recent++
			continue
		}
		switch reason := s.retire(r, o); {
		case !isRun:
		case reason == "":
			report.Removed = append(report.Removed, r)
		default:
			report.Spared = append(report.Spared, Spared{r, reason})
		}
	}
	if o.DryRun || len(entries) == 0 {
		return report, nil
	}
	return report, s.reindex()
}

// Retain removes a few of the runs past the newest keep, on the terms of Prune. It is cheap enough
// to follow every run, and asks unmerged once at most.
func (s *Store) Retain(keep int, unmerged func(schema.Workspace) bool) error {
	old, err := s.older(keep)
	if err != nil {
		return err
	}
	asked := unmerged == nil
	options := PruneOptions{Unmerged: func(w schema.Workspace) bool {
		defer func() { asked = true }()
		return asked || unmerged(w)
	}}
	// The choice is random, so that runs which must stay cannot stand in the way of the others.
	var removed []entry
	for i := range min(len(old), maxRetired) {
		pick := i + rand.IntN(len(old)-i)
		old[i], old[pick] = old[pick], old[i]
		if s.retire(s.run(old[i].id), options) == "" {
			removed = append(removed, old[i])
		}
	}
	if len(removed) == 0 {
		return nil
	}
	return s.unlist(removed)
}

// retire removes a run, or what a crash left of one, or else says why not. It decides under the
// run's lock, so that a resume cannot come between.
func (s *Store) retire(r *Run, o PruneOptions) (reason string) {
	// The store's lock keeps this from taking a folder that Create has made but not yet locked.
	err := s.exclusively(func() error { return r.acquire(0) })
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return ""
	case errors.Is(err, errLive):
		return "it is running"
	case err != nil:
		return err.Error()
	}
	defer r.Close()
	if reason := s.protection(r, o.Unmerged); reason != "" || o.DryRun {
		return reason
	}
	// A worktree is the person's to remove; prr's own records of a workspace go with the run.
	if w := r.Workspace; w != nil && !w.Worktree && w.Scratch != "" {
		if err := os.RemoveAll(s.WorktreeDir(r.ID)); err != nil {
			return err.Error()
		}
	}
	// Without its summary it is no longer a run. Windows cannot remove the lock while it is held.
	if err := os.Remove(r.path("summary.json")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err.Error()
	}
	if err := errors.Join(r.Close(), os.RemoveAll(r.dir)); err != nil {
		return err.Error()
	}
	return ""
}

func (s *Store) protection(r *Run, unmerged func(schema.Workspace) bool) (reason string) {
	switch err := r.readSummary(); {
	case errors.Is(err, fs.ErrNotExist):
		return ""
	case err != nil:
		return err.Error()
	case r.Outcome == schema.Paused:
		return "it is paused, waiting for an answer"
	case r.Workspace == nil:
		if _, err := os.Lstat(s.WorktreeDir(r.ID)); err == nil {
			return "its worktree may hold unmerged work: " + s.WorktreeDir(r.ID)
		}
	case unmerged == nil || unmerged(*r.Workspace):
		return "it has unmerged work"
	}
	return ""
}
