// Package gitlabtest is a loopback stand-in for the part of GitLab's API that prr uses. It holds one
// merge request, refuses what GitLab is known to refuse, and records the quick actions that it would run.
package gitlabtest

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// The merge request that a Server holds, and the token that it takes.
const (
	Project   = "group/sub/app"
	ProjectID = "42"
	Number    = 7
	Token     = "test-token"
	// Bot is the account of a project's access token.
	Bot = "project_42_bot"
	// Developer is the lowest access level that may push.
	Developer = 30
)

// File is a changed file. Diff is its hunks, from the first "@@".
type File struct {
	Path    string `json:"new_path"`
	OldPath string `json:"old_path"`
	Renamed bool   `json:"renamed_file"`
	Diff    string `json:"diff"`
}

// Server is the stand-in. Set and read its fields between requests; if another process makes them, use Do.
type Server struct {
	// URL is the API's address.
	URL   string
	Head  string
	Files []File
	// Title, Description and Author are the merge request's, and Own lists its commits.
	Title, Description, Author string
	Own                        []string
	Labels                     []string
	Draft                      bool
	// Base is its target branch, and Branches gives the commit that each branch is at.
	Base     string
	Branches map[string]string
	// Members gives access levels by name.
	Members map[string]int
	// ReadOnly gives the token only the scope read_api.
	ReadOnly    bool
	Discussions []*Discussion
	// Actions lists the quick actions in what the token wrote.
	Actions []string
	// Intercept, if set, sees each request first, and returns true if it answered.
	Intercept func(http.ResponseWriter, *http.Request) bool

	mu    sync.Mutex
	notes int
}

// New starts a server with a merge request at the commit head, and stops it when the test ends.
func New(t testing.TB, head string, files ...File) *Server {
	s := &Server{Head: head, Files: files, Author: "author", Base: "main", Branches: map[string]string{}, Members: map[string]int{}}
	routes := s.routes()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.Do(func() { s.serve(routes, w, r) })
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL + "/api/v4"
	return s
}

// Do calls f while no request is being served.
func (s *Server) Do(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

// Env returns the variables of a pipeline for the merge request's present head, as NAME=VALUE.
func (s *Server) Env() []string {
	return []string{
		"CI_API_V4_URL=" + s.URL, "GITLAB_TOKEN=" + Token, "CI_MERGE_REQUEST_PROJECT_ID=" + ProjectID,
		fmt.Sprint("CI_MERGE_REQUEST_IID=", Number), "CI_COMMIT_SHA=" + s.Head,
	}
}

func (s *Server) serve(routes http.Handler, w http.ResponseWriter, r *http.Request) {
	switch {
	case s.Intercept != nil && s.Intercept(w, r):
	case r.Header.Get("Private-Token") != Token && r.Header.Get("Authorization") != "Bearer "+Token:
		refuse(w, http.StatusUnauthorized, "401 Unauthorized")
	case s.ReadOnly && r.Method != http.MethodGet:
		answer(w, http.StatusForbidden, object{"error": "insufficient_scope"})
	default:
		routes.ServeHTTP(w, r)
	}
}

type object = map[string]any

func (s *Server) routes() http.Handler {
	const project = "/api/v4/projects/{project}"
	request := fmt.Sprintf("%s/merge_requests/%d", project, Number)
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { refuse(w, http.StatusNotFound, "404 Not Found") })
	mux.HandleFunc("GET /api/v4/user", func(w http.ResponseWriter, _ *http.Request) { answer(w, http.StatusOK, user(Bot)) })
	for route, handler := range map[string]http.HandlerFunc{
		"GET " + request:                                 s.request,
		"GET " + request + "/diffs":                      func(w http.ResponseWriter, r *http.Request) { page(w, r, s.Files) },
		"GET " + request + "/discussions":                func(w http.ResponseWriter, r *http.Request) { page(w, r, s.Discussions) },
		"GET " + request + "/commits":                    s.commits,
		"GET " + project + "/repository/branches/{name}": s.branch,
		"GET " + project + "/members/all/{id}":           s.member,
		"POST " + request + "/notes":                     s.createNote,
		"PUT " + request + "/notes/{id}":                 s.updateNote,
		"POST " + request + "/discussions":               s.createDiscussion,
		"PUT " + request + "/discussions/{id}":           s.resolve,
		"POST " + request + "/discussions/{id}/notes":    s.createNote,
	} {
		mux.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) {
			if name := r.PathValue("project"); name != Project && name != ProjectID {
				refuse(w, http.StatusNotFound, "404 Project Not Found")
				return
			}
			handler(w, r)
		})
	}
	return mux
}

// User is a note's author.
type User struct {
	ID   uint32 `json:"id"`
	Name string `json:"username"`
}

func user(name string) User { return User{crc32.ChecksumIEEE([]byte(name)), name} }

func (s *Server) refs() Position {
	return Position{BaseSHA: "merge-base", StartSHA: s.Branches[s.Base], HeadSHA: s.Head}
}

func (s *Server) request(w http.ResponseWriter, _ *http.Request) {
	answer(w, http.StatusOK, object{
		"iid": Number, "title": s.Title, "description": s.Description, "author": user(s.Author), "target_branch": s.Base, "sha": s.Head,
		"source_branch": "topic", "labels": s.Labels, "draft": s.Draft,
		"diff_refs": s.refs(), "web_url": fmt.Sprintf("%s/%s/-/merge_requests/%d", strings.TrimSuffix(s.URL, "/api/v4"), Project, Number),
	})
}

func (s *Server) commits(w http.ResponseWriter, r *http.Request) {
	var commits []object
	for _, id := range s.Own {
		commits = append(commits, object{"id": id})
	}
	page(w, r, commits)
}

func (s *Server) branch(w http.ResponseWriter, r *http.Request) {
	if id := s.Branches[r.PathValue("name")]; id != "" {
		answer(w, http.StatusOK, object{"commit": object{"id": id}})
		return
	}
	refuse(w, http.StatusNotFound, "404 Branch Not Found")
}

func (s *Server) member(w http.ResponseWriter, r *http.Request) {
	for name, level := range s.Members {
		if fmt.Sprint(user(name).ID) == r.PathValue("id") {
			answer(w, http.StatusOK, object{"username": name, "access_level": level})
			return
		}
	}
	refuse(w, http.StatusNotFound, "404 Not found")
}

// page answers with 20 items, or up to 100 if asked, and the number of the next page.
func page[T any](w http.ResponseWriter, r *http.Request, items []T) {
	size, _ := strconv.Atoi(r.FormValue("per_page"))
	if size < 1 {
		size = 20
	}
	number, _ := strconv.Atoi(r.FormValue("page"))
	size, number = min(size, 100), max(number, 1)
	if number*size < len(items) {
		w.Header().Set("X-Next-Page", strconv.Itoa(number+1))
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
