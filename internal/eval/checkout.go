package eval

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"example.com/prr/internal/app"
	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/eval/suite"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/patch"
	"example.com/prr/internal/review/anchor"
	"example.com/prr/schema"
)

// testCase is a case of the suite, found in its repository.
type testCase struct {
	suite.Case
	repo *git.Repo
	// base is empty for a first commit, and where files are reviewed whole.
	base, head string
	// dir is a temporary folder, and checkout the repository in it that reviewers work in.
	dir      string
	checkout *git.Repo
}

// findCases looks up every case's commits and paths, and reports all that are missing at once.
func findCases(ctx context.Context, project *app.Project, file *suite.File) ([]*testCase, error) {
	var cases []*testCase
	var problems schema.Problems
	for _, written := range file.Cases {
		c := &testCase{Case: written, repo: project.Repo}
		if pos, err := c.find(ctx, filepath.Dir(file.Path)); err != nil {
			problems = append(problems, suite.Problem(pos, "%v", err))
		} else {
			problems = append(problems, c.checkPaths(ctx)...)
		}
		cases = append(cases, c)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return cases, file.Err(problems)
}

// find returns, with an error, the place in the suite that is at fault.
func (c *testCase) find(ctx context.Context, suiteDir string) (at schema.Pos, err error) {
	if c.Repo.Value != "" {
		dir := disk.Absolute(suiteDir, c.Repo.Value)
		if _, err := os.Stat(dir); err != nil {
			return c.Repo.Pos, fmt.Errorf("there is no folder %s; repo is the path of a clone, from the suite's folder", dir)
		}
		if c.repo, err = git.OpenTop(ctx, dir); c.repo == nil {
			return c.Repo.Pos, errors.Join(fmt.Errorf("%s is not the top of a clone", dir), err)
		}
	}
	if c.repo == nil {
		return c.Pos, errors.New("prr was not started in a git repository, so this case needs repo: the path of a clone")
	}
	if c.Commit.Value != "" {
		if c.head, err = c.repo.Resolve(ctx, c.Commit.Value); err == nil && len(c.Files) == 0 {
			c.base, _, err = c.repo.Parent(ctx, c.head)
		}
		return c.Commit.Pos, err
	}
	if c.head, err = c.repo.Resolve(ctx, c.Head.Value); err != nil {
		return c.Head.Pos, err
	}
	if c.base, err = c.repo.Resolve(ctx, c.Base.Value); err == nil {
		c.base, err = c.repo.MergeBase(ctx, c.base, c.head)
	}
	if err == nil && c.base == c.head {
		err = errors.New("base already holds head, so there is no change to review")
	}
	return c.Base.Pos, err
}

func (c *testCase) checkPaths(ctx context.Context) schema.Problems {
	entries, err := c.repo.CommitEntries(ctx, c.head)
	if err != nil {
		return schema.Problems{suite.Problem(c.Pos, "%v", err)}
	}
	var problems schema.Problems
	for _, name := range c.Files {
		if entry, isFile := entries[name.Value]; entry.IsLink() || entry.IsSubmodule() {
			problems = append(problems, suite.Problem(name.Pos, "%s is a link or a submodule; name the files themselves", name.Value))
		} else if !isFile && !hasFolder(entries, name.Value) {
			problems = append(problems, suite.Problem(name.Pos, "commit %.12s has no file or folder %s", c.head, name.Value))
		}
	}
	var before map[string]git.TreeEntry
	for _, bug := range c.Bugs {
		if name := bug.File.Value; name != "" && entries[name].ID == "" {
			if before == nil && c.base != "" { // the bug may be that the file was removed
				before, _ = c.repo.CommitEntries(ctx, c.base)
			}
			if before[name].ID == "" {
				problems = append(problems, suite.Problem(bug.File.Pos, "commit %.12s has no file %s", c.head, name))
			}
		}
	}
	return problems
}

func hasFolder(entries map[string]git.TreeEntry, folder string) bool {
	for name := range entries {
		if folder == "." || strings.HasPrefix(name, folder+"/") {
			return true
		}
	}
	return false
}

// pathInRepo returns where a file is in the repository that holds it, or "".
func pathInRepo(ctx context.Context, file string) string {
	file = disk.Real(file)
	if repo, _ := git.Open(ctx, filepath.Dir(file)); repo != nil {
		if relative, inside := disk.Within(disk.Real(repo.Root), file); inside {
			return filepath.ToSlash(relative)
		}
	}
	return ""
}

// checkOut gives the case a repository that holds the change and nothing else: no later commit,
// no suite, and no name that tells of the answer.
func (c *testCase) checkOut(ctx context.Context, suitePath string) (err error) {
	versions := []git.Version{{Commit: c.head, Message: "The files to review"}}
	if len(c.Files) == 0 {
		since, most := c.base, -1
		if c.Commit.Value != "" || since == "" {
			since, most = "", 1
		}
		messages, err := c.repo.Messages(ctx, since, c.head, most)
		if err != nil {
			return err
		}
		slices.Reverse(messages)
		versions[0].Message = strings.Join(messages, "\n")
	}
	if c.base != "" {
		versions = []git.Version{{Commit: c.base, Message: "Before the change"}, versions[0]}
	}
	if c.dir, err = os.MkdirTemp("", "prr-case-"); err != nil {
		return err
	}
	c.checkout, err = c.repo.Isolate(ctx, c.dir, versions, suitePath)
	return err
}

// toNewSide renumbers the places that are before the change, since a bug's line is after it.
func (c *testCase) toNewSide(ctx context.Context, findings []Finding) error {
	diff := sync.OnceValues(func() ([]git.FileDiff, error) { return c.repo.Diff(ctx, c.base, c.head, git.Scope{}) })
	for _, f := range findings {
		for i, p := range f.places {
			if !p.old {
				continue
			}
			files, err := diff()
			if err != nil {
				return err
			}
			if n := slices.IndexFunc(files, func(d git.FileDiff) bool { return d.Path == p.file }); n >= 0 && p.line > 0 {
				hunks := patch.Hunks(files[n].Hunks)
				f.places[i].line, _ = anchor.Through(p.line, hunks)
				f.places[i].endLine, _ = anchor.Through(max(p.line, p.endLine), hunks)
			}
		}
	}
	return nil
}

func (c *testCase) target() app.Target {
	if len(c.Files) == 0 {
		return app.Target{Commit: "HEAD"}
	}
	var words []string
	for _, name := range c.Files {
		words = append(words, "./"+name.Value)
	}
	return app.Target{Words: words}
}
