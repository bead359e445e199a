package git

import (
	"context"
	"crypto/sha256"
	"os"
	"path/filepath"
	"slices"
)

// Version is the files of a commit, given by id, under a message.
type Version struct{ Commit, Message string }

// fixedIdentity gives the same versions the same ids every time.
var fixedIdentity = []string{
	"GIT_AUTHOR_NAME=prr", "GIT_AUTHOR_EMAIL=prr@localhost", "GIT_AUTHOR_DATE=@946684800 +0000",
	"GIT_COMMITTER_NAME=prr", "GIT_COMMITTER_EMAIL=prr@localhost", "GIT_COMMITTER_DATE=@946684800 +0000",
}

// Isolate makes a repository in an empty folder, whose whole history is one commit for each version,
// less the file without, if that is named. It has no other object, and no link to this repository.
func (r *Repo) Isolate(ctx context.Context, dir string, versions []Version, without string) (*Repo, error) {
	git, format := runner{dir: dir}.with(fixedIdentity...).with("GIT_LFS_SKIP_SMUDGE=1"), "sha1"
	if len(versions[0].Commit) == 2*sha256.Size {
		format = "sha256"
	}
	if err := git.do(ctx, "init", "--quiet", "--template=", "--initial-branch=main", "--object-format="+format); err != nil {
		return nil, err
	}
	// The objects are borrowed until repack has copied those that the new commits need.
	borrowed := filepath.Join(dir, ".git", "objects", "info", "alternates")
	if err := os.WriteFile(borrowed, []byte(filepath.Join(r.CommonDir, "objects")+"\n"), 0o600); err != nil {
		return nil, err
	}
	var head string
	for _, version := range versions {
		err := r.FetchFiles(ctx, version.Commit)
		if err != nil {
			return nil, err
		}
		if head, err = recommit(ctx, git, version, head, without); err != nil {
			return nil, err
		}
	}
	for _, args := range [][]string{
		{"update-ref", "HEAD", head}, {"repack", "-a", "-d", "--quiet", "--window=0"}, {"checkout-index", "--all", "--index", "--force"},
	} {
		if err := git.do(ctx, args...); err != nil {
			return nil, err
		}
	}
	if err := os.Remove(borrowed); err != nil {
		return nil, err
	}
	return discover(ctx, dir)
}

func (r *Repo) isPartial(ctx context.Context) bool {
	return !saidNo(r.git.do(ctx, "config", "--get-regexp", `^(remote\..*\.promisor|extensions\.partialclone)$`))
}

// FetchFiles has a partial clone fetch what it lacks of a commit or of Index. A diff does that in one request.
func (r *Repo) FetchFiles(ctx context.Context, rev string) error {
	if rev == Working || !r.isPartial(ctx) {
		return nil
	}
	nothing, err := r.emptyTree(ctx)
	if err != nil {
		return err
	}
	if rev == Index {
		return r.git.do(ctx, "diff-index", "--cached", "--shortstat", nothing, "--")
	}
	return r.git.do(ctx, "diff-tree", "-r", "--shortstat", nothing, rev)
}

func recommit(ctx context.Context, git runner, version Version, parent, without string) (string, error) {
	err := git.do(ctx, "read-tree", version.Commit)
	if err == nil && without != "" {
		err = git.do(ctx, "update-index", "--force-remove", "--", without)
	}
	if err != nil {
		return "", err
	}
	tree, err := git.text(ctx, "write-tree")
	if err != nil {
		return "", err
	}
	args := []string{"-c", "i18n.commitEncoding=UTF-8", "commit-tree", "--no-gpg-sign", tree}
	if parent != "" {
		args = slices.Concat(args, []string{"-p", parent})
	}
	return git.input(version.Message+"\n").text(ctx, args...)
}
