// Package githubtest is a loopback stand-in for the part of GitHub's API that prr uses. It holds one
// pull request, and refuses what GitHub is known to refuse.
package githubtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// The pull request that a Server holds, and the token that it takes.
const (
	Repo   = "octo/app"
	Number = 7
	Token  = "test-token"
	// Bot is the account of a workflow's token.
	Bot = "github-actions[bot]"
)

const (
	maxBodyChars = 65536
	maxFiles     = 3000
	maxCommits   = 250
)

// File is a changed file. Patch is its hunks, from the first "@@", and is empty for a large or binary file.
type File struct {
	Name    string `json:"filename"`
	OldName string `json:"previous_filename,omitempty"`
	Status  string `json:"status"`
	Patch   string `json:"patch,omitempty"`
}

// User is a comment's author.
type User struct {
	Login string `json:"login"`
}

// Comment is a comment on the pull request or, with a Path, on its diff.
type Comment struct {
	ID        int    `json:"id"`
	URL       string `json:"html_url"`
	User      User   `json:"user"`
	Body      string `json:"body"`
	Path      string `json:"path,omitempty"`
	Side      string `json:"side,omitempty"`
	Line      int    `json:"line,omitempty"`
	StartSide string `json:"start_side,omitempty"`
	StartLine int    `json:"start_line,omitempty"`
	ReplyTo   int    `json:"in_reply_to_id,omitempty"`
	NodeID    string `json:"node_id,omitempty"`
	Created   string `json:"created_at,omitempty"`
	Updated   string `json:"updated_at,omitempty"`
	// Editor is who last edited it, and Resolved the state of the thread that it starts. Only GraphQL tells them.
	Editor   string `json:"-"`
	Resolved bool   `json:"-"`
}

// Server is the stand-in. Set and read its fields between requests; if another process makes them, use Do.
type Server struct {
	// URL is the API's address, in the form that GitHub Enterprise Server uses.
	URL   string
	Head  string
	Files []File
	// Title, Description and Author are the pull request's, and Own lists its commits.
	Title, Description, Author string
	Own                        []string
	Labels                     []string
	Draft                      bool
	// Base is its base branch, and Branches gives the commit that each branch is at.
	Base     string
	Branches map[string]string
	// Permissions has "admin" or "write" for those who may push. Anyone else may read.
	Permissions map[string]string
	// MayResolve says that the token has contents: write, which resolving a thread takes.
	MayResolve bool
	// Commits gives the parents of each commit that GitHub knows.
	Commits map[string][]string
	// Login is the token's account. One that ends in "[bot]" makes it an app's token.
	Login          string
	Fork, ReadOnly bool
	// Comments are those in the conversation, and Inline those on the diff.
	Comments, Inline []Comment
	// Requests lists each request as "METHOD PATH".
	Requests []string
	// Intercept, if set, sees each request first, and returns true if it answered.
	Intercept func(http.ResponseWriter, *http.Request) bool

	mu sync.Mutex
	// signed counts the comments ever made, since no id is used twice.
	signed int
}

// New starts a server with a pull request at the commit head, and stops it when the test ends.
func New(t testing.TB, head string, files ...File) *Server {
	s := &Server{Head: head, Files: files, Login: Bot, Author: "author", Base: "main", Branches: map[string]string{}, Commits: map[string][]string{}}
	routes := s.routes()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.Do(func() { s.serve(routes, w, r) })
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL + "/api/v3"
	return s
}

