package snapshot

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/repo/git"
)

// maxLooseFiles bounds the walk of files that git does not track. With more, the content has no id.
const maxLooseFiles, maxLoosePaths = 5000, 20_000

// Look is a folder at one moment. Asking git is slow in a large repository, so one look serves the cache and the checkout.
type Look struct {
	// Hashes change whenever the files of the working folder or the index do. In a repository, the files are
	// those that git does not ignore. Outside one, there is no index. They are worked out when first asked for.
	Hashes func() (git.Hashes, error)

	// holds reports whether the working folder has just the files of a commit id or git.Index. It is false where git cannot tell.
	holds func(rev string) bool
}

// TakeLook leaves the working paths in except out of the hashes.
func TakeLook(ctx context.Context, dir string, except []string) Look {
	var survey git.Survey
	repo, err := git.Open(ctx, dir)
	if err == nil {
		survey, err = repo.Survey(ctx)
	}
	if err != nil {
		var hashes git.Hashes
		if errors.Is(err, git.ErrNoRepo) {
			hashes.Working, err = looseID(dir, except)
		}
		return Look{Hashes: func() (git.Hashes, error) { return hashes, err }, holds: func(string) bool { return false }}
	}
	head := sync.OnceValues(func() (string, error) { return repo.HeadCommit(ctx) })
	return Look{
		Hashes: sync.OnceValues(func() (git.Hashes, error) { return survey.Hashes(ctx, except) }),
		holds: func(rev string) bool {
			if rev == git.Index {
				return !slices.ContainsFunc(survey.Differences, func(p git.Pending) bool { return p.Unstaged })
			}
			id, err := head()
			return err == nil && id == rev && len(survey.Differences) == 0
		},
	}
}

// looseID identifies a folder outside git by its files' sizes and times. It follows links, as a
// model's own tools may.
func looseID(dir string, except []string) (string, error) {
	// skip holds real paths: what does not count, and what has been counted, which ends a loop of links.
	skip := map[string]bool{}
	for _, name := range except {
		path := filepath.Join(dir, name)
		skip[filepath.Join(disk.Real(filepath.Dir(path)), filepath.Base(path))] = true
	}
	for _, own := range []func() (string, error){disk.StateDir, disk.CacheDir, disk.ConfigDir} {
		if path, err := own(); err == nil {
			skip[disk.Real(path)] = true
		}
	}
	delete(skip, disk.Real(dir)) // it may be one of prr's own
	sum, queue, files := sha256.New(), []string{disk.Real(dir)}, 0
	for i := 0; i < len(queue); i++ {
		path := queue[i]
		if skip[path] {
			continue
		}
		skip[path] = true
		switch info, err := os.Lstat(path); {
		case err != nil:
			return "", err
		case len(queue) > maxLoosePaths, files == maxLooseFiles && info.Mode().IsRegular():
			return "", errors.New("too many files")
		case info.Mode()&os.ModeSymlink != 0:
			queue = append(queue, disk.Real(path))
			fmt.Fprintln(sum, path, disk.Real(path))
		case info.IsDir():
			entries, err := os.ReadDir(path)
			if err != nil {
				return "", err
			}
			for _, entry := range entries {
				queue = append(queue, filepath.Join(path, entry.Name()))
			}
		default:
			files++
			fmt.Fprintln(sum, path, info.Mode(), info.Size(), info.ModTime().UnixNano())
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil)), nil
}
