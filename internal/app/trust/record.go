package trust

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/store"
)

const recordVersion = 1

// wholePolicy is the source under which AgreeToAll records every file.
const wholePolicy = "*"

// record is what the user has agreed to in one repository.
type record struct {
	Version int `json:"version"`
	// Repo is for a person who reads the record.
	Repo    string  `json:"repo"`
	Sources Digests `json:"sources"`
	// Files is all that the first records had: digests, with no word of which source they were for.
	// It is no longer added to, and holds for a source until that is agreed to again.
	Files map[string]string `json:"files"`
}

func recordPath(repo string) (string, error) {
	state, err := disk.StateDir()
	return filepath.Join(state, "trust", store.FolderName(repo)+".json"), err
}

// Changed returns, sorted, the files that are new or have changed since the user agreed to the needs in repo.
func Changed(repo string, needs []Need, now Digests) ([]string, error) {
	path, err := recordPath(repo)
	if err != nil {
		return nil, err
	}
	var r record
	switch err := disk.ReadJSON(path, recordVersion, &r); {
	case errors.Is(err, disk.ErrNewer):
		return nil, err
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%w; `prr trust` writes it again", err)
	}
	var changed []string
	for _, need := range needs {
		agreed, known := r.Sources[need.Source]
		if !known && len(r.Files) > 0 && (need.Shared == nil || !need.Shared()) {
			agreed = r.Files
		}
		if need.Unlisted && len(Differences(r.Sources[wholePolicy], now[need.Source])) == 0 {
			continue
		}
		changed = append(changed, Differences(agreed, now[need.Source])...)
	}
	slices.Sort(changed)
	return slices.Compact(changed), nil
}

// Differences returns the files of now that were not agreed to as they are.
func Differences(agreed, now map[string]string) []string {
	return slices.DeleteFunc(slices.Collect(maps.Keys(now)), func(name string) bool { return agreed[name] == now[name] })
}

// Agree records that the user trusts these sources in repo. The others stay as they were.
func Agree(repo string, now Digests) error { return agree(repo, now, true) }

// agree keeps, if asked to, what was trusted before.
func agree(repo string, now Digests, keep bool) error {
	return changeRecord(repo, func(path string) error {
		var earlier record
		// A damaged record is started again, which can only take trust away.
		if err := disk.ReadJSON(path, recordVersion, &earlier); errors.Is(err, disk.ErrNewer) {
			return err
		} else if err != nil || !keep {
			earlier = record{}
		}
		r := record{recordVersion, repo, Digests{}, earlier.Files}
		maps.Copy(r.Sources, earlier.Sources)
		for source, files := range now {
			both := map[string]string{}
			maps.Copy(both, r.Sources[source])
			maps.Copy(both, files)
			r.Sources[source] = both
		}
		return disk.WriteJSON(path, r)
	})
}

// AgreeToAll is Agree for sources that make up the whole policy. Nothing else stays trusted.
func AgreeToAll(repo string, now Digests) error {
	all := Digests{wholePolicy: {}}
	for source, files := range now {
		all[source] = files
		maps.Copy(all[wholePolicy], files)
	}
	return agree(repo, all, false)
}

// revocation is kept beside the record, since stored runs hold what they were allowed.
type revocation struct {
	Version int       `json:"version"`
	At      time.Time `json:"at"`
}

const revocationSuffix = ".revoked"

// Revoke forgets all trust in repo.
func Revoke(repo string) error {
	return changeRecord(repo, func(path string) error {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return disk.WriteJSON(path+revocationSuffix, revocation{recordVersion, time.Now()})
	})
}

// RevokedSince reports whether trust in repo was revoked after a time. In doubt it says yes.
func RevokedSince(repo string, since time.Time) bool {
	var last revocation
	path, err := recordPath(repo)
	if err == nil {
		err = disk.ReadJSON(path+revocationSuffix, recordVersion, &last)
	}
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	return !last.At.Before(since)
}

func changeRecord(repo string, change func(path string) error) error {
	path, err := recordPath(repo)
	if err != nil {
		return err
	}
	return disk.WithLock(filepath.Join(filepath.Dir(path), "lock"), func() error { return change(path) })
}
