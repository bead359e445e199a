package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"example.com/prr/internal/base/disk"
)

// ErrNoRepo means that a folder is not in a git working tree, or that git is not installed.
var ErrNoRepo = errors.New("not in a git repository")

// ErrNoGit is the ErrNoRepo of a machine without git.
var ErrNoGit = fmt.Errorf("%w (git is not on PATH)", ErrNoRepo)

// Repo is a git working tree. It is safe for concurrent use.
type Repo struct {
	// Root is the top of the working tree, and CommonDir the git folder that all its worktrees share. Both are absolute.
	Root, CommonDir string

	gitDir string
	git    runner
}

// Open finds the repository that holds dir.
func Open(ctx context.Context, dir string) (*Repo, error) {
	r, err := discover(ctx, dir)
	if err != nil {
		return nil, err
	}
	// In a hook of `git commit -a`, what is about to be committed is in an index of its own.
	if index := os.Getenv("GIT_INDEX_FILE"); index != "" {
		index = disk.Absolute(r.Root, index)
		if sameFile(filepath.Dir(index), r.gitDir) || r.ownsLooseIndex(ctx, index) {
			r.git = r.git.with("GIT_INDEX_FILE=" + index)
		}
	}
	return r, nil
}

// ownsLooseIndex gives an index that is in no git folder to the repository in which prr was started.
func (r *Repo) ownsLooseIndex(ctx context.Context, index string) bool {
	here, err := discover(ctx, disk.Real("."))
	return err == nil && here.gitDir == r.gitDir && exists(index) && !exists(filepath.Join(filepath.Dir(index), "HEAD"))
}

// OpenTop opens the working tree whose top is dir, and spells its Root as dir. It returns nil if there
// is none, as when .git is an empty folder, and ErrNoGit if only git could tell and it cannot be run.
func OpenTop(ctx context.Context, dir string) (*Repo, error) {
	if !exists(filepath.Join(dir, ".git")) {
		return nil, nil
	}
	r, err := Open(ctx, dir)
	switch {
	case errors.Is(err, ErrNoGit):
		return nil, err
	case errors.Is(err, ErrNoRepo), err == nil && !sameFile(r.Root, dir):
		return nil, nil
	case err == nil:
		r.Root = dir
	}
	return r, err
}

// tops holds a knownTop for the top folder of each repository found so far. Many parts of a run open the
// repository, and asking git each time would be a third of a small review's work.
var tops sync.Map

type knownTop struct {
	repo    Repo
	pointer string
}

// gitPointer returns what .git says, in a worktree or a submodule. Where it is a folder it says nothing.
func gitPointer(root string) string {
	text, _ := os.ReadFile(filepath.Join(root, ".git"))
	return string(text)
}

func (k knownTop) stands() bool {
	return exists(filepath.Join(k.repo.Root, ".git")) && gitPointer(k.repo.Root) == k.pointer && exists(filepath.Join(k.repo.gitDir, "HEAD"))
}

func discover(ctx context.Context, dir string) (*Repo, error) {
	stored, _ := tops.Load(dir)
	if known, ok := stored.(knownTop); ok && known.stands() {
		return &known.repo, ctx.Err()
	}
	r, err := askGit(ctx, dir)
	if err != nil {
		return nil, err
	}
	tops.Store(r.Root, knownTop{*r, gitPointer(r.Root)})
	return r, nil
}

func askGit(ctx context.Context, dir string) (*Repo, error) {
	out, err := runner{dir: searchStart(dir)}.text(ctx, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir", "--git-dir")
	if outsideRepo(err) {
		return nil, ErrNoRepo
	}
	if errors.Is(err, exec.ErrNotFound) {
		return nil, ErrNoGit
	}
	if err != nil {
		return nil, err
	}
	lines := strings.Split(out, "\n")
	if len(lines) != 3 {
		return nil, errors.New("git's description of the repository cannot be read; prr needs git 2.31 or later")
	}
	root := filepath.Clean(lines[0])
	return &Repo{Root: root, CommonDir: filepath.Clean(lines[1]), gitDir: filepath.Clean(lines[2]), git: runner{dir: root}}, nil
}

func (r *Repo) isShallow() bool { return exists(filepath.Join(r.CommonDir, "shallow")) }

// outsideRepo has to read git's words: a repository that is damaged, or that belongs to another
// user, gives the same exit code as none at all.
func outsideRepo(err error) bool {
	exit, ok := errors.AsType[*exitError](err)
	return ok && (strings.Contains(exit.stderr, "not a git repository (or any") || strings.Contains(exit.stderr, "must be run in a work tree"))
}

// IsDangling reports whether an error is about a .git file that points to no repository.
func IsDangling(err error) bool {
	exit, ok := errors.AsType[*exitError](err)
	return ok && strings.Contains(exit.stderr, "not a git repository: ")
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// Untracked lists the files that git neither tracks nor ignores. A nested repository ends in a slash.
func (r *Repo) Untracked(ctx context.Context) ([]string, error) {
	return r.git.records(ctx, "ls-files", "-z", "--others", "--exclude-standard")
}

// maxPathspecs is how many names are put to git as arguments. With more, git lists every file instead.
const maxPathspecs = 64

// Unignored lists, sorted and relative to dir, the files under dir that git would not ignore. Given
// names, it may leave out the others. Outside a repository, the .gitignore files from top down still count.
func Unignored(ctx context.Context, top, dir string, names ...string) ([]string, error) {
	if len(names) > maxPathspecs {
		names = nil
	}
	files, err := listFiles(ctx, runner{dir: dir}, top, append([]string{"--"}, names...)...)
	slices.Sort(files)
	return slices.Compact(files), err
}

// listFiles lists what git would not ignore. Outside a repository it uses a throwaway one, whose working tree is top.
func listFiles(ctx context.Context, git runner, top string, more ...string) ([]string, error) {
	args := append([]string{"ls-files", "-z", "--cached", "--others", "--exclude-standard"}, more...)
	if searchStart(git.dir) == git.dir {
		if files, err := git.records(ctx, args...); !outsideRepo(err) {
			return files, err
		}
	} else if r, err := discover(ctx, git.dir); err == nil {
		return git.with("GIT_DIR="+r.gitDir, "GIT_WORK_TREE="+r.Root).records(ctx, args...)
	} else if !errors.Is(err, ErrNoRepo) {
		return nil, err
	}
	gitDir, err := os.MkdirTemp("", "prr-git-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(gitDir)
	if err := initBare(ctx, gitDir); err != nil {
		return nil, err
	}
	return git.with("GIT_DIR="+gitDir, "GIT_WORK_TREE="+top).records(ctx, args...)
}

func initBare(ctx context.Context, gitDir string) error {
	return runner{dir: gitDir}.do(ctx, "init", "--quiet", "--bare", "--template=")
}

// Settings returns all the configuration that git obeys in a folder, which need not be in a repository.
func Settings(ctx context.Context, dir string) (string, error) {
	return runner{dir: dir}.text(ctx, "config", "--list", "-z")
}
