package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/base/disk"
	"example.com/prr/schema"
)

// maxStamps is how many entries of one ignored folder are stamped, since it may be as large as node_modules.
const maxStamps = 1000

// stamp gives what a move leaves the same: a file's size, time and last name. It is empty if the file is gone.
func (r *Repo) stamp(name string) string {
	info, err := os.Lstat(filepath.Join(r.Root, name))
	if err != nil || BelowLink(r.Root, strings.TrimSuffix(name, "/")) {
		return ""
	}
	return fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano(), " ", path.Base(name))
}

// stamps returns the entries of stampList for what git ignores.
func (r *Repo) stamps(ignored []string) (entries []string) {
	for _, top := range ignored {
		entries = append(entries, r.stamp(top)+"/"+top)
		if !strings.HasSuffix(top, "/") {
			continue
		}
		left := maxStamps
		_ = fs.WalkDir(os.DirFS(filepath.Join(r.Root, top)), ".", func(name string, entry fs.DirEntry, err error) error { // it returns no error
			if err == nil && !entry.IsDir() {
				entries = append(entries, r.stamp(top+name)+"/"+top+name)
			}
			if left--; left < 0 {
				return fs.SkipAll
			}
			return nil
		})
	}
	return entries
}

// markStart records the branch's commit, whose files cannot have come from one that disappears later.
func (r *Repo) markStart(ctx context.Context, w schema.Workspace) error {
	if w.Branch == "" {
		return nil
	}
	if _, _, err := r.privateFiles(ctx, r.git, w); err != nil { // an interrupted model may have committed one
		return err
	}
	head, err := r.HeadCommit(ctx)
	if err != nil {
		return err
	}
	return disk.WriteFile(filepath.Join(r.recordsOf(w), startList), []byte(head))
}

// privateFiles returns the ignored files, and the places to which they seem to have moved, now or earlier.
func (r *Repo) privateFiles(ctx context.Context, git runner, w schema.Workspace) (ignored, moved []string, err error) {
	ignored, err = readList(r.recordsOf(w), privateList)
	if err != nil || len(ignored) == 0 {
		return nil, nil, err
	}
	found, err := r.movedPrivate(ctx, git, w, ignored)
	if err != nil {
		return nil, nil, err
	}
	if err := addToList(r.recordsOf(w), movedList, found); err != nil {
		return nil, nil, err
	}
	moved, err = readList(r.recordsOf(w), movedList)
	return ignored, moved, err
}

// movedPrivate lists the new files and folders that have the name of a private one which is gone, as after a rename
// of the folder above it. In an ignored folder names such as index.js are too common, so there the stamp must match.
func (r *Repo) movedPrivate(ctx context.Context, git runner, w schema.Workspace, private []string) (moved []string, err error) {
	stamps, stampErr := readList(r.recordsOf(w), stampList)
	start, startErr := readList(r.recordsOf(w), startList)
	gone, err := r.goneNames(ctx, private, stamps)
	if err = errors.Join(err, stampErr, startErr); err != nil {
		return nil, err
	}
	goneStamps := pathSet{}
	for _, entry := range stamps {
		if was, name, _ := strings.Cut(entry, "/"); was != "" && r.stamp(name) != was {
			goneStamps[was] = true
		}
	}
	if len(gone)+len(goneStamps) == 0 {
		return nil, nil
	}
	names, err := git.records(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	for _, name := range names {
		end, count := 0, len(moved)
		for part := range strings.SplitAfterSeq(name, "/") {
			if end += len(part); gone[part] {
				moved = append(moved, name[:end])
			}
		}
		if len(moved) == count && goneStamps[r.stamp(name)] {
			moved = append(moved, name)
		}
	}
	slices.Sort(moved)
	known, before := r.pathSet(private), append(start, cmp.Or(w.Base, baseline))
	moved = slices.DeleteFunc(slices.Compact(moved), func(name string) bool {
		return known.holds(strings.TrimSuffix(name, "/")) || slices.ContainsFunc(before, func(rev string) bool {
			return git.do(ctx, "rev-parse", "--quiet", "--verify", rev+":"+name) == nil
		})
	})
	return moved, errors.Join(err, ctx.Err())
}

// goneNames returns the last names of the private files that are gone, unless git ignores them in their new place. A folder's ends in a slash.
func (r *Repo) goneNames(ctx context.Context, private, stamps []string) (pathSet, error) {
	missing := slices.DeleteFunc(slices.Clone(private), func(name string) bool { return filepath.IsAbs(name) || r.stamp(name) != "" })
	if len(missing) == 0 {
		return nil, nil
	}
	ignored, _, err := r.ignored(ctx)
	gone, stamped, arrived := pathSet{}, setOf(stamps), []string{}
	for _, name := range ignored {
		if stamp := r.stamp(name); !stamped[stamp+"/"+name] {
			arrived = append(arrived, stamp)
		}
	}
	for _, name := range missing {
		if i := slices.IndexFunc(arrived, func(stamp string) bool { return stamped[stamp+"/"+name] }); i >= 0 {
			arrived = slices.Delete(arrived, i, i+1)
		} else {
			gone[name[strings.LastIndexByte(strings.TrimSuffix(name, "/"), '/')+1:]] = true
		}
	}
	return gone, err
}
