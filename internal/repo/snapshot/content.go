package snapshot

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/repo/git"
)

// maxLooseFiles bounds the walk of files that git does not track. With more, the content has no id.
const maxLooseFiles, maxLoosePaths = 5000, 20_000

// Identify returns hashes that change whenever the files of the working folder or the index do, apart from the working
// paths in except. In a repository, the files are those that git does not ignore. Outside one, there is no index.
func Identify(ctx context.Context, dir string, except []string) (git.Hashes, error) {
	repo, err := git.Open(ctx, dir)
	if errors.Is(err, git.ErrNoRepo) {
		id, err := looseID(dir, except)
		return git.Hashes{Working: id}, err
	}
	if err != nil {
		return git.Hashes{}, err
	}
	return repo.Hashes(ctx, except)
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
			fmt.Fprintln(sum, path, info.Size(), info.ModTime().UnixNano())
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil)), nil
}