// Do calls f while no request is being served.
func (s *Server) Do(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

// Env returns the variables of a GitHub Actions job for the pull request, as NAME=VALUE.
func (s *Server) Env() []string {
	return []string{"GITHUB_API_URL=" + s.URL, "GITHUB_REPOSITORY=" + Repo, "GITHUB_TOKEN=" + Token, fmt.Sprintf("GITHUB_REF=refs/pull/%d/merge", Number)}
}

func (s *Server) serve(routes http.Handler, w http.ResponseWriter, r *http.Request) {
	s.Requests = append(s.Requests, r.Method+" "+r.URL.Path)
	switch {
	case s.Intercept != nil && s.Intercept(w, r):
	case r.Header.Get("Authorization") != "Bearer "+Token:
		refuse(w, http.StatusUnauthorized, "Bad credentials")
	case s.ReadOnly && r.Method != http.MethodGet && r.URL.Path != "/api/graphql":
		refuse(w, http.StatusForbidden, "Resource not accessible by integration")
	default:
		routes.ServeHTTP(w, r)
	}
}

type object = map[string]any

func (s *Server) routes() http.Handler {
	repo := "/api/v3/repos/" + Repo
	pull, issue := fmt.Sprintf("%s/pulls/%d", repo, Number), fmt.Sprintf("%s/issues/%d", repo, Number)
	mux := http.NewServeMux()
	for route, handler := range map[string]http.HandlerFunc{
		"/":                        func(w http.ResponseWriter, _ *http.Request) { refuse(w, http.StatusNotFound, "Not Found") },
		"GET /api/v3/user":         s.user,
		"POST /api/graphql":        s.graphQL,
		"GET " + pull + "/commits": s.ownCommits,
		"GET " + repo + "/git/ref/heads/{name...}":         s.branch,
		"GET " + repo + "/collaborators/{name}/permission": s.permission,
		"POST " + pull + "/comments":                       s.reply,
		"PATCH " + repo + "/pulls/comments/{id}":           func(w http.ResponseWriter, r *http.Request) { s.updateComment(w, r, s.Inline) },
		"GET " + pull:                                      s.pull,
		"GET " + repo + "/git/commits/{sha}":               s.commit,
		"GET " + pull + "/files":                           func(w http.ResponseWriter, r *http.Request) { page(w, r, s.Files[:min(len(s.Files), maxFiles)]) },
		"GET " + pull + "/comments":                        func(w http.ResponseWriter, r *http.Request) { page(w, r, s.Inline) },
		"GET " + issue + "/comments":                       func(w http.ResponseWriter, r *http.Request) { page(w, r, s.Comments) },
		"POST " + issue + "/comments":                      s.createComment,
		"PATCH " + repo + "/issues/comments/{id}":          func(w http.ResponseWriter, r *http.Request) { s.updateComment(w, r, s.Comments) },
		"POST " + pull + "/reviews":                        s.createReview,
	} {
		mux.Handle(route, handler)
	}
	return mux
}

func (s *Server) user(w http.ResponseWriter, _ *http.Request) {
	if strings.HasSuffix(s.Login, "[bot]") {
		refuse(w, http.StatusForbidden, "Resource not accessible by integration")
		return
	}
	answer(w, http.StatusOK, User{s.Login})
}

func (s *Server) ownCommits(w http.ResponseWriter, r *http.Request) {
	var commits []object
	for _, id := range s.Own[:min(len(s.Own), maxCommits)] {
		commits = append(commits, object{"sha": id})
	}
	page(w, r, commits)
}

func (s *Server) branch(w http.ResponseWriter, r *http.Request) {
	if id := s.Branches[r.PathValue("name")]; id != "" {
		answer(w, http.StatusOK, object{"object": object{"sha": id}})
		return
	}
	refuse(w, http.StatusNotFound, "Not Found")
}

func (s *Server) permission(w http.ResponseWriter, r *http.Request) {
	answer(w, http.StatusOK, object{"permission": cmp.Or(s.Permissions[r.PathValue("name")], "read")})
}

func (s *Server) pull(w http.ResponseWriter, _ *http.Request) {
	headRepo := 1
	if s.Fork {
		headRepo = 2
	}
	labels := []object{}
	for _, name := range s.Labels {
		labels = append(labels, object{"name": name})
	}
	answer(w, http.StatusOK, object{
		"labels": labels, "draft": s.Draft, "number": Number, "title": s.Title, "body": s.Description, "user": User{s.Author},
		"head": object{"ref": "topic", "sha": s.Head, "repo": object{"id": headRepo}},
		"base": object{"ref": s.Base, "sha": s.Branches[s.Base], "repo": object{"id": 1}},
	})
}

func (s *Server) commit(w http.ResponseWriter, r *http.Request) {
	ids, ok := s.Commits[r.PathValue("sha")]
	if !ok {
		refuse(w, http.StatusNotFound, "Not Found")
		return
	}
	parents := []object{}
	for _, id := range ids {
		parents = append(parents, object{"sha": id})
	}
	answer(w, http.StatusOK, object{"sha": r.PathValue("sha"), "parents": parents})
}

// page answers with 30 items, or up to 100 if asked, and a link to the rest.
func page[T any](w http.ResponseWriter, r *http.Request, items []T) {
	size, _ := strconv.Atoi(r.FormValue("per_page"))
	if size < 1 {
		size = 30
	}
	number, _ := strconv.Atoi(r.FormValue("page"))
	size, number = min(size, 100), max(number, 1)
	if number*size < len(items) {
		w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?per_page=%d&page=%d>; rel="next"`, r.Host, r.URL.Path, size, number+1))
	}
	answer(w, http.StatusOK, append([]T{}, items[min((number-1)*size, len(items)):min(number*size, len(items))]...))
}

func answer(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func refuse(w http.ResponseWriter, status int, message string) {
	answer(w, status, object{"message": message})
}
