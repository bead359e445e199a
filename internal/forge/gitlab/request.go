package gitlab

import (
	"context"
	"net/url"
	"strings"

	gl "gitlab.com/gitlab-org/api/client-go/v3"

	"example.com/prr/internal/forge"
)

func (c *client) Account(ctx context.Context) (string, error) {
	user, err := answer(c.api.Users.CurrentUser(gl.WithContext(ctx)))
	if err != nil {
		return "", err
	}
	return user.Username, nil
}

func (c *client) Pull(ctx context.Context) (forge.Pull, error) {
	r, err := answer(c.api.MergeRequests.GetMergeRequest(c.Repo, c.iid(), nil, gl.WithContext(ctx)))
	if err != nil {
		return forge.Pull{}, err
	}
	c.request = *r
	pull := forge.Pull{
		Title: r.Title, Description: r.Description, Base: r.TargetBranch, BaseCommit: r.DiffRefs.BaseSha, Head: r.SHA, Branch: r.SourceBranch,
		Fork: r.SourceProjectID != r.TargetProjectID, GitUser: "oauth2", Labels: r.Labels, Draft: r.Draft,
	}
	if r.Author != nil {
		pull.Author = forge.User{ID: r.Author.ID, Name: r.Author.Username}
	}
	site, siteErr := url.Parse(c.APIURL)
	if page, err := url.Parse(r.WebURL); err == nil && siteErr == nil {
		project, _, _ := strings.Cut(page.Path, "/-/")
		site.Path = project + ".git"
		pull.CloneURL = site.String()
	}
	return pull, nil
}

func (c *client) Tip(ctx context.Context, name string) (string, error) {
	branch, err := answer(c.api.Branches.GetBranch(c.Repo, name, gl.WithContext(ctx)))
	if err != nil || branch.Commit == nil {
		return "", err
	}
	return branch.Commit.ID, nil
}

func (c *client) Commits(ctx context.Context) (ids []string, err error) {
	commits, err := list(func(o gl.ListOptions) ([]*gl.Commit, *gl.Response, error) {
		return c.api.MergeRequests.GetMergeRequestCommits(c.Repo, c.iid(), &gl.GetMergeRequestCommitsOptions{ListOptions: o}, gl.WithContext(ctx))
	})
	for _, commit := range commits {
		ids = append(ids, commit.ID)
	}
	return ids, err
}

func (c *client) Parents(ctx context.Context, id string) ([]string, error) {
	commit, err := answer(c.api.Commits.GetCommit(c.Repo, id, nil, gl.WithContext(ctx)))
	if err != nil {
		return nil, err
	}
	return commit.ParentIDs, nil
}

func (c *client) Files(ctx context.Context) (files []forge.File, err error) {
	diffs, err := list(func(o gl.ListOptions) ([]*gl.MergeRequestDiff, *gl.Response, error) {
		return c.api.MergeRequests.ListMergeRequestDiffs(c.Repo, c.iid(), &gl.ListMergeRequestDiffsOptions{ListOptions: o}, gl.WithContext(ctx))
	})
	for _, diff := range diffs {
		file := forge.File{Path: diff.NewPath, Patch: diff.Diff}
		if diff.RenamedFile {
			file.OldPath = diff.OldPath
		}
		files = append(files, file)
	}
	return files, err
}

// MayPush counts membership that comes from a group too.
func (c *client) MayPush(ctx context.Context, user forge.User) (bool, error) {
	member, err := answer(c.api.ProjectMembers.GetInheritedProjectMember(c.Repo, user.ID, gl.WithContext(ctx)))
	return err == nil && member.AccessLevel >= gl.DeveloperPermissions, err
}
