package git

import (
	"cmp"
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

// privateList names the files that were ignored before a model wrote. They stay out of every snapshot and commit.
const privateList = "ignored"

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
	return addPrivate(r.recordsOf(w), ignored)
}

// recordsOf returns the folder that holds privateList. A worktree's goes with the worktree.
func (r *Repo) recordsOf(w schema.Workspace) string {
	if w.Scratch == "" {
		return r.gitDir
	}
	return w.Scratch
}

func readPrivate(folder string) ([]string, error) {
	list, err := os.ReadFile(filepath.Join(folder, privateList))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return strings.FieldsFunc(string(list), func(r rune) bool { return r == 0 }), err
}

func addPrivate(folder string, names []string) error {
	known, err := readPrivate(folder)
	if err != nil {
		return err
	}
	all := slices.Compact(slices.Sorted(slices.Values(append(known, names...))))
	return disk.WriteFile(filepath.Join(folder, privateList), []byte(strings.Join(all, "\x00")))
}

// movedPrivate lists the new files and folders that have the name of a private one which is gone, as after a rename of the folder above it.
func (r *Repo) movedPrivate(ctx context.Context, git runner, w schema.Workspace, private []string) (moved []string, err error) {
	gone := pathSet{} // a folder's name ends in a slash
	for _, name := range private {
		if !filepath.IsAbs(name) && !exists(filepath.Join(r.Root, name)) {
			gone[name[strings.LastIndexByte(strings.TrimSuffix(name, "/"), '/')+1:]] = true
		}
	}
	if len(gone) == 0 {
		return nil, nil
	}
	names, err := git.records(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	for _, name := range names {
		end := 0
		for part := range strings.SplitAfterSeq(name, "/") {
			if end += len(part); gone[part] {
				moved = append(moved, name[:end])
			}
		}
	}
	slices.Sort(moved)
	return slices.DeleteFunc(slices.Compact(moved), func(name string) bool {
		return slices.Contains(private, name) || git.do(ctx, "rev-parse", "--quiet", "--verify", cmp.Or(w.Base, baseline)+":"+name) == nil
	}), err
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
	_, err = r.stage(ctx, r.git, slices.DeleteFunc(tracked, func(name string) bool {
		info, err := os.Lstat(filepath.Join(r.Root, name))
		return err != nil || info.IsDir()
	}))
	return errors.Join(err, addPrivate(r.gitDir, private))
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
