// Package store keeps runs and cached replies outside the repository, readable only by the user.
//
//	STATE/prr/repos/NAME-HASH/index            the runs, oldest first
//	                          writer-HASH      the lock of a working tree in which a model writes
//	                          runs/ID/         start.json, journal.jsonl, result.json, summary.json, lock
//	                          worktrees/ID/    a git worktree, which this package never removes, or records of a workspace
//	                          samples/HASH     the journal of one sample of an evaluation, and beside it its lock
//	CACHE/prr/replies/HASH                     one reply
//
// Every write survives the death of the process. None waits for the disk, so a power cut may
// lose the latest.
package store

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/base/plaintext"
)

// version is the format version of every file here except result.json, which has its own.
const version = 1

// ErrNotFound means that an id, prefix or number matches no run, or more than one.
var ErrNotFound = errors.New("no such run")

type notFound string

func (e notFound) Error() string { return string(e) }
func (notFound) Unwrap() error   { return ErrNotFound }

// Store holds the runs of one repository.
type Store struct {
	dir      string
	worktree string
}

// Open returns the store of a repository, named by git's common folder, as seen from the worktree
// with the given top folder. Outside git, both are the working folder. It writes nothing.
func Open(repo, worktree string) (*Store, error) {
	state, err := disk.StateDir()
	if err != nil {
		return nil, err
	}
	return &Store{dir: filepath.Join(state, "repos", FolderName(repo)), worktree: disk.Real(worktree)}, nil
}

// FolderName returns a file name that stands for a repository, however its path is spelled.
func FolderName(repo string) string {
	const maxName = 40
	repo = disk.Real(repo)
	name := strings.Map(func(r rune) rune {
		if strings.ContainsRune(idAlphabet+"ilou-_", r) {
			return r
		}
		return -1
	}, strings.ToLower(filepath.Base(strings.TrimSuffix(repo, ".git"))))
	return strings.TrimLeft(name[:min(len(name), maxName)]+"-"+hash(repo), "-")
}

func hash(path string) string {
	sum := sha256.Sum256([]byte(path))
	return hex.EncodeToString(sum[:hashLength/2])
}

// WorktreeDir returns the place for a run's git worktree. It does not make it.
func (s *Store) WorktreeDir(id string) string { return filepath.Join(s.dir, "worktrees", id) }

// Dir is the folder that holds the repository's runs.
func (s *Store) Dir() string { return s.dir }

// History returns the newest n runs of the repository, newest first, or all of them if n is 0.
// A run that cannot be read is there too, with its Problem.
func (s *Store) History(n int) ([]*Run, error) {
	if n <= 0 {
		n = math.MaxInt32
	}
	var runs []*Run
	err := s.walk(n, func(e entry) bool {
		r, err := s.load(e.id)
		if !errors.Is(err, fs.ErrNotExist) {
			r.Number, r.Problem = len(runs)+1, err
			runs = append(runs, r)
		}
		return len(runs) < n
	})
	return runs, err
}

// walk visits the entries, newest first, while visit returns true. Most callers stop early, so
// it reads only a few entries at first.
func (s *Store) walk(few int, visit func(entry) bool) error {
	const growth = 16
	seen := map[string]bool{}
	for n := few; ; n *= growth {
		entries, total, err := s.newest(n)
		if err != nil {
			return err
		}
		for _, e := range entries {
			if !seen[e.id] && !visit(e) {
				return nil
			}
			seen[e.id] = true
		}
		if n >= total {
			return nil
		}
	}
}

// Find returns a run by its id or the start of it, by its number in History, or as "last": the
// newest in this worktree. The run can be read at once, and changed after Lock.
func (s *Store) Find(ref string) (*Run, error) {
	ref = strings.ToLower(strings.TrimSpace(ref))
	if number, err := strconv.Atoi(strings.TrimPrefix(ref, "#")); err == nil {
		return s.byNumber(number)
	}
	if ref == "last" {
		return s.last()
	}
	if isID(ref) {
		if r, err := s.load(ref); !errors.Is(err, fs.ErrNotExist) {
			return orNil(r, err)
		}
	}
	return s.byPrefix(ref)
}

const noRuns = notFound("there are no stored runs for this repository yet")

func (s *Store) byNumber(number int) (*Run, error) {
	if number < 1 {
		return nil, notFound(fmt.Sprintf("there is no run %d: runs are numbered from 1, the newest", number))
	}
	runs, err := s.History(number)
	switch {
	case err != nil:
		return nil, err
	case len(runs) == 0:
		return nil, noRuns
	case len(runs) < number:
		return nil, notFound(fmt.Sprintf("there is no run %d: `prr history` has %s", number, plaintext.Count(len(runs), "run")))
	}
	return orNil(runs[number-1], runs[number-1].Problem)
}

func (s *Store) last() (*Run, error) {
	const few = 16
	var found *Run
	var problem error = noRuns
	// An entry has no worktree if the index was made again while its run could not be read.
	here, unknown := hash(s.worktree), hash("")
	// A rebuilt index has the name as JSON keeps it, with U+FFFD for each invalid byte.
	rebuilt := hash(string([]rune(s.worktree)))
	err := s.walk(few, func(e entry) bool {
		isHere := e.worktreeHash == here || e.worktreeHash == rebuilt
		if isHere || e.worktreeHash == unknown {
			r, err := s.load(e.id)
			if errors.Is(err, fs.ErrNotExist) {
				return true
			}
			if err != nil || hash(r.Worktree) == rebuilt || isHere {
				found, problem = r, err
				return false
			}
		}
		problem = notFound("there are no stored runs for this worktree; `prr history` lists those of the others")
		return true
	})
	if err != nil {
		return nil, err
	}
	return orNil(found, problem)
}

func (s *Store) byPrefix(prefix string) (*Run, error) {
	const maxListed, maxQuoted = 5, 60
	var ids []string
	err := s.walk(math.MaxInt32, func(e entry) bool {
		if prefix != "" && strings.HasPrefix(e.id, prefix) {
			if _, err := s.load(e.id); !errors.Is(err, fs.ErrNotExist) {
				ids = append(ids, e.id)
			}
		}
		return len(ids) <= maxListed
	})
	switch {
	case err != nil:
		return nil, err
	case len(ids) == 0:
		return nil, notFound(fmt.Sprintf("this repository has no run %q; give an id or a number from `prr history`, or `last`",
			plaintext.Line(prefix, maxQuoted)))
	case len(ids) == 1:
		return orNil(s.load(ids[0]))
	case len(ids) > maxListed:
		ids[maxListed] = "…"
	}
	return nil, notFound(fmt.Sprintf("several runs start with %q (%s); give more of the id", prefix, strings.Join(ids, ", ")))
}

func orNil(r *Run, err error) (*Run, error) {
	if err != nil {
		return nil, err
	}
	return r, nil
}
