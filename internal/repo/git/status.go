package git

import (
	"context"
	"os"
	"path/filepath"
)

// Pending is a file with changes that no commit has.
type Pending struct {
	Path string
	// Unstaged says that the working file differs from the index too.
	Unstaged bool
}

// Uncommitted lists the files that differ from HEAD. It leaves out an empty untracked file,
// which is how a shell's redirection of prr's own output looks.
func (r *Repo) Uncommitted(ctx context.Context) ([]Pending, error) {
	return r.pending(ctx, "dirty", func(info os.FileInfo) bool { return info.Size() == 0 })
}

// Edited is Uncommitted without the files that git does not track.
func (r *Repo) Edited(ctx context.Context) ([]Pending, error) {
	return r.pending(ctx, "dirty", func(os.FileInfo) bool { return true })
}

func isOwnOutput(info os.FileInfo) bool {
	stdout, _ := os.Stdout.Stat() // one that is closed is the same as no file
	stderr, _ := os.Stderr.Stat()
	return os.SameFile(info, stdout) || os.SameFile(info, stderr)
}

func (r *Repo) pending(ctx context.Context, ignoreSubmodules string, isOutput func(os.FileInfo) bool) ([]Pending, error) {
	records, err := r.git.records(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules="+ignoreSubmodules)
	var changes []Pending
	for _, record := range records {
		const flags = len("XY ")
		if len(record) <= flags {
			continue
		}
		change := Pending{Path: record[flags:], Unstaged: record[1] != ' '}
		if info, err := os.Lstat(filepath.Join(r.Root, change.Path)); record[0] != '?' || err != nil || !isOutput(info) {
			changes = append(changes, change)
		}
	}
	return changes, err
}
