package git

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"example.com/prr/internal/base/filetext"
	"example.com/prr/internal/repo/patch"
)

// The new sides of a diff that are not commits.
const (
	Index   = "index"
	Working = ""
)

const (
	maxDiffBytes = 256 << 20
	// maxFileDiff leaves room for every line of the largest file to be replaced.
	maxFileDiff = 3 * filetext.MaxBytes
)

// ErrDiffTooLarge means that a diff was abandoned to save memory.
var ErrDiffTooLarge = fmt.Errorf("the diff is larger than %d MiB", maxDiffBytes>>20)

var diffOptions = []string{
	"--patch", "--unified=" + strconv.Itoa(patch.WidestContext), "--full-index", "--no-color", "--no-ext-diff", "--no-textconv",
	"--src-prefix=a/", "--dst-prefix=b/", "--diff-algorithm=myers", "--indent-heuristic", "--inter-hunk-context=0",
}

// FileDiff is one changed file. Its hunks are plain UTF-8, however the file is stored.
type FileDiff struct {
	patch.File
	// TooLarge marks text past filetext.MaxBytes, which has no hunks.
	TooLarge bool
	// Disguised marks binary content in a file that should be text.
	Disguised bool
	// LFS marks a file of which git holds only a pointer.
	LFS bool
	// Warning says what could not be decoded.
	Warning string
}

// Scope says which files of a diff matter. The zero value takes them all.
type Scope struct {
	// Wanted refuses the files that may come with no hunks.
	Wanted func(patch.File) bool
	// Unreviewed knows the names under which nobody reads a file. One that is renamed from such a
	// name to any other comes as a deletion and an addition, since all its content is news.
	Unreviewed func(name string) bool
	// Paths, if set, are the only files to compare.
	Paths []string
}

func (s Scope) wants(f patch.File) bool { return s.Wanted == nil || s.Wanted(f) }

// Diff compares base, an object id or "" for nothing, with head: an object id, Index or Working.
// Untracked files are no part of it.
func (r *Repo) Diff(ctx context.Context, base, head string, scope Scope) ([]FileDiff, error) {
	if base == "" {
		var err error
		if base, err = r.emptyTree(ctx); err != nil {
			return nil, err
		}
	}
	command, sides := []string{"diff-tree", "-r"}, []string{base, head}
	switch head {
	case Index:
		command, sides = []string{"diff-index", "--cached", "--ita-invisible-in-index"}, sides[:1]
	case Working:
		command, sides = []string{"diff-index"}, sides[:1]
	}
	options := []string{"--find-renames", "-l1000", "--ignore-submodules=dirty", "--submodule=short", "--end-of-options"}
	d := diffReader{wanted: scope.wants}
	git := r.git
	git.warnings = &strings.Builder{}
	if err := git.stream(ctx, d.read, slices.Concat(command, diffOptions, options, sides, []string{"--"}, scope.Paths)...); err != nil {
		return nil, err
	}
	if failure := filterFailure(git.warnings.String()); failure != nil {
		if err := r.refuseFiltered(ctx, d.files, scope, failure); err != nil {
			return nil, err
		}
	}
	if err := r.identifyRenamed(ctx, base, d.files); err != nil {
		return nil, err
	}
	var files []FileDiff
	for _, f := range d.files {
		wasUnread := scope.Unreviewed != nil && f.Status == patch.Renamed && scope.Unreviewed(f.OldPath) && !scope.Unreviewed(f.Path)
		// From another folder, the same link may lead to another file.
		leadsElsewhere := f.Is(patch.ModeSymlink) && path.Dir(f.OldPath) != path.Dir(f.Path)
		if f.Status == patch.Renamed && (wasUnread || leadsElsewhere) && scope.wants(f.File) {
			gone := patch.File{Path: f.OldPath, Status: patch.Deleted}
			if leadsElsewhere { // with both ids, decode fills in the old target
				gone.OldMode, gone.OldID, gone.NewID = patch.ModeSymlink, f.OldID, strings.Repeat("0", len(f.OldID))
			}
			files = append(files, FileDiff{File: gone})
			f.Status, f.OldPath, f.OldID, f.Hunks = patch.Created, "", "", ""
			f.OldMode, f.NewMode = 0, cmp.Or(f.NewMode, f.OldMode)
		}
		files = append(files, f)
	}
	var doubtful []*FileDiff
	for i := range files {
		// Under its old name a file may have passed as binary, which a few plain hunks would not show.
		if f := &files[i]; scope.wants(f.File) && f.NewID != "" && !f.Is(patch.ModeSubmodule) &&
			(!isPlain(f.Hunks) || f.Status == patch.Renamed || head == Working && hasArmour(f.Hunks)) {
			doubtful = append(doubtful, f)
		}
	}
	return files, r.decode(ctx, doubtful, head == Working)
}

