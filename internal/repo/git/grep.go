package git

import (
	"context"
	"strings"
)

const utf16Mark = "^(\xff\xfe|\xfe\xff)"

// Grep lists the tracked files with a line that matches a POSIX extended regular expression, and
// those in UTF-16, which git cannot search. rev is a commit's id, Index or Working.
func (r *Repo) Grep(ctx context.Context, rev, pattern string, ignoreCase bool) ([]string, error) {
	args := []string{"grep", "-z", "--files-with-matches", "--extended-regexp", "--text", "--no-color", "--no-textconv", "--no-recurse-submodules",
		"-e", pattern, "-e", utf16Mark}
	if ignoreCase {
		args = append(args, "--ignore-case")
	}
	prefix := ""
	switch rev {
	case Working:
	case Index:
		args = append(args, "--cached")
	default:
		args, prefix = append(args, rev), rev+":"
	}
	names, err := r.git.records(ctx, append(args, "--")...)
	if saidNo(err) {
		return nil, nil
	}
	for i, name := range names {
		names[i] = strings.TrimPrefix(name, prefix)
	}
	return names, err
}
