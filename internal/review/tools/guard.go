package tools

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/base/filetext"
	"example.com/prr/internal/policy/secret"
	"example.com/prr/internal/repo/git"
)

// checkPath refuses .git, every link and Windows' short names, so that a name says truly which file is changed.
func checkPath(root *os.Root, name string) error {
	if strings.ContainsFunc(name, func(r rune) bool { return r == '\\' || unicode.IsControl(r) }) {
		return errors.New("path must be written with forward slashes, and hold no control character")
	}
	if git.InGitDir(name) {
		return errors.New("nothing in .git can be changed; your changes are committed for you")
	}
	for top := disk.Real(root.Name()); name != "."; name = path.Dir(name) {
		full := filepath.Join(top, name)
		if info, err := root.Lstat(name); err == nil && (info.Mode()&fs.ModeSymlink != 0 || disk.Real(full) != full) {
			return errors.New("path holds a symbolic link, or another name for a file; give the file's own path, if that is in the repository")
		}
	}
	return nil
}

// checkWatched refuses a file whose changes git overlooks. It may hold edits that are in no commit.
func (b *Box) checkWatched(ctx context.Context, name string) error {
	repo, err := b.repo()
	if errors.Is(err, git.ErrNoRepo) {
		return nil
	}
	if err != nil {
		return err
	}
	unwatched, err := repo.Unwatched(ctx)
	for other := range unwatched {
		if strings.HasPrefix(other+"/", name+"/") {
			return errors.New("git is set to overlook changes at this path, so it cannot be changed; say in your answer what it needs")
		}
	}
	return err
}

// checkGitRules keeps a model from opening an ignored or encrypted file to itself, even one that is not there yet.
func checkGitRules(name, before, after string) error {
	before, after = strings.ReplaceAll(before, "\r\n", "\n"), strings.ReplaceAll(after, "\r\n", "\n")
	before, after = strings.TrimPrefix(before, "\uFEFF"), strings.TrimPrefix(after, "\uFEFF")
	added, kept := strings.CutPrefix(after+"\n", strings.TrimRight(before, "\n")+"\n")
	if before == "" {
		added, kept = after, true
	}
	switch git.PlainName(name) {
	case ".gitattributes":
		return errors.New(".gitattributes cannot be changed; say in your answer what it needs")
	case ".gitignore":
		if !kept || strings.Contains("\n"+added, "\n!") {
			return errors.New(".gitignore can only gain lines at its end, and none that starts with !; say in your answer what else it needs")
		}
	}
	return nil
}

// checkSettings refuses a change to git's settings, which name programs that git runs and can make a
// folder a repository. It goes by the effect, since they can include any file.
func (b *Box) checkSettings(ctx context.Context, before string) error {
	if after, err := git.Settings(ctx, b.dir); err != nil || after != before {
		return errors.New("that would change git's own settings; say in your answer what it needs")
	}
	return nil
}

// checkStillHidden refuses to keep a secret without the lines that mark it as one. This run would still
// know it, but the next would not.
func checkStillHidden(before, after []byte) error {
	hiddenIn := func(data []byte) map[string]int {
		text, _ := filetext.Content{Data: data}.Text()
		counts, lines := map[string]int{}, strings.Split(text, "\n")
		for i, shown := range strings.Split(secret.New(nil).Text(text), "\n") {
			count := len(secret.Placeholders(shown))
			if other, seen := counts[lines[i]]; !seen || count < other {
				counts[lines[i]] = count
			}
		}
		return counts
	}
	was := hiddenIn(before)
	for line, count := range hiddenIn(after) {
		if count < was[line] {
			return errors.New("a secret would stay without the text that marks it as one; keep that text, or remove the secret's lines too")
		}
	}
	return nil
}

// gitView holds each file that git does not ignore, and whether it has a filter.
type gitView map[string]bool

func (b *Box) gitView(ctx context.Context) (gitView, error) {
	names, err := git.Unignored(ctx, b.dir, b.dir)
	if err != nil {
		return nil, err
	}
	view := make(gitView, len(names))
	for _, name := range names {
		view[name] = false
	}
	repo, err := b.repo()
	if errors.Is(err, git.ErrNoRepo) {
		return view, nil
	}
	if err != nil {
		return nil, err
	}
	filtered, err := repo.Filtered(ctx, names)
	for _, name := range filtered {
		view[name] = true
	}
	return view, err
}

// checkView refuses a change to one file that hides or uncovers another. It goes by the effect, since git's
// settings can make any file a list of rules. Tests would run with a hidden file, though the diff lacks it.
func (b *Box) checkView(ctx context.Context, root *os.Root, name string, before gitView) error {
	after, err := b.gitView(ctx)
	if err != nil {
		return err
	}
	_, gone := root.Lstat(name)
	_, listed := after[name]
	delete(before, name)
	delete(after, name)
	switch {
	case gone == nil && !listed, len(after) < len(before):
		return errors.New("git would then ignore a file that exists, which would be left out of your change; delete that file first, or write a narrower rule")
	case !maps.Equal(before, after):
		return errors.New("that would change which files git ignores or filters; say in your answer what it needs")
	}
	return nil
}
