package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/base/filetext"
	"example.com/prr/internal/repo/patch"
)

// isPlain reports whether there are hunks, and they need no decoding.
func isPlain(hunks string) bool {
	return hunks != "" && utf8.ValidString(hunks) && !strings.ContainsAny(hunks, "\x00\r") && !strings.Contains(hunks, "\uFEFF")
}

// decode takes a second look at files whose content git did not show as plain UTF-8. It judges
// them by their bytes, whatever .gitattributes says, and compares those that are text once decoded.
func (r *Repo) decode(ctx context.Context, files []*FileDiff, working bool) error {
	err := r.decodeTogether(ctx, files, working)
	if !errors.Is(err, ErrDiffTooLarge) || len(files) == 1 {
		return err
	}
	// The whole files are too much to hold at once, but their differences may be small.
	total := 0
	for half := range slices.Chunk(files, (len(files)+1)/2) {
		if err := r.decode(ctx, half, working); err != nil {
			return err
		}
		for _, f := range half {
			total += len(f.Hunks)
		}
		if total > maxDiffBytes {
			return ErrDiffTooLarge
		}
	}
	return nil
}

func (r *Repo) decodeTogether(ctx context.Context, files []*FileDiff, working bool) error {
	if len(files) == 0 {
		return nil
	}
	dir, err := os.MkdirTemp("", "prr-diff-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	total := 0
	save := func(side string, i int, data string) error {
		if total += len(data); total > maxDiffBytes {
			return ErrDiffTooLarge
		}
		return disk.WriteFile(filepath.Join(dir, side, strconv.Itoa(i)), []byte(data))
	}
	err = r.versions(ctx, files, working, func(i int, before filetext.Content, after Stored) error {
		if isPlain(files[i].Hunks) && !before.Binary() && !after.Binary() && !after.Encrypted {
			return nil
		}
		oldText, newText := files[i].judge(before, after)
		if oldText == newText {
			return nil
		}
		return cmp.Or(save("old", i, oldText), save("new", i, newText))
	})
	if err != nil || total == 0 {
		return err
	}
	return compareFolders(ctx, dir, files)
}

// versions hands over both sides of each file. A side that does not exist is empty.
func (r *Repo) versions(ctx context.Context, files []*FileDiff, working bool, each func(i int, before filetext.Content, after Stored) error) error {
	var oldIDs, newIDs, names []string
	var withOld, withNew, inFolder []int
	for i, f := range files {
		if f.Status != patch.Created {
			oldIDs, withOld = append(oldIDs, f.OldID), append(withOld, i)
		}
		switch {
		case f.Status == patch.Deleted:
		case working && f.NewID != f.OldID:
			names, inFolder = append(names, f.Path), append(inFolder, i)
		default:
			newIDs, withNew = append(newIDs, f.NewID), append(withNew, i)
		}
	}
	before, held := make([]filetext.Content, len(files)), 0
	err := r.blobs(ctx, oldIDs, func(c filetext.Content) error {
		i := withOld[0]
		withOld = withOld[1:]
		switch f := files[i]; {
		case f.Status == patch.Deleted:
			return each(i, c, Stored{})
		case f.OldID == f.NewID:
			return nil
		case c.Binary() && !c.PosesAsUTF16():
			c.Data = []byte{0} // its kind is all that matters
		}
		if before[i], held = c, held+len(c.Data); held > maxDiffBytes {
			return ErrDiffTooLarge
		}
		return nil
	})
	if err != nil {
		return err
	}
	err = r.blobs(ctx, newIDs, func(c filetext.Content) error {
		i := withNew[0]
		withNew = withNew[1:]
		return each(i, before[i], Stored{Content: c})
	})
	if err != nil {
		return err
	}
	return r.AsCommitted(ctx, names, func(n int, file Stored) error {
		if file.Err != nil {
			return fmt.Errorf("read %q: %w", names[n], file.Err)
		}
		return each(inFolder[n], before[inFolder[n]], file)
	})
}

// judge sets what can be told from the file's two versions, and returns the texts to compare.
func (f *FileDiff) judge(before filetext.Content, after Stored) (oldText, newText string) {
	if before.PosesAsUTF16() { // the lines that it loses cannot be shown
		f.Hunks, f.Binary, f.Disguised = "", true, true
		return "", ""
	}
	oldBinary := before.Binary()
	f.Hunks, f.Binary = "", after.Binary() || after.Encrypted || oldBinary && after.Size == 0
	if f.Binary {
		wasText := before.Size > 0 && !oldBinary && (!filetext.NamedAsData(f.Path) || !IsLFSPointer(string(before.Data)))
		f.Disguised = after.Size > 0 && (wasText || after.Encrypted || filetext.ShouldBeText(f.Path, after.Data))
		return "", ""
	}
	if f.OldID == f.NewID {
		f.LFS = IsLFSPointer(string(after.Data))
		return "", ""
	}
	f.TooLarge = !after.Whole() || !before.Whole() && !oldBinary
	if f.TooLarge {
		return "", ""
	}
	if !oldBinary {
		oldText, _ = before.Text()
	}
	newText, f.Warning = after.Text()
	f.Recoded = oldText != "" && newText != "" &&
		(filetext.Recoded(before, after.Content) || oldText == newText && !bytes.Equal(before.Data, after.Data))
	return oldText, newText
}

// compareFolders fills in the hunks of files from dir/old/N and dir/new/N. Git does the comparing,
// so that a file has the same hunks however it is stored.
func compareFolders(ctx context.Context, dir string, files []*FileDiff) error {
	unconfigured := runner{dir: dir}.with("GIT_DIR="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull,
		"GIT_CONFIG_COUNT=0", "GIT_CONFIG_PARAMETERS=", "GIT_ATTR_NOSYSTEM=1")
	// Git reads the user's attributes with no config at all, and before 2.32 the user's config too.
	command := []string{"-c", "core.attributesFile=" + os.DevNull, "-c", "core.autocrlf=false", "diff", "--no-index", "--text", "--no-renames", "-O/dev/null"}
	out, err := unconfigured.text(ctx, slices.Concat(command, diffOptions, []string{"old", "new"})...)
	if !saidNo(err) || out == "" { // exit code 1 means that they differ, as they do
		return fmt.Errorf("compare decoded files: %w", cmp.Or(err, errors.New("git finds no difference")))
	}
	parsed, err := patch.Parse(out)
	if err != nil {
		return err
	}
	for _, p := range parsed.Files {
		i, err := strconv.Atoi(path.Base(p.Path))
		if err != nil {
			return err
		}
		files[i].Hunks = p.Hunks
	}
	return nil
}
