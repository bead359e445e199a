package tools

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/base/filetext"
	"example.com/prr/internal/repo/git"
)

var editingTools = []tool{
	{"edit_file", "Replace one passage of a file. There is no shell, so you cannot run anything.",
		[]parameter{filePath, {"old_text", "string", "The passage, exactly as it stands and without line numbers. It must occur once.", true},
			{"new_text", "string", "What takes its place.", true}},
		(*Box).editFile},
	{"create_file", "Create a text file and its folders, or replace all of a file's text.",
		[]parameter{filePath, {"content", "string", "The whole text.", true}},
		(*Box).createFile},
	{"delete_file", "Delete a text file.", []parameter{filePath}, (*Box).deleteFile},
}

func (b *Box) editFile(ctx context.Context, args arguments) (output, error) {
	old, replacement := strings.ReplaceAll(args.OldText, "\r\n", "\n"), strings.ReplaceAll(args.NewText, "\r\n", "\n")
	return b.change(ctx, "edited", args.Path, func(root *os.Root) error {
		return b.replace(root, args.Path, func(shown string) (string, error) {
			switch first := strings.Index(shown, old); {
			case first < 0:
				return "", errors.New("old_text is not in the file; read the file, and copy the passage exactly, without line numbers")
			case first != strings.LastIndex(shown, old):
				return "", errors.New("old_text occurs more than once; include more of the lines around it")
			}
			return strings.Replace(shown, old, replacement, 1), nil
		})
	})
}

func (b *Box) createFile(ctx context.Context, args arguments) (output, error) {
	return b.change(ctx, "wrote", args.Path, func(root *os.Root) error {
		text := strings.ReplaceAll(args.Content, "\r\n", "\n")
		if _, err := root.Lstat(args.Path); err == nil {
			return b.replace(root, args.Path, func(string) (string, error) { return text, nil })
		}
		if err := errors.Join(checkGitRules(args.Path, "", args.Content), checkNewLine(text, "")); err != nil {
			return err
		}
		return b.create(ctx, root, args.Path, args.Content)
	})
}

func (b *Box) deleteFile(ctx context.Context, args arguments) (output, error) {
	return b.change(ctx, "deleted", args.Path, func(root *os.Root) error {
		shown, err := b.shown(args.Path)
		if err == nil {
			err = checkGitRules(args.Path, shown, "")
		}
		if err == nil {
			err = root.Remove(args.Path)
		}
		// Git keeps no empty folder, so a checkout of the commit would lack it.
		for folder := path.Dir(args.Path); err == nil && folder != "." && root.Remove(folder) == nil; {
			folder = path.Dir(folder)
		}
		return err
	})
}

// change makes a change to a file, if its path allows one, and undoes it if git then treats other files differently.
func (b *Box) change(ctx context.Context, verb, name string, apply func(*os.Root) error) (output, error) {
	root, err := os.OpenRoot(b.dir)
	if err != nil {
		return output{}, err
	}
	defer root.Close()
	defer b.refresh(ctx)
	if err := errors.Join(checkPath(root, name), b.checkWatched(ctx, name)); err != nil {
		return output{}, err
	}
	settings, settingsErr := git.Settings(ctx, b.dir)
	before, err := b.gitView(ctx)
	if err := cmp.Or(err, settingsErr); err != nil {
		return output{}, err
	}
	undo, err := b.undoer(root, name)
	if err != nil {
		return output{}, err
	}
	if err = apply(root); err == nil {
		err = b.checkSettings(ctx, settings)
	}
	if err == nil {
		err = b.checkView(ctx, root, name, before)
	}
	if err != nil {
		if failed := undo(); failed != nil {
			err = fmt.Errorf("the change could not be undone (%w), and may still be there, though it failed: %w", withoutPath(failed), withoutPath(err))
		}
		return output{}, err
	}
	return output{summary: verb + " " + name, remark: "Done."}, nil
}

// undoer returns a function that puts a file back as it is now.
func (b *Box) undoer(root *os.Root, name string) (func() error, error) {
	info, err := root.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) {
		var missing []string
		for ; errors.Is(err, fs.ErrNotExist) && name != "."; _, err = root.Lstat(name) {
			missing, name = append(missing, name), path.Dir(name)
		}
		return func() error {
			for _, name := range missing {
				_ = root.Remove(name) // it may never have been made
			}
			return nil
		}, nil
	}
	if errors.Is(err, syscall.ENOTDIR) {
		return nil, errors.New("a part of that path is a file, and not a folder")
	}
	if err == nil {
		_, err = b.shown(name)
	}
	if err != nil {
		return nil, err
	}
	stored, err := root.ReadFile(name)
	return func() error {
		if now, err := root.ReadFile(name); err == nil && bytes.Equal(now, stored) {
			return nil
		}
		return errors.Join(root.MkdirAll(path.Dir(name), 0o777), write(root, name, stored), root.Chmod(name, info.Mode()))
	}, err
}

// replace changes a file that the model may read. edit gets and returns the text as the model sees it.
func (b *Box) replace(root *os.Root, name string, edit func(shown string) (string, error)) error {
	before, err := b.shown(name)
	if err != nil {
		return err
	}
	after, err := edit(before)
	if err != nil {
		return err
	}
	stored, err := root.ReadFile(name)
	if err != nil {
		return err
	}
	changed, err := rewrite(stored, before, after)
	if err == nil {
		err = cmp.Or(checkGitRules(name, string(stored), string(changed)), checkStillHidden(stored, changed))
	}
	if err != nil {
		return err
	}
	if bytes.Equal(changed, stored) {
		return errors.New("nothing changed: the file has that text already, and its line endings and encoding cannot be changed")
	}
	return write(root, name, changed)
}

func write(root *os.Root, name string, data []byte) error {
	if len(data) > filetext.MaxBytes {
		return fmt.Errorf("a file can have at most %d MiB", filetext.MaxBytes>>20)
	}
	if (filetext.Content{Data: data}).Binary() {
		return errors.New("only text can be written")
	}
	return disk.Replace(root, name, data)
}

// create makes a file that git will see, since any other would be left out of the diff that is checked.
// Git tells that only of a file that exists, so the file starts empty.
func (b *Box) create(ctx context.Context, root *os.Root, name, content string) error {
	if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	if err := write(root, name, nil); err != nil {
		return err
	}
	b.refresh(ctx)
	if _, err := b.files.Read(name); err != nil {
		return fmt.Errorf("the file cannot be created: %w; choose another path", withoutPath(err))
	}
	return write(root, name, []byte(content))
}
