package store

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"example.com/prr/internal/base/disk"
	"example.com/prr/schema"
)

var (
	// errLive means that another process is working on a run.
	errLive = errors.New("in use by another prr process; wait for it, or stop it first")
	// ErrNoResult means that a run is still working, or was killed while it was.
	ErrNoResult = errors.New("no result yet")

	errNotLocked = errors.New("a run must be locked to be changed")
)

// Summary is what history shows of a run.
type Summary struct {
	Recipe string `json:"recipe"`
	// Title is the title of the subject.
	Title string `json:"title"`
	// Outcome is that of the latest result, and empty from a start or resume until the next result.
	Outcome  schema.Outcome `json:"outcome"`
	Degraded bool           `json:"degraded"`
	Findings int            `json:"findings"`
	Started  time.Time      `json:"started"`
	// Resumed is when the run was last resumed, if ever. Pruning takes the run for that new.
	Resumed time.Time `json:"resumed,omitzero"`
	// Worktree is the top of the folder in which the run was started.
	Worktree string `json:"worktree"`
	// Kept holds the numbers of the findings that the user kept with prr pick, or nil if they have not picked.
	Kept      []int             `json:"kept"`
	Workspace *schema.Workspace `json:"workspace"`
	// Models names those that were called, each once. Cost is in dollars, and nil if any part of it is unknown.
	Models []string `json:"models"`
	Cost   *float64 `json:"cost"`
}

type storedSummary struct {
	Version int `json:"version"`
	Summary
}

// Run is one stored run. Its methods are safe for concurrent use.
type Run struct {
	ID string
	Summary
	// Number and Problem are set by History: the run's place, from 1, and why it cannot be read.
	Number  int
	Problem error

	dir     string
	mu      sync.Mutex
	lock    *flock.Flock
	journal *Journal
	// claim is the lock on a working tree, held from Claim until Close.
	claim *flock.Flock
}

// Create stores a new run with its start record, and returns it locked. Of summary, Recipe and
// Title are enough.
func (s *Store) Create(start json.RawMessage, summary Summary) (*Run, error) {
	if summary.Started.IsZero() {
		summary.Started = time.Now()
	}
	summary.Worktree = s.worktree
	var r *Run
	err := s.register(func(id string) error {
		r = s.run(id)
		if err := os.MkdirAll(r.dir, disk.DirMode); err != nil {
			return err
		}
		return r.acquire(runLockWait)
	})
	if err == nil {
		err = disk.WriteFile(r.path("start.json"), fmt.Appendf(nil, `{"version":%d,"start":`, version), start, []byte("}\n"))
	}
	if err == nil {
		// The summary comes last: a folder without one is not a run.
		err = r.Update(func(stored *Summary) { *stored = summary })
	}
	if err != nil {
		if r != nil {
			r.Close()
			os.RemoveAll(r.dir)
		}
		return nil, fmt.Errorf("storing the run: %w", err)
	}
	return r, nil
}

func (s *Store) run(id string) *Run { return &Run{ID: id, dir: filepath.Join(s.dir, "runs", id)} }

// load returns the run even with an error, which is fs.ErrNotExist if there is no such run.
func (s *Store) load(id string) (*Run, error) {
	r := s.run(id)
	return r, r.readSummary()
}

func (r *Run) path(name string) string { return filepath.Join(r.dir, name) }

// exists reports whether the folder holds a run. In doubt, it does.
func (r *Run) exists() bool {
	_, err := os.Lstat(r.path("summary.json"))
	return !errors.Is(err, fs.ErrNotExist)
}

func (r *Run) readSummary() error {
	var stored storedSummary
	if err := disk.ReadJSON(r.path("summary.json"), version, &stored); err != nil {
		return err
	}
	r.Summary = stored.Summary
	if r.Outcome.Finished() {
		return nil
	}
	// The result is written before the summary, so a kill can leave the summary behind it.
	result, err := r.readResult()
	if result != nil {
		r.takeResult(result)
	}
	return err
}

// readResult returns nil and no error if there is no result.
func (r *Run) readResult() (*schema.Result, error) {
	var result *schema.Result
	if err := disk.ReadJSON(r.path("result.json"), schema.ResultVersion, &result); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if result != nil {
		// The first release wrote no proof.
		for _, findings := range [][]schema.Finding{result.Findings, result.Dropped} {
			for i := range findings {
				findings[i].Proof = cmp.Or(findings[i].Proof, schema.NoProof)
			}
		}
	}
	return result, nil
}

