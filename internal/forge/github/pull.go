package github

import (
	"context"
	"net/url"
	"strings"

	gh "github.com/google/go-github/v93/github"

	"example.com/prr/internal/forge"
)

func (c *client) Pull(ctx context.Context) (forge.Pull, error) {
	pull, _, err := call(ctx, c, func() (*gh.PullRequest, *gh.Response, error) {
		return c.api.PullRequests.Get(ctx, c.owner, c.name, c.Number)
	})
	if err != nil {
		return forge.Pull{}, err
	}
	site, err := url.Parse(c.APIURL)
	if err != nil {
		return forge.Pull{}, err
	}
	if site.Path == "" {
		site.Host = strings.TrimPrefix(site.Host, "api.")
	}
	site.Path = "/" + c.Repo + ".git"
	base, head := pull.GetBase(), pull.GetHead()
	var labels []string
	for _, label := range pull.Labels {
		labels = append(labels, label.GetName())
	}
	return forge.Pull{
		Title: pull.GetTitle(), Description: pull.GetBody(), Author: user(pull.GetUser()), Labels: labels, Draft: pull.GetDraft(),
		Base: base.GetRef(), BaseCommit: base.GetSHA(), Head: head.GetSHA(), Branch: head.GetRef(), Fork: head.GetRepo().GetID() != base.GetRepo().GetID(),
		CloneURL: site.String(), GitUser: "x-access-token",
	}, nil
}

func user(u *gh.User) forge.User { return forge.User{ID: u.GetID(), Name: u.GetLogin()} }

func (c *client) Tip(ctx context.Context, branch string) (string, error) {
	ref, _, err := call(ctx, c, func() (*gh.Reference, *gh.Response, error) {
		return c.api.Git.GetRef(ctx, c.owner, c.name, "heads/"+branch)
	})
	return ref.GetObject().GetSHA(), err
}

func (c *client) Commits(ctx context.Context) (ids []string, err error) {
	commits, err := list(ctx, c, func(o gh.ListOptions) ([]*gh.RepositoryCommit, *gh.Response, error) {
		return c.api.PullRequests.ListCommits(ctx, c.owner, c.name, c.Number, &o)
	})
	for _, commit := range commits {
		ids = append(ids, commit.GetSHA())
	}
	return ids, err
}

func (c *client) Parents(ctx context.Context, id string) (ids []string, err error) {
	commit, _, err := call(ctx, c, func() (*gh.Commit, *gh.Response, error) { return c.api.Git.GetCommit(ctx, c.owner, c.name, id) })
	if err != nil {
		return nil, err
	}
	for _, parent := range commit.Parents {
		ids = append(ids, parent.GetSHA())
	}
	return ids, nil
}

func (c *client) Files(ctx context.Context) (files []forge.File, err error) {
	listed, err := list(ctx, c, func(o gh.ListOptions) ([]*gh.CommitFile, *gh.Response, error) {
		return c.api.PullRequests.ListFiles(ctx, c.owner, c.name, c.Number, &o)
	})
	for _, f := range listed {
		file := forge.File{Path: f.GetFilename(), Patch: f.GetPatch()}
		if f.GetStatus() == "renamed" {
			file.OldPath = f.GetPreviousFilename()
		}
		files = append(files, file)
	}
	return files, err
}

// MayPush asks for the permission. A comment's author_association says only how its author is related.
func (c *client) MayPush(ctx context.Context, who forge.User) (bool, error) {
	level, _, err := call(ctx, c, func() (*gh.RepositoryPermissionLevel, *gh.Response, error) {
		return c.api.Repositories.GetPermissionLevel(ctx, c.owner, c.name, url.PathEscape(who.Name))
	})
	return level.GetPermission() == "admin" || level.GetPermission() == "write", err
}
