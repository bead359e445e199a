package store

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"example.com/prr/internal/base/disk"
	"example.com/prr/schema"
)

const (
	// DefaultKeep is how many runs of a repository are kept unless the config says otherwise.
	DefaultKeep = 200
	// retainBatch is how many old runs one call of Retain looks at. A review adds only one run,
	// so any backlog shrinks.
	retainBatch = 8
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
	// Stopped, if set, is asked before each run, and ends the pruning with an error.
	Stopped func() error
}

// Pruned says what Prune did or, in a dry run, would do. Its lists are newest first.
type Pruned struct {
	Removed []*Run
	// Spared are the runs that were old enough to go, but must not.
	Spared []Spared
	// Recent counts the runs that stay because of Keep or OlderThan.
	Recent int
	// Worktrees are the git worktrees whose runs have been removed, now or earlier.
	Worktrees []LeftWorktree
}

// Spared is a run that was not removed, and why.
type Spared struct {
	*Run
	Reason string
}

// LeftWorktree is a git worktree that has outlived its run. Only the user removes a worktree.
type LeftWorktree struct{ RunID, Dir string }

// Prune removes old runs, but never one that is live, is paused or has unmerged work. It carries
// on past a run that it cannot remove, and reports that in the error.
func (s *Store) Prune(o PruneOptions) (Pruned, error) {
	var report Pruned
	// The index may be wrong, so this reads the folders, and rebuilds the index at the end.
	entries, err := s.scan()
	if err != nil {
		return report, err
	}
	var failures []error
	var oldestKept string
	for _, e := range entries {
		if o.Stopped != nil && o.Stopped() != nil {
			failures = append(failures, o.Stopped())
			break
		}
		r, err := s.load(e.id)
		isRun := !errors.Is(err, fs.ErrNotExist)
		if isRun && report.Recent < o.Keep {
			oldestKept = e.id
		}
		young := o.OlderThan > 0 && min(time.Since(r.Started), time.Since(r.Resumed)) < o.OlderThan
		if isRun && (report.Recent < o.Keep || young || s.resumedSince(r, oldestKept)) {
			report.Recent++
			continue
		}
		switch reason, err := s.remove(r, isRun, o); {
		case err != nil:
			failures = append(failures, err)
		case !isRun:
		case reason == "":
			report.Removed = append(report.Removed, r)
		default:
			report.Spared = append(report.Spared, Spared{r, reason})
		}
	}
	if !o.DryRun && len(entries) > 0 {
		failures = append(failures, s.reindex())
	}
	report.Worktrees, err = s.leftWorktrees(report.Removed)
	return report, errors.Join(append(failures, err)...)
}

// Retain removes a few of the runs past the newest keep, and spares the same runs as Prune.
// It is cheap enough to follow every run.
func (s *Store) Retain(keep int, unmerged func(schema.Workspace) bool) error {
	entries, err := s.entriesIfMoreThan(keep)
	if err != nil {
		return err
	}
	// The index also lists runs that failed to be stored. Those do not count towards keep.
	var candidates []entry
	var oldestKept string
	isRun := map[entry]bool{}
	for _, e := range entries {
		if isRun[e] = keep <= 0 || s.run(e.id).exists(); isRun[e] && keep > 0 {
			keep, oldestKept = keep-1, e.id
		} else {
			candidates = append(candidates, e)
		}
	}
	// The choice is random, so that runs which must stay cannot stand in the way of the others.
	rand.Shuffle(len(candidates), func(i, j int) { candidates[i], candidates[j] = candidates[j], candidates[i] })
	var removed []entry
	var failures []error
	for _, e := range candidates[:min(len(candidates), retainBatch)] {
		r, _ := s.load(e.id) // remove spares a run that cannot be read
		if s.resumedSince(r, oldestKept) {
			continue
		}
		reason, err := s.remove(r, isRun[e], PruneOptions{Unmerged: unmerged})
		if err != nil {
			failures = append(failures, err)
		} else if reason == "" {
			removed = append(removed, e)
		}
	}
	if len(removed) > 0 {
		failures = append(failures, s.unlist(removed))
	}
	return errors.Join(failures...)
}

// resumedSince reports whether a run was resumed after another one, if any, started.
func (s *Store) resumedSince(r *Run, otherID string) bool {
	if r.Resumed.IsZero() || otherID == "" {
		return false
	}
	if other, err := s.load(otherID); err == nil {
		return r.Resumed.After(other.Started)
	}
	return r.Resumed.After(idTime(otherID))
}

const running = "it is running"

// remove deletes a run's folder, or returns the reason why it must stay. Unless isOld, the caller
// took the folder for the leftovers of a crash, and it stays if it has become a run since.
// Deciding is slow, so it is done without the run's lock, and holds only if the summary is still as the caller read it.
func (s *Store) remove(r *Run, isOld bool, o PruneOptions) (reason string, err error) {
	seen := r.Summary
	if r.Live() {
		return running, nil
	}
	if reason := s.reasonToKeep(r, o.Unmerged); reason != "" || o.DryRun {
		return reason, nil
	}
	// The store's lock keeps this from taking a folder that Create has made but not yet locked.
	err = s.exclusively(func() error { return r.acquire(runLockWait) })
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", nil
	case errors.Is(err, errLive):
		return running, nil
	case err == nil:
		defer r.Close()
		if !isOld && r.exists() {
			return "it is new", nil
		}
		if r.exists() && (r.readSummary() != nil || !reflect.DeepEqual(r.Summary, seen)) {
			return "it has just changed", nil
		}
		err = s.deleteFiles(r)
	}
	if err != nil {
		return "", fmt.Errorf("run %s could not be removed: %w", r.ID, err)
	}
	return "", nil
}

func (s *Store) deleteFiles(r *Run) error {
	// A worktree is the user's to remove, but prr's own records of a workspace go with the run.
	if w := r.Workspace; w != nil && !w.Worktree && w.Scratch != "" {
		if err := os.RemoveAll(s.WorktreeDir(r.ID)); err != nil {
			return err
		}
	}
	// Without its summary the folder is no longer a run, so nobody can open half of one.
	if err := disk.Remove(r.path("summary.json")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// Windows cannot remove a lock file that is held. The store's lock keeps another prune from
	// making the file again meanwhile.
	return s.exclusively(func() error { return errors.Join(r.Close(), os.RemoveAll(r.dir)) })
}

// reasonToKeep returns "" for a run that may be removed.
func (s *Store) reasonToKeep(r *Run, unmerged func(schema.Workspace) bool) string {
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

// leftWorktrees lists the worktrees that have no run, or whose run is among removed (which a dry
// run leaves on disk).
func (s *Store) leftWorktrees(removed []*Run) ([]LeftWorktree, error) {
	dirs, err := os.ReadDir(s.WorktreeDir(""))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var left []LeftWorktree
	for _, dir := range slices.Backward(dirs) {
		id := dir.Name()
		gone := !s.run(id).exists() || slices.ContainsFunc(removed, func(r *Run) bool { return r.ID == id })
		if _, err := os.Lstat(filepath.Join(s.WorktreeDir(id), ".git")); err == nil && gone {
			left = append(left, LeftWorktree{id, s.WorktreeDir(id)})
		}
	}
	return left, nil
}
