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
	c.ID, c.User = 1_000_000+len(s.Comments)+len(s.Inline), User{s.Login}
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
func (s *Server) updateComment(w http.ResponseWriter, r *http.Request) {
	i := slices.IndexFunc(s.Comments, func(c Comment) bool { return strconv.Itoa(c.ID) == r.PathValue("id") })
	if i < 0 {
		refuse(w, http.StatusNotFound, "Not Found")
		return
	}
	var c Comment
	if decode(w, r, &c) && valid(w, bodyFault(c.Body)) {
		s.Comments[i].Body = c.Body
		answer(w, http.StatusOK, s.Comments[i])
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
	if v.CommitID != "" && v.CommitID != s.Head {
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
