package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/base/disk"
	"example.com/prr/schema"
)

// The lists in a workspace's records.
const (
	// privateList names the files that were ignored before a model wrote. They stay out of every snapshot and commit.
	privateList = "ignored"
	// movedList names the places to which they seem to have moved, which stay out too.
	movedList = "ignored-moved"
	// stampList has a stamp, a slash and a path for each of them, and for the files in those that are folders.
	stampList = "ignored-stamps"
	// startList has the branch's commit from before the latest call that writes.
	startList = "ignored-since"
)

// KeepPrivate adds what git ignores now to the workspace's private files. It comes before each call that writes.
func KeepPrivate(ctx context.Context, w schema.Workspace) error {
	r, err := openWorkspace(ctx, w)
	if err != nil {
		return err
	}
	ignored, _, err := r.ignored(ctx)
	if err != nil {
		return err
	}
	return errors.Join(r.markStart(ctx, w), addToList(r.recordsOf(w), privateList, ignored), addToList(r.recordsOf(w), stampList, r.stamps(ignored)))
}

// recordsOf returns the folder that holds the lists. A worktree's goes with the worktree.
func (r *Repo) recordsOf(w schema.Workspace) string {
	if w.Scratch == "" {
		return r.gitDir
	}
	return w.Scratch
}

func readList(folder, name string) ([]string, error) {
	list, err := os.ReadFile(filepath.Join(folder, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return strings.FieldsFunc(string(list), func(r rune) bool { return r == 0 }), err
}

func addToList(folder, list string, names []string) error {
	known, err := readList(folder, list)
	if err != nil || len(names) == 0 {
		return err
	}
	all := slices.Compact(slices.Sorted(slices.Values(append(known, names...))))
	return disk.WriteFile(filepath.Join(folder, list), []byte(strings.Join(all, "\x00")))
}

// ignored lists what git ignores, and reports whether git status shows anything else.
func (r *Repo) ignored(ctx context.Context) (names []string, changed bool, err error) {
	records, err := r.git.records(ctx, "status", "--porcelain", "-z", "--no-renames",
		"--untracked-files=all", "--ignored=matching", "--ignore-submodules=none")
	for _, record := range records {
		if name, ok := strings.CutPrefix(record, "!! "); ok {
			names = append(names, name)
		}
	}
	return names, len(names) < len(records), err
}

// follow makes a scratch repository track and ignore the files that the repository around its folder does.
func (r *Repo) follow(ctx context.Context, around *Repo) error {
	here := runner{dir: r.Root}
	prefix, err := here.text(ctx, "rev-parse", "--show-prefix")
	if err != nil {
		return err
	}
	ignored, _, err := around.ignored(ctx)
	if err != nil {
		return err
	}
	unwatched, err := around.Unwatched(ctx)
	if err != nil {
		return err
	}
	for name, entry := range unwatched {
		if !entry.IsSubmodule() && exists(filepath.Join(around.Root, name)) {
			ignored = append(ignored, name)
		}
	}
	if prefix == "" { // the rules start at the top
		if err := r.copyExcludes(ctx, around); err != nil {
			return err
		}
	}
	var private []string
	for _, name := range ignored {
		if below, ok := strings.CutPrefix(name, prefix); ok && below != "" {
			private = append(private, below)
		}
	}
	tracked, err := here.records(ctx, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
	if err != nil {
		return err
	}
	isPrivate := setOf(private)
	_, err = r.stage(ctx, r.git, slices.DeleteFunc(tracked, func(name string) bool {
		info, err := os.Lstat(filepath.Join(r.Root, name))
		return err != nil || info.IsDir() || isPrivate[name]
	}))
	return errors.Join(err, addToList(r.gitDir, privateList, private))
}

// copyExcludes gives a scratch repository the rules for ignoring files that another keeps outside its working tree.
func (r *Repo) copyExcludes(ctx context.Context, around *Repo) error {
	rules, _ := os.ReadFile(filepath.Join(around.CommonDir, "info", "exclude")) // there may be none
	if file, _ := around.git.text(ctx, "config", "--path", "--get", "core.excludesFile"); file != "" {
		if err := r.git.do(ctx, "config", "core.excludesFile", file); err != nil {
			return err
		}
	}
	return disk.WriteFile(filepath.Join(r.gitDir, "info", "exclude"), rules)
}
