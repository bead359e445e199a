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
	records, err := r.git.records(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty")
	var changes []Pending
	for _, record := range records {
		const flags = len("XY ")
		if len(record) <= flags {
			continue
		}
		change := Pending{Path: record[flags:], Unstaged: record[1] != ' '}
		if info, err := os.Lstat(filepath.Join(r.Root, change.Path)); record[0] != '?' || err != nil || info.Size() > 0 {
			changes = append(changes, change)
		}
	}
	return changes, err
}
