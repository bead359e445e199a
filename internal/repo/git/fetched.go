package git

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"example.com/prr/internal/base/disk"
)

const (
	fetchTime     = 2 * time.Minute
	historyTime   = 30 * time.Minute
	maxFetchBytes = 256 << 20
	measureEvery  = 100 * time.Millisecond
	// scratchPrefix starts the name of a folder that is being fetched into.
	scratchPrefix = ".new-"
)

// bare returns a repository of which only objects are read.
func bare(gitDir string) *Repo { return &Repo{git: runner{dir: gitDir}.with("GIT_DIR=" + gitDir)} }

func fetchedFolder() (string, error) {
	cache, err := disk.CacheDir()
	return filepath.Join(cache, "shared"), err
}

// cacheFolder goes by the address too, or a wrong one would work on this machine and on no other.
func cacheFolder(address, id string) (string, error) {
	if u, err := url.Parse(address); err == nil && u.User != nil && (u.Scheme == "https" || u.Scheme == "http") {
		u.User = nil // a CI job's token is new each time, and may be written as the user
		address = u.String()
	}
	dir, err := fetchedFolder()
	return filepath.Join(dir, fmt.Sprintf("%s-%.8x", id, sha256.Sum256([]byte(address)))), err
}

// cached returns a repository that holds one commit. A folder has its final name only once it is whole.
func cached(ctx context.Context, address, id string) (*Repo, error) {
	address, user := splitPassword(address)
	dir, err := cacheFolder(address, id)
	if err != nil {
		return nil, err
	}
	if exists(dir) {
		if found, err := bare(dir).commitID(ctx, id); err != nil {
			return nil, fmt.Errorf("read the copy in %s, which prr fetches again if you remove it: %w", dir, err)
		} else if found != id {
			return nil, fmt.Errorf("the copy in %s is damaged; remove that folder, and prr will fetch it again", dir)
		}
		_ = os.Chtimes(dir, time.Time{}, time.Now()) // at worst it is pruned early
		return bare(dir), nil
	}
	if err := os.MkdirAll(filepath.Dir(dir), disk.DirMode); err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(dir), scratchPrefix)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	fetch := func(ctx context.Context) error { return fetchCommit(ctx, scratch, address, id, user) }
	if err := fillUpTo(ctx, scratch, maxFetchBytes, fetch); err != nil {
		return nil, err
	}
	if err := os.Rename(scratch, dir); err != nil && !exists(dir) { // another prr may have been quicker
		return nil, err
	}
	return bare(dir), nil
}

func fetchCommit(ctx context.Context, dir, address, id string, user *url.Userinfo) error {
	repo, format := bare(dir), "sha1"
	if len(id) == 2*sha256.Size {
		format = "sha256"
	}
	if err := repo.git.do(ctx, "init", "--quiet", "--bare", "--template=", "--object-format="+format); err != nil {
		return err
	}
	git := repo.git.forFetch(address, user)
	if _, err := git.remote(ctx, fetchTime, "fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--depth=1", "--", address, id); err != nil {
		return fmt.Errorf("cannot fetch commit %.12s; check that it is pushed, and that your git can read the repository without asking: %w", id, err)
	}
	switch found, err := repo.commitID(ctx, id); {
	case err != nil:
		return err
	case found == "":
		return fmt.Errorf("%.12s is not the id of a commit", id)
	case found != id:
		return fmt.Errorf("%.12s is the id of a tag; write commit: %s", id, found)
	}
	return nil
}

// remote is text for a command that waits for another machine.
func (r runner) remote(ctx context.Context, limit time.Duration, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	out, err := r.text(ctx, args...)
	if errors.Is(err, context.DeadlineExceeded) {
		return "", fmt.Errorf("git %s took more than %s", args[0], limit)
	}
	return out, err
}

// splitPassword takes the user and the password out of a web address. It returns no user if there is no password.
func splitPassword(address string) (string, *url.Userinfo) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" {
		return address, nil
	}
	user := u.User
	if _, has := user.Password(); !has {
		return address, nil
	}
	u.User = nil
	return u.String(), user
}

// forFetch checks what arrives, and keeps it packed. It gives a password only to the address's host,
// and through the environment, where it is in no list of processes.
func (r runner) forFetch(address string, user *url.Userinfo) runner {
	settings := []string{"fetch.fsckObjects", "true", "fetch.unpackLimit", "1"}
	if u, err := url.Parse(address); err == nil && user != nil {
		password, _ := user.Password()
		helper := "credential." + u.Scheme + "://" + u.Host + ".helper"
		// The empty helper turns off the user's own, which would store the password.
		settings = append(settings, helper, "", helper, `!f() { printf 'username=%s\npassword=%s\n' "$PRR_GIT_USER" "$PRR_GIT_PASSWORD"; }; f`)
		r = r.with("PRR_GIT_USER="+user.Username(), "PRR_GIT_PASSWORD="+password)
	}
	return r.withConfig(settings...)
}

// fillUpTo runs fill, and stops it when a folder holds more than a limit. Git has no such limit for a fetch.
func fillUpTo(ctx context.Context, dir string, limit int64, fill func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- fill(ctx) }()
	tooLarge := fmt.Errorf("the commit is larger than %d MiB, the limit of a fetch; keep the policy in a smaller repository", limit>>20)
	for {
		select {
		case err := <-done:
			if folderSize(dir) > limit {
				return tooLarge
			}
			return err
		case <-time.After(measureEvery):
			if folderSize(dir) > limit {
				cancel()
				<-done
				return tooLarge
			}
		}
	}
}

func folderSize(dir string) (size int64) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil { // git renames files as it goes
			size += info.Size()
		}
		return nil
	})
	return size
}

// PruneFetched removes the fetched commits that have not been used for maxAge, and counts them.
func PruneFetched(maxAge time.Duration, dryRun bool) (removed int, err error) {
	dir, err := fetchedFolder()
	if err != nil {
		return 0, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, err
	}
	for _, entry := range entries {
		age := maxAge
		if strings.HasPrefix(entry.Name(), scratchPrefix) {
			age = 2 * fetchTime // until then another prr may be filling it
		}
		if info, err := entry.Info(); err != nil || time.Since(info.ModTime()) < age {
			continue
		}
		if !dryRun {
			if err := os.RemoveAll(filepath.Join(dir, entry.Name())); err != nil {
				return removed, err
			}
		}
		removed++
	}
	return removed, nil
}
