// Package forge keeps a review's conversation on a pull request: it reads what was said there, and
// decides what to post. The packages below it make the requests, one for each forge.
package forge

import (
	"context"
	"fmt"
)

// Forge is one pull request on GitHub or GitLab. Its String names the pull request.
type Forge interface {
	fmt.Stringer
	// Account returns the name that the token acts under.
	Account(ctx context.Context) (string, error)
	Pull(ctx context.Context) (Pull, error)
	// Tip returns the commit that a branch is at.
	Tip(ctx context.Context, branch string) (string, error)
	// Commits lists the pull request's own commits, and Parents those of any commit.
	Commits(ctx context.Context) ([]string, error)
	Parents(ctx context.Context, commit string) ([]string, error)
	Files(ctx context.Context) ([]File, error)
	// Threads returns all that people and programs have written, oldest first.
	Threads(ctx context.Context) ([]Thread, error)
	MayPush(ctx context.Context, user User) (bool, error)

	// Comment adds to the conversation, and returns the comment's address.
	Comment(ctx context.Context, body string) (string, error)
	// StartThreads comments on the diff. After an error, some of the threads may exist.
	StartThreads(ctx context.Context, pull Pull, heading string, drafts []Draft) error
	// Edit replaces a thread's first comment.
	Edit(ctx context.Context, thread Thread, body string) error
	Reply(ctx context.Context, thread Thread, body string) error
	Resolve(ctx context.Context, thread Thread, resolved bool) error
	// SuggestionTag is the language of a fence that offers to replace a draft's lines.
	SuggestionTag(at Position) string
}

// Job is what a CI system says of the job that it started. Outside one it is empty.
type Job struct {
	// Head is the commit whose check the job is, if the CI system says.
	Head string
	// Queued is set in a merge queue, where the checkout holds the change under another commit.
	Queued bool
	// Privileged is set if the job has secrets even when a stranger's fork or comment started it.
	Privileged bool
	// Branch is set if the job is a branch's. Head then says nothing about another branch's pull request.
	Branch string
	// Unknown is set if the job is a commit's check, and does not say which commit's.
	Unknown error
}

// Check returns an error if the verdict on a pull request's head could be recorded against another commit.
func (j Job) Check(pull Pull) error {
	if j.Head == "" || j.Head == pull.Head || j.Branch != "" && (j.Branch != pull.Branch || pull.Fork) {
		return j.Unknown
	}
	return fmt.Errorf("this job is for commit %.7s, and the pull request has moved on to %.7s; see that commit's job", j.Head, pull.Head)
}

// User is an account on the forge.
type User struct {
	ID   int64
	Name string
}

// Pull is a pull request, or a merge request.
type Pull struct {
	Title, Description string
	Author             User
	Labels             []string
	Draft              bool
	// Base is the branch to merge into, and BaseCommit a commit of it that the forge compared with.
	Base, BaseCommit string
	// Head is the last commit of Branch.
	Head, Branch string
	// Fork is set if the change comes from another repository.
	Fork bool
	// CloneURL is the base repository's, on the API's own site. GitUser is the name that git gives with the token.
	CloneURL, GitUser string
}

// File is a changed file. Patch is its hunks, and is empty for a large or binary file.
type File struct {
	Path, Patch string
	// OldPath is set if it was renamed.
	OldPath string
}

// Thread is a comment and the replies to it.
type Thread struct {
	ID       string
	Comments []Comment
	// Path is empty unless the thread is on the diff. Line is where the forge shows it now, or 0.
	Path string
	Line int
}

// Comment is one message. Within a thread, later ones have higher ids.
type Comment struct {
	ID        int64
	Author    User
	Body, URL string
	// Altered is set if someone other than its author may have edited it.
	Altered bool
}

// Draft is a thread to start.
type Draft struct {
	Position
	Body string
}

// Position is a range of lines in one hunk of the diff.
type Position struct {
	Path, OldPath string
	First, Last   Line
}

// Line is a line's number before and after the change. An added line has no Old, and a removed one no New.
type Line struct{ Old, New int }