func hasArmour(hunks string) bool {
	return slices.ContainsFunc(armours, func(armour string) bool { return strings.Contains(hunks, armour) })
}

// refuseFiltered fails if a wanted file has a filter, since git does not say for which one a filter failed.
func (r *Repo) refuseFiltered(ctx context.Context, files []FileDiff, scope Scope, failure error) error {
	var names []string
	for _, f := range files {
		if scope.wants(f.File) && f.Status != patch.Deleted {
			names = append(names, f.Path)
		}
	}
	filtered, err := r.Filtered(ctx, names)
	if len(filtered) > 0 {
		return fmt.Errorf("read %q: %w", filtered[0], failure)
	}
	return err
}

// identifyRenamed fills in the ids of files that moved unchanged, for which git's patch gives none.
func (r *Repo) identifyRenamed(ctx context.Context, base string, files []FileDiff) error {
	moved := func(f FileDiff) bool { return f.Status == patch.Renamed && f.NewID == "" }
	if !slices.ContainsFunc(files, moved) {
		return nil
	}
	// The whole tree is listed, since on macOS git respells the names that it is given.
	entries, err := r.CommitEntries(ctx, base)
	if err != nil {
		return err
	}
	for i, f := range files {
		switch entry, found := entries[f.OldPath]; {
		case !moved(f):
		case !found:
			return fmt.Errorf("git says that %q was renamed, and does not list it in %.12s", f.OldPath, base)
		case entry.IsSubmodule():
			files[i].OldMode = patch.ModeSubmodule
		default:
			files[i].OldID, files[i].NewID = entry.ID, entry.ID
			if entry.IsLink() {
				files[i].OldMode = patch.ModeSymlink
			} else if entry.IsExecutable() && f.OldMode == 0 {
				files[i].OldMode, files[i].NewMode = patch.ModeExecutable, patch.ModeExecutable
			}
		}
	}
	return nil
}

// diffReader takes git's output one file at a time, so that a huge or unwanted file costs no memory.
type diffReader struct {
	wanted func(patch.File) bool
	files  []FileDiff
	total  int

	header, hunks    bytes.Buffer
	inHunks, keeping bool
}

func (d *diffReader) read(out *bufio.Reader) error {
	for atLineStart := true; ; {
		chunk, err := out.ReadSlice('\n')
		if atLineStart {
			if err := d.startLine(chunk); err != nil {
				return err
			}
		}
		d.add(chunk)
		atLineStart = err == nil
		if errors.Is(err, io.EOF) {
			return d.endFile()
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}

// startLine relies on every line of content having a mark before it.
func (d *diffReader) startLine(line []byte) error {
	const unmerged = "* Unmerged path "
	switch {
	case bytes.HasPrefix(line, []byte(patch.GitHeader)):
		err := d.endFile()
		d.inHunks = false
		return err
	case bytes.HasPrefix(line, []byte(unmerged)):
		err := d.endFile()
		name := strings.TrimSuffix(string(line[len(unmerged):]), "\n")
		d.files = append(d.files, FileDiff{File: patch.File{Path: name, Status: patch.Unmerged}})
		d.inHunks, d.keeping = true, false
		return err
	case !d.inHunks && bytes.HasPrefix(line, []byte("@@ ")):
		d.inHunks = true
		return d.endHeader()
	}
	return nil
}

func (d *diffReader) add(chunk []byte) {
	switch {
	case !d.inHunks:
		d.header.Write(chunk)
	case d.keeping && d.hunks.Len()+len(chunk) > maxFileDiff:
		d.files[len(d.files)-1].Binary = true // so that decode looks at the file itself
		d.keeping = false
		d.hunks.Reset()
	case d.keeping:
		d.hunks.Write(chunk)
	}
}

func (d *diffReader) endHeader() error {
	if d.header.Len() == 0 {
		return nil
	}
	f, err := patch.ParseGitHeader(d.header.String())
	if err != nil {
		return fmt.Errorf("read git's diff at %q: %w", d.header.String(), err)
	}
	d.header.Reset()
	d.files, d.keeping = append(d.files, FileDiff{File: f}), d.wanted(f)
	return nil
}

func (d *diffReader) endFile() error {
	if d.hunks.Len() > 0 {
		d.files[len(d.files)-1].Hunks = d.hunks.String()
		d.total += d.hunks.Len()
		d.hunks.Reset()
	}
	if d.total > maxDiffBytes {
		return ErrDiffTooLarge
	}
	return d.endHeader()
}
