package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

const utf16Mark = "^(\xff\xfe|\xfe\xff)"

// Grep lists the tracked files with a line that matches a POSIX extended regular expression, and
// those in UTF-16, which git cannot search. rev is a commit's id, Index or Working.
func (r *Repo) Grep(ctx context.Context, rev, pattern string, ignoreCase bool) ([]string, error) {
	args := []string{"grep", "-z", "--files-with-matches", "--extended-regexp", "--text", "--no-color", "--no-textconv", "--no-recurse-submodules",
		"-f", "-"} // on Windows, an argument cannot hold bytes that are not text
	if ignoreCase {
		args = append(args, "--ignore-case")
	}
	if err := r.FetchFiles(ctx, rev); err != nil {
		return nil, err
	}
	prefix := ""
	switch rev {
	case Working:
	case Index:
		args = append(args, "--cached")
	default:
		args, prefix = append(args, rev), rev+":"
	}
	if pattern == "" {
		pattern = "^" // git skips an empty line of its input
	}
	names, err := r.git.with("LC_ALL=C").input(pattern+"\n"+utf16Mark+"\n").records(ctx, append(args, "--")...)
	if saidNo(err) {
		return nil, nil
	}
	for i, name := range names {
		names[i] = strings.TrimPrefix(name, prefix)
	}
	return names, err
}

// Ungrepped lists the files that Grep passes over: links and, in the working folder, those that are untracked
// or marked skip-worktree. Those outside a sparse checkout, which may be very many, are listed apart.
func (r *Repo) Ungrepped(ctx context.Context, rev string) (names, outside []string, err error) {
	var entries map[string]TreeEntry
	if rev == Working || rev == Index {
		entries, err = r.IndexEntries(ctx)
	} else {
		entries, err = r.CommitEntries(ctx, rev)
	}
	for name, entry := range entries {
		if entry.IsLink() {
			names = append(names, name)
		}
	}
	if err != nil || rev != Working {
		return names, nil, err
	}
	records, err := r.git.records(ctx, "ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard")
	for _, record := range records {
		switch tag, name, _ := strings.Cut(record, " "); {
		case tag == "S" && !exists(filepath.Join(r.Root, name)):
			outside = append(outside, name)
		case tag == "S", tag == "?", isLink(filepath.Join(r.Root, name)):
			names = append(names, name)
		}
	}
	return names, outside, err
}

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&os.ModeSymlink != 0
}
