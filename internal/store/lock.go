package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"example.com/prr/internal/base/disk"
)

// runLockWait is longer than the moment for which ifIdle holds a run's lock.
const runLockWait = 200 * time.Millisecond

// Lock reserves the run for this process until Close, and reads Summary again. It fails if
// another process holds the run.
func (r *Run) Lock() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.lock != nil {
		return nil
	}
	err := r.acquire(runLockWait)
	if err == nil {
		if err = r.readSummary(); err != nil {
			err = errors.Join(err, r.release())
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return r.pruned()
	}
	return err
}

func (r *Run) acquire(wait time.Duration) error {
	lock := flock.New(r.path("lock"))
	locked, err := lock.TryLock()
	if !locked && err == nil && wait > 0 {
		ctx, cancel := context.WithTimeout(context.Background(), wait)
		defer cancel()
		locked, err = lock.TryLockContext(ctx, disk.LockRetry)
	}
	switch {
	case locked:
		// A journal that was read before now may have grown since.
		r.lock, r.journal = lock, nil
		return nil
	case err == nil, errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("run %s is %w", r.ID, errLive)
	}
	return err
}

// Close gives up the lock, if it is held.
func (r *Run) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.release()
}

func (r *Run) release() error {
	if r.lock == nil {
		return nil
	}
	var err error
	if r.journal != nil {
		err = r.journal.close()
	}
	if r.claim != nil {
		err = errors.Join(err, r.claim.Unlock())
	}
	err = errors.Join(err, r.lock.Unlock())
	r.lock, r.claim = nil, nil
	return err
}

// Claim reserves a working tree for a locked run until it is closed, and reports whether it got it.
func (s *Store) Claim(r *Run, worktree string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.claim == nil {
		r.claim = flock.New(filepath.Join(s.dir, "writer-"+hash(disk.Real(worktree))))
	}
	locked, _ := r.claim.TryLock() // after an error, assume that another run has it
	return locked
}

// Unclaim gives the working tree back, for a run that writes elsewhere.
func (r *Run) Unclaim() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.claim != nil {
		_ = r.claim.Unlock() // Close tries again
	}
}

// Live reports whether a process, this one included, holds the run's lock.
func (r *Run) Live() bool { return !r.ifIdle(func() {}) }

// ifIdle calls read and returns true, unless a process holds the run's lock. No process can take
// the lock during read.
func (r *Run) ifIdle(read func()) bool {
	lock := flock.New(r.path("lock"), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	if free, err := lock.TryRLock(); !free && err == nil {
		return false
	}
	read()
	return true
}
