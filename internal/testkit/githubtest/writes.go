package githubtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// decode reads a request's JSON, or refuses it.
func decode(w http.ResponseWriter, r *http.Request, into any) bool {
	err := json.NewDecoder(r.Body).Decode(into)
	if err != nil {
		refuse(w, http.StatusBadRequest, "Problems parsing JSON")
	}
	return err == nil
}

// valid refuses the request if there is a fault.
func valid(w http.ResponseWriter, fault string) bool {
	if fault != "" {
		answer(w, http.StatusUnprocessableEntity, object{"message": "Unprocessable Entity", "errors": []string{fault}})
	}
	return fault == ""
}

func bodyFault(body string) string {
	switch {
	case strings.TrimSpace(body) == "":
		return "Body cannot be blank"
	case utf8.RuneCountInString(body) > maxBodyChars:
		return "Body is too long (maximum is 65536 characters)"
	}
	return ""
}

func (s *Server) sign(c Comment) Comment {
	c.ID, c.User = 1_000_000+s.signed, User{s.Login}
	s.signed++
	c.NodeID, c.Created, c.Updated = fmt.Sprint("node", c.ID), "2020-01-01T00:00:00Z", "2020-01-01T00:00:00Z"
	c.URL = fmt.Sprintf("%s/%s/pull/%d#issuecomment-%d", strings.TrimSuffix(s.URL, "/api/v3"), Repo, Number, c.ID)
	return c
}

func (s *Server) createComment(w http.ResponseWriter, r *http.Request) {
	var c Comment
	if decode(w, r, &c) && valid(w, bodyFault(c.Body)) {
		c = s.sign(c)
		s.Comments = append(s.Comments, c)
		answer(w, http.StatusCreated, c)
	}
}

// updateComment edits anyone's comment, as a token with write access can.
func (s *Server) updateComment(w http.ResponseWriter, r *http.Request, comments []Comment) {
	i := slices.IndexFunc(comments, func(c Comment) bool { return strconv.Itoa(c.ID) == r.PathValue("id") })
	if i < 0 {
		refuse(w, http.StatusNotFound, "Not Found")
		return
	}
	var c Comment
	if decode(w, r, &c) && valid(w, bodyFault(c.Body)) {
		comments[i].Edit(s.Login, c.Body)
		answer(w, http.StatusOK, comments[i])
	}
}

// Edit changes a comment in someone's name.
func (c *Comment) Edit(login, body string) {
	c.Body, c.Editor, c.Updated = body, login, "2020-01-02T00:00:00Z"
}

// Say adds someone's comment: a reply to the thread that the comment thread starts or, with 0, to the conversation.
func (s *Server) Say(login string, thread int, body string) {
	c := s.sign(Comment{Body: body, ReplyTo: thread})
	if c.User.Login = login; thread == 0 {
		s.Comments = append(s.Comments, c)
		return
	}
	if i := slices.IndexFunc(s.Inline, func(first Comment) bool { return first.ID == thread }); i >= 0 {
		c.Path, c.Side, c.Line = s.Inline[i].Path, s.Inline[i].Side, s.Inline[i].Line
	}
	s.Inline = append(s.Inline, c)
}

func (s *Server) reply(w http.ResponseWriter, r *http.Request) {
	var reply struct {
		Body string
		To   int `json:"in_reply_to"`
	}
	if !decode(w, r, &reply) {
		return
	}
	fault := bodyFault(reply.Body)
	if !slices.ContainsFunc(s.Inline, func(c Comment) bool { return c.ID == reply.To && c.ReplyTo == 0 }) {
		fault = "in_reply_to must be the first comment of a thread"
	}
	if valid(w, fault) {
		s.Say(s.Login, reply.To, reply.Body)
		answer(w, http.StatusCreated, s.Inline[len(s.Inline)-1])
	}
}

type review struct {
	CommitID    string `json:"commit_id"`
	Body, Event string
	Comments    []Comment
}

// createReview takes all of a review's comments or none. With no event it stays pending, and unseen.
func (s *Server) createReview(w http.ResponseWriter, r *http.Request) {
	var v review
	if !decode(w, r, &v) || !valid(w, s.reviewFault(v)) {
		return
	}
	for _, c := range v.Comments {
		if v.Event != "" {
			s.Inline = append(s.Inline, s.sign(c))
		}
	}
	answer(w, http.StatusOK, object{"id": len(s.Requests)})
}

func (s *Server) reviewFault(v review) string {
	if v.CommitID != "" && v.CommitID != s.Head && !slices.Contains(s.Own, v.CommitID) {
		return "The commitOID is not part of the pull request"
	}
	fault := bodyFault(v.Body)
	for _, c := range v.Comments {
		if fault == "" {
			fault = s.commentFault(c)
		}
	}
	return fault
}

func (s *Server) commentFault(c Comment) string {
	i := slices.IndexFunc(s.Files, func(f File) bool { return f.Name == c.Path })
	if i < 0 {
		return "Pull request review thread path is invalid"
	}
	hunk, row := locate(s.Files[i].Patch, c.Side, c.Line)
	startHunk, startRow := locate(s.Files[i].Patch, c.StartSide, c.StartLine)
	switch {
	case hunk == 0:
		return "Pull request review thread line must be part of the diff"
	case c.StartLine != 0 && startHunk != hunk:
		return "Pull request review thread start line must be part of the same hunk as the line."
	case c.StartLine != 0 && startRow >= row:
		return "Pull request review thread start line must precede the end line."
	}
	return bodyFault(c.Body)
}

// locate returns the hunk, from 1, and the row of the patch that hold a line. It shares no code with
// what it checks.
func locate(patch, side string, line int) (hunk, row int) {
	var left, right int
	for row, text := range strings.Split(patch, "\n") {
		if fields := strings.Fields(text); strings.HasPrefix(text, "@@ ") {
			hunk++
			_, _ = fmt.Sscanf(fields[1], "-%d", &left)
			_, _ = fmt.Sscanf(fields[2], "+%d", &right)
			continue
		}
		added, deleted, context := strings.HasPrefix(text, "+"), strings.HasPrefix(text, "-"), strings.HasPrefix(text, " ")
		if side == "LEFT" && deleted && left == line || side == "RIGHT" && (added || context) && right == line {
			return hunk, row
		}
		if deleted || context {
			left++
		}
		if added || context {
			right++
		}
	}
	return 0, 0
}
