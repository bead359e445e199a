package git

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"example.com/prr/internal/base/filetext"
	"example.com/prr/internal/repo/patch"
)

// isPlain reports whether hunks need no decoding.
func isPlain(hunks string) bool {
	return utf8.ValidString(hunks) && !strings.Contains(hunks, "\x00") &&
		!strings.Contains(hunks, "\r\n") && !strings.Contains(hunks, "\uFEFF")
}

// decode takes a second look at files that git called binary or that are not plain UTF-8. It judges
// them by their bytes, whatever .gitattributes says, and compares those that are text once decoded.
func (r *Repo) decode(ctx context.Context, files []*FileDiff, working bool) error {
	if len(files) == 0 {
		return nil
	}
	dir, err := os.MkdirTemp("", "prr-diff-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	total := 0
	err = r.versions(ctx, files, working, func(i int, before, after filetext.Content) error {
		if working && files[i].isFiltered(before, after) {
			files[i].Disguised = true
			return nil
		}
		oldText, newText := files[i].judge(before, after)
		if oldText == newText {
			return nil
		}
		total += len(oldText) + len(newText)
		if total > maxDiffBytes {
			return ErrDiffTooLarge
		}
		if err := writeFile(filepath.Join(dir, "old", strconv.Itoa(i)), oldText); err != nil {
			return err
		}
		return writeFile(filepath.Join(dir, "new", strconv.Itoa(i)), newText)
	})
	if err != nil || total == 0 {
		return err
	}
	return compareFolders(ctx, dir, files)
}

// versions hands over both sides of each file in turn. A side that does not exist is empty.
func (r *Repo) versions(ctx context.Context, files []*FileDiff, working bool, each func(i int, before, after filetext.Content) error) error {
	root, err := os.OpenRoot(r.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	// stored holds, for each id, the index of its file.
	var ids []string
	var stored []int
	finish := func(i int, before, after filetext.Content) (err error) {
		switch f := files[i]; {
		case f.Status == patch.Deleted:
			after = filetext.Content{}
		case working:
			if after, _, err = ReadWorking(root, f.Path, filetext.MaxBytes); err != nil {
				return err
			}
		}
		return each(i, before, after)
	}
	for i, f := range files {
		count := len(ids)
		if f.Status != patch.Created {
			ids = append(ids, f.OldID)
		}
		if f.Status != patch.Deleted && !working {
			ids = append(ids, f.NewID)
		}
		if len(ids) == count {
			if err := finish(i, filetext.Content{}, filetext.Content{}); err != nil {
				return err
			}
		}
		stored = append(stored, slices.Repeat([]int{i}, len(ids)-count)...)
	}
	var sides []filetext.Content
	return r.blobs(ctx, ids, func(c filetext.Content) error {
		i := stored[0]
		stored, sides = stored[1:], append(sides, c)
		if len(stored) > 0 && stored[0] == i {
			return nil
		}
		before := sides[0]
		sides = nil
		if files[i].Status == patch.Created {
			before = filetext.Content{}
		}
		return finish(i, before, c)
	})
}

// isFiltered reports whether a file that is text in the working folder is stored as binary data by
// a filter, as git-crypt does. Its plain text is no part of the change, and must not be sent.
func (f *FileDiff) isFiltered(before, after filetext.Content) bool {
	if !f.Binary || f.Status == patch.Deleted || f.Status != patch.Created && !before.Binary() || after.Binary() || !after.Whole() {
		return false
	}
	stored := func(data []byte) bool { return blobID(data, len(f.NewID)) == f.NewID }
	return !stored(after.Data) && !stored(bytes.ReplaceAll(after.Data, []byte("\r\n"), []byte("\n")))
}

// judge sets what can be told from the file's two versions, and returns the texts to compare.
func (f *FileDiff) judge(before, after filetext.Content) (oldText, newText string) {
	oldBinary := before.Binary()
	f.Hunks, f.Binary = "", after.Binary() || oldBinary && f.Status == patch.Deleted
	if f.Binary {
		wasText := before.Size > 0 && !oldBinary
		f.Disguised = f.Status != patch.Deleted && (wasText || filetext.ShouldBeText(f.Path, after.Data))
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
	f.Recoded = oldText != "" && newText != "" && (storage(before.Data) != storage(after.Data) ||
		oldText == newText && !bytes.Equal(before.Data, after.Data))
	return oldText, newText
}

// storage tells apart the ways in which the same text can be saved.
func storage(data []byte) (traits [3]bool) {
	return [3]bool{
		bytes.HasPrefix(data, []byte("\uFEFF")),
		bytes.HasPrefix(data, []byte{0xFF, 0xFE}) || bytes.HasPrefix(data, []byte{0xFE, 0xFF}),
		bytes.Contains(data, []byte("\r\n")),
	}
}

func writeFile(name, text string) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	return os.WriteFile(name, []byte(text), 0o600)
}

// compareFolders fills in the hunks of files from dir/old/N and dir/new/N. Git does the comparing,
// so that a file has the same hunks however it is stored.
func compareFolders(ctx context.Context, dir string, files []*FileDiff) error {
	unconfigured := runner{dir: dir}.with("GIT_DIR="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull,
		"GIT_CONFIG_COUNT=0", "GIT_CONFIG_PARAMETERS=")
	out, err := unconfigured.text(ctx, slices.Concat([]string{"diff", "--no-index", "--text", "--no-renames"}, diffOptions, []string{"old", "new"})...)
	if !saidNo(err) || out == "" { // exit code 1 means that they differ, as they do
		return fmt.Errorf("compare decoded files: %w", err)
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
