package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/review/seating"
	"example.com/prr/schema"
)

func readsWithTools(seat *seating.Seat) bool {
	return seat.Spec.Tools && seat.Access == schema.AccessRead
}

// chooseReading decides what the roles with tools read. Outside git they read nothing, since the folder
// could be a home folder. Nor does a resumed run gain a reader that the user did not agree to.
func (s *setup) chooseReading(ctx context.Context) {
	if !slices.ContainsFunc(s.everySeat(), readsWithTools) {
		return
	}
	repo, err := git.Open(ctx, s.Dir)
	readable := err == nil
	s.revision = s.Subject.Head
	if readable && s.Subject.Kind == schema.SubjectText {
		// A text is not about uncommitted work, so that stays private.
		s.revision, err = repo.HeadCommit(ctx)
		readable = err == nil && s.revision != ""
	}
	for _, seat := range s.everySeat() {
		couldNot := s.Earlier != nil && slices.ContainsFunc(s.Earlier.Seats, func(earlier schema.Seat) bool {
			return earlier.Role == seat.Role && earlier.Provider == seat.Provider && earlier.Access == schema.AccessNone
		})
		if readsWithTools(seat) && (!readable || couldNot) {
			seat.Access = schema.AccessNone
		}
	}
}

// revisionToRead is the reviewed revision until a model has written, and its workspace from then on.
func (r *run) revisionToRead() string {
	if r.result.Workspace != nil {
		return git.Working
	}
	return r.revision
}

// describeFiles tells a model how the files that it can read stand to the subject.
func (r *run) describeFiles() string {
	s, w := r.Subject, r.result.Workspace
	// A worktree starts from the last commit.
	if s.Kind == schema.SubjectDiff && (s.Base+s.Head == "" || w != nil && w.Worktree && r.subjectCanChange()) {
		return "The diff under review may not be applied to them."
	}
	return "Any change under review is applied to them."
}

// describeReading says which services may be sent more than the prompts. It is empty if none may.
func (s *setup) describeReading() string {
	var readers, writers, sentences []string
	for _, seat := range s.everySeat() {
		if readsWithTools(seat) && !slices.Contains(readers, seat.Provider) {
			readers = append(readers, seat.Provider)
		}
		if seat.Spec.Tools && slices.Contains(s.writers, seat.Role) && !slices.Contains(writers, seat.Provider) {
			writers = append(writers, seat.Provider)
		}
	}
	files := fmt.Sprintf("any file of commit %.12s", s.revision)
	switch s.revision {
	case git.Working:
		files = "any working file that git does not ignore"
	case git.Index:
		files = "any file in git's index"
	}
	if len(s.writers) > 0 && s.revision != git.Working {
		files += ", and after an edit for any file of the edited folder that git does not ignore"
	}
	if len(readers) > 0 {
		sentences = append(sentences, fmt.Sprintf("%s can ask for %s, in up to %d turns a call, which adds to the cost. Set tools: false on a provider to stop that.",
			list(readers), files, readLimits.turns))
	}
	if len(writers) > 0 {
		sentences = append(sentences, fmt.Sprintf("%s can ask for any file in the folder that it edits, unless git would ignore it, in up to %d turns a call.",
			list(writers), editLimits.turns))
	}
	return strings.Join(sentences, " ")
}

// reportWarnings gives each warning of a call's attempts, unless the run has it already.
func (j *job) reportWarnings() {
	for _, e := range j.deciding {
		if e.Warning != "" {
			j.frame.run.warnOnce(e.Warning)
		}
	}
}