func (s *Summary) takeResult(result *schema.Result) {
	s.Outcome, s.Degraded, s.Findings = result.Outcome, result.Degraded, len(result.Findings)
	s.Models, s.Cost = modelsOf(result), result.Usage.Cost
	if result.Workspace != nil {
		s.Workspace = result.Workspace
	}
}

func modelsOf(result *schema.Result) (models []string) {
	for _, call := range result.Calls {
		if name := cmp.Or(call.Model, call.Provider); !slices.Contains(models, name) {
			models = append(models, name)
		}
	}
	return models
}

// FillSummary takes from the result what the summaries of the first releases lack. It writes nothing.
func (r *Run) FillSummary() {
	if r.Models != nil || r.Outcome == "" {
		return
	}
	if result, _ := r.readResult(); result != nil { // without one, history shows less
		r.takeResult(result)
	}
}

// State returns one word for history: "running", the outcome, "killed" or "unreadable".
func (r *Run) State() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.Problem != nil {
		return "unreadable"
	}
	var err error
	switch {
	case r.Outcome.Finished():
	// The run may have ended since it was listed, so its summary is read again.
	case !r.ifIdle(func() { err = r.readSummary() }):
		return "running"
	case err != nil && !errors.Is(err, fs.ErrNotExist): // one that has just been pruned is as it was listed
		return "unreadable"
	case r.Outcome == "":
		return "killed"
	}
	return string(r.Outcome)
}

// Start returns the record that the run was created with.
func (r *Run) Start() (json.RawMessage, error) {
	var stored struct{ Start json.RawMessage }
	err := disk.ReadJSON(r.path("start.json"), version, &stored)
	return stored.Start, err
}

// Journal returns the run's journal. It takes new records only if the run was locked first.
func (r *Run) Journal() (*Journal, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var err error
	if r.journal == nil {
		r.journal, err = openJournal(r.path("journal.jsonl"), r.lock != nil)
	}
	return r.journal, err
}

// Result returns the run's result. The error is ErrNoResult if the run is working or was killed,
// and ErrNotFound if it has been pruned.
func (r *Run) Result() (*schema.Result, error) {
	result, err := r.readResult()
	if result != nil || err != nil {
		return result, err
	}
	// The run may have finished just now, so the result is read again.
	switch idle := r.ifIdle(func() { result, err = r.readResult() }); {
	case result != nil || err != nil:
		return result, err
	case !r.exists():
		return nil, r.pruned()
	case !idle:
		return nil, fmt.Errorf("run %s is still running, so it has %w", r.ID, ErrNoResult)
	}
	return nil, fmt.Errorf("run %s was killed, so it has %w; go on with: prr resume %[1]s", r.ID, ErrNoResult)
}

func (r *Run) pruned() error { return notFound(fmt.Sprintf("run %s has just been pruned", r.ID)) }

// Reopen records that a run is being resumed. It discards the result and the user's picks, which
// the run is about to outdate; the journal still holds all of its work.
func (r *Run) Reopen() error {
	// The summary comes first: after a kill between the two, the result still counts.
	err := r.Update(func(s *Summary) {
		s.Outcome, s.Degraded, s.Findings, s.Models, s.Cost, s.Resumed = "", false, 0, nil, nil, time.Now()
	})
	if err != nil {
		return err
	}
	if err := disk.Remove(r.path("result.json")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return r.Update(func(s *Summary) { s.Kept = nil })
}

// Finish stores a result of any outcome in place of the last, and brings Summary up to date.
func (r *Run) Finish(result *schema.Result) error {
	stored := *result
	stored.Version = schema.ResultVersion
	saved := false
	err := r.change(func(s *Summary) error {
		s.takeResult(result)
		err := disk.WriteJSON(r.path("result.json"), &stored)
		if saved = err == nil; saved {
			r.Summary = *s
		}
		return err
	})
	if saved {
		return nil // readSummary makes up for a summary that lags behind the result
	}
	return err
}

// Update changes the stored Summary. Set Workspace as soon as there is one, so that a killed
// run's unmerged work protects it from pruning.
func (r *Run) Update(edit func(*Summary)) error {
	return r.change(func(s *Summary) error {
		edit(s)
		return nil
	})
}

func (r *Run) change(edit func(*Summary) error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.lock == nil {
		return errNotLocked
	}
	summary := r.Summary
	if err := edit(&summary); err != nil {
		return err
	}
	if err := disk.WriteJSON(r.path("summary.json"), storedSummary{version, summary}); err != nil {
		return err
	}
	r.Summary = summary
	return nil
}
