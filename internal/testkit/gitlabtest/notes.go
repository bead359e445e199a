package gitlabtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Discussion is a note and the replies to it.
type Discussion struct {
	ID       string  `json:"id"`
	Notes    []*Note `json:"notes"`
	Resolved bool    `json:"-"`
}

// Note is one message. A System one is GitLab's own, in a user's name.
type Note struct {
	ID       int       `json:"id"`
	Author   User      `json:"author"`
	Body     string    `json:"body"`
	System   bool      `json:"system"`
	Position *Position `json:"position,omitempty"`
}

// Position is a line of the diff.
type Position struct {
	BaseSHA  string `json:"base_sha"`
	StartSHA string `json:"start_sha"`
	HeadSHA  string `json:"head_sha"`
	Type     string `json:"position_type,omitempty"`
	Path     string `json:"new_path,omitempty"`
	OldPath  string `json:"old_path,omitempty"`
	Line     int    `json:"new_line,omitempty"`
	OldLine  int    `json:"old_line,omitempty"`
}

// Say adds someone's note to a discussion or, with nil, starts one.
func (s *Server) Say(name string, d *Discussion, body string) *Note {
	s.notes++
	if d == nil {
		d = &Discussion{ID: fmt.Sprintf("%040x", s.notes)}
		s.Discussions = append(s.Discussions, d)
	}
	note := &Note{ID: s.notes, Author: user(name), Body: strings.TrimSpace(body)}
	if len(d.Notes) > 0 {
		note.Position = d.Notes[0].Position
	}
	d.Notes = append(d.Notes, note)
	return note
}

// read decodes a note that the token wrote, or refuses it. It takes any line that starts with a slash and a word for an action.
func (s *Server) read(w http.ResponseWriter, r *http.Request) (note Note, ok bool) {
	if err := json.NewDecoder(r.Body).Decode(&note); err != nil || strings.TrimSpace(note.Body) == "" {
		refuse(w, http.StatusBadRequest, "body is missing")
		return note, false
	}
	s.Actions = append(s.Actions, regexp.MustCompile(`(?m)^\s*/\w+`).FindAllString(note.Body, -1)...)
	return note, true
}

func (s *Server) discussion(id string) *Discussion {
	if i := slices.IndexFunc(s.Discussions, func(d *Discussion) bool { return d.ID == id }); i >= 0 {
		return s.Discussions[i]
	}
	return nil
}

func (s *Server) createNote(w http.ResponseWriter, r *http.Request) {
	d := s.discussion(r.PathValue("id"))
	if d == nil && r.PathValue("id") != "" {
		refuse(w, http.StatusNotFound, "404 Discussion Not Found")
	} else if note, ok := s.read(w, r); ok {
		answer(w, http.StatusCreated, s.Say(Bot, d, note.Body))
	}
}

func (s *Server) updateNote(w http.ResponseWriter, r *http.Request) {
	for _, d := range s.Discussions {
		for _, note := range d.Notes {
			if strconv.Itoa(note.ID) != r.PathValue("id") {
				continue
			}
			if note.Author.Name != Bot {
				refuse(w, http.StatusForbidden, "403 Forbidden")
			} else if edited, ok := s.read(w, r); ok {
				note.Body = strings.TrimSpace(edited.Body)
				answer(w, http.StatusOK, note)
			}
			return
		}
	}
	refuse(w, http.StatusNotFound, "404 Note Not Found")
}

func (s *Server) createDiscussion(w http.ResponseWriter, r *http.Request) {
	note, ok := s.read(w, r)
	if !ok {
		return
	}
	if note.Position != nil && !s.inDiff(*note.Position) {
		refuse(w, http.StatusBadRequest, `400 Bad request - Note {:line_code=>["can't be blank", "must be a valid line code"]}`)
		return
	}
	s.Say(Bot, nil, note.Body).Position = note.Position
	answer(w, http.StatusCreated, s.Discussions[len(s.Discussions)-1])
}

func (s *Server) resolve(w http.ResponseWriter, r *http.Request) {
	var state struct{ Resolved *bool }
	d := s.discussion(r.PathValue("id"))
	if json.NewDecoder(r.Body).Decode(&state) != nil || state.Resolved == nil || d == nil || d.Notes[0].Position == nil {
		refuse(w, http.StatusBadRequest, "400 Bad request")
		return
	}
	d.Resolved = *state.Resolved
	answer(w, http.StatusOK, d)
}

// inDiff wants the three commits, both paths, and exactly the numbers that a line has: one if it was
// added or removed, and both if not. It shares no code with what it checks.
func (s *Server) inDiff(at Position) bool {
	i := slices.IndexFunc(s.Files, func(f File) bool { return f.Path == at.Path && f.OldPath == at.OldPath })
	if i < 0 || at.Type != "text" || s.refs() != (Position{BaseSHA: at.BaseSHA, StartSHA: at.StartSHA, HeadSHA: at.HeadSHA}) {
		return false
	}
	var before, after int
	var rows [][2]int
	for text := range strings.Lines(s.Files[i].Diff) {
		switch text[0] {
		case '@':
			fields := strings.Fields(text)
			_, _ = fmt.Sscanf(fields[1], "-%d", &before)
			_, _ = fmt.Sscanf(fields[2], "+%d", &after)
		case '+':
			rows, after = append(rows, [2]int{0, after}), after+1
		case '-':
			rows, before = append(rows, [2]int{before, 0}), before+1
		case ' ':
			rows, before, after = append(rows, [2]int{before, after}), before+1, after+1
		}
	}
	return slices.Contains(rows, [2]int{at.OldLine, at.Line})
}
