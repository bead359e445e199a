package tools

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"unicode"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/base/filetext"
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
		if _, err := root.Lstat(args.Path); !errors.Is(err, fs.ErrNotExist) {
			return b.replace(root, args.Path, func(string) (string, error) { return strings.ReplaceAll(args.Content, "\r\n", "\n"), nil })
		}
		if err := errors.Join(checkGitRules(args.Path, "", args.Content), checkNewLine(args.Content, "")); err != nil {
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
		if err != nil {
			return err
		}
		return root.Remove(args.Path)
	})
}

// change makes a change to a file, if its path allows one.
func (b *Box) change(ctx context.Context, verb, name string, apply func(*os.Root) error) (output, error) {
	root, err := os.OpenRoot(b.dir)
	if err != nil {
		return output{}, err
	}
	defer root.Close()
	if err := checkPath(root, name); err != nil {
		return output{}, err
	}
	defer b.refresh(ctx)
	out := output{summary: verb + " " + name, remark: "Done."}
	if plainName(name) == ".gitignore" {
		return out, b.changeIgnoreRules(ctx, root, name, apply)
	}
	return out, apply(root)
}

// changeIgnoreRules undoes a change that hides a file from git, since tests would then run with a file that the diff lacks.
func (b *Box) changeIgnoreRules(ctx context.Context, root *os.Root, name string, apply func(*os.Root) error) error {
	before, err := b.files.List()
	if err != nil {
		return err
	}
	stored, absent := root.ReadFile(name)
	if err := apply(root); err != nil {
		return err
	}
	b.refresh(ctx)
	after, err := b.files.List()
	hidden := slices.DeleteFunc(append(before, name), func(file string) bool {
		_, listed := slices.BinarySearch(after, file)
		if listed {
			return true
		}
		_, gone := root.Lstat(file)
		return gone != nil
	})
	if err == nil && len(hidden) == 0 {
		return nil
	}
	if err == nil {
		err = fmt.Errorf("git would then ignore %s, which would be left out of your change; delete that file first, or write a narrower rule", hidden[0])
	}
	if errors.Is(absent, fs.ErrNotExist) {
		return errors.Join(err, root.Remove(name))
	}
	return errors.Join(err, write(root, name, stored))
}

// checkPath refuses .git and every link, so that a name says truly which file is changed.
func checkPath(root *os.Root, name string) error {
	if strings.ContainsFunc(name, func(r rune) bool { return r == '\\' || unicode.IsControl(r) }) {
		return errors.New("path must be written with forward slashes, and hold no control character")
	}
	for ; name != "."; name = path.Dir(name) {
		if base := plainName(name); base == ".git" || base == "git~1" {
			return errors.New("nothing in .git can be changed; your changes are committed for you")
		}
		if info, err := root.Lstat(name); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return fmt.Errorf("%s is a symbolic link; give the file's own path, if that is in the repository", name)
		}
	}
	return nil
}

// plainName is the last part of a path, less what macOS or Windows overlook in a name.
func plainName(name string) string {
	name, _, _ = strings.Cut(path.Base(name), ":")
	return strings.TrimRight(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, name), ". ")
}

// checkGitRules keeps a model from opening an ignored or encrypted file to itself.
func checkGitRules(name, before, after string) error {
	added, kept := strings.CutPrefix(after+"\n", strings.TrimRight(before, "\n")+"\n")
	if before == "" {
		added, kept = strings.TrimPrefix(after, "\uFEFF"), true
	}
	switch plainName(name) {
	case ".gitattributes":
		return errors.New(".gitattributes cannot be changed; say in your answer what it needs")
	case ".gitignore":
		if !kept || strings.Contains("\n"+added, "\n!") {
			return errors.New(".gitignore can only gain lines at its end, and none that starts with !; say in your answer what else it needs")
		}
	}
	return nil
}

// replace changes a file that the model may read. edit gets and returns the text as the model sees it.
func (b *Box) replace(root *os.Root, name string, edit func(shown string) (string, error)) error {
	before, err := b.shown(name)
	if err != nil {
		return err
	}
	after, err := edit(before)
	if err == nil {
		err = checkGitRules(name, before, after)
	}
	if err != nil {
		return err
	}
	stored, err := root.ReadFile(name)
	if err == nil {
		stored, err = rewrite(stored, before, after)
	}
	if err != nil {
		return err
	}
	return write(root, name, stored)
}

func write(root *os.Root, name string, data []byte) error {
	if len(data) > filetext.MaxBytes {
		return fmt.Errorf("a file can have at most %d MiB", filetext.MaxBytes>>20)
	}
	return disk.Replace(root, name, data)
}

// create makes a file that git will see, since any other would be left out of the diff that is checked.
// Git tells that only of a file that exists, so the file starts empty.
func (b *Box) create(ctx context.Context, root *os.Root, name, content string) (err error) {
	var made []string
	for missing := name; missing != "."; missing = path.Dir(missing) {
		if _, err := root.Lstat(missing); errors.Is(err, fs.ErrNotExist) {
			made = append(made, missing)
		}
	}
	defer func() {
		for _, name := range made {
			if err != nil {
				_ = root.Remove(name) // the first error says more
			}
		}
	}()
	if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	if err := write(root, name, nil); err != nil {
		return err
	}
	b.refresh(ctx)
	if _, err := b.files.Read(name); err != nil {
		return fmt.Errorf("%s cannot be created: %w; choose another path", name, err)
	}
	return write(root, name, []byte(content))
}
