package githubtest

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// threadsPerPage is less than GitHub's 100, so that a few threads take several pages.
const threadsPerPage = 2

// graphQL knows prr's queries by their fields. Like GitHub's, its errors have the status 200, and its editors no "[bot]".
func (s *Server) graphQL(w http.ResponseWriter, r *http.Request) {
	var q struct {
		Query     string
		Variables struct {
			ID, After string
			IDs       []string
		}
	}
	if !decode(w, r, &q) {
		return
	}
	thread := slices.IndexFunc(s.Inline, func(c Comment) bool { return c.ReplyTo == 0 && "thread"+c.NodeID == q.Variables.ID })
	var data object
	var failure string
	switch asks := func(field string) bool { return strings.Contains(q.Query, field) }; {
	case strings.Count(q.Query, "{") != strings.Count(q.Query, "}"):
		failure = "PARSE"
	case asks("viewer"):
		data = object{"viewer": User{s.Login}}
	case asks("nodes(ids:"):
		data = object{"nodes": s.editors(q.Variables.IDs)}
	case asks("reviewThreads"):
		data = object{"repository": object{"pullRequest": object{"reviewThreads": s.threads(q.Variables.After)}}}
	case !asks("resolveReviewThread") || thread < 0:
		failure = "NOT_FOUND"
	case s.ReadOnly || !s.MayResolve:
		failure = "FORBIDDEN"
	default:
		s.Inline[thread].Resolved, data = !asks("unresolve"), object{}
	}
	if failure != "" {
		answer(w, http.StatusOK, object{"data": nil, "errors": []object{{"type": failure, "message": "The query was refused."}}})
		return
	}
	answer(w, http.StatusOK, object{"data": data})
}

func (s *Server) editors(ids []string) (nodes []object) {
	actor := func(login string) User { return User{strings.TrimSuffix(login, "[bot]")} }
	for _, c := range slices.Concat(s.Comments, s.Inline) {
		node := object{"id": c.NodeID, "author": actor(c.User.Login), "editor": nil, "lastEditedAt": nil}
		if c.Editor != "" {
			node["editor"], node["lastEditedAt"] = actor(c.Editor), c.Updated
		}
		if slices.Contains(ids, c.NodeID) {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

func (s *Server) threads(after string) object {
	var nodes []object
	for _, c := range s.Inline {
		if c.ReplyTo == 0 {
			nodes = append(nodes, object{"id": "thread" + c.NodeID, "comments": object{"nodes": []object{{"fullDatabaseId": fmt.Sprint(c.ID)}}}})
		}
	}
	from, _ := strconv.Atoi(after)
	to := min(from+threadsPerPage, len(nodes))
	return object{"nodes": nodes[min(from, to):to], "pageInfo": object{"hasNextPage": to < len(nodes), "endCursor": strconv.Itoa(to)}}
}
