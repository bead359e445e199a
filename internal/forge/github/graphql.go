package github

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	gh "github.com/google/go-github/v93/github"

	"example.com/prr/internal/forge"
)

// actionsLogin is the author of what a workflow's own token writes.
const actionsLogin = "github-actions[bot]"

type variables struct {
	Owner  string   `json:"owner,omitempty"`
	Name   string   `json:"name,omitempty"`
	Number int      `json:"number,omitempty"`
	After  string   `json:"after,omitempty"`
	ID     string   `json:"id,omitempty"`
	IDs    []string `json:"ids,omitempty"`
}

// query asks GraphQL for what the REST API cannot say or do. Its errors come with the status 200.
func query[T any](ctx context.Context, c *client, text string, with variables) (T, error) {
	var reply struct {
		Data   T
		Errors []struct{ Type, Message string }
	}
	address := strings.TrimSuffix(strings.TrimSuffix(c.APIURL, "/"), "/v3") + "/graphql"
	_, _, err := call(ctx, c, func() (struct{}, *gh.Response, error) {
		request, err := c.api.NewRequest(ctx, http.MethodPost, address, struct {
			Query     string    `json:"query"`
			Variables variables `json:"variables"`
		}{text, with})
		if err != nil {
			return struct{}{}, nil, err
		}
		reply.Errors = nil
		response, err := c.api.Do(request, &reply)
		if err == nil && len(reply.Errors) > 0 && strings.HasPrefix(reply.Errors[0].Type, "RATE_LIMIT") {
			err = &gh.RateLimitError{Response: response.Response}
		}
		return struct{}{}, response, err
	})
	if err == nil && len(reply.Errors) > 0 {
		first := reply.Errors[0]
		status := cmp.Or(map[string]int{"FORBIDDEN": http.StatusForbidden, "NOT_FOUND": http.StatusNotFound}[first.Type], http.StatusOK)
		err = &forge.RefusalError{Forge: "GitHub's GraphQL", Status: status, Message: "with the error " + first.Type + " " + first.Message}
	}
	return reply.Data, err
}

// Account asks GraphQL for an app's token, such as a workflow's, which the REST API refuses to name.
func (c *client) Account(ctx context.Context) (string, error) {
	user, _, err := call(ctx, c, func() (*gh.User, *gh.Response, error) { return c.api.Users.Get(ctx, "") })
	if forge.StatusOf(err) != http.StatusForbidden {
		return user.GetLogin(), err
	}
	data, err := query[struct{ Viewer struct{ Login string } }](ctx, c, "{viewer{login}}", variables{})
	switch {
	case forge.Denied(err):
		c.guessed = true
		return actionsLogin, nil
	case err != nil:
		return "", err
	case data.Viewer.Login == "":
		return "", errors.New("GitHub did not say whose token this is")
	}
	return strings.TrimSuffix(data.Viewer.Login, "[bot]") + "[bot]", nil
}

// altered tells, by id, which comments someone other than their author was last to edit. In doubt it says yes.
// Whoever may push can edit anyone's comment, and the REST API does not say who did.
func (c *client) altered(ctx context.Context, ids []string) (map[string]bool, error) {
	type actor struct{ Login string }
	type nodes struct {
		Nodes []struct {
			ID, LastEditedAt string
			Author, Editor   actor
		}
	}
	altered := map[string]bool{}
	for _, id := range ids {
		altered[id] = true
	}
	for batch := range slices.Chunk(ids, forge.PageSize) {
		data, err := query[nodes](ctx, c, `query($ids:[ID!]!){nodes(ids:$ids){id ... on Comment{lastEditedAt author{login} editor{login}}}}`, variables{IDs: batch})
		if err != nil && !forge.Denied(err) {
			return nil, err
		}
		for _, node := range data.Nodes {
			altered[node.ID] = node.LastEditedAt != "" && node.Editor != node.Author
		}
	}
	return altered, nil
}

func (c *client) Resolve(ctx context.Context, thread forge.Thread, resolved bool) error {
	if c.threadIDs == nil {
		if err := c.readThreadIDs(ctx); err != nil {
			return err
		}
	}
	id, verb := c.threadIDs[thread.Comments[0].ID], "resolveReviewThread"
	if id == "" {
		return nil // it has been deleted
	}
	if !resolved {
		verb = "un" + verb
	}
	_, err := query[struct{}](ctx, c, `mutation($id:ID!){`+verb+`(input:{threadId:$id}){thread{id}}}`, variables{ID: id})
	return err
}

func (c *client) readThreadIDs(ctx context.Context) error {
	// fullDatabaseId is a string, since ids have outgrown GraphQL's integers.
	const text = `query($owner:String!,$name:String!,$number:Int!,$after:String){repository(owner:$owner,name:$name){pullRequest(number:$number){
reviewThreads(first:100,after:$after){pageInfo{hasNextPage endCursor} nodes{id comments(first:1){nodes{fullDatabaseId}}}}}}}`
	type thread struct {
		ID       string
		Comments struct {
			Nodes []struct {
				FullDatabaseID int64 `json:"fullDatabaseId,string"`
			}
		}
	}
	type threads struct {
		PageInfo struct {
			HasNextPage bool
			EndCursor   string
		}
		Nodes []thread
	}
	with := variables{Owner: c.owner, Name: c.name, Number: c.Number}
	all, err := forge.AllPages(func(page int) ([]thread, int, error) {
		data, err := query[struct {
			Repository struct {
				PullRequest struct{ ReviewThreads threads }
			}
		}](ctx, c, text, with)
		found := data.Repository.PullRequest.ReviewThreads
		if with.After = found.PageInfo.EndCursor; !found.PageInfo.HasNextPage {
			return found.Nodes, 0, err
		}
		return found.Nodes, page + 1, err
	})
	if err != nil {
		return err
	}
	c.threadIDs = map[int64]string{}
	for _, t := range all {
		for _, first := range t.Comments.Nodes {
			c.threadIDs[first.FullDatabaseID] = t.ID
		}
	}
	return nil
}
